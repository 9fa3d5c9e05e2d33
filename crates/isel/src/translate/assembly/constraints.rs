//! Reads a string of constraints, and decides where each operand goes.

use lanewright_mir::opcode::*;
use lanewright_mir::{
    Bank, Operand, PhysReg, RegClass, RelocationModel, SymbolTarget, Type, UnitSet, VirtReg,
};
use smallvec::SmallVec;

use crate::Builder;
use crate::inline::{Demand, units_of};

/// How many operators deep a constant is looked for.
const MOST_NESTED: u32 = 6;

/// An output or an input.
#[derive(Clone, Copy)]
pub(super) struct Request<'t> {
    /// Its codes, with `|` between alternatives.
    pub codes: &'t str,
    pub is_output: bool,
    pub is_early: bool,
    /// Whether it is an output that is known to have no reader.
    pub is_unused: bool,
    /// Of the value itself, if it is a scalar or a vector.
    pub ty: Option<Type>,
    pub value: Option<VirtReg>,
    /// Where the value is, with its address space, if it is given by its address.
    pub pointer: Option<(VirtReg, u8)>,
}

/// One register, or two for a value that is twice as wide.
#[derive(Clone, Copy)]
pub(super) struct Registers {
    pub carrier: Type,
    pub bank: Bank,
    /// `NONE` if it is the carrier's own.
    pub class: RegClass,
    pub count: usize,
    pub pins: [PhysReg; 2],
}

#[derive(Clone)]
pub(super) enum Place {
    Registers(Registers),
    /// That of the output with this number.
    Tied(usize),
    Memory,
    /// The value is itself an address.
    Address,
    Number(i64),
    Zero,
    /// With a further offset.
    Symbol(Operand, i64),
    /// With the template that reads the condition.
    Flag(String),
    Stacked(Option<u8>),
    /// Of a template that has no instructions and so does not care.
    Nowhere,
}

/// The codes in a constraint, such as `r`, `m` and `{ax}` in `rm{ax}`.
fn codes(mut rest: &str) -> impl Iterator<Item = &str> + Clone {
    std::iter::from_fn(move || {
        let (start, end) = match rest.as_bytes() {
            [] => return None,
            [b'{', ..] => (0, rest.find('}').map_or(rest.len(), |end| end + 1)),
            [b'0'..=b'9', ..] => (0, rest.bytes().take_while(u8::is_ascii_digit).count()),
            [b'^', ..] => (1, 3),
            [b'@', length @ b'0'..=b'9', ..] => (2, 2 + usize::from(length - b'0')),
            _ => (0, 1),
        };
        let code = rest.get(start..end)?;
        rest = &rest[end..];
        Some(code)
    })
}

fn named(b: &Builder, code: &str) -> Option<PhysReg> {
    let name = code.strip_prefix('{')?.strip_suffix('}')?;
    b.context.target.inline().named(&name.to_ascii_lowercase())
}

impl Request<'_> {
    /// One that has no alternatives has the same codes in all.
    fn codes(&self, alternative: usize) -> impl Iterator<Item = &str> + Clone {
        codes(self.codes.split('|').nth(alternative).unwrap_or(self.codes))
    }

    /// Whether it is an output that may be pinned to a register with one of these units.
    pub fn is_output_in(&self, b: &Builder, units: UnitSet) -> bool {
        let mut pins = codes(self.codes).filter_map(|code| named(b, code));
        self.is_output && pins.any(|pin| units_of(b, &[pin]).meets(units))
    }

    fn tie(&self, alternative: usize) -> Option<usize> {
        self.codes(alternative).find_map(|code| code.parse().ok()).filter(|_| !self.is_output)
    }
}

pub(super) struct Planner<'p, 'a> {
    pub b: &'p Builder<'a>,
    /// What is clobbered or has an operand pinned to it.
    pub taken: UnitSet,
    /// The frame pointer and any base pointer, which go only to operands that name them.
    pub anchors: UnitSet,
    pub is_blank: bool,
}

impl Planner<'_, '_> {
    /// The places of the first alternative that suits all operands, or one that nothing suits.
    pub fn plan(&mut self, requests: &[Request]) -> Result<SmallVec<[Place; 8]>, usize> {
        let count = requests.iter().map(|each| each.codes.split('|').count()).max().unwrap_or(1);
        let (clobbered, mut unsuited) = (self.taken, 0);
        for alternative in 0..count {
            let all = requests.iter().flat_map(|each| each.codes(alternative));
            let named: SmallVec<[_; 8]> = all.filter_map(|code| named(self.b, code)).collect();
            self.taken = clobbered | units_of(self.b, &named);
            let place = |(number, request): (usize, &Request)| {
                let is_tied = requests.iter().any(|other| other.tie(alternative) == Some(number));
                let place = match request.tie(alternative) {
                    Some(output) => requests
                        .get(output)
                        .filter(|each| each.is_output)
                        .map(|_| Place::Tied(output)),
                    None => self.place(request, alternative, is_tied),
                };
                place.or(self.is_blank.then_some(Place::Nowhere)).ok_or(number)
            };
            match requests.iter().enumerate().map(place).collect::<Result<SmallVec<_>, _>>() {
                Ok(mut places) => {
                    self.relieve(requests, alternative, &mut places);
                    return Ok(places);
                }
                Err(number) => unsuited = number,
            }
        }
        Err(unsuited)
    }

    /// How many general registers neither are taken nor go to operands, with one for the frame.
    pub fn spare(&self, places: &[Place]) -> isize {
        let (file, context) = (&self.b.context.machine.registers, &self.b.context);
        let all = file.registers_of(context.legality.home(self.b.index_type()).0).iter();
        let open = all.filter(|&&each| !file.units(each).meets(self.taken | self.anchors)).count();
        let is_open = |place: &&Place| {
            matches!(
                place,
                Place::Registers(Registers { bank: Bank(0), pins: [PhysReg::NONE, _], .. })
            )
        };
        open as isize - places.iter().filter(is_open).count() as isize
    }

    /// Moves inputs that may be in memory there, while they would leave no register.
    fn relieve(&self, requests: &[Request], alternative: usize, places: &mut [Place]) {
        for (number, request) in requests.iter().enumerate().rev() {
            let is_general =
                matches!(places[number], Place::Registers(Registers { bank: Bank(0), .. }));
            let mut demands = request.codes(alternative).flat_map(|code| self.demands(code, None));
            if is_general
                && !request.is_output
                && demands.any(|demand| matches!(demand, Demand::Memory))
                && self.spare(places) < 1
            {
                places[number] = Place::Memory;
            }
        }
    }

    fn demands(&self, code: &str, ty: Option<Type>) -> SmallVec<[Demand; 4]> {
        let (number, home) = (Demand::Number(|_| true), |ty| self.b.context.legality.home(ty).0);
        let general = Demand::Class(home(self.b.index_type()));
        let own =
            ty.filter(|&ty| self.b.context.legality.holds(ty)).map(|ty| Demand::Class(home(ty)));
        match (self.b.context.target.inline().demand(code), code) {
            (Some(demand), _) => [demand].into_iter().collect(),
            (_, "m" | "o" | "V" | "<" | ">") => [Demand::Memory].into_iter().collect(),
            (_, "i") => [number, Demand::Symbol].into_iter().collect(),
            (_, "n") => [number].into_iter().collect(),
            (_, "s") => [Demand::Symbol].into_iter().collect(),
            (_, "r") => [general].into_iter().collect(),
            (_, "g") => [number, Demand::Symbol, general, Demand::Memory].into(),
            (_, "X") => [number, Demand::Symbol, own.unwrap_or(general), Demand::Memory].into(),
            _ => SmallVec::new(),
        }
    }

    /// A constant goes before a register, and that before memory unless the value is there already.
    fn place(&mut self, request: &Request, alternative: usize, is_tied: bool) -> Option<Place> {
        let (codes, inline) = (request.codes(alternative), self.b.context.target.inline());
        let condition = codes.clone().find_map(|code| code.strip_prefix("{@cc")?.strip_suffix('}'));
        if let Some(condition) = condition {
            let is_integer =
                request.is_output && request.ty.is_some_and(|ty| ty.is_int() && !ty.is_vector());
            return inline.test(condition).filter(|_| is_integer).map(Place::Flag);
        }
        let demands: SmallVec<[_; 8]> =
            codes.clone().flat_map(|code| self.demands(code, request.ty)).collect();
        let has_choice = !codes.clone().any(|code| code == "X")
            && demands.iter().any(|each| !matches!(each, Demand::Number(_) | Demand::Symbol));
        let constant =
            demands.iter().find_map(|&demand| self.constant(demand, request.value?, has_choice));
        let memory =
            demands.iter().any(|demand| matches!(demand, Demand::Memory)).then_some(Place::Memory);
        if constant.is_some() || memory.is_some() && request.pointer.is_some() && !is_tied {
            return constant.or(memory);
        }
        let pin = codes.clone().find_map(|code| named(self.b, code));
        let pinned = pin.and_then(|pin| self.pinned(pin, request.ty?)).map(Place::Registers);
        let file = &self.b.context.machine.registers;
        let chosen = || {
            demands.iter().find_map(|&demand| match demand {
                Demand::Class(class) => self
                    .within(file.class(class).bank, file.class(class).units, request.ty?)
                    .map(Place::Registers),
                Demand::Among(all) => self.among(all, request.ty?).map(Place::Registers),
                Demand::Stacked(depth) => request
                    .ty
                    .filter(|ty| ty.is_float() && !ty.is_vector())
                    .map(|_| Place::Stacked(depth)),
                _ => None,
            })
        };
        let is_address = request.value.is_some() && codes.clone().any(|code| code == "p");
        pinned.or_else(chosen).or(memory).or(is_address.then_some(Place::Address))
    }

    /// If the operand `has_choice`, a symbol must be one whose address an instruction can hold.
    fn constant(&self, demand: Demand, value: VirtReg, has_choice: bool) -> Option<Place> {
        let (function, module) = (&*self.b.function, self.b.context.module);
        match (demand, self.sum(value, MOST_NESTED)?) {
            (Demand::Number(accepts), (None, signed)) => {
                let bits = function.type_of(value).lane_bits().min(64);
                let unsigned = (signed as u64 & u64::MAX >> (64 - bits)) as i64;
                let readings = [if bits == 1 { unsigned } else { signed }, unsigned];
                readings.into_iter().find(|&number| accepts(number)).map(Place::Number)
            }
            (Demand::Zero, (None, 0)) => Some(Place::Zero),
            (Demand::Symbol, (Some(symbol), offset)) => {
                let target = function.symbols[symbol.symbol()].target;
                let is_absolute = module.relocation_model == RelocationModel::Static
                    && module.is_local(target)
                    && !matches!(target, SymbolTarget::Global(id) if module.globals[id].tls.is_some());
                (is_absolute || !has_choice).then_some(Place::Symbol(symbol, offset))
            }
            _ => None,
        }
    }

    /// `value` as a signed number, or as a symbol plus one.
    fn sum(&self, value: VirtReg, depth: u32) -> Option<(Option<Operand>, i64)> {
        let function = &*self.b.function;
        if let Some(number) = function.constant_value(value) {
            return Some((None, number));
        }
        function.insts.get(function.registers[value].def)?;
        let (ty, depth) = (function.type_of(value), depth.checked_sub(1)?);
        let (symbol, number) = match function.definition(value) {
            _ if ty.is_vector() || ty.lane_bits() > 64 => return None,
            (G_GLOBAL_VALUE | G_THREAD_LOCAL, &[_, symbol]) => (Some(symbol), 0),
            (G_PTRTOINT | G_INTTOPTR, &[_, source]) => self.sum(source.virt(), depth)?,
            (opcode @ (G_ADD | G_PTR_ADD | G_SUB), &[_, left, right]) => {
                match (self.sum(left.virt(), depth)?, self.sum(right.virt(), depth)?) {
                    ((symbol, x), (None, y)) if opcode == G_SUB => (symbol, x.wrapping_sub(y)),
                    ((symbol, x), (None, y)) | ((None, x), (symbol, y)) if opcode != G_SUB => {
                        (symbol, x.wrapping_add(y))
                    }
                    _ => return None,
                }
            }
            _ => return None,
        };
        let unused = 64 - ty.lane_bits();
        Some((symbol, number << unused >> unused))
    }

    /// A register that is in no class is a general one.
    fn bank_of(&self, register: PhysReg) -> Bank {
        let file = &self.b.context.machine.registers;
        let class = file.classes.iter().find(|class| class.units.meets(file.units(register)));
        class.map_or(Bank(0), |class| class.bank)
    }

    /// The type in which registers of `bank` carry a value of `ty`.
    fn carried(&self, bank: Bank, ty: Type) -> Option<Registers> {
        let legality = self.b.context.legality;
        let bits = ty.bits().map_or(0, |bits| bits.next_power_of_two().max(8));
        let mut choices = SmallVec::<[Type; 8]>::from_slice(&[ty]);
        if (1..=512).contains(&bits) {
            choices.extend([Type::int(bits), if bits <= 32 { Type::F32 } else { Type::F64 }]);
            choices.extend([Type::I8.times(bits.max(16) / 8), Type::I1.times(bits)]);
            choices.retain(|choice| choice.min_bits() >= ty.min_bits());
        }
        let holds = |&choice: &Type| legality.holds(choice) && legality.home(choice).1 == bank;
        let is_pair = bank == Bank(0) && bits == 2 * self.b.index_type().lane_bits();
        let single = choices.into_iter().find(holds).map(|carrier| (carrier, 1));
        let (carrier, count) = single.or(is_pair.then_some((self.b.index_type(), 2)))?;
        Some(Registers { carrier, bank, class: RegClass::NONE, count, pins: [PhysReg::NONE; 2] })
    }

    fn members(&self, carrier: Type) -> &'static [PhysReg] {
        self.b.context.machine.registers.registers_of(self.b.context.legality.home(carrier).0)
    }

    /// The member that has the next number.
    fn successor(&self, carrier: Type, register: PhysReg) -> Option<PhysReg> {
        let number = |each| self.b.context.machine.registers.register(each).encoding;
        self.members(carrier).iter().copied().find(|&each| number(each) == number(register) + 1)
    }

    fn pinned(&mut self, register: PhysReg, ty: Type) -> Option<Registers> {
        let file = &self.b.context.machine.registers;
        let mut registers = self.carried(self.bank_of(register), ty)?;
        let lowest = |each: PhysReg| file.units(each).iter().next();
        let view =
            self.members(registers.carrier).iter().find(|&&each| lowest(each) == lowest(register));
        registers.pins[0] =
            view.copied().or(file.reserved.meets(file.units(register)).then_some(register))?;
        if registers.count == 2 {
            registers.pins[1] = self.successor(registers.carrier, registers.pins[0])?;
        }
        self.taken |= units_of(self.b, &registers.pins);
        Some(registers)
    }

    fn among(&mut self, all: &[PhysReg], ty: Type) -> Option<Registers> {
        let (bank, units) = (self.bank_of(all[0]), units_of(self.b, all));
        // If there is no choice, an input and an output may well share their registers.
        let shared =
            if self.carried(bank, ty)?.count == all.len() { units } else { UnitSet::EMPTY };
        self.taken &= !shared;
        self.within(bank, units, ty)
    }

    /// Where no class has just the `allowed` units, the choice is made here.
    fn within(&mut self, bank: Bank, allowed: UnitSet, ty: Type) -> Option<Registers> {
        let (file, mut registers) = (&self.b.context.machine.registers, self.carried(bank, ty)?);
        let own = file.class(self.b.context.legality.home(registers.carrier).0);
        let twin = file.classes.iter().position(|class| {
            class.spill_size == own.spill_size && class.units == own.units & allowed
        });
        if registers.count == 1 && allowed.covers(own.units) {
            return Some(registers);
        } else if let Some(twin) = twin.filter(|_| registers.count == 1) {
            return Some(Registers { class: RegClass(twin as u8), ..registers });
        }
        let is_open = |each: PhysReg| {
            allowed.covers(file.units(each)) && !file.units(each).meets(self.taken | self.anchors)
        };
        let open: SmallVec<[_; 32]> =
            self.members(registers.carrier).iter().copied().filter(|&each| is_open(each)).collect();
        let even = open.iter().filter(|&&each| file.register(each).encoding % 2 == 0);
        let mut pairs = even.filter_map(|&low| {
            Some([low, self.successor(registers.carrier, low).filter(|&high| is_open(high))?])
        });
        registers.pins = match registers.count {
            1 => [*open.first()?, PhysReg::NONE],
            _ => pairs.next().or(open.first_chunk().copied())?,
        };
        self.taken |= units_of(self.b, &registers.pins);
        Some(registers)
    }
}
