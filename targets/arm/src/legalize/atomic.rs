//! Atomic accesses as loops of exclusive ones, with a barrier on each side that needs one.

use lanewright_arm_family::{lane_scale, sibling};
use lanewright_isel::{Builder, Op, Results};
use lanewright_mir::opcode::*;
use lanewright_mir::{IntPredicate, Operand, Role, Type, VirtReg};

use super::{I32, I64};
use crate::{class, inst};

fn fenced(b: &mut Builder, op: &Op, access: impl FnOnce(&mut Builder)) {
    if op.memory.ordering.releases() && op.opcode != G_LOAD {
        b.emit_target(inst::DMB, &[]);
    }
    access(b);
    b.accessing(op.memory);
    if op.memory.ordering.acquires() {
        b.emit_target(inst::DMB, &[]);
    }
}

/// Appends the row of the family `first` for the access's size, which defines the old value and
/// `temporaries` other registers.
fn exclusive(
    b: &mut Builder,
    op: &Op,
    first: Opcode,
    temporaries: usize,
    inputs: &[VirtReg],
) -> VirtReg {
    let old = b.register(op.a);
    let temporaries: Vec<_> = (0..temporaries).map(|_| b.register(I32)).collect();
    let operands: Vec<_> =
        [&[old], &temporaries[..], inputs].concat().into_iter().map(Operand::from).collect();
    fenced(b, op, |b| {
        b.emit_target(sibling(first, lane_scale(op.a)), &operands);
    });
    old
}

pub(super) fn read_modify_write(b: &mut Builder, op: &Op) -> VirtReg {
    let (row, temporaries) = match op.opcode {
        G_ATOMICRMW_XCHG => (inst::EXCLUSIVE_SWAP_B, 1),
        G_ATOMICRMW_ADD => (inst::EXCLUSIVE_ADD_B, 2),
        G_ATOMICRMW_SUB => (inst::EXCLUSIVE_SUB_B, 2),
        G_ATOMICRMW_AND => (inst::EXCLUSIVE_AND_B, 2),
        G_ATOMICRMW_OR => (inst::EXCLUSIVE_ORR_B, 2),
        _ => (inst::EXCLUSIVE_EOR_B, 2),
    };
    exclusive(b, op, row, temporaries, &op.inputs)
}

/// Appends `row`, which defines an even-odd pair with `role`, and then has the `others`.
fn exclusive_pair(
    b: &mut Builder,
    op: &Op,
    row: Opcode,
    role: Role,
    others: &[Operand],
) -> VirtReg {
    let halves = [I32; 2].map(|ty| b.register(ty));
    let results =
        halves.map(|half| Operand::from(half).with_role(role).member_of(class::GPR_PAIRS));
    fenced(b, op, |b| {
        b.emit(row, &[&results, others].concat());
    });
    let whole = b.merge(halves[0], halves[1]);
    b.bitcast(op.a, whole)
}

pub(super) fn load_pair(b: &mut Builder, op: &Op) -> VirtReg {
    exclusive_pair(b, op, inst::EXCLUSIVE_LOAD_PAIR, Role::DEF, &[op.inputs[0].into()])
}

pub(super) fn compare_exchange(b: &mut Builder, op: &Op) -> Results {
    let [address, expected, new] = op.take();
    let old = if op.a == I64 {
        let early = Role::DEF | Role::EARLY_CLOBBER;
        let status = Operand::from(b.register(I32)).with_role(early);
        let [x0, x1] = b.unmerge(expected).map(Operand::from);
        let [new0, new1] =
            b.unmerge(new).map(|half| Operand::from(half).member_of(class::GPR_PAIRS));
        exclusive_pair(
            b,
            op,
            inst::EXCLUSIVE_CAS_PAIR,
            early,
            &[status, address.into(), x0, x1, new0, new1],
        )
    } else {
        let whole = if op.a.lane_bits() < 32 { b.zext(Type::I32, expected) } else { expected };
        exclusive(b, op, inst::EXCLUSIVE_CAS_B, 1, &[address, whole, new])
    };
    [old, b.icmp(IntPredicate::Eq, old, expected)].into()
}
