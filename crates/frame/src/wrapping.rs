//! Shrink-wrapping: the paths that need no frame return without making one.
//!
//! The prologue moves to the edges into a block that dominates all that need the frame. Short
//! blocks that are reached both with and without it, such as a shared return, are copied.

use lanewright_mir::flow::Dominators;
use lanewright_mir::opcode::{ARGUMENTS, CFI_REMEMBER_STATE, CFI_RESTORE_STATE, INLINEASM};
use lanewright_mir::{
    BlockFlags, BlockId, Effects, Function, FunctionFlags, InstId, Location, Machine, OperandKind,
    UnitSet,
};
use lanewright_support::IdVec;

const MOST_COPIED: usize = 12;
/// How far up the dominators a place is looked for.
const MOST_TRIES: usize = 3;

type Marks = IdVec<BlockId, bool>;

/// The blocks that run without the frame, and the new one that is to make it.
pub(crate) struct Wrapping {
    pub is_bare: Marks,
    pub start: BlockId,
}

fn needs_frame(function: &Function, machine: &Machine, inst: InstId, kept: UnitSet) -> bool {
    let (opcode, file) = (function.insts[inst].opcode, &machine.registers);
    let effects = machine.effects(opcode);
    let hidden =
        machine.info(opcode).map(|info| file.unit_set(info.reads) | file.unit_set(info.writes));
    opcode == INLINEASM
        || effects.contains(Effects::CALL)
        || !effects.contains(Effects::RETURN) && hidden.is_some_and(|units| units.meets(kept))
        || function.operands_of(inst).iter().any(|operand| match operand.as_phys() {
            Some(register) => file.units(register).meets(kept),
            None => matches!(operand.kind, OperandKind::Slot | OperandKind::Clobbers),
        })
}

fn reach(function: &Function, from: BlockId, avoided: BlockId) -> Marks {
    let (mut marks, mut pending) = (Marks::default(), vec![from]);
    marks.reset(function.block_count(), false);
    while let Some(block) = pending.pop() {
        if block != avoided && !std::mem::replace(&mut marks[block], true) {
            pending.extend(&function.block(block).successors);
        }
    }
    marks
}

/// `kept` are the units that may only be touched while there is a frame.
pub(crate) fn wrap(
    function: &mut Function,
    machine: &Machine,
    kept: UnitSet,
    jump: impl FnOnce(&mut Function, BlockId) -> InstId,
) -> Option<Wrapping> {
    let entry = function.layout[0];
    let is_needy = |&block: &BlockId| {
        function.block(block).insts.iter().any(|&it| needs_frame(function, machine, it, kept))
    };
    if function.block(entry).successors.is_empty() || is_needy(&entry) {
        return None;
    }
    let dominators = Dominators::new(function);
    let mut needy = function.layout.iter().copied().filter(is_needy);
    let mut top = needy.next()?;
    for block in needy {
        while !dominators.dominates(top, block) {
            top = dominators.immediate(top).filter(|&it| it != entry)?;
        }
    }
    for _ in 0..MOST_TRIES {
        let (bare, framed) = (reach(function, entry, top), reach(function, top, BlockId::NONE));
        if can_split(function, machine, top, &bare, &framed) {
            return Some(split(function, top, bare, &framed, jump));
        }
        top = dominators.immediate(top).filter(|&it| it != entry)?;
    }
    None
}

/// Whether a bare path returns, little is copied, and every edge that changes is an operand.
fn can_split(
    function: &Function,
    machine: &Machine,
    top: BlockId,
    bare: &Marks,
    framed: &Marks,
) -> bool {
    let (mut copied, mut returns) = (0, false);
    for &id in function.layout.iter().filter(|&&id| bare[id]) {
        let block = function.block(id);
        let exits = &block.insts[function.first_terminator(id, machine)..];
        let names =
            |to: BlockId| exits.iter().any(|&it| function.operands_of(it).contains(&to.into()));
        if block.successors.iter().any(|&to| framed[to] && !names(to))
            || framed[id] && block.label.is_some()
        {
            return false;
        }
        copied += if framed[id] { block.insts.len() } else { 0 };
        returns |= exits
            .iter()
            .any(|&it| machine.effects(function.insts[it].opcode).contains(Effects::RETURN));
    }
    returns && copied <= MOST_COPIED && !function.block(top).flags.contains(BlockFlags::LANDING_PAD)
}

/// Unwind rules follow addresses, so all blocks with a frame lie together, behind the prologue.
fn split(
    function: &mut Function,
    top: BlockId,
    mut is_bare: Marks,
    framed: &Marks,
    jump: impl FnOnce(&mut Function, BlockId) -> InstId,
) -> Wrapping {
    let (start, jump) = (function.add_block(), jump(function, top));
    function.block_mut(start).insts.push(jump);
    function.block_mut(start).successors.push(top);
    let mut twins: IdVec<BlockId, BlockId> = is_bare.ids().collect();
    twins[top] = start;
    let (mut before, mut middle, mut after) = (Vec::new(), vec![start], Vec::new());
    for id in std::mem::take(&mut function.layout) {
        if is_bare[id] && framed[id] {
            let original = function.block(id).clone();
            let insts: Vec<_> = original.insts.iter().map(|&it| function.duplicate(it)).collect();
            twins[id] = function.add_block();
            let twin = function.block_mut(twins[id]);
            (twin.insts, twin.successors) = (insts, original.successors);
        }
        if is_bare[id] {
            if middle.len() > 1 { &mut after } else { &mut before }.push(twins[id]);
        }
        middle.extend((framed[id] || !is_bare[id]).then_some(id));
    }
    is_bare.reset(function.block_count(), false);
    for &id in before.iter().chain(&after) {
        is_bare[id] = true;
        function.block_mut(id).successors.iter_mut().for_each(|to| *to = twins[*to]);
        for index in 0..function.block(id).insts.len() {
            let operands = function.operands_mut(function.block(id).insts[index]).iter_mut();
            operands
                .filter(|it| it.kind == OperandKind::Block)
                .for_each(|it| *it = twins[it.block()].into());
        }
    }
    if let Some(&next) = after.first()
        && function.flags.intersects(FunctionFlags::UNWIND_TABLE | FunctionFlags::DEBUG_FRAME)
    {
        for (block, rule) in [(start, CFI_REMEMBER_STATE), (next, CFI_RESTORE_STATE)] {
            let rule = function.add_inst(rule, Location::default(), &[]);
            function.block_mut(block).insts.insert(0, rule);
        }
    }
    function.layout = [before, middle, after].concat();
    function.find_predecessors();
    Wrapping { is_bare, start }
}

/// Whether the prologue goes behind `inst`, which starts its block.
pub(crate) fn precedes_prologue(function: &Function, inst: InstId) -> bool {
    matches!(function.insts[inst].opcode, ARGUMENTS | CFI_REMEMBER_STATE)
}
