//! Reads a map as `cin` would: token by token, whatever the layout.

use std::io::Read;

use super::map::{Grid, MAX_TILES, Map, Tile, TileTable};
use crate::InputError;
use crate::grid::{Cell, MAX_CELLS, check_size};
use crate::reader::{Reader, Token, is_space};

impl Map {
    /// Reads the handout's format: tokens in any layout, in UTF-8 or in UTF-16 with a byte-order mark.
    ///
    /// # Errors
    ///
    /// If the input is malformed, or has over 50 million cells or a million kinds of tile.
    pub fn read(input: impl Read) -> Result<Self, InputError> {
        let reader = &mut Reader::new(input);
        let table = tile_table(reader)?;

        let token = reader.token()?;
        let size_place = token.place;
        let rows = token.number("the number of rows", 1..=MAX_CELLS)?;
        let cols = reader.token()?.number("the number of columns", 1..=MAX_CELLS)?;
        check_size(rows, cols).map_err(|error| error.at(size_place))?;

        let size_line = size_place.line;
        let mut layout = Layout { cols, size_line, line: size_line, ..Layout::default() };
        let body = || {
            let grid = grid(reader, &table, rows, cols, &mut layout)?;
            let start = Cell::read(reader, "the start", rows, cols)?;
            let end = Cell::read(reader, "the end", rows, cols)?;
            reader.token()?.end("the input")?;
            Ok(Map { tiles: table.tiles, rows, cols, grid, start, end })
        };
        body().map_err(|error| layout.explain(error))
    }
}

fn tile_table(reader: &mut Reader) -> Result<TileTable, InputError> {
    let count = reader.token()?.number("the number of tiles", 1..=MAX_TILES)?;
    let mut table = TileTable::default();
    for nth in 1..=count {
        let token = reader.token()?;
        let place = token.place;
        let name = match str::from_utf8(token.bytes) {
            Ok(name) if !name.is_empty() => name.to_owned(),
            _ => return Err(token.expected(format_args!("the name of tile {nth} of {count}"))),
        };
        let what = format_args!("the cost of tile {nth} of {count}");
        let cost = reader.token()?.number(what, 0..=u64::MAX)?;
        table.add(Tile { name, cost }).map_err(|error| error.at(place))?;
    }
    Ok(table)
}

/// The grid grows as cells arrive, so a header that lies takes no memory.
fn grid(
    reader: &mut Reader,
    table: &TileTable,
    rows: usize,
    cols: usize,
    layout: &mut Layout,
) -> Result<Grid, InputError> {
    let letters = Letters::new(table);
    let mut grid = Grid::for_tiles(table.tiles.len());
    for row in 0..rows {
        // One failed attempt is enough: a second would scan the same row again.
        let mut regular = true;
        let mut col = 0;
        while col < cols {
            let token = reader.token()?;
            layout.note(&token);
            let index = letters.find(token.bytes).or_else(|| table.find(token.bytes));
            grid.push(index.ok_or_else(|| not_a_tile(&token, table, Cell { row, col }, rows))?);
            col += 1;

            if regular && let Grid::Narrow(indices) = &mut grid {
                let taken = letters.take_run(reader, cols - col, indices);
                regular = taken.is_some();
                col += taken.unwrap_or(0);
                layout.tiles_on_line += taken.unwrap_or(0);
            }
        }
    }
    layout.complete = true;
    Ok(grid)
}

fn not_a_tile(token: &Token, table: &TileTable, cell: Cell, rows: usize) -> InputError {
    if token.is_end() || str::from_utf8(token.bytes).is_err() {
        return token.expected(format_args!("the tile of cell {cell}"));
    }
    let (name, names) = (token.describe(), table.names());
    let error = token.place.error(format!("tile {name} is not in the tile table ({names})"));
    if cell.col == 0 && token.integer().is_some() {
        return error
            .because(format_args!("the map seems to end after {} of its {rows} rows", cell.row));
    }
    error
}

/// The index of each tile whose name is one ASCII character, looked up by that character.
struct Letters([u8; 256]);

impl Letters {
    fn new(table: &TileTable) -> Self {
        let mut indices = [Grid::NO_TILE; 256];
        for (index, tile) in (0..Grid::NO_TILE).zip(&table.tiles) {
            if let &[letter] = tile.name.as_bytes() {
                indices[usize::from(letter)] = index;
            }
        }
        Self(indices)
    }

    fn find(&self, name: &[u8]) -> Option<usize> {
        let &[letter] = name else { return None };
        let index = self.0[usize::from(letter)];
        (index != Grid::NO_TILE).then_some(index.into())
    }

    /// The fast path: takes up to `wanted` tiles written as a space and a letter each, and says how
    /// many. If the text is any different it takes nothing, and leaves it to the token reader.
    fn take_run(&self, reader: &mut Reader, wanted: usize, grid: &mut Vec<u8>) -> Option<usize> {
        let ahead = reader.ahead();
        let count = wanted.min(ahead.len().saturating_sub(1) / 2);
        if count == 0 {
            return Some(0);
        }
        let (pairs, _) = ahead[..2 * count].as_chunks::<2>();
        // Folds with no early exit, which the compiler turns into vector instructions.
        let spaced =
            pairs.iter().fold(true, |all, &pair| all & (u16::from_le_bytes(pair) as u8 == b' '));
        if !spaced || !is_space(ahead[2 * count]) {
            return None;
        }
        let before = grid.len();
        grid.extend(pairs.iter().map(|&[_, letter]| self.0[usize::from(letter)]));
        if grid[before..].iter().fold(0, |most, &index| index.max(most)) == Grid::NO_TILE {
            grid.truncate(before);
            return None;
        }
        reader.advance(2 * count);
        Some(count)
    }
}

/// Watches how the grid falls into lines. A row of the wrong length is no error in itself, but it
/// is the likely cause of one that shows many lines later.
#[derive(Default)]
struct Layout {
    cols: usize,
    size_line: u64,
    line: u64,
    tiles_on_line: usize,
    /// The first line that did not hold one row, and how many tiles it held.
    odd_line: Option<(u64, usize)>,
    /// The row that the odd line, or else the current line, stands for.
    row: usize,
    /// Whether every cell has been read.
    complete: bool,
}

impl Layout {
    fn note(&mut self, token: &Token) {
        if token.place.line != self.line || token.is_end() {
            if self.odd_line.is_none() && self.line != self.size_line {
                if self.tiles_on_line == self.cols {
                    self.row += 1;
                } else {
                    self.odd_line = Some((self.line, self.tiles_on_line));
                }
            }
            self.line = token.place.line;
            self.tiles_on_line = 0;
        }
        self.tiles_on_line += 1;
    }

    fn explain(&self, error: InputError) -> InputError {
        let Self { cols, row, line, .. } = *self;
        let overran =
            error.line() == Some(line) && line != self.size_line && self.tiles_on_line >= cols;
        match self.odd_line {
            Some((line, length)) => error
                .because(format_args!("row {row} (line {line}) has length {length}, not {cols}")),
            None if overran && self.complete => {
                error.because(format_args!("row {row} (line {line}) is longer than {cols}"))
            }
            None => error,
        }
    }
}
