//! Joins a class to its roster, its groups and its deadlines.

use std::collections::{BTreeMap, HashSet};

use anyhow::{Result, anyhow, bail, ensure};
use jiff::ZonedDateTime;

use super::groups::{Group, Groups};
use crate::date::{Edge, Moment};
use crate::intake::{Class, Entry};
use crate::model::{Enrolment, LateRules, Member, Penalty, Platform, Student};
use crate::roster::{Directory, Roster};
use crate::text::{count, list, quote};

/// Headings under which a roster may say when each student handed in.
const SUBMITTED: [&str; 3] = ["last modified (submission)", "submission time", "submitted"];

/// Someone who handed in, or whom the roster or the platform names.
struct Person {
    entry: Entry,
    /// Whether they get a grade: they handed in, or their group did.
    takes_part: bool,
    /// The same for all of a group.
    group: usize,
    extension: Option<ZonedDateTime>,
    flags: Vec<String>,
}

struct Enroller<'a> {
    people: Vec<Person>,
    roster: Option<&'a Roster>,
    late: &'a LateRules,
    platform: Option<Platform>,
    warnings: Vec<String>,
}

/// Leaves `class` with an entry for each member of the register, holding the attempt to grade.
pub fn enrol(
    class: &mut Class,
    roster: Option<&Roster>,
    groups: Option<&Groups>,
    late: &LateRules,
) -> Result<Enrolment> {
    let mut all = Enroller {
        people: Vec::new(),
        roster,
        late,
        platform: class.platform,
        warnings: Vec::new(),
    };
    for mut entry in std::mem::take(&mut class.entries) {
        let partners = all.split_team(&mut entry);
        let group = all.add(entry, true);
        for partner in partners {
            let place = all.add(without_hand_in(partner), true);
            all.people[place].group = group;
        }
    }
    all.consult_roster()?;
    let directory =
        Directory::new(all.people.iter().map(|it| (it.entry.id.as_str(), &it.entry.student)));
    if let Some(file) = groups {
        let groups = file.list(|cell| !directory.find(cell).is_empty());
        all.warnings.extend(
            groups.is_empty().then(|| format!("{} names no group of two or more", file.name)),
        );
        groups.iter().try_for_each(|group| all.join(group, &directory))?;
    }
    for (label, due) in &late.extensions {
        if let Some(place) = all.find(label, "[late.extensions]", &directory)? {
            all.people[place].extension = Some(due.clone());
        }
    }
    Ok(all.conclude(class))
}

fn without_hand_in(student: Student) -> Entry {
    Entry::of(student.label(), student.clone(), Vec::new())
}

impl Enroller<'_> {
    fn add(&mut self, entry: Entry, takes_part: bool) -> usize {
        let group = self.people.len();
        self.people.push(Person { entry, takes_part, group, extension: None, flags: Vec::new() });
        group
    }

    /// A Moodle team's folder has the group's name and number, and the worksheet has its members.
    fn split_team(&self, entry: &mut Entry) -> Vec<Student> {
        let worksheet =
            self.roster.filter(|it| [it.platform, self.platform] == [Some(Platform::Moodle); 2]);
        let members = worksheet.into_iter().flat_map(|roster| {
            let is_in_team =
                |row| roster.sheet.cell(row, "group").replace('_', " ") == entry.student.name;
            roster
                .people
                .iter()
                .filter(move |(row, _)| is_in_team(*row))
                .map(|(_, student)| student.clone())
        });
        let mut members: Vec<_> = members.collect();
        if members.is_empty() {
            return std::mem::take(&mut entry.partners);
        }
        entry.student =
            Student { return_prefix: entry.student.return_prefix.clone(), ..members.remove(0) };
        members
    }

    fn consult_roster(&mut self) -> Result<()> {
        let Some(roster) = self.roster else { return Ok(()) };
        let mut found = HashSet::new();
        for Person { entry, flags, .. } in &mut self.people {
            let Some(place) = roster.find(&entry.id, &entry.student, self.platform) else {
                flags.push("not on the roster".to_owned());
                continue;
            };
            found.insert(place);
            let (row, listed) = &roster.people[place];
            complete(&mut entry.student, listed, self.platform);
            let cell = SUBMITTED
                .iter()
                .map(|heading| roster.sheet.cell(*row, heading))
                .find(|cell| cell.len() > 1);
            let untimed = entry
                .uploads
                .last_mut()
                .filter(|it| it.time.is_none() && self.late.deadline.is_some());
            if let Some((upload, cell)) = untimed.zip(cell) {
                let time = Moment::parse(cell, Edge::Start);
                upload.time = Some(
                    time.map_err(|why| anyhow!("{}, row {}: {why}", roster.sheet.name, row + 1))?,
                );
            }
        }
        ensure!(
            !found.is_empty(),
            "nobody who handed in is on {}: is it this course's?",
            roster.sheet.name
        );
        for (_, (_, listed)) in
            roster.people.iter().enumerate().filter(|(place, _)| !found.contains(place))
        {
            let mut student = Student::default();
            complete(
                &mut student,
                listed,
                self.platform.filter(|&ours| Some(ours) != roster.platform),
            );
            self.add(without_hand_in(student), false);
        }
        self.platform = self.platform.or(roster.platform);
        Ok(())
    }

    /// Without a roster, a name that fits nobody may be someone who handed in nothing.
    fn find(&mut self, label: &str, place: &str, directory: &Directory) -> Result<Option<usize>> {
        let shown = quote(label);
        match &directory.find(label)[..] {
            [only] => return Ok(Some(*only)),
            [] if self.roster.is_some() => {
                bail!("{place}: {shown} has no hand-in and is not on the roster")
            }
            [] => self.warnings.push(format!(
                "{place}: {shown} has no hand-in; --roster lets the grader know them"
            )),
            several => {
                let ids = several.iter().map(|&at| &self.people[at].entry.id);
                bail!("{place}: {shown} could be any of {}", list(ids, 5))
            }
        }
        Ok(None)
    }

    fn join(&mut self, group: &Group, directory: &Directory) -> Result<()> {
        let mut places = Vec::new();
        for (label, place) in group {
            places.extend(self.find(label, place, directory)?);
        }
        let old: Vec<_> = places.iter().map(|&at| self.people[at].group).collect();
        let joined = || (0..self.people.len()).filter(|&at| old.contains(&self.people[at].group));
        if let Some(other) = joined().find(|at| !places.contains(at)) {
            bail!(
                "{}: someone here is already in a group with {}",
                group[0].1,
                quote(&self.people[other].entry.id)
            );
        }
        let takes_part = places.iter().any(|&at| self.people[at].takes_part);
        for &at in &places {
            (self.people[at].group, self.people[at].takes_part) = (old[0], takes_part);
        }
        Ok(())
    }

    fn conclude(mut self, class: &mut Class) -> Enrolment {
        let (people, absent): (Vec<_>, Vec<_>) =
            self.people.into_iter().partition(|it| it.takes_part);
        let parted = people.into_iter().map(|it| (it.entry, (it.group, it.extension, it.flags)));
        let details: Vec<_>;
        (class.entries, details) = parted.unzip();
        class.separate_namesakes();
        // One partner's extension is the whole group's.
        let mut groups: BTreeMap<_, (Vec<_>, Option<_>)> = BTreeMap::new();
        for (entry, (group, extension, _)) in class.entries.iter().zip(&details) {
            let (ids, due) = groups.entry(*group).or_default();
            ids.insert(ids.partition_point(|id| *id < entry.id), entry.id.clone());
            *due = due.take().max(extension.clone());
        }
        let mut members = Vec::new();
        for (entry, (group, _, flags)) in class.entries.iter_mut().zip(details) {
            let (ids, extension) = &groups[&group];
            let group = if ids.len() > 1 { ids.clone() } else { Vec::new() };
            let mut member =
                Member { group, ..choose_attempt(entry, self.late, extension.as_ref()) };
            member.notices.extend(crate::intake::worded(Vec::new(), flags));
            members.push(member);
        }
        members.sort_by(|a, b| a.id.cmp(&b.id));
        class.entries.sort_by(|a, b| a.id.cmp(&b.id));
        if self.late.deadline.is_some() && members.iter().all(|member| member.submitted.is_none()) {
            self.warnings
                .push("no hand-in comes with a time, so the deadline changes no score".to_owned());
        }
        let name = |it: Person| {
            Some(it.entry.student.name).filter(|name| !name.is_empty()).unwrap_or(it.entry.id)
        };
        Enrolment {
            platform: self.platform,
            members,
            strays: class.strays.clone(),
            missing: absent.into_iter().map(name).collect(),
            penalty: self.late.penalty,
            warnings: self.warnings,
        }
    }
}

/// Adds what the roster knows. `issuer` is the platform whose id the student has, and keeps.
fn complete(student: &mut Student, listed: &Student, issuer: Option<Platform>) {
    let Student { name, platform_id, student_id, login, email, .. } = student;
    let fields = [
        (name, &listed.name),
        (student_id, &listed.student_id),
        (login, &listed.login),
        (email, &listed.email),
    ];
    let id = issuer.is_none().then_some((platform_id, &listed.platform_id));
    for (ours, theirs) in fields.into_iter().chain(id).filter(|(_, theirs)| !theirs.is_empty()) {
        ours.clone_from(theirs);
    }
}

/// Keeps the latest attempt or, where late work is not accepted, the latest on time.
fn choose_attempt(
    entry: &mut Entry,
    late: &LateRules,
    extension: Option<&ZonedDateTime>,
) -> Member {
    let due = extension.or(late.deadline.as_ref());
    let days_late = |time: &Option<Moment>| {
        due.zip(time.as_ref()).map_or(0, |(due, time)| late.days_late(due, time))
    };
    let attempts = entry.uploads.len();
    let on_time = entry.uploads.iter().rposition(|upload| days_late(&upload.time) == 0);
    let mut notes = Vec::from_iter(
        extension.map(|due| format!("extension to {}", due.strftime("%Y-%m-%d %H:%M %Z"))),
    );
    match on_time.filter(|&at| late.penalty == Some(Penalty::NotAccepted) && at + 1 < attempts) {
        Some(at) => {
            entry.uploads.truncate(at + 1);
            let ignored = count(attempts - at - 1, "late attempt");
            notes.push(format!("graded the last attempt that was on time, and not {ignored}"));
        }
        None if attempts > 1 => notes.push(format!("graded the latest of {attempts} attempts")),
        None => {}
    }
    let upload = entry.uploads.last();
    Member {
        id: entry.id.clone(),
        student: entry.student.clone(),
        submitted: upload.and_then(|upload| Some(upload.time.as_ref()?.to_string())),
        flagged_late: upload.is_some_and(|upload| upload.flagged_late),
        days_late: upload.map_or(0, |upload| days_late(&upload.time)),
        notices: crate::intake::worded(notes, Vec::new()),
        ..Member::default()
    }
}
