//! Simpler mazes to try in place of one that a program fails: fewer cells, goals, then walls.

use pathgrade_bins::micromouse::{Heading, Maze, Square};

use crate::courses::shrink::{Cut, Edits};

#[derive(Clone)]
struct Draft {
    /// For each y and x, whether there is a wall to the north, and to the east.
    walls: Vec<Vec<[bool; 2]>>,
    /// The start and then the goals, as y and x.
    ends: Vec<(usize, usize)>,
}

pub fn simpler(maze: &Maze) -> impl Iterator<Item = Maze> + use<> {
    let (width, height) = (maze.width(), maze.height());
    let cell = |x, y| {
        [Heading::North, Heading::East].map(|heading| maze.step(Square { x, y }, heading).is_none())
    };
    let walls = (0..height).map(|y| (0..width).map(|x| cell(x, y)).collect()).collect();
    let mut edits = Edits::of(Draft {
        walls,
        ends: [&[maze.start()], maze.goals()].concat().iter().map(|end| (end.y, end.x)).collect(),
    });
    for (cut, keeps_ends) in
        Cut::all(height, width).into_iter().flat_map(|cut| [(cut.clone(), false), (cut, true)])
    {
        edits.add(move |draft| {
            cut.apply(&mut draft.walls);
            draft.ends = draft
                .ends
                .iter()
                .filter(|_| keeps_ends)
                .map(|&end| cut.follow(end, &draft.walls))
                .collect();
        });
    }
    for goal in (1..=maze.goals().len()).filter(|_| maze.goals().len() > 1) {
        edits.add(move |draft| _ = draft.ends.remove(goal));
    }
    edits.add(|draft| draft.walls.iter_mut().flatten().for_each(|walls| *walls = [false; 2]));
    for wall in (0..2 * width * height).filter(|_| width * height <= 64) {
        edits.add(move |draft| draft.walls[wall / 2 / width][wall / 2 % width][wall % 2] = false);
    }
    edits.each().filter_map(|Draft { walls, ends }| {
        let has_wall = |at: Square, heading| walls[at.y][at.x].get(heading as usize) == Some(&true);
        let maze = Maze::new(walls[0].len(), walls.len(), has_wall).ok()?;
        let ends: Vec<_> = ends.into_iter().map(|(y, x)| Square { x, y }).collect();
        ends.split_first().map_or(Some(maze.clone()), |(&start, goals)| {
            maze.with_ends(start, goals.to_vec()).ok()
        })
    })
}
