//! Prologues, epilogues, frame addresses and register moves.
//!
//! Below the return address come `%rbp`, if it is the frame pointer, the pushed registers, and the
//! vector registers that `preserve_all` keeps. The unwind rules are exact at every instruction.

use lanewright_frame::{Anchor, Layout, Result, Stack};
use lanewright_mir::opcode::{CFI_DEF_CFA, CFI_OFFSET};
use lanewright_mir::{
    Features, Function, FunctionFlags, InstId, Location, Opcode, Operand, PhysReg, RegClass,
    UnitSet, Unsupported,
};
use lanewright_support::Align;

use crate::forms::for_features;
use crate::operands::vector_bits;
use crate::reg::{K0, K7, R11, RAX, RBP, RBX, RSP};
use crate::{MACHINE, X86, class, feature, inst, upper_halves};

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
/// Up to this many probes are written out; more take a loop.
const UNROLLED_PROBES: i64 = 4;
const NOT_EQUAL: i32 = 5;

fn saved_in(layout: &Layout, class: RegClass) -> impl DoubleEndedIterator<Item = PhysReg> {
    let (registers, saved) = (&MACHINE.registers, layout.saved);
    let any = saved.meets(registers.class(class).units);
    let candidates = if any { registers.registers_of(class) } else { &[] };
    candidates.iter().copied().filter(move |&register| registers.units(register).meets(saved))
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
        Anchor::AlignedBottom if shape.dynamic => (RBX, offset),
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

    fn results(&self, function: &Function, returning: InstId) -> UnitSet {
        if !matches!(function.insts[returning].opcode, inst::RET | inst::RETI) {
            return UnitSet::EMPTY;
        }
        let registers =
            function.operands_of(returning).iter().filter_map(|operand| operand.as_phys());
        registers.fold(UnitSet::EMPTY, |units, register| units | MACHINE.registers.units(register))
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
        Writer { function, layout, location: Location::default(), out, depth: 8 }.prologue();
    }

    fn epilogue(
        &self,
        function: &mut Function,
        layout: &Layout,
        at: Location,
        out: &mut Vec<InstId>,
    ) {
        Writer { function, layout, location: at, out, depth: layout.depth as i64 }.epilogue();
    }

    fn recover_base_pointer(
        &self,
        function: &mut Function,
        layout: &Layout,
        at: Location,
        out: &mut Vec<InstId>,
    ) {
        let mut writer = Writer { function, layout, location: at, out, depth: layout.depth as i64 };
        writer.lea(RBX, RBP, FRAME_RECORD - writer.depth);
        writer.realign(RBX);
    }

    fn finish(&self, function: &mut Function) {
        upper_halves::clear(function);
    }
}

struct Writer<'a> {
    function: &'a mut Function,
    layout: &'a Layout,
    location: Location,
    out: &'a mut Vec<InstId>,
    /// How far the stack pointer is below the frame address.
    depth: i64,
}

impl Writer<'_> {
    fn prologue(&mut self) {
        let (layout, shape) = (self.layout, self.layout.shape);
        if shape.frame_pointer {
            self.add(inst::PUSH64R, &[RBP.into()]);
            self.depth += 8;
            self.rule(CFI_DEF_CFA, RSP, self.depth);
            self.rule(CFI_OFFSET, RBP, -self.depth);
            self.add(inst::MOV64RR, &[RBP.into(), RSP.into()]);
            self.rule(CFI_DEF_CFA, RBP, FRAME_RECORD);
        }
        for register in saved_in(layout, class::GR64) {
            self.add(inst::PUSH64R, &[register.into()]);
            self.moved(8);
            self.rule(CFI_OFFSET, register, -self.depth);
        }
        let pushed = self.depth;
        let size = layout.depth as i64 - pushed;
        match (self.function.frame.probe_interval, shape.realign) {
            (None, _) => self.grow(size),
            (Some(interval), None) => self.grow_with_probes(size, interval.into()),
            (Some(interval), Some(align)) => {
                // Realignment may skip this much more, so it is probed and then given back.
                self.grow_with_probes(size + align.bytes() as i64, interval.into());
                self.lea(RSP, RBP, FRAME_RECORD - layout.depth as i64);
            }
        }
        self.realign(RSP);
        if shape.has_base_pointer() {
            self.add(inst::MOV64RR, &[RBX.into(), RSP.into()]);
        }
        for (register, offset) in vector_saves(layout, self.function.features, pushed) {
            let (base, displacement) = address(layout, Anchor::FrameAddress, offset);
            let [base, index, scale, displacement] = memory(base, displacement);
            self.add(
                self.whole(inst::MOVUPSMR),
                &[base, index, scale, displacement, register.into()],
            );
            self.rule(CFI_OFFSET, register, offset);
        }
    }

    fn epilogue(&mut self) {
        let (layout, shape) = (self.layout, self.layout.shape);
        let pushed = pushed_depth(layout);
        for (register, offset) in vector_saves(layout, self.function.features, pushed) {
            let (base, displacement) = address(layout, Anchor::FrameAddress, offset);
            let [base, index, scale, displacement] = memory(base, displacement);
            self.add(
                self.whole(inst::MOVUPSRM),
                &[register.into(), base, index, scale, displacement],
            );
        }
        let is_unknown = shape.dynamic || shape.realign.is_some();
        if shape.frame_pointer && pushed == FRAME_RECORD && (is_unknown || self.depth > pushed) {
            self.add(inst::LEAVE, &[]);
            return self.rule(CFI_DEF_CFA, RSP, 8);
        }
        if is_unknown {
            self.lea(RSP, RBP, FRAME_RECORD - pushed);
        } else if self.depth > pushed {
            self.update(inst::ADD64RI, RSP, self.depth - pushed);
            self.moved(pushed - self.depth);
        }
        for register in saved_in(layout, class::GR64).rev() {
            self.add(inst::POP64R, &[register.into()]);
            self.moved(-8);
        }
        if shape.frame_pointer {
            self.add(inst::POP64R, &[RBP.into()]);
            self.rule(CFI_DEF_CFA, RSP, 8);
        }
    }

    /// The form of a move that saves or restores a vector register.
    fn whole(&self, base: Opcode) -> Opcode {
        for_features(base, saved_bits(self.function.features), self.function.features)
    }

    fn grow(&mut self, size: i64) {
        match size {
            0 => return,
            // One byte of code instead of four. The value does not matter.
            8 if self.layout.red_zone == 0 => self.add(inst::PUSH64R, &[RAX.into()]),
            _ => self.update(inst::SUB64RI, RSP, size),
        }
        self.moved(size);
    }

    /// Touches the stack every `interval` bytes. The next call's push touches what is left over.
    fn grow_with_probes(&mut self, size: i64, interval: i64) {
        let (probes, rest) = (size / interval, size % interval);
        if probes <= UNROLLED_PROBES {
            for _ in 0..probes {
                self.grow(interval);
                self.probe();
            }
        } else {
            self.probe_in_a_loop(probes * interval, interval);
        }
        self.grow(rest);
        // A dynamic allocation counts its own intervals from the stack pointer.
        if rest > 0 && self.layout.shape.dynamic {
            self.probe();
        }
    }

    fn probe_in_a_loop(&mut self, size: i64, interval: i64) {
        let body = self.function.layout[0];
        let (entry, again) = (self.function.add_block(), self.function.add_block());
        self.function.layout.splice(..0, [entry, again]);
        for (from, to) in [(entry, again), (again, again), (again, body)] {
            self.function.add_edge(from, to);
        }
        // No convention passes an argument in %r11 or promises to keep it.
        self.lea(R11, RSP, -size);
        if !self.layout.shape.frame_pointer {
            self.rule(CFI_DEF_CFA, R11, self.depth + size);
        }
        self.add(inst::JMP, &[again.into()]);
        self.function.block_mut(entry).insts.append(self.out);

        self.update(inst::SUB64RI, RSP, interval);
        self.probe();
        self.add(inst::CMP64RR, &[RSP.into(), R11.into()]);
        self.add(inst::JCC, &[again.into(), Operand::imm(NOT_EQUAL)]);
        self.add(inst::JMP, &[body.into()]);
        self.function.block_mut(again).insts.append(self.out);
        self.moved(size);
    }

    fn probe(&mut self) {
        let [base, index, scale, displacement] = memory(RSP, 0);
        self.add(inst::MOV64MI, &[base, index, scale, displacement, Operand::imm(0)]);
    }

    fn realign(&mut self, register: PhysReg) {
        if let Some(align) = self.layout.shape.realign {
            self.update(inst::AND64RI, register, -(align.bytes() as i64));
        }
    }

    /// Notes that the last instruction took `bytes` more of the stack.
    fn moved(&mut self, bytes: i64) {
        self.depth += bytes;
        if !self.layout.shape.frame_pointer {
            self.rule(CFI_DEF_CFA, RSP, self.depth);
        }
    }

    fn rule(&mut self, opcode: Opcode, register: PhysReg, offset: i64) {
        if self.function.flags.contains(FunctionFlags::UNWIND_TABLE) {
            let operands = [register.into(), Operand::imm(offset as i32)];
            self.out.push(self.function.add_inst(opcode, self.location, &operands));
        }
    }

    fn lea(&mut self, to: PhysReg, base: PhysReg, displacement: i64) {
        let [base, index, scale, displacement] = memory(base, displacement);
        self.add(inst::LEA64RM, &[to.into(), base, index, scale, displacement]);
    }

    fn update(&mut self, opcode: Opcode, register: PhysReg, value: i64) {
        self.add(opcode, &[register.into(), register.into(), Operand::imm(value as i32)]);
    }

    fn add(&mut self, opcode: Opcode, operands: &[Operand]) {
        self.out.push(self.function.add_target_inst(&MACHINE, opcode, self.location, operands));
    }
}

/// The layout keeps the frame small enough for any `displacement` inside it.
fn memory(base: PhysReg, displacement: i64) -> [Operand; 4] {
    [base.into(), Operand::NONE, Operand::imm(1), Operand::imm(displacement as i32)]
}
