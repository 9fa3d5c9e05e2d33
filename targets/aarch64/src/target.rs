//! AArch64 as the target of instruction selection.

use lanewright_isel::intrinsics::Intrinsics;
use lanewright_isel::legalize::Legality;
use lanewright_isel::select::Selector;
use lanewright_isel::{Builder, Op, Requests, Result, Results, Target};
use lanewright_mir::opcode::COPY;
use lanewright_mir::{Features, FunctionFlags, InstId, Operand, PhysReg, Role, Type, VirtReg};

use crate::{AArch64, MACHINE, class, feature, legalize, protection, reg, select, sve};

/// The widest register that inline assembly means by `name`.
fn named(name: &str) -> Option<PhysReg> {
    let numbered = |letters: &[char], first: PhysReg, count: u16| {
        let number = name.strip_prefix(letters)?.parse::<u16>().ok();
        number.filter(|&number| number < count).map(|number| PhysReg(first.0 + number))
    };
    match name {
        "sp" => Some(reg::SP),
        "fp" => Some(reg::X29),
        "lr" => Some(reg::X30),
        _ => numbered(&['x', 'w', 'r'], reg::X0, 31)
            .or(numbered(&['b', 'h', 's', 'd', 'q', 'v', 'z'], reg::Q0, 32))
            .or(numbered(&['p'], reg::P0, 16)),
    }
}

impl Target for AArch64 {
    fn legality(&self, features: Features) -> Legality {
        legalize::legality(features)
    }

    fn requested_features(&self, requests: Requests) -> Result<Features> {
        protection::requested(requests)
    }

    fn intrinsics(&self) -> &'static Intrinsics {
        &crate::intrinsics::INTRINSICS
    }

    fn legalize_custom(&self, b: &mut Builder, op: &Op) -> Result<Option<Results>> {
        legalize::custom(b, op)
    }

    fn select(&self, selector: &mut Selector, inst: InstId) -> bool {
        if selector.has(feature::SVE)
            && let Some(is_selected) = sve::select::select(selector, inst)
        {
            return is_selected;
        }
        select::select(selector, inst)
    }

    fn address_space(&self, number: u32) -> Option<u8> {
        // The others hold pointers of 32 bits.
        (!matches!(number, 270 | 271)).then_some(0)
    }

    fn register_constraint(&self, code: &str, ty: Type) -> Option<PhysReg> {
        let (registers, class) = (&MACHINE.registers, legalize::class_of(ty));
        match (code, class) {
            ("r", class::GPR) | ("w", class::DR | class::VR) => Some(PhysReg::NONE),
            _ => {
                let units = registers.units(named(code.strip_prefix('{')?.strip_suffix('}')?)?);
                registers
                    .registers_of(class)
                    .iter()
                    .copied()
                    .find(|&each| units.meets(registers.units(each)))
            }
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
            reg::SP | reg::X18 => {}
            reg::X29 => b.function.flags |= FunctionFlags::EXPOSES_FRAME,
            _ => return None,
        }
        Some(b.value(COPY, Type::I64, [register.into()]))
    }
}
