use pathgrade_bins::internal::pathfinder::stream as lab_stream;
use pathgrade_bins::internal::random::{seeded, shuffle};
use serde_json::json;

use super::*;
use crate::model::Verdict;

/// A* over plain lists, with every tie and the visiting order left to chance.
struct Wanderer {
    open: Vec<usize>,
    closed: Vec<[i64; 3]>,
    expanded: Vec<usize>,
    path: Option<Vec<usize>>,
}

fn wander(map: &Map, random: &mut Random) -> Wanderer {
    let mut it = Wanderer {
        open: vec![map.start()],
        closed: vec![[-1, 0, 0]; map.rows() * map.cols()],
        expanded: Vec::new(),
        path: None,
    };
    it.closed[map.start()] = [map.start() as i64, 0, map.manhattan(map.start(), map.goal()) as i64];
    while !it.open.is_empty() && it.path.is_none() {
        shuffle(&mut it.open, random);
        it.open.sort_by_key(|&cell| it.closed[cell][1] + it.closed[cell][2]);
        let cell = it.open.remove(0);
        if cell == map.goal() {
            let back = std::iter::successors(Some(cell), |&at| {
                (at != map.start()).then(|| it.closed[at][0] as usize)
            });
            it.path = Some(back.collect::<Vec<_>>().into_iter().rev().collect());
            break;
        }
        it.expanded.push(cell);
        for next in map.neighbours(cell) {
            let (is_new, g) = (it.closed[next][0] == -1, it.closed[cell][1] + 1);
            it.open.extend(is_new.then_some(next));
            if is_new || g < it.closed[next][1] {
                it.closed[next] = [cell as i64, g, map.manhattan(next, map.goal()) as i64];
            }
        }
    }
    it
}

fn wanderers() -> impl Iterator<Item = (Map, Wanderer)> {
    (0..500).map(|seed| {
        let random = &mut seeded(seed as u64);
        let map = random_map(2 + seed % 7, 2 + seed % 9, seed % 40, random).unwrap();
        let wanderer = wander(&map, random);
        (map, wanderer)
    })
}

fn judge(map: &Map, aspect: Aspect, output: impl ToString) -> Outcome {
    Lab::new(map.clone(), aspect).judge(output.to_string().as_bytes(), None)
}

#[test]
fn any_order_that_a_star_allows_is_accepted_as_text_and_as_a_stream() {
    for (map, wanderer) in wanderers() {
        let mut answer = solve(&map);
        (answer.path, answer.expanded) = (wanderer.path, wanderer.expanded);
        let verdicts = |answer: &Answer| {
            [answer.to_string(), lab_stream(&map, answer)]
                .map(|output| judge(&map, Aspect::Overall, output).verdict())
        };
        assert_eq!(verdicts(&answer), [Verdict::Accepted; 2], "{map}");
        let mut damaged = [answer.clone(), answer.clone(), answer.clone()];
        damaged[0].expanded.remove(0);
        damaged[1].expanded.push(map.water().first().copied().unwrap_or(usize::from(u16::MAX)));
        damaged[2].path =
            if answer.path.is_some() { None } else { Some(vec![map.start(), map.goal()]) };
        assert!(
            damaged.iter().all(|answer| verdicts(answer) == [Verdict::WrongAnswer; 2]),
            "{map}"
        );
    }
}

#[test]
fn lists_in_another_order_keep_half_and_damaged_ones_nothing() {
    for (map, Wanderer { open, closed, .. }) in wanderers() {
        let credit = |aspect, open: &[usize], closed: &[[i64; 3]], is_as_handout: bool| {
            let handout = if is_as_handout {
                json!({ "open": open, "closed": closed })
            } else {
                json!({ "open": [-1] })
            };
            judge(&map, aspect, json!({ "calls": [{ "function": "aStar", "open": open, "closed": closed }], "handout": handout })).credit()
        };
        for aspect in [Aspect::ClosedList, Aspect::OpenList] {
            assert_eq!(
                [true, false].map(|same| credit(aspect, &open, &closed, same)),
                [1.0, 0.5],
                "{aspect:?} {map}"
            );
        }
        for (cell, field) in (0..closed.len()).flat_map(|cell| [(cell, 1), (cell, 2)]) {
            let mut damaged = closed.clone();
            damaged[cell][field] += 1;
            assert_eq!(credit(Aspect::ClosedList, &open, &damaged, false), 0.0, "{map}");
        }
        assert_eq!(
            credit(Aspect::OpenList, &[&open[..], &[map.start()]].concat(), &closed, false),
            0.0,
            "{map}"
        );
    }
}

#[test]
fn messages_speak_of_cells_and_colours() {
    let map = Map::read(&b"5 5 0 4 2 7 12 17"[..]).unwrap();
    let message = |expanded: &[usize]| {
        let mut answer = solve(&map);
        answer.expanded = expanded.to_vec();
        judge(&map, Aspect::Overall, lab_stream(&map, &answer)).message()
    };
    assert_eq!(message(&[0, 1, 6, 7]), "cell 7 is water but was painted grey");
    assert_eq!(message(&[0, 5]), "cell 5 was expanded with f = 6 while cell 1 had f = 4");
    let report = |clobbered: &[&str]| json!({ "calls": [{ "function": "manhattan", "values": [[1, 24, 7]], "clobbered": clobbered }], "handout": {} });
    assert_eq!(
        [&[][..], &["s1"]]
            .map(|clobbered| judge(&map, Aspect::Manhattan, report(clobbered)).credit()),
        [1.0, 0.75]
    );
    assert_eq!(judge(&map, Aspect::IsWater, report(&[])).message(), "there is no label isWater");
}
