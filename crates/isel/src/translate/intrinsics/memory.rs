//! Intrinsics that copy, fill and prefetch memory.

use lanewright_ir::Intrinsic::*;
use lanewright_mir::opcode::{G_PREFETCH, G_SEXT};
use lanewright_mir::{MemAccess, MemFlags, Operand, Type, Unsupported};
use lanewright_support::Align;

use super::{IntrinsicCall, Translated, Translation, nothing, one};

impl Translation<'_, '_> {
    pub(super) fn memory_intrinsic(&mut self, call: &IntrinsicCall) -> Translated {
        match call.intrinsic {
            Memcpy | MemcpyInline | Memmove | Memset | MemsetInline => self.copy_or_fill(call),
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

    fn copy_or_fill(&mut self, call: &IntrinsicCall) -> Translated {
        let [to, source] = self.values(call.arguments)?;
        let volatile = self.immediate(call, call.arguments.len() - 1) != 0;
        let [writing, reading] = [0, 1].map(|position| MemAccess {
            flags: if volatile { MemFlags::VOLATILE } else { MemFlags::empty() },
            space: self.space_of(call.arguments[position]),
            ..MemAccess::new(
                Type::NONE,
                self.ir.attributes().param(call.call.attrs, position).align.unwrap_or_default(),
            )
        });
        let fills = matches!(call.intrinsic, Memset | MemsetInline);
        let no_call = matches!(call.intrinsic, MemcpyInline | MemsetInline)
            || writing.space | reading.space != 0;
        let align = if fills { writing.align } else { writing.align.min(reading.align) };
        let inline = |&size: &u64| {
            self.b.is_short(size, align) || no_call && call.intrinsic != Memmove && size <= 1 << 20
        };
        match self.ir.int(call.arguments[2]).filter(inline) {
            Some(size) if fills => self.b.fill_inline(to, writing, source, size),
            Some(size) => self.b.copy_inline((to, writing), (source, reading), size),
            None if no_call => {
                return Err(Unsupported::new(
                    "a copy or fill of unbounded size that may not be a call",
                ));
            }
            None => {
                let size = self.lane_index(call.arguments[2])?;
                let source = if fills { self.b.zext(Type::I32, source) } else { source };
                self.b.runtime_procedure(call.intrinsic.name(), &[to, source, size])?;
            }
        }
        nothing()
    }
}
