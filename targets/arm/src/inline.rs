//! The constraints and the operand modifiers of inline assembly, as GCC's manual has them.

use lanewright_isel::inline::{Conventions, Demand, Inline, Referent};
use lanewright_mir::PhysReg;

use crate::operands::rotated_byte;
use crate::reg::*;
use crate::{Arm, bank, class};

static CONVENTIONS: Conventions = Conventions {
    comment: "@",
    stack_pointer: SP,
    frame_pointer: R11,
    base_pointers: &[R6],
    link_register: LR,
    copy: "mov $0, $1",
    set: "movw $0, $1",
    jump: "b $0",
    second_dialect: ["", ""],
};

/// Each condition's number is its position, and the last two are other names for `hs` and `lo`.
#[rustfmt::skip]
pub(crate) const CONDITIONS: [&str; 17] =
    ["eq", "ne", "hs", "lo", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le", "al", "cs", "cc"];

impl Inline for Arm {
    fn conventions(&self) -> &'static Conventions {
        &CONVENTIONS
    }

    fn named(&self, name: &str) -> Option<PhysReg> {
        let numbered = |letter: char, first: PhysReg, count: u16| {
            let number = name.strip_prefix(letter)?.parse::<u16>().ok();
            number.filter(|&number| number < count).map(|number| PhysReg(first.0 + number))
        };
        let special =
            ["sb", "sl", "fp", "ip", "sp", "lr", "pc"].iter().position(|each| *each == name);
        (special.map(|position| PhysReg(R9.0 + position as u16)))
            .or(numbered('r', R0, 16))
            .or(numbered('s', S0, 32))
            .or(numbered('d', D0, 32))
            .or(numbered('q', Q0, 16))
    }

    fn demand(&self, code: &str) -> Option<Demand> {
        Some(match code {
            "l" => Demand::Class(class::GPR),
            "h" => Demand::Among(&[R8, R9, R10, R12]),
            "Te" => Demand::Among(&[R0, R2, R4, R6, R8, R10, R12]),
            "To" => Demand::Among(&[R1, R3, R5, R7, R9]),
            "w" => Demand::Class(class::DPR),
            "t" => Demand::Class(class::DPR_LOW),
            "x" => Demand::Class(class::DPR_FIRST),
            "Q" | "Um" | "Un" | "Uq" | "Us" | "Ut" | "Uv" | "Uy" => Demand::Memory,
            "I" => Demand::Number(|number| rotated_byte(number as u32).is_some()),
            "J" => Demand::Number(|number| (-4095..4096).contains(&number)),
            "K" => Demand::Number(|number| rotated_byte(!number as u32).is_some()),
            "L" => Demand::Number(|number| rotated_byte(number.wrapping_neg() as u32).is_some()),
            "M" => Demand::Number(|number| {
                (0..=32).contains(&number) || (number as u32).is_power_of_two()
            }),
            "j" => Demand::Number(|number| u16::try_from(number).is_ok()),
            _ => return None,
        })
    }

    fn test(&self, condition: &str) -> Option<String> {
        CONDITIONS.contains(&condition).then(|| format!("mov $0, #0\n\tmov{condition} $0, #1"))
    }

    fn spell(&self, referent: Referent, modifier: char, _: bool) -> Option<String> {
        Some(match (referent, modifier) {
            (Referent::Register(..), '\0' | 'P' | 'q')
            | (Referent::Register(bank::GPRB, _), 'Q') => "<name>".into(),
            (Referent::Register(bank::GPRB, _), 'R' | 'H') => "<+name>".into(),
            (Referent::Register(bank::GPRB, ty), 'M') if ty.min_bits() > 32 => {
                "{<name>, <+name>}".into()
            }
            (Referent::Register(bank::GPRB, _), 'M') => "{<name>}".into(),
            (Referent::Register(bank::FPRB, _), 'e') => "d<number>".into(),
            (Referent::Register(bank::FPRB, _), 'f') => "d<next>".into(),
            (Referent::Register(bank::FPRB, _), 'y') => "<lane>".into(),
            (Referent::Memory, '\0' | 'A')
            | (Referent::Memory | Referent::Register(bank::GPRB, _), 'a') => "[<name>]".into(),
            (Referent::Memory, 'm') => "<name>".into(),
            (Referent::Number(number), '\0') => format!("#{number}"),
            (Referent::Number(number), 'a') => number.to_string(),
            (Referent::Number(number), 'B') => (!number).to_string(),
            (Referent::Number(number), 'L') => (number & 0xffff).to_string(),
            (Referent::Symbol, '\0' | 'a') => "<symbol>".into(),
            _ => return None,
        })
    }
}
