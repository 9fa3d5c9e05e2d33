//! What all the workers on one module share.

use lanewright_mir::text::Printer;
use lanewright_mir::{Function, GlobalId, Module};
use lanewright_regalloc::{PressureSets, Tracker};

use crate::OptLevel;
use crate::command::Extras;
use crate::observer::Observer;
use crate::pipeline::{PIPELINE, Task};
use crate::settings::Settings;

pub(crate) struct Job<'a> {
    pub settings: &'a Settings<'a>,
    pub extras: &'a Extras<'a>,
    pub module: &'a Module<'a>,
    /// Present if debug information is written.
    pub debug: Option<lanewright_dwarf::Context<'a>>,
    /// Present if any machine IR is printed.
    pub printer: Option<Printer<'a>>,
    pub observer: Option<&'a dyn Observer>,
}

impl<'a> Job<'a> {
    pub fn new(
        settings: &'a Settings<'a>,
        extras: &'a Extras<'a>,
        module: &'a Module<'a>,
        observer: Option<&'a dyn Observer>,
    ) -> Self {
        let prints = extras.stop.is_some() || !extras.print_after.is_empty() || observer.is_some();
        let printer = prints.then(|| Printer::new(module, settings.target.hooks.machine()));
        Self { settings, extras, module, debug: None, printer, observer }
    }

    /// Whether a function at `level` gets the pass at `index`.
    #[inline(always)]
    pub fn runs(&self, index: usize, level: OptLevel) -> bool {
        level >= PIPELINE[index].from && !self.extras.disabled.contains(&index)
    }

    /// Everything that precedes the functions in machine IR.
    pub fn header(&self) -> String {
        let mut text = String::new();
        self.printer.iter().for_each(|printer| printer.header(&mut text));
        text
    }

    pub fn print(&self, mut text: String, function: &Function) -> String {
        self.printer.iter().for_each(|printer| printer.function(&mut text, function));
        text
    }

    /// The most that each block asks of each pressure set.
    pub fn pressure(&self, function: &Function, task: &Task) -> String {
        let sets =
            PressureSets::new(&task.context.machine.registers, task.registers(function).reserved);
        let mut tracker = Tracker::new(&sets, function);
        let mut text = format!("; register pressure in {}\n", self.name_of(function.global));
        for (number, &block) in function.layout.iter().enumerate() {
            text += format!("bb.{number}: {}", sets.display(tracker.peak_in(block))).trim_end();
            text += "\n";
        }
        text
    }

    pub fn name_of(&self, function: GlobalId) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(&self.module.globals[function].name)
    }
}
