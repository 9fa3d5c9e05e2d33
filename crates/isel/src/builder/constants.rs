//! Floating values: numbers of any width, undefined values and addresses.

use lanewright_mir::opcode::*;
use lanewright_mir::{Operand, SlotId, SlotKind, Symbol, Type, VirtReg};
use lanewright_support::{Align, ByteSize};
use smallvec::{SmallVec, smallvec};

use super::Builder;

/// The bits of a scalar constant, sign-extended without end.
#[derive(Clone, Debug)]
pub struct Bits(SmallVec<[i64; 2]>);

impl Bits {
    pub fn word(&self, index: usize) -> u64 {
        self.0.get(index).copied().unwrap_or(self.0[self.0.len() - 1] >> 63) as u64
    }

    /// The 64 bits that start at bit `offset`.
    pub fn at(&self, offset: usize) -> u64 {
        let pair =
            u128::from(self.word(offset / 64 + 1)) << 64 | u128::from(self.word(offset / 64));
        (pair >> (offset % 64)) as u64
    }
}

/// Word `index` of the number whose lowest `count` bits are set.
pub(crate) fn low_bits_word(count: u32, index: usize) -> u64 {
    match count.saturating_sub(index as u32 * 64) {
        64.. => u64::MAX,
        rest => (1 << rest) - 1,
    }
}

impl Builder<'_> {
    /// `value` truncated or sign-extended to `ty`, in every lane. For a float, those are its bits.
    #[inline]
    pub fn constant(&mut self, ty: Type, value: i64) -> VirtReg {
        let unused = 64u32.saturating_sub(ty.lane_bits());
        let value = self.function.imm(value << unused >> unused);
        self.number(ty, &mut [Operand::NONE, value])
    }

    /// The constant whose 64-bit words, lowest first, `word` gives.
    pub fn constant_from(&mut self, ty: Type, word: impl Fn(usize) -> u64) -> VirtReg {
        let count = ty.lane_bits().div_ceil(64) as usize;
        let mut words: SmallVec<[i64; 4]> = (0..count).map(|index| word(index) as i64).collect();
        let unused = count as u32 * 64 - ty.lane_bits();
        words[count - 1] = words[count - 1] << unused >> unused;
        while matches!(words[..], [.., below, top] if top == below >> 63) {
            words.pop();
        }
        let mut operands: SmallVec<[Operand; 4]> = smallvec![Operand::NONE];
        operands.extend(words.into_iter().map(|word| self.function.imm(word)));
        self.number(ty, &mut operands)
    }

    #[inline]
    fn number(&mut self, ty: Type, operands: &mut [Operand]) -> VirtReg {
        let opcode = if ty.is_float() { G_FCONSTANT } else { G_CONSTANT };
        let scalar = self.floating(opcode, ty.element(), operands);
        if ty.is_vector() { self.splat(ty, scalar) } else { scalar }
    }

    /// `value` truncated or zero-extended to `ty`.
    pub fn unsigned(&mut self, ty: Type, value: u128) -> VirtReg {
        self.constant_from(ty, |index| value.checked_shr(index as u32 * 64).unwrap_or(0) as u64)
    }

    /// The number whose lowest `count` bits are set.
    pub fn low_bits(&mut self, ty: Type, count: u32) -> VirtReg {
        self.constant_from(ty, |index| low_bits_word(count, index))
    }

    pub fn single_bit(&mut self, ty: Type, bit: u32) -> VirtReg {
        self.constant_from(ty, |index| u64::from(index as u32 == bit / 64) << (bit % 64))
    }

    pub fn sign_bit(&mut self, ty: Type) -> VirtReg {
        self.single_bit(ty, ty.lane_bits() - 1)
    }

    /// An offset or a lane index.
    #[inline]
    pub fn index(&mut self, value: i64) -> VirtReg {
        self.constant(self.index_type(), value)
    }

    pub fn undefined(&mut self, ty: Type) -> VirtReg {
        self.floating(G_IMPLICIT_DEF, ty, &mut [Operand::NONE])
    }

    pub fn is_undefined(&self, register: VirtReg) -> bool {
        self.floats(register) && self.function.definition(register).0 == G_IMPLICIT_DEF
    }

    #[inline]
    pub fn slot_address(&mut self, slot: SlotId, offset: i32) -> VirtReg {
        let mut operands = [Operand::NONE, slot.into(), Operand::imm(offset)];
        self.floating(G_FRAME_INDEX, self.pointer_type(), &mut operands)
    }

    /// The address of a new stack object.
    #[inline]
    pub fn stack_object(&mut self, kind: SlotKind, size: ByteSize, align: Align) -> VirtReg {
        let slot = self.function.frame.add(kind, size, align);
        self.slot_address(slot, 0)
    }

    /// The address of a place in the frame that has no size of its own.
    pub fn frame_area(&mut self, kind: SlotKind) -> VirtReg {
        self.stack_object(kind, ByteSize::ZERO, Align::ONE)
    }

    #[inline]
    pub fn symbol_address(&mut self, symbol: impl Into<Symbol>) -> VirtReg {
        let symbol = self.function.add_symbol(symbol);
        self.floating(G_GLOBAL_VALUE, self.pointer_type(), &mut [Operand::NONE, symbol.into()])
    }

    /// Whether two registers are one, or are equal literals. An undefined lane of a constant is
    /// made as zero, but a value that is undefined as a whole is any register at all.
    pub fn is_same(&self, x: VirtReg, y: VirtReg) -> bool {
        let ty = self.type_of(x);
        let are_literals = || self.is_literal(x) && self.is_literal(y) && ty == self.type_of(y);
        x == y
            || are_literals()
                && match self.uniform_value(x) {
                    None => {
                        ty.lane_bits() >= 8
                            && !ty.is_scalable()
                            && self.is_undefined(x) == self.is_undefined(y)
                            && self.constant_bytes(x) == self.constant_bytes(y)
                    }
                    value => value == self.uniform_value(y),
                }
    }

    /// The bits of a scalar number.
    pub fn bits_of(&self, register: VirtReg) -> Option<Bits> {
        let (opcode, operands) = self.function.definition(register);
        let words = operands[1..].iter().map(|&word| self.function.imm_value(word));
        matches!(opcode, G_CONSTANT | G_FCONSTANT).then(|| Bits(words.collect()))
    }

    /// The value of an integer constant, or of all lanes of a constant vector, if that fits.
    #[inline]
    pub fn uniform_value(&self, register: VirtReg) -> Option<i64> {
        if !self.floats(register) {
            return None;
        }
        match self.function.definition(register) {
            (G_SPLAT_VECTOR, operands) => self.function.constant_value(operands[1].virt()),
            _ => self.function.constant_value(register),
        }
    }

    /// A floating number or fixed vector of whole bytes as it lies in memory. Undefined is zero.
    pub fn constant_bytes(&self, register: VirtReg) -> SmallVec<[u8; 64]> {
        let ty = self.type_of(register);
        let lane_bytes = ty.lane_bits() as usize / 8;
        let mut bytes = SmallVec::new();
        for lane in 0..ty.count().min {
            let bits = self.known_lane(register, lane).and_then(|lane| self.bits_of(lane));
            let byte = |index| bits.as_ref().map_or(0, |bits| bits.at(index * 8) as u8);
            bytes.extend((0..lane_bytes).map(byte));
        }
        bytes
    }

    /// Whether `register` is a constant that [`constant_bytes`](Self::constant_bytes) gives as zeros.
    pub fn has_zero_bytes(&self, register: VirtReg) -> bool {
        self.floats(register) && self.constant_bytes(register).iter().all(|&byte| byte == 0)
    }
}
