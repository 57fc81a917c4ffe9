//! Rosters as registrars and forms write them, namesakes, and uploads to a column with another
//! maximum. Every name here is made up.

use crate::support::*;

const RIGHT: &str = "read a b; echo $((a + b))\n";
const WRONG: &str = "echo 3\n";
const BATCH: &str = "batch sum class --out out --no-explain";
const LATE: &str = "[late]\ndeadline = '2026-03-01 12:00 UTC'\npenalty = 5\n";

fn batch(desk: &Desk, roster: &str) -> Ran {
    desk.write("roster.csv", roster);
    desk.run(&format!("{BATCH} --roster roster.csv"))
}

#[test]
fn a_roster_is_read_under_the_headings_that_real_ones_have() {
    let desk = Desk::with_sum("", LATE);
    desk.write("class/Ann de Sample/sum.sh", RIGHT);
    for roster in [
        "first_name,last_name,NetID,Submitted At\nAnn,de Sample,as1,2026-03-02 10:00",
        "Family Name;Given Name;Net ID;Date submitted\nde Sample;Ann;as1;2026-03-02 10:00",
        "Name:,Algorithms\nTerm:,Spring\n\n\
         Student Name,ID,Login,Submitted\n\"de Sample, Ann M.\",N01,as1,2026-03-02 10:00",
        "EMPLID\tName\tCampus Login\tHanded in\n01\tde Sample,Ann Marie\tas1\t2026-03-02 10:00",
        "Timestamp,Your name,Your NetID\n2026/03/02 5:00:00 AM GMT-5,Ann de Sample,as1",
        "ID,Start time,Completion time,Name,NetID\n1,2026-03-01 9:00,2026-03-02 10:00,Ann de Sample,as1",
    ] {
        batch(&desk, roster).exits(0);
        let ann = desk.results("out").submissions.remove(0);
        assert_eq!((ann.score, ann.student.login.as_str()), (15.0, "as1"), "{roster}");
    }
    batch(&desk, "Vorname,Nachname,email\nAnn,de Sample,as1@example.edu")
        .exits(2)
        .says("not used: \"Vorname\", \"Nachname\"");
    batch(&desk, "Vorname;Nachname\nAnn;de Sample")
        .exits(2)
        .says("not used: \"Vorname\", \"Nachname\"");
}

#[test]
fn a_form_that_was_sent_twice_gives_a_time_only_if_both_are_equally_late() {
    let desk = Desk::with_sum("", LATE);
    desk.write("class/ann/sum.sh", RIGHT);
    let form = |one: &str, other: &str| {
        let rows = format!("2026-03-{one},ann@example.edu\n2026-03-{other},Ann@example.edu\n");
        batch(&desk, &format!("Timestamp,Username\n{rows}"))
    };
    let ran = form("02 11:00", "01 13:00").exits(0);
    assert!(!ran.stdout.contains("handed in nothing"), "{}", ran.stdout);
    let ann = desk.results("out").submissions.remove(0);
    assert_eq!((ann.score, ann.submitted.as_deref()), (15.0, Some("2026-03-02T11:00:00")));
    form("01 11:00", "01 13:00").exits(2).says("roster.csv, rows 2 and 3").says("equally late");
    form("01", "01").exits(2).says("roster.csv, row 2").says("no time of day");
}

#[test]
fn brightspace_namesakes_are_refused_until_one_is_given_a_row() {
    let desk = Desk::with_sum("", "");
    desk.write("class/101-77 - Ann Placeholder - Mar 1, 2026 1015 PM/sum.sh", WRONG);
    desk.write("class/102-77 - Ann Placeholder - Mar 1, 2026 800 PM/sum.sh", RIGHT);
    let roster = "OrgDefinedId,Last Name,First Name,sum Points Grade <Numeric MaxPoints:20>,\
                  End-of-Line Indicator\n#1,Placeholder,Ann,,#\n#2,Placeholder,Ann,,#\n";
    let ran = batch(&desk, roster).exits(0).says("have this name (row 2, row 3)");
    assert!(!ran.stdout.contains("handed in nothing"), "{}", ran.stdout);
    assert_eq!(desk.run("export brightspace out").exits(2).says("Placeholder_101").stdout, "");
    let roster = roster.replace("Indicator", "Indicator,Submission ID");
    batch(&desk, &format!("{},Ann Placeholder_101\n", roster.trim_end())).exits(0);
    desk.run("export brightspace out").exits(0).says("Indicator\n#1,20,#\n#2,10,#\n");
}

#[test]
fn an_id_in_brightspaces_names_tells_namesakes_apart() {
    let desk = Desk::with_sum("", "");
    desk.write("class/101-77 - N02 - Ann Placeholder- 11 March, 2026 1022 AM - sum.sh", WRONG);
    desk.write("class/102-77 - N01 - Ann Placeholder - 11 March, 2026 902 PM/sum.sh", RIGHT);
    let roster = "OrgDefinedId,Last Name,First Name,sum Points Grade\n\
                  #N01,Placeholder,Ann,\n#N02,Placeholder,Ann,\n";
    batch(&desk, roster).exits(0);
    desk.run("export brightspace out").exits(0).says("\n#N01,20,#\n#N02,10,#\n");
}

#[test]
fn two_submissions_never_go_to_one_row_even_one_at_a_time() {
    let desk = Desk::with_sum("", "");
    desk.write("class/ann/sum.sh", RIGHT);
    desk.write("class/Ann Placeholder/sum.sh", WRONG);
    desk.run(BATCH).exits(0);
    let roster = "Last Name,First Name,Username,sum |1\nPlaceholder,Ann,ann,\n";
    desk.write("book.csv", roster);
    desk.run("export blackboard out --roster book.csv --only ann").exits(2).says("the same row");
    batch(&desk, roster).exits(0);
    let flags = desk.results("out").submissions.into_iter().map(|result| result.flags.concat());
    for (flags, other) in flags.zip(["\"ann\"", "\"Ann Placeholder\""]) {
        assert!(flags.contains(&format!("{other} match the same row")), "{flags}");
    }
}

#[test]
fn an_upload_is_scaled_and_sent_again_when_the_maximum_changes() {
    let desk = Desk::with_sum("", "");
    desk.write("class/placeholderann_101_1_sum.sh", WRONG);
    desk.write("class/standinben_102_2_sum.sh", RIGHT);
    desk.run(BATCH).exits(0);
    let export = |maximum: &str| {
        let rows = format!("Points Possible,,,{maximum}\n\"Placeholder, Ann\",101,A,\n");
        desk.write("section.csv", format!("Student,ID,Section,sum (5)\n{rows}"));
        let ran = desk.run("export canvas out --roster section.csv --changed");
        ran.exits(0).says("not on the roster: standinben_102")
    };
    export("20.00").says(",101,A,10\n");
    export("20.00").says("Exported 0 students");
    export("100.00").says(",101,A,50\n").says("maximum of 20 to the column's 100");
    export("100.00").says("Exported 0 students");
    desk.run("export canvas out").exits(2).says("section.csv has no row for them");
    desk.write("names.csv", "name\nAnn Placeholder\nBen Standin\n");
    desk.run(&format!("{BATCH} --roster names.csv")).exits(0);
    desk.run("export canvas out").exits(2).says("scaled to a column out of 100");
}

#[test]
fn a_bad_late_flag_or_extension_does_not_blame_the_suite() {
    let desk = Desk::with_sum("", LATE);
    desk.write("class/ann/sum.sh", RIGHT);
    desk.write("more.csv", "NetID,Extra days,Why\nann,1,\"two\nlines\"\nann,0.25,\n");
    for (flags, place) in [
        ("--penalty lots", "--penalty \"lots\": "),
        ("--penalty=-1", "--penalty \"-1\": "),
        ("--deadline soon", "--deadline \"soon\": "),
        ("--extensions more.csv", "more.csv, line 4: \"0.25\" is not a whole number of days"),
        ("--extensions gone.csv", "gone.csv"),
    ] {
        let ran = desk.run(&format!("{BATCH} {flags}")).exits(2).says(place);
        assert!(!ran.stderr.contains("assignment.toml"), "{}", ran.stderr);
    }
    desk.edit("sum/assignment.toml", "penalty = 5", "penalty = 'lots'");
    desk.run(BATCH).exits(2).says("assignment.toml");
}
