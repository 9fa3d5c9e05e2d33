//! Prologues, epilogues, frame addresses and register moves.
//!
//! Below the frame address come the unnamed argument registers of a variadic function, then the
//! return address, s0 and the other saved registers. The frame pointer points just above the
//! return address. The unwind rules are exact at every instruction.

use lanewright_frame::{Anchor, Layout, Result, Stack, StackCode, Writer};
use lanewright_mir::opcode::{CFI_DEF_CFA, CFI_OFFSET, CFI_RESTORE};
use lanewright_mir::{
    CallingConv, Function, FunctionFlags, InstId, Location, Machine, Opcode, Operand, OperandKind,
    PhysReg, RegClass, SlotKind, UnitSet, Unsupported,
};
use lanewright_support::Align;
use smallvec::SmallVec;

use crate::operands::{fits_immediate, split_immediate};
use crate::reg::{RA, S0, S1, SP, T1, T5, T6, ZERO};
use crate::spill::transfer;
use crate::{MACHINE, RiscV, abi, class, feature, inst, vector};

const STACK: Stack = Stack {
    align: abi::STACK,
    leaf_align: abi::STACK,
    red_zone: 0,
    // Only the stack pointer has compressed loads and stores for every register.
    short_reach: 0,
    stack_pointer: SP,
    frame_pointer: S0,
    base_pointer: S1,
    scalable_scratch: T5,
};

/// The bytes for each saved register, which suit either bank.
const SAVE_SIZE: i64 = 8;
/// Up to this size a frame is made in one step, and compressed stores reach all of it.
const SMALL_FRAME: i64 = 496;

/// The class that covers all of a floating-point register.
fn float_class(function: &Function) -> RegClass {
    if function.features.has(feature::D) { class::FPR64 } else { class::FPR32 }
}

/// The registers that the prologue saves, from the highest address down.
fn saves(function: &Function, layout: &Layout) -> SmallVec<[(PhysReg, RegClass); 16]> {
    let (registers, has_record) = (&MACHINE.registers, layout.shape.frame_pointer);
    let mut saves = SmallVec::new();
    saves.extend((layout.calls || has_record).then_some((RA, class::GPR)));
    saves.extend(has_record.then_some((S0, class::GPR)));
    saves.extend((function.convention == CallingConv::PreserveMost).then_some((T6, class::GPR)));
    for class in [class::GPR, float_class(function)] {
        saves.extend(layout.saved_in(registers, class).map(|register| (register, class)));
    }
    saves
}

/// The distance from the frame pointer up to the frame address.
fn variadic_area(function: &Function, layout: &Layout) -> i64 {
    layout.save_area as i64 - SAVE_SIZE * saves(function, layout).len() as i64
}

impl lanewright_frame::Target for RiscV {
    fn stack(&self) -> &'static Stack {
        &STACK
    }

    fn lower_copy(&self, function: &mut Function, copy: InstId) {
        if function.flags.contains(FunctionFlags::SCALABLE)
            && let Some(opcode) = vector::moves::move_opcode(function.operands_of(copy))
        {
            function.insts[copy].opcode = opcode;
            return;
        }
        let registers = &MACHINE.registers;
        let is_float = |index: usize| {
            let register = function.operands_of(copy)[index].as_phys().expect("it is allocated");
            registers.units(register).meets(registers.class(class::FPR64).units)
        };
        let wide = function.features.has(feature::D);
        function.insts[copy].opcode = match (is_float(0), is_float(1), wide) {
            (false, false, _) => inst::MV,
            (true, true, true) => inst::FMV_D,
            (true, true, false) => inst::FMV_S,
            (true, false, true) => inst::FMV_D_X,
            (true, false, false) => inst::FMV_W_X,
            (false, true, true) => inst::FMV_X_D,
            (false, true, false) => inst::FMV_X_W,
        };
    }

    fn save_area_size(&self, function: &Function, layout: &Layout) -> u64 {
        let incoming =
            function.frame.slots.values().iter().filter(|slot| slot.kind == SlotKind::Incoming);
        let variadic = incoming.map(|slot| slot.size.fixed as u64).max().unwrap_or(0);
        STACK.align.round_up(variadic) + SAVE_SIZE as u64 * saves(function, layout).len() as u64
    }

    fn return_opcode(&self) -> Opcode {
        inst::RET
    }

    /// Vector registers are saved as values.
    fn saved_elsewhere(&self, _: &Function) -> UnitSet {
        MACHINE.registers.class(class::VR).units
    }

    /// `vlenb`.
    fn length_register(&self) -> Option<(u16, u64)> {
        Some((4096 + 0xc22, 8))
    }

    fn least_scalable_bytes(&self, function: &Function) -> Option<u64> {
        Some((vector::setting::least_length(function.features) / 8).into())
    }

    /// Any instruction may borrow t6, which `preserve_most` keeps.
    fn may_defer_prologue(&self, function: &Function) -> bool {
        function.convention != CallingConv::PreserveMost
    }

    fn finish(&self, function: &mut Function) {
        if function.flags.contains(FunctionFlags::SCALABLE) {
            vector::moves::guard_moves(function);
        }
    }

    fn resolve_slots(&self, function: &mut Function, layout: &Layout, uses: &[u32]) -> Result<()> {
        let (shape, variadic) = (layout.shape, variadic_area(function, layout));
        let (mut any_far, scalable) = (false, layout.scalable_uses(function, uses));
        for at in uses.iter().map(|&at| at as usize) {
            let (anchor, offset) = layout.places[function.operands[at].slot()];
            let offset = offset.wrapping_add(function.imm_value(function.operands[at + 1]));
            let (base, offset) = match anchor {
                Anchor::AlignedBottom if shape.dynamic => (S1, offset),
                Anchor::AlignedBottom | Anchor::StackPointer => (SP, offset),
                Anchor::FrameAddress => {
                    let from_stack = offset + layout.depth as i64;
                    let stack_serves =
                        !shape.dynamic && shape.realign.is_none() && fits_immediate(from_stack);
                    if stack_serves || !shape.frame_pointer {
                        (SP, from_stack)
                    } else {
                        (S0, offset + variadic)
                    }
                }
            };
            // Rounding the low part may carry into the high one.
            if offset.unsigned_abs() >= (1 << 31) - 2048 {
                return Err(Unsupported::new("an address 2 GiB or more from the stack frame"));
            }
            any_far |= !fits_immediate(offset);
            function.operands[at] = base.into();
            function.operands[at + 1] = Operand::imm(offset as i32);
        }
        if !scalable.is_empty() {
            vector::frame::reach_slots(function, &scalable);
        }
        if any_far {
            reach_far_slots(function, uses);
        }
        Ok(())
    }

    fn prologue(&self, function: &mut Function, layout: &Layout, out: &mut Vec<InstId>) {
        prologue(&mut Writer::at_entry(self, function, layout, out));
        if layout.scalable_size > 0 {
            vector::frame::allocate(function, layout.scalable_size, out);
        }
    }

    fn epilogue(
        &self,
        function: &mut Function,
        layout: &Layout,
        at: Location,
        out: &mut Vec<InstId>,
    ) {
        epilogue(&mut Writer::in_body(self, function, layout, at, out));
    }
}

/// Leads each of the addresses at `uses` whose offset is too large through t6.
#[cold]
fn reach_far_slots(function: &mut Function, uses: &[u32]) {
    let mut is_far = vec![false; function.operands.len()];
    for at in uses.iter().map(|&at| at as usize) {
        let offset = function.operands[at + 1];
        is_far[at] = offset.kind == OperandKind::Imm && !fits_immediate(offset.small_imm().into());
    }
    for position in 0..function.layout.len() {
        let block = function.layout[position];
        let mut insts = Vec::new();
        for id in std::mem::take(&mut function.block_mut(block).insts) {
            let inst = function.insts[id];
            if let Some(at) = inst.operands.range().find(|&at| is_far[at]) {
                let (high, low) = split_immediate(function.operands[at + 1].small_imm().into());
                let base = std::mem::replace(&mut function.operands[at], T6.into());
                function.operands[at + 1] = Operand::imm(low);
                let mut add = |opcode, operands: &[Operand]| {
                    insts.push(function.add_target_inst(&MACHINE, opcode, inst.location, operands));
                };
                add(inst::LUI, &[T6.into(), Operand::imm(high)]);
                add(inst::ADD, &[T6.into(), T6.into(), base]);
            }
            insts.push(id);
        }
        function.block_mut(block).insts = insts;
    }
}

/// The depth at which registers are saved and restored.
fn first_step(w: &Writer) -> i64 {
    let whole = w.fits_one_step(SMALL_FRAME);
    (if whole { w.layout.depth } else { STACK.align.round_up(w.layout.save_area) }) as i64
}

/// Each saved register with its class and its offset from the frame address.
fn placed_saves(w: &Writer) -> impl Iterator<Item = ((PhysReg, RegClass), i64)> + use<> {
    let saves = saves(w.function, w.layout);
    let top = SAVE_SIZE * saves.len() as i64 - w.layout.save_area as i64;
    saves.into_iter().zip((1..).map(move |count| top - SAVE_SIZE * count))
}

fn prologue(w: &mut Writer) {
    w.push(first_step(w));
    for ((register, class), offset) in placed_saves(w) {
        w.add(transfer(class).0, &[SP.into(), immediate(w.depth + offset), register.into()]);
    }
    for ((register, _), offset) in placed_saves(w) {
        w.rule(CFI_OFFSET, register, offset);
    }
    if w.layout.shape.frame_pointer {
        let variadic = variadic_area(w.function, w.layout);
        RiscV.offset(w, S0, SP, w.depth - variadic);
        w.rule(CFI_DEF_CFA, S0, variadic);
    }
    w.allocate();
}

fn epilogue(w: &mut Writer) {
    w.release(first_step(w));
    for ((register, class), offset) in placed_saves(w) {
        w.add(transfer(class).1, &[register.into(), SP.into(), immediate(w.depth + offset)]);
    }
    w.push(-w.depth);
    // There is no red zone, so a signal may now overwrite the saved copies.
    for ((register, _), _) in placed_saves(w) {
        w.unwind(CFI_RESTORE, &[register.into()]);
    }
}

impl StackCode for RiscV {
    fn tables(&self) -> (&'static Machine, &'static Stack) {
        (&MACHINE, &STACK)
    }

    fn frame_pointer_depth(&self, w: &Writer) -> i64 {
        variadic_area(w.function, w.layout)
    }

    fn offset(&self, w: &mut Writer, to: PhysReg, from: PhysReg, amount: i64) {
        if fits_immediate(amount) {
            return w.add(inst::ADDI, &[to.into(), from.into(), immediate(amount)]);
        }
        let ((high, low), scratch) = (split_immediate(amount), if to == SP { T6 } else { to });
        w.add(inst::LUI, &[scratch.into(), Operand::imm(high)]);
        if low != 0 {
            w.add(inst::ADDI, &[scratch.into(), scratch.into(), Operand::imm(low)]);
        }
        if from != ZERO {
            w.add(inst::ADD, &[to.into(), from.into(), scratch.into()]);
        }
    }

    fn round_down(&self, w: &mut Writer, register: PhysReg, align: Align) {
        let (mask, bits) = (-(align.bytes() as i64), Operand::imm(align.log2().into()));
        if fits_immediate(mask) {
            w.add(inst::ANDI, &[register.into(), register.into(), immediate(mask)]);
        } else {
            w.add(inst::SRLI, &[T6.into(), register.into(), bits]);
            w.add(inst::SLLI, &[register.into(), T6.into(), bits]);
        }
    }

    fn probe(&self, w: &mut Writer) {
        w.add(inst::SD, &[SP.into(), Operand::imm(0), ZERO.into()]);
    }

    /// No argument is in t1.
    fn probe_in_a_loop(&self, w: &mut Writer, size: i64, interval: i64) {
        self.offset(w, T6, SP, -size);
        w.will_reach(T6, size);
        self.offset(w, T1, ZERO, interval);
        w.add(inst::PROBE, &[T1.into(), T6.into()]);
    }
}

/// The layout keeps the frame small enough for any `offset` inside it.
fn immediate(offset: i64) -> Operand {
    Operand::imm(offset as i32)
}
