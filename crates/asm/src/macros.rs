//! Macros and repetitions: `.macro`, `.rept`, `.irp` and `.irpc`.

use std::rc::Rc;

use crate::cursor::is_in_name;
use crate::reader::{Reader, label, next_line};
use crate::source::string_length;
use crate::{Cursor, Fault, Result, source};

struct Parameter {
    name: String,
    default: String,
    is_required: bool,
    takes_rest: bool,
}

pub(crate) struct Macro {
    parameters: Vec<Parameter>,
    body: String,
}

/// Takes the lines up to the directive that closes a block, and that directive.
fn block<'t>(rest: &mut &'t str, opening: &[&str], closing: &[&str]) -> Result<&'t str> {
    let (whole, mut depth) = (*rest, 0);
    while !rest.is_empty() {
        let mut cursor = Cursor(next_line(rest));
        while label(&mut cursor).is_some() {}
        let name = cursor.take_while(is_in_name);
        let is_among = |names: &[&str]| names.iter().any(|each| each.eq_ignore_ascii_case(name));
        depth += i32::from(is_among(opening)) - i32::from(is_among(closing));
        if depth < 0 {
            return Ok(&whole[..name.as_ptr().addr() - whole.as_ptr().addr()]);
        }
    }
    Err(Fault::new(format!("the block has no {}", closing[0])))
}

/// Takes an argument and the comma after it. A blank ends one too, unless an operator is beside it.
fn argument<'t>(cursor: &mut Cursor<'t>) -> &'t str {
    const OPERATORS: &[u8] = b"+-*/&|^<>=";
    cursor.peek();
    let (bytes, mut depth, mut at) = (cursor.0.as_bytes(), 0, 0);
    while let Some(&byte) = bytes.get(at) {
        match byte {
            b'(' | b'[' => depth += 1,
            b')' | b']' => depth -= 1,
            b'"' => at += string_length(&bytes[at..]) - 1,
            b',' if depth <= 0 => break,
            b' ' | b'\t' if depth <= 0 => {
                let beside =
                    [bytes[..at].trim_ascii_end().last(), bytes[at..].trim_ascii_start().first()];
                if !beside.into_iter().flatten().any(|byte| OPERATORS.contains(byte)) {
                    break;
                }
            }
            _ => {}
        }
        at += 1;
    }
    let text = cursor.take(at).trim_ascii_end();
    cursor.eat(",");
    text.strip_prefix('"').and_then(|inside| inside.strip_suffix('"')).unwrap_or(text)
}

/// `body` with a value for each `\name`, and the number of the invocation for `\@`.
fn substitute(mut body: &str, values: &[(&str, &str)], invocation: usize) -> String {
    let mut text = String::with_capacity(body.len());
    while let Some((before, rest)) = body.split_once('\\') {
        text += before;
        let length = rest.bytes().take_while(|&byte| is_in_name(byte) && byte != b'.').count();
        if let Some((_, value)) = values.iter().find(|(name, _)| *name == &rest[..length]) {
            text += value;
            body = &rest[length..];
        } else if let Some(after) = rest.strip_prefix("()") {
            body = after;
        } else if let Some(after) = rest.strip_prefix('@') {
            text += &invocation.to_string();
            body = after;
        } else {
            text.push('\\');
            body = rest;
        }
    }
    text + body
}

impl Reader<'_, '_> {
    pub(crate) fn find_macro(&self, name: &str) -> Option<Rc<Macro>> {
        if self.macros.is_empty() {
            None
        } else {
            self.macros.get(&name.to_ascii_lowercase()).cloned()
        }
    }

    pub(crate) fn macro_directive(
        &mut self,
        name: &str,
        cursor: &mut Cursor,
        rest: &mut &str,
    ) -> Result<bool> {
        let repeated = |rest| block(rest, &[".rept", ".rep", ".irp", ".irpc"], &[".endr"]);
        match name {
            ".macro" => self.define_macro(cursor, rest)?,
            ".include" => {
                let text = source::included(cursor, self.a.options.directories)?;
                self.read_nested(&source::clean(&text, self.a.syntax))?
            }
            ".purgem" => {
                let name = cursor.name()?.to_ascii_lowercase();
                self.macros
                    .remove(&name)
                    .ok_or_else(|| Fault::new(format!("there is no macro '{name}'")))?;
            }
            ".rept" | ".rep" => {
                let (count, body) = (self.a.early_number(cursor)?, repeated(rest)?);
                for _ in 0..count {
                    if self.expand(body)? {
                        break;
                    }
                }
            }
            ".irp" | ".irpc" => {
                let (parameter, body, mut values) = (cursor.name()?, repeated(rest)?, Vec::new());
                cursor.eat(",");
                while !cursor.is_done() || values.is_empty() {
                    values.push(argument(cursor));
                }
                if name == ".irpc" {
                    values =
                        values.iter().flat_map(|text| text.split_inclusive(|_| true)).collect();
                }
                for value in values {
                    if self.expand(&substitute(body, &[(&parameter, value)], self.invocations))? {
                        break;
                    }
                }
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn define_macro(&mut self, cursor: &mut Cursor, rest: &mut &str) -> Result {
        let (name, mut parameters) = (cursor.name()?.to_ascii_lowercase(), Vec::new());
        cursor.eat(",");
        while !cursor.is_done() {
            let name = cursor.name()?.into_owned();
            let qualifier = if cursor.eat(":") { cursor.word() } else { "" };
            let default = if cursor.eat("=") { argument(cursor) } else { "" }.to_owned();
            cursor.eat(",");
            let (is_required, takes_rest) = (qualifier == "req", qualifier == "vararg");
            parameters.push(Parameter { name, default, is_required, takes_rest });
        }
        let body = block(rest, &[".macro"], &[".endm", ".endmacro"])?.to_owned();
        match self.macros.insert(name.clone(), Rc::new(Macro { parameters, body })) {
            Some(_) => Err(Fault::new(format!("the macro '{name}' is already defined"))),
            None => Ok(()),
        }
    }

    pub(crate) fn invoke(&mut self, called: &Macro, mut cursor: Cursor) -> Result {
        let parameters = &called.parameters;
        let mut values: Vec<_> =
            parameters.iter().map(|each| (&*each.name, &*each.default)).collect();
        let mut next = 0;
        while !cursor.is_done() {
            let named = cursor.attempt(|cursor| {
                let name = cursor.word();
                let position = parameters.iter().position(|each| each.name == name)?;
                (cursor.eat("=") && !cursor.0.starts_with('=')).then_some(position)
            });
            let position = named.unwrap_or(next);
            let parameter =
                parameters.get(position).ok_or_else(|| cursor.fault("too many arguments"))?;
            let value =
                if parameter.takes_rest { cursor.take_rest() } else { argument(&mut cursor) };
            if !value.is_empty() {
                values[position].1 = value;
            }
            next = position + 1;
        }
        let mut given = parameters.iter().zip(&values);
        if let Some((missing, _)) =
            given.find(|(each, value)| each.is_required && value.1.is_empty())
        {
            return Err(Fault::new(format!("the parameter '{}' needs a value", missing.name)));
        }
        self.invocations += 1;
        self.expand(&substitute(&called.body, &values, self.invocations - 1)).map(drop)
    }
}
