//! ARM as the target of instruction selection.

use lanewright_isel::inline::Inline;
use lanewright_isel::intrinsics::Intrinsics;
use lanewright_isel::legalize::Legality;
use lanewright_isel::optimize::Costs;
use lanewright_isel::select::Selector;
use lanewright_isel::{Builder, Op, Result, Results, Target, Trampoline};
use lanewright_mir::opcode::COPY;
use lanewright_mir::{Features, FunctionFlags, InstId, Type, VirtReg};

use crate::{Arm, legalize, reg, select};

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

    fn costs(&self) -> Costs {
        let scales = |ty: Type, scale: i64| match ty.without_pointers() {
            Type::I8 | Type::I32 => scale > 0 && scale.count_ones() == 1,
            ty => ty == Type::I16 && scale == 1,
        };
        Costs {
            offsets: -1020..=4095,
            scales,
            index_and_offset: false,
            steps_base: true,
            has_slow_products: false,
            joins_comparisons: false,
        }
    }

    fn address_space(&self, _: u32) -> Option<u8> {
        Some(0)
    }

    fn inline(&self) -> &'static dyn Inline {
        &Self
    }

    fn trampoline(&self) -> Trampoline {
        // ldr r12, chain; ldr pc, function
        Trampoline { code: &[(0, 4, 0xe59f_c000), (4, 4, 0xe59f_f000)], chain: 8, function: 12 }
    }

    fn read_register(&self, b: &mut Builder, name: &str) -> Option<VirtReg> {
        let register = self.named(name)?;
        match register {
            reg::SP => {}
            reg::R11 => b.function.flags |= FunctionFlags::EXPOSES_FRAME,
            _ => return None,
        }
        Some(b.value(COPY, Type::I32, [register.into()]))
    }
}
