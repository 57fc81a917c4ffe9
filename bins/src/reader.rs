//! Reads whitespace-separated tokens from a stream, knowing the place of each.
//!
//! Only a small window of the input is held, and no token or gap may be endless, so junk of any
//! size is refused at once.

use std::fmt::Display;
use std::io::{ErrorKind, Read};
use std::ops::RangeInclusive;

use crate::error::{InputError, Place};
use crate::text::{decoding, quote};

/// The most bytes in one token, or in the white space between two.
pub(crate) const MAX_RUN: usize = 1 << 20;

const WINDOW: usize = 1 << 15;

/// White space as C's `isspace` has it.
pub(crate) fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

pub(crate) struct Reader<'a> {
    source: Box<dyn Read + 'a>,
    /// `window[next..filled]` has been read from the source and not yet taken.
    window: Vec<u8>,
    next: usize,
    filled: usize,
    /// A terminal would wait for more if it were read again after its end.
    ended: bool,
    place: Place,
    after_carriage_return: bool,
}

impl<'a> Reader<'a> {
    pub fn new(source: impl Read + 'a) -> Self {
        Self {
            source: Box::new(decoding(source)),
            window: vec![0; WINDOW],
            next: 0,
            filled: 0,
            ended: false,
            place: Place { line: 1, column: 1 },
            after_carriage_return: false,
        }
    }

    /// The next token, on whatever line. It is empty at the end of the input.
    #[inline]
    pub fn token(&mut self) -> Result<Token<'_>, InputError> {
        self.skip_while(is_space)?;
        self.take_token()
    }

    /// The next token on this line. It is empty at the end of the line.
    #[inline]
    pub fn token_on_line(&mut self) -> Result<Token<'_>, InputError> {
        self.skip_while(|byte| is_space(byte) && !matches!(byte, b'\n' | b'\r'))?;
        self.take_token()
    }

    /// The bytes that are at hand without reading, for a parser that can take many tokens at once.
    pub fn ahead(&self) -> &[u8] {
        &self.window[self.next..self.filled]
    }

    /// Takes `count` bytes of [`Self::ahead`], which must be ASCII and hold no line end.
    pub fn advance(&mut self, count: usize) {
        self.next += count;
        self.place.column += count as u64;
    }

    #[inline]
    fn skip_while(&mut self, skipped: impl Fn(u8) -> bool) -> Result<(), InputError> {
        for _ in 0..=MAX_RUN {
            if self.next == self.filled && !self.refill()? {
                return Ok(());
            }
            let byte = self.window[self.next];
            if !skipped(byte) {
                return Ok(());
            }
            match byte {
                b'\n' if self.after_carriage_return => {}
                b'\n' | b'\r' => self.place = Place { line: self.place.line + 1, column: 1 },
                _ => self.place.column += 1,
            }
            self.after_carriage_return = byte == b'\r';
            self.next += 1;
        }
        Err(self.place.error(format!("found over {MAX_RUN} bytes of white space in a row")))
    }

    #[inline]
    fn take_token(&mut self) -> Result<Token<'_>, InputError> {
        let place = self.place;
        let mut length = 0;
        while self.next + length < self.filled || self.refill()? {
            let byte = self.window[self.next + length];
            if is_space(byte) {
                break;
            }
            if length == MAX_RUN {
                let start = quote(&String::from_utf8_lossy(self.ahead()));
                return Err(place.error(format!("found a word of over {MAX_RUN} bytes, {start}")));
            }
            let continues_a_character = byte & 0xC0 == 0x80;
            self.place.column += u64::from(!continues_a_character);
            self.after_carriage_return = false;
            length += 1;
        }
        let start = self.next;
        self.next += length;
        Ok(Token { bytes: &self.window[start..self.next], place, ends_input: self.ended })
    }

    /// Reads more of the source, keeping what has not been taken. False at the end of the input.
    #[cold]
    fn refill(&mut self) -> Result<bool, InputError> {
        if self.next > 0 {
            self.window.copy_within(self.next..self.filled, 0);
            self.filled -= self.next;
            self.next = 0;
        }
        if self.filled == self.window.len() {
            self.window.resize(2 * self.filled, 0);
        }
        while !self.ended {
            match self.source.read(&mut self.window[self.filled..]) {
                Ok(0) => self.ended = true,
                Ok(count) => {
                    self.filled += count;
                    return Ok(true);
                }
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(InputError::unreadable(error)),
            }
        }
        Ok(false)
    }
}

/// A run of bytes between white space, or nothing where the line or the input ends.
#[derive(Clone, Copy)]
pub(crate) struct Token<'a> {
    pub bytes: &'a [u8],
    pub place: Place,
    ends_input: bool,
}

impl Token<'_> {
    pub fn is_end(&self) -> bool {
        self.bytes.is_empty()
    }

    /// Requires that there be no token here. `what` is what should have ended.
    pub fn end(&self, what: impl Display) -> Result<(), InputError> {
        if self.is_end() { Ok(()) } else { Err(self.expected(format_args!("the end of {what}"))) }
    }

    /// The token as a whole number within `range`. `what` names it in an error.
    #[inline]
    pub fn number<T>(&self, what: impl Display, range: RangeInclusive<T>) -> Result<T, InputError>
    where
        T: TryFrom<i128> + PartialOrd + Display,
    {
        let number = self.integer().and_then(|number| T::try_from(number).ok());
        number.filter(|number| range.contains(number)).ok_or_else(|| {
            let (least, most) = range.into_inner();
            self.expected(format_args!("{what} (a whole number from {least} to {most})"))
        })
    }

    /// Works on bytes, because checking for UTF-8 first would cost more than the parse itself.
    #[inline]
    pub fn integer(&self) -> Option<i128> {
        let (sign, digits) = match self.bytes {
            [b'-', digits @ ..] => (-1, digits),
            [b'+', digits @ ..] | digits => (1, digits),
        };
        let size = digits.iter().try_fold(0u64, |size, &byte| {
            size.checked_mul(10)?.checked_add(char::from(byte).to_digit(10)?.into())
        })?;
        (!digits.is_empty()).then(|| sign * i128::from(size))
    }

    /// The error for finding this token where `what` belongs.
    #[cold]
    pub fn expected(&self, what: impl Display) -> InputError {
        let error = self.place.error(format!("expected {what}, found {}", self.describe()));
        if self.bytes.contains(&0) || str::from_utf8(self.bytes).is_err() {
            return error.because("save the file as UTF-8 text");
        }
        error
    }

    pub fn describe(&self) -> String {
        match self.bytes {
            [] if self.ends_input => "the end of the input".into(),
            [] => "the end of the line".into(),
            bytes => quote(&String::from_utf8_lossy(bytes)),
        }
    }
}
