//! The RISC-V lab's A*: a shortest path over grass, around water.

mod builder;
pub(crate) mod cli;
pub(crate) mod map;
#[doc(hidden)]
pub(crate) mod paint;
mod screen;
#[cfg(test)]
mod tests;
mod visualiser;

use std::fmt::{self, Display};

pub use map::Map;

/// Runs the lab's A*: it visits left, right, top and bottom, and takes the least f, then the least h.
///
/// ```
/// use pathgrade_bins::pathfinder::{Map, solve};
///
/// let answer = solve(&Map::read("2 3\n0 2\n1\n".as_bytes())?);
/// assert_eq!(answer.to_string(), "distance: 4\npath: 0 3 4 5 2\nexpanded: 0 3 4 5\n");
/// # Ok::<(), pathgrade_bins::InputError>(())
/// ```
pub fn solve(map: &Map) -> Answer {
    AStar::finished(map).answer()
}

/// What the search found. It prints as the program's text output.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Answer {
    /// From the start to the goal, or `None` if there is no way.
    pub path: Option<Vec<usize>>,
    /// The cells in the order that they were expanded. The goal never is.
    pub expanded: Vec<usize>,
}

/// Each item after a space.
fn spaced(items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().map(|item| format!(" {item}")).collect()
}

impl Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.path {
            Some(path) => writeln!(f, "distance: {}\npath:{}", path.len() - 1, spaced(path))?,
            None => writeln!(f, "distance: none\npath: none")?,
        }
        writeln!(f, "expanded:{}", spaced(&self.expanded))
    }
}

/// A visited cell's entry in the closed list.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Visit {
    pub parent: usize,
    pub g: usize,
    pub h: usize,
}

/// The handout's A*, one expansion at a time, with its two lists in the open.
struct AStar<'a> {
    map: &'a Map,
    /// A binary heap of the cells that are visited but not yet expanded.
    pub open: Vec<usize>,
    pub closed: Vec<Option<Visit>>,
    pub expanded: Vec<usize>,
    pub is_found: bool,
}

impl<'a> AStar<'a> {
    pub fn new(map: &'a Map) -> Self {
        let closed = vec![None; map.rows() * map.cols()];
        let mut search =
            AStar { map, open: Vec::new(), closed, expanded: Vec::new(), is_found: false };
        search.visit(map.start(), map.start(), 0);
        search
    }

    pub fn finished(map: &'a Map) -> Self {
        let mut search = AStar::new(map);
        while search.step().is_some() {}
        search
    }

    /// Expands the most promising cell, and returns it. `None` once the search is over.
    pub fn step(&mut self) -> Option<usize> {
        if self.is_found || self.open.is_empty() {
            return None;
        }
        let cell = self.open.swap_remove(0);
        self.sift_down(0);
        if cell == self.map.goal() {
            self.is_found = true;
            return None;
        }
        self.expanded.push(cell);
        let (map, g) = (self.map, self.closed[cell]?.g + 1);
        map.neighbours(cell).for_each(|next| self.visit(next, cell, g));
        Some(cell)
    }

    fn visit(&mut self, cell: usize, parent: usize, g: usize) {
        match self.closed[cell] {
            None => self.open.push(cell),
            Some(known) if g < known.g => {}
            Some(_) => return,
        }
        self.closed[cell] = Some(Visit { parent, g, h: self.map.manhattan(cell, self.map.goal()) });
        if let Some(place) = self.open.iter().rposition(|&open| open == cell) {
            self.sift_up(place);
        }
    }

    fn key(&self, place: usize) -> Option<(usize, usize)> {
        self.closed[self.open[place]].map(|Visit { g, h, .. }| (g + h, h))
    }

    fn sift_up(&mut self, mut place: usize) {
        while place > 0 && self.key(place) < self.key((place - 1) / 2) {
            self.open.swap(place, (place - 1) / 2);
            place = (place - 1) / 2;
        }
    }

    fn sift_down(&mut self, place: usize) {
        let family = [place, 2 * place + 1, 2 * place + 2]
            .into_iter()
            .filter(|&member| member < self.open.len());
        if let Some(least) =
            family.min_by_key(|&member| self.key(member)).filter(|&least| least != place)
        {
            self.open.swap(place, least);
            self.sift_down(least);
        }
    }

    pub fn answer(&self) -> Answer {
        let parent =
            |&cell: &usize| Some(self.closed[cell]?.parent).filter(|&parent| parent != cell);
        let path = self.is_found.then(|| {
            let back: Vec<_> = std::iter::successors(Some(self.map.goal()), parent).collect();
            back.into_iter().rev().collect()
        });
        Answer { path, expanded: self.expanded.clone() }
    }

    /// The open list in heap order, and each cell's parent, g and h.
    pub fn lists(&self) -> String {
        let entry = |visit: &Option<Visit>| {
            visit.map_or("-1,0,0".to_owned(), |Visit { parent, g, h }| format!("{parent},{g},{h}"))
        };
        format!("open:{}\nclosed:{}\n", spaced(&self.open), spaced(self.closed.iter().map(entry)))
    }
}
