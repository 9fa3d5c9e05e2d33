//! x86-64 as the target of instruction selection.

use lanewright_isel::intrinsics::Intrinsics;
use lanewright_isel::legalize::Legality;
use lanewright_isel::select::Selector;
use lanewright_isel::{Builder, Op, Result, Results, Target};
use lanewright_mir::opcode::COPY;
use lanewright_mir::{Features, FunctionFlags, InstId, Operand, PhysReg, Role, Type, VirtReg};

use crate::{MACHINE, SEGMENT_FS, SEGMENT_GS, X86, bank, legalize, reg, select};

/// The register called `name` in inline assembly.
fn named(name: &str) -> Option<PhysReg> {
    let registers = &MACHINE.registers;
    (1..registers.registers.len() as u16)
        .map(PhysReg)
        .find(|&register| registers.name_of(register).eq_ignore_ascii_case(name))
}

impl Target for X86 {
    fn legality(&self, features: Features) -> Legality {
        legalize::legality(features)
    }

    fn intrinsics(&self) -> &'static Intrinsics {
        &crate::intrinsics::INTRINSICS
    }

    fn requested_features(&self, requests: lanewright_isel::Requests) -> Result<Features> {
        Ok(crate::protection::requested(requests))
    }

    fn legalize_custom(&self, b: &mut Builder, op: &Op) -> Result<Option<Results>> {
        Ok(legalize::custom(b, op))
    }

    fn select(&self, selector: &mut Selector, inst: InstId) -> bool {
        select::select(selector, inst)
    }

    fn refine(&self, selector: &mut Selector, inst: InstId) -> InstId {
        select::refine(selector, inst)
    }

    fn address_space(&self, number: u32) -> Option<u8> {
        match number {
            256 => Some(SEGMENT_GS as u8),
            257 => Some(SEGMENT_FS as u8),
            // The stack segment, and pointers of other widths.
            258 | 270..=272 => None,
            _ => Some(0),
        }
    }

    fn register_constraint(&self, code: &str, ty: Type) -> Option<PhysReg> {
        let registers = &MACHINE.registers;
        let class = registers.class(legalize::class_of(ty, Features::default()));
        let general = class.bank == bank::GPRB;
        match code {
            "r" | "q" | "Q" | "R" | "l" | "g" if general => Some(PhysReg::NONE),
            "x" | "v" | "k" if !general => Some(PhysReg::NONE),
            _ => {
                let units = registers.units(named(code.strip_prefix('{')?.strip_suffix('}')?)?);
                let mut members = class.registers.of(registers.lists).iter().copied();
                members.find(|&member| {
                    member != reg::RBP && member != reg::EBP && registers.units(member).meets(units)
                })
            }
        }
    }

    fn clobber_constraint(&self, name: &str) -> Option<Operand> {
        let register = named(name).filter(|&register| {
            !MACHINE.registers.reserved.meets(MACHINE.registers.units(register))
        })?;
        Some(Operand::phys(register).with_role(Role::DEF))
    }

    fn read_register(&self, b: &mut Builder, name: &str) -> Option<VirtReg> {
        let register = match name {
            "rsp" | "esp" => reg::RSP,
            "rbp" | "ebp" => reg::RBP,
            _ => return None,
        };
        if register == reg::RBP {
            b.function.flags |= FunctionFlags::EXPOSES_FRAME;
        }
        Some(b.value(COPY, Type::I64, [register.into()]))
    }
}
