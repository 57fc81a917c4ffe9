//! What had to be done to build a submission.

use serde::{Deserialize, Serialize};

use super::Audience;
use crate::Language;
use crate::text::list;

/// A fallback that a build needed. It costs nothing, but a handout may allow a deduction for it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
pub enum BuildNotice {
    #[error("the instructor's copy replaced the changed {}", list(.0, 5))]
    ReplacedChangedFiles(Vec<String>),
    #[error("letter case matters here, so the grader read {}", renamings(.0))]
    FixedLetterCase(Vec<(String, String)>),
    #[error("no Makefile; {0}")]
    BuiltWithoutMakefile(DirectBuild),
    #[error("make failed ({error}); {instead}")]
    MakeFailed { error: String, instead: DirectBuild },
    #[error("make did not build {program}; {instead}")]
    MakeBuiltNothing { program: String, instead: DirectBuild },
    #[error("make built {program}, but also failed: {error}")]
    MakePartlyFailed { program: String, error: String },
    #[error("plain `make` does not build {program}; `make {program}` does")]
    NeedsMakeTarget { program: String },
    #[error("the Makefile writes to {}, which was not handed in, so the grader made it", list(.0, 5))]
    MadeFolders(Vec<String>),
    #[error("the build put the program at {path}, not at {program}")]
    ProgramElsewhere { program: String, path: String },
    #[error("it compiles only with lenient settings ({error})")]
    NeedsFallbackFlags { error: String },
    #[error("it builds only with its own {}", list(.0, 5))]
    NeedsOwnCourseFiles(Vec<String>),
    #[error("the suite's stand-in was used in place of the submitted {}", list(.0, 5))]
    ReplacedByStandIns(Vec<String>),
    #[error(
        "it was written for another version of the starter, so the grader added that version's {}",
        list(.0, 8)
    )]
    UsedFallbackStarter(Vec<String>),
    #[error(
        "the grader ignored `package {package};` in {file}, because the course's classes are in \
         no package"
    )]
    IgnoredPackage { file: String, package: String },
    #[error("{0}")]
    FromHarness(String),
    #[error("the harness has its own {}, which replaced the submitted one", list(.0, 5))]
    ReplacedByHarness(Vec<String>),
    /// Only stored records have it.
    #[error("the grader read {} as Windows-1252, because it is not UTF-8", list(.0, 5))]
    ReadAsWindows1252(Vec<String>),
    #[error(
        "the encoding of {} is not UTF-8, so characters outside ASCII may be misread, which may be \
         why a test failed: save your files as UTF-8",
        list(.0, 5)
    )]
    NotUtf8(Vec<String>),
    #[error(
        "the encoding of {} is not UTF-8, and a test failed: check whether a misread character is \
         the cause",
        list(.0, 5)
    )]
    FailedAfterLossyDecode(Vec<String>),
    #[error("the work passes more tests with {}, so that is how it ran", renamings(.0))]
    UsedOtherNames(Vec<(String, String)>),
    #[error("the grader read {path} as {name}, which is the name of its public class")]
    RenamedForPublicClass { path: String, name: String },
    #[error(
        "several files could be the program: the grader used {chosen}, and not {}",
        list(.others, 5)
    )]
    ChoseEntryPoint { chosen: String, others: Vec<String> },
    #[error("it is written in {}, which the suite does not accept", names(.0))]
    WrongLanguage(Vec<Language>),
    #[error("the grader left out what does not compile: {}", list(.0, 5))]
    CutOut(Vec<String>),
}

/// How a program was made without a Makefile.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
pub enum DirectBuild {
    #[error("built with `{command}`")]
    Compiled { command: String },
    #[error("compiled {main} directly")]
    CompiledWithFallbackFlags { main: String },
    #[error("ran {main} as a script")]
    Script { main: String },
}

impl BuildNotice {
    pub(super) fn audience(&self) -> Audience {
        match self {
            // The student reads this in the verdict.
            BuildNotice::WrongLanguage(_) => Audience::Staff,
            BuildNotice::FailedAfterLossyDecode(_) => Audience::Staff,
            BuildNotice::NotUtf8(_) | BuildNotice::UsedOtherNames(_) => Audience::Student,
            _ => Audience::StudentAndMarker,
        }
    }
}

fn renamings(pairs: &[(String, String)]) -> String {
    list(pairs.iter().map(|(path, name)| format!("{path} as {name}")), 5)
}

fn names(languages: &[Language]) -> String {
    list(languages.iter().map(|language| language.name()), 5)
}
