//! Members of sequences live where their instructions want them.

use lanewright_mir::opcode::{ARGUMENTS, PHI};
use lanewright_mir::*;
use lanewright_regalloc::Algorithm;

use crate::generate::{append, new_value, with_blocks};
use crate::machine::*;
use crate::quality::opcodes;
use crate::{ALGORITHMS, allocated_with};

const ENTRY: BlockId = BlockId(0);

fn defs<const N: usize>(values: [VirtReg; N]) -> [Operand; N] {
    values.map(|value| Operand::def(value).member_of(PAIR))
}

fn uses<const N: usize>(values: [VirtReg; N]) -> [Operand; N] {
    values.map(|value| Operand::from(value).member_of(PAIR))
}

#[test]
fn a_pair_fits_between_occupied_registers() {
    let target = Synthetic::new(8, 6);
    let mut f = with_blocks(1);
    let [first, last, a, b] = [D; 4].map(|class| new_value(&mut f, class));
    let ends = [(first, 0), (last, 3)]
        .map(|(value, n)| Operand::from(value).pinned_to(target.register(D, n)));
    append(&mut f, ENTRY, ARGUMENTS, &ends.map(|each| each.with_role(Role::DEF)));
    append(&mut f, ENTRY, LOAD, &defs([a, b]));
    append(&mut f, ENTRY, OP, &[a.into(), b.into()]);
    append(&mut f, ENTRY, RETURN, &ends);
    for algorithm in ALGORITHMS {
        let after = allocated_with(algorithm, &target, &f);
        assert_eq!(opcodes(&after), [ARGUMENTS, LOAD, OP, RETURN], "{algorithm:?}");
        let load = after.operands_of(after.block(ENTRY).insts[1]);
        let wanted = [1, 2].map(|number| Some(target.register(D, number)));
        assert_eq!([load[0].as_phys(), load[1].as_phys()], wanted, "{algorithm:?}");
    }
}

/// Two loads that are live at once, a table that outlives its use, sums that go round the loop,
/// and a store of results in the other order.
#[test]
fn a_loop_over_sequences_has_no_copies() {
    let target = Synthetic::new(8, 16);
    let mut f = with_blocks(3);
    let [body, exit] = [1, 2].map(BlockId);
    let [t0, t1, s0, s1, p0, p1, a0, a1, b0, b1, n0, n1, r0, r1] =
        [D; 14].map(|class| new_value(&mut f, class));
    append(&mut f, ENTRY, LOAD, &defs([t0, t1]));
    append(&mut f, ENTRY, LOAD, &defs([s0, s1]));
    append(&mut f, ENTRY, JUMP, &[body.into()]);
    for (phi, start, next) in [(p0, s0, n0), (p1, s1, n1)] {
        append(
            &mut f,
            body,
            PHI,
            &[Operand::def(phi), start.into(), ENTRY.into(), next.into(), body.into()],
        );
    }
    append(&mut f, body, LOAD, &defs([a0, a1]));
    append(&mut f, body, LOAD, &defs([b0, b1]));
    append(
        &mut f,
        body,
        OP,
        &[&[Operand::def(r0), a0.into(), b1.into()][..], &uses([t0, t1])].concat(),
    );
    append(&mut f, body, OP, &[Operand::def(r1), a1.into(), b0.into()]);
    append(&mut f, body, STORE, &uses([r1, r0]));
    for (next, phi, result) in [(n0, p0, r0), (n1, p1, r1)] {
        append(&mut f, body, COMPARE, &[Operand::def(next), phi.into(), result.into()]);
    }
    append(&mut f, body, BRANCH, &[body.into()]);
    append(&mut f, body, JUMP, &[exit.into()]);
    append(&mut f, exit, STORE, &uses([n0, n1]));
    append(&mut f, exit, RETURN, &[]);
    for (from, to) in [(ENTRY, body), (body, body), (body, exit)] {
        f.add_edge(from, to);
    }
    let mut expected = opcodes(&f);
    expected.retain(|&opcode| opcode != PHI);
    for algorithm in [Algorithm::Basic, Algorithm::Greedy, Algorithm::Pbqp] {
        assert_eq!(opcodes(&allocated_with(algorithm, &target, &f)), expected, "{algorithm:?}");
    }
}
