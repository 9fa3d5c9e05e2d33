//! Gives an instruction on whole vectors the shorter length that all its users have.
//!
//! A vectorised loop has a length only on its accesses. Without this, `vl` would change back and
//! forth around the arithmetic between them.

use lanewright_mir::opcode::{COPY, PHI};
use lanewright_mir::{BlockId, Effects, Function, InstFlags, InstId, Opcode, Role, VirtReg};
use lanewright_support::IdVec;

use super::setting::{Kept, Length, Setting};
use crate::{MACHINE, inst};

/// Which lanes of a value are read.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Demand {
    None,
    /// Those below a length, at a ratio of SEW to LMUL, and only in one block.
    Below(Length, u32, BlockId),
    All,
}

/// Whether a lane of the result may depend on a lane of an operand that is beyond the length.
fn looks_ahead(opcode: Opcode) -> bool {
    opcode.is_within(inst::VMV_X_S, inst::VCOMPRESS_VM)
}

fn reduces(opcode: Opcode) -> bool {
    opcode.is_within(inst::VREDSUM_VS, inst::VFWREDOSUM_VS)
}

/// Whether a shorter length changes only the lanes beyond it, in the instruction's one result.
fn may_skip_lanes(function: &Function, id: InstId) -> bool {
    let inst = &function.insts[id];
    !looks_ahead(inst.opcode)
        && !reduces(inst.opcode)
        && !inst.flags.contains(InstFlags::STRICT)
        && !MACHINE.effects(inst.opcode).intersects(Effects::OBSERVABLE)
        && inst.memory.is_plain()
        && !function.operands_of(id)[1].is_def()
}

/// The backward sweep would meet these uses after their definitions.
fn demands_of_phis(function: &Function) -> IdVec<VirtReg, Demand> {
    let mut demands = IdVec::<VirtReg, Demand>::default();
    demands.reset(function.registers.len(), Demand::None);
    for &block in &function.layout {
        let insts = function.block(block).insts.iter();
        for &phi in insts.take_while(|&&inst| function.insts[inst].opcode == PHI) {
            let values = function.operands_of(phi).iter().filter_map(|operand| operand.as_use());
            values.for_each(|value| demands[value] = Demand::All);
        }
    }
    demands
}

pub(super) fn shorten_lengths(function: &mut Function) {
    let mut demands = demands_of_phis(function);
    // For each register that the sweep has seen the definition of, its block.
    let mut defined_later = IdVec::<VirtReg, BlockId>::default();
    defined_later.reset(function.registers.len(), BlockId::NONE);

    for position in (0..function.layout.len()).rev() {
        let block = function.layout[position];
        for index in (0..function.block(block).insts.len()).rev() {
            let id = function.block(block).insts[index];
            let inst = function.insts[id];
            let result = function.operands_of(id).first().and_then(|first| first.as_def());
            let vector = result.filter(|&result| function.type_of(result).is_vector());
            let wanted = vector.map_or(Demand::All, |vector| demands[vector]);
            let mut setting = Setting::read(function, id);
            if let (Some(setting), Demand::Below(length, ratio, user)) = (&mut setting, wanted)
                && (setting.length, setting.vtype.ratio, user) == (Length::Whole, ratio, block)
                && !matches!(length, Length::In(register) if defined_later[register] == block)
                && may_skip_lanes(function, id)
            {
                setting.length = length;
                setting.write(function, id);
            }
            for operand in function.operands_of(id) {
                let Some(value) = operand.as_virt() else { continue };
                let count = |value| function.type_of(value).count();
                let demand = match setting {
                    _ if operand.is_def() => {
                        defined_later[value] = block;
                        continue;
                    }
                    None if inst.opcode == COPY && result.map(count) == Some(count(value)) => {
                        wanted
                    }
                    Some(Setting { length, vtype })
                        if !(looks_ahead(inst.opcode)
                            || vtype.kept.covers(Kept::TAIL)
                                && operand.role.contains(Role::TIED)) =>
                    {
                        Demand::Below(length, vtype.ratio, block)
                    }
                    _ => Demand::All,
                };
                let agrees = demands[value] == Demand::None || demands[value] == demand;
                demands[value] = if agrees { demand } else { Demand::All };
            }
        }
    }
}
