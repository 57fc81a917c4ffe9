//! The paper's recursive backtracking: every route that is no longer than the best so far.

use super::{Answer, Heading, Maze, Square, flood};

/// The paper tries right, up, left, down.
const ORDER: [Heading; 4] = [Heading::East, Heading::North, Heading::West, Heading::South];

/// An open move, where it leads, and the fewest moves that could follow it.
type Way = (Heading, Square, u32);

/// The search was stopped before it could finish.
#[derive(Debug)]
pub struct OverBudget;

/// One search, or several in a row that share a budget and add up their costs.
pub struct Backtracker<'a> {
    maze: &'a Maze,
    /// Whether to cut branches that cannot arrive in time, which changes no arrival.
    prunes: bool,
    /// Steps left: one for each call, and one for each cell that pruning floods.
    budget: u64,
    bound: u32,
    moves: Vec<Heading>,
    is_on_path: Vec<bool>,
    is_visited: Vec<bool>,
    pub best: Answer,
    /// Times that it reached a goal by a route no longer than the best until then.
    pub arrivals: u64,
    pub calls: u64,
    pub greatest_depth: usize,
}

impl<'a> Backtracker<'a> {
    pub fn new(maze: &'a Maze, prunes: bool, budget: u64) -> Self {
        let cells = vec![false; maze.walls.len()];
        let best = Answer { moves: None, routes: 0u8.into() };
        Backtracker {
            maze,
            prunes,
            budget,
            bound: 0,
            moves: Vec::new(),
            is_on_path: cells.clone(),
            is_visited: cells,
            best,
            arrivals: 0,
            calls: 0,
            greatest_depth: 0,
        }
    }

    /// Looks for routes of at most `bound` moves.
    pub fn within(&mut self, bound: u32) -> Result<(), OverBudget> {
        self.bound = bound;
        self.visit(self.maze.start())
    }

    /// Raises the bound, from the distance as the crow flies, until a route appears.
    pub fn deepen(&mut self) -> Result<(), OverBudget> {
        let start = self.maze.start();
        let as_crow_flies = |goal: &Square| goal.x.abs_diff(start.x) + goal.y.abs_diff(start.y);
        let nearest = self.maze.goals().iter().map(as_crow_flies).min();
        for bound in nearest.unwrap_or(0)..self.maze.walls.len() {
            self.within(bound as u32)?;
            if self.best.moves.is_some() {
                break;
            }
        }
        Ok(())
    }

    pub fn visited(&self) -> impl Iterator<Item = Square> {
        self.maze.squares().filter(|&square| self.is_visited[self.maze.index(square)])
    }

    fn spend(&mut self, steps: usize) -> Result<(), OverBudget> {
        self.budget = self.budget.checked_sub(steps as u64).ok_or(OverBudget)?;
        Ok(())
    }

    fn visit(&mut self, square: Square) -> Result<(), OverBudget> {
        let (maze, depth) = (self.maze, self.moves.len() as u32);
        self.spend(1)?;
        self.calls += 1;
        self.greatest_depth = self.greatest_depth.max(self.moves.len());
        self.is_visited[maze.index(square)] = true;
        if maze.is_goal(square) {
            self.arrive();
            return Ok(());
        }
        if depth >= self.bound {
            return Ok(());
        }
        self.is_on_path[maze.index(square)] = true;
        for (heading, next, still_to_go) in self.ways_on(square)?.into_iter().flatten() {
            // An arrival in an earlier branch may have lowered the bound.
            if depth + 1 + still_to_go <= self.bound {
                self.moves.push(heading);
                self.visit(next)?;
                self.moves.pop();
            }
        }
        self.is_on_path[maze.index(square)] = false;
        Ok(())
    }

    fn ways_on(&mut self, square: Square) -> Result<[Option<Way>; 4], OverBudget> {
        let (maze, room) = (self.maze, self.bound - self.moves.len() as u32 - 1);
        let flooded = self.prunes.then(|| flood(maze, room, |index| self.is_on_path[index]));
        self.spend(
            flooded.as_ref().map_or(0, |flood| flood.reached.len() + flood.distances.len() / 64),
        )?;
        Ok(ORDER.map(|heading| {
            let next =
                maze.step(square, heading).filter(|&next| !self.is_on_path[maze.index(next)])?;
            Some((
                heading,
                next,
                flooded.as_ref().map_or(Some(0), |flood| flood.distances[maze.index(next)])?,
            ))
        }))
    }

    fn arrive(&mut self) {
        self.arrivals += 1;
        self.bound = self.moves.len() as u32;
        if self.best.moves.as_ref().is_none_or(|best| self.moves.len() < best.len()) {
            self.best = Answer { moves: Some(self.moves.clone()), routes: 0u8.into() };
        }
        self.best.routes += 1u8;
    }
}
