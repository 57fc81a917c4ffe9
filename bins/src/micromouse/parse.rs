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
        return Drawing {
            lines: &lines[top..top + rows.count()],
            pitch: 4,
            walls: &['-', '|'],
            goal: 'G',
        }
        .read()
        .map(|maze| (maze, Format::Text));
    }
    if let Some(lines) = between(&is_solid) {
        return Drawing { lines, pitch: 2, walls: &['#'], goal: 'X' }
            .read()
            .map(|maze| (maze, Format::Grid));
    }
    match lines
        .iter()
        .find(|line| line.text.iter().all(|c| c.is_ascii_digit() || c.is_whitespace()))
    {
        Some(first) => Ok((numbers(&text, first.number)?, Format::Num)),
        None => Err(InputError::new(format!(
            "expected a maze drawn in posts and walls or in #, lines of X Y N E S W, or a .maz of 256 bytes; found {}",
            if lines.is_empty() { "nothing".to_owned() } else { quote(text.trim()) }
        ))),
    }
}

fn binary(bytes: &[u8]) -> Result<Maze, InputError> {
    let side = [16, 32].into_iter().find(|side| side * side == bytes.len());
    let side = side.ok_or_else(|| {
        InputError::new(format!(
            "expected a binary maze of 256 or 1024 bytes, found {}",
            bytes.len()
        ))
    })?;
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
        Line {
            number,
            indent: text.chars().take_while(|c| c.is_whitespace()).count(),
            text: text.trim().chars().collect(),
        }
    }

    fn error(&self, index: usize, message: String) -> InputError {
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
        let (top, bottom) = (&self.lines[0], &self.lines[self.lines.len() - 1]);
        let (columns, half) = (top.text.len(), self.pitch / 2);
        if columns % self.pitch != 1 {
            return Err(top.error(
                columns,
                format!(
                    "expected {} characters for each cell and one more, found {columns}",
                    self.pitch
                ),
            ));
        }
        if self.lines.len().is_multiple_of(2) || self.lines.len() == 1 {
            return Err(bottom.error(
                0,
                "expected the maze's bottom edge after this line, found none".to_owned(),
            ));
        }
        let (width, height) = (columns / self.pitch, self.lines.len() / 2);
        let (mut starts, mut goals) = (Vec::new(), Vec::new());
        for (row, line) in self.lines.iter().enumerate() {
            if let Some(tab) = line.text.iter().position(|&c| c == '\t') {
                return Err(line.error(
                    tab,
                    "found a tab, whose width cannot be known; draw with spaces".to_owned(),
                ));
            }
            if line.text.len() != columns {
                let found = line.text.len();
                return Err(line.error(
                    found.min(columns),
                    format!("expected {columns} characters, as on the top edge, found {found}"),
                ));
            }
            for (index, &c) in line.text.iter().enumerate() {
                let ends = match c.to_ascii_uppercase() {
                    'S' => &mut starts,
                    mark if mark == self.goal => &mut goals,
                    ' ' | 'O' | '+' | '*' | '.' => continue,
                    _ if self.walls.contains(&c) => continue,
                    _ => {
                        return Err(line.error(
                            index,
                            format!(
                                "expected a wall, a space, S or {}, found {}",
                                self.goal,
                                quote(&c.to_string())
                            ),
                        ));
                    }
                };
                if row % 2 == 0 || index % self.pitch == 0 {
                    return Err(
                        line.error(index, format!("{c} is on a line of walls, not in a cell"))
                    );
                }
                ends.push(Square { x: index / self.pitch, y: height - 1 - row / 2 });
            }
        }
        let maze = Maze::new(width, height, |Square { x, y }, heading| {
            let (row, col) = (2 * (height - y) - 1, x * self.pitch + half);
            let (row, col) = [(row - 1, col), (row, col + half), (row + 1, col), (row, col - half)]
                [heading as usize];
            [(row, col), (2 * (height - y) - 1, x * self.pitch + half)]
                .iter()
                .any(|&(row, col)| self.walls.contains(&self.lines[row].text[col]))
        })?;
        if let [first, second, ..] = starts[..] {
            return Err(InputError::new(format!("there are two starts, {first} and {second}")));
        }
        let (start, goals) = (
            starts.pop().unwrap_or(maze.start()),
            if goals.is_empty() { maze.goals().to_vec() } else { goals },
        );
        maze.with_ends(start, goals)
    }
}
