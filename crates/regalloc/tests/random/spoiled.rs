//! Each test breaks a right allocation in one way, which the checker must name.

use lanewright_mir::opcode::{ARGUMENTS, PHI};
use lanewright_mir::*;
use lanewright_regalloc::{Algorithm, Allocator, check};

use crate::generate::{append, new_value, with_blocks};
use crate::machine::*;
use crate::{allocated, allocated_with};

/// A loop that swaps two phis, with a call that a wide vector has to outlive.
fn sample(target: &Synthetic) -> Function {
    let mut f = with_blocks(3);
    let [entry, body, exit] = [0, 1, 2].map(BlockId);
    let [a, b, p, q, sum, early] = [X; 6].map(|class| new_value(&mut f, class));
    let [vector, low, high] = [Q, D, D].map(|class| new_value(&mut f, class));
    let pinned =
        |value, class, number| Operand::def(value).pinned_to(target.register(class, number));
    append(&mut f, entry, ARGUMENTS, &[pinned(a, X, 0), pinned(b, X, 1), pinned(vector, Q, 5)]);
    append(&mut f, entry, CALL, &[Operand::clobbers(CALL_CLOBBERS)]);
    append(&mut f, entry, COMPARE, &[]);
    let members = [low, high].map(|value| Operand::def(value).member_of(PAIR));
    append(&mut f, entry, OP, &[members[0], members[1], vector.into()]);
    append(&mut f, entry, BRANCH, &[exit.into()]);
    append(&mut f, entry, JUMP, &[body.into()]);
    append(&mut f, body, PHI, &[Operand::def(p), a.into(), entry.into(), q.into(), body.into()]);
    append(&mut f, body, PHI, &[Operand::def(q), b.into(), entry.into(), p.into(), body.into()]);
    let tied = [
        Operand::from(sum).with_role(Role::DEF | Role::TIED),
        Operand::from(p).with_role(Role::TIED),
    ];
    append(&mut f, body, ADD, &[tied[0], tied[1], q.into()]);
    let def = Operand::from(early).with_role(Role::DEF | Role::EARLY_CLOBBER);
    append(&mut f, body, COMPARE, &[def, sum.into()]);
    append(&mut f, body, BRANCH, &[body.into()]);
    append(&mut f, body, JUMP, &[exit.into()]);
    append(&mut f, exit, RETURN, &[]);
    for (from, to) in [(entry, exit), (entry, body), (body, body), (body, exit)] {
        f.add_edge(from, to);
    }
    f
}

#[track_caller]
fn rejects(complaint: &str, spoil: impl FnOnce(&Synthetic, &mut Function)) {
    let target = Synthetic::new(8, 6);
    let before = sample(&target);
    let mut after = allocated(&target, &before);
    spoil(&target, &mut after);
    let error = check(&before, &after, &target.environment()).unwrap_err();
    assert!(error.message.contains(complaint), "{error}");
}

fn find(function: &Function, block: u32, opcode: Opcode) -> InstId {
    let mut insts = function.block(BlockId(block)).insts.iter().copied();
    insts.find(|&inst| function.insts[inst].opcode == opcode).unwrap()
}

fn remove(function: &mut Function, block: u32, opcode: Opcode) {
    let kept = |inst: &InstId| function.insts[*inst].opcode != opcode;
    let insts = function.block(BlockId(block)).insts.iter().copied().filter(kept).collect();
    function.block_mut(BlockId(block)).insts = insts;
}

fn reassign(function: &mut Function, block: u32, opcode: Opcode, index: usize, to: PhysReg) {
    let inst = find(function, block, opcode);
    let operand = &mut function.operands_mut(inst)[index];
    *operand = operand.assigned(to);
}

#[test]
fn a_missing_spill() {
    rejects("does not find", |_, f| remove(f, 0, STORE));
}

#[test]
fn a_vector_whose_high_half_a_call_destroyed() {
    rejects("OP does not find", |target, f| reassign(f, 0, OP, 2, target.register(Q, 5)));
}

#[test]
fn phis_that_do_not_move_on_the_back_edge() {
    rejects("does not find", |_, f| {
        let split = f.block(BlockId(1)).successors[0];
        remove(f, split.0, opcode::COPY);
    });
}

#[test]
fn values_that_share_a_slot() {
    rejects("does not find", |_, f| {
        let widest =
            f.frame.slots.ids().max_by_key(|&slot| f.frame.slots[slot].size.fixed).unwrap();
        let slots = f.operands.iter_mut().filter(|operand| operand.kind == OperandKind::Slot);
        slots.for_each(|operand| *operand = widest.into());
    });
}

#[test]
fn a_slot_that_is_too_small() {
    rejects("fits its slot", |_, f| f.frame.slots.values_mut()[0].size.fixed = 2);
}

#[test]
fn broken_constraints() {
    rejects("pinned", |target, f| reassign(f, 0, ARGUMENTS, 0, target.register(X, 2)));
    rejects("tied", |target, f| reassign(f, 1, ADD, 0, target.register(X, 5)));
    rejects("outside the class", |target, f| reassign(f, 1, ADD, 2, target.register(D, 0)));
    rejects("reserved", |target, f| reassign(f, 1, COMPARE, 0, target.register(X, 7)));
    rejects("no sequence", |target, f| reassign(f, 0, OP, 1, target.register(D, 3)));
    rejects("early", |_, f| {
        let read = f.operands_of(find(f, 1, COMPARE))[1].as_phys().unwrap();
        reassign(f, 1, COMPARE, 0, read);
    });
}

#[test]
fn a_lost_instruction() {
    rejects("missing", |_, f| remove(f, 0, CALL));
}

#[test]
fn an_unrecorded_write() {
    rejects("written_units", |_, f| f.written_units = UnitSet::EMPTY);
}

#[test]
fn a_reload_that_destroys_live_flags() {
    let mut target = Synthetic::new(8, 6);
    target.reload = NOISY_LOAD;
    let before = sample(&target);
    let mut after = before.clone();
    Allocator::default().allocate(&mut after, &target.environment()).unwrap();
    let error = check(&before, &after, &target.environment()).unwrap_err();
    assert!(error.message.contains("flags"), "{error}");
}

#[test]
fn a_spilled_operand_must_be_foldable_and_in_its_slot() {
    let plain = Synthetic::new(8, 6);
    let target = Synthetic::with(Shape { folds: true, kept: [0; 3], ..plain.shape });
    let (mut f, entry) = (with_blocks(1), BlockId(0));
    let values = [X; 2].map(|class| new_value(&mut f, class));
    append(&mut f, entry, OP, &values.map(Operand::def));
    append(&mut f, entry, CALL, &[Operand::clobbers(CALL_CLOBBERS)]);
    values.iter().for_each(|&value| append(&mut f, entry, COMPARE, &[value.into()]));
    append(&mut f, entry, RETURN, &[]);
    let mut after = allocated_with(Algorithm::Greedy, &target, &f);
    let error = check(&f, &after, &plain.environment()).unwrap_err();
    assert!(error.message.contains("cannot be folded"), "{error}");
    let operand = &mut after.operands_mut(find(&f, 0, COMPARE))[0];
    *operand = operand.spilled(SlotId(1 - operand.as_spilled().unwrap().0));
    let error = check(&f, &after, &target.environment()).unwrap_err();
    assert!(error.message.contains("does not find %0 in %stack"), "{error}");
}
