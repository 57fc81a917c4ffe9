//! The people in a class, apart from their code.

use serde::{Deserialize, Serialize};

use super::{Notice, Penalty};

/// Who handed something in, as the course platform and the roster have it. What they lack is empty.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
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
    /// The first of their labels that is known.
    pub(crate) fn label(&self) -> &str {
        let labels = [&self.email, &self.login, &self.student_id, &self.name, &self.platform_id];
        labels.into_iter().find(|label| !label.is_empty()).map_or("", |label| label)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Platform {
    Canvas,
    Moodle,
    Gradescope,
    Blackboard,
}

/// All that scoring needs to know of a class, besides what its programs did.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Enrolment {
    /// Whose ids the members' `platform_id`s are.
    pub platform: Option<Platform>,
    /// In the order of their ids.
    pub members: Vec<Member>,
    pub strays: Vec<String>,
    /// On the roster, with nothing handed in.
    pub missing: Vec<String>,
    pub penalty: Option<Penalty>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Member {
    pub id: String,
    pub student: Student,
    pub submitted: Option<String>,
    /// What the platform says, where it gives no time.
    pub flagged_late: bool,
    pub days_late: u32,
    /// The ids of everyone in the group, this member too. Empty for one who works alone.
    pub group: Vec<String>,
    #[serde(default)]
    pub notices: Vec<Notice>,
}

/// Part `number` of a class that is split `of` ways, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shard {
    pub number: usize,
    pub of: usize,
}

impl Enrolment {
    /// Dealt out in turn. A group goes where its first member does, since it shares one grade.
    pub fn share(&self, shard: Option<Shard>) -> impl Iterator<Item = &Member> {
        let members = self.members.iter().enumerate().filter(move |&(place, member)| {
            let leader = member.group.first().and_then(|id| self.place_of(id)).unwrap_or(place);
            shard.is_none_or(|shard| leader % shard.of == shard.number - 1)
        });
        members.map(|(_, member)| member)
    }

    pub fn place_of(&self, id: &str) -> Option<usize> {
        self.members.binary_search_by(|member| member.id.as_str().cmp(id)).ok()
    }
}

impl std::str::FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Shard, Self::Err> {
        let read = |(number, of): (&str, &str)| {
            Some(Shard { number: number.parse().ok()?, of: of.parse().ok()? })
        };
        let shard = text.split_once('/').and_then(read);
        shard
            .filter(|it| (1..=it.of).contains(&it.number))
            .ok_or("expected K/N, with K from 1 to N")
    }
}

impl std::fmt::Display for Shard {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}/{}", self.number, self.of)
    }
}
