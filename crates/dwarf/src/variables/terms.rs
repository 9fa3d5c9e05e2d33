//! What became of a value of the IR: a constant, an address in the frame, or machine values.

use lanewright_ir::{self as ir, Constant, View};
use lanewright_mir::opcode::*;
use lanewright_mir::{Function, Operand, OperandKind, SlotId, Type, VirtReg};
use lanewright_support::IdVec;
use smallvec::SmallVec;

/// How many steps lead from a value to what stands for it, at most.
const MAX_STEPS: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Source {
    Unknown,
    Constant([u64; 2]),
    /// The address of a slot.
    Frame(SlotId),
    /// A value that is not a copy of another.
    Value(VirtReg),
}

/// The lowest `bits` of a source plus a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Term {
    pub source: Source,
    pub addend: i64,
    /// Zero for a scalable vector.
    pub bits: u32,
}

/// The parts of a value, the lowest first.
pub(super) type Terms = SmallVec<[Term; 1]>;

const UNKNOWN: Term = Term { source: Source::Unknown, addend: 0, bits: 0 };

/// The virtual register that an operand names, or named before allocation.
pub(super) fn value_of(operand: Operand) -> Option<VirtReg> {
    operand.as_virt().or(operand.origin())
}

/// The value that `value` is a copy of, or itself.
pub(super) fn root(function: &Function, mut value: VirtReg) -> VirtReg {
    for _ in 0..MAX_STEPS {
        let Some(inst) = function.insts.get(function.registers[value].def) else { break };
        match (inst.opcode, inst.operands.of(&function.operands)) {
            (COPY, &[_, from]) if value_of(from).is_some() => {
                value = value_of(from).unwrap_or(value)
            }
            _ => break,
        }
    }
    value
}

#[derive(Default)]
pub(super) struct Resolver {
    replacements: IdVec<VirtReg, [VirtReg; 2]>,
}

impl Resolver {
    /// For a function whose instructions have just been selected.
    pub fn start(&mut self, function: &Function) {
        self.replacements.clear();
        for &(old, new) in &function.replacements {
            self.replacements.grow(old.index() + 1, [VirtReg::NONE; 2]);
            self.replacements[old] = new;
        }
    }

    pub fn terms(
        &self,
        ir: View,
        function: &Function,
        value: Option<ir::Value>,
        local: impl Fn(ir::LocalId) -> Option<VirtReg>,
    ) -> Terms {
        let mut terms = Terms::new();
        match value.map(|value| (value, ir.constant(value))) {
            Some((value, None)) => match value.as_local().and_then(local) {
                Some(register) => {
                    self.follow(function, register, function.type_of(register), 0, 0, &mut terms)
                }
                None => terms.push(UNKNOWN),
            },
            Some((value, Some(constant))) => {
                let bits = ir.types().min_bits(ir.type_of(value));
                let source = match constant {
                    _ if bits > 128 || ir.types().is_scalable(ir.type_of(value)) => Source::Unknown,
                    Constant::Null => Source::Constant([0; 2]),
                    Constant::Int(low) => Source::Constant([low, 0]),
                    Constant::WideInt(&[low, high]) => Source::Constant([low, high]),
                    Constant::Float(all) => Source::Constant([all as u64, (all >> 64) as u64]),
                    _ => Source::Unknown,
                };
                terms.push(Term { source, addend: 0, bits: bits as u32 });
            }
            None => terms.push(UNKNOWN),
        }
        terms
    }

    /// Appends the terms for the `wanted` bits or lanes at the low end of `value`, plus `addend`.
    /// An instruction that is still generic was folded into its users, or dropped.
    fn follow(
        &self,
        function: &Function,
        value: VirtReg,
        wanted: Type,
        addend: i64,
        steps: usize,
        terms: &mut Terms,
    ) {
        let (ty, bits) = (function.type_of(value), wanted.bits().unwrap_or(0));
        let mut step =
            |next, wanted, addend| self.follow(function, next, wanted, addend, steps + 1, terms);
        let keeps_lanes =
            !wanted.is_vector() || wanted.lane_bits() == ty.lane_bits() && ty.lane_bits() >= 8;
        let mut source = Source::Unknown;
        let mut addend = addend;
        match self.replacements.get(value).filter(|new| new[0] != VirtReg::NONE) {
            _ if steps > MAX_STEPS || !keeps_lanes => {}
            // Two halves may be the same register.
            Some(&[low, high])
                if low == high && function.type_of(low).min_bits() >= ty.min_bits() =>
            {
                return step(low, wanted, addend);
            }
            Some(&[low, high]) if addend == 0 && !ty.is_scalable() => {
                let half = function.type_of(low);
                step(low, if bits <= half.min_bits() { wanted } else { half }, 0);
                if let Some(rest @ 1..) = bits.checked_sub(half.min_bits()) {
                    step(high, if half.is_vector() { half } else { Type::int(rest) }, 0);
                }
                return;
            }
            Some(_) => {}
            None if function.insts.get(function.registers[value].def).is_none() => {}
            None => match function.definition(value) {
                (G_FRAME_INDEX, &[_, slot, offset]) => {
                    source = Source::Frame(slot.slot());
                    addend = addend.wrapping_add(function.imm_value(offset));
                }
                (G_CONSTANT | G_FCONSTANT, &[_, low]) => {
                    let low = function.imm_value(low);
                    source = Source::Constant([low as u64, (low >> 63) as u64]);
                }
                (G_TRUNC | G_FREEZE | G_PTRTOINT | G_INTTOPTR | G_BITCAST, &[_, from])
                    if !ty.is_vector() =>
                {
                    return step(from.virt(), wanted, addend);
                }
                (G_PTR_ADD | G_ADD, &[_, from, number])
                    if !ty.is_vector() && number.kind == OperandKind::Virt =>
                {
                    if let Some(number) = function.constant_value(number.virt()) {
                        return step(from.virt(), wanted, addend.wrapping_add(number));
                    }
                }
                (IMPLICIT_DEF, _) => {}
                (opcode, _) if opcode.is_generic() => {}
                _ => source = Source::Value(root(function, value)),
            },
        }
        terms.push(Term { source, addend, bits });
    }
}
