//! The words for a build's notices.

use crate::text::list;
use crate::{BuildNotice, DirectBuild};

/// The notice as one sentence.
pub fn sentence(notice: &BuildNotice) -> String {
    match notice {
        BuildNotice::ReplacedChangedFiles(paths) => {
            format!("the instructor's copy replaced the changed {}", list(paths, 5))
        }
        BuildNotice::FixedLetterCase(names) => {
            let names = names.iter().map(|(path, name)| format!("{path} as {name}"));
            format!("letter case matters here, so the grader read {}", list(names, 5))
        }
        BuildNotice::BuiltWithoutMakefile(instead) => format!("no Makefile; {}", how(instead)),
        BuildNotice::MakeFailed { error, instead } => {
            format!("make failed ({error}); {}", how(instead))
        }
        BuildNotice::MakeBuiltNothing { program, instead } => {
            format!("make did not build {program}; {}", how(instead))
        }
        BuildNotice::MakePartlyFailed { program, error } => {
            format!("make built {program}, but also failed: {error}")
        }
        BuildNotice::NeedsMakeTarget { program } => {
            format!("plain `make` does not build {program}; `make {program}` does")
        }
        BuildNotice::ProgramElsewhere { program, path } => {
            format!("the build put the program at {path}, not at {program}")
        }
        BuildNotice::NeedsFallbackFlags { error } => {
            format!("it compiles only with lenient settings ({error})")
        }
        BuildNotice::NeedsOwnCourseFiles(paths) => {
            format!("it builds only with its own {}", list(paths, 5))
        }
        BuildNotice::ReplacedByStandIns(paths) => {
            format!("the suite's stand-in was used in place of the submitted {}", list(paths, 5))
        }
        BuildNotice::UsedFallbackStarter(paths) => format!(
            "it was written for another version of the starter, so the grader added that version's {}",
            list(paths, 8)
        ),
        BuildNotice::IgnoredPackage { file, package } => format!(
            "the grader ignored `package {package};` in {file}, because the course's classes are in no package"
        ),
        BuildNotice::FromHarness(note) => note.clone(),
        BuildNotice::ReplacedByHarness(paths) => {
            format!("the harness has its own {}, which replaced the submitted one", list(paths, 5))
        }
        BuildNotice::ReadAsWindows1252(paths) => {
            format!("the grader read {} as Windows-1252, because it is not UTF-8", list(paths, 5))
        }
        BuildNotice::NotUtf8(paths) => format!(
            "the encoding of {} is not UTF-8, so characters outside ASCII may be misread, which may be \
             why a test failed: save your files as UTF-8",
            list(paths, 5)
        ),
        BuildNotice::FailedAfterLossyDecode(paths) => format!(
            "the encoding of {} is not UTF-8, and a test failed: check whether a misread character \
             is the cause",
            list(paths, 5)
        ),
        BuildNotice::UsedOtherNames(names) => {
            let names = names.iter().map(|(path, name)| format!("{path} as {name}"));
            format!("the work passes more tests with {}, so that is how it ran", list(names, 5))
        }
        BuildNotice::RenamedForPublicClass { path, name } => {
            format!("the grader read {path} as {name}, which is the name of its public class")
        }
        BuildNotice::ChoseEntryPoint { chosen, others } => format!(
            "several files could be the program: the grader used {chosen}, and not {}",
            list(others, 5)
        ),
        BuildNotice::WrongLanguage(found) => format!(
            "it is written in {}, which the suite does not accept",
            list(found.iter().map(|language| language.name()), 5)
        ),
    }
}

fn how(build: &DirectBuild) -> String {
    match build {
        DirectBuild::Compiled { command } => format!("built with `{command}`"),
        DirectBuild::CompiledWithFallbackFlags { main } => format!("compiled {main} directly"),
        DirectBuild::Script { main } => format!("ran {main} as a script"),
    }
}
