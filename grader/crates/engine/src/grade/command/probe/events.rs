//! What the probes said during one run of a command.
//!
//! Each event is a line of fields, with tabs between them. The first field is the process's own id,
//! and the second is the kind of event:
//!
//! | Event | Meaning |
//! |---|---|
//! | `watched PROGRAM` | It is the suite's program, and no step of the command reads its output. |
//! | `diverted` | So what it prints goes to stderr, and the suite's share also comes as `said`. |
//! | `said TEXT` | The suite's own code printed this. |
//! | `framework NAME` | It runs a framework's tests. |
//! | `unusable WHY` | The framework refused the suite's command. |
//! | `loading FILE`, `loaded FILE` | It starts and finishes importing a file of tests. |
//! | `broken FILE WHY DETAILS` | That import failed. |
//! | `test ID SELECTOR NAME CLASS OTHER_NAMES...` | It has this test, which `only SELECTOR` runs. |
//! | `group ID` | That test only holds others. |
//! | `listed` | Its tests are known. |
//! | `start ID` | The test starts. |
//! | `pass`, `fail`, `overruled`, `skip` or `fault`, with `ID WHY DETAILS` | The test's verdict. |
//! | `cheat HOW`, `doubt HOW` | The student's code makes tests pass, or may do so. |
//! | `signal NUMBER` | This signal ended one of the processes that it started. |
//! | `end` | It ends by itself, and not because the student's code ended it. |

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::judge::test_report::TestNames;
use model::text::decode;

/// Every process's events, put together.
#[derive(Default)]
pub struct Events {
    pub tests: Vec<KnownTest>,
    /// By test. A pass never replaces another verdict.
    pub verdicts: HashMap<String, TestVerdict>,
    pub started: BTreeSet<String>,
    /// The files of tests that could not be loaded.
    pub broken: Vec<(String, Reason)>,
    /// What the suite's own code printed. `None` if no process could tell that from the rest.
    pub said: Option<String>,
    pub framework: Option<String>,
    pub unusable: Option<String>,
    pub signal: Option<i32>,
    /// The command line of the last process to reach its end, if that was watched.
    pub last_to_end: Option<String>,
    pub cheats: Vec<String>,
    pub doubts: Vec<String>,
    processes: BTreeMap<String, Process>,
}

/// A test that a framework has found.
#[derive(Clone)]
pub struct KnownTest {
    pub id: String,
    /// What a plan names to run it.
    pub selector: String,
    pub names: TestNames,
    pub is_group: bool,
}

/// A framework's own verdict on a test.
#[derive(Clone)]
pub enum TestVerdict {
    Passed,
    Failed(Reason),
    /// It failed by one of the framework's rules, such as a time-out, with no failed assertion.
    Overruled,
    Skipped,
    /// The suite or the machine keeps it from running.
    Fault(String),
}

/// Why something failed.
#[derive(Clone)]
pub struct Reason {
    pub message: String,
    pub details: String,
}

#[derive(Default)]
struct Process {
    /// Its command line, if it is watched.
    program: Option<String>,
    /// The processes that had not ended when it began.
    elders: Vec<String>,
    has_framework: bool,
    has_listed: bool,
    has_ended: bool,
    /// The files that it is loading, the innermost last.
    loading: Vec<String>,
}

impl AsRef<TestNames> for KnownTest {
    fn as_ref(&self) -> &TestNames {
        &self.names
    }
}

impl Events {
    /// Reads the report channel. A line that is not an event is ignored.
    pub fn read(channel: &[u8]) -> Events {
        let mut events = Events::default();
        for line in decode(channel).split('\n') {
            let fields: Vec<_> = line.split('\t').map(unescape).collect();
            if let [process, kind, fields @ ..] = fields.as_slice()
                && process.len() == 16
            {
                events.add(process, kind, fields);
            }
        }
        events
    }

    fn add(&mut self, process: &str, kind: &str, fields: &[String]) {
        let mut running = Vec::new();
        if kind == "watched" {
            let unfinished = self.processes.iter().filter(|(_, it)| !it.has_ended);
            running.extend(unfinished.map(|(id, _)| id.clone()));
        }
        let process = self.processes.entry(process.to_owned()).or_default();
        let field = |index: usize| fields.get(index).cloned().unwrap_or_default();
        let reason = || Reason { message: field(1), details: field(2) };
        match kind {
            "watched" => (process.program, process.elders) = (Some(field(0)), running),
            "diverted" => drop(self.said.get_or_insert_default()),
            "said" => self.said.get_or_insert_default().push_str(&field(0)),
            "framework" => (process.has_framework, self.framework) = (true, Some(field(0))),
            "unusable" => self.unusable = Some(field(0)),
            "loading" => process.loading.push(field(0)),
            "loaded" => process.loading.retain(|file| *file != field(0)),
            "broken" => self.broken.push((field(0), reason())),
            "test" => self.tests.push(KnownTest {
                id: field(0),
                selector: field(1),
                names: TestNames::in_class(&field(2), &field(3))
                    .or(fields.iter().skip(4).map(String::as_str)),
                is_group: false,
            }),
            "group" => self.tests.last_mut().into_iter().for_each(|test| test.is_group = true),
            "listed" => process.has_listed = true,
            "start" => drop(self.started.insert(field(0))),
            "pass" => self.decide(field(0), TestVerdict::Passed),
            "fail" => self.decide(field(0), TestVerdict::Failed(reason())),
            "overruled" => self.decide(field(0), TestVerdict::Overruled),
            "skip" => self.decide(field(0), TestVerdict::Skipped),
            "fault" => self.decide(field(0), TestVerdict::Fault(field(1))),
            "cheat" => self.cheats.push(field(0)),
            "doubt" => self.doubts.push(field(0)),
            "signal" => self.signal = field(0).parse().ok(),
            "end" => (process.has_ended, self.last_to_end) = (true, process.program.clone()),
            _ => {}
        }
    }

    fn decide(&mut self, test: String, verdict: TestVerdict) {
        let earlier = self.verdicts.entry(test).or_insert(TestVerdict::Passed);
        if matches!(earlier, TestVerdict::Passed) {
            *earlier = verdict;
        }
    }

    /// The suite's programs with no framework that did not reach their own end. One that another
    /// of them started and outlived is that one's business.
    pub fn stopped_programs(&self) -> impl Iterator<Item = &String> {
        let stopped = self.processes.values().filter(|it| !it.has_framework && !it.has_ended);
        let stopped = stopped.filter(|it| !it.elders.iter().any(|id| self.processes[id].has_ended));
        stopped.filter_map(|process| process.program.as_ref())
    }

    /// The tests that started, and did not finish.
    pub fn interrupted(&self) -> impl Iterator<Item = &String> {
        self.started.iter().filter(|id| !self.verdicts.contains_key(*id))
    }

    /// Whether any probe spoke.
    pub fn is_empty(&self) -> bool {
        self.processes.is_empty()
    }

    /// How many of the suite's processes did not reach their own end.
    pub fn cut_short(&self) -> usize {
        let suites = self.processes.values().filter(|it| it.program.is_some() || it.has_framework);
        suites.filter(|process| !process.has_ended).count()
    }

    /// Whether each framework that started got as far as its list of tests, or had none.
    pub fn has_whole_list(&self) -> bool {
        let mut frameworks = self.processes.values().filter(|process| process.has_framework);
        !self.tests.is_empty() && frameworks.all(|it| it.has_listed || it.has_ended)
    }

    /// The files in which processes stopped before they had listed any test.
    pub fn stuck_files(&self) -> BTreeSet<String> {
        let stuck = self.processes.values().filter(|it| !it.has_listed && !it.has_ended);
        stuck.filter_map(|process| process.loading.last().cloned()).collect()
    }
}

/// A field as it is written in an event or a plan.
pub fn escape(text: &str) -> String {
    text.replace('\\', r"\\").replace('\t', r"\t").replace('\n', r"\n")
}

fn unescape(field: &str) -> String {
    let pieces = field.split(r"\\").map(|piece| piece.replace(r"\t", "\t").replace(r"\n", "\n"));
    pieces.collect::<Vec<_>>().join(r"\")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn a_field_comes_back_as_it_was(text in "[\\\\nt\t\nx]{0,12}") {
            prop_assert_eq!(unescape(&escape(&text)), text);
        }
    }

    #[test]
    fn a_pass_does_not_undo_a_failure_and_a_printed_report_is_no_event() {
        let events = Events::read(
            b"0123456789abcdef\tfail\tpush\nfedcba9876543210\tpass\tpush\nok 1 - pop\npass\tpop\n",
        );
        assert!(matches!(events.verdicts["push"], TestVerdict::Failed(_)));
        assert_eq!(events.verdicts.len(), 1);
    }
}
