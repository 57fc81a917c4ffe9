//! From a graded class and its marks to results and holds. It runs no code, and writes nothing.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;
use rayon::prelude::*;
use similar::TextDiff;

use super::{GradedClass, PUT_BACK, RUN_AGAIN};
use crate::holds::{self, Doubt, Question};
use crate::marks::{Board, Ledger};
use crate::results::Absentee;
use crate::roster::{Member, StoredWork};
use crate::score::{GroupGrade, Subject, record_key};
use crate::{RESULTS_FORMAT, Results};
use model::text::list;
use model::{
    AnnotatedFile, HoldKind, LineComment, Patch, PatchResult, Record, ScoreNotice,
    SubmissionResult, fingerprint,
};

/// Words in advice for a batch, and those that take their place in a course.
const IN_A_COURSE: [(&str, &str); 4] = [
    (
        "not on the roster. Correct the roster or the submission's name, or accept the grade",
        "not on the roster. Correct the roster or the submission's name, or accept that nobody gets \
         this grade",
    ),
    ("Give `grader batch` a --roster with", "Give the assignment a `times` table with"),
    ("`grader batch", "`grader course grade"),
    ("the last batch", "the last `grader course grade`"),
];

/// One group's results, which have no holds yet, and the doubts that nobody has accepted.
pub type GroupScores = GroupGrade<SubmissionResult>;

/// A class's grades.
pub struct ClassScores {
    pub results: Results,
    pub questions: Vec<Question>,
    /// What each student who gets no grade would have, for their row in the sheet of marks.
    pub absent: Vec<SubmissionResult>,
    /// The key of the work that counts for each student who has some, by id.
    pub works: BTreeMap<String, String>,
    /// The ids of those whose code counts.
    pub authors: HashSet<String>,
    pub ungraded: Vec<Subject>,
}

impl GroupScores {
    /// The id of the member whose code counts, or else that of the first.
    pub fn author(&self) -> &String {
        self.graded.as_ref().map_or(&self.results[0].id, |graded| &graded.student)
    }
}

impl GradedClass {
    /// The first member of each group that this folder grades.
    pub fn leaders(&self) -> Vec<&Member> {
        let mut members = self.enrolment().share(self.run.shard);
        members.retain(|member| {
            let group = self.enrolment().group_of(member);
            group[0].id == member.id && group.iter().any(|member| !member.has_left)
        });
        members
    }

    /// The work that `counted` names for a student. `None` if they have none.
    pub fn counted_work(&self, counted: &BTreeMap<String, usize>, id: &str) -> Option<&StoredWork> {
        self.works().get(&self.enrolment().member(id)?.attempts[*counted.get(id)?].work)
    }

    /// The grades of the group that `member` is in.
    pub fn score_group(&self, member: &Member, board: &Board) -> Result<GroupScores> {
        let ids = member.group_ids();
        let marks = board.marks(ids);
        let GroupGrade { results: grades, is_due, graded, counted, versions, mut doubts, ungraded } =
            self.scorer().group(member, &marks);
        doubts.extend(board.problems_of(&member.id).iter().map(|it| board.doubt(it).of(ids)));
        let with_work = Vec::from_iter(counted.keys());
        doubts.extend(board.context_doubts(&member.id, &with_work).into_iter().filter(|_| is_due));
        let doubts = self.unaccepted(doubts, board, ids);
        let mut results = Vec::new();
        for mut grade in grades {
            let id = grade.result.id.clone();
            if doubts.iter().any(|it| it.kind == HoldKind::Resubmitted && it.holds(&id)) {
                grade.notices.push(ScoreNotice::Resubmitted.into());
            }
            let mut result = grade.into_result();
            result.annotated =
                self.annotated_files(&counted, &marks.students[&id].line_comments)?;
            if let Some(Subject { work, patch: Some(patch), .. }) = &graded {
                result.patch = Some(self.describe_patch(&self.works()[work], patch)?);
            }
            results.push(result);
        }
        Ok(GroupScores { results, is_due, graded, counted, versions, doubts, ungraded })
    }

    /// Everyone's grades. `doubts` are any that come from outside the store.
    pub fn score(&self, ledger: &Ledger, mut doubts: Vec<Doubt>) -> Result<ClassScores> {
        doubts.extend(ledger.doubts());
        self.score_with(&ledger.board, doubts)
    }

    /// [`GradedClass::score`], without the doubts about the sheets.
    pub fn score_with(&self, board: &Board, mut class_doubts: Vec<Doubt>) -> Result<ClassScores> {
        let groups = self.leaders().into_par_iter().map(|leader| self.score_group(leader, board));
        let mut scores = ClassScores {
            results: self.empty_results(),
            questions: Vec::new(),
            absent: Vec::new(),
            works: BTreeMap::new(),
            authors: HashSet::new(),
            ungraded: Vec::new(),
        };
        let mut doubts = Vec::new();
        let mut records = BTreeMap::new();
        for group in groups.collect::<Result<Vec<_>>>()? {
            let record = group.graded.as_ref().and_then(|it| self.records.get(&it.key()));
            for result in group.results {
                let member = self.member(&result.id)?;
                if member.has_left {
                    continue;
                }
                let work = group.counted.get(&member.id).map(|&place| &member.attempts[place].work);
                scores.works.extend(work.map(|work| (member.id.clone(), work.clone())));
                records.extend(record.map(|record| (member.id.as_str(), record)));
                if group.is_due {
                    scores.results.submissions.push(result)
                } else {
                    scores.absent.push(result)
                }
            }
            scores.authors.extend(group.graded.map(|code| code.student));
            doubts.extend(group.doubts);
            scores.ungraded.extend(group.ungraded);
        }
        let programs =
            records.iter().map(|(id, record)| (*id, record.code_hash.as_str())).collect();
        let results = &mut scores.results;
        results.submissions.sort_by(|a, b| a.id.cmp(&b.id));
        skip_what_every_program_skips(&mut results.submissions, &programs);
        let absent = scores.absent.iter().filter(|it| !self.run.left_out.contains(&it.id));
        for id in absent.map(|it| &it.id).chain(&results.dropped) {
            let member @ Member { student, has_left, .. } = self.member(id)?;
            results.missing.extend((!has_left).then(|| member.name().to_owned()));
            let (id, student) = (id.clone(), student.clone());
            results.absentees.push(Absentee { id, student, has_left: *has_left });
        }

        class_doubts.extend(board.class_problems().iter().map(|problem| board.doubt(problem)));
        class_doubts.extend(holds::compare::skipped_parts(results));
        class_doubts.extend(holds::compare::suspect_cases(results, &programs, self.run.is_proven));
        class_doubts.extend(holds::compare::uncaught_examples(results, &records));
        class_doubts.extend(holds::notices::of_ungraded(self.enrolment()));
        class_doubts.extend(self.left_out_doubt());
        let everyone = Vec::from_iter(results.submissions.iter().map(|it| it.id.clone()));
        doubts.extend(self.unaccepted(class_doubts, board, &everyone));
        scores.questions = holds::questions(self.for_those_present(doubts), everyone.len());
        attach_holds(results, &scores.questions);
        Ok(scores)
    }

    /// Each doubt, with only the students for whom it is still open. `everyone` is whom it may hold.
    fn unaccepted(&self, doubts: Vec<Doubt>, board: &Board, everyone: &[String]) -> Vec<Doubt> {
        let mut open = Vec::new();
        for mut doubt in doubts {
            if doubt.students.is_empty() {
                doubt = doubt.of(everyone).shared();
            }
            if let Some(key) = &doubt.key {
                doubt
                    .students
                    .retain(|id| !board.is_accepted(key) && !board.is_accepted(&key_for(key, id)));
            }
            doubt.message = self.in_own_words(doubt.message);
            open.extend((!doubt.students.is_empty()).then_some(doubt));
        }
        open
    }

    /// Advice is written for a batch. A course has another command, and keys in place of flags.
    pub fn in_own_words(&self, advice: String) -> String {
        if !self.settings.is_in_course() {
            return advice;
        }
        let is_gone = advice.contains(RUN_AGAIN) && !self.settings.class.is_there();
        let words = is_gone.then_some((RUN_AGAIN, PUT_BACK)).into_iter().chain(IN_A_COURSE);
        words.fold(advice, |advice, (batch, course)| advice.replace(batch, course))
    }

    fn empty_results(&self) -> Results {
        let enrolment = self.enrolment();
        let gone = enrolment.members.iter().filter(|member| member.has_left);
        let dropped = gone.filter(|member| enrolment.has_roster || !member.attempts.is_empty());
        Results {
            format: RESULTS_FORMAT,
            assignment: self.settings.assignment.clone(),
            suite: self.run.suite_hash.clone(),
            sandbox: self.run.sandbox.clone(),
            platform: enrolment.platform,
            shard: self.run.shard.map(|shard| shard.to_string()),
            strays: enrolment.strays.clone(),
            dropped: dropped.map(|member| member.id.clone()).collect(),
            ..Results::default()
        }
    }

    fn left_out_doubt(&self) -> Option<Doubt> {
        let left_out = &self.run.left_out;
        let message = format!(
            "--only left out {}, who may not be graded with this suite: run `grader batch` again \
             without --only",
            list(left_out, 3)
        );
        let groups = left_out.iter().filter_map(|id| self.enrolment().member(id));
        let held: Vec<_> = groups.flat_map(|member| member.group_ids().to_vec()).collect();
        (!held.is_empty())
            .then(|| Doubt::new(HoldKind::Outdated, message).of(&held).shared().firm())
    }

    /// Leaves out those who get no grade. If no work at all has a time, that is one question.
    fn for_those_present(&self, mut doubts: Vec<Doubt>) -> Vec<Doubt> {
        let enrolment = self.enrolment();
        let mut attempts = enrolment.members.iter().flat_map(|member| &member.attempts);
        let has_times =
            attempts.any(|attempt| attempt.time.is_some() || attempt.late_label.is_some());
        for doubt in &mut doubts {
            doubt.students.retain(|id| enrolment.member(id).is_none_or(|member| !member.has_left));
            doubt.is_shared |= doubt.kind == HoldKind::TimeUnknown && !has_times;
        }
        doubts.retain(|doubt| !doubt.students.is_empty());
        doubts
    }

    /// Each file that one of the comments is on, with them at their lines in the work that counts.
    fn annotated_files(
        &self,
        counted: &BTreeMap<String, usize>,
        comments: &[LineComment],
    ) -> Result<Vec<AnnotatedFile>> {
        let mut by_file: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for comment in comments {
            by_file
                .entry((&comment.anchor.file, &comment.anchor.student))
                .or_default()
                .push(comment);
        }
        let mut files = Vec::new();
        for ((path, student), own) in by_file {
            let file = self.file(self.counted_work(counted, student), path)?;
            let mut comments: Vec<_> =
                own.iter().map(|it| file.place(&it.anchor, &it.text)).collect();
            comments.sort_by_key(|comment| comment.line);
            files.push(AnnotatedFile { path: path.clone(), text: file.text, comments });
        }
        Ok(files)
    }

    fn describe_patch(&self, work: &StoredWork, patch: &Patch) -> Result<PatchResult> {
        let mut diff = String::new();
        for (path, text) in &patch.files {
            let original = self.file(Some(work), path)?.text;
            let lines = TextDiff::from_lines(&original, text);
            diff += &lines.unified_diff().context_radius(1).header(path, path).to_string();
        }
        Ok(PatchResult { by: patch.by.clone(), reason: patch.reason.clone(), diff })
    }

    /// The record of a student's own work, without any patch.
    pub fn record(&self, id: &str, work: &str) -> Option<&Record> {
        self.records.get(&record_key(id, work, None))
    }
}

/// The key that accepts a doubt for one student, and for nobody else whom it holds.
pub fn key_for(key: &str, student: &str) -> String {
    fingerprint(&(key, student))
}

/// So a grade for someone who has no program does not raise the class's maximum.
fn skip_what_every_program_skips(
    results: &mut [SubmissionResult],
    programs: &BTreeMap<&str, &str>,
) {
    let has_program = |result: &SubmissionResult| programs.contains_key(result.id.as_str());
    let parts = results.iter().filter(|it| has_program(it)).flat_map(|result| &result.parts);
    let done: HashSet<_> = parts.filter(|part| !part.skipped).map(|it| it.name.clone()).collect();
    for result in results.iter_mut().filter(|it| !programs.is_empty() && !has_program(it)) {
        for part in result.parts.iter_mut().filter(|it| !done.contains(&it.name)) {
            if !part.skipped && !part.bonus && part.score + part.pending == 0.0 {
                part.skipped = true;
                result.max_score -= part.max_score;
            }
        }
    }
}

fn attach_holds(results: &mut Results, questions: &[Question]) {
    for Question { hold, doubts } in questions {
        results.holds.push(hold.clone());
        for id in doubts.iter().flat_map(|doubt| &doubt.students) {
            if let Ok(place) = results.submissions.binary_search_by(|result| result.id.cmp(id))
                && !results.submissions[place].holds.contains(hold)
            {
                results.submissions[place].holds.push(hold.clone());
            }
        }
    }
}
