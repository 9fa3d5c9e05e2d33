//! SVE and SVE2. `docs/sve.md` explains how the parts fit together.
//!
//! A vector of `n × vscale` lanes has each in a *container* of `128 / n` bits, whatever its element.
//! If the element is narrower, the vector is *unpacked*, and the rest of each container is
//! undefined. So are the bits of a predicate that start no container.

pub(crate) mod abi;
mod fixed;
pub(crate) mod frame;
pub(crate) mod legalize;
pub(crate) mod moves;
mod reduce;
pub(crate) mod select;

use lanewright_arm_family::lane_scale;
use lanewright_isel::{Active, Builder};
use lanewright_mir::{CallingConv, Function, FunctionFlags, Opcode, RegClass, Type, VirtReg};
use lanewright_support::ElementCount;

use crate::{class, feature};

/// The bits of a vector for each unit of `vscale`.
pub(crate) const GRANULE: u32 = 128;

/// The predicate with a bit for every byte.
const BYTE_MASK: Type = Type::vector(ElementCount::scalable(GRANULE / 8), Type::I1);

pub(crate) fn class_of(ty: Type) -> RegClass {
    if is_mask(ty) { class::PR } else { class::ZR }
}

fn is_mask(ty: Type) -> bool {
    ty.lane_bits() == 1
}

/// The integer that fills a container of `ty`.
fn container(ty: Type) -> Type {
    Type::int(GRANULE / ty.count().min)
}

fn is_packed(ty: Type) -> bool {
    ty.min_bits() == GRANULE
}

/// The vector that `element` fills.
pub(crate) fn packed(element: Type) -> Type {
    Type::vector(ElementCount::scalable(GRANULE / element.lane_bits()), element)
}

/// The rows of one instruction for each size of element, by where that for bytes is or would be.
#[derive(Clone, Copy)]
struct Family(u16);

const fn from_bytes(first: Opcode) -> Family {
    Family(first.0)
}

const fn from_halves(first: Opcode) -> Family {
    Family(first.0 - 1)
}

const fn from_words(first: Opcode) -> Family {
    Family(first.0 - 2)
}

impl Family {
    fn for_elements(self, ty: Type) -> Opcode {
        Opcode(self.0 + lane_scale(ty) as u16)
    }

    fn for_containers(self, ty: Type) -> Opcode {
        self.for_elements(container(ty))
    }
}

/// A predicate for all lanes of any instruction on whole containers.
fn everywhere(b: &mut Builder) -> VirtReg {
    b.constant(BYTE_MASK, -1)
}

/// A predicate for all lanes of an instruction on the elements of `ty`.
fn every_element(b: &mut Builder, ty: Type) -> VirtReg {
    if is_packed(ty) { everywhere(b) } else { b.all_lanes(ty).mask }
}

/// The lanes of `ty` below `length`, with no other bit set.
fn below(b: &mut Builder, ty: Type, length: VirtReg) -> VirtReg {
    if b.is_whole_length(length) {
        return b.all_lanes(ty).mask;
    }
    let zero = b.index(0);
    b.lane_mask(ty, zero, length)
}

/// The predicate for an instruction on whole containers.
fn governing(b: &mut Builder, Active { mask, length }: Active) -> VirtReg {
    let ty = b.type_of(mask);
    match (b.uniform_value(mask) == Some(-1), b.is_whole_length(length)) {
        (true, true) => everywhere(b),
        (true, false) => below(b, ty, length),
        (false, true) => mask,
        (false, false) => {
            let limit = below(b, ty, length);
            b.and(limit, mask)
        }
    }
}

/// Notes, before allocation, whether the frame may come to have scalable slots.
pub(crate) fn prepare(function: &mut Function) {
    if function.features.has(feature::SVE)
        && (function.convention == CallingConv::AArch64SveVector
            || function.registers.values().iter().any(|info| info.ty.is_scalable())
            || function.frame.slots.values().iter().any(|slot| slot.size.scalable != 0))
    {
        function.flags |= FunctionFlags::SCALABLE;
    }
}
