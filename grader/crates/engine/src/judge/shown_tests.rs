//! Two outputs that a judge tells apart are never shown alike.

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::plain::{ExactJudge, TokenJudge};
use super::{PreparedCase, comparing};
use crate::problem::Input;
use model::text::contrast::excerpt_both;
use model::text::{excerpt, visible};
use model::{Channel, Expect, Invocation, Leniency};

/// Texts that are easily taken for one another.
const ALIKE: [&[&[u8]]; 9] = [
    &[b"\x80", b"\x81", "\u{fffd}".as_bytes(), br"\x80", b"\xc3"],
    &[b" ", "\u{a0}".as_bytes(), "\u{2009}".as_bytes(), b"\t", br"\t", "·".as_bytes(), b"  "],
    &[
        b"",
        "\u{200b}".as_bytes(),
        "\u{ad}".as_bytes(),
        "\u{fe0f}".as_bytes(),
        "\u{3164}".as_bytes(),
    ],
    &[b"", b"\0", b"\x1b", b"\x0b", b"\r", "\u{85}".as_bytes(), "\u{202e}".as_bytes()],
    &[b"a", "\u{430}".as_bytes(), "\u{251}".as_bytes(), "\u{ff41}".as_bytes()],
    &["é".as_bytes(), "e\u{301}".as_bytes(), "\u{435}\u{301}".as_bytes()],
    &["한".as_bytes(), "\u{1112}\u{1161}\u{11ab}".as_bytes()],
    &[b"-", "\u{2212}".as_bytes(), "\u{2010}".as_bytes()],
    &[b"1", b"2", "…".as_bytes()],
];

/// What a reader can rely on: ASCII that is not white space, with `·` for a space.
fn look(shown: &str) -> String {
    shown.chars().filter(|it| it.is_ascii_graphic() || *it == '·').collect()
}

/// [`look`] for preformatted text, in which spaces show, unless they end a line.
fn look_of_block(shown: &str) -> Vec<String> {
    visible(shown).lines().map(|line| look(&line.trim_end().replace(' ', "·"))).collect()
}

/// Two outputs that differ in one place, which may be far along a line and far down.
fn near_twins(random: &mut ChaCha8Rng) -> [Vec<u8>; 2] {
    let mut filler = |most: usize| {
        let mut text = Vec::new();
        for _ in 0..random.random_range(0..=most) {
            text.extend(*ALIKE.choose(random).unwrap().choose(random).unwrap());
        }
        text
    };
    let (before, after) = ([filler(2), filler(150)], filler(40));
    let start = "line\n".repeat(*[0, 1, 30].choose(random).unwrap());
    let before = before.choose(random).unwrap();
    let kind = ALIKE.choose(random).unwrap();
    let pair: Vec<_> = kind.choose_multiple(random, 2).collect();
    [0, 1].map(|side| [start.as_bytes(), b"x", before, pair[side], &after, b"\n"].concat())
}

#[test]
#[ignore = "slow"]
fn outputs_that_a_judge_tells_apart_never_look_alike() {
    let mut problems = Vec::new();
    for (ignores_case, any_order) in [(false, false), (true, false), (false, true)] {
        let leniency = Leniency { ignores_case, any_order, prompts: None };
        problems.push(comparing(ExactJudge, &leniency).unwrap());
        problems.push(comparing(TokenJudge { tolerance: None }, &leniency).unwrap());
    }
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut failures = 0;
    for problem in problems.iter().cycle().take(3000) {
        let [output, golden] = near_twins(&mut random);
        let run = Invocation::default();
        let expect = Expect::answer(&run, Some(golden.clone().into()));
        let case = PreparedCase::of(Input::new(run), expect).unwrap();
        let outcome = case.judge(problem, &output).unwrap();
        if outcome.is_passed() {
            continue;
        }
        failures += 1;
        let about = format!("{} for {}", output.escape_ascii(), golden.escape_ascii());

        let message = outcome.message();
        let quoted: Vec<_> = message.split('"').skip(1).step_by(2).map(look).collect();
        assert!(!quoted[0].is_empty() && quoted.get(1) != Some(&quoted[0]), "{message}\n{about}");

        let diff = excerpt(&case.diff(problem, &Channel::Stdout, &output, None), 20);
        let [removed, added] = ["- ", "+ "].map(|sign| {
            let lines: Vec<_> = diff.lines().filter_map(|line| line.strip_prefix(sign)).collect();
            look_of_block(&lines.join("\n"))
        });
        assert_ne!(removed, added, "{diff}\n{about}");

        let [found, wanted] = excerpt_both(&output, &golden, 20);
        assert_ne!(look_of_block(&found), look_of_block(&wanted), "{about}");
    }
    assert!(failures > 2500, "{failures}");
}
