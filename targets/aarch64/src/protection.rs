//! Branch target identification and the signing of return addresses.
//!
//! A function's attributes ask for them, and otherwise the module's flags, which also say what the
//! object promises to the linker.

use lanewright_isel::{Requests, Result};
use lanewright_mc::elf;
use lanewright_mir::{Features, Function, Unsupported};

use crate::feature::*;

const GNU_PROPERTY_AARCH64_FEATURE_1_GCS: u32 = 4;

/// Each module flag with the feature that remembers it and its bit in the object's note.
const MARKS: [(&str, Features, u32); 3] = [
    ("branch-target-enforcement", MARKS_BTI, elf::GNU_PROPERTY_AARCH64_FEATURE_1_BTI),
    ("sign-return-address", MARKS_PAC, elf::GNU_PROPERTY_AARCH64_FEATURE_1_PAC),
    ("guarded-control-stack", MARKS_GCS, GNU_PROPERTY_AARCH64_FEATURE_1_GCS),
];

/// The attributes and flags that each ask for a part of the pointer authentication ABI.
const AUTHENTICATION: [&str; 5] = [
    "ptrauth-calls",
    "ptrauth-elf-got",
    "ptrauth-indirect-gotos",
    "ptrauth-returns",
    "ptrauth-sign-personality",
];

pub(crate) fn requested(requests: Requests) -> Result<Features> {
    let marks = MARKS.iter().filter(|mark| requests.flag(mark.0));
    let marks = marks.fold(Features::default(), |all, mark| all.with(mark.1));
    let switch =
        |name| requests.attribute(name).map_or(requests.flag(name), |value| value != "false");
    let signing = match requests.attribute("sign-return-address") {
        Some("all") => SIGN_ALL,
        Some("none") => Features::default(),
        None if requests.flag("sign-return-address-all") => SIGN_ALL,
        None if !marks.has(MARKS_PAC) => Features::default(),
        _ => SIGN_NON_LEAF,
    };
    let key = requests.attribute("sign-return-address-key");
    let other_key =
        key.map_or(requests.flag("sign-return-address-with-bkey"), |key| key != "a_key");
    if signing != Features::default() && (other_key || switch("branch-protection-pauth-lr")) {
        return Err(Unsupported::new(
            "return addresses signed with the B key or their own address",
        ));
    } else if AUTHENTICATION.into_iter().any(switch) {
        return Err(Unsupported::new("the pointer authentication ABI"));
    }
    let guards =
        if switch("branch-target-enforcement") { GUARD_BRANCHES } else { Features::default() };
    Ok(marks.with(signing).with(guards))
}

/// The value of the property `FEATURE_1_AND`.
pub(crate) fn marks(features: Features) -> u32 {
    MARKS.iter().filter(|mark| features.has(mark.1)).map(|mark| mark.2).sum()
}

pub(crate) fn signs(function: &Function, saves_link: bool) -> bool {
    function.features.has(SIGN_ALL) || saves_link && function.features.has(SIGN_NON_LEAF)
}
