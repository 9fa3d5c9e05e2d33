//! What emission needs from a target: one instruction at a time, as bytes or as text.

use lanewright_mc::{Architecture, Attributes, Name};
use lanewright_mir::{
    BlockId, Features, Function, Linkage, Machine, Module, Opcode, Operand, SymbolId, SymbolTarget,
};

use crate::blob::{Recorder, names};

/// What an encoder's fixup refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Referent {
    /// The target of one of the function's symbols. Its offset belongs in the fixup's addend.
    Symbol(SymbolId),
    /// A routine that the instruction itself implies.
    Runtime(&'static str),
    /// The place this many bytes before the fixup.
    Earlier(u8),
}

/// A function's code, in which a block has the label of its own number.
pub type Code = lanewright_mc::Code<Referent>;

pub trait Emission: Architecture {
    fn machine(&self) -> &'static Machine;

    /// What an object says about itself if its functions together use these features.
    fn attributes(&self, _: Features) -> Attributes {
        Attributes::default()
    }

    /// The lines around text that may use only its `own` features, if an assembler would choose
    /// other instructions with those of the `whole` file.
    fn feature_directives(&self, _own: Features, _whole: Features) -> Option<[String; 2]> {
        None
    }

    /// Whether the function has [a variant convention](lanewright_mir::Global::variant_convention)
    /// that its signature alone does not show.
    fn has_variant_convention(&self, _: &Function) -> bool {
        false
    }

    /// Appends the function's words for the exception index, if the target has one.
    fn index_entry(&self, _: &Function, _out: &mut Vec<u8>) {}

    /// The lines around the function that make an assembler give it those.
    fn index_directives(&self, _: &Function) -> [&'static str; 2] {
        ["", ""]
    }

    /// The lines that undo what a module's own assembly may have done to the syntax.
    fn usual_dialect(&self) -> &'static str {
        ""
    }

    /// The instructions from which on a function may have a branch that an assembler cannot
    /// lengthen. Such a function is measured before it is printed.
    fn long_function(&self) -> usize {
        usize::MAX
    }

    /// An instruction without operands that stops the program.
    fn trap(&self) -> Opcode;

    fn encode(&self, function: &Function, opcode: Opcode, operands: &[Operand], code: &mut Code);

    /// Appends whole lines.
    fn print(&self, opcode: Opcode, operands: &[Operand], listing: &mut Listing);

    /// Prints the operand of inline assembly that starts at the first of `operands`, in a view of
    /// the target's own.
    fn print_view(&self, _view: &str, _operands: &[Operand], _: &mut Listing) {}
}

/// A function's text while it is printed.
pub struct Listing<'a> {
    pub function: &'a Function,
    pub text: &'a mut Vec<u8>,
    /// How many instructions the function has, which bounds the length of its branches.
    pub instructions: usize,
    /// The bytes that the encoder gives the current instruction, if the function was measured.
    pub size: Option<u32>,
    pub(crate) module: &'a Module<'a>,
    pub(crate) recorder: &'a mut Recorder,
}

impl Listing<'_> {
    #[inline]
    pub fn put(&mut self, text: &str) {
        self.text.extend(text.as_bytes());
    }

    /// Finishes an indented line with a row's syntax. `operand` prints the operand at a position,
    /// given the number of its type.
    #[inline]
    pub fn row(&mut self, mut template: &[u8], mut operand: impl FnMut(&mut Self, usize, usize)) {
        let mut in_mnemonic = true;
        while let [byte, rest @ ..] = template {
            template = rest;
            match *byte {
                b' ' if in_mnemonic => {
                    self.text.push(b'\t');
                    in_mnemonic = false;
                }
                128.. => {
                    operand(self, usize::from(byte - 128), usize::from(rest[0]));
                    template = &rest[1..];
                }
                byte => {
                    self.text.push(byte);
                    in_mnemonic |= byte == b'\n';
                }
            }
        }
        self.text.push(b'\n');
    }

    pub fn block(&mut self, block: BlockId) {
        names::block(self.function.global, block.0).print(self.text);
    }

    /// Whether a symbol's name is one that no other object knows.
    pub fn is_private(&self, symbol: SymbolId) -> bool {
        matches!(self.function.symbols[symbol].target, SymbolTarget::Global(global)
            if self.module.has_local_alias(global)
                || matches!(self.module.globals[global].linkage, Linkage::Internal | Linkage::Private))
    }

    /// Appends the name of a symbol's target, without its modifier and its offset.
    pub fn symbol(&mut self, symbol: SymbolId) {
        let function = self.function;
        let number = self.recorder.refer(function, Referent::Symbol(symbol), 0);
        let name = match function.symbols[symbol].target {
            SymbolTarget::Global(global) if self.module.has_local_alias(global) => {
                names::start(global)
            }
            SymbolTarget::Global(global) => Name::Given(&self.module.globals[global].name),
            SymbolTarget::External(name) => Name::Given(name.of(&function.bytes)),
            SymbolTarget::Label { function, label } => names::label(function, label),
            SymbolTarget::Constant(..) => names::constant(function.global, number),
            SymbolTarget::JumpTable(_) => names::jump_table(function.global, number),
        };
        name.print(self.text);
    }
}
