//! A test function under construction, with the buffers that it reads and writes.
//!
//! It is called once per trial with a table of pointers to its buffers. Every value knows its
//! lanes in every trial, so the expected output is ready when the text is.

use super::float::Format;
use super::inputs;
use super::types::{Bits, Element, Type, ones, pack, power};
use crate::random::Random;
use std::collections::BTreeSet;
use std::fmt::{Display, Write};

/// About how many lanes of each operand a function is tried on.
const LANES_TRIED: usize = 96;

#[derive(Clone)]
pub struct Value {
    pub ty: Type,
    pub name: String,
    /// The lanes of all trials, one trial after another.
    pub lanes: Vec<Bits>,
    /// The positions in `lanes` where any result is right.
    pub open: Vec<usize>,
}

pub struct Buffer {
    pub ty: Type,
    /// Bytes between its end and the guard page, which misalign it.
    pub slack: usize,
    /// The contents in all trials, one after another.
    pub before: Vec<u8>,
    /// What an output holds afterwards.
    pub after: Option<Value>,
}

/// The pointer to a buffer, and the alignment that it is sure to have.
pub struct Address {
    pub name: String,
    pub align: usize,
    index: usize,
}

pub struct Function {
    pub name: String,
    pub random: Random,
    pub trials: usize,
    pub buffers: Vec<Buffer>,
    /// Declarations, which functions of one module may share.
    pub declarations: BTreeSet<String>,
    /// A function that this one calls.
    pub callee: String,
    pub callee_declaration: String,
    /// Which part llc compiles, if any.
    pub peer: Option<Side>,
    /// Whether to keep clear of the few things that Bochs gets wrong.
    pub runs_on_bochs: bool,
    /// Whether the feature level has scalable vectors.
    pub may_be_scalable: bool,
    pub rounds_to_half: bool,
    pub subnormals: Subnormals,
    pub body: String,
    values: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Caller,
    Callee,
}

/// What becomes of subnormal lanes of `float`.
#[derive(Clone, Copy, PartialEq)]
pub enum Subnormals {
    Kept,
    /// The function asks that they be kept.
    OnRequest,
    /// No input is one, and zero may stand for a result that underflows.
    MayFlush,
}

impl Value {
    pub fn trial(&self, trial: usize) -> &[Bits] {
        &self.lanes[trial * self.ty.count()..][..self.ty.count()]
    }

    /// The lane at a position of a vector of `count` lanes; a scalar stands for all of them.
    pub fn broadcast(&self, position: usize, count: usize) -> &Bits {
        &self.lanes[if self.ty.lanes.is_some() { position } else { position / count }]
    }
}

impl Display for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {}", self.ty, self.name)
    }
}

impl Address {
    /// As an argument of an intrinsic.
    pub fn argument(&self) -> Value {
        let name = format!("align {} {}", self.align, self.name);
        Value { ty: Element::Pointer.scalar(), name, lanes: Vec::new(), open: Vec::new() }
    }
}

impl Function {
    pub fn new(name: String, random: Random, lanes: usize) -> Self {
        Self {
            name,
            random,
            trials: (LANES_TRIED / lanes).max(5),
            buffers: Vec::new(),
            declarations: BTreeSet::new(),
            callee: String::new(),
            callee_declaration: String::new(),
            peer: None,
            rounds_to_half: false,
            subnormals: Subnormals::Kept,
            runs_on_bochs: false,
            may_be_scalable: false,
            body: String::new(),
            values: 0,
        }
    }

    pub fn text(&self) -> String {
        let asks = self.subnormals == Subnormals::OnRequest && self.peer.is_none();
        let attribute = if asks { r#""target-features"="+strict-subnormals" "# } else { "" };
        format!(
            "define void @{}(ptr %buffers) {attribute}{{\nentry:\n{}  ret void\n}}\n",
            self.name, self.body
        )
    }

    pub fn line(&mut self, text: impl Display) {
        writeln!(self.body, "  {text}").expect("a string takes any text");
    }

    pub fn label(&mut self, name: &str) {
        writeln!(self.body, "{name}:").expect("a string takes any text");
    }

    /// Adds an instruction and returns the name of its result.
    pub fn instruction(&mut self, text: impl Display) -> String {
        self.values += 1;
        let name = format!("%v{}", self.values);
        self.line(format_args!("{name} = {text}"));
        name
    }

    /// Adds an instruction whose result has `lane(position)` at each position.
    pub fn define(&mut self, ty: Type, text: impl Display, lane: impl Fn(usize) -> Bits) -> Value {
        let lanes = (0..self.trials * ty.count()).map(lane).collect();
        Value { ty, name: self.instruction(text), lanes, open: Vec::new() }
    }

    /// Declares an intrinsic and returns the text of a call to it.
    pub fn call(
        &mut self,
        result: impl Display,
        name: &str,
        overloads: &[Type],
        arguments: &[&Value],
    ) -> String {
        let suffix: Vec<_> = overloads.iter().map(|ty| ty.mangled()).collect();
        let head = format!("{result} @llvm.{name}.{}", suffix.join("."));
        let types = list(arguments.iter().map(|argument| argument.ty));
        self.declarations.insert(format!("declare {head}({types})\n"));
        format!("call {head}({})", list(arguments))
    }

    /// The zero that the target may put for `lane`, if that is no more than the least normal number.
    pub fn flushed(&self, element: Element, lane: &Bits) -> Option<Bits> {
        let applies =
            self.subnormals == Subnormals::MayFlush && element == Element::Float(Format::SINGLE);
        (applies && lane & ones(31) <= power(23)).then(|| lane & power(31))
    }

    /// The same lanes in every trial.
    pub fn constant(&self, ty: Type, lanes: &[Bits]) -> Value {
        let kept = |lane: &Bits| self.flushed(ty.element, lane).unwrap_or_else(|| lane.clone());
        let lanes: Vec<_> = lanes.iter().map(kept).collect();
        let typed = |lane| format!("{} {}", ty.element, ty.element.literal(lane));
        let name = match ty.lanes {
            None => ty.element.literal(&lanes[0]),
            Some(_) => format!("<{}>", list(lanes.iter().map(typed))),
        };
        let lanes = lanes.iter().cycle().take(self.trials * ty.count()).cloned().collect();
        Value { ty, name, lanes, open: Vec::new() }
    }

    pub fn uniform(&self, ty: Type, lane: impl Into<Bits>) -> Value {
        self.constant(ty, &vec![lane.into(); ty.count()])
    }

    pub fn draw(
        &mut self,
        ty: Type,
        mut lane: impl FnMut(&mut Random, usize) -> Bits,
    ) -> Vec<Bits> {
        let count = self.trials * ty.count();
        let draw = |position| {
            let lane = lane(&mut self.random, position);
            self.flushed(ty.element, &lane).unwrap_or(lane)
        };
        (0..count).map(draw).collect()
    }

    /// A buffer that holds `lanes`. Without slack, it ends where the guard page begins.
    pub fn buffer(&mut self, ty: Type, lanes: &[Bits], slack: usize) -> Address {
        let before = lanes.chunks(ty.count()).flat_map(|trial| pack(trial, ty.width())).collect();
        let index = self.buffers.len();
        self.buffers.push(Buffer { ty, slack, before, after: None });
        let slot = self.instruction(format_args!("getelementptr ptr, ptr %buffers, i32 {index}"));
        let name = format!("%buffer{index}");
        self.line(format_args!("{name} = load ptr, ptr {slot}"));
        Address { name, align: 1 << (ty.bytes() + slack).trailing_zeros().min(6), index }
    }

    pub fn expect(&mut self, address: &Address, value: Value) {
        self.buffers[address.index].after = Some(value);
    }

    fn slack(&mut self) -> usize {
        self.random.pick(&[0, 0, 0, 1, 4])
    }

    /// Loads `lanes` from a buffer of exactly their type.
    pub fn load(&mut self, ty: Type, lanes: Vec<Bits>) -> Value {
        let slack = self.slack();
        let Address { name, align, .. } = self.buffer(ty, &lanes, slack);
        let name = self.instruction(format_args!("load {ty}, ptr {name}, align {align}"));
        Value { ty, name, lanes, open: Vec::new() }
    }

    /// A buffer that is to hold `value` once something has stored it there.
    pub fn destination(&mut self, value: &Value) -> Address {
        let all = ones(value.ty.width());
        let opposite: Vec<_> = value.lanes.iter().map(|lane| lane ^ &all).collect();
        let slack = self.slack();
        let address = self.buffer(value.ty, &opposite, slack);
        self.expect(&address, value.clone());
        address
    }

    pub fn store(&mut self, value: &Value) {
        let Address { name, align, .. } = self.destination(value);
        self.line(format_args!("store {value}, ptr {name}, align {align}"));
    }

    /// A variable with these lanes. An odd integer is often cut from a wider one, so that the rest
    /// of its register is dirty.
    pub fn input_of(&mut self, ty: Type, lanes: Vec<Bits>) -> Value {
        let Some(wide) = self.container(ty).filter(|_| self.random.one_in(2)) else {
            return self.load(ty, lanes);
        };
        let dirty = self.draw(ty.of(wide), |random, position| {
            (inputs::uniform(random, wide.width() - ty.width()) << ty.width()) | &lanes[position]
        });
        let loaded = self.load(ty.of(wide), dirty);
        self.cast("trunc", &loaded, ty.element)
    }

    pub fn input_with(&mut self, ty: Type, lane: impl FnMut(&mut Random, usize) -> Bits) -> Value {
        let lanes = self.draw(ty, lane);
        self.input_of(ty, lanes)
    }

    pub fn input(&mut self, ty: Type) -> Value {
        self.input_with(ty, |random, _| inputs::any(random, ty.element))
    }

    /// Checks `value`. An odd integer is often extended first, and always if it has open lanes,
    /// since poison would spread to the lanes that share its byte.
    pub fn output(&mut self, value: &Value) {
        match self.container(value.ty) {
            Some(wide) if !value.open.is_empty() || self.random.one_in(2) => {
                let extension = self.random.pick(&["sext", "zext"]);
                let extended = self.cast(extension, value, wide);
                self.store(&Value { open: value.open.clone(), ..extended });
            }
            _ => self.store(value),
        }
    }

    /// A whole integer type that is wider than an odd one.
    fn container(&mut self, ty: Type) -> Option<Element> {
        match ty.element {
            Element::Int(1) => Some(Element::Int(self.random.pick(&[8, 16, 32, 64]))),
            Element::Int(width) if !width.is_power_of_two() => {
                Some(Element::Int(width.next_power_of_two().max(8)))
            }
            _ => None,
        }
    }
}

pub fn list(items: impl IntoIterator<Item: Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}
