//! The machine verifier: what every pass may assume of a function at its [`Stage`].
//!
//! Each part relies on those before it, and the first trusts nothing, so no function makes the
//! verifier panic. Only instructions in the layout, and floating ones that they use, are looked at.

mod edges;
mod generic;
mod operands;
mod target;
mod values;

use std::fmt;

use lanewright_support::IdVec;

use crate::opcode::{COPY, G_PHI, INVOKE, PHI};
use crate::{BlockId, Effects, Function, InstId, Machine, Module, Stage};

/// A broken invariant, and where it is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VerifyError {
    pub block: Option<BlockId>,
    pub inst: Option<InstId>,
    /// The block's number in printed text.
    position: Option<u32>,
    pub message: String,
}

impl fmt::Display for VerifyError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)?;
        self.position.map_or(Ok(()), |position| write!(f, " (in bb.{position})"))
    }
}

impl std::error::Error for VerifyError {}

type Result<T = ()> = std::result::Result<T, VerifyError>;

/// What is wrong, as the rest of a sentence about an instruction or a block.
type Complaint<T = ()> = std::result::Result<T, std::borrow::Cow<'static, str>>;

fn require(condition: bool, complaint: &'static str) -> Complaint {
    if condition { Ok(()) } else { Err(complaint.into()) }
}

struct Verifier<'a> {
    function: &'a Function,
    module: &'a Module<'a>,
    machine: &'a Machine,
    /// The position of each block in the layout.
    positions: IdVec<BlockId, Option<u32>>,
    /// The block of each instruction that is in one, and its index there.
    places: IdVec<InstId, Option<(BlockId, u32)>>,
}

/// Checks `function`, which belongs to `module`.
pub fn verify(function: &Function, module: &Module, machine: &Machine) -> Result {
    let (positions, places) = (IdVec::default(), IdVec::default());
    let mut verifier = Verifier { function, module, machine, positions, places };
    verifier.check_layout()?;
    let insts = verifier.find_instructions()?;
    for &inst in &insts {
        verifier.at_inst(inst, verifier.check_instruction(inst))?;
    }
    verifier.check_edges()?;
    for &block in &function.layout {
        verifier.check_flags(block)?;
    }
    verifier.check_values(&insts)
}

impl Verifier<'_> {
    fn error(&self, block: Option<BlockId>, inst: Option<InstId>, message: String) -> VerifyError {
        let position = block.and_then(|block| self.positions[block]);
        VerifyError { block, inst, position, message }
    }

    fn at_block(&self, block: BlockId, outcome: Complaint) -> Result {
        outcome.map_err(|complaint| self.error(Some(block), None, format!("the block {complaint}")))
    }

    fn at_inst(&self, inst: InstId, outcome: Complaint) -> Result {
        outcome.map_err(|complaint| {
            let known = self.is_known(self.function.insts[inst].opcode);
            let name = if known {
                self.machine.name_of(self.function.insts[inst].opcode)
            } else {
                "an instruction"
            };
            let block = self.places[inst].map(|(block, _)| block);
            self.error(block, Some(inst), format!("{name} {complaint}"))
        })
    }

    fn is_placed(&self, block: BlockId) -> bool {
        self.positions.get(block).is_some_and(Option::is_some)
    }

    fn effects(&self, inst: InstId) -> Effects {
        self.machine.effects(self.function.insts[inst].opcode)
    }

    fn is_phi(&self, inst: InstId) -> bool {
        matches!(self.function.insts[inst].opcode, PHI | G_PHI)
    }

    fn check_layout(&mut self) -> Result {
        let function = self.function;
        let whole = |this: &Self, message: &str| Err(this.error(None, None, message.into()));
        if self.module.globals.get(function.global).is_none() {
            return whole(self, "the function is not one of the module's");
        } else if function.layout.is_empty() {
            return whole(self, "the function has no block");
        } else if function.frame.probe_interval == Some(0) {
            return whole(self, "the interval between stack probes is zero");
        }
        self.positions.reset(function.block_count(), None);
        self.places.reset(function.insts.len(), None);
        for (position, &block) in (0..).zip(&function.layout) {
            if self.positions.get_mut(block).is_none_or(|known| known.replace(position).is_some()) {
                return whole(self, "the layout repeats a block or has one that does not exist");
            }
            for (index, &inst) in (0..).zip(&function.block(block).insts) {
                let place = self.places.get_mut(inst);
                let is_new = place.is_some_and(|place| place.replace((block, index)).is_none());
                let complaint = "has an instruction that is elsewhere too or does not exist";
                self.at_block(block, require(is_new, complaint))?;
            }
        }
        Ok(())
    }

    /// The instructions of the layout and then the floating ones, with all their ids in range.
    fn find_instructions(&self) -> Result<Vec<InstId>> {
        let function = self.function;
        let placed = function.layout.iter().flat_map(|&block| &function.block(block).insts);
        let mut insts: Vec<InstId> = placed.copied().collect();
        let mut found = vec![false; function.insts.len()];
        let mut next = 0;
        while let Some(&inst) = insts.get(next) {
            next += 1;
            self.at_inst(inst, self.check_ids(inst))?;
            for register in function.operands_of(inst).iter().filter_map(|each| each.as_use()) {
                let info = function.registers[register];
                if info.floats
                    && self.places[info.def].is_none()
                    && !std::mem::replace(&mut found[info.def.index()], true)
                {
                    insts.push(info.def);
                }
            }
        }
        Ok(insts)
    }

    fn check_instruction(&self, id: InstId) -> Complaint {
        let (opcode, stage) = (self.function.insts[id].opcode, self.function.stage);
        require(stage < Stage::Selected || !opcode.is_generic(), "remains after selection")?;
        require(stage < Stage::Allocated || opcode != PHI, "remains after allocation")?;
        require(stage < Stage::Final || !matches!(opcode, COPY | INVOKE), "remains in final code")?;
        self.check_operands(id)?;
        match self.machine.info(opcode) {
            Some(info) => self.check_row(id, info),
            None => self.check_shared(id),
        }
    }
}
