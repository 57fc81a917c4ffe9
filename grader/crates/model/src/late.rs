//! When work is due, and what it costs to be late.

use std::time::Duration;

use jiff::ZonedDateTime;
use serde::{Deserialize, Serialize};

/// A suite's `[late]` table. `roster/lateness.rs` applies the dates, and `score` the penalty.
#[derive(Clone, Debug, Default)]
pub struct LateRules {
    pub deadline: Option<ZonedDateTime>,
    /// Whether the deadline is the platform's, so that a student's own due date there replaces it.
    pub is_platforms: bool,
    /// Whether a git clone is graded as of its last commit before the deadline.
    pub takes_last_commit: bool,
    /// How long after the deadline work still counts as on time.
    pub grace: Duration,
    pub penalty: Option<Penalty>,
    /// Later deadlines, each under the id or the name that the instructor wrote for the student.
    pub extensions: Vec<(String, ZonedDateTime)>,
}

/// What late work costs.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Penalty {
    PointsEachDay(f64),
    /// A percentage of the maximum score.
    PercentEachDay(f64),
    /// Late work scores zero.
    NotAccepted,
}
