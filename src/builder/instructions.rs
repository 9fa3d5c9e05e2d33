//! Instructions, which go to the end of the current block.

use std::fmt::Write as _;
use std::mem::take;

use super::types::Shape;
use super::{
    BinaryOp, Block, Builder, CastOp, FloatPredicate, Function, IntPredicate, Type, Value,
};

/// A part of an instruction's line.
#[derive(Clone, Copy)]
enum Piece<'a> {
    Word(&'a str),
    Ty(Type),
    /// A value without its type, and one with it.
    Bare(Value),
    Typed(Value),
    /// Values with their types, and with C's attributes or without.
    List(&'a [Value], bool),
    Label(Block),
    Number(u32),
}

use Piece::*;

const COMMA: Piece = Word(", ");
const ALIGN: Piece = Word(", align ");
const TO: Piece = Word(", label ");
const NO_BLOCK: &str = "an instruction comes before any switch to a block";

impl Builder {
    /// Arithmetic, a shift or a bitwise operation. Integers wrap.
    pub fn binary(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        self.append(self.type_of(a), &[Word(op.keyword()), Word(" "), Typed(a), COMMA, Bare(b)])
    }

    /// A float with its sign changed.
    pub fn fneg(&mut self, value: Value) -> Value {
        self.append(self.type_of(value), &[Word("fneg "), Typed(value)])
    }

    /// `value` converted to `ty`.
    pub fn cast(&mut self, op: CastOp, value: Value, ty: Type) -> Value {
        self.append(ty, &[Word(op.keyword()), Word(" "), Typed(value), Word(" to "), Ty(ty)])
    }

    /// An `i1`, or a vector of them.
    pub fn icmp(&mut self, predicate: IntPredicate, a: Value, b: Value) -> Value {
        self.compare("icmp ", predicate.keyword(), a, b)
    }

    /// An `i1`, or a vector of them.
    pub fn fcmp(&mut self, predicate: FloatPredicate, a: Value, b: Value) -> Value {
        self.compare("fcmp ", predicate.keyword(), a, b)
    }

    /// `yes` where `condition` holds, and otherwise `no`.
    pub fn select(&mut self, condition: Value, yes: Value, no: Value) -> Value {
        self.append(self.type_of(yes), &[Word("select "), List(&[condition, yes, no], false)])
    }

    /// A value that depends on which block came before the current one. Each of those needs an
    /// [`add_incoming`](Self::add_incoming).
    pub fn phi(&mut self, ty: Type) -> Value {
        let Some(block) = self.current else { return self.refuse(NO_BLOCK) };
        let phi = self.local(ty);
        self.blocks[block].phis.push(phi);
        self.incoming.insert(phi, String::new());
        phi
    }

    /// Makes `phi` be `value` when control comes from `predecessor`.
    pub fn add_incoming(&mut self, phi: Value, value: Value, predecessor: Block) {
        let mut entry = String::new();
        self.write(&[Word("[ "), Bare(value), COMMA, Label(predecessor), Word(" ]")], &mut entry);
        match self.incoming.get_mut(&phi) {
            Some(list) => list.extend([if list.is_empty() { "" } else { ", " }, &entry]),
            None => _ = self.refuse("an incoming value is for something that is no phi"),
        }
    }

    /// A pointer to room for a `ty` in the current function's frame. Wherever the call stands, the
    /// room is taken once, on entry.
    pub fn alloca(&mut self, ty: Type) -> Value {
        let Some(block) = self.current else { return self.refuse(NO_BLOCK) };
        let (function, result) = (self.blocks[block].function, self.local(Type::POINTER));
        let mut text = take(&mut self.functions[function].allocas);
        self.write(&[Word("  "), Bare(result), Word(" = alloca "), Ty(ty), Word("\n")], &mut text);
        self.functions[function].allocas = text;
        result
    }

    /// Reads a `ty` from `address`, which has the type's own alignment.
    pub fn load(&mut self, ty: Type, address: Value) -> Value {
        self.append(ty, &[Word("load "), Ty(ty), COMMA, Typed(address)])
    }

    /// The same for an address that is only a multiple of `align` bytes.
    pub fn load_aligned(&mut self, ty: Type, address: Value, align: u32) -> Value {
        self.append(ty, &[Word("load "), Ty(ty), COMMA, Typed(address), ALIGN, Number(align)])
    }

    /// Writes `value` to `address`, which has the type's own alignment.
    pub fn store(&mut self, value: Value, address: Value) {
        self.append(Type::VOID, &[Word("store "), List(&[value, address], false)]);
    }

    /// The same for an address that is only a multiple of `align` bytes.
    pub fn store_aligned(&mut self, value: Value, address: Value, align: u32) {
        let operands = List(&[value, address], false);
        self.append(Type::VOID, &[Word("store "), operands, ALIGN, Number(align)]);
    }

    /// `getelementptr`: the first index counts whole `ty`s from `base`, and the rest go into one.
    /// The index of a field is a constant `i32`.
    pub fn element_address(&mut self, ty: Type, base: Value, indices: &[Value]) -> Value {
        let mut types = [&base].into_iter().chain(indices).map(|&operand| self.type_of(operand));
        let vector = types.find(|&ty| self.lane_type(ty) != ty);
        let result = vector.map_or(Type::POINTER, |like| self.lanewise(like, Type::POINTER));
        let comma = Word(if indices.is_empty() { "" } else { ", " });
        let start = Word("getelementptr ");
        self.append(result, &[start, Ty(ty), COMMA, Typed(base), comma, List(indices, false)])
    }

    /// The lane of `vector` at the integer `index`.
    pub fn extract_element(&mut self, vector: Value, index: Value) -> Value {
        let ty = self.lane_type(self.type_of(vector));
        self.append(ty, &[Word("extractelement "), List(&[vector, index], false)])
    }

    /// `vector` with `lane` at `index`.
    pub fn insert_element(&mut self, vector: Value, lane: Value, index: Value) -> Value {
        let operands = List(&[vector, lane, index], false);
        self.append(self.type_of(vector), &[Word("insertelement "), operands])
    }

    /// The lanes that `mask`, a constant vector of `i32`, picks from those of `a` and then `b`.
    pub fn shuffle(&mut self, a: Value, b: Value, mask: Value) -> Value {
        let ty = self.lanewise(self.type_of(mask), self.lane_type(self.type_of(a)));
        self.append(ty, &[Word("shufflevector "), List(&[a, b, mask], false)])
    }

    /// A member of a structure or an array.
    pub fn extract_value(&mut self, aggregate: Value, index: u32) -> Value {
        let member = match self.shape(self.type_of(aggregate)) {
            Shape::Struct(fields) => fields.get(index as usize).copied(),
            &Shape::Array(element) => Some(element),
            _ => None,
        };
        let Some(ty) = member else { return self.refuse("a value has no member at an index") };
        self.append(ty, &[Word("extractvalue "), Typed(aggregate), COMMA, Number(index)])
    }

    /// `aggregate` with `member` at `index`.
    pub fn insert_value(&mut self, aggregate: Value, member: Value, index: u32) -> Value {
        let operands = List(&[aggregate, member], false);
        self.append(
            self.type_of(aggregate),
            &[Word("insertvalue "), operands, COMMA, Number(index)],
        )
    }

    /// Calls a function of this module, be it defined or declared.
    pub fn call(&mut self, function: Function, arguments: &[Value]) -> Value {
        let address = self.address_of(function);
        let Some(callee) = self.index(function.0).map(|it| &self.functions[it]) else {
            return address;
        };
        let (result, fixed) = (callee.result, &callee.parameters);
        let fits = (arguments.len() == fixed.len()
            || callee.is_variadic && arguments.len() > fixed.len())
            && fixed.iter().zip(arguments).all(|(&a, &b)| self.type_of(a) == self.type_of(b));
        let mut signature = String::new();
        if callee.is_variadic {
            signature += " (";
            fixed.iter().for_each(|&it| signature.extend([self.name_of(self.type_of(it)), ", "]));
            signature += "...)";
        }
        self.check_values(arguments);
        self.require(fits, "the arguments of a call do not fit the function's parameters");
        self.call_as(result, &signature, address, arguments)
    }

    /// Calls the function at `address`, whose parameters have the types of the arguments.
    pub fn call_indirect(&mut self, result: Type, address: Value, arguments: &[Value]) -> Value {
        self.call_as(result, "", address, arguments)
    }

    /// Ends the block by returning.
    pub fn ret(&mut self, value: Option<Value>) {
        self.end(&[Word("ret "), value.map_or(Word("void"), Typed)]);
    }

    /// Ends the block with a jump.
    pub fn jump(&mut self, target: Block) {
        self.end(&[Word("br label "), Label(target)]);
    }

    /// Ends the block with a jump that an `i1` chooses.
    pub fn branch(&mut self, condition: Value, yes: Block, no: Block) {
        self.end(&[Word("br "), Typed(condition), TO, Label(yes), TO, Label(no)]);
    }

    /// Ends the block with a jump to the case whose constant equals `value`, or else to `default`.
    pub fn switch(&mut self, value: Value, default: Block, cases: &[(Value, Block)]) {
        let mut pieces = vec![Word("switch "), Typed(value), TO, Label(default), Word(" [")];
        pieces.extend(cases.iter().flat_map(|&(case, to)| [Word(" "), Typed(case), TO, Label(to)]));
        pieces.push(Word(" ]"));
        self.end(&pieces);
    }

    /// Ends a block that control never gets to the end of.
    pub fn unreachable(&mut self) {
        self.end(&[Word("unreachable")]);
    }

    fn compare(&mut self, name: &str, predicate: &str, a: Value, b: Value) -> Value {
        let ty = self.lanewise(self.type_of(a), Type::I1);
        self.append(ty, &[Word(name), Word(predicate), Word(" "), Typed(a), COMMA, Bare(b)])
    }

    fn call_as(&mut self, ty: Type, signature: &str, callee: Value, arguments: &[Value]) -> Value {
        let is_c = !self.is_intrinsic(callee);
        let head = [Word("call "), Word(ty.extension(is_c)), Ty(ty), Word(signature), Word(" ")];
        let tail = [Bare(callee), Word("("), List(arguments, is_c), Word(")")];
        self.append(ty, &[&head[..], &tail].concat())
    }

    fn end(&mut self, pieces: &[Piece]) {
        self.append(Type::VOID, pieces);
        if let Some(block) = self.current {
            self.blocks[block].is_ended = true;
        }
    }

    fn append(&mut self, ty: Type, pieces: &[Piece]) -> Value {
        let Some(block) = self.current else { return self.refuse(NO_BLOCK) };
        self.require(!self.blocks[block].is_ended, "an instruction follows a terminator");
        let (result, mut text) = (self.local(ty), take(&mut self.blocks[block].lines));
        text += "  ";
        if ty != Type::VOID {
            text.extend([self.spelling(result).1, " = "]);
        }
        self.write(pieces, &mut text);
        self.blocks[block].lines = text + "\n";
        result
    }

    fn write(&mut self, pieces: &[Piece], text: &mut String) {
        for &piece in pieces {
            match piece {
                Word(word) => *text += word,
                Ty(ty) => {
                    self.check_type(ty);
                    *text += self.name_of(ty);
                }
                Bare(value) => {
                    self.check_values(&[value]);
                    *text += self.spelling(value).1;
                }
                Typed(value) => self.write(&[List(&[value], false)], text),
                List(values, is_c) => {
                    self.check_values(values);
                    self.write_arguments(values, is_c, text);
                }
                Label(block) => _ = write!(text, "%b{}", self.index(block.0).unwrap_or(0)),
                Number(number) => _ = write!(text, "{number}"),
            }
        }
    }

    pub(super) fn check_values(&mut self, values: &[Value]) {
        for &value in values {
            self.index(value.0);
            self.require(self.type_of(value) != Type::VOID, "an operand has no value");
        }
    }
}
