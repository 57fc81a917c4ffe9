use serde::{Deserialize, Serialize};

use super::{Audience, Notice};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum IntakeNotice {}

impl IntakeNotice {
    /// Who should read it.
    pub fn audience(&self) -> Audience {
        match *self {}
    }
}

impl From<IntakeNotice> for Notice {
    fn from(notice: IntakeNotice) -> Notice {
        Notice::Intake(notice)
    }
}
