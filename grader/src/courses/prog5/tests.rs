use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use pathfinding::prelude::astar_bag;
use pathgrade_bins::internal::random::seeded;
use pathgrade_bins::prog5::Query;
use rand::Rng;

use super::*;
use crate::model::Verdict;
use crate::problem::Scope;

fn searches(seed: u64, size: u32, style: &str, algorithm: Algorithm) -> Searches {
    let recipe = Recipe { size, style: style.into(), args: Vec::new(), scope: Scope::Scored };
    Searches::new(generate::maze(&recipe, algorithm, &mut seeded(seed)).unwrap(), algorithm)
}

/// Left, right, up, down.
fn steps(maze: &Maze, path: &[usize]) -> [usize; 4] {
    let points: Vec<_> = path.iter().map(|&node| maze.points()[node]).collect();
    let moves = || points.windows(2).map(|pair| (pair[1].x - pair[0].x, pair[1].y - pair[0].y));
    [(-1, 0), (1, 0), (0, -1), (0, 1)].map(|way| moves().filter(|&step| step == way).count())
}

fn line(explored: usize, [left, right, up, down]: [usize; 4]) -> String {
    format!("{explored} {} {left} {right} {up} {down}\n", left + right + up + down)
}

/// A correct search, with random ties. Each bit of `habits` is a choice that the handout leaves open.
fn search(searches: &Searches, query: Query, habits: u32, random: &mut Random) -> String {
    let [counts_on_push, stops_on_push, counts_start, counts_end, queues_again] =
        [0, 1, 2, 3, 4].map(|bit| habits >> bit & 1 == 1);
    let (maze, points) = (&searches.maze, searches.maze.points());
    let ahead = |node: usize| match searches.algorithm {
        Algorithm::Bfs => 0,
        _ => {
            let (from, to) = (points[node], points[query.end]);
            (from.x.abs_diff(to.x) + from.y.abs_diff(to.y)) as usize
        }
    };
    let mut best = vec![usize::MAX; points.len()];
    let mut closed = vec![false; points.len()];
    let mut open = BinaryHeap::from([Reverse((0, 0u32, vec![query.start]))]);
    let (mut pushed, mut popped) = (0, 0);
    let path = 'search: loop {
        let Reverse((_, _, path)) = open.pop().unwrap();
        let node = path[path.len() - 1];
        if node == query.end {
            break path;
        }
        popped += usize::from(node != query.start);
        if std::mem::replace(&mut closed[node], true) {
            continue;
        }
        for next in maze.neighbours(node).filter(|&next| !closed[next]) {
            let longer = [&path[..], &[next]].concat();
            if stops_on_push && next == query.end {
                break 'search longer;
            }
            if queues_again || path.len() < best[next] {
                best[next] = best[next].min(path.len());
                pushed += usize::from(next != query.end);
                open.push(Reverse((path.len() + ahead(next), random.random(), longer)));
            }
        }
    };
    let ends = usize::from(counts_start) + usize::from(counts_end && query.start != query.end);
    line(ends + if counts_on_push { pushed } else { popped }, steps(maze, &path))
}

#[test]
fn every_correct_search_passes_whatever_its_ties_and_its_way_of_counting() {
    for seed in 0..40 {
        for algorithm in [Algorithm::Bfs, Algorithm::Astar] {
            let searches = searches(seed, 2 + seed as u32 % 10, "mixed", algorithm);
            assert_eq!(searches.objection(), None);
            let mut random = seeded(seed);
            for habits in 0..32 {
                let queries = searches.maze.queries().iter();
                let output: String =
                    queries.map(|&query| search(&searches, query, habits, &mut random)).collect();
                let judgement = searches.judge(output.as_bytes(), None);
                assert_eq!(judgement.credit(), 1.0, "seed {seed}, habits {habits}: {judgement}");
            }
        }
    }
}

#[test]
fn exactly_the_steps_of_the_shortest_paths_pass() {
    let mut queries_with_a_choice = 0;
    for seed in 0..400 {
        let whole = searches(seed, 6, "maze", Algorithm::Bfs).maze;
        for &query in whole.queries() {
            let maze = Maze::new(whole.points().to_vec(), whole.edges().collect(), vec![query]);
            let searches = Searches::new(maze.unwrap(), Algorithm::Bfs);
            let moves = |&node: &usize| whole.neighbours(node).map(|next| (next, 1));
            let (paths, _) = astar_bag(&query.start, moves, |_| 0, |&at| at == query.end).unwrap();
            let right: BTreeSet<_> = paths.map(|path| steps(&whole, &path)).collect();
            queries_with_a_choice += usize::from(right.len() > 1);
            for change in 0..81 {
                let mut claim = *right.first().unwrap();
                for (way, steps) in claim.iter_mut().enumerate() {
                    *steps = (*steps + change / 3usize.pow(way as u32) % 3).saturating_sub(1);
                }
                let output = line(searches.answers()[0].explored, claim);
                let credit = searches.judge(output.as_bytes(), None).credit();
                assert_eq!(credit, f64::from(right.contains(&claim)), "seed {seed}: {output}");
            }
        }
    }
    assert!(queries_with_a_choice > 0);
}

#[test]
fn bfs_passed_off_as_astar_earns_nothing() {
    for seed in 0..20 {
        let astar = searches(seed, 30, "room", Algorithm::Astar);
        let bfs = Searches::new(astar.maze.clone(), Algorithm::Bfs);
        let judgement = astar.judge(bfs.answer().as_bytes(), None);
        assert_eq!((judgement.verdict(), judgement.credit()), (Verdict::WrongAnswer, 0.0));
    }
}

#[test]
fn a_bfs_that_is_wrong_only_in_its_count_keeps_half() {
    let searches = searches(1, 8, "maze", Algorithm::Bfs);
    let judgement = searches.judge(format!("900{}", searches.answer()).as_bytes(), None);
    assert_eq!(judgement.credit(), 0.5);
    assert!(judgement.message().contains("the path is right"), "{judgement}");
}

#[test]
fn extra_missing_and_absurd_lines_fail() {
    let searches = searches(1, 8, "maze", Algorithm::Bfs);
    let message = |output: String| searches.judge(output.as_bytes(), None).message();
    let answer = searches.answer();
    assert_eq!(message(format!("64\n{answer}")), "line 1 should be six numbers, but is \"64\"");
    assert_eq!(message(answer.repeat(2)), "8 lines printed for 4 paths to find");
    assert!(message(format!("{} ", i128::MIN).repeat(24)).contains("path_length is -"));
}
