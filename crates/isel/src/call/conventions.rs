//! What LLVM's own calling conventions mean on every target that has them.

use lanewright_mir::{
    CallingConv, FunctionFlags, MemAccess, PhysReg, RegisterFile, Type, UnitSet, Unsupported,
    VirtReg,
};

use super::{Part, Place, Purpose, Usage};
use crate::{Builder, Result};

/// Whether the callee takes its arguments off the stack, which lets a tail call have any number.
pub fn callee_pops(convention: CallingConv) -> bool {
    matches!(convention, CallingConv::Tail | CallingConv::SwiftTail)
}

/// Whether every `tail` call in tail position from one such function to another must be a jump.
pub(crate) fn guarantees_tail_calls(convention: CallingConv) -> bool {
    callee_pops(convention) || convention == CallingConv::Ghc
}

/// Whether the first call through the PLT would destroy a register that is kept or has an argument.
/// x86-64 has no mark for such functions, and glibc 2.36 ignores RISC-V's.
pub(super) fn suffers_from_lazy_binding(convention: CallingConv) -> bool {
    use CallingConv::{PreserveAll, PreserveMost, PreserveNone};
    matches!(convention, PreserveMost | PreserveAll | PreserveNone)
}

pub fn refuse_convention<T>(convention: CallingConv) -> Result<T> {
    Err(Unsupported::new(format_args!("the calling convention {}", convention.name())))
}

/// For `ghccc`, which has no stack arguments: each part gets the first free register of the list
/// for its type.
pub fn place_in_lists(
    file: &RegisterFile,
    parts: &mut [Part],
    list: impl Fn(Type) -> &'static [PhysReg],
) -> Result<Usage> {
    let mut taken = UnitSet::EMPTY;
    for part in parts {
        let is_value = !matches!(part.whole.purpose, Purpose::ByValue(..));
        let free = list(part.ty).iter().find(|&&register| !file.units(register).meets(taken));
        let Some(&register) = free.filter(|_| is_value && !part.whole.unnamed) else {
            return Err(Unsupported::new("an argument for which ghccc has no register"));
        };
        taken |= file.units(register);
        part.place = Place::Register(register);
    }
    Ok(Usage::default())
}

/// The position among the parameters of the one that is a `swifterror`, and its register.
#[inline]
pub(super) fn error_register(parts: &[Part]) -> Option<(usize, PhysReg)> {
    let at = parts.iter().position(|part| part.whole.purpose == Purpose::SwiftError)?;
    let Place::Register(register) = parts[at].place else { return None };
    Some((parts[..at].iter().filter(|part| part.index == 0).count(), register))
}

impl Builder<'_> {
    /// Notes that the function has this convention, or makes a call with it.
    #[inline]
    pub(super) fn note_convention(
        &mut self,
        convention: CallingConv,
        variadic: bool,
    ) -> Result<()> {
        if guarantees_tail_calls(convention) || convention == CallingConv::PreserveNone {
            self.function.flags |= FunctionFlags::OTHER_CONVENTIONS;
            if variadic {
                let name = convention.name();
                return Err(Unsupported::new(format_args!("variable arguments with {name}")));
            }
        }
        Ok(())
    }

    pub(super) fn error_access(&self) -> MemAccess {
        MemAccess::new(self.pointer_type(), self.pointer_type().natural_align())
    }

    pub(super) fn load_error(&mut self, address: VirtReg) -> VirtReg {
        self.load(address, self.error_access())
    }
}
