//! The passes that take one function from LLVM IR to machine code, from first to last.

use lanewright_frame::{FrameLowering, Shape};
use lanewright_ir::View;
use lanewright_isel::{
    self as isel, Combiner, FunctionOptions, InstructionSelector, Legalizer, Translator,
};
use lanewright_mir::{Function, FunctionFlags, Stage, UnitSet, Unsupported};
use lanewright_opt::BranchFolder;
use lanewright_regalloc::{Algorithm, Allocator, Environment, Statistics};

use crate::targets::Hooks;

pub(crate) struct Pass {
    pub name: &'static str,
    /// The stage of the machine IR that the pass takes; `None` for LLVM IR.
    pub takes: Option<Stage>,
    pub run: fn(&mut Passes, &mut Function, &Task) -> Result<(), Unsupported>,
}

/// Emission follows the last.
pub(crate) const PIPELINE: [Pass; 11] = [
    Pass {
        name: "irtranslator",
        takes: None,
        run: |passes, function, task| {
            let (ir, options) = task.source.expect("machine IR starts after this pass");
            passes.translator.run(ir, options, function, task.context)
        },
    },
    Pass {
        name: "combiner",
        takes: Some(Stage::Generic),
        run: |passes, function, task| {
            passes.combiner.run(function, task.context);
            Ok(())
        },
    },
    Pass {
        name: "legalizer",
        takes: Some(Stage::Generic),
        run: |passes, function, task| passes.legalizer.run(function, task.context),
    },
    Pass {
        name: "regbankselect",
        takes: Some(Stage::Legal),
        run: |_, function, task| {
            isel::select_banks(function, task.context);
            Ok(())
        },
    },
    Pass {
        name: "instruction-select",
        takes: Some(Stage::Banked),
        run: |passes, function, task| passes.selector.run(function, task.context),
    },
    Pass {
        name: "vector-configuration",
        takes: Some(Stage::Selected),
        run: |_, function, task| {
            task.hooks.configure_vectors(function);
            Ok(())
        },
    },
    Pass {
        name: "regalloc",
        takes: Some(Stage::Selected),
        run: |passes, function, task| {
            let environment = task.registers(function);
            let outcome = passes.allocator.allocate_with(task.allocator, function, &environment)?;
            if let Some(total) = &mut passes.statistics {
                *total += Statistics::of(function, environment.machine, task.allocator, outcome);
            }
            Ok(())
        },
    },
    Pass {
        name: "frame-lowering",
        takes: Some(Stage::Allocated),
        run: |passes, function, task| {
            let has_rules = function.flags.contains(FunctionFlags::UNWIND_TABLE)
                && task.hooks.exception_index().is_none();
            if task.context.debug && !has_rules {
                function.flags |= FunctionFlags::DEBUG_FRAME;
            }
            passes.frame.run(
                function,
                task.context.machine,
                task.hooks,
                task.callee_saved(function),
            )
        },
    },
    Pass {
        name: "late-peephole",
        takes: Some(Stage::Final),
        run: |_, function, task| {
            if task.context.optimize {
                task.hooks.join_instructions(function);
            }
            Ok(())
        },
    },
    Pass {
        name: "branch-folder",
        takes: Some(Stage::Final),
        run: |passes, function, task| {
            passes.branch_folder.run(function, task.context.machine, task.hooks);
            Ok(())
        },
    },
    Pass {
        name: "literal-pools",
        takes: Some(Stage::Final),
        run: |_, function, task| task.hooks.place_literals(function),
    },
];

/// The memory that each pass reuses from one function to the next.
#[derive(Default)]
pub(crate) struct Passes {
    pub translator: Translator,
    combiner: Combiner,
    legalizer: Legalizer,
    selector: InstructionSelector,
    allocator: Allocator,
    pub frame: FrameLowering,
    branch_folder: BranchFolder,
    /// Present if they are asked for.
    pub statistics: Option<Statistics>,
}

/// What the passes read while they work on one function.
pub(crate) struct Task<'a> {
    pub hooks: &'static dyn Hooks,
    pub context: isel::Context<'a>,
    pub allocator: Algorithm,
    pub register_limit: Option<usize>,
    /// `None` if the input is machine IR.
    pub source: Option<(View<'a>, &'a FunctionOptions)>,
}

impl Task<'_> {
    pub fn registers(&self, function: &Function) -> Environment<'static> {
        let (machine, stack) = (self.context.machine, self.hooks.stack());
        let reserved = Shape::reserved_in(function, stack, &machine.registers);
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
