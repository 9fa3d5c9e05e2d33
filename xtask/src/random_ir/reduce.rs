//! Shrinks a program that goes wrong. The interpreter runs every attempt, so the result is still
//! free of undefined behaviour and still knows its own answer, which `llvm-reduce` cannot promise.

use super::interpreter::{self, Outcome};
use super::program::{BlockId, Exit, Function, Op, Operand, POINTER, Program, ValueId};
use crate::matrix::types::Bits;

const MOST_ROUNDS: usize = 4;

#[derive(Clone, Copy)]
enum Edit {
    /// A block always goes to this one of its targets.
    Decide(BlockId, usize),
    /// An instruction becomes the last value that it had.
    Settle(ValueId),
    /// An instruction becomes this one of its operands.
    Forward(ValueId, usize),
}

pub type Case = (Program, Outcome);

pub fn reduce(mut best: Case, fails: impl Fn(&Case) -> bool) -> Case {
    let mut attempt = |best: &mut Case, mut program: Program| {
        let Ok(outcome) = interpreter::settle(&mut program) else { return false };
        let case = (program, outcome);
        fails(&case).then(|| *best = case).is_some()
    };
    for call in (0..best.0.calls.len()).rev() {
        let mut program = best.0.clone();
        program.calls.remove(call);
        let _ = !program.calls.is_empty() && attempt(&mut best, program);
    }
    for _ in 0..MOST_ROUNDS {
        let before = size(&best.0);
        for list in [effects, decisions, values, forwards] {
            for index in (0..best.0.functions.len()).rev() {
                let edits = list(&best.0.functions[index]);
                bisect(&mut best, index, &edits, &mut attempt);
            }
        }
        if size(&best.0) == before {
            break;
        }
    }
    best
}

pub fn size(program: &Program) -> usize {
    let used = program.functions.iter().zip(program.used_functions()).filter(|it| it.1);
    used.map(|(function, _)| function.insts().count()).sum()
}

/// Tries all of `edits` at once, and failing that each half.
fn bisect(
    best: &mut Case,
    index: usize,
    edits: &[Edit],
    attempt: &mut impl FnMut(&mut Case, Program) -> bool,
) {
    let mut program = best.0.clone();
    let function = &mut program.functions[index];
    let applied = edits.iter().filter_map(|&edit| apply(function, edit, index, &best.1)).count();
    if applied == 0 || !best.0.used_functions()[index] {
        return;
    }
    function.prune();
    function.drop_trivial_phis();
    function.drop_dead_code();
    function.join_blocks();
    if !attempt(best, program) && edits.len() > 1 {
        let (early, late) = edits.split_at(edits.len() / 2);
        [late, early].into_iter().for_each(|half| bisect(best, index, half, attempt));
    }
}

fn settlements(function: &Function, has_effect: bool) -> Vec<Edit> {
    let chosen = function.insts().filter(|inst| inst.op.has_effect() == has_effect);
    chosen.map(|inst| Edit::Settle(inst.id)).collect()
}

fn effects(function: &Function) -> Vec<Edit> {
    settlements(function, true)
}

fn values(function: &Function) -> Vec<Edit> {
    settlements(function, false)
}

fn decisions(function: &Function) -> Vec<Edit> {
    let blocks = |target| (0..function.blocks.len()).map(move |block| Edit::Decide(block, target));
    (0..4).flat_map(blocks).collect()
}

fn forwards(function: &Function) -> Vec<Edit> {
    (0..3).flat_map(|at| function.insts().map(move |inst| Edit::Forward(inst.id, at))).collect()
}

/// Gives nothing if an earlier edit has made this one pointless.
fn apply(function: &mut Function, edit: Edit, index: usize, outcome: &Outcome) -> Option<()> {
    let (id, forwarded) = match edit {
        Edit::Decide(block, target) => {
            let block = Some(&mut function.blocks[block]).filter(|it| it.targets.len() > 1)?;
            block.targets = vec![*block.targets.get(target)?];
            (block.exit, block.operand) = (Exit::Jump, None);
            return Some(());
        }
        Edit::Settle(id) => (id, None),
        Edit::Forward(id, at) => (id, Some(at)),
    };
    let (inst, ty) = (function.insts().find(|inst| inst.id == id)?, function.types[id]);
    let replacement = match (&inst.op, forwarded) {
        (Op::Overflowing(_), _) | (Op::Phi(_) | Op::Field(_), Some(_)) => return None,
        (_, Some(at)) => inst.operands.get(at).filter(|it| function.type_of(it) == ty)?.clone(),
        _ if ty == POINTER => Operand::Memory,
        _ => {
            // One lane serves for all, since a scalable constant can only be a splat.
            let last = outcome.values.get(&(index, id)).and_then(|lanes| lanes[0].clone());
            Operand::Constant(ty, vec![last.unwrap_or(Bits::ZERO); ty.count()])
        }
    };
    function.replace(id, &replacement);
    Some(())
}
