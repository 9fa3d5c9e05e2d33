//! Checks a module and its bodies, so that later stages can trust them.
//!
//! Once both have passed:
//!
//! - every operand and result has the type that its operation needs, and no value is an aggregate
//!   of more than [`MAX_VALUE_PARTS`] parts;
//! - in reachable blocks every definition dominates its uses, and each phi has exactly one entry
//!   for each incoming edge;
//! - constants fit their types and, like chains of aliases, are acyclic and of bounded depth;
//! - a call of a known intrinsic has one of its signatures, with constants where it needs them.
//!
//! The constraints of inline assembly are left to whoever parses them.

/// Returns a message unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::verify::message(format_args!($($message)+)));
        }
    };
}

mod body;
mod calls;
mod constants;
mod globals;
mod operations;
mod signatures;

use std::fmt;

use crate::{Body, Constant, GlobalId, InstId, Module, TypeId, Types, Value};
pub use body::BodyVerifier;
pub use globals::{ModuleSummary, verify_module};

/// The most members, at all levels, of an aggregate that is used as a value.
pub const MAX_VALUE_PARTS: u32 = 1 << 20;

/// What an error is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Module,
    Global(GlobalId),
    /// An instruction of the body that was being checked.
    Inst(InstId),
}

#[derive(Clone, Debug)]
pub struct VerifyError {
    pub message: String,
    pub place: Place,
}

/// A boxed message is small enough to be returned in registers.
type Check<T = ()> = Result<T, Box<str>>;

#[cold]
#[inline(never)]
fn message(arguments: fmt::Arguments) -> Box<str> {
    arguments.to_string().into()
}

fn at(place: Place) -> impl Fn(Box<str>) -> VerifyError {
    move |message| VerifyError { message: message.into(), place }
}

/// Where values are looked up: a module, with or without a body.
#[derive(Clone, Copy)]
struct Context<'c> {
    module: &'c Module<'c>,
    body: Option<&'c Body>,
    types: &'c Types,
}

impl<'c> Context<'c> {
    #[inline(always)]
    fn type_of(&self, value: Value) -> TypeId {
        match self.body {
            Some(body) => body.type_of(self.module, value),
            None => self.module.type_of(value),
        }
    }

    #[inline(always)]
    fn constant(&self, value: Value) -> Option<Constant<'c>> {
        match self.body {
            Some(body) => body.constant(self.module, value),
            None => Some(self.module.constant(value)),
        }
    }

    #[inline(always)]
    fn int(&self, value: Value) -> Option<u64> {
        match self.body {
            Some(body) => body.view(self.module).int(value),
            None => self.module.constants.int(value),
        }
    }

    fn show(&self, ty: TypeId) -> impl fmt::Display + 'c {
        self.types.display(ty)
    }

    /// `role` says what the value is to its user.
    #[inline(always)]
    fn expect(&self, value: Value, wanted: TypeId, role: &str) -> Check {
        self.same(self.type_of(value), wanted, role)
    }

    #[inline(always)]
    fn same(&self, found: TypeId, wanted: TypeId, role: &str) -> Check {
        if found == wanted { Ok(()) } else { Err(self.mismatch(found, &self.show(wanted), role)) }
    }

    #[inline(always)]
    fn expect_pointer(&self, value: Value, role: &str) -> Check {
        let ty = self.type_of(value);
        self.such_that(ty == TypeId::PTR || self.types.is_pointer(ty), ty, "a pointer", role)
    }

    /// Reports that `found` is not of the `wanted` kind, unless `holds`.
    #[inline(always)]
    fn such_that(&self, holds: bool, found: TypeId, wanted: &str, role: &str) -> Check {
        if holds { Ok(()) } else { Err(self.mismatch(found, &wanted, role)) }
    }

    #[cold]
    #[inline(never)]
    fn mismatch(&self, found: TypeId, wanted: &dyn fmt::Display, role: &str) -> Box<str> {
        message(format_args!("{role} has type {}, but must be {wanted}", self.show(found)))
    }
}
