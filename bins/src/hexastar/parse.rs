//! Tells the three formats apart, and reads the one that is text.

use std::io::Read;

use super::map::MAX_TERRAINS;
use super::{Cell, Map, saved};
use crate::InputError;
use crate::grid::check_size;
use crate::reader::Reader;

/// `given` replaces the map's own costs, so the map may have more kinds of terrain than those.
pub(super) fn map(
    mut input: impl Read,
    given: Option<Vec<Option<u32>>>,
) -> Result<Map, InputError> {
    let mut head = Vec::new();
    input.by_ref().take(2).read_to_end(&mut head).map_err(InputError::unreadable)?;
    let whole = head.as_slice().chain(input);
    match head[..] {
        [0xac, 0xed] => saved::serialised(whole, given),
        // The top half of a column number.
        [0, 0] => saved::integers(whole, given),
        _ => text(Reader::new(whole), given),
    }
}

fn text(mut reader: Reader, given: Option<Vec<Option<u32>>>) -> Result<Map, InputError> {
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
    let mut cell = |name| {
        let row = reader.token()?.number(format_args!("the {name}'s row"), 0..=rows - 1)?;
        Ok(Cell {
            row,
            col: reader.token()?.number(format_args!("the {name}'s column"), 0..=cols - 1)?,
        })
    };
    let (start, target) = (cell("start")?, cell("target")?);
    reader.token()?.end("the input")?;
    Map::new(costs, cols, terrain, start, target)
}

fn costs(reader: &mut Reader) -> Result<Vec<Option<u32>>, InputError> {
    let (mut costs, mut token) = (Vec::new(), reader.token()?);
    while costs.is_empty() || !token.is_end() {
        if costs.len() == MAX_TERRAINS {
            return Err(
                token.expected(format_args!("the end of the line, after {MAX_TERRAINS} costs"))
            );
        }
        costs.push(token.number("a terrain's cost", -1..=i64::from(u32::MAX))?.try_into().ok());
        token = reader.token_on_line()?;
    }
    Ok(costs)
}
