//! Watches one function go through the passes, and keeps a column for each that changes it.

use lanewright_ir as ir;
use lanewright_isel::legalize::Legality;
use lanewright_mir::text::Printer;
use lanewright_mir::{Function, InstId, Location, Machine, Note, Stage};
use rustc_hash::FxHashMap;

use crate::allocation::{self, Allocation};
use crate::column::{Column, Language, Row};
use crate::grouping::grouped;
use crate::input::IrRows;
use crate::legalization::{self, Illegal, Rewrites};
use crate::lineage::{Change, Parents, Tags, tagged};
use crate::snapshot::Snapshot;
use crate::{Code, Detail, Encoding, Input, assembly, graph};

pub struct Recorder<'a> {
    machine: &'static Machine,
    printer: &'a Printer<'a>,
    /// The lines of the target's `SELECTION_RULES`.
    rules: Vec<&'static str>,
    detail: Detail,
    /// What the last column shows, unless that is LLVM IR.
    last: Option<Snapshot>,
    ir_rows: IrRows,
    tags: Option<Tags>,
    known_remarks: usize,
    /// Each pass so far, with the first instruction that it did not make.
    makers: Vec<(&'static str, InstId)>,
}

impl<'a> Recorder<'a> {
    /// `input` is `None` if `function` was read as machine IR.
    pub fn new(
        machine: &'static Machine,
        rules: &'static str,
        printer: &'a Printer<'a>,
        input: Option<Input>,
        function: &Function,
    ) -> Self {
        let (columns, ir_rows, last) = match input.map(|input| input.columns()) {
            Some((columns, ir_rows)) => (columns, ir_rows, None),
            None => {
                let (first, rows) = Snapshot::take(function, machine, printer);
                let column = Column::new("machine IR", Language::Machine, rows);
                (vec![column], IrRows::default(), Some(first))
            }
        };
        let makers = last.iter().map(|it| ("the input", it.function.insts.next_id())).collect();
        let (rules, detail) = (rules.lines().collect(), Detail { columns, ..Detail::default() });
        Self {
            machine,
            printer,
            rules,
            detail,
            last,
            ir_rows,
            tags: None,
            known_remarks: 0,
            makers,
        }
    }

    /// Readies `function` for a pass. Until [`after`](Self::after), its locations are not its own.
    pub fn before(&mut self, function: &mut Function) {
        function.notes = Some(Vec::new());
        self.tags = self.last.is_some().then(|| Tags::put_on(function));
    }

    /// Takes in what `pass` has done. `allocation` is for the one that allocates registers.
    pub fn after(
        &mut self,
        function: &mut Function,
        pass: &'static str,
        legality: &Legality,
        allocation: Option<Allocation>,
    ) {
        let notes = function.notes.take().unwrap_or_default();
        let remarks = function.remarks[self.known_remarks..].to_vec();
        let parents = self.tags.take().map(|tags| tags.take_off(function, self.known_remarks));
        self.known_remarks = function.remarks.len();
        self.makers.push((pass, function.insts.next_id()));

        let (after, mut rows) = Snapshot::take(function, self.machine, self.printer);
        let column = self.detail.columns.len() - 1;
        self.note_remarks(remarks);
        let mut old_rows = std::mem::take(&mut self.detail.columns[column].rows);
        let is_idle = notes.is_empty()
            && allocation.is_none()
            && old_rows.iter().map(|row| &row.text).eq(rows.iter().map(|row| &row.text));
        match self.last.take().zip(parents) {
            None => self.link_to_ir(&after, &mut rows),
            Some(_) if is_idle => self.detail.columns[column].idle.push(pass),
            Some((ref before, parents)) => {
                let mut change =
                    Change { before, after: &after, old_rows: &mut old_rows, new_rows: &mut rows };
                if let Some(allocation) = &allocation {
                    let file = &self.machine.registers;
                    let chart = allocation::chart(&mut change, &parents, allocation, file, column);
                    self.detail.chart = Some(chart);
                    self.detail.graph = graph::json(&after, column + 1);
                }
                if (before.function.stage, function.stage) == (Stage::Generic, Stage::Legal) {
                    self.detail.types = legalization::types(before, column, legality);
                    self.note_rewrites(&mut change, &parents, &notes);
                }
                change.link(&parents);
                self.note_settings(&mut change, &notes);
                if (before.function.stage, function.stage) == (Stage::Banked, Stage::Selected) {
                    self.note_authors(&mut change, &notes);
                }
            }
        }
        self.detail.columns[column].rows = old_rows;
        if !is_idle {
            self.detail.columns.push(Column::new(pass, Language::Machine, rows));
        }
        self.last = Some(after);
    }

    pub fn finish(mut self, text: Code, encoding: &Encoding) -> Detail {
        let last = self.last.expect("there is machine IR to emit");
        let rows = assembly::rows(&last, text, encoding);
        self.detail.columns.push(Column::new("assembly", Language::Assembly, rows));
        self.detail
    }

    /// The translator's locations number the instructions of LLVM IR.
    fn ir_row(&self, location: Location) -> Option<u32> {
        self.ir_rows.insts.get(ir::InstId(location.0.checked_sub(1)?)).copied()
    }

    fn link_to_ir(&self, translated: &Snapshot, rows: &mut [Row]) {
        let function = &translated.function;
        for &block in &function.layout {
            let label = self.ir_rows.labels.get(ir::BlockId(block.0)).copied().flatten();
            let first = translated.row_of_block(block).expect("it is laid out") as usize;
            rows[first].from.extend(label);
            for (row, &inst) in rows[first + 1..].iter_mut().zip(&function.block(block).insts) {
                // What has no location in the entry takes the arguments, which the header declares.
                let header = (block == function.layout[0]).then_some(0);
                row.from.extend(self.ir_row(function.insts[inst].location).or(header));
            }
        }
    }

    fn note_remarks(&mut self, remarks: Vec<(Location, String)>) {
        let column = self.detail.columns.len() - 1;
        for (location, text) in remarks {
            let row = match &self.last {
                Some(last) => tagged(location).and_then(|inst| last.row_of(inst)),
                None => self.ir_row(location),
            };
            if let Some(row) = row {
                self.detail.columns[column].rows[row as usize].fate.push(format!("{text}."));
            }
            self.detail.remarks.push((text, row.map(|row| (column, row))));
        }
    }

    fn note_rewrites(&mut self, change: &mut Change, parents: &Parents, notes: &[(InstId, Note)]) {
        let rewrites = Rewrites { function: &change.after.function, machine: self.machine };
        let steps = notes.iter().filter_map(|(inst, note)| match note {
            Note::Rewritten(made) => Some((parents[*inst]?, rewrites.step(*inst, made.clone()))),
            _ => None,
        });
        let (column, mut all) = (self.detail.columns.len() - 1, Vec::new());
        for (original, steps) in grouped(steps) {
            let Some(row) = change.before.row_of(original) else { continue };
            let steps = legalization::without_repeats(steps);
            change.old_rows[row as usize].fate.extend_from_slice(&steps);
            let input = Rewrites { function: &change.before.function, machine: self.machine };
            all.push(((input.subject(original), steps), (column, row)));
        }
        let entry = |((subject, steps), places)| Illegal { subject, steps, places };
        self.detail.operations = grouped(all).into_iter().map(entry).collect();
    }

    /// Says why each setting of the vector unit is there.
    fn note_settings(&mut self, change: &mut Change, notes: &[(InstId, Note)]) {
        let column = self.detail.columns.len();
        for (inst, note) in notes {
            if let Note::Configures(reason) = note
                && let Some(row) = change.after.row_of(*inst)
            {
                change.new_rows[row as usize].notes.push(reason.clone());
                self.detail.settings.push((reason.clone(), (column, row)));
            }
        }
    }

    /// Says which rule selected each instruction.
    fn note_authors(&self, change: &mut Change, notes: &[(InstId, Note)]) {
        let function = &change.after.function;
        let (mut authors, mut replaced) = (FxHashMap::default(), FxHashMap::default());
        for (inst, note) in notes {
            let text = match note {
                Note::Rule(number) => {
                    let (place, rule) =
                        self.rules[usize::from(*number)].split_once(' ').unwrap_or_default();
                    format!("Selected by {place}: {rule}")
                }
                Note::Pattern(at) => format!("Selected by {}:{}", at.file(), at.line()),
                Note::Replaces(old) => match authors.get(old) {
                    Some(author) => String::clone(author),
                    None => {
                        replaced.insert(*inst, *old);
                        continue;
                    }
                },
                Note::Configures(_) | Note::Rewritten(_) => continue,
            };
            authors.entry(*inst).or_insert(text);
        }
        for &inst in &change.after.insts {
            let text = match authors.get(&inst) {
                Some(author) => author.clone(),
                None if self.machine.info(function.insts[inst].opcode).is_none() => {
                    "Needs no rule: it is the same on every target.".into()
                }
                None => {
                    let original = replaced.get(&inst).unwrap_or(&inst);
                    let maker = self.makers[self.makers.partition_point(|it| it.1 <= *original)].0;
                    format!(
                        "Needs no rule: it has been the target's own instruction since {maker}."
                    )
                }
            };
            change.new_rows[change.after.row_of(inst).expect("it is listed") as usize]
                .notes
                .push(text);
        }
    }
}
