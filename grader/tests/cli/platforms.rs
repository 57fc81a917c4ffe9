//! From each course platform's download to its upload. Every name here is made up.

use crate::support::*;

const LATE: &str =
    "[late]\ndeadline = '2026-03-01 23:59'\ntime_zone = 'America/New_York'\npenalty = '10%'\n";
const MAKEFILE: &str = "sum: sum.c\n\tcc -o sum sum.c\n";

pub fn download(desk: &Desk, files: &[(&str, &str)]) {
    let files: Vec<_> = files.iter().map(|(path, text)| (*path, text.as_bytes())).collect();
    desk.write("download.zip", zip(&files));
}

/// Grades the download both zipped and unpacked, and returns the first run.
pub fn grade(desk: &Desk, flags: &str) -> Ran {
    let ran =
        desk.run(&format!("batch sum download.zip --out out --no-explain -v {flags}")).exits(0);
    let archive = std::fs::File::open(desk.path("download.zip")).unwrap();
    zip::ZipArchive::new(archive).unwrap().extract(desk.path("unpacked")).unwrap();
    desk.run(&format!("batch sum unpacked --out again --no-explain {flags}")).exits(0);
    assert_eq!(desk.results("out"), desk.results("again"));
    ran
}

pub fn upload(desk: &Desk, line: &str) -> String {
    desk.run(&format!("export {line}")).exits(0).stdout.trim_start_matches('\u{feff}').to_owned()
}

fn names_in(desk: &Desk, archive: &str) -> Vec<String> {
    let archive = zip::ZipArchive::new(std::fs::File::open(desk.path(archive)).unwrap()).unwrap();
    archive.file_names().map(String::from).collect()
}

#[test]
#[ignore = "slow"]
fn canvas() {
    let desk = Desk::with_sum("", LATE);
    download(
        &desk,
        &[
            ("exámplezoë_101_9001_sum-2.c", RIGHT_SUM),
            ("exámplezoë_101_9002_Makefile-1", MAKEFILE),
            ("sampletardy_LATE_102_9003_sum.c", &wrong_sum()),
            ("sampletwice_103_9004_sum.c", &wrong_sum()),
            ("sampletwice_103_10005_sum-1.c", RIGHT_SUM),
            ("notes.txt", "?"),
        ],
    );
    desk.write(
        "roster.csv",
        "\u{feff}Student;ID;SIS User ID;SIS Login ID;Section;Quiz (7);Sum (8);Current Score\r
    Points Possible;;;;;10;20;(read only)\r
Exámple, Zoë;101;001;zoe;A;9;;\r
Sample, Tardy;102;002;tardy;A;;;\r
Sample, Twice;103;003;twice;A;;5;\r
Sample, Absent;104;004;absent;A;8;17;\r
",
    );
    grade(&desk, "--roster roster.csv")
        .says("handed in nothing: Sample, Absent")
        .says("files in no submission: notes.txt")
        .says("late, but not by how much");
    let all = desk.results("out").submissions;
    assert_eq!(
        all[0].notes,
        ["Canvas renames files, so the grader read Makefile-1 as Makefile, sum-2.c as sum.c"]
    );
    assert!(all[1].late && all[1].pending == 0.0);
    assert!(desk.read("out/grades.csv").starts_with('\u{feff}'));
    desk.run("holds out --accept sampletardy_102").exits(0);
    assert_eq!(
        upload(&desk, "canvas out"),
        "Student,ID,SIS User ID,SIS Login ID,Section,Sum (8)
Points Possible,,,,,20
\"Exámple, Zoë\",101,001,zoe,A,20
\"Sample, Tardy\",102,002,tardy,A,8
\"Sample, Twice\",103,003,twice,A,20
"
    );
    desk.run("batch sum download.zip --out out --no-explain --forget roster").exits(0);
    assert!(upload(&desk, "canvas out").contains("\nsampletardy,102,,,,8\n"));
    assert!(upload(&desk, "canvas out --changed").ends_with("Points Possible,,,,,20\n"));
    desk.run("export canvas-feedback out --out pages.zip").exits(0);
    assert_eq!(names_in(&desk, "pages.zip")[1], "sampletardy_LATE_102_9003_feedback.html");
}

pub const WORKSHEET: &str = "Identifier,Full name,Group,Grade,Maximum Grade,Last modified (submission),Last modified (grade)\n";

#[test]
fn moodle() {
    let desk = Desk::with_sum("", LATE);
    let wrong = wrong_sum();
    let mut files = [
        ("Zoë Exámple_11_assignsubmission_file/src/SUM.c", RIGHT_SUM),
        ("Zoë Exámple_11_assignsubmission_onlinetext/onlinetext.html", "<p>Hello"),
        ("Tardy Sample_12_assignsubmission_file_sum (1).c", RIGHT_SUM),
        ("Twice Sample_13_assignsubmission_file_/sum.c", &wrong),
    ];
    let rows = [
        "Participant 11,Zoë Exámple,,,20.00,\"Sunday, 1 March 2026, 11:59 PM\",-\n",
        "Participant 12,Tardy Sample,,,20.00,\"Tuesday, 3 March 2026, 9:00 AM\",-\n",
        "Participant 13,Twice Sample,,,20.00,\"Sunday, 1 March 2026, 8:00 AM\",-\n",
        "Participant 14,Absent Sample,,7.00,20.00,-,-\n",
    ];
    desk.write("worksheet.csv", WORKSHEET.to_owned() + &rows.concat());
    download(&desk, &files);
    grade(&desk, "--roster worksheet.csv").says("handed in nothing: Absent Sample");
    let filled = |row: usize, grade: &str| rows[row].replace(",,,", &format!(",,{grade},"));
    assert_eq!(
        upload(&desk, "moodle out"),
        [WORKSHEET, &filled(0, "20"), &filled(1, "16"), &filled(2, "10"), rows[3]].concat()
    );
    files[3].1 = RIGHT_SUM;
    download(&desk, &files);
    // The files are newer than the worksheet, so its time is not theirs.
    desk.run("batch sum download.zip --out out --no-explain").exits(0).says("a new submission");
    desk.run("export moodle out")
        .exits(2)
        .says("Twice Sample_13: the files have changed, but their time in the roster has not");
    desk.edit("worksheet.csv", "8:00 AM", "9:00 AM");
    desk.run("batch sum download.zip --out out --no-explain").exits(0);
    assert_eq!(
        upload(&desk, "moodle out --changed"),
        [WORKSHEET, &filled(2, "20").replace("8:00", "9:00")].concat()
    );
    desk.run("export moodle-feedback out --out pages.zip").exits(0);
    assert_eq!(
        names_in(&desk, "pages.zip")[2],
        "Zoë Exámple_11_assignsubmission_file/feedback.html"
    );
}

#[test]
fn a_moodle_team_is_its_members_and_not_the_participant_with_its_number() {
    let desk = Desk::with_sum("", "");
    download(&desk, &[("Team A_3_assignsubmission_file/sum.c", RIGHT_SUM)]);
    let rows = "Participant 1,One,Team A,,20,-,-\nParticipant 2,Two,Team A,,20,-,-\nParticipant 3,Three,Team B,,20,-,-\n";
    desk.write("worksheet.csv", WORKSHEET.to_owned() + rows);
    grade(&desk, "--roster worksheet.csv").says("handed in nothing: Three");
    assert_eq!(
        upload(&desk, "moodle out"),
        WORKSHEET.to_owned() + &rows.replace("Team A,,", "Team A,20,")
    );
}

#[test]
fn gradescope() {
    let desk = Desk::with_sum("", LATE);
    let metadata = "---
submission_1:
  :submitters:
  - :name: Zoë Exámple
    :sid: '001'
    :email: zoe@example.edu
  - :name: Partner Sample
    :sid:
    :email: partner@example.edu
  :created_at: 2026-03-02 04:59:30.938335000 Z
  :results:
    score:
  :history:
  - :created_at: 2026-03-09 10:00:00.000000000 Z
    :submitters: []
submission_2:
  :submitters:
  - :name: Tardy Sample
    :sid: 2
    :email: tardy@example.edu
  :created_at: 2026-03-02 05:00:00.000000000 Z
";
    download(
        &desk,
        &[
            ("assignment_5_export/submission_metadata.yml", metadata),
            ("assignment_5_export/submission_1/sum (2).c", RIGHT_SUM),
            ("assignment_5_export/submission_2/sum.c", RIGHT_SUM),
            ("assignment_5_export/submission_3/sum.c", RIGHT_SUM),
        ],
    );
    desk.write("roster.csv", "Name,SID,Email\nZoë,1,zoe@example.edu\nP,,PARTNER@example.edu\nT,2,\nAbsent Sample,4,a@example.edu\n");
    grade(&desk, "--roster roster.csv")
        .says("nothing: Absent Sample")
        .says("no submission: submission_3");
    assert_eq!(
        desk.scores("out"),
        scores([
            ("partner@example.edu", 20.0),
            ("tardy@example.edu", 18.0),
            ("zoe@example.edu", 20.0)
        ])
    );
    let json: serde_json::Value =
        desk.run("export gradescope out --only tardy@example.edu").exits(0).json();
    assert_eq!(
        [&json["score"], &json["tests"][0]["score"], &json["tests"][1]["score"]],
        [18.0, 20.0, -2.0]
    );
    assert_eq!(json["output_format"], "text");
}

#[test]
fn blackboard() {
    let desk = Desk::with_sum("", &LATE.replace("10%", "not accepted"));
    let receipt = "Naam: Zoë Exámple (z_ex)\nBestanden:\n\tOorspronkelijk: sum.c\n\tNaam: HW_1_z_ex_attempt_2026-03-01-10-00-00_s20m.dat\n";
    download(
        &desk,
        &[
            ("HW_1_z_ex_attempt_2026-03-01-10-00-00.txt", receipt),
            ("HW_1_z_ex_attempt_2026-03-01-10-00-00_s20m.dat", RIGHT_SUM),
            ("HW_1_tardy_attempt_2026-03-02-00-00-00_sum.c", RIGHT_SUM),
            ("HW_1_twice_attempt_2026-02-27-10-00-00_sum.c", "?"),
            ("HW_1_twice_attempt_2026-03-01-23-59-59_sum.c", &wrong_sum()),
            ("HW_1_twice_attempt_2026-03-02-10-00-00_sum.c", RIGHT_SUM),
        ],
    );
    let roster = "\u{feff}Last Name\tFirst Name\tUsername\tStudent ID\tsum [Total Pts: 20 Score] |55
Exámple\tZoë\tz_ex\t1\t\nSample\tTardy\ttardy\t2\t\nSample\tTwice\ttwice\t3\t\nSample\tAbsent\tabsent\t4\t9\n";
    desk.write("roster.xls", roster.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    grade(&desk, "--roster roster.xls").says("handed in nothing: Absent Sample");
    assert_eq!(
        upload(&desk, "blackboard out"),
        "Last Name,First Name,Username,\"sum [Total Pts: 20 Score] |55\"
Exámple,Zoë,z_ex,20\nSample,Tardy,tardy,0\nSample,Twice,twice,10\n"
    );
    assert!(desk.read("out/feedback/tardy.html").contains("not accepted (the score was 20)"));
    assert!(desk.read("out/feedback/twice.html").contains("the last attempt that was on time"));
    desk.run("batch sum download.zip --out out --no-explain --deadline '2026-03-03 12:00'")
        .exits(0);
    assert!(desk.scores("out").iter().all(|(_, score)| *score == 20.0));
}

#[test]
fn names_that_only_look_like_a_platforms_stay_apart() {
    let desk = Desk::with_sum("", "");
    download(&desk, &[("one_2026_03_hw.c", RIGHT_SUM), ("two_2026_03_hw.c", &wrong_sum())]);
    grade(&desk, "");
    assert_eq!(desk.scores("out"), scores([("one_2026_03_hw", 20.0), ("two_2026_03_hw", 10.0)]));
}
