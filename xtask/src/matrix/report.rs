//! Judges what the driver prints, and describes the faults in it.
//!
//! The driver reports every output whose bytes are not the expected ones. That is no fault where
//! they differ only in padding, in open lanes or in the choice of a NaN.

use super::function::{Function, list};
use super::types::{Bits, Element, unpack};
use crate::Result;

const QUOTED_LINES: usize = 30;
const QUOTED_COLUMNS: usize = 240;

/// The first fault of each function.
pub fn faults(functions: &[&Function], output: &str) -> Result<Vec<Option<String>>> {
    let lines = output.strip_suffix("end\n").ok_or("the driver stopped before its end")?;
    let mut faults = vec![None; functions.len()];
    for line in lines.lines() {
        let [index, trial, event, number, bytes] = line.split(' ').collect::<Vec<_>>()[..] else {
            return Err(format!("the driver printed: {line}").into());
        };
        let (index, trial, number): (usize, _, _) =
            (index.parse()?, trial.parse()?, number.parse()?);
        if faults[index].is_some() {
            continue;
        }
        let function = functions[index];
        let fault = match event {
            "signal" => Some(format!("killed by signal {number}")),
            "stray" => Some(format!("wrote outside %buffer{number}")),
            _ => {
                let byte = |at| u8::from_str_radix(&bytes[at..at + 2], 16);
                let bytes: Result<Vec<_>, _> = (0..bytes.len()).step_by(2).map(byte).collect();
                difference(function, trial, number, &bytes?)
            }
        };
        faults[index] = fault.map(|fault| inputs(function, trial) + &fault);
    }
    Ok(faults)
}

fn difference(function: &Function, trial: usize, buffer: usize, bytes: &[u8]) -> Option<String> {
    let after = function.buffers[buffer].after.as_ref().expect("only outputs are compared");
    let (ty, expected) = (after.ty, after.trial(trial));
    let actual = unpack(bytes, ty.width(), ty.count());
    let is_nan =
        |lane| matches!(ty.element, Element::Float(format) if format.decode(lane).is_nan());
    // Bochs rounds a tie away from zero when it converts to half.
    let may_round_up = function.runs_on_bochs && function.rounds_to_half;
    let is_right = |lane: usize| {
        expected[lane] == actual[lane]
            || (is_nan(&expected[lane]) && is_nan(&actual[lane]))
            || (may_round_up && actual[lane] == &expected[lane] | Bits::from(1u8))
            || function.flushed(ty.element, &expected[lane]).as_ref() == Some(&actual[lane])
            || after.open.contains(&(trial * ty.count() + lane))
    };
    let wrong: Vec<_> = (0..ty.count()).filter(|&lane| !is_right(lane)).collect();
    (!wrong.is_empty()).then(|| {
        let [expected, actual] = [expected, &actual].map(hex);
        format!(
            "expected  {expected}\nactual    {actual}\nin %buffer{buffer}, lanes {}",
            list(wrong)
        )
    })
}

fn inputs(function: &Function, trial: usize) -> String {
    let mut text = String::new();
    for (index, buffer) in function.buffers.iter().enumerate() {
        if buffer.after.is_none() {
            let ty = buffer.ty;
            let lanes = unpack(&buffer.before[trial * ty.bytes()..], ty.width(), ty.count());
            text += &format!("%buffer{index}  {}\n", hex(&lanes));
        }
    }
    text
}

fn hex(lanes: &[Bits]) -> String {
    lanes.iter().map(|lane| format!("{lane:x}")).collect::<Vec<_>>().join(" ")
}

/// The start of a function's text, without the lines that only find its buffers.
pub fn abridged(text: &str) -> String {
    let is_telling =
        |line: &&str| !line.contains("ptr %buffers, i32") && !line.starts_with("  %buffer");
    let cut = |line: &str| line.chars().take(QUOTED_COLUMNS).collect::<String>();
    text.lines().filter(is_telling).take(QUOTED_LINES).map(cut).collect::<Vec<_>>().join("\n")
}
