//! One run of a program, and what it should do.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::PathBuf;

use bytes::Bytes;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Ending, Execution, Tree};
use crate::keys::is_default;

/// In a case's arguments, the name of a file that holds the input, in place of stdin.
pub const INPUT_PLACEHOLDER: &str = "{input}";
/// In a case's arguments, the name of a file to write the answer to, in place of stdout.
pub const OUTPUT_PLACEHOLDER: &str = "{output}";
/// The file that [`INPUT_PLACEHOLDER`] stands for.
pub const INPUT_FILE: &str = "case-input.txt";
/// The file that [`OUTPUT_PLACEHOLDER`] stands for.
pub const OUTPUT_FILE: &str = "case-output.txt";

/// `[[part.case]]`: one run of the program. What it does not name is not judged.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct CaseSettings {
    /// The case's name. With `each`, the default is the text that the `*` stands for.
    pub name: Option<String>,
    /// A pattern with one `*`, which makes a case for each file, or each folder if it ends in `/`.
    /// The `*` stands for the same text in the case's name, arguments and paths.
    pub each: Option<String>,
    /// The arguments, after those of the part.
    pub args: Option<OrFile<Vec<String>>>,
    /// More arguments for the checker or the interactor, after its own.
    #[serde(skip_serializing_if = "is_default")]
    pub checker_args: Vec<String>,
    /// The input.
    pub stdin: Option<OrFile<String>>,
    /// Files to place in the working folder, by name.
    #[serde(skip_serializing_if = "is_default")]
    pub files: BTreeMap<String, OrFile<String>>,
    /// A folder of the suite's, whose files are placed in the working folder.
    pub folder: Option<String>,
    /// What the program prints, as the suite's judge compares it.
    pub stdout: Option<OrFile<String>>,
    /// Text that must be somewhere on stdout.
    pub stdout_contains: Option<String>,
    /// A regex that must match somewhere on stdout.
    pub stdout_matches: Option<String>,
    /// What the program prints on stderr.
    pub stderr: Option<OrFile<String>>,
    /// Text that must be somewhere on stderr.
    pub stderr_contains: Option<String>,
    /// A regex that must match somewhere on stderr.
    pub stderr_matches: Option<String>,
    /// The files that the program must write, by name, as the suite's judge compares them.
    #[serde(skip_serializing_if = "is_default")]
    pub writes: BTreeMap<String, OrFile<String>>,
    /// The exit status.
    pub exit: Option<OrFile<u8>>,
}

impl CaseSettings {
    /// The keys that a [`Case`] keeps as they are. Its name, its run and its goldens hold the rest.
    pub fn kept_keys(&self) -> CaseSettings {
        CaseSettings {
            name: None,
            each: None,
            args: None,
            stdin: None,
            files: BTreeMap::new(),
            folder: None,
            stdout: None,
            stderr: None,
            writes: BTreeMap::new(),
            exit: None,
            ..self.clone()
        }
    }
}

/// A value, or the suite's file that holds it.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "expected text (a list for `args`, 0 to 255 for `exit`), or { file = \"PATH\" }"
)]
pub enum OrFile<T> {
    Value(T),
    File {
        /// The path, from the suite's folder.
        file: String,
    },
}

/// One test of a whole program.
#[derive(Clone, Debug, Serialize)]
pub struct Case {
    pub name: String,
    pub run: Invocation,
    pub expect: Expect,
    /// The other keys of its `[[part.case]]`, if it has one.
    pub keys: CaseSettings,
}

/// Everything that a program is given for one run. Caches of runs use all of it as their key.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub struct Invocation {
    /// These may still hold `{input}` and `{output}`.
    pub args: Vec<String>,
    /// The input. With `{input}`, the program finds it in a file.
    pub stdin: Bytes,
    /// Files to place in the working folder.
    pub files: Tree,
    /// Environment variables to set.
    pub env: BTreeMap<String, String>,
}

impl Invocation {
    /// A run with only arguments and stdin.
    pub fn new(args: &[String], stdin: impl Into<Bytes>) -> Invocation {
        Invocation { args: args.to_vec(), stdin: stdin.into(), ..Invocation::default() }
    }

    /// Whether the input is given as a file.
    pub fn has_input_file(&self) -> bool {
        self.args.iter().any(|arg| arg.contains(INPUT_PLACEHOLDER))
    }

    /// Where the program puts its main answer.
    pub fn answer_channel(&self) -> Channel {
        if self.args.iter().any(|arg| arg.contains(OUTPUT_PLACEHOLDER)) {
            Channel::File(OUTPUT_FILE.to_owned())
        } else {
            Channel::Stdout
        }
    }

    /// The arguments, with file names in place of `{input}` and `{output}`.
    pub fn filled_args(&self) -> Vec<String> {
        let with_input = self.args.iter().map(|arg| arg.replace(INPUT_PLACEHOLDER, INPUT_FILE));
        with_input.map(|arg| arg.replace(OUTPUT_PLACEHOLDER, OUTPUT_FILE)).collect()
    }
}

/// What a right program does in one run. What is not named here is not judged.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Expect {
    /// At most one for each channel.
    pub goldens: Vec<Golden>,
    pub patterns: Vec<Pattern>,
    pub checking: Checking,
}

/// What a judge needs to know about one case, besides its files.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Checking {
    /// These follow the checker's own arguments.
    pub args: Vec<String>,
    /// The number in `score.txt` that earns the whole case.
    pub full_score: Option<f64>,
    pub comparing: Comparing,
}

/// What a case's main answer is, and so how it is compared.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub enum Comparing {
    /// A program's output, for the suite's judge.
    #[default]
    Output,
    /// The same, where the values that `pattern` captures earn all but `format_share`.
    Values { pattern: String, format_share: f64 },
    /// What a call does. The map has the habits of each function, by its name.
    Call(BTreeMap<String, Habits>),
    /// What a doctest's examples show.
    Doctest {
        /// An input with every example in the doctest.
        whole: Bytes,
        /// How many of those there are, up to this case's last.
        end: usize,
        /// The functions whose printing is an answer.
        printing: BTreeSet<String>,
    },
}

/// What one of the reference's functions does in any of the suite's calls.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Habits {
    pub prints: bool,
    /// The places of the arguments that it changes, counted from 0.
    pub changes: BTreeSet<usize>,
    pub tolerance: Tolerance,
}

/// The error that a float may have. The larger of the two applies.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Tolerance {
    pub relative: f64,
    pub absolute: f64,
}

impl Default for Tolerance {
    fn default() -> Tolerance {
        Tolerance { relative: 1e-6, absolute: 1e-9 }
    }
}

/// One thing that a run produces.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum Channel {
    Stdout,
    /// A file in the working folder.
    File(String),
    Stderr,
    /// As a number in text.
    ExitStatus,
}

/// What a right program puts on one channel.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Golden {
    pub channel: Channel,
    /// `None` until the suite is blessed.
    pub bytes: Option<Bytes>,
    /// Where `bless` writes it. `None` if the suite states it, or generates it on loading.
    #[serde(skip)]
    pub path: Option<PathBuf>,
}

/// Text that must be found somewhere on stdout or stderr.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Pattern {
    pub channel: Channel,
    pub kind: PatternKind,
    pub text: String,
    pub ignores_case: bool,
}

/// How a pattern's text is read.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum PatternKind {
    Literal,
    Regex,
}

impl Case {
    /// A case with only a main answer, which is not in a file of the suite.
    pub fn new(name: String, run: Invocation, answer: Option<Bytes>) -> Case {
        Case { name, expect: Expect::answer(&run, answer), run, keys: CaseSettings::default() }
    }

    /// The golden output for its main answer, if that is judged.
    pub fn answer(&self) -> Option<&Golden> {
        self.expect.golden(&self.run.answer_channel())
    }

    /// Whether its input is examples from a doctest.
    pub fn is_doctest(&self) -> bool {
        matches!(self.expect.checking.comparing, Comparing::Doctest { .. })
    }

    /// Whether it is only an input and a main answer.
    pub fn is_plain(&self) -> bool {
        self.run.files == Tree::default()
            && self.run.env.is_empty()
            && self.answer().is_some()
            && self.expect.goldens.len() == 1
            && self.expect.patterns.is_empty()
            && self.expect.checking.args.is_empty()
    }
}

impl Expect {
    /// Only the main answer to `run` is judged.
    pub fn answer(run: &Invocation, bytes: Option<Bytes>) -> Expect {
        let golden = Golden { channel: run.answer_channel(), bytes, path: None };
        Expect { goldens: vec![golden], ..Expect::default() }
    }

    /// What `channel` should hold, if it is judged.
    pub fn golden(&self, channel: &Channel) -> Option<&Golden> {
        self.goldens.iter().find(|golden| golden.channel == *channel)
    }

    /// The paths of the files that the program must write.
    pub fn written_files(&self) -> Vec<String> {
        let mut paths = Vec::new();
        for golden in &self.goldens {
            if let Channel::File(path) = &golden.channel {
                paths.push(path.clone());
            }
        }
        paths
    }
}

impl Channel {
    /// What a run put there. `None` for a file that it did not write, or a status that it lacks.
    pub fn of(&self, execution: &Execution) -> Option<Bytes> {
        match (self, &execution.ending) {
            (Channel::Stdout, _) => Some(execution.stdout.clone()),
            (Channel::Stderr, _) => Some(execution.stderr.clone()),
            (Channel::File(path), _) => execution.written.get(path).cloned(),
            (Channel::ExitStatus, Ending::Exited(status)) => Some(format!("{status}\n").into()),
            (Channel::ExitStatus, _) => None,
        }
    }
}

impl fmt::Display for Channel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Channel::Stdout => "stdout",
            Channel::Stderr => "stderr",
            Channel::File(path) if path == OUTPUT_FILE => "the output file",
            Channel::File(path) => path,
            Channel::ExitStatus => "the exit status",
        })
    }
}
