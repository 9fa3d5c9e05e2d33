//! Masked accesses, gathers and scatters of vectors that registers hold.

use lanewright_isel::legalize::MaskedAccess;
use lanewright_isel::{Builder, Op};
use lanewright_mir::opcode::*;
use lanewright_mir::{Operand, VirtReg};

use crate::cpu::AVX512;
use crate::forms::masked_form;
use crate::inst::*;

fn displaced(b: &Builder, pointer: VirtReg) -> (VirtReg, i32) {
    if let (G_PTR_ADD, &[_, base, offset]) = b.function.definition(pointer)
        && let Some(Ok(offset)) = b.function.constant_value(offset.virt()).map(i32::try_from)
    {
        return (base.virt(), offset);
    }
    (pointer, 0)
}

/// The base, the index and the scale of a pointer that has them.
fn indexed(b: &Builder, pointer: VirtReg) -> Option<(VirtReg, Operand, i32)> {
    let (G_PTR_ADD, &[_, base, offset]) = b.function.definition(pointer) else { return None };
    let (G_SHL, &[_, index, count]) = b.function.definition(offset.virt()) else { return None };
    let count = b.function.constant_value(count.virt()).filter(|it| (1..=3).contains(it))?;
    Some((base.virt(), index, 1 << count))
}

fn address(b: &Builder, access: &MaskedAccess) -> [Operand; 4] {
    let (base, displacement) = displaced(b, access.base);
    let (base, index, scale) = match access.indices {
        Some((indices, scale)) => (base, indices.into(), scale),
        None => indexed(b, base).unwrap_or((base, Operand::NONE, 1)),
    };
    let scale = Operand::imm(scale + i32::from(access.memory.space));
    [base.into(), index, scale, Operand::imm(displacement)]
}

/// Returns what is loaded.
pub(super) fn access(b: &mut Builder, op: &Op) -> Option<VirtReg> {
    let access = MaskedAccess::of(op);
    let (ty, in_mask_register) = (op.a, b.has(AVX512));
    let address = address(b, &access);
    let mask = if in_mask_register { access.mask } else { b.sext(ty.as_int(), access.mask) };
    let (size, long) = (ty.lane_bits().ilog2() as usize - 3, usize::from(ty.lane_bits() == 64));
    // Gathers and scatters have a row for each width of index and of data.
    let shape = access
        .indices
        .map_or(0, |(indices, _)| usize::from(b.type_of(indices).lane_bits() == 64) * 2 + long);
    let zeroes = b.is_undefined(access.data) || b.has_zero_bytes(access.data);
    let (result, spent) = (b.register(ty), b.register(b.type_of(mask)));
    let old = if zeroes { b.constant(ty, 0) } else { access.data };
    let [loaded, spent, old, lanes, data] =
        [result, spent, old, mask, access.data].map(Operand::from);

    let (row, before, after): (Opcode, &[Operand], &[Operand]) = match op.opcode {
        G_GATHER => {
            let rows = match in_mask_register {
                true => [VPGATHERDDRMK_X, VPGATHERDQRMK_X, VPGATHERQDRMK_X, VPGATHERQQRMK_X],
                false => [VPGATHERDDRM_X, VPGATHERDQRM_X, VPGATHERQDRM_X, VPGATHERQQRM_X],
            };
            (rows[shape], &[loaded, spent, old, lanes], &[])
        }
        G_SCATTER => (
            [VPSCATTERDDMRK_X, VPSCATTERDQMRK_X, VPSCATTERQDMRK_X, VPSCATTERQQMRK_X][shape],
            &[spent],
            &[lanes, data],
        ),
        G_COMPRESS_STORE => ([VPCOMPRESSDMRK_X, VPCOMPRESSQMRK_X][long], &[], &[lanes, data]),
        G_MASKED_STORE if in_mask_register => (
            [VMOVDQU8MRK_X, VMOVDQU16MRK_X, VMOVDQU32MRK_X, VMOVDQU64MRK_X][size],
            &[],
            &[lanes, data],
        ),
        G_MASKED_STORE => ([VMASKMOVPSMR_X, VMASKMOVPDMR_X][long], &[], &[lanes, data]),
        G_MASKED_LOAD if !in_mask_register => {
            ([VMASKMOVPSRM_X, VMASKMOVPDRM_X][long], &[loaded, lanes], &[])
        }
        _ => {
            let plain = match op.opcode {
                G_EXPAND_LOAD => [VPEXPANDDRM_X, VPEXPANDQRM_X][long],
                _ => [VMOVDQU8RM_X, VMOVDQU16RM_X, VMOVDQU32RM_X, VMOVDQU64RM_X][size],
            };
            let rows = masked_form(plain).expect("these loads can be masked");
            if zeroes {
                (rows.zeroing, &[loaded, lanes], &[])
            } else {
                (rows.merging, &[loaded, old, lanes], &[])
            }
        }
    };
    b.emit_target(row, &[before, &address, after].concat());
    b.accessing(access.memory);
    let merges_later = op.opcode == G_MASKED_LOAD && !in_mask_register && !zeroes;
    access.loads().then(|| if merges_later { b.select(mask, result, access.data) } else { result })
}
