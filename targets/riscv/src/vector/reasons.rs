//! Says why each `vsetvli` is there, for a function that collects [`Note`]s.

use lanewright_mir::opcode::INLINEASM;
use lanewright_mir::{BlockId, Function, InstId, Note};

use super::configure::{Flow, Kind, State, forgets_state, shortens_length};
use super::setting::{Kept, Length, Setting};
use crate::{MACHINE, inst};

/// The reason for each of the changes that `flow` has just found for `block`, with the
/// instruction that the change is or goes before.
pub(super) fn find(function: &Function, flow: &Flow, block: BlockId) -> Vec<(InstId, String)> {
    let insts = &function.block(block).insts;
    let (mut state, mut from) = (flow.entries[block].unwrap_or_default(), 0);
    let mut reasons = Vec::new();
    for change in &flow.changes {
        let next = insts[change.position];
        let mut between = insts[from..change.position].iter().map(|&id| function.insts[id].opcode);
        let spoiler = between.rfind(|&opcode| forgets_state(opcode) || shortens_length(opcode));
        let cause = match spoiler {
            Some(INLINEASM) => "inline assembly before it may have changed vl and vtype".into(),
            Some(opcode) if forgets_state(opcode) => {
                "a call before it may have changed vl and vtype".into()
            }
            Some(_) => "a fault-only-first load before it may have shortened vl".into(),
            None => differences(state, change.setting)
                .unwrap_or_else(|| why_unknown(function, flow, block)),
        };
        let Setting { length, vtype } = change.setting;
        let (length, user) = (describe(length), MACHINE.name_of(function.insts[next].opcode));
        let reason = match change.kind {
            Kind::Present => {
                format!("Computes a length that the program asks for, and sets {vtype}.")
            }
            _ if Setting::read(function, next).is_none() => format!(
                "Sets {vtype} and vl = {length} ahead of the loop, which keeps them, so that no iteration has to."
            ),
            Kind::TypeOnly => format!("Sets {vtype} for {user} and keeps vl: {cause}."),
            Kind::Both => format!("Sets {vtype} and vl = {length} for {user}: {cause}."),
        };
        reasons.push((next, reason));
        (state, from) = (change.setting.into(), change.position);
    }
    reasons
}

/// Puts `reasons` on the instructions that have since been made for them.
pub(super) fn attach(function: &mut Function, block: BlockId, reasons: Vec<(InstId, String)>) {
    let insts = function.block(block).insts.clone();
    let mut position = 0;
    for (next, reason) in reasons {
        position += insts[position..].iter().position(|&id| id == next).expect("it stays");
        let is_own = function.insts[next].opcode == inst::VSETVLI;
        let subject = if is_own { next } else { insts[position - 1] };
        function.notes.get_or_insert_default().push((subject, Note::Configures(reason)));
    }
}

fn describe(length: Length) -> String {
    match length {
        Length::Whole => "VLMAX".into(),
        Length::Count(count) => count.to_string(),
        Length::In(register) => format!("%{}", register.0),
    }
}

/// What `wanted` changes of that which is known.
fn differences(state: State, wanted: Setting) -> Option<String> {
    let mut all = Vec::new();
    if let Some((length, _)) = state.lanes.filter(|&(length, _)| length != wanted.length) {
        all.push(format!("the length was {}", describe(length)));
    }
    if let Some(old) = state.vtype {
        if old.element_bits != wanted.vtype.element_bits {
            all.push(format!("the elements were {} bits wide", old.element_bits));
        }
        if old.multiplier() != wanted.vtype.multiplier() {
            let (fraction, size) = (old.multiplier() < 0, 1 << old.multiplier().abs());
            all.push(format!("LMUL was {}{size}", if fraction { "1/" } else { "" }));
        }
        for (lanes, name) in [(Kept::TAIL, "the tail"), (Kept::INACTIVE, "masked-off lanes")] {
            if wanted.vtype.kept.covers(lanes) && !old.kept.covers(lanes) {
                all.push(format!("{name} must now stay undisturbed"));
            }
        }
    }
    (!all.is_empty()).then(|| all.join(", and "))
}

fn why_unknown(function: &Function, flow: &Flow, block: BlockId) -> String {
    let predecessors = &function.block(block).predecessors;
    let exits: Vec<State> = predecessors.iter().map(|&from| flow.exits[from]).collect();
    if exits.is_empty() {
        "nothing is known of vl and vtype when the function is entered".into()
    } else if exits.iter().any(|&exit| exit != exits[0]) {
        let names: Vec<_> = predecessors.iter().map(|from| format!("bb.{}", from.0)).collect();
        format!("the paths from {} do not agree on vl and vtype", names.join(" and "))
    } else if exits[0] == State::default() {
        "nothing has set vl and vtype since the entry, a call or a join of paths that differ".into()
    } else {
        "no setting is known to be in force on every path to here".into()
    }
}
