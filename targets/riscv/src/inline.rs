//! The constraints and the operand modifiers of inline assembly, as the C API's specification has them.

use lanewright_isel::inline::{Conventions, Demand, Inline, Referent};
use lanewright_mir::{Features, PhysReg};

use crate::operands::fits_immediate;
use crate::reg::*;
use crate::{MACHINE, RiscV, class, feature};

static CONVENTIONS: Conventions = Conventions {
    comment: "#",
    stack_pointer: SP,
    frame_pointer: S0,
    base_pointers: &[S1],
    link_register: RA,
    copy: "mv $0, $1",
    set: "li $0, $1",
    jump: "j $0",
    second_dialect: ["", ""],
};

impl Inline for RiscV {
    fn conventions(&self) -> &'static Conventions {
        &CONVENTIONS
    }

    fn scalable_scratch(&self, features: Features) -> Option<PhysReg> {
        features.has(feature::ZVE32X).then_some(T5)
    }

    /// `a0`, or by its number, `x10` and `f10`.
    fn named(&self, name: &str) -> Option<PhysReg> {
        let registers = &MACHINE.registers;
        let numbered = |prefix, first: u16| {
            let number = name.strip_prefix(prefix)?.parse::<u16>().ok();
            number.filter(|&number| number < 32).map(|number| first + number)
        };
        let dwarf = numbered('x', 0).or(numbered('f', 32)).or((name == "fp").then_some(8));
        (1..=V31.0).map(PhysReg).find(|&register| {
            Some(registers.register(register).dwarf) == dwarf || registers.name_of(register) == name
        })
    }

    fn demand(&self, code: &str) -> Option<Demand> {
        Some(match code {
            "R" => Demand::Class(class::GPR),
            "f" => Demand::Class(class::FPR64),
            "vr" => Demand::Class(class::VR),
            "vd" => Demand::Class(class::VRM1),
            "vm" => Demand::Among(&[V0]),
            "cr" | "cR" => Demand::Among(&[S1, A0, A1, A2, A3, A4, A5]),
            "cf" => Demand::Among(&[FS0, FS1, FA0, FA1, FA2, FA3, FA4, FA5]),
            "A" => Demand::Memory,
            "S" => Demand::Symbol,
            "I" => Demand::Number(fits_immediate),
            "J" => Demand::Number(|number| number == 0),
            "K" => Demand::Number(|number| (0..32).contains(&number)),
            _ => return None,
        })
    }

    fn spell(&self, referent: Referent, modifier: char, _: bool) -> Option<String> {
        Some(match (referent, modifier) {
            (Referent::Register(..), '\0' | 'z') => "<name>".into(),
            (Referent::Register(..), 'N') => "<number>".into(),
            (Referent::Register(..), 'i') => String::new(),
            (Referent::Memory, '\0') | (Referent::Memory | Referent::Register(..), 'a') => {
                "0(<name>)".into()
            }
            (Referent::Number(0), 'z') => "zero".into(),
            (Referent::Number(_) | Referent::Symbol, 'i') => "i".into(),
            (Referent::Number(number), '\0' | 'z') => number.to_string(),
            (Referent::Symbol, '\0') => "<symbol>".into(),
            _ => return None,
        })
    }
}
