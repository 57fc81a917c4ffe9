use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use tempfile::TempDir;

use super::*;
use crate::marks::update_sheets;
use crate::model::{CaseRecord, Outcome, Results};

fn prog5() -> Suite {
    crate::suite::load(crate::courses::catalog(), Path::new("prog5"), &Default::default()).unwrap()
}

/// A record that passes everything but the cases named.
fn record(suite: &Suite, id: &str, others: &[(&str, Outcome)]) -> Record {
    let mut record = Record { id: id.to_owned(), ..Record::default() };
    record.cache_key.submission = "0123456789".to_owned();
    for part in &suite.parts {
        for name in part.check_names() {
            let judgement =
                others.iter().find(|(other, _)| *other == name).map(|(_, found)| found.clone());
            record.cases.push(CaseRecord::new(
                &part.name,
                &name,
                judgement.unwrap_or(Outcome::passed()),
            ));
        }
    }
    record
}

fn read(files: &[(&str, &str)], ids: &[&str]) -> Result<Marks, String> {
    let folder = TempDir::new().unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    let ids: Vec<_> = ids.iter().map(|&id| id.to_owned()).collect();
    Marks::read(folder.path(), &prog5(), &ids).map_err(|error| error.to_string())
}

#[test]
fn a_bonus_goes_past_the_maximum_and_manual_points_wait() {
    let result = unmarked(&prog5(), &record(&prog5(), "a", &[]));
    assert_eq!((result.score, result.pending, result.max_score), (100.0, 20.0, 100.0));
}

#[test]
fn rounding_never_turns_a_failure_into_full_marks() {
    let mut suite = prog5();
    suite.parts[1].weights = BTreeMap::from([("maze1".to_owned(), 1e-6)]);
    let result = unmarked(&suite, &record(&suite, "a", &[("maze1", Outcome::wrong(""))]));
    assert_eq!((result.parts[1].score, result.parts[1].pending), (39.99, 0.0));
}

#[test]
fn a_fault_is_pending_and_never_a_grade() {
    let mut suite = prog5();
    let record = record(&suite, "a", &[("maze1", Pending::fault("disk").into())]);
    let part = |suite: &Suite| unmarked(suite, &record).parts[1].clone();
    assert_eq!((part(&suite).score, part(&suite).pending), (38.0, 2.0));
    suite.parts[1].scoring = Scoring::AllOrNothing;
    assert_eq!(
        (part(&suite).score, part(&suite).pending, part(&suite).reason),
        (0.0, 40.0, Some(PendingReason::Fault))
    );
}

#[test]
fn overrides_and_voided_cases_keep_the_original_score_in_sight() {
    let sheet = "id,Style,override: Graph ADT,override reason,Special handling\na,20,1,copied,10\n";
    let marks =
        read(&[("marks.csv", sheet), ("void.csv", "case,reason\nMAZE1,typo")], &["a"]).unwrap();
    let record = record(&prog5(), "a", &[("maze1", Outcome::wrong(""))]);
    let result = submission(&prog5(), &record, &marks.students["a"], &marks.voided);
    let scores: Vec<_> =
        result.parts.iter().map(|part| (part.score, part.original_score)).collect();
    assert_eq!(scores[..2], [(1.0, Some(40.0)), (40.0, Some(38.0))]);
    assert_eq!((result.score, result.pending), (71.0, 0.0));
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
        assert_eq!(
            read(&[("marks.csv", saved)], &ids).unwrap().students,
            clean.students,
            "{saved}"
        );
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
        let error =
            read(&[("marks.csv", &format!("id,Style,override: BFS\r\n{rows}"))], &["a", "07", "7"])
                .err()
                .unwrap();
        assert!(error.starts_with(&format!("marks.csv, {says}")), "{error}");
    }
}

#[test]
fn shares_are_joined_and_a_conflict_names_both_places() {
    let with =
        |other| read(&[("marks-1.csv", "id,Style\na,1\n"), ("marks-2.csv", other)], &["a", "b"]);
    assert_eq!(with("id,Style\na,\nb,2\n").unwrap().students.len(), 2);
    let conflict =
        "marks-2.csv, row 2: conflict: Style for \"a\" is 2 here, but 1 in marks-1.csv, row 2";
    assert_eq!(with("id,Style\na,2\n").err().unwrap(), conflict);
}

#[test]
fn a_rerun_keeps_every_typed_cell_and_flags_a_resubmission() {
    let (suite, folder) = (prog5(), TempDir::new().unwrap());
    let typed = "Title\nid;mine;Style;evidence;version\ngone;x;1,5;;\nA;\"y\nz\";2;seen;vold\n";
    fs::write(folder.path().join("marks.csv"), typed).unwrap();
    let marks =
        Marks::read(folder.path(), &suite, &["a", "gone", "=new"].map(String::from)).unwrap();
    let marked = submission(&suite, &record(&suite, "a", &[]), &marks.students["a"], &marks.voided);
    assert!(marked.flags[0].starts_with("resubmitted"));
    let submissions = vec![marked, unmarked(&suite, &record(&suite, "=new", &[]))];
    update_sheets(
        folder.path(),
        &suite,
        &marks,
        &Results::default(),
        &Results { submissions, ..Results::default() },
    )
    .unwrap();
    let text = fs::read_to_string(folder.path().join("marks.csv")).unwrap();
    for kept in
        ["Title;", "\ngone;x;\"1,5\";;;", "\nA;\"y\nz\";2;seen;vold;", "\n'=new;;;;v01234567;"]
    {
        assert!(text.contains(kept), "{text}");
    }
}
