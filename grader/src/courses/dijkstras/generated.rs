//! Judges what a student's `generate_map` wrote.

use std::sync::LazyLock;

use pathgrade_bins::dijkstras::{Cell, Map};
use regex::Regex;

use crate::model::Outcome;
use crate::text::decode;

/// A count at the end of a line, then a tile and its cost: where a map begins, even after a prompt.
static TABLE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[0-9]+[ \t\r]*\n\s*\S+[ \t]+[0-9]+[ \t\r]*\n").expect("the pattern is valid")
});

pub fn judge(written: &[u8], size: usize) -> Option<Outcome> {
    let text = decode(written);
    if let Ok(map) = Map::read(text.as_bytes()) {
        return Some(judge_map(&map, size));
    }
    let from_table = &text[TABLE.find(&text)?.start()..];
    let is_remark = |line: &&str| line.chars().filter(|c| c.is_alphabetic()).count() > 3;
    let last_line = from_table.trim_end().lines().next_back().filter(is_remark).unwrap_or_default();
    let bare = from_table.trim_end().strip_suffix(last_line).unwrap_or(from_table);
    Some(match Map::read(bare.as_bytes()) {
        Ok(map) => judge_map(&map, size).noting("other text is printed around the map"),
        Err(error) => Outcome::wrong(format!("the map is not valid: {error}")),
    })
}

fn judge_map(map: &Map, size: usize) -> Outcome {
    let (rows, cols) = (map.rows(), map.cols());
    if (rows, cols) != (size, size) {
        return Outcome::wrong(format!("the map is {rows}x{cols}, but N was {size}"));
    }
    let mut cells = (0..rows).flat_map(|row| (0..cols).map(move |col| Cell { row, col }));
    let (first, last) = (Cell { row: 0, col: 0 }, Cell { row: rows - 1, col: cols - 1 });
    if size > 2 && cells.all(|cell| map.tile_index(cell) == map.tile_index(first)) {
        return Outcome::wrong("every cell has the same tile");
    }
    if (map.start(), map.end()) == (first, last) {
        return Outcome::passed();
    }
    // The ends may be random, and a message should be the same on every run.
    Outcome::passed().noting("the map does not run from the top-left to the bottom-right corner")
}
