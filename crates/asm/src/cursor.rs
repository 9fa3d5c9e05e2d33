//! A place in a statement, and the tokens that can be read from there.

use std::borrow::Cow;

use crate::source::string_length;

/// What is wrong with a statement.
#[derive(Clone, Debug)]
pub struct Fault {
    pub(crate) message: Cow<'static, str>,
    /// The address of the text that it is about. It locates the fault if that is in the file.
    pub(crate) address: usize,
}

pub type Result<T = ()> = std::result::Result<T, Fault>;

impl Fault {
    pub fn at(text: &str, message: impl Into<Cow<'static, str>>) -> Self {
        Self { message: message.into(), address: text.trim_ascii_start().as_ptr().addr() }
    }

    /// A fault of the statement as a whole.
    pub fn new(message: impl Into<Cow<'static, str>>) -> Self {
        Self { message: message.into(), address: 0 }
    }
}

/// What is left of a statement. Every token may have blanks before it.
#[derive(Clone, Copy, Debug)]
pub struct Cursor<'t>(pub &'t str);

pub(crate) fn is_in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$' | 128..)
}

impl<'t> Cursor<'t> {
    pub fn fault(&self, message: impl Into<Cow<'static, str>>) -> Fault {
        Fault::at(self.0, message)
    }

    pub fn peek(&mut self) -> Option<u8> {
        self.0 = self.0.trim_ascii_start();
        self.0.bytes().next()
    }

    pub fn is_done(&mut self) -> bool {
        self.peek().is_none()
    }

    pub fn finish(&mut self) -> Result {
        if self.is_done() { Ok(()) } else { Err(self.fault("expected the end of the statement")) }
    }

    pub fn take(&mut self, length: usize) -> &'t str {
        let taken;
        (taken, self.0) = self.0.split_at(length);
        taken
    }

    pub fn take_while(&mut self, test: impl Fn(u8) -> bool) -> &'t str {
        self.peek();
        self.take(self.0.bytes().take_while(|&byte| test(byte)).count())
    }

    pub fn take_rest(&mut self) -> &'t str {
        self.take(self.0.len()).trim_ascii()
    }

    /// Takes `text`, in either case, if it comes next.
    pub fn eat(&mut self, text: &str) -> bool {
        self.peek();
        let found = self.0.get(..text.len()).is_some_and(|next| next.eq_ignore_ascii_case(text));
        if found {
            self.take(text.len());
        }
        found
    }

    /// The same, for use with `?` in an operand.
    pub fn need(&mut self, text: &str) -> Option<()> {
        self.eat(text).then_some(())
    }

    pub fn expect(&mut self, text: &str) -> Result {
        self.need(text).ok_or_else(|| self.fault(format!("expected '{text}'")))
    }

    /// Letters, digits and underscores.
    pub fn word(&mut self) -> &'t str {
        self.take_while(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    }

    /// Takes a whole word that is among `words`, and gives its position there.
    pub fn one_of(&mut self, words: &[&str]) -> Option<usize> {
        self.attempt(|cursor| {
            let word = Some(cursor.word()).filter(|word| !word.is_empty())?;
            words.iter().position(|each| each.eq_ignore_ascii_case(word))
        })
    }

    /// Moves on only if `parse` succeeds.
    pub fn attempt<T>(&mut self, parse: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        let parsed = parse(&mut ahead)?;
        *self = ahead;
        Some(parsed)
    }

    /// Takes a word such as `x12`, and gives its number if that is below `count`.
    pub fn numbered(&mut self, prefix: &str, count: u32) -> Option<u32> {
        self.attempt(|cursor| {
            let (start, digits) = cursor.word().split_at_checked(prefix.len())?;
            let is_plain =
                start.eq_ignore_ascii_case(prefix) && (digits == "0" || !digits.starts_with('0'));
            digits.parse().ok().filter(|&number| is_plain && number < count)
        })
    }

    /// The name of a symbol, bare or in quotes.
    pub fn name(&mut self) -> Result<Cow<'t, str>> {
        if self.peek() == Some(b'"') {
            let (start, bytes) = (*self, self.string()?);
            if bytes.contains(&0) {
                return Err(start.fault("a name cannot have a zero byte"));
            }
            return Ok(bytes.into_iter().map(char::from).collect());
        }
        match self.take_while(is_in_name) {
            "" => Err(self.fault("expected a name")),
            name => Ok(name.into()),
        }
    }

    /// Up to the next `end` that is outside all brackets and quotes.
    pub fn until(&mut self, end: u8) -> &'t str {
        self.peek();
        let (bytes, mut depth, mut at) = (self.0.as_bytes(), 0, 0);
        while let Some(&byte) = bytes.get(at) {
            match byte {
                _ if depth == 0 && (byte == end || byte == b',') => break,
                b'(' | b'[' | b'{' => depth += 1,
                b')' | b']' | b'}' if depth == 0 => break,
                b')' | b']' | b'}' => depth -= 1,
                b'"' => at += string_length(&bytes[at..]) - 1,
                _ => {}
            }
            at += 1;
        }
        self.take(at).trim_ascii_end()
    }

    pub fn string(&mut self) -> Result<Vec<u8>> {
        let start = *self;
        self.expect("\"")?;
        let mut bytes = Vec::new();
        while !self.0.starts_with('"') {
            bytes.push(self.character().ok_or_else(|| start.fault("the string is not closed"))?);
        }
        self.take(1);
        Ok(bytes)
    }

    /// One character of a string, which may be an escape.
    pub(crate) fn character(&mut self) -> Option<u8> {
        let first = self.0.chars().next()?;
        self.take(first.len_utf8());
        if first != '\\' {
            return Some(first as u8);
        }
        let (radix, most) = match self.0.chars().next()? {
            '0'..='7' => (8, 3),
            'x' | 'X' => (16, self.take(1).len() + self.0.len()),
            other => {
                self.take(other.len_utf8());
                let control = "abtnvfr".find(other).map(|position| 7 + position as u8);
                return Some(control.unwrap_or(other as u8));
            }
        };
        let count = self.0.chars().take(most).take_while(|digit| digit.is_digit(radix)).count();
        let digits = self.take(count).chars().filter_map(|digit| digit.to_digit(radix));
        Some(digits.fold(0u32, |all, digit| all.wrapping_mul(radix).wrapping_add(digit)) as u8)
    }

    /// A whole number with no sign, in any base.
    pub fn integer(&mut self) -> Option<u128> {
        self.attempt(|cursor| {
            let word = cursor.word().trim_end_matches(['u', 'U', 'l', 'L']);
            let (digits, radix) = match word.as_bytes() {
                [b'0'..=b'9', .., b'h' | b'H'] => (&word[..word.len() - 1], 16),
                [b'0', b'x' | b'X', ..] => (&word[2..], 16),
                [b'0', b'b' | b'B', ..] => (&word[2..], 2),
                [b'0', ..] => (word, 8),
                _ => (word, 10),
            };
            u128::from_str_radix(digits, radix).ok()
        })
    }

    pub fn float<T: std::str::FromStr>(&mut self) -> Option<T> {
        self.attempt(|cursor| {
            let text =
                cursor.take_while(|byte| byte.is_ascii_alphanumeric() || b".+-".contains(&byte));
            ["0f", "0d"]
                .iter()
                .find_map(|mark| text.strip_prefix(mark))
                .unwrap_or(text)
                .parse()
                .ok()
        })
    }
}

/// What follows `start` in `text`, in either case.
pub(crate) fn strip<'t>(text: &'t [u8], start: &[u8]) -> Option<&'t [u8]> {
    let (head, rest) = text.split_at_checked(start.len())?;
    head.eq_ignore_ascii_case(start).then_some(rest)
}

pub(crate) fn is_in_mnemonic(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_')
}
