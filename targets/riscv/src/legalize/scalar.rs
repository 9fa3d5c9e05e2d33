//! Scalar operations that are a fixed sequence of RISC-V instructions.

use lanewright_isel::{Builder, Op, Result, Results};
use lanewright_mir::opcode::{G_SEXT, G_ZEXT};
use lanewright_mir::{IntPredicate, MemAccess, Operand, Type, VirtReg};

use crate::operands::loop_orders;
use crate::{XLEN_INT, feature, inst};

/// Exchanges a byte or two within the aligned word around them.
pub(super) fn compare_exchange_in_word(b: &mut Builder, op: &Op) -> Results {
    let [address, expected, new] = op.take();
    let address = b.as_int(address);
    let (word, byte) = (b.and(address, -4), b.and(address, 3));
    let shift = b.shl(byte, 3);
    let (change, ones) = (b.xor(expected, new), b.constant(op.a, -1));
    let [wanted, change, mask] = [expected, change, ones].map(|value| {
        let wide = b.zext(XLEN_INT, value);
        Operand::from(b.shl(wide, shift))
    });
    let [first, last] = loop_orders(op.memory.ordering);
    let old =
        b.value(inst::MASKED_EXCHANGE, XLEN_INT, [word.into(), first, last, wanted, change, mask]);
    b.accessing(MemAccess { ty: Type::I32, align: Type::I32.natural_align(), ..op.memory });
    let old = b.lshr(old, shift);
    let old = b.trunc(op.a, old);
    [old, b.icmp(IntPredicate::Eq, old, expected)].into()
}

/// The hardware numbers nearest, zero, down, up and away 0 to 4, and C numbers them 1, 0, 3, 2, 4.
pub(super) fn rounding_mode(b: &mut Builder) -> VirtReg {
    if !b.has(feature::F) {
        return b.constant(Type::I32, 1);
    }
    let (mode, table) = (b.value(inst::FRRM, Type::I32, []), b.constant(Type::I32, 0x4_2301));
    let position = b.shl(mode, 2);
    let entry = b.lshr(table, position);
    b.and(entry, 7)
}

/// The same table serves both ways.
pub(super) fn set_rounding_mode(b: &mut Builder, op: &Op) -> Option<Results> {
    b.has(feature::F).then(|| {
        let (position, table) = (b.shl(op.inputs[0], 2), b.constant(Type::I32, 0x4_2301));
        let entry = b.lshr(table, position);
        let mode = b.and(entry, 7);
        b.emit_target(inst::SET_FRM, &[mode.into()]);
        Results::new()
    })
}

/// `forced-atomics` promises routines that agree with plain loads and stores, as those of a single
/// core do if they hold off interrupts.
pub(super) fn compare_exchange_by_call(b: &mut Builder, op: &Op) -> Result<Results> {
    let routine = format!("__sync_val_compare_and_swap_{}", op.a.lane_bits() / 8);
    let [address, expected, new] = op.take();
    // The routine's arguments are unsigned, and the ABI extends those of 32 bits by their sign.
    let extension = if op.a == Type::I32 { G_SEXT } else { G_ZEXT };
    let [old, new] = [expected, new].map(|value| b.fit(extension, XLEN_INT, value));
    let found = b.runtime_function(&routine, op.a, &[address, old, new])?;
    Ok([found, b.icmp(IntPredicate::Eq, found, expected)].into())
}
