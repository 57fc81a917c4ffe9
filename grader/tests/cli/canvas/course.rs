//! What the stand-in Canvas holds, and the JSON that it gives for it.
//!
//! It behaves as instructure/canvas-lms does. The comments name the class or method that each rule is from.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde_json::{Value, json};

pub const DUE: &str = "2026-03-02T04:59:59Z";
pub const ON_TIME: &str = "2026-03-01T12:00:00Z";
pub const TWO_DAYS_LATE: &str = "2026-03-03T12:00:00Z";
pub const DAY: i64 = 86_400;
pub const GROUP_SET: u64 = 5;

pub struct Course {
    pub students: BTreeMap<u64, Student>,
    /// A file's id is its place here.
    pub files: Vec<File>,
    pub due: Option<&'static str>,
    pub points_possible: Option<f64>,
    /// Each grade's name, and the highest percentage that earns it. Empty for plain points.
    pub scheme: Vec<(&'static str, f64)>,
    pub grades_individually: bool,
    pub posts_manually: bool,
    pub is_published: bool,
    /// The percentage that Canvas itself takes for each late day.
    pub late_deduction: Option<f64>,
}

#[derive(Default)]
pub struct Student {
    pub name: String,
    /// The group that they are in now.
    pub group: Option<u64>,
    /// A due date that replaces the course's, or takes it away.
    pub own_due: Option<Option<&'static str>>,
    pub status: Option<Status>,
    pub is_excused: bool,
    pub is_in_closed_period: bool,
    /// Each one's time, and its files.
    pub attempts: Vec<(&'static str, Vec<usize>)>,
    pub comments: Vec<Comment>,
    pub submission: Submission,
}

/// What Canvas itself records.
#[derive(Default)]
pub struct Submission {
    group: Option<u64>,
    entered_score: Option<f64>,
    deducted: Option<f64>,
    has_grader: bool,
    pub is_grade_outdated: bool,
}

/// What the staff can choose in the gradebook.
#[derive(Clone, Copy)]
pub enum Status {
    /// By this many seconds.
    Late(i64),
    /// `none`, `extended` or `missing`.
    Named(&'static str),
    /// One that the school made.
    Custom,
}

pub struct Comment {
    pub text: String,
    pub files: Vec<usize>,
    pub attempt: Option<usize>,
}

pub struct File {
    pub name: String,
    pub content: String,
}

impl Default for Course {
    fn default() -> Course {
        Course {
            students: BTreeMap::new(),
            files: Vec::new(),
            due: Some(DUE),
            points_possible: Some(20.0),
            scheme: Vec::new(),
            grades_individually: false,
            posts_manually: false,
            is_published: true,
            late_deduction: None,
        }
    }
}

impl Course {
    pub fn student(&mut self, user: u64) -> &mut Student {
        let new = || Student { name: format!("Sample, Number{user}"), ..Student::default() };
        self.students.entry(user).or_insert_with(new)
    }

    pub fn add_file(&mut self, name: &str, content: &str) -> usize {
        self.files.push(File { name: name.to_owned(), content: content.to_owned() });
        self.files.len() - 1
    }

    /// `submit_homework`: everyone in the present group gets the attempt, and loses their status.
    pub fn submit(&mut self, user: u64, time: &'static str, name: &str, content: &str) {
        let file = self.add_file(name, content);
        for member in self.group_of(user) {
            let student = self.student(member);
            student.attempts.push((time, vec![file]));
            student.status = None;
            student.submission.group = student.group;
            student.submission.is_grade_outdated = student.submission.entered_score.is_some();
        }
    }

    /// `interpret_grade`: a number that names a grade is that grade, unless points are preferred.
    pub fn interpret(&self, grade: &str, prefers_points: bool) -> f64 {
        match self.scheme.iter().find(|(name, _)| *name == grade && !prefers_points) {
            Some((_, percent)) => self.points_possible.unwrap_or(0.0) * percent / 100.0,
            None => grade.parse().unwrap(),
        }
    }

    /// `grade_student`: the score goes to the present group, apart from its excused members.
    pub fn grade(&mut self, user: u64, score: f64) {
        let graded = if self.grades_individually { vec![user] } else { self.group_of(user) };
        for member in graded {
            let student = &self.students[&member];
            if member == user || !student.is_excused {
                self.student(member).submission = Submission {
                    group: student.group,
                    entered_score: Some(score),
                    deducted: self.deduction(student, score),
                    has_grader: true,
                    is_grade_outdated: false,
                };
            }
        }
    }

    /// `save_comment_to_submission`.
    pub fn comment(&mut self, user: u64, comment: Comment) {
        let student = self.student(user);
        assert!(comment.attempt <= Some(student.attempts.len().max(1)));
        student.submission.group = student.group;
        student.comments.push(comment);
    }

    /// `MissingPolicyApplicator`: those who handed in nothing get 0, with no grader.
    pub fn apply_missing_policy(&mut self) {
        for student in self.students.values_mut().filter(|it| it.attempts.is_empty()) {
            student.submission.entered_score.get_or_insert(0.0);
        }
    }

    /// The score in the gradebook.
    pub fn score(&self, user: u64) -> Option<f64> {
        let submission = &self.students[&user].submission;
        Some(submission.entered_score? - submission.deducted.unwrap_or(0.0))
    }

    fn due_of(&self, student: &Student) -> Option<&'static str> {
        student.own_due.unwrap_or(self.due)
    }

    /// `Tardiness#seconds_late`, which counts them even where lateness is waived.
    fn seconds_late(&self, student: &Student) -> i64 {
        let second = |time: &str| time.parse::<Timestamp>().unwrap().as_second();
        match (student.status, self.due_of(student), student.attempts.last()) {
            (Some(Status::Late(seconds)), ..) => seconds,
            (_, Some(due), Some((time, _))) => (second(time) - second(due)).max(0),
            _ => 0,
        }
    }

    /// `Tardiness#late?`.
    fn is_late(&self, student: &Student) -> bool {
        match student.status {
            _ if student.is_excused => false,
            Some(status) => matches!(status, Status::Late(_)),
            None => self.seconds_late(student) > 0,
        }
    }

    /// `LatePolicy#points_deducted`.
    fn deduction(&self, student: &Student, score: f64) -> Option<f64> {
        let days = (self.seconds_late(student) as f64 / DAY as f64).ceil();
        let percent = self.late_deduction.unwrap_or(0.0) * days;
        let points = self.points_possible.unwrap_or(0.0) * percent / 100.0;
        self.is_late(student).then_some(points.min(score))
    }

    fn group_of(&mut self, user: u64) -> Vec<u64> {
        let group = self.student(user).group;
        group.map_or(vec![user], |group| self.members(group))
    }

    pub fn members(&self, group: u64) -> Vec<u64> {
        self.students.iter().filter(|(_, it)| it.group == Some(group)).map(|(&id, _)| id).collect()
    }

    pub fn assignment_json(&self) -> Value {
        let has_groups = self.students.values().any(|student| student.group.is_some());
        json!({
            "id": 34, "course_id": 12, "name": "Sum", "due_at": self.due,
            "points_possible": self.points_possible,
            "grading_type": if self.scheme.is_empty() { "points" } else { "gpa_scale" },
            "group_category_id": has_groups.then_some(GROUP_SET),
            "grade_group_students_individually": self.grades_individually,
            "post_manually": self.posts_manually, "published": self.is_published,
        })
    }

    /// `home` is the server's address.
    pub fn submission_json(&self, user: u64, includes: &[String], home: &str) -> Value {
        let student = &self.students[&user];
        let Submission { group, entered_score, deducted, has_grader, is_grade_outdated } =
            student.submission;
        let mut json = self.attempt_json(student, student.attempts.len(), home);
        json["course_id"] = json!(12);
        json["assignment_id"] = json!(34);
        json["user_id"] = json!(user);
        json["cached_due_date"] = json!(self.due_of(student));
        json["excused"] = json!(student.is_excused);
        json["late"] = json!(self.is_late(student));
        json["seconds_late"] = json!(self.seconds_late(student));
        json["late_policy_status"] = match student.status {
            Some(Status::Late(_)) => json!("late"),
            Some(Status::Named(name)) => json!(name),
            Some(Status::Custom) | None => Value::Null,
        };
        json["score"] = json!(self.score(user));
        json["entered_score"] = json!(entered_score);
        json["points_deducted"] = json!(deducted);
        json["grader_id"] = json!(has_grader.then_some(900));
        json["grade_matches_current_submission"] = json!(!is_grade_outdated);
        for include in includes {
            json[include] = match include.as_str() {
                "user" => json!({"id": user, "sortable_name": student.name, "login_id": format!("u{user}")}),
                "group" => json!({"id": group, "name": group.map(|_| "Pair")}),
                "submission_history" => {
                    let last = student.attempts.len();
                    (last.min(1)..=last).map(|number| self.attempt_json(student, number, home)).collect()
                }
                "submission_comments" => student.comments.iter().map(|Comment { text, files, attempt }| {
                    json!({"comment": text, "attempt": attempt, "attachments": self.files_json(files, home)})
                }).collect(),
                other => panic!("Canvas has no include[]={other}"),
            };
        }
        json
    }

    /// `number` is 0 for a student who has no attempt.
    fn attempt_json(&self, student: &Student, number: usize, home: &str) -> Value {
        match student.attempts[..number].last() {
            Some((time, files)) => {
                json!({"attempt": number, "submitted_at": time, "attachments": self.files_json(files, home)})
            }
            None => json!({"attempt": null, "submitted_at": null}),
        }
    }

    fn files_json(&self, files: &[usize], home: &str) -> Value {
        files.iter().map(|&id| self.file_json(id, home)).collect()
    }

    pub fn file_json(&self, id: usize, home: &str) -> Value {
        let File { name, content } = &self.files[id];
        // Canvas numbers the shown name of a file whose name its owner has used before.
        let shown = if id % 2 == 1 { name.replacen(".c", "-1.c", 1) } else { name.clone() };
        // `attachment_fu` puts the time before some stored names.
        let prefix = if id % 4 == 1 { "1772366400_417__" } else { "" };
        json!({
            "id": id, "display_name": shown, "filename": format!("{prefix}{}", name.replace(' ', "+")),
            "size": content.len(), "url": format!("{home}/files/{id}/download?verifier=v"),
        })
    }
}
