//! The control-flow graph of a function that has just been allocated.

use lanewright_mir::flow::Loops;
use serde_json::{Value, json};

use crate::snapshot::Snapshot;

/// The blocks in an order in which each loop is one run. They name each other by position.
pub(crate) fn json(allocated: &Snapshot, column: usize) -> Value {
    let (function, loops) = (&allocated.function, Loops::new(&allocated.function));
    let blocks = loops.order.iter().map(|&id| {
        let (block, place) = (function.block(id), loops.blocks[id]);
        let successors = block.successors.iter().map(|&next| loops.blocks[next].position);
        json!({
            "id": id.0,
            "row": allocated.row_of_block(id),
            "size": block.insts.len(),
            "frequency": place.frequency,
            "depth": place.depth,
            "cold": place.is_cold,
            "successors": successors.collect::<Value>(),
            "loop": (place.head == id).then(|| json!({ "end": place.loop_end, "trips": place.trips })),
        })
    });
    json!({ "column": column, "blocks": blocks.collect::<Value>() })
}
