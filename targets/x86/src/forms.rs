//! The other forms of an instruction: its encoding at each width, with a load, or with a mask.

use lanewright_mir::{Features, Opcode};

use crate::feature;

/// Related rows are known by their indices, and zero stands for none.
struct Forms {
    twins: [u16; 3],
    masked: [u16; 2],
    rounded: u16,
    load: u16,
    position: u8,
    bytes: u8,
    aligned: bool,
    /// An index into `FEATURE_SETS`.
    features: u8,
    /// For an integer instruction: a row, and the `position` and `bytes` of its address.
    folds: [(u16, u8, u8); 2],
}

include!(concat!(env!("OUT_DIR"), "/forms.rs"));

/// An instruction that reads one of its operands from memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryForm {
    pub opcode: Opcode,
    /// The machine operand that the four of the address replace.
    pub position: usize,
    /// How much it reads.
    pub bytes: u32,
    /// Whether the address must be a multiple of `bytes`.
    pub needs_alignment: bool,
}

/// An instruction under a write mask.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MaskedForm {
    /// Takes the definition, the value of the other lanes, the mask, and then the rest.
    pub merging: Opcode,
    /// Takes the definition, the mask, and then the rest.
    pub zeroing: Opcode,
}

#[inline]
fn forms(opcode: Opcode) -> Option<&'static Forms> {
    FORMS.get(usize::from(opcode.0.wrapping_sub(Opcode::FIRST_TARGET)))
}

#[inline]
fn row(index: u16) -> Option<Opcode> {
    (index != 0).then_some(Opcode(Opcode::FIRST_TARGET + index))
}

/// The VEX or EVEX twin of `base` whose widest vector has `bits`; a scalar counts as 128. The base
/// may be the legacy row or any twin.
#[inline]
pub fn encoding_for(base: Opcode, bits: u32) -> Option<Opcode> {
    let width = match bits {
        ..=128 => 0,
        256 => 1,
        512 => 2,
        _ => return None,
    };
    row(forms(base)?.twins[width])
}

/// The twin of `base` if there is AVX, since mixing the two encodings is slow, or else `base`.
#[inline]
pub(crate) fn for_features(base: Opcode, bits: u32, features: Features) -> Opcode {
    if features.has(feature::AVX) { encoding_for(base, bits).unwrap_or(base) } else { base }
}

/// The form of a vector instruction that loads an operand.
#[inline]
pub fn memory_form(register_form: Opcode) -> Option<MemoryForm> {
    let forms = forms(register_form)?;
    Some(MemoryForm {
        opcode: row(forms.load)?,
        position: forms.position.into(),
        bytes: forms.bytes.into(),
        needs_alignment: forms.aligned,
    })
}

/// The form of any instruction that has memory for the register at `position`. If that is a tied
/// result, the form reads and writes the memory.
#[inline]
pub(crate) fn spilled_form(opcode: Opcode, position: usize) -> Option<MemoryForm> {
    let integer = forms(opcode)?.folds.into_iter().find_map(|(index, at, bytes)| {
        let opcode = row(index).filter(|_| usize::from(at) == position)?;
        Some(MemoryForm { opcode, position, bytes: bytes.into(), needs_alignment: false })
    });
    // No slot is aligned to more than sixteen bytes.
    let fits = |form: &MemoryForm| !form.needs_alignment || form.bytes <= 16;
    integer.or_else(|| memory_form(opcode).filter(|form| form.position == position && fits(form)))
}

#[inline]
pub fn masked_form(opcode: Opcode) -> Option<MaskedForm> {
    let [merging, zeroing] = forms(opcode)?.masked;
    Some(MaskedForm { merging: row(merging)?, zeroing: row(zeroing)? })
}

/// The widest twin, with exceptions suppressed. If it has a rounding mode, that is its last operand.
pub(crate) fn rounded_form(opcode: Opcode) -> Option<Opcode> {
    row(forms(opcode)?.rounded)
}

/// What an instruction needs, as long as its vector registers are among the first sixteen.
#[inline]
pub fn features_of(opcode: Opcode) -> Features {
    Features(forms(opcode).map_or(0, |forms| FEATURE_SETS[usize::from(forms.features)]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::feature::{AVX, AVX2};
    use crate::inst::*;

    #[test]
    fn any_twin_leads_to_the_others() {
        assert_eq!(encoding_for(PADDDRR, 256), Some(VPADDDRR_Y));
        assert_eq!(encoding_for(VPERMDRR_Y, 512), Some(VPERMDRR_Z));
        assert_eq!(encoding_for(VPGATHERQDRMK_X, 512), Some(VPGATHERQDRMK_Z));
        assert_eq!(encoding_for(PCMPEQDRR, 512), None);
        assert_eq!(encoding_for(ADD32RR, 128), None);
        assert_eq!([VPADDDRR_X, VPADDDRR_Y].map(features_of), [AVX, AVX2]);
    }

    #[test]
    fn only_whole_legacy_vectors_need_alignment() {
        let form = |opcode| {
            memory_form(opcode).map(|m| (m.opcode, m.position, m.bytes, m.needs_alignment))
        };
        assert_eq!(form(PADDDRR), Some((PADDDRM, 2, 16, true)));
        assert_eq!(form(VPADDDRR_X), Some((VPADDDRM_X, 2, 16, false)));
        assert_eq!(form(PMOVZXBDRR), Some((PMOVZXBDRM, 1, 4, false)));
        assert_eq!(form(VMOVAPSRR_Y), Some((VMOVAPSRM_Y, 1, 32, true)));
        assert_eq!([MOVSSRR, INSERTPSRRI, PEXTRDRRI].map(form), [None; 3]);
    }

    #[test]
    fn moves_can_be_masked() {
        let expected = MaskedForm { merging: VMOVDQU8RMK_Z, zeroing: VMOVDQU8RMKZ_Z };
        assert_eq!(masked_form(VMOVDQU8RM_Z), Some(expected));
    }
}
