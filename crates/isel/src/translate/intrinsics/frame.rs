//! Intrinsics that look at the stack: variable arguments, frame addresses, trampolines and
//! non-local jumps.

use lanewright_ir::Intrinsic::*;
use lanewright_mir::opcode::*;
use lanewright_mir::{
    BlockFlags, FramePointer, FunctionFlags, MemAccess, Operand, SlotKind, SymbolTarget, Type,
    Unsupported, VirtReg,
};
use lanewright_support::Align;

use super::{IntrinsicCall, Translated, Translation, nothing, one};

impl Translation<'_, '_> {
    pub(super) fn frame_intrinsic(&mut self, call: &IntrinsicCall) -> Translated {
        let target = self.b.context.target;
        let (pointer, (_, return_address)) = (self.b.pointer_type(), target.frame_record());
        match call.intrinsic {
            VaStart => {
                if self.entry.save_area.is_none() {
                    return Err(Unsupported::new("va_start in a function that is not variadic"));
                }
                let list = self.plain_address(call.arguments[0], "va_start")?;
                target.va_start(&mut self.b, list, &self.entry);
                nothing()
            }
            VaCopy => {
                let to = self.plain_address(call.arguments[0], "va_copy")?;
                let from = self.plain_address(call.arguments[1], "va_copy")?;
                self.b.copy_memory(to, from, target.va_list_size(), pointer.natural_align())?;
                nothing()
            }
            StackSave | StackAddress => self.direct(G_STACKSAVE, call),
            StackRestore => {
                self.b.function.flags |= FunctionFlags::EXPOSES_FRAME;
                self.direct(G_STACKRESTORE, call)
            }
            GetDynamicAreaOffset => {
                // The area's address follows the stack pointer, so it must be read by something
                // that no pass moves: an allocation of nothing.
                let none = self.b.index(0);
                let ends =
                    [self.allocate(none, Align::ONE), self.b.value(G_STACKSAVE, pointer, [])];
                let [area, top] = ends.map(|end| self.b.as_int(end));
                let offset = self.b.sub(area, top);
                one(self.b.fit(G_ZEXT, call.results[0].0, offset))
            }
            InitTrampoline => self.write_trampoline(call),
            AdjustTrampoline => one(self.value(call.arguments[0])?),
            FrameAddress => one(self.frame_address(self.immediate(call, 0))),
            ReturnAddress => {
                let frame = self.frame_address(self.immediate(call, 0));
                let saved = self.load_pointer(frame, return_address);
                one(target.plain_return_address(&mut self.b, saved))
            }
            AddressOfReturnAddress => {
                let frame = self.frame_address(0);
                one(self.b.offset(frame, return_address))
            }
            EhTypeIdFor => {
                let number = self.type_number(call.arguments[0])?;
                one(self.b.constant(Type::I32, number.into()))
            }
            EhDwarfCfa => one(self.b.frame_area(SlotKind::Incoming)),
            StackGuard => one(self.load_guard()),
            ReadSteadyCounter => one(target.steady_counter(&mut self.b)),
            ReadRegister | ReadVolatileRegister => {
                let name = self.metadata(call, 0);
                let value = target.read_register(&mut self.b, name.trim_end_matches('\0'));
                let value = value.ok_or_else(|| {
                    Unsupported::new(format_args!("reading the register \"{name}\""))
                })?;
                one(self.b.fit(G_ZEXT, call.results[0].0, value))
            }
            WriteRegister => {
                let (name, value) = (self.metadata(call, 0), self.value(call.arguments[1])?);
                self.write_register(name.trim_end_matches('\0'), value)?;
                nothing()
            }
            EhUnwindInit => {
                // The frame pointer is in no set of clobbers, but a frame record saves it.
                self.b.function.frame.frame_pointer = FramePointer::All;
                self.b.emit(INLINEASM, &[Operand::clobbers(target.all_registers())]);
                nothing()
            }
            EhSjLjSetJmp => {
                let buffer = self.value(call.arguments[0])?;
                one(self.set_jump(buffer))
            }
            EhSjLjLongJmp if self.ir.module.int_flag("cf-protection-return") > Some(0) => {
                Err(Unsupported::new("__builtin_longjmp with a shadow stack"))
            }
            EhSjLjLongJmp => {
                let (buffer, word) = (self.value(call.arguments[0])?, pointer.store_size().fixed);
                let [frame, address, stack] =
                    [0, 1, 2].map(|index| self.load_pointer(buffer, index * word));
                self.b.function.flags |= FunctionFlags::EXPOSES_FRAME;
                target.long_jump(&mut self.b, frame, stack, address);
                nothing()
            }
            _ => Ok(None),
        }
    }

    fn write_trampoline(&mut self, call: &IntrinsicCall) -> Translated {
        let ([start, function, chain], b) = (self.values(call.arguments)?, &mut self.b);
        let (target, pointer) = (b.context.target, b.pointer_type());
        let (layout, memory) = (target.trampoline(), MemAccess::new(Type::NONE, Align::ONE));
        b.function.flags |= FunctionFlags::WRITES_TRAMPOLINE;
        // flang asks for no alignment, which instructions need.
        if let (G_FRAME_INDEX, &[_, slot, _]) = b.function.definition(start) {
            let slot = &mut b.function.frame.slots[slot.slot()];
            slot.align = slot.align.max(pointer.natural_align());
        }
        let mut size = 0;
        for &(offset, bytes, bits) in layout.code {
            let bits = b.constant(Type::int(8 * bytes), bits.into());
            b.store_part(bits, start, offset, memory);
            size = offset + i64::from(bytes);
        }
        b.store_part(chain, start, layout.chain, memory);
        b.store_part(function, start, layout.function, memory);
        let end = b.offset(start, size);
        target.clear_cache(b, [start, end])?;
        nothing()
    }

    fn load_pointer(&mut self, base: VirtReg, offset: i64) -> VirtReg {
        let pointer = self.b.pointer_type();
        self.b.load_part(pointer, base, offset, MemAccess::new(pointer, pointer.natural_align()))
    }

    /// The frame pointer of the function `depth` calls up.
    fn frame_address(&mut self, depth: i64) -> VirtReg {
        self.b.function.flags |= FunctionFlags::EXPOSES_FRAME;
        let own = self.b.value(G_FRAME_ADDRESS, self.b.pointer_type(), []);
        let (previous, _) = self.b.context.target.frame_record();
        (0..depth.min(u16::MAX.into())).fold(own, |frame, _| self.load_pointer(frame, previous))
    }

    /// `__builtin_setjmp`. The front end has stored the frame and stack pointers; this stores where
    /// to resume, a block that is entered with every register lost.
    fn set_jump(&mut self, buffer: VirtReg) -> VirtReg {
        let (pointer, b) = (self.b.pointer_type(), &mut self.b);
        b.function.flags |=
            FunctionFlags::EXPOSES_FRAME | FunctionFlags::RETURNS_TWICE | FunctionFlags::CALLS;
        let [resumed, first, done] = b.new_blocks();
        let [resume_address, first_address] = [resumed, first].map(|block| {
            b.function.block_mut(block).label = Some(block.0);
            b.symbol_address(SymbolTarget::Label { function: b.function.global, label: block.0 })
        });
        b.function.block_mut(resumed).flags = BlockFlags::LANDING_PAD;
        b.store_part(
            resume_address,
            buffer,
            pointer.store_size().fixed,
            MemAccess::new(pointer, pointer.natural_align()),
        );
        b.emit(G_BRINDIRECT, &[first_address.into(), first.into(), resumed.into()]);
        b.begin(resumed);
        b.emit(INLINEASM, &[Operand::clobbers(b.context.target.all_registers())]);
        b.jump(done);
        b.begin(first);
        b.fall_into(done);
        let [zero, unit] = [0, 1].map(|value| b.constant(Type::I32, value));
        b.value(G_PHI, Type::I32, [unit.into(), resumed.into(), zero.into(), first.into()])
    }
}
