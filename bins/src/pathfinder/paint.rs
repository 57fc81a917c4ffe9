//! The handout's animation, as the cells that are painted in turn.

use super::{Answer, Map};

/// Each has its number in the 256-colour table.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Colour {
    Grey = 8,
    Red = 9,
    Green = 10,
    Yellow = 11,
    Purple = 13,
    Blue = 14,
}

impl Colour {
    pub const ALL: [Colour; 6] =
        [Colour::Grey, Colour::Red, Colour::Green, Colour::Yellow, Colour::Purple, Colour::Blue];

    /// A cell's colour on the first map.
    pub fn of(map: &Map, cell: usize) -> Colour {
        match cell {
            _ if cell == map.start() => Colour::Red,
            _ if cell == map.goal() => Colour::Yellow,
            _ if map.is_water(cell) => Colour::Blue,
            _ => Colour::Green,
        }
    }
}

pub type Stroke = (usize, Colour);

pub fn first_map(map: &Map) -> impl Iterator<Item = Stroke> {
    (0..map.rows() * map.cols()).map(|cell| (cell, Colour::of(map, cell)))
}

/// Each expansion, the path from the goal back, and the two ends again.
pub fn animation(map: &Map, answer: &Answer) -> Vec<Stroke> {
    let expansions = answer.expanded.iter().map(|&cell| (cell, Colour::Grey));
    let path = answer.path.iter().flatten().rev().map(|&cell| (cell, Colour::Purple));
    let ends = [(map.start(), Colour::Red), (map.goal(), Colour::Yellow)];
    expansions.chain(path).chain(ends).collect()
}

/// What the lab's graphics library would send to a terminal.
pub fn stream(map: &Map, answer: &Answer) -> String {
    let (rows, cols) = (map.rows(), map.cols());
    let mut stream = format!("\x1b[8;{rows:04};{cols:04}t\x1b[0m\x1b[2J\x1b[?25l");
    for (cell, colour) in first_map(map).chain(animation(map, answer)) {
        let (row, col) = (cell / cols + 1, cell % cols + 1);
        let block = format!("\x1b[38;5;{:04}m\x1b[{row:04};{col:04}H█", colour as u8);
        // It draws a cell as a rectangle's four sides.
        stream += &block.repeat(4);
    }
    let verdict =
        if answer.path.is_some() { "Solution path found!" } else { "Solution path not found." };
    stream + &format!("\x1b[8;0024;0080t\x1b[0m\x1b[2J\x1b[?25h\x1b[0001;0001H{verdict}\n")
}
