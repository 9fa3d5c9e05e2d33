//! AArch64 as the target of instruction selection.

use lanewright_isel::inline::Inline;
use lanewright_isel::intrinsics::Intrinsics;
use lanewright_isel::legalize::Legality;
use lanewright_isel::optimize::Costs;
use lanewright_isel::select::{Selector, UpperBits};
use lanewright_isel::{Builder, Op, Requests, Result, Results, Target, Trampoline};
use lanewright_mir::opcode::{COPY, G_READCYCLECOUNTER};
use lanewright_mir::{Features, FunctionFlags, InstId, Type, VirtReg};

use crate::{AArch64, abi, feature, legalize, protection, reg, select, sve};

impl Target for AArch64 {
    fn legality(&self, features: Features) -> Legality {
        legalize::legality(features)
    }

    fn requested_features(&self, requests: Requests) -> Result<Features> {
        abi::refuse_matrix_state(requests)?;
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

    fn upper_bits(&self) -> Option<UpperBits> {
        Some(select::upper_bits)
    }

    fn costs(&self) -> Costs {
        Costs {
            offsets: -256..=4095,
            scales: |ty, scale| match ty.store_size().fixed() {
                Some(size) => scale == 1 || scale == size,
                None => scale * 8 == ty.lane_bits().into(),
            },
            index_and_offset: false,
            steps_base: true,
            has_slow_products: false,
            joins_comparisons: true,
        }
    }

    fn address_space(&self, number: u32) -> Option<u8> {
        // The others hold pointers of 32 bits.
        (!matches!(number, 270 | 271)).then_some(0)
    }

    fn inline(&self) -> &'static dyn Inline {
        &Self
    }

    fn trampoline(&self) -> Trampoline {
        // ldr x15, chain; ldr x17, function; br x17
        let code = &[(0, 4, 0x5800_008f), (4, 4, 0x5800_00b1), (8, 4, 0xd61f_0220)];
        Trampoline { code, chain: 16, function: 24 }
    }

    /// Programs may not count cycles, so this timer stands in for those too.
    fn steady_counter(&self, b: &mut Builder) -> VirtReg {
        b.value(G_READCYCLECOUNTER, Type::I64, [])
    }

    fn read_register(&self, b: &mut Builder, name: &str) -> Option<VirtReg> {
        let register = self.named(name)?;
        match register {
            reg::SP | reg::X18 => {}
            reg::X29 => b.function.flags |= FunctionFlags::EXPOSES_FRAME,
            _ => return None,
        }
        Some(b.value(COPY, Type::I64, [register.into()]))
    }
}
