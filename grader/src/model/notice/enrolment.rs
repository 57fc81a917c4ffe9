use serde::{Deserialize, Serialize};

use super::{Audience, Notice};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EnrolmentNotice {}

impl EnrolmentNotice {
    /// Who should read it.
    pub fn audience(&self) -> Audience {
        match *self {}
    }
}

impl From<EnrolmentNotice> for Notice {
    fn from(notice: EnrolmentNotice) -> Notice {
        Notice::Enrolment(notice)
    }
}
