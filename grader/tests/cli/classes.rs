//! A class is read as a person would read it, and grades reach the right column on time.

use crate::support::*;

const RIGHT: &[u8] = b"read a b; echo $((a + b))\n";
const WRONG: &[u8] = b"echo 0\n";

fn grade(desk: &Desk, class: &str) -> Vec<(String, f64)> {
    desk.run(&format!("batch sum {class} --out grades --no-explain")).exits(0);
    desk.scores("grades")
}

#[test]
fn a_path_in_one_students_folder_affects_nobody_else() {
    let too_deep = format!("ada/{}notes.txt", "d/".repeat(33));
    for path in [r"ada/..\bob\sum.sh", "ada/../bob/sum.sh", &too_deep] {
        let desk = Desk::with_sum("", "");
        desk.write(
            "class.zip",
            zip(&[("bob/sum.sh", RIGHT), ("ada/sum.sh", RIGHT), (path, WRONG)]),
        );
        assert_eq!(grade(&desk, "class.zip"), scores([("ada", 0.0), ("bob", 20.0)]), "{path}");
    }
}

#[test]
#[ignore = "slow"]
fn padded_split_and_bloated_archives_are_graded() {
    let desk = Desk::with_sum("", "");
    desk.write("work/sum.sh", RIGHT);
    desk.write("class/split.zip", [b"PK\x07\x08".as_slice(), &zip(&[("sum.sh", RIGHT)])].concat());
    desk.sh("tar czf class/padded.tgz work; head -c 9000 /dev/zero >> class/padded.tgz
             mkdir work/.git; truncate -s 130M work/.git/pack; tar cf - work | gzip -1 > class/bloated.tar.gz");
    assert_eq!(
        grade(&desk, "class"),
        scores([("bloated", 20.0), ("padded", 20.0), ("split", 20.0)])
    );
}

#[test]
fn one_students_files_are_a_class_of_one() {
    let desk = Desk::with_sum("", "");
    desk.write("class/ada/sum.sh", RIGHT);
    desk.write("class/ada/helper.sh", "# nothing\n");
    assert_eq!(grade(&desk, "class"), scores([("ada", 20.0)]));
    desk.sh("rm -r grades");
    assert_eq!(grade(&desk, "class/ada"), scores([("ada", 20.0)]));
}

#[test]
fn earlier_results_inside_the_class_are_not_a_student() {
    let desk = Desk::with_sum("", "");
    desk.write("class/ada/sum.sh", RIGHT);
    desk.write("class/bob/sum.sh", WRONG);
    desk.run("batch sum class --out class/first-try --no-explain").exits(0);
    assert_eq!(grade(&desk, "class"), scores([("ada", 20.0), ("bob", 0.0)]));
}

#[test]
fn a_gradebook_column_needs_its_exact_title_and_is_remembered() {
    let desk = Desk::with_sum("", "");
    desk.write("class/exampleada_1001_7_sum.sh", RIGHT);
    desk.write(
        "gradebook.csv",
        "Student,ID,SIS User ID,SIS Login ID,Section,Sum 2 (11),Checksum (12)\n\
         \"Example, Ada\",1001,,ada,A,5,6\n",
    );
    desk.run("batch sum class --out grades --roster gradebook.csv").exits(0);
    desk.run("export canvas grades").exits(2).says("Sum 2 (11)").says("Checksum (12)");
    desk.run("export canvas grades --column 'sum 2'").exits(0).says("column \"Sum 2 (11)\"");
    let again = desk.run("export canvas grades").exits(0).stdout;
    assert!(again.contains("Sum 2 (11)") && !again.contains("Checksum"), "{again}");
}

#[test]
fn a_moodle_extension_is_used_and_never_makes_anyone_late() {
    let late = "[late]\ndeadline = '2026-03-05 23:59 UTC'\npenalty = 2\n";
    let desk = Desk::with_sum("", late);
    let mut sheet = "Identifier,Full name,Status,Grade,Last modified (submission)\n".to_owned();
    for (number, name, status, day) in [
        (1, "Extended", "Submitted - Extension granted until: 9 March 2026, 11:59 PM", 8),
        (2, "Late", "Submitted for grading", 8),
        (3, "Shortened", "Submitted - Extension granted until: 2 March 2026, 11:59 PM", 4),
        (4, "Unsent", "Draft (not submitted)", 4),
    ] {
        desk.write(&format!("class/{name}_{number}_assignsubmission_file_/sum.sh"), RIGHT);
        sheet +=
            &format!("Participant {number},{name},\"{status}\",,\"{day} March 2026, 9:00 AM\"\n");
    }
    desk.write("worksheet.csv", sheet);
    assert_eq!(
        grade(&desk, "class --roster worksheet.csv"),
        scores([("Extended_1", 20.0), ("Late_2", 14.0), ("Shortened_3", 20.0), ("Unsent_4", 20.0)])
    );
    assert!(desk.results("grades").submissions[3].flags[0].contains("draft"));
}
