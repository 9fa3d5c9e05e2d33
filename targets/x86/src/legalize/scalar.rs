//! Scalar operations that are a fixed sequence of x86 instructions.

use lanewright_isel::{Builder, Op, Results};
use lanewright_mir::{Operand, VirtReg};

use super::{I1, I64};
use crate::select::Condition;
use crate::{inst, x87};

fn address_in(op: &Op) -> [Operand; 4] {
    let scale = Operand::imm(1 + i32::from(op.memory.space));
    [op.inputs[0].into(), Operand::NONE, scale, Operand::imm(0)]
}

/// With AVX, an aligned move of sixteen bytes is atomic. Unlike a compare-and-exchange, it can read
/// memory that is protected against writing. `None` has a load that is not atomic halved.
pub(super) fn load_pair(b: &mut Builder, op: &Op) -> Option<VirtReg> {
    op.memory.ordering.is_atomic().then(|| {
        let pair = b.value(inst::VMOVAPSRM_X, I64.times(2), address_in(op));
        b.accessing(op.memory);
        b.bitcast(op.a, pair)
    })
}

pub(super) fn compare_exchange_pair(b: &mut Builder, op: &Op) -> Results {
    let [_, expected, new] = op.take();
    let old = [I64; 2].map(|ty| b.register(ty));
    let [expected, new] = [expected, new].map(|value| b.unmerge(value).map(Operand::from));
    b.emit_target(
        inst::LOCK_CMPXCHG16B,
        &[&old.map(Operand::from)[..], &address_in(op), &expected, &new].concat(),
    );
    b.accessing(op.memory);
    let exchanged = b.value(inst::SETCC, I1, [Condition::EQUAL.into()]);
    [b.merge(old[0], old[1]), exchanged].into()
}

pub(super) fn read_cycle_counter(b: &mut Builder) -> VirtReg {
    let [low, high] = [I64; 2].map(|ty| b.register(ty));
    b.emit_target(inst::RDTSC, &[low.into(), high.into()]);
    let high = b.shl(high, 32);
    b.or(high, low)
}

/// The x87 numbers nearest, down, up and zero 0 to 3, and C numbers them 1, 3, 2 and 0.
pub(super) fn rounding_mode(b: &mut Builder) -> VirtReg {
    let slot = x87::new_slot(b);
    let control = x87::control_word(b, slot);
    let (mode, table) = (b.lshr(control, 9), b.constant(super::I32, 0b00_10_11_01));
    let position = b.and(mode, 6);
    let entry = b.lshr(table, position);
    b.and(entry, 3)
}

/// The vector unit numbers them as the x87 does, three bits further up.
pub(super) fn set_rounding_mode(b: &mut Builder, op: &Op) -> Results {
    let (position, table) = (b.shl(op.inputs[0], 1), b.constant(super::I32, 0b01_10_00_11));
    let entry = b.lshr(table, position);
    let (mode, slot) = (b.and(entry, 3), x87::new_slot(b));
    for (store, load, shift) in
        [(inst::FNSTCW, inst::FLDCW, 10), (inst::STMXCSR, inst::LDMXCSR, 13)]
    {
        x87::change_state(b, slot, [store, load], |b, old| {
            let (rest, field) = (b.and(old, !(3 << shift)), b.shl(mode, shift));
            b.or(rest, field)
        });
    }
    Results::new()
}
