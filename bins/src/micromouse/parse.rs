//! Reads the four formats. Files are often misnamed, so only the content decides.

use std::collections::HashMap;
use std::io::Read;

use super::formats::Format;
use super::maze::LONGEST_SIDE;
use super::{Heading, Maze, Square};
use crate::InputError;
use crate::error::Place;
use crate::reader::Reader;
use crate::text::{decode, quote, read_whole};

const LARGEST: usize = 1 << 20;

/// The maze, and the format that it was in.
pub fn maze(input: impl Read) -> Result<(Maze, Format), InputError> {
    let bytes = read_whole(input, LARGEST)?;
    if !bytes.is_empty() && bytes.iter().all(|&byte| byte < 16) && !bytes.trim_ascii().is_empty() {
        return Ok((binary(&bytes)?, Format::Maz));
    }
    let text = decode(&bytes).replace("\r\n", "\n").replace('\r', "\n");
    let lines: Vec<_> = (1..)
        .zip(text.lines())
        .map(|(line, text)| Line::new(line, text))
        .filter(|line| !line.text.is_empty())
        .collect();
    let is_posts = |line: &Line| matches!(line.text[..], ['o' | '+', '-', ..]);
    let is_solid = |line: &Line| line.text.len() >= 3 && line.text.iter().all(|&c| c == '#');
    // What lies above the first edge or below the last is a title or a remark.
    let between = |is_edge: &dyn Fn(&Line) -> bool| {
        Some(&lines[lines.iter().position(is_edge)?..=lines.iter().rposition(is_edge)?])
    };
    if let Some(top) = lines.iter().position(is_posts) {
        let rows = lines[top..].iter().take_while(|line| {
            matches!(line.text[..], ['|', ..] | ['o' | '+', '-' | ' ' | '\t', ..] | ['S' | 'G', ..])
        });
        let lines = &lines[top..top + rows.count()];
        let drawing = Drawing { lines, pitch: 4, walls: &['-', '|'], goal: 'G' };
        return Ok((drawing.read()?, Format::Text));
    }
    if let Some(lines) = between(&is_solid) {
        let drawing = Drawing { lines, pitch: 2, walls: &['#'], goal: 'X' };
        return Ok((drawing.read()?, Format::Grid));
    }
    let is_numbers =
        |line: &&Line| line.text.iter().all(|c| c.is_ascii_digit() || c.is_whitespace());
    match lines.iter().find(is_numbers) {
        Some(first) => Ok((numbers(&text, first.number)?, Format::Num)),
        None => Err(InputError::new(format!(
            "expected a maze drawn in posts and walls or in #, lines of X Y N E S W, or a .maz of 256 bytes; found {}",
            if lines.is_empty() { "nothing".to_owned() } else { quote(text.trim()) }
        ))),
    }
}

fn binary(bytes: &[u8]) -> Result<Maze, InputError> {
    let side = match bytes.len() {
        256 => 16,
        1024 => 32,
        found => {
            let message = format!("expected a binary maze of 256 or 1024 bytes, found {found}");
            return Err(InputError::new(message));
        }
    };
    Maze::new(side, side, |square, heading| bytes[square.x * side + square.y] & heading.bit() != 0)
}

fn numbers(text: &str, first_line: u64) -> Result<Maze, InputError> {
    // Blanking the title keeps the line numbers true.
    let body: Vec<_> = (1..)
        .zip(text.lines())
        .map(|(number, line)| if number < first_line { "" } else { line })
        .collect();
    let body = body.join("\n");
    let (mut reader, mut cells) = (Reader::new(body.as_bytes()), HashMap::new());
    while let Some(first) = Some(reader.token()?).filter(|token| !token.is_end()) {
        let (place, x) = (first.place, first.number("a cell's x", 0..=LONGEST_SIDE - 1)?);
        let square =
            Square { x, y: reader.token_on_line()?.number("a cell's y", 0..=LONGEST_SIDE - 1)? };
        let mut walls = 0;
        for heading in Heading::ALL {
            walls |= reader.token_on_line()?.number(format_args!("its {heading} wall"), 0..=1)?
                * heading.bit();
        }
        reader.token_on_line()?.end("the line")?;
        if cells.insert(square, walls).is_some() {
            return Err(place.error(format!("cell {square} is listed twice")));
        }
    }
    let side = |of: fn(&Square) -> usize| cells.keys().map(of).max().unwrap_or(0) + 1;
    let maze = Maze::new(side(|it| it.x), side(|it| it.y), |square, heading| {
        cells.get(&square).is_some_and(|walls| walls & heading.bit() != 0)
    })?;
    match maze.squares().find(|square| !cells.contains_key(square)) {
        Some(missing) => Err(InputError::new(format!("cell {missing} is not listed"))),
        None => Ok(maze),
    }
}

struct Line {
    number: u64,
    indent: usize,
    text: Vec<char>,
}

impl Line {
    fn new(number: u64, text: &str) -> Line {
        let indent = text.chars().take_while(|c| c.is_whitespace()).count();
        Line { number, indent, text: text.trim().chars().collect() }
    }

    fn error(&self, index: usize, message: impl Into<String>) -> InputError {
        Place { line: self.number, column: (self.indent + index + 1) as u64 }.error(message)
    }
}

/// Either format that looks like its maze: two lines to a cell, and `pitch` columns.
struct Drawing<'a> {
    lines: &'a [Line],
    pitch: usize,
    walls: &'a [char],
    goal: char,
}

impl Drawing<'_> {
    fn read(&self) -> Result<Maze, InputError> {
        let Drawing { lines, pitch, walls, goal } = *self;
        let (top, bottom) = (&lines[0], &lines[lines.len() - 1]);
        let (columns, half) = (top.text.len(), pitch / 2);
        if columns % pitch != 1 {
            let message =
                format!("expected {pitch} characters for each cell and one more, found {columns}");
            return Err(top.error(columns, message));
        }
        if lines.len().is_multiple_of(2) || lines.len() == 1 {
            let message = "expected the maze's bottom edge after this line, found none";
            return Err(bottom.error(0, message));
        }
        let (width, height) = (columns / pitch, lines.len() / 2);
        let (mut starts, mut goals) = (Vec::new(), Vec::new());
        for (row, line) in lines.iter().enumerate() {
            if let Some(tab) = line.text.iter().position(|&c| c == '\t') {
                let message = "found a tab, whose width cannot be known; draw with spaces";
                return Err(line.error(tab, message));
            }
            let found = line.text.len();
            if found != columns {
                let message =
                    format!("expected {columns} characters, as on the top edge, found {found}");
                return Err(line.error(found.min(columns), message));
            }
            for (index, &c) in line.text.iter().enumerate() {
                let ends = match c.to_ascii_uppercase() {
                    'S' => &mut starts,
                    mark if mark == goal => &mut goals,
                    ' ' | 'O' | '+' | '*' | '.' => continue,
                    _ if walls.contains(&c) => continue,
                    _ => {
                        let found = quote(&c.to_string());
                        let message =
                            format!("expected a wall, a space, S or {goal}, found {found}");
                        return Err(line.error(index, message));
                    }
                };
                if row % 2 == 0 || index % pitch == 0 {
                    let message = format!("{c} is on a line of walls, not in a cell");
                    return Err(line.error(index, message));
                }
                ends.push(Square { x: index / pitch, y: height - 1 - row / 2 });
            }
        }
        let is_wall = |(row, col): (usize, usize)| walls.contains(&lines[row].text[col]);
        let maze = Maze::new(width, height, |Square { x, y }, heading| {
            let (row, col) = (2 * (height - y) - 1, x * pitch + half);
            let sides = [(row - 1, col), (row, col + half), (row + 1, col), (row, col - half)];
            is_wall(sides[heading as usize]) || is_wall((row, col))
        })?;
        if let [first, second, ..] = starts[..] {
            return Err(InputError::new(format!("there are two starts, {first} and {second}")));
        }
        let start = starts.pop().unwrap_or(maze.start());
        let goals = if goals.is_empty() { maze.goals().to_vec() } else { goals };
        maze.with_ends(start, goals)
    }
}
