//! The last step for a vector instruction: its encoding, and a load folded into it.
//!
//! Rules and the legalizer name an operation once, by its SSE row. Here it becomes the VEX or EVEX
//! twin for the width of its operands, so nothing before has to tell the three apart.

use lanewright_isel::select::Selector;
use lanewright_mir::opcode::*;
use lanewright_mir::{InstId, MemAccess, Operand, VirtReg};
use smallvec::SmallVec;

use super::address::{Address, address, is_absolute_and_far};
use super::constant::pool;
use crate::forms::{MemoryForm, for_features, memory_form};
use crate::inst::*;
use crate::{MACHINE, feature};

pub(crate) fn refine(s: &mut Selector, inst: InstId) -> InstId {
    let (written, function) = (s.opcode(inst), &s.b.function);
    let registers = function.operands_of(inst).iter().filter_map(|operand| operand.as_virt());
    let bits = registers.map(|register| function.type_of(register).min_bits()).max().unwrap_or(0);
    // AVX has logic on 256 bits only under the floating-point names.
    let base = match written {
        _ if bits < 256 || s.has(feature::AVX2) => written,
        PANDRR => ANDPSRR,
        PANDNRR => ANDNPSRR,
        PORRR => ORPSRR,
        PXORRR => XORPSRR,
        _ => written,
    };
    let opcode = for_features(base, bits, function.features);
    let plain = |operand: &Operand| operand.as_virt().map_or(*operand, Operand::from);
    let mut operands: SmallVec<[Operand; 8]> =
        function.operands_of(inst).iter().map(plain).collect();

    // The legalizer's `insertps` always takes the first lane, which is all that its load can.
    let inserts = (base == INSERTPSRRI).then(|| MemoryForm {
        opcode: for_features(INSERTPSRMI, bits, function.features),
        position: 2,
        bytes: 4,
        needs_alignment: false,
    });
    if let Some(form) = memory_form(opcode).or(inserts) {
        let commutes = MACHINE.effects(opcode).contains(Effects::COMMUTES) && form.position == 2;
        // A constant may be kept in a register outside a loop, so a load is the better one to fold.
        let prefers_first = commutes && s.b.floats(operands[2].virt());
        let positions = if prefers_first { [1, 2] } else { [form.position, 1] };
        for position in positions.into_iter().take(1 + usize::from(commutes)) {
            let Some((address, memory)) = in_memory(s, operands[position].virt(), form) else {
                continue;
            };
            operands.swap(position, form.position);
            operands.remove(form.position);
            operands.insert_from_slice(form.position, &address);
            return s.replace(inst, form.opcode, &operands, memory);
        }
    }
    if opcode == written {
        inst
    } else {
        s.replace(inst, opcode, &operands, s.b.function.insts[inst].memory)
    }
}

/// The instruction that makes the first bytes of `value`, past any that only change how they are
/// seen, if nothing else needs them.
pub(super) fn origin(s: &Selector, mut value: VirtReg) -> Option<InstId> {
    loop {
        let inst = s.sole_definition(value)?;
        let operand = match s.opcode(inst) {
            G_BITCAST | G_RESIZE_VECTOR | G_PTRTOINT | G_INTTOPTR | G_EXTRACT_VECTOR_ELT => {
                s.operand(inst, 1)
            }
            G_INSERT_VECTOR_ELT => s.operand(inst, 2),
            G_ANYEXT if !s.b.type_of(value).is_vector() => s.operand(inst, 1),
            _ => return Some(inst),
        };
        value = operand.virt();
    }
}

/// Where `form` can read `value` from. It must not read beyond what the program does.
fn in_memory(s: &mut Selector, value: VirtReg, form: MemoryForm) -> Option<(Address, MemAccess)> {
    let source = origin(s, value)?;
    let suits = |memory: MemAccess| {
        memory.ty.store_size().fixed >= form.bytes.into()
            && (!form.needs_alignment || memory.align.bytes() >= form.bytes.into())
    };
    let memory = s.b.function.insts[source].memory;
    match s.opcode(source) {
        G_LOAD if suits(memory) => Some((address(s, source, s.operand(source, 1).virt())?, memory)),
        G_FCONSTANT | G_SPLAT_VECTOR | G_BUILD_VECTOR if !s.repeats && !is_absolute_and_far(s) => {
            let constant =
                Some(s.operand(source, 0).virt()).filter(|&constant| s.b.floats(constant))?;
            let ty = s.b.type_of(constant);
            let is_cheap = s.b.has_zero_bytes(constant);
            (!is_cheap && ty.lane_bits() > 1 && suits(MemAccess::new(ty, ty.natural_align())))
                .then(|| (pool(s, constant), s.access()))
        }
        _ => None,
    }
}
