//! Why a part with `student_cases` cannot be scored.

use model::{Pending, PendingReason};

use crate::build::CannotRun;

const AT_FAULT: &str = "the suite is at fault";

/// An error from a checker or a build may quote the reference or a hidden case. So only our own
/// sentences are for students, and whatever `?` brings is for the staff.
#[derive(Clone)]
pub struct Fault {
    pub for_staff: Pending,
    is_own: bool,
}

impl Fault {
    /// A fault of the suite, as in "its reference does not build".
    pub fn of_suite(fact: &'static str) -> Fault {
        Fault { for_staff: Pending::fault(format!("{AT_FAULT}: {fact}")), is_own: true }
    }

    pub fn for_students(&self) -> Pending {
        if self.is_own || self.for_staff.reason == PendingReason::MissingTool {
            return self.for_staff.clone();
        }
        Pending::fault(
            "the suite or this machine is at fault, so your cases are not scored yet. The staff can \
             see why with `grader audit SUITE`",
        )
    }
}

impl From<Pending> for Fault {
    fn from(for_staff: Pending) -> Fault {
        Fault { for_staff, is_own: false }
    }
}

impl From<CannotRun> for Fault {
    fn from(error: CannotRun) -> Fault {
        match error {
            CannotRun::Pending(pending) => pending.into(),
            CannotRun::BuildFailed(_) => Fault::of_suite("its reference does not build"),
        }
    }
}
