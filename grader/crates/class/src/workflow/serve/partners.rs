//! Partners and extensions: what students agree on before their deadline, and what the staff change.

use anyhow::Result;
use jiff::Timestamp;

use super::assignment::{Group, State};
use super::coursework::due_of;
use super::{Coursework, Refusal, require};
use crate::marks::log::{Change, LogEntry, Mark};
use crate::roster::HandIn;
use model::text::{list, quote};

const LONGEST_EXTENSION: u32 = 365;

/// Whom a student works with, or may. Each is an account and a name.
#[derive(Default)]
pub struct Partners {
    pub partners: Vec<(String, String)>,
    pub invited: Vec<(String, String)>,
    pub invited_by: Vec<(String, String)>,
    /// The most that a group may have, if students choose their own.
    pub group_size: Option<usize>,
    /// Whether they can still invite or accept someone.
    pub can_grow: bool,
}

/// What a student does about another.
#[derive(Clone, Copy, PartialEq)]
pub enum Pairing {
    Invite,
    Accept,
    /// Declines their invitation, or takes back one's own.
    Cancel,
}

impl Coursework<'_> {
    pub fn partners(&self) -> Result<Partners> {
        self.live().with_state(|state| {
            let named = |id: &String| {
                let member = state.run.enrolment.member(id)?;
                Some((member.student.label().to_lowercase(), member.name().to_owned()))
            };
            let (invitations, ids) =
                (state.hand_ins.invitations.iter(), self.group.first().group_ids());
            Ok(Partners {
                partners: ids.iter().filter(|id| **id != self.id).filter_map(named).collect(),
                invited: invitations
                    .clone()
                    .filter(|it| it.0 == self.id)
                    .filter_map(|it| named(&it.1))
                    .collect(),
                invited_by: invitations
                    .filter(|it| it.1 == self.id)
                    .filter_map(|it| named(&it.0))
                    .collect(),
                group_size: self.assignment().keys.group_size.filter(|&size| size > 1),
                can_grow: self.check_can_grow(state, &self.group, 1).is_ok(),
            })
        })
    }

    /// Does what the student asks about the `other`, who is named by their account.
    pub fn pair(&self, pairing: Pairing, other: &str) -> Result<()> {
        self.live().with_state(|state| {
            let other = self.id_of_account(state, other)?;
            let (own, theirs) = (state.group(&self.id)?, state.group(&other)?);
            let (from, to) = (self.id.clone(), other.clone());
            let invitations = &state.hand_ins.invitations;
            let is_invited = invitations.contains(&(other.clone(), from.clone()));
            let events = match pairing {
                Pairing::Cancel => vec![
                    HandIn::Uninvited { from: to.clone(), to: from.clone() },
                    HandIn::Uninvited { from, to },
                ],
                _ if own.enrolment.member(&other).is_some() => {
                    return require(other != from, "that is your own address");
                }
                // Two who invite each other have agreed.
                _ if is_invited => {
                    let members = own.first().group_ids().iter().chain(theirs.first().group_ids());
                    let members = Vec::from_iter(members.cloned());
                    self.check_can_grow(state, &own, theirs.enrolment.members.len())?;
                    let can_join = self.check_can_grow(state, &theirs, 0).is_ok();
                    require(can_join, "they can no longer take a partner: ask the staff")?;
                    vec![HandIn::Grouped { members, by: from }]
                }
                Pairing::Accept => return require(false, "that invitation no longer stands"),
                Pairing::Invite => {
                    let others = invitations.iter().filter(|it| it.0 == from && it.1 != to).count();
                    self.check_can_grow(state, &own, others + 1)?;
                    vec![HandIn::Invited { from, to }]
                }
            };
            self.live().store.write(|facts| events.iter().try_for_each(|event| event.save(facts)))
        })
    }

    fn id_of_account(&self, state: &mut State, name: &str) -> Result<String> {
        let place = self.edition.accounts.get(name).and_then(|account| account.student);
        let unknown = || {
            Refusal::Invalid(format!("no student in this course has the address {}", quote(name)))
        };
        state.id_of(self.edition, &self.edition.term.course.people[place.ok_or_else(unknown)?])
    }

    /// Fails unless `group` may take so many `more`.
    fn check_can_grow(&self, state: &State, group: &Group, more: usize) -> Result<()> {
        let most = self.assignment().keys.group_size.unwrap_or(1);
        require(most > 1, "students do not choose partners in this assignment")?;
        let is_listed = is_in_table(state, &group.first().id);
        require(!is_listed, "the staff chose your group: ask them to change it")?;
        let is_in_time = Timestamp::now().as_second() <= due_of(state, group, self.assignment());
        let is_released = self.edition.term.is_released(self.at)?;
        require(is_in_time && !is_released, "it is too late to choose a partner: ask the staff")?;
        let fits = group.enrolment.members.len() + more <= most;
        require(fits, format!("a group has at most {most} students, with those who are invited"))
    }

    /// For the staff: puts the student in a group with these `others`, and with nobody else.
    pub fn set_partners(&self, others: &[&str], by: &str) -> Result<()> {
        self.live().with_state(|state| {
            let mut members = vec![self.id.clone()];
            for other in others {
                let account = self.edition.accounts.find(&self.edition.term.course, other)?;
                members.push(self.id_of_account(state, &account.name)?);
            }
            let listed = list(members.iter().filter(|id| is_in_table(state, id)), 5);
            require(
                listed.is_empty(),
                format!("the group of {listed} is from `groups` or a download: change it there"),
            )?;
            self.live()
                .store
                .write(|facts| HandIn::Grouped { members, by: by.to_owned() }.save(facts))
        })
    }

    /// The days of the extension that a marker gave.
    pub fn extension(&self) -> u32 {
        self.group.extension().days
    }

    /// For the staff: gives the group so many days after the class's deadline, as the marking page does.
    pub fn extend(&self, typed: &str, by: &str) -> Result<()> {
        let days = if typed.is_empty() { Some(0) } else { typed.parse().ok() };
        let why_not = format!("an extension is a whole number of days, up to {LONGEST_EXTENSION}");
        require(days.is_some_and(|days| days <= LONGEST_EXTENSION), why_not)?;
        let (student, value) = (self.id.clone(), days.filter(|&days| days > 0));
        let mark = Mark::Extension { student, value, follows_class: true };
        self.live().with_state(|state| {
            let replaces =
                state.board().rivals(&mark).iter().map(|value| value.id.clone()).collect();
            let mut entry = LogEntry::new(by, vec![Change::new(mark, replaces)])?;
            // They say who shared it, should the group change.
            entry.versions = self.grade_so_far(&self.group.read(&self.live().store)?, 0)?.versions;
            self.live().store.write(|facts| entry.save(facts))
        })
    }
}

fn is_in_table(state: &State, id: &str) -> bool {
    state.run.enrolment.member(id).is_some_and(|member| !member.group.is_empty())
}
