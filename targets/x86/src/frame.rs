//! Prologues, epilogues, frame addresses and register moves.
//!
//! Below the return address come `%rbp`, if it is the frame pointer, the pushed registers, and the
//! vector registers that `preserve_all` keeps. The unwind rules are exact at every instruction.

use lanewright_frame::{Anchor, Layout, Result, Stack, StackCode, Writer};
use lanewright_mir::opcode::{CFI_DEF_CFA, CFI_OFFSET};
use lanewright_mir::{
    CallingConv, Features, Function, InstId, Location, Machine, Opcode, Operand, PhysReg, RegClass,
    Unsupported,
};
use lanewright_support::{Align, Span};

use crate::forms::for_features;
use crate::operands::vector_bits;
use crate::reg::{K0, K7, R15, RAX, RBP, RBX, RIP, RSP};
use crate::{MACHINE, X86, abi, class, feature, inst, protection, upper_halves};

const STACK: Stack = Stack {
    align: Align::from_log2(4),
    leaf_align: Align::from_log2(3),
    red_zone: 128,
    short_reach: 128,
    stack_pointer: RSP,
    frame_pointer: RBP,
    scalable_scratch: PhysReg::NONE,
    base_pointer: RBX,
};

/// The distance from the frame pointer up to the frame address.
const FRAME_RECORD: i64 = 16;
const NOT_EQUAL: i32 = 5;

fn saved_in(layout: &Layout, class: RegClass) -> impl DoubleEndedIterator<Item = PhysReg> + use<> {
    layout.saved_in(&MACHINE.registers, class)
}

/// The depth of the stack pointer after the pushes.
fn pushed_depth(layout: &Layout) -> i64 {
    8 * (1 + i64::from(layout.shape.frame_pointer) + saved_in(layout, class::GR64).count() as i64)
}

/// How much of a vector register is saved: all that the function can disturb.
fn saved_bits(features: Features) -> u32 {
    128 << (u32::from(features.has(feature::AVX)) + u32::from(features.has(feature::AVX512F)))
}

/// Each saved vector register with its offset from the frame address.
fn vector_saves(
    layout: &Layout,
    features: Features,
    pushed_depth: i64,
) -> impl Iterator<Item = (PhysReg, i64)> {
    let top = STACK.align.round_up(pushed_depth as u64) as i64;
    let size = i64::from(saved_bits(features) / 8);
    saved_in(layout, class::VR128).zip((1..).map(move |count| -top - size * count))
}

/// The base register and the displacement with the shortest encoding.
#[inline]
fn address(layout: &Layout, anchor: Anchor, offset: i64) -> (PhysReg, i64) {
    let shape = layout.shape;
    match anchor {
        Anchor::AlignedBottom if shape.dynamic => (shape.base_pointer(&STACK), offset),
        Anchor::AlignedBottom | Anchor::StackPointer => (RSP, offset),
        Anchor::FrameAddress => {
            let (from_frame, from_stack) = (offset + FRAME_RECORD, offset + layout.depth as i64);
            let is_short = |displacement| i8::try_from(displacement).is_ok();
            let stack_is_fixed = !shape.dynamic && shape.realign.is_none();
            let stack_is_nearer = stack_is_fixed && !is_short(from_frame) && is_short(from_stack);
            if !shape.frame_pointer || stack_is_nearer {
                (RSP, from_stack)
            } else {
                (RBP, from_frame)
            }
        }
    }
}

impl lanewright_frame::Target for X86 {
    fn stack(&self) -> &'static Stack {
        &STACK
    }

    /// `cmpxchg16b` and `cpuid` need `%rbx`.
    fn other_base_pointer(&self) -> Option<PhysReg> {
        Some(R15)
    }

    fn lower_copy(&self, function: &mut Function, copy: InstId) {
        let registers = &MACHINE.registers;
        let register = |index: usize| {
            function.operands_of(copy)[index].as_phys().expect("copies are allocated")
        };
        let (to, from) = (register(0), register(1));
        let is_mask = |register: PhysReg| (K0.0..=K7.0).contains(&register.0);
        let is_wide =
            |register| register == RSP || registers.registers_of(class::GR64).contains(&register);
        let vector = |base, bits| for_features(base, bits, function.features);
        function.insts[copy].opcode = match (vector_bits(to), vector_bits(from)) {
            (0, 0) => match (is_mask(to), is_mask(from)) {
                (true, true) => inst::KMOVQKK,
                (true, false) => inst::KMOVQKR,
                (false, true) => inst::KMOVQRK,
                (false, false) if is_wide(to) || is_wide(from) => inst::MOV64RR,
                (false, false) => inst::MOV32RR,
            },
            (_, 0) => vector(inst::MOVQXR, 128),
            (0, _) => vector(inst::MOVQRX, 128),
            (to, from) => vector(inst::MOVAPSRR, to.min(from)),
        };
    }

    fn fold_spill(&self, function: &mut Function, inst: InstId) -> bool {
        crate::spill::fold(function, inst).is_some()
    }

    fn save_area_size(&self, function: &Function, layout: &Layout) -> u64 {
        let pushed = pushed_depth(layout);
        let lowest = vector_saves(layout, function.features, pushed).last();
        lowest.map_or(pushed, |(_, offset)| -offset) as u64
    }

    fn return_opcode(&self) -> Opcode {
        inst::RET
    }

    fn resolve_slots(&self, function: &mut Function, layout: &Layout, uses: &[u32]) -> Result<()> {
        for at in uses.iter().map(|&at| at as usize) {
            let (anchor, offset) = layout.places[function.operands[at].slot()];
            let offset = offset.wrapping_add(function.imm_value(function.operands[at + 3]));
            let (base, displacement) = address(layout, anchor, offset);
            let displacement = i32::try_from(displacement)
                .map_err(|_| Unsupported::new("an address 2 GiB or more from the stack frame"))?;
            function.operands[at] = base.into();
            function.operands[at + 3] = Operand::imm(displacement);
        }
        Ok(())
    }

    fn prologue(&self, function: &mut Function, layout: &Layout, out: &mut Vec<InstId>) {
        prologue(&mut Writer::at_entry(self, function, layout, out));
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

    fn pop_arguments(&self, w: &mut Writer, exit: InstId, bytes: i64) -> Result<()> {
        if w.function.insts[exit].opcode == inst::RET && bytes <= u16::MAX.into() {
            let results = w.function.operands_of(exit).to_vec();
            let operands = [Operand::imm(bytes as i32)].into_iter().chain(results);
            w.function.insts[exit].operands = Span::push(&mut w.function.operands, operands);
            w.function.insts[exit].opcode = inst::RETI;
        } else if bytes > 0 {
            // The address is that after the pop.
            w.add(inst::POP64M, &memory(RSP, bytes - 8));
            w.pushed(0);
            w.rule(CFI_OFFSET, RIP, bytes - 8);
            update(w, inst::ADD64RI, RSP, bytes - 8);
            w.pushed(8 - bytes);
        }
        Ok(())
    }

    fn finish(&self, function: &mut Function) {
        upper_halves::clear(function);
        if function.features.has(feature::GUARD_BRANCHES) {
            protection::guard_branches(function);
        }
    }
}

fn prologue(w: &mut Writer) {
    let layout = w.layout;
    w.depth = 8;
    let room = i64::from(w.function.frame.tail_room);
    if room > 0 {
        // The return address moves down to where the longest tail call needs it.
        update(w, inst::SUB64RI, RSP, room - 8);
        w.rule(CFI_DEF_CFA, RSP, 0);
        w.add(inst::PUSH64M, &memory(RSP, room - 8));
        w.pushed(0);
        w.rule(CFI_OFFSET, RIP, -8);
    }
    if layout.shape.frame_pointer {
        w.add(inst::PUSH64R, &[RBP.into()]);
        w.pushed(8);
        w.rule(CFI_OFFSET, RBP, -w.depth);
        w.add(inst::MOV64RR, &[RBP.into(), RSP.into()]);
        w.rule(CFI_DEF_CFA, RBP, FRAME_RECORD);
    }
    for register in saved_in(layout, class::GR64) {
        w.add(inst::PUSH64R, &[register.into()]);
        w.moved(8);
        w.rule(CFI_OFFSET, register, -w.depth);
    }
    let pushed = w.depth;
    w.allocate();
    for (register, offset) in vector_saves(layout, w.function.features, pushed) {
        let (base, displacement) = address(layout, Anchor::FrameAddress, offset);
        let [base, index, scale, displacement] = memory(base, displacement);
        w.add(whole(w, inst::MOVUPSMR), &[base, index, scale, displacement, register.into()]);
        w.rule(CFI_OFFSET, register, offset);
    }
}

fn epilogue(w: &mut Writer) {
    let (layout, shape) = (w.layout, w.layout.shape);
    let pushed = pushed_depth(layout);
    for (register, offset) in vector_saves(layout, w.function.features, pushed) {
        let (base, displacement) = address(layout, Anchor::FrameAddress, offset);
        let [base, index, scale, displacement] = memory(base, displacement);
        w.add(whole(w, inst::MOVUPSRM), &[register.into(), base, index, scale, displacement]);
    }
    let is_unknown = shape.dynamic || shape.realign.is_some();
    if shape.frame_pointer && pushed == FRAME_RECORD && (is_unknown || w.depth > pushed) {
        w.add(inst::LEAVE, &[]);
        return w.rule(CFI_DEF_CFA, RSP, 8);
    }
    if is_unknown {
        w.point_at_depth(RSP, pushed);
    } else if w.depth > pushed {
        update(w, inst::ADD64RI, RSP, w.depth - pushed);
        w.moved(pushed - w.depth);
    }
    for register in saved_in(layout, class::GR64).rev() {
        w.add(inst::POP64R, &[register.into()]);
        w.moved(-8);
    }
    if shape.frame_pointer {
        w.add(inst::POP64R, &[RBP.into()]);
        w.rule(CFI_DEF_CFA, RSP, 8);
    }
}

/// The form of a move that saves or restores a vector register.
fn whole(w: &Writer, base: Opcode) -> Opcode {
    for_features(base, saved_bits(w.function.features), w.function.features)
}

fn update(w: &mut Writer, opcode: Opcode, register: PhysReg, value: i64) {
    w.add(opcode, &[register.into(), register.into(), Operand::imm(value as i32)]);
}

impl StackCode for X86 {
    fn tables(&self) -> (&'static Machine, &'static Stack) {
        (&MACHINE, &STACK)
    }

    fn frame_pointer_depth(&self, _: &Writer) -> i64 {
        FRAME_RECORD
    }

    fn offset(&self, w: &mut Writer, to: PhysReg, from: PhysReg, amount: i64) {
        match (to, from, amount) {
            // One byte of code instead of four. The value does not matter.
            (RSP, RSP, -8) if w.layout.red_zone == 0 => w.add(inst::PUSH64R, &[RAX.into()]),
            (RSP, RSP, _) => update(w, inst::SUB64RI, RSP, -amount),
            (_, RSP, 0) => w.add(inst::MOV64RR, &[to.into(), RSP.into()]),
            _ => {
                let [base, index, scale, displacement] = memory(from, amount);
                w.add(inst::LEA64RM, &[to.into(), base, index, scale, displacement]);
            }
        }
    }

    fn round_down(&self, w: &mut Writer, register: PhysReg, align: Align) {
        update(w, inst::AND64RI, register, -(align.bytes() as i64));
    }

    fn probe(&self, w: &mut Writer) {
        let [base, index, scale, displacement] = memory(RSP, 0);
        w.add(inst::MOV64MI, &[base, index, scale, displacement, Operand::imm(0)]);
    }

    /// The next call's push touches it, but a dynamic allocation counts its own intervals from
    /// the stack pointer.
    fn probes_rest(&self, w: &Writer) -> bool {
        w.layout.shape.dynamic
    }

    fn probe_in_a_loop(&self, w: &mut Writer, size: i64, interval: i64) {
        let body = w.function.layout[0];
        let (entry, again) = (w.function.add_block(), w.function.add_block());
        w.function.layout.splice(..0, [entry, again]);
        for (from, to) in [(entry, again), (again, again), (again, body)] {
            w.function.add_edge(from, to);
        }
        let end = match w.function.convention {
            // Its usual scratch register may hold the static chain.
            CallingConv::PreserveNone => RBX,
            other => abi::scratch_register(other),
        };
        self.offset(w, end, RSP, -size);
        w.will_reach(end, size);
        w.add(inst::JMP, &[again.into()]);
        w.function.block_mut(entry).insts.append(w.out);

        update(w, inst::SUB64RI, RSP, interval);
        self.probe(w);
        w.add(inst::CMP64RR, &[RSP.into(), end.into()]);
        w.add(inst::JCC, &[again.into(), Operand::imm(NOT_EQUAL)]);
        w.add(inst::JMP, &[body.into()]);
        w.function.block_mut(again).insts.append(w.out);
    }
}

/// The layout keeps the frame small enough for any `displacement` inside it.
fn memory(base: PhysReg, displacement: i64) -> [Operand; 4] {
    [base.into(), Operand::NONE, Operand::imm(1), Operand::imm(displacement as i32)]
}
