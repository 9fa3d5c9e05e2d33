//! The constraints and the operand modifiers of inline assembly, as GCC's manual has them.

use lanewright_arm_family::Condition;
use lanewright_isel::inline::{Conventions, Demand, Inline, Referent};
use lanewright_mir::{Features, PhysReg};

use crate::operands::{bitmask, is_addend};
use crate::reg::*;
use crate::{AArch64, bank, class, feature};

static CONVENTIONS: Conventions = Conventions {
    comment: "//",
    stack_pointer: SP,
    frame_pointer: X29,
    base_pointers: &[X19],
    link_register: X30,
    copy: "mov $0, $1",
    set: "mov ${0:w}, $1",
    jump: "b $0",
    second_dialect: ["", ""],
};

/// Whether one instruction can put `value` in a register of so many bits.
fn is_one_move(value: i64, bits: u32) -> bool {
    let pieces = |value: i64| (0..bits).step_by(16).filter(|at| value >> at & 0xffff != 0).count();
    pieces(value) <= 1 || pieces(!value) <= 1 || bitmask(value as u64, bits).is_some()
}

impl Inline for AArch64 {
    fn conventions(&self) -> &'static Conventions {
        &CONVENTIONS
    }

    fn scalable_scratch(&self, features: Features) -> Option<PhysReg> {
        features.has(feature::SVE).then_some(X16)
    }

    /// The widest register that has the name.
    fn named(&self, name: &str) -> Option<PhysReg> {
        let numbered = |letters: &[char], first: PhysReg, count: u16| {
            let number = name.strip_prefix(letters)?.parse::<u16>().ok();
            number.filter(|&number| number < count).map(|number| PhysReg(first.0 + number))
        };
        match name {
            "sp" => Some(SP),
            "fp" => Some(X29),
            "lr" => Some(X30),
            // A predicate that is used as a counter.
            _ if name.starts_with("pn") => self.named(&name.replacen("pn", "p", 1)),
            _ => numbered(&['x', 'w', 'r'], X0, 31)
                .or(numbered(&['b', 'h', 's', 'd', 'q', 'v', 'z'], Q0, 32))
                .or(numbered(&['p'], P0, 16)),
        }
    }

    fn demand(&self, code: &str) -> Option<Demand> {
        Some(match code {
            "w" => Demand::Class(class::VR),
            "x" => Demand::Class(class::VR_LOW),
            "y" => Demand::Among(&[Q0, Q1, Q2, Q3, Q4, Q5, Q6, Q7]),
            "Upa" => Demand::Class(class::PR),
            "Upl" => Demand::Class(class::PR_LOW),
            "Uph" => Demand::Among(&[P8, P9, P10, P11, P12, P13, P14, P15]),
            "Uci" => Demand::Among(&[X8, X9, X10, X11]),
            "Ucj" => Demand::Among(&[X12, X13, X14, X15]),
            "Q" | "Ump" => Demand::Memory,
            "S" => Demand::Symbol,
            "I" => Demand::Number(|number| number >= 0 && is_addend(number)),
            "J" => Demand::Number(|number| number <= 0 && is_addend(number)),
            "K" => Demand::Number(|number| bitmask(number as u64, 32).is_some()),
            "L" => Demand::Number(|number| bitmask(number as u64, 64).is_some()),
            "M" => Demand::Number(|number| is_one_move(number, 32)),
            "N" => Demand::Number(|number| is_one_move(number, 64)),
            "z" | "Z" => Demand::Zero,
            _ => return None,
        })
    }

    fn test(&self, condition: &str) -> Option<String> {
        (Condition::NAMES[..14].contains(&condition) || matches!(condition, "cs" | "cc"))
            .then(|| format!("cset ${{0:w}}, {condition}"))
    }

    fn spell(&self, referent: Referent, modifier: char, _: bool) -> Option<String> {
        Some(match (referent, modifier) {
            (Referent::Register(bank::GPRB, _), '\0' | 'x') => "<name>".into(),
            (Referent::Register(bank::GPRB, _), 'w') => "w<number>".into(),
            (Referent::Register(bank::GPRB, _), 'H') => "<+name>".into(),
            (Referent::Register(bank::FPRB, ty), '\0') if ty.is_scalable() => "z<number>".into(),
            (Referent::Register(bank::FPRB, _), '\0') => "v<number>".into(),
            (Referent::Register(bank::FPRB, _), 'b' | 'h' | 's' | 'd' | 'q' | 'z') => {
                format!("{modifier}<number>")
            }
            (Referent::Register(bank::PRB, _), '\0') => "p<number>".into(),
            (Referent::Memory, '\0' | 'a') | (Referent::Register(bank::GPRB, _), 'a') => {
                "[<name>]".into()
            }
            (Referent::Zero, '\0') => "xzr".into(),
            (Referent::Zero | Referent::Number(0), 'w' | 'x') => format!("{modifier}zr"),
            (Referent::Number(number), '\0' | 'w' | 'x' | 'a') => number.to_string(),
            (Referent::Symbol, '\0' | 'a') => "<symbol>".into(),
            _ => return None,
        })
    }
}
