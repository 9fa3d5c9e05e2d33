//! What the checker cannot see: needless code, large frames, refusals and huge inputs.

use lanewright_mir::opcode::{ARGUMENTS, COPY, PHI};
use lanewright_mir::*;
use lanewright_regalloc::{Algorithm, Allocator};

use crate::generate::{append, new_value, with_blocks};
use crate::machine::*;
use crate::{ALGORITHMS, allocated, allocated_with};

const ENTRY: BlockId = BlockId(0);

pub fn opcodes(function: &Function) -> Vec<Opcode> {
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
    for algorithm in ALGORITHMS {
        assert_eq!(opcodes(&allocated_with(algorithm, &target, &f)), expected, "{algorithm:?}");
    }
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
    for (flags, slots) in [(FunctionFlags::empty(), 1), (FunctionFlags::RETURNS_TWICE, 10)] {
        f.flags = flags;
        for algorithm in ALGORITHMS {
            assert_eq!(allocated_with(algorithm, &target, &f).frame.slots.len(), slots);
        }
    }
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
        for algorithm in ALGORITHMS {
            let outcome = allocator.allocate_with(algorithm, &mut f.clone(), &target.environment());
            let error = outcome.unwrap_err();
            assert!(error.to_string().contains(complaint), "{error}");
        }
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

#[test]
fn a_pinned_value_that_lives_on_stays_in_its_register() {
    let target = Synthetic::new(8, 6);
    let mut f = with_blocks(1);
    let count = new_value(&mut f, X);
    append(&mut f, ENTRY, OP, &[Operand::def(count)]);
    for _ in 0..3 {
        append(&mut f, ENTRY, OP, &[Operand::from(count).pinned_to(target.register(X, 1))]);
    }
    append(&mut f, ENTRY, RETURN, &[]);
    for algorithm in ALGORITHMS {
        assert_eq!(opcodes(&allocated_with(algorithm, &target, &f)), [OP, OP, OP, OP, RETURN]);
    }
}

/// A vector is used on both sides of a branch, of which one has a call that no vector survives.
#[test]
fn spill_code_goes_where_the_weights_say_it_is_rare() {
    let target = Synthetic::new(8, 6);
    let mut f = with_blocks(4);
    let [rare, usual, join] = [1, 2, 3].map(BlockId);
    let value = new_value(&mut f, Q);
    append(&mut f, ENTRY, COMPARE, &[Operand::def(value)]);
    append(&mut f, ENTRY, BRANCH, &[rare.into()]);
    append(&mut f, ENTRY, JUMP, &[usual.into()]);
    append(&mut f, rare, CALL, &[Operand::clobbers(CALL_CLOBBERS)]);
    for block in [rare, usual] {
        append(&mut f, block, JUMP, &[join.into()]);
        f.add_edge(ENTRY, block);
        f.add_edge(block, join);
    }
    append(&mut f, join, RETURN, &[value.into()]);
    f.block_mut(ENTRY).weights = vec![1, 2000];
    let after = allocated_with(Algorithm::Greedy, &target, &f);
    let of = |block: BlockId| -> Vec<_> {
        after.block(block).insts.iter().map(|&inst| after.insts[inst].opcode).collect()
    };
    assert_eq!(of(rare), [STORE, CALL, LOAD, JUMP]);
    assert_eq!([of(ENTRY), of(usual), of(join)].concat(), [COMPARE, BRANCH, JUMP, JUMP, RETURN]);
}

/// Following every value through every block would take four million steps.
#[test]
fn values_that_are_live_everywhere_are_kept_in_memory() {
    const COUNT: u32 = 2000;
    let target = Synthetic::with(Shape { folds: true, ..Synthetic::new(8, 6).shape });
    let mut f = with_blocks(COUNT as usize + 1);
    let values: Vec<_> = (0..COUNT).map(|_| new_value(&mut f, X)).collect();
    for (number, &value) in values.iter().enumerate() {
        let def = Operand::def(value);
        match number % 4 {
            0 => append(&mut f, ENTRY, OP, &[def]),
            1 => append(&mut f, ENTRY, OP, &[def.pinned_to(target.register(X, 0))]),
            2 => append(&mut f, ENTRY, CONSTANT, &[def, Operand::imm(1)]),
            _ => add(&mut f, ENTRY, value, values[number - 2], values[number - 3]),
        }
    }
    for block in (0..COUNT).map(BlockId) {
        append(&mut f, block, JUMP, &[BlockId(block.0 + 1).into()]);
        f.add_edge(block, BlockId(block.0 + 1));
    }
    for pair in values.chunks(2) {
        let sum = new_value(&mut f, X);
        add(&mut f, BlockId(COUNT), sum, pair[0], pair[1]);
        append(&mut f, BlockId(COUNT), OP, &[pair[1].into(), pair[1].into()]);
    }
    append(&mut f, BlockId(COUNT), RETURN, &[]);
    allocated_with(Algorithm::Greedy, &target, &f);
}
