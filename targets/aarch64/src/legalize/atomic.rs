//! Atomic read-modify-writes: one instruction with LSE, else a call that finds out at run time
//! whether there is LSE (`outline-atomics`), else a loop of exclusive accesses.

use lanewright_arm_family::{lane_scale, sibling};
use lanewright_isel::{Builder, Op, Result, Results};
use lanewright_mir::opcode::*;
use lanewright_mir::{AtomicOrdering, IntPredicate, Operand, Type, VirtReg};
use smallvec::SmallVec;

use super::I64;
use crate::{feature, inst};

/// Whether the access acquires, and whether it releases.
fn ordering(op: &Op) -> [bool; 2] {
    [op.memory.ordering.acquires(), op.memory.ordering.releases()]
}

/// The name of libgcc's routine, if the function is to call one.
fn outlined(b: &Builder, op: &Op, stem: &str) -> Option<String> {
    let (features, [acquires, releases]) = (b.function.features, ordering(op).map(usize::from));
    let order = [["relax", "rel"], ["acq", "acq_rel"]][acquires][releases];
    (features.has(feature::OUTLINE_ATOMICS) && !features.has(feature::LSE))
        .then(|| format!("__aarch64_{stem}{}_{order}", op.a.lane_bits() / 8))
}

/// Appends `row`, which defines `count` registers of `ty` and takes the ordering last.
fn access(
    b: &mut Builder,
    op: &Op,
    row: Opcode,
    (ty, count): (Type, usize),
    inputs: &[VirtReg],
) -> Results {
    let results: Results = (0..count).map(|_| b.register(ty)).collect();
    let registers = results.iter().chain(inputs).map(|&register| Operand::from(register));
    let operands: SmallVec<[Operand; 12]> =
        registers.chain(ordering(op).map(|bit| Operand::imm(bit.into()))).collect();
    b.emit_target(row, &operands);
    b.accessing(op.memory);
    results
}

pub(super) fn read_modify_write(b: &mut Builder, op: &Op) -> Result<VirtReg> {
    let [address, value] = op.take();
    let value = match op.opcode {
        G_ATOMICRMW_SUB => b.sub_from(0, value),
        G_ATOMICRMW_AND => b.not(value),
        _ => value,
    };
    let (stem, single, exclusive) = match op.opcode {
        G_ATOMICRMW_XCHG => ("swp", inst::SWP_B, (inst::EXCLUSIVE_SWP_B, 1)),
        G_ATOMICRMW_AND => ("ldclr", inst::LDCLR_B, (inst::EXCLUSIVE_BIC_B, 2)),
        G_ATOMICRMW_OR => ("ldset", inst::LDSET_B, (inst::EXCLUSIVE_ORR_B, 2)),
        G_ATOMICRMW_XOR => ("ldeor", inst::LDEOR_B, (inst::EXCLUSIVE_EOR_B, 2)),
        _ => ("ldadd", inst::LDADD_B, (inst::EXCLUSIVE_ADD_B, 2)),
    };
    if let Some(routine) = outlined(b, op, stem) {
        return b.runtime_function(&routine, op.a, &[value, address]);
    }
    let (row, count) = if b.has(feature::LSE) { (single, 1) } else { exclusive };
    Ok(access(b, op, sibling(row, lane_scale(op.a)), (op.a, count), &[address, value])[0])
}

/// With LSE2 an aligned `ldp` is atomic, and can read memory that is protected against writing.
/// The barriers are those of Arm's ABI for atomics.
pub(super) fn load_pair(b: &mut Builder, op: &Op) -> VirtReg {
    let (address, [low, high]) = (op.inputs[0], [I64; 2].map(|ty| b.register(ty)));
    if op.memory.ordering == AtomicOrdering::SeqCst {
        b.value(inst::LDAR_X, I64, [address.into()]);
        b.accessing(op.memory);
    }
    b.emit_target(inst::LDP_X, &[low.into(), high.into(), address.into(), Operand::imm(0)]);
    b.accessing(op.memory);
    if op.memory.ordering.acquires() {
        b.emit_target(inst::DMB_ISHLD, &[]);
    }
    let whole = b.merge(low, high);
    b.bitcast(op.a, whole)
}

pub(super) fn compare_exchange(b: &mut Builder, op: &Op) -> Result<Results> {
    let ([address, expected, new], has_lse) = (op.take(), b.has(feature::LSE));
    let old = if let Some(routine) = outlined(b, op, "cas") {
        b.runtime_function(&routine, op.a, &[expected, new, address])?
    } else if op.a == Type::I128 {
        let (row, count) = if has_lse { (inst::CASP, 2) } else { (inst::EXCLUSIVE_CASP, 4) };
        let inputs = [&[address][..], &b.unmerge(expected), &b.unmerge(new)].concat();
        let halves = access(b, op, row, (I64, count), &inputs);
        b.merge(halves[0], halves[1])
    } else {
        let row = if has_lse { inst::CAS_B } else { inst::EXCLUSIVE_CAS_B };
        access(b, op, sibling(row, lane_scale(op.a)), (op.a, 1), &[address, expected, new])[0]
    };
    Ok([old, b.icmp(IntPredicate::Eq, old, expected)].into())
}
