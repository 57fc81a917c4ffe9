//! `[build]`, and the tables inside it.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};

use crate::keys::{
    CommandLine, CommandLines, OptionalCommandLine, Strings, is_default, join_command,
};
use crate::{
    AddedLanguage, Files, Language, LimitSettings, Limits, Signatures, Tree, extension, stem,
};

/// `[build]`: how a submission becomes a program.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct BuildSpec {
    /// A shell command that replaces the student's Makefile.
    pub command: Option<String>,
    /// The command that starts what `command` built.
    #[serde(with = "OptionalCommandLine")]
    pub run: Option<Vec<String>>,
    /// Whether the handout asks for a Makefile, so that a build without one is a fallback.
    #[serde(skip_serializing_if = "is_default")]
    pub makefile: bool,
    /// The languages that a submission may be in. The default is all of them.
    #[serde(rename = "languages", skip_serializing_if = "is_default")]
    pub language_names: Vec<String>,
    /// Compile lines to try in turn, with `{program}` and `{sources}` still to be filled in.
    /// Each compiled language has a key of its own name. The parser takes those keys out first,
    /// because serde gives no line for an error in a flattened map.
    #[serde(flatten, skip_deserializing, serialize_with = "compile_keys")]
    #[schemars(skip)]
    pub compile: BTreeMap<Language, Vec<Vec<String>>>,
    /// The other programs in a submission, whose sources are not this one's.
    #[serde(skip_serializing_if = "is_default")]
    pub other_programs: Vec<String>,
    /// Patterns for starter files that are added where a submission lacks them.
    #[serde(skip_serializing_if = "is_default")]
    pub provided: Files,
    /// Patterns for another version of `provided`, used if the work compiles better with it.
    #[serde(skip_serializing_if = "is_default")]
    pub provided_fallback: Files,
    /// Patterns for starter files that replace a student's copies.
    #[serde(skip_serializing_if = "is_default")]
    pub protected: Files,
    /// A folder of more protected files, with a folder for each language, or `default`.
    pub include: Option<String>,
    /// Whether a part's `args` go to the program as well as the judge. The default is true. If
    /// not, cases with the same input share one run.
    #[serde(rename = "pass_args", skip_serializing_if = "is_true")]
    pub passes_args: bool,
    pub harness: Option<Harness>,
    /// The limits of a build.
    #[serde(rename = "limits", skip_serializing_if = "is_default")]
    pub own_limits: LimitSettings,

    /// The file that the build must produce.
    #[serde(skip)]
    pub program: String,
    /// The files in `include`.
    #[serde(skip)]
    pub included: Tree,
    #[serde(skip)]
    pub limits: Limits,
    /// What `language_names` mean. Empty for every language.
    #[serde(skip)]
    pub languages: Vec<Language>,
    /// The suite's own languages. Each takes its file endings from any built-in one.
    #[serde(skip)]
    pub added_languages: Vec<AddedLanguage>,
    /// The functions to build a driver around, if this is the build for the suite's calls.
    #[serde(skip)]
    pub signatures: Option<Arc<Signatures>>,
    /// Whether a Jupyter notebook counts as Python source.
    #[serde(skip)]
    pub reads_notebooks: bool,
    /// Patterns for the names of the files that `student_cases` scores.
    #[serde(skip)]
    pub case_names: Vec<String>,
}

impl BuildSpec {
    /// The files that its keys name.
    pub fn files(&self) -> Vec<&Files> {
        let mut files = vec![&self.provided, &self.provided_fallback, &self.protected];
        files.extend(self.harness.iter().map(|harness| &harness.files));
        files
    }

    /// The same, each with its folder in a kit or a bundle.
    pub fn files_mut(&mut self) -> Vec<(&'static str, &mut Files)> {
        let mut files = vec![
            ("provided", &mut self.provided),
            ("provided-fallback", &mut self.provided_fallback),
            ("protected", &mut self.protected),
        ];
        files.extend(self.harness.iter_mut().map(|harness| ("harness", &mut harness.files)));
        files
    }

    /// The starter files of each kind.
    pub fn starter_files(&self) -> [&Tree; 4] {
        [&self.provided, &self.provided_fallback, &self.protected, &self.included]
    }

    /// The arguments that the program gets, in a case that has `args`.
    pub fn passed<'a>(&self, args: &'a [String]) -> &'a [String] {
        if self.passes_args { args } else { &[] }
    }

    /// Whether the file is named for one of the `other_programs`.
    pub fn is_another_program(&self, path: &str) -> bool {
        self.other_programs.iter().any(|name| stem(path).eq_ignore_ascii_case(name))
    }

    /// The suite's own language that a file is in.
    pub fn added_language(&self, path: &str) -> Option<&AddedLanguage> {
        let ending = extension(path);
        self.added_languages.iter().find(|language| language.endings.contains(&ending))
    }

    /// Whether a file is in a built-in language or one of the suite's own.
    pub fn is_source(&self, path: &str) -> bool {
        Language::of(path).is_some() || self.added_language(path).is_some()
    }

    /// The included files for a submission with these files, if it starts in `main`.
    pub fn included_for(&self, files: &Tree, main: Option<&str>) -> Tree {
        let language = main.into_iter().chain(files.paths()).find_map(Language::of);
        let own = language.map(|language| self.included.subtree(&language.key()));
        own.filter(|own| !own.is_empty()).unwrap_or_else(|| self.included.subtree("default"))
    }

    /// How to build `program` when every key is at its default.
    pub fn plain(program: &str) -> BuildSpec {
        BuildSpec { program: program.to_owned(), ..BuildSpec::default() }
    }
}

impl Default for BuildSpec {
    fn default() -> BuildSpec {
        BuildSpec {
            command: None,
            run: None,
            makefile: false,
            language_names: Vec::new(),
            compile: BTreeMap::new(),
            other_programs: Vec::new(),
            provided: Files::default(),
            provided_fallback: Files::default(),
            protected: Files::default(),
            include: None,
            passes_args: true,
            harness: None,
            own_limits: LimitSettings::default(),
            program: "program".to_owned(),
            included: Tree::default(),
            limits: Limits::BUILD,
            languages: Vec::new(),
            added_languages: Vec::new(),
            signatures: None,
            reads_notebooks: false,
            case_names: Vec::new(),
        }
    }
}

fn is_true(value: &bool) -> bool {
    *value
}

fn compile_keys<S: Serializer>(
    compile: &BTreeMap<Language, Vec<Vec<String>>>,
    to: S,
) -> Result<S::Ok, S::Error> {
    to.collect_map(compile.iter().map(|(language, commands)| {
        (language.key(), Vec::from_iter(commands.iter().map(|words| join_command(words))))
    }))
}

/// `[build.harness]`: the instructor's `main`, for students who write only some functions.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Harness {
    /// The harness is used for a submission that has this file.
    #[serde(rename = "for")]
    pub file: String,
    /// Patterns for the harness's sources.
    pub files: Files,
    /// The commands that build it.
    #[serde(with = "CommandLines")]
    pub build: Vec<Vec<String>>,
    /// The command that runs it.
    #[serde(with = "CommandLine")]
    pub run: Vec<String>,
    /// Roughly what one run costs, where a native program's costs 1.
    #[serde(default = "usual_pace")]
    pub pace: u32,
    /// A time limit, in seconds, that replaces every case's.
    pub time: Option<u16>,
    #[serde(rename = "supply", default, skip_serializing_if = "Vec::is_empty")]
    pub supplies: Vec<Supply>,

    /// The instructor's files, which replace a student's copies. They are in a build's fingerprint.
    #[serde(skip_deserializing, skip_serializing_if = "is_default")]
    #[schemars(skip)]
    pub supplied: Tree,
    /// Whether `supplied` holds the suite's stand-ins, because the course's files were not named.
    #[serde(skip)]
    pub is_stand_in: bool,
    /// The names of the supplies that have stand-ins in their place.
    #[serde(skip)]
    pub stand_in_names: Vec<String>,
    /// A sentence for each supply that is missing.
    #[serde(skip)]
    pub missing: Vec<String>,
    #[serde(skip)]
    pub outside: Vec<OutsideSupply>,
}

/// A supply that was read from an absolute path.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct OutsideSupply {
    pub name: String,
    pub path: std::path::PathBuf,
    pub files_read: Vec<std::path::PathBuf>,
}

impl Harness {
    /// The time limit of every case, for a harness that is slow and has a limit of its own.
    pub fn time_limit(&self) -> Option<Duration> {
        self.time.map(|seconds| Duration::from_secs(seconds.into()))
    }
}

fn usual_pace() -> u32 {
    20
}

/// `[[build.harness.supply]]`: course files that the harness needs and the suite may not hold.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Supply {
    /// The NAME in `--with NAME=PATH`.
    pub name: String,
    /// What the files are, for messages.
    pub about: String,
    /// Patterns for the files, from `path`.
    #[serde(with = "Strings")]
    pub files: Vec<String>,
    /// Where the files are, unless the command line or the environment says.
    pub path: Option<String>,
    /// A folder of the suite's own files, for when the real ones are not supplied.
    pub stand_in: Option<String>,
}
