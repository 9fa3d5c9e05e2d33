//! How the time of `-O2` grows with the size of one function, under each allocator.

use super::best_costs;
use crate::allocators::NAMES;
use crate::backend::Backend;
use crate::options::Options;
use crate::shapes::SHAPES;
use crate::target::Level::O2;
use crate::{Result, cache};
use std::fs;

/// The sizes, in multiples of a shape's usual one. The smaller is large enough to hide start-up.
const SIZES: [usize; 2] = [10, 100];

pub fn run(options: &Options, backend: &Backend) -> Result<bool> {
    let work = cache::root().join(format!("work/scaling-{}", std::process::id()));
    fs::create_dir_all(&work)?;
    println!("The time for ten times the size, over that for the size.\n");
    println!("| shape | size | {} |\n|---|--:|{}", NAMES.join(" | "), "--:|".repeat(NAMES.len()));
    for shape in SHAPES.iter().filter(|shape| options.selects(shape.name)) {
        let inputs = SIZES.map(|size| work.join(format!("{size}.ll")));
        for (input, size) in inputs.iter().zip(SIZES) {
            fs::write(input, (shape.module)(size * shape.usual))?;
        }
        let mut cells = Vec::new();
        for name in NAMES {
            let flags =
                [format!("-regalloc={name}"), format!("-mtriple={}", options.target.triple)];
            let command = |input| backend.command(O2, 1, input, &work.join("out.o")).args(&flags);
            let costs = best_costs(&[command(&inputs[0]), command(&inputs[1])], options.runs)?;
            cells.push(format!("{:.1}", costs[1].milliseconds / costs[0].milliseconds));
        }
        println!("| {} | {} | {} |", shape.name, SIZES[0] * shape.usual, cells.join(" | "));
    }
    fs::remove_dir_all(work)?;
    Ok(true)
}
