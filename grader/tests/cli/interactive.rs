//! A program that talks with an interactor.

use pathgrade::{CaseResult, Verdict};

use crate::support::*;

/// Says the input, and wants it back doubled.
const DOUBLING: &str = r#"n=$(cat "$1"); echo $n; read reply
    [ "$reply" = $((2 * n)) ] && exit 42
    echo "$reply is not double" > "$3/teammessage.txt"; exit 43"#;
const RIGHT: &str = "read n; echo $((2 * n))";

fn play(convention: &str, interactor: &str, program: &str) -> CaseResult {
    let desk = Desk::new();
    desk.write(
        "suite/assignment.toml",
        format!(
            "format = 1\nname = 'play'\nprogram = 'play'\nlimits = {{ time = 0.5, output = 1 }}\n\
             [[part]]\nname = 'P'\npoints = 1\ncases = '*.in'\n\
             interactor = {{ convention = '{convention}', program = 'talk.sh' }}\n"
        ),
    );
    desk.write("suite/secret.in", "21\n");
    desk.write("suite/talk.sh", interactor);
    desk.write("work/play.sh", program);
    desk.test("suite work").cases.remove(0)
}

#[test]
fn the_side_that_ends_first_decides() {
    for (program, verdict, text) in [
        (RIGHT, Verdict::Accepted, ""),
        ("read n < /dev/stdin; echo 42 > /dev/stdout", Verdict::Accepted, ""),
        ("echo 5; cat > /dev/null; kill -SEGV $$", Verdict::WrongAnswer, "5 is not double"),
        ("kill -SEGV $$", Verdict::Crashed, "segmentation fault"),
        ("echo 42; cat > /dev/null; kill -SEGV $$", Verdict::Crashed, "segmentation fault"),
        ("echo 42; while :; do :; done", Verdict::TimeLimit, "CPU time"),
        ("echo 42; yes", Verdict::OutputLimit, "printed more"),
        ("cat case/input ../*/case/input", Verdict::WrongAnswer, "is not double"),
    ] {
        let case = play("kattis", DOUBLING, program);
        assert!(case.verdict == verdict && case.message.contains(text), "{program}: {case:#?}");
    }
}

#[test]
fn a_deadlock_says_who_was_waiting_and_shows_the_transcript() {
    let case = play("kattis", DOUBLING, "read n; read more");
    assert_eq!((case.verdict, &*case.details), (Verdict::TimeLimit, "interactor: 21"));
    assert!(case.message.contains("the interactor was waiting for your program's output"));
    let case = play("kattis", DOUBLING, "read n; printf 42; read more");
    assert!(case.message.contains("the end of your program's last line"), "{case:#?}");
    assert_eq!(case.details, "interactor: 21\nyou:        42");
}

#[test]
#[ignore = "slow"]
fn an_interactors_slowness_or_fault_is_never_the_students() {
    let slow = format!("end=$((SECONDS + 3)); while [ $SECONDS -lt $end ]; do :; done; {DOUBLING}");
    assert_eq!(play("kattis", &slow, RIGHT).verdict, Verdict::Accepted);
    for broken in ["kill -SEGV $$", "exit 0", "sleep 60"] {
        assert_eq!(play("kattis", broken, RIGHT).verdict, Verdict::NotRun, "{broken}");
    }
}

#[test]
fn a_testlib_interactor_answers_with_its_status_and_stderr() {
    let interactor = r#"cat "$1"; read reply; [ $reply = 42 ] && exit 0; echo "wrong answer $reply" >&2; exit 1"#;
    assert_eq!(play("testlib", interactor, RIGHT).verdict, Verdict::Accepted);
    let case = play("testlib", interactor, "echo 7");
    assert_eq!((case.verdict, &*case.message), (Verdict::WrongAnswer, "7"));
}
