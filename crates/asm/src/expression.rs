//! Expressions, with the operators and the precedence of GNU as.
//!
//! What cannot be folded at once becomes a symbol of its own, so a value is never a tree.

use crate::cursor::is_in_name;
use crate::symbols::Definition;
use crate::{Assembler, Cursor, Result, SymbolId};

/// Of parentheses, and of symbols that are defined by others.
const DEEPEST: u32 = 200;
/// The most definitions that one value may draw on.
const MOST_STEPS: u32 = 100_000;

/// `symbol - base + addend`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Value {
    pub symbol: Option<SymbolId>,
    pub base: Option<SymbolId>,
    pub addend: i64,
    /// A position in [`Syntax::modifiers`](crate::Syntax::modifiers) plus one, or zero.
    pub modifier: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    Either,
    Both,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Add,
    Subtract,
    Or,
    Xor,
    And,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
}

impl From<i64> for Value {
    fn from(addend: i64) -> Self {
        Self { addend, ..Self::default() }
    }
}

impl From<SymbolId> for Value {
    fn from(symbol: SymbolId) -> Self {
        Self { symbol: Some(symbol), ..Self::default() }
    }
}

impl Value {
    pub fn as_number(self) -> Option<i64> {
        (self.symbol.is_none() && self.base.is_none()).then_some(self.addend)
    }

    pub fn plus(self, more: i64) -> Self {
        Self { addend: self.addend.wrapping_add(more), ..self }
    }
}

impl Operator {
    /// The operator that `text` starts with, its length and its precedence.
    fn starting(text: &[u8]) -> Option<(Self, usize, u8)> {
        Some(match text {
            [b'|', b'|', ..] => (Self::Either, 2, 1),
            [b'&', b'&', ..] => (Self::Both, 2, 2),
            [b'<', b'<', ..] => (Self::ShiftLeft, 2, 6),
            [b'>', b'>', ..] => (Self::ShiftRight, 2, 6),
            [b'=', b'=', ..] => (Self::Equal, 2, 3),
            [b'!', b'=', ..] | [b'<', b'>', ..] => (Self::Unequal, 2, 3),
            [b'<', b'=', ..] => (Self::AtMost, 2, 3),
            [b'>', b'=', ..] => (Self::AtLeast, 2, 3),
            [b'<', ..] => (Self::Less, 1, 3),
            [b'>', ..] => (Self::Greater, 1, 3),
            [b'+', ..] => (Self::Add, 1, 4),
            [b'-', ..] => (Self::Subtract, 1, 4),
            [b'|', ..] => (Self::Or, 1, 5),
            [b'^', ..] => (Self::Xor, 1, 5),
            [b'&', ..] => (Self::And, 1, 5),
            [b'*', ..] => (Self::Multiply, 1, 6),
            [b'/', ..] => (Self::Divide, 1, 6),
            [b'%', ..] => (Self::Remainder, 1, 6),
            _ => return None,
        })
    }

    /// `None` for a division by zero.
    fn apply(self, x: i64, y: i64) -> Option<i64> {
        let count = u32::try_from(y).unwrap_or(u32::MAX);
        Some(match self {
            Self::Either => (x != 0 || y != 0).into(),
            Self::Both => (x != 0 && y != 0).into(),
            Self::Equal => -i64::from(x == y),
            Self::Unequal => -i64::from(x != y),
            Self::Less => -i64::from(x < y),
            Self::AtMost => -i64::from(x <= y),
            Self::Greater => -i64::from(x > y),
            Self::AtLeast => -i64::from(x >= y),
            Self::Add => x.wrapping_add(y),
            Self::Subtract => x.wrapping_sub(y),
            Self::Or => x | y,
            Self::Xor => x ^ y,
            Self::And => x & y,
            Self::Multiply => x.wrapping_mul(y),
            Self::Divide | Self::Remainder if y == 0 => return None,
            Self::Divide => x.wrapping_div(y),
            Self::Remainder => x.wrapping_rem(y),
            Self::ShiftLeft => x.checked_shl(count).unwrap_or(0),
            Self::ShiftRight => (x as u64).checked_shr(count).unwrap_or(0) as i64,
        })
    }
}

impl Assembler<'_> {
    pub fn expression(&mut self, cursor: &mut Cursor) -> Result<Value> {
        let value = self.operations(cursor, 0, 0)?;
        Ok(self.evaluate(value).and_then(Value::as_number).map_or(value, Value::from))
    }

    /// An expression whose value is known by now.
    pub fn constant(&mut self, cursor: &mut Cursor) -> Result<i64> {
        let start = *cursor;
        self.expression(cursor)?.as_number().ok_or_else(|| start.fault("expected a constant"))
    }

    /// The name of a value's modifier.
    pub fn modifier(&self, value: Value) -> &'static str {
        value.modifier.checked_sub(1).map_or("", |index| self.syntax.modifiers[usize::from(index)])
    }

    /// Takes the operators that bind more tightly than `weakest`.
    fn operations(&mut self, cursor: &mut Cursor, weakest: u8, depth: u32) -> Result<Value> {
        let mut left = self.term(cursor, depth)?;
        while cursor.peek().is_some()
            && let Some((operator, length, precedence)) = Operator::starting(cursor.0.as_bytes())
            && precedence > weakest
        {
            let sign = Cursor(cursor.take(length));
            let right = self.operations(cursor, precedence, depth + 1)?;
            if right.as_number() == Some(0) && operator.apply(1, 0).is_none() {
                return Err(sign.fault("division by zero"));
            }
            left = self.operate(operator, left, right);
        }
        Ok(left)
    }

    fn operate(&mut self, operator: Operator, left: Value, right: Value) -> Value {
        self.combine(operator, left, right).unwrap_or_else(|| {
            self.symbols.add(".L", Definition::Operation(operator, left, right)).into()
        })
    }

    fn term(&mut self, cursor: &mut Cursor, depth: u32) -> Result<Value> {
        if depth > DEEPEST {
            return Err(cursor.fault("the expression is nested too deeply"));
        }
        let mut value = match cursor.peek() {
            Some(b'(') => {
                cursor.take(1);
                let inner = self.operations(cursor, 0, depth + 1)?;
                cursor.expect(")")?;
                inner
            }
            Some(sign @ (b'+' | b'-' | b'~' | b'!')) => {
                cursor.take(1);
                let operand = self.term(cursor, depth + 1)?;
                return Ok(match sign {
                    b'+' => operand,
                    b'-' => self.operate(Operator::Subtract, 0.into(), operand),
                    b'~' => self.operate(Operator::Xor, operand, (-1).into()),
                    _ => {
                        let is_zero = self.operate(Operator::Equal, operand, 0.into());
                        self.operate(Operator::And, is_zero, 1.into())
                    }
                });
            }
            Some(b'\'') => {
                cursor.take(1);
                let byte =
                    cursor.character().ok_or_else(|| cursor.fault("expected a character"))?;
                cursor.eat("'");
                i64::from(byte).into()
            }
            Some(b'0'..=b'9') => self.numeral(cursor)?,
            Some(first) if first == b'"' || is_in_name(first) => match &*cursor.name()? {
                "." => self.here().into(),
                name => {
                    let symbol = self.symbols.named(name);
                    match self.symbols.all[symbol].definition {
                        Definition::Equal(value) if value.as_number().is_some() => value,
                        _ => symbol.into(),
                    }
                }
            },
            _ => return Err(cursor.fault("expected an expression")),
        };
        let [open, close] =
            if self.syntax.modifiers_in_parentheses { ["(", ")"] } else { ["@", ""] };
        let modifier = cursor.attempt(|cursor| {
            cursor.need(open)?;
            cursor.one_of(self.syntax.modifiers).filter(|_| cursor.eat(close))
        });
        if let Some(index) = modifier {
            value.modifier = index as u8 + 1;
        }
        Ok(value)
    }

    /// A number, or a reference such as `1f` to a numbered label.
    fn numeral(&mut self, cursor: &mut Cursor) -> Result<Value> {
        let start = *cursor;
        if let Some(number) = cursor.integer() {
            let number =
                u64::try_from(number).map_err(|_| start.fault("the number is too large"))?;
            return Ok((number as i64).into());
        }
        let word = cursor.word();
        let (digits, direction) = word.split_at(word.len() - 1);
        match (digits.parse(), direction) {
            (Ok(number), "f") => Ok(self.symbols.next_numbered(number).into()),
            (Ok(number), "b") => (self.symbols.last_numbered(number).map(Value::from))
                .ok_or_else(|| start.fault(format!("there is no label {number} before this"))),
            _ => Err(start.fault(format!("'{word}' is not a number"))),
        }
    }

    /// The result of an operation, if it has the form of a value.
    fn combine(&self, operator: Operator, x: Value, mut y: Value) -> Option<Value> {
        let addend = operator.apply(x.addend, y.addend)?;
        match operator {
            Operator::Add => {}
            Operator::Subtract if y.modifier == 0 => (y.symbol, y.base) = (y.base, y.symbol),
            _ => return x.as_number().and(y.as_number()).map(|_| addend.into()),
        }
        let modifier = x.modifier.max(y.modifier);
        let (mut symbols, mut bases, mut addend) = ([x.symbol, y.symbol], [x.base, y.base], addend);
        for (symbol, base) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            let pair = symbols[symbol].zip(bases[base]).filter(|_| modifier == 0);
            if let Some(distance) = pair.and_then(|(to, from)| self.distance(from, to)) {
                (symbols[symbol], bases[base]) = (None, None);
                addend = addend.wrapping_add(distance);
            }
        }
        let single = |[a, b]: [Option<SymbolId>; 2]| a.and(b).is_none().then_some(a.or(b));
        Some(Value { symbol: single(symbols)?, base: single(bases)?, addend, modifier })
    }

    /// The value in terms of labels and undefined symbols, as far as the layout is known.
    pub fn evaluate(&self, value: Value) -> Option<Value> {
        self.substitute(value, 0, &mut 0)
    }

    fn substitute(&self, value: Value, depth: u32, steps: &mut u32) -> Option<Value> {
        *steps += 1;
        if value.as_number().is_some() {
            return Some(value);
        } else if depth > DEEPEST || *steps > MOST_STEPS {
            return None;
        }
        let mut meaning = |symbol: Option<SymbolId>| {
            let Some(symbol) = symbol else { return Some(Value::default()) };
            match self.symbols.all[symbol].definition {
                Definition::Equal(value) => self.substitute(value, depth + 1, steps),
                Definition::Operation(operator, x, y) => {
                    let [x, y] = [x, y].map(|each| self.substitute(each, depth + 1, steps));
                    self.combine(operator, x?, y?)
                }
                _ => Some(symbol.into()),
            }
        };
        let (symbol, base) = (meaning(value.symbol)?, meaning(value.base)?);
        let symbol = Value { modifier: symbol.modifier.max(value.modifier), ..symbol };
        self.combine(Operator::Subtract, symbol.plus(value.addend), base)
    }
}
