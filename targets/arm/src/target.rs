//! ARM as the target of instruction selection.

use lanewright_isel::intrinsics::Intrinsics;
use lanewright_isel::legalize::Legality;
use lanewright_isel::select::Selector;
use lanewright_isel::{Builder, Op, Result, Results, Target};
use lanewright_mir::opcode::COPY;
use lanewright_mir::{Features, FunctionFlags, InstId, Operand, PhysReg, Role, Type, VirtReg};

use crate::{Arm, MACHINE, class, legalize, reg, select};

/// The register that inline assembly means by `name`.
fn named(name: &str) -> Option<PhysReg> {
    let numbered = |letter: char, first: PhysReg, count: u16| {
        let number = name.strip_prefix(letter)?.parse::<u16>().ok();
        number.filter(|&number| number < count).map(|number| PhysReg(first.0 + number))
    };
    match name {
        "fp" => Some(reg::R11),
        "ip" => Some(reg::R12),
        "sp" => Some(reg::SP),
        "lr" => Some(reg::LR),
        _ => (numbered('r', reg::R0, 16).or(numbered('s', reg::S0, 32)))
            .or(numbered('d', reg::D0, 32))
            .or(numbered('q', reg::Q0, 16)),
    }
}

impl Target for Arm {
    fn legality(&self, features: Features) -> Legality {
        legalize::legality(features)
    }

    fn intrinsics(&self) -> &'static Intrinsics {
        &crate::intrinsics::INTRINSICS
    }

    fn legalize_custom(&self, b: &mut Builder, op: &Op) -> Result<Option<Results>> {
        legalize::custom(b, op)
    }

    fn select(&self, selector: &mut Selector, inst: InstId) -> bool {
        select::select(selector, inst)
    }

    fn address_space(&self, _: u32) -> Option<u8> {
        Some(0)
    }

    fn register_constraint(&self, code: &str, ty: Type) -> Option<PhysReg> {
        let class = legalize::class_of(ty, Features(!0));
        match (code, class) {
            ("r" | "l", class::GPR)
            | ("w", class::SPR | class::DPR | class::QPR)
            | ("t", class::SPR) => Some(PhysReg::NONE),
            _ => named(code.strip_prefix('{')?.strip_suffix('}')?)
                .filter(|register| MACHINE.registers.registers_of(class).contains(register)),
        }
    }

    fn clobber_constraint(&self, name: &str) -> Option<Operand> {
        let registers = &MACHINE.registers;
        let register =
            named(name).filter(|&each| !registers.reserved.meets(registers.units(each)))?;
        Some(Operand::phys(register).with_role(Role::DEF))
    }

    fn read_register(&self, b: &mut Builder, name: &str) -> Option<VirtReg> {
        let register = named(name)?;
        match register {
            reg::SP => {}
            reg::R11 => b.function.flags |= FunctionFlags::EXPOSES_FRAME,
            _ => return None,
        }
        Some(b.value(COPY, Type::I32, [register.into()]))
    }
}
