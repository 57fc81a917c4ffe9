//! The words for what was seen while checks ran.

use crate::GradingNotice;
use crate::text::{list, seconds};

/// The notice as one sentence.
pub fn sentence(notice: &GradingNotice) -> String {
    match notice {
        GradingNotice::NonZeroExit(status) => {
            format!("the program exits with status {status} after a right answer")
        }
        GradingNotice::LimitShortened(limit) => format!(
            "after three time-outs in a row, some cases had {} each until one finished",
            seconds(*limit)
        ),
        GradingNotice::UnconfirmedTimeouts => "it seems to hang, so some cases had only a short \
            time limit; --full-limits runs them all in full"
            .to_owned(),
        GradingNotice::RulesNotChecked(paths) => format!(
            "the rules were not checked in {}: they need C, C++, Java or Python of up to 1 MiB",
            list(paths, 5)
        ),
        GradingNotice::LeftOutOfTests(paths) => {
            format!("the course's tests ran without the submitted {}", list(paths, 5))
        }
        GradingNotice::FakesTests(how) => format!("the code makes tests seem to pass: {how}"),
        GradingNotice::Unrepeatable => "the program is unrepeatable: two runs on the same input \
            gave different results, so a regrade may change its score"
            .to_owned(),
        GradingNotice::SanitizerForValgrind => {
            "there is no valgrind here, so memory was checked with \
            AddressSanitizer. That misses leaks and unset values, so the staff's result may differ"
                .to_owned()
        }
        GradingNotice::GeneratorCall { program, call } => format!("{program}: {call}"),
        GradingNotice::GraderFailed(reason) => {
            format!("the grader itself failed on this submission: {reason}")
        }
        GradingNotice::ChosenFileLostPoints(path) => format!(
            "the grader chose {path} from several programs, and it lost points: check the choice"
        ),
        GradingNotice::NotAGenerator { path, program } => {
            format!("{path} was tried as {program}, and gave no map")
        }
        GradingNotice::SuiteFault(fault) => super::suite_fault(fault),
        GradingNotice::HuntFailed(reason) => {
            format!("the hunt for a smallest failing input failed: {reason}")
        }
    }
}
