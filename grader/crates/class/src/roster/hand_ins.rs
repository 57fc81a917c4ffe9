//! What students did on a course's server: the attempts that they handed in, and their partners.
//!
//! No batch copies these into its class. They are joined to it whenever it is read, so every command
//! sees an attempt as soon as its receipt is on the disk.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use anyhow::Result;
use jiff::{Timestamp, ZonedDateTime};
use serde::{Deserialize, Serialize};

use super::lateness::Deadline;
use super::{Attempt, Enrolment, Lateness, Member, OnServer, ReceiptNames, TimeSource};
use crate::marks::log::unique_id;
use crate::store::{Facts, Kind};
use engine::date::{Moment, zone};
use model::{EnrolmentNotice, LatePolicy, LateRules, Notice};

/// One thing that happened. Students are named by their ids in the class. Stores hold these names.
#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum HandIn {
    Receipt(Box<Receipt>),
    Invited {
        from: String,
        to: String,
    },
    /// An invitation was declined, or taken back.
    Uninvited {
        from: String,
        to: String,
    },
    /// These students leave any other partners, and work together. One alone has no partner.
    Grouped {
        members: Vec<String>,
        by: String,
    },
}

/// That the server received an attempt.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Receipt {
    pub student: String,
    pub names: ReceiptNames,
    /// The key of its [`super::StoredWork`].
    pub work: String,
    /// That of the files as they were sent. Unpacking drops some, and there is no download to go back to.
    pub sent: String,
    /// As [`Attempt::archive`].
    pub archive: Option<String>,
    /// Their group at that time, which [`HandIns`] knows.
    #[serde(skip)]
    pub partners: Vec<String>,
    /// When its last byte came, in microseconds since 1970.
    pub received: u64,
    /// The time by which it is judged, in seconds since 1970. Only the staff can give an earlier one.
    pub time: i64,
    /// The member of staff who handed it in for the student.
    pub staff: Option<String>,
    /// Whether the student had been shown their grade.
    pub is_after_release: bool,
    /// The size of its files.
    pub bytes: u64,
    /// The id of the request, which is sent again if its answer is lost.
    pub request: String,
}

/// What it takes to tell how late a time is. A run holds it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Calendar {
    /// Like the next two, in seconds.
    deadline: i64,
    grace: u64,
    cut_off: Option<i64>,
    zone: String,
}

/// Every [`HandIn`] of one assignment, under the ids that its students have now.
#[derive(Clone, Default)]
pub struct HandIns {
    /// The number of the last fact that it has read, and of the last that changed a group.
    pub last_fact: i64,
    pub last_grouping: i64,
    /// The id that each former one has become.
    ids: HashMap<String, String>,
    /// By student, each with the number of its fact.
    receipts: HashMap<String, Vec<(i64, Receipt)>>,
    groups: HashMap<String, Vec<String>>,
    /// Everyone with whom each student has ever been in a group.
    once_with: HashMap<String, BTreeSet<String>>,
    /// Who invites whom.
    pub invitations: BTreeSet<(String, String)>,
    /// `None` outside a course.
    rules: Option<LateRules>,
}

impl HandIn {
    /// Adds it to the store.
    pub fn save(&self, facts: &Facts) -> Result<()> {
        facts.add(Kind::HandIn, &unique_id()?, self)
    }
}

impl Receipt {
    /// It is not timed yet. Its time is in UTC, so that its id stays if the course's zone changes.
    pub fn attempt(&self) -> Attempt {
        let time = Timestamp::from_second(self.time).unwrap_or_default().to_string();
        Attempt {
            work: self.work.clone(),
            time: Some(time.clone()),
            time_source: TimeSource::Download,
            serial: Some(self.received),
            seen: time,
            archive: self.archive.clone(),
            on_server: Some(OnServer {
                student: self.student.clone(),
                names: self.names.clone(),
                partners: self.partners.clone(),
                is_after_release: self.is_after_release,
            }),
            ..Attempt::default()
        }
    }
}

impl Calendar {
    /// `None` if the rules have no deadline.
    pub fn of(rules: &LateRules) -> Option<Calendar> {
        let deadline = rules.deadline.as_ref()?;
        let offset = || deadline.strftime("%:z").to_string();
        Some(Calendar {
            deadline: deadline.timestamp().as_second(),
            grace: rules.grace.as_secs(),
            cut_off: rules.cut_off.as_ref().map(|time| time.timestamp().as_second()),
            zone: deadline.time_zone().iana_name().map_or_else(offset, String::from),
        })
    }

    fn rules(&self, policy: &LatePolicy) -> Result<LateRules> {
        let zone = zone(&self.zone).map_err(anyhow::Error::msg)?;
        let time = |time| Timestamp::from_second(time).map(|it| it.to_zoned_datetime(zone.clone()));
        Ok(LateRules {
            deadline: Some(time(self.deadline)?),
            grace: Duration::from_secs(self.grace),
            cut_off: self.cut_off.map(time).transpose()?,
            policy: policy.clone(),
            ..LateRules::default()
        })
    }
}

impl HandIns {
    /// For the class that a batch read as `listed`. It has read nothing yet.
    pub fn new(listed: &Enrolment, calendar: Option<&Calendar>) -> Result<HandIns> {
        let former = listed.members.iter().flat_map(|member| {
            member.former_ids.iter().map(|former| (former.clone(), member.id.clone()))
        });
        let rules = calendar.map(|calendar| calendar.rules(&listed.late)).transpose()?;
        Ok(HandIns { ids: former.collect(), rules, ..HandIns::default() })
    }

    /// Takes in those that the store has gained.
    pub fn update(&mut self, facts: &Facts) -> Result<()> {
        self.update_to(facts, i64::MAX)
    }

    /// The same, up to the fact with the number `last`.
    pub fn update_to(&mut self, facts: &Facts, last: i64) -> Result<()> {
        let rows = facts.since(Kind::HandIn, self.last_fact)?;
        for row in rows.into_iter().take_while(|row| row.number <= last) {
            match row.parse()? {
                HandIn::Receipt(receipt) => {
                    let student = self.id(&receipt.student);
                    let partners = self.groups.get(&student).cloned().unwrap_or_default();
                    let receipt = Receipt { student: student.clone(), partners, ..*receipt };
                    self.receipts.entry(student).or_default().push((row.number, receipt));
                }
                HandIn::Invited { from, to } => {
                    self.invitations.insert((self.id(&from), self.id(&to)));
                }
                HandIn::Uninvited { from, to } => {
                    self.invitations.remove(&(self.id(&from), self.id(&to)));
                }
                HandIn::Grouped { members, .. } => {
                    self.form_group(members.iter().map(|id| self.id(id)).collect());
                    self.last_grouping = row.number;
                }
            }
            self.last_fact = row.number;
        }
        Ok(())
    }

    /// The id that a student has now.
    pub fn id(&self, id: &str) -> String {
        self.ids.get(id).map_or(id, String::as_str).to_owned()
    }

    fn form_group(&mut self, members: BTreeSet<String>) {
        let earlier = members.iter().filter_map(|id| self.groups.get(id)).flatten();
        for partner in Vec::from_iter(earlier.cloned()) {
            self.groups.entry(partner).or_default().retain(|id| !members.contains(id));
        }
        for id in &members {
            self.groups.insert(id.clone(), members.iter().cloned().collect());
            self.once_with.entry(id.clone()).or_default().extend(members.iter().cloned());
        }
        // An invitation was to the group as it was then.
        self.invitations.retain(|(from, to)| !members.contains(from) && !members.contains(to));
    }

    /// Whether anyone has handed in.
    pub fn has_receipts(&self) -> bool {
        !self.receipts.is_empty()
    }

    /// What these students have handed in, in the order in which it was saved.
    pub fn receipts_of<'a>(&self, ids: impl IntoIterator<Item = &'a String>) -> Vec<&Receipt> {
        let all = ids.into_iter().filter_map(|id| self.receipts.get(id)).flatten();
        let mut all = Vec::from_iter(all);
        all.sort_by_key(|(number, _)| number);
        all.into_iter().map(|(_, receipt)| receipt).collect()
    }

    /// The class that was `listed`, with every attempt and group from the server.
    pub fn join(&self, listed: &Enrolment) -> Enrolment {
        let mut joined = listed.clone();
        for member in listed.members.iter().filter(|_| self.last_fact > 0) {
            if self.partners_of(listed, member)[0].id == member.id {
                for member in self.group_of(listed, member) {
                    let place = listed.place_of(&member.id).expect("it is from that class");
                    joined.members[place] = member;
                }
            }
        }
        joined
    }

    /// [`HandIns::join`] for one group, in the order of its ids.
    ///
    /// Partners share one list of attempts. The first of them to hand in holds it.
    pub fn group_of(&self, listed: &Enrolment, member: &Member) -> Vec<Member> {
        let mut group = Vec::from_iter(self.partners_of(listed, member).into_iter().cloned());
        let ids = Vec::from_iter(group.iter().map(|member| member.id.clone()));
        let receipts = self.receipts_of(&ids);
        let has_work = !receipts.is_empty() || group.iter().any(|member| member.is_in_download);
        // One partner's extension is the whole group's.
        let due = group.iter().filter_map(|member| member.due).max();
        let own_deadline = due.and_then(|due| self.on_calendar(due));
        let deadline =
            self.rules.as_ref().map(|rules| Deadline { rules, extension: own_deadline.as_ref() });
        for member in &mut group {
            let is_extended = member.due != due;
            let downloaded = member.attempts.len();
            if receipts.first().is_some_and(|first| first.student == member.id) {
                member.attempts.extend(receipts.iter().map(|receipt| {
                    let partners = [&receipt.partners[..], &member.group].concat();
                    Receipt { partners, ..Receipt::clone(receipt) }.attempt()
                }));
            }
            if let Some(deadline) = &deadline {
                for attempt in &mut member.attempts[if is_extended { 0 } else { downloaded }..] {
                    attempt.timing = deadline.timing(attempt);
                }
                if is_extended {
                    member.notices.retain(|notice| {
                        !matches!(notice, Notice::Enrolment(EnrolmentNotice::Extension { .. }))
                    });
                    member.notices.extend(deadline.extension_notice().map(Notice::from));
                }
            }
            if member.attempts.len() > downloaded {
                self.sort(&mut member.attempts);
            }
            let former_partners = self.once_with.get(&member.id).into_iter().flatten();
            member.has_lost_partner |= !self.receipts_of(former_partners).is_empty();
            member.has_lost_partner &= !has_work;
            (member.is_in_download, member.due) = (has_work, due);
            member.group = if ids.len() > 1 { ids.clone() } else { Vec::new() };
        }
        group
    }

    /// A group from the staff's table, or from a platform, comes before one from the server.
    fn partners_of<'a>(&self, listed: &'a Enrolment, member: &'a Member) -> Vec<&'a Member> {
        let chosen = self.groups.get(&member.id).filter(|_| member.group.is_empty());
        let Some(ids) = chosen else { return listed.group_of(member) };
        ids.iter().filter_map(|id| listed.member(id)).filter(|it| it.group.is_empty()).collect()
    }

    /// Those from a download that has no times stay first.
    fn sort(&self, attempts: &mut [Attempt]) {
        let Some(deadline) = self.deadline() else { return };
        attempts.sort_by_cached_key(|attempt| {
            let time = attempt.moment().and_then(|time| time.pinned(deadline.time_zone()));
            (time.map(|time| time.timestamp()), attempt.serial)
        });
    }

    /// The class's deadline. `None` outside a course.
    pub fn deadline(&self) -> Option<&ZonedDateTime> {
        self.rules.as_ref()?.deadline.as_ref()
    }

    fn on_calendar(&self, time: i64) -> Option<ZonedDateTime> {
        let zone = self.deadline()?.time_zone().clone();
        Some(Timestamp::from_second(time).ok()?.to_zoned_datetime(zone))
    }

    /// How late work would be that `member`, as [`HandIns::group_of`] gives them, hands in at `time`.
    pub fn lateness(&self, member: &Member, time: Timestamp) -> Lateness {
        let Some((rules, time)) = self.rules.as_ref().zip(self.on_calendar(time.as_second()))
        else {
            return Lateness::default();
        };
        let moment = Moment { clock: time.datetime(), zone: Some(time.offset().to_time_zone()) };
        let own = member.due.and_then(|due| self.on_calendar(due));
        Deadline { rules, extension: own.as_ref() }.lateness(&moment)
    }
}
