//! A student, apart from their code.

use serde::{Deserialize, Serialize};

/// A student, as the course platform and the roster know them. An unknown field is empty.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Student {
    #[serde(skip_serializing_if = "String::is_empty")]
    pub name: String,
    /// Canvas's user id, Moodle's participant id, Blackboard's user name or Gradescope's submission.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub platform_id: String,
    /// The institution's number for the student.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub student_id: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub login: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub email: String,
    /// How the name of a file must start for the platform to return it to this student.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub return_prefix: String,
}

impl Student {
    /// The first that is known of their email, login, student id, name and platform id.
    pub fn label(&self) -> &str {
        for label in [&self.email, &self.login, &self.student_id, &self.name, &self.platform_id] {
            if !label.is_empty() {
                return label;
            }
        }
        ""
    }
}
