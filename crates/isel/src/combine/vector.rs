//! Vector idioms: splats and builds, averages, narrow products, extending loads and gathers.

use lanewright_mir::opcode::*;
use lanewright_mir::{InstFlags, MemAccess, Opcode, Type, VirtReg};
use smallvec::smallvec;

use super::known::top_bits;
use crate::legalize::{Action, MaskedAccess, TypeStep};
use crate::{Builder, Op, Results};

/// The operands of `value`'s definition, if that has this opcode and two of them.
fn binary(b: &Builder, opcode: Opcode, value: VirtReg) -> Option<[VirtReg; 2]> {
    match b.function.definition(value) {
        (found, &[_, x, y]) if found == opcode => Some([x.virt(), y.virt()]),
        _ => None,
    }
}

/// A shuffle that repeats a lane which was just inserted.
pub(super) fn splat(b: &mut Builder, op: &Op) -> Option<VirtReg> {
    let (G_INSERT_VECTOR_ELT, &[_, _, element, index]) = b.function.definition(op.inputs[0]) else {
        return None;
    };
    let inserted = b
        .function
        .constant_value(index.virt())
        .filter(|lane| (0..op.b.count().min.into()).contains(lane))?;
    op.immediates()
        .all(|lane| lane < 0 || i64::from(lane) == inserted)
        .then(|| b.splat(op.a, element.virt()))
}

/// Insertions into every lane, from the first to the last.
pub(super) fn build(b: &mut Builder, op: &Op) -> Option<VirtReg> {
    let (mut vector, mut lanes) = (op.outputs[0], Vec::new());
    for lane in (0..op.a.count().fixed()?).rev() {
        let (G_INSERT_VECTOR_ELT, &[_, before, element, index]) = b.function.definition(vector)
        else {
            return None;
        };
        b.function.constant_value(index.virt()).filter(|&index| index == i64::from(lane))?;
        lanes.push(element.virt());
        vector = before.virt();
    }
    lanes.reverse();
    Some(b.build_vector(&lanes))
}

/// A product whose factors fit in half a lane.
pub(super) fn narrow_product(b: &mut Builder, op: &Op) -> Option<VirtReg> {
    let ([x, y], half) = (op.take(), op.a.lane_bits() / 2);
    let [first, second] = [x, y].map(|factor| top_bits(b, factor));
    let opcode = match (first.zeros.min(second.zeros), first.signs.min(second.signs)) {
        _ if !matches!(half, 16 | 32) => return None,
        (zeros, _) if zeros >= half => G_UMUL_HALVES,
        (_, signs) if signs > half => G_SMUL_HALVES,
        _ => return None,
    };
    Some(b.binary(opcode, x, y))
}

/// A target with no product of doublewords does better to interleave the low and high halves of
/// the product of words than to extend them.
pub(super) fn product_of_halves(b: &mut Builder, op: &Op) -> Option<VirtReg> {
    let legality = b.context.legality;
    let [x, y] = op.take().map(|factor| match b.function.definition(factor) {
        (G_SEXT, &[_, source]) => Some(source.virt()),
        _ => None,
    });
    let (words, lanes) = (op.a.with_element(Type::I16), op.a.count().fixed()? as i32);
    let [x, y] = [x?, y?];
    let pays = op.a.lane_bits() == 32
        && [x, y].map(|it| b.type_of(it)) == [words; 2]
        && !legality.ends_legal(G_MUL, op.a)
        && legality.ends_legal(G_SMULH, words);
    pays.then(|| {
        let (low, high) = (b.mul(x, y), b.binary(G_SMULH, x, y));
        let pairs = b.shuffle(low, high, (0..2 * lanes).map(|at| at / 2 + at % 2 * lanes));
        b.bitcast(op.a, pairs)
    })
}

/// A factor that is one away from a power of two takes a shift and a sum.
pub(super) fn shifted_product(b: &mut Builder, op: &Op) -> Option<VirtReg> {
    let [x, y] = op.take();
    let factor = b.uniform_value(y).filter(|&it| {
        it > 2 && op.a.lane_bits() >= 32 && b.context.target.costs().has_slow_products
    })?;
    let (power, opcode) = [(factor - 1, G_ADD), (factor.checked_add(1)?, G_SUB)]
        .into_iter()
        .find(|it| it.0.count_ones() == 1)?;
    let shifted = b.shl(x, power.trailing_zeros());
    Some(b.binary(opcode, shifted, x))
}

pub(super) fn truncation(b: &mut Builder, op: &Op) -> Option<VirtReg> {
    if let Some(idiom) = narrow_idiom(b, op.a, op.inputs[0])
        .or_else(|| saturation(b, op.a, op.inputs[0]))
        .or_else(|| narrow_sum(b, op.a, op.inputs[0]))
        .or_else(|| narrow_difference(b, op.a, op.inputs[0]))
    {
        return Some(idiom);
    }
    // A truncation that is known to lose nothing can be done by a saturating instruction.
    let (known, lost) = (top_bits(b, op.inputs[0]), op.b.lane_bits() - op.a.lane_bits());
    let flags = &mut b.function.insts[b.function.registers[op.outputs[0]].def].flags;
    flags.set(InstFlags::NUW, known.zeros >= lost || op.flags.contains(InstFlags::NUW));
    flags.set(InstFlags::NSW, known.signs > lost || op.flags.contains(InstFlags::NSW));
    None
}

/// A difference that stops at zero needs no wider lanes than what it is taken from.
fn narrow_difference(b: &mut Builder, ty: Type, wide: VirtReg) -> Option<VirtReg> {
    let [x, y] = binary(b, G_USUBSAT, wide)?;
    let (G_ZEXT, &[_, narrow]) = b.function.definition(x) else { return None };
    (b.type_of(narrow.virt()) == ty).then(|| {
        let most = b.low_bits(b.type_of(y), ty.lane_bits());
        let bounded = b.binary(G_UMIN, y, most);
        let bounded = b.trunc_losslessly(ty, bounded, false);
        b.binary(G_USUBSAT, narrow.virt(), bounded)
    })
}

/// A rounding average or a high product of values of `ty`, computed in wider lanes.
fn narrow_idiom(b: &mut Builder, ty: Type, wide: VirtReg) -> Option<VirtReg> {
    let [value, count] = binary(b, G_LSHR, wide).or_else(|| binary(b, G_ASHR, wide))?;
    let (width, wide_width) = (ty.lane_bits(), b.type_of(wide).lane_bits());
    let fits = |b: &Builder, value, signed| {
        let known = top_bits(b, value);
        if signed { known.signs > wide_width - width } else { known.zeros >= wide_width - width }
    };
    let (opcode, inputs) = if b.uniform_value(count)? == 1 {
        let [left, right] = binary(b, G_ADD, value)?;
        let ([x, y], z) = binary(b, G_ADD, left)
            .map(|pair| (pair, right))
            .or_else(|| Some((binary(b, G_ADD, right)?, left)))?;
        let inputs = [(x, [y, z]), (y, [x, z]), (z, [x, y])]
            .into_iter()
            .find(|&(one, _)| b.uniform_value(one) == Some(1))?
            .1;
        (
            G_UAVGCEIL,
            Some(inputs).filter(|inputs| inputs.iter().all(|&input| fits(b, input, false)))?,
        )
    } else if b.uniform_value(count)? == width.into() && wide_width >= width * 2 {
        let inputs = [G_MUL, G_UMUL_HALVES, G_SMUL_HALVES]
            .into_iter()
            .find_map(|opcode| binary(b, opcode, value))?;
        let signed = [false, true]
            .into_iter()
            .find(|&signed| inputs.iter().all(|&input| fits(b, input, signed)))?;
        (if signed { G_SMULH } else { G_UMULH }, inputs)
    } else {
        return None;
    };
    let legality = b.context.legality;
    if !legality.supports(opcode, legality.registers(ty).ok()?.0) {
        return None;
    }
    let [x, y] = inputs.map(|input| match b.function.definition(input) {
        (extension @ (G_ZEXT | G_SEXT), &[_, source]) => b.fit(extension, ty, source.virt()),
        _ => b.trunc(ty, input),
    });
    Some(b.binary(opcode, x, y))
}

/// What two values are zero-extended from, if that is bytes or halves.
fn narrow_pair(b: &Builder, pair: [VirtReg; 2]) -> Option<[VirtReg; 2]> {
    let [x, y] = pair.map(|wide| match b.function.definition(wide) {
        (G_ZEXT, &[_, source]) => Some(source.virt()),
        _ => None,
    });
    let (narrow, wide) = (b.type_of(x?), b.type_of(pair[0]));
    let fits = matches!(narrow.lane_bits(), 8 | 16) && narrow.lane_bits() * 2 <= wide.lane_bits();
    (fits && narrow == b.type_of(y?)).then_some([x?, y?])
}

/// The distance between narrow values is narrow. Where they are only doubled, or are extended as
/// they are loaded, a target does better in wide lanes.
pub(super) fn distance(b: &mut Builder, op: &Op) -> Option<VirtReg> {
    let legality = b.context.legality;
    if legality.extending_loads && legality.ends_legal(G_ABS, op.a) {
        return None;
    }
    let pair = narrow_pair(b, binary(b, G_SUB, op.inputs[0])?);
    let [x, y] = pair.filter(|pair| b.type_of(pair[0]).lane_bits() * 4 <= op.a.lane_bits())?;
    let (more, less) = (b.binary(G_USUBSAT, x, y), b.binary(G_USUBSAT, y, x));
    let distance = b.or(more, less);
    Some(b.zext(op.a, distance))
}

/// A sum of values of `ty` that stops at the largest.
fn narrow_sum(b: &mut Builder, ty: Type, wide: VirtReg) -> Option<VirtReg> {
    let [sum, bound] = binary(b, G_UMIN, wide).or_else(|| binary(b, G_SMIN, wide))?;
    let [x, y] = narrow_pair(b, binary(b, G_ADD, sum)?)?;
    (b.type_of(x) == ty && b.uniform_value(bound)? == (1 << ty.lane_bits()) - 1)
        .then(|| b.binary(G_UADDSAT, x, y))
}

/// Adding one where a mask is set is subtracting the mask.
pub(super) fn count_of_mask(b: &mut Builder, op: &Op) -> Option<VirtReg> {
    let [x, y] = op.take();
    let (sum, mask) =
        [(x, y), (y, x)].into_iter().find_map(|(sum, ones)| match b.function.definition(ones) {
            (G_ZEXT, &[_, mask]) if b.context.legality.is_wide_mask(b.type_of(mask.virt())) => {
                Some((sum, mask.virt()))
            }
            _ => None,
        })?;
    let filled = b.sext(op.a, mask);
    Some(b.sub(sum, filled))
}

/// Where a mask fills its lanes, choosing between a value and its sum with a constant is adding
/// the masked constant.
pub(super) fn masked_step(b: &mut Builder, op: &Op) -> Option<VirtReg> {
    let [mask, stepped, value] = op.take();
    let [from, step] = binary(b, G_ADD, stepped)?;
    (from == value && b.floats(step) && b.context.legality.is_wide_mask(b.type_of(mask))).then(
        || {
            let filled = b.sext(op.a, mask);
            let step = b.and(filled, step);
            b.add(value, step)
        },
    )
}

/// A signed value that is clamped to just the range of `ty`, and truncated.
fn saturation(b: &mut Builder, ty: Type, clamped: VirtReg) -> Option<VirtReg> {
    let nested = |outer, inner| {
        let [rest, outer_bound] = binary(b, outer, clamped)?;
        let [value, inner_bound] = binary(b, inner, rest)?;
        let bounds = [b.uniform_value(inner_bound)?, b.uniform_value(outer_bound)?];
        Some((value, if outer == G_SMAX { [bounds[1], bounds[0]] } else { bounds }))
    };
    let is_unsigned = |found: &(VirtReg, [i64; 2])| found.1[0] == 0;
    let (value, bounds) = nested(G_SMAX, G_SMIN)
        .or(nested(G_SMIN, G_SMAX))
        .or(nested(G_UMIN, G_SMAX).filter(is_unsigned))?;
    let half = (ty.lane_bits() <= 32).then(|| 1_i64 << (ty.lane_bits() - 1))?;
    let opcode = match bounds {
        _ if bounds == [-half, half - 1] => G_TRUNC_SSAT_S,
        _ if bounds == [0, 2 * half - 1] => G_TRUNC_SSAT_U,
        _ => return None,
    };
    (b.context.legality.action(opcode, ty, b.type_of(value)) == Some(Action::Custom))
        .then(|| b.cast(opcode, ty, value))
}

/// An extension to several registers of a load whose memory has not changed, as one extending load
/// for each.
pub(super) fn extending_load(b: &mut Builder, op: &Op) -> Option<Results> {
    let (load, legality) = (b.function.registers[op.inputs[0]].def, b.context.legality);
    let (G_LOAD, &[_, address]) = b.function.definition(op.inputs[0]) else { return None };
    let (memory, (register, count)) =
        (b.function.insts[load].memory, legality.registers(op.a).ok()?);
    let part = op.b.with_count(register.count());
    let splits = legality.step(op.a).ok()? == TypeStep::Halve
        && register.is_vector()
        && op.b.bits().is_some()
        && matches!(op.b.lane_bits(), 8 | 16 | 32)
        && legality.action(op.opcode, register, part) == Some(Action::Custom);
    splits.then(|| {
        smallvec![load_in_parts(b, op.opcode, (register, part), count, address.virt(), memory)]
    })
}

fn load_in_parts(
    b: &mut Builder,
    extension: Opcode,
    (wide, narrow): (Type, Type),
    count: usize,
    base: VirtReg,
    memory: MemAccess,
) -> VirtReg {
    let part = |index| {
        let loaded = b.load_part(narrow, base, narrow.store_size().fixed * index as i64, memory);
        b.cast(extension, wide, loaded)
    };
    let parts: Vec<VirtReg> = (0..count).map(part).collect();
    b.merge_all(parts)
}

/// A gather or a scatter through pointers that are one base plus scaled indices.
pub(super) fn common_base(b: &mut Builder, op: &Op) -> Option<Results> {
    let access = MaskedAccess::of(op);
    let (G_PTRTOINT, &[_, pointers]) =
        b.function.definition(access.indices.filter(|indices| indices.1 == 1)?.0)
    else {
        return None;
    };
    b.uniform_value(access.base).filter(|&base| base == 0)?;
    let [mut bases, mut indices] = binary(b, G_PTR_ADD, pointers.virt())?;
    let displacement = b.uniform_value(indices).zip(binary(b, G_PTR_ADD, bases));
    if let Some((_, inner)) = displacement {
        [bases, indices] = inner;
    }
    let base = b.splat_source(bases)?;
    let base = b.offset(base, displacement.map_or(0, |displacement| displacement.0));

    let mut scale = 1;
    if let Some([unscaled, count]) = binary(b, G_SHL, indices)
        && let Some(count @ 1..=3) = b.uniform_value(count)
    {
        (indices, scale) = (unscaled, 1 << count);
    }
    if let (extension @ (G_SEXT | G_ZEXT), &[_, source]) = b.function.definition(indices)
        && top_bits(b, indices).signs + 31 >= b.type_of(indices).lane_bits()
    {
        indices = b.fit(extension, b.type_of(indices).with_element(Type::I32), source.virt());
    }
    Some(
        MaskedAccess { base, indices: Some((indices, scale)), ..access }
            .emit(b)
            .into_iter()
            .collect(),
    )
}
