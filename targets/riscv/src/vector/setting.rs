//! How types lie in vector registers, and the `setting` operand that tells an instruction so.
//!
//! `vscale` is VLEN / 64. A fixed vector takes the smallest group that holds it at the least VLEN.
//! Either way, vectors with equally many lanes have the same ratio of SEW to LMUL.

use lanewright_isel::Builder;
use lanewright_mir::{Effects, Features, Function, InstId, Operand, RegClass, Role, Type, VirtReg};

use crate::operands::fits_immediate;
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

/// Whether the lanes of `ty` are floats that the vector unit only moves and converts.
pub(crate) fn is_only_stored(features: Features, ty: Type) -> bool {
    ty.element() == Type::BFLOAT || ty.element() == Type::HALF && !features.has(feature::ZVFH)
}

/// The lanes that an instruction leaves as they were. Any others are agnostic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Kept(pub i32);

impl Kept {
    pub const NOTHING: Self = Self(0);
    pub const TAIL: Self = Self(1);
    /// Those that the mask switches off.
    pub const INACTIVE: Self = Self(2);

    pub fn covers(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// The contents of `vtype`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct VectorType {
    /// SEW.
    pub element_bits: u32,
    /// SEW / LMUL.
    pub ratio: u32,
    pub kept: Kept,
}

impl VectorType {
    /// A mask is treated as bytes.
    pub fn of(features: Features, ty: Type) -> Self {
        let bits = if ty.is_scalable() { BLOCK_BITS } else { least_length(features) };
        let ratio = (bits / ty.count().min).clamp(1, widest_element(features));
        Self { element_bits: ty.lane_bits().max(8), ratio, kept: Kept::NOTHING }
    }

    /// The logarithm of LMUL.
    pub fn multiplier(self) -> i32 {
        self.element_bits.ilog2() as i32 - self.ratio.ilog2() as i32
    }

    /// The logarithm of the number of registers in a group.
    pub fn group(self) -> usize {
        self.multiplier().max(0) as usize
    }

    pub fn with_multiplier(element_bits: u32, multiplier: i32, kept: Kept) -> Self {
        let ratio = 1 << (element_bits.max(8).ilog2() as i32 - multiplier.clamp(-3, 3));
        Self { element_bits, ratio, kept }
    }

    /// The immediate of `vsetvli`.
    pub fn encode(self) -> Operand {
        let width = self.element_bits.ilog2() as i32 - 3;
        Operand::imm((!self.kept.0 & 3) << 6 | width << 3 | self.multiplier() & 7)
    }

    pub fn decode(operand: Operand) -> Self {
        let bits = operand.small_imm();
        Self::with_multiplier(8 << (bits >> 3 & 3), bits << 29 >> 29, Kept(!bits >> 6 & 3))
    }
}

impl std::fmt::Display for VectorType {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let policy = |lanes| if self.kept.covers(lanes) { 'u' } else { 'a' };
        let (multiplier, tail, mask) =
            (self.multiplier(), policy(Kept::TAIL), policy(Kept::INACTIVE));
        let fraction = if multiplier < 0 { "f" } else { "" };
        write!(f, "e{}, m{fraction}{}, t{tail}, m{mask}", self.element_bits, 1 << multiplier.abs())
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
    pub fn of(b: &Builder, length: VirtReg) -> Self {
        match b.uniform_value(length) {
            Some(-1) => Self::Whole,
            Some(count @ 0..) if fits_immediate(count) => Self::Count(count as i32),
            _ => Self::In(length),
        }
    }

    pub fn is_nonzero(self) -> bool {
        matches!(self, Self::Whole | Self::Count(1..))
    }
}

/// The state under which an instruction runs. Its operands are a register with the length or
/// none, the length as a number, SEW, the logarithm of LMUL, and the lanes that are [`Kept`].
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
        Self { vtype: VectorType { kept: Kept::TAIL, ..self.vtype }, ..self }
    }

    pub fn operands(self) -> [Operand; Self::OPERANDS] {
        let (register, count) = match self.length {
            Length::Whole => (Operand::NONE, NO_COUNT),
            Length::Count(count) => (Operand::NONE, Operand::imm(count)),
            Length::In(register) => (register.into(), NO_COUNT),
        };
        let vtype = self.vtype;
        let [width, multiplier, policy] =
            [vtype.element_bits as i32, vtype.multiplier(), vtype.kept.0].map(Operand::imm);
        [register, count, width, multiplier, policy]
    }

    /// Where the setting of `inst` is among its operands, if it has one.
    fn position(function: &Function, inst: InstId) -> Option<usize> {
        let (info, registers) = (MACHINE.info(function.insts[inst].opcode)?, &MACHINE.registers);
        let has_one = info.effects.contains(Effects::VARIADIC)
            && registers.unit_set(info.reads).meets(registers.units(reg::VL));
        has_one.then(|| MACHINE.operands_of(info).len() - Self::OPERANDS)
    }

    /// What `inst` asks for, unless it has no setting or that is already in force.
    pub fn read(function: &Function, inst: InstId) -> Option<Self> {
        let &[register, count, width, multiplier, policy] =
            function.operands_of(inst)[Self::position(function, inst)?..].first_chunk()?;
        let length = match (register.as_virt(), count) {
            (_, IN_FORCE) => return None,
            (Some(register), _) => Length::In(register),
            (None, NO_COUNT) => Length::Whole,
            (None, count) => Length::Count(count.small_imm()),
        };
        let (width, kept) = (width.small_imm() as u32, Kept(policy.small_imm()));
        let vtype = VectorType::with_multiplier(width, multiplier.small_imm(), kept);
        Some(Self { length, vtype })
    }

    fn overwrite(function: &mut Function, inst: InstId, first: &[Operand]) {
        let position = Self::position(function, inst).expect("a setting");
        function.operands_mut(inst)[position..][..first.len()].copy_from_slice(first);
    }

    pub fn write(self, function: &mut Function, inst: InstId) {
        Self::overwrite(function, inst, &self.operands());
    }

    /// Notes that `vl` holds the length of `inst`, so that no register has to.
    pub fn put_in_force(function: &mut Function, inst: InstId) {
        Self::overwrite(function, inst, &[Operand::NONE, IN_FORCE]);
    }
}

/// The operand that puts an instruction under `mask`. It comes last.
pub(crate) fn under(mask: VirtReg) -> Operand {
    Operand::from(mask).pinned_to(reg::V0)
}

/// Whether the operands of a row with a setting end in a mask.
pub(crate) fn is_masked(operands: &[Operand]) -> bool {
    operands.last().is_some_and(|last| last.has_role() && !last.role.contains(Role::TIED))
}

/// Ties the first `count` operands of `inst` to the old values that follow its setting.
pub(crate) fn tie_old_values(function: &mut Function, inst: InstId, count: usize) {
    let old = Setting::position(function, inst).expect("a setting") + Setting::OPERANDS;
    for position in (0..count).chain(old..old + count) {
        function.operands_mut(inst)[position].role |= Role::TIED;
    }
}
