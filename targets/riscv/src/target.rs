//! RISC-V as the target of instruction selection.

use lanewright_isel::intrinsics::Intrinsics;
use lanewright_isel::legalize::Legality;
use lanewright_isel::select::Selector;
use lanewright_isel::{Builder, Op, Result, Results, Target};
use lanewright_mir::opcode::COPY;
use lanewright_mir::{Features, FunctionFlags, InstId, Operand, PhysReg, Role, Type, VirtReg};

use crate::{MACHINE, RiscV, XLEN_INT, class, feature, legalize, reg, select, vector};

/// The register called `name` in inline assembly: `a0`, or by its number, `x10` and `f10`.
fn named(name: &str) -> Option<PhysReg> {
    let registers = &MACHINE.registers;
    let numbered = |prefix, first: u16| {
        let number = name.strip_prefix(prefix)?.parse::<u16>().ok();
        number.filter(|&number| number < 32).map(|number| first + number)
    };
    let dwarf = numbered('x', 0).or(numbered('f', 32)).or((name == "fp").then_some(8));
    (1..registers.registers.len() as u16).map(PhysReg).find(|&register| {
        Some(registers.register(register).dwarf) == dwarf || registers.name_of(register) == name
    })
}

fn is_reserved(register: PhysReg) -> bool {
    MACHINE.registers.reserved.meets(MACHINE.registers.units(register))
}

impl Target for RiscV {
    fn legality(&self, features: Features) -> Legality {
        legalize::legality(features)
    }

    fn intrinsics(&self) -> &'static Intrinsics {
        &crate::intrinsics::INTRINSICS
    }

    fn legalize_custom(&self, b: &mut Builder, op: &Op) -> Result<Option<Results>> {
        if op.a.is_vector() || op.b.is_vector() || op.opcode.is_length_agnostic() {
            return vector::legalize::custom(b, op);
        }
        Ok(legalize::custom(b, op))
    }

    fn select(&self, selector: &mut Selector, inst: InstId) -> bool {
        if selector.has(feature::ZVE32X) && vector::select::concerns(selector, inst) {
            return vector::select::select(selector, inst);
        }
        select::select(selector, inst)
    }

    fn address_space(&self, _: u32) -> Option<u8> {
        Some(0)
    }

    fn register_constraint(&self, code: &str, ty: Type) -> Option<PhysReg> {
        match (code, legalize::class_of(ty)) {
            _ if ty.is_vector() => None,
            ("r", class::GPR) | ("f", class::FPR32 | class::FPR64) => Some(PhysReg::NONE),
            (_, class) => named(code.strip_prefix('{')?.strip_suffix('}')?).filter(|register| {
                *register != reg::S0 && MACHINE.registers.registers_of(class).contains(register)
            }),
        }
    }

    fn clobber_constraint(&self, name: &str) -> Option<Operand> {
        let register = named(name).filter(|&register| !is_reserved(register))?;
        Some(Operand::phys(register).with_role(Role::DEF))
    }

    fn read_register(&self, b: &mut Builder, name: &str) -> Option<VirtReg> {
        let register = named(name)?;
        match register {
            reg::ZERO | reg::SP | reg::GP | reg::TP => {}
            reg::S0 => b.function.flags |= FunctionFlags::EXPOSES_FRAME,
            _ => return None,
        }
        Some(b.value(COPY, XLEN_INT, [register.into()]))
    }
}
