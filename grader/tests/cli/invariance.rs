//! A score depends on the code alone: not on names, order, packing, platform or jobs.

use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::*;

/// Names that suggest a generator, a test, a draft, an option or the program, and are none.
const NAMES: [&str; 14] = [
    "ada", "eugene", "gen", "main", "test", "contest", "old", "a b", "-x", "Zed", "résumé", "0",
    "summary", "mapper",
];

const CALLS_TOTAL: &str =
    "#include <stdio.h>\nlong total(void);\nint main(void) { printf(\"%ld\\n\", total()); }";
const TOTAL: &str = "#include <stdio.h>\nlong total(void) { long s = 0, n; while (scanf(\"%ld\", &n) == 1) s += n; return s; }";
const DRAFT: &str = "int main(void) { return 0; }";

/// Each submission's score, its files' ending, and its files.
fn submissions() -> Vec<(f64, &'static str, Vec<String>)> {
    vec![
        (20.0, "c", vec![RIGHT_SUM.into()]),
        (10.0, "c", vec![wrong_sum()]),
        (20.0, "c", vec![CALLS_TOTAL.into(), TOTAL.into(), DRAFT.into()]),
        (10.0, "c", vec![wrong_sum(), DRAFT.into()]),
        (0.0, "c", vec!["int main(void) { return }".into()]),
        (20.0, "sh", vec!["read a b; echo $((a + b))".into()]),
    ]
}

/// Writes one submission as a single file, a folder, a zip or a tar.gz, perhaps inside a folder.
fn pack(desk: &Desk, id: &str, ending: &str, texts: &[String], random: &mut ChaCha8Rng) {
    let inside = *["", "src/", "project/"].choose(random).unwrap();
    let names = NAMES.choose_multiple(random, texts.len());
    let paths: Vec<_> = names.map(|name| format!("{inside}{name}.{ending}")).collect();
    let mut files: Vec<_> =
        paths.iter().zip(texts).map(|(path, text)| (&**path, text.as_bytes())).collect();
    files.shuffle(random);
    match random.random_range(0..4) {
        0 if files.len() == 1 => desk.write(&format!("class/{id}.{ending}"), files[0].1),
        1 => desk.write(&format!("class/{id}.zip"), zip(&files)),
        packing => {
            for (path, bytes) in files {
                desk.write(&format!("class/{id}/{path}"), bytes);
            }
            if packing == 2 {
                desk.sh(&format!("cd class; tar czf './{id}.tar.gz' './{id}'; rm -r './{id}'"));
            }
        }
    }
}

#[test]
#[ignore = "slow"]
fn no_score_changes_with_names_order_packing_or_jobs() {
    for seed in 0..8 {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let desk = Desk::with_sum("", "[build]\nother_programs = [\"generate_map\"]");
        let mut ids = NAMES;
        ids.shuffle(random);
        let mut expected = Vec::new();
        for (id, (score, ending, texts)) in ids.into_iter().zip(submissions()) {
            pack(&desk, id, ending, &texts, random);
            expected.push((id.to_owned(), score));
        }
        expected.sort_by(|a, b| a.0.cmp(&b.0));
        let jobs = [1, 2, 8].choose(random).unwrap();
        desk.run(&format!("batch sum class --out out --no-explain --jobs {jobs}")).exits(0);
        assert_eq!(desk.scores("out"), expected, "seed {seed}");
    }
}

const READS_OFFSETS: &str =
    "read a b; for n in 1 2; do a=$((a + $(cat offset-$n.txt))); done; echo $((a + b))";
const READS_TWO: &str = "read a b; n=1; e=txt; echo $((a + b + $(cat base.$e) + $(cat up-$n.$e)))";
const READS_FOLDER: &str =
    "read a b; for f in *.txt; do a=$((a + $(cat $f))); done; echo $((a + b - 4))";
const ADDS: &str = "read a b; echo $((a + b))";

/// Work in which names matter, with the score that each piece deserves.
const NAMED_WORK: [(f64, &[(&str, &str)]); 9] = [
    (20.0, &[("task-1.sh", ADDS), ("task-2.sh", "echo 0")]),
    (10.0, &[("task-1.sh", "echo 0"), ("task-2.sh", "echo 3"), ("README.md", "")]),
    (20.0, &[("sum.sh", READS_OFFSETS), ("offset-1.txt", "5"), ("offset-2.txt", "-5")]),
    (20.0, &[("sum.sh", READS_TWO), ("base.txt", "5"), ("up-1.txt", "-5")]),
    (20.0, &[("sum.sh", READS_FOLDER), ("four-1.txt", "4")]),
    (20.0, &[("sum.sh", ". ./adder.sh"), ("adder.sh", ADDS)]),
    (20.0, &[("sum.sh", "n=1; . ./step-$n.sh; echo $s"), ("step-1.sh", "read a b; s=$((a + b))")]),
    (
        20.0,
        &[
            ("Makefile", "sum: main.c lib-1.c\n\tcc -o $@ $^"),
            ("main.c", CALLS_TOTAL),
            ("lib-1.c", TOTAL),
        ],
    ),
    (
        20.0,
        &[("Makefile", "sum: *.c\n\tcc -o $@ $^"), ("lib-1.c", CALLS_TOTAL), ("lib-2.c", TOTAL)],
    ),
];

/// The name that Canvas gives a file that the student may have uploaded before.
fn as_canvas_names_it(name: &str, random: &mut ChaCha8Rng) -> String {
    let counter = ["", "", "-1", "-7"].choose(random).unwrap();
    match name.split_once('.') {
        Some((stem, ending)) => format!("{stem}{counter}.{ending}"),
        None => format!("{name}{counter}"),
    }
}

/// Adds the uploads of student number `id` to a download from each platform.
fn hand_in(desk: &Desk, id: usize, uploads: &[(&str, Vec<u8>)], random: &mut ChaCha8Rng) {
    let attempt = format!("blackboard/HW_s{id}_attempt_2026-03-01-10-00-00");
    let mut receipt = format!("Name: Sample (s{id})\nFiles:\n");
    for (number, (name, bytes)) in uploads.iter().enumerate() {
        let renamed = as_canvas_names_it(name, random);
        let mangled = format!("{attempt}_{number}.dat");
        receipt += &format!("\tOriginal filename: {name}\n\tFilename: {}\n", &mangled[11..]);
        for path in [
            format!("folder/s{id}/{name}"),
            format!("canvas/s{id}_10{id}_90{number}_{renamed}"),
            format!("moodle/s{id}_{id}_assignsubmission_file/{name}"),
            format!("flat-moodle/s{id}_{id}_assignsubmission_file_{name}"),
            format!("brightspace/10{id}-7 - s{id} - Mar 1, 2026 800 PM - {name}"),
            format!("gradescope/submission_{id}/{name}"),
            mangled,
        ] {
            desk.write(&path, bytes);
        }
    }
    desk.write(&format!("{attempt}.txt"), receipt);
    desk.write(&format!("moodle/s{id}_{id}_assignsubmission_onlinetext/onlinetext.html"), "Hello");
}

#[test]
#[ignore = "slow"]
fn the_same_work_gets_the_same_score_from_every_platform() {
    for seed in 0..2 {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let desk = Desk::with_sum("", "");
        let mut metadata = String::new();
        for (id, (_, files)) in NAMED_WORK.iter().enumerate() {
            let mut uploads: Vec<_> =
                files.iter().map(|&(name, text)| (name, text.into())).collect();
            uploads.shuffle(random);
            if random.random_bool(0.25) {
                let paths: Vec<_> = files.iter().map(|(name, _)| format!("lab/{name}")).collect();
                let texts = files.iter().map(|(_, text)| text.as_bytes());
                let inside: Vec<_> = paths.iter().map(String::as_str).zip(texts).collect();
                uploads = vec![("lab-1.zip", zip(&inside))];
            }
            hand_in(&desk, id, &uploads, random);
            metadata += &format!("submission_{id}:\n  :submitters:\n  - :name: s{id}\n");
        }
        desk.write("gradescope/submission_metadata.yml", metadata);
        for source in
            ["folder", "canvas", "moodle", "flat-moodle", "brightspace", "gradescope", "blackboard"]
        {
            desk.run(&format!("batch sum {source} --out out-{source} --no-explain")).exits(0);
            let scores: Vec<_> =
                desk.scores(&format!("out-{source}")).iter().map(|it| it.1).collect();
            assert_eq!(scores, NAMED_WORK.map(|work| work.0), "seed {seed}, from {source}");
        }
    }
}
