//! The tokens of IR text, read straight from the bytes when the parser says which it wants.
//!
//! A cursor always rests on the first byte of a token or at its end: whatever consumes a token
//! also consumes the spaces and comments behind it.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use lanewright_ir::Name;
use memchr::{memchr, memchr2, memmem};

use super::{Result, fail};

/// What follows `%`, `@` or `$`, or precedes the colon of a label.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Symbol<'a> {
    Number(u32),
    Name(Name<'a>),
}

impl fmt::Display for Symbol<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Name(name) if name.iter().all(|&byte| is_word_byte(byte)) => {
                name.escape_ascii().fmt(f)
            }
            Self::Name(name) => write!(f, "\"{}\"", name.escape_ascii()),
        }
    }
}

static WORD_BYTES: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0u8);
    while byte < 128 {
        table[byte as usize] =
            byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'$' | b'.' | b'_');
        byte += 1;
    }
    table
};

/// The bytes that can start a space or a comment.
static GAP_BYTES: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0u8);
    while byte < 128 {
        table[byte as usize] = matches!(byte, b' ' | b'\t'..=b'\r' | b';' | b'/');
        byte += 1;
    }
    table
};

/// Whether `byte` can be part of a keyword, a number or a name without quotes.
#[inline(always)]
pub fn is_word_byte(byte: u8) -> bool {
    WORD_BYTES[byte as usize]
}

/// A word as a string, for the tables of keywords. Empty unless it is ASCII.
#[inline]
#[expect(unsafe_code, reason = "validating UTF-8 takes 3% of the time of a C++ module")]
pub fn spelling(word: &[u8]) -> &str {
    // SAFETY: ASCII is valid UTF-8.
    if word.is_ascii() { unsafe { str::from_utf8_unchecked(word) } } else { "" }
}

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    /// The input up to the end of the entity that is being read.
    pub bytes: &'a [u8],
    pub position: usize,
    /// All of it, so that a message can say what follows the entity.
    input: &'a [u8],
}

impl<'a> Cursor<'a> {
    pub fn new(input: &'a [u8], range: Range<usize>) -> Self {
        let mut cursor = Self { bytes: &input[..range.end], position: 0, input };
        cursor.move_to(range.start);
        cursor
    }

    /// A cursor on the first token at or after `position`.
    pub fn moved_to(mut self, position: usize) -> Self {
        self.move_to(position);
        self
    }

    /// Goes to the first token at or after `position`.
    #[inline(always)]
    pub fn move_to(&mut self, mut position: usize) {
        if self.byte_at(position) == b' ' {
            position += 1;
        }
        if GAP_BYTES[self.byte_at(position) as usize] {
            position = self.gap_end(position);
        }
        self.position = position;
    }

    /// The end of the spaces and comments at `position`.
    #[inline(never)]
    fn gap_end(&self, mut position: usize) -> usize {
        const SPACES: u64 = u64::from_le_bytes([b' '; 8]);
        loop {
            match self.byte_at(position) {
                b' ' | b'\t'..=b'\r' => position += 1,
                b';' | b'/' => match self.comment_end(position) {
                    Some(end) => position = end,
                    None => return position,
                },
                _ => return position,
            }
            if let Some(&next) = self.bytes[position..].first_chunk() {
                position += (u64::from_le_bytes(next) ^ SPACES).trailing_zeros() as usize / 8;
            }
        }
    }

    /// The end of the comment that starts at `start`, if one does.
    #[inline(never)]
    pub fn comment_end(&self, start: usize) -> Option<usize> {
        let rest = &self.bytes[start..];
        match rest {
            [b';', ..] => Some(start + memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())),
            [b'/', b'*', inside @ ..] => Some(start + memmem::find(inside, b"*/")? + 4),
            _ => None,
        }
    }

    /// Zero at the end.
    #[inline(always)]
    pub fn byte_at(&self, position: usize) -> u8 {
        self.bytes.get(position).copied().unwrap_or(0)
    }

    #[inline(always)]
    pub fn peek(&self) -> u8 {
        self.byte_at(self.position)
    }

    #[inline(always)]
    pub fn peek_second(&self) -> u8 {
        self.byte_at(self.position + 1)
    }

    pub fn is_at_end(&self) -> bool {
        self.position >= self.bytes.len()
    }

    #[inline(always)]
    pub fn rest(&self) -> &'a [u8] {
        self.bytes.get(self.position..).unwrap_or_default()
    }

    /// Consumes a token of `len` bytes.
    #[inline(always)]
    pub fn advance(&mut self, len: usize) {
        self.move_to(self.position + len);
    }

    #[inline(always)]
    pub fn eat(&mut self, punctuation: u8) -> bool {
        let found = self.peek() == punctuation;
        if found {
            self.advance(1);
        }
        found
    }

    #[inline(always)]
    pub fn expect(&mut self, punctuation: u8) -> Result<()> {
        if self.eat(punctuation) { Ok(()) } else { self.expected_punctuation(punctuation) }
    }

    #[cold]
    fn expected_punctuation(&self, punctuation: u8) -> Result<()> {
        self.expected(format_args!("'{}'", punctuation as char))
    }

    /// Consumes a comma, unless it introduces a metadata attachment.
    #[inline(always)]
    pub fn eat_operand_comma(&mut self) -> bool {
        let start = self.position;
        let found = self.eat(b',') && self.peek() != b'!';
        if !found {
            self.position = start;
        }
        found
    }

    /// Steps through a list whose opening bracket has been consumed: whether an item follows.
    #[inline(always)]
    pub fn list_continues(&mut self, close: u8, is_first: bool) -> Result<bool> {
        if self.eat(close) {
            Ok(false)
        } else if is_first || self.eat(b',') {
            Ok(true)
        } else {
            self.expected(format_args!("',' or '{}'", close as char))
        }
    }

    #[inline(always)]
    pub fn word_at(&self, start: usize) -> &'a [u8] {
        let rest = self.bytes.get(start..).unwrap_or_default();
        &rest[..rest.iter().position(|&byte| !is_word_byte(byte)).unwrap_or(rest.len())]
    }

    /// The same for a word that may be long, as a mangled name is.
    fn long_word_at(&self, start: usize) -> &'a [u8] {
        let rest = self.bytes.get(start..).unwrap_or_default();
        let is_whole =
            |chunk: &&[u8; 8]| chunk.iter().fold(true, |all, &it| all & is_word_byte(it));
        let whole = 8 * rest.as_chunks().0.iter().take_while(is_whole).count();
        &rest[..whole + self.word_at(start + whole).len()]
    }

    /// The keyword or number here, if any, without consuming it.
    #[inline(always)]
    pub fn word(&self) -> &'a [u8] {
        self.word_at(self.position)
    }

    #[inline(always)]
    pub fn is_at(&self, keyword: &str) -> bool {
        self.rest().get(..keyword.len()) == Some(keyword.as_bytes())
            && !is_word_byte(self.byte_at(self.position + keyword.len()))
    }

    #[inline(always)]
    pub fn eat_keyword(&mut self, keyword: &str) -> bool {
        let found = self.is_at(keyword);
        if found {
            self.advance(keyword.len());
        }
        found
    }

    /// Consumes tokens that are spaced exactly as LLVM prints them, in one comparison. `printed`
    /// ends with a space. This is only ever a shortcut: other spacing must have a path too.
    #[inline(always)]
    pub fn eat_printed<const N: usize>(&mut self, printed: &[u8; N]) -> bool {
        let found = self.rest().first_chunk() == Some(printed);
        if found {
            self.position += N;
            if GAP_BYTES[self.peek() as usize] {
                self.position = self.gap_end(self.position);
            }
        }
        found
    }

    #[inline(always)]
    pub fn expect_keyword(&mut self, keyword: &str) -> Result<()> {
        if self.eat_keyword(keyword) { Ok(()) } else { self.expected(format_args!("'{keyword}'")) }
    }

    /// Consumes a word if `table` knows it.
    #[inline]
    pub fn eat_one_of<T>(&mut self, table: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        let word = self.word();
        table(spelling(word)).inspect(|_| self.advance(word.len()))
    }

    #[inline]
    pub fn one_of<T>(&mut self, table: impl FnOnce(&str) -> Option<T>, what: &str) -> Result<T> {
        self.eat_one_of(table).map_or_else(|| self.expected(what), Ok)
    }

    /// The number that the word at `start` is, and its end. At most 19 digits, which always fit.
    #[inline(always)]
    pub fn digits_at(&self, start: usize) -> Option<(u64, usize)> {
        let (mut number, mut end) = (0u64, start);
        loop {
            let byte = self.byte_at(end);
            if !byte.is_ascii_digit() {
                let is_number = (1..=19).contains(&(end - start)) && !is_word_byte(byte);
                return is_number.then_some((number, end));
            }
            number = number.wrapping_mul(10).wrapping_add(u64::from(byte - b'0'));
            end += 1;
        }
    }

    #[inline(always)]
    pub fn number<T: TryFrom<u64>>(&mut self) -> Result<T> {
        let Some((number, end)) = self.digits_at(self.position) else {
            return self.rare_number(self.word());
        };
        let number = number.try_into().or_else(|_| fail(self.position, "this number is too large"));
        self.move_to(end);
        number
    }

    /// Consumes `word`, which is here, if it is a number in hexadecimal or of any length.
    #[cold]
    fn rare_number<T: TryFrom<u64>>(&mut self, word: &[u8]) -> Result<T> {
        let (digits, radix) = word.strip_prefix(b"u0x").map_or((word, 10), |digits| (digits, 16));
        if digits.is_empty() || !digits.iter().all(|&digit| char::from(digit).is_digit(radix)) {
            return self.expected("a number");
        }
        match u64::from_str_radix(spelling(digits), radix).ok().and_then(|it| it.try_into().ok()) {
            Some(number) => Ok(number).inspect(|_| self.advance(word.len())),
            None => fail(self.position, "this number is too large"),
        }
    }

    /// The length of an array or a vector, and the `x` behind it, which needs no space before it.
    #[inline(always)]
    pub fn count<T: TryFrom<u64>>(&mut self) -> Result<T> {
        let count = match self.digits_at(self.position) {
            Some(_) => self.number()?,
            None => self.rare_number(self.word().strip_suffix(b"x").unwrap_or(self.word()))?,
        };
        self.expect_keyword("x").map(|()| count)
    }

    /// The position after the quote that closes the one at `start`.
    pub fn string_end(&self, start: usize) -> Result<usize> {
        match memchr(b'"', &self.bytes[start + 1..]) {
            Some(len) => Ok(start + len + 2),
            None => fail(start, "this string is never closed"),
        }
    }

    /// What stands between a pair of quotes, with its escapes as they are.
    pub fn raw_string(&mut self) -> Result<&'a [u8]> {
        if self.peek() != b'"' {
            return self.expected("a string");
        }
        let (start, end) = (self.position, self.string_end(self.position)?);
        self.move_to(end);
        Ok(&self.bytes[start + 1..end - 1])
    }

    pub fn string(&mut self) -> Result<Name<'a>> {
        let raw = self.raw_string()?;
        if !raw.contains(&b'\\') {
            return Ok(Cow::Borrowed(raw));
        }
        let mut bytes = Vec::with_capacity(raw.len());
        unescape(raw, &mut bytes);
        Ok(Cow::Owned(bytes))
    }

    pub fn unicode_string(&mut self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.string()?).into_owned())
    }

    /// Consumes a sigil, whichever it is, and the symbol behind it.
    #[inline(always)]
    pub fn symbol(&mut self) -> Result<Symbol<'a>> {
        if let Some((number, end)) = self.digits_at(self.position + 1)
            && number < u32::MAX.into()
        {
            self.move_to(end);
            return Ok(Symbol::Number(number as u32));
        }
        self.name().map(Symbol::Name)
    }

    fn name(&mut self) -> Result<Name<'a>> {
        let (sigil, word) = (self.peek() as char, self.long_word_at(self.position + 1));
        if self.peek_second() == b'"' {
            self.position += 1;
            return self.string();
        }
        if word.is_empty() {
            return fail(self.position, format!("expected a name after '{sigil}'"));
        }
        if word[0].is_ascii_digit() && word.iter().all(u8::is_ascii_digit) {
            return fail(self.position, "this number is too large");
        }
        self.advance(1 + word.len());
        Ok(Cow::Borrowed(word))
    }

    /// A symbol that must have this sigil.
    #[inline(always)]
    pub fn symbol_with(&mut self, sigil: u8, what: &str) -> Result<Symbol<'a>> {
        if self.peek() == sigil { self.symbol() } else { self.expected(what) }
    }

    /// Whether only spaces precede the token on its line.
    pub fn starts_line(&self) -> bool {
        let before = self.bytes[..self.position].iter().rfind(|byte| !b" \t".contains(byte));
        matches!(before, None | Some(b'\n' | b'\r'))
    }

    #[cold]
    #[inline(never)]
    pub fn expected<T>(&self, what: impl fmt::Display) -> Result<T> {
        fail(self.position, format!("expected {what}, found {}", self.describe_token()))
    }

    fn describe_token(&self) -> String {
        const LONGEST: usize = 60;
        let whole = Self { bytes: self.input, ..*self };
        let len = match whole.rest() {
            [] => return "the end of the input".into(),
            [b'"', ..] => return "a string".into(),
            [b'/', b'*', ..] => return "a comment that is never closed".into(),
            [byte, ..] if !byte.is_ascii_graphic() => return format!("the byte 0x{byte:02x}"),
            [b'%' | b'@' | b'!' | b'#', ..] => 1 + whole.word_at(self.position + 1).len(),
            _ => whole.word().len().max(1),
        };
        format!("'{}'", spelling(&whole.rest()[..len.min(LONGEST)]))
    }
}

/// Appends `raw` with `\\` and `\XX` decoded. Any other backslash stands for itself.
pub fn unescape(mut raw: &[u8], bytes: &mut Vec<u8>) {
    let digit = |byte: u8| (byte as char).to_digit(16).unwrap_or(0) as u8;
    loop {
        let (byte, len) = match *raw {
            [] => return,
            [b'\\', b'\\', ..] => (b'\\', 2),
            [b'\\', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => {
                (digit(high) << 4 | digit(low), 3)
            }
            [byte, ..] => (byte, 1),
        };
        bytes.push(byte);
        raw = &raw[len..];
    }
}
