use std::collections::{HashMap, VecDeque};

use proptest::prelude::*;

use super::*;

/// Replays draws as the worker does.
#[derive(Default)]
struct Source {
    replayed: HashMap<u32, VecDeque<i128>>,
    draws: Vec<Draw>,
}

impl Source {
    fn draw(&mut self, site: u32, low: i128, high: i128) -> i128 {
        let value = self.replayed.get_mut(&site).and_then(VecDeque::pop_front).unwrap_or(0);
        self.draws.push(Draw {
            site,
            low,
            high,
            value: value.clamp(low, high),
            role: DrawRole::Unknown,
        });
        value.clamp(low, high)
    }
}

type Grid = Vec<Vec<i128>>;

struct Trial {
    generator: fn(&mut Source) -> Grid,
    is_wrong: fn(&Grid) -> bool,
}

impl DrawTrial for Trial {
    fn make(&mut self, draws: &[Draw]) -> Option<Generated> {
        let mut source = Source::default();
        for draw in draws {
            source.replayed.entry(draw.site).or_default().push_back(draw.value);
        }
        let text = serde_json::to_vec(&(self.generator)(&mut source)).unwrap().into();
        Some(Generated { text, draws: source.draws })
    }

    fn fails(&mut self, input: &mut Generated) -> bool {
        (self.is_wrong)(&serde_json::from_slice(&input.text).unwrap())
    }

    fn is_spent(&self) -> bool {
        false
    }
}

impl Trial {
    /// Shrinks the input that has these values at sites 0, 1 and 2. `None` if it does not fail.
    fn shrunk(mut self, values: [Vec<i128>; 3]) -> Option<Grid> {
        let mut draws = Vec::new();
        for (site, values) in (0..).zip(values) {
            draws.extend(values.into_iter().map(|value| Draw {
                site,
                low: 0,
                high: 0,
                value,
                role: DrawRole::Unknown,
            }));
        }
        let start = self.make(&draws).filter(|start| self.fails(&mut start.clone()))?;
        Some(serde_json::from_slice(&shrink(&mut self, start).text).unwrap())
    }
}

fn grid(source: &mut Source) -> Grid {
    let (rows, columns) = (source.draw(0, 1, 8), source.draw(1, 1, 8));
    (0..rows).map(|_| (0..columns).map(|_| source.draw(2, -99, 99)).collect()).collect()
}

fn ragged(source: &mut Source) -> Grid {
    let mut rows = Vec::new();
    for _ in 0..source.draw(0, 1, 8) {
        rows.push((0..source.draw(1, 1, 8)).map(|_| source.draw(2, -99, 99)).collect());
    }
    rows
}

fn values() -> impl Strategy<Value = [Vec<i128>; 3]> {
    let sizes = || prop::collection::vec(1..=8i128, 8);
    (sizes(), sizes(), prop::collection::vec(-99..=99i128, 64)).prop_map(<[_; 3]>::from)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn one_bad_cell_anywhere_is_all_that_is_left(values in values()) {
        for generator in [grid, ragged] {
            let is_wrong = |rows: &Grid| rows.concat().iter().any(|&cell| cell <= -37);
            if let Some(shrunk) = (Trial { generator, is_wrong }).shrunk(values.clone()) {
                prop_assert_eq!(shrunk, [[-37]]);
            }
        }
    }

    #[test]
    fn two_equal_numbers_shrink_together(values in values()) {
        let is_wrong = |rows: &Grid| {
            rows.iter().any(|row| (1..row.len()).any(|last| row[..last].contains(&row[last])))
        };
        if let Some(shrunk) = (Trial { generator: grid, is_wrong }).shrunk(values) {
            prop_assert_eq!(shrunk, [[0, 0]]);
        }
    }
}
