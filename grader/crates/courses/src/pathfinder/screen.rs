//! What a program painted on its terminal, and what should be there: the first map, the grey cells
//! in their order, and the solution.

use memchr::memmem;
use model::text::as_utf8;
use model::{FailureKind, Outcome, Pending};
use pathgrade_bins::internal::pathfinder::Colour;
use vte::{Params, Parser, Perform};

use super::text::{PrintedAnswer, check_path, check_path_found};
use super::{Checked, PathfinderPuzzle, order};
use crate::{path_to, steps_from};

/// What the lab's own code prints when `pathFinder` returns 1.
const LAB_SAYS_FOUND: &str = "Solution path found!";
/// What the lab's own code prints when `pathFinder` returns 0.
const LAB_SAYS_NOT_FOUND: &str = "Solution path not found.";
/// Part of what RARS prints when it stops a program that runs for too long.
const RARS_SAYS_STEP_LIMIT: &str = "maximum step limit";

/// Judges everything that the lab's program sent to its terminal.
pub fn judge_stream(puzzle: &PathfinderPuzzle, output: &[u8]) -> Outcome {
    let recording = play(output);
    if recording.is_garbled {
        return Outcome::Pending(Pending::fault(
            "the stream has an encoding problem: its blocks came out as \"?\"; \
             run RARS with -Dfile.encoding=UTF-8",
        ));
    }
    if recording.text.contains(RARS_SAYS_STEP_LIMIT) {
        let message = "the program never ends: RARS stopped it at its step limit";
        return Outcome::failed(FailureKind::TimeLimit, message);
    }
    let says_found = says_found(&recording.text);
    if !recording.is_closed && says_found.is_none() {
        let message = "the stream stops before the terminal is restored";
        return Outcome::failed(FailureKind::Crashed, message);
    }
    if let Err(fault) = check_overall(puzzle, &recording.strokes) {
        return Outcome::wrong(fault);
    }
    let Some(says_found) = says_found else {
        return Outcome::wrong("pathFinder returned neither 0 nor 1");
    };
    match check_path_found(puzzle, says_found) {
        Ok(()) => Outcome::passed(),
        Err(fault) => Outcome::wrong(fault),
    }
}

/// Whether the lab's code said that a path was found. `None` if it said nothing.
fn says_found(text: &str) -> Option<bool> {
    if text.contains(LAB_SAYS_NOT_FOUND) {
        Some(false)
    } else if text.contains(LAB_SAYS_FOUND) {
        Some(true)
    } else {
        None
    }
}

/// Checks the strokes of a whole run: the first map, then the search, then the solution.
pub fn check_overall(puzzle: &PathfinderPuzzle, strokes: &[Stroke]) -> Checked {
    let first_grey = strokes.iter().position(|stroke| stroke.is(Colour::Grey));
    let last_grey = strokes.iter().rposition(|stroke| stroke.is(Colour::Grey));
    let first_purple = strokes.iter().position(|stroke| stroke.is(Colour::Purple));
    let search_start = first_grey.or(first_purple).unwrap_or(strokes.len());
    let search_end = last_grey.map_or(search_start, |last| last + 1);
    check_first_map(puzzle, &strokes[..search_start])?;
    check_expansions(puzzle, &strokes[search_start..search_end])?;
    check_solution(puzzle, &strokes[search_end..])
}

/// Checks the strokes before the search, which must leave every cell in its own colour.
pub fn check_first_map(puzzle: &PathfinderPuzzle, strokes: &[Stroke]) -> Checked {
    for (cell, found) in final_colours(puzzle, strokes)?.into_iter().enumerate() {
        if found != Some(Colour::of(&puzzle.map, cell) as u16) {
            return Err(wrong_colour_message(puzzle, cell, found));
        }
    }
    Ok(())
}

/// Checks the strokes of the search, which must paint cells grey in an order that A* allows.
pub fn check_expansions(puzzle: &PathfinderPuzzle, strokes: &[Stroke]) -> Checked {
    let map = &puzzle.map;
    let mut grey = Vec::new();
    for stroke in strokes {
        let cell = painted_cell(puzzle, stroke)?;
        // Keeping the two ends in their own colours does no harm.
        let keeps_own_colour = stroke.is(Colour::of(map, cell));
        if stroke.is(Colour::Grey) && !map.is_water(cell) {
            grey.push(cell);
        } else if !keeps_own_colour {
            return Err(wrong_colour_message(puzzle, cell, Some(stroke.colour)));
        }
    }
    // The handout's text says that the search ends by expanding the goal.
    if grey.last() == Some(&map.goal()) {
        grey.pop();
    }
    if grey.is_empty() {
        return Err("no cell was painted grey, not even the start".to_owned());
    }
    order::replay(map, &grey).map_err(|fault| fault.message)
}

/// Checks the strokes after the search: a shortest path in purple, and the two ends again.
pub fn check_solution(puzzle: &PathfinderPuzzle, strokes: &[Stroke]) -> Checked {
    let mut purple = Vec::new();
    for (cell, found) in final_colours(puzzle, strokes)?.into_iter().enumerate() {
        check_solution_colour(puzzle, cell, found)?;
        if found == Some(Colour::Purple as u16) {
            purple.push(cell);
        }
    }
    if !puzzle.has_path() {
        return match purple.first() {
            Some(cell) => Err(format!("cell {cell} was painted purple, but there is no path")),
            None => Ok(()),
        };
    }
    let path = path_through(puzzle, &purple);
    let last = path[path.len() - 1];
    if last != puzzle.map.goal() {
        return Err(format!("the purple path stops at cell {last}, which is not the goal"));
    }
    if let Some(cell) = purple.iter().find(|cell| !path.contains(cell)) {
        return Err(format!("cell {cell} was painted purple, but is not on the path"));
    }
    check_path(puzzle, &path)
}

/// After the search, grass may be painted purple and water blue, and the ends must be redrawn.
fn check_solution_colour(puzzle: &PathfinderPuzzle, cell: usize, found: Option<u16>) -> Checked {
    let allowed = match Colour::of(&puzzle.map, cell) {
        Colour::Green => Colour::Purple,
        Colour::Blue => Colour::Blue,
        end_colour if found == Some(end_colour as u16) => return Ok(()),
        _ => {
            let kind = cell_kind(puzzle, cell);
            return Err(format!("cell {cell} is {kind}, and was not redrawn at the end"));
        }
    };
    if found.is_some_and(|colour| colour != allowed as u16) {
        return Err(wrong_colour_message(puzzle, cell, found));
    }
    Ok(())
}

/// The answer that the strokes show: the purple path, and the grey cells in their order.
pub fn painted_answer(puzzle: &PathfinderPuzzle, strokes: &[Stroke]) -> PrintedAnswer {
    let purple = cells_painted(puzzle, strokes, Colour::Purple);
    let path = if purple.is_empty() { None } else { Some(path_through(puzzle, &purple)) };
    PrintedAnswer { distance: None, path, expanded: cells_painted(puzzle, strokes, Colour::Grey) }
}

/// The cells that were painted in `colour`, in order. Strokes outside the map are left out.
fn cells_painted(puzzle: &PathfinderPuzzle, strokes: &[Stroke], colour: Colour) -> Vec<usize> {
    let in_colour = strokes.iter().filter(|stroke| stroke.is(colour));
    in_colour.filter_map(|stroke| painted_cell(puzzle, stroke).ok()).collect()
}

/// A shortest path from the start over purple cells: to the goal, or else as far as they lead.
fn path_through(puzzle: &PathfinderPuzzle, purple: &[usize]) -> Vec<usize> {
    let map = &puzzle.map;
    let distances = steps_from(puzzle.cell_count(), map.start(), |cell| {
        map.neighbours(cell).filter(|next| purple.contains(next) || *next == map.goal())
    });
    let farthest = (0..puzzle.cell_count()).max_by_key(|&cell| distances[cell]);
    let end = if distances[map.goal()].is_some() { Some(map.goal()) } else { farthest };
    path_to(end.unwrap_or(map.start()), &distances, |cell| map.neighbours(cell))
}

/// The colour that each cell is left in. `None` for a cell that was not painted.
fn final_colours(
    puzzle: &PathfinderPuzzle,
    strokes: &[Stroke],
) -> Result<Vec<Option<u16>>, String> {
    let mut colours = vec![None; puzzle.cell_count()];
    for stroke in strokes {
        colours[painted_cell(puzzle, stroke)?] = Some(stroke.colour);
    }
    Ok(colours)
}

/// The number of the cell that a stroke paints. Fails if it is outside the map.
fn painted_cell(puzzle: &PathfinderPuzzle, stroke: &Stroke) -> Result<usize, String> {
    let Stroke { row, col, colour } = *stroke;
    if row >= puzzle.map.rows() || col >= puzzle.map.cols() {
        let colour = colour_name(colour);
        return Err(format!("row {row}, column {col} is outside the map but was painted {colour}"));
    }
    Ok(row * puzzle.map.cols() + col)
}

fn wrong_colour_message(puzzle: &PathfinderPuzzle, cell: usize, found: Option<u16>) -> String {
    let kind = cell_kind(puzzle, cell);
    match found {
        Some(colour) => format!("cell {cell} is {kind} but was painted {}", colour_name(colour)),
        None => format!("cell {cell} is {kind} but was never painted"),
    }
}

fn colour_name(code: u16) -> String {
    match Colour::ALL.into_iter().find(|&colour| colour as u16 == code) {
        Some(colour) => format!("{colour:?}").to_lowercase(),
        None => format!("colour {code}"),
    }
}

fn cell_kind(puzzle: &PathfinderPuzzle, cell: usize) -> &'static str {
    match Colour::of(&puzzle.map, cell) {
        Colour::Red => "the start",
        Colour::Yellow => "the goal",
        Colour::Blue => "water",
        _ => "grass",
    }
}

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
pub fn play(output: &[u8]) -> Recording {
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
