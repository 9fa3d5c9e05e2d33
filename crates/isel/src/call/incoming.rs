//! The callee's side: receiving arguments and returning.

use lanewright_mir::opcode::{ARGUMENTS, G_RETURN};
use lanewright_mir::{Operand, PhysReg, SlotKind, VirtReg};
use smallvec::SmallVec;

use super::conventions::{callee_pops, error_register};
use super::parts::ArgumentParts;
use super::{Parameter, Part, Pinned, Place, Purpose, Usage};
use crate::builder::Operands;
use crate::{Builder, Result};

/// What a function's entry leaves for the rest of it.
#[derive(Clone, Debug, Default)]
pub struct Entry {
    /// What the named arguments take up.
    pub usage: Usage,
    /// In a variadic function, the registers that may hold further arguments.
    pub variadic: Pinned,
    /// Where those were saved.
    pub save_area: Option<VirtReg>,
    /// The argument that points to where the result goes.
    pub result_address: Option<VirtReg>,
    /// The register of a `swifterror` argument, and the address of the object that stands for it.
    pub error: Option<(PhysReg, VirtReg)>,
}

impl Builder<'_> {
    /// Starts a function, and appends a value for each parameter to `values`.
    pub(crate) fn receive_arguments(
        &mut self,
        parameters: &[Parameter],
        variadic: bool,
        values: &mut Vec<VirtReg>,
    ) -> Result<Entry> {
        let target = self.context.target;
        let mut parts = ArgumentParts::new();
        let usage = self.place_parameters(self.function.convention, parameters, &mut parts)?;
        let mut entry = Entry { usage, ..Entry::default() };
        self.note_convention(self.function.convention, variadic)?;
        if variadic {
            entry.variadic = target.variadic_registers(self, usage);
            entry
                .variadic
                .retain(|it| parts.iter().all(|part| part.place != Place::Register(it.0)));
        }

        let mut registers = SmallVec::<[VirtReg; 8]>::from_elem(VirtReg::NONE, parts.len());
        let mut operands = Operands::new();
        let pointer = self.pointer_type();
        let carried = |part: &Part| if part.by_reference { pointer } else { part.ty };
        let mut split = Pinned::new();
        for (part, value) in parts.iter().zip(&mut registers) {
            if let Place::Split { .. } = part.place {
                split.extend(self.words_of_split(part.place));
            } else if let Place::Register(register) = part.place {
                *value = self.register(carried(part));
                operands.push(Operand::def(*value).pinned_to(register));
            }
        }
        operands.extend(
            split
                .iter()
                .chain(&entry.variadic)
                .map(|&(register, value)| Operand::def(value).pinned_to(register)),
        );
        self.emit(ARGUMENTS, &operands);

        let mut area = None;
        for (part, value) in parts.iter().zip(&mut registers) {
            if let Place::Split { count, below, .. } = part.place {
                let words: Pinned = split.drain(..usize::from(count)).collect();
                *value = self.store_below_arguments(&words, below.into());
            }
            let Place::Stack(offset) = part.place else { continue };
            let area = *area.get_or_insert_with(|| self.frame_area(SlotKind::Incoming));
            *value = match part.whole.purpose {
                Purpose::ByValue(..) if !part.by_reference => self.offset(area, offset.into()),
                _ if part.by_reference => {
                    self.load_part(pointer, area, offset.into(), self.stack_arguments())
                }
                _ => {
                    let stored = self.load_part(
                        part.stored_type(),
                        area,
                        offset.into(),
                        self.stack_arguments(),
                    );
                    self.for_register(part, stored)
                }
            };
        }
        self.read_copies(&parts, &mut registers);
        let first = values.len();
        self.reassemble(&parts, &registers, values)?;
        let result =
            parameters.iter().position(|parameter| parameter.purpose == Purpose::ResultAddress);
        entry.result_address = result.map(|position| values[first + position]);
        if let Some((position, register)) = error_register(&parts) {
            let (address, _) = self.spill(values[first + position]);
            (values[first + position], entry.error) = (address, Some((register, address)));
        }
        if variadic {
            entry.save_area = Some(target.save_variadic_registers(self, &entry));
        }
        Ok(entry)
    }

    /// Returns `values`, whose placed parts are `parts`.
    pub(crate) fn return_values(
        &mut self,
        entry: &Entry,
        parts: &[Part],
        values: &[VirtReg],
    ) -> Result<()> {
        let target = self.context.target;
        let mut registers = SmallVec::new();
        self.cut(parts, values, &mut registers)?;
        let mut operands = Operands::new();
        for (part, &value) in parts.iter().zip(&registers).rev() {
            match part.place {
                Place::Register(register) => {
                    operands.insert(0, Operand::from(value).pinned_to(register))
                }
                _ => target.push_result(self, value),
            }
        }
        if let (true, Some(address)) = (parts.is_empty(), entry.result_address) {
            operands.extend(
                target
                    .result_address_register(self.function.convention)
                    .map(|register| Operand::from(address).pinned_to(register)),
            );
        }
        if let Some((register, address)) = entry.error {
            operands.push(Operand::from(self.load_error(address)).pinned_to(register));
        }
        if callee_pops(self.function.convention) {
            operands.push(Operand::imm(entry.usage.stack_size as i32));
        }
        self.emit(G_RETURN, &operands);
        Ok(())
    }
}
