//! Writes the table of `src/forms.rs`: how each row is related to others.

use std::collections::HashMap;
use std::fmt::Write;

use lanewright_gen::Row;

use crate::spills;
use crate::vector::Relations;

pub fn source(rows: &[Row], relations: &HashMap<String, Relations>) -> String {
    let indices: HashMap<&str, usize> = rows.iter().map(|row| &row.name[..]).zip(0..).collect();
    // No derived row is the first, so zero can stand for none.
    let mut families: HashMap<&str, [usize; 3]> = HashMap::new();
    for (name, each) in relations {
        if let Some(width) = each.width {
            families.entry(&each.stem).or_default()[width] = indices[&name[..]];
        }
    }
    let (unrelated, mut feature_sets, mut entries) = (Relations::default(), vec![], String::new());
    for (row, mut folds) in rows.iter().zip(spills::folds(rows)) {
        folds.resize(2, (0, 0, 0));
        let own = relations.get(&row.name).unwrap_or(&unrelated);
        let twins = families.get(&own.stem[..]).copied().unwrap_or_default();
        let masked =
            own.masked.as_ref().map_or([0; 2], |m| [&m[0], &m[1]].map(|n| indices[&n[..]]));
        let rounded = own.rounded.as_ref().map_or(0, |name| indices[&name[..]]);
        let (load, position, bytes, aligned) = own.load.as_ref().map_or((0, 0, 0, false), |name| {
            let (index, memory) = (indices[&name[..]], &relations[name]);
            let address = rows[index].operands.iter().find(|operand| operand.kind == "mem");
            (index, address.expect("a load has an address").index, memory.bytes, memory.aligned)
        });
        if !feature_sets.contains(&row.features) {
            feature_sets.push(row.features);
        }
        let features = feature_sets.iter().take_while(|&&set| set != row.features).count();
        let _ = writeln!(
            entries,
            "Forms {{ twins: {twins:?}, masked: {masked:?}, rounded: {rounded}, load: {load}, position: {position}, \
             bytes: {bytes}, aligned: {aligned}, features: {features}, folds: {folds:?} }},"
        );
    }
    format!(
        "static FORMS: &[Forms] = &[{entries}];\nstatic FEATURE_SETS: &[u128] = &{feature_sets:?};\n"
    )
}
