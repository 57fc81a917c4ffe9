//! A maze with a shortest path for one query. An output holds counts, so it has no path to draw.

use std::collections::HashMap;

use super::Searches;
use super::judge::Claim;
use super::survey::Survey;
use crate::model::{Overlay, Patch, Picture, Scene, Spot, Tiling};

pub fn draw(searches: &Searches, output: Option<&[u8]>, window: u16) -> Picture {
    let maze = &searches.maze;
    let spot = |node: usize| (i64::from(maze.points()[node].y), i64::from(maze.points()[node].x));
    let node_at: HashMap<Spot, usize> =
        (0..maze.points().len()).map(|node| (spot(node), node)).collect();
    let claims = output.and_then(Claim::read_all).unwrap_or_default();
    let right: Vec<_> = searches.answers().iter().map(Claim::of).collect();
    let is_wrong = |&index: &usize| {
        let (claim, query) = (claims[index], maze.queries()[index]);
        claim.path_fault(searches, query, &right[index]).is_some()
            || claim.count_fault(searches, query, right[index].explored).is_some()
    };
    let index = (0..claims.len().min(right.len())).find(is_wrong).unwrap_or(0);
    let corner = |pick: fn(i64, i64) -> i64| {
        node_at.keys().copied().reduce(|a, b| (pick(a.0, b.0), pick(a.1, b.1))).unwrap_or_default()
    };
    let (mut marks, mut caption) = (
        Overlay { start: corner(i64::min), ..Overlay::default() },
        "Each number names a node.".to_owned(),
    );
    if let Some(&query) = maze.queries().get(index) {
        let path: Vec<_> = Survey::new(maze, query).path().into_iter().map(spot).collect();
        marks = Overlay {
            start: spot(query.start),
            goals: vec![spot(query.end)],
            best: vec![path],
            ..marks
        };
        caption += &format!(
            " This is query {}, from node {} to node {}.",
            index + 1,
            query.start,
            query.end
        );
    }
    let scene = Scene {
        tiling: Tiling::Square,
        top_left: corner(i64::min),
        bottom_right: corner(i64::max),
        patch: &|at| {
            node_at
                .get(&at)
                .map_or(Patch::solid("#"), |node| Patch { label: node.to_string(), shade: 0 })
        },
        is_walled: &|a, b| match (node_at.get(&a), node_at.get(&b)) {
            (Some(&a), Some(&b)) => maze.neighbours(a).all(|next| next != b),
            (a, b) => a.or(b).is_some(),
        },
        marks,
        caption,
    };
    scene.crop(window)
}
