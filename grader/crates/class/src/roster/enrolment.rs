//! Who is in a class, in which group, and how late: from its roster, its groups and its deadlines.

use std::collections::{BTreeMap, HashSet};
use std::mem;

use anyhow::{Result, bail, ensure};
use jiff::ZonedDateTime;
use serde::{Deserialize, Serialize};

use super::directory::Directory;
use super::groups::{Groups, Mention};
use super::lateness::{Deadline, EnrolleeStanding};
use super::{Match, Roster};
use crate::platform::Platform;
use engine::date::Moment;
use engine::intake::{Class, Entry};
use model::text::{list, quote};
use model::{EnrolmentNotice, LateRules, Notice, Penalty, Student};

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
        let shared = self.members.iter().enumerate().filter(move |&(place, member)| {
            // A group goes where its first member does, since it shares one grade.
            let leader = member.group.first().and_then(|id| self.place_of(id)).unwrap_or(place);
            shard.is_none_or(|shard| leader % shard.of == shard.number - 1)
        });
        shared.map(|(_, member)| member)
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

/// Works out who gets a grade, who is in which group, and how late each one is.
///
/// Afterwards `class` has an entry for each member, whose last attempt is the one to grade.
pub fn enrol(
    class: &mut Class,
    roster: Option<&Roster>,
    groups: Option<&Groups>,
    late: &LateRules,
) -> Result<Enrolment> {
    let mut enroller = Enroller {
        people: Vec::new(),
        roster,
        late,
        platform: Platform::of(class),
        warnings: Vec::new(),
    };
    if let Some(folder) = class.guessed_wrapper.take() {
        enroller.warnings.push(EnrolmentNotice::FilesReadAsStudents { folder }.into());
    }
    enroller.warnings.extend(class.warnings.drain(..).map(Notice::from));
    for entry in mem::take(&mut class.entries) {
        enroller.add_with_partners(entry);
    }
    match roster {
        Some(roster) => enroller.apply_roster(roster)?,
        None => class.absent.drain(..).for_each(|student| enroller.add_absent(student)),
    }
    let directory = enroller.directory();
    if let Some(groups) = groups {
        enroller.apply_groups(groups, &directory)?;
    }
    enroller.apply_extensions(&directory)?;
    Ok(enroller.finish(class))
}

/// An enrolment while it is being worked out.
struct Enroller<'a> {
    people: Vec<Enrollee>,
    roster: Option<&'a Roster>,
    late: &'a LateRules,
    platform: Option<Platform>,
    warnings: Vec<Notice>,
}

/// Someone who submitted, or whom the roster or the platform names.
struct Enrollee {
    entry: Entry,
    standing: EnrolleeStanding,
}

/// People who share a grade. Someone who works alone is a group of one.
#[derive(Default)]
struct EnrolledGroup {
    /// In order.
    ids: Vec<String>,
    /// The latest of its members' extensions: one partner's extension is the whole group's.
    extension: Option<ZonedDateTime>,
}

impl Enroller<'_> {
    /// Adds a submission's author, and the partners that the platform names, as one group.
    fn add_with_partners(&mut self, mut entry: Entry) {
        let mut partners = mem::take(&mut entry.partners);
        let mut team = self.team_members(&entry.student.name);
        if !team.is_empty() {
            // The submission has a team's name, so its first member becomes the author.
            let return_prefix = entry.student.return_prefix;
            entry.student = Student { return_prefix, ..team.remove(0) };
            partners = team;
        }
        let mut people = self.people.iter().filter(|_| entry.team.is_some());
        let teammate = people.find(|other| other.entry.team == entry.team);
        let group = teammate.map_or(self.people.len(), |other| other.standing.group);
        let partner_entries = partners.into_iter().map(entry_without_attempts);
        for entry in [entry].into_iter().chain(partner_entries) {
            let mut standing =
                EnrolleeStanding { gets_a_grade: true, group, ..EnrolleeStanding::default() };
            if let Some(due) = &entry.extension {
                standing.take_due_date(due, self.late);
            }
            self.people.push(Enrollee { entry, standing });
        }
    }

    fn add_absent(&mut self, student: Student) {
        let standing = EnrolleeStanding { group: self.people.len(), ..EnrolleeStanding::default() };
        self.people.push(Enrollee { entry: entry_without_attempts(student), standing });
    }

    /// The members of the team called `name`, if the roster is from the class's own platform.
    fn team_members(&self, name: &str) -> Vec<Student> {
        match (self.roster, self.platform.map(Platform::adapter)) {
            (Some(roster), Some(adapter)) if roster.platform == self.platform => {
                adapter.team_members(roster, name)
            }
            _ => Vec::new(),
        }
    }

    fn apply_roster(&mut self, roster: &Roster) -> Result<()> {
        let matched_rows = self.match_to_roster(roster)?;
        ensure!(
            !matched_rows.is_empty(),
            "nobody who submitted is on {}. The submissions are called {}, and the roster has {}: \
             check that it is this course's, and that it has a column with those ids or names{}",
            roster.sheet.name,
            list(self.people.iter().map(|person| quote(&person.entry.id)), 2),
            list(roster.people.iter().map(|listed| quote(listed.student.label())), 2),
            roster.unused_headings()
        );
        for listed in &roster.people {
            if matched_rows.contains(&listed.row) {
                continue;
            }
            let mut student = Student::default();
            copy_details(&mut student, &listed.student);
            // All platform ids in a class must be from one platform.
            if self.platform.is_none() || self.platform == roster.platform {
                student.platform_id.clone_from(&listed.student.platform_id);
            }
            let mut standing =
                EnrolleeStanding { group: self.people.len(), ..EnrolleeStanding::default() };
            standing.read_row(roster, listed.row, self.late);
            self.people.push(Enrollee { entry: entry_without_attempts(student), standing });
        }
        self.platform = self.platform.or(roster.platform);
        Ok(())
    }

    /// Adds what the roster knows to each person. Returns the rows that may belong to someone.
    fn match_to_roster(&mut self, roster: &Roster) -> Result<HashSet<usize>> {
        let entries = self.people.iter().map(|person| &person.entry);
        let class: Vec<_> = entries.map(|entry| (entry.id.as_str(), &entry.student)).collect();
        let matches = roster.match_class(&class, self.platform);
        let mut matched_rows = HashSet::new();
        let mut time_errors = Vec::new();
        for (Enrollee { entry, standing }, found) in self.people.iter_mut().zip(matches) {
            let listed = match found {
                Match::Row(listed) => listed,
                Match::Shared { listed, others } => {
                    standing.notices.push(EnrolmentNotice::SharedRow { others });
                    listed
                }
                Match::Namesakes(namesakes) => {
                    matched_rows.extend(namesakes.iter().map(|listed| listed.row));
                    let rows = namesakes.iter().map(|listed| listed.row + 1).collect();
                    standing.notices.push(EnrolmentNotice::Namesakes { rows });
                    continue;
                }
                Match::Nobody => {
                    standing.notices.push(EnrolmentNotice::NotOnRoster);
                    continue;
                }
            };
            matched_rows.insert(listed.row);
            standing.read_row(roster, listed.row, self.late);
            copy_details(&mut entry.student, &listed.student);
            // A student from a platform's download keeps the id that the download gave them.
            if self.platform.is_none() {
                copy_if_known(&mut entry.student.platform_id, &listed.student.platform_id);
            }
            // A time from the download is more exact than the roster's.
            if let Some(attempt) = entry.attempts.last_mut().filter(|it| it.time.is_none()) {
                match roster.submission_time(listed, self.late) {
                    Ok(time) => attempt.time = time,
                    Err(error) => time_errors.push(error),
                }
            }
        }
        if let Some((first, others)) = time_errors.split_first() {
            bail!("{}", first.with_others(&roster.sheet.name, others));
        }
        Ok(matched_rows)
    }

    fn directory(&self) -> Directory {
        let entries = self.people.iter().map(|person| &person.entry);
        Directory::new(entries.map(|entry| (entry.id.as_str(), &entry.student)))
    }

    /// The index of the person that `label` means. `place` is where the label is written.
    ///
    /// Without a roster, a label that matches nobody may be someone who submitted nothing.
    fn find(&mut self, label: &str, place: &str, directory: &Directory) -> Result<Option<usize>> {
        match &directory.find(label)[..] {
            [only] => Ok(Some(*only)),
            [] if self.roster.is_some() => {
                bail!("{place}: {} has no submission and is not on the roster", quote(label))
            }
            [] => {
                let warning =
                    EnrolmentNotice::UnknownStudent { place: place.into(), label: label.into() };
                self.warnings.push(warning.into());
                Ok(None)
            }
            several => {
                let ids = several.iter().map(|&index| &self.people[index].entry.id);
                bail!("{place}: {} could be any of {}", quote(label), list(ids, 5))
            }
        }
    }

    fn apply_groups(&mut self, file: &Groups, directory: &Directory) -> Result<()> {
        let groups = file.list(|cell| !directory.find(cell).is_empty());
        if groups.is_empty() {
            self.warnings.push(EnrolmentNotice::NoGroups { file: file.name.clone() }.into());
        }
        for group in &groups {
            self.join(group, directory)?;
        }
        Ok(())
    }

    /// Puts people in one group. It fails if that would take anyone away from an earlier partner.
    fn join(&mut self, mentions: &[Mention], directory: &Directory) -> Result<()> {
        let mut members = Vec::new();
        for mention in mentions {
            members.extend(self.find(&mention.label, &mention.place, directory)?);
        }
        let earlier_groups: Vec<usize> =
            members.iter().map(|&index| self.people[index].standing.group).collect();
        for (index, person) in self.people.iter().enumerate() {
            if earlier_groups.contains(&person.standing.group) && !members.contains(&index) {
                bail!(
                    "{}: someone here is already in a group with {}",
                    mentions[0].place,
                    quote(&person.entry.id)
                );
            }
        }
        let gets_a_grade = members.iter().any(|&index| self.people[index].standing.gets_a_grade);
        for index in members {
            let standing = &mut self.people[index].standing;
            standing.group = earlier_groups[0];
            standing.gets_a_grade = gets_a_grade;
        }
        Ok(())
    }

    fn apply_extensions(&mut self, directory: &Directory) -> Result<()> {
        for (label, due) in &self.late.extensions {
            if let Some(index) = self.find(label, "the extensions", directory)? {
                self.people[index].standing.extend_to(due, self.late);
            }
        }
        Ok(())
    }

    /// Puts everyone who gets a grade back into `class`, and makes a member of each.
    fn finish(mut self, class: &mut Class) -> Enrolment {
        let mut standings = Vec::new();
        let mut missing = Vec::new();
        for Enrollee { entry, standing } in self.people {
            if standing.gets_a_grade {
                class.entries.push(entry);
                standings.push(standing);
            } else if entry.student.name.is_empty() {
                missing.push(entry.id);
            } else {
                missing.push(entry.student.name);
            }
        }
        class.make_ids_unique();
        let groups = collect_groups(&class.entries, &standings);
        let mut members = Vec::new();
        for (entry, standing) in class.entries.iter_mut().zip(&standings) {
            let mut member = make_member(entry, &groups[&standing.group], self.late);
            member.notices.extend(standing.notices.iter().cloned().map(Notice::from));
            members.push(member);
        }
        members.sort_by(|a, b| a.id.cmp(&b.id));
        class.entries.sort_by(|a, b| a.id.cmp(&b.id));
        if self.late.deadline.is_some() && members.iter().all(|member| member.submitted.is_none()) {
            self.warnings.push(EnrolmentNotice::NoSubmissionTimes.into());
        }
        Enrolment {
            platform: self.platform,
            members,
            strays: class.strays.clone(),
            missing,
            penalty: self.late.penalty,
            warnings: self.warnings,
        }
    }
}

fn entry_without_attempts(student: Student) -> Entry {
    Entry::new(student.label(), student.clone(), Vec::new())
}

/// Copies what the roster knows of a student, except their platform id.
fn copy_details(student: &mut Student, listed: &Student) {
    copy_if_known(&mut student.name, &listed.name);
    copy_if_known(&mut student.student_id, &listed.student_id);
    copy_if_known(&mut student.login, &listed.login);
    copy_if_known(&mut student.email, &listed.email);
}

fn copy_if_known(field: &mut String, value: &str) {
    if !value.is_empty() {
        value.clone_into(field);
    }
}

/// Each group, under its number. `standings` is in the same order as `entries`.
fn collect_groups(
    entries: &[Entry],
    standings: &[EnrolleeStanding],
) -> BTreeMap<usize, EnrolledGroup> {
    let mut groups: BTreeMap<usize, EnrolledGroup> = BTreeMap::new();
    for (entry, standing) in entries.iter().zip(standings) {
        let group = groups.entry(standing.group).or_default();
        group.ids.push(entry.id.clone());
        if standing.extension >= group.extension {
            group.extension.clone_from(&standing.extension);
        }
    }
    for group in groups.values_mut() {
        group.ids.sort();
    }
    groups
}

/// Chooses the entry's attempt to grade, and records when it was submitted.
fn make_member(entry: &mut Entry, group: &EnrolledGroup, rules: &LateRules) -> Member {
    let deadline = Deadline { rules, extension: group.extension.as_ref() };
    let mut member =
        Member { id: entry.id.clone(), student: entry.student.clone(), ..Member::default() };
    if group.ids.len() > 1 {
        member.group.clone_from(&group.ids);
    }
    member.notices.extend(deadline.extension_notice().map(Notice::from));
    member.notices.extend(deadline.choose_attempt(&mut entry.attempts).map(Notice::from));
    if let Some(attempt) = entry.attempts.last() {
        member.submitted = attempt.time.as_ref().map(Moment::to_string);
        member.flagged_late = attempt.flagged_late;
        member.days_late = deadline.days_late(attempt);
    }
    member
}
