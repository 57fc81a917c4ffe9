//! Works out who is in a class, in which group, and with which deadline.

mod named;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::mem;

use anyhow::{Result, ensure};
use jiff::ZonedDateTime;

use super::groups::Groups;
use super::lateness::Deadline;
use super::standing::EnrolleeStanding;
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

/// The tables that say who is in a class.
#[derive(Clone, Copy, Default)]
pub struct Tables<'a> {
    pub roster: Option<&'a Roster>,
    pub groups: Option<&'a Groups>,
    /// An assignment's own table of when each student handed in, beside its course's roster.
    pub times: Option<&'a Roster>,
}

impl<'a> Tables<'a> {
    /// The one that `platform` exported.
    pub fn of_platform(self, platform: Platform) -> Option<&'a Roster> {
        self.times.into_iter().chain(self.roster).find(|it| it.platform == Some(platform))
    }
}

/// Makes a member of everyone whom the download or the roster names.
///
/// `earlier` is the class of the last batch, whose members a file may still name.
pub fn enrol(
    mut class: Class,
    tables: Tables,
    late: &LateRules,
    earlier: &Enrolment,
) -> Result<Enrolled> {
    let Tables { roster, groups, times } = tables;
    let worksheet = Platform::of(&class).and_then(|platform| tables.of_platform(platform));
    let has_roster = roster.is_some() || !class.absent.is_empty();
    let mut enroller = Enroller {
        people: Vec::new(),
        roster,
        worksheet,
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
    if let Some(times) =
        times.filter(|it| it.platform.is_some() && it.platform == enroller.platform)
    {
        enroller.identify_by(times);
    }
    match roster {
        Some(roster) => enroller.apply_roster(roster)?,
        None => class.absent.drain(..).for_each(|student| enroller.add_absent(student)),
    }
    if let Some(times) = times {
        enroller.apply_times(times)?;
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
    /// The table from the platform that the download is from.
    worksheet: Option<&'a Roster>,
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
        let both = self.worksheet.zip(self.platform.map(Platform::adapter));
        both.map_or(Vec::new(), |(roster, adapter)| adapter.team_members(roster, name))
    }

    fn apply_roster(&mut self, roster: &Roster) -> Result<()> {
        let matched_rows = self.match_to_roster(roster)?;
        ensure!(
            !matched_rows.is_empty() || self.people.is_empty(),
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
            standing.row = Some(listed.row);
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
        let matches = self.matches_in(roster);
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
            standing.row = Some(listed.row);
            standing.read_row(roster, listed.row, self.late);
            copy_details(&mut entry.student, &listed.student);
            // A student from a platform's download keeps the id that the download gave them.
            if self.platform.is_none() {
                copy_if_known(&mut entry.student.platform_id, &listed.student.platform_id);
            }
            time_errors.extend(roster.give_time(listed, entry, self.late).err());
        }
        roster.check_times(&time_errors)?;
        Ok(matched_rows)
    }

    /// One for each person.
    fn matches_in<'r>(&self, roster: &'r Roster) -> Vec<Match<'r>> {
        let entries = self.people.iter().map(|person| &person.entry);
        let class: Vec<_> = entries.map(|entry| (entry.id.as_str(), &entry.student)).collect();
        roster.match_class(&class, self.platform)
    }

    /// A platform's worksheet may have the address by which the roster knows a student.
    fn identify_by(&mut self, worksheet: &Roster) {
        for (found, person) in self.matches_in(worksheet).into_iter().zip(&mut self.people) {
            if let Match::Row(listed) = found {
                copy_details(&mut person.entry.student, &listed.student);
            }
        }
    }

    /// Work that has no row of its own is left with no time, which holds it if that matters.
    fn apply_times(&mut self, times: &Roster) -> Result<()> {
        let mut errors = Vec::new();
        for (found, person) in self.matches_in(times).into_iter().zip(&mut self.people) {
            let (Match::Row(listed), Enrollee { entry, standing }) = (found, person) else {
                continue;
            };
            standing.read_row(times, listed.row, self.late);
            errors.extend(times.give_time(listed, entry, self.late).err());
            if entry.attempts.is_empty() && !times.time_cells(listed).is_empty() {
                standing.notices.push(EnrolmentNotice::MissingFromDownload);
            }
        }
        times.check_times(&errors)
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
            late: self.late.policy.clone(),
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
        due: group.extension.as_ref().map(|due| due.timestamp().as_second()),
        notices: deadline.extension_notice().map(Notice::from).into_iter().collect(),
        ..Member::default()
    }
}
