//! Makes a module of LLVM IR, for a front end that has none yet.
//!
//! ```
//! use lanewright::builder::{BinaryOp, Builder, Type};
//!
//! let mut b = Builder::new();
//! let square = b.function("square", Type::I64, &[Type::I64]);
//! let entry = b.block(square);
//! b.switch_to(entry);
//! let x = b.parameter(square, 0);
//! let product = b.binary(BinaryOp::Mul, x, x);
//! b.ret(Some(product));
//! let module = b.finish()?;
//!
//! let object = lanewright::compile(module.as_bytes(), &lanewright::Options::default())?;
//! # Ok::<(), lanewright::Error>(())
//! ```
//!
//! Operations mean what LLVM's language reference says. No method fails or panics:
//! [`Builder::finish`] reports the first misuse, and compiling verifies types and dominance, with a
//! position in the text that the [`Module`] displays.

mod constants;
mod instructions;
mod operators;
mod text;
mod types;

use std::collections::HashMap;
use std::fmt::{self, Write as _};
use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

pub use operators::{BinaryOp, CastOp, FloatPredicate, IntPredicate};
use text::quote;
pub use types::Type;
use types::Types;

/// A position in one of a builder's lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Handle {
    builder: u32,
    index: u32,
}

/// A constant, the address of a global, a parameter or the result of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value(Handle);

/// A function, which is a declaration until it gets a [block](Builder::block).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Function(Handle);

/// A basic block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Block(Handle);

/// Who can refer to a definition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Linkage {
    /// Any module.
    External,
    /// Only this one.
    Internal,
    /// Any module, and another definition may take its place.
    Weak,
}

/// A finished module. It displays as LLVM IR text.
#[derive(Clone, Debug)]
pub struct Module(String);

/// Collects one module. Its handles mean nothing to another builder.
#[derive(Debug)]
pub struct Builder {
    number: u32,
    types: Types,
    /// The type of each value, and where `spellings` has it as an operand.
    values: Vec<(Type, Range<usize>)>,
    spellings: String,
    variables: String,
    functions: Vec<FunctionData>,
    blocks: Vec<BlockData>,
    /// The list of each phi.
    incoming: HashMap<Value, String>,
    current: Option<usize>,
    misuse: Option<&'static str>,
}

#[derive(Debug)]
struct FunctionData {
    address: Value,
    linkage: Linkage,
    result: Type,
    parameters: Vec<Value>,
    is_variadic: bool,
    blocks: Vec<usize>,
    /// The lines that start the first block.
    allocas: String,
}

#[derive(Debug)]
struct BlockData {
    function: usize,
    phis: Vec<Value>,
    lines: String,
    is_ended: bool,
}

const FOREIGN: &str = "a handle comes from another builder";

impl Default for Builder {
    fn default() -> Self {
        Self::new()
    }
}

impl Builder {
    /// Starts an empty module, for whichever target compiles it.
    pub fn new() -> Self {
        /// Zero marks the types that all builders share.
        static NEXT: AtomicU32 = AtomicU32::new(1);
        Self {
            number: NEXT.fetch_add(1, Relaxed),
            types: Types::new(),
            values: Vec::new(),
            spellings: String::new(),
            variables: String::new(),
            functions: Vec::new(),
            blocks: Vec::new(),
            incoming: HashMap::new(),
            current: None,
            misuse: None,
        }
    }

    /// Declares a function with the C convention, or an intrinsic such as `llvm.sqrt.f64`.
    ///
    /// `i1` passes as C's `bool`. To pass a `char` or a `short`, extend it to `i32`.
    pub fn function(&mut self, name: &str, result: Type, parameters: &[Type]) -> Function {
        let address = self.named(name);
        let parameters = parameters.iter().map(|&ty| self.local(ty)).collect();
        self.functions.push(FunctionData {
            address,
            linkage: Linkage::External,
            result,
            parameters,
            is_variadic: false,
            blocks: Vec::new(),
            allocas: String::new(),
        });
        self.check_type(result);
        Function(self.handle(self.functions.len() - 1))
    }

    /// The same for a function that takes further arguments, as `printf` does.
    pub fn variadic_function(&mut self, name: &str, result: Type, parameters: &[Type]) -> Function {
        let function = self.function(name, result, parameters);
        self.functions[function.0.index as usize].is_variadic = true;
        function
    }

    /// Changes a defined function's linkage, which starts as external.
    pub fn set_linkage(&mut self, function: Function, linkage: Linkage) {
        if let Some(function) = self.index(function.0) {
            self.functions[function].linkage = linkage;
        }
    }

    /// A pointer to the function.
    pub fn address_of(&mut self, function: Function) -> Value {
        match self.index(function.0) {
            Some(function) => self.functions[function].address,
            None => self.refuse(FOREIGN),
        }
    }

    /// The function's parameter at this position, from 0.
    pub fn parameter(&mut self, function: Function, position: usize) -> Value {
        let found =
            self.index(function.0).and_then(|it| self.functions[it].parameters.get(position));
        found.copied().unwrap_or_else(|| self.refuse("a function has no parameter at a position"))
    }

    /// Adds an empty block to the function. The first is its entry.
    pub fn block(&mut self, function: Function) -> Block {
        let Some(function) = self.index(function.0) else { return Block(function.0) };
        self.functions[function].blocks.push(self.blocks.len());
        self.blocks.push(BlockData {
            function,
            phis: Vec::new(),
            lines: String::new(),
            is_ended: false,
        });
        Block(self.handle(self.blocks.len() - 1))
    }

    /// Makes instructions go to the end of `block`.
    pub fn switch_to(&mut self, block: Block) {
        self.current = self.index(block.0);
    }

    /// Where instructions go.
    pub fn current_block(&self) -> Option<Block> {
        self.current.map(|block| Block(self.handle(block)))
    }

    /// The type of `value`; void for the result of a call that has none.
    pub fn type_of(&self, value: Value) -> Type {
        self.spelling(value).0
    }

    fn is_intrinsic(&self, callee: Value) -> bool {
        self.spelling(callee).1.starts_with("@\"llvm.")
    }

    fn handle(&self, index: usize) -> Handle {
        Handle { builder: self.number, index: index as u32 }
    }

    fn index(&mut self, handle: Handle) -> Option<usize> {
        self.require(handle.builder == self.number, FOREIGN).then_some(handle.index as usize)
    }

    fn require(&mut self, condition: bool, misuse: &'static str) -> bool {
        if !condition {
            self.misuse.get_or_insert(misuse);
        }
        condition
    }

    /// Notes a misuse, and gives a value to go on with.
    fn refuse(&mut self, misuse: &'static str) -> Value {
        self.require(false, misuse);
        self.value(Type::VOID, |_| {})
    }

    fn value(&mut self, ty: Type, spell: impl FnOnce(&mut String)) -> Value {
        self.check_type(ty);
        let start = self.spellings.len();
        spell(&mut self.spellings);
        self.values.push((ty, start..self.spellings.len()));
        Value(self.handle(self.values.len() - 1))
    }

    /// Names are unique in the module, so a value that strays into another function is undefined.
    fn local(&mut self, ty: Type) -> Value {
        let number = self.values.len();
        self.value(ty, |text| _ = write!(text, "%v{number}"))
    }

    fn named(&mut self, name: &str) -> Value {
        self.require(!name.is_empty(), "a global has an empty name");
        self.value(Type::POINTER, |text| {
            text.push('@');
            quote(name.as_bytes(), text);
        })
    }

    fn spelling(&self, Value(handle): Value) -> (Type, &str) {
        match self.values.get(handle.index as usize).filter(|_| handle.builder == self.number) {
            Some((ty, range)) => (*ty, &self.spellings[range.clone()]),
            None => (Type::VOID, ""),
        }
    }
}

impl Module {
    /// The module in a form that [`compile`](crate::compile) and the JIT read. Which form that is
    /// may change.
    pub fn as_bytes(&self) -> &[u8] {
        self.0.as_bytes()
    }
}

impl fmt::Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}
