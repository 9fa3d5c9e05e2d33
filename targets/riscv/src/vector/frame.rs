//! Vector registers in frames and in moves.
//!
//! Scalable slots are measured in `vlenb`, so they work even where `vscale` is no whole number.
//! Their addresses are computed in t6 with the help of t5, which such functions reserve.

use lanewright_mir::{Effects, Function, InstId, Location, Opcode, Operand, PhysReg, RegClass};

use super::setting::{BLOCK_BITS, GROUPS, Kept, VectorType};
use crate::operands::{fits_immediate, split_immediate};
use crate::reg::{SP, T5, T6, ZERO};
use crate::{MACHINE, class, inst};

pub(crate) const WHOLE_LOADS: [Opcode; 4] =
    [inst::VL1R_V, inst::VL2R_V, inst::VL4R_V, inst::VL8R_V];
pub(crate) const WHOLE_STORES: [Opcode; 4] =
    [inst::VS1R_V, inst::VS2R_V, inst::VS4R_V, inst::VS8R_V];
const WHOLE_MOVES: [Opcode; 4] = [inst::VMV1R_V, inst::VMV2R_V, inst::VMV4R_V, inst::VMV8R_V];

/// The store and the load for a group of `class`.
pub(crate) fn transfer(class: RegClass) -> (Opcode, Opcode) {
    let size = GROUPS.iter().position(|&group| group == class).unwrap_or(0);
    (WHOLE_STORES[size], WHOLE_LOADS[size])
}

/// The instruction for a copy between these registers, if they are vector registers.
pub(crate) fn move_opcode(operands: &[Operand]) -> Option<Opcode> {
    let registers = &MACHINE.registers;
    let size = |operand: &Operand| {
        let units = registers.units(operand.as_phys()?) & registers.class(class::VR).units;
        units.0.count_ones().checked_ilog2()
    };
    Some(WHOLE_MOVES[size(&operands[0])?.min(size(&operands[1])?) as usize])
}

struct Writer<'a> {
    function: &'a mut Function,
    location: Location,
    out: &'a mut Vec<InstId>,
}

impl Writer<'_> {
    fn add(&mut self, opcode: Opcode, operands: &[Operand]) {
        self.out.push(self.function.add_target_inst(&MACHINE, opcode, self.location, operands));
    }

    /// `to = from - bytes × vscale`, for a whole number of registers.
    fn subtract(&mut self, to: PhysReg, from: Operand, bytes: u64) {
        let (count, [unit, sum]) = (bytes * 8 / u64::from(BLOCK_BITS), [T5, T6].map(Operand::phys));
        self.add(inst::CSRR_VLENB, &[unit]);
        let (mut product, mut shift) = (unit, 0);
        for bit in (0..count.ilog2()).rev() {
            shift += 1;
            let is_set = count >> bit & 1 != 0;
            if is_set || bit == 0 {
                self.add(inst::SLLI, &[sum, product, Operand::imm(shift)]);
                (product, shift) = (sum, 0);
            }
            if is_set {
                self.add(inst::ADD, &[sum, sum, unit]);
            }
        }
        self.add(inst::SUB, &[to.into(), from, product]);
    }

    /// Moves the address at `at` in the operand pool down by `depth × vscale`.
    fn lower_address(&mut self, opcode: Opcode, at: usize, depth: u64) {
        let (base, offset) =
            (self.function.operands[at], self.function.operands[at + 1].small_imm());
        let (address, (high, mut low)) = (Operand::phys(T6), split_immediate(offset.into()));
        self.subtract(T6, base, depth);
        if !fits_immediate(offset.into()) {
            self.add(inst::LUI, &[T5.into(), Operand::imm(high)]);
            self.add(inst::ADD, &[address, address, T5.into()]);
        }
        if low != 0 && (WHOLE_LOADS.contains(&opcode) || WHOLE_STORES.contains(&opcode)) {
            self.add(inst::ADDI, &[address, address, Operand::imm(std::mem::take(&mut low))]);
        }
        self.function.operands[at..at + 2].copy_from_slice(&[address, Operand::imm(low)]);
    }
}

/// Appends the end of a prologue, which makes room for `size × vscale` bytes.
pub(crate) fn allocate(function: &mut Function, size: u64, out: &mut Vec<InstId>) {
    let interval = function.frame.probe_interval;
    let mut writer = Writer { function, location: Location::default(), out };
    let Some(interval) = interval else { return writer.subtract(SP, SP.into(), size) };
    let [step, end, stack] = [T5, T6, SP].map(Operand::phys);
    writer.subtract(T6, stack, size);
    writer.add(inst::LI, &[step, Operand::imm(interval.min(1024) as i32)]);
    writer.add(inst::PROBE_ABOVE, &[step, end]);
    writer.add(inst::MV, &[stack, end]);
    writer.add(inst::SD, &[stack, Operand::imm(0), ZERO.into()]);
}

/// Completes the addresses of scalable slots, each a position in the operand pool and a depth.
pub(crate) fn reach_slots(function: &mut Function, addresses: &[(usize, u64)]) {
    lanewright_frame::lower_addresses(function, addresses, |function, inst, at, depth, out| {
        Writer { function, location: inst.location, out }.lower_address(inst.opcode, at, depth);
    });
}

/// A move of whole registers traps if `vtype` is illegal, as it may be on entry and after a call.
/// Nothing relies on the state where it may be so, and any setting will do there.
pub(crate) fn guard_moves(function: &mut Function) {
    let after = |function: &Function, is_doubtful: bool, id: InstId| match function.insts[id].opcode
    {
        inst::VSETVLI | inst::VSETIVLI => false,
        opcode if WHOLE_MOVES.contains(&opcode) => false,
        opcode => is_doubtful || MACHINE.effects(opcode).contains(Effects::CALL),
    };
    let mut doubtful = vec![false; function.block_count()];
    doubtful[function.layout[0].index()] = true;
    let mut pending = function.layout.clone();
    while let Some(block) = pending.pop() {
        let insts = function.block(block).insts.iter();
        if insts.fold(doubtful[block.index()], |state, &id| after(function, state, id)) {
            let successors = function.block(block).successors.iter();
            pending.extend(
                successors.filter(|next| !std::mem::replace(&mut doubtful[next.index()], true)),
            );
        }
    }
    let any = VectorType { element_bits: 8, ratio: 8, kept: Kept::NOTHING }.encode();
    for position in 0..function.layout.len() {
        let (block, mut insts) = (function.layout[position], Vec::new());
        let mut is_doubtful = doubtful[block.index()];
        for id in std::mem::take(&mut function.block_mut(block).insts) {
            let inst = function.insts[id];
            if is_doubtful && WHOLE_MOVES.contains(&inst.opcode) {
                let mut writer = Writer { function, location: inst.location, out: &mut insts };
                writer.add(inst::VSETIVLI, &[ZERO.into(), Operand::imm(1), any]);
                if let (Some(notes), Some(&guard)) = (&mut function.notes, insts.last()) {
                    let reason = "Makes vtype legal for a move of whole registers, which would trap \
                                  on what the caller or a call may have left.";
                    notes.push((guard, lanewright_mir::Note::Configures(reason.into())));
                }
            }
            is_doubtful = after(function, is_doubtful, id);
            insts.push(id);
        }
        function.block_mut(block).insts = insts;
    }
}
