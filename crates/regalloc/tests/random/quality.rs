//! What the checker cannot see: needless code, large frames, refusals and huge inputs.

use lanewright_mir::opcode::{ARGUMENTS, COPY, PHI};
use lanewright_mir::*;
use lanewright_regalloc::Allocator;

use crate::allocated;
use crate::generate::{append, new_value, with_blocks};
use crate::machine::*;

const ENTRY: BlockId = BlockId(0);

fn opcodes(function: &Function) -> Vec<Opcode> {
    let insts = function.layout.iter().flat_map(|&block| &function.block(block).insts);
    insts.map(|&inst| function.insts[inst].opcode).collect()
}

fn add(function: &mut Function, block: BlockId, sum: VirtReg, a: VirtReg, b: VirtReg) {
    let def = Operand::from(sum).with_role(Role::DEF | Role::TIED);
    append(function, block, ADD, &[def, Operand::from(a).with_role(Role::TIED), b.into()]);
}

#[test]
fn hints_pass_through_ties_and_copies() {
    let target = Synthetic::new(8, 6);
    let mut f = with_blocks(1);
    let [a, b, sum, narrow] = [X, X, X, W].map(|class| new_value(&mut f, class));
    append(&mut f, ENTRY, OP, &[Operand::def(a)]);
    append(&mut f, ENTRY, OP, &[Operand::def(b)]);
    add(&mut f, ENTRY, sum, a, b);
    append(&mut f, ENTRY, COPY, &[Operand::def(narrow), sum.into()]);
    append(&mut f, ENTRY, RETURN, &[Operand::from(narrow).pinned_to(target.register(W, 3))]);
    assert_eq!(opcodes(&allocated(&target, &f)), [OP, OP, ADD, RETURN]);
}

#[test]
fn a_loop_keeps_its_phi_in_one_register() {
    let target = Synthetic::new(8, 6);
    let mut f = with_blocks(3);
    let [body, exit] = [1, 2].map(BlockId);
    let [first, phi, step, next] = [X; 4].map(|class| new_value(&mut f, class));
    append(&mut f, ENTRY, ARGUMENTS, &[Operand::def(first).pinned_to(target.register(X, 2))]);
    append(&mut f, ENTRY, JUMP, &[body.into()]);
    let incoming = [Operand::def(phi), first.into(), ENTRY.into(), next.into(), body.into()];
    append(&mut f, body, PHI, &incoming);
    append(&mut f, body, COMPARE, &[Operand::def(step)]);
    add(&mut f, body, next, step, phi);
    append(&mut f, body, BRANCH, &[body.into()]);
    append(&mut f, body, JUMP, &[exit.into()]);
    append(&mut f, exit, RETURN, &[next.into()]);
    for (from, to) in [(ENTRY, body), (body, body), (body, exit)] {
        f.add_edge(from, to);
    }
    let expected = [ARGUMENTS, JUMP, COMPARE, ADD, BRANCH, JUMP, RETURN];
    assert_eq!(opcodes(&allocated(&target, &f)), expected);
}

#[test]
fn slots_are_shared_unless_a_call_returns_twice() {
    let target = Synthetic::new(8, 6);
    let mut f = with_blocks(1);
    for _ in 0..10 {
        let value = new_value(&mut f, Q);
        append(&mut f, ENTRY, OP, &[Operand::def(value)]);
        append(&mut f, ENTRY, CALL, &[Operand::clobbers(CALL_CLOBBERS)]);
        append(&mut f, ENTRY, OP, &[value.into()]);
    }
    append(&mut f, ENTRY, RETURN, &[]);
    assert_eq!(allocated(&target, &f).frame.slots.len(), 1);
    f.flags |= FunctionFlags::RETURNS_TWICE;
    assert_eq!(allocated(&target, &f).frame.slots.len(), 10);
}

#[test]
fn impossible_constraints_are_refused() {
    let target = Synthetic::new(8, 6);
    let mut allocator = Allocator::default();
    let pins = [None, Some(target.register(X, 0)), Some(target.stack_pointer)];
    for (pin, complaint) in pins.into_iter().zip(["too many", "conflict", "reserved"]) {
        let mut f = with_blocks(1);
        let values = [X; 9].map(|class| new_value(&mut f, class));
        values.iter().for_each(|&value| append(&mut f, ENTRY, OP, &[Operand::def(value)]));
        let uses = values.map(|value| Operand::from(value).pinned_to(pin.unwrap_or(PhysReg::NONE)));
        append(&mut f, ENTRY, OP, &uses);
        append(&mut f, ENTRY, RETURN, &[]);
        let error = allocator.allocate(&mut f, &target.environment()).unwrap_err();
        assert!(error.to_string().contains(complaint), "{error}");
    }
}

#[test]
fn a_block_that_only_its_address_reaches_is_allocated() {
    let target = Synthetic::new(8, 6);
    let mut f = with_blocks(3);
    let [orphan, join] = [1, 2].map(BlockId);
    let [a, b, phi] = [X; 3].map(|class| new_value(&mut f, class));
    f.block_mut(orphan).label = Some(0);
    for (block, value) in [(ENTRY, a), (orphan, b)] {
        append(&mut f, block, OP, &[Operand::def(value)]);
        append(&mut f, block, JUMP, &[join.into()]);
        f.add_edge(block, join);
    }
    append(
        &mut f,
        join,
        PHI,
        &[Operand::def(phi), a.into(), ENTRY.into(), b.into(), orphan.into()],
    );
    append(&mut f, join, RETURN, &[phi.into()]);
    allocated(&target, &f);
}

/// Anything quadratic in the blocks, the operands of a phi or the split edges would take minutes.
#[test]
fn a_hundred_thousand_blocks_meet_in_three_phis() {
    const COUNT: u32 = 100_000;
    let target = Synthetic::new(8, 6);
    let mut f = with_blocks(COUNT as usize + 1);
    let join = BlockId(COUNT);
    let results = [X; 3].map(|class| new_value(&mut f, class));
    let mut phis = results.map(|value| vec![Operand::def(value)]);
    for block in (0..COUNT).map(BlockId) {
        for phi in &mut phis {
            let value = new_value(&mut f, X);
            append(&mut f, block, CONSTANT, &[Operand::def(value), Operand::imm(1)]);
            phi.extend([Operand::from(value), block.into()]);
        }
        append(&mut f, block, COMPARE, &[]);
        for (opcode, to) in [(BRANCH, join), (JUMP, BlockId(block.0 + 1))] {
            append(&mut f, block, opcode, &[to.into()]);
            f.add_edge(block, to);
        }
    }
    phis.iter().for_each(|phi| append(&mut f, join, PHI, phi));
    append(&mut f, join, RETURN, &results.map(Operand::from));
    allocated(&target, &f);
}
