//! Damaged files, by the thousand, so through the library.

use std::io::{self, Read};

use pathgrade_bins::internal::random::{Random, seeded};
use pathgrade_bins::{InputError, dijkstras, hexastar, micromouse, pathfinder, prog5};
use rand::Rng;

use crate::support::{MAP, MAZE};

/// Gives one byte at a time, as a slow pipe may, which keeps a parser off its fast path.
struct Trickle<'a>(&'a [u8]);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.by_ref().take(1).read(buffer)
    }
}

fn damage(text: &str, random: &mut Random) -> Vec<u8> {
    const JUNK: [&[u8]; 14] = [
        b"",
        b" ",
        b"\n",
        b"\r",
        b"0",
        b"7",
        b"g",
        b"-",
        b"=",
        b"\0",
        b"\xff",
        b"\xc3\xa9",
        b"2147483647",
        b"99999999999999999999",
    ];
    let mut below = |limit: usize| random.random_range(0..limit as u32) as usize;
    let mut bytes = Vec::from(text);
    for _ in 0..=below(3) {
        let at = below(bytes.len());
        bytes.splice(at..at + below(2), JUNK[below(JUNK.len())].iter().copied());
    }
    bytes
}

fn assert_answered_or_refused(text: &str, run: fn(&mut dyn Read) -> Result<String, InputError>) {
    let random = &mut seeded(1);
    let mut answered = 0;
    for _ in 0..4000 {
        let bytes = damage(text, random);
        let outcome = run(&mut bytes.as_slice());
        assert_eq!(outcome, run(&mut Trickle(&bytes)), "{}", bytes.escape_ascii());
        match outcome.map_err(|error| error.to_string()) {
            Ok(_) => answered += 1,
            Err(message) => {
                assert!(!message.contains(char::is_control));
            }
        }
    }
    assert!((1..4000).contains(&answered));
}

#[test]
fn a_damaged_map_is_answered_or_refused_alike_however_it_arrives() {
    assert_answered_or_refused(MAP, |input| {
        let map = dijkstras::Map::read(input)?;
        Ok(format!("{map}{}", dijkstras::solve(&map)))
    });
}

#[test]
fn a_damaged_maze_is_answered_or_refused_alike_however_it_arrives() {
    assert_answered_or_refused(MAZE, |input| {
        let maze = prog5::Maze::read(input)?;
        Ok(format!("{maze}{:?}", prog5::solve(&maze, prog5::Algorithm::Astar)))
    });
}

#[test]
fn the_other_assignments_answer_or_refuse_damaged_files_alike() {
    assert_answered_or_refused("2 5\n1 0 -1 8\n0 2 0 1 1\n3 0 0 2 0\n0 0\n0 2\n", |input| {
        Ok(format!("{:?}", hexastar::solve(&hexastar::Map::read(input)?)))
    });
    assert_answered_or_refused("5 5\n0 4\n2 7 12 17\n", |input| {
        Ok(pathfinder::solve(&pathfinder::Map::read(input)?).to_string())
    });
    for maze in [
        "o---o---o\n|       |\no   o   o\n| S | G |\no---o---o\n",
        "#####\n#S X#\n#####\n",
        "0 0 1 0 1 1\n1 0 1 1 1 0\n",
    ] {
        assert_answered_or_refused(maze, |input| {
            Ok(micromouse::solve(&micromouse::Maze::read(input)?).to_string())
        });
    }
}
