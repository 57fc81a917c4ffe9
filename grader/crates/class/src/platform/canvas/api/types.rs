//! The fields of Canvas's objects that the grader reads.

use serde::Deserialize;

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
    pub group: Option<CanvasGroup>,
    pub submitted_at: Option<String>,
    /// The student's own due date.
    pub cached_due_date: Option<String>,
    pub excused: Option<bool>,
    pub late: Option<bool>,
    /// After Canvas's own late penalty.
    pub score: Option<f64>,
    pub entered_score: Option<f64>,
    pub points_deducted: Option<f64>,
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
    /// The name as it was uploaded, with the escapes of a form.
    pub filename: Option<String>,
    pub url: Option<String>,
    pub size: Option<u64>,
}

/// A comment on a submission.
#[derive(Clone, Deserialize)]
pub struct CanvasComment {
    pub comment: Option<String>,
}

impl Assignment {
    /// Whether a grade for one member goes to their whole group.
    pub fn shares_grades(&self) -> bool {
        self.group_category_id.is_some() && self.grade_group_students_individually != Some(true)
    }
}

impl CanvasSubmission {
    /// The score that was given, before Canvas's own late penalty.
    pub fn given_score(&self) -> Option<f64> {
        self.entered_score.or(self.score.map(|score| score + self.points_deducted.unwrap_or(0.0)))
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
