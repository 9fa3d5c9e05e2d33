//! Each kind of instruction, and in full those that compute a value or touch memory.

use lanewright_ir::{self as ir, BinaryOp, CastOp, Inst, InstKind, TypeId, Value};
use lanewright_mir::opcode::*;
use lanewright_mir::{
    FloatPredicate, FunctionFlags, InstFlags, Opcode, Operand, Slot, SlotKind, Type, VirtReg,
};
use lanewright_support::{Align, ByteSize, ElementCount};

use super::aggregates::Leaves;
use super::intrinsics::{computed_length, store_interleaved};
use super::{Flow, Translation};
use crate::Result;

#[inline]
pub(super) fn machine_flags(flags: ir::InstFlags) -> InstFlags {
    const PAIRS: [(ir::InstFlags, InstFlags); 10] = [
        (ir::InstFlags::NUW, InstFlags::NUW),
        (ir::InstFlags::NSW, InstFlags::NSW),
        (ir::InstFlags::EXACT, InstFlags::EXACT),
        (ir::InstFlags::NO_NANS, InstFlags::NNAN),
        (ir::InstFlags::NO_INFS, InstFlags::NINF),
        (ir::InstFlags::NO_SIGNED_ZEROS, InstFlags::NSZ),
        (ir::InstFlags::RECIPROCAL, InstFlags::ARCP),
        (ir::InstFlags::CONTRACT, InstFlags::CONTRACT),
        (ir::InstFlags::APPROX_FUNC, InstFlags::AFN),
        (ir::InstFlags::REASSOC, InstFlags::REASSOC),
    ];
    if flags.is_empty() {
        return InstFlags::empty();
    }
    PAIRS.into_iter().filter(|pair| flags.contains(pair.0)).map(|pair| pair.1).collect()
}

fn binary_opcode(op: BinaryOp) -> Opcode {
    match op {
        BinaryOp::Add => G_ADD,
        BinaryOp::Sub => G_SUB,
        BinaryOp::Mul => G_MUL,
        BinaryOp::UDiv => G_UDIV,
        BinaryOp::SDiv => G_SDIV,
        BinaryOp::URem => G_UREM,
        BinaryOp::SRem => G_SREM,
        BinaryOp::Shl => G_SHL,
        BinaryOp::LShr => G_LSHR,
        BinaryOp::AShr => G_ASHR,
        BinaryOp::And => G_AND,
        BinaryOp::Or => G_OR,
        BinaryOp::Xor => G_XOR,
        BinaryOp::FAdd => G_FADD,
        BinaryOp::FSub => G_FSUB,
        BinaryOp::FMul => G_FMUL,
        BinaryOp::FDiv => G_FDIV,
        BinaryOp::FRem => G_FREM,
    }
}

impl Translation<'_, '_> {
    /// `rest` is what follows `inst` in its block.
    #[inline(always)]
    pub(super) fn instruction(&mut self, inst: &Inst, rest: &[Inst]) -> Result<Flow> {
        let (types, body) = (self.ir.types(), self.ir.body);
        let ty = body.result_type(inst);
        match inst.kind {
            InstKind::Load { address, access } if !access.ordering.is_atomic() => {
                let base = self.value(address)?;
                if types.has_leaves(ty) {
                    let leaves =
                        self.load_leaves(ty, base, self.memory(Type::NONE, address, access))?;
                    self.define(inst.result, &leaves);
                } else {
                    let ty = self.ty(ty)?;
                    self.tables.locals[inst.result] =
                        self.b.load(base, self.memory(ty, address, access));
                }
            }
            InstKind::Store { value, address, access } if !access.ordering.is_atomic() => {
                let base = self.value(address)?;
                if types.has_leaves(self.ir.type_of(value)) {
                    self.store_leaves(value, base, self.memory(Type::NONE, address, access))?;
                } else {
                    let value = self.value(value)?;
                    let memory = self.memory(self.b.type_of(value), address, access);
                    if memory.ty.is_scalable() {
                        store_interleaved(&mut self.b, value, base, memory);
                    } else {
                        self.b.store(value, base, memory);
                    }
                }
            }
            InstKind::Load { .. }
            | InstKind::Store { .. }
            | InstKind::CmpXchg { .. }
            | InstKind::AtomicRmw { .. }
            | InstKind::Fence { .. } => self.atomic(inst)?,
            InstKind::Gep { source, base, indices } => {
                let ty = self.ty(ty)?;
                self.tables.locals[inst.result] =
                    self.element_address(ty, source, base, self.ir.operands(indices))?;
            }
            InstKind::Alloca { ty: object, count, align } => {
                self.ty(ty)?;
                self.tables.locals[inst.result] = self.alloca(inst.result, object, count, align)?;
            }
            InstKind::Call(call) => return self.call(inst, &body.calls[call], rest, None),
            InstKind::Phi { incoming } => self.phi(inst, incoming)?,
            InstKind::ExtractValue { aggregate, indices } => {
                self.extract_value(inst, aggregate, indices.of(&body.indices))?;
            }
            InstKind::InsertValue { aggregate, value, indices } => {
                self.insert_value(inst, aggregate, value, indices.of(&body.indices))?;
            }
            InstKind::Freeze(value) => {
                let leaves =
                    self.leaves(value)?.into_iter().map(|leaf| self.b.unary(G_FREEZE, leaf));
                let leaves: Leaves = leaves.collect();
                self.define(inst.result, &leaves);
            }
            InstKind::Select { condition, if_true, if_false } if types.has_leaves(ty) => {
                let condition = self.value(condition)?;
                let pairs = self.leaves(if_true)?.into_iter().zip(self.leaves(if_false)?);
                let leaves: Leaves = pairs.map(|(x, y)| self.b.select(condition, x, y)).collect();
                self.define(inst.result, &leaves);
            }
            InstKind::VaArg { list } => {
                let (list, ty) = (self.plain_address(list, "va_arg")?, self.ty(ty)?);
                self.tables.locals[inst.result] =
                    self.b.context.target.va_arg(&mut self.b, list, ty)?;
            }
            // Machines convert signed numbers best, and a gather takes only signed indices.
            InstKind::Cast { op: op @ (CastOp::UiToFp | CastOp::ZExt), value }
                if inst.flags.contains(ir::InstFlags::NON_NEGATIVE)
                    && (op == CastOp::UiToFp || self.feeds_gather(inst, rest)) =>
            {
                let (value, ty) = (self.value(value)?, self.ty(ty)?);
                self.tables.locals[inst.result] =
                    self.b.cast(if op == CastOp::ZExt { G_SEXT } else { G_SITOFP }, ty, value);
            }
            // A sum is what an address can take in.
            InstKind::Binary { op: BinaryOp::Or, lhs, rhs }
                if self.b.context.optimize
                    && inst.flags.contains(ir::InstFlags::DISJOINT)
                    && self.ir.int(rhs).is_some_and(|it| it < 256)
                    && self.ty(ty)? == self.b.index_type() =>
            {
                let [x, y] = self.values(&[lhs, rhs])?;
                self.tables.locals[inst.result] = self.b.add(x, y);
            }
            InstKind::LandingPad { .. } => self.landing_pad(inst)?,
            ref kind if kind.is_terminator() => self.terminator(inst)?,
            ref kind => {
                let ty = self.ty(ty)?;
                self.b.flags = machine_flags(inst.flags);
                self.tables.locals[inst.result] = self.expression(kind, ty)?;
                self.b.flags = InstFlags::empty();
            }
        }
        Ok(Flow::Continues)
    }

    /// Whether a vector is an index of one of the next few instructions.
    fn feeds_gather(&self, inst: &Inst, rest: &[Inst]) -> bool {
        let indexes = |next: &Inst| matches!(next.kind, InstKind::Gep { indices, .. } if self.ir.operands(indices).contains(&Value::local(inst.result)));
        self.ir.types().lanes(self.ir.body.result_type(inst)).is_some()
            && rest.iter().take(8).any(indexes)
    }

    /// An instruction of the kinds that a constant expression can be too.
    pub(super) fn expression(&mut self, kind: &InstKind, ty: Type) -> Result<VirtReg> {
        Ok(match *kind {
            InstKind::Binary { op, lhs, rhs } => {
                let (x, y) = (self.value(lhs)?, self.value(rhs)?);
                self.b.value(binary_opcode(op), ty, [x.into(), y.into()])
            }
            InstKind::FNeg(value) => {
                let value = self.value(value)?;
                self.b.unary(G_FNEG, value)
            }
            InstKind::Cast { op, value } => {
                let value = self.value(value)?;
                self.cast(op, ty, value)
            }
            InstKind::ICmp { predicate, lhs, rhs } => {
                let (x, y) = (self.value(lhs)?, self.value(rhs)?);
                self.b.icmp(predicate, x, y)
            }
            InstKind::FCmp { predicate: FloatPredicate::False, .. } => self.b.constant(ty, 0),
            InstKind::FCmp { predicate: FloatPredicate::True, .. } => self.b.constant(ty, 1),
            InstKind::FCmp { predicate, lhs, rhs } => {
                let [x, y] = self.values(&[lhs, rhs])?;
                self.b.fcmp(predicate, x, y)
            }
            InstKind::Select { condition, if_true, if_false } => {
                let [condition, x, y] = self.values(&[condition, if_true, if_false])?;
                self.b.select(condition, x, y)
            }
            InstKind::ExtractElement { vector, index } => {
                let (vector, index) = (self.value(vector)?, self.lane_index(index)?);
                self.b.value(G_EXTRACT_VECTOR_ELT, ty, [vector.into(), index.into()])
            }
            InstKind::InsertElement { vector, element, index } => {
                let ([vector, element], index) =
                    (self.values(&[vector, element])?, self.lane_index(index)?);
                self.b.value(G_INSERT_VECTOR_ELT, ty, [vector.into(), element.into(), index.into()])
            }
            // The only shuffle of scalable vectors repeats the first lane.
            InstKind::ShuffleVector { lhs, .. } if ty.is_scalable() => {
                let vector = self.value(lhs)?;
                let first = match self.b.function.definition(vector) {
                    (G_INSERT_VECTOR_ELT, &[_, _, lane, index])
                        if self.b.uniform_value(index.virt()) == Some(0) =>
                    {
                        lane.virt()
                    }
                    _ => self.b.extract(vector, 0),
                };
                self.b.splat(ty, first)
            }
            InstKind::ShuffleVector { lhs, rhs, mask } => {
                let ([x, y], ir) = (self.values(&[lhs, rhs])?, self.ir);
                let lane = |index| ir.lane(mask, index).map_or(-1, |lane| lane as i32);
                self.b.shuffle(x, y, (0..ty.count().min as usize).map(lane))
            }
            _ => unreachable!("{} is no expression", kind.name()),
        })
    }

    fn cast(&mut self, op: CastOp, ty: Type, value: VirtReg) -> VirtReg {
        let opcode = match op {
            CastOp::Trunc => G_TRUNC,
            CastOp::ZExt => match computed_length(&self.b, value) {
                Some(length) => return self.b.fit(G_ZEXT, ty, length),
                None => G_ZEXT,
            },
            CastOp::SExt => G_SEXT,
            CastOp::FpToUi => G_FPTOUI,
            CastOp::FpToSi => G_FPTOSI,
            CastOp::UiToFp => G_UITOFP,
            CastOp::SiToFp => G_SITOFP,
            CastOp::FpTrunc => G_FPTRUNC,
            CastOp::FpExt => G_FPEXT,
            CastOp::Bitcast | CastOp::AddrSpaceCast => return self.b.bitcast(ty, value),
            CastOp::PtrToInt => {
                let address = self.b.as_int(value);
                return self.b.fit(G_ZEXT, ty, address);
            }
            CastOp::IntToPtr => {
                let address = self.b.fit(G_ZEXT, ty.as_int(), value);
                return self.b.bitcast(ty, address);
            }
        };
        self.b.cast(opcode, ty, value)
    }

    /// An unsigned number of any width as an index or a size.
    pub(super) fn lane_index(&mut self, index: Value) -> Result<VirtReg> {
        if let Some(known) = self.ir.int(index) {
            return Ok(self.b.index(known as i64));
        }
        let index = self.value(index)?;
        Ok(self.b.fit(G_ZEXT, self.b.index_type(), index))
    }

    /// `size` as a number in each lane of `ty`.
    fn byte_count(&mut self, ty: Type, size: ByteSize) -> VirtReg {
        let fixed = self.b.constant(ty, size.fixed);
        if size.scalable == 0 {
            return fixed;
        }
        // A power of two is taken out first, since `vscale` itself may be a fraction.
        let unit = size.scalable.trailing_zeros().min(16);
        let units = self.b.lane_count(ElementCount::scalable(1 << unit));
        let units = self.b.fit(G_ZEXT, ty.element(), units);
        let scaled = self.b.mul(units, size.scalable >> unit);
        let scaled = if ty.is_vector() { self.b.splat(ty, scaled) } else { scaled };
        self.b.add(scaled, fixed)
    }

    #[inline]
    pub(super) fn displace(&mut self, base: VirtReg, offset: ByteSize) -> VirtReg {
        match offset.fixed() {
            Some(offset) => self.b.offset(base, offset),
            None => {
                let offset = self.byte_count(self.b.type_of(base).as_int(), offset);
                self.b.ptr_add(base, offset)
            }
        }
    }

    /// A `getelementptr`. The constant part is added last, where an addressing mode can take it.
    pub(super) fn element_address(
        &mut self,
        ty: Type,
        source: TypeId,
        base: Value,
        indices: &[Value],
    ) -> Result<VirtReg> {
        let types = self.ir.types();
        let mut address = self.value(base)?;
        if self.b.type_of(address) != ty {
            address = self.b.splat(ty, address);
        }
        let (mut current, mut offset) = (source, ByteSize::ZERO);
        for (position, &index) in indices.iter().enumerate() {
            let step = match position {
                0 => Some((source, types.alloc_size(source))),
                _ => types.element_and_stride(current),
            };
            let Some((element, stride)) = step else {
                let field =
                    self.ir.int(index).or_else(|| self.ir.lane(index, 0)).unwrap_or(0) as usize;
                offset = offset + types.field_offset(current, field);
                current = types.fields(current)[field];
                continue;
            };
            current = element;
            if let Some(known) = self.ir.signed_int(index) {
                offset = offset + stride * known;
            } else if stride != ByteSize::ZERO {
                let scaled = self.scaled_index(ty.as_int(), index, stride)?;
                address = self.b.ptr_add(address, scaled);
            }
        }
        Ok(self.displace(address, offset))
    }

    fn scaled_index(&mut self, ty: Type, index: Value, stride: ByteSize) -> Result<VirtReg> {
        let index = self.value(index)?;
        let own = self.b.type_of(index);
        let index = self.b.fit(G_SEXT, own.with_element(ty.element()), index);
        let index = if own.is_vector() == ty.is_vector() { index } else { self.b.splat(ty, index) };
        Ok(match stride.fixed() {
            Some(bytes) => self.b.times(index, bytes),
            None => {
                let stride = self.byte_count(ty, stride);
                self.b.mul(index, stride)
            }
        })
    }

    fn alloca(
        &mut self,
        local: ir::LocalId,
        object: TypeId,
        count: Value,
        align: Align,
    ) -> Result<VirtReg> {
        let size = self.ir.types().alloc_size(object);
        let known = self.ir.int(count).and_then(|count| u32::try_from(count).ok());
        if let Some(known) = known.filter(|_| self.block == ir::BlockId::ENTRY)
            && size.fixed.checked_mul(known.into()).is_some()
        {
            let is_buffer =
                self.guard.is_some() && (known != 1 || self.largest_array(object, true) > 0);
            let kind = if is_buffer { SlotKind::Buffer } else { SlotKind::Local };
            if !self.b.context.optimize {
                self.b.function.flags |= FunctionFlags::KEEPS_OBJECTS;
            }
            // Distinct objects have distinct addresses, even empty ones.
            let size = Some(size * known.into()).filter(|&size| size != ByteSize::ZERO);
            return Ok(self
                .fixed_object(local, Slot { kind, size: size.unwrap_or(ByteSize::of(1)), align }));
        }
        let (count, size) = (self.lane_index(count)?, self.byte_count(self.b.index_type(), size));
        let bytes = self.b.mul(count, size);
        Ok(self.allocate(bytes, align))
    }

    /// Takes `bytes` from the stack at run time.
    pub(super) fn allocate(&mut self, bytes: VirtReg, align: Align) -> VirtReg {
        let align = align.max(self.b.context.target.stack_align());
        let align = align.max(self.options.realign.unwrap_or(Align::ONE));
        let frame = &mut self.b.function.frame;
        frame.dynamic_align = frame.dynamic_align.max(Some(align));
        self.b.function.flags |= FunctionFlags::EXPOSES_FRAME;
        let align = Operand::imm(align.log2().into());
        self.b.value(G_DYN_STACKALLOC, self.b.pointer_type(), [bytes.into(), align])
    }

    fn fixed_object(&mut self, local: ir::LocalId, own: Slot) -> VirtReg {
        let Some(&colour) = self.tables.colours.get(&local) else {
            return self.b.stack_object(own.kind, own.size, own.align);
        };
        let (slots, id) = (&mut self.b.function.frame.slots, &mut self.tables.shared_slots[colour]);
        *id = id.some().unwrap_or_else(|| slots.push(own));
        let shared = &mut slots[*id];
        shared.size.fixed = shared.size.fixed.max(own.size.fixed);
        shared.align = shared.align.max(own.align);
        shared.kind = if own.kind == SlotKind::Buffer { own.kind } else { shared.kind };
        self.b.slot_address(*id, 0)
    }
}
