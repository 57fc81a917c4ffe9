use super::super::mask::Mask;
use super::super::{Served, handle};
use super::*;
use crate::results::Absentee;
use model::{Diagnosis, Explanation, Hold, HoldKind, Student, Verdict};

fn student(name: &str) -> Student {
    Student { name: name.to_owned(), email: "secret@example.edu".to_owned(), ..Student::default() }
}

fn graded(id: &str, name: &str) -> SubmissionResult {
    SubmissionResult { id: id.to_owned(), student: student(name), ..SubmissionResult::default() }
}

fn found(input: &str, mistakes: &[&str]) -> Explanation {
    let mistake = |at| mistakes.get(at).map(|name: &&str| (*name).to_owned());
    let diagnosis = |at: usize| mistake(at).map(|name| Diagnosis { name, hint: String::new() });
    Explanation {
        about: String::new(),
        input: input.to_owned(),
        args: Vec::new(),
        command: String::new(),
        paste: None,
        packed_input: Default::default(),
        verdict: Verdict::WrongAnswer,
        message: String::new(),
        output: String::new(),
        expected: String::new(),
        needs_size: false,
        mistake: diagnosis(0),
        second_mistake: diagnosis(1),
        steps: None,
        picture: None,
    }
}

#[test]
fn a_mistake_counts_each_student_who_has_it_once() {
    let mut results = Results::default();
    for (id, first, second) in [
        ("a", found("1", &["overflows"]), found("2", &["overflows"])),
        ("b", found("3", &["drops signs", "overflows"]), found("4", &[])),
        ("c", found("4", &["drops signs"]), found("2", &["overflows"])),
    ] {
        let (explanation, other_explanations) = (Some(first), vec![second]);
        results.submissions.push(SubmissionResult {
            explanation,
            other_explanations,
            ..graded(id, "")
        });
    }
    let groups = behaviour::found_mistakes(&results);
    let counts =
        Vec::from_iter(groups.iter().map(|it| format!("{} {}", it.students.len(), it.title())));
    assert_eq!(counts, ["3 overflows", "2 drops signs", "2 fails on \"4\""]);
}

#[test]
fn namesakes_are_told_apart_and_numbers_are_in_order() {
    let submissions =
        [("a", "Student 10"), ("b", "Student 9"), ("c", "Émile"), ("d", "Émile"), ("e", "")];
    let submissions = submissions.map(|(id, name)| graded(id, name)).into();
    let results = Results { submissions, ..Results::default() };
    let names = People::new(&Site::default(), &results).all.into_iter().map(|it| it.name);
    assert_eq!(Vec::from_iter(names), ["e", "Émile (c)", "Émile (d)", "Student 9", "Student 10"]);
}

#[test]
fn a_served_page_links_to_marking_and_can_hide_everyone() {
    let mut held = graded("secret_1", "Quiet Person");
    let message = "Quiet Person has no time".to_owned();
    held.holds.push(Hold { id: held.id.clone(), kind: HoldKind::TimeUnknown, message });
    let absent =
        Absentee { id: "secret_2".to_owned(), student: student("Quiet Other"), has_left: false };
    let everyone = [(held.id.as_str(), &held.student), (absent.id.as_str(), &absent.student)];
    let site = Site {
        served: Some(Served { marker: String::new(), server: String::new(), course: None }),
        mask: Mask::new(everyone.into_iter().map(|(id, it)| (id, it, "A student".to_owned()))),
        ..Site::default()
    };
    let results =
        Results { submissions: vec![held], absentees: vec![absent], ..Results::default() };
    let page = index(&site, &results).unwrap();
    for id in ["secret_1", "secret_2"] {
        assert!(page.contains(&format!("href=\"mark?student={}\"", handle(id))));
    }
    assert!(page.contains("<a href=\"holds\">settle the holds"));
    for hidden in ["secret", "Quiet", "example.edu", "grader mark"] {
        assert!(!page.contains(hidden), "{hidden}");
    }
}
