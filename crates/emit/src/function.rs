//! Turns one finished function into a blob. Blocks go out in layout order, exactly as they are.

use lanewright_mc::unwind::{Compactor, FrameAddress, Row};
use lanewright_mc::{Fixup, Label, Name};
use lanewright_mir::{
    Function, FunctionFlags, GlobalId, InstId, Module, Opcode, Operand, Stage, opcode,
};
use lanewright_support::Span;

use crate::blob::{Blob, HandlerTable, Reference, names};
use crate::handlers::{Handlers, Types};
use crate::{Blobs, Code, Emission, FileType, Listing, inline};

/// One worker's emitter. It allocates only when one of its vectors grows.
pub struct Emitter<'a> {
    target: &'a dyn Emission,
    module: &'a Module<'a>,
    file_type: FileType,
    blobs: Blobs,
    code: Code,
    compactor: Compactor,
    rows: Vec<(Label, Row)>,
    handlers: Handlers<Label>,
    /// If wanted, where each instruction of the last function starts and where the last one ends:
    /// in its code, or if it `is_text` in all of the worker's.
    positions: Option<Vec<u32>>,
    is_text: bool,
}

impl<'a> Emitter<'a> {
    pub fn new(target: &'a dyn Emission, module: &'a Module<'a>, file_type: FileType) -> Self {
        Self {
            target,
            module,
            file_type,
            blobs: Blobs::default(),
            code: Code::default(),
            compactor: Compactor::default(),
            rows: Vec::new(),
            handlers: Handlers::default(),
            positions: None,
            is_text: false,
        }
    }

    /// Whether [`offsets`](Self::offsets) and [`add_marks`](Self::add_marks) are to work.
    pub fn with_positions(self, wanted: bool) -> Self {
        Self { positions: wanted.then(Vec::new), ..self }
    }

    /// The offset of each instruction of the last function and then its size, unless it is text.
    pub fn offsets(&self) -> Option<&[u32]> {
        self.positions.as_deref().filter(|_| !self.is_text)
    }

    /// The bytes or the text of the last function, with where each instruction starts in that and
    /// where the last one ends. The positions take no account of marks.
    pub fn last_code(&self) -> Option<(&[u8], Vec<u32>)> {
        let (positions, blob) = self.positions.as_ref().zip(self.blobs.functions.last())?;
        let start = if self.is_text { blob.code.start as u32 } else { 0 };
        let positions = positions.iter().map(|position| position.wrapping_sub(start));
        Some((&self.blobs.code[blob.code.clone()], positions.collect()))
    }

    /// The offsets of the fields that the last function leaves to the merge or the linker.
    pub fn last_fixups(&self) -> impl Iterator<Item = u32> {
        let blob = self.blobs.functions.last();
        blob.into_iter().flat_map(|blob| blob.fixups.of(&self.blobs.fixups)).map(|it| it.offset)
    }

    /// Puts labels before the instructions at these positions in the text of the last function.
    pub fn add_marks(&mut self, mut marks: Vec<u32>) {
        let (Some(positions), Some(blob)) = (&self.positions, self.blobs.functions.last_mut())
        else {
            return;
        };
        if marks.is_empty() {
            return;
        }
        marks.sort_unstable();
        marks.dedup();
        let (out, mut done) = (&mut self.blobs.code, 0);
        let text = out.split_off(blob.code.start);
        for position in marks {
            let end = positions[position as usize].wrapping_sub(blob.code.start as u32) as usize;
            out.extend_from_slice(&text[std::mem::replace(&mut done, end)..end]);
            names::mark(blob.global, position).print(out);
            out.extend(b":\n");
        }
        out.extend_from_slice(&text[done..]);
        blob.code.end = out.len();
    }

    pub fn emit(&mut self, function: &Function) {
        debug_assert_eq!(function.stage, Stage::Final);
        let blobs = &mut self.blobs;
        let (code, fixups, labels) = (blobs.code.len(), blobs.fixups.len(), blobs.labels.len());
        blobs.recorder.start(function);
        blobs.features = blobs.features.with(function.features);
        blobs.has_trampolines |= function.flags.contains(FunctionFlags::WRITES_TRAMPOLINE);
        self.compactor.reset(&self.target.format().unwind);
        let statements = inline::statements(function);
        self.positions.iter_mut().for_each(Vec::clear);
        self.is_text = self.file_type != FileType::Object || statements > 0;
        let (unwind, handlers) = match self.file_type {
            FileType::Object if statements == 0 => {
                let unwind = self.encode(function);
                (unwind, function.personality.map(|it| self.encode_handlers(function, it, unwind)))
            }
            _ => (None, self.print(function, statements)),
        };
        let blobs = &mut self.blobs;
        let in_code = handlers.map_or(blobs.fixups.len(), |table| table.fixups.start as usize);
        blobs.functions.push(Blob {
            global: function.global,
            features: function.features,
            has_assembly: statements > 0,
            has_variant_convention: self.target.has_variant_convention(function),
            code: code..blobs.code.len(),
            references: blobs.recorder.current(),
            fixups: Span::since(fixups, &blobs.fixups[..in_code]),
            labels: Span::since(labels, &blobs.labels),
            unwind,
            handlers,
        });
    }

    pub fn finish(self) -> Blobs {
        self.blobs
    }

    /// Returns the function's unwind rows, if it has a table.
    fn encode(&mut self, function: &Function) -> Option<Span> {
        let Self { target, blobs, code, compactor, rows, handlers, positions, .. } = self;
        let has_handlers = function.personality.inspect(|_| handlers.start(function)).is_some();
        code.reset(function.block_count());
        rows.clear();
        let first_label = blobs.labels.len();
        for &id in &function.layout {
            let block = function.block(id);
            code.bind(Label(id.0));
            blobs.labels.extend(block.label.map(|label| (label, id.0)));
            for &inst in &block.insts {
                let (opcode, operands) = (function.insts[inst].opcode, function.operands_of(inst));
                if let Some(positions) = positions {
                    positions.push(code.here().0);
                }
                if opcode.0 >= Opcode::FIRST_TARGET {
                    target.encode(function, opcode, operands, code);
                } else if let Some(row) = unwind_row(*target, function, opcode, operands) {
                    rows.extend(compactor.compact(row).map(|row| (code.here(), row)));
                }
                if has_handlers {
                    handlers.note(function, target.machine(), inst, || code.here());
                }
            }
        }
        if ends_with_a_label(function) {
            target.encode(function, target.trap(), &[], code);
        }
        positions.iter_mut().for_each(|positions| positions.push(code.here().0));
        code.finish(*target, &mut blobs.code);
        positions.iter_mut().flatten().for_each(|label| *label = code.offset_of(Label(*label)));

        let recorder = &mut blobs.recorder;
        let first_target = recorder.jump_targets.len();
        blobs.fixups.extend(code.fixups().map(|Fixup { offset, kind, symbol, addend }| Fixup {
            offset,
            kind,
            symbol: recorder.refer(function, symbol, offset),
            addend,
        }));
        let labelled = blobs.labels[first_label..].iter_mut().map(|(_, block)| block);
        for block in labelled.chain(&mut recorder.jump_targets[first_target..]) {
            *block = code.offset_of(Label(*block));
        }
        recorder
            .references
            .extend(code.marks().map(|(name, offset)| Reference::Mark(name, offset)));
        if target.exception_index().is_some() {
            let start = recorder.data.len();
            target.index_entry(function, &mut recorder.data);
            return Some(Span::since(start, &recorder.data));
        }
        function.flags.contains(FunctionFlags::UNWIND_TABLE).then(|| {
            let (start, mut previous) = (recorder.data.len(), 0);
            for &(label, row) in rows.iter() {
                let offset = code.offset_of(label);
                row.encode(&target.format().unwind, offset - previous, &mut recorder.data);
                previous = offset;
            }
            Span::since(start, &recorder.data)
        })
    }

    /// An index's table starts with the routine and the `rows`.
    fn encode_handlers(
        &mut self,
        function: &Function,
        routine: GlobalId,
        rows: Option<Span>,
    ) -> HandlerTable {
        let Self { target, blobs, code, handlers, .. } = self;
        let (origin, first_fixup) = (blobs.recorder.data.len(), blobs.fixups.len());
        let mut types = Types { target: *target, function, recorder: &mut blobs.recorder };
        let personality = types.refer(routine);
        if let (Some(format), Some(rows)) = (target.exception_index(), rows) {
            let kind = format.distance;
            blobs.fixups.push(Fixup { offset: 0, kind, symbol: personality, addend: 0 });
            types.recorder.data.extend([0; 4]);
            types.recorder.data.extend_from_within(rows.range());
        }
        let offset_of = |label| code.offset_of(label);
        handlers.encode(types, origin, offset_of, |pad| offset_of(Label(pad.0)), &mut blobs.fixups);
        HandlerTable {
            personality,
            contents: Span::since(origin, &blobs.recorder.data),
            fixups: Span::since(first_fixup, &blobs.fixups),
        }
    }

    /// The bytes of each of the target's instructions, in their order.
    fn measure(&mut self, function: &Function) -> Vec<u32> {
        let Self { target, code, .. } = self;
        code.reset(function.block_count());
        let mut bounds = vec![code.here()];
        for &id in &function.layout {
            code.bind(Label(id.0));
            for &inst in &function.block(id).insts {
                let opcode = function.insts[inst].opcode;
                if opcode.0 >= Opcode::FIRST_TARGET {
                    target.encode(function, opcode, function.operands_of(inst), code);
                    bounds.push(code.here());
                }
            }
        }
        code.finish(*target, &mut Vec::new());
        bounds.windows(2).map(|pair| code.offset_of(pair[1]) - code.offset_of(pair[0])).collect()
    }

    /// `statements` is how many there are in its inline assembly.
    fn print(&mut self, function: &Function, statements: usize) -> Option<HandlerTable> {
        let insts = function.layout.iter().flat_map(|&id| &function.block(id).insts);
        let has_code = |&&inst: &&InstId| function.insts[inst].opcode.0 >= Opcode::FIRST_TARGET;
        let instructions = statements + insts.filter(has_code).count();
        let is_measured = statements == 0 && instructions >= self.target.long_function();
        let mut sizes = if is_measured { self.measure(function) } else { Vec::new() }.into_iter();
        let Self { target, module, blobs, compactor, positions, .. } = self;
        let mut listing = Listing {
            function,
            text: &mut blobs.code,
            instructions,
            size: None,
            module,
            recorder: &mut blobs.recorder,
        };
        let has_rows = function.flags.contains(FunctionFlags::UNWIND_TABLE)
            && target.exception_index().is_none();
        let [first, last] = match has_rows {
            true => ["\t.cfi_startproc\n", "\t.cfi_endproc\n"],
            false => target.index_directives(function),
        };
        listing.put(first);
        let mut sites = 0..;
        let mut next_site = |text: &mut Vec<u8>| {
            let name = names::site(function.global, sites.next().unwrap_or_default());
            name.print(text);
            text.extend(b":\n");
            name
        };
        let mut handlers = function.personality.map(|_| {
            let mut handlers = Handlers::default();
            handlers.start(function);
            next_site(listing.text);
            handlers
        });
        for &id in &function.layout {
            let block = function.block(id);
            listing.block(id);
            listing.text.extend(b":\n");
            if let Some(label) = block.label {
                blobs.labels.push((label, 0));
                names::label(function.global, label).print(listing.text);
                listing.text.extend(b":\n");
            }
            for &inst in &block.insts {
                let (opcode, operands) = (function.insts[inst].opcode, function.operands_of(inst));
                positions.iter_mut().for_each(|all| all.push(listing.text.len() as u32));
                if opcode.0 >= Opcode::FIRST_TARGET {
                    listing.size = sizes.next();
                    target.print(opcode, operands, &mut listing);
                } else if opcode == opcode::INLINEASM {
                    inline::print(*target, operands, &mut listing);
                } else if let Some(row) = unwind_row(*target, function, opcode, operands)
                    && let Some(row) = compactor.compact(row).filter(|_| has_rows)
                {
                    row.print(listing.text);
                }
                if let Some(handlers) = &mut handlers {
                    handlers.note(function, target.machine(), inst, || next_site(listing.text));
                }
            }
        }
        if ends_with_a_label(function) {
            target.print(target.trap(), &[], &mut listing);
        }
        positions.iter_mut().for_each(|all| all.push(listing.text.len() as u32));
        let table = handlers.zip(function.personality).and_then(|(handlers, routine)| {
            print_handlers(*target, handlers, routine, &mut listing, blobs.fixups.len())
        });
        listing.put(last);
        table
    }
}

/// Names the personality. Returns its table, unless that is an index's and so stands right here.
fn print_handlers(
    target: &dyn Emission,
    mut handlers: Handlers<Name<'static>>,
    routine: GlobalId,
    listing: &mut Listing,
    next_fixup: usize,
) -> Option<HandlerTable> {
    let Listing { function, module, text, recorder, .. } = listing;
    let mut types = Types { target, function, recorder };
    let personality = types.refer(routine);
    if target.exception_index().is_some() {
        text.extend(b"\t.personality\t");
        Name::Given(&module.globals[routine].name).print(text);
        text.extend(b"\n\t.handlerdata\n");
        handlers.print(types, module, text);
        return None;
    }
    text.extend(b"\t.cfi_personality\t0x9b, ");
    names::pointer(routine).print(text);
    text.extend(b"\n\t.cfi_lsda\t0x1b, ");
    names::handlers(function.global).print(text);
    text.push(b'\n');
    let mut lines = Vec::new();
    handlers.print(types, module, &mut lines);
    let fixups = Span { start: next_fixup as u32, len: 0 };
    Some(HandlerTable { personality, contents: Span::push(&mut recorder.data, lines), fixups })
}

/// Whether the last block has no code, so that its address would be that of the next function.
fn ends_with_a_label(function: &Function) -> bool {
    let insts = function.layout.last().map_or(&[][..], |&last| &function.block(last).insts);
    insts.iter().all(|&inst| function.insts[inst].opcode.0 < Opcode::FIRST_TARGET)
}

/// The changes to a function's unwind rules, each with the position of its instruction.
pub fn frame_rows(target: &dyn Emission, function: &Function) -> Vec<(u32, Row)> {
    let mut compactor = Compactor::default();
    compactor.reset(&target.format().unwind);
    let insts = function.layout.iter().flat_map(|&id| &function.block(id).insts);
    let rows = (0..).zip(insts).filter_map(|(position, &inst)| {
        let opcode = Some(function.insts[inst].opcode).filter(|it| it.0 < Opcode::FIRST_TARGET)?;
        let row = unwind_row(target, function, opcode, function.operands_of(inst))?;
        Some((position, compactor.compact(row)?))
    });
    rows.collect()
}

/// What an instruction with a shared opcode adds to the unwind table. None of them has any code.
fn unwind_row(
    target: &dyn Emission,
    function: &Function,
    opcode: Opcode,
    operands: &[Operand],
) -> Option<Row> {
    let register = || {
        let register = operands[0].as_phys().expect("unwind rows name physical registers");
        target.machine().registers.register(register).dwarf
    };
    let offset = || function.imm_value(operands[1]);
    Some(match opcode {
        opcode::CFI_DEF_CFA => {
            Row::FrameAddress(FrameAddress { register: register(), offset: offset() })
        }
        opcode::CFI_OFFSET => Row::Saved { register: register(), offset: offset() },
        opcode::CFI_RESTORE => Row::Reloaded(register()),
        opcode::CFI_TOGGLE_SIGNED => Row::ToggleSigned,
        opcode::CFI_REMEMBER_STATE => Row::Remember,
        opcode::CFI_RESTORE_STATE => Row::Restore,
        opcode::IMPLICIT_DEF | opcode::ARGUMENTS | opcode::INLINEASM | opcode::UNREACHABLE => {
            return None;
        }
        _ => unreachable!("{} has reached emission", opcode.shared_name()),
    })
}
