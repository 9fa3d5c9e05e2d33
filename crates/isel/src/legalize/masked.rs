//! Accesses under a mask: masked, expanding and compressing ones, gathers and scatters.
//!
//! They are widened and halved like any vector operation, with the added lanes switched off.
//! Where the target has no instruction, each lane goes through an address that is chosen between
//! its own and a place on the stack, so an inactive lane touches nothing and no branch is needed.

use lanewright_mir::opcode::*;
use lanewright_mir::{IntPredicate, MemAccess, Opcode, Operand, Type, Unsupported, VirtReg};
use lanewright_support::{Align, ElementCount};

use super::{Action, TypeStep};
use crate::{Builder, Op, Result, Results};

/// The operands of any of these opcodes.
#[derive(Clone, Copy)]
pub struct MaskedAccess {
    pub opcode: Opcode,
    pub base: VirtReg,
    /// For a gather or a scatter: signed indices, and the bytes that each counts.
    pub indices: Option<(VirtReg, i32)>,
    pub mask: VirtReg,
    /// What is stored, or what a load gives in inactive lanes.
    pub data: VirtReg,
    /// Of one lane.
    pub memory: MemAccess,
}

impl MaskedAccess {
    pub fn of(op: &Op) -> Self {
        let (base, rest) = (op.inputs[0], &op.inputs[op.inputs.len() - 2..]);
        let indices = op.immediates().next().map(|scale| (op.inputs[1], scale));
        Self { opcode: op.opcode, base, indices, mask: rest[0], data: rest[1], memory: op.memory }
    }

    pub fn loads(self) -> bool {
        matches!(self.opcode, G_MASKED_LOAD | G_EXPAND_LOAD | G_GATHER)
    }

    /// Whether active lanes lie next to each other in memory.
    fn is_packed(self) -> bool {
        matches!(self.opcode, G_EXPAND_LOAD | G_COMPRESS_STORE)
    }

    /// Appends the instruction, and returns what it loads.
    pub fn emit(self, b: &mut Builder) -> Option<VirtReg> {
        let result = self.loads().then(|| b.register(b.type_of(self.data)));
        let indices = self
            .indices
            .into_iter()
            .flat_map(|(indices, scale)| [indices.into(), Operand::imm(scale)]);
        let operands =
            result.map(Operand::def).into_iter().chain([self.base.into()]).chain(indices);
        b.emit(
            self.opcode,
            &operands.chain([self.mask.into(), self.data.into()]).collect::<Vec<_>>(),
        );
        b.accessing(self.memory);
        result
    }

    /// The same by an opcode that takes a length, so a load leaves the other lanes undefined.
    pub fn emit_with_length(self, b: &mut Builder) -> Option<VirtReg> {
        let ty = b.type_of(self.data);
        let offsets = self.indices.map(|(indices, scale)| {
            let wide = b.fit(G_SEXT, ty.with_element(b.index_type()), indices);
            b.shl(wide, scale.trailing_zeros())
        });
        let opcode = match self.opcode {
            G_MASKED_LOAD => G_VP_LOAD,
            G_MASKED_STORE => G_VP_STORE,
            G_GATHER => G_VP_GATHER,
            _ => G_VP_SCATTER,
        };
        let stored = (!self.loads()).then_some(self.data);
        let inputs: Vec<_> = stored.into_iter().chain([self.base]).chain(offsets).collect();
        let active = b.lanes_under(self.mask);
        b.access_lanes(opcode, ty, &inputs, active, self.memory).pop()
    }
}

pub(super) fn rewrite(b: &mut Builder, op: &Op) -> Result<Option<Results>> {
    let (access, legality) = (MaskedAccess::of(op), b.context.legality);
    let (ty, count) = (op.a, op.a.count());
    let known = b.uniform_value(access.mask);
    if known == Some(0) {
        return Ok(Some(access.loads().then_some(access.data).into_iter().collect()));
    } else if known.is_some() && access.indices.is_none() {
        return Ok(Some(unmasked(b, access).into_iter().collect()));
    }
    let (register, _) = legality.registers(ty)?;
    let is_native = register.is_vector()
        && register.element() == ty.element()
        && legality.action(op.opcode, register, Type::NONE) == Some(Action::Custom);
    if !is_native {
        return by_lanes(b, access).map(|loaded| Some(loaded.into_iter().collect()));
    }
    let index_step =
        access.indices.map(|(indices, _)| legality.step(b.type_of(indices))).transpose()?;
    let loaded = match (legality.step(ty)?, index_step) {
        _ if !count.min.is_power_of_two() => {
            widen(b, access, count.with_min(count.min.next_power_of_two()))
        }
        (TypeStep::Halve, _) | (_, Some(TypeStep::Halve)) => halve(b, access),
        (TypeStep::Widen(long), _) => widen(b, access, long.count()),
        (_, Some(TypeStep::Widen(_) | TypeStep::Promote(_))) => {
            let wide = ty.with_element(b.index_type());
            let indices =
                access.indices.map(|(indices, scale)| (b.fit(G_SEXT, wide, indices), scale));
            MaskedAccess { indices, ..access }.emit(b)
        }
        _ => return b.context.target.legalize_custom(b, op),
    };
    Ok(Some(loaded.into_iter().collect()))
}

fn unmasked(b: &mut Builder, access: MaskedAccess) -> Option<VirtReg> {
    let memory = MemAccess { ty: b.type_of(access.data), ..access.memory };
    if !access.loads() {
        b.store(access.data, access.base, memory);
    }
    access.loads().then(|| b.load(access.base, memory))
}

fn widen(b: &mut Builder, access: MaskedAccess, count: ElementCount) -> Option<VirtReg> {
    let own = b.type_of(access.data).count();
    let [mask, data] = [access.mask, access.data].map(|vector| b.resize(count, vector));
    let real = b.build_lanes(count.min, |b, lane| b.constant(Type::I1, (lane < own.min).into()));
    let (mask, indices) = (
        b.and(mask, real),
        access.indices.map(|(indices, scale)| (b.resize(count, indices), scale)),
    );
    let loaded = MaskedAccess { mask, data, indices, ..access }.emit(b)?;
    Some(b.resize(own, loaded))
}

fn halve(b: &mut Builder, access: MaskedAccess) -> Option<VirtReg> {
    let [masks, data] = [access.mask, access.data].map(|vector| b.unmerge(vector));
    let indices = access.indices.map(|(indices, scale)| (b.unmerge(indices), scale));
    let half = b.type_of(data[0]);
    let upper = if indices.is_some() {
        access.base
    } else if access.is_packed() {
        let bits = b.bitcast(Type::int(half.count().min), masks[0]);
        let active = b.unary(G_CTPOP, bits);
        let active = b.fit(G_ZEXT, b.index_type(), active);
        let bytes = b.mul(active, half.lane_bits() / 8);
        b.ptr_add(access.base, bytes)
    } else {
        b.offset(access.base, half.store_size().fixed)
    };
    let [low, high] = [(0, access.base), (1, upper)].map(|(which, base)| {
        let indices = indices.map(|(halves, scale)| (halves[which], scale));
        MaskedAccess { base, indices, mask: masks[which], data: data[which], ..access }.emit(b)
    });
    Some(b.merge(low?, high?))
}

fn by_lanes(b: &mut Builder, access: MaskedAccess) -> Result<Option<VirtReg>> {
    let ty = b.type_of(access.data);
    let is_masked = b.uniform_value(access.mask).is_none();
    let count = ty
        .count()
        .fixed()
        .filter(|_| ty.lane_bits().is_multiple_of(8) && !(is_masked && access.memory.space != 0));
    let count = count
        .ok_or_else(|| Unsupported::new(format_args!("{} on {ty}", access.opcode.shared_name())))?;
    b.remark(access.opcode, ty, "the target has no such access for these lanes");

    let stride = i64::from(ty.lane_bits() / 8);
    let spare = match (is_masked, access.loads() && !b.is_undefined(access.data)) {
        (false, _) => access.base,
        (true, true) => b.spill(access.data).0,
        (true, false) => b.temporary(ty).0,
    };
    let bits = (!b.floats(access.mask)).then(|| b.bitcast(Type::int(count), access.mask));
    let memory = MemAccess { align: Align::ONE, ..access.memory };
    let (mut next, mut loaded) = (access.base, Vec::new());
    for lane in 0..count {
        let active = match bits {
            Some(bits) => {
                let bit = b.single_bit(Type::int(count), lane);
                let bit = b.and(bits, bit);
                b.icmp(IntPredicate::Ne, bit, 0)
            }
            None => b.extract(access.mask, lane),
        };
        let own = match access.indices {
            Some((indices, scale)) => {
                let index = b.extract(indices, lane);
                let index = b.fit(G_SEXT, b.index_type(), index);
                let offset = b.shl(index, scale.trailing_zeros());
                b.ptr_add(access.base, offset)
            }
            None if access.is_packed() => next,
            None => b.offset(access.base, stride * i64::from(lane)),
        };
        let elsewhere = b.offset(spare, stride * i64::from(lane));
        let address = b.select(active, own, elsewhere);
        if access.loads() {
            loaded.push(b.load(address, memory));
        } else {
            let element = b.extract(access.data, lane);
            b.store(element, address, memory);
        }
        if access.is_packed() {
            let after = b.offset(own, stride);
            next = b.select(active, after, own);
        }
    }
    Ok(access.loads().then(|| b.build_vector(&loaded)))
}
