//! Evaluates instructions whose operands are constants, and drops those that change nothing.
//!
//! The legalizer depends on this: it never takes a floating value apart itself, so every cast,
//! resize and split of one must fold.

use lanewright_mir::opcode::*;
use lanewright_mir::{IntPredicate, Opcode, Type, VirtReg};
use smallvec::smallvec;

use crate::builder::low_bits_word;
use crate::{Builder, Op, Results};

/// Registers that already hold the results of `op`, or new floating ones.
pub(crate) fn fold(b: &mut Builder, op: &Op) -> Option<Results> {
    let literal = |index: usize| op.inputs.get(index).is_some_and(|&input| b.is_literal(input));
    let (first, second) = (literal(0), literal(1));
    let is_undefined = |index: usize| b.is_undefined(op.inputs[index]);
    if (first && is_undefined(0) || second && is_undefined(1)) && may_read_twice(op.opcode) {
        return Some(with_zeros(b, op));
    }
    let result = match op.opcode {
        G_TRUNC | G_ZEXT | G_SEXT | G_ANYEXT | G_PTRTOINT | G_INTTOPTR if first => {
            convert(b, op.opcode, op.a, op.inputs[0])
        }
        G_BITCAST if first && b.is_undefined(op.inputs[0]) => b.undefined(op.a),
        G_BITCAST
            if first && op.a.is_vector() == op.b.is_vector() && op.a.count() == op.b.count() =>
        {
            convert(b, op.opcode, op.a, op.inputs[0])
        }
        G_BITCAST if first && b.uniform_value(op.inputs[0]) == Some(0) => b.constant(op.a, 0),
        G_BITCAST if op.a.is_vector() => match b.function.definition(op.inputs[0]) {
            (G_BITCAST, &[_, source]) if b.type_of(source.virt()) == op.a => source.virt(),
            _ => return None,
        },
        G_FREEZE if first => convert(b, G_FREEZE, op.a, op.inputs[0]),
        G_UNMERGE_VALUES if first => {
            let length = if op.a.is_vector() { op.a.count().min } else { op.a.lane_bits() };
            return Some([0, length].map(|start| slice(b, op.a, op.inputs[0], start)).into());
        }
        G_RESIZE_VECTOR
            if op.a.is_scalable() && b.function.definition(op.inputs[0]).0 == G_BUILD_VECTOR =>
        {
            return None;
        }
        G_RESIZE_VECTOR if first => slice(b, op.a, op.inputs[0], 0),
        G_UNMERGE_VALUES => match b.function.definition(op.inputs[0]) {
            (G_MERGE_VALUES, &[_, low, high]) => return Some([low.virt(), high.virt()].into()),
            (G_RESIZE_VECTOR, &[_, low]) if b.type_of(low.virt()) == op.a => {
                return Some([low.virt(), b.undefined(op.a)].into());
            }
            _ => return None,
        },
        G_RESIZE_VECTOR => match b.function.definition(op.inputs[0]) {
            (G_MERGE_VALUES, &[_, low, _]) | (G_RESIZE_VECTOR, &[_, low])
                if b.type_of(low.virt()) == op.a && op.a.count().min < op.b.count().min =>
            {
                low.virt()
            }
            _ => return None,
        },
        G_SPLAT_VECTOR if first => b.splat(op.a, op.inputs[0]),
        G_BUILD_VECTOR if op.inputs.iter().all(|&lane| b.is_literal(lane)) => {
            b.build_vector(&op.inputs)
        }
        G_EXTRACT_VECTOR_ELT if second => extract(b, op)?,
        G_SHUFFLE_VECTOR => shuffle(b, op)?,
        G_SELECT => match b.uniform_value(op.inputs[0]) {
            Some(0) => op.inputs[2],
            Some(-1) => op.inputs[1],
            // The parts of a wide value could each be chosen by another register.
            _ if b.is_undefined(op.inputs[0]) => op.inputs[2],
            _ if op.inputs[1] == op.inputs[2] => op.inputs[1],
            _ => {
                let condition = negated(b, op.inputs[0])?;
                b.select(condition, op.inputs[2], op.inputs[1])
            }
        },
        G_XOR if second && b.uniform_value(op.inputs[1]) == Some(-1) && !first => {
            negated(b, op.inputs[0])?
        }
        G_ICMP if second => {
            let [x, y] = op.take().map(|input| b.uniform_value(input));
            let holds = compare(op.operands[1].int_predicate(), x, y?)?;
            b.constant(op.a, -i64::from(holds))
        }
        G_PTR_ADD if second && b.uniform_value(op.inputs[1]) == Some(0) => op.inputs[0],
        _ if (first || second) && op.opcode.shape() == "a=aa" && op.a.is_int() => binary(b, op)?,
        _ => return None,
    };
    Some(smallvec![result])
}

/// Whether the code for `opcode` may read an operand several times and need the same bits each time.
fn may_read_twice(opcode: Opcode) -> bool {
    opcode.is_lanewise()
        && !matches!(opcode, G_ADD | G_SUB | G_AND | G_OR | G_XOR | G_PTR_ADD | G_SELECT)
        && !matches!(opcode, G_TRUNC | G_ZEXT | G_SEXT | G_ANYEXT | G_PTRTOINT | G_INTTOPTR)
        && opcode != G_FREEZE
}

/// `op` with zero for each undefined operand. Every read of such an operand may find another
/// register, but the result must be one that some single value gives: `urem undef, 10` is below ten.
#[cold]
fn with_zeros(b: &mut Builder, op: &Op) -> Results {
    let mut inputs = op.inputs.clone();
    for input in &mut inputs {
        if b.is_undefined(*input) {
            *input = b.constant(b.type_of(*input), 0);
        }
    }
    b.flags = op.flags;
    b.repeat(op, &inputs, |ty| ty)
}

/// What `value` is the negation of. Only a value of a register type still has its own definition.
fn negated(b: &Builder, value: VirtReg) -> Option<VirtReg> {
    match b.function.definition(value) {
        (G_XOR, &[_, x, y])
            if b.uniform_value(y.virt()) == Some(-1)
                && b.context.legality.holds(b.type_of(value)) =>
        {
            Some(x.virt())
        }
        _ => None,
    }
}

/// A cast of a literal that keeps its number of lanes.
fn convert(b: &mut Builder, opcode: Opcode, ty: Type, value: VirtReg) -> VirtReg {
    let from = b.type_of(value).lane_bits();
    match b.function.definition(value) {
        (G_IMPLICIT_DEF, _) if matches!(opcode, G_ZEXT | G_SEXT | G_FREEZE) => b.constant(ty, 0),
        (G_IMPLICIT_DEF, _) => b.undefined(ty),
        (G_SPLAT_VECTOR, &[_, lane]) => {
            let lane = convert(b, opcode, ty.element(), lane.virt());
            b.splat(ty, lane)
        }
        (G_BUILD_VECTOR, _) => b.build_lanes(ty.count().min, |b, lane| {
            let lane = b.known_lane(value, lane).expect("a built vector");
            convert(b, opcode, ty.element(), lane)
        }),
        _ => {
            let bits = b.bits_of(value).expect("any other literal is a number");
            let kept = |index| if opcode == G_ZEXT { low_bits_word(from, index) } else { u64::MAX };
            b.constant_from(ty, |index| bits.word(index) & kept(index))
        }
    }
}

/// The part of a literal that has type `ty` and begins at lane or bit `start`.
fn slice(b: &mut Builder, ty: Type, value: VirtReg, start: u32) -> VirtReg {
    match b.function.definition(value) {
        (G_IMPLICIT_DEF, _) => b.undefined(ty),
        (G_SPLAT_VECTOR, &[_, lane]) => b.splat(ty, lane.virt()),
        (G_BUILD_VECTOR, _) => {
            let undefined = b.undefined(ty.element());
            b.build_lanes(ty.count().min, |b, lane| {
                b.known_lane(value, start + lane).unwrap_or(undefined)
            })
        }
        _ => {
            let bits = b.bits_of(value).expect("any other literal is a number");
            b.constant_from(ty, |index| bits.at(start as usize + 64 * index))
        }
    }
}

fn extract(b: &mut Builder, op: &Op) -> Option<VirtReg> {
    let [vector, index] = op.take();
    let lane = b.function.constant_value(index).and_then(|lane| u32::try_from(lane).ok());
    match lane.filter(|&lane| lane < op.b.count().min || op.b.is_scalable()) {
        Some(lane) if !b.is_undefined(vector) => b.known_lane(vector, lane),
        _ => Some(b.undefined(op.a)),
    }
}

fn shuffle(b: &mut Builder, op: &Op) -> Option<VirtReg> {
    let (sources, width) = (op.take::<2>(), op.b.count().fixed()? as i32);
    let source = |lane: i32| sources[(lane / width) as usize];
    let defined = |&(_, lane): &(usize, i32)| lane >= 0 && !b.is_undefined(source(lane));
    let lanes = || op.immediates().enumerate().filter(defined);
    let Some((_, first)) = lanes().next() else { return Some(b.undefined(op.a)) };
    let stays =
        |(to, from): (usize, i32)| source(from) == source(first) && from % width == to as i32;
    if op.a == op.b && lanes().all(stays) {
        return Some(source(first));
    }
    if !lanes().all(|(_, lane)| b.floats(source(lane))) {
        return None;
    }
    let (undefined, mut mask) = (b.undefined(op.a.element()), op.immediates());
    Some(b.build_lanes(op.a.count().min, |b, _| {
        let lane = mask.next().filter(|&lane| lane >= 0);
        lane.and_then(|lane| b.known_lane(source(lane), (lane % width) as u32)).unwrap_or(undefined)
    }))
}

/// Both values are sign-extended, which keeps their unsigned order too.
fn compare(predicate: IntPredicate, x: Option<i64>, y: i64) -> Option<bool> {
    use IntPredicate::*;
    let Some(x) = x else {
        return (y == 0 && matches!(predicate, Ult | Uge)).then_some(predicate == Uge);
    };
    let order = if predicate.is_signed() { x.cmp(&y) } else { (x as u64).cmp(&(y as u64)) };
    Some(predicate.holds_for(order))
}

fn binary(b: &mut Builder, op: &Op) -> Option<VirtReg> {
    let [mut x, mut y] = op.take();
    if op.opcode.commutes() && b.uniform_value(y).is_none() {
        (x, y) = (y, x);
    }
    let width = op.a.lane_bits();
    match (op.opcode, b.uniform_value(x), b.uniform_value(y)) {
        (G_ADD | G_SUB | G_OR | G_XOR | G_SHL | G_LSHR | G_ASHR | G_ROTL | G_ROTR, _, Some(0))
        | (G_MUL | G_UDIV | G_SDIV, _, Some(1))
        | (G_AND, _, Some(-1))
        | (G_SHL | G_LSHR | G_ASHR, Some(0), _) => Some(x),
        (G_AND | G_MUL | G_UMULH | G_SMULH, _, Some(0)) | (G_OR, _, Some(-1)) => Some(y),
        (G_SHL | G_LSHR | G_ASHR, _, Some(count)) if count as u64 >= width.into() => {
            Some(b.undefined(op.a))
        }
        (opcode, Some(x), Some(y)) if width <= 64 => {
            let unsigned = |value: i64| value as u64 & low_bits_word(width, 0);
            let value = match opcode {
                G_ADD => x.wrapping_add(y),
                G_SUB => x.wrapping_sub(y),
                G_MUL => x.wrapping_mul(y),
                G_AND => x & y,
                G_OR => x | y,
                G_XOR => x ^ y,
                G_SHL => x << y,
                G_ASHR => x >> y,
                G_LSHR => (unsigned(x) >> y) as i64,
                G_UREM => unsigned(x).checked_rem(unsigned(y))? as i64,
                _ => return None,
            };
            Some(b.constant(op.a, value))
        }
        _ => None,
    }
}
