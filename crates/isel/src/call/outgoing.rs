//! The caller's side: calls, tail calls and calls of the runtime library.
//!
//! The frame keeps one area for the stack arguments of all its calls, so the stack pointer does
//! not move around them.

use lanewright_mir::opcode::{G_CALL, G_GLOBAL_VALUE, G_INVOKE, G_SEXT, G_TAIL_CALL};
use lanewright_mir::{
    BlockId, CallingConv, FramePointer, FunctionFlags, Operand, SlotKind, Type, Unsupported,
    VirtReg,
};
use lanewright_support::ByteSize;
use smallvec::{SmallVec, smallvec};

use super::conventions::{callee_pops, error_register, suffers_from_lazy_binding};
use super::parts::ArgumentParts;
use super::{Entry, Parameter, Part, Pinned, Place, Purpose};
use crate::builder::Operands;
use crate::{Builder, Result};

pub(crate) struct Call<'c> {
    pub callee: VirtReg,
    pub convention: CallingConv,
    pub variadic: bool,
    pub parameters: &'c [Parameter],
    pub arguments: &'c [VirtReg],
    /// The landing pad. With one, the call ends its block and another begins.
    pub pad: Option<BlockId>,
}

impl Builder<'_> {
    /// Makes a call whose results have the placed parts `results`, and appends them to `values`.
    pub(crate) fn call(
        &mut self,
        call: &Call,
        results: &[Part],
        values: &mut Vec<VirtReg>,
    ) -> Result<()> {
        let target = self.context.target;
        let mut parts = ArgumentParts::new();
        let usage = self.place_parameters(call.convention, call.parameters, &mut parts)?;
        self.note_convention(call.convention, call.variadic)?;
        self.function.flags |= FunctionFlags::CALLS;
        let frame = &mut self.function.frame;
        frame.outgoing_size = frame.outgoing_size.max(usage.stack_size);
        frame.outgoing_align = frame.outgoing_align.max(usage.stack_align);

        let is_scalable = |part: &Part| part.ty.is_scalable() && !part.by_reference;
        let convention = match parts.iter().chain(results).any(is_scalable) {
            true => target.scalable_convention(call.convention),
            false => call.convention,
        };
        let clobbers = Operand::clobbers(target.clobbers(convention, self.function.features));
        let mut operands: Operands = smallvec![self.callee_operand(call), clobbers];
        let mut registers = SmallVec::<[VirtReg; 8]>::from_elem(VirtReg::NONE, results.len());
        for (part, value) in results.iter().zip(&mut registers) {
            if let Place::Register(register) = part.place {
                *value = self.register(part.ty);
                operands.push(Operand::def(*value).pinned_to(register));
            }
        }
        let error = error_register(&parts).map(|(position, register)| {
            let returned = self.register(self.pointer_type());
            operands.push(Operand::def(returned).pinned_to(register));
            (returned, call.arguments[position])
        });
        self.pass(&parts, call.arguments, (SlotKind::Outgoing, 0), &mut operands)?;
        if call.variadic {
            operands.extend(pin(&target.variadic_extras(self, usage)));
        }
        if callee_pops(call.convention) {
            // After the callee's tail calls, an unwinder no longer finds the stack pointer.
            self.function.frame.frame_pointer = FramePointer::All;
            operands.push(Operand::imm(usage.stack_size as i32));
        }
        if let Some(pad) = call.pad {
            let [returned] = self.new_blocks();
            operands.extend([returned, pad].map(Operand::from));
            self.emit(G_INVOKE, &operands);
            self.begin(returned);
        } else {
            self.emit(G_CALL, &operands);
        }
        for (part, value) in results.iter().zip(&mut registers) {
            if part.place == Place::Special {
                *value = target.pop_result(self, part.ty);
            }
        }
        if let Some((returned, address)) = error {
            self.store(returned, address, self.error_access());
        }
        self.reassemble(results, &registers, values)
    }

    /// Whether all the arguments of `call` go in registers that this function need not restore,
    /// and that a jump does not need.
    pub(crate) fn passes_in_registers(&self, call: &Call) -> Result<bool> {
        let mut parts = ArgumentParts::new();
        let usage = self.place_parameters(call.convention, call.parameters, &mut parts)?;
        let (file, function) = (&self.context.machine.registers, &self.function);
        let free = self.context.target.scratch_registers(function.convention, function.features);
        let for_callee = self.callee_operand(call).as_virt();
        let for_callee =
            for_callee.map(|_| self.context.target.tail_call_register(call.convention));
        let is_free = |part: &Part| match part.place {
            Place::Register(register) => {
                Some(register) != for_callee && file.unit_set(free).covers(file.units(register))
            }
            _ => true,
        };
        Ok(usage.stack_size == 0 && parts.iter().all(|part| !part.by_reference && is_free(part)))
    }

    /// Ends the block with a call that reuses the frame's own arguments. With `forwards`, the
    /// callee also gets whatever unnamed arguments this function did.
    pub(crate) fn tail_call(&mut self, call: &Call, entry: &Entry, forwards: bool) -> Result<()> {
        let target = self.context.target;
        let mut parts = ArgumentParts::new();
        let usage = self.place_parameters(call.convention, call.parameters, &mut parts)?;
        self.note_convention(call.convention, call.variadic)?;
        // Arguments that the callee pops end where this function's own do.
        let popped = callee_pops(call.convention)
            .then_some(entry.usage.stack_size as i32 - usage.stack_size as i32);
        if let Some(popped) = popped {
            let room = &mut self.function.frame.tail_room;
            *room = popped.min(0).unsigned_abs().max(*room);
        } else if usage.stack_size > entry.usage.stack_size {
            return Err(Unsupported::new(
                "a guaranteed tail call with more stack arguments than its caller",
            ));
        }
        if parts.iter().any(|part| part.by_reference) {
            return Err(Unsupported::new("a guaranteed tail call that passes a copy by reference"));
        }
        // An object passed by value may be one of those that the call overwrites.
        let mut arguments = SmallVec::<[VirtReg; 8]>::from_slice(call.arguments);
        for (parameter, argument) in call.parameters.iter().zip(&mut arguments) {
            if let Purpose::ByValue(size, align) = parameter.purpose {
                let copy = self.stack_object(SlotKind::Local, ByteSize::of(size.into()), align);
                self.copy_memory(copy, std::mem::replace(argument, copy), size.into(), align)?;
            }
        }
        let mut callee = self.callee_operand(call);
        if callee.as_virt().is_some() {
            let usual = target.tail_call_register(call.convention);
            let spares = target.spare_tail_call_registers(call.convention).iter().copied();
            let is_free = |&it: &_| parts.iter().all(|part| !part.place.includes(it));
            let free = std::iter::once(usual).chain(spares).find(is_free);
            callee = callee.pinned_to(free.unwrap_or(usual));
        }
        let mut operands: Operands = smallvec![callee];
        self.pass(&parts, &arguments, (SlotKind::Incoming, popped.unwrap_or(0)), &mut operands)?;
        if forwards {
            operands.extend(pin(&entry.variadic));
        } else if call.variadic {
            operands.extend(pin(&target.variadic_extras(self, usage)));
        }
        operands.extend(popped.map(Operand::imm));
        self.emit(G_TAIL_CALL, &operands);
        Ok(())
    }

    fn callee_operand(&self, call: &Call) -> Operand {
        let (G_GLOBAL_VALUE, &[_, operand]) = self.function.definition(call.callee) else {
            return call.callee.into();
        };
        let symbol = self.function.symbols[operand.symbol()];
        let avoids_plt = suffers_from_lazy_binding(call.convention)
            && !self.context.module.is_local(symbol.target);
        if symbol.offset == 0 && !avoids_plt { operand } else { call.callee.into() }
    }

    /// Stores the stack arguments from `start` on in `area`, and appends the others to `operands`.
    fn pass(
        &mut self,
        parts: &[Part],
        arguments: &[VirtReg],
        (area, start): (SlotKind, i32),
        operands: &mut Operands,
    ) -> Result<()> {
        let mut registers = SmallVec::new();
        self.cut(parts, arguments, &mut registers)?;
        self.make_copies(parts, &mut registers)?;
        let mut base = None;
        let first_argument = |b: &mut Self| {
            let area = b.frame_area(area);
            b.offset(area, start.into())
        };
        for (part, value) in parts.iter().zip(registers) {
            match part.place {
                Place::Register(register) if part.whole.purpose == Purpose::SwiftError => {
                    operands.push(Operand::from(self.load_error(value)).pinned_to(register))
                }
                Place::Register(register) => {
                    operands.push(Operand::from(value).pinned_to(register))
                }
                Place::Stack(offset) => {
                    let base = *base.get_or_insert_with(|| first_argument(self));
                    if let Purpose::ByValue(size, align) = part.whole.purpose
                        && !part.by_reference
                    {
                        let copy = self.offset(base, offset.into());
                        self.copy_memory(copy, value, size.into(), align)?;
                    } else {
                        let value = self.for_memory(part, value);
                        self.store_part(value, base, offset.into(), self.stack_arguments());
                    }
                }
                Place::Split { .. } => {
                    let base = *base.get_or_insert_with(|| first_argument(self));
                    self.pass_split(part, value, base, operands)?;
                }
                Place::Special => debug_assert!(part.by_reference, "a part has no place"),
            }
        }
        Ok(())
    }

    /// Calls a routine of the runtime library that returns nothing of interest.
    pub fn runtime_procedure(&mut self, name: &str, arguments: &[VirtReg]) -> Result<()> {
        self.runtime_call(name, &[], arguments).map(drop)
    }

    pub fn runtime_function(
        &mut self,
        name: &str,
        result: Type,
        arguments: &[VirtReg],
    ) -> Result<VirtReg> {
        Ok(self.runtime_call(name, &[Parameter::of(result)], arguments)?[0])
    }

    fn runtime_call(
        &mut self,
        name: &str,
        results: &[Parameter],
        arguments: &[VirtReg],
    ) -> Result<Vec<VirtReg>> {
        let parameter = |&argument: &VirtReg| {
            let ty = self.type_of(argument);
            Parameter { extension: (ty == Type::I32).then_some(G_SEXT), ..Parameter::of(ty) }
        };
        let parameters: SmallVec<[Parameter; 6]> = arguments.iter().map(parameter).collect();
        let results = self.result_parts(CallingConv::C, results)?;
        let results =
            results.ok_or_else(|| Unsupported::new(format_args!("the result of {name}")))?;
        let callee = self.function.external(name);
        let callee = self.symbol_address(callee);
        let call = Call {
            callee,
            convention: CallingConv::C,
            variadic: false,
            parameters: &parameters,
            arguments,
            pad: None,
        };
        let mut values = Vec::new();
        self.call(&call, &results, &mut values)?;
        Ok(values)
    }
}

fn pin(registers: &Pinned) -> impl Iterator<Item = Operand> {
    registers.iter().map(|&(register, value)| Operand::from(value).pinned_to(register))
}
