//! Function assignments: a reference and some calls, or a doctest.

mod beginners;
mod comparing;
mod doctests;
mod explaining;
mod round_trip;
mod suites;
mod types;

use std::cell::Cell;

use crate::support::*;

/// A blessed suite in `lab/`.
pub struct Lab {
    pub desk: Desk,
    handed_in: Cell<usize>,
}

/// A part for each list of calls, each worth one point.
pub fn parts(lists: &[&[&str]]) -> String {
    let part = |(number, calls): (usize, &&[&str])| {
        let calls = toml::Value::from(calls.to_vec());
        format!("[[part]]\nname = \"part {number}\"\npoints = 1\ncalls = {calls}\n")
    };
    (1..).zip(lists).map(part).collect()
}

impl Lab {
    pub fn unblessed(file: &str, reference: &str, tables: &str) -> Lab {
        let desk = Desk::new();
        desk.write(&format!("lab/{file}"), reference);
        let settings = format!("format = 1\nname = \"lab\"\nreference = \"{file}\"\n{tables}");
        desk.write("lab/assignment.toml", settings);
        Lab { desk, handed_in: Cell::new(0) }
    }

    #[track_caller]
    pub fn new(file: &str, reference: &str, tables: &str) -> Lab {
        let lab = Lab::unblessed(file, reference, tables);
        lab.desk.run("bless lab").exits(0);
        lab
    }

    /// Returns the submission's folder.
    pub fn hand_in(&self, files: &[(&str, &str)]) -> String {
        let folder = format!("class/work-{}", self.handed_in.replace(self.handed_in.get() + 1));
        files.iter().for_each(|(name, text)| self.desk.write(&format!("{folder}/{name}"), text));
        folder
    }

    /// Each case must pass where `wanted` is empty, and elsewhere fail with those words.
    #[track_caller]
    pub fn grades(&self, files: &[(&str, &str)], wanted: &[&str]) {
        let result = self.desk.test(&format!("lab {}", self.hand_in(files)));
        let found = Vec::from_iter(result.cases.iter().map(|case| case.outcome()));
        let fits = |(case, wanted): (&pathgrade::CaseResult, &&str)| match *wanted {
            "" => case.verdict == pathgrade::Verdict::Accepted,
            words => case.verdict.is_failure() && case.outcome().contains(words),
        };
        let all_fit = found.len() == wanted.len() && result.cases.iter().zip(wanted).all(fits);
        assert!(all_fit, "{found:#?}\nshould be {wanted:#?}\n{}", result.build_log);
    }

    /// The lines of all the answers, in order of their calls' text, without the calls.
    pub fn answers(&self) -> Vec<String> {
        let files = std::fs::read_dir(self.desk.path("lab/generated")).unwrap();
        let mut texts =
            Vec::from_iter(files.map(|it| std::fs::read_to_string(it.unwrap().path()).unwrap()));
        texts.sort();
        let lines = texts.iter().flat_map(|text| text.lines());
        lines.filter(|line| !line.starts_with(">>>")).map(String::from).collect()
    }
}

pub const PYTHON: &str = "def double(n):\n    return 2 * n\n\ndef total(xs):\n    return sum(xs)\n";
pub const C: &str = "int twice(int n) { return 2 * n; }\n\
    int total(const int *xs, int n) {\n    int sum = 0;\n    while (n > 0) sum += xs[--n];\n    return sum;\n}\n";
pub const JAVA: &str = "public class Lab {\n    static int twice(int n) {\n        return 2 * n;\n    }\n    \
    static int total(int[] xs) {\n        int sum = 0;\n        for (int x : xs) sum += x;\n        return sum;\n    }\n}\n";

pub fn python_lab() -> Lab {
    Lab::new("lab.py", PYTHON, &parts(&[&["double(4)"], &["total([1, 2])"]]))
}

pub fn c_lab(file: &str) -> Lab {
    Lab::new(file, C, &parts(&[&["twice(4)"], &["total([1, 2], 2)"]]))
}

pub fn java_lab() -> Lab {
    Lab::new("Lab.java", JAVA, &parts(&[&["twice(4)"], &["total([1, 2])"]]))
}
