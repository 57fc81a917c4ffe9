//! The languages that the grader can build and run, as one table of data.
//!
//! A new language is a variant of [`Language`] and a row of [`LANGUAGES`]. Builds, `grader doctor`,
//! the sandbox and Gradescope bundles all follow from the row.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::extension;
use crate::keys::{CommandLine, CommandLines, Strings, is_default};

/// A programming language. Its row in [`LANGUAGES`] says how to build and run it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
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

/// `[[language]]`: a language that a suite describes.
///
/// In a command, `{program}` is the program's name, `{sources}` the files in this language, and
/// `{main}` the one in which the program starts.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AddedLanguage {
    /// Its name, for messages and for `languages`.
    pub name: String,
    /// The endings of its source files. Reading puts them in lower case, without the dot.
    #[serde(with = "Strings")]
    pub endings: Vec<String>,
    /// The commands that build it, in order. A script may have none.
    #[serde(with = "CommandLines", default, skip_serializing_if = "is_default")]
    pub build: Vec<Vec<String>>,
    /// The command that starts it.
    #[serde(with = "CommandLine")]
    pub run: Vec<String>,
}

/// How to recognise, build and run one language.
///
/// In a command, `{program}` is the file to make, `{sources}` the source files, `{main}` the file
/// in which the program starts, and `{class}` and `{class_path}` that file's Java class and where it is.
pub struct LanguageSpec {
    pub language: Language,
    /// Its name for people.
    pub name: &'static str,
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
    /// What starts a comment that runs to the end of its line.
    pub line_comment: &'static str,
    /// Whether its compiler refuses a file that is not UTF-8.
    pub needs_utf8: bool,
    /// The programs that must be installed. A new version of one causes a regrade.
    pub tools: &'static [Tool],
    /// A program called `Proof` that adds one to its input, to show that the tools work.
    /// It must build in every dialect, with warnings as errors.
    pub sample: Option<&'static str>,
}

/// A program that some suites or submissions need.
pub struct Tool {
    pub name: &'static str,
    /// What cannot be graded without it.
    pub needed_for: &'static str,
    /// Its Debian and Ubuntu package.
    pub package: &'static str,
}

impl Tool {
    /// How to install it.
    pub fn advice(&self) -> String {
        format!("install it with `sudo apt install {}`, or your system's equivalent", self.package)
    }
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
    name: "",
    endings: &[],
    entry_point: EntryPoint::MainFunction,
    compile: None,
    fallback_compile: None,
    run: "./{program}",
    links_with: &[],
    has_headers: false,
    launch_cost: 1,
    line_comment: "//",
    needs_utf8: false,
    tools: &[],
    sample: None,
};

const SCRIPT: LanguageSpec = LanguageSpec {
    entry_point: EntryPoint::AnyFile,
    run: "./{main}",
    launch_cost: SCRIPT_LAUNCH_COST,
    line_comment: "#",
    ..NATIVE
};

/// Every language that the grader knows.
pub static LANGUAGES: &[LanguageSpec] = &[
    LanguageSpec {
        language: Language::C,
        name: "C",
        endings: &["c"],
        tools: &[Tool { name: "cc", needed_for: "C", package: "gcc" }],
        sample: Some(C_SAMPLE),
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
        name: "C++",
        endings: &["cpp", "cc", "cxx", "c++"],
        tools: &[Tool { name: "g++", needed_for: "C++", package: "g++" }],
        sample: Some(CPP_SAMPLE),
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
        name: "Java",
        endings: &["java"],
        tools: &[
            Tool { name: "javac", needed_for: "building Java", package: "default-jdk-headless" },
            Tool { name: "java", needed_for: "running Java", package: "default-jdk-headless" },
        ],
        sample: Some(JAVA_SAMPLE),
        needs_utf8: true,
        compile: Some("javac -J-XX:TieredStopAtLevel=1 -encoding UTF-8 -d . {sources}"),
        // One core, like the other languages. Each run adds the limits of its heap and stack.
        run: "java -XX:+UseSerialGC -XX:-UsePerfData -XX:TieredStopAtLevel=1 -cp {class_path} {class}",
        entry_point: EntryPoint::MainMethod,
        launch_cost: 20,
        ..NATIVE
    },
    LanguageSpec {
        language: Language::Rust,
        name: "Rust",
        endings: &["rs"],
        tools: &[Tool { name: "rustc", needed_for: "Rust", package: "rustc" }],
        sample: Some(RUST_SAMPLE),
        needs_utf8: true,
        compile: Some("rustc -O --edition 2021 --crate-name main -o {program} {sources}"),
        ..NATIVE
    },
    LanguageSpec {
        language: Language::Python,
        name: "Python",
        endings: &["py"],
        tools: &[Tool { name: "python3", needed_for: "Python", package: "python3" }],
        sample: Some("print(int(input()) + 1)\n"),
        entry_point: EntryPoint::PythonScript,
        run: "python3 ./{main}",
        ..SCRIPT
    },
    LanguageSpec {
        language: Language::Shell,
        name: "Shell",
        endings: &["sh"],
        sample: Some("read number\necho $((number + 1))\n"),
        run: "bash ./{main}",
        ..SCRIPT
    },
    LanguageSpec {
        language: Language::Assembly,
        name: "Assembly",
        endings: &["s", "asm"],
        entry_point: EntryPoint::None,
        ..SCRIPT
    },
    LanguageSpec {
        language: Language::Added,
        name: "Added",
        entry_point: EntryPoint::None,
        ..SCRIPT
    },
];

const C_SAMPLE: &str = r#"#include <stdio.h>
int main(void) {
    int number = 0;
    if (scanf("%d", &number) == 1) {
        printf("%d\n", number + 1);
    }
    return 0;
}
"#;
const CPP_SAMPLE: &str = r#"#include <iostream>
int main() {
    int number = 0;
    std::cin >> number;
    std::cout << number + 1 << std::endl;
    return 0;
}
"#;
const JAVA_SAMPLE: &str = r#"public class Proof {
    public static void main(String[] args) {
        System.out.println(new java.util.Scanner(System.in).nextInt() + 1);
    }
}
"#;
const RUST_SAMPLE: &str = r#"fn main() {
    let mut line = String::new();
    std::io::stdin().read_line(&mut line).unwrap();
    println!("{}", line.trim().parse::<i32>().unwrap() + 1);
}
"#;

impl Language {
    /// Its name for people.
    pub fn name(self) -> String {
        self.spec().name.to_owned()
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

    /// Whether the file is in it, or is a header that it can include.
    pub fn has_file(self, path: &str) -> bool {
        Language::of(path) == Some(self) || (self.spec().has_headers && crate::is_header(path))
    }

    /// Its row in the table.
    pub fn spec(self) -> &'static LanguageSpec {
        let spec = LANGUAGES.iter().find(|spec| spec.language == self);
        spec.expect("every language has a row")
    }
}
