//! Who is in a class, in which group, and how late.

use serde::{Deserialize, Serialize};

use crate::platform::Platform;
use model::{Notice, Penalty, Student};

/// All that scoring needs to know of a class, besides what its programs did.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Enrolment {
    /// The platform that issued the members' `platform_id`s.
    pub platform: Option<Platform>,
    /// In the order of their ids.
    pub members: Vec<Member>,
    /// Files that belong to no submission.
    pub strays: Vec<String>,
    /// The names of those who are on the roster and submitted nothing.
    pub missing: Vec<String>,
    pub penalty: Option<Penalty>,
    /// Notices for the staff about the whole class.
    pub warnings: Vec<Notice>,
}

/// A student who gets a grade.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Member {
    pub id: String,
    pub student: Student,
    /// The time of the attempt that is graded, if it is known.
    pub submitted: Option<String>,
    /// Whether the platform says that it is late, where it gives no time.
    pub flagged_late: bool,
    pub days_late: u32,
    /// The ids of everyone in the group, this member too. Empty for one who works alone.
    pub group: Vec<String>,
    pub notices: Vec<Notice>,
}

/// Part `number` of a class that is split `of` ways, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shard {
    pub number: usize,
    pub of: usize,
}

impl Enrolment {
    /// The members that `shard` grades, or all of them. Members go to the shards in turn.
    pub fn share(&self, shard: Option<Shard>) -> impl Iterator<Item = &Member> {
        let mut members = Vec::new();
        for (place, member) in self.members.iter().enumerate() {
            // A group goes where its first member does, since it shares one grade.
            let leader = member.group.first().and_then(|id| self.place_of(id)).unwrap_or(place);
            if shard.is_none_or(|shard| leader % shard.of == shard.number - 1) {
                members.push(member);
            }
        }
        members.into_iter()
    }

    /// The index in `members` of the member with this id.
    pub fn place_of(&self, id: &str) -> Option<usize> {
        self.members.binary_search_by(|member| member.id.as_str().cmp(id)).ok()
    }
}

impl std::fmt::Display for Shard {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}/{}", self.number, self.of)
    }
}
