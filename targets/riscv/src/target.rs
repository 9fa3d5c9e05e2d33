//! RISC-V as the target of instruction selection.

use lanewright_isel::inline::Inline;
use lanewright_isel::intrinsics::Intrinsics;
use lanewright_isel::legalize::Legality;
use lanewright_isel::optimize::Costs;
use lanewright_isel::select::{Selector, UpperBits};
use lanewright_isel::{Builder, Op, Result, Results, Target, Trampoline};
use lanewright_mir::opcode::COPY;
use lanewright_mir::{Features, FunctionFlags, InstId, VirtReg};

use crate::{RiscV, XLEN_INT, cpu, feature, legalize, reg, select, vector};

impl Target for RiscV {
    fn legality(&self, features: Features) -> Legality {
        legalize::legality(features)
    }

    fn module_processor(&self, module: &lanewright_ir::Module) -> Option<Features> {
        let extensions = cpu::extensions_of(module.string_flag("riscv-isa")?)?;
        cpu::PROCESSORS.switch(Features::default(), &extensions).ok()
    }

    fn intrinsics(&self) -> &'static Intrinsics {
        &crate::intrinsics::INTRINSICS
    }

    fn legalize_custom(&self, b: &mut Builder, op: &Op) -> Result<Option<Results>> {
        if op.a.is_vector() || op.b.is_vector() || op.opcode.is_length_agnostic() {
            return vector::legalize::custom(b, op);
        }
        legalize::custom(b, op)
    }

    fn select(&self, selector: &mut Selector, inst: InstId) -> bool {
        if selector.has(feature::ZVE32X) && vector::select::concerns(selector, inst) {
            return vector::select::select(selector, inst);
        }
        select::select(selector, inst)
    }

    fn upper_bits(&self) -> Option<UpperBits> {
        Some(select::upper_bits)
    }

    fn costs(&self) -> Costs {
        Costs {
            offsets: -2048..=2047,
            scales: |_, _| false,
            index_and_offset: false,
            steps_base: false,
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

    /// libgcc's `__clear_cache` does nothing here, and only the kernel can reach the other harts.
    fn clear_cache(&self, b: &mut Builder, [start, end]: [VirtReg; 2]) -> Result<()> {
        if !b.context.module.triple.contains("linux") {
            return b.runtime_procedure("__clear_cache", &[start, end]);
        }
        let for_all_threads = b.index(0);
        b.runtime_procedure("__riscv_flush_icache", &[start, end, for_all_threads])
    }

    fn trampoline(&self) -> Trampoline {
        // auipc t2, 0; ld t1, function(t2); ld t2, chain(t2); jr t1
        let code = &[(0, 4, 0x397), (4, 4, 0x0183_b303), (8, 4, 0x0103_b383), (12, 4, 0x0003_0067)];
        Trampoline { code, chain: 16, function: 24 }
    }

    fn steady_counter(&self, b: &mut Builder) -> VirtReg {
        b.value(crate::inst::RDTIME, XLEN_INT, [])
    }

    fn read_register(&self, b: &mut Builder, name: &str) -> Option<VirtReg> {
        if name == "vlenb" && b.has(feature::ZVE32X) {
            return Some(b.value(crate::inst::CSRR_VLENB, XLEN_INT, []));
        }
        let register = self.named(name)?;
        match register {
            reg::ZERO | reg::SP | reg::GP | reg::TP => {}
            reg::S0 => b.function.flags |= FunctionFlags::EXPOSES_FRAME,
            _ => return None,
        }
        Some(b.value(COPY, XLEN_INT, [register.into()]))
    }
}
