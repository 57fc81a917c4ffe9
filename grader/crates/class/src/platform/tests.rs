//! How scores reach a gradebook's column, and when they may not.

use clap::ValueEnum;

use super::Platform;
use super::upload::{self, Bonus, Format, Upload, UploadOptions};
use crate::Results;
use crate::roster::Roster;
use model::{PartResult, Student, SubmissionResult};

/// A student with a score out of 20.
fn result(id: &str, score: f64) -> SubmissionResult {
    SubmissionResult { id: id.into(), score, max_score: 20.0, ..SubmissionResult::default() }
}

fn options() -> UploadOptions {
    UploadOptions { max_score: 20.0, ..UploadOptions::default() }
}

/// An empty `gradebook` means none. The class is from Canvas if anyone has a file to reply to.
fn send(
    format: &str,
    gradebook: &str,
    class: &[SubmissionResult],
    options: &UploadOptions,
) -> Result<Upload, String> {
    let roster = Roster::parse("book.csv", gradebook.as_bytes()).unwrap();
    let is_canvas = class.iter().any(|result| !result.student.return_prefix.is_empty());
    let results = Results {
        assignment: "sum".into(),
        platform: is_canvas.then_some(Platform::Canvas),
        submissions: class.to_vec(),
        ..Results::default()
    };
    let format = Format::from_str(format, false).unwrap();
    upload::write(format, &results, roster.as_ref(), options).map_err(|error| error.to_string())
}

/// A gradebook that has only `ann`.
fn gradebook(format: &str, maximum: &str) -> String {
    match format {
        "canvas" => format!(
            "Student,ID,SIS Login ID,Section,sum (1)\nPoints Possible,,,,\"{maximum}\"\nA,1,ann,A,"
        ),
        "moodle" => {
            format!("Identifier,Full name,Maximum Grade,Grade\nParticipant 1,ann,\"{maximum}\",")
        }
        "blackboard" => format!("Username,\"sum [Total Pts: {maximum} Score] |1\"\nann,"),
        _ => format!("OrgDefinedId,\"sum Points Grade <Numeric MaxPoints:{maximum}>\"\n#ann,"),
    }
}

/// The last student's cell.
fn grade(upload: Result<Upload, String>) -> String {
    let text = String::from_utf8(upload.unwrap().bytes).unwrap();
    text.trim_end().trim_end_matches(",#").rsplit(',').next().unwrap().to_owned()
}

fn refusal(upload: Result<Upload, String>) -> String {
    upload.err().expect("it should be refused")
}

#[test]
fn every_gradebook_gets_the_same_share_of_its_column() {
    for format in ["canvas", "moodle", "blackboard", "brightspace"] {
        for (score, own_maximum, maximum, expected) in [
            (15.0, 20.0, "100", "75"),
            (13.125, 20.0, "20", "13.125"),
            (13.33, 20.0, "2,5", "1.67"),
            (20.0, 20.0, "0.125", "0.125"),
            (12.0, 12.0, "100", "60"),
            (0.0, 20.0, "100", "0"),
        ] {
            let ann = SubmissionResult { max_score: own_maximum, ..result("ann", score) };
            let upload = send(format, &gradebook(format, maximum), &[ann], &options());
            assert_eq!(grade(upload), expected, "{format}: {score} to {maximum}");
        }
    }
}

#[test]
fn a_maximum_is_read_as_its_platform_writes_it() {
    let send = |format, maximum, score| {
        send(format, &gradebook(format, maximum), &[result("ann", score)], &options())
    };
    for (format, maximum, score, expected) in [
        ("canvas", "1,000.00", 10.0, "500"),
        ("canvas", "1.000,00", 10.0, "500"),
        ("blackboard", "2,000", 10.0, "1000"),
        ("moodle", "40,000", 10.0, "20"),
        ("canvas", "0.00", 10.0, "10"),
        ("canvas", "", 10.0, "10"),
        ("brightspace", "0", 10.0, "10"),
        ("canvas", "100.00", 22.0, "110"),
    ] {
        assert_eq!(grade(send(format, maximum, score)), expected, "{format}: {maximum}");
    }
    assert!(refusal(send("canvas", "(read only)", 1.0)).contains("not a number of points"));
    assert!(refusal(send("blackboard", "up to 50", 1.0)).contains("works out"));
}

#[test]
fn a_maximum_that_was_edited_away_is_found_elsewhere_or_refused() {
    let class = [result("ann", 10.0)];
    let unlabelled = gradebook("canvas", "100").replace("Points Possible", "");
    assert_eq!(grade(send("canvas", &unlabelled, &class, &options())), "50");
    let worksheet = "Identifier,Full name,Maximum Grade,Grade\n2,cy,100,\n1,ann,,";
    assert_eq!(grade(send("moodle", worksheet, &class, &options())), "50");
    let history = send("canvas", &unlabelled, &class, &options()).unwrap().sent;
    let options = UploadOptions { history, ..options() };
    assert!(refusal(send("canvas", &gradebook("canvas", ""), &class, &options)).contains("of 100"));
}

#[test]
fn a_moodle_maximum_that_was_raised_for_a_bonus_does_not_scale() {
    let send = |maximum, score, bonus| {
        let extra = PartResult { bonus: true, max_score: 4.0, ..PartResult::default() };
        let ann = SubmissionResult { parts: vec![extra], ..result("ann", score) };
        send("moodle", &gradebook("moodle", maximum), &[ann], &UploadOptions { bonus, ..options() })
    };
    let (keep, cap) = (Some(Bonus::Keep), Some(Bonus::Cap));
    for (maximum, score, bonus, expected) in [
        ("24", 22.0, keep, "22"),
        ("30", 10.0, keep, "10"),
        ("20", 22.0, keep, "22"),
        ("100", 22.0, cap, "100"),
        ("24", 10.0, cap, "12"),
        ("100", 10.0, None, "50"),
    ] {
        assert_eq!(grade(send(maximum, score, bonus)), expected, "{score} to {maximum}");
    }
    assert!(refusal(send("24", 10.0, None)).contains("if you raised the maximum"));
    assert!(refusal(send("100", 22.0, None)).contains("ann (110)"));
    assert!(refusal(send("100", 22.0, keep)).contains("set it to 24"));
}

#[test]
fn what_an_earlier_release_sent_is_sent_again_only_if_the_grade_differs() {
    let history = [("ann".to_owned(), "15".to_owned())].into();
    let options = UploadOptions { history, changed_only: true, ..options() };
    for (maximum, expected) in [("20", 0), ("100", 1)] {
        let upload =
            send("canvas", &gradebook("canvas", maximum), &[result("ann", 15.0)], &options);
        assert_eq!(upload.unwrap().sent.len(), expected, "{maximum}");
    }
}

/// `others` must be refused by name. With `final_only`, they are listed, and only `ann` is sent.
#[track_caller]
fn check_cannot_hold(format: &str, gradebook: &str, others: &[SubmissionResult], why: &str) {
    let mut ann = result("ann", 20.0);
    ann.student.platform_id = "1".into();
    let class = [&[ann], others].concat();
    let error = refusal(send(format, gradebook, &class, &options()));
    let final_only = UploadOptions { final_only: true, ..options() };
    let upload = send(format, gradebook, &class, &final_only).unwrap();
    assert_eq!(Vec::from_iter(upload.sent.keys()), ["ann"]);
    for said in [error, upload.warnings.concat()] {
        assert!(said.contains(why) && others.iter().all(|it| said.contains(&it.id)), "{said}");
    }
}

#[test]
fn a_student_whom_the_upload_cannot_hold_is_refused_or_listed() {
    let book = "Username,Name,sum |1\nann,A,\nbs1,Ben Standin,\nbs2,Ben Standin,\ncy,Cy Sample,\n";
    check_cannot_hold("blackboard", book, &[result("Ben Standin", 1.0)], "several rows");
    check_cannot_hold("blackboard", book, &[result("stranger", 1.0)], "has no row");
    let twice = [result("cy", 1.0), result("Cy Sample", 2.0)];
    check_cannot_hold("blackboard", book, &twice, "the same row");
    check_cannot_hold("blackboard", "", &[result("cy", 1.0), result("CY", 2.0)], "tell them apart");

    let part = PartResult { skipped: true, max_score: 20.0, ..PartResult::default() };
    let skipped = SubmissionResult { max_score: 0.0, parts: vec![part], ..result("cy", 0.0) };
    check_cannot_hold("blackboard", book, &[skipped], "every part was skipped");

    let worksheet = "Identifier,Full name,Grade can be changed,Grade\n\
                     Participant 1,ann,No,20.00\nParticipant 2,cy,No,5.00\n";
    check_cannot_hold("moodle", worksheet, &[result("cy", 1.0)], "locked");

    let student = Student { return_prefix: "anon_x_5_".into(), ..Student::default() };
    let anonymous = SubmissionResult { student, ..result("anon_x", 1.0) };
    check_cannot_hold("canvas", "", &[anonymous], "user id is not known");
}

#[test]
fn partners_with_different_scores_are_refused_if_canvas_grades_them_as_one() {
    let pair = |prefix: &str| {
        [("2", "3", prefix, 10.0), ("3", "2", "", 15.0)].map(|(id, partner, prefix, score)| {
            let student = Student {
                name: format!("Sample, P{id}"),
                platform_id: id.into(),
                return_prefix: prefix.into(),
                ..Student::default()
            };
            SubmissionResult { student, partners: vec![partner.into()], ..result(id, score) }
        })
    };
    check_cannot_hold("canvas", "", &pair("redteam_2_501_"), "give them all the last one");
    let upload = send("canvas", "", &pair("samplep2_2_501_"), &options()).unwrap();
    assert_eq!((upload.sent.len(), upload.warnings.len()), (2, 0));
}
