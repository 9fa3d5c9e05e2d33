//! Prologues, epilogues, frame addresses and register moves.
//!
//! Below the frame address come the argument registers that the function stores beside its stack
//! arguments; then lr and r11, to which the frame pointer points; then the other core registers,
//! and then d8 and those after it. An offset that an instruction cannot hold is left to
//! `encode/expand.rs`.

use lanewright_frame::{Anchor, Layout, Result, Stack, StackCode, Writer};
use lanewright_mir::opcode::{CFI_DEF_CFA, CFI_OFFSET, IMPLICIT_DEF};
use lanewright_mir::{
    Function, FunctionFlags, InstId, Location, Machine, Opcode, Operand, PhysReg, SlotKind,
    Unsupported,
};
use lanewright_support::{Align, Span};

use crate::operands::{immediate, register_number};
use crate::reg::{D0, LR, Q0, R0, R6, R11, S0, SP};
use crate::{Arm, MACHINE, abi, class, inst};

const STACK: Stack = Stack {
    align: abi::STACK,
    leaf_align: Align::covering(4),
    red_zone: 0,
    short_reach: 256,
    stack_pointer: SP,
    frame_pointer: R11,
    base_pointer: R6,
    scalable_scratch: LR,
};

const LINK: i32 = 1 << 14;
const COUNTER: i32 = 1 << 15;

/// What the prologue puts on the stack, from the top down.
struct Saves {
    argument_bytes: i64,
    /// One bit for each core register.
    core: i32,
    /// How many registers from d8 on.
    doubles: i32,
}

impl Saves {
    fn of(function: &Function, layout: &Layout) -> Self {
        let (registers, slots) = (&MACHINE.registers, function.frame.slots.values());
        let incoming = slots.iter().filter(|slot| slot.kind == SlotKind::Incoming);
        let number = |register: PhysReg| register_number(register.into()) as i32;
        let core =
            layout.saved_in(registers, class::GPR).chain(layout.shape.frame_pointer.then_some(R11));
        let core = core.fold(0, |list, register| list | 1 << number(register));
        // Reaching a slot may take lr, and popping it with other registers saves the return.
        let link = if core != 0 || layout.calls || !slots.is_empty() { LINK } else { 0 };
        let last = layout.saved_in(registers, class::DPR_LOW).next_back();
        Self {
            argument_bytes: incoming.map(|slot| slot.size.fixed).max().unwrap_or(0),
            core: core | link,
            doubles: last.map_or(0, |last| number(last) - 7),
        }
    }

    fn core_bytes(&self) -> i64 {
        4 * i64::from(self.core.count_ones())
    }

    /// Says where each register is, once all are saved.
    fn describe(&self, w: &mut Writer) {
        let core = (0..15).filter(|number| self.core >> number & 1 != 0).map(|it| (R0.0 + it, 4));
        let mut depth = w.depth;
        for (register, size) in (0..self.doubles as u16).map(|it| (D0.0 + 8 + it, 8)).chain(core) {
            w.rule(CFI_OFFSET, PhysReg(register), -depth);
            depth -= size;
        }
    }

    /// The distance from the frame pointer up to the frame address.
    fn frame_pointer_depth(&self) -> i64 {
        self.argument_bytes + 8
    }
}

impl lanewright_frame::Target for Arm {
    fn stack(&self) -> &'static Stack {
        &STACK
    }

    fn lower_copy(&self, function: &mut Function, copy: InstId) {
        // The first register of each kind, and where each operand starts among the s registers.
        let view = |operand: Operand| {
            let register = operand.as_phys().expect("it is allocated");
            let first =
                [Q0, D0, S0, R0].into_iter().find(|first| first.0 <= register.0).unwrap_or(R0);
            (first, register_number(operand) as u16 * if first == S0 { 1 } else { 2 })
        };
        let &[(to, start), (from, source)] = &[0, 1].map(|at| view(function.operands_of(copy)[at]));
        let narrow = if to.0 < from.0 { to } else { from };
        function.insts[copy].opcode = match (to, from) {
            (R0, R0) => inst::COPY,
            (R0, _) => inst::VMOV_R_S,
            (_, R0) => inst::VMOV_S_R,
            _ if start == source => {
                function.insts[copy].operands.len = 1;
                IMPLICIT_DEF
            }
            _ if narrow == S0 => inst::VMOV_S,
            _ if narrow == D0 => inst::VMOV_D,
            _ => inst::VMOV_Q,
        };
        debug_assert!(
            narrow.0 >= D0.0 || to.0.max(from.0) < D0.0,
            "no copy joins an s register to a wider one"
        );
    }

    fn save_area_size(&self, function: &Function, layout: &Layout) -> u64 {
        let saves = Saves::of(function, layout);
        (saves.argument_bytes + saves.core_bytes() + 8 * i64::from(saves.doubles)) as u64
    }

    fn return_opcode(&self) -> Opcode {
        inst::RET
    }

    fn resolve_slots(&self, function: &mut Function, layout: &Layout, uses: &[u32]) -> Result<()> {
        if let Some(interval) =
            function.frame.probe_interval.filter(|&each| immediate(each.into()).is_none())
        {
            return Err(Unsupported::new(format_args!("stack probes every {interval} bytes")));
        }
        let shape = layout.shape;
        let to_frame =
            if shape.frame_pointer { Saves::of(function, layout).frame_pointer_depth() } else { 0 };
        for at in uses.iter().map(|&at| at as usize) {
            let (anchor, offset) = layout.places[function.operands[at].slot()];
            let offset = offset.wrapping_add(function.imm_value(function.operands[at + 1]));
            let (base, offset) = match anchor {
                Anchor::AlignedBottom if shape.dynamic => (R6, offset),
                Anchor::AlignedBottom | Anchor::StackPointer => (SP, offset),
                Anchor::FrameAddress => {
                    let (from_frame, from_stack) =
                        (offset + to_frame, offset + layout.depth as i64);
                    let is_nearer = shape.frame_pointer && from_frame.abs() < from_stack;
                    if is_nearer || shape.dynamic || shape.realign.is_some() {
                        (R11, from_frame)
                    } else {
                        (SP, from_stack)
                    }
                }
            };
            function.operands[at] = base.into();
            function.operands[at + 1] = Operand::imm(offset as i32);
        }
        Ok(())
    }

    fn prologue(&self, function: &mut Function, layout: &Layout, out: &mut Vec<InstId>) {
        let saves = Saves::of(function, layout);
        let w = &mut Writer::at_entry(self, function, layout, out);
        let note = |w: &mut Writer, opcode, number: i64| {
            let has_index = w.function.flags.contains(FunctionFlags::UNWIND_TABLE);
            if has_index && (number != 0 || opcode == inst::UNWIND_SETFP) {
                w.unwind(opcode, &[Operand::imm(number as i32)]);
            }
        };
        note(w, inst::UNWIND_PAD, saves.argument_bytes + i64::from(w.function.frame.tail_room));
        w.take_tail_room();
        w.push(saves.argument_bytes);
        for (row, noted, operand, bytes) in [
            (inst::PUSH, inst::UNWIND_SAVE, saves.core, saves.core_bytes()),
            (inst::VPUSH, inst::UNWIND_VSAVE, saves.doubles, 8 * i64::from(saves.doubles)),
        ] {
            if operand != 0 {
                note(w, noted, operand.into());
                w.add(row, &[Operand::imm(operand)]);
                w.pushed(bytes);
            }
        }
        if w.function.flags.contains(FunctionFlags::DEBUG_FRAME) {
            saves.describe(w);
        }
        if layout.shape.frame_pointer {
            let distance = w.depth - saves.frame_pointer_depth();
            note(w, inst::UNWIND_SETFP, distance);
            self.offset(w, R11, SP, distance);
            w.rule(CFI_DEF_CFA, R11, saves.frame_pointer_depth());
        } else {
            note(w, inst::UNWIND_PAD, layout.depth as i64 - w.depth);
        }
        w.allocate();
    }

    fn epilogue(
        &self,
        function: &mut Function,
        layout: &Layout,
        at: Location,
        out: &mut Vec<InstId>,
    ) {
        let saves = Saves::of(function, layout);
        let w = &mut Writer::in_body(self, function, layout, at, out);
        w.release(layout.save_area as i64);
        for (row, operand) in [(inst::VPOP, saves.doubles), (inst::POP, saves.core)] {
            if operand != 0 {
                w.add(row, &[Operand::imm(operand)]);
            }
            // Nothing may stand between the last pop and a return that it can stand for.
            if row == inst::VPOP && operand != 0 {
                w.pushed(-8 * i64::from(operand));
            }
        }
        w.depth = saves.argument_bytes;
        w.push(-saves.argument_bytes);
    }

    /// Pops the return address straight into the program counter.
    fn finish(&self, function: &mut Function) {
        for position in 0..function.layout.len() {
            let block = function.layout[position];
            if let [.., pop, exit] = function.block(block).insts[..]
                && [pop, exit].map(|id| function.insts[id].opcode) == [inst::POP, inst::RET]
            {
                let list = Operand::imm(function.operands_of(pop)[0].small_imm() ^ LINK ^ COUNTER);
                function.insts[pop].opcode = inst::POP_RET;
                function.insts[pop].operands = Span::push(&mut function.operands, [list]);
                function.block_mut(block).insts.pop();
            }
        }
    }
}

impl StackCode for Arm {
    fn tables(&self) -> (&'static Machine, &'static Stack) {
        (&MACHINE, &STACK)
    }

    fn frame_pointer_depth(&self, w: &Writer) -> i64 {
        Saves::of(w.function, w.layout).frame_pointer_depth()
    }

    /// From another register, the stack pointer could pass above what it must keep.
    fn offset(&self, w: &mut Writer, to: PhysReg, from: PhysReg, amount: i64) {
        let is_direct = to != SP || from == SP || immediate(amount.abs()).is_some();
        let first = if is_direct { to } else { LR };
        w.add(inst::OFFSET, &[first.into(), from.into(), Operand::imm(amount as i32)]);
        if !is_direct {
            w.add(inst::COPY, &[to.into(), first.into()]);
        }
    }

    fn round_down(&self, w: &mut Writer, register: PhysReg, align: Align) {
        w.add(
            inst::CLEAR_LOW,
            &[register.into(), register.into(), Operand::imm(align.log2().into())],
        );
    }

    fn probe(&self, w: &mut Writer) {
        w.add(inst::STR, &[SP.into(), Operand::imm(0), Operand::NONE, R0.into()]);
    }

    fn probe_in_a_loop(&self, w: &mut Writer, size: i64, interval: i64) {
        self.offset(w, LR, SP, -size);
        w.add(inst::PROBE, &immediate(interval).expect("it was tried with the slots"));
    }
}
