//! The `!prof` attachments of a function's terminators.

use lanewright_ir::InstId;
use lanewright_support::Span;

use super::Decoder;
use crate::bitcode::stream::{BlockHeader, Record};
use crate::bitcode::{Result, metadata};

/// The number of the kind `prof`, which is the same in every module.
const PROFILE: u64 = 2;

impl Decoder<'_> {
    /// A record is an instruction's number and then pairs of a kind and a node. That of the
    /// function itself has only the pairs.
    pub(super) fn branch_weights(
        &mut self,
        header: BlockHeader,
        record: &mut Record,
    ) -> Result<()> {
        let mut block = self.index.enter(header);
        while block.next_record(record)?.is_some() {
            let [inst, pairs @ ..] = record.operands() else { continue };
            let (inst, mut pairs) = (InstId(*inst as u32), pairs.chunks_exact(2));
            let is_branch = self.body.insts.get(inst).is_some_and(|each| each.kind.is_terminator());
            if !is_branch || !pairs.remainder().is_empty() {
                continue;
            }
            let Some(&[_, node]) = pairs.find(|pair| pair[0] == PROFILE) else { continue };
            self.load_own_metadata()?;
            let (own, scratch) = (&self.state.metadata, &mut self.state.metadata_record);
            let values = metadata::branch_weights(self.index, own, node, scratch)?;
            let weight = |&number: &u64| {
                let (value, _) = self.defined(number as usize)?;
                u32::try_from(self.body.view(self.module).int(value)?).ok()
            };
            if let Some(weights) = values.iter().map(weight).collect::<Option<Vec<_>>>() {
                self.body.weighted.push((inst, Span::push(&mut self.body.weights, weights)));
            }
        }
        Ok(())
    }
}
