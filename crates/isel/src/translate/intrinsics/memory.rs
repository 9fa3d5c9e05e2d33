//! Intrinsics that copy, fill and prefetch memory.

use lanewright_ir::Intrinsic::*;
use lanewright_mir::opcode::{G_PREFETCH, G_SEXT};
use lanewright_mir::{AtomicOrdering, IntPredicate, MemAccess, MemFlags, Operand, Type, VirtReg};
use lanewright_support::Align;

use super::{IntrinsicCall, Translated, Translation, nothing, one};
use crate::Builder;
use crate::translate::atomics;

/// A copy or a fill that may not be a call is a loop if it has more bytes than this.
const MOST_UNROLLED: u64 = 1 << 20;

impl Translation<'_, '_> {
    pub(super) fn memory_intrinsic(&mut self, call: &IntrinsicCall) -> Translated {
        match call.intrinsic {
            Memcpy | MemcpyInline | Memmove | Memset | MemsetInline => self.copy_or_fill(call),
            MemcpyElementAtomic | MemmoveElementAtomic | MemsetElementAtomic => {
                self.copy_or_fill_atomically(call)
            }
            MemsetPattern => self.fill_with_pattern(call),
            // It is only a hint.
            Prefetch if self.space_of(call.arguments[0]) != 0 => nothing(),
            Prefetch => {
                let address = self.value(call.arguments[0])?;
                let [write, locality, data] =
                    [1, 2, 3].map(|at| Operand::imm(self.immediate(call, at) as i32));
                self.b.emit(G_PREFETCH, &[address.into(), write, locality, data]);
                nothing()
            }
            LoadRelative => {
                let (base, offset) =
                    (self.value(call.arguments[0])?, self.value(call.arguments[1])?);
                let offset = self.b.fit(G_SEXT, self.b.index_type(), offset);
                let entry = self.b.ptr_add(base, offset);
                let distance = self.b.load(entry, MemAccess::new(Type::I32, Align::covering(4)));
                let distance = self.b.sext(self.b.index_type(), distance);
                one(self.b.ptr_add(base, distance))
            }
            ClearCache => {
                let range = self.values(call.arguments)?;
                self.b.context.target.clear_cache(&mut self.b, range)?;
                nothing()
            }
            _ => Ok(None),
        }
    }

    /// The accesses to the destination and to the source.
    fn both_accesses(&self, call: &IntrinsicCall, volatile: bool) -> [MemAccess; 2] {
        [0, 1].map(|position| MemAccess {
            flags: if volatile { MemFlags::VOLATILE } else { MemFlags::empty() },
            space: self.space_of(call.arguments[position]),
            ..MemAccess::new(
                Type::NONE,
                self.ir.attributes().param(call.call.attrs, position).align.unwrap_or_default(),
            )
        })
    }

    fn copy_or_fill(&mut self, call: &IntrinsicCall) -> Translated {
        let [to, source] = self.values(call.arguments)?;
        let volatile = self.immediate(call, call.arguments.len() - 1) != 0;
        let [writing, reading] = self.both_accesses(call, volatile);
        let fills = matches!(call.intrinsic, Memset | MemsetInline);
        let no_call = matches!(call.intrinsic, MemcpyInline | MemsetInline)
            || writing.space | reading.space != 0;
        let align = if fills { writing.align } else { writing.align.min(reading.align) };
        let inline = |&size: &u64| {
            self.b.is_short(size, align)
                || no_call && call.intrinsic != Memmove && size <= MOST_UNROLLED
        };
        match self.ir.int(call.arguments[2]).filter(inline) {
            Some(size) if fills => self.b.fill_inline(to, writing, source, size),
            Some(size) => self.b.copy_inline((to, writing), (source, reading), size),
            None => {
                let size = self.lane_index(call.arguments[2])?;
                if no_call {
                    let [writing, reading] = [writing, reading].map(|it| it.part(Type::I8, 1));
                    let reading = Some(reading).filter(|_| !fills);
                    return by_elements(&mut self.b, (to, writing), (source, reading), size, 1);
                }
                let source = if fills { self.b.zext(Type::I32, source) } else { source };
                self.b.runtime_procedure(call.intrinsic.name(), &[to, source, size])?;
            }
        }
        nothing()
    }

    fn fill_with_pattern(&mut self, call: &IntrinsicCall) -> Translated {
        let element = self.ir.type_of(call.arguments[1]);
        let stride = self.ir.types().alloc_size(element).fixed();
        let (shape, stride) =
            (self.shape(element)?, stride.ok_or_else(|| self.refuse_type(element))?);
        let (to, pattern) = (self.value(call.arguments[0])?, self.leaves(call.arguments[1])?);
        let count = self.lane_index(call.arguments[2])?;
        let [writing, _] = self.both_accesses(call, self.immediate(call, 3) != 0);
        self.b.for_each_index(count, |b, index| {
            let start = b.times(index, stride);
            let to = b.ptr_add(to, start);
            for (leaf, (ty, offset)) in pattern.into_iter().zip(shape) {
                b.store_part(leaf, to, offset.fixed, writing.part(ty, stride));
            }
            Ok(())
        })?;
        nothing()
    }

    fn copy_or_fill_atomically(&mut self, call: &IntrinsicCall) -> Translated {
        let stride @ (1 | 2 | 4 | 8 | 16) = self.immediate(call, 3) else { return Ok(None) };
        let ([to, mut source], size) =
            (self.values(call.arguments)?, self.lane_index(call.arguments[2])?);
        let (ty, ordering) = (Type::int(8 * stride as u32), AtomicOrdering::Unordered);
        let [writing, reading] =
            self.both_accesses(call, false).map(|it| MemAccess { ordering, ..it.part(ty, stride) });
        let fills = call.intrinsic == MemsetElementAtomic;
        if fills && stride > 1 {
            let bytes = self.b.splat(Type::I8.times(stride as u32), source);
            source = self.b.bitcast(ty, bytes);
        }
        by_elements(
            &mut self.b,
            (to, writing),
            (source, Some(reading).filter(|_| !fills)),
            size,
            stride,
        )
    }
}

/// A loop that writes `size` bytes in steps of `stride`. It copies from `source`, which may overlap
/// the destination, or without `reading` stores `source` itself.
fn by_elements(
    b: &mut Builder,
    (to, writing): (VirtReg, MemAccess),
    (source, reading): (VirtReg, Option<MemAccess>),
    size: VirtReg,
    stride: i64,
) -> Translated {
    let (zero, is_atomic) = (b.index(0), writing.ordering.is_atomic());
    let ((counter, memory), [test, step, done]) = (b.spill(zero), b.new_blocks());
    b.fall_into(test);
    let mut offset = b.load(counter, memory);
    let more = b.icmp(IntPredicate::Ult, offset, size);
    b.branch_if(more, step, done);
    b.begin(step);
    let (next, mut value) = (b.add(offset, stride), source);
    b.store(next, counter, memory);
    if let Some(reading) = reading {
        let (descends, from_end) = (b.icmp(IntPredicate::Ugt, to, source), b.sub(size, next));
        offset = b.select(descends, from_end, offset);
        let from = b.ptr_add(source, offset);
        value = if is_atomic { atomics::load(b, from, reading)? } else { b.load(from, reading) };
    }
    let to = b.ptr_add(to, offset);
    if is_atomic {
        atomics::store(b, value, to, writing)?;
    } else {
        b.store(value, to, writing);
    }
    b.jump(test);
    b.begin(done);
    nothing()
}
