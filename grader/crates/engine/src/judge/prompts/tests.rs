use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;
use crate::judge::comparing;
use crate::judge::plain::ExactJudge;
use crate::problem::Input;
use model::{Invocation, Leniency, Outcome, Prompts};

/// A run, from what a terminal would show: each `[text]` is a line that is typed.
fn run(screen: &str) -> ReferenceRun {
    let (mut input, mut output, mut waits) = (String::new(), String::new(), Vec::new());
    for (number, text) in screen.split(['[', ']']).enumerate() {
        if number % 2 == 0 {
            output += text;
            continue;
        }
        waits.push(Wait { printed: output.len(), given: input.len() });
        if !text.is_empty() {
            input += &format!("{text}\n");
        }
    }
    ReferenceRun { input: input.into(), output: output.into(), waits }
}

/// A suite whose golden files come from these runs. The first is the case that is judged.
struct Suite {
    runs: Vec<ReferenceRun>,
    has_reference: bool,
}

impl Suite {
    fn of(screens: &[&str], has_reference: bool) -> Suite {
        Suite { runs: screens.iter().map(|screen| run(screen)).collect(), has_reference }
    }

    fn judge(&self, screen: &str, is_watched: bool) -> Outcome {
        let goldens = || self.runs.iter().map(|run| &run.output[..]);
        let list = PromptList {
            texts: if self.has_reference { of_reference(&self.runs) } else { shared_by(goldens()) },
            is_guessed: !self.has_reference,
            visible_lines: line_shapes(goldens()),
        };
        let leniency =
            Leniency { prompts: Some(Prompts::BeforeReads(list)), ..Leniency::default() };
        let judge = comparing(ExactJudge, &leniency).unwrap().judge;
        let (case, student) = (&self.runs[0], run(screen));
        let input = Input::new(Invocation::new(&[], case.input.clone()));
        let waits = is_watched.then_some(&student.waits[..]);
        let texts = judge.without_prompts(&input, &student.output, waits, &case.output).unwrap();
        judge.judge(&input, &texts.output, &texts.golden).unwrap()
    }
}

/// Asserts the verdicts, with a reference and without one.
#[track_caller]
fn assert_verdicts(screens: &[&str], right: &[&str], wrong: &[&str]) {
    for has_reference in [true, false] {
        let suite = Suite::of(screens, has_reference);
        for screen in right {
            let outcome = suite.judge(screen, true);
            assert!(outcome.is_passed(), "{screen:?}, {has_reference}: {outcome}");
        }
        for screen in wrong {
            assert!(suite.judge(screen, true).is_failure(), "{screen:?}, {has_reference}");
        }
    }
}

#[test]
fn a_label_is_not_a_prompt() {
    assert_verdicts(
        &["Numbers: [1 2]Min: 1\nMax: 2\n", "Numbers: [5 9]Min: 5\nMax: 9\n"],
        &[
            "[1 2]Min: 1\nMax: 2\n",
            "Type 2 numbers [1 2]Min: 1\nMax: 2\n",
            "Welcome!\n\nTwo numbers, please\n[1 2]Min: 1\nMax: 2\n",
            "Min: [1 2]\nMin: 1\nMax: 2\n",
        ],
        &[
            "[1 2]Max: 1\nMin: 2\n",
            "[1 2]Least: 1\nMax: 2\n",
            "[1 2]1\n2\n",
            "[1 2]Hi: Min: 1\nMax: 2\n",
        ],
    );
}

#[test]
fn a_message_is_about_the_answer_and_not_the_prompt() {
    for has_reference in [true, false] {
        let suite = Suite::of(&["Enter two: [3 7]Biggest is 7\n"], has_reference);
        for (screen, is_watched) in [("Go [3 7]Biggest is: 7\n", true), ("Biggest is: 7\n", false)]
        {
            let message = suite.judge(screen, is_watched).message();
            assert!(
                message.starts_with(r#"line 1 is "Biggest·is:·7", but should be "Biggest·is·7""#),
                "{message}"
            );
        }
    }
}

#[test]
fn the_answers_of_a_loop_are_not_prompts() {
    assert_verdicts(
        &["Number: [3]odd\nNumber: [4]even\nNumber: []", "Number: [2]even\nNumber: []"],
        &[
            "[3]odd\n[4]even\n[]",
            "[3][4][]odd\neven\n",
            "Next one\n[3]odd\nNext one\n[4]even\nNext one\n[]",
            "Value 1 [3]odd\nValue 2 [4]even\nValue 3 []",
            "1 go\n2 quit\n> [3]odd\n1 go\n2 quit\n> [4]even\n1 go\n2 quit\n> []",
            "First? [3]odd\nAnd the next? [4]even\nAnd the next? []",
        ],
        &[
            "Number: [3]even\nNumber: [4]even\nNumber: []",
            "Number: [3]Number: [4]even\nNumber: []",
            "Number: [3]odd\neven\nNumber: [4]even\nNumber: []",
            "Number: [3]odd\nread 3\nNumber: [4]even\nread 4\nNumber: []",
            "odd\neven\nodd\n[3][4][]",
        ],
    );
}

#[test]
fn a_prompt_that_both_have_is_not_in_the_message() {
    for has_reference in [true, false] {
        let suite = Suite::of(&["Two >[3 7]Seven\n"], has_reference);
        let message = suite.judge("Two >[3 7]Sven\n", true).message();
        assert!(message.starts_with(r#"line 1 is "Sven", but should be "Seven""#), "{message}");
    }
}

#[test]
fn a_later_read_may_have_the_only_prompt_or_meet_the_end_of_the_input() {
    let screens = ["[2][3 4]7\n", "[1][5]5\n"];
    let right = ["[2]Now 2 values [3 4]7\n", "Count\n[2][3 4]7\nPress Enter to leave\n[]"];
    assert_verdicts(&screens, &right, &["[2]Now 2 values [3 4]7\nBye\n", "[2]read 2\n[3 4]7\n"]);
}

#[test]
fn an_extra_answer_before_a_read_is_wrong() {
    assert_verdicts(
        &["Go:\n[4][6][]", "Go:\n[7]7 is prime\n[8][]"],
        &["Type numbers\n[4][6][]"],
        &["Go:\n[4]4 is prime\n[6][]", "[4]4 [6]6 []", "Go:\n[4]4\n[6][]"],
    );
}

#[test]
fn a_prompt_needs_no_words_and_may_have_several_lines() {
    assert_verdicts(
        &["First: [1]Second: [2]Sum is 3\n", "First: [5]Second: [7]Sum is 12\n"],
        &[
            "first\n>> [1]second\n>> [2]Sum is 3\n",
            "> [1]1: [2]Sum is 3\n",
            "a? [1]1 + ? [2]Sum is 3\n",
            "[1]1 + [2]Sum is 3\n",
            "> [1]-----\nYou typed 1\n> [2]Sum is 3\nPress Enter[]",
            "first\n>> [1]second\n>> [2]Sum is 3\nfirst\n>> []",
        ],
        &[
            "first\n>> [1]second\n>> [2]Sum is 4\n",
            "first\n>> [1]Sum is 1\n>> [2]Sum is 3\n",
            "first\n>> [1]second\n>> [2]Total is 3\nSum is 3\n",
            "first\n>> [1]second\n>> [2]Sum is 3\nOr not\nfirst\n>> []",
        ],
    );
}

#[test]
fn a_wrong_answer_in_a_loop_is_no_prompt_even_where_none_is_due() {
    assert_verdicts(
        &["[abc][ok]ko\n[]", "[no]on\n[]"],
        &["Hello\n> [abc]> [ok]ko\n> []"],
        &["Hello\n> [abc]cba\n> [ok]ko\n> []", "> [abc]cba\n> [ok]ko\n> []"],
    );
    assert_verdicts(&["[4][7]7\n[]"], &["> [4]> [7]7\n> []"], &["> [4]4 > [7]7\n> []"]);
}

#[test]
fn a_label_may_have_the_words_of_a_prompt() {
    assert_verdicts(
        &["Name: [Ada]Age: [36]Name: Ada\nAge: 36\n", "Name: [Bo]Age: [7]Name: Bo\nAge: 7\n"],
        &["[Ada][36]Name: Ada\nAge: 36\n", "Who\n[Ada]Thanks.\nHow old\n[36]Name: Ada\nAge: 36\n"],
        &["Name: [Ada]Age: [36]Age: Ada\nName: 36\n"],
    );
}

#[test]
fn the_reference_shows_prompts_of_any_form_and_keeps_its_answers() {
    for (screens, prompts) in [
        (&["A\n[1]Then b\n[2]3\n", "A\n[5]Then b\n[2]7\n"][..], &["A\n", "Then b\n"][..]),
        (
            &["Who? [Al]Hi Al, age? [3]3\n", "Who? [Bo]Hi Bo, age? [4]4\n"],
            &["Hi {}, age? ", "Who? "],
        ),
        (&["Who? [Al]Hi Al\n[3]3\n", "Who? [Bo]Hi Bo\n[4]4\n"], &["Who? "]),
        (&["N? [2]Item 1 [8]Item 2 [9]17\n", "N? [1]Item 1 [5]5\n"], &["Item {} ", "N? "]),
        (&["Go\n[3]Square 9\n[0]", "Go\n[4]Square 16\n[0]"], &["Go\n"]),
        (&["Go\n[3]odd\n[2]even\n[0]", "Go\n[5]odd\n[7]odd\n[0]"], &["Go\n"]),
        (&["Add? [3]Sum 13, more? [0]13\n", "Add? [4]Sum 14, more? [0]14\n"], &["Add? "]),
        (&["N: [3]9 N: [4]16 N: []", "N: [5]25 N: []"], &["N: "]),
        (&["a\n> [1]b\n> [2]3\n", "a\n> [5]b\n> [2]7\n"], &["> ", "a\n", "b\n"]),
        (&["[ab]bc [c]d []", "[x]y []"], &[]),
    ] {
        assert_eq!(of_reference(&Suite::of(screens, true).runs), prompts, "{screens:?}");
    }
}

#[test]
fn only_the_reference_can_show_that_a_first_label_is_needed() {
    let screens = ["N: [3]Square: 9\n", "N: [4]Square: 16\n"];
    assert!(Suite::of(&screens, true).judge("[3]9\n", true).is_failure());
    assert!(Suite::of(&screens, false).judge("[3]9\n", true).is_passed());
}

#[test]
fn an_answer_keeps_its_indentation() {
    let screens = ["Height: [2] #\n##\n", "Height: [1]#\n"];
    assert_verdicts(
        &screens,
        &["[2] #\n##\n", "Rows? [2] #\n##\n", "Rows? [2]\n #\n##\n"],
        &["[2] #\n #\n"],
    );
}

#[test]
fn waits_follow_their_prompts_into_another_output() {
    let watched = run("N: [3]9\nN: [4]16\nN: []");
    let waits = waits_in(b"N: 10\nN: 7\nN: ", &watched.output, &watched.waits);
    assert_eq!(waits.iter().map(|wait| wait.printed).collect::<Vec<_>>(), [3, 9, 14]);
}

/// The oracle is the list of answers from which each screen is made.
#[test]
#[ignore = "slow"]
fn whatever_the_prompts_a_loop_passes_exactly_when_its_answers_are_right() {
    const PROMPTS: [&str; 7] =
        ["", "> ", "Number: ", "Type one ", "Next please\n", "Menu\n1. go\nChoice? ", "Item # = "];
    const ANSWERS: [&str; 3] = ["#\n", "Square: #\n", "It is #.\n"];
    let mut random = ChaCha8Rng::seed_from_u64(1);
    for _ in 0..150 {
        let [theirs, ours] = [(); 2].map(|()| *PROMPTS.choose(&mut random).unwrap());
        let form = *ANSWERS.choose(&mut random).unwrap();
        let screen = |prompt: &str, inputs: &[u32], fault: Option<(usize, &str)>| {
            let mut text = String::new();
            for (turn, number) in inputs.iter().enumerate() {
                let answer = form.replace('#', &(number * number).to_string());
                let wrong = form.replace('#', "1");
                let answer = match fault.filter(|(at, _)| *at == turn) {
                    Some((_, "missing")) => String::new(),
                    Some((_, "extra")) => answer + &wrong,
                    Some(_) => wrong,
                    None => answer,
                };
                text += &format!("{}[{number}]{answer}", prompt.replace('#', &turn.to_string()));
            }
            text + &prompt.replace('#', &inputs.len().to_string()) + "[]"
        };
        let inputs: [Vec<u32>; 2] =
            [3, 2].map(|count| (0..count).map(|_| random.random_range(5..99)).collect());
        let goldens = [0, 1].map(|case| screen(theirs, &inputs[case], None));
        let suite = Suite::of(&[&goldens[0], &goldens[1]], true);
        let right = screen(ours, &inputs[0], None);
        assert!(suite.judge(&right, true).is_passed(), "{right:?} for {goldens:?}");
        let fault = (
            random.random_range(0..3),
            *["missing", "extra", "wrong"].choose(&mut random).unwrap(),
        );
        let wrong = screen(ours, &inputs[0], Some(fault));
        assert!(suite.judge(&wrong, true).is_failure(), "{wrong:?} for {goldens:?}");
    }
}
