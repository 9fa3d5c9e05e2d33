//! Copies into a unit the entries, ranges and locations that the workers made for its functions.

use gimli::constants::*;
use lanewright_emit::Table;
use lanewright_ir::debug::NodeId;

use super::{Functions, ROOT, Unit};
use crate::forest::{EntryId, Value};
use crate::function::{Description, Descriptions};
use crate::{Section, Sections, lists};

impl Unit<'_> {
    pub(super) fn add_functions(&mut self, functions: &Functions, sections: &mut Sections) {
        if functions.is_empty() {
            return;
        }
        let headers = [Section::Ranges, Section::Locations]
            .map(|it| lists::begin(self.context, &mut sections[it]));
        self.forest.add(DW_AT_low_pc, Value::Unsigned(0));
        self.forest.add(DW_AT_ranges, Value::Ranges(sections[Section::Ranges].end().bytes));
        lists::whole_functions(self.context, functions, &mut sections[Section::Ranges]);
        for &(worker, function) in functions {
            self.add_function(worker, function, sections);
        }
        for (section, start) in [Section::Ranges, Section::Locations].into_iter().zip(headers) {
            lists::end(self.context, &mut sections[section], start);
        }
    }

    /// Copies its entries. If it is inlined too, they refer to the abstract ones instead of saying
    /// the same again.
    fn add_function(
        &mut self,
        worker: &Descriptions,
        function: &Description,
        sections: &mut Sections,
    ) {
        let mut append = |section: Section, table: &Table, part: [lanewright_emit::TableEnd; 2]| {
            let shift = sections[section].end().bytes.wrapping_sub(part[0].bytes);
            sections[section].append(table, part);
            shift
        };
        let ranges = append(Section::Ranges, &worker.ranges, function.ranges);
        let locations = append(Section::Locations, &worker.locations, function.locations);
        let (source, first) = (&worker.forest, self.forest.entries.next_id());
        let entries = function.entries.of(source.entries.values());
        let is_inlined = self.inlined.contains(&entries[0].node);
        self.parents.push((first, ROOT));
        for entry in entries {
            let is_inheritable = entry.node != NodeId::NULL;
            let parent = entry
                .parent
                .some()
                .map_or(ROOT, |it| EntryId(it.0 - function.entries.start + first.0));
            let id = self.forest.open(entry.tag, parent, entry.node);
            let mut attributes = entry.attributes.of(&source.attributes);
            if is_inlined && is_inheritable {
                self.forest.add(DW_AT_abstract_origin, Value::Abstract(entry.node));
                attributes = &attributes[entry.inheritable.into()..];
            }
            // The length of an array may be in a variable that the compiler made up.
            let is_scope = [DW_TAG_subprogram, DW_TAG_lexical_block].contains(&entry.tag);
            let is_hidden = || {
                entry.attributes.of(&source.attributes).iter().any(|it| it.0 == DW_AT_artificial)
            };
            if is_inheritable && (is_scope || is_hidden()) {
                self.concrete.insert(entry.node, id);
            }
            for &(name, value) in attributes {
                let mut copy = |block| {
                    self.forest.block(|it| it.append(&source.block_bytes, source.blocks[block]))
                };
                let value = match value {
                    Value::Expression(block) => Value::Expression(copy(block)),
                    Value::Bytes(block) => Value::Bytes(copy(block)),
                    Value::Ranges(offset) => Value::Ranges(offset.wrapping_add(ranges)),
                    Value::Locations(offset) => Value::Locations(offset.wrapping_add(locations)),
                    other => other,
                };
                self.forest.add(name, value);
            }
        }
    }
}
