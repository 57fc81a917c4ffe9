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
    /// The ids and the address that their school gave them.
    pub fn school_ids(&self) -> impl Iterator<Item = &String> {
        [&self.student_id, &self.login, &self.email].into_iter().filter(|id| !id.is_empty())
    }

    /// Those, and the platform's id.
    pub fn ids(&self) -> impl Iterator<Item = &String> {
        self.school_ids().chain(Some(&self.platform_id).filter(|id| !id.is_empty()))
    }

    /// Whether the two differ in the most reliable id that both have.
    pub fn is_surely_not(&self, other: &Student) -> bool {
        let ids = |it: &Student| {
            [&it.student_id, &it.login, &it.email, &it.platform_id].map(|id| id.to_lowercase())
        };
        let mut both = ids(self).into_iter().zip(ids(other));
        both.find(|(a, b)| !a.is_empty() && !b.is_empty()).is_some_and(|(a, b)| a != b)
    }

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
