//! Tests of reading and editing sheets.

use std::fs;

use tempfile::TempDir;

use super::Conflict;
use super::{MarkStore, SheetCopies, retry_on_conflict, revision};
use crate::Results;
use crate::score::samples::{record, rubric};
use crate::score::{marked, unmarked};
use model::{Marks, Outcome, Rubric, fingerprint};

fn folder_with(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, text) in files {
        fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

fn store<'a>(folder: &'a TempDir, rubric: &'a Rubric, ids: &[&str]) -> MarkStore<'a> {
    MarkStore::new(folder.path(), rubric, ids.iter().map(|&id| id.to_owned()).collect())
}

fn read(files: &[(&str, &str)], ids: &[&str]) -> Result<Marks, String> {
    match store(&folder_with(files), &rubric(), ids).snapshot(&Default::default()) {
        Ok((marks, _)) => Ok(marks),
        Err(error) => Err(error.to_string()),
    }
}

fn text_of(folder: &TempDir, name: &str) -> String {
    fs::read_to_string(folder.path().join(name)).unwrap()
}

fn unmarked_class(id: &str) -> Results {
    let result = unmarked(&rubric(), &record(id, &[]));
    Results { submissions: vec![result], ..Results::default() }
}

#[test]
fn overrides_and_voided_cases_keep_the_original_score_in_sight() {
    let sheet = "id,Style,override: Graph ADT,override reason,Special handling\na,20,1,copied,10\n";
    let marks =
        read(&[("marks.csv", sheet), ("void.csv", "case,reason\nMAZE1,typo")], &["a"]).unwrap();
    let record = record("a", &[("maze1", Outcome::wrong(""))]);
    let grade = marked(&rubric(), &record, &marks.students["a"], &marks.voided).result;
    let scores: Vec<_> = grade.parts.iter().map(|part| (part.score, part.original_score)).collect();
    assert_eq!(scores[..2], [(1.0, Some(40.0)), (40.0, Some(38.0))]);
    assert_eq!((grade.score, grade.pending), (71.0, 0.0));
}

#[test]
fn a_sheet_reads_the_same_however_it_was_saved() {
    let ids = ["007", "Émile", "=x"];
    let clean =
        read(&[("marks.csv", "id,Style (max 20)\n007,1.5\nÉmile,2\n'=x,3\n")], &ids).unwrap();
    assert_eq!(clean.students["007"].points["Style"], 1.5);
    for saved in [
        "\u{feff}ID;style (MAX 20)\r\n=x;3\r\ne\u{301}mile;2,0\r\n7;1,5",
        "Week 5, marks\n\n\"mine\"\tStyle\t Id \nok\t\"1,5\"\t7\n\t\t\n\t2\tÉMILE\n\t 3 \t'=x\n",
        "sep=;\nid;Style\n007;1.5\nÉmile;2\n'=x;3\n;\n",
    ] {
        let marks = read(&[("marks.csv", saved)], &ids).unwrap();
        assert_eq!(marks.students, clean.students, "{saved}");
    }
}

#[test]
fn each_faulty_row_is_named() {
    for (rows, says) in [
        ("a,21", "row 2: Style should be a number from 0 to 20, not \"21\""),
        ("\r\na,nan", "row 3: Style should be a number"),
        ("a,1\r\n\r\nb,1", "row 4: no submission has the id \"b\""),
        ("7,1", "row 2: the id \"7\" could be any of 07, 7"),
        ("a,1\nA,1", "row 3: \"a\" is also in row 2"),
        ("a,1,5,x", "row 2: it has more cells than the header"),
        ("a,,5", "row 2: the override of BFS needs an override reason"),
        (",1", "row 2: it has marks but no id"),
    ] {
        let sheet = format!("id,Style,override: BFS\r\n{rows}");
        let error = read(&[("marks.csv", &sheet)], &["a", "07", "7"]).unwrap_err();
        assert!(error.starts_with(&format!("marks.csv, {says}")), "{error}");
    }
}

#[test]
fn shares_are_joined_and_a_conflict_names_both_places() {
    let first = ("marks-1.csv", "id,Style\na,1\n");
    let joined = read(&[first, ("marks-2.csv", "id,Style\na,\nb,2\n")], &["a", "b"]);
    assert_eq!(joined.unwrap().students.len(), 2);
    let conflicting = read(&[first, ("marks-2.csv", "id,Style\na,2\n")], &["a", "b"]);
    assert_eq!(
        conflicting.unwrap_err(),
        "marks-2.csv, row 2: conflict: Style for \"a\" is 2 here, but 1 in marks-1.csv, row 2"
    );
}

#[test]
fn a_rerun_keeps_every_typed_cell_and_flags_a_resubmission() {
    let typed = "Title\nid;mine;Style;evidence;version\ngone;x;1,5;;\nA;\"y\nz\";2;seen;vold\n";
    let folder = folder_with(&[("marks.csv", typed)]);
    let rubric = rubric();
    let store = store(&folder, &rubric, &["a", "gone", "=new"]);
    let (marks, base) = store.snapshot(&Default::default()).unwrap();
    let grade = marked(&rubric, &record("a", &[]), &marks.students["a"], &marks.voided);
    let resubmitted = grade.into_result();
    assert!(resubmitted.flags[0].starts_with("resubmitted"));
    let mut now = unmarked_class("=new");
    now.submissions.insert(0, resubmitted);
    store.update_template(&Results::default(), &now, base).unwrap();
    let text = text_of(&folder, "marks.csv");
    for kept in
        ["Title;", "\ngone;x;\"1,5\";;;", "\nA;\"y\nz\";2;seen;vold;", "\n'=new;;;;v01234567;"]
    {
        assert!(text.contains(kept), "{text}");
    }
}

#[test]
fn an_edit_is_refused_if_any_sheet_was_saved_since_its_snapshot() {
    let rubric = rubric();
    let class = unmarked_class("a");
    for (name, saved) in [
        ("marks.csv", "id,Style\na,7\n"),
        ("marks-2.csv", "id,Style\na,7\n"),
        ("void.csv", "case,reason\nmaze1,typo\n"),
    ] {
        let folder = folder_with(&[("marks.csv", "id\n")]);
        let store = store(&folder, &rubric, &["a"]);
        let (_, stale) = store.snapshot(&Default::default()).unwrap();
        fs::write(folder.path().join(name), saved).unwrap();
        let (marks, current) = store.snapshot(&Default::default()).unwrap();

        let refused = store.update_template(&class, &class, stale);
        assert!(refused.unwrap_err().is::<Conflict>(), "{name}");
        assert_eq!(revision(folder.path()).unwrap(), current, "{name}");

        let applied = store.update_template(&class, &class, current);
        let (marks_after, revision_after) = store.snapshot(&Default::default()).unwrap();
        assert_eq!(applied.unwrap(), revision_after, "{name}");
        assert_eq!(marks_after.voided, marks.voided, "{name}");
        assert!(marks_after.students.keys().eq(marks.students.keys()), "{name}");
    }
}

#[test]
fn a_shard_s_copies_need_the_current_revision_and_replace_nothing() {
    let rubric = rubric();
    let shard =
        folder_with(&[("marks.csv", "id,Style\na,7\n"), ("void.csv", "case,reason\nmaze1,typo\n")]);
    let mut copies = SheetCopies::default();
    store(&shard, &rubric, &["a"]).copy_for_merge(2, &mut copies).unwrap();
    let last = SheetCopies::default().hashes();
    let out = folder_with(&[]);
    let store = store(&out, &rubric, &["a"]);
    let stale = revision(out.path()).unwrap();
    fs::write(out.path().join("void.csv"), "case,reason\nmaze2,mine\n").unwrap();
    let refused = store.update_copies(&copies, &last, stale);
    assert!(refused.unwrap_err().is::<Conflict>());

    store.update_copies(&copies, &last, revision(out.path()).unwrap()).unwrap();
    assert_eq!(text_of(&out, "marks-shard-2-marks.csv"), "id,Style\na,7\n");
    assert_eq!(text_of(&out, "void.csv"), "case,reason\nmaze2,mine\n");
    assert_eq!(text_of(&out, "void-shard-2-void.csv"), "case,reason\nmaze1,typo\n");
    assert_eq!(fs::read_dir(out.path()).unwrap().count(), 3);
}

#[test]
fn sheets_that_never_stop_changing_give_an_error() {
    let rubric = rubric();
    let class = unmarked_class("a");
    let folder = folder_with(&[]);
    let store = store(&folder, &rubric, &["a"]);
    let mut mark = 0;
    let result = retry_on_conflict(|| {
        let (_, base) = store.snapshot(&Default::default())?;
        mark += 1;
        fs::write(folder.path().join("marks.csv"), format!("id,Style\na,{mark}\n")).unwrap();
        store.update_template(&class, &class, base)
    });
    assert!(result.unwrap_err().to_string().contains("5 times in a row"));
    assert_eq!(text_of(&folder, "marks.csv"), "id,Style\na,5\n");
}

#[test]
fn the_revision_is_the_one_that_the_first_release_stored() {
    let folder = folder_with(&[("marks.csv", "b"), ("Marks-1.CSV", "a"), ("grades.csv", "c")]);
    let in_name_order = vec![Some(b"a".to_vec()), Some(b"b".to_vec())];
    assert_eq!(revision(folder.path()).unwrap().to_string(), fingerprint(&in_name_order));

    let sheet = include_str!("../../../../tests/format-1/grades/marks.csv");
    let folder = folder_with(&[("marks.csv", sheet), ("void.csv", "case,reason\n")]);
    let in_its_run_json = "9ebd33e6190663743de88a20d92cb008";
    assert_eq!(revision(folder.path()).unwrap().to_string(), in_its_run_json);
}

#[test]
#[cfg(target_os = "linux")]
fn a_save_after_the_last_check_is_not_overwritten() {
    use super::replace_if_unchanged;

    for expected in [Some(b"as it was read".as_slice()), None] {
        let folder = folder_with(&[("new", "ours"), ("marks.csv", "typed")]);
        let path = folder.path().join("marks.csv");
        assert!(!replace_if_unchanged(&folder.path().join("new"), &path, expected).unwrap());
        assert_eq!(text_of(&folder, "marks.csv"), "typed");
    }
}
