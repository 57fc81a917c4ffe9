//! The languages that the grader can build and run, as one table of data.

use serde::{Deserialize, Serialize};

use super::extension;

/// A programming language. Its row in [`LANGUAGES`] says how to build and run it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    // A suite's hash holds these by position, so a new one goes last.
    C,
    #[serde(alias = "c++")]
    Cpp,
    Java,
    Rust,
    Python,
    Shell,
    Assembly,
    /// Stands for the suite's [`AddedLanguage`]s in a list of the accepted languages.
    #[serde(skip_deserializing)]
    Added,
}

/// A language that a suite describes.
///
/// In a command, `{program}` is the program's name, `{sources}` the files in this language, and
/// `{main}` the one in which the program starts.
#[derive(Clone, Debug, Serialize)]
pub struct AddedLanguage {
    pub name: String,
    /// In lower case, without the dot.
    pub endings: Vec<String>,
    /// The commands that build it, in order. A script may have none.
    pub build: Vec<Vec<String>>,
    pub run: Vec<String>,
}

/// How to recognise, build and run one language.
///
/// In a command, `{program}` is the file to make, `{sources}` the source files, `{main}` the file
/// in which the program starts, and `{class}` and `{class_path}` that file's Java class and where it is.
pub struct LanguageSpec {
    pub language: Language,
    /// File endings, in lower case.
    pub endings: &'static [&'static str],
    pub entry_point: EntryPoint,
    /// The compile line for a suite that gives none. A script has none.
    pub compile: Option<&'static str>,
    /// The compile line to try when the others have failed.
    pub fallback_compile: Option<&'static str>,
    /// The command that starts the program.
    pub run: &'static str,
    /// The languages whose files can be linked with unit tests of a file in this one.
    pub links_with: &'static [Language],
    /// Whether the compiler is told which folders hold headers.
    pub has_headers: bool,
    /// Roughly what one start costs, where a native program's costs 1.
    pub launch_cost: u32,
}

/// How to tell that a program can start in a file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum EntryPoint {
    /// Its object file defines the symbol `main`.
    MainSymbol,
    /// Its class file has a `main` method.
    MainMethod,
    /// Its text has a function called `main`, and the compiler finds the other files itself.
    MainFunction,
    /// It tests `__name__`, or it does something and no other file imports it.
    PythonScript,
    /// Any file can be run.
    AnyFile,
    /// It runs only inside a suite's harness.
    None,
}

/// What a script's start costs, where a native program's costs 1.
pub const SCRIPT_LAUNCH_COST: u32 = 6;

const NATIVE: LanguageSpec = LanguageSpec {
    language: Language::C,
    endings: &[],
    entry_point: EntryPoint::MainFunction,
    compile: None,
    fallback_compile: None,
    run: "./{program}",
    links_with: &[],
    has_headers: false,
    launch_cost: 1,
};

const SCRIPT: LanguageSpec = LanguageSpec {
    entry_point: EntryPoint::AnyFile,
    run: "./{main}",
    launch_cost: SCRIPT_LAUNCH_COST,
    ..NATIVE
};

/// Every language that the grader knows.
pub static LANGUAGES: [LanguageSpec; 8] = [
    LanguageSpec {
        language: Language::C,
        endings: &["c"],
        compile: Some("cc -g -O2 -Wall -o {program} {sources} -lm"),
        // GCC before 10 merged a global that several files define, and before 14 allowed more.
        // Without `-w`, GCC before 14 warns about our own `-fpermissive`.
        fallback_compile: Some(
            "cc -g -w -std=gnu11 -fcommon -fpermissive -o {program} {sources} -lm",
        ),
        links_with: &[Language::C],
        has_headers: true,
        entry_point: EntryPoint::MainSymbol,
        ..NATIVE
    },
    LanguageSpec {
        language: Language::Cpp,
        endings: &["cpp", "cc", "cxx", "c++"],
        compile: Some("g++ -g -O2 -Wall -o {program} {sources}"),
        // The student's own standard library may include these headers without being asked, and
        // their compiler may have a newer default dialect.
        fallback_compile: Some(
            "g++ -g -std=gnu++2a -include algorithm -include climits -include cstdint \
             -include cstring -include functional -include limits -include string -include tuple \
             -o {program} {sources}",
        ),
        links_with: &[Language::Cpp, Language::C],
        has_headers: true,
        entry_point: EntryPoint::MainSymbol,
        ..NATIVE
    },
    LanguageSpec {
        language: Language::Java,
        endings: &["java"],
        compile: Some("javac -J-XX:TieredStopAtLevel=1 -encoding UTF-8 -d . {sources}"),
        // One core, like the other languages. Each run adds the limits of its heap and stack.
        run: "java -XX:+UseSerialGC -XX:-UsePerfData -XX:TieredStopAtLevel=1 -cp {class_path} {class}",
        entry_point: EntryPoint::MainMethod,
        launch_cost: 20,
        ..NATIVE
    },
    LanguageSpec {
        language: Language::Rust,
        endings: &["rs"],
        compile: Some("rustc -O --edition 2021 --crate-name main -o {program} {sources}"),
        ..NATIVE
    },
    LanguageSpec {
        language: Language::Python,
        endings: &["py"],
        entry_point: EntryPoint::PythonScript,
        run: "python3 ./{main}",
        ..SCRIPT
    },
    LanguageSpec { language: Language::Shell, endings: &["sh"], run: "bash ./{main}", ..SCRIPT },
    LanguageSpec {
        language: Language::Assembly,
        endings: &["s", "asm"],
        entry_point: EntryPoint::None,
        ..SCRIPT
    },
    LanguageSpec { language: Language::Added, entry_point: EntryPoint::None, ..SCRIPT },
];

impl Language {
    /// Its name for people.
    pub fn name(self) -> String {
        if self == Language::Cpp { "C++".to_owned() } else { format!("{self:?}") }
    }

    /// Its name in a suite.
    pub fn key(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// The language of a file, by its ending.
    pub fn of(path: &str) -> Option<Language> {
        let ending = extension(path);
        let spec = LANGUAGES.iter().find(|spec| spec.endings.contains(&ending.as_str()))?;
        Some(spec.language)
    }

    /// Its row in the table.
    pub fn spec(self) -> &'static LanguageSpec {
        let spec = LANGUAGES.iter().find(|spec| spec.language == self);
        spec.expect("every language has a row")
    }
}
