//! One assignment's column of the gradebook, and the copy of it that makes the gradebook quick.

use std::collections::HashMap;

use anyhow::Result;
use jiff::Timestamp;

use super::absent::Absences;
use super::{Reading, Term, misplaced};
use crate::course::{COURSE_FILE, Column, Earned, Entry, Gradebook, Link};
use crate::holds::Doubt;
use crate::marks;
use crate::report::RESULTS;
use crate::report::view::StudentView;
use crate::roster::{Enrolment, Member};
use crate::score::SlipBalances;
use crate::store::Kind;
use crate::workflow::batch::{
    GradedClass, PUT_BACK, RUN_AGAIN, Refreshed, Upkeep, read_slip_balances, refresh_class,
};
use engine::files::{read_json, write_derived};
use model::text::quote;
use model::{Extension, HoldKind, SubmissionResult, fingerprint};

/// The file in an assignment's folder that holds its column, with a hash of what that came from.
const CACHE: &str = ".column.json";
/// A server has its own, since it writes no reports.
const SERVERS_CACHE: &str = ".column-served.json";

impl Term {
    /// The column as it is now. `earlier` has the assignments before this one.
    pub(super) fn column(&self, at: usize, earlier: &Gradebook) -> Result<Column> {
        let name = if self.upkeep == Upkeep::Whole { CACHE } else { SERVERS_CACHE };
        let path = self.stores[at].folder.join(name);
        let key = self.cache_key(at)?;
        if let Ok((cached, column)) = read_json::<(String, Column)>(&path)
            && key.as_ref() == Some(&cached)
            && self.has_same_slip_days(&column, earlier)
            && column.read_early == self.read_early(at, &column)?
            && column.cut_off == self.cut_off(at, &column)?
        {
            return Ok(column);
        }
        let (_, column) = self.refreshed(at, Some(earlier))?;
        if key.is_some() && key == self.cache_key(at)? && !column.is_unfinished {
            // Without it, the next gradebook is only slower.
            let _ = write_derived(&path, serde_json::to_vec(&(key, &column))?);
        }
        Ok(column)
    }

    fn cache_key(&self, at: usize) -> Result<Option<String>> {
        use Kind::*;
        let store = &self.stores[at];
        let kinds = [Start, Run, HandIn, Record, Action, Sheets, SlipDays];
        let numbers: Vec<_> =
            store.read(|facts| kinds.iter().map(|&kind| facts.last_number(kind)).collect())?;
        let graded_with = super::Reading::last(store)?.map(|it| (it.terms, it.batch));
        let ids = Vec::from_iter(self.course.people.iter().map(|person| &person.id));
        let has_reports = store.folder.join(RESULTS).exists();
        let inputs = self.stamp(at)?.zip(marks::hash_of_sheets(&store.folder));
        let lookalikes = Vec::from_iter(self.lookalikes[at].iter().map(|it| it.1.scope()));
        let rest = (numbers, graded_with, ids, has_reports, lookalikes, self.has_broken_files);
        Ok(inputs.map(|inputs| fingerprint(&(inputs, rest))))
    }

    fn has_same_slip_days(&self, column: &Column, earlier: &Gradebook) -> bool {
        self.course.people.iter().zip(&earlier.rows).all(|(person, row)| {
            let balance = column.entries.get(&person.id).and_then(|entry| entry.balance);
            balance.is_none_or(|balance| balance == row.slip_days_left)
        })
    }

    /// Stores what each student who may be late has left after the `earlier` assignments.
    pub(super) fn save_slip_days(
        &self,
        at: usize,
        class: &Enrolment,
        earlier: &Gradebook,
    ) -> Result<()> {
        let links = self.course.links(class);
        let mut balances = SlipBalances::new();
        for (person, row) in self.course.people.iter().zip(&earlier.rows) {
            if let Some(Link::One(member)) = links.get(&person.row)
                && most_late(class, member) > 0
            {
                balances.insert(member.id.clone(), row.slip_days_left);
            }
        }
        let store = &self.stores[at];
        if balances != store.read(read_slip_balances)? {
            store.write(|facts| facts.add(Kind::SlipDays, "", &balances))?;
        }
        Ok(())
    }

    /// The assignment's grades and its column. Without `earlier`, it keeps the slip days it has.
    pub(super) fn refreshed(
        &self,
        at: usize,
        earlier: Option<&Gradebook>,
    ) -> Result<(Refreshed, Column)> {
        self.make_folder(at)?;
        let mut class = GradedClass::read(self.catalog, self.stores[at].clone())?;
        if let Some(earlier) = earlier {
            self.save_slip_days(at, class.enrolment(), earlier)?;
            class = class.newer()?.unwrap_or(class);
        }
        let mut grades = refresh_class(class, self.upkeep)?;
        let absences = Absences::new(&self.course, &grades)?;
        let mut doubts = absences.doubts.clone();
        doubts.extend(self.changed_keys(at)?);
        doubts.extend(only_skipped_parts(&grades));
        doubts.extend(self.doubts_about_everyone(at, &grades.class));
        grades.add_doubts(doubts)?;
        let mut column = self.column_of(at, &grades, &absences)?;
        let read_early = self.read_early(at, &column)?;
        let cut_off = self.cut_off(at, &column)?;
        if !read_early.is_empty() || !cut_off.is_empty() {
            let drafts = read_early.iter().map(|id| may_be_a_draft(&column.entries[id]));
            let outages =
                cut_off.iter().map(|(id, from)| self.outage_doubt(at, &column.entries[id], *from));
            grades.add_doubts(drafts.chain(outages).collect())?;
            column = Column { read_early, cut_off, ..self.column_of(at, &grades, &absences)? };
        }
        let is_excused = |id, it: &Entry| it.is_excused || self.assignment(at).excused.contains(id);
        let excused = column.entries.iter().filter(|(id, entry)| is_excused(*id, entry));
        grades.excused = excused.map(|(_, entry)| entry.member.clone()).collect();
        grades.excused.extend(self.staff_in(grades.class.enrolment()));
        let members = column.entries.iter().map(|(id, entry)| (id.clone(), entry.member.clone()));
        grades.ids_in_class = members.filter(|(_, member)| !member.is_empty()).collect();
        grades.column = Some(self.assignment(at).keys.column().to_owned());
        grades.is_unreleased = !self.is_released(at)?;
        grades.with_time_left = self.with_time_left(at, &column)?;
        Ok((grades, column))
    }

    /// See [`Column::read_early`].
    fn read_early(&self, at: usize, column: &Column) -> Result<Vec<String>> {
        let Some(reading) = Reading::last(&self.stores[at])? else { return Ok(Vec::new()) };
        let (unseen, class_due) =
            (reading.time()..Timestamp::now().as_second(), &self.assignment(at).due);
        let early = column.entries.iter().filter(|(_, entry)| {
            let due = entry.due.unwrap_or(class_due.timestamp().as_second());
            entry.earned.is_some() && unseen.contains(&due)
        });
        Ok(early.map(|(id, _)| id.clone()).collect())
    }

    /// The ids of the members who are on the roster, and are no students.
    fn staff_in(&self, class: &Enrolment) -> Vec<String> {
        let mut links = self.course.links(class);
        for person in &self.course.people {
            links.remove(&person.row);
        }
        links.values().filter_map(|link| Some(link.one()?.id.clone())).collect()
    }

    fn changed_keys(&self, at: usize) -> Result<Option<Doubt>> {
        let (assignment, store) = (self.assignment(at), &self.stores[at]);
        if Reading::last(store)?.map_or(Ok(false), |it| it.is_of(assignment, store))? {
            return Ok(None);
        }
        let can_be_read = assignment.canvas_address().is_some() || self.source(at)?.is_some();
        let advice = if can_be_read { RUN_AGAIN } else { PUT_BACK };
        let message = format!("it was not graded with what {COURSE_FILE} says now: {advice}");
        let doubt = Doubt::new(HoldKind::Outdated, message).about(&assignment.terms);
        Ok(Some(if can_be_read { doubt.firm() } else { doubt }))
    }

    /// These hold a 0 for missing work too.
    fn doubts_about_everyone(&self, at: usize, graded: &GradedClass) -> Vec<Doubt> {
        let broken = self.has_broken_files.then(|| {
            let message = format!(
                "a change to {COURSE_FILE} or the roster has not taken effect: the course's first page says why"
            );
            Doubt::new(HoldKind::Outdated, message).firm()
        });
        let present = graded.enrolment().members.iter().filter(|member| !member.has_left);
        let everyone = Vec::from_iter(present.map(|member| member.id.clone()));
        let doubts = self.marks_left_behind(at).chain(broken).chain(misplaced::doubts(graded));
        doubts.map(|doubt| doubt.of(&everyone).shared()).collect()
    }

    /// A rename that was not followed would give final grades without the old name's marks.
    fn marks_left_behind(&self, at: usize) -> impl Iterator<Item = Doubt> {
        let marked = self.lookalikes[at].iter().filter(|(_, store)| {
            let ledger = GradedClass::read(self.catalog, store.clone()).and_then(|it| it.ledger());
            ledger.is_ok_and(|ledger| ledger.board.values().next().is_some())
                || store.read(|facts| facts.last_number(Kind::HandIn)).is_ok_and(|last| last > 0)
        });
        marked.map(|(name, store)| {
            let name = quote(name);
            let message = format!(
                "the removed assignment {name} has marks or work, and may be this one. If it is, add `was = \
                 {name}`. If not, accept the grades"
            );
            Doubt::new(HoldKind::Marks, message).about(&store.scope())
        })
    }

    fn column_of(&self, at: usize, grades: &Refreshed, absences: &Absences) -> Result<Column> {
        let (class, results) = (&grades.class, &grades.scores.results);
        let (assignment, enrolment) = (self.assignment(at), class.enrolment());
        let links = self.course.links(enrolment);
        let balances = class.store.read(read_slip_balances)?;
        let mut holds_of: HashMap<_, Vec<_>> = HashMap::new();
        for question in &grades.scores.questions {
            for id in question.doubts.iter().flat_map(|doubt| &doubt.students) {
                holds_of.entry(id).or_default().push(&question.hold);
            }
        }
        let unclaimed = Absences::holds_on_unclaimed_work(results, &links);
        let late = class.suite().map_or(&assignment.rules, |suite| &suite.late);
        let mut column = Column {
            max_score: results.max_score(),
            suite: results.suite.clone(),
            grace: late.grace.as_secs() as i64,
            holds: results.holds.clone(),
            has_hidden_hand_ins: class.rubric().has_hidden_checks()
                && enrolment
                    .members
                    .iter()
                    .flat_map(|it| &it.attempts)
                    .any(|it| it.on_server.is_some()),
            download: enrolment.download,
            is_unfinished: !grades.scores.ungraded.is_empty(),
            ..Column::default()
        };
        for person in &self.course.people {
            let mut entry = absences.entry(person);
            let member = match links.get(&person.row) {
                Some(Link::One(member)) => member,
                Some(Link::Unclear) => {
                    entry.hold("the roster does not show which work is theirs".to_owned(), true);
                    column.entries.insert(person.id.clone(), entry);
                    continue;
                }
                // They have joined, or the roster has another id for them now.
                None if unclaimed.is_empty() => continue,
                None => {
                    unclaimed.iter().for_each(|message| entry.hold(message.clone(), true));
                    column.entries.insert(person.id.clone(), entry);
                    continue;
                }
            };
            entry.earned = results.submission(&member.id).map(earned).transpose()?;
            for hold in holds_of.get(&member.id).into_iter().flatten() {
                let may_have_more = matches!(hold.kind, HoldKind::Outdated | HoldKind::Roster);
                entry.hold(hold.message.clone(), may_have_more || entry.earned.is_none());
            }
            if entry.earned.is_none() {
                unclaimed.iter().for_each(|message| entry.hold(message.clone(), true));
            }
            let extension = grades.ledger.board.marks_of(&member.group_ids()[0]).extension;
            entry.due = assignment.extended(member.due.max(entry.due), extension);
            entry.member.clone_from(&member.id);
            entry.most_late = most_late(enrolment, member);
            entry.balance = balances.get(&member.id).copied();
            column.entries.insert(person.id.clone(), entry);
        }
        column.has_work = column.entries.values().any(|it| it.earned.is_some() || it.may_have_more);
        // The course has one id for a student, whatever their folder is called in each download.
        let ids =
            HashMap::<_, _>::from_iter(column.entries.iter().map(|(id, it)| (&it.member, id)));
        for hold in &mut column.holds {
            let id = ids.get(&hold.id).filter(|id| enrolment.member(id).is_none());
            hold.id = id.map_or(hold.id.clone(), |id| id.to_string());
        }
        Ok(column)
    }
}

/// The most days that any attempt of the member's group may be late.
fn most_late(class: &Enrolment, member: &Member) -> u32 {
    let attempts = class.group_of(member).into_iter().flat_map(|member| &member.attempts);
    attempts.map(|it| it.timing.most.days(Extension::default())).max().unwrap_or(0)
}

fn earned(result: &SubmissionResult) -> Result<Earned> {
    Ok(Earned {
        score: result.score,
        pending: result.pending,
        slip_days: result.slip_days,
        late: result.late_penalty.clone(),
        version: result.version.clone(),
        partners: result.partners.clone(),
        return_prefix: result.student.return_prefix.clone(),
        page: fingerprint(&serde_json::to_string(&*StudentView::new(result))?),
    })
}

fn may_be_a_draft(entry: &Entry) -> Doubt {
    let message = "the submissions were read before the deadline, so there may be a later attempt. \
                   Download them again and run `grader course grade`, or accept the grade";
    let doubt = Doubt::new(HoldKind::Outdated, message).about(&(&entry.member, entry.due));
    doubt.of(std::slice::from_ref(&entry.member))
}

/// A gradebook has one scale, on which work that is out of nothing would count as 0.
fn only_skipped_parts(grades: &Refreshed) -> Vec<Doubt> {
    let results = &grades.scores.results;
    let message = "every part was skipped for this work. Override the parts, or accept 0";
    let skipped = results.submissions.iter().filter(|it| it.max_score == 0.0 && it.score == 0.0);
    let doubt = |it: &SubmissionResult| {
        let doubt = Doubt::new(HoldKind::Files, message).about(&(&it.id, &it.version));
        doubt.of(std::slice::from_ref(&it.id))
    };
    skipped.filter(|_| results.max_score() > 0.0).map(doubt).collect()
}
