//! The pass. It reads each instruction once, and afterwards visits only what it noted.

use lanewright_mir::opcode::{
    ARGUMENTS, CFI_REMEMBER_STATE, CFI_RESTORE_STATE, COPY, INLINEASM, INVOKE,
};
use lanewright_mir::{
    BlockId, Effects, Function, FunctionFlags, InstId, Location, Machine, Opcode, Operand,
    OperandKind, SlotId, SlotKind, Stage, UnitSet, Unsupported,
};
use lanewright_support::IdVec;

use crate::popping::{PoppingCall, take_popped_bytes};
use crate::wrapping::{precedes_prologue, wrap};
use crate::{Anchor, Layout, Result, Shape, SlotAddress, Target, Writer};

/// One worker's frame lowering.
#[derive(Debug, Default)]
pub struct FrameLowering {
    layout: Layout,
    use_counts: IdVec<SlotId, u32>,
    /// The positions of slots in the operand pool.
    slot_uses: Vec<u32>,
    /// The instructions with spilled operands.
    folds: Vec<InstId>,
    /// The positions in the layout of the blocks that leave the function.
    exits: Vec<usize>,
    /// Where the base pointer has just been destroyed, by block and position.
    base_pointer_losses: Vec<(BlockId, usize)>,
    popping_calls: Vec<PoppingCall>,
    sequence: Vec<InstId>,
}

/// What the body does to the registers.
#[derive(Default)]
struct Usage {
    calls: bool,
    clobbered: UnitSet,
    in_assembly: UnitSet,
}

impl FrameLowering {
    /// `callee_saved` is what the function's convention promises to keep. With a way to make a
    /// `jump`, the frame is made only on the paths that need it.
    pub fn run(
        &mut self,
        function: &mut Function,
        machine: &Machine,
        target: &dyn Target,
        callee_saved: UnitSet,
        jump: Option<impl FnOnce(&mut Function, BlockId) -> InstId>,
    ) -> Result<()> {
        let (stack, registers) = (target.stack(), &machine.registers);
        target.start(function);
        let shape = Shape::of(function, target);
        let frame_pointer = Shape { realign: None, ..shape }.reserved(stack, registers);
        let base_pointer = shape.reserved(stack, registers) & !frame_pointer;
        let kept = callee_saved | frame_pointer | registers.units(stack.stack_pointer);
        let jump =
            jump.filter(|_| is_simple(function, shape) && target.may_defer_prologue(function));
        let wrapping = jump.and_then(|jump| wrap(function, machine, kept, jump));
        let usage = self.survey(function, machine, target, base_pointer);
        self.fold_spills(function, machine, target)?;
        if function.flags.contains(FunctionFlags::KEEPS_OBJECTS) {
            for (slot, count) in
                function.frame.slots.values().iter().zip(self.use_counts.values_mut())
            {
                *count =
                    u32::from(matches!(slot.kind, SlotKind::Local | SlotKind::Buffer)).max(*count);
            }
        }
        if usage.in_assembly.meets(frame_pointer) {
            return Err(Unsupported::new(
                "inline assembly that leaves no register to keep the frame pointer in",
            ));
        }

        let mut written = function.written_units | usage.clobbered | base_pointer;
        if Shape::has_scalable_slots(function) {
            written |= registers.units(stack.scalable_scratch);
        }
        let mut saved = written & callee_saved & !frame_pointer & !target.saved_elsewhere(function);
        for &position in &self.exits {
            let exit = last_inst(function, function.layout[position]);
            if function.insts[exit].opcode == target.return_opcode() {
                saved &= !named_units(function, machine, exit);
            }
        }
        if function.flags.contains(FunctionFlags::OTHER_CONVENTIONS) {
            check_anchors(function, machine, frame_pointer, base_pointer)?;
        }
        (self.layout.shape, self.layout.saved) = (shape, saved);
        self.layout.calls = usage.calls || function.flags.contains(FunctionFlags::CALLS);
        self.layout.save_area = target.save_area_size(function, &self.layout);
        self.layout.place_slots(
            function,
            stack,
            &self.use_counts,
            target.least_scalable_bytes(function),
        )?;

        // This goes by positions in blocks, which resolving slots may shift.
        self.recover_base_pointer(function, target);
        target.resolve_slots(function, &self.layout, &self.slot_uses)?;
        for call in self.popping_calls.drain(..) {
            call.repair(function, &self.layout, target)?;
        }
        self.exits
            .retain(|&at| wrapping.as_ref().is_none_or(|it| !it.is_bare[function.layout[at]]));
        if !function.flags.contains(FunctionFlags::NAKED) {
            self.insert_epilogues(function, machine, target)?;
            let entry = wrapping.map_or(function.layout[0], |it| it.start);
            self.insert_prologue(function, target, entry);
        } else if !self.slot_uses.is_empty() {
            return Err(Unsupported::new("naked code that needs a stack frame"));
        }
        target.finish(function);
        function.stage = Stage::Final;
        Ok(())
    }

    /// Where a slot of the last function is, if it got a place.
    pub fn address_of(
        &self,
        function: &Function,
        target: &dyn Target,
        slot: SlotId,
    ) -> Option<SlotAddress> {
        let is_incoming = function.frame.slots[slot].kind == SlotKind::Incoming;
        let (layout, stack) = (&self.layout, target.stack());
        let (anchor, offset) =
            Some(layout.places[slot]).filter(|_| is_incoming || self.use_counts[slot] > 0)?;
        let (base, offset) = match anchor {
            Anchor::FrameAddress => (None, offset - i64::from(function.frame.tail_room)),
            Anchor::AlignedBottom if layout.shape.dynamic => {
                (Some(layout.shape.base_pointer(stack)), offset)
            }
            Anchor::AlignedBottom | Anchor::StackPointer => (Some(stack.stack_pointer), offset),
        };
        let depth = if layout.scalable_size > 0 { layout.scalable_depths[slot] } else { 0 };
        let length = target.length_register().filter(|_| depth > 0);
        let scalable = length.map(|(register, per_vscale)| (register, depth / per_vscale));
        Some(SlotAddress { base, offset, scalable })
    }

    /// Lowers the copies and notes everything else that needs work.
    #[inline(never)]
    fn survey(
        &mut self,
        function: &mut Function,
        machine: &Machine,
        target: &dyn Target,
        base_pointer: UnitSet,
    ) -> Usage {
        let registers = &machine.registers;
        let mut usage = Usage::default();
        self.use_counts.reset(function.frame.slots.len(), 0);
        self.slot_uses.clear();
        self.exits.clear();
        self.folds.clear();
        self.popping_calls.clear();
        self.base_pointer_losses.clear();
        for position in 0..function.layout.len() {
            let block = function.layout[position];
            let mut insts = std::mem::take(&mut function.block_mut(block).insts);
            let mut kept = 0;
            for index in 0..insts.len() {
                let id = insts[index];
                let opcode = function.insts[id].opcode;
                if opcode == COPY {
                    let operands = function.operands_of(id);
                    let units =
                        |index: usize| operands[index].as_phys().map(|each| registers.units(each));
                    if units(0) == units(1) {
                        continue;
                    }
                    target.lower_copy(function, id);
                } else if self.note_slots(function, id) || opcode == INLINEASM {
                    let destroyed = destroyed_by(function, machine, id);
                    usage.calls |= machine.effects(opcode).contains(Effects::CALL);
                    usage.clobbered |= destroyed;
                    usage.in_assembly |=
                        if opcode == INLINEASM { destroyed } else { UnitSet::EMPTY };
                    let pad = (opcode == INVOKE).then(|| unwrap_invoke(function, id));
                    if function.flags.contains(FunctionFlags::OTHER_CONVENTIONS)
                        && opcode != INLINEASM
                        && let Some(bytes) = take_popped_bytes(function, id)
                    {
                        self.popping_calls.push(PoppingCall { block, call: id, bytes, pad });
                    }
                    if destroyed.meets(base_pointer) {
                        self.base_pointer_losses.push((block, kept + 1));
                        self.base_pointer_losses.extend(pad.map(|pad| (pad, 0)));
                    }
                }
                insts[kept] = id;
                kept += 1;
            }
            insts.truncate(kept);
            let effects = insts.last().map(|&last| machine.effects(function.insts[last].opcode));
            if effects.is_some_and(|effects| effects.contains(Effects::RETURN)) {
                self.exits.push(position);
            }
            function.block_mut(block).insts = insts;
        }
        usage
    }

    /// Notes the operands of `inst` that are slots, and says whether any is a set of clobbers.
    #[inline(always)]
    fn note_slots(&mut self, function: &Function, inst: InstId) -> bool {
        let (span, mut clobbers) = (function.insts[inst].operands, false);
        for (index, operand) in span.of(&function.operands).iter().enumerate() {
            if matches!(operand.kind, OperandKind::Slot) {
                if operand.role.is_empty() {
                    self.use_counts[operand.slot()] += 1;
                    self.slot_uses.push(span.start + index as u32);
                } else if !operand.is_def() {
                    self.folds.push(inst);
                }
            }
            clobbers |= operand.kind == OperandKind::Clobbers;
        }
        clobbers
    }

    fn fold_spills(
        &mut self,
        function: &mut Function,
        machine: &Machine,
        target: &dyn Target,
    ) -> Result<()> {
        while let Some(inst) = self.folds.pop() {
            if !target.fold_spill(function, inst) {
                let name = machine.name_of(function.insts[inst].opcode);
                return Err(Unsupported::new(format_args!("{name} with a spilled operand")));
            }
            self.note_slots(function, inst);
        }
        Ok(())
    }

    fn recover_base_pointer(&mut self, function: &mut Function, target: &dyn Target) {
        self.base_pointer_losses.sort_unstable();
        self.base_pointer_losses.dedup();
        for &(block, after) in self.base_pointer_losses.iter().rev() {
            let cause = function.block(block).insts[after.saturating_sub(1)];
            let location = function.insts[cause].location;
            Writer::in_body(target, function, &self.layout, location, &mut self.sequence)
                .recover_base_pointer();
            function.block_mut(block).insts.splice(after..after, self.sequence.drain(..));
        }
    }

    fn insert_epilogues(
        &mut self,
        function: &mut Function,
        machine: &Machine,
        target: &dyn Target,
    ) -> Result<()> {
        for &position in &self.exits {
            let block = function.layout[position];
            let exit = last_inst(function, block);
            if named_units(function, machine, exit).meets(self.layout.saved) {
                return Err(Unsupported::new(
                    "a tail call with an operand in a callee-saved register",
                ));
            }
            let location = function.insts[exit].location;
            target.epilogue(function, &self.layout, location, &mut self.sequence);
            if function.flags.contains(FunctionFlags::OTHER_CONVENTIONS)
                && let Some(popped) = take_popped_bytes(function, exit)
            {
                let bytes = popped + i64::from(function.frame.tail_room);
                let w = &mut Writer::in_body(
                    target,
                    function,
                    &self.layout,
                    location,
                    &mut self.sequence,
                );
                w.depth = 0;
                target.pop_arguments(w, exit, bytes)?;
            }
            let changes_rules = |&id: &InstId| function.insts[id].opcode.0 < Opcode::FIRST_TARGET;
            // Unwind rules follow addresses, not control flow, so the next block needs its own back.
            if let Some(&next) = function.layout.get(position + 1)
                && self.sequence.iter().any(changes_rules)
            {
                self.sequence.insert(0, function.add_inst(CFI_REMEMBER_STATE, location, &[]));
                let restore = function.add_inst(CFI_RESTORE_STATE, Location::default(), &[]);
                function.block_mut(next).insts.insert(0, restore);
            }
            let insts = &mut function.block_mut(block).insts;
            insts.pop();
            insts.append(&mut self.sequence);
            insts.push(exit);
        }
        Ok(())
    }

    fn insert_prologue(&mut self, function: &mut Function, target: &dyn Target, entry: BlockId) {
        let first = function.block(entry).insts.first().copied();
        self.sequence.extend(first.filter(|&first| precedes_prologue(function, first)));
        let moved = self.sequence.len();
        target.prologue(function, &self.layout, &mut self.sequence);
        function.block_mut(entry).insts.splice(..moved, self.sequence.drain(..));
    }
}

/// Whether the prologue is sure to be short, and to need no register that may be in use.
fn is_simple(function: &Function, shape: Shape) -> bool {
    const MOST_BYTES: i64 = 768;
    let (frame, unusual) = (
        &function.frame,
        FunctionFlags::OTHER_CONVENTIONS | FunctionFlags::RETURNS_TWICE | FunctionFlags::SCALABLE,
    );
    let sizes = frame
        .slots
        .values()
        .iter()
        .map(|slot| slot.size.fixed.min(MOST_BYTES) + slot.align.bytes() as i64);
    !function.flags.intersects(unusual | FunctionFlags::SMALL | FunctionFlags::NAKED)
        && (shape.dynamic, shape.realign) == (false, None)
        && frame.probe_interval.is_none_or(|interval| i64::from(interval) > 2 * MOST_BYTES)
        && sizes.sum::<i64>() + i64::from(frame.outgoing_size) <= MOST_BYTES
}

fn named_units(function: &Function, machine: &Machine, inst: InstId) -> UnitSet {
    let registers = function.operands_of(inst).iter().filter_map(|operand| operand.as_phys());
    registers.fold(UnitSet::EMPTY, |units, register| units | machine.registers.units(register))
}

/// Refuses a convention that needs the registers by which the frame is found.
#[cold]
fn check_anchors(
    function: &Function,
    machine: &Machine,
    frame_pointer: UnitSet,
    base_pointer: UnitSet,
) -> Result<()> {
    let mut insts = function.layout.iter().flat_map(|&block| &function.block(block).insts);
    let collides = insts.any(|&inst| {
        let opcode = function.insts[inst].opcode;
        let passes = opcode == ARGUMENTS
            || machine.effects(opcode).intersects(Effects::CALL | Effects::RETURN);
        passes
            && (named_units(function, machine, inst).meets(frame_pointer | base_pointer)
                || destroyed_by(function, machine, inst).meets(frame_pointer))
    });
    match collides {
        true => Err(Unsupported::new("a calling convention that uses the frame or base pointer")),
        false => Ok(()),
    }
}

/// Makes an invoke the call that it stands for, and returns its landing pad.
fn unwrap_invoke(function: &mut Function, invoke: InstId) -> BlockId {
    let &[.., pad, call] = function.operands_of(invoke) else { unreachable!("a verified invoke") };
    let inst = &mut function.insts[invoke];
    (inst.opcode, inst.operands.len) = (call.opcode(), inst.operands.len - 1);
    pad.block()
}

fn last_inst(function: &Function, exit: BlockId) -> InstId {
    *function.block(exit).insts.last().expect("a block that returns is not empty")
}

/// What a call or inline assembly destroys, apart from a call's results.
#[inline(never)]
fn destroyed_by(function: &Function, machine: &Machine, inst: InstId) -> UnitSet {
    let is_assembly = function.insts[inst].opcode == INLINEASM;
    let units = |operand: &Operand| match operand.as_phys() {
        Some(register) if is_assembly && operand.is_def() => machine.registers.units(register),
        _ if operand.kind == OperandKind::Clobbers => {
            machine.registers.unit_set(operand.unit_set())
        }
        _ => UnitSet::EMPTY,
    };
    function.operands_of(inst).iter().map(units).fold(UnitSet::EMPTY, |all, more| all | more)
}
