//! Vector accesses that keep their mask and their length as operands.
//!
//! The vectoriser spells an access to an array of structures as one wide access and an
//! interleaving. Both become one access to segments, so the wide vector never exists.

use lanewright_ir::Intrinsic::*;
use lanewright_ir::{Value, VpOp};
use lanewright_mir::opcode::*;
use lanewright_mir::{Effects, MemAccess, Opcode, Type, VirtReg};
use lanewright_support::ByteSize;
use smallvec::smallvec;

use super::scalable::as_length;
use super::{IntrinsicCall, Leaves, Translated, Translation, nothing};
use crate::builder::addressable;
use crate::legalize::{Action, MaskedAccess};
use crate::{Active, Builder, LaneArray, Result};

/// How far back a load may be and still be folded into the deinterleaving of its result.
const REACH: usize = 32;

impl Translation<'_, '_> {
    pub(super) fn lengthwise_memory(&mut self, call: &IntrinsicCall) -> Translated {
        let (arguments, last) = (call.arguments, call.arguments.len().saturating_sub(1));
        let opcode = match call.intrinsic {
            MaskedLoad | MaskedExpandLoad | Vp(VpOp::Load | VpOp::LoadFirstFault) => G_VP_LOAD,
            MaskedStore | MaskedCompressStore | Vp(VpOp::Store) => G_VP_STORE,
            MaskedGather | Vp(VpOp::Gather) => G_VP_GATHER,
            MaskedScatter | Vp(VpOp::Scatter) => G_VP_SCATTER,
            Vp(VpOp::StridedLoad) => G_VP_STRIDED_LOAD,
            Vp(VpOp::StridedStore) => G_VP_STRIDED_STORE,
            VectorDeinterleave2 | VectorDeinterleave3 | VectorDeinterleave4
            | VectorDeinterleave5 | VectorDeinterleave6 | VectorDeinterleave7
            | VectorDeinterleave8 => {
                let wide = self.value(arguments[0])?;
                return Ok(deinterleave(&mut self.b, call.results[0].0, call.results.len(), wide));
            }
            _ => return Ok(None),
        };
        let stores = usize::from(call.results.is_empty());
        let mut active = match call.intrinsic {
            Vp(_) => self.explicit_lanes(call)?,
            _ => {
                let mask = self.value(arguments[last + stores - 1])?;
                self.b.lanes_under(mask)
            }
        };
        let mut inputs = Leaves::new();
        for &argument in &arguments[..stores] {
            inputs.push(self.value(argument)?);
        }
        let ty = inputs.first().map_or_else(|| call.results[0].0, |&data| self.b.type_of(data));
        if addressable(ty) != ty {
            return Ok(None);
        }
        self.add_address(opcode, &arguments[stores..], &mut inputs)?;
        let memory = MemAccess {
            space: self.space_of(arguments[stores]),
            ..MemAccess::new(ty, self.lane_align(call, ty.element()))
        };
        if call.intrinsic == Vp(VpOp::LoadFirstFault) {
            active.length = self.readable_lanes(call, active.length)?;
        }

        let b = &mut self.b;
        match call.intrinsic {
            MaskedCompressStore => {
                inputs[0] = b.value(G_COMPRESS, ty, [inputs[0].into(), active.mask.into()]);
                active = packed(b, active);
            }
            _ if opcode == G_VP_STORE && store_segments(b, &inputs, active, memory).is_some() => {
                return nothing();
            }
            _ => {}
        }
        let is_indexed = matches!(call.intrinsic, MaskedGather | MaskedScatter);
        let indexed = is_indexed.then(|| by_words(b, &inputs, active.mask, memory)).flatten();
        let mut results: Leaves = match (call.intrinsic, indexed) {
            (_, Some(access)) => access.emit(b).into_iter().collect(),
            (MaskedExpandLoad, _) => smallvec![expand(b, inputs[0], active, memory)?],
            _ => b.access_lanes(opcode, ty, &inputs, active, memory).into_iter().collect(),
        };
        match call.intrinsic {
            MaskedLoad | MaskedExpandLoad | MaskedGather => {
                let rest = self.value(arguments[last])?;
                if !self.b.is_undefined(rest) {
                    results[0] = self.b.select(active.mask, results[0], rest);
                }
            }
            Vp(VpOp::LoadFirstFault) => results.push(self.b.trunc(Type::I32, active.length)),
            _ => {}
        }
        Ok(Some(results))
    }

    /// Appends the base, and the stride or the offsets if `opcode` has any.
    fn add_address(
        &mut self,
        opcode: Opcode,
        arguments: &[Value],
        inputs: &mut Leaves,
    ) -> Result<()> {
        let pointer = self.value(arguments[0])?;
        match opcode {
            G_VP_STRIDED_LOAD | G_VP_STRIDED_STORE => {
                let stride = self.value(arguments[1])?;
                inputs.extend([pointer, self.b.fit(G_SEXT, self.b.index_type(), stride)]);
            }
            G_VP_GATHER | G_VP_SCATTER => inputs.extend(base_and_offsets(&mut self.b, pointer)),
            _ => inputs.push(pointer),
        }
        Ok(())
    }
}

/// As many of the first lanes as `active` has.
fn packed(b: &mut Builder, active: Active) -> Active {
    let length = b.inspect_lanes(G_COUNT_ACTIVE, active);
    Active { length, ..b.all_lanes(b.type_of(active.mask)) }
}

/// Loads consecutive elements into the lanes that are `active`.
fn expand(b: &mut Builder, base: VirtReg, active: Active, memory: MemAccess) -> Result<VirtReg> {
    let ty = memory.ty;
    let indices = ty.with_element(Type::int(ty.lane_bits().max(16)));
    if b.context.legality.action(G_COUNT_BEFORE, indices, b.type_of(active.mask))
        == Some(Action::Legal)
    {
        let first = packed(b, active);
        let elements = b.access_lanes(G_VP_LOAD, ty, &[base], first, memory)[0];
        let indices = b.value(G_COUNT_BEFORE, indices, [active.mask.into()]);
        return Ok(b.value(G_PERMUTE, ty, [elements.into(), indices.into()]));
    }
    let lanes = LaneArray::new(b, ty);
    b.fold_active_lanes(base, active, |b, address, index| {
        let element = b.load_part(ty.element(), address, 0, memory);
        lanes.set(b, index, element);
        b.offset(address, ty.element().store_size().fixed)
    })?;
    Ok(lanes.whole(b))
}

/// A gather or a scatter by signed indices of 32 bits, if its offsets come from such and the target
/// has one. `inputs` are any data, the base and the offsets.
fn by_words(
    b: &mut Builder,
    inputs: &[VirtReg],
    mask: VirtReg,
    memory: MemAccess,
) -> Option<MaskedAccess> {
    let (&[ref stored @ .., base, offsets], ty) = (inputs, memory.ty) else { return None };
    let opcode = if stored.is_empty() { G_GATHER } else { G_SCATTER };
    (b.context.legality.action(opcode, ty, Type::NONE) == Some(Action::Legal)).then_some(())?;
    let size = ty.lane_bits() / 8;
    let (indices, scale) = match b.function.definition(offsets) {
        (G_SHL, &[_, indices, count])
            if b.uniform_value(count.virt()) == Some(size.ilog2().into()) =>
        {
            (indices.virt(), size)
        }
        _ => (offsets, 1),
    };
    let (extension @ (G_SEXT | G_ZEXT), &[_, narrow]) = b.function.definition(indices) else {
        return None;
    };
    (b.type_of(narrow.virt()).lane_bits() + u32::from(extension == G_ZEXT) <= 32).then(|| {
        let indices =
            Some((b.cast(extension, ty.with_element(Type::I32), narrow.virt()), scale as i32));
        let data = stored.first().copied().unwrap_or_else(|| b.undefined(ty));
        MaskedAccess {
            opcode,
            base,
            indices,
            mask,
            data,
            memory: MemAccess { ty: ty.element(), ..memory },
        }
    })
}

fn base_and_offsets(b: &mut Builder, pointers: VirtReg) -> [VirtReg; 2] {
    if let (G_PTR_ADD, &[_, bases, offsets]) = b.function.definition(pointers)
        && let (G_SPLAT_VECTOR, &[_, base]) = b.function.definition(bases.virt())
    {
        return [base.virt(), offsets.virt()];
    }
    [b.constant(b.pointer_type(), 0), b.as_int(pointers)]
}

/// The segments of `ways` lanes that `wide` covers, if it covers none in part.
fn whole_segments(b: &mut Builder, ty: Type, ways: usize, wide: Active) -> Option<Active> {
    let mask = match b.function.definition(wide.mask) {
        _ if b.uniform_value(wide.mask) == Some(-1) => b.all_lanes(ty).mask,
        (G_INTERLEAVE, [_, masks @ ..])
            if masks.len() == ways && masks.iter().all(|&mask| mask == masks[0]) =>
        {
            masks[0].virt()
        }
        _ => return None,
    };
    if b.is_whole_length(wide.length) {
        return Some(Active { mask, ..wide });
    }
    let (G_ZEXT, &[_, product]) = b.function.definition(wide.length) else { return None };
    let (opcode @ (G_MUL | G_SHL), &[_, length, by]) = b.function.definition(product.virt()) else {
        return None;
    };
    let by = u32::try_from(b.uniform_value(by.virt())?).ok()?;
    let factor = if opcode == G_MUL { by } else { 1_u32.checked_shl(by)? };
    let flags = b.function.insts[b.function.registers[product.virt()].def].flags;
    (factor as usize == ways && flags.contains(lanewright_mir::InstFlags::NUW))
        .then(|| Active { mask, length: as_length(b, length.virt()) })
}

/// A plain store of a scalable vector.
#[cold]
pub(in crate::translate) fn store_interleaved(
    b: &mut Builder,
    value: VirtReg,
    address: VirtReg,
    memory: MemAccess,
) {
    let (ty, all) = (memory.ty, b.all_lanes(memory.ty));
    let may_split = memory.is_plain() && addressable(ty) == ty;
    if !may_split || store_segments(b, &[value, address], all, memory).is_none() {
        b.store(value, address, memory);
    }
}

fn store_segments(
    b: &mut Builder,
    inputs: &[VirtReg],
    wide: Active,
    memory: MemAccess,
) -> Option<()> {
    let (G_INTERLEAVE, [_, parts @ ..]) = b.function.definition(inputs[0]) else { return None };
    let parts: Leaves = parts.iter().map(|part| part.virt()).chain([inputs[1]]).collect();
    let (ty, ways) = (b.type_of(parts[0]), parts.len() - 1);
    (memory.align >= ty.element().natural_align()).then_some(())?;
    let active = whole_segments(b, ty, ways, wide)?;
    b.access_lanes(Opcode::segment_store(ways)?, ty, &parts, active, memory);
    Some(())
}

/// The address, the segments and the access, if `wide` was loaded and memory has not changed since.
fn loaded_segments(
    b: &mut Builder,
    ty: Type,
    ways: usize,
    wide: VirtReg,
) -> Option<(VirtReg, Active, MemAccess)> {
    let (function, machine) = (&*b.function, b.context.machine);
    let since = &function.insts.values()[function.registers[wide].def.index()..];
    let is_quiet = since.len() <= REACH
        && since.iter().all(|inst| {
            inst.memory.is_plain() && !machine.effects(inst.opcode).intersects(Effects::OBSERVABLE)
        });
    let memory = since[0].memory;
    let (address, active) = match function.definition(wide) {
        _ if !is_quiet || addressable(ty) != ty || memory.align < ty.element().natural_align() => {
            return None;
        }
        (G_LOAD, &[_, address]) => (address, b.all_lanes(ty)),
        (G_VP_LOAD, &[_, address, mask, length]) => {
            let wide = Active { mask: mask.virt(), length: length.virt() };
            (address, whole_segments(b, ty, ways, wide)?)
        }
        _ => return None,
    };
    Some((address.virt(), active, memory))
}

fn deinterleave(b: &mut Builder, ty: Type, ways: usize, wide: VirtReg) -> Option<Leaves> {
    let (address, active, memory) = loaded_segments(b, ty, ways, wide).unwrap_or_else(|| {
        let wide = b.anyext(addressable(b.type_of(wide)), wide);
        let (address, memory) = b.spill_vector(wide, ByteSize::ZERO);
        (address, b.all_lanes(ty), memory)
    });
    let parts =
        b.access_lanes(Opcode::segment_load(ways)?, addressable(ty), &[address], active, memory);
    Some(parts.into_iter().map(|part| b.trunc(ty, part)).collect())
}
