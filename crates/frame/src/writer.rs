//! The part of a prologue or an epilogue that all targets share: moving the stack pointer, with
//! probes and realignment, while the unwind rules follow it.

use lanewright_mir::opcode::CFI_DEF_CFA;
use lanewright_mir::{
    Function, FunctionFlags, InstId, Location, Machine, Opcode, Operand, PhysReg,
};
use lanewright_support::Align;

use crate::{Layout, Stack};

/// Up to this many probes are written out; more take a loop.
const UNROLLED_PROBES: i64 = 4;

/// The instructions that a [`Writer`] is made of. None of them changes an argument or a result.
pub trait StackCode {
    fn tables(&self) -> (&'static Machine, &'static Stack);

    /// The distance from the frame pointer up to the frame address.
    fn frame_pointer_depth(&self, w: &Writer) -> i64;

    /// `to = from + amount`. The stack pointer changes in one step.
    fn offset(&self, w: &mut Writer, to: PhysReg, from: PhysReg, amount: i64);

    fn round_down(&self, w: &mut Writer, register: PhysReg, align: Align);

    /// Touches the top of the stack.
    fn probe(&self, w: &mut Writer);

    /// Whether the rest of a frame, which is less than an interval, needs a probe too.
    fn probes_rest(&self, _: &Writer) -> bool {
        true
    }

    /// Takes `size` bytes off the stack, and touches it after every `interval` of them.
    fn probe_in_a_loop(&self, w: &mut Writer, size: i64, interval: i64);
}

pub struct Writer<'a> {
    pub function: &'a mut Function,
    pub layout: &'a Layout,
    pub out: &'a mut Vec<InstId>,
    /// How far the stack pointer is below the frame address.
    pub depth: i64,
    code: &'a dyn StackCode,
    machine: &'static Machine,
    stack: &'static Stack,
    location: Location,
}

impl<'a> Writer<'a> {
    /// For a prologue.
    pub fn at_entry(
        code: &'a dyn StackCode,
        function: &'a mut Function,
        layout: &'a Layout,
        out: &'a mut Vec<InstId>,
    ) -> Self {
        Self { depth: 0, ..Self::in_body(code, function, layout, Location::default(), out) }
    }

    /// For a place where the frame is complete.
    pub fn in_body(
        code: &'a dyn StackCode,
        function: &'a mut Function,
        layout: &'a Layout,
        location: Location,
        out: &'a mut Vec<InstId>,
    ) -> Self {
        let (machine, stack) = code.tables();
        Self { function, layout, out, depth: layout.depth as i64, code, machine, stack, location }
    }

    pub fn add(&mut self, opcode: Opcode, operands: &[Operand]) {
        self.out.push(self.function.add_target_inst(self.machine, opcode, self.location, operands));
    }

    /// Appends a change to the unwind rules, if the function has any.
    pub fn unwind(&mut self, opcode: Opcode, operands: &[Operand]) {
        if self.function.flags.intersects(FunctionFlags::UNWIND_TABLE | FunctionFlags::DEBUG_FRAME)
        {
            self.out.push(self.function.add_inst(opcode, self.location, operands));
        }
    }

    /// The layout keeps the frame small enough for any `offset` inside it.
    pub fn rule(&mut self, opcode: Opcode, register: PhysReg, offset: i64) {
        let room = i64::from(self.function.frame.tail_room);
        let offset = if opcode == CFI_DEF_CFA { offset + room } else { offset - room };
        self.unwind(opcode, &[register.into(), Operand::imm(offset as i32)]);
    }

    /// Starts a prologue by making the room that tail calls need.
    pub fn take_tail_room(&mut self) {
        let room = self.function.frame.tail_room;
        if self.lower_stack_pointer(room.into()) {
            self.pushed(0);
        }
    }

    /// Whether the frame address is found from the frame pointer. That holds below the saves.
    fn is_anchored(&self) -> bool {
        self.layout.shape.frame_pointer
    }

    /// Notes that the last instruction took `bytes` more of the stack, at a point where the frame
    /// pointer is not in force.
    pub fn pushed(&mut self, bytes: i64) {
        self.depth += bytes;
        self.rule(CFI_DEF_CFA, self.stack.stack_pointer, self.depth);
    }

    /// The same where a frame pointer, if there is one, is in force.
    pub fn moved(&mut self, bytes: i64) {
        if self.is_anchored() { self.depth += bytes } else { self.pushed(bytes) }
    }

    /// Notes that `register` points `bytes` below the stack pointer, which is about to go there.
    pub fn will_reach(&mut self, register: PhysReg, bytes: i64) {
        if !self.is_anchored() {
            self.rule(CFI_DEF_CFA, register, self.depth + bytes);
        }
    }

    /// Moves the stack pointer down while the frame pointer is not in force.
    pub fn push(&mut self, bytes: i64) {
        if self.lower_stack_pointer(bytes) {
            self.pushed(bytes);
        }
    }

    fn grow(&mut self, bytes: i64) {
        if self.lower_stack_pointer(bytes) {
            self.moved(bytes);
        }
    }

    fn lower_stack_pointer(&mut self, bytes: i64) -> bool {
        let pointer = self.stack.stack_pointer;
        if bytes != 0 {
            self.code.offset(self, pointer, pointer, -bytes);
        }
        bytes != 0
    }

    /// Whether the whole frame has at most `limit` bytes and needs no probe.
    pub fn fits_one_step(&self, limit: i64) -> bool {
        let interval = self.function.frame.probe_interval.map_or(limit, i64::from);
        self.layout.depth as i64 <= limit.min(interval)
    }

    /// Makes the rest of the frame, once the registers are saved and the frame pointer is set.
    pub fn allocate(&mut self) {
        let (shape, pointer) = (self.layout.shape, self.stack.stack_pointer);
        let size = self.layout.depth as i64 - self.depth;
        match (self.function.frame.probe_interval, shape.realign) {
            (None, _) => self.grow(size),
            (Some(interval), None) => self.grow_with_probes(size, interval.into()),
            (Some(interval), Some(align)) => {
                // Realignment may skip this much more, so it is probed and then given back.
                self.grow_with_probes(size + align.bytes() as i64, interval.into());
                self.point_at_depth(pointer, self.layout.depth as i64);
            }
        }
        self.realign(pointer);
        if shape.has_base_pointer() {
            self.code.offset(self, shape.base_pointer(self.stack), pointer, 0);
        }
    }

    /// Brings the stack pointer back up to `depth`, and the frame address back to it.
    pub fn release(&mut self, depth: i64) {
        let (shape, pointer) = (self.layout.shape, self.stack.stack_pointer);
        if shape.dynamic || shape.realign.is_some() {
            self.point_at_depth(pointer, depth);
        } else {
            self.grow(depth - self.depth);
        }
        self.depth = depth;
        if self.is_anchored() {
            self.pushed(0);
        }
    }

    pub fn recover_base_pointer(&mut self) {
        let base_pointer = self.layout.shape.base_pointer(self.stack);
        self.point_at_depth(base_pointer, self.depth);
        self.realign(base_pointer);
    }

    /// Computes, from the frame pointer, the address `depth` bytes below the frame address.
    pub fn point_at_depth(&mut self, register: PhysReg, depth: i64) {
        let amount = self.code.frame_pointer_depth(self) - depth;
        self.code.offset(self, register, self.stack.frame_pointer, amount);
    }

    fn realign(&mut self, register: PhysReg) {
        if let Some(align) = self.layout.shape.realign {
            self.code.round_down(self, register, align);
        }
    }

    fn grow_with_probes(&mut self, size: i64, interval: i64) {
        let (probes, rest) = (size / interval, size % interval);
        if probes > UNROLLED_PROBES {
            self.code.probe_in_a_loop(self, size - rest, interval);
            self.moved(size - rest);
        } else {
            for _ in 0..probes {
                self.grow(interval);
                self.code.probe(self);
            }
        }
        self.grow(rest);
        if rest > 0 && self.code.probes_rest(self) {
            self.code.probe(self);
        }
    }
}
