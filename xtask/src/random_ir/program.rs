//! A random program in memory: what the generator makes, the interpreter runs and the reducer edits.

use crate::matrix::types::{Bits, Element, Type};

/// The size of the one global object, which every function may access.
pub const MEMORY_BYTES: usize = 512;

/// The bytes that follow a pointer which is passed to a function.
pub const PASSED_BYTES: usize = 96;
pub const COPY_ALIGNMENT: usize = 4;

pub type BlockId = usize;
/// Parameters come first. An instruction without a result has one too.
pub type ValueId = usize;

#[derive(Clone)]
pub struct Program {
    /// A function calls only earlier ones, and the last is the entry.
    pub functions: Vec<Function>,
    /// The arguments of each call of the entry.
    pub calls: Vec<Vec<Operand>>,
    pub memory: Vec<u8>,
    /// If present, every vector is written as a scalable one of as many lanes.
    pub vscale: Option<usize>,
    /// What stands before `global` in the definition of the global object.
    pub storage: &'static str,
}

#[derive(Clone)]
pub struct Function {
    pub parameters: usize,
    pub result: Type,
    /// The type of each value. That of an overflowing operation stands for it and its mask.
    pub types: Vec<Type>,
    /// A block that nothing reaches is empty, so that the others keep their numbers.
    pub blocks: Vec<Block>,
    pub convention: &'static str,
    /// How narrow integers are passed and returned.
    pub extension: &'static str,
    pub attributes: &'static str,
    pub throws: bool,
    /// Whether each pointer is to a copy of [`PASSED_BYTES`] that the call makes.
    pub takes_copies: bool,
}

#[derive(Clone, Default)]
pub struct Block {
    pub insts: Vec<Inst>,
    pub exit: Exit,
    /// The condition, or what is returned.
    pub operand: Option<Operand>,
    pub targets: Vec<BlockId>,
}

#[derive(Clone, Default)]
pub enum Exit {
    Jump,
    Branch(Option<[u32; 2]>),
    /// A branch that selects the address of a block.
    Indirect,
    /// The first target is the default.
    Switch(Vec<Bits>),
    Return,
    Throw,
    #[default]
    Unreachable,
}

#[derive(Clone)]
pub struct Inst {
    pub id: ValueId,
    pub op: Op,
    pub operands: Vec<Operand>,
    /// What it claims of its operands, such as `nsw`. Claims that a run refutes are dropped.
    pub promise: Option<&'static str>,
}

/// The claim that an address is a multiple of [`alignment`].
pub const ALIGNED: &str = "aligned";

#[derive(Clone)]
pub enum Op {
    /// An instruction or intrinsic whose operands and result have one type.
    Arithmetic(&'static str),
    Overflowing(&'static str),
    Field(usize),
    Compare(&'static str),
    Cast(&'static str),
    Select,
    Freeze,
    Vscale,
    /// Inline assembly that gives its operand back.
    Opaque,
    Extract,
    Insert,
    Splat,
    Shuffle(Vec<usize>),
    Reduce(&'static str),
    /// As many bytes as its operand says, with this alignment.
    Alloca(usize),
    /// The `start` or the `end` of a stack object's.
    Lifetime(&'static str),
    /// A pointer and an index, which is multiplied by this.
    Address(usize),
    Load {
        volatile: bool,
    },
    Store {
        volatile: bool,
    },
    /// An address, a mask, and the lanes to use where that is off.
    MaskedLoad,
    /// A value, an address and a mask.
    MaskedStore,
    /// Whether `bcmp` finds a difference.
    Differs,
    /// `memcpy`, `memmove` or `memset`.
    Bytes(&'static str),
    Atomic(&'static str),
    /// One with a landing pad is the last of a block that ends in a jump.
    Call {
        callee: usize,
        is_tail: bool,
        pad: Option<BlockId>,
    },
    /// The block that each operand comes from.
    Phi(Vec<BlockId>),
}

#[derive(Clone, PartialEq)]
pub enum Operand {
    Value(ValueId),
    Constant(Type, Vec<Bits>),
    Memory,
}

pub const POINTER: Type = Type { element: Element::Pointer, lanes: None };

pub const fn int(width: usize) -> Type {
    Type { element: Element::Int(width), lanes: None }
}

pub fn alignment(ty: Type) -> usize {
    ty.bytes().next_power_of_two().min(16)
}

impl Op {
    pub fn has_effect(&self) -> bool {
        matches!(
            self,
            Self::Store { .. }
                | Self::MaskedStore
                | Self::Lifetime(_)
                | Self::Bytes(_)
                | Self::Atomic(_)
                | Self::Call { .. }
        )
    }
}

impl Block {
    pub fn pad(&self) -> Option<BlockId> {
        if let Op::Call { pad, .. } = self.insts.last()?.op { pad } else { None }
    }

    /// One for each edge.
    pub fn successors(&self) -> impl Iterator<Item = BlockId> {
        self.targets.iter().copied().chain(self.pad())
    }
}

impl Function {
    pub fn type_of(&self, operand: &Operand) -> Type {
        match *operand {
            Operand::Value(id) => self.types[id],
            Operand::Constant(ty, _) => ty,
            Operand::Memory => POINTER,
        }
    }

    pub fn insts(&self) -> impl Iterator<Item = &Inst> {
        self.blocks.iter().flat_map(|block| &block.insts)
    }

    pub fn reachable(&self) -> Vec<bool> {
        let (mut is_reached, mut pending) = (vec![false; self.blocks.len()], vec![0]);
        while let Some(block) = pending.pop() {
            if !std::mem::replace(&mut is_reached[block], true) {
                pending.extend(self.blocks[block].successors());
            }
        }
        is_reached
    }
}

impl Program {
    /// Whether each function is the entry, or is called from one that is.
    pub fn used_functions(&self) -> Vec<bool> {
        let mut is_used = vec![false; self.functions.len()];
        is_used[self.functions.len() - 1] = true;
        for (index, function) in self.functions.iter().enumerate().rev() {
            for inst in function.insts() {
                if let Op::Call { callee, .. } = inst.op {
                    is_used[callee] |= is_used[index];
                }
            }
        }
        is_used
    }
}
