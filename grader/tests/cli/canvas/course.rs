//! What the stand-in Canvas holds, and the JSON that Canvas's documentation gives for it.

use std::collections::BTreeMap;

use serde_json::{Value, json};

pub const DUE: &str = "2026-03-02T04:59:59Z";
pub const ON_TIME: &str = "2026-03-01T12:00:00Z";
pub const TWO_DAYS_LATE: &str = "2026-03-03T12:00:00Z";

#[derive(Default)]
pub struct Course {
    pub students: BTreeMap<u64, Student>,
    /// A file's id is its place here.
    pub files: Vec<File>,
    pub grades_individually: bool,
    pub posts_manually: bool,
    /// The points that Canvas itself takes from late work.
    pub late_deduction: Option<f64>,
}

#[derive(Default)]
pub struct Student {
    pub name: String,
    pub group: Option<u64>,
    pub extension: Option<&'static str>,
    pub is_excused: bool,
    /// Each one's time, and its files.
    pub attempts: Vec<(&'static str, Vec<usize>)>,
    pub entered_score: Option<f64>,
    /// Each one's text, and its files.
    pub comments: Vec<(String, Vec<usize>)>,
}

pub struct File {
    pub name: String,
    pub content: String,
}

impl Student {
    fn due(&self) -> &str {
        self.extension.unwrap_or(DUE)
    }

    fn is_late(&self) -> bool {
        self.attempts.last().is_some_and(|(time, _)| *time > self.due())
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

    /// Gives the student, and everyone in their group, a new attempt.
    pub fn submit(&mut self, user: u64, time: &'static str, name: &str, content: &str) {
        let file = self.add_file(name, content);
        for member in self.group_of(user) {
            self.student(member).attempts.push((time, vec![file]));
        }
    }

    pub fn grade(&mut self, user: u64, score: f64) {
        let graded = if self.grades_individually { vec![user] } else { self.group_of(user) };
        for member in graded {
            self.student(member).entered_score = Some(score);
        }
    }

    /// The score in the gradebook.
    pub fn score(&self, user: u64) -> Option<f64> {
        let student = &self.students[&user];
        Some(student.entered_score? - self.deducted(student).unwrap_or(0.0))
    }

    fn deducted(&self, student: &Student) -> Option<f64> {
        self.late_deduction.filter(|_| student.is_late() && student.entered_score.is_some())
    }

    fn group_of(&mut self, user: u64) -> Vec<u64> {
        let Some(group) = self.student(user).group else { return vec![user] };
        self.students.iter().filter(|(_, it)| it.group == Some(group)).map(|(&id, _)| id).collect()
    }

    pub fn assignment_json(&self) -> Value {
        let has_groups = self.students.values().any(|student| student.group.is_some());
        json!({
            "id": 34, "course_id": 12, "name": "Sum", "due_at": DUE,
            "points_possible": 20.0, "grading_type": "points",
            "group_category_id": has_groups.then_some(5),
            "grade_group_students_individually": self.grades_individually,
            "post_manually": self.posts_manually,
        })
    }

    /// `home` is the server's address.
    pub fn submission_json(&self, user: u64, includes: &[String], home: &str) -> Value {
        let student = &self.students[&user];
        let mut json = self.attempt_json(student.attempts.last(), home);
        json["course_id"] = json!(12);
        json["assignment_id"] = json!(34);
        json["user_id"] = json!(user);
        json["cached_due_date"] = json!(student.due());
        json["excused"] = json!(student.is_excused);
        json["late"] = json!(student.is_late());
        json["score"] = json!(self.score(user));
        json["entered_score"] = json!(student.entered_score);
        json["points_deducted"] = json!(self.deducted(student));
        for include in includes {
            json[include] = match include.as_str() {
                "user" => json!({"id": user, "sortable_name": student.name, "login_id": format!("u{user}")}),
                "group" => json!({"id": student.group, "name": student.group.map(|_| "Pair")}),
                "submission_history" => {
                    student.attempts.iter().map(|it| self.attempt_json(Some(it), home)).collect()
                }
                "submission_comments" => student.comments.iter().map(|(text, files)| {
                    json!({"comment": text, "attachments": self.files_json(files, home)})
                }).collect(),
                other => panic!("Canvas has no include[]={other}"),
            };
        }
        json
    }

    fn attempt_json(&self, attempt: Option<&(&str, Vec<usize>)>, home: &str) -> Value {
        match attempt {
            Some((time, files)) => {
                json!({"submitted_at": time, "attachments": self.files_json(files, home)})
            }
            None => json!({"submitted_at": null}),
        }
    }

    fn files_json(&self, files: &[usize], home: &str) -> Value {
        files.iter().map(|&id| self.file_json(id, home)).collect()
    }

    pub fn file_json(&self, id: usize, home: &str) -> Value {
        let File { name, content } = &self.files[id];
        // Canvas numbers the shown name of a file whose name its owner has used before.
        let shown = if id % 2 == 1 { name.replacen(".c", "-1.c", 1) } else { name.clone() };
        json!({
            "id": id, "display_name": shown, "filename": name.replace(' ', "+"),
            "size": content.len(), "url": format!("{home}/files/{id}/download?verifier=v"),
        })
    }
}
