//! The five built-in assignments, and everything that is particular to their handouts.
//!
//! Each one implements [`Course`] and `Puzzle`. The rest of the grader sees only the [`catalog`].
//! This crate never runs a program or gives points. It alone uses the solvers in `pathgrade-bins`.

mod common_mistakes;
mod dijkstras;
mod hexastar;
mod micromouse;
mod output;
mod pathfinder;
mod prog5;
mod readme_table;
mod route;

#[cfg(test)]
mod suite_tests;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::sync::LazyLock;

use engine::problem::{Catalog, Course};
use model::Tree;

const ASSIGNMENTS: &[&dyn Course] = &[
    &dijkstras::Dijkstras,
    &prog5::Prog5,
    &hexastar::Hexastar,
    &micromouse::Micromouse,
    &pathfinder::Pathfinder,
];

/// The built-in assignments.
pub fn catalog() -> &'static Catalog {
    static CATALOG: LazyLock<Catalog> = LazyLock::new(|| Catalog {
        assignments: ASSIGNMENTS,
        suites: embedded_suites(),
        find_readme_table: readme_table::find,
    });
    &CATALOG
}

#[cfg(feature = "suites")]
fn embedded_suites() -> Tree {
    static SUITES: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/testcases");
    let mut files = Tree::default();
    let mut folders = vec![&SUITES];
    while let Some(folder) = folders.pop() {
        folders.extend(folder.dirs());
        for file in folder.files() {
            files.insert(file.path().to_string_lossy(), file.contents());
        }
    }
    files
}

#[cfg(not(feature = "suites"))]
fn embedded_suites() -> Tree {
    Tree::default()
}

/// The position in `path` of the first place that `best` does not share.
fn parting<T: PartialEq>(path: &[T], best: &[T]) -> Option<usize> {
    path.iter().zip(best).position(|(ours, theirs)| ours != theirs)
}

/// Each node's number of steps from `start`, where it can be reached.
fn steps_from<I: Iterator<Item = usize>>(
    nodes: usize,
    start: usize,
    onward: impl Fn(usize) -> I,
) -> Vec<Option<usize>> {
    let mut distances = vec![None; nodes];
    distances[start] = Some(0);
    let mut frontier = VecDeque::from([(start, 0)]);
    while let Some((node, distance)) = frontier.pop_front() {
        for next in onward(node) {
            if distances[next].is_none() {
                distances[next] = Some(distance + 1);
                frontier.push_back((next, distance + 1));
            }
        }
    }
    distances
}

/// A shortest path to `end`, given each node's [`steps_from`] the start.
fn path_to<I: Iterator<Item = usize>>(
    end: usize,
    distances: &[Option<usize>],
    neighbours: impl Fn(usize) -> I,
) -> Vec<usize> {
    let previous = |&node: &usize| {
        let nearer = distances[node]?.checked_sub(1)?;
        neighbours(node).find(|&from| distances[from] == Some(nearer))
    };
    let mut path: Vec<_> = std::iter::successors(Some(end), previous).collect();
    path.reverse();
    path
}
