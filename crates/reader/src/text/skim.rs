//! Steps over text without parsing it: bracketed groups, metadata and use-list orders.

use memchr::{memchr2, memchr3};

use super::cursor::Cursor;
use super::{Result, fail};

impl Cursor<'_> {
    /// Skips from an opening bracket to its partner, and returns the position after that. Other
    /// kinds of bracket are not looked at, so the search runs at the speed of `memchr`.
    pub fn skip_group(&mut self) -> Result<usize> {
        let open = self.peek();
        let close = match open {
            b'(' => b')',
            b'[' => b']',
            b'{' => b'}',
            _ => return self.expected("an opening bracket"),
        };
        let (mut from, mut depth) = (self.position + 1, 1usize);
        while depth > 0 {
            let Some(distance) = memchr3(open, close, b'"', &self.bytes[from..]) else {
                return fail(self.position, format!("this '{}' is never closed", open as char));
            };
            let found = from + distance;
            from = match (self.comment_around(from, found)?, self.bytes[found]) {
                (Some(end), _) => end,
                (None, b'"') => self.string_end(found)?,
                (None, bracket) => {
                    depth = if bracket == open { depth + 1 } else { depth - 1 };
                    found + 1
                }
            };
        }
        self.move_to(from);
        Ok(from)
    }

    /// The end of the comment that holds `position`, if one does. `from` is outside any comment,
    /// and no string starts between the two.
    fn comment_around(&self, mut from: usize, position: usize) -> Result<Option<usize>> {
        while let Some(distance) = memchr2(b';', b'/', &self.bytes[from..position]) {
            let start = from + distance;
            from = match self.comment_end(start) {
                Some(end) if end > position => return Ok(Some(end)),
                Some(end) => end,
                None if self.byte_at(start + 1) == b'*' => {
                    return fail(start, "this comment is never closed");
                }
                None => start + 1,
            };
        }
        Ok(None)
    }

    /// Skips a token, or a whole group if the token opens one. Makes progress unless at the end.
    pub fn skip_token(&mut self) -> Result<()> {
        match self.peek() {
            b'(' | b'[' | b'{' => self.skip_group().map(drop),
            b'"' => self.raw_string().map(drop),
            b'/' if self.peek_second() == b'*' => {
                fail(self.position, "this comment is never closed")
            }
            b'%' | b'@' | b'!' | b'#' | b'^' => {
                self.advance(1 + self.word_at(self.position + 1).len());
                Ok(())
            }
            _ if self.is_at_end() => self.expected("more text"),
            _ => {
                self.advance(self.word().len().max(1));
                Ok(())
            }
        }
    }

    /// Skips `!name`, where the name may have escapes, and returns the name.
    #[inline]
    pub fn metadata_name(&mut self) -> &[u8] {
        let start = self.position + 1;
        let mut end = start + self.word_at(start).len();
        while self.byte_at(end) == b'\\' {
            end += 1 + self.word_at(end + 1).len();
        }
        self.move_to(end);
        &self.bytes[start..end]
    }

    /// Skips `!1`, `!"string"`, `!{...}` or `!Kind(...)`.
    #[inline]
    pub fn skip_metadata(&mut self) -> Result<()> {
        if self.peek() != b'!' {
            self.eat_keyword("metadata");
            self.eat_keyword("distinct");
        }
        if self.peek() != b'!' {
            return self.expected("metadata");
        }
        if let Some((_, end)) = self.digits_at(self.position + 1) {
            self.move_to(end);
            return Ok(());
        }
        let has_kind = !self.metadata_name().is_empty();
        match (has_kind, self.peek()) {
            (true, b'(') | (false, b'{' | b'"') => self.skip_token(),
            (true, _) => self.expected("'('"),
            (false, _) => self.expected("a number, a string or '{' after '!'"),
        }
    }

    /// Skips `!kind !node`.
    #[inline]
    pub fn skip_attachment(&mut self) -> Result<()> {
        if self.peek() != b'!' {
            return self.expected("a metadata attachment");
        }
        self.metadata_name();
        self.skip_metadata()
    }

    /// Skips what follows `uselistorder` or `uselistorder_bb`: operands, and then `, { indices }`.
    pub fn skip_use_list_order(&mut self) -> Result<()> {
        while !(self.eat(b',') && self.peek() == b'{') {
            self.skip_token()?;
        }
        self.skip_token()
    }
}
