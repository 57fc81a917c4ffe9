//! Recovers what was painted, in order, from the bytes that were sent to a terminal.

use vte::{Params, Parser, Perform};

/// One cell of the screen, given a colour.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stroke {
    pub row: usize,
    pub col: usize,
    /// Its number in the 256-colour table.
    pub colour: u16,
}

#[derive(Default)]
pub struct Recording {
    /// Without the repeats that come of drawing a cell as a rectangle's four sides.
    pub strokes: Vec<Stroke>,
    /// Whether the screen was cleared again after something was painted.
    pub is_closed: bool,
    /// What was printed in no colour.
    pub text: String,
    /// Whether a block came out as a question mark or as undecodable bytes.
    pub is_garbled: bool,
    cursor: (usize, usize),
    colour: Option<u16>,
}

pub fn is_one(output: &[u8]) -> bool {
    memchr::memmem::find(output, b"\x1b[2J").is_some()
}

pub fn read(output: &[u8]) -> Recording {
    let mut recording = Recording::default();
    Parser::new().advance(&mut recording, &crate::text::as_utf8(output));
    recording
}

impl Perform for Recording {
    fn print(&mut self, glyph: char) {
        let (row, col) = self.cursor;
        self.cursor.1 += 1;
        match self.colour.filter(|_| !self.is_closed) {
            Some(_) if ['?', '\u{fffd}', 'â'].contains(&glyph) => self.is_garbled = true,
            // An error message comes out in whatever colour was last used.
            Some(colour) if !glyph.is_ascii_alphanumeric() && !" .,:;()'\"-/".contains(glyph) => {
                let stroke = Stroke { row, col, colour };
                self.strokes.extend((self.strokes.last() != Some(&stroke)).then_some(stroke));
            }
            _ => self.text.push(glyph),
        }
    }

    fn execute(&mut self, control: u8) {
        if control == b'\n' {
            self.cursor = (self.cursor.0 + 1, 0);
            self.text.push('\n');
        }
    }

    fn csi_dispatch(&mut self, params: &Params, _: &[u8], _: bool, action: char) {
        let numbers: Vec<_> = params.iter().flatten().copied().collect();
        let from_zero = |number: u16| usize::from(number.saturating_sub(1));
        match (action, &numbers[..]) {
            ('H' | 'f', &[row, col]) => self.cursor = (from_zero(row), from_zero(col)),
            ('H' | 'f', _) => self.cursor = (0, 0),
            ('m', &[38, 5, colour, ..]) => self.colour = Some(colour),
            ('m', [] | [0 | 39]) => self.colour = None,
            ('J', [2]) => self.is_closed = !self.strokes.is_empty() || self.is_garbled,
            _ => {}
        }
    }
}
