//! A target's register model as text, for `lanewright targets --registers`.

use std::fmt::Write;

use lanewright_mir::{PhysReg, RegClass, RegisterFile, UnitSet};
use lanewright_regalloc::PressureSets;

/// Such as `0-3 8`.
fn ranges(units: UnitSet) -> String {
    let numbers: Vec<u8> = units.iter().map(|unit| unit.0).collect();
    let runs = numbers.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    runs.collect::<Vec<_>>().join(" ")
}

pub(crate) fn list(file: &RegisterFile) -> String {
    let names = |registers: &[PhysReg]| {
        registers.iter().map(|&each| file.name_of(each)).collect::<Vec<_>>().join(" ")
    };
    let (mut text, sets) = (String::from("registers:\n"), PressureSets::new(file, UnitSet::EMPTY));
    for register in (1..file.registers.len() as u16).map(PhysReg) {
        let (name, units) = (file.name_of(register), file.units(register));
        let _ = write!(text, "  {name:16} units {}", ranges(units));
        if let members @ [_, ..] = file.members_of(register) {
            let _ = write!(text, "; the sequence {}", names(members));
        }
        text += if units.meets(file.reserved) { "; reserved\n" } else { "\n" };
    }
    text += "classes:\n";
    for (info, class) in file.classes.iter().zip((0..).map(RegClass)) {
        let (name, bank) = (file.text(info.name), file.text(file.banks[usize::from(info.bank.0)]));
        let (size, weight, registers) =
            (info.spill_size, sets.weight(class), names(file.registers_of(class)));
        let _ =
            writeln!(text, "  {name:16} bank {bank}; size {size}; weight {weight}; {registers}");
    }
    text += "pressure sets:\n";
    for set in &sets.sets {
        let _ =
            writeln!(text, "  {:16} limit {}; units {}", set.name, set.limit, ranges(set.units));
    }
    text
}
