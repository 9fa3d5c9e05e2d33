//! The look ahead: next uses, intervals, hints, and which copies need no register of their own.
//!
//! Uses are chained in exactly the order in which the sweep meets them.

use lanewright_mir::opcode::{COPY, IMPLICIT_DEF, PHI};
use lanewright_mir::{
    BlockId, Effects, Function, InstId, Machine, Operand, OperandKind, PhysReg, RegClass, Role,
    SlotId, SlotKind, UnitSet, VirtReg,
};

use super::{Allocator, BlockState, NEVER, Source, Value};

/// Where the look ahead is.
#[derive(Clone, Copy)]
struct Cursor {
    position: u32,
    last_call: u32,
    /// The start of the latest loop, where every register was forgotten.
    last_loop: u32,
}

impl Value {
    pub(super) fn new(root: VirtReg, class: RegClass) -> Self {
        Self {
            root,
            next_use: NEVER,
            last_operand: NEVER,
            idle_since: 0,
            start: 0,
            end: 0,
            slot: SlotId::NONE,
            heir: VirtReg::NONE,
            hint: PhysReg::NONE,
            register: PhysReg::NONE,
            class,
            source: Source::Slot,
            crosses_call: false,
            stored: false,
        }
    }

    pub(super) fn is_used(&self) -> bool {
        self.last_operand != NEVER
    }
}

fn is_unconstrained(operand: Operand) -> bool {
    operand.kind == OperandKind::Virt
        && operand.pin().is_none()
        && (operand.role - Role::DEF).is_empty()
}

/// Whether a copy is between two virtual registers that may be anywhere.
pub(super) fn is_plain_copy(operands: &[Operand]) -> bool {
    matches!(*operands, [to, from] if is_unconstrained(to) && is_unconstrained(from))
}

impl Allocator {
    #[inline(never)]
    pub(super) fn analyse(&mut self, function: &Function, machine: &Machine) {
        self.values.clear();
        let registers = function.registers.iter();
        self.values.extend(registers.map(|(register, info)| Value::new(register, info.class)));
        if self.next_uses.len() < function.operands.len() {
            self.next_uses.resize(function.operands.len(), NEVER);
        }
        (self.call_clobbers, self.crossings) = (UnitSet::EMPTY, 0);
        self.number_blocks(function, machine);
        self.collect_phis(function);

        self.open_loops.clear();
        let mut cursor = Cursor { position: 0, last_call: 0, last_loop: 0 };
        for rank in 0..self.order.blocks.len() {
            let id = self.order.blocks[rank];
            let start = self.blocks[id].start;
            while self.open_loops.pop_if(|open| open.1 < start).is_some() {}
            if let Some(last) = self.order.loop_ends[rank].some() {
                self.open_loops.push((start, self.blocks[last].end));
                cursor.last_loop = start;
            }
            self.analyse_block(function, machine, id, &mut cursor);
        }
        self.choose_carriers(function);
    }

    fn number_blocks(&mut self, function: &Function, machine: &Machine) {
        self.blocks.reset(function.block_count(), BlockState::default());
        let (mut start, mut loop_end) = (1, 0);
        for (rank, &id) in self.order.blocks.iter().enumerate() {
            if let Some(last) = self.order.loop_ends[rank].some() {
                loop_end = loop_end.max(self.order.rank[last] as usize + 1);
            }
            let insts = &function.block(id).insts;
            let first_terminator = function.first_terminator(id, machine);
            let names_a_block = |&inst: &InstId| {
                function.operands_of(inst).iter().any(|each| each.kind == OperandKind::Block)
            };
            let phis = insts.iter().take_while(|&&inst| function.insts[inst].opcode == PHI);
            let block = &mut self.blocks[id];
            block.start = start;
            block.exit = start + 1 + first_terminator as u32;
            block.end = start + 1 + insts.len() as u32;
            block.in_loop = rank < loop_end;
            block.names_successors = insts[first_terminator..].iter().all(names_a_block);
            block.phi_count = phis.count() as u32;
            block.first_input = NEVER;
            start = block.end + 1;
        }
        let mut horizon = NEVER;
        for (rank, &id) in self.order.blocks.iter().enumerate().rev() {
            let block = &mut self.blocks[id];
            let leaves = function.block(id).successors.is_empty();
            block.horizon = if leaves { block.end } else { horizon };
            if self.order.loop_ends[rank] != BlockId::NONE {
                horizon = block.start;
            }
        }
    }

    #[inline(never)]
    fn analyse_block(
        &mut self,
        function: &Function,
        machine: &Machine,
        id: BlockId,
        cursor: &mut Cursor,
    ) {
        let BlockState { start, exit, end, phi_count, .. } = self.blocks[id];
        let block = function.block(id);
        cursor.position = start;
        for &phi in &block.insts[..phi_count as usize] {
            if block.predecessors.len() == 1 {
                self.analyse_copy(function, phi, *cursor);
            } else {
                self.note_definition(function.operands_of(phi)[0].virt(), start);
            }
        }
        cursor.position += phi_count;
        for &inst in &block.insts[phi_count as usize..] {
            cursor.position += 1;
            if cursor.position == exit {
                self.analyse_inputs(function, id, false, *cursor);
            }
            self.analyse_inst(function, machine, inst, cursor);
        }
        cursor.position = end;
        self.analyse_inputs(function, id, true, *cursor);
    }

    #[inline]
    fn analyse_inst(
        &mut self,
        function: &Function,
        machine: &Machine,
        id: InstId,
        cursor: &mut Cursor,
    ) {
        let inst = &function.insts[id];
        let operands = inst.operands.of(&function.operands);
        if inst.opcode == COPY && is_plain_copy(operands) {
            return self.analyse_copy(function, id, *cursor);
        }
        let effects = machine.effects(inst.opcode);
        let mut tied_defs =
            operands.iter().filter(|each| each.role.contains(Role::DEF | Role::TIED));
        for (index, &operand) in (inst.operands.start..).zip(operands) {
            let Some(register) = operand.as_virt() else {
                if operand.kind == OperandKind::Clobbers && effects.contains(Effects::CALL) {
                    self.call_clobbers |= machine.registers.unit_set(operand.unit_set());
                }
                continue;
            };
            if operand.is_def() {
                self.note_definition(register, cursor.position);
                if inst.opcode == IMPLICIT_DEF {
                    self.values[register].source = Source::Undefined;
                } else if effects.contains(Effects::REMATERIALIZABLE)
                    && index == inst.operands.start
                    && is_unconstrained(operand)
                    && operands[1..].iter().all(|&other| is_invariant(function, other))
                {
                    self.values[register].source = Source::Recomputed;
                }
                continue;
            }
            let value = self.note_use(register, index, *cursor);
            if let Some(pin) = operand.pin()
                && value.hint == PhysReg::NONE
                && !value.crosses_call
            {
                value.hint = pin;
            }
            if operand.role.contains(Role::TIED)
                && let Some(heir) = tied_defs.next().and_then(|def| def.as_virt())
                && value.heir == VirtReg::NONE
            {
                value.heir = heir;
            }
        }
        if effects.contains(Effects::CALL) {
            cursor.last_call = cursor.position;
        }
    }

    /// A copy of an undefined value is a value of its own, because all its uses must agree.
    fn analyse_copy(&mut self, function: &Function, inst: InstId, cursor: Cursor) {
        let operands = function.operands_of(inst);
        let (result, source) = (operands[0].virt(), operands[1].virt());
        let root = self.values[source].root;
        if self.values[root].source != Source::Undefined
            && self.classes.same_family(self.values[result].class, self.values[root].class)
        {
            self.values[result].root = root;
            return;
        }
        self.note_use(source, function.insts[inst].operands.start + 1, cursor).heir = result;
        self.note_definition(result, cursor.position);
    }

    fn analyse_inputs(&mut self, function: &Function, id: BlockId, in_registers: bool, at: Cursor) {
        let mut link = self.blocks[id].first_input;
        while let Some(&input) = self.inputs.get(link as usize) {
            let phi = self.phis[input.phi as usize];
            if phi.is_in_register() == in_registers {
                let source = function.operands[input.operand as usize].virt();
                let value = self.note_use(source, input.operand, at);
                if in_registers {
                    value.heir = phi.value;
                }
            }
            link = input.next;
        }
    }

    #[inline]
    fn note_definition(&mut self, register: VirtReg, position: u32) {
        let value = &mut self.values[register];
        (value.start, value.end, value.idle_since) = (position, position, position + 1);
    }

    #[inline]
    fn note_use(&mut self, register: VirtReg, operand: u32, cursor: Cursor) -> &mut Value {
        let root = self.values[register].root;
        let value = &mut self.values[root];
        match self.next_uses.get_mut(value.last_operand as usize) {
            Some(previous) => *previous = cursor.position,
            None => value.next_use = cursor.position,
        }
        self.next_uses[operand as usize] = NEVER;
        value.last_operand = operand;
        if value.idle_since <= cursor.last_call
            && value.idle_since >= cursor.last_loop
            && value.source == Source::Slot
            && !value.crosses_call
        {
            value.crosses_call = true;
            self.crossings += 1;
        }
        value.idle_since = cursor.position;
        value.end = value.end.max(cursor.position);
        if self.open_loops.last().is_some_and(|innermost| innermost.0 > value.start) {
            let outermost = self.open_loops.partition_point(|open| open.0 <= value.start);
            value.end = value.end.max(self.open_loops[outermost].1);
        }
        value
    }
}

/// The start of the dynamic area moves with each allocation.
fn is_invariant(function: &Function, operand: Operand) -> bool {
    match operand.kind {
        OperandKind::Virt => false,
        OperandKind::Slot => function.frame.slots[operand.slot()].kind != SlotKind::Dynamic,
        _ => true,
    }
}
