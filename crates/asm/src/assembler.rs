//! The state of one pass over the text, and what a dialect may append to it.

use lanewright_emit::{Code, Referent};
use lanewright_mc::{Binding, FixupKind, assembled};
use lanewright_mir::{self as mir, Features, Function, Opcode, Operand, SymbolTarget};
use lanewright_support::{Align, IdVec, Span};
use rustc_hash::FxHashMap;

use crate::frames::Frames;
use crate::listing::Line;
use crate::literals::Literal;
use crate::sections::{self, Field, Key, Part, Pending, Place, Section, SectionId, Shape};
use crate::symbols::{Definition, Symbols};
use crate::{Cursor, Error, Fault, Options, Result, SymbolId, Syntax, Target, Value};

/// What an earlier pass has found, by the number of the statement and the bytes left in it.
pub(crate) type Known = FxHashMap<(usize, usize), i64>;

pub(crate) struct Guess {
    key: (usize, usize),
    value: Value,
    /// `None` if the statement could not be assembled with it.
    pub number: Option<i64>,
    origin: usize,
}

pub struct Assembler<'a> {
    pub(crate) target: &'a dyn Target,
    pub(crate) syntax: &'static Syntax,
    pub(crate) options: Options<'a>,
    pub(crate) symbols: Symbols,
    pub(crate) sections: IdVec<SectionId, Section>,
    pub(crate) section_ids: FxHashMap<Key, SectionId>,
    pub(crate) current: SectionId,
    pub(crate) previous: SectionId,
    pub(crate) stack: Vec<[SectionId; 2]>,
    pub(crate) pending: Vec<Pending>,
    pub(crate) frames: Frames,
    pub(crate) literals: Vec<Literal>,
    pub(crate) lines: Vec<Line>,
    /// What needs no layout. Its symbols are numbered like ours.
    pub(crate) output: assembled::Assembled,
    /// The offset in the text of the current statement, and how many have been read.
    pub(crate) origin: usize,
    pub(crate) statements: usize,
    /// The bytes of contents that repetition and alignment have made.
    pub(crate) filler: u64,
    pub(crate) is_laid_out: bool,
    pub(crate) known: Known,
    pub(crate) guesses: Vec<Guess>,
    pub(crate) may_guess: bool,
    pub(crate) wants_guess: bool,
    /// How many aliases are being expanded.
    pub(crate) aliases: u32,
    /// What the encoder looks into: features, wide immediates, and symbols that stand for `values`.
    pub function: Function,
    pub(crate) values: Vec<Value>,
    /// The instruction that has been encoded and is not yet appended.
    pub code: Code,
}

impl<'a> Assembler<'a> {
    pub(crate) fn new(
        target: &'a dyn Target,
        syntax: &'static Syntax,
        options: Options<'a>,
        known: Known,
    ) -> Self {
        let mut assembler = Self {
            target,
            syntax,
            options,
            symbols: Symbols::default(),
            sections: IdVec::default(),
            section_ids: FxHashMap::default(),
            current: SectionId(0),
            previous: SectionId(0),
            stack: Vec::new(),
            pending: Vec::new(),
            frames: Frames::default(),
            literals: Vec::new(),
            lines: Vec::new(),
            output: assembled::Assembled::default(),
            origin: 0,
            statements: 0,
            filler: 0,
            is_laid_out: false,
            known,
            guesses: Vec::new(),
            may_guess: true,
            wants_guess: false,
            aliases: 0,
            function: Function::default(),
            values: Vec::new(),
            code: Code::default(),
        };
        assembler.function.features = options.features;
        assembler.section(sections::header(".text"), -1, 0);
        assembler
    }

    /// Notes that the object uses these, and encodes with them from here on.
    pub fn add_features(&mut self, features: Features) {
        self.options.features = self.options.features.with(features);
        self.function.features = self.function.features.with(features);
    }

    /// The features that any part of the text has had so far.
    pub fn all_features(&self) -> Features {
        self.options.features
    }

    pub(crate) fn place(&self) -> Place {
        let section = &self.sections[self.current];
        Place { section: self.current, bytes: section.bytes.len(), parts: section.parts.len() }
    }

    /// A new label at the end of the current section.
    pub fn here(&mut self) -> SymbolId {
        self.symbols.add(".L", Definition::Label(self.place()))
    }

    pub(crate) fn define(&mut self, label: SymbolId) -> Result {
        self.give_meaning(label, Definition::Label(self.place()))
    }

    pub(crate) fn give_meaning(&mut self, id: SymbolId, definition: Definition) -> Result {
        let symbol = &mut self.symbols.all[id];
        if symbol.is_defined() {
            return Err(Fault::new(format!("'{}' is already defined", symbol.name)));
        }
        symbol.definition = definition;
        Ok(())
    }

    pub fn symbol(&mut self, cursor: &mut Cursor) -> Result<SymbolId> {
        Ok(self.symbols.named(&cursor.name()?))
    }

    /// See [`Options::is_part`].
    pub fn is_part(&self) -> bool {
        self.options.is_part
    }

    /// The bytes between two labels, if that is known.
    pub(crate) fn distance(&self, from: SymbolId, to: SymbolId) -> Option<i64> {
        let [Definition::Label(start), Definition::Label(end)] =
            [from, to].map(|label| self.symbols.all[label].definition)
        else {
            return (from == to).then_some(0);
        };
        let is_known =
            start.section == end.section && (self.is_laid_out || start.parts == end.parts);
        is_known.then(|| self.offset_of(end).wrapping_sub(self.offset_of(start)) as i64)
    }

    pub(crate) fn offset_of(&self, place: Place) -> u64 {
        self.sections[place.section].offset(place.bytes, place.parts)
    }

    /// An expression that must turn out to be a number.
    pub fn number(&mut self, cursor: &mut Cursor) -> Result<i64> {
        let (start, value) = (*cursor, self.expression(cursor)?);
        self.settle(value, cursor).ok_or_else(|| start.fault("expected a constant"))
    }

    /// An expression that decides what is read next, and so cannot start from a blind guess. It
    /// may span parts, which are first taken to keep the sizes that they have so far.
    pub(crate) fn early_number(&mut self, cursor: &mut Cursor) -> Result<i64> {
        let (start, value) = (*cursor, self.expression(cursor)?);
        if let Some(number) = value.as_number() {
            return Ok(number);
        }
        let likely = self.estimate(value).ok_or_else(|| start.fault("expected a constant"))?;
        let key = (self.statements, cursor.0.len());
        let number = self.known.get(&key).copied().unwrap_or(likely);
        self.guesses.push(Guess { key, value, number: Some(number), origin: self.origin });
        Ok(number)
    }

    /// A number in an operand, where it may have a `#` before it.
    pub fn immediate(&mut self, cursor: &mut Cursor) -> Option<i64> {
        let _ = cursor.eat("#") || cursor.eat("$");
        let value = self.expression(cursor).ok()?;
        self.settle(value, cursor)
    }

    /// An expression in which a mere number is a distance from here.
    pub fn place_or_offset(&mut self, cursor: &mut Cursor) -> Option<Value> {
        cursor.eat("#");
        let value = self.expression(cursor).ok()?;
        Some(value.as_number().map_or(value, |offset| Value::from(self.here()).plus(offset)))
    }

    /// The number that `value`, which ends at `cursor`, is or is guessed to be.
    pub fn settle(&mut self, value: Value, cursor: &Cursor) -> Option<i64> {
        if let Some(number) = value.as_number() {
            return Some(number);
        }
        self.wants_guess = true;
        let key = (self.statements, cursor.0.len());
        let number = self.may_guess.then(|| self.known.get(&key).copied().unwrap_or(0))?;
        self.guesses.push(Guess { key, value, number: Some(number), origin: self.origin });
        Some(number)
    }

    /// Whether no earlier pass has found a value for one of the guesses from `first` on.
    pub(crate) fn has_blind_guess(&self, first: usize) -> bool {
        self.guesses[first..].iter().any(|guess| !self.known.contains_key(&guess.key))
    }

    /// What the layout says of the guesses, unless all were right.
    pub(crate) fn correct_guesses(&mut self) -> std::result::Result<Option<Known>, Error> {
        let mut is_right = true;
        for guess in &self.guesses {
            let Some(number) = self.evaluate(guess.value).and_then(Value::as_number) else {
                let name = guess.value.symbol.map_or(".L", |symbol| &self.symbols.all[symbol].name);
                let message = match name {
                    ".L" => "expected a constant".into(),
                    _ => format!("invalid operand: '{name}' is not a constant"),
                };
                return Err(Error { offset: guess.origin, message });
            };
            is_right &= guess.number == Some(number);
            self.known.insert(guess.key, number);
        }
        Ok((!is_right).then(|| std::mem::take(&mut self.known)))
    }

    /// Says, by a mapping symbol if the target has them, whether instructions or data follow.
    pub(crate) fn map(&mut self, is_code: bool) {
        let Some(code) = self.target.format().code_symbol else { return };
        let section = &mut self.sections[self.current];
        if section.is_code() && section.in_code.replace(is_code) != Some(is_code) {
            let name = if is_code { &String::from_utf8_lossy(code) } else { "$d" };
            let symbol = self.symbols.add(name, Definition::Label(self.place()));
            self.symbols.all[symbol].binding = Some(Binding::Local);
        }
    }

    pub fn data(&mut self, bytes: &[u8]) {
        self.map(false);
        self.sections[self.current].bytes.extend_from_slice(bytes);
    }

    /// Appends `size` bytes of data that hold `value`.
    pub fn value(&mut self, size: u8, value: Value) {
        self.wait(Field::Data(size), 0, value);
        self.data(&[0; 8][..size.into()]);
    }

    /// Appends an instruction that is already encoded.
    pub fn instruction(&mut self, bytes: &[u8]) {
        self.map(true);
        self.sections[self.current].bytes.extend_from_slice(bytes);
    }

    /// Appends a list of numbers as instructions of one word each.
    pub fn instruction_words(&mut self, cursor: &mut Cursor) -> Result {
        self.each(cursor, |a, cursor| {
            let (start, word) = (*cursor, a.number(cursor)?);
            match crate::data::fits_data(word, 4) {
                true => a.instruction(&(word as u32).to_le_bytes()),
                false => return Err(start.fault("the value is out of range")),
            }
            Ok(())
        })
    }

    /// Notes that the field `offset` bytes into what comes next is to hold `value`.
    pub fn fixup(&mut self, kind: FixupKind, offset: usize, value: Value) {
        self.wait(Field::Instruction(kind), offset, value);
    }

    fn wait(&mut self, field: Field, offset: usize, value: Value) {
        let place = self.place();
        let place = Place { bytes: place.bytes + offset, ..place };
        self.pending.push(Pending { place, field, value, origin: self.origin });
    }

    pub(crate) fn add_part(&mut self, shape: Shape, size: u64) {
        let section = &mut self.sections[self.current];
        section.parts.push(Part {
            at: section.bytes.len(),
            shape,
            size,
            total: 0,
            origin: self.origin,
        });
    }

    pub fn align(&mut self, align: Align) {
        self.align_with(align, None, u64::MAX);
    }

    pub(crate) fn align_with(&mut self, align: Align, fill: Option<u8>, most: u64) {
        let header = &mut self.sections[self.current].header;
        header.align = header.align.max(align);
        self.add_part(Shape::Align { align, fill, most }, 0);
    }

    /// An operand that the encoder takes for a symbol with this modifier.
    pub fn symbolic(&mut self, value: Value, modifier: mir::Modifier) -> Operand {
        self.values.push(Value { addend: 0, ..value });
        let target = SymbolTarget::External(Span::default());
        self.function.add_symbol(mir::Symbol { target, offset: value.addend, modifier }).into()
    }

    /// The operand for the target of a branch, which is an instruction's only value.
    pub fn branch_target(&mut self, cursor: &mut Cursor) -> Option<Operand> {
        let value = self.place_or_offset(cursor)?;
        Some(self.branch_operand(value))
    }

    /// The same for a target in which a mere number is an address.
    pub fn branch_operand(&mut self, target: Value) -> Operand {
        self.values.push(target);
        mir::BlockId(0).into()
    }

    pub fn encode(&mut self, opcode: Opcode, operands: &[Operand]) {
        self.code.reset(0);
        self.target.encode(&self.function, opcode, operands, &mut self.code);
    }

    /// Appends what has been encoded. `relocation` may change or refuse the kind of each fixup.
    pub fn append(
        &mut self,
        relocation: impl Fn(&Self, FixupKind, Value) -> Option<FixupKind>,
    ) -> Option<()> {
        self.map(true);
        let code = std::mem::take(&mut self.code);
        for fixup in code.open_fixups() {
            let Referent::Symbol(symbol) = fixup.symbol else { return None };
            let value = self.values[symbol.index()].plus(fixup.addend);
            self.fixup(relocation(self, fixup.kind, value)?, fixup.offset as usize, value);
        }
        self.instruction(&code.bytes);
        if let Some((kind, bits)) = code.open_branch() {
            self.branch(kind, bits, self.values[0]);
        }
        self.code = code;
        Some(())
    }

    /// Appends a branch; see [`Architecture::write_branch`](lanewright_mc::Architecture::write_branch).
    pub fn branch(&mut self, kind: u8, bits: u32, target: Value) {
        self.map(true);
        let size = self.target.format().branches[usize::from(kind)][0].size;
        self.add_part(Shape::Branch { kind, form: 0, bits, target }, size.into());
    }
}
