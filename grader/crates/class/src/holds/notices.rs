//! What each notice means for a grade. The matches name every one, so a new notice must choose.

use super::Doubt;
use crate::roster::{Enrolment, Member, StoredWork};
use model::{
    BuildNotice, EnrolmentNotice, GradingNotice, HoldKind, IntakeError, IntakeNotice, Notice,
    Record, SubmissionResult, stem,
};

/// When a notice holds a grade.
enum Bearing {
    /// The grader has settled it, its points are pending already, or it changes no score.
    None,
    Always(HoldKind, &'static str),
    /// Only while an automatic part has lost points, and has no override.
    IfPointsAreLost(HoldKind, &'static str),
    /// Only while an automatic part has no override.
    IfScoredByRuns(HoldKind, &'static str),
    /// Only for students who have a late attempt, under a penalty.
    IfLate(HoldKind, &'static str),
    /// Only for students who have no partner.
    IfAlone(HoldKind, &'static str),
}

const FIX_THE_FILES: &str = "Correct the submission or override its parts, or accept the grade";
const FIX_THE_ROSTER: &str = "Correct the roster or the submission's name, or accept the grade";

fn bearing(notice: &Notice) -> Bearing {
    match notice {
        Notice::Intake(notice) => of_intake(notice),
        Notice::Enrolment(notice) => of_enrolment(notice),
        Notice::Build(notice) => of_build(notice),
        Notice::Grading(notice) => of_grading(notice),
        // These are for the person who gives the manual marks.
        Notice::Evidence(_) => Bearing::None,
        // Scoring raises its own doubts. Whether identical code was copied is no part of a score.
        Notice::Score(_) => Bearing::None,
        // Migration gives a type to each stored sentence that bears on a grade.
        Notice::Stored { .. } => Bearing::None,
    }
}

fn of_intake(notice: &IntakeNotice) -> Bearing {
    use IntakeError::{NestedTooDeep, PathTooLong, TooManyBytes, TooManyFiles};
    use IntakeNotice::*;
    match notice {
        // Every reading was tried, or what was left out is no source code.
        RestoredNames(_)
        | PossibleVersions { .. }
        | UnpackedArchive(_)
        | FoundInFolder(_)
        | SkippedJunk(_)
        | IgnoredBuiltFiles(_)
        | LinksNotFollowed(_) => Bearing::None,
        // Scoring runs them too, and asks only if they would score more.
        IgnoredArchives(_) => Bearing::None,
        // The work may be in what was not run.
        SeveralArchives(_)
        | SkippedArchive(_)
        | SeveralVersions { .. }
        | NotOpened(
            TooManyFiles { .. } | TooManyBytes { .. } | NestedTooDeep { .. } | PathTooLong { .. },
        ) => Bearing::IfPointsAreLost(HoldKind::Files, FIX_THE_FILES),
        // It holds no work that anyone could read. If the fault is ours, its points are pending.
        NotOpened(_) => Bearing::None,
        SharedId(_) => {
            Bearing::Always(HoldKind::Roster, "Remove or rename one, or accept the grade")
        }
    }
}

fn of_enrolment(notice: &EnrolmentNotice) -> Bearing {
    use EnrolmentNotice::*;
    match notice {
        Extension { .. }
        | GradedLatestAttempt { .. }
        | GradedAttemptOnTime { .. }
        | GradedBestAttempt { .. }
        | GradedChosenAttempt { .. }
        | GradedCommit { .. }
        | Excused(_)
        | LatenessRuled => Bearing::None,
        // They have no result to ask about: see `of_ungraded`.
        NotFetched(_) => Bearing::None,
        // `--last-commit` says that the staff take the student's word.
        CommitTimesAreUnproven => Bearing::None,
        // Scoring asks about each time that is not known, if it matters.
        NoSubmissionTimes | NotClones(_) => Bearing::None,
        NotOnRoster | AmbiguousFileNames(_) => Bearing::Always(HoldKind::Roster, FIX_THE_ROSTER),
        Namesakes { .. } | SharedRow { .. } => {
            Bearing::Always(HoldKind::Roster, "Then run `grader batch` again")
        }
        MatchesAnotherRow { .. } => Bearing::Always(
            HoldKind::Roster,
            "If that is a namesake's, choose no attempt with `grader attempts`. If not, accept it",
        ),
        FilesReadAsStudents { .. } => {
            Bearing::Always(HoldKind::Roster, "Give --roster, or accept the grades")
        }
        Draft => Bearing::Always(
            HoldKind::Attempt,
            "Choose no attempt with `grader attempts`, or accept it",
        ),
        MissingFromDownload => {
            Bearing::IfAlone(HoldKind::Outdated, "Download the class again, or accept the grade")
        }
        UnreadableExtension { .. } | UnknownExtension { .. } => {
            Bearing::IfLate(HoldKind::Roster, "Correct the extension, or accept the late penalty")
        }
        NoGroups { .. } | UnknownStudent { .. } => {
            Bearing::IfAlone(HoldKind::Roster, "Correct the groups, or accept the grades")
        }
    }
}

fn of_build(notice: &BuildNotice) -> Bearing {
    use BuildNotice::*;
    match notice {
        FailedAfterLossyDecode(_) | ReadAsWindows1252(_) => {
            Bearing::IfPointsAreLost(HoldKind::Files, FIX_THE_FILES)
        }
        // The student's side of the notice above.
        NotUtf8(_) => Bearing::None,
        // The suite asks for these.
        ReplacedChangedFiles(_)
        | ReplacedByStandIns(_)
        | ReplacedByHarness(_)
        | FromHarness(_)
        | WrongLanguage(_) => Bearing::None,
        // Each is a way of making the work run, and costs no points.
        FixedLetterCase(_)
        | BuiltWithoutMakefile(_)
        | MakeFailed { .. }
        | MakeBuiltNothing { .. }
        | MakePartlyFailed { .. }
        | NeedsMakeTarget { .. }
        | MadeFolders(_)
        | ProgramElsewhere { .. }
        | NeedsFallbackFlags { .. }
        | NeedsOwnCourseFiles(_)
        | UsedFallbackStarter(_)
        | IgnoredPackage { .. }
        | UsedOtherNames(_)
        | RenamedForPublicClass { .. }
        | CutOut(_)
        | ChoseEntryPoint { .. } => Bearing::None,
    }
}

fn of_grading(notice: &GradingNotice) -> Bearing {
    use GradingNotice::*;
    match notice {
        Unrepeatable => Bearing::IfScoredByRuns(
            HoldKind::Unrepeatable,
            "Override its parts, or accept this run's score",
        ),
        UnconfirmedTimeouts => Bearing::IfPointsAreLost(
            HoldKind::Outdated,
            "Run `grader batch` again, or accept the grade",
        ),
        RulesNotChecked(_) => {
            Bearing::Always(HoldKind::Files, "Read those files, and accept the grade")
        }
        // Such a file may also be one that the program needs.
        LeftOutOfTests(_) => Bearing::IfPointsAreLost(HoldKind::Files, FIX_THE_FILES),
        // An unfinished copy passes the visible calls as well as the finished one does.
        ChosenFileLostHiddenCalls(_) => Bearing::IfPointsAreLost(HoldKind::Files, FIX_THE_FILES),
        UnlikeReference(_) => Bearing::IfPointsAreLost(
            HoldKind::Suite,
            "If the handout asks for that, accept the grade. If not, correct the reference or the call",
        ),
        // The points are lost with proof, or are pending.
        FakesTests(_) | GraderFailed(_) => Bearing::None,
        // Every candidate was run, and the best one counts.
        ChosenFileLostPoints(_) | GeneratorCall { .. } | NotAGenerator { .. } => Bearing::None,
        CaseNotRun { .. } => Bearing::IfScoredByRuns(
            HoldKind::Files,
            "Patch the test or override the part, or accept the grade",
        ),
        // The score has taken it into account.
        StudentCase(_) => Bearing::None,
        // It is a doubt only if nobody catches it: see `compare::uncaught_examples`.
        UnprovenExample { .. } => Bearing::None,
        // No scored check depends on these. A hunt never changes a score.
        NonZeroExit(_) | LimitShortened(_) | SanitizerForValgrind | HuntFailed(_)
        | SuiteFault(_) => Bearing::None,
    }
}

/// The doubt that `notice` raises about `result`, if it raises one.
///
/// `is_late` says whether any attempt of the student's group is late.
fn doubt(notice: &Notice, result: &SubmissionResult, is_late: bool) -> Option<Doubt> {
    let parts = result.parts.iter().filter(|it| !it.manual && !it.advisory && !it.skipped);
    let parts = parts.filter(|it| {
        !matches!(notice, Notice::Grading(GradingNotice::CaseNotRun { part, .. }) if *part != it.name)
    });
    let by_runs: Vec<_> = parts.filter(|part| part.override_reason.is_none()).collect();
    let has_lost = by_runs.iter().any(|it| !it.bonus && it.score + it.pending < it.max_score);
    let is_refused = result.late_penalty.as_ref().is_some_and(|late| !late.accepted);
    let scores =
        Vec::from_iter(by_runs.iter().map(|part| part.original_score.unwrap_or(part.score)));
    let (kind, advice, scores) = match bearing(notice) {
        Bearing::Always(kind, advice) => (kind, advice, Vec::new()),
        Bearing::IfPointsAreLost(kind, advice) if has_lost && !is_refused => {
            (kind, advice, Vec::new())
        }
        Bearing::IfScoredByRuns(kind, advice) if !by_runs.is_empty() && !is_refused => {
            (kind, advice, scores)
        }
        Bearing::IfLate(kind, advice) if is_late => (kind, advice, Vec::new()),
        Bearing::IfAlone(kind, advice) if result.partners.is_empty() => (kind, advice, Vec::new()),
        _ => return None,
    };
    Some(Doubt::new(kind, format!("{}. {advice}", notice.sentence())).about(&(notice, scores)))
}

/// The doubts about the record of the code that counts.
pub fn of_record(record: &Record, result: &SubmissionResult) -> Vec<Doubt> {
    let notices = record.notices.iter().chain(record.cases.iter().flat_map(|case| &case.notices));
    let mut doubts = Vec::new();
    let notices = notices.filter(|it| !is_about_identity(it) && may_explain_a_failure(it, record));
    for found in notices.filter_map(|it| doubt(it, result, false)) {
        if !doubts.contains(&found) {
            doubts.push(found);
        }
    }
    doubts
}

/// Many students hand in tests of their own, or have an accent in a comment. That is a doubt only
/// if a failure shows a sign of it.
fn may_explain_a_failure(notice: &Notice, record: &Record) -> bool {
    let failures = record.cases.iter().filter(|case| case.outcome.is_failure());
    let mut texts = failures
        .map(|it| format!("{} {} {} {} {}", it.outcome, it.diff, it.details, it.stderr, it.log));
    match notice {
        Notice::Grading(GradingNotice::LeftOutOfTests(paths)) => {
            texts.any(|text| paths.iter().any(|path| text.contains(stem(path))))
        }
        Notice::Build(BuildNotice::FailedAfterLossyDecode(_)) => {
            texts.any(|text| !text.is_ascii() || text.contains("\\x"))
                || record.build_log.contains('\u{fffd}')
        }
        _ => true,
    }
}

fn is_about_identity(notice: &Notice) -> bool {
    matches!(notice, Notice::Intake(IntakeNotice::SharedId(_)))
}

/// The doubts about one member. `work` is their own.
pub fn of_member(
    member: &Member,
    work: Option<&StoredWork>,
    result: &SubmissionResult,
    is_late: bool,
) -> Vec<Doubt> {
    let of_work = work.iter().flat_map(|work| &work.notices).filter(|it| is_about_identity(it));
    // Work that an earlier download had raises its own doubt.
    let is_new = |it: &&Notice| {
        member.attempts.is_empty() || **it != EnrolmentNotice::MissingFromDownload.into()
    };
    let doubts = member
        .notices
        .iter()
        .filter(is_new)
        .chain(of_work)
        .filter_map(|it| doubt(it, result, is_late));
    doubts.map(|it| it.about(&member.id).of(std::slice::from_ref(&member.id))).collect()
}

/// The doubts that the class's own notices raise about one result. Each is one question for all.
pub fn of_class(enrolment: &Enrolment, result: &SubmissionResult, is_late: bool) -> Vec<Doubt> {
    let applies = |notice: &&Notice| match notice {
        Notice::Enrolment(EnrolmentNotice::AmbiguousFileNames(ids)) => ids.contains(&result.id),
        // A roster shows whether they are students.
        Notice::Enrolment(EnrolmentNotice::FilesReadAsStudents { .. }) => !enrolment.has_roster,
        _ => true,
    };
    let doubts =
        enrolment.warnings.iter().filter(applies).filter_map(|it| doubt(it, result, is_late));
    doubts.map(|doubt| doubt.of(std::slice::from_ref(&result.id)).shared()).collect()
}

/// The doubts about students who handed in work, and have no grade at all.
pub fn of_ungraded(enrolment: &Enrolment) -> Vec<Doubt> {
    let each = enrolment.warnings.iter().filter_map(|notice| match notice {
        Notice::Enrolment(EnrolmentNotice::NotFetched(names)) => {
            let message = format!(
                "{}. Pull and grade again, or accept that they get no grade from here",
                notice.sentence()
            );
            Some(Doubt::new(HoldKind::Files, message).about(names).of(names).shared())
        }
        _ => None,
    });
    each.collect()
}
