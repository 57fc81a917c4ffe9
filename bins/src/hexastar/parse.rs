//! Tells the three formats apart, and reads them.
//!
//! One is text. The course's own program saves the other two, and searches from the gem to the
//! character.

use std::io::Read;

use super::map::{COURSE_COSTS, MAX_TERRAINS};
use super::{Cell, Map};
use crate::InputError;
use crate::grid::check_size;
use crate::reader::Reader;
use crate::text::read_whole;

/// The cost of each kind of terrain. `None` is impassable.
type Costs = Vec<Option<u32>>;

/// `given` replaces the map's own costs, so the map may have more kinds of terrain than those.
pub(super) fn map(mut input: impl Read, given: Option<Costs>) -> Result<Map, InputError> {
    let mut head = Vec::new();
    input.by_ref().take(2).read_to_end(&mut head).map_err(InputError::unreadable)?;
    let whole = head.as_slice().chain(input);
    match head[..] {
        [0xac, 0xed] => serialised(whole, given),
        // The top half of a column number.
        [0, 0] => integers(whole, given),
        _ => text(Reader::new(whole), given),
    }
}

fn text(mut reader: Reader, given: Option<Costs>) -> Result<Map, InputError> {
    let rows = reader.token()?.number("the number of rows", 1..=usize::MAX)?;
    let token = reader.token()?;
    let cols = token.number("the number of columns", 1..=usize::MAX)?;
    check_size(rows, cols).map_err(|error| error.at(token.place))?;
    let own_costs = costs(&mut reader)?;
    let most_kinds = own_costs.len().max(given.as_ref().map_or(0, Vec::len));
    let last = u8::try_from(most_kinds - 1).unwrap_or(u8::MAX);
    let costs = given.unwrap_or(own_costs);
    let mut terrain = Vec::new();
    while terrain.len() < rows * cols {
        terrain.push(reader.token()?.number("a terrain number", 0..=last)?);
        // Most of a map is single digits after single spaces.
        let is_cell = |pair: &&[u8]| matches!(**pair, [b' ', digit @ b'0'..=b'9', b' '] if digit - b'0' <= last);
        let cells = reader
            .ahead()
            .windows(3)
            .step_by(2)
            .take_while(is_cell)
            .take(rows * cols - terrain.len());
        let before = terrain.len();
        terrain.extend(cells.map(|cell| cell[1] - b'0'));
        reader.advance(2 * (terrain.len() - before));
    }
    let start = Cell::read(&mut reader, "the start's", rows, cols)?;
    let target = Cell::read(&mut reader, "the target's", rows, cols)?;
    reader.token()?.end("the input")?;
    Map::new(costs, cols, terrain, start, target)
}

fn costs(reader: &mut Reader) -> Result<Costs, InputError> {
    let (mut costs, mut token) = (Vec::new(), reader.token()?);
    while costs.is_empty() || !token.is_end() {
        if costs.len() == MAX_TERRAINS {
            let end = format!("the end of the line, after {MAX_TERRAINS} costs");
            return Err(token.expected(end));
        }
        costs.push(token.number("a terrain's cost", -1..=i64::from(u32::MAX))?.try_into().ok());
        token = reader.token_on_line()?;
    }
    Ok(costs)
}

const LARGEST_SAVED: usize = 16 << 20;

fn damaged(why: impl std::fmt::Display) -> InputError {
    InputError::new(format!("this looks like a saved map, but {why}"))
}

fn assemble(costs: Costs, cols: usize, cells: &[i32], ends: [i32; 4]) -> Result<Map, InputError> {
    let kind = |&kind: &i32| {
        u8::try_from(kind).map_err(|_| damaged(format_args!("it has terrain {kind}")))
    };
    let [start_x, start_y, target_x, target_y] = ends.map(|at| at as u32 as usize);
    let (start, target) =
        (Cell { row: start_y, col: start_x }, Cell { row: target_y, col: target_x });
    Map::new(costs, cols, cells.iter().map(kind).collect::<Result<_, _>>()?, start, target)
}

/// 2017: big-endian integers. It holds no costs.
fn integers(input: impl Read, given: Option<Costs>) -> Result<Map, InputError> {
    let bytes = read_whole(input, LARGEST_SAVED)?;
    let (words, rest) = bytes.as_chunks();
    let numbers: Vec<_> = words.iter().copied().map(i32::from_be_bytes).collect();
    let [gem_x, gem_y, character_x, character_y, rows, cols, _, _, ref cells @ ..] = numbers[..]
    else {
        return Err(damaged("its header is cut short"));
    };
    if !rest.is_empty() || cols < 1 || i64::from(rows) * i64::from(cols) != cells.len() as i64 {
        let held = cells.len();
        return Err(damaged(format_args!("it claims {rows} by {cols} cells and holds {held}")));
    }
    let costs = given.unwrap_or(COURSE_COSTS.into());
    assemble(costs, cols as usize, cells, [gem_x, gem_y, character_x, character_y])
}

/// Since 2023: a Java-serialised `mapconfig`. Java writes its fields in a fixed order, which is
/// read directly, because a general reader can be made to panic or overflow by a damaged file.
fn serialised(input: impl Read, given: Option<Costs>) -> Result<Map, InputError> {
    let bytes = read_whole(input, LARGEST_SAVED)?;
    let (grid, costs, ends) =
        Stream(&bytes).mapconfig().ok_or_else(|| damaged("it is not a whole mapconfig"))?;
    let cols = grid.first().map_or(0, Vec::len);
    if grid.iter().any(|row| row.len() != cols) {
        return Err(damaged("its rows differ in length"));
    }
    let own_costs = costs.into_iter().map(|cost| cost.try_into().ok()).collect();
    assemble(given.unwrap_or(own_costs), cols, &grid.concat(), ends)
}

/// What is left to read.
struct Stream<'a>(&'a [u8]);

/// The terrain, the costs, and the x and y of the gem and then of the character.
type MapConfig = (Vec<Vec<i32>>, Vec<i32>, [i32; 4]);

impl Stream<'_> {
    const FIELDS: &'static [u8] =
        b"\0\x08I\0\x04COLSI\0\x04ROWSI\0\x05charxI\0\x05charyI\0\x05goalxI\0\x05goaly\
        [\0\x03Mapt\0\x03[[I[\0\x06costoft\0\x02[Ixp";
    /// A class's version number and flags.
    const VERSION: usize = 9;

    fn mapconfig(mut self) -> Option<MapConfig> {
        self.expect(b"\xac\xed\0\x05sr\0\x09mapconfig")?;
        self.0 = self.0.get(Self::VERSION..)?;
        self.expect(Self::FIELDS)?;
        let [_, _, character_x, character_y, gem_x, gem_y] = [(); 6].map(|()| self.integer());
        let grid =
            (0..self.array(b"\0\x03[[I")?).map(|_| self.integers()).collect::<Option<_>>()?;
        Some((grid, self.integers()?, [gem_x?, gem_y?, character_x?, character_y?]))
    }

    fn expect(&mut self, bytes: &[u8]) -> Option<()> {
        self.0.strip_prefix(bytes).map(|rest| self.0 = rest)
    }

    fn integer(&mut self) -> Option<i32> {
        let (word, rest) = self.0.split_first_chunk()?;
        self.0 = rest;
        Some(i32::from_be_bytes(*word))
    }

    /// An array's length, after its class, which is described once and then referred to.
    fn array(&mut self, class: &[u8]) -> Option<i32> {
        if self.expect(b"uq").is_some() {
            self.integer()?;
        } else {
            self.expect(&[b"ur", class].concat())?;
            self.0 = self.0.get(Self::VERSION..)?;
            self.expect(b"\0\0xp")?;
        }
        self.integer()
    }

    fn integers(&mut self) -> Option<Vec<i32>> {
        (0..self.array(b"\0\x02[I")?).map(|_| self.integer()).collect()
    }
}
