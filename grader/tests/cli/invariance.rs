//! A score depends on the code alone: not on names, order, packing or the number of jobs.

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
