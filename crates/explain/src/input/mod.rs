//! The columns that come before any pass: the source, and LLVM IR.

mod constants;
mod printed;
mod source;
mod written;

use lanewright_ir::debug::Metadata;
use lanewright_ir::{BlockId, InstId, View};
use lanewright_support::IdVec;

use crate::column::{Column, Language, Row};

pub struct Input<'a> {
    pub ir: View<'a>,
    /// The whole module, unless it is bitcode.
    pub text: Option<&'a [u8]>,
    pub metadata: Option<&'a dyn Metadata>,
}

/// Where things are among the rows of LLVM IR. The first row is the function's header.
#[derive(Default)]
pub(crate) struct IrRows {
    pub insts: IdVec<InstId, u32>,
    pub labels: IdVec<BlockId, Option<u32>>,
}

impl Input<'_> {
    pub(crate) fn columns(&self) -> (Vec<Column>, IrRows) {
        let (mut rows, places): (Vec<Row>, IrRows) = match self.text {
            Some(text) => written::rows(self.ir, text),
            None => printed::rows(self.ir),
        };
        let source = self.metadata.and_then(|it| source::column(self.ir, it, &mut rows, &places));
        (source.into_iter().chain([Column::new("LLVM IR", Language::Ir, rows)]).collect(), places)
    }
}
