//! `grader course`. A program here is a line of letters, and each of a, b, c and d passes one case.

mod bad_input;
mod corrections;
mod gradebook;
mod late;
mod oracle;
mod random;
mod release;
mod uploads;

use serde_json::Value;

use crate::support::*;

const GRADE: &str = "course grade . --no-explain";

const STYLE: &str = "[[part]]\nname = \"Style\"\npoints = 10\nmanual = true";

const HEAD: &str = r#"format = 1
name = "Letters"
time_zone = "America/New_York"
roster = "roster.csv"
"#;

/// A gradebook, with cells for lab1. It is also a roster.
fn canvas_gradebook(students: &[(&str, &str)]) -> String {
    let rows = (1..)
        .zip(students)
        .map(|(n, (id, cell))| format!("{id},{n},S{n},{id}@example.edu,A,{cell}\n"));
    let head = "Student,ID,SIS User ID,SIS Login ID,Section,lab1 (11)\nPoints Possible,,,,,100\n";
    head.to_owned() + &String::from_iter(rows)
}

/// A suite of four cases, of which the last is hidden. `more` goes at its end.
pub fn suite(name: &str, points: u32, more: &str) -> String {
    let case = |letter| format!("{{ name = \"has {letter}\", stdout_contains = \"{letter}\" }}");
    let quarter = f64::from(points) / 4.0;
    format!(
        r#"format = 1
name = "{name}"
program = "main"
judge = "tokens"
language = [{{ name = "Letters", endings = ["letters"], run = "cat {{main}}" }}]
[[part]]
name = "Shown"
points = {}
case = [{}]
[[part]]
name = "Kept back"
points = {quarter}
hidden = true
case = [{{ name = "secret", stdin = "SECRET-INPUT", stdout_contains = "d" }}]
{more}"#,
        3.0 * quarter,
        ['a', 'b', 'c'].map(case).join(", ")
    )
}

/// A course whose students are `ids`. `keys` follow the head of its file.
///
/// Each of the labs is out of 100, and lab N is due on the Nth of month N of 2026, at noon.
fn course(ids: &[&str], keys: &str, labs: usize) -> Desk {
    let desk = Desk::new();
    let rows = ids.iter().map(|id| format!("{id},{id}@example.edu,A\n"));
    desk.write("roster.csv", format!("id,email,section\n{}", String::from_iter(rows)));
    let mut text = format!("{HEAD}{keys}\n");
    for number in 1..=labs {
        let name = format!("lab{number}");
        desk.write(&format!("{name}/assignment.toml"), suite(&name, 100, ""));
        desk.write(&format!("in/{name}.csv"), "id,submitted\n");
        text += &format!(
            "[[assignment]]\nname = \"{name}\"\nsuite = \"{name}\"\ndue = \"2026-0{number}-0{number} 12:00\"\n\
             submissions = \"in/{name}\"\ntimes = \"in/{name}.csv\"\n# {name}\n"
        );
    }
    desk.write("course.toml", text);
    desk
}

impl Desk {
    /// Adds keys to a lab of [`course`].
    pub fn set(&self, lab: &str, keys: &str) {
        self.edit("course.toml", &format!("# {lab}\n"), &format!("{keys}\n# {lab}\n"));
    }

    /// `time` is in 2026, such as "01-02 12:00".
    fn hand_in(&self, lab: &str, id: &str, letters: &str, time: &str) {
        self.write(&format!("in/{lab}/{id}/main.letters"), letters);
        let times = self.read(&format!("in/{lab}.csv"));
        let others = times.lines().filter(|line| !line.starts_with(&format!("{id},")));
        let others = String::from_iter(others.map(|line| format!("{line}\n")));
        self.write(&format!("in/{lab}.csv"), format!("{others}{id},2026-{time}\n"));
    }

    #[track_caller]
    pub fn gradebook(&self) -> Vec<Value> {
        let book: Value = self.run("course gradebook . --json").exits(0).json();
        book["students"].as_array().unwrap().clone()
    }

    /// Grades the course, and returns its students.
    #[track_caller]
    pub fn graded(&self) -> Vec<Value> {
        self.run(GRADE).exits(0);
        self.gradebook()
    }
}

/// What each student has at a path such as `/scores/lab1`.
pub fn each(students: &[Value], path: &str) -> String {
    let shown = |value: &Value| value.as_f64().map_or(value.to_string(), |it| it.to_string());
    let values = students.iter().map(|it| it.pointer(path).map_or("-".to_owned(), shown));
    Vec::from_iter(values).join(" ").replace('"', "")
}
