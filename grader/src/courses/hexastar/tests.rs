use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};

use pathfinding::prelude::astar_bag;
use pathgrade_bins::internal::random::seeded;
use rand::Rng;

use super::hexdist::hexdist;
use super::*;
use crate::courses::route::place;
use crate::model::Verdict;
use crate::problem::Scope;

fn quests(scope: Scope, count: u64) -> impl Iterator<Item = Quest> {
    (0..count).map(move |seed| {
        let style = Hexastar.styles()[seed as usize % 5].to_owned();
        generate::quest(
            &Recipe { size: 2 + seed as u32 % 7, style, args: Vec::new(), scope },
            &mut seeded(seed),
        )
        .unwrap()
    })
}

/// The handout's pseudocode, with ties broken at random.
fn handout_search(map: &Map, random: &mut Random) -> Option<i128> {
    let (mut frontier, mut interior) =
        (BinaryHeap::from([Reverse((0, 0u32, 0, map.start()))]), HashSet::new());
    while let Some(Reverse((_, _, known, at))) = frontier.pop() {
        if at == map.target() {
            return Some(known);
        }
        let is_new = interior.insert(at);
        for next in map.neighbours(at).filter(|next| is_new && !interior.contains(next)) {
            let Some(known) = map.cost(next).map(|cost| known + i128::from(cost)) else { continue };
            frontier.push(Reverse((
                known + hexdist(place(next), place(map.target())),
                random.random(),
                known,
                next,
            )));
        }
    }
    None
}

#[test]
fn following_the_handout_is_optimal_on_every_map_that_may_be_scored() {
    let (random, mut misled) = (&mut seeded(0), 0);
    for quest in quests(Scope::Advisory, 2500) {
        let least = quest.best().map(|(least, _)| least);
        let is_misled = (0..8).any(|_| handout_search(&quest.map, random) != least);
        assert!(!is_misled || quest.objection().is_some(), "{}", quest.map);
        misled += usize::from(is_misled);
    }
    assert!(misled > 10);
    assert!(quests(Scope::Scored, 300).all(|quest| quest.objection().is_none()));
}

#[test]
fn every_best_path_is_accepted_and_a_damaged_one_is_not() {
    for quest in quests(Scope::Scored, 400) {
        let map = &quest.map;
        let verdict = |output: &str| quest.judge(output.as_bytes(), None).verdict();
        let steps = |&from: &Cell| map.neighbours(from).filter_map(|to| Some((to, map.cost(to)?)));
        let best = astar_bag(&map.start(), steps, |_| 0, |&at| at == map.target());
        assert_eq!(verdict("no  path\r\n") == Verdict::Accepted, best.is_none(), "{map}");
        for (path, cost) in
            best.into_iter().flat_map(|(paths, cost)| paths.take(20).map(move |path| (path, cost)))
        {
            let print = |cost, path: &[Cell]| {
                format!(
                    "{cost}\n{}",
                    path.iter().map(|at| format!("{} {}\n", at.row, at.col)).collect::<String>()
                )
            };
            assert_eq!(verdict(&print(cost, &path)), Verdict::Accepted, "{map}");
            assert_eq!(verdict(&print(cost + 1, &path)), Verdict::WrongAnswer, "{map}");
            for gone in 0..path.len() {
                assert_eq!(
                    verdict(&print(cost, &[&path[..gone], &path[gone + 1..]].concat())),
                    Verdict::WrongAnswer,
                    "{map}"
                );
            }
        }
    }
}
