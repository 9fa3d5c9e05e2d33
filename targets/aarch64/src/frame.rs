//! Prologues, epilogues, frame addresses and register moves.
//!
//! Below the frame address come x30 and x29, to which the frame pointer points, and then the other
//! saved registers, in pairs. The unwind rules are exact at every instruction. An offset that an
//! instruction cannot hold is left to `encode/expand.rs`.

use lanewright_arm_family::sibling;
use lanewright_frame::{Anchor, Layout, Result, Stack, StackCode, Writer};
use lanewright_mir::opcode::{
    CFI_DEF_CFA, CFI_OFFSET, CFI_RESTORE, CFI_TOGGLE_SIGNED, IMPLICIT_DEF,
};
use lanewright_mir::{
    Function, FunctionFlags, InstId, Location, Machine, Opcode, Operand, PhysReg, UnitSet,
    Unsupported,
};
use lanewright_support::Align;
use smallvec::SmallVec;

use crate::operands::{bitmask, register_number};
use crate::print::LONGEST_ROW;
use crate::reg::{D0, D31, SP, X16, X17, X19, X29, X30, XZR};
use crate::whole_vectors::{kept_whole, save_in_slots};
use crate::{AArch64, MACHINE, abi, class, feature, inst, protection, sve, unit_set};

const STACK: Stack = Stack {
    align: abi::STACK,
    leaf_align: abi::STACK,
    red_zone: 0,
    // Offsets reach far upwards from the stack pointer, and hardly at all downwards.
    short_reach: 0,
    stack_pointer: SP,
    frame_pointer: X29,
    base_pointer: X19,
    scalable_scratch: X16,
};

/// The distance from the frame pointer up to the frame address.
const FRAME_RECORD: i64 = 16;
/// The bytes of a pair of saved registers, or of one that is left over.
const PAIR: i64 = 16;
/// Up to this size a frame is made in one step, and `stp` reaches all of it.
const SMALL_FRAME: i64 = 512;
/// How far a `b` goes.
const LARGEST_FUNCTION: usize = 128 << 20;

/// One or two registers of a kind that the prologue saves, the one with the lower address first.
type Pair = SmallVec<[PhysReg; 2]>;

fn saves_link(layout: &Layout) -> bool {
    layout.calls || layout.shape.frame_pointer
}

/// From the highest address down.
fn saves(layout: &Layout) -> SmallVec<[Pair; 8]> {
    let registers = &MACHINE.registers;
    let mut pairs = SmallVec::new();
    for class in [class::GPR, class::DR] {
        let mut saved = SmallVec::<[PhysReg; 12]>::new();
        if class == class::GPR {
            saved.extend(saves_link(layout).then_some(X30));
            saved.extend(layout.shape.frame_pointer.then_some(X29));
        }
        saved.extend(layout.saved_in(registers, class));
        pairs.extend(saved.chunks(2).map(|pair| pair.iter().rev().copied().collect()));
    }
    pairs
}

impl lanewright_frame::Target for AArch64 {
    fn stack(&self) -> &'static Stack {
        &STACK
    }

    fn lower_copy(&self, function: &mut Function, copy: InstId) {
        let &[to, from] = function.operands_of(copy) else {
            unreachable!("a copy has two operands")
        };
        let registers = [to, from].map(|operand| operand.as_phys().expect("it is allocated"));
        let is_short = registers.iter().any(|register| (D0.0..=D31.0).contains(&register.0));
        if let Some(opcode) = sve::moves::move_opcode(registers) {
            function.insts[copy].opcode = opcode;
            return;
        }
        function.insts[copy].opcode = match registers.map(|register| register.0 < D0.0) {
            [true, true] if registers[0] == SP => inst::MOV_TO_STACK,
            [true, true] if registers[1] == SP => inst::MOV_FROM_STACK,
            [true, true] => inst::MOV_X,
            [true, false] => inst::FMOV_X_D,
            [false, true] => inst::FMOV_D_X,
            // Two views of one register.
            [false, false] if register_number(to) == register_number(from) => {
                function.insts[copy].operands.len = 1;
                IMPLICIT_DEF
            }
            [false, false] if is_short => inst::FMOV_D,
            [false, false] => inst::MOV_Q,
        };
    }

    fn save_area_size(&self, _: &Function, layout: &Layout) -> u64 {
        PAIR as u64 * saves(layout).len() as u64
    }

    fn return_opcode(&self) -> Opcode {
        inst::RET
    }

    fn saved_elsewhere(&self, function: &Function) -> UnitSet {
        match kept_whole(function) {
            Some(_) => MACHINE.registers.unit_set(unit_set::KEPT_WHOLE),
            None => UnitSet::EMPTY,
        }
    }

    /// VG.
    fn length_register(&self) -> Option<(u16, u64)> {
        Some((46, 2))
    }

    fn least_scalable_bytes(&self, _: &Function) -> Option<u64> {
        Some(8)
    }

    fn start(&self, function: &mut Function) {
        if let Some(classes) = kept_whole(function) {
            save_in_slots(function, classes);
        }
    }

    fn resolve_slots(&self, function: &mut Function, layout: &Layout, uses: &[u32]) -> Result<()> {
        let lengths = function.layout.iter().map(|&block| function.block(block).insts.len());
        if function.insts.len() * LONGEST_ROW >= LARGEST_FUNCTION
            && lengths.sum::<usize>() * LONGEST_ROW >= LARGEST_FUNCTION
        {
            return Err(Unsupported::new("a body of more than four million instructions"));
        }
        if function.frame.tail_room > 0 && protection::signs(function, saves_link(layout)) {
            return Err(Unsupported::new("a signed return address below a tail call's arguments"));
        }
        let (shape, scalable) = (layout.shape, layout.scalable_uses(function, uses));
        for at in uses.iter().map(|&at| at as usize) {
            let (anchor, offset) = layout.places[function.operands[at].slot()];
            let offset = offset.wrapping_add(function.imm_value(function.operands[at + 1]));
            let (base, offset) = match anchor {
                Anchor::AlignedBottom if shape.dynamic => (X19, offset),
                Anchor::AlignedBottom | Anchor::StackPointer => (SP, offset),
                Anchor::FrameAddress => {
                    let from_frame = offset + FRAME_RECORD;
                    let is_near = shape.frame_pointer && from_frame >= -256;
                    if is_near || shape.dynamic || shape.realign.is_some() {
                        (X29, from_frame)
                    } else {
                        (SP, offset + layout.depth as i64)
                    }
                }
            };
            let offset = i32::try_from(offset)
                .map_err(|_| Unsupported::new("an address 2 GiB or more from the stack frame"))?;
            function.operands[at] = base.into();
            function.operands[at + 1] = Operand::imm(offset);
        }
        if !scalable.is_empty() {
            sve::frame::reach_slots(function, layout, FRAME_RECORD, &scalable);
        }
        Ok(())
    }

    fn prologue(&self, function: &mut Function, layout: &Layout, out: &mut Vec<InstId>) {
        let w = &mut Writer::at_entry(self, function, layout, out);
        if protection::signs(w.function, saves_link(layout)) {
            w.add(inst::PACIASP, &[]);
            w.unwind(CFI_TOGGLE_SIGNED, &[]);
        } else if w.function.features.has(feature::GUARD_BRANCHES) {
            w.add(inst::BTI_C, &[]);
        }
        w.take_tail_room();
        save_registers(w);
        if layout.shape.frame_pointer {
            self.offset(w, X29, SP, w.depth - FRAME_RECORD);
            w.rule(CFI_DEF_CFA, X29, FRAME_RECORD);
        }
        w.allocate();
        if layout.scalable_size > 0 {
            sve::frame::allocate(w);
        }
    }

    fn epilogue(
        &self,
        function: &mut Function,
        layout: &Layout,
        at: Location,
        out: &mut Vec<InstId>,
    ) {
        let w = &mut Writer::in_body(self, function, layout, at, out);
        w.release(first_step(w));
        restore_registers(w);
        if protection::signs(w.function, saves_link(layout)) {
            w.add(inst::AUTIASP, &[]);
            w.unwind(CFI_TOGGLE_SIGNED, &[]);
        }
    }

    fn may_defer_prologue(&self, function: &Function) -> bool {
        !protection::signs(function, true) && !function.features.has(feature::GUARD_BRANCHES)
    }

    fn finish(&self, function: &mut Function) {
        if function.flags.contains(FunctionFlags::SCALABLE) {
            sve::moves::prefix_moves(function);
        }
        if function.features.has(feature::GUARD_BRANCHES) {
            lanewright_frame::mark_jump_targets(function, &MACHINE, inst::BTI_J);
            if function.flags.contains(FunctionFlags::NAKED) {
                let mark =
                    function.add_target_inst(&MACHINE, inst::BTI_C, Location::default(), &[]);
                function.block_mut(function.layout[0]).insts.insert(0, mark);
            }
        }
    }
}

/// The depth at which registers are saved and restored.
fn first_step(w: &Writer) -> i64 {
    if w.fits_one_step(SMALL_FRAME) { w.layout.depth as i64 } else { w.layout.save_area as i64 }
}

/// Each pair with its offset from the frame address, the lowest first.
fn placed_saves(layout: &Layout) -> impl DoubleEndedIterator<Item = (Pair, i64)> {
    let placed = saves(layout).into_iter().enumerate().rev();
    placed.map(|(position, pair)| (pair, -PAIR * (position as i64 + 1)))
}

/// Stores or loads `pair` at `offset` from the stack pointer. With `moves`, that is how far the
/// stack pointer goes, before a store or after a load.
fn transfer(w: &mut Writer, pair: &Pair, stores: bool, moves: bool, offset: i64) {
    let is_float = u32::from(pair[0].0 >= D0.0);
    let offset = Operand::imm(offset as i32);
    let (rows, address): (_, &[Operand]) = match (pair.len(), moves) {
        (1, true) => ([inst::POP_X, inst::PUSH_X].map(|row| sibling(row, is_float)), &[offset]),
        (_, true) => {
            ([inst::POP_PAIR_X, inst::PUSH_PAIR_X].map(|row| sibling(row, is_float)), &[offset])
        }
        (1, false) => (
            [[inst::LDR_X, inst::STR_X], [inst::LDR_D, inst::STR_D]][is_float as usize],
            &[SP.into(), offset, Operand::NONE],
        ),
        (_, false) => (
            [[inst::LDP_X, inst::STP_X], [inst::LDP_D, inst::STP_D]][is_float as usize],
            &[SP.into(), offset],
        ),
    };
    let mut operands = SmallVec::<[Operand; 4]>::from_slice(address);
    operands
        .insert_many(if stores { address.len() } else { 0 }, pair.iter().map(|&each| each.into()));
    w.add(rows[usize::from(stores)], &operands);
}

/// If nothing lies below the lowest pair, its store moves the stack pointer too.
fn save_registers(w: &mut Writer) {
    let first = first_step(w);
    if first > w.layout.save_area as i64 {
        w.push(first);
    }
    for (pair, offset) in placed_saves(w.layout) {
        let moves = w.depth == 0;
        transfer(w, &pair, true, moves, w.depth + offset);
        if moves {
            w.pushed(first);
        }
    }
    for (pair, offset) in placed_saves(w.layout) {
        for (&register, place) in pair.iter().zip([offset, offset + 8]) {
            w.rule(CFI_OFFSET, register, place);
        }
    }
}

fn restore_registers(w: &mut Writer) {
    // Loading d8 would clear the rest of z8, which is back already.
    let skips_floats = kept_whole(w.function).is_some();
    let restored =
        placed_saves(w.layout).rev().filter(|(pair, _)| !skips_floats || pair[0].0 < D0.0);
    for (pair, offset) in restored {
        let moves = w.depth + offset == 0;
        transfer(w, &pair, false, moves, if moves { w.depth } else { w.depth + offset });
        if moves {
            w.pushed(-w.depth);
        }
    }
    w.push(-w.depth);
    // There is no red zone, so a signal may now overwrite the saved copies.
    for register in saves(w.layout).into_iter().flatten() {
        w.unwind(CFI_RESTORE, &[register.into()]);
    }
}

impl StackCode for AArch64 {
    fn tables(&self) -> (&'static Machine, &'static Stack) {
        (&MACHINE, &STACK)
    }

    fn frame_pointer_depth(&self, _: &Writer) -> i64 {
        FRAME_RECORD
    }

    fn offset(&self, w: &mut Writer, to: PhysReg, from: PhysReg, amount: i64) {
        w.add(inst::ADDI_X, &[to.into(), from.into(), Operand::imm(amount as i32)]);
    }

    /// `and` can write the stack pointer, but not read it.
    fn round_down(&self, w: &mut Writer, register: PhysReg, align: Align) {
        let mask = bitmask(align.bytes().wrapping_neg(), 64).expect("one run of ones");
        self.offset(w, X16, register, 0);
        w.add(inst::ANDI_X, &[register.into(), X16.into(), mask]);
    }

    fn probe(&self, w: &mut Writer) {
        w.add(inst::STR_X, &[SP.into(), Operand::imm(0), Operand::NONE, XZR.into()]);
    }

    /// No argument is in x17, and no convention keeps it.
    fn probe_in_a_loop(&self, w: &mut Writer, size: i64, interval: i64) {
        self.offset(w, X16, SP, -size);
        w.will_reach(X16, size);
        w.add(inst::MOV_WIDE, &[X17.into(), Operand::imm(interval as i32)]);
        w.add(inst::PROBE, &[]);
    }
}
