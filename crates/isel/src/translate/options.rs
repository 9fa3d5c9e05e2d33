//! What a function's attributes and the command line say about its frame and its code.

use lanewright_ir::{self as ir, View};
use lanewright_mir::{Features, FramePointer, Function, FunctionFlags, Unsupported};
use lanewright_support::Align;

use crate::Result;

/// The part that comes from string attributes, which is slow to find and the same for many
/// functions.
#[derive(Clone, Debug, Default)]
pub struct FunctionOptions {
    pub features: Features,
    pub frame_pointer: FramePointer,
    pub probe_interval: Option<u32>,
    /// The least size of a character array that makes `ssp` protect a function.
    pub protected_buffer_size: i64,
    /// Whether the stack protector's value is a global variable even where threads have their own.
    pub global_stack_guard: bool,
    /// Whether the module says that it is somewhere else again.
    pub moved_stack_guard: bool,
    /// What the stack must be rounded to, beyond the target's own, if callers may not align it.
    pub realign: Option<Align>,
    pub jump_tables: bool,
    pub tail_calls: bool,
}

/// What a module's flags, and perhaps a function's attributes, ask of a target.
#[derive(Clone, Copy)]
pub struct Requests<'a> {
    /// What `target-cpu` and `target-features` give.
    pub features: Features,
    pub module: &'a ir::Module<'a>,
    pub attributes: ir::AttrsId,
}

impl<'a> Requests<'a> {
    pub fn flag(self, name: &str) -> bool {
        self.module.int_flag(name).is_some_and(|value| value > 0)
    }

    pub fn attribute(self, name: &str) -> Option<&'a str> {
        self.module.attributes.string(self.attributes, name)
    }
}

/// Whether a string attribute of a definition asks for other code than it would get.
fn is_refused(key: &str, value: &str) -> bool {
    match key {
        "patchable-function-entry" | "patchable-function-prefix" => value != "0",
        "fentry-call" | "split-stack" => value != "false",
        "function-instrument" => value != "xray-never",
        "zero-call-used-regs" => value != "skip",
        "aarch64-jump-table-hardening"
        | "hw-shadow-stack"
        | "indirect-tls-seg-refs"
        | "instrument-function-entry-inlined"
        | "instrument-function-exit-inlined"
        | "interrupt"
        | "no_caller_saved_registers"
        | "patchable-function"
        | "xray-instruction-threshold" => true,
        _ => false,
    }
}

impl FunctionOptions {
    /// `frame_pointer` is for a function that does not say.
    pub fn new(ir: View, features: Features, frame_pointer: Option<FramePointer>) -> Result<Self> {
        let string = |key| ir.attributes().string(ir.function().attrs, key);
        if string("use-soft-float") == Some("true") {
            return Err(Unsupported::new("soft floating point"));
        }
        let mut strings =
            ir.attributes().strings(ir.attributes().function(ir.function().attrs).strings);
        if let Some((key, _)) = strings.find(|&(key, value)| is_refused(key, value)) {
            return Err(Unsupported::new(format_args!("the attribute \"{key}\"")));
        }
        if ir.module.int_flag("kcfi") > Some(0) {
            return Err(Unsupported::new("the type checks of KCFI"));
        }
        let written = string("frame-pointer").map(|policy| match policy {
            // A leaf could otherwise use a reserved register for its own values.
            "all" | "reserved" => FramePointer::All,
            "none" => FramePointer::None,
            _ => FramePointer::NonLeaf,
        });
        let probes = string("probe-stack").or(ir.module.string_flag("probe-stack")).is_some();
        let probe_size = string("stack-probe-size").and_then(|size| size.parse().ok());
        let buffer_size = string("stack-protector-buffer-size").and_then(|size| size.parse().ok());
        Ok(Self {
            features,
            frame_pointer: written.or(frame_pointer).unwrap_or_default(),
            probe_interval: probes.then(|| probe_size.unwrap_or(4096).clamp(16, 1 << 20) & !15),
            protected_buffer_size: buffer_size.unwrap_or(8),
            global_stack_guard: ir.module.string_flag("stack-protector-guard") == Some("global"),
            moved_stack_guard: ir.module.int_flag("stack-protector-guard-offset").is_some()
                || ir.module.string_flag("stack-protector-guard-reg").is_some()
                || ir.module.string_flag("stack-protector-guard-symbol").is_some(),
            realign: (ir.module.int_flag("override-stack-alignment"))
                .filter(|bytes| (1..=1 << 30).contains(bytes))
                .map(Align::covering)
                .or(string("stackrealign").map(|_| Align::ONE)),
            jump_tables: string("no-jump-tables") != Some("true"),
            tail_calls: string("disable-tail-calls") != Some("true"),
        })
    }

    pub(super) fn apply(&self, ir: View, function: &mut Function) -> Result<()> {
        use ir::FunctionFlags as Written;
        let (source, attributes) = (ir.function(), ir.attributes().function(ir.function().attrs));
        let refused = [
            (attributes.flags.contains(Written::SAFE_STACK), "a safe stack"),
            (attributes.flags.contains(Written::SHADOW_CALL_STACK), "a shadow call stack"),
            (
                attributes.flags.contains(Written::SPECULATIVE_LOAD_HARDENING),
                "speculative load hardening",
            ),
            (attributes.flags.contains(Written::RETURN_THUNK_EXTERN), "a return through a thunk"),
            (attributes.flags.contains(Written::SANITIZE_MEMTAG), "memory tags on the stack"),
            (
                self.moved_stack_guard
                    && attributes
                        .flags
                        .intersects(Written::SSP | Written::SSP_STRONG | Written::SSP_REQ),
                "a stack protector with its own register, offset or symbol",
            ),
            (source.gc.is_some(), "garbage collection"),
        ];
        if let Some((_, construct)) = refused.into_iter().find(|(present, _)| *present) {
            return Err(Unsupported::new(construct));
        }
        function.convention = source.conv;
        function.features = self.features;
        // GHC passes an argument in that register.
        let is_spare = source.conv != ir::CallingConv::Ghc;
        function.frame.frame_pointer =
            if is_spare { self.frame_pointer } else { FramePointer::None };
        function.frame.probe_interval = self.probe_interval;
        function.frame.forced_align = attributes.align_stack.max(self.realign.filter(|_| is_spare));
        let unwinds = attributes.flags.contains(Written::UW_TABLE)
            || !attributes.flags.contains(Written::NO_UNWIND);
        function.flags.set(FunctionFlags::UNWIND_TABLE, unwinds);
        let is_small = attributes.flags.intersects(Written::OPT_SIZE | Written::MIN_SIZE);
        function.flags.set(FunctionFlags::SMALL, is_small);
        function
            .flags
            .set(FunctionFlags::NO_RED_ZONE, attributes.flags.contains(Written::NO_RED_ZONE));
        let avoids_floats = attributes.flags.contains(Written::NO_IMPLICIT_FLOAT);
        function.flags.set(FunctionFlags::NO_IMPLICIT_FLOAT, avoids_floats);
        let is_strict = attributes.flags.contains(Written::STRICT_FP);
        function.flags.set(FunctionFlags::STRICT_FLOATS, is_strict);
        Ok(())
    }
}
