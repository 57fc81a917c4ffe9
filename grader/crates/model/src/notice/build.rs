//! What had to be done to build a submission.

use serde::{Deserialize, Serialize};

use super::{Audience, Notice};
use crate::Language;

/// A fallback that a build needed. It costs nothing, but a handout may allow a deduction for it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BuildNotice {
    /// The student had changed these files, and the instructor's copies were used.
    ReplacedChangedFiles(Vec<String>),
    /// Each file was also read under a name in another letter case.
    FixedLetterCase(Vec<(String, String)>),
    BuiltWithoutMakefile(DirectBuild),
    MakeFailed {
        error: String,
        instead: DirectBuild,
    },
    /// `make` succeeded, but made no program.
    MakeBuiltNothing {
        program: String,
        instead: DirectBuild,
    },
    /// `make` made the program, and then failed on something else.
    MakePartlyFailed {
        program: String,
        error: String,
    },
    /// Only `make PROGRAM` makes the program.
    NeedsMakeTarget {
        program: String,
    },
    ProgramElsewhere {
        program: String,
        path: String,
    },
    /// It compiles only with the language's fallback compile line.
    NeedsFallbackFlags {
        error: String,
    },
    /// It builds only with the student's own copies of the course's files.
    NeedsOwnCourseFiles(Vec<String>),
    /// The suite's stand-ins for the course's files replaced the student's different copies.
    ReplacedByStandIns(Vec<String>),
    /// The work was written for the suite's `provided_fallback` files, so these were added.
    UsedFallbackStarter(Vec<String>),
    /// The harness needs the student's class to be in no package.
    IgnoredPackage {
        file: String,
        package: String,
    },
    /// A note from the suite's harness.
    FromHarness(String),
    /// The harness's own files replaced the student's files of the same names.
    ReplacedByHarness(Vec<String>),
    /// These files are not UTF-8. Only stored records have it.
    ReadAsWindows1252(Vec<String>),
    /// A check failed, and bytes in these files were replaced because they are not UTF-8.
    NotUtf8(Vec<String>),
    /// The same, for the staff.
    FailedAfterLossyDecode(Vec<String>),
    /// The work did better with each file under this name than under the one that intake gave it.
    UsedOtherNames(Vec<(String, String)>),
    /// Java needs a file to have the name of its public class.
    RenamedForPublicClass {
        path: String,
        name: String,
    },
    /// Several files could have been the program.
    ChoseEntryPoint {
        chosen: String,
        others: Vec<String>,
    },
    /// The sources are in these languages, and the suite accepts none of them.
    WrongLanguage(Vec<Language>),
}

impl BuildNotice {
    /// Whether a file was built under another name than the student gave it.
    pub fn renames_a_file(&self) -> bool {
        matches!(self, BuildNotice::RenamedForPublicClass { .. })
    }

    /// Who should read it.
    pub fn audience(&self) -> Audience {
        match self {
            // The student reads this in the verdict.
            BuildNotice::WrongLanguage(_) => Audience::Staff,
            BuildNotice::FailedAfterLossyDecode(_) => Audience::Staff,
            BuildNotice::NotUtf8(_) | BuildNotice::UsedOtherNames(_) => Audience::Student,
            _ => Audience::StudentAndMarker,
        }
    }
}

/// How a program was made without a Makefile.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DirectBuild {
    Compiled { command: String },
    CompiledWithFallbackFlags { main: String },
    Script { main: String },
}

impl From<BuildNotice> for Notice {
    fn from(notice: BuildNotice) -> Notice {
        Notice::Build(notice)
    }
}
