//! Writes the four formats.

use super::{Heading, Maze, Square};

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Posts and walls, with S and G marks
    Text,
    /// Binary, for 16x16 and 32x32 mazes
    Maz,
    /// Lines of X Y N E S W
    Num,
    /// The paper's grid of #, with S and X marks
    Grid,
}

impl Format {
    /// Why this format cannot say all that there is to say of `maze`, if it cannot.
    pub fn objection(self, maze: &Maze) -> Option<&'static str> {
        match self {
            Format::Maz if ![(16, 16), (32, 32)].contains(&(maze.width(), maze.height())) => {
                Some("a .maz holds only 16x16 or 32x32 cells")
            }
            Format::Maz | Format::Num if !maze.has_usual_ends() => {
                Some("this format cannot mark a start or a goal, so they would move")
            }
            Format::Grid if maze.is_goal(maze.start()) => {
                Some("the grid cannot mark a start that is also a goal")
            }
            _ => None,
        }
    }

    pub fn write(self, maze: &Maze) -> Vec<u8> {
        match self {
            Format::Maz => maze.walls.clone(),
            Format::Num => {
                let line = |square: Square| {
                    let [n, e, s, w] =
                        Heading::ALL.map(|heading| u8::from(maze.step(square, heading).is_none()));
                    format!("{} {} {n} {e} {s} {w}\n", square.x, square.y)
                };
                maze.squares().map(line).collect::<String>().into()
            }
            Format::Text => Sketch::new(maze, 4, *b"o-|").finish(maze, b'G'),
            Format::Grid => Sketch::paper(maze).finish(maze, b'X'),
        }
    }
}

/// The paper's picture: `*` along the route, and `O` on the other cells that were visited.
pub fn picture(maze: &Maze, moves: &[Heading], visited: impl Iterator<Item = Square>) -> Vec<u8> {
    let (mut sketch, mut at) = (Sketch::paper(maze), maze.start());
    visited.for_each(|square| *sketch.at(square, None) = b'O');
    for &heading in moves {
        *sketch.at(at, Some(heading)) = b'*';
        at = maze.step(at, heading).unwrap_or(at);
        *sketch.at(at, None) = b'*';
    }
    sketch.finish(maze, b'X')
}

struct Sketch {
    lines: Vec<Vec<u8>>,
    pitch: usize,
}

impl Sketch {
    fn paper(maze: &Maze) -> Sketch {
        Sketch::new(maze, 2, *b"###")
    }

    fn new(maze: &Maze, pitch: usize, [post, level, upright]: [u8; 3]) -> Sketch {
        let lines = vec![vec![b' '; maze.width() * pitch + 1]; 2 * maze.height() + 1];
        let mut sketch = Sketch { lines, pitch };
        for (square, heading) in
            maze.squares().flat_map(|square| Heading::ALL.map(|heading| (square, heading)))
        {
            let (row, col) = sketch.place(square, Some(heading));
            match (maze.step(square, heading), heading) {
                (Some(_), _) => {}
                (None, Heading::East | Heading::West) => sketch.lines[row][col] = upright,
                (None, _) => sketch.lines[row][col - pitch / 2..col + pitch / 2].fill(level),
            }
        }
        for line in sketch.lines.iter_mut().step_by(2) {
            line.iter_mut().step_by(pitch).for_each(|c| *c = post);
        }
        sketch
    }

    /// The middle of a cell, or of one of its sides.
    fn place(&self, square: Square, side: Option<Heading>) -> (usize, usize) {
        let half = self.pitch / 2;
        let row = self.lines.len() - 2 - 2 * square.y;
        let col = square.x * self.pitch + half;
        side.map_or((row, col), |side| {
            [(row - 1, col), (row, col + half), (row + 1, col), (row, col - half)][side as usize]
        })
    }

    fn at(&mut self, square: Square, side: Option<Heading>) -> &mut u8 {
        let (row, col) = self.place(square, side);
        &mut self.lines[row][col]
    }

    fn finish(mut self, maze: &Maze, goal: u8) -> Vec<u8> {
        maze.goals().iter().for_each(|&square| *self.at(square, None) = goal);
        // Where the start is a goal too, a wide cell has room for both marks.
        let (row, col) = self.place(maze.start(), None);
        self.lines[row][col - usize::from(maze.is_goal(maze.start()) && self.pitch > 2)] = b'S';
        self.lines.push(Vec::new());
        self.lines.join(&b'\n')
    }
}
