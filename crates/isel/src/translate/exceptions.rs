//! `invoke`, `landingpad` and `resume`, for personalities that read the Itanium ABI's tables.
//!
//! A machine landing pad has no phis, since nothing can be put on the edges into it. Where the
//! IR's has some, each invoke gets a pad of its own, which jumps to that block. What only the phis
//! need is then computed only when an exception is thrown.

use lanewright_ir::{self as ir, CastOp, Constant, GlobalId, Inst, InstKind, TypeKind, Value};
use lanewright_mir::opcode::{ARGUMENTS, G_PHI, G_SEXT, INLINEASM, UNREACHABLE};
use lanewright_mir::{
    BlockFlags, BlockId, CallingConv, Clause, FunctionFlags, InstId, Operand, Type, Unsupported,
    VirtReg,
};
use lanewright_support::Span;
use smallvec::smallvec;

use super::{Translation, start_of};
use crate::Result;
use crate::builder::Operands;

/// Routines that do nothing in a frame without landing pads, which therefore needs no table.
const IDLE_WITHOUT_PADS: [&[u8]; 6] = [
    b"__gxx_personality_v0",
    b"__gcc_personality_v0",
    b"rust_eh_personality",
    b"__objc_personality_v0",
    b"__gnat_eh_personality",
    b"_d_eh_personality",
];

impl Translation<'_, '_> {
    /// The global that a personality or a type is given as, or `None` for null.
    fn named_global(&self, mut value: Value) -> Result<Option<GlobalId>> {
        loop {
            match self.ir.constant(value) {
                Some(Constant::Global(global)) => return Ok(Some(global)),
                Some(Constant::Null) => return Ok(None),
                Some(Constant::Cast { op: CastOp::Bitcast, value: inner }) => value = inner,
                _ => {
                    return Err(Unsupported::new("a personality or caught type that is no global"));
                }
            }
        }
    }

    pub(super) fn choose_personality(&mut self, personality: Value) -> Result<()> {
        let (body, routine) = (self.ir.body, self.named_global(personality)?);
        let name = routine.map_or(&[][..], |routine| &self.ir.module.globals[routine].name);
        let invokes =
            |&block: &ir::BlockId| matches!(body.terminator(block).kind, InstKind::Invoke { .. });
        let has_pads = body.order().iter().any(invokes);
        if has_pads && (routine.is_none() || name.ends_with(b"_sj0") || name.ends_with(b"_seh0")) {
            return Err(Unsupported::new("a personality that does not unwind by DWARF's tables"));
        }
        self.b.function.flags |= FunctionFlags::UNWIND_TABLE;
        if has_pads || !IDLE_WITHOUT_PADS.contains(&name) {
            self.b.function.personality = routine;
        }
        Ok(())
    }

    /// The number by which the personality tells a landing pad that it caught this type.
    pub(super) fn type_number(&mut self, type_info: Value) -> Result<u32> {
        let (wanted, known) = (self.named_global(type_info)?, &mut self.b.function.caught_types);
        let position = known.iter().position(|&each| each == wanted).unwrap_or_else(|| {
            known.push(wanted);
            known.len() - 1
        });
        Ok(position as u32 + 1)
    }

    fn is_entered_directly(&self, pad: ir::BlockId) -> bool {
        matches!(self.ir.body.block_insts(pad)[0].kind, InstKind::LandingPad { .. })
    }

    pub(super) fn invoke(
        &mut self,
        inst: &Inst,
        call: &ir::Call,
        normal: ir::BlockId,
        unwind: ir::BlockId,
    ) -> Result<()> {
        let is_direct = self.is_entered_directly(unwind);
        let pad = if is_direct { start_of(unwind) } else { self.b.function.add_block() };
        let cannot_throw = match self.ir.constant(call.callee) {
            Some(Constant::InlineAsm(assembly))
                if assembly.flags.contains(ir::AsmFlags::UNWIND) =>
            {
                return Err(Unsupported::new("inline assembly that unwinds to a landing pad"));
            }
            Some(Constant::InlineAsm(_)) => true,
            _ => self.ir.intrinsic(call.callee).is_some(),
        };
        if cannot_throw {
            self.call(inst, call, &[], None)?;
            // The edge must stay, or the pad might have none.
            let (never, [next]) = (self.b.constant(Type::I1, 0), self.b.new_blocks());
            self.b.branch_if(never, pad, next);
            self.b.begin(next);
        } else {
            self.call(inst, call, &[], Some(pad))?;
        }
        self.b.jump(start_of(normal));
        if !is_direct {
            self.b.begin(pad);
            self.enter_pad(pad, unwind)?;
            self.b.jump(start_of(unwind));
        }
        Ok(())
    }

    /// Starts `pad`, which serves the IR's `block`. Returns the exception and the selector.
    fn enter_pad(&mut self, pad: BlockId, block: ir::BlockId) -> Result<[VirtReg; 2]> {
        let mut kinds = self.ir.body.block_insts(block).iter().map(|inst| inst.kind);
        let Some(InstKind::LandingPad { cleanup, clauses }) =
            kinds.find(|kind| !matches!(kind, InstKind::Phi { .. }))
        else {
            unreachable!("an invoke unwinds to a landing pad")
        };
        let target = self.b.context.target;
        let values = [self.b.pointer_type(), self.b.index_type()].map(|ty| self.b.register(ty));
        let pins = values.iter().zip(target.exception_registers());
        let mut operands: Operands =
            pins.map(|(&value, register)| Operand::def(value).pinned_to(register)).collect();
        for &clause in self.ir.operands(clauses) {
            self.add_clause(clause, &mut operands)?;
        }
        operands.extend((cleanup && clauses.len > 0).then_some(Clause::CLEANUP));
        self.b.function.block_mut(pad).flags |= BlockFlags::LANDING_PAD;
        self.b.emit(ARGUMENTS, &operands);

        // The unwinder restores what C's convention keeps, and no more.
        let clobbers = |convention| target.scratch_registers(convention, self.b.function.features);
        if clobbers(self.b.function.convention) != clobbers(CallingConv::C) {
            self.b.emit(INLINEASM, &[Operand::clobbers(clobbers(CallingConv::C))]);
        }
        Ok(values)
    }

    fn add_clause(&mut self, clause: Value, operands: &mut Operands) -> Result<()> {
        let TypeKind::Array { len, .. } = self.ir.types().kind(self.ir.type_of(clause)) else {
            operands.push(Clause::of_type(self.type_number(clause)?));
            return Ok(());
        };
        let allowed = match self.ir.constant(clause) {
            Some(Constant::Aggregate(members)) => members,
            _ if len == 0 => &[],
            // Every member is null, and one says as much as all.
            Some(Constant::Null) => &[clause],
            _ => return Err(Unsupported::new("a filter that lists no global")),
        };
        operands.push(Clause::filter_of(allowed.len()));
        for &member in allowed {
            operands.push(Clause::of_type(self.type_number(member)?));
        }
        Ok(())
    }

    pub(super) fn landing_pad(&mut self, inst: &Inst) -> Result<()> {
        let block = start_of(self.block);
        let [exception, selector] = if self.is_entered_directly(self.block) {
            self.enter_pad(block, self.block)?
        } else {
            self.tables.pad_phis.push((block, self.b.function.insts.next_id()));
            [self.b.pointer_type(), self.b.index_type()].map(|ty| self.b.value(G_PHI, ty, []))
        };
        let selector = match self.shape(self.ir.body.result_type(inst))?[..] {
            [(first, _), (second, _)] if first == self.b.pointer_type() && second.is_int() => {
                self.b.fit(G_SEXT, second, selector)
            }
            _ => return Err(Unsupported::new("a landing pad of another type than { ptr, i32 }")),
        };
        self.define(inst.result, &[exception, selector]);
        Ok(())
    }

    /// Gives the exception and the selector of each IR pad with phis those of its machine pads.
    pub(super) fn complete_pad_phis(&mut self) {
        let function = &mut *self.b.function;
        for &(block, first) in &self.tables.pad_phis {
            for (position, phi) in [first, InstId(first.0 + 1)].into_iter().enumerate() {
                let mut operands: Operands = smallvec![function.operands_of(phi)[0]];
                for &pad in &function.block(block).predecessors {
                    let entered = function.operands_of(function.block(pad).insts[0]);
                    operands.extend([entered[position].virt().into(), pad.into()]);
                }
                function.insts[phi].operands = Span::push(&mut function.operands, operands);
            }
        }
    }

    pub(super) fn resume(&mut self, value: Value) -> Result<()> {
        let exception = self.leaves(value)?.first().copied();
        let exception = exception.filter(|&it| self.b.type_of(it) == self.b.pointer_type());
        let exception = exception.ok_or_else(|| Unsupported::new("resuming with no pointer"))?;
        let personality = self.b.function.personality;
        let name = personality.map_or(&[][..], |routine| &self.ir.module.globals[routine].name);
        match self.b.context.target.end_of_cleanup(name) {
            Some(routine) => self.b.runtime_procedure(routine, &[])?,
            None => self.b.runtime_procedure("_Unwind_Resume", &[exception])?,
        }
        self.b.emit(UNREACHABLE, &[]);
        Ok(())
    }
}
