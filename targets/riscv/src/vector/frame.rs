//! Scalable slots.
//!
//! They are measured in `vlenb`, so they work even where `vscale` is no whole number.
//! Their addresses are computed in t6 with the help of t5, which such functions reserve.

use lanewright_mir::{Function, InstId, Location, Opcode, Operand, PhysReg};

use super::moves::{WHOLE_LOADS, WHOLE_STORES};
use super::setting::BLOCK_BITS;
use crate::operands::{fits_immediate, split_immediate};
use crate::reg::{SP, T5, T6, ZERO};
use crate::{MACHINE, inst};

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
