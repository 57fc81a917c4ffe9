//! Random micromouse mazes.

use pathgrade_bins::InputError;
use pathgrade_bins::internal::micromouse::{Format, random_maze};
use pathgrade_bins::internal::random::{Random, below};
use pathgrade_bins::micromouse::{Heading, Maze, Square};
use rand::Rng;

use engine::problem::{Draws, Recipe};

/// A random maze in the recipe's style.
pub fn maze(recipe: &Recipe, random: &mut Random) -> Result<Maze, InputError> {
    let is_mixed = recipe.style == "mixed";
    let long = (recipe.size as usize).max(3);
    let short = if is_mixed { 2 + below(long - 1, random) } else { long };
    let (width, height) = if random.random() { (long, short) } else { (short, long) };
    let percent_of_loops = match recipe.style.as_str() {
        "open" => 75,
        "mixed" => [0, 30, 70, 100][below(4, random)],
        _ => 15,
    };
    let mut maze = random_maze(width, height, percent_of_loops, random)?;
    if is_mixed && random.random_ratio(1, 3) {
        maze = with_more_walls(&maze, random)?;
    }
    if recipe.style == "marked" || (is_mixed && random.random()) {
        maze = with_random_ends(maze, random);
    }
    Ok(maze)
}

/// A maze from `draws`, which is no larger than `like`.
pub fn redraw(like: &Maze, draws: &mut Draws) -> Result<Maze, InputError> {
    let (height, width) = draws.grid(1, (like.height(), like.width()));
    let mut walls = Vec::new();
    for y in 0..height {
        for x in 0..width {
            // The outer wall is always there, so it is not drawn as one.
            let is_shut = |heading| like.step(Square { x, y }, heading).is_none();
            let north = draws.flag("north", || y + 1 < height && is_shut(Heading::North));
            walls.push((north, draws.flag("east", || x + 1 < width && is_shut(Heading::East))));
        }
    }
    let maze = Maze::new(width, height, |at, heading| match heading {
        Heading::North => walls[at.y * width + at.x].0,
        Heading::East => walls[at.y * width + at.x].1,
        Heading::South | Heading::West => false,
    })?;
    if !draws.flag("marked", || (like.start(), like.goals()) != (maze.start(), maze.goals())) {
        return Ok(maze);
    }
    let square = |draws: &mut Draws, own: Square| {
        let (y, x) = draws.place((height, width), || (own.y, own.x));
        Square { x, y }
    };
    let start = square(draws, like.start());
    let goals = &like.goals()[..draws.count("goals", 1, like.goals().len())];
    maze.with_ends(start, goals.iter().map(|&goal| square(draws, goal)).collect())
}

/// The file format for a maze. Only the `mixed` style varies it.
pub fn format(recipe: &Recipe, random: &mut Random) -> Format {
    if recipe.style != "mixed" {
        return Format::Text;
    }
    [Format::Text, Format::Text, Format::Num, Format::Grid][below(4, random)]
}

/// Closes a random side of every second cell. That may leave no route to a goal.
fn with_more_walls(maze: &Maze, random: &mut Random) -> Result<Maze, InputError> {
    let width = maze.width();
    let height = maze.height();
    let closed_sides: Vec<_> =
        (0..width * height).map(|_| Heading::ALL[below(4, random)]).collect();
    Maze::new(width, height, |at, heading| {
        let is_new_wall = (at.x + at.y) % 2 == 0 && closed_sides[at.y * width + at.x] == heading;
        is_new_wall || maze.step(at, heading).is_none()
    })
}

/// Marks a random start and up to three goals. The maze is unchanged if they are not valid.
fn with_random_ends(maze: Maze, random: &mut Random) -> Maze {
    let goal_count = 1 + below(3, random);
    let start = random_square(&maze, random);
    let mut goals = Vec::new();
    for _ in 0..goal_count {
        let goal = random_square(&maze, random);
        if goal != start {
            goals.push(goal);
        }
    }
    maze.clone().with_ends(start, goals).unwrap_or(maze)
}

fn random_square(maze: &Maze, random: &mut Random) -> Square {
    Square { x: below(maze.width(), random), y: below(maze.height(), random) }
}
