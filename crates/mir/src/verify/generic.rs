//! Shared opcodes against their shapes and the rules for their types.
//!
//! From `Stage::Legal` on a pointer counts as the integer of its width, as it does for
//! instructions, and the lanes of a vector of truth values may have any width.

use super::{Complaint, Verifier, require};
use crate::opcode::*;
use crate::{
    AtomicOrdering, Clause, Effects, Inst, InstId, Operand, OperandKind, Role, Stage, SymbolTarget,
    Type,
};

const MISSHAPEN: &str = "has the wrong number or kinds of operands";
const MISTYPED: &str = "cannot have these types";

fn is_register(operand: &Operand) -> bool {
    matches!(operand.kind, OperandKind::Virt | OperandKind::Phys)
}

fn is_immediate(operand: &Operand) -> bool {
    matches!(operand.kind, OperandKind::Imm | OperandKind::WideImm)
}

fn same_shape(a: Type, b: Type) -> bool {
    a.is_vector() == b.is_vector() && a.count() == b.count()
}

fn is_between(opcode: Opcode, first: Opcode, last: Opcode) -> bool {
    (first.0..=last.0).contains(&opcode.0)
}

impl Verifier<'_> {
    fn is_legalized(&self) -> bool {
        self.function.stage >= Stage::Legal
    }

    fn type_of(&self, operand: Operand) -> Type {
        let ty = self.function.type_of(operand.virt());
        if self.is_legalized() { ty.without_pointers() } else { ty }
    }

    fn is_pointer(&self, ty: Type) -> bool {
        ty.lane_bits() == self.machine.pointer_bits
            && (ty.is_pointer() || self.is_legalized() && ty.is_int())
    }

    fn is_truth(&self, ty: Type) -> bool {
        ty.element() == Type::I1 || self.is_legalized() && ty.is_vector() && ty.is_int()
    }

    pub(super) fn check_shared(&self, id: InstId) -> Complaint {
        let (inst, operands) = (&self.function.insts[id], self.function.operands_of(id));
        let Some((results, others)) = inst.opcode.shape().split_once('=') else {
            return self.check_irregular(inst.opcode, operands);
        };
        let [a, b, c, d] = self.match_shape(results, others, operands)?;
        if inst.opcode == G_PHI {
            self.check_irregular(PHI, operands)?;
            let mut values = operands[1..].iter().step_by(2);
            return require(values.all(|&value| self.type_of(value) == a), MISTYPED);
        }
        require(self.types_fit(inst.opcode, [a, b, c, d], operands), MISTYPED)?;
        self.check_immediates(inst.opcode, a, b, operands)?;
        self.check_memory(inst, a)
    }

    /// Gives the types of the letters `a` to `d`.
    fn match_shape(
        &self,
        results: &str,
        others: &str,
        operands: &[Operand],
    ) -> Complaint<[Type; 4]> {
        let (others, repeats) =
            others.strip_suffix('+').map_or((others, false), |rest| (rest, true));
        let (others, is_open) =
            others.strip_suffix('*').map_or((others, false), |rest| (rest, true));
        let count = results.len() + others.len();
        require(
            operands.len() == count || operands.len() > count && (repeats || is_open),
            MISSHAPEN,
        )?;
        let repeated = others.bytes().last().filter(|_| repeats).into_iter().cycle();
        let letters = results.bytes().chain(others.bytes()).chain(repeated);
        let mut types = [Type::NONE; 4];
        for (index, (letter, &operand)) in letters.zip(operands).enumerate() {
            let fits = match letter {
                b'i' => is_immediate(&operand),
                b'B' => operand.kind == OperandKind::Block,
                b'S' => operand.kind == OperandKind::Slot,
                b'G' => operand.kind == OperandKind::Symbol,
                b'P' => operand.kind == OperandKind::IntPredicate,
                b'F' => operand.kind == OperandKind::FloatPredicate,
                _ => operand.kind == OperandKind::Virt,
            };
            require(fits && operand.is_def() == (index < results.len()), MISSHAPEN)?;
            if operand.kind != OperandKind::Virt {
                continue;
            }
            let ty = self.type_of(operand);
            require(ty != Type::NONE, "has a register without a type")?;
            match types.get_mut(usize::from(letter - b'a')) {
                Some(known) if *known == Type::NONE => *known = ty,
                Some(known) if *known != ty => {
                    return Err(format!("has {known} and {ty} where the types must agree").into());
                }
                Some(_) => {}
                None => require(self.is_pointer(ty) && !ty.is_vector(), "needs a pointer")?,
            }
        }
        Ok(types)
    }

    fn check_irregular(&self, opcode: Opcode, operands: &[Operand]) -> Complaint {
        let is_block = |operand: &Operand| operand.kind == OperandKind::Block;
        let is_callee =
            |o: &Operand| o.kind == OperandKind::Symbol || is_register(o) && !o.is_def();
        let is_placed = |o: &Operand| o.pin().is_some() || o.kind == OperandKind::Phys;
        let is_argument = |o: &Operand| is_placed(o) && !o.is_def() || is_immediate(o);
        let is_call_operand =
            |o: &Operand| is_placed(o) || is_immediate(o) || o.kind == OperandKind::Clobbers;
        let fits = match (opcode, operands) {
            (COPY, [to, from]) => {
                require(self.may_copy(*to, *from), "copies between banks after selection")?;
                is_register(to) && to.is_def() && is_register(from) && !from.is_def()
            }
            (PHI, [result, pairs @ ..]) => {
                let is_pair = |pair: &[Operand]| matches!(pair, [value, from] if value.as_use().is_some() && is_block(from));
                let is_plain = |o: &Operand| o.pin().is_none() && (o.role - Role::DEF).is_empty();
                require(pairs.iter().all(|&value| self.may_copy(*result, value)), "mixes banks")?;
                result.as_def().is_some()
                    && pairs.chunks(2).all(is_pair)
                    && operands.iter().all(is_plain)
            }
            (IMPLICIT_DEF, [result]) => result.is_def(),
            (ARGUMENTS, _) => {
                let count = operands.iter().take_while(|each| each.is_def()).count();
                operands[..count].iter().all(is_placed) && self.are_clauses(&operands[count..])
            }
            (INVOKE, [.., pad, call]) => {
                let call = (call.kind == OperandKind::Opcode).then(|| call.opcode());
                is_block(pad)
                    && self.function.personality.is_some()
                    && call.and_then(|call| self.machine.info(call)).is_some_and(|info| {
                        info.effects.contains(Effects::CALL | Effects::VARIADIC)
                    })
            }
            (INLINEASM, _) => true,
            (CFI_DEF_CFA | CFI_OFFSET, [register, offset]) => {
                register.kind == OperandKind::Phys && is_immediate(offset)
            }
            (CFI_RESTORE, [register]) => register.kind == OperandKind::Phys,
            (G_CALL, [callee, rest @ ..]) => is_callee(callee) && rest.iter().all(is_call_operand),
            (G_INVOKE, [callee, rest @ .., normal, unwind]) => {
                is_callee(callee)
                    && rest.iter().all(is_call_operand)
                    && is_block(normal)
                    && is_block(unwind)
                    && self.function.personality.is_some()
            }
            (G_TAIL_CALL, [callee, rest @ ..]) => is_callee(callee) && rest.iter().all(is_argument),
            (G_RETURN, _) => operands.iter().all(is_argument),
            _ => false,
        };
        require(fits, MISSHAPEN)
    }

    fn are_clauses(&self, operands: &[Operand]) -> bool {
        let types = 1..=self.function.caught_types.len() as i32;
        operands.iter().all(|each| each.kind == OperandKind::Imm)
            && Clause::read(operands).all(|clause| match clause {
                Some(Clause::Catch(number)) => types.contains(&(number as i32)),
                Some(Clause::Filter(all)) => all.iter().all(|it| types.contains(&it.small_imm())),
                other => other.is_some(),
            })
    }

    fn may_copy(&self, to: Operand, from: Operand) -> bool {
        let banks =
            to.as_virt().zip(from.as_virt()).map(|(a, b)| (self.bank_of(a), self.bank_of(b)));
        self.function.stage < Stage::Selected || banks.is_none_or(|(a, b)| a == b)
    }

    fn types_fit(&self, opcode: Opcode, [a, b, c, d]: [Type; 4], operands: &[Operand]) -> bool {
        let (lanewise, scalar) = (same_shape(a, b), !a.is_vector());
        let (ints, floats) = (a.is_int() && b.is_int(), a.is_float() && b.is_float());
        let is_index = |ty: Type| ty.is_int() && !ty.is_vector();
        let halves = |whole: Type, half: Type| match whole.is_vector() {
            true => {
                half.is_vector()
                    && whole.count().min.is_multiple_of(2)
                    && whole.count().min > 1
                    && whole.halved() == half
            }
            false => ints && !half.is_vector() && whole.lane_bits() == 2 * half.lane_bits(),
        };
        match opcode {
            G_CONSTANT => scalar && !a.is_float(),
            G_FCONSTANT => scalar && a.is_float(),
            G_FRAME_INDEX | G_GLOBAL_VALUE | G_THREAD_LOCAL | G_STACKSAVE | G_STACKRESTORE
            | G_FRAME_ADDRESS | G_THREAD_POINTER | G_BRINDIRECT => scalar && self.is_pointer(a),
            G_DYN_STACKALLOC => scalar && self.is_pointer(a) && is_index(b),
            G_SELECT => b == Type::I1 || lanewise && self.is_truth(b),
            G_SADDO | G_UADDO | G_SSUBO | G_USUBO | G_SMULO | G_UMULO => {
                a.is_int() && lanewise && self.is_truth(b)
            }
            G_ICMP => lanewise && self.is_truth(a) && !b.is_float(),
            G_FCMP | G_IS_FPCLASS => lanewise && self.is_truth(a) && b.is_float(),
            G_PTR_ADD => lanewise && self.is_pointer(a) && b.is_int(),
            G_BSWAP => a.is_int() && a.lane_bits().is_multiple_of(16),
            _ if is_between(opcode, G_ADD, G_BITREVERSE) => a.is_int(),
            _ if is_between(opcode, G_FADD, G_FROUNDEVEN) => a.is_float(),
            G_TRUNC | G_TRUNC_SSAT_S | G_TRUNC_SSAT_U => {
                lanewise && ints && a.lane_bits() < b.lane_bits()
            }
            G_ZEXT | G_SEXT | G_ANYEXT => lanewise && ints && a.lane_bits() > b.lane_bits(),
            G_FPTRUNC => lanewise && floats && a.lane_bits() < b.lane_bits(),
            G_FPEXT => lanewise && floats && a.lane_bits() > b.lane_bits(),
            G_FPTOSI | G_FPTOUI | G_FPTOSI_SAT | G_FPTOUI_SAT => {
                lanewise && a.is_int() && b.is_float()
            }
            G_SITOFP | G_UITOFP => lanewise && a.is_float() && b.is_int(),
            G_PTRTOINT => self.is_pointer(b) && a == b.as_int(),
            G_INTTOPTR => self.is_pointer(a) && b == a.as_int(),
            G_BITCAST => (a.min_bits(), a.is_scalable()) == (b.min_bits(), b.is_scalable()),
            G_MERGE_VALUES => halves(a, b),
            G_UNMERGE_VALUES => halves(b, a),
            G_RESIZE_VECTOR => !scalar && b.is_vector() && a.element() == b.element(),
            G_BUILD_VECTOR => {
                !scalar && a.element() == b && a.count().fixed() == Some(operands.len() as u32 - 1)
            }
            G_SPLAT_VECTOR => !scalar && a.element() == b,
            G_EXTRACT_VECTOR_ELT => b.is_vector() && b.element() == a && is_index(c),
            G_INSERT_VECTOR_ELT => !scalar && a.element() == b && is_index(c),
            G_SHUFFLE_VECTOR => {
                let lanes = Some(operands.len() as u32 - 3);
                !scalar
                    && b.is_vector()
                    && !b.is_scalable()
                    && a.element() == b.element()
                    && a.count().fixed() == lanes
            }
            G_LANE_BITS => {
                is_index(a)
                    && b.is_vector()
                    && b.is_int()
                    && b.count().fixed().is_some_and(|lanes| lanes <= a.lane_bits())
            }
            _ if opcode.is_masked_access() => {
                !scalar
                    && same_shape(a, c)
                    && self.is_truth(c)
                    && (d == Type::NONE || d.is_int() && same_shape(a, d))
            }
            G_STEP_VECTOR => !scalar && a.is_int(),
            G_VSCALE_TIMES | G_VECTOR_LENGTH => is_index(a),
            G_INTERLEAVE => {
                let count = b.count().with_min(b.count().min * (operands.len() as u32 - 1));
                b.is_vector()
                    && (3..=9).contains(&operands.len())
                    && Type::try_vector(count, b.element()) == Some(a)
            }
            G_COUNT_ACTIVE | G_FIRST_ACTIVE => {
                is_index(a) && b.is_vector() && self.is_truth(b) && is_index(d)
            }
            _ if opcode.is_length_agnostic() => {
                let data = if opcode.is_reduction() { b } else { a };
                let second = if opcode.is_reduction() {
                    b.element() == a
                } else {
                    b == Type::NONE || lanewise && b.is_int()
                };
                data.is_vector()
                    && second
                    && (c == Type::NONE || same_shape(data, c) && self.is_truth(c))
                    && (d == Type::NONE || is_index(d))
            }
            G_SDOT | G_UDOT => {
                a.is_int()
                    && b.is_int()
                    && a.is_vector()
                    && a.store_size() == b.store_size()
                    && a.lane_bits() == 4 * b.lane_bits()
            }
            G_VSCALE | G_READCYCLECOUNTER | G_BRJT => is_index(a),
            G_ATOMIC_CMPXCHG => b == Type::I1,
            _ if is_between(opcode, G_ATOMICRMW_ADD, G_ATOMICRMW_XOR) => a.is_int(),
            G_BRCOND => a == Type::I1,
            _ => true,
        }
    }

    fn check_immediates(
        &self,
        opcode: Opcode,
        a: Type,
        b: Type,
        operands: &[Operand],
    ) -> Complaint {
        let value = |index: usize| self.function.imm_value(operands[index]);
        let within = |index: usize, low: i64, high: i64| {
            operands[index].kind == OperandKind::Imm && (low..=high).contains(&value(index))
        };
        let valid = match opcode {
            G_CONSTANT | G_FCONSTANT => {
                let (words, most) = (operands.len() - 1, a.lane_bits().div_ceil(64) as usize);
                let (top, unused) = (value(words), most as u32 * 64 - a.lane_bits());
                let is_extended = words < most || words == most && top << unused >> unused == top;
                is_extended && (words == 1 || top != value(words - 1) >> 63)
            }
            G_FRAME_INDEX => operands[2].kind == OperandKind::Imm,
            G_SHUFFLE_VECTOR => {
                (3..operands.len()).all(|index| within(index, -1, i64::from(b.count().min) * 2 - 1))
            }
            G_GATHER | G_SCATTER => matches!(value(operands.len() - 3), 1 | 2 | 4 | 8),
            G_IS_FPCLASS => within(2, 0, 0x3ff),
            G_VSCALE_TIMES => within(1, 1, i32::MAX.into()),
            G_VECTOR_LENGTH => within(2, 1, Type::MAX_LANES.into()),
            G_DYN_STACKALLOC => within(2, 0, 32),
            G_PREFETCH => within(1, 0, 1) && within(2, 0, 3) && within(3, 0, 1),
            G_BRJT => {
                let target = self.function.symbols[operands[1].symbol()].target;
                return require(matches!(target, SymbolTarget::JumpTable(_)), "needs a jump table");
            }
            _ => true,
        };
        require(valid, "has an immediate that is out of range or not in its shortest form")
    }

    fn check_memory(&self, inst: &Inst, a: Type) -> Complaint {
        let is_atomic = inst.memory.ordering != AtomicOrdering::NotAtomic;
        if inst.opcode == G_FENCE {
            return require(is_atomic, "needs an ordering");
        } else if inst.opcode.is_masked_access()
            || is_between(inst.opcode, G_VP_LOAD, G_SEGMENT_STORE8)
        {
            return require(
                inst.memory.ty.without_pointers() == a.element().without_pointers(),
                "must access one lane at a time",
            );
        } else if !is_between(inst.opcode, G_LOAD, G_ATOMICRMW_XOR) {
            return Ok(());
        }
        let (ty, is_plain) = (inst.memory.ty, matches!(inst.opcode, G_LOAD | G_STORE));
        let same_size = ty != Type::NONE && ty.store_size() == a.store_size();
        // Legal code may keep a narrow access in a wider register.
        let is_narrower = ty != Type::NONE && ty.min_bits() < a.min_bits() && self.is_legalized();
        require(same_size || is_narrower, "accesses memory of another size than its value")?;
        require(is_plain || is_atomic, "needs an ordering")
    }
}
