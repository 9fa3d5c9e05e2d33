//! Finds the forms of integer instructions that take an operand from a spill slot.
//!
//! Two rows are such forms of each other if they are written alike and their operands differ only
//! in that a register, or a tied pair, is an address.

use std::collections::HashMap;

use lanewright_gen::{Row, SyntaxPiece};

/// The index of the row that has an address at a position, and the bytes that it accesses. The
/// form at position 0 of a row with a tied result both loads and stores.
pub type Fold = (usize, usize, u32);

type Signature = (String, Vec<String>, bool);

fn signature(row: &Row) -> Signature {
    let text = |piece: &SyntaxPiece| match piece {
        SyntaxPiece::Text(text) => text.clone(),
        SyntaxPiece::Operand(_) => String::new(),
    };
    let kinds = row.operands.iter().map(|operand| operand.kind.clone());
    (row.syntax.iter().map(text).collect(), kinds.collect(), row.has("stores"))
}

/// At most two for each row.
pub fn folds(rows: &[Row]) -> Vec<Vec<Fold>> {
    let loads = rows.iter().enumerate().filter(|(_, row)| row.has("loads"));
    let loads: HashMap<Signature, usize> = loads.map(|(at, row)| (signature(row), at)).collect();
    let of_row = |row: &Row| {
        // In memory, the number of a bit may lie beyond the operand.
        let is_plain = !["loads", "stores", "terminator"].iter().any(|effect| row.has(effect))
            && !row.name.starts_with("bt");
        let operands = row.operands.iter().enumerate().filter(|_| is_plain);
        let folds = operands.filter_map(|(position, operand)| {
            let bits: u32 = operand.kind.strip_prefix("gr")?.parse().ok()?;
            let (text, mut kinds, _) = signature(row);
            let updates =
                position == 0 && operand.tied && row.operands[1].tied && !row.operands[1].def;
            if updates {
                kinds.remove(0);
            } else if operand.def || operand.tied || operand.fixed.is_some() {
                return None;
            }
            kinds[position] = "mem".into();
            Some((*loads.get(&(text, kinds, updates))?, position, bits / 8))
        });
        folds.take(2).collect()
    };
    let is_integer = |row: &Row| !row.operands.iter().any(|each| each.kind.starts_with(['v', 'f']));
    rows.iter().map(|row| if is_integer(row) { of_row(row) } else { Vec::new() }).collect()
}
