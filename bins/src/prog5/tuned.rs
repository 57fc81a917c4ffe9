//! The searches of [`super::plain`], arranged for big mazes with many queries.

use std::hint::select_unpredictable;

use super::maze::Direction;
use super::{Algorithm, Answer, Maze, Point, Query, Steps};

/// In [`BoardSearch::step_into`], a node that has not been reached. Other values are a [`Direction`].
const UNSEEN: u8 = u8::MAX;

/// How many adjacency lists `bfs` fetches together, so that their cache misses overlap.
const BATCH: usize = 128;

/// Answers each of the maze's queries, trying neighbours in the order up, right, down, left.
///
/// ```
/// use pathgrade_bins::prog5::{Algorithm, Maze, solve};
///
/// let input = "======= Nodes =======
/// 0 0
/// 1 0
/// 1 1
/// ======= Edges =======
/// 0 1
/// 1 2
/// ======= Find paths =======
/// 0 2";
/// let answers = solve(&Maze::read(input.as_bytes())?, Algorithm::Bfs);
/// assert_eq!(answers[0].to_string(), "2 2 0 1 0 1");
/// # Ok::<(), pathgrade_bins::InputError>(())
/// ```
pub fn solve(maze: &Maze, algorithm: Algorithm) -> Vec<Answer> {
    if algorithm == Algorithm::Bfs
        && let Some(board) = Board::new(maze)
    {
        // `bfs` does not look at where a node lies.
        let search = BoardSearch::new(board.cells(), &[], |cell| board.list(cell));
        return search.answer_all(algorithm, &board.queries(maze));
    }
    let search = BoardSearch::new(maze.points().len(), maze.points(), |node| maze.list(node));
    search.answer_all(algorithm, maze.queries())
}

/// Working memory that one query leaves clean for the next, at the cost of only what it touched.
struct BoardSearch<'a, List> {
    points: &'a [Point],
    /// Gives a node's adjacency list.
    list: List,
    step_into: Vec<u8>,
    /// Starts with the nodes that this query has reached, in order. It is the queue of `bfs`.
    reached: Vec<u32>,
    /// The frontier of `astar`: candidates with the least estimate, and those with the next.
    best: Vec<(u32, Direction)>,
    next_best: Vec<(u32, Direction)>,
}

/// How many nodes a search explored, and how many it marked as reached.
struct Tally {
    explored: usize,
    reached: usize,
}

impl<'a, List: Fn(u32) -> [u32; 4] + Copy> BoardSearch<'a, List> {
    fn new(nodes: usize, points: &'a [Point], list: List) -> Self {
        Self {
            points,
            list,
            step_into: vec![UNSEEN; nodes],
            reached: vec![0; nodes + 1],
            best: Vec::new(),
            next_best: Vec::new(),
        }
    }

    fn answer_all(mut self, algorithm: Algorithm, queries: &[Query]) -> Vec<Answer> {
        queries.iter().map(|&query| self.answer(algorithm, query)).collect()
    }

    fn answer(&mut self, algorithm: Algorithm, query: Query) -> Answer {
        let Tally { explored, reached } = match algorithm {
            Algorithm::Bfs => self.bfs(query),
            Algorithm::Astar => self.astar(query),
        };
        let step_into = |node: usize| Direction::ALL[usize::from(self.step_into[node])];
        let found = self.step_into[query.end] != UNSEEN;
        let steps = found.then(|| Steps::trace(self.list, query, step_into));

        // Wiping the whole array is far cheaper, for each node, than visiting scattered ones.
        if reached > self.step_into.len() / 32 {
            self.step_into.fill(UNSEEN);
        } else {
            self.reached[..reached].iter().for_each(|&node| self.step_into[node as usize] = UNSEEN);
        }
        Answer { explored, steps }
    }

    /// Has no branch on whether a neighbour is new, which a processor cannot predict: each one is
    /// written past the queue's end, and the end moves on only past a new one.
    fn bfs(&mut self, query: Query) -> Tally {
        let (queue, step_into) = (self.reached.as_mut_slice(), self.step_into.as_mut_slice());
        let list_of = self.list;
        queue[0] = query.start as u32;
        step_into[query.start] = Direction::Up as u8;

        let (mut explored, mut reached) = (0, 1);
        let mut lists = [[0; 4]; BATCH];
        while explored < reached {
            let batch = &mut lists[..BATCH.min(reached - explored)];
            for (list, &node) in batch.iter_mut().zip(&queue[explored..]) {
                *list = list_of(node);
            }
            for list in batch {
                if queue[explored] as usize == query.end {
                    return Tally { explored, reached };
                }
                explored += 1;
                // All four are read before any is written, so that no read waits for a write.
                let marks = list.map(|next| step_into[next as usize]);
                for step in Direction::ALL {
                    let (next, mark) = (list[step as usize], marks[step as usize]);
                    let new = mark == UNSEEN;
                    step_into[next as usize] = select_unpredictable(new, step as u8, mark);
                    queue[reached] = next;
                    reached += usize::from(new);
                }
            }
        }
        Tally { explored, reached }
    }

    /// Needs no heap: a step towards the target keeps the estimate and any other adds two, so the
    /// frontier holds only two estimates, and a stack for each gives the newest candidate first.
    fn astar(&mut self, query: Query) -> Tally {
        let (points, list_of) = (self.points, self.list);
        let target = points[query.end];
        self.best.clear();
        self.next_best.clear();
        self.next_best.push((query.start as u32, Direction::Up));

        let mut explored = 0;
        while !self.next_best.is_empty() {
            std::mem::swap(&mut self.best, &mut self.next_best);
            while let Some((node, step)) = self.best.pop() {
                let index = node as usize;
                if self.step_into[index] != UNSEEN {
                    continue;
                }
                self.step_into[index] = step as u8;
                self.reached[explored] = node;
                if index == query.end {
                    return Tally { explored, reached: explored + 1 };
                }
                explored += 1;

                let here = points[index];
                for (step, next) in Direction::ALL.into_iter().zip(list_of(node)) {
                    let nearer = match step {
                        Direction::Up => target.y < here.y,
                        Direction::Right => target.x > here.x,
                        Direction::Down => target.y > here.y,
                        Direction::Left => target.x < here.x,
                    };
                    if self.step_into[next as usize] == UNSEEN {
                        let stack = if nearer { &mut self.best } else { &mut self.next_best };
                        stack.push((next, step));
                    }
                }
            }
        }
        Tally { explored, reached: explored }
    }
}

/// With more cells than this for each node, a board would waste more than it saves.
const MOST_CELLS_FOR_A_NODE: u64 = 4;

/// A maze laid out as a rectangle with one byte a cell, for `bfs`. An adjacency list is 16 bytes,
/// so those of a big maze do not fit in the processor's cache.
///
/// Cells are numbered row by row, and stand in for the nodes that lie on them.
struct Board {
    /// For each cell, a bit for each [`Direction`] in which it has an edge.
    exits: Vec<u8>,
    /// For each set of exits, what each direction adds to a cell's number: nothing, at a wall.
    steps: [[i32; 4]; 16],
    top_left: Point,
    width: u32,
}

impl Board {
    /// There is none for a maze whose nodes lie far apart.
    pub fn new(maze: &Maze) -> Option<Self> {
        let (left, width) = span(maze.points().iter().map(|point| point.x))?;
        let (top, height) = span(maze.points().iter().map(|point| point.y))?;
        let cells = width.checked_mul(height)?;
        if cells > MOST_CELLS_FOR_A_NODE * maze.points().len() as u64 {
            return None;
        }
        let mut board = Self {
            exits: vec![0; cells as usize],
            steps: std::array::from_fn(|exits| steps(exits, width as i32)),
            top_left: Point { x: left, y: top },
            width: width as u32,
        };
        for (node, &point) in maze.points().iter().enumerate() {
            let cell = board.cell(point);
            board.exits[cell] = maze.steps_from(node).map(|(way, _)| 1 << way as u8).sum();
        }
        Some(board)
    }

    pub fn cells(&self) -> usize {
        self.exits.len()
    }

    /// The maze's queries, between cells.
    pub fn queries(&self, maze: &Maze) -> Vec<Query> {
        let cell = |node: usize| self.cell(maze.points()[node]);
        let between_cells =
            |query: &Query| Query { start: cell(query.start), end: cell(query.end) };
        maze.queries().iter().map(between_cells).collect()
    }

    /// A cell's adjacency list, in the form that a [`Maze`] keeps.
    pub fn list(&self, cell: u32) -> [u32; 4] {
        let exits = usize::from(self.exits[cell as usize]) % self.steps.len();
        self.steps[exits].map(|step| cell.wrapping_add_signed(step))
    }

    fn cell(&self, Point { x, y }: Point) -> usize {
        (y.abs_diff(self.top_left.y) * self.width + x.abs_diff(self.top_left.x)) as usize
    }
}

/// The least of some coordinates, and how many there are from it to the greatest.
fn span(coordinates: impl Iterator<Item = i32> + Clone) -> Option<(i32, u64)> {
    let (least, greatest) = (coordinates.clone().min()?, coordinates.max()?);
    Some((least, u64::from(greatest.abs_diff(least)) + 1))
}

fn steps(exits: usize, width: i32) -> [i32; 4] {
    Direction::ALL.map(|way| match way {
        _ if exits & (1 << way as u8) == 0 => 0,
        Direction::Up => -width,
        Direction::Right => 1,
        Direction::Down => width,
        Direction::Left => -1,
    })
}
