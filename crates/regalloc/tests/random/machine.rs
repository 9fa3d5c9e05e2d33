//! A synthetic target with every kind of awkward register.
//!
//! `w` and `x` are two widths of the same units. `q` has a unit more than its `d`, and calls keep
//! only the low half of the last two. Neighbouring `d` registers form pairs.

use lanewright_mir::*;
use lanewright_regalloc::{Environment, Target};
use lanewright_support::{Align, ByteSize, Span};

pub const W: RegClass = RegClass(0);
pub const X: RegClass = RegClass(1);
/// The first four `x` registers.
pub const LOW: RegClass = RegClass(2);
pub const D: RegClass = RegClass(3);
pub const Q: RegClass = RegClass(4);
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

pub struct Synthetic {
    pub machine: &'static Machine,
    pub stack_pointer: PhysReg,
    pub reload: Opcode,
    callee_saved: UnitSet,
}

impl Synthetic {
    /// A machine with at least seven integer and six vector registers.
    pub fn new(integers: usize, vectors: usize) -> Self {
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
        let (integer, low, high) = (|n| 4u128 << n, |n| 1u128 << (60 + n), |n| 1u128 << (90 + n));
        let w: Vec<_> = (0..integers).map(|n| add(format!("w{n}"), integer(n), &[])).collect();
        let x: Vec<_> = (0..integers).map(|n| add(format!("x{n}"), integer(n), &[])).collect();
        let d: Vec<_> = (0..vectors).map(|n| add(format!("d{n}"), low(n), &[])).collect();
        let q: Vec<_> = (0..vectors).map(|n| add(format!("q{n}"), low(n) | high(n), &[])).collect();
        let pair = |n| add(format!("pair{n}"), low(n) | low(n + 1), &d[n..n + 2]);
        let pairs: Vec<_> = (0..vectors - 1).map(pair).collect();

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
        let kept =
            integer(integers - 1) | integer(integers - 2) | low(vectors - 1) | low(vectors - 2);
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
        Self { machine, stack_pointer, reload: LOAD, callee_saved: UnitSet(kept) }
    }

    pub fn register(&self, class: RegClass, number: usize) -> PhysReg {
        self.machine.registers.registers_of(class)[number]
    }

    /// The last integer register is this function's frame pointer.
    pub fn environment(&self) -> Environment<'_> {
        let file = &self.machine.registers;
        let reserved = file.units(*file.registers_of(X).last().unwrap());
        Environment {
            machine: self.machine,
            target: self,
            reserved,
            callee_saved: self.callee_saved,
        }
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

    fn jump(&self, f: &mut Function, at: Location, to: BlockId) -> InstId {
        f.add_inst(JUMP, at, &[to.into()])
    }
}
