//! A suite written out so that it needs nothing else: every case a file, and no generator or seed.
//!
//! It is built up from the loaded suite rather than copied, so that nothing gets in unasked.

use std::path::Path;

use anyhow::Result;
use toml::{Table, Value};

use super::home::SuiteSource;
use super::{SETTINGS, SuiteOverrides};
use crate::model::{Check, Harness, JudgeSpec, Limits, MIB, Part, Suite, SuiteProgram, Tree, join};
use crate::text::decode;

#[derive(Clone, Copy, PartialEq)]
pub enum Recipient {
    Staff,
    /// Gets no hidden part, nothing made from the term's seed, and no other student's name.
    Students,
}

/// Settings that name no file, and are for anyone to see.
const PLAIN_KEYS: [&str; 11] = [
    "format",
    "name",
    "title",
    "program",
    "judge",
    "tolerance",
    "checker",
    "build",
    "limits",
    "evidence",
    "deduction",
];

/// Past the range of a TOML integer, so no term has it.
const PUBLIC_SEED: u64 = u64::MAX;

pub fn snapshot(
    _catalog: &crate::problem::Catalog,
    name: &Path,
    given: &SuiteOverrides,
    audience: Recipient,
) -> Result<(Suite, Tree)> {
    let (home, mut suite) =
        (SuiteSource::find(name)?, super::load(crate::courses::catalog(), name, given)?);
    let mut settings: Table = decode(&home.read(SETTINGS)?).parse()?;
    if audience == Recipient::Students {
        suite = super::read(&home, given, Some(PUBLIC_SEED))?;
        suite.parts.retain(|part| {
            !part.hidden && (matches!(part.check, Check::Manual) || !part.check_names().is_empty())
        });
    }
    settings.retain(|key, _| {
        PLAIN_KEYS.contains(&key) || (key == "late" && audience == Recipient::Staff)
    });
    let mut copy = Copy { files: Tree::default(), audience };
    if let (JudgeSpec::Checker(checker), Some(Value::Table(table))) =
        (&suite.judge, settings.get_mut("checker"))
    {
        table.insert("program".into(), copy.helper("checker", &checker.program));
    }
    if let Some(Value::Table(build)) = settings.get_mut("build") {
        for (key, files) in
            [("provided", &suite.build.provided), ("protected", &suite.build.protected)]
        {
            if build.contains_key(key) {
                build.insert(key.into(), copy.folder(key, files));
            }
        }
        if let (Some(harness), Some(Value::Table(table))) =
            (&suite.build.harness, build.get_mut("harness"))
        {
            copy.harness(harness, table);
        }
    }
    let parts = (1..).zip(&suite.parts).map(|(number, part)| copy.part(number, part, suite.limits));
    settings.insert("part".into(), parts.collect::<Result<Vec<_>>>()?.into());
    copy.files.insert(SETTINGS, settings.to_string());
    Ok((suite, copy.files))
}

struct Copy {
    files: Tree,
    audience: Recipient,
}

fn table<const N: usize>(pairs: [(&str, Value); N]) -> Table {
    pairs.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
}

impl Copy {
    /// Stores the files, and returns the patterns that find them.
    fn folder(&mut self, folder: &str, files: &Tree) -> Value {
        self.files.graft(folder, files);
        Vec::from_iter((!files.is_empty()).then(|| join(folder, "**"))).into()
    }

    fn helper(&mut self, folder: &str, helper: &SuiteProgram) -> Value {
        self.files.graft(folder, &helper.files);
        join(folder, &helper.main).into()
    }

    fn harness(&mut self, harness: &Harness, settings: &mut Table) {
        settings.insert("files".into(), self.folder("harness", &harness.files));
        if harness.missing.is_empty() && !harness.supplied.is_empty() {
            self.files.graft("supplied", &harness.supplied);
            let place = if harness.is_stand_in { "stand_in" } else { "path" };
            let supply = [
                ("name", "course"),
                ("about", "the course's files"),
                ("files", "**"),
                (place, "supplied"),
            ];
            settings.insert(
                "supply".into(),
                vec![table(supply.map(|(key, text)| (key, text.into())))].into(),
            );
        } else if let Some(Value::Array(supplies)) = settings.get_mut("supply") {
            for supply in supplies.iter_mut().filter_map(Value::as_table_mut) {
                supply.retain(|key, _| key != "path" && key != "stand_in");
            }
        }
    }

    fn part(&mut self, number: usize, part: &Part, usual: Limits) -> Result<Table> {
        let slug: String =
            part.name.to_lowercase().chars().filter(char::is_ascii_alphanumeric).collect();
        let folder = format!("parts/{number}-{slug}");
        let mut settings = table([
            ("name", part.name.as_str().into()),
            ("points", part.points.into()),
            ("scoring", Value::try_from(part.scoring)?),
        ]);
        let mut set = |key: &str, value: Value| settings.insert(key.into(), value);
        let Part { bonus, hidden, advisory, each_person, needs_harness, .. } = *part;
        let traits = [
            ("bonus", bonus),
            ("hidden", hidden),
            ("advisory", advisory),
            ("each_person", each_person),
            ("needs_harness", needs_harness),
        ];
        for (key, _) in traits.into_iter().filter(|&(_, holds)| holds) {
            set(key, true.into());
        }
        let (mut weights, names) = (part.weights.clone(), part.check_names());
        weights.retain(|name, _| names.contains(name));
        if !weights.is_empty() {
            set("weights", weights.into());
        }
        if part.limits != usual {
            set("limits", limits(part.limits).into());
        }
        match &part.check {
            Check::Manual => set("manual", true.into()),
            Check::Unit(unit) => {
                let harness = ("harness", self.helper(&folder, &unit.harness));
                set(
                    "unit",
                    table([
                        harness,
                        ("sources", unit.sources.clone().into()),
                        ("tests", unit.tests.clone().into()),
                    ])
                    .into(),
                )
            }
            Check::Generator(test) => {
                let mut test = test.clone();
                test.optional |= self.audience == Recipient::Students;
                set("generator", Value::try_from(test)?)
            }
            Check::Output { cases, valgrind } => {
                for case in cases {
                    self.files.insert(format!("{folder}/{}.in", case.name), case.run.stdin.clone());
                    self.files.insert(
                        format!("{folder}/{}.out", case.name),
                        case.expect.stdout.clone().unwrap_or_default(),
                    );
                    set("args", case.run.args.clone().into());
                }
                if let Some(valgrind) = valgrind {
                    set("valgrind", true.into());
                    set("leaks", Value::try_from(&valgrind.leaks)?);
                }
                set("cases", format!("{folder}/**/*.in").into())
            }
        };
        Ok(settings)
    }
}

fn limits(limits: Limits) -> Table {
    let mib = |bytes: u64| Value::from(bytes as f64 / MIB as f64);
    table([
        ("time", limits.time.as_secs_f64().into()),
        ("memory", mib(limits.memory)),
        ("output", mib(limits.output)),
        ("stack", mib(limits.stack)),
        ("processes", limits.processes.into()),
    ])
}
