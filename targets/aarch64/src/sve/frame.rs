//! Scalable slots.
//!
//! A frame with scalable slots has a frame pointer, so no unwind rule depends on the vector length.

use lanewright_frame::{Layout, Writer};
use lanewright_mir::{Function, FunctionFlags, Opcode, Operand};

use crate::operands::Shift;
use crate::reg::{SP, X16, X29, XZR};
use crate::{MACHINE, inst};

const SCRATCH: Operand = Operand::phys(X16);

/// The bytes of a vector and of a predicate, for each unit of `vscale`.
const VECTOR: i64 = 16;
const PREDICATE: i64 = 2;

/// Adds the instructions for `x16 = base + bytes × vscale`, where `bytes` is even.
fn add_scalable(base: Operand, bytes: i64, mut add: impl FnMut(Opcode, &[Operand])) {
    let (vectors, rest) = (bytes / VECTOR, bytes % VECTOR);
    let mut sum = base;
    if (-32..32).contains(&vectors) {
        if vectors != 0 || rest == 0 {
            add(inst::ADDVL, &[SCRATCH, sum, Operand::imm(vectors as i32)]);
            sum = SCRATCH;
        }
    } else {
        // With one register, the product is made five bits at a time.
        let digit = |place: u32| Operand::imm((vectors / (1 << (5 * place)) % 32) as i32);
        let highest = vectors.unsigned_abs().ilog2() / 5;
        add(inst::RDVL, &[SCRATCH, digit(highest)]);
        for place in (0..highest).rev() {
            add(inst::ADD_X, &[SCRATCH, XZR.into(), SCRATCH, Shift::Left.by(5)]);
            add(inst::ADDVL, &[SCRATCH, SCRATCH, digit(place)]);
        }
        add(inst::ADD_TO_STACK, &[SCRATCH, base, SCRATCH]);
        sum = SCRATCH;
    }
    if rest != 0 {
        add(inst::ADDPL, &[SCRATCH, sum, Operand::imm((rest / PREDICATE) as i32)]);
    }
}

/// Adds `offset` to x16 in steps that need no other register.
fn add_fixed(mut offset: i32, mut add: impl FnMut(Opcode, &[Operand])) {
    while offset != 0 {
        let low = offset % 4096;
        let step = if low != 0 { low } else { offset.clamp(-0xff_f000, 0xff_f000) };
        add(inst::ADDI_X, &[SCRATCH, SCRATCH, Operand::imm(step)]);
        offset -= step;
    }
}

/// Appends the end of a prologue, which makes room for the scalable slots.
pub(crate) fn allocate(w: &mut Writer) {
    let (size, stack) = (w.layout.scalable_size as i64, Operand::phys(SP));
    let is_probed = w.function.frame.probe_interval.is_some();
    if !is_probed && size <= 32 * VECTOR {
        return w.add(inst::ADDVL, &[stack, stack, Operand::imm((-size / VECTOR) as i32)]);
    }
    add_scalable(stack, -size, |opcode, operands| w.add(opcode, operands));
    match is_probed {
        true => w.add(inst::PROBE_ABOVE, &[]),
        false => w.add(inst::MOV_TO_STACK, &[stack, SCRATCH]),
    }
}

/// Completes the addresses of scalable slots, each a position in the operand pool and a depth.
/// `frame_pointer_depth` is the distance from x29 up to the frame address.
pub(crate) fn reach_slots(
    function: &mut Function,
    layout: &Layout,
    frame_pointer_depth: i64,
    addresses: &[(usize, u64)],
) {
    let stack_stays = function.frame.dynamic_align.is_none()
        && layout.shape.realign.is_none()
        && !function.flags.contains(FunctionFlags::EXPOSES_FRAME);
    lanewright_frame::lower_addresses(function, addresses, |function, inst, at, depth, out| {
        let (mut base, mut scalable) = (function.operands[at], -(depth as i64));
        let mut fixed = function.operands[at + 1].small_imm();
        if stack_stays && base.as_phys() == Some(X29) {
            fixed += (layout.depth as i64 - frame_pointer_depth) as i32;
            (base, scalable) = (SP.into(), scalable + layout.scalable_size as i64);
        }
        let units = match inst.opcode {
            inst::Z_LDR | inst::Z_STR if scalable % VECTOR == 0 => Some(scalable / VECTOR),
            inst::P_LDR | inst::P_STR => Some(scalable / PREDICATE),
            _ => None,
        };
        let units = units.filter(|units| (-256..256).contains(units));
        let mut add = |opcode, operands: &[Operand]| {
            out.push(function.add_target_inst(&MACHINE, opcode, inst.location, operands));
        };
        if units.is_none() {
            add_scalable(base, scalable, &mut add);
            add_fixed(fixed, &mut add);
        } else if fixed != 0 {
            add(inst::ADDI_X, &[SCRATCH, base, Operand::imm(fixed)]);
        }
        let base = if units.is_none() || fixed != 0 { SCRATCH } else { base };
        let offset = Operand::imm(units.unwrap_or(0) as i32);
        function.operands[at..at + 2].copy_from_slice(&[base, offset]);
    });
}
