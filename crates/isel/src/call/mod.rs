//! Call lowering: formal arguments, calls and returns, for any calling convention.
//!
//! Shared code cuts each value into the [`Part`]s that registers hold, the target's [`Abi`] gives
//! each part a [`Place`], and shared code moves it there. A register is a pinned operand of the
//! call itself, so nothing here copies into physical registers.

mod conventions;
mod incoming;
mod outgoing;
mod parts;
mod reference;
mod split;
mod variadic;

pub(crate) use conventions::guarantees_tail_calls;
pub use conventions::{callee_pops, place_in_lists, refuse_convention};
pub use incoming::Entry;
pub(crate) use outgoing::Call;
pub(crate) use parts::ResultParts;
pub use parts::VectorPassing;

use lanewright_mir::{
    CallingConv, Features, MemAccess, Opcode, PhysReg, Type, UnitSetId, Unsupported, VirtReg,
};
use lanewright_support::Align;
use smallvec::SmallVec;

use crate::{Builder, Result};

/// What an argument is for, where that changes its place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Purpose {
    #[default]
    Value,
    /// Points to an object of this size and alignment, of which the callee gets a copy.
    ByValue(u32, Align),
    /// Points to where the result goes.
    ResultAddress,
    /// The static chain of a nested function.
    Nest,
    SwiftSelf,
    /// The error, which the callee hands back in the same register.
    SwiftError,
    SwiftAsync,
}

/// A scalar or a vector that crosses a call.
#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub ty: Type,
    pub purpose: Purpose,
    /// `G_SEXT` or `G_ZEXT`, if the other side relies on it.
    pub extension: Option<Opcode>,
    /// Whether it is marked `inreg`.
    pub in_register: bool,
    /// Whether it stands where the callee's signature has `...`.
    pub unnamed: bool,
    /// If it is the first leaf of an array, how many leaves that has, and otherwise zero.
    pub array_leaves: u32,
    /// The same for a struct.
    pub struct_leaves: u32,
    /// Whether it is any leaf of an array or a struct.
    pub is_member: bool,
    /// If it is a field of a tuple of vectors, which one of how many.
    pub field: Option<(u8, u8)>,
    /// If `ty` is only the integer that a float or a vector travels as, that type.
    pub original: Type,
    /// What `alignstack` says of that array or struct.
    pub stack_align: Option<Align>,
}

impl Parameter {
    pub fn of(ty: Type) -> Self {
        Self {
            ty,
            purpose: Purpose::Value,
            extension: None,
            in_register: false,
            unnamed: false,
            array_leaves: 0,
            struct_leaves: 0,
            is_member: false,
            field: None,
            original: Type::NONE,
            stack_align: None,
        }
    }

    /// Makes a float or a fixed vector travel as the integer of its size.
    pub(crate) fn pass_as_integer(&mut self) {
        if let Some(bits) = self.ty.bits().filter(|_| self.ty.is_float() || self.ty.is_vector()) {
            self.original = std::mem::replace(&mut self.ty, Type::int(bits));
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Register(PhysReg),
    /// At this offset among the stack arguments.
    Stack(u32),
    /// Of an object passed by value, `count` words are in the registers from `first` on, and the
    /// rest starts the stack arguments. The callee puts them `below` that many words under those.
    Split {
        first: PhysReg,
        count: u8,
        below: u8,
    },
    /// On a stack of the machine's own: see [`Abi::push_result`].
    Special,
}

impl Place {
    fn includes(self, register: PhysReg) -> bool {
        match self {
            Self::Register(own) => own == register,
            Self::Split { first, count, .. } => {
                (first.0..first.0 + u16::from(count)).contains(&register.0)
            }
            Self::Stack(_) | Self::Special => false,
        }
    }
}

/// One register's worth of a parameter.
#[derive(Clone, Copy, Debug)]
pub struct Part {
    /// An ABI that puts a float in a general register, or an integer in a floating-point one,
    /// makes this the other kind of the same width.
    pub ty: Type,
    pub whole: Parameter,
    /// Which of the parameter's `count` parts this is.
    pub index: u32,
    pub count: u32,
    pub place: Place,
    /// Set by the ABI on the parts of a parameter from any one on: the place of that one gets the
    /// address of a copy of them, and the others have none.
    pub by_reference: bool,
}

/// What a list of arguments takes up.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    pub stack_size: u32,
    pub stack_align: Align,
    pub general_registers: u8,
    pub float_registers: u8,
    pub mask_registers: u8,
}

impl Usage {
    /// A list that has this many bytes on the stack is refused, so counting can stop there.
    const TOO_LARGE: u64 = 1 << 30;

    /// The place of the next `size` bytes on the stack.
    pub fn push(&mut self, size: u32, align: Align) -> Place {
        let offset = align.round_up(self.stack_size.into()).min(Self::TOO_LARGE);
        self.stack_size = (offset + u64::from(size)).min(Self::TOO_LARGE) as u32;
        Place::Stack(offset as u32)
    }
}

/// The next of `registers`, of which `used` counts those that are taken.
pub fn take_register(registers: &[PhysReg], used: &mut u8) -> Option<Place> {
    let register = registers.get(usize::from(*used))?;
    *used += 1;
    Some(Place::Register(*register))
}

pub type Pinned = SmallVec<[(PhysReg, VirtReg); 4]>;

/// A target's calling conventions and the layout of its stack.
pub trait Abi {
    /// Gives each part of the arguments its place.
    fn place_arguments(
        &self,
        convention: CallingConv,
        features: Features,
        parts: &mut [Part],
    ) -> Result<Usage>;

    /// The same for results. `false` if there are too many, and they go through memory.
    fn place_results(
        &self,
        convention: CallingConv,
        features: Features,
        parts: &mut [Part],
    ) -> Result<bool>;

    /// Whether a function's floats and vectors travel as integers.
    fn passes_only_integers(&self, _: CallingConv, _variadic: bool) -> bool {
        false
    }

    /// The convention that holds in place of `declared` where scalable vectors are passed in registers.
    fn scalable_convention(&self, declared: CallingConv) -> CallingConv {
        declared
    }

    /// What a call destroys.
    fn clobbers(&self, convention: CallingConv, features: Features) -> UnitSetId;

    /// What a function of the convention may destroy. That is less where its callers cannot rely
    /// on all of a register.
    fn scratch_registers(&self, convention: CallingConv, features: Features) -> UnitSetId {
        self.clobbers(convention, features)
    }

    /// Every register that can hold a value, as a call's clobbers.
    fn all_registers(&self) -> UnitSetId;

    /// The least width to which `signext` and `zeroext` extend.
    fn extended_type(&self) -> Type;

    /// Where a function returns the address of a result that went through memory, if it does.
    fn result_address_register(&self, _: CallingConv) -> Option<PhysReg> {
        None
    }

    /// Holds the callee of an indirect tail call: no argument's, and not restored before the jump.
    fn tail_call_register(&self, convention: CallingConv) -> PhysReg;

    /// Where an argument has that register, the first of these that none has takes its place.
    fn spare_tail_call_registers(&self, _: CallingConv) -> &'static [PhysReg] {
        &[]
    }

    /// Where a landing pad finds the exception, and the number of the clause that it matched.
    fn exception_registers(&self) -> [PhysReg; 2];

    /// The routine without arguments that goes on unwinding for this personality, if it is not
    /// `_Unwind_Resume`.
    fn end_of_cleanup(&self, _personality: &[u8]) -> Option<&'static str> {
        None
    }

    /// Hands over a result whose place is special. The last one is pushed first.
    fn push_result(&self, _: &mut Builder, _: VirtReg) {
        unreachable!("the target gives no result a special place")
    }

    fn pop_result(&self, _: &mut Builder, _: Type) -> VirtReg {
        unreachable!("the target gives no result a special place")
    }

    /// What a call of a variadic function passes beside its arguments.
    fn variadic_extras(&self, _: &mut Builder, _: Usage) -> Pinned {
        Pinned::new()
    }

    /// New virtual registers for all that a variadic function may have received beyond `usage`.
    fn variadic_registers(&self, b: &mut Builder, usage: Usage) -> Pinned;

    /// Stores those where `va_arg` looks for them, and returns the address. By default, this and
    /// the next two serve a list that is one pointer.
    fn save_variadic_registers(&self, b: &mut Builder, entry: &Entry) -> VirtReg {
        b.save_below_arguments(entry)
    }

    fn va_start(&self, b: &mut Builder, list: VirtReg, entry: &Entry) {
        b.start_pointer_list(list, entry);
    }

    fn va_arg(&self, b: &mut Builder, list: VirtReg, ty: Type) -> Result<VirtReg> {
        b.next_in_pointer_list(list, ty)
    }

    fn va_list_size(&self) -> u64;

    /// The alignment of the stack pointer at a call.
    fn stack_align(&self) -> Align;

    /// The offsets from a frame pointer to the caller's, and to the return address.
    fn frame_record(&self) -> (i64, i64);

    /// A return address as a frame record holds it, without any signature.
    fn plain_return_address(&self, _: &mut Builder, saved: VirtReg) -> VirtReg {
        saved
    }

    /// Continues at `address` in the frame of these frame and stack pointers.
    fn long_jump(&self, b: &mut Builder, frame: VirtReg, stack: VirtReg, address: VirtReg);

    /// The address of the stack protector's value and its address space, if that is not the
    /// variable `__stack_chk_guard`.
    fn thread_stack_guard(&self, _: &mut Builder) -> Option<(VirtReg, u8)> {
        None
    }

    /// C's `long double`.
    fn long_double(&self) -> Type;
}

impl Builder<'_> {
    /// Steps the pointer in the `field` of a `va_list` past an argument that is aligned to its
    /// `size`, and gives the argument's address.
    pub fn next_stack_argument(&mut self, list: VirtReg, field: i64, size: i64) -> VirtReg {
        self.next_aligned_argument(list, field, size, size)
    }

    fn next_aligned_argument(
        &mut self,
        list: VirtReg,
        field: i64,
        size: i64,
        align: i64,
    ) -> VirtReg {
        let (word, pointer) = (self.index_type(), self.pointer_type());
        let memory = MemAccess::new(Type::NONE, word.natural_align());
        let mut start = self.load_part(word, list, field, memory);
        if align > word.store_size().fixed {
            let padded = self.add(start, align - 1);
            start = self.and(padded, -align);
        }
        let end = self.add(start, size);
        self.store_part(end, list, field, memory);
        self.bitcast(pointer, start)
    }

    /// Appends the placed parts of `parameters`.
    fn place_parameters(
        &self,
        convention: CallingConv,
        parameters: &[Parameter],
        parts: &mut parts::ArgumentParts,
    ) -> Result<Usage> {
        self.add_parts(parameters, parts)?;
        let usage =
            self.context.target.place_arguments(convention, self.function.features, parts)?;
        if u64::from(usage.stack_size) >= Usage::TOO_LARGE {
            return Err(Unsupported::new("a gigabyte of stack arguments"));
        }
        Ok(usage)
    }

    /// An access to all the stack arguments, to take parts of.
    fn stack_arguments(&self) -> MemAccess {
        MemAccess::new(Type::NONE, self.context.target.stack_align())
    }
}
