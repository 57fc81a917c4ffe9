//! Chooses the member whose code counts for a group.

use serde::{Deserialize, Serialize};

use super::group::Person;
use super::late;
use super::rounding::without_float_error;
use super::submission::{marked, unmarked};
use model::{Penalty, Rubric, StudentMarks, Voided};

/// How the copies of a group are compared. A batch's folder stores it, so that its grades stay.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AuthorRule {
    /// By the score before marks, voided checks and the late penalty, as in format 1.
    #[default]
    BeforePenalty,
    /// By the score that the group would get.
    AfterPenalty,
}

/// What the copies of a group are compared with.
pub struct AuthorChoice<'a> {
    pub rule: AuthorRule,
    pub rubric: &'a Rubric,
    /// The marks that the group shares.
    pub marks: &'a StudentMarks,
    pub voided: &'a Voided,
    pub penalty: Option<Penalty>,
}

/// How good a copy is. Fields are compared in order, and more is better.
#[derive(Default, PartialEq, PartialOrd)]
struct Rank {
    /// After the penalty, with pending points: a copy that may be the best has to be waited for.
    possible_score: f64,
    /// After the penalty.
    earned_score: f64,
    /// The days late, as a negative number.
    earliness: i64,
    unmarked_score: f64,
}

impl AuthorChoice<'_> {
    /// The member with the best copy, if anyone submitted code. In a tie, the first one wins.
    pub fn choose<'a>(&self, group: &[Person<'a>]) -> Option<Person<'a>> {
        let mut author = None;
        let mut best_rank = Rank::default();
        for &person in group {
            if !person.has_code() {
                continue;
            }
            let rank = self.rank(person);
            if author.is_none() || rank > best_rank {
                author = Some(person);
                best_rank = rank;
            }
        }
        author
    }

    fn rank(&self, person: Person) -> Rank {
        let unmarked_score = unmarked(self.rubric, person.record).score;
        if self.rule == AuthorRule::BeforePenalty {
            return Rank { unmarked_score, ..Rank::default() };
        }
        let result = marked(self.rubric, person.record, self.marks, self.voided).result;
        let days = person.member.days_late;
        // These may be below 0, because each person's own marks are still to be added.
        let earned_score = match self.penalty {
            Some(Penalty::NotAccepted) if days > 0 => f64::NEG_INFINITY,
            Some(Penalty::NotAccepted) | None => result.score,
            Some(penalty) => {
                without_float_error(result.score - late::full_cost(&result, days, penalty))
            }
        };
        Rank {
            possible_score: without_float_error(earned_score + result.pending),
            earned_score,
            earliness: -i64::from(days),
            unmarked_score,
        }
    }
}
