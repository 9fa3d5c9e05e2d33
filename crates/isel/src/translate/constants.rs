//! Constants. Numbers and addresses float; an expression is computed wherever it is used.

use lanewright_ir::{Constant, GlobalId, InstKind, Value, ValueKind};
use lanewright_mir::opcode::G_THREAD_LOCAL;
use lanewright_mir::{SymbolTarget, Type, Unsupported, VirtReg};
use smallvec::SmallVec;

use super::Translation;
use crate::Result;

impl Translation<'_, '_> {
    pub(super) fn constant(&mut self, value: Value) -> Result<VirtReg> {
        let function = self.ir.body.function;
        let known = match value.kind() {
            ValueKind::BodyConstant(index) => self.tables.body_constants[index].some(),
            ValueKind::ModuleConstant(index) => self
                .tables
                .module_constants
                .get(index)
                .filter(|known| known.0 == function)
                .map(|known| known.1),
            ValueKind::Local(_) => unreachable!("a constant"),
        };
        if let Some(register) = known {
            return Ok(register);
        }
        let register = self.new_constant(value)?;
        match value.kind() {
            _ if !self.b.floats(register) => {}
            ValueKind::ModuleConstant(index) => {
                let known = &mut self.tables.module_constants;
                known.resize(known.len().max(index + 1), (GlobalId::NONE, VirtReg::NONE));
                known[index] = (function, register);
            }
            ValueKind::BodyConstant(index) => self.tables.body_constants[index] = register,
            ValueKind::Local(_) => {}
        }
        Ok(register)
    }

    fn new_constant(&mut self, value: Value) -> Result<VirtReg> {
        let ty = self.ty(self.ir.type_of(value))?;
        let expression = match self.ir.constant(value).expect("a constant") {
            Constant::Int(bits) => return Ok(self.b.constant(ty, bits as i64)),
            Constant::WideInt(words) => return Ok(self.b.constant_from(ty, |index| words[index])),
            Constant::Float(bits) => return Ok(self.b.unsigned(ty, bits)),
            Constant::Null => return Ok(self.b.constant(ty, 0)),
            Constant::Undef | Constant::Poison => return Ok(self.b.undefined(ty)),
            Constant::Global(global)
            | Constant::DsoLocalEquivalent(global)
            | Constant::NoCfi(global) => {
                return Ok(self.global_address(global));
            }
            Constant::BlockAddress { function, block } => {
                return Ok(self.b.symbol_address(SymbolTarget::Label { function, label: block.0 }));
            }
            Constant::Splat(lane) => {
                let lane = self.value(lane)?;
                return Ok(self.b.splat(ty, lane));
            }
            Constant::Aggregate(lanes) => {
                let lanes: Result<SmallVec<[VirtReg; 16]>> =
                    lanes.iter().map(|&lane| self.value(lane)).collect();
                return Ok(self.b.build_vector(&lanes?));
            }
            Constant::Data(bytes) => {
                let lanes = (0..ty.count().min as usize)
                    .map(|lane| self.data_element(ty.element(), bytes, lane));
                let lanes: SmallVec<[VirtReg; 16]> = lanes.collect();
                return Ok(self.b.build_vector(&lanes));
            }
            Constant::Gep { source, base, indices } => {
                return self.element_address(ty, source, base, indices);
            }
            Constant::InlineAsm(_) | Constant::Metadata(_) => {
                return Err(Unsupported::new("inline assembly or metadata as a value"));
            }
            Constant::Cast { op, value } => InstKind::Cast { op, value },
            Constant::Binary { op, lhs, rhs } => InstKind::Binary { op, lhs, rhs },
            Constant::FNeg(value) => InstKind::FNeg(value),
            Constant::ICmp { predicate, lhs, rhs } => InstKind::ICmp { predicate, lhs, rhs },
            Constant::FCmp { predicate, lhs, rhs } => InstKind::FCmp { predicate, lhs, rhs },
            Constant::Select { condition, if_true, if_false } => {
                InstKind::Select { condition, if_true, if_false }
            }
            Constant::ExtractElement { vector, index } => {
                InstKind::ExtractElement { vector, index }
            }
            Constant::InsertElement { vector, element, index } => {
                InstKind::InsertElement { vector, element, index }
            }
            Constant::ShuffleVector { lhs, rhs, mask } => {
                InstKind::ShuffleVector { lhs, rhs, mask }
            }
        };
        // The instruction that uses the expression promises nothing about it.
        let flags = std::mem::take(&mut self.b.flags);
        let result = self.expression(&expression, ty);
        self.b.flags = flags;
        result
    }

    pub(super) fn data_element(&mut self, ty: Type, bytes: &[u8], index: usize) -> VirtReg {
        let size = ty.lane_bits() as usize / 8;
        let bits = bytes[index * size..][..size]
            .iter()
            .rfold(0, |bits, &byte| bits << 8 | i64::from(byte));
        self.b.constant(ty, bits)
    }

    fn global_address(&mut self, global: GlobalId) -> VirtReg {
        let target = SymbolTarget::Global(global);
        if self.b.context.module.globals[global].tls.is_none() {
            return self.b.symbol_address(target);
        }
        let symbol = self.b.function.add_symbol(target);
        self.b.value(G_THREAD_LOCAL, self.b.pointer_type(), [symbol.into()])
    }
}
