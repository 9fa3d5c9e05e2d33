//! Atomic instructions, on integers whatever their IR type.
//!
//! One that is too wide or not aligned to its size goes to the runtime library, and a
//! read-modify-write with no opcode of its own becomes a loop around a compare-and-exchange.

use lanewright_ir::{Inst, InstKind, RmwOp, SyncScope};
use lanewright_mir::opcode::*;
use lanewright_mir::{AtomicOrdering, IntPredicate, MemAccess, MemFlags, Type, VirtReg};

use super::Translation;
use crate::{Builder, Result};

impl Translation<'_, '_> {
    pub(super) fn atomic(&mut self, inst: &Inst) -> Result<()> {
        let bits = |ty: Type| {
            if ty.is_pointer() && !ty.is_vector() { ty } else { Type::int(ty.min_bits()) }
        };
        match inst.kind {
            InstKind::Fence { ordering, scope } => {
                let flags = if scope == SyncScope::SingleThread {
                    MemFlags::SINGLE_THREAD
                } else {
                    MemFlags::empty()
                };
                self.b.emit(G_FENCE, &[]);
                self.b.accessing(MemAccess { ordering, flags, ..MemAccess::NONE });
            }
            InstKind::Load { address, access } => {
                let ty = self.ty(self.ir.body.result_type(inst))?;
                let (place, memory) =
                    (self.value(address)?, self.memory(bits(ty), address, access));
                let loaded = load(&mut self.b, place, memory)?;
                self.tables.locals[inst.result] = self.b.bitcast(ty, loaded);
            }
            InstKind::Store { value, address, access } => {
                let [value, place] = self.values(&[value, address])?;
                let memory = self.memory(bits(self.b.type_of(value)), address, access);
                let value = self.b.bitcast(memory.ty, value);
                store(&mut self.b, value, place, memory)?;
            }
            InstKind::CmpXchg { address, expected, new, access, failure, .. } => {
                let [place, expected, new] = self.values(&[address, expected, new])?;
                let mut memory = self.memory(self.b.type_of(new), address, access);
                memory.ordering = match (memory.ordering, failure) {
                    (_, AtomicOrdering::SeqCst) | (AtomicOrdering::Monotonic, _) => failure,
                    (AtomicOrdering::Release, AtomicOrdering::Acquire) => AtomicOrdering::AcqRel,
                    (success, _) => success,
                };
                let results = compare_exchange(&mut self.b, place, [expected, new], memory)?;
                self.define(inst.result, &results);
            }
            InstKind::AtomicRmw { op, address, value, access } => {
                let [place, value] = self.values(&[address, value])?;
                let ty = self.b.type_of(value);
                let memory = self.memory(bits(ty), address, access);
                let old = read_modify_write(&mut self.b, op, place, value, memory)?;
                self.tables.locals[inst.result] = self.b.bitcast(ty, old);
            }
            _ => unreachable!("{} is not atomic", inst.kind.name()),
        }
        Ok(())
    }
}

fn is_native(b: &Builder, memory: MemAccess) -> bool {
    let bits = memory.ty.lane_bits();
    bits.is_power_of_two()
        && bits <= b.context.legality.max_atomic_bits
        && memory.align >= memory.ty.natural_align()
}

/// The size of the access, and its ordering as C's `memory_order`.
fn library_arguments(b: &mut Builder, memory: MemAccess) -> [VirtReg; 2] {
    let order = match memory.ordering {
        AtomicOrdering::Acquire => 2,
        AtomicOrdering::Release => 3,
        AtomicOrdering::AcqRel => 4,
        AtomicOrdering::SeqCst => 5,
        _ => 0,
    };
    [b.index(memory.ty.store_size().fixed), b.constant(Type::I32, order)]
}

pub(super) fn load(b: &mut Builder, address: VirtReg, memory: MemAccess) -> Result<VirtReg> {
    if is_native(b, memory) {
        return Ok(b.load(address, memory));
    }
    let ([size, order], (result, temporary)) =
        (library_arguments(b, memory), b.temporary(memory.ty));
    b.runtime_procedure("__atomic_load", &[size, address, result, order])?;
    Ok(b.load(result, temporary))
}

pub(super) fn store(
    b: &mut Builder,
    value: VirtReg,
    address: VirtReg,
    memory: MemAccess,
) -> Result<()> {
    if is_native(b, memory) {
        b.store(value, address, memory);
        return Ok(());
    }
    let ([size, order], (source, _)) = (library_arguments(b, memory), b.spill(value));
    b.runtime_procedure("__atomic_store", &[size, address, source, order])
}

fn compare_exchange(
    b: &mut Builder,
    address: VirtReg,
    values: [VirtReg; 2],
    memory: MemAccess,
) -> Result<[VirtReg; 2]> {
    if is_native(b, memory) {
        return Ok(b.compare_exchange(address, values, memory));
    }
    let ordering = match memory.ordering {
        AtomicOrdering::Release => AtomicOrdering::Monotonic,
        AtomicOrdering::AcqRel => AtomicOrdering::Acquire,
        other => other,
    };
    let ([size, success], [_, failure]) =
        (library_arguments(b, memory), library_arguments(b, MemAccess { ordering, ..memory }));
    let [(expected, temporary), (new, _)] = values.map(|value| b.spill(value));
    let arguments = [size, address, expected, new, success, failure];
    let exchanged = b.runtime_function("__atomic_compare_exchange", Type::I1, &arguments)?;
    Ok([b.load(expected, temporary), exchanged])
}

fn read_modify_write(
    b: &mut Builder,
    op: RmwOp,
    address: VirtReg,
    value: VirtReg,
    memory: MemAccess,
) -> Result<VirtReg> {
    let opcode = match op {
        RmwOp::Xchg => Some(G_ATOMICRMW_XCHG),
        RmwOp::Add => Some(G_ATOMICRMW_ADD),
        RmwOp::Sub => Some(G_ATOMICRMW_SUB),
        RmwOp::And => Some(G_ATOMICRMW_AND),
        RmwOp::Or => Some(G_ATOMICRMW_OR),
        RmwOp::Xor => Some(G_ATOMICRMW_XOR),
        _ => None,
    };
    if let Some(opcode) = opcode.filter(|_| is_native(b, memory)) {
        let value = b.bitcast(memory.ty, value);
        let old = b.value(opcode, memory.ty, [address.into(), value.into()]);
        b.accessing(memory);
        return Ok(old);
    }
    b.until_exchanged(address, memory, |b, bits| {
        let old = b.bitcast(b.type_of(value), bits);
        let new = modify(b, op, old, value);
        let new = b.bitcast(memory.ty, new);
        Ok(compare_exchange(b, address, [bits, new], memory)?[1])
    })
}

fn modify(b: &mut Builder, op: RmwOp, old: VirtReg, value: VirtReg) -> VirtReg {
    let opcode = match op {
        RmwOp::Add => G_ADD,
        RmwOp::Sub => G_SUB,
        RmwOp::And => G_AND,
        RmwOp::Or => G_OR,
        RmwOp::Xor => G_XOR,
        RmwOp::Max => G_SMAX,
        RmwOp::Min => G_SMIN,
        RmwOp::UMax => G_UMAX,
        RmwOp::UMin => G_UMIN,
        RmwOp::USubSat => G_USUBSAT,
        RmwOp::FAdd => G_FADD,
        RmwOp::FSub => G_FSUB,
        RmwOp::FMax => G_FMAXNUM,
        RmwOp::FMin => G_FMINNUM,
        RmwOp::FMaximum => G_FMAXIMUM,
        RmwOp::FMinimum => G_FMINIMUM,
        RmwOp::Xchg => return value,
        RmwOp::Nand => {
            let both = b.and(old, value);
            return b.not(both);
        }
        RmwOp::UIncWrap => {
            let (wraps, next) = (b.icmp(IntPredicate::Uge, old, value), b.add(old, 1));
            return b.select(wraps, 0, next);
        }
        RmwOp::UDecWrap => {
            // Zero wraps to the greatest number, so one comparison covers both limits.
            let next = b.sub(old, 1);
            let wraps = b.icmp(IntPredicate::Uge, next, value);
            return b.select(wraps, value, next);
        }
        RmwOp::USubCond => {
            let (fits, difference) = (b.icmp(IntPredicate::Uge, old, value), b.sub(old, value));
            return b.select(fits, difference, old);
        }
    };
    b.binary(opcode, old, value)
}
