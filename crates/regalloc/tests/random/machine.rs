//! A synthetic target with every kind of awkward register.
//!
//! `w` and `x` are two widths of the same units. A `q` has a unit more than its `d`, of which calls
//! may keep only the low half, or else is two `d` registers. Runs of `d` registers form sequences.

use lanewright_mir::*;
use lanewright_regalloc::{Environment, Target};
use lanewright_support::{Align, ByteSize, Span};

use crate::generate::Random;

pub const W: RegClass = RegClass(0);
pub const X: RegClass = RegClass(1);
/// The first four `x` registers.
pub const LOW: RegClass = RegClass(2);
pub const D: RegClass = RegClass(3);
pub const Q: RegClass = RegClass(4);
/// Pairs, unless the [`Shape`] says otherwise.
pub const PAIR: RegClass = RegClass(5);

pub const CALL_CLOBBERS: UnitSetId = UnitSetId(2);
pub const FIRST_REGISTER: UnitSetId = UnitSetId(3);
const FLAGS: UnitSetId = UnitSetId(1);

macro_rules! rows {
    ($($name:ident $($effect:ident)* $(, reads $reads:ident)? $(, writes $writes:ident)?;)+) => {
        #[expect(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Number { $($name),+ }
        $(pub const $name: Opcode = Opcode(Opcode::FIRST_TARGET + Number::$name as u16);)+

        fn rows(names: &mut String) -> Vec<InstInfo> {
            vec![$(InstInfo {
                constrained: u8::MAX,
                name: add_name(names, stringify!($name)),
                operands: Span::default(),
                effects: Effects::VARIADIC $(| Effects::$effect)*,
                reads: UnitSetId(0 $(+ $reads.0)?),
                writes: UnitSetId(0 $(+ $writes.0)?),
                latency: 1,
            }),+]
        }
    };
}

rows! {
    OP;
    ADD COMMUTES;
    CONSTANT REMATERIALIZABLE;
    COMPARE, writes FLAGS;
    CALL CALL;
    STORE STORES;
    LOAD LOADS;
    NOISY_LOAD LOADS, writes FLAGS;
    JUMP TERMINATOR BARRIER;
    BRANCH TERMINATOR, reads FLAGS;
    INDIRECT TERMINATOR BARRIER;
    INVOKE CALL TERMINATOR BARRIER;
    RETURN TERMINATOR BARRIER RETURN;
}

fn add_name(names: &mut String, name: &str) -> Span {
    *names += name;
    Span { start: (names.len() - name.len()) as u32, len: name.len() as u32 }
}

/// What sets one register file apart from another.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    /// At least seven and six.
    pub integers: usize,
    pub vectors: usize,
    /// One bit for each integer register that has a second unit.
    pub two_units: usize,
    /// Whether each `q` is two `d` registers.
    pub halves: bool,
    /// The members of a sequence, the distance between them, and that between sequences.
    pub length: usize,
    pub spacing: usize,
    pub alignment: usize,
    /// How many of the last integers, low halves of vectors and high halves a call keeps.
    pub kept: [usize; 3],
    pub folds: bool,
    /// See `Environment::limited_to`.
    pub limit: Option<usize>,
}

impl Shape {
    pub fn random(random: &mut Random) -> Self {
        let (length, spacing, alignment) =
            random.one_of(&[(2, 1, 1), (2, 1, 2), (2, 2, 1), (3, 1, 1), (4, 1, 1), (4, 1, 4)]);
        let halves = random.below(2) == 0;
        let least = if (length, spacing, alignment) == (2, 1, 1) { 6 } else { 12 };
        Self {
            integers: 7 + random.below(10),
            vectors: least + random.below(5),
            two_units: random.below(1 << 16),
            halves,
            length,
            spacing,
            alignment,
            kept: [random.below(3), random.below(3), random.below(3)],
            folds: random.below(2) == 0,
            limit: random.one_of(&[None, None, Some(2), Some(4)]),
        }
    }
}

pub struct Synthetic {
    pub shape: Shape,
    pub machine: &'static Machine,
    pub stack_pointer: PhysReg,
    pub reload: Opcode,
    callee_saved: UnitSet,
}

impl Synthetic {
    /// The plainest machine with these numbers of registers.
    pub fn new(integers: usize, vectors: usize) -> Self {
        Self::with(Shape {
            integers,
            vectors,
            two_units: 0,
            halves: false,
            length: 2,
            spacing: 1,
            alignment: 1,
            kept: [2, 2, 0],
            folds: false,
            limit: None,
        })
    }

    pub fn with(shape: Shape) -> Self {
        let Shape { integers, vectors, halves, length, spacing, .. } = shape;
        let (mut names, mut lists, mut registers) = (String::new(), Vec::new(), Vec::new());
        let mut add = |name: String, units: u128, members: &[PhysReg]| {
            let name = add_name(&mut names, &name);
            let members = Span::push(&mut lists, members.iter().copied());
            registers.push(RegInfo { units: UnitSet(units), name, members, encoding: 0, dwarf: 0 });
            PhysReg(registers.len() as u16 - 1)
        };
        add("noreg".into(), 0, &[]);
        let stack_pointer = add("sp".into(), 1, &[]);
        add("flags".into(), 2, &[]);
        // The vector units lie across the middle of a set, to exercise both its words.
        let integer = |n: usize| 4u128 << n | ((shape.two_units >> n & 1) as u128) << (20 + n);
        let low = |n: usize| 1u128 << if halves { 60 + 2 * n } else { 60 + n };
        let high = |n: usize| 1u128 << if halves { 61 + 2 * n } else { 90 + n };
        let w: Vec<_> = (0..integers).map(|n| add(format!("w{n}"), integer(n), &[])).collect();
        let x: Vec<_> = (0..integers).map(|n| add(format!("x{n}"), integer(n), &[])).collect();
        let doubles =
            (0..vectors).flat_map(|n| [low(n)].into_iter().chain(halves.then(|| high(n))));
        let doubles: Vec<u128> = doubles.collect();
        let d: Vec<_> = doubles
            .iter()
            .enumerate()
            .map(|(n, &units)| add(format!("d{n}"), units, &[]))
            .collect();
        let q: Vec<_> = (0..vectors).map(|n| add(format!("q{n}"), low(n) | high(n), &[])).collect();
        let sequence = |first: usize| {
            let members = (first..).step_by(spacing).take(length);
            let (units, members): (Vec<_>, Vec<_>) = members.map(|n| (doubles[n], d[n])).unzip();
            add(format!("pair{first}"), units.iter().sum(), &members)
        };
        let firsts = (0..d.len() - (length - 1) * spacing).step_by(shape.alignment);
        let pairs: Vec<_> = firsts.map(sequence).collect();

        let classes = [
            ("w", &w[..], 0, 4),
            ("x", &x, 0, 8),
            ("low", &x[..4], 0, 8),
            ("d", &d, 1, 8),
            ("q", &q, 1, 16),
            ("pair", &pairs, 1, 16),
        ];
        let classes = classes.map(|(name, members, bank, size)| ClassInfo {
            units: members.iter().fold(UnitSet::EMPTY, |all, r| all | registers[r.index()].units),
            name: add_name(&mut names, name),
            registers: Span::push(&mut lists, members.iter().copied()),
            bank: Bank(bank),
            spill_size: ByteSize::of(size),
            spill_align: Align::covering(size as u64),
        });
        let last = |count: usize, kept: usize| count - kept..count;
        let kept =
            last(integers, shape.kept[0]).map(integer).chain(last(vectors, shape.kept[1]).map(low));
        let kept: u128 =
            kept.chain(last(vectors, shape.kept[2].min(shape.kept[1])).map(high)).sum();
        let sets = [0, 2, !(kept | 1), integer(0)].map(|units| (Span::default(), UnitSet(units)));
        let instructions = rows(&mut names).leak();
        let names = names.leak();
        let registers = RegisterFile {
            names,
            lists: lists.leak(),
            registers: registers.leak(),
            classes: classes.to_vec().leak(),
            banks: &[Span { start: 0, len: 0 }; 2],
            unit_sets: sets.to_vec().leak(),
            reserved: UnitSet(3),
            flags: UnitSet(2),
        };
        let machine = Box::leak(Box::new(Machine {
            name: "synthetic",
            pointer_bits: 64,
            registers,
            names,
            instructions,
            operands: &[],
            features: &[],
            modifiers: &[],
        }));
        Self { shape, machine, stack_pointer, reload: LOAD, callee_saved: UnitSet(kept) }
    }

    /// Registers with different numbers never overlap.
    pub fn register(&self, class: RegClass, number: usize) -> PhysReg {
        let number = if class == D && self.shape.halves { 2 * number } else { number };
        self.machine.registers.registers_of(class)[number]
    }

    /// The last integer register is this function's frame pointer.
    pub fn environment(&self) -> Environment<'_> {
        let file = &self.machine.registers;
        let reserved = file.units(*file.registers_of(X).last().unwrap());
        let all = Environment {
            machine: self.machine,
            target: self,
            reserved,
            callee_saved: self.callee_saved,
            withheld: UnitSet::EMPTY,
        };
        self.shape.limit.map_or(all, |count| all.limited_to(count))
    }
}

impl Target for Synthetic {
    fn spill(
        &self,
        f: &mut Function,
        at: Location,
        class: RegClass,
        r: PhysReg,
        slot: SlotId,
    ) -> InstId {
        f.add_inst(STORE, at, &[r.into(), slot.into(), Operand::imm(class.0.into())])
    }

    fn reload(
        &self,
        f: &mut Function,
        at: Location,
        class: RegClass,
        r: PhysReg,
        slot: SlotId,
    ) -> InstId {
        let def = Operand::phys(r).with_role(Role::DEF);
        f.add_inst(self.reload, at, &[def, slot.into(), Operand::imm(class.0.into())])
    }

    fn folded_bytes(&self, opcode: Opcode, position: usize) -> Option<u32> {
        let has_form = matches!((opcode, position), (ADD, 0 | 2) | (COMPARE, _));
        (self.shape.folds && has_form).then_some(if position == 0 { 8 } else { 4 })
    }

    fn jump(&self, f: &mut Function, at: Location, to: BlockId) -> InstId {
        f.add_inst(JUMP, at, &[to.into()])
    }
}
