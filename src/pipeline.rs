//! The passes that take one function from LLVM IR to machine code, from first to last.

use lanewright_frame::{FrameLowering, Shape};
use lanewright_ir::View;
use lanewright_isel::optimize;
use lanewright_isel::{
    self as isel, Combiner, FunctionOptions, InstructionSelector, Legalizer, Translator,
};
use lanewright_mir::flow::Analyses;
use lanewright_mir::{Function, FunctionFlags, Location, Stage, UnitSet, Unsupported};
use lanewright_opt::{self as opt, BranchFolder};
use lanewright_regalloc::{Algorithm, Allocator, Environment, Statistics};

use crate::OptLevel;
use crate::targets::Hooks;

pub(crate) struct Pass {
    pub name: &'static str,
    /// The stage of the machine IR that the pass takes; `None` for LLVM IR.
    pub takes: Option<Stage>,
    /// The lowest level at which it runs. A pass that `-O0` does without can be switched off.
    pub from: OptLevel,
    pub run: fn(&mut Passes, &mut Function, &Task) -> Result<(), Unsupported>,
}

/// Emission follows the last.
pub(crate) const PIPELINE: &[Pass] = &[
    Pass {
        name: "irtranslator",
        takes: None,
        from: OptLevel::None,
        run: |passes, function, task| {
            let (ir, options) = task.source.expect("machine IR starts after this pass");
            passes.translator.run(ir, options, function, task.context)
        },
    },
    Pass {
        name: "promote-slots",
        takes: Some(Stage::Generic),
        from: OptLevel::Less,
        run: |_, function, task| {
            optimize::promote_slots(function, task.context);
            Ok(())
        },
    },
    Pass {
        name: "combiner",
        takes: Some(Stage::Generic),
        from: OptLevel::None,
        run: |passes, function, task| {
            passes.combiner.run(function, task.context);
            Ok(())
        },
    },
    Pass {
        name: "shape-branches",
        takes: Some(Stage::Generic),
        from: OptLevel::Less,
        run: |passes, function, task| {
            optimize::shape_branches(function, task.context, &mut passes.analyses);
            Ok(())
        },
    },
    Pass {
        name: "reduce-strength",
        takes: Some(Stage::Generic),
        from: OptLevel::Default,
        run: |passes, function, task| {
            optimize::reduce_strength(function, task.context, &mut passes.analyses);
            Ok(())
        },
    },
    Pass {
        name: "remove-redundancy",
        takes: Some(Stage::Generic),
        from: OptLevel::Default,
        run: |passes, function, task| {
            optimize::remove_redundancy(function, task.context, &mut passes.analyses);
            Ok(())
        },
    },
    Pass {
        name: "sink",
        takes: Some(Stage::Generic),
        from: OptLevel::Less,
        run: |passes, function, task| {
            optimize::sink(function, task.context, &mut passes.analyses);
            Ok(())
        },
    },
    Pass {
        name: "legalizer",
        takes: Some(Stage::Generic),
        from: OptLevel::None,
        run: |passes, function, task| passes.legalizer.run(function, task.context),
    },
    Pass {
        name: "regbankselect",
        takes: Some(Stage::Legal),
        from: OptLevel::None,
        run: |_, function, task| {
            isel::select_banks(function, task.context);
            Ok(())
        },
    },
    Pass {
        name: "instruction-select",
        takes: Some(Stage::Banked),
        from: OptLevel::None,
        run: |passes, function, task| passes.selector.run(function, task.context),
    },
    Pass {
        name: "share-constants",
        takes: Some(Stage::Selected),
        from: OptLevel::Default,
        run: |_, function, task| {
            opt::share_constants(function, task.context.machine);
            Ok(())
        },
    },
    Pass {
        name: "vector-configuration",
        takes: Some(Stage::Selected),
        from: OptLevel::None,
        run: |_, function, task| {
            task.hooks.configure_vectors(function);
            Ok(())
        },
    },
    Pass {
        name: "regalloc",
        takes: Some(Stage::Selected),
        from: OptLevel::None,
        run: |passes, function, task| {
            Shape::settle(function, task.hooks);
            let environment = task.registers(function);
            passes.analyses.clear();
            passes.allocator.skips_regions = task.level == OptLevel::Less;
            let outcome = passes.allocator.allocate_with(task.allocator, function, &environment)?;
            if let Some(total) = &mut passes.statistics {
                *total += Statistics::of(function, environment.machine, task.allocator, outcome);
            }
            Ok(())
        },
    },
    Pass {
        name: "block-placement",
        takes: Some(Stage::Allocated),
        from: OptLevel::Less,
        run: |passes, function, task| {
            passes.branch_folder.skip_detours(function, task.context.machine, task.hooks);
            opt::place_blocks(function, &mut passes.analyses);
            Ok(())
        },
    },
    Pass {
        name: "tail-duplication",
        takes: Some(Stage::Allocated),
        from: OptLevel::Less,
        run: |passes, function, task| {
            opt::duplicate_tails(function, task.context.machine, task.hooks, &mut passes.analyses);
            Ok(())
        },
    },
    // Only frame lowering knows what needs the frame, so it does the work.
    Pass {
        name: "shrink-wrap",
        takes: Some(Stage::Allocated),
        from: OptLevel::Default,
        run: |passes, _, _| {
            passes.wraps = true;
            Ok(())
        },
    },
    Pass {
        name: "frame-lowering",
        takes: Some(Stage::Allocated),
        from: OptLevel::None,
        run: |passes, function, task| {
            let has_rules = function.flags.contains(FunctionFlags::UNWIND_TABLE)
                && task.hooks.exception_index().is_none();
            if task.context.debug && !has_rules {
                function.flags |= FunctionFlags::DEBUG_FRAME;
            }
            let jump =
                |function: &mut Function, to| task.hooks.jump(function, Location::default(), to);
            passes.frame.run(
                function,
                task.context.machine,
                task.hooks,
                task.callee_saved(function),
                std::mem::take(&mut passes.wraps).then_some(jump),
            )
        },
    },
    Pass {
        name: "late-peephole",
        takes: Some(Stage::Final),
        from: OptLevel::Less,
        run: |_, function, task| {
            task.hooks.join_instructions(function);
            Ok(())
        },
    },
    Pass {
        name: "branch-folder",
        takes: Some(Stage::Final),
        from: OptLevel::None,
        run: |passes, function, task| {
            passes.branch_folder.run(function, task.context.machine, task.hooks);
            Ok(())
        },
    },
    Pass {
        name: "literal-pools",
        takes: Some(Stage::Final),
        from: OptLevel::None,
        run: |_, function, task| task.hooks.place_literals(function),
    },
];

/// The memory that each pass reuses from one function to the next.
#[derive(Default)]
pub(crate) struct Passes {
    pub translator: Translator,
    combiner: Combiner,
    pub analyses: Analyses,
    legalizer: Legalizer,
    selector: InstructionSelector,
    pub allocator: Allocator,
    pub frame: FrameLowering,
    wraps: bool,
    branch_folder: BranchFolder,
    /// Present if they are asked for.
    pub statistics: Option<Statistics>,
}

/// What the passes read while they work on one function.
pub(crate) struct Task<'a> {
    pub hooks: &'static dyn Hooks,
    pub context: isel::Context<'a>,
    pub level: OptLevel,
    pub allocator: Algorithm,
    pub register_limit: Option<usize>,
    /// `None` if the input is machine IR.
    pub source: Option<(View<'a>, &'a FunctionOptions)>,
}

impl Task<'_> {
    pub fn registers(&self, function: &Function) -> Environment<'static> {
        let machine = self.context.machine;
        let reserved = Shape::reserved_in(function, self.hooks, &machine.registers);
        let (callee_saved, withheld) = (self.callee_saved(function), UnitSet::EMPTY);
        let all = Environment { machine, target: self.hooks, reserved, callee_saved, withheld };
        self.register_limit.map_or(all, |count| all.limited_to(count))
    }

    fn callee_saved(&self, function: &Function) -> UnitSet {
        let registers = &self.context.machine.registers;
        !(registers.unit_set(self.hooks.scratch_registers(function.convention, function.features))
            | registers.reserved)
    }
}
