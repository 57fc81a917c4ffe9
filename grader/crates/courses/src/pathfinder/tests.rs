//! Tests of the `pathfinder` judge, against a search that is written independently of it.

use pathgrade_bins::internal::pathfinder::{random_map, stream as lab_stream};
use pathgrade_bins::internal::random::{Random, shuffle};
use serde_json::{Value, json};

use super::*;
use model::Verdict;

/// The end of an A* search over plain lists, in which chance decides every tie.
struct RandomSearch {
    open: Vec<usize>,
    /// Each cell's parent, g and h.
    closed: Vec<[i64; 3]>,
    expanded: Vec<usize>,
    path: Option<Vec<usize>>,
}

fn search_randomly(map: &Map, random: &mut Random) -> RandomSearch {
    let start = map.start();
    let mut open = vec![start];
    let mut closed = vec![[-1, 0, 0]; map.rows() * map.cols()];
    let mut expanded = Vec::new();
    let mut path = None;
    closed[start] = [start as i64, 0, map.manhattan(start, map.goal()) as i64];
    while !open.is_empty() {
        shuffle(&mut open, random);
        open.sort_by_key(|&cell| closed[cell][1] + closed[cell][2]);
        let cell = open.remove(0);
        if cell == map.goal() {
            path = Some(follow_parents(map, &closed));
            break;
        }
        expanded.push(cell);
        for next in map.neighbours(cell) {
            let is_new = closed[next][0] == -1;
            let g = closed[cell][1] + 1;
            if is_new {
                open.push(next);
            }
            if is_new || g < closed[next][1] {
                closed[next] = [cell as i64, g, map.manhattan(next, map.goal()) as i64];
            }
        }
    }
    RandomSearch { open, closed, expanded, path }
}

fn follow_parents(map: &Map, closed: &[[i64; 3]]) -> Vec<usize> {
    let mut path = vec![map.goal()];
    while path[0] != map.start() {
        path.insert(0, closed[path[0]][0] as usize);
    }
    path
}

fn random_searches() -> impl Iterator<Item = (Map, RandomSearch)> {
    (0..500).map(|seed| {
        let random = &mut seeded(seed as u64);
        let map = random_map(2 + seed % 7, 2 + seed % 9, seed % 40, random).unwrap();
        let search = search_randomly(&map, random);
        (map, search)
    })
}

fn judge(map: &Map, aspect: Aspect, output: impl ToString) -> Outcome {
    PathfinderPuzzle::new(map.clone(), aspect).judge(output.to_string().as_bytes(), None)
}

/// The verdicts on an answer as text and as a terminal stream.
fn verdicts(map: &Map, answer: &Answer) -> [Verdict; 2] {
    let outputs = [answer.to_string(), lab_stream(map, answer)];
    outputs.map(|output| judge(map, Aspect::Overall, output).verdict())
}

/// A report in which `aStar` leaves these lists, and the handout's search leaves others.
fn lists_report(open: &[usize], closed: &[[i64; 3]]) -> Value {
    let call = json!({ "function": "aStar", "open": open, "closed": closed });
    json!({ "calls": [call], "handout": { "open": [-1] } })
}

fn manhattan_report(clobbered: &[&str]) -> Value {
    let call = json!({ "function": "manhattan", "values": [[1, 24, 7]], "clobbered": clobbered });
    json!({ "calls": [call], "handout": {} })
}

fn message_for_expansions(map: &Map, expanded: &[usize]) -> String {
    let mut answer = solve(map);
    answer.expanded = expanded.to_vec();
    judge(map, Aspect::Overall, lab_stream(map, &answer)).message()
}

#[test]
fn any_order_that_a_star_allows_is_accepted_as_text_and_as_a_stream() {
    for (map, search) in random_searches() {
        let mut answer = solve(&map);
        answer.path = search.path;
        answer.expanded = search.expanded;
        assert_eq!(verdicts(&map, &answer), [Verdict::Accepted; 2], "{map}");

        let mut damaged = [answer.clone(), answer.clone(), answer.clone()];
        damaged[0].expanded.remove(0);
        damaged[1].expanded.push(map.water().first().copied().unwrap_or(usize::from(u16::MAX)));
        damaged[2].path =
            if answer.path.is_some() { None } else { Some(vec![map.start(), map.goal()]) };
        for answer in &damaged {
            assert_eq!(verdicts(&map, answer), [Verdict::WrongAnswer; 2], "{map}");
        }
    }
}

#[test]
#[ignore = "slow"]
fn lists_in_another_order_keep_half_and_damaged_ones_nothing() {
    for (map, RandomSearch { open, closed, .. }) in random_searches() {
        let unlike_handout = lists_report(&open, &closed);
        let mut like_handout = unlike_handout.clone();
        like_handout["handout"] = json!({ "open": open, "closed": closed });
        for aspect in [Aspect::ClosedList, Aspect::OpenList] {
            assert_eq!(judge(&map, aspect, &like_handout).credit(), 1.0, "{aspect:?} {map}");
            assert_eq!(judge(&map, aspect, &unlike_handout).credit(), 0.5, "{aspect:?} {map}");
        }
        for cell in 0..closed.len() {
            for field in [1, 2] {
                let mut damaged = closed.clone();
                damaged[cell][field] += 1;
                let report = lists_report(&open, &damaged);
                assert_eq!(judge(&map, Aspect::ClosedList, report).credit(), 0.0, "{map}");
            }
        }
        let mut open_with_start = open.clone();
        open_with_start.push(map.start());
        let report = lists_report(&open_with_start, &closed);
        assert_eq!(judge(&map, Aspect::OpenList, report).credit(), 0.0, "{map}");
    }
}

#[test]
fn messages_speak_of_cells_and_colours() {
    let map = Map::read(&b"5 5 0 4 2 7 12 17"[..]).unwrap();
    assert_eq!(message_for_expansions(&map, &[0, 1, 6, 7]), "cell 7 is water but was painted grey");
    assert_eq!(
        message_for_expansions(&map, &[0, 5]),
        "cell 5 was expanded with f = 6 while cell 1 had f = 4"
    );
    assert_eq!(judge(&map, Aspect::Manhattan, manhattan_report(&[])).credit(), 1.0);
    assert_eq!(judge(&map, Aspect::Manhattan, manhattan_report(&["s1"])).credit(), 0.75);
    assert_eq!(
        judge(&map, Aspect::IsWater, manhattan_report(&[])).message(),
        "there is no label isWater"
    );
}

fn small_puzzle(aspect: Aspect) -> PathfinderPuzzle {
    PathfinderPuzzle::new(Map::read(&b"5 5 0 4 2 7 12 17"[..]).unwrap(), aspect)
}

#[test]
fn a_damaged_report_is_not_a_wrong_answer() {
    let whole = manhattan_report(&[]).to_string();
    let puzzle = small_puzzle(Aspect::Manhattan);
    assert!(puzzle.judge_from(Author::Harness, whole.as_bytes(), b"").unwrap().is_passed());
    let no_rows = whole.replace("[1,24,7]", "");
    let off_the_map = whole.replace("24", "99");
    for damaged in ["", &whole[..30], &no_rows, &off_the_map, "Could not reserve enough space"] {
        assert!(puzzle.judge_from(Author::Harness, damaged.as_bytes(), b"").is_err(), "{damaged}");
    }
}

#[test]
fn a_wrong_manhattan_is_shown_as_the_call_and_the_value_expected() {
    let report = manhattan_report(&[]).to_string().replace("7]", "5]");
    let shown = small_puzzle(Aspect::Manhattan).compare(report.as_bytes()).unwrap();
    assert_eq!(shown.found, "manhattan(1, 24) returns 5");
    assert_eq!(shown.expected, "manhattan(1, 24) returns 7");
}
