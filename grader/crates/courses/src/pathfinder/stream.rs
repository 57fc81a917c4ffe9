//! Recovers what was painted, in order, from the bytes that were sent to a terminal.

use memchr::memmem;
use pathgrade_bins::internal::pathfinder::Colour;
use vte::{Params, Parser, Perform};

use model::text::as_utf8;

const CLEAR_SCREEN: &[u8] = b"\x1b[2J";
/// What a block character becomes when it is written or read in the wrong encoding.
const GARBLED_BLOCKS: [char; 3] = ['?', '\u{fffd}', 'â'];

/// One cell of the screen, given a colour.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stroke {
    pub row: usize,
    pub col: usize,
    /// Its number in the 256-colour table.
    pub colour: u16,
}

impl Stroke {
    /// Whether it has this colour.
    pub fn is(&self, colour: Colour) -> bool {
        self.colour == colour as u16
    }
}

/// What a program showed on a terminal.
#[derive(Default)]
pub struct Recording {
    /// A cell is drawn as a rectangle's four sides. Those repeats are left out.
    pub strokes: Vec<Stroke>,
    /// Whether the screen was cleared again after something was painted.
    pub is_closed: bool,
    /// Everything that was printed and is not a stroke.
    pub text: String,
    /// Whether a block came out as a question mark or as undecodable bytes.
    pub is_garbled: bool,
    /// A row and a column, counted from 0.
    cursor: (usize, usize),
    colour: Option<u16>,
}

/// Whether an output is a terminal stream. The lab's program always clears the screen.
pub fn is_stream(output: &[u8]) -> bool {
    memmem::find(output, CLEAR_SCREEN).is_some()
}

/// Plays an output as a terminal would.
pub fn read(output: &[u8]) -> Recording {
    let mut recording = Recording::default();
    Parser::new().advance(&mut recording, &as_utf8(output));
    recording
}

impl Perform for Recording {
    fn print(&mut self, glyph: char) {
        let (row, col) = self.cursor;
        self.cursor = (row, col + 1);
        let Some(colour) = self.colour else {
            self.text.push(glyph);
            return;
        };
        // An error message comes out in whatever colour was last used.
        if self.is_closed || is_part_of_a_sentence(glyph) {
            self.text.push(glyph);
        } else if GARBLED_BLOCKS.contains(&glyph) {
            self.is_garbled = true;
        } else {
            let stroke = Stroke { row, col, colour };
            if self.strokes.last() != Some(&stroke) {
                self.strokes.push(stroke);
            }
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
        // `H` and `f` move the cursor, `m` sets the colour, and `J` clears the screen.
        match (action, &numbers[..]) {
            ('H' | 'f', &[row, col]) => self.cursor = (zero_based(row), zero_based(col)),
            ('H' | 'f', _) => self.cursor = (0, 0),
            ('m', &[38, 5, colour, ..]) => self.colour = Some(colour),
            ('m', [] | [0 | 39]) => self.colour = None,
            ('J', [2]) => self.is_closed = !self.strokes.is_empty() || self.is_garbled,
            _ => {}
        }
    }
}

fn is_part_of_a_sentence(glyph: char) -> bool {
    glyph.is_ascii_alphanumeric() || " .,:;()'\"-/".contains(glyph)
}

/// A terminal counts rows and columns from 1.
fn zero_based(number: u16) -> usize {
    usize::from(number.saturating_sub(1))
}
