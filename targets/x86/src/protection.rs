//! Control-flow enforcement: `endbr64` where indirect branches land, and the object's promise that
//! it suits that and a shadow stack. The module's flags ask for both.

use lanewright_isel::Requests;
use lanewright_mc::{Attributes, elf};
use lanewright_mir::{Features, Function, Location};

use crate::feature::{GUARD_BRANCHES, GUARD_RETURNS};
use crate::{MACHINE, inst};

/// Each module flag with the feature that remembers it and its bit in the object's note.
const MARKS: [(&str, Features, u32); 2] = [
    ("cf-protection-branch", GUARD_BRANCHES, elf::GNU_PROPERTY_X86_FEATURE_1_IBT),
    ("cf-protection-return", GUARD_RETURNS, elf::GNU_PROPERTY_X86_FEATURE_1_SHSTK),
];

pub(crate) fn requested(requests: Requests) -> Features {
    let marks = MARKS.iter().filter(|mark| requests.flag(mark.0));
    marks.fold(Features::default(), |all, mark| all.with(mark.1))
}

pub(crate) fn attributes(features: Features) -> Attributes {
    let marks = MARKS.iter().filter(|mark| features.has(mark.1)).map(|mark| mark.2).sum();
    Attributes::default().with_property(elf::GNU_PROPERTY_X86_FEATURE_1_AND, marks)
}

#[cold]
pub(crate) fn guard_branches(function: &mut Function) {
    lanewright_frame::mark_jump_targets(function, &MACHINE, inst::ENDBR64);
    let mark = function.add_target_inst(&MACHINE, inst::ENDBR64, Location::default(), &[]);
    function.block_mut(function.layout[0]).insts.insert(0, mark);
}
