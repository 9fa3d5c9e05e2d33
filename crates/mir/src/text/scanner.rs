//! Words, numbers and strings. Nothing continues past the end of its line.

use std::borrow::Cow;

use lanewright_support::Align;

use super::ParseError;
use super::keywords::{Keyword, flag_named};

pub(super) type Result<T = ()> = std::result::Result<T, ParseError>;

/// LLVM's limit.
const MAX_ALIGN: u64 = 1 << 32;

pub(super) fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'-')
}

pub(super) fn error_at<T>(offset: usize, message: impl Into<String>) -> Result<T> {
    Err(ParseError { offset, message: message.into() })
}

/// A position in the text, which is never at a space or a comment.
#[derive(Clone, Copy)]
pub(super) struct Scanner<'a> {
    text: &'a [u8],
    pub(super) offset: usize,
}

impl<'a> Scanner<'a> {
    pub(super) fn new(text: &'a [u8]) -> Self {
        let mut scanner = Self { text, offset: 0 };
        scanner.advance(0);
        scanner
    }

    fn rest(&self) -> &'a [u8] {
        &self.text[self.offset..]
    }

    fn run(&self, keep: impl Fn(u8) -> bool) -> usize {
        self.rest().iter().take_while(|&&byte| keep(byte)).count()
    }

    fn advance(&mut self, length: usize) {
        self.offset += length;
        self.offset += self.run(|byte| matches!(byte, b' ' | b'\t' | b'\r'));
        if self.peek() == Some(b';') {
            self.offset += self.run(|byte| byte != b'\n');
        }
    }

    pub(super) fn peek(&self) -> Option<u8> {
        self.rest().first().copied()
    }

    pub(super) fn expected<T>(&self, what: &str) -> Result<T> {
        error_at(self.offset, format!("expected {what}"))
    }

    pub(super) fn at_line_end(&self) -> bool {
        matches!(self.peek(), None | Some(b'\n'))
    }

    pub(super) fn skip_blank_lines(&mut self) {
        while self.eat("\n") {}
    }

    pub(super) fn skip_line(&mut self) {
        self.offset += self.run(|byte| byte != b'\n');
        self.skip_blank_lines();
    }

    pub(super) fn end_line(&mut self) -> Result {
        if !self.at_line_end() {
            return self.expected("the end of the line");
        }
        self.skip_blank_lines();
        Ok(())
    }

    pub(super) fn sees(&self, prefix: &str) -> bool {
        self.rest().starts_with(prefix.as_bytes())
    }

    pub(super) fn eat(&mut self, prefix: &str) -> bool {
        let found = self.sees(prefix);
        if found {
            self.advance(prefix.len());
        }
        found
    }

    pub(super) fn expect(&mut self, prefix: &str) -> Result {
        if self.eat(prefix) { Ok(()) } else { self.expected(&format!("`{prefix}`")) }
    }

    /// The next word, which is empty if there is none.
    pub(super) fn peek_word(&self) -> &'a str {
        std::str::from_utf8(&self.rest()[..self.run(is_word_byte)]).unwrap_or_default()
    }

    pub(super) fn word(&mut self) -> &'a str {
        let word = self.peek_word();
        self.advance(word.len());
        word
    }

    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        self.peek_word() == word && self.eat(word)
    }

    pub(super) fn expect_word(&mut self, word: &str) -> Result {
        if self.eat_word(word) { Ok(()) } else { self.expected(&format!("`{word}`")) }
    }

    /// Takes the next word if `lookup` knows it.
    pub(super) fn eat_with<T>(&mut self, lookup: impl FnOnce(&'a str) -> Option<T>) -> Option<T> {
        let found = lookup(self.peek_word())?;
        self.word();
        Some(found)
    }

    pub(super) fn named<T>(
        &mut self,
        what: &str,
        lookup: impl FnOnce(&'a str) -> Option<T>,
    ) -> Result<T> {
        match (self.eat_with(lookup), self.peek_word()) {
            (Some(found), _) => Ok(found),
            (None, "") => self.expected(what),
            (None, word) => self.expected(&format!("{what}, not `{word}`")),
        }
    }

    pub(super) fn keyword<K: Keyword>(&mut self) -> Result<K> {
        self.eat_with(K::from_keyword).map_or_else(
            || {
                let words: Vec<&str> = K::ALL.iter().map(|variant| variant.keyword()).collect();
                self.expected(&format!("one of {}", words.join(", ")))
            },
            Ok,
        )
    }

    pub(super) fn flags<F: bitflags::Flags + Copy>(&mut self) -> F {
        let mut flags = F::empty();
        while let Some(flag) = self.eat_with(flag_named) {
            flags.insert(flag);
        }
        flags
    }

    pub(super) fn number<T: TryFrom<i128>>(&mut self) -> Result<T> {
        let offset = self.offset;
        let value = self.named("a number", |word| {
            let (sign, digits) = word.strip_prefix('-').map_or((1, word), |rest| (-1, rest));
            let (radix, digits) = digits.strip_prefix("0x").map_or((10, digits), |rest| (16, rest));
            Some(sign * i128::from(u64::from_str_radix(digits, radix).ok()?))
        })?;
        T::try_from(value).or_else(|_| error_at(offset, "this number is out of range"))
    }

    /// `+ n` or `- n`, or zero if neither follows.
    pub(super) fn addend(&mut self) -> Result<i64> {
        let offset = self.offset;
        let sign = match () {
            () if self.eat("+") => 1,
            () if self.eat("-") => -1,
            () => return Ok(0),
        };
        let value = sign * i128::from(self.number::<u64>()?);
        i64::try_from(value).or_else(|_| error_at(offset, "this offset is out of range"))
    }

    pub(super) fn align(&mut self) -> Result<Align> {
        let offset = self.offset;
        let align = Align::new(self.number()?).filter(|align| align.bytes() <= MAX_ALIGN);
        align.map_or_else(|| error_at(offset, "an alignment is a power of two up to 2^32"), Ok)
    }

    /// A quoted string, in which `\` and two hexadecimal digits stand for a byte.
    pub(super) fn string(&mut self) -> Result<Cow<'a, [u8]>> {
        if self.peek() != Some(b'"') {
            return self.expected("a string");
        }
        let rest = &self.rest()[1..];
        let end = rest.iter().position(|byte| matches!(byte, b'"' | b'\n'));
        let Some(length) = end.filter(|&end| rest[end] == b'"') else {
            return error_at(self.offset, "this string does not end on its line");
        };
        let mut pieces = rest[..length].split(|&byte| byte == b'\\');
        let mut bytes = Cow::Borrowed(pieces.next().unwrap_or_default());
        let mut offset = self.offset + 1 + bytes.len();
        for piece in pieces {
            let digit = |index: usize| char::from(*piece.get(index)?).to_digit(16);
            let Some((high, low)) = digit(0).zip(digit(1)) else {
                return error_at(offset, "expected two hexadecimal digits after `\\`");
            };
            bytes.to_mut().push((high << 4 | low) as u8);
            bytes.to_mut().extend_from_slice(&piece[2..]);
            offset += 1 + piece.len();
        }
        self.advance(length + 2);
        Ok(bytes)
    }

    /// A word or a string.
    pub(super) fn name(&mut self) -> Result<Cow<'a, [u8]>> {
        match self.word() {
            "" if self.sees("\"") => self.string(),
            "" => self.expected("a name"),
            word => Ok(word.as_bytes().into()),
        }
    }

    /// `prefix` and the number of one of the `count` things that were declared so far.
    pub(super) fn reference(&mut self, prefix: &str, count: usize) -> Result<u32> {
        let offset = self.offset;
        self.expect(prefix)?;
        match self.number::<u32>()? {
            number if (number as usize) < count => Ok(number),
            number => error_at(offset, format!("`{prefix}{number}` is not declared")),
        }
    }

    /// The start of a declaration, which must have the number `next`.
    pub(super) fn declaration(&mut self, prefix: &str, next: usize) -> Result {
        let offset = self.offset;
        self.expect(prefix)?;
        if self.number::<usize>()? != next {
            return error_at(offset, format!("expected `{prefix}{next}`, the next in order"));
        }
        self.expect("=")
    }
}
