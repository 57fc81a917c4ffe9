//! Reads a maze: three sections, each a heading and then two numbers a line.

use std::fmt::Display;
use std::io::Read;
use std::ops::RangeInclusive;

use super::maze::{EDGES, Maze, NODES, Point, QUERIES, Query};
use crate::error::{InputError, Place};
use crate::reader::{Reader, Token};
use crate::text::quote;

impl Maze {
    /// Reads the handout's format, in UTF-8 or in UTF-16 with a byte-order mark.
    ///
    /// # Errors
    ///
    /// If the input is malformed, or on anything that [`Maze::new`] refuses.
    pub fn read(input: impl Read) -> Result<Self, InputError> {
        let reader = &mut Reader::new(input);
        let mut maze = Maze::empty();

        let first = start_of_heading(&reader.token()?, NODES)?;
        finish_heading(reader, first, NODES)?;

        let mut lines = Vec::new();
        let names = ["a node's x", "a node's y"];
        section(reader, names, i32::MIN..=i32::MAX, Some(EDGES), |place, x, y| {
            lines.push(place.line);
            maze.add_node(Point { x, y })
        })?;
        maze.check_points()
            .map_err(|(node, error)| error.at(Place { line: lines[node], column: 1 }))?;
        drop(lines);

        let nodes = 0..=maze.points().len().saturating_sub(1);
        let names = ["an edge's first node", "an edge's second node"];
        section(reader, names, nodes.clone(), Some(QUERIES), |_, a, b| maze.add_edge(a, b))?;

        let names = ["a path's start node", "a path's end node"];
        section(reader, names, nodes, None, |_, start, end| maze.add_query(Query { start, end }))?;
        Ok(maze)
    }
}

/// Gives each line's two numbers to `add`, through the `next` heading or else the end of the input.
fn section<T: TryFrom<i128> + PartialOrd + Display + Clone>(
    reader: &mut Reader,
    [first_name, second_name]: [&str; 2],
    range: RangeInclusive<T>,
    next: Option<&str>,
    mut add: impl FnMut(Place, T, T) -> Result<(), InputError>,
) -> Result<(), InputError> {
    loop {
        let token = reader.token()?;
        match (token.bytes, next) {
            ([], None) => return Ok(()),
            ([] | [b'=', ..], Some(heading)) => {
                let start = start_of_heading(&token, heading)?;
                return finish_heading(reader, start, heading);
            }
            _ => {}
        }
        let place = token.place;
        let first = token.number(first_name, range.clone())?;
        let second = reader.token_on_line()?.number(second_name, range.clone())?;
        reader.token_on_line()?.end("the line after two numbers")?;
        add(place, first, second).map_err(|error| error.at(place))?;
    }
}

fn start_of_heading(token: &Token, heading: &str) -> Result<(Place, String), InputError> {
    if !token.bytes.starts_with(b"=") || token.bytes.contains(&0) {
        return Err(token.expected(quote(heading)));
    }
    Ok((token.place, String::from_utf8_lossy(token.bytes).into_owned()))
}

/// Only the heading's words matter: not their case, their spacing or the number of `=` signs.
fn finish_heading(
    reader: &mut Reader,
    (place, mut line): (Place, String),
    heading: &str,
) -> Result<(), InputError> {
    const LONGEST: usize = 1000;
    while line.len() < LONGEST {
        let token = reader.token_on_line()?;
        if token.is_end() {
            break;
        }
        line = format!("{line} {}", String::from_utf8_lossy(token.bytes));
    }
    let words = |text: &str| text.replace(['=', ' '], "").to_ascii_lowercase();
    if words(&line) != words(heading) {
        return Err(place.error(format!("expected {}, found {}", quote(heading), quote(&line))));
    }
    Ok(())
}
