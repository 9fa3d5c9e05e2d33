//! What the recorder finds out, for the page and the summary to show.

use serde_json::Value;

use crate::Trial;
use crate::allocation::Chart;
use crate::column::{Column, Place};
use crate::legalization::Illegal;

/// All that is known of one function.
#[derive(Default)]
pub struct Detail {
    pub(crate) columns: Vec<Column>,
    pub(crate) types: Vec<Illegal>,
    pub(crate) operations: Vec<Illegal>,
    /// What passes remarked on, which is mostly what they scalarized.
    pub(crate) remarks: Vec<(String, Option<Place>)>,
    /// The instructions that configure the vector unit, each with its reason.
    pub(crate) settings: Vec<(String, Place)>,
    pub(crate) graph: Value,
    pub(crate) chart: Option<Chart>,
    pub trials: Vec<Trial>,
}
