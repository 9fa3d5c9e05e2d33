//! Stack protectors: a copy of a secret between the buffers and the return address, checked on
//! every way out.

use lanewright_ir::{
    self as ir, FunctionFlags, Inst, InstKind, Intrinsic, TypeId, TypeKind, Value,
};
use lanewright_mir::opcode::UNREACHABLE;
use lanewright_mir::{IntPredicate, MemAccess, MemFlags, SlotKind, VirtReg};

use super::Translation;
use crate::Result;

impl Translation<'_, '_> {
    pub(super) fn install_guard(&mut self) {
        if self.needs_guard() {
            let (guard, memory) = (self.load_guard(), self.guard_access());
            let copy = self.b.stack_object(SlotKind::Guard, memory.ty.store_size(), memory.align);
            self.b.store(guard, copy, memory);
            self.guard = Some(copy);
        }
    }

    pub(super) fn check_guard(&mut self) -> Result<()> {
        let Some(copy) = self.guard else { return Ok(()) };
        let (guard, [smashed, intact]) = (self.load_guard(), self.b.new_blocks());
        let copy = self.b.load(copy, self.guard_access());
        let same = self.b.icmp(IntPredicate::Eq, guard, copy);
        self.b.branch_if(same, intact, smashed);
        self.b.begin(smashed);
        self.b.runtime_procedure("__stack_chk_fail", &[])?;
        self.b.emit(UNREACHABLE, &[]);
        self.b.begin(intact);
        Ok(())
    }

    fn guard_access(&self) -> MemAccess {
        let ty = self.b.pointer_type();
        MemAccess { flags: MemFlags::VOLATILE, ..MemAccess::new(ty, ty.natural_align()) }
    }

    pub(super) fn load_guard(&mut self) -> VirtReg {
        let own = self.b.context.target.thread_stack_guard(&mut self.b);
        let (address, space) = match own.filter(|_| !self.options.global_stack_guard) {
            Some(own) => own,
            None => {
                let variable = self.b.function.external("__stack_chk_guard");
                (self.b.symbol_address(variable), 0)
            }
        };
        self.b.load(address, MemAccess { space, ..self.guard_access() })
    }

    /// `ssp` protects large character arrays; `sspstrong` any array and any object whose address
    /// is used; `sspreq` every function.
    fn needs_guard(&self) -> bool {
        let flags = self.ir.attributes().flags(self.ir.function().attrs);
        if !flags.intersects(FunctionFlags::SSP | FunctionFlags::SSP_STRONG)
            || flags.contains(FunctionFlags::SSP_REQ)
        {
            return flags.contains(FunctionFlags::SSP_REQ);
        }
        let strong = flags.contains(FunctionFlags::SSP_STRONG);
        let least = if strong { 1 } else { self.options.protected_buffer_size };
        self.ir.body.insts.values().iter().any(|inst| match inst.kind {
            InstKind::Alloca { ty, count, .. } => {
                self.ir.int(count) != Some(1) || self.largest_array(ty, strong) >= least
            }
            _ => strong && self.exposes_object(inst),
        })
    }

    /// The size of the largest array in `ty`: of characters or, with `any`, of anything.
    pub(super) fn largest_array(&self, ty: TypeId, any: bool) -> i64 {
        let types = self.ir.types();
        match types.kind(ty) {
            TypeKind::Array { element, .. } if any || element == TypeId::I8 => {
                types.alloc_size(ty).fixed
            }
            _ => types
                .fields(ty)
                .iter()
                .map(|&field| self.largest_array(field, any))
                .max()
                .unwrap_or(0),
        }
    }

    fn exposes_object(&self, inst: &Inst) -> bool {
        let body: &ir::Body = self.ir.body;
        let is_object = |value: Value| {
            let definition =
                value.as_local().and_then(|local| body.insts.get(body.locals[local].definition));
            definition.is_some_and(|inst| matches!(inst.kind, InstKind::Alloca { .. }))
        };
        let intrinsic =
            inst.kind.call().and_then(|call| self.ir.intrinsic(body.calls[call].callee));
        match inst.kind {
            InstKind::Load { .. } => false,
            InstKind::Store { value, .. } => is_object(value),
            _ if matches!(intrinsic, Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd)) => {
                false
            }
            ref kind => {
                let mut exposes = false;
                body.for_each_operand(kind, |operand| exposes |= is_object(operand));
                exposes
            }
        }
    }
}
