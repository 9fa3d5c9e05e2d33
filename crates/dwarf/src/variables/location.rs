//! The expression that tells a debugger where a variable is at one instruction.

use gimli::constants::*;
use lanewright_frame::SlotAddress;
use lanewright_mc::unwind::{sleb128, uleb128};
use lanewright_mir::{Bank, Machine, PhysReg, SlotId};

use super::assignments::Assignment;
use super::places::{Fact, Place};
use super::relatives::Relatives;
use super::terms::{Source, Term};
use crate::expression::{self, piece};

pub(super) struct Locator<'a> {
    pub machine: &'static Machine,
    pub facts: &'a [Fact],
    pub relatives: &'a Relatives,
    pub slots: &'a dyn Fn(SlotId) -> Option<SlotAddress>,
}

fn register_plus(out: &mut Vec<u8>, number: u16, offset: i64) {
    if number < 32 {
        out.push(DW_OP_breg0.0 + number as u8);
    } else {
        out.push(DW_OP_bregx.0);
        uleb128(out, number.into());
    }
    sleb128(out, offset);
}

impl Locator<'_> {
    fn width(&self) -> u32 {
        self.machine.pointer_bits
    }

    fn number(&self, register: PhysReg) -> Option<u16> {
        Some(self.machine.registers.register(register).dwarf).filter(|&number| number != u16::MAX)
    }

    fn place_of(&self, term: Term) -> Option<Place> {
        let Source::Value(value) = term.source else { return None };
        let bytes = if term.bits == 0 { u8::MAX.into() } else { term.bits.div_ceil(8) };
        let is_named = |place| !matches!(place, Place::Register(it) if self.number(it).is_none());
        let suits =
            |it: &&Fact| it.value == value && u32::from(it.bytes) >= bytes && is_named(it.place);
        self.facts.iter().find(suits).map(|fact| fact.place)
    }

    /// The same value in terms of one that is somewhere, if it is nowhere itself.
    fn or_relative(&self, term: Term) -> Term {
        let (Source::Value(value), None) = (term.source, self.place_of(term)) else { return term };
        let mut others =
            self.relatives.of(value).filter(|it| it.bits >= term.bits).map(|it| Term {
                source: Source::Value(it.value),
                addend: term.addend.wrapping_sub(it.distance),
                ..term
            });
        others.find(|&other| self.place_of(other).is_some()).unwrap_or(term)
    }

    fn push_address(&self, slot: SlotId, addend: i64, out: &mut Vec<u8>) -> Option<()> {
        let SlotAddress { base, offset, scalable } = (self.slots)(slot)?;
        match base {
            Some(base) => register_plus(out, self.number(base)?, offset.wrapping_add(addend)),
            None => {
                out.push(DW_OP_fbreg.0);
                sleb128(out, offset.wrapping_add(addend));
            }
        }
        if let Some((register, factor)) = scalable {
            register_plus(out, register, 0);
            expression::constant(out, factor);
            out.extend([DW_OP_mul.0, DW_OP_minus.0]);
        }
        Some(())
    }

    fn push_value(&self, term: Term, is_signed: bool, out: &mut Vec<u8>) -> Option<()> {
        let (file, term) = (&self.machine.registers, self.or_relative(term));
        (1..=self.width()).contains(&term.bits).then_some(())?;
        match (term.source, self.place_of(term)) {
            (Source::Constant([low, _]), _) => {
                let unused = 64 - term.bits;
                let high = low.wrapping_add_signed(term.addend) << unused;
                if is_signed {
                    out.push(DW_OP_consts.0);
                    sleb128(out, high as i64 >> unused);
                } else {
                    expression::constant(out, high >> unused);
                }
                return Some(());
            }
            (Source::Frame(slot), _) => self.push_address(slot, term.addend, out)?,
            (_, Some(Place::Register(register))) => {
                let mut general = file.classes.iter().filter(|class| class.bank == Bank(0));
                general.any(|class| class.units.meets(file.units(register))).then_some(())?;
                register_plus(out, self.number(register)?, term.addend);
            }
            (_, Some(Place::Slot(slot))) => {
                self.push_address(slot, 0, out)?;
                out.extend([DW_OP_deref_size.0, term.bits.div_ceil(8) as u8]);
                expression::add(out, term.addend);
            }
            (_, None) => return None,
        }
        expression::extend(out, term.bits.into(), self.width().into(), is_signed);
        Some(())
    }

    /// The location of a variable, or of a part of it, that is just this term.
    fn plain(&self, term: Term, out: &mut Vec<u8>) -> Option<()> {
        let is_exact = term.addend == 0 && term.bits.is_multiple_of(8);
        match (term.source, self.place_of(term)) {
            (Source::Constant([low, high]), _) if term.bits > self.width() && is_exact => {
                let bytes = (u128::from(high) << 64 | u128::from(low)).to_le_bytes();
                // The size of an x87 number in memory is more than its bits need.
                let bytes = bytes.get(..(term.bits as usize / 8).next_power_of_two())?;
                out.extend([DW_OP_implicit_value.0, bytes.len() as u8].iter().chain(bytes));
            }
            (_, Some(Place::Register(register))) if is_exact => match self.number(register)? {
                number @ ..32 => out.push(DW_OP_reg0.0 + number as u8),
                number => {
                    out.push(DW_OP_regx.0);
                    uleb128(out, number.into());
                }
            },
            (_, Some(Place::Slot(slot))) if is_exact => self.push_address(slot, 0, out)?,
            _ => {
                self.push_value(term, false, out)?;
                out.push(DW_OP_stack_value.0);
            }
        }
        Some(())
    }

    /// Appends all of a location or none of it, and says which.
    fn attempt(out: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>) -> Option<()>) -> bool {
        let start = out.len();
        let is_written = write(out).is_some();
        out.truncate(if is_written { out.len() } else { start });
        is_written
    }

    /// Writes into the empty `out` where a variable of `total` bits with these `assignments` is,
    /// if anywhere.
    pub fn variable(&self, assignments: &mut [&Assignment], total: u64, out: &mut Vec<u8>) {
        assignments.sort_unstable_by_key(|assignment| assignment.fragment);
        let (mut covered, mut is_known) = (0, false);
        for &mut &Assignment { fragment, is_address, ref operations, ref arguments, .. } in
            assignments
        {
            piece(out, fragment.map_or(0, |it| it.offset - covered));
            let mut size = fragment.map_or(0, |it| it.size);
            covered = fragment.map_or(0, |it| it.offset + it.size);
            match (&arguments[..], is_address || !operations.is_empty()) {
                ([terms], false) if terms.len() > 1 => {
                    for &term in terms.iter().take_while(|term| term.bits > 0) {
                        let bits = if fragment.is_some() {
                            size.min(term.bits.into())
                        } else {
                            term.bits.into()
                        };
                        is_known |= bits > 0 && Self::attempt(out, |out| self.plain(term, out));
                        piece(out, bits);
                        size = size.saturating_sub(bits);
                        covered += if fragment.is_some() { 0 } else { bits };
                    }
                }
                ([terms], false) => is_known |= Self::attempt(out, |out| self.plain(terms[0], out)),
                _ => {
                    let push = |number: usize, is_signed, out: &mut Vec<u8>| match arguments
                        .get(number)?[..]
                    {
                        [term] => self.push_value(term, is_signed, out),
                        _ => None,
                    };
                    is_known |= Self::attempt(out, |out| {
                        expression::compute(operations, is_address, self.width().into(), out, push)
                    });
                }
            }
            piece(out, size);
        }
        // gdb takes bits that no piece mentions for a synthetic pointer instead of a lost value.
        piece(out, if covered > 0 { total.saturating_sub(covered) } else { 0 });
        if !is_known {
            out.clear();
        }
    }
}
