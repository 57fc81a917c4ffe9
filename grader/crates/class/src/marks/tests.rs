//! Tests of reading and editing sheets.

use std::fs;

use tempfile::TempDir;

use super::files::{Conflict, replace_if_unchanged};
use super::*;
use crate::roster::Member;
use crate::score::samples::{record, rubric};
use crate::score::{Marks, marked, unmarked};
use model::Outcome;

fn folder_with(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, text) in files {
        fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

/// A folder's store, and its marks for a class with some ids.
struct Marked {
    folder: TempDir,
    store: Store,
    ledger: Ledger,
    ids: Vec<String>,
}

impl Marked {
    fn new(files: &[(&str, &str)], ids: &[&str]) -> Marked {
        let folder = folder_with(files);
        let mut ids: Vec<_> = ids.iter().map(|&id| id.to_owned()).collect();
        ids.sort();
        let members = ids.iter().map(|id| Member { id: id.clone(), ..Member::default() }).collect();
        let enrolment = Enrolment { members, ..Enrolment::default() };
        let class = MarkedClass {
            rubric: rubric(),
            enrolment,
            works: Works::new(),
            names: Names::default(),
        };
        let store = Store::create(folder.path(), |_| Ok(())).unwrap();
        Marked { folder, store, ledger: Ledger::new(Arc::new(class)), ids }
    }

    fn save(&self, name: &str, text: &str) {
        fs::write(self.folder.path().join(name), text).unwrap();
    }

    fn read(&mut self) -> Result<Marks, String> {
        // A test saves sooner after a reading than the file's time can show.
        self.ledger.stamps = None;
        self.ledger.update(&self.store).unwrap();
        self.ledger.check_sheets().map_err(|error| error.to_string())?;
        Ok(self.ledger.board.marks(&self.ids))
    }

    fn style(&mut self) -> Option<f64> {
        self.read().unwrap().students["a"].points.get("Style").copied()
    }

    fn prepare(&self, ids: &[&str]) -> Result<()> {
        let results: Vec<_> = ids.iter().map(|id| unmarked(&rubric(), &record(id, &[]))).collect();
        let (before, authors) = Default::default();
        self.ledger.prepare_sheets(&self.store, &before, &Vec::from_iter(&results), &authors)
    }
}

fn read(files: &[(&str, &str)], ids: &[&str]) -> Result<Marks, String> {
    Marked::new(files, ids).read()
}

fn text_of(folder: &TempDir, name: &str) -> String {
    fs::read_to_string(folder.path().join(name)).unwrap()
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
    assert_eq!(
        Vec::from_iter(joined.unwrap().students.values().map(|it| it.points["Style"])),
        [1.0, 2.0]
    );
    let conflicting = read(&[first, ("marks-2.csv", "id,Style\na,2\n")], &["a", "b"]);
    assert_eq!(
        conflicting.unwrap_err(),
        "marks-2.csv, row 2: conflict: Style for \"a\" is 2 here, but 1 in marks-1.csv, row 2"
    );
}

#[test]
fn a_rerun_keeps_every_typed_cell_and_the_version_that_was_marked() {
    let typed = "Title\nid;mine;Style;evidence;version\ngone;x;1,5;;\nA;\"y\nz\";2;seen;vold\n";
    let mut marked = Marked::new(&[("marks.csv", typed)], &["a", "gone", "=new"]);
    marked.read().unwrap();
    marked.prepare(&["a", "=new"]).unwrap();
    let text = text_of(&marked.folder, "marks.csv");
    for kept in
        ["Title;", "\ngone;x;\"1,5\";;;", "\nA;\"y\nz\";2;seen;v01234567;", "\n'=new;;;;v01234567;"]
    {
        assert!(text.contains(kept), "{text}");
    }
    assert_eq!(marked.read().unwrap().students["a"].seen["Style"][0]["a"], "vold");
}

#[test]
fn only_an_emptied_cell_takes_a_mark_back() {
    let mut marked = Marked::new(&[("marks-ta.csv", "id,Style\na,7\n")], &["a", "b"]);
    assert_eq!(marked.style(), Some(7.0));
    for (saved, style, doubts) in [
        ("id,Style\na,8\n", Some(8.0), 0),
        ("id,Style\nb,1\n", Some(8.0), 1),
        ("id,comment\na,good\nb,\n", Some(8.0), 2),
        ("", Some(8.0), 0),
        ("id,Style\na,\nb,1\n", None, 0),
        ("id,Style\na,8\nb,1\n", Some(8.0), 0),
    ] {
        marked.save("marks-ta.csv", saved);
        assert_eq!((marked.style(), marked.ledger.doubts().len()), (style, doubts), "{saved}");
    }
    fs::remove_file(marked.folder.path().join("marks-ta.csv")).unwrap();
    assert_eq!(marked.style(), Some(8.0));
    marked.save("marks-renamed.csv", "id,Style\na,9\n");
    assert_eq!(marked.style(), Some(9.0));
}

#[test]
fn the_prepared_sheets_come_back_with_their_marks() {
    let sheet = "id,Style,override: BFS,override reason,comment\na,7,3,copied,good\n";
    let mut marked =
        Marked::new(&[("marks.csv", sheet), ("void.csv", "case,reason\nmaze1,typo\n")], &["a"]);
    let before = marked.read().unwrap();
    for name in ["marks.csv", "void.csv"] {
        fs::remove_file(marked.folder.path().join(name)).unwrap();
    }
    assert_eq!(marked.read().unwrap(), before);
    marked.prepare(&["a"]).unwrap();
    assert_eq!(marked.read().unwrap(), before);
    assert!(text_of(&marked.folder, "marks.csv").contains("a,7,,good,,,3,,copied,"));
    marked.save("void.csv", "case,reason\n");
    assert!(marked.read().unwrap().voided.is_empty());
}

#[test]
fn a_sheet_that_is_saved_after_it_was_read_is_not_replaced() {
    let mut marked = Marked::new(&[("marks.csv", "id\n")], &["a"]);
    let mut mark = 0;
    let result = retry_on_conflict(|| {
        marked.read().unwrap();
        mark += 1;
        marked.save("marks.csv", &format!("id,Style\na,{mark}\n"));
        marked.prepare(&["a"]).inspect_err(|error| assert!(error.is::<Conflict>()))
    });
    assert!(result.unwrap_err().to_string().contains("5 times in a row"));
    assert_eq!(text_of(&marked.folder, "marks.csv"), "id,Style\na,5\n");
    assert_eq!(marked.style(), Some(5.0));
    marked.prepare(&["a"]).unwrap();
    assert_eq!(marked.style(), Some(5.0));
}

#[test]
#[cfg(target_os = "linux")]
fn a_save_after_the_last_check_is_not_overwritten() {
    for expected in [Some(b"as it was read".as_slice()), None] {
        let folder = folder_with(&[("new", "ours"), ("marks.csv", "typed")]);
        let path = folder.path().join("marks.csv");
        assert!(!replace_if_unchanged(&folder.path().join("new"), &path, expected).unwrap());
        assert_eq!(text_of(&folder, "marks.csv"), "typed");
    }
}
