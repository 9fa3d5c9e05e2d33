//! Arithmetic, comparisons and casts, on scalars and vectors alike.

use lanewright_mir::opcode::*;
use lanewright_mir::{FloatPredicate, InstFlags, IntPredicate, Opcode, Operand, Type, VirtReg};

use super::Builder;

/// An operand that takes its type from another: a register, or a number for a constant.
pub trait Input: Copy {
    fn register(self, b: &mut Builder, ty: Type) -> VirtReg;
}

impl Input for VirtReg {
    #[inline]
    fn register(self, _: &mut Builder, _: Type) -> VirtReg {
        self
    }
}

macro_rules! number_inputs {
    ($($number:ty),+) => {$(
        impl Input for $number {
            #[inline]
            fn register(self, b: &mut Builder, ty: Type) -> VirtReg {
                b.constant(ty, self.into())
            }
        }
    )+};
}

number_inputs!(i32, u32, i64);

macro_rules! binary_methods {
    ($($name:ident $opcode:ident),+) => {$(
        pub fn $name(&mut self, left: VirtReg, right: impl Input) -> VirtReg {
            self.binary($opcode, left, right)
        }
    )+};
}

impl Builder<'_> {
    binary_methods!(
        add G_ADD, sub G_SUB, mul G_MUL, and G_AND, or G_OR, xor G_XOR,
        shl G_SHL, lshr G_LSHR, ashr G_ASHR
    );

    pub fn unary(&mut self, opcode: Opcode, value: VirtReg) -> VirtReg {
        self.value(opcode, self.type_of(value), [value.into()])
    }

    #[inline]
    pub fn binary(&mut self, opcode: Opcode, left: VirtReg, right: impl Input) -> VirtReg {
        let ty = self.type_of(left);
        let right = right.register(self, ty);
        self.value(opcode, ty, [left.into(), right.into()])
    }

    pub fn ternary(&mut self, opcode: Opcode, x: VirtReg, y: VirtReg, z: impl Input) -> VirtReg {
        let ty = self.type_of(x);
        let z = z.register(self, ty);
        self.value(opcode, ty, [x.into(), y.into(), z.into()])
    }

    /// The result of an operation such as `G_SADDO`, and whether it overflowed.
    pub fn with_overflow(&mut self, opcode: Opcode, x: VirtReg, y: VirtReg) -> [VirtReg; 2] {
        let ty = self.type_of(x);
        let [result, flag] = [ty, ty.with_element(Type::I1)].map(|ty| self.register(ty));
        self.emit(opcode, &[Operand::def(result), Operand::def(flag), x.into(), y.into()]);
        [result, flag]
    }

    pub fn not(&mut self, value: VirtReg) -> VirtReg {
        self.xor(value, -1)
    }

    /// `left - right`, where the left side may be a number.
    pub fn sub_from(&mut self, left: impl Input, right: VirtReg) -> VirtReg {
        let left = left.register(self, self.type_of(right));
        self.sub(left, right)
    }

    /// A wrapping product, as a shift where that is defined: one by the width or more is not zero.
    pub(crate) fn times(&mut self, value: VirtReg, factor: i64) -> VirtReg {
        let (count, width) = (factor.trailing_zeros(), self.type_of(value).lane_bits());
        match factor {
            1 => value,
            2.. if factor.count_ones() == 1 && count < width => self.shl(value, count),
            _ => self.mul(value, factor),
        }
    }

    /// The sign bit in every bit.
    pub fn sign_fill(&mut self, value: VirtReg) -> VirtReg {
        self.ashr(value, self.type_of(value).lane_bits() - 1)
    }

    /// `value` negated where `sign` is all ones, and unchanged where it is zero.
    pub fn apply_sign(&mut self, value: VirtReg, sign: VirtReg) -> VirtReg {
        let flipped = self.xor(value, sign);
        self.sub(flipped, sign)
    }

    #[inline]
    pub fn icmp(&mut self, predicate: IntPredicate, left: VirtReg, right: impl Input) -> VirtReg {
        let ty = self.type_of(left);
        let right = right.register(self, ty);
        self.value(G_ICMP, ty.with_element(Type::I1), [predicate.into(), left.into(), right.into()])
    }

    pub fn fcmp(&mut self, predicate: FloatPredicate, left: VirtReg, right: VirtReg) -> VirtReg {
        let ty = self.type_of(left).with_element(Type::I1);
        self.value(G_FCMP, ty, [predicate.into(), left.into(), right.into()])
    }

    pub fn select(
        &mut self,
        condition: VirtReg,
        if_true: impl Input,
        if_false: VirtReg,
    ) -> VirtReg {
        let ty = self.type_of(if_false);
        let if_true = if_true.register(self, ty);
        self.value(G_SELECT, ty, [condition.into(), if_true.into(), if_false.into()])
    }

    /// A conversion to `ty`, or the value itself if it has that type.
    #[inline]
    pub fn cast(&mut self, opcode: Opcode, ty: Type, value: VirtReg) -> VirtReg {
        if self.type_of(value) == ty { value } else { self.value(opcode, ty, [value.into()]) }
    }

    pub fn trunc(&mut self, ty: Type, value: VirtReg) -> VirtReg {
        self.cast(G_TRUNC, ty, value)
    }

    /// A truncation of a value that is known to fit `ty`, as a signed or an unsigned number.
    pub fn trunc_losslessly(&mut self, ty: Type, value: VirtReg, signed: bool) -> VirtReg {
        let flags = std::mem::replace(
            &mut self.flags,
            if signed { InstFlags::NSW } else { InstFlags::NUW },
        );
        let result = self.trunc(ty, value);
        self.flags = flags;
        result
    }

    pub fn zext(&mut self, ty: Type, value: VirtReg) -> VirtReg {
        self.cast(G_ZEXT, ty, value)
    }

    pub fn sext(&mut self, ty: Type, value: VirtReg) -> VirtReg {
        self.cast(G_SEXT, ty, value)
    }

    pub fn anyext(&mut self, ty: Type, value: VirtReg) -> VirtReg {
        self.cast(G_ANYEXT, ty, value)
    }

    /// Truncates, or extends with `extension`, whichever leads to `ty`.
    #[inline]
    pub fn fit(&mut self, extension: Opcode, ty: Type, value: VirtReg) -> VirtReg {
        let narrows = ty.lane_bits() < self.type_of(value).lane_bits();
        self.cast(if narrows { G_TRUNC } else { extension }, ty, value)
    }

    /// The same bits as another type. Either may be made of pointers.
    pub fn bitcast(&mut self, ty: Type, value: VirtReg) -> VirtReg {
        let from = self.type_of(value);
        if from == ty {
            return value;
        }
        let value = self.cast(G_PTRTOINT, from.without_pointers(), value);
        let value = self.cast(G_BITCAST, ty.without_pointers(), value);
        self.cast(G_INTTOPTR, ty, value)
    }

    /// The same bits as integers of the same shape.
    pub fn as_int(&mut self, value: VirtReg) -> VirtReg {
        self.bitcast(self.type_of(value).as_int(), value)
    }
}
