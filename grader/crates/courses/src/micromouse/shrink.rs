//! Simpler mazes to try in place of one that a program fails: fewer cells, goals, then walls.

use pathgrade_bins::micromouse::{Heading, Maze, Square};

use crate::shrink::{Cut, Edits};

/// A larger maze has too many walls to try removing them one at a time.
const MOST_CELLS_FOR_SINGLE_WALLS: usize = 64;

/// Valid mazes that are one step simpler, the largest steps first.
pub fn simpler(maze: &Maze) -> impl Iterator<Item = Maze> + use<> {
    let width = maze.width();
    let height = maze.height();
    let mut edits = Edits::of(Draft::of(maze));
    for cut in Cut::all(height, width) {
        let same_cut = cut.clone();
        edits.add(move |draft| draft.cut_and_use_default_ends(&same_cut));
        edits.add(move |draft| draft.cut_and_keep_ends(&cut));
    }
    if maze.goals().len() > 1 {
        for goal in 1..=maze.goals().len() {
            edits.add(move |draft| {
                draft.ends.remove(goal);
            });
        }
    }
    edits.add(Draft::remove_all_walls);
    if width * height <= MOST_CELLS_FOR_SINGLE_WALLS {
        for y in 0..height {
            for x in 0..width {
                edits.add(move |draft| draft.walls[y][x].north = false);
                edits.add(move |draft| draft.walls[y][x].east = false);
            }
        }
    }
    edits.each().filter_map(Draft::into_maze)
}

/// Two of a cell's walls. The other two belong to its neighbours.
#[derive(Clone, Copy)]
struct Walls {
    north: bool,
    east: bool,
}

/// A maze that is being edited. It may not be valid.
#[derive(Clone)]
struct Draft {
    /// Indexed by y and then x.
    walls: Vec<Vec<Walls>>,
    /// The start and then the goals, as y and x. Empty for the default start and goals.
    ends: Vec<(usize, usize)>,
}

impl Draft {
    fn of(maze: &Maze) -> Draft {
        let mut walls = Vec::new();
        for y in 0..maze.height() {
            let row = (0..maze.width()).map(|x| Walls {
                north: maze.step(Square { x, y }, Heading::North).is_none(),
                east: maze.step(Square { x, y }, Heading::East).is_none(),
            });
            walls.push(row.collect());
        }
        let mut ends = vec![(maze.start().y, maze.start().x)];
        ends.extend(maze.goals().iter().map(|goal| (goal.y, goal.x)));
        Draft { walls, ends }
    }

    fn cut_and_use_default_ends(&mut self, cut: &Cut) {
        cut.apply(&mut self.walls);
        self.ends.clear();
    }

    fn cut_and_keep_ends(&mut self, cut: &Cut) {
        cut.apply(&mut self.walls);
        for end in &mut self.ends {
            *end = cut.follow(*end, &self.walls);
        }
    }

    fn remove_all_walls(&mut self) {
        for row in &mut self.walls {
            row.fill(Walls { north: false, east: false });
        }
    }

    /// `None` if the draft is not a valid maze.
    fn into_maze(self) -> Option<Maze> {
        let maze = Maze::new(self.walls[0].len(), self.walls.len(), |at, heading| match heading {
            Heading::North => self.walls[at.y][at.x].north,
            Heading::East => self.walls[at.y][at.x].east,
            Heading::South | Heading::West => false,
        });
        let maze = maze.ok()?;
        let ends: Vec<_> = self.ends.iter().map(|&(y, x)| Square { x, y }).collect();
        match ends.split_first() {
            Some((&start, goals)) => maze.with_ends(start, goals.to_vec()).ok(),
            None => Some(maze),
        }
    }
}
