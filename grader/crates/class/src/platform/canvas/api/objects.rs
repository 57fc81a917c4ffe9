//! Canvas's objects, with only the fields that the grader reads, and what Canvas means by them.

use jiff::Timestamp;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

/// An assignment.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Assignment {
    pub name: Option<String>,
    pub due_at: Option<String>,
    pub points_possible: Option<f64>,
    pub grading_type: Option<String>,
    pub group_category_id: Option<u64>,
    pub grade_group_students_individually: Option<bool>,
    pub published: Option<bool>,
    pub post_manually: Option<bool>,
    pub anonymize_students: Option<bool>,
    pub moderated_grading: Option<bool>,
}

/// One student's place in an assignment, or one of their earlier attempts.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct CanvasSubmission {
    pub user_id: u64,
    pub user: Option<User>,
    /// Their group when they last handed in, or were last given a grade or a comment.
    pub group: Option<CanvasGroup>,
    /// Counted from 1.
    pub attempt: Option<u64>,
    pub submitted_at: Option<String>,
    /// The student's own due date.
    pub cached_due_date: Option<String>,
    pub excused: Option<bool>,
    pub late: Option<bool>,
    /// What the staff chose: `late`, `missing`, `extended` or `none`. A new attempt clears it.
    pub late_policy_status: Option<String>,
    /// With the status `late`, it is what the staff typed.
    pub seconds_late: Option<f64>,
    /// After Canvas's own late penalty.
    pub score: Option<f64>,
    pub entered_score: Option<f64>,
    pub points_deducted: Option<f64>,
    /// Null where nobody gave the score.
    #[serde(deserialize_with = "present")]
    grader_id: Option<Value>,
    /// False where the score is for an earlier attempt.
    pub grade_matches_current_submission: Option<bool>,
    pub posted_at: Option<String>,
    pub attachments: Option<Vec<Attachment>>,
    /// What was typed in, or a link, in place of files.
    pub body: Option<String>,
    pub url: Option<String>,
    pub submission_history: Option<Vec<CanvasSubmission>>,
    pub submission_comments: Option<Vec<CanvasComment>>,
}

/// A student.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct User {
    pub name: Option<String>,
    pub sortable_name: Option<String>,
    pub login_id: Option<String>,
    pub sis_user_id: Option<String>,
    pub email: Option<String>,
}

/// A student who is in no group has one with no id.
#[derive(Clone, Deserialize)]
pub struct CanvasGroup {
    pub id: Option<u64>,
}

/// An uploaded file.
#[derive(Clone, Deserialize)]
pub struct Attachment {
    pub id: u64,
    pub display_name: Option<String>,
    /// The name under which it is stored, with the escapes of a form.
    pub filename: Option<String>,
    pub url: Option<String>,
    pub size: Option<u64>,
}

/// A comment on a submission.
#[derive(Clone, Deserialize)]
pub struct CanvasComment {
    pub comment: Option<String>,
    /// Absent on a server that does not file comments by attempt.
    #[serde(default, deserialize_with = "present")]
    attempt: Option<Value>,
}

impl Assignment {
    /// The id of its group set, if a grade for one member goes to their whole group.
    pub fn groups_that_share_grades(&self) -> Option<u64> {
        self.group_category_id.filter(|_| self.grade_group_students_individually != Some(true))
    }
}

impl CanvasSubmission {
    /// The score that was given, before Canvas's own late penalty.
    pub fn given_score(&self) -> Option<f64> {
        self.entered_score.or(self.score.map(|score| score + self.points_deducted.unwrap_or(0.0)))
    }

    /// Whether the score is the one that the course's policy gives to missing work.
    pub fn has_automatic_score(&self) -> bool {
        self.score.is_some() && self.grader_id == Some(Value::Null)
    }

    /// When it was handed in.
    pub fn time(&self) -> Option<Timestamp> {
        time(self.submitted_at.as_deref())
    }

    /// The number of the latest attempt. Comments on no attempt are shown with the first.
    pub fn attempt_number(&self) -> u64 {
        self.attempt.unwrap_or(1).max(1)
    }

    /// The texts of the comments that are shown with the latest attempt, the oldest first.
    pub fn shown_comments(&self) -> impl DoubleEndedIterator<Item = &str> {
        let shown = self.submission_comments.iter().flatten().filter(|comment| {
            let number = comment.attempt.as_ref().map(|it| it.as_u64().unwrap_or(1).max(1));
            number.is_none_or(|number| number == self.attempt_number())
        });
        shown.filter_map(|it| it.comment.as_deref())
    }

    /// Where the staff set a status, the due date that makes the work as late as Canvas says it is.
    pub fn ruled_due(&self) -> Option<String> {
        let submitted = self.time().filter(|_| !self.is_excused())?;
        let due = time(self.cached_due_date.as_deref());
        let seconds_late = match self.late_policy_status.as_deref() {
            Some("late") => self.seconds_late.unwrap_or(0.0) as i64,
            Some(_) if due.is_none_or(|due| submitted > due) => 0,
            // A status of the school's own also waives lateness.
            None if self.late == Some(false) && due.is_some_and(|due| submitted > due) => 0,
            _ => return None,
        };
        let ruled = Timestamp::from_second(submitted.as_second().checked_sub(seconds_late)?);
        Some(ruled.ok()?.to_string())
    }

    /// The due date from which Canvas counts this student's lateness.
    pub fn counted_due(&self) -> Option<Timestamp> {
        time(self.ruled_due().or(self.cached_due_date.clone()).as_deref())
    }

    /// Whether a late policy would take points from it.
    pub fn can_be_penalised(&self) -> bool {
        self.late == Some(true) && self.seconds_late != Some(0.0)
    }

    /// Whether a late policy has taken points from it.
    pub fn is_penalised(&self) -> bool {
        self.points_deducted > Some(0.0)
    }

    /// The id of the student's group.
    pub fn group_id(&self) -> Option<u64> {
        self.group.as_ref()?.id
    }

    /// Whether the student need not do the assignment.
    pub fn is_excused(&self) -> bool {
        self.excused == Some(true)
    }

    /// The student's name, with the family name first.
    pub fn name(&self) -> &str {
        let name =
            self.user.as_ref().and_then(|it| it.sortable_name.as_deref().or(it.name.as_deref()));
        name.unwrap_or_default()
    }
}

/// One of Canvas's times.
fn time(text: Option<&str>) -> Option<Timestamp> {
    text?.parse().ok()
}

/// Tells a field that is null from one that is absent.
fn present<'de, D: Deserializer<'de>>(field: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(field).map(Some)
}
