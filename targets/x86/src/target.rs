//! x86-64 as the target of instruction selection.

use lanewright_isel::inline::Inline;
use lanewright_isel::intrinsics::Intrinsics;
use lanewright_isel::legalize::Legality;
use lanewright_isel::optimize::Costs;
use lanewright_isel::select::Selector;
use lanewright_isel::{Builder, Op, Requests, Result, Results, Target, Trampoline};
use lanewright_mir::opcode::COPY;
use lanewright_mir::{Features, FunctionFlags, InstId, Type, VirtReg};

use crate::{SEGMENT_FS, SEGMENT_GS, X86, legalize, reg, select};

impl Target for X86 {
    fn legality(&self, features: Features) -> Legality {
        legalize::legality(features)
    }

    fn requested_features(&self, requests: Requests) -> Result<Features> {
        Ok(crate::protection::requested(requests)
            .with(crate::intrinsics::implied_features(requests)))
    }

    fn assembly_features(&self, features: Features, ir: lanewright_ir::View) -> Option<Features> {
        crate::inline::implied_features(features, ir)
    }

    fn intrinsics(&self) -> &'static Intrinsics {
        &crate::intrinsics::INTRINSICS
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

    fn costs(&self) -> Costs {
        Costs {
            offsets: -(1 << 28)..=1 << 28,
            scales: |_, scale| matches!(scale, 1 | 2 | 4 | 8),
            index_and_offset: true,
            steps_base: false,
            has_slow_products: true,
            joins_comparisons: false,
        }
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

    fn inline(&self) -> &'static dyn Inline {
        &Self
    }

    fn trampoline(&self) -> Trampoline {
        // movabsq $function, %r11; movabsq $chain, %r10; jmpq *%r11
        let code = &[(0, 2, 0xbb49), (10, 2, 0xba49), (20, 2, 0xff41), (22, 1, 0xe3)];
        Trampoline { code, chain: 12, function: 2 }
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
