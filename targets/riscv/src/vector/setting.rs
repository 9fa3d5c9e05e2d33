//! How types lie in vector registers, and the `setting` operand that tells an instruction so.
//!
//! `vscale` is VLEN / 64. A fixed vector takes the smallest group that holds it at the least VLEN.
//! Either way, vectors with equally many lanes have the same ratio of SEW to LMUL.

use lanewright_mir::{Features, Function, InstId, Operand, RegClass, Type, VirtReg};

use crate::{MACHINE, class, feature, reg};

/// The bits of a register for each unit of `vscale`.
pub(crate) const BLOCK_BITS: u32 = 64;

/// ELEN, the widest element.
pub(crate) fn widest_element(features: Features) -> u32 {
    if features.has(feature::ZVE64X) { 64 } else { 32 }
}

/// The least VLEN that the features promise, as far as it matters.
pub(crate) fn least_length(features: Features) -> u32 {
    let promised = [(feature::ZVL128B, 128), (feature::ZVL64B, 64)];
    promised.into_iter().find(|&(wanted, _)| features.has(wanted)).map_or(32, |(_, bits)| bits)
}

/// The contents of `vtype`. Lanes that a mask switches off are always agnostic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct VectorType {
    /// SEW.
    pub element_bits: u32,
    /// SEW / LMUL.
    pub ratio: u32,
    pub keeps_tail: bool,
}

impl VectorType {
    /// A mask is treated as bytes.
    pub fn of(features: Features, ty: Type) -> Self {
        let bits = if ty.is_scalable() { BLOCK_BITS } else { least_length(features) };
        let ratio = (bits / ty.count().min).clamp(1, widest_element(features));
        Self { element_bits: ty.lane_bits().max(8), ratio, keeps_tail: false }
    }

    /// The logarithm of LMUL.
    pub fn multiplier(self) -> i32 {
        self.element_bits.ilog2() as i32 - self.ratio.ilog2() as i32
    }

    /// The logarithm of the number of registers in a group.
    pub fn group(self) -> usize {
        self.multiplier().max(0) as usize
    }

    fn with_multiplier(element_bits: u32, multiplier: i32, keeps_tail: bool) -> Self {
        let ratio = 1 << (element_bits.max(8).ilog2() as i32 - multiplier.clamp(-3, 3));
        Self { element_bits, ratio, keeps_tail }
    }

    /// The immediate of `vsetvli`.
    pub fn encode(self) -> Operand {
        let (width, tail) = (self.element_bits.ilog2() as i32 - 3, i32::from(!self.keeps_tail));
        Operand::imm(1 << 7 | tail << 6 | width << 3 | self.multiplier() & 7)
    }

    pub fn decode(operand: Operand) -> Self {
        let bits = operand.small_imm();
        Self::with_multiplier(8 << (bits >> 3 & 3), bits << 29 >> 29, bits & 1 << 6 == 0)
    }
}

impl std::fmt::Display for VectorType {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let (multiplier, tail) = (self.multiplier(), if self.keeps_tail { "tu" } else { "ta" });
        let fraction = if multiplier < 0 { "f" } else { "" };
        write!(f, "e{}, m{fraction}{}, {tail}, ma", self.element_bits, 1 << multiplier.abs())
    }
}

pub(crate) const GROUPS: [RegClass; 4] = [class::VRM1, class::VRM2, class::VRM4, class::VRM8];

pub(crate) fn class_of(features: Features, ty: Type) -> RegClass {
    if ty.lane_bits() == 1 { class::VR } else { GROUPS[VectorType::of(features, ty).group()] }
}

/// The application vector length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Length {
    /// VLMAX.
    Whole,
    /// A number that fits an immediate.
    Count(i32),
    In(VirtReg),
}

impl Length {
    pub fn is_nonzero(self) -> bool {
        matches!(self, Self::Whole | Self::Count(1..))
    }
}

/// The state under which an instruction runs. Its operands are a register with the length or
/// none, the length as a number, SEW, the logarithm of LMUL, and whether the tail is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Setting {
    pub length: Length,
    pub vtype: VectorType,
}

/// In place of a length's number: VLMAX or the register; whatever `vl` holds.
const NO_COUNT: Operand = Operand::imm(-1);
const IN_FORCE: Operand = Operand::imm(-2);

impl Setting {
    pub const OPERANDS: usize = 5;

    /// For all lanes of `ty`.
    pub fn of(features: Features, ty: Type) -> Self {
        let length = ty.count().fixed().map_or(Length::Whole, |lanes| Length::Count(lanes as i32));
        Self { length, vtype: VectorType::of(features, ty) }
    }

    pub fn keeping_tail(self) -> Self {
        Self { vtype: VectorType { keeps_tail: true, ..self.vtype }, ..self }
    }

    pub fn operands(self) -> [Operand; Self::OPERANDS] {
        let (register, count) = match self.length {
            Length::Whole => (Operand::NONE, NO_COUNT),
            Length::Count(count) => (Operand::NONE, Operand::imm(count)),
            Length::In(register) => (register.into(), NO_COUNT),
        };
        let vtype = self.vtype;
        let [width, multiplier, policy] =
            [vtype.element_bits as i32, vtype.multiplier(), vtype.keeps_tail.into()]
                .map(Operand::imm);
        [register, count, width, multiplier, policy]
    }

    /// What `inst` asks for, unless it has no setting or that is already in force.
    pub fn read(function: &Function, inst: InstId) -> Option<Self> {
        let (info, registers) = (MACHINE.info(function.insts[inst].opcode)?, &MACHINE.registers);
        if !registers.unit_set(info.reads).meets(registers.units(reg::VL)) {
            return None;
        }
        let &[register, count, width, multiplier, policy] =
            function.operands_of(inst).last_chunk()?;
        let length = match (register.as_virt(), count) {
            (_, IN_FORCE) => return None,
            (Some(register), _) => Length::In(register),
            (None, NO_COUNT) => Length::Whole,
            (None, count) => Length::Count(count.small_imm()),
        };
        let (width, keeps_tail) = (width.small_imm() as u32, policy.small_imm() != 0);
        let vtype = VectorType::with_multiplier(width, multiplier.small_imm(), keeps_tail);
        Some(Self { length, vtype })
    }

    pub fn write(self, function: &mut Function, inst: InstId) {
        *function.operands_mut(inst).last_chunk_mut().expect("a setting") = self.operands();
    }

    /// Notes that `vl` holds the length of `inst`, so that no register has to.
    pub fn put_in_force(function: &mut Function, inst: InstId) {
        let setting = function.operands_mut(inst).last_chunk_mut::<{ Self::OPERANDS }>();
        setting.expect("a setting")[..2].copy_from_slice(&[Operand::NONE, IN_FORCE]);
    }
}
