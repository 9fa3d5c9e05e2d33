//! How a target states what is legal, and the queries that passes make of it.
//!
//! Legality has two layers. A *type* that no register holds takes a [`TypeStep`] towards one that
//! does, whatever the operation. An *operation* on register types is legal or has an [`Action`].
//! Both layers see a pointer as the integer of its width.

use lanewright_mir::opcode::*;
use lanewright_mir::{Bank, Function, InstId, Opcode, RegClass, RegisterFile, Type, Unsupported};
use smallvec::SmallVec;

use crate::Result;
use crate::builder::type_positions;
use crate::call::VectorPassing;

/// What becomes of a value of some type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeStep {
    /// A register holds it.
    Legal,
    /// It is the low bits of this wider integer, or of each of its lanes.
    Promote(Type),
    /// It is the first lanes of this longer vector.
    Widen(Type),
    /// It is two integers or vectors of half the size.
    Halve,
    /// It is its only lane.
    Scalarize,
    /// It is a float that travels as the integer of its width.
    Soften,
}

/// What to do with an operation on register types.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Legal,
    /// Compute with lanes of the second type in place of the first.
    Promote(Type, Type),
    /// Express it by simpler operations.
    Lower,
    Libcall,
    /// Do it on each half of the lanes.
    Halve,
    /// Do it lane by lane.
    Scalarize,
    /// Ask the target.
    Custom,
}

type Test = Box<dyn Fn(Type, Type) -> bool + Send + Sync>;

/// Some types, or with none, any type.
type Types = SmallVec<[Type; 8]>;

struct Rule {
    /// Takes the place of the lists, and also sees types that no register holds.
    test: Option<Test>,
    a: Types,
    b: Types,
    action: Action,
}

/// The number that `Legality::numbers` gives every type that no register holds.
const UNHELD: u8 = 0;
/// The number of the type that an opcode without an `a` or a `b` has there.
const ABSENT: u8 = 1;

const BUCKETS: usize = 512;

#[derive(Clone, Copy)]
struct Held {
    ty: Type,
    /// A small number to index other tables with.
    number: u8,
    class: RegClass,
    bank: Bank,
}

/// The bucket of `table` that has `ty`, or the empty one where it would go.
#[inline(always)]
fn bucket(table: &[Held; BUCKETS], ty: Type) -> usize {
    let mut bucket = (ty.raw().wrapping_mul(0x9e37_79b1) >> 23) as usize;
    while table[bucket].ty != ty && table[bucket].number != UNHELD {
        bucket = (bucket + 1) % BUCKETS;
    }
    bucket
}

pub struct Legality {
    /// The types that registers hold: a hash table with linear probing.
    table: Box<[Held; BUCKETS]>,
    held: Vec<Type>,
    /// For each opcode and each number of `a`, the set of numbers of `b` that are legal.
    legal: Vec<u128>,
    rules: Vec<Rule>,
    /// For each opcode, its rules in order.
    rules_of: Vec<SmallVec<[u16; 8]>>,
    widest_int: Type,
    /// The widest access that is atomic without the runtime library.
    pub max_atomic_bits: u32,
    /// Whether an access that is not aligned to its size costs several.
    pub strict_alignment: bool,
    /// Whether the runtime library converts to and from `half`.
    pub half_routines: bool,
    pub vector_passing: VectorPassing,
    /// Whether a load of a fixed vector can extend its lanes.
    pub extending_loads: bool,
    /// The most fields for which a segment access beats shuffles of fixed vectors.
    pub segment_fields: u32,
}

/// The rules of some opcodes. A legal entry always wins, and then the first rule that matches.
///
/// With no rule, a vector operation is scalarized, and a scalar one is lowered or becomes a call.
pub struct Rules<'l> {
    legality: &'l mut Legality,
    opcodes: SmallVec<[Opcode; 16]>,
}

impl Legality {
    /// Starts from the types that registers hold, on which constants, phis and control flow are
    /// legal. `i1` must be among them; only its lowest bit is ever looked at.
    pub fn new(
        held: &[Type],
        registers: &RegisterFile,
        class_of: impl Fn(Type) -> RegClass,
    ) -> Self {
        assert!(held.len() < 126, "a set of types has 128 bits");
        let empty =
            Held { ty: Type::NONE, number: UNHELD, class: RegClass::NONE, bank: Bank::NONE };
        let mut table = Box::new([empty; BUCKETS]);
        for (&ty, number) in held.iter().zip(ABSENT + 1..) {
            let (class, pointer) = (class_of(ty), ty.with_element(Type::pointer(ty.lane_bits())));
            for ty in [ty, if ty.is_int() { pointer } else { ty }] {
                table[bucket(&table, ty)] =
                    Held { ty, number, class, bank: registers.class(class).bank };
            }
        }
        let ints = held.iter().copied().filter(|ty| ty.is_int() && !ty.is_vector());
        let widest_int = ints.max_by_key(|ty| ty.lane_bits()).expect("an integer register");
        let mut legality = Self {
            table,
            held: held.to_vec(),
            legal: vec![0; Opcode::SHARED_COUNT * (held.len() + 2)],
            rules: Vec::new(),
            rules_of: vec![SmallVec::new(); Opcode::SHARED_COUNT],
            widest_int,
            max_atomic_bits: widest_int.lane_bits(),
            strict_alignment: false,
            half_routines: true,
            vector_passing: VectorPassing::default(),
            extending_loads: true,
            segment_fields: 0,
        };
        let untyped = Opcode::shared().filter(|&opcode| type_positions(opcode)[0] == 0xff);
        legality.of(untyped).always_legal();
        legality
            .of([G_IMPLICIT_DEF, G_CONSTANT, G_FCONSTANT, G_FRAME_INDEX, G_GLOBAL_VALUE, G_PHI])
            .and([G_FREEZE, G_PTRTOINT, G_INTTOPTR, G_BRCOND, G_BRJT, G_BRINDIRECT])
            .always_legal();
        legality
    }

    pub fn of(&mut self, opcodes: impl IntoIterator<Item = Opcode>) -> Rules<'_> {
        Rules { legality: self, opcodes: opcodes.into_iter().collect() }
    }

    #[inline]
    fn number(&self, ty: Type) -> u8 {
        self.table[bucket(&self.table, ty)].number
    }

    /// The class and the bank of the registers that hold `ty`, or `NONE` for both.
    #[inline]
    pub fn home(&self, ty: Type) -> (RegClass, Bank) {
        let held = &self.table[bucket(&self.table, ty)];
        (held.class, held.bank)
    }

    fn number_or_absent(&self, ty: Type) -> u8 {
        if ty == Type::NONE { ABSENT } else { self.number(ty) }
    }

    #[inline]
    fn row(&self, opcode: Opcode, a: u8) -> usize {
        opcode.index() * (self.held.len() + 2) + usize::from(a)
    }

    /// Whether a register holds `ty`.
    #[inline]
    pub fn holds(&self, ty: Type) -> bool {
        self.number(ty) != UNHELD
    }

    /// Whether `inst`, generic or not, can be left to the selector.
    #[inline(always)]
    pub fn accepts(&self, function: &Function, inst: InstId) -> bool {
        let inst = &function.insts[inst];
        if inst.opcode.index() >= Opcode::SHARED_COUNT {
            return true;
        }
        let number_at = |position: usize| {
            self.number(
                function.type_of(function.operands[inst.operands.start as usize + position].virt()),
            )
        };
        match type_positions(inst.opcode) {
            [0xff, _] => true,
            [a, 0xff] => self.legal[self.row(inst.opcode, number_at(a))] >> ABSENT & 1 != 0,
            [a, b] => self.legal[self.row(inst.opcode, number_at(a))] >> number_at(b) & 1 != 0,
        }
    }

    /// The action for `opcode` where its shape has the types `a` and `b`, if a rule gives one.
    pub fn action(&self, opcode: Opcode, a: Type, b: Type) -> Option<Action> {
        if self.legal[self.row(opcode, self.number_or_absent(a))] >> self.number_or_absent(b) & 1
            != 0
        {
            return Some(Action::Legal);
        }
        // "Any type" means any that a register holds.
        let matches = |types: &Types, ty: Type| match types.is_empty() {
            true => self.number_or_absent(ty) != UNHELD,
            false => types.contains(&ty.without_pointers()),
        };
        let mut rules =
            self.rules_of[opcode.index()].iter().map(|&rule| &self.rules[usize::from(rule)]);
        let applies = |rule: &&Rule| match &rule.test {
            Some(test) => test(a.without_pointers(), b.without_pointers()),
            None => matches(&rule.a, a) && matches(&rule.b, b),
        };
        rules.find(applies).map(|rule| rule.action)
    }

    /// Whether the target itself knows how to do `opcode` on `ty`.
    pub fn supports(&self, opcode: Opcode, ty: Type) -> bool {
        matches!(self.action(opcode, ty, Type::NONE), Some(Action::Legal | Action::Custom))
    }

    /// Whether `opcode` is legal on the registers that `ty` ends up in.
    pub fn ends_legal(&self, opcode: Opcode, ty: Type) -> bool {
        let is_legal = |(part, _)| self.action(opcode, part, Type::NONE) == Some(Action::Legal);
        self.registers(ty).is_ok_and(is_legal)
    }

    /// Whether the target can turn a mask into bits without going lane by lane.
    pub(super) fn has_lane_bits(&self) -> bool {
        self.action(G_LANE_BITS, Type::I32, Type::I8.times(16)) == Some(Action::Legal)
    }

    pub fn widest_int(&self) -> Type {
        self.widest_int
    }

    /// The vectors of `like`'s element that registers hold, scalable only if `like` is.
    fn vectors(&self, like: Type) -> impl Iterator<Item = Type> {
        let element = like.element().without_pointers();
        let held = self.held.iter().filter(move |ty| {
            ty.is_vector() && ty.element() == element && ty.is_scalable() == like.is_scalable()
        });
        held.map(move |ty| ty.with_element(like.element()))
    }

    pub fn widest_vector(&self, like: Type) -> Option<Type> {
        self.vectors(like).max_by_key(|ty| ty.count().min)
    }

    fn narrowest_vector(&self, like: Type) -> Option<Type> {
        self.vectors(like).min_by_key(|ty| ty.count().min)
    }

    /// Whether `ty` is a vector of `i1` that lives in wider lanes, each all ones or zero.
    pub fn is_wide_mask(&self, ty: Type) -> bool {
        ty.is_vector() && ty.element() == Type::I1 && self.narrowest_vector(ty).is_none()
    }

    pub fn step(&self, ty: Type) -> Result<TypeStep> {
        if self.holds(ty) {
            return Ok(TypeStep::Legal);
        }
        let refuse = || Unsupported::new(format_args!("the type {ty}"));
        let (bits, count) = (ty.lane_bits(), ty.count());
        if !ty.is_vector() {
            let fits = |held: &&Type| held.is_int() && !held.is_vector() && held.lane_bits() > bits;
            return match self.held.iter().filter(fits).min_by_key(|held| held.lane_bits()) {
                _ if ty.is_float() && ty != Type::F80 => Ok(TypeStep::Soften),
                _ if !ty.is_int() => Err(refuse()),
                Some(&wider) => Ok(TypeStep::Promote(wider)),
                None if bits.is_power_of_two() => Ok(TypeStep::Halve),
                None => Ok(TypeStep::Promote(Type::int(bits.next_power_of_two()))),
            };
        }
        let promoted = |bits: u32| Ok(TypeStep::Promote(ty.with_element(Type::int(bits))));
        if self.is_wide_mask(ty) {
            let register =
                self.narrowest_vector(ty.with_element(Type::I8)).map_or(0, Type::min_bits);
            return promoted((register / count.min.next_power_of_two()).clamp(8, 64));
        }
        if ty.is_int() && bits > 1 && (bits < 8 || !bits.is_power_of_two()) {
            return promoted(bits.next_power_of_two().max(8));
        }
        if count.fixed() == Some(1) {
            return Ok(TypeStep::Scalarize);
        }
        if !count.min.is_power_of_two() {
            return Ok(TypeStep::Widen(
                ty.with_count(count.with_min(count.min.next_power_of_two())),
            ));
        }
        let longer = self.vectors(ty).filter(|held| held.count().min > count.min);
        match longer.min_by_key(|held| held.count().min) {
            Some(longer) => Ok(TypeStep::Widen(longer)),
            None if ty.is_scalable() && self.widest_vector(ty).is_none() => Err(refuse()),
            None => Ok(TypeStep::Halve),
        }
    }

    /// The type of the registers that a value of `ty` ends up in, and how many it fills.
    #[inline]
    pub fn registers(&self, ty: Type) -> Result<(Type, usize)> {
        let (mut part, mut count) = (ty, 1);
        while !self.holds(part) {
            match self.step(part)? {
                TypeStep::Promote(next) | TypeStep::Widen(next) => part = next,
                TypeStep::Halve => (part, count) = (part.halved(), count * 2),
                TypeStep::Soften => part = part.as_int(),
                TypeStep::Legal | TypeStep::Scalarize => part = part.element(),
            }
        }
        if count > 1 && !ty.is_vector() {
            count = ty.lane_bits().div_ceil(part.lane_bits()) as usize;
        }
        Ok((part, count))
    }
}

impl Rules<'_> {
    /// More opcodes for the same rules.
    pub fn and(mut self, opcodes: impl IntoIterator<Item = Opcode>) -> Self {
        self.opcodes.extend(opcodes);
        self
    }

    /// Legal on all register types.
    pub fn always_legal(self) {
        for &opcode in &self.opcodes {
            let rows =
                self.legality.row(opcode, ABSENT)..self.legality.row(Opcode(opcode.0 + 1), 0);
            self.legality.legal[rows].fill(!(1 << UNHELD));
        }
    }

    /// Legal where `a` is one of these, whatever register type `b` is.
    pub fn legal_for(self, a: &[Type]) -> Self {
        self.allow(a, !0)
    }

    pub fn legal_if(self, condition: bool, a: &[Type]) -> Self {
        self.legal_for(if condition { a } else { &[] })
    }

    /// Legal for each `a` with each `b`.
    pub fn legal_for_pairs(self, a: &[Type], b: &[Type]) -> Self {
        let set = b.iter().fold(0, |set, &ty| set | 1 << self.legality.number(ty));
        self.allow(a, set)
    }

    fn allow(self, a: &[Type], b: u128) -> Self {
        for &opcode in &self.opcodes {
            for number in
                a.iter().map(|&ty| self.legality.number(ty)).collect::<SmallVec<[u8; 32]>>()
            {
                if number != UNHELD {
                    let row = self.legality.row(opcode, number);
                    self.legality.legal[row] |= b & !(1 << UNHELD);
                }
            }
        }
        self
    }

    /// `action` for each `a` with each `b`; an empty list stands for every register type.
    pub fn for_pairs(self, a: &[Type], b: &[Type], action: Action) -> Self {
        self.add(Rule { test: None, a: a.into(), b: b.into(), action })
    }

    /// Asks the target wherever `test` holds of `a` and `b`, whether registers hold them or not.
    pub fn custom_if(self, test: impl Fn(Type, Type) -> bool + Send + Sync + 'static) -> Self {
        self.add(Rule {
            test: Some(Box::new(test)),
            a: Types::new(),
            b: Types::new(),
            action: Action::Custom,
        })
    }

    /// `action` where `a` is one of these. Unlike elsewhere, an empty list stands for no type.
    pub fn for_each(self, a: &[Type], action: Action) -> Self {
        if a.is_empty() { self } else { self.for_pairs(a, &[], action) }
    }

    fn add(self, rule: Rule) -> Self {
        let number = self.legality.rules.len() as u16;
        self.legality.rules.push(rule);
        for opcode in &self.opcodes {
            self.legality.rules_of[opcode.index()].push(number);
        }
        self
    }

    pub fn lower_for(self, a: &[Type]) -> Self {
        self.for_each(a, Action::Lower)
    }

    /// Unlike other rules, this one may name types that no register holds.
    pub fn custom_for(self, a: &[Type]) -> Self {
        self.for_each(a, Action::Custom)
    }

    pub fn halve_for(self, a: &[Type]) -> Self {
        self.for_each(a, Action::Halve)
    }

    /// Does the operation on `wide` where `a` is a narrower scalar integer.
    pub fn promote_scalar_to(self, wide: Type) -> Self {
        let narrower = self.narrower_than(wide).into_iter();
        narrower.fold(self, |rules, ty| rules.for_pairs(&[ty], &[], Action::Promote(ty, wide)))
    }

    /// The same for `b`.
    pub fn promote_source_to(self, wide: Type) -> Self {
        let narrower = self.narrower_than(wide).into_iter();
        narrower.fold(self, |rules, ty| rules.for_pairs(&[], &[ty], Action::Promote(ty, wide)))
    }

    /// Does the operation on lanes of `wide` where `a` is one of these vectors.
    pub fn promote_elements_to(self, a: &[Type], wide: Type) -> Self {
        let promote = |ty: Type| Action::Promote(ty.element(), wide);
        a.iter().fold(self, |rules, &ty| rules.for_pairs(&[ty], &[], promote(ty)))
    }

    fn narrower_than(&self, wide: Type) -> Types {
        let narrower =
            |ty: &Type| ty.is_int() && !ty.is_vector() && ty.lane_bits() < wide.lane_bits();
        self.legality.held.iter().copied().filter(narrower).collect()
    }
}
