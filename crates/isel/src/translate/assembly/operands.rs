//! Moves values to and from their places, and makes the operands of `INLINEASM`.
//!
//! A register that is never allocated gets its value from another by a line before the template,
//! and passes it on by a line after it.

use lanewright_mir::opcode::{COPY, G_ANYEXT, G_ZEXT};
use lanewright_mir::{
    Bank, MemAccess, Operand, PhysReg, RegClass, Role, Symbol, Type, UnitSet, VirtReg,
};
use lanewright_support::Align;
use smallvec::{SmallVec, smallvec};

use super::constraints::{Place, Registers, Request};
use super::template::Slot;
use crate::Builder;
use crate::builder::Operands;
use crate::inline::{Bases, Referent, units_of};

type Parts = SmallVec<[VirtReg; 2]>;

/// A line around the template, and its operands.
pub(super) type Line = (String, [Option<Slot>; 2]);

/// Where an output is after the statement.
#[derive(Clone)]
pub(super) enum Outcome {
    Parts(Parts),
    Flag(VirtReg),
    Memory(VirtReg),
    Stacked(u8),
    Undefined,
}

#[derive(Default)]
pub(super) struct Statement {
    /// Definitions first.
    pub operands: Operands,
    pub slots: Vec<Option<Slot>>,
    pub before: Vec<Line>,
    pub after: Vec<Line>,
    pub outcomes: Vec<Outcome>,
    /// What goes on the stack of registers, from the top down.
    pub stacked: Vec<Option<VirtReg>>,
    /// The units that count as never allocated.
    pub reserved: UnitSet,
    pub in_frame: bool,
    pub bases: Bases,
}

/// The same bits as `ty`, or the lowest of them, or with undefined ones above them.
pub(super) fn convert(b: &mut Builder, ty: Type, value: VirtReg) -> VirtReg {
    match [b.type_of(value), ty].map(Type::bits) {
        [Some(from), Some(to)] if from != to => {
            let bits = b.bitcast(Type::int(from), value);
            let bits =
                b.fit(if is_filled(b, value) { G_ZEXT } else { G_ANYEXT }, Type::int(to), bits);
            b.bitcast(ty, bits)
        }
        _ => b.bitcast(ty, value),
    }
}

pub(super) fn access(ty: Type, space: u8) -> MemAccess {
    MemAccess { space, ..MemAccess::new(ty, Align::ONE) }
}

/// An input's value, which may have to be loaded.
pub(super) fn value_of(b: &mut Builder, request: &Request) -> Option<VirtReg> {
    let loaded = || {
        request
            .pointer
            .zip(request.ty)
            .map(|((pointer, space), ty)| b.load(pointer, access(ty, space)))
    };
    request.value.or_else(loaded)
}

pub(super) fn join(b: &mut Builder, ty: Type, parts: &[VirtReg]) -> VirtReg {
    let whole = if let [low, high] = *parts { b.merge(low, high) } else { parts[0] };
    convert(b, ty, whole)
}

/// A template sees whole registers. Those written for LLVM count on zeros above a truth value and
/// above a narrow constant, so these go in the widest type up to 32 bits that has the same class.
fn filled_carrier(b: &Builder, carrier: Type, value: VirtReg) -> Type {
    let legality = b.context.legality;
    let is_suitable = |wide: &Type| {
        wide.lane_bits() > carrier.lane_bits() && legality.home(*wide) == legality.home(carrier)
    };
    let wider = || [Type::I32, Type::I8].into_iter().find(is_suitable);
    is_filled(b, value).then(wider).flatten().unwrap_or(carrier)
}

fn is_filled(b: &Builder, value: VirtReg) -> bool {
    let ty = b.type_of(value);
    ty == Type::I1
        || [Type::I8, Type::I16].contains(&ty) && b.function.constant_value(value).is_some()
}

fn split(b: &mut Builder, registers: Registers, value: VirtReg) -> Parts {
    if registers.count == 2 {
        let whole = convert(b, Type::int(2 * registers.carrier.lane_bits()), value);
        return b.unmerge(whole).into();
    }
    let value = convert(b, filled_carrier(b, registers.carrier, value), value);
    if registers.class == RegClass::NONE {
        return smallvec![value];
    }
    let copy = b.value(COPY, b.type_of(value), [value.into()]);
    confine(b, copy, registers);
    smallvec![copy]
}

fn confine(b: &mut Builder, value: VirtReg, registers: Registers) {
    let info = &mut b.function.registers[value];
    (info.class, info.bank) = (registers.class, registers.bank);
}

impl Statement {
    fn add(&mut self, operand: Operand) -> Option<usize> {
        self.operands.push(operand);
        Some(self.operands.len() - 1)
    }

    pub fn word(b: &Builder, position: Option<usize>) -> Option<Slot> {
        Slot::at(Referent::Register(Bank(0), b.index_type()), position)
    }

    /// A new general register that the lines around the template write.
    pub fn scratch(&mut self, b: &mut Builder, ty: Type, role: Role) -> (VirtReg, Option<Slot>) {
        let value = b.register(ty);
        let position = self.add(Operand::def(value).with_role(Role::DEF | role));
        (value, Slot::at(Referent::Register(Bank(0), ty), position))
    }

    fn is_reserved(&self, b: &Builder, register: PhysReg) -> bool {
        units_of(b, &[register]).meets(self.reserved)
    }

    fn copy_line(b: &Builder, to: Option<usize>, from: Option<usize>) -> Line {
        let template = b.context.target.inline().conventions().copy;
        (template.into(), [Self::word(b, to), Self::word(b, from)])
    }

    /// Adds the definitions of the outputs.
    pub fn define(&mut self, b: &mut Builder, requests: &[Request], places: &[Place]) {
        self.slots.resize(requests.len(), None);
        self.outcomes.resize(requests.len(), Outcome::Undefined);
        let pins = |(request, place): (&Request, &Place)| match place {
            Place::Registers(registers) if !request.is_output => units_of(b, &registers.pins),
            _ => UnitSet::EMPTY,
        };
        let read =
            requests.iter().zip(places).map(pins).fold(UnitSet::EMPTY, |all, more| all | more);
        for (number, (request, place)) in
            requests.iter().zip(places).enumerate().filter(|each| each.1.0.is_output)
        {
            self.outcomes[number] = match *place {
                Place::Registers(registers) => {
                    let is_tied = places
                        .iter()
                        .any(|other| matches!(*other, Place::Tied(output) if output == number));
                    let mut role = Role::DEF;
                    role.set(Role::TIED, is_tied);
                    role.set(
                        Role::EARLY_CLOBBER,
                        request.is_early && !read.meets(units_of(b, &registers.pins)),
                    );
                    let (mut parts, mut positions) = (Parts::new(), [None; 2]);
                    let is_dropped =
                        request.is_unused && !is_tied && self.is_reserved(b, registers.pins[0]);
                    let count = if is_dropped { 0 } else { registers.count };
                    for (&pin, position) in registers.pins.iter().zip(&mut positions).take(count) {
                        let value = b.register(registers.carrier);
                        confine(b, value, registers);
                        let pin = if self.is_reserved(b, pin) { PhysReg::NONE } else { pin };
                        *position = self.add(Operand::def(value).with_role(role).pinned_to(pin));
                        parts.push(value);
                    }
                    let referent =
                        Referent::Register(registers.bank, request.ty.unwrap_or(registers.carrier));
                    self.slots[number] = Some(Slot { referent, positions, name: String::new() });
                    if is_dropped { Outcome::Undefined } else { Outcome::Parts(parts) }
                }
                Place::Flag(ref template) => {
                    let (value, slot) = self.scratch(b, Type::I8, Role::empty());
                    self.after.push((template.clone(), [slot, None]));
                    Outcome::Flag(value)
                }
                Place::Stacked(depth) => {
                    self.slots[number] = Slot::at(Referent::Stacked(depth.unwrap_or(0)), None);
                    Outcome::Stacked(depth.unwrap_or(0))
                }
                _ => Outcome::Undefined,
            };
        }
    }

    /// Adds the uses. Those that are tied come in the order of their outputs.
    pub fn read(&mut self, b: &mut Builder, requests: &[Request], places: &[Place]) -> Option<()> {
        for (number, (request, place)) in requests.iter().zip(places).enumerate() {
            let is_twin = |other: &Place| matches!(*other, Place::Tied(output) if output == number);
            let source =
                if request.is_output { places.iter().position(is_twin) } else { Some(number) };
            // An aggregate can be tied only to itself.
            let source = source.map(|source| &requests[source]);
            let source = source.filter(|source| !request.is_output || source.ty.is_some());
            match *place {
                Place::Tied(_) | Place::Flag(_) => {}
                Place::Registers(registers) => {
                    self.read_registers(b, number, request, source, registers)?
                }
                Place::Nowhere => {
                    if let Some(source) = source.filter(|_| request.is_output) {
                        self.outcomes[number] = Outcome::Parts(smallvec![value_of(b, source)?]);
                    }
                }
                Place::Memory => {
                    let temporary = || request.ty.map(|ty| (b.temporary(ty).0, 0));
                    let (pointer, space) = request.pointer.or_else(temporary)?;
                    if let Some(source) =
                        source.filter(|source| request.is_output || source.pointer.is_none())
                    {
                        let value = value_of(b, source)?;
                        b.store(value, pointer, access(b.type_of(value), space));
                    }
                    if request.pointer.is_none() {
                        self.outcomes[number] = Outcome::Memory(pointer);
                    }
                    self.read_address(b, number, pointer, space);
                }
                Place::Address => self.read_address(b, number, request.value?, 0),
                Place::Number(value) => {
                    self.slots[number] = Slot::at(Referent::Number(value), None)
                }
                Place::Zero => self.slots[number] = Slot::at(Referent::Zero, None),
                Place::Symbol(symbol, more) => {
                    let symbol = b.function.symbols[symbol.symbol()];
                    let offset = symbol.offset.wrapping_add(more);
                    let symbol = b.function.add_symbol(Symbol { offset, ..symbol }).into();
                    self.slots[number] = Slot::at(Referent::Symbol, self.add(symbol))
                }
                Place::Stacked(depth) => {
                    let Some(source) = source else { continue };
                    let fixed = places.iter().filter_map(|each| {
                        if let Place::Stacked(depth) = *each { depth } else { None }
                    });
                    let free = fixed
                        .map(|depth| usize::from(depth) + 1)
                        .fold(self.stacked.len(), usize::max);
                    let depth = depth.map_or(free, usize::from);
                    self.stacked.resize(self.stacked.len().max(depth + 1), None);
                    self.stacked[depth] = value_of(b, source);
                    self.slots[number] = Slot::at(Referent::Stacked(depth as u8), None);
                }
            }
        }
        for (number, place) in places.iter().enumerate() {
            if let Place::Tied(output) = *place {
                self.slots[number] = self.slots[output].clone();
                if let Some((Slot { referent: Referent::Register(_, ty), .. }, own)) =
                    self.slots[number].as_mut().zip(requests[number].ty)
                {
                    *ty = own;
                }
            }
        }
        Some(())
    }

    fn read_address(&mut self, b: &mut Builder, number: usize, pointer: VirtReg, space: u8) {
        self.slots[number] = Slot::at(Referent::Memory, Some(self.operands.len()));
        let inline = b.context.target.inline();
        let address = inline.address(b, pointer, space, self.in_frame, &mut self.bases);
        self.operands.extend(address);
    }

    /// `source` is the input that the registers hold at the start, if any.
    fn read_registers(
        &mut self,
        b: &mut Builder,
        number: usize,
        request: &Request,
        source: Option<&Request>,
        registers: Registers,
    ) -> Option<()> {
        let (pin, mut positions) = (registers.pins[0], [None; 2]);
        let is_reserved = self.is_reserved(b, pin);
        if let Some(source) = source {
            let value = value_of(b, source)?;
            let is_comparable = b.type_of(value).is_scalable() == registers.carrier.is_scalable();
            let role = if request.is_output { Role::TIED } else { Role::empty() };
            let parts = is_comparable.then(|| split(b, registers, value))?;
            for ((part, pin), position) in parts.into_iter().zip(registers.pins).zip(&mut positions)
            {
                let pin = if is_reserved { PhysReg::NONE } else { pin };
                *position = self.add(Operand::from(part).with_role(role).pinned_to(pin));
            }
        }
        if !request.is_output {
            let referent = Referent::Register(registers.bank, request.ty?);
            self.slots[number] = Some(Slot { referent, positions, name: String::new() });
        }
        if is_reserved {
            let real = self.add(pin.into());
            let stand_in = std::mem::replace(&mut self.slots[number].as_mut()?.positions[0], real);
            // A variable in the stack pointer only says that the statement depends on it, and one
            // that was never set stands for what its register holds.
            let is_set =
                source.is_some_and(|it| it.value.is_none_or(|value| !b.is_undefined(value)));
            if is_set && pin != b.context.target.inline().conventions().stack_pointer {
                self.before.push(Self::copy_line(b, real, stand_in));
            }
            if request.is_output && stand_in.is_some() {
                self.after.push(Self::copy_line(b, stand_in, real));
            }
        }
        (!is_reserved || registers.count == 1).then_some(())
    }

    /// Says that `register` is destroyed, as far as no operand says so.
    pub fn clobber(&mut self, b: &Builder, register: PhysReg) {
        let (units, mut role) = (units_of(b, &[register]), Role::DEF | Role::EARLY_CLOBBER);
        for operand in &self.operands {
            let held = units_of(b, operand.pin().or(operand.as_phys()).as_slice());
            if held.meets(units)
                && operand.is_def()
                && (held.covers(units) || operand.pin().is_some())
            {
                return;
            } else if held.meets(units) {
                role = Role::DEF;
            }
        }
        self.operands.push(Operand::phys(register).with_role(role));
    }
}
