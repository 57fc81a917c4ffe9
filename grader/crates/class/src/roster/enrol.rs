//! Works out who is in a class, in which group, and with which deadline.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::mem;

use anyhow::{Result, bail, ensure};
use jiff::ZonedDateTime;

use super::directory::Directory;
use super::groups::{Groups, Mention};
use super::lateness::{Deadline, EnrolleeStanding};
use super::{Enrolment, Match, Member, Roster};
use crate::platform::Platform;
use engine::intake::{Class, Entry};
use model::text::{list, quote};
use model::{EnrolmentNotice, LateRules, Notice, Student};

/// A class as a download, a roster and the groups give it. Its members have no attempts yet.
pub struct Enrolled {
    pub enrolment: Enrolment,
    /// One for each member, in the same order.
    pub entries: Vec<Entry>,
    /// The own deadline of each member who has one, by id.
    pub extensions: HashMap<String, ZonedDateTime>,
}

/// Makes a member of everyone whom the download or the roster names.
///
/// `earlier` is the class of the last batch, whose members a file may still name.
pub fn enrol(
    mut class: Class,
    roster: Option<&Roster>,
    groups: Option<&Groups>,
    late: &LateRules,
    earlier: &Enrolment,
) -> Result<Enrolled> {
    let has_roster = roster.is_some() || !class.absent.is_empty();
    let mut enroller = Enroller {
        people: Vec::new(),
        roster,
        late,
        earlier,
        platform: Platform::of(&class),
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
    Ok(enroller.finish(class, has_roster))
}

/// An enrolment while it is being worked out.
struct Enroller<'a> {
    people: Vec<Enrollee>,
    roster: Option<&'a Roster>,
    late: &'a LateRules,
    earlier: &'a Enrolment,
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
    is_in_download: bool,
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
            let mut standing = EnrolleeStanding { group, ..EnrolleeStanding::default() };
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
            if !roster.time_cells(listed).is_empty() {
                standing.notices.push(EnrolmentNotice::MissingFromDownload);
            }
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
                    Ok(time) => (attempt.has_rosters_time, attempt.time) = (time.is_some(), time),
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
            // It names a row whose work is held among namesakes.
            [] if self.roster.is_some_and(|roster| roster.lists(label)) => Ok(None),
            [] if self.roster.is_some() => match self.add_former_member(label) {
                Some(index) => Ok(Some(index)),
                None => {
                    bail!("{place}: {} has no submission and is not on the roster", quote(label))
                }
            },
            [] => Ok(None),
            several => {
                let ids = several.iter().map(|&index| &self.people[index].entry.id);
                bail!("{place}: {} could be any of {}", quote(label), list(ids, 5))
            }
        }
    }

    /// Adds the one member of the last batch that `label` means, and returns their index.
    fn add_former_member(&mut self, label: &str) -> Option<usize> {
        let members = &self.earlier.members;
        let directory = Directory::new(members.iter().map(|it| (it.id.as_str(), &it.student)));
        let [place] = directory.find(label)[..] else { return None };
        let Member { id, student, .. } = &members[place];
        let known = self.people.iter().position(|person| person.entry.id == *id);
        known.or_else(|| {
            let group = self.people.len();
            let notices = vec![EnrolmentNotice::NotOnRoster];
            let standing = EnrolleeStanding { group, notices, ..EnrolleeStanding::default() };
            self.people
                .push(Enrollee { entry: Entry::new(id, student.clone(), Vec::new()), standing });
            Some(group)
        })
    }

    fn apply_groups(&mut self, file: &Groups, directory: &Directory) -> Result<()> {
        let groups = file.list(|cell| !directory.find(cell).is_empty());
        if groups.is_empty() && file.names_anyone(|cell| !directory.find(cell).is_empty()) {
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
            let Mention { label, place } = mention;
            match self.find(label, place, directory)? {
                Some(index) => members.push(index),
                None => {
                    let (place, label) = (place.clone(), label.clone());
                    self.warnings.push(EnrolmentNotice::UnknownStudent { place, label }.into());
                }
            }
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
        for index in members {
            self.people[index].standing.group = earlier_groups[0];
        }
        Ok(())
    }

    fn apply_extensions(&mut self, directory: &Directory) -> Result<()> {
        for (label, due) in &self.late.extensions {
            match self.find(label, "the extensions", directory)? {
                Some(index) => self.people[index].standing.extend_to(due, self.late),
                None => self
                    .warnings
                    .push(EnrolmentNotice::UnknownExtension { label: label.clone() }.into()),
            }
        }
        Ok(())
    }

    /// Makes a member of each person.
    fn finish(mut self, mut class: Class, has_roster: bool) -> Enrolled {
        let with_work = self.people.iter().filter(|person| !person.entry.attempts.is_empty());
        let with_work: HashSet<_> = with_work.map(|person| person.standing.group).collect();
        // The others get their ids afterwards, so that they change nobody's.
        self.people.sort_by_key(|person| !with_work.contains(&person.standing.group));
        let first_absent = self.people.partition_point(|it| with_work.contains(&it.standing.group));
        let (mut entries, standings): (Vec<_>, Vec<_>) =
            self.people.into_iter().map(|person| (person.entry, person.standing)).unzip();
        let absent = entries.split_off(first_absent);
        class.entries = entries;
        class.make_ids_unique();
        class.add_with_free_ids(absent);

        let groups = collect_groups(&class.entries, &standings);
        let mut members = Vec::new();
        let mut extensions = HashMap::new();
        for (entry, standing) in class.entries.iter().zip(standings) {
            let group = &groups[&standing.group];
            let mut member = make_member(entry, group, self.late);
            member.was_on_roster =
                has_roster && !standing.notices.contains(&EnrolmentNotice::NotOnRoster);
            member.notices.extend(standing.notices.into_iter().map(Notice::from));
            extensions.extend(group.extension.clone().map(|due| (entry.id.clone(), due)));
            members.push(member);
        }
        members.sort_by(|a, b| a.id.cmp(&b.id));
        class.entries.sort_by(|a, b| a.id.cmp(&b.id));
        let enrolment = Enrolment {
            platform: self.platform,
            download: Platform::of(&class),
            members,
            strays: class.strays,
            has_roster,
            has_deadline: self.late.deadline.is_some(),
            penalty: self.late.penalty,
            warnings: self.warnings,
        };
        Enrolled { enrolment, entries: class.entries, extensions }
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
        group.is_in_download |= !entry.attempts.is_empty();
        if standing.extension >= group.extension {
            group.extension.clone_from(&standing.extension);
        }
    }
    for group in groups.values_mut() {
        group.ids.sort();
    }
    groups
}

fn make_member(entry: &Entry, group: &EnrolledGroup, rules: &LateRules) -> Member {
    let deadline = Deadline { rules, extension: group.extension.as_ref() };
    Member {
        id: entry.id.clone(),
        student: entry.student.clone(),
        group: if group.ids.len() > 1 { group.ids.clone() } else { Vec::new() },
        is_in_download: group.is_in_download,
        notices: deadline.extension_notice().map(Notice::from).into_iter().collect(),
        ..Member::default()
    }
}
