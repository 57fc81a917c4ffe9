//! Judges what a student's `generate_map` wrote.

use std::sync::LazyLock;

use pathgrade_bins::dijkstras::{Cell, Map};
use regex::Regex;

use model::text::{decode, pattern};
use model::{Outcome, Pending};

/// Where a map begins, even after a prompt: a count at the end of a line, then a tile and its cost.
static MAP_START: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"[0-9]+[ \t\r]*\n\s*\S+[ \t]+[0-9]+[ \t\r]*\n"));

/// Judges what was written for a map of `size` by `size` cells. `None` if it holds no map at all.
pub fn judge(written: &[u8], size: usize) -> Option<Outcome> {
    let text = decode(written);
    if let Ok(map) = Map::read(text.as_bytes()) {
        return Some(judge_map(&map, size));
    }
    let start = MAP_START.find(&text)?.start();
    let map_text = without_closing_message(&text[start..]);
    Some(match Map::read(map_text.as_bytes()) {
        Ok(map) => judge_map(&map, size).noting("other text is printed around the map"),
        Err(error) => match other_layout(&text[start..], size) {
            Some(difference) => Pending::manual(format!(
                "the map is of the right size, but {difference}, unlike the handout's maps"
            ))
            .into(),
            None => Outcome::wrong(format!("the map is not valid: {error}")),
        },
    })
}

/// The rows and columns that a written map declares, even if the rest of it is not valid.
pub fn declared_size(written: &[u8]) -> Option<String> {
    let text = decode(written);
    let mut words = text[MAP_START.find(&text)?.start()..].split_whitespace();
    let tiles: usize = words.next()?.parse().ok()?;
    let rows: usize = words.nth(tiles.checked_mul(2)?)?.parse().ok()?;
    Some(format!("{rows}x{}", words.next()?.parse::<usize>().ok()?))
}

/// How a map's layout differs from the handout's, if it is a right map apart from that.
/// The student's own solver may read such a map, so a person decides what it is worth.
fn other_layout(text: &str, size: usize) -> Option<&'static str> {
    let ends = format!("\n0 0\n{0} {0}\n", size.checked_sub(1)?);
    let spaced = with_spaces_between_tiles(text, size);
    let repairs = [
        (format!("{text}{ends}"), "it has no start and end"),
        (spaced.clone(), "it has no spaces between its tiles"),
        (spaced + &ends, "it has no spaces between its tiles, and no start and end"),
    ];
    for (repaired, difference) in repairs {
        if Map::read(repaired.as_bytes()).is_ok_and(|map| judge_map(&map, size).is_passed()) {
            return Some(difference);
        }
    }
    None
}

fn with_spaces_between_tiles(text: &str, size: usize) -> String {
    let mut spaced = String::new();
    for line in text.lines().map(str::trim) {
        let is_row = line.chars().count() == size && line.chars().all(char::is_alphabetic);
        for c in line.chars() {
            spaced.push(c);
            if is_row {
                spaced.push(' ');
            }
        }
        spaced.push('\n');
    }
    spaced
}

/// Removes a last line such as "Map written.", which is known by having more than three letters.
fn without_closing_message(text: &str) -> &str {
    let text = text.trim_end();
    let last_line = text.lines().next_back().unwrap_or_default();
    let letters = last_line.chars().filter(|c| c.is_alphabetic()).count();
    if letters > 3 { text.strip_suffix(last_line).unwrap_or(text) } else { text }
}

fn judge_map(map: &Map, size: usize) -> Outcome {
    let rows = map.rows();
    let cols = map.cols();
    if rows != size || cols != size {
        return Outcome::wrong(format!("the map is {rows}x{cols}, but N was {size}"));
    }
    if size > 2 && uses_one_tile(map) {
        return Outcome::wrong("every cell has the same tile");
    }
    let top_left = Cell { row: 0, col: 0 };
    let bottom_right = Cell { row: rows - 1, col: cols - 1 };
    if map.start() == top_left && map.end() == bottom_right {
        return Outcome::passed();
    }
    // The remark does not give the ends: they may be random, and it must be the same on every run.
    Outcome::passed().noting("the map does not run from the top-left to the bottom-right corner")
}

fn uses_one_tile(map: &Map) -> bool {
    let first_tile = map.tile_index(Cell { row: 0, col: 0 });
    let is_alike = |row, col| map.tile_index(Cell { row, col }) == first_tile;
    (0..map.rows()).all(|row| (0..map.cols()).all(|col| is_alike(row, col)))
}
