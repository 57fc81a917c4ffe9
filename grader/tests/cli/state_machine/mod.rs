//! Random terms of a course, with the real program. Every exported grade is the model's, or is held.
//!
//! A failure prints its seed and its steps. `SEEDS=7..8` makes the slow test run other seeds.

mod model;

use std::collections::BTreeMap;
use std::fs;
use std::ops::Range;
use std::process::Stdio;
use std::thread;
use std::time::{Duration, Instant};

use rand::prelude::*;
use rand_chacha::ChaCha8Rng;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use self::model::*;
use crate::marking_support::{Server, attribute};
use crate::support::*;
use crate::typed_marks::RUBRIC;

/// The last one is always right and never changes, so that no doubt falls on the suite.
const NAMES: [&str; STUDENTS] = ["Ada", "Bob", "Cyd", "Dee", "Eve"];
const STEPS: usize = 30;
const ALL_THAT_CAN_GO: &str = "--final-only --allow-pending";

#[test]
fn every_exported_grade_is_the_model_s_or_is_held() {
    run_seeds(0..2);
}

#[test]
#[ignore = "slow"]
fn every_exported_grade_is_the_model_s_or_is_held_in_many_terms() {
    let seeds = std::env::var("SEEDS").unwrap_or("2..10".into());
    let (first, end) = seeds.split_once("..").unwrap();
    run_seeds(first.parse().unwrap()..end.parse().unwrap());
}

fn run_seeds(seeds: Range<u64>) {
    let (mut sent, mut held, mut failed) = (0, 0, Vec::new());
    for two in Vec::from_iter(seeds.clone()).chunks(2) {
        let start = |&seed| (seed, thread::spawn(move || Term::run(seed)));
        for (seed, term) in Vec::from_iter(two.iter().map(start)) {
            match term.join() {
                Ok(counts) => (sent, held) = (sent + counts.0, held + counts.1),
                Err(_) => failed.push(seed),
            }
        }
    }
    assert!(failed.is_empty(), "these seeds failed: {failed:?}");
    println!("{sent} grades had to be sent, and {held} had to be held");
    assert!(sent >= 15 * seeds.clone().count() && held >= 5 * seeds.count(), "{sent}, {held}");
}

struct Term {
    desk: Desk,
    random: ChaCha8Rng,
    model: Model,
    steps: Vec<String>,
    /// The course's folder, which has `sum`, `class`, the tables and `out`.
    home: String,
    sheet: Option<&'static str>,
    /// For each group and kind of mark, whose row has it and what the cell says.
    cells: BTreeMap<(usize, Kind), (usize, i32)>,
    on_page: Vec<(usize, Kind)>,
    has_unread_cell: bool,
    batch_time: Duration,
    /// How many grades had to be sent, and how many had to be held.
    counts: (usize, usize),
}

impl Drop for Term {
    fn drop(&mut self) {
        if thread::panicking() {
            eprintln!("{}\n", self.steps.join("\n"));
        }
    }
}

impl Term {
    fn run(seed: u64) -> (usize, usize) {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let sheet = ["marks.csv", "marks-ta.csv"].choose(&mut random).copied();
        let mut term = Term {
            desk: Desk::new(),
            random,
            model: Model { is_plain_folder: seed % 3 == 1, ..Model::default() },
            steps: vec![format!("seed {seed}:")],
            home: "course".into(),
            sheet,
            cells: BTreeMap::new(),
            on_page: Vec::new(),
            has_unread_cell: false,
            batch_time: Duration::ZERO,
            counts: (0, 0),
        };
        term.start();
        for _ in 0..STEPS {
            term.step();
        }
        term.batch("");
        term.check(ALL_THAT_CAN_GO);
        term.counts
    }

    fn start(&mut self) {
        for who in 0..STUDENTS {
            let is_stranger = who == 3 && !self.model.is_plain_folder && self.chance(0.3);
            self.model.on_disk[who].is_listed = !is_stranger;
            if who == STUDENTS - 1 {
                let files = Files { code: (20, 8), readme: None };
                self.model.on_disk[who].attempts.push(Attempt { files, time: (0, 0) });
            } else if is_stranger || self.chance(0.7) {
                self.hand_in(who);
            }
        }
        self.write_inputs();
        let flags = "--roster course/roster.csv --groups course/pairs.csv \
                     --extensions course/more.csv --deadline '2026-03-01 23:59 UTC'";
        let penalty = self.new_penalty();
        self.batch(&format!("{flags} {penalty}"));
        self.give(STUDENTS - 1, Kind::Style, true);
    }

    fn step(&mut self) {
        let who = self.random.random_range(0..STUDENTS - 1);
        match self.random.random_range(0..100) {
            0..32 => {
                self.change_inputs(who);
                if self.chance(0.3) {
                    self.check(ALL_THAT_CAN_GO);
                }
                if self.chance(0.7) {
                    self.regrade(who);
                }
            }
            32..38 => self.regrade(who),
            38..72 => {
                let (kind, in_sheet) = (self.any_kind(), self.chance(0.5));
                self.give(who, kind, in_sheet);
                if self.chance(if kind == Kind::Patch { 0.6 } else { 0.1 }) {
                    self.add_readme(who);
                }
            }
            72..82 => self.accept(),
            82..86 => self.move_course(),
            86..89 => self.move_output_alone(who),
            89..92 => self.delete_reports(),
            92..97 => self.mark_a_copy(who),
            _ => self.kill_server(who),
        }
        if self.chance(0.6) {
            let all = ["", "--allow-pending", "--final-only", ALL_THAT_CAN_GO, ALL_THAT_CAN_GO];
            let flags = all.choose(&mut self.random).unwrap();
            self.check(flags);
        }
    }

    fn chance(&mut self, probability: f64) -> bool {
        self.random.random_bool(probability)
    }

    fn note(&mut self, step: String) {
        self.steps.push(format!("  {step}"));
    }

    fn out(&self) -> String {
        format!("{}/out", self.home)
    }

    fn grader(&mut self, line: &str) -> Ran {
        self.note(format!("grader {line}"));
        self.has_unread_cell = false;
        self.desk.run(line)
    }

    fn sh(&mut self, script: &str) {
        self.note(script.to_owned());
        self.desk.sh(script);
    }

    /// The student's id, which a download from Brightspace changes when they first hand in.
    fn id(&self, who: usize) -> String {
        if self.model.is_plain_folder || self.model.kept[who].is_empty() {
            NAMES[who].to_lowercase()
        } else {
            format!("{} Sample_10{who}", NAMES[who])
        }
    }

    // The inputs.

    fn change_inputs(&mut self, who: usize) {
        let student = self.model.on_disk[who].clone();
        let is_graded = student.attempts.iter().all(|it| self.model.kept[who].contains(it));
        match self.random.random_range(0..10) {
            0 | 1 if is_graded => self.model.on_disk[who].is_listed ^= true,
            2 | 3 => self.model.on_disk[who].extension = self.random.random_range(0..3),
            4 if self.model.was_listed[who] => self.model.on_disk[who].attempts.clear(),
            _ if student.is_listed => self.hand_in(who),
            _ => self.model.on_disk[who].is_listed = true,
        }
        self.note(format!("{} is now {:?}", NAMES[who], self.model.on_disk[who]));
        self.write_inputs();
    }

    fn hand_in(&mut self, who: usize) {
        let earlier = self.model.on_disk[who].attempts.iter().chain(&self.model.kept[who]);
        let last = earlier.max_by_key(|it| it.time).copied();
        let points = *[0, 10, 10, 20].choose(&mut self.random).unwrap();
        let mut files =
            Files { code: (points, 2 * who + self.random.random_range(0..2)), readme: None };
        if let Some(last) = last.filter(|_| self.chance(0.35)) {
            files.code = last.files.code;
        }
        if self.chance(0.5) || last.is_some_and(|it| it.files.code == files.code) {
            files.readme = Some(2 * who + self.random.random_range(0..2));
        }
        let day = last.map_or(0, |it| it.time.0) + [0, 0, 1, 2].choose(&mut self.random).unwrap();
        let minute = self.next_minute();
        if self.model.is_plain_folder || self.chance(0.3) {
            self.model.on_disk[who].attempts.clear();
        }
        let attempt = Attempt { files, time: (day.min(3), minute) };
        self.model.on_disk[who].attempts.push(attempt);
        self.note(format!("{} hands in {attempt:?}", NAMES[who]));
    }

    /// The last attempt is handed in again with only a new write-up, and is graded.
    fn add_readme(&mut self, who: usize) {
        let minute = self.next_minute();
        let Student { attempts, is_listed, .. } = &mut self.model.on_disk[who];
        let Some(mut attempt) = attempts.last().copied().filter(|_| *is_listed) else { return };
        (attempt.files.readme, attempt.time.1) = (Some(10 + minute), minute);
        *attempts = vec![attempt];
        self.note(format!("{} hands in only {attempt:?}", NAMES[who]));
        self.write_inputs();
        self.batch("");
        self.check(ALL_THAT_CAN_GO);
    }

    fn next_minute(&self) -> usize {
        let all = self.model.on_disk.iter().map(|it| &it.attempts).chain(&self.model.kept);
        all.flatten().map(|it| it.time.1).max().unwrap_or(0) + 1
    }

    fn write_inputs(&self) {
        let write =
            |path: &str, text: &str| self.desk.write(&format!("{}/{path}", self.home), text);
        write("sum/assignment.toml", &format!("{SUM_SUITE}{RUBRIC}"));
        for (name, input, golden) in [("negative", "5 -7", "-2"), ("positive", "1 2", "3")] {
            write(&format!("sum/cases/{name}.in"), &format!("{input}\n"));
            write(&format!("sum/cases/{name}.out"), &format!("{golden}\n"));
        }
        let _ = fs::remove_dir_all(self.desk.path(&format!("{}/class", self.home)));
        let (mut roster, mut extensions) =
            ("id,name,submitted\n".to_owned(), "name,days\n".to_owned());
        for (who, student) in self.model.on_disk.iter().enumerate() {
            let (name, id) = (format!("{} Sample", NAMES[who]), NAMES[who].to_lowercase());
            let mut submitted = String::new();
            for Attempt { files, time: (days, minutes) } in &student.attempts {
                let (day, hour, minute) = (1 + days, 1 + minutes / 60, minutes % 60);
                let mut folder =
                    format!("10{who}-77 - {name} - Mar {day}, 2026 {hour}{minute:02} AM");
                if self.model.is_plain_folder {
                    folder = id.clone();
                    submitted = format!("2026-03-{day:02} {hour:02}:{minute:02}");
                }
                write(&format!("class/{folder}/sum.sh"), &program(files.code));
                if let Some(number) = files.readme {
                    write(&format!("class/{folder}/README.md"), &format!("Write-up {number}\n"));
                }
            }
            if student.is_listed {
                roster += &format!("{id},{name},{submitted}\n");
            }
            if student.extension > 0 {
                extensions += &format!("{name},{}\n", student.extension);
            }
        }
        write("roster.csv", &roster);
        write("more.csv", &extensions);
        write("pairs.csv", "Ada Sample,Bob Sample\n");
    }

    // Batches.

    fn new_penalty(&mut self) -> String {
        let all = [("2", Some(2)), ("20%", Some(5)), ("not accepted", None)];
        let (text, points) = *all.choose(&mut self.random).unwrap();
        self.model.penalty = points;
        format!("--penalty '{text}'")
    }

    fn batch_line(&self, flags: &str) -> String {
        format!("batch {0}/sum {0}/class --out {0}/out --no-explain {flags}", self.home)
    }

    fn batch(&mut self, flags: &str) {
        let start = Instant::now();
        self.grader(&self.batch_line(flags)).exits(0);
        self.batch_time = start.elapsed();
        self.model = self.model.after_batch();
    }

    fn regrade(&mut self, who: usize) {
        let has_work =
            !self.model.kept[who].is_empty() && !self.model.on_disk[who].attempts.is_empty();
        match self.random.random_range(0..10) {
            0 => self.batch("--fresh"),
            1 => {
                let penalty = self.new_penalty();
                self.batch(&penalty);
            }
            2 if has_work && self.model.on_disk[who].is_listed => self.batch_only(who),
            3 | 4 => self.kill_batch(),
            _ => self.batch(""),
        }
    }

    /// The manual does not say whether the others' new work is taken in, so either will do.
    fn batch_only(&mut self, who: usize) {
        self.grader(&self.batch_line(&format!("--only '{}'", self.id(who)))).exits(0);
        let next = self.model.after_batch();
        self.check_either(&next, false);
        if self.model.on_disk != self.model.at_last_batch {
            self.batch("");
        }
    }

    fn kill_batch(&mut self) {
        let flags = if self.chance(0.5) { "--fresh" } else { "" };
        let delay = self.batch_time.mul_f64(self.random.random_range(0.0..1.2));
        self.note(format!("grader {}, killed after {delay:?}", self.batch_line(flags)));
        let mut command = self.desk.command(&self.batch_line(flags));
        // A killed batch cannot remove its temporary files.
        command.env("TMPDIR", self.desk.path("")).stdout(Stdio::null()).stderr(Stdio::null());
        let mut child = command.spawn().unwrap();
        thread::sleep(delay);
        child.kill().unwrap();
        child.wait().unwrap();
        let next = self.model.after_batch();
        self.check_either(&next, true);
        self.batch("");
    }

    // Marks.

    fn any_kind(&mut self) -> Kind {
        use Kind::*;
        *[Style, Style, Style, Deduction, Override, Override, Patch, Patch, Extension, Extension]
            .choose(&mut self.random)
            .unwrap()
    }

    /// A mark that differs from the present one, if the student can be given one.
    fn new_mark(&mut self, who: usize, kind: Kind) -> Option<Mark> {
        let candidates = self.model.candidates(who);
        let about = candidates.first().map(|it| it.1.files);
        let beside = candidates.iter().find(|it| it.0 != candidates[0].0).map(|it| it.1.files);
        let instead_of =
            candidates.first().map_or(0, |it| self.model.tests_with(&[Kind::Patch], it.0, &it.1));
        let is_unclear = matches!(kind, Kind::Override | Kind::Patch) && self.model.is_tied(who);
        let is_partner_s = kind == Kind::Patch && candidates.first().is_some_and(|it| it.0 != who);
        let values: &[i32] = match kind {
            Kind::Style => &[0, 1, 2, 3, 4, 5],
            Kind::Deduction | Kind::Extension => &[1, 2, 3],
            Kind::Override => &[4, 13, 17, 19],
            Kind::Patch => &[10, 20],
        };
        let old = self.model.mark(who, kind).map(|it| it.value);
        let cell = self.cells.get(&key(who, kind)).map(|it| it.1);
        let new = values.iter().filter(|&&it| ![old, cell].contains(&Some(it)));
        let value = *new.choose(&mut self.random)?;
        let needs_work = matches!(kind, Kind::Patch | Kind::Deduction);
        let is_possible =
            self.model.at_last_batch[who].is_listed && (about.is_some() || !needs_work);
        (is_possible && !is_unclear && !is_partner_s).then_some(Mark {
            value,
            about,
            beside,
            instead_of,
            is_in_conflict: false,
        })
    }

    fn give(&mut self, who: usize, kind: Kind, prefers_sheet: bool) {
        let Some(mut mark) = self.new_mark(who, kind) else { return };
        let key = key(who, kind);
        let row = self.cells.get(&key).map_or(who, |it| it.0);
        let is_on_page = self.on_page.contains(&key);
        // The manual does not say which attempt counts during a conflict, so only Style has them.
        let can_type = self.sheet.is_some()
            && !self.has_conflict(who)
            && self.model.at_last_batch[row].is_listed
            && kind != Kind::Patch
            && (kind == Kind::Style || !is_on_page);
        if !(prefers_sheet && can_type) {
            self.enter_on_page(&self.out(), who, kind, mark.value);
            self.on_page.push(key);
        } else if !is_on_page && self.cells.contains_key(&key) && self.chance(0.3) {
            self.type_in_sheet(row, kind, "");
            self.cells.remove(&key);
            self.model.marks.remove(&key);
            return;
        } else {
            self.type_in_sheet(row, kind, &mark.value.to_string());
            self.cells.insert(key, (row, mark.value));
            mark.is_in_conflict = is_on_page;
        }
        self.model.marks.insert(key, mark);
    }

    fn has_conflict(&self, who: usize) -> bool {
        self.model.mark(who, Kind::Style).is_some_and(|mark| mark.is_in_conflict)
    }

    fn enter_on_page(&mut self, folder: &str, who: usize, kind: Kind, value: i32) {
        self.note(format!("on the page of {folder}, {} gets {kind:?} {value}", NAMES[who]));
        let server = Server::start(&self.desk, folder);
        let mut tab = server.open(folder, &format!("{} Sample", NAMES[who]));
        if kind == Kind::Style && self.has_conflict(who) {
            tab.press_after(" (by ");
        }
        let mut action = action(who, kind, value);
        // A pair's page has each partner's files.
        let mut files = tab.html("files").split("data-person=\"").skip(1);
        let own = files.find(|it| it.contains(&format!("({} Sample)", NAMES[who])));
        if kind == Kind::Patch {
            let first = attribute(tab.html("files"), "person");
            action["person"] = own.map_or(first, |it| it.split('"').next().unwrap()).into();
        }
        tab.act(action);
        self.has_unread_cell = false;
    }

    /// Two cells that are read at once may be about either of two attempts.
    fn read_sheets(&mut self) {
        if self.has_unread_cell {
            self.grader(&format!("holds {}", self.out())).exits(0);
        }
    }

    fn type_in_sheet(&mut self, who: usize, kind: Kind, value: &str) {
        self.read_sheets();
        let path = format!("{}/{}", self.out(), self.sheet.unwrap());
        if self.sheet == Some("marks.csv") {
            // An export brings the sheet up to date, or writes it again if it was deleted.
            self.check(ALL_THAT_CAN_GO);
        } else if !self.desk.path(&path).exists() {
            let header =
                "id,Style,deduct: Headers,override: Tests,override reason,extension days\n";
            self.desk.write(&path, header);
        }
        self.note(format!("in {path}, {} gets {kind:?} {value:?}", NAMES[who]));
        let text = self.desk.read(&path);
        let mut reader = csv::ReaderBuilder::new().has_headers(false).from_reader(text.as_bytes());
        let mut rows: Vec<Vec<String>> = reader.deserialize().map(Result::unwrap).collect();
        let id = NAMES[who].to_lowercase();
        let row = rows.iter().position(|row| row[0].to_lowercase().starts_with(&id));
        let row = row.unwrap_or_else(|| {
            rows.push(vec![String::new(); rows[0].len()]);
            rows.last_mut().unwrap()[0] = self.id(who);
            rows.len() - 1
        });
        let reason = if value.is_empty() { "" } else { "Close" };
        for (heading, text) in match kind {
            Kind::Style => vec![("Style", value)],
            Kind::Deduction => vec![("deduct: Headers", value)],
            Kind::Override => vec![("override: Tests", value), ("override reason", reason)],
            _ => vec![("extension days", value)],
        } {
            let column = rows[0].iter().position(|it| it.starts_with(heading)).expect(heading);
            rows[row][column] = text.to_owned();
        }
        let mut writer = csv::Writer::from_path(self.desk.path(&path)).unwrap();
        rows.iter().for_each(|row| writer.write_record(row).unwrap());
        writer.flush().unwrap();
        self.has_unread_cell = true;
    }

    fn accept(&mut self) {
        let can_accept = |who: &usize| {
            let grade = self.model.grade(*who);
            grade.score.is_some() && !grade.doubts.is_empty() && !self.has_conflict(*who)
        };
        let held = Vec::from_iter((0..STUDENTS).filter(can_accept));
        let Some(&who) = held.choose(&mut self.random) else { return };
        self.grader(&format!("holds {} --accept '{}'", self.out(), self.id(who))).exits(0);
        self.model.accept(who);
        self.check(ALL_THAT_CAN_GO);
    }

    /// Meanwhile the first folder may get new work, or another marker's opinion.
    fn mark_a_copy(&mut self, who: usize) {
        let kind = self.any_kind();
        let Some(mut mark) = self.new_mark(who, kind).filter(|_| !self.has_conflict(who)) else {
            return;
        };
        self.read_sheets();
        let copy = format!("laptop-{}", self.steps.len());
        self.sh(&format!("cp -R {} {copy}", self.out()));
        self.enter_on_page(&copy, who, kind, mark.value);
        if kind == Kind::Style && self.chance(0.5) {
            self.enter_on_page(&self.out(), who, kind, (mark.value + 1) % STYLE_POINTS);
            mark.is_in_conflict = true;
        } else if self.chance(0.5) {
            self.change_inputs(who);
            self.batch("");
        }
        self.grader(&format!("merge {copy} --out {}", self.out())).exits(0);
        self.model.marks.insert(key(who, kind), mark);
        self.on_page.push(key(who, kind));
    }

    /// A mark that was not acknowledged may have been saved or not. The marker enters it again.
    fn kill_server(&mut self, who: usize) {
        let Some(mark) = self.new_mark(who, Kind::Style).filter(|_| !self.has_conflict(who)) else {
            return;
        };
        let delay = Duration::from_micros(self.random.random_range(0..15_000));
        let server = Server::start(&self.desk, &self.out());
        let mut tab = server.open("marker", &format!("{} Sample", NAMES[who]));
        let is_saved = thread::scope(|scope| {
            scope.spawn(|| {
                thread::sleep(delay);
                kill_process(Pid::from_child(&server.child), Signal::KILL).unwrap();
            });
            tab.try_act(action(who, Kind::Style, mark.value)).is_ok()
        });
        drop(server);
        self.note(format!(
            "{} gets Style {}, and a kill; saved: {is_saved}",
            NAMES[who], mark.value
        ));
        let mut next = self.model.clone();
        next.marks.insert(key(who, Kind::Style), mark);
        if !is_saved {
            self.check_either(&next, false);
            self.enter_on_page(&self.out(), who, Kind::Style, mark.value);
        }
        self.model = next;
        self.on_page.push(key(who, Kind::Style));
    }

    // The folder.

    fn move_course(&mut self) {
        let how = if self.chance(0.5) { "mv" } else { "cp -R" };
        let new = format!("course-{}", self.steps.len());
        self.sh(&format!("{how} {} {new}", self.home));
        self.home = new;
    }

    /// It is marked and exported alone. Then the inputs are put beside it again.
    fn move_output_alone(&mut self, who: usize) {
        if self.model.on_disk != self.model.at_last_batch {
            self.batch("");
        }
        let new = format!("course-{}", self.steps.len());
        self.sh(&format!("mkdir {new}; mv {} {new}; rm -r {}", self.out(), self.home));
        self.home = new;
        let kind = self.any_kind();
        self.give(who, kind, false);
        self.check(ALL_THAT_CAN_GO);
        self.note("the inputs come back".into());
        self.write_inputs();
    }

    fn delete_reports(&mut self) {
        self.read_sheets();
        self.sh(&format!("cd {}; ls | grep -v '^pathgrade.sqlite' | xargs rm -rf", self.out()));
        // The grader writes its own sheet again. Nobody types a TA's sheet again.
        self.sheet = self.sheet.filter(|it| *it == "marks.csv");
    }

    // Exports.

    fn check(&mut self, flags: &str) {
        let sent = self.export(flags);
        let grades = Vec::from_iter((0..STUDENTS).map(|who| self.model.grade(who)));
        let waits = |grade: &Grade| grade.is_pending && !flags.contains("--allow-pending");
        let must_stay = |grade: &Grade| !grade.doubts.is_empty() || waits(grade);
        let Some(sent) = sent else {
            let has_cause = grades.iter().any(|it| must_stay(it) || !it.excuses.is_empty());
            return assert!(has_cause, "refused with no cause: {grades:?}\n{}", self.holds());
        };
        for (who, grade) in grades.iter().enumerate() {
            let name = NAMES[who];
            let was_left_out = grade.score.is_some() && sent[who].is_none();
            assert!(
                flags.contains("--final-only") || !was_left_out,
                "{name} is missing: {grade:?}"
            );
            assert!(
                allows(grade, waits(grade), sent[who]),
                "{name} got {:?}, and the model has {grade:?}\n{}",
                sent[who],
                self.holds()
            );
            if grade.score.is_some() && who < STUDENTS - 1 {
                self.counts.0 += usize::from(!must_stay(grade) && grade.excuses.is_empty());
                self.counts.1 += usize::from(!grade.doubts.is_empty());
            }
        }
    }

    /// After a step that may have led to `next` or not.
    fn check_either(&mut self, next: &Model, may_hold_all: bool) {
        let sent = self.export(ALL_THAT_CAN_GO).unwrap();
        for (who, sent) in sent.into_iter().enumerate() {
            let grades = [self.model.grade(who), next.grade(who)];
            assert!(
                may_hold_all && sent.is_none() || grades.iter().any(|it| allows(it, false, sent)),
                "{} got {sent:?}, and the model has one of {grades:?}\n{}",
                NAMES[who],
                self.holds()
            );
        }
    }

    /// Each student's exported score, unless the export is refused.
    fn export(&mut self, flags: &str) -> Option<[Option<f64>; STUDENTS]> {
        let ran = self.grader(&format!("export gradescope {} {flags}", self.out()));
        if ran.status == Some(2) && !flags.contains("--final-only") {
            assert_eq!(ran.stdout, "");
            return None;
        }
        let json: Value = ran.exits(0).json();
        let mut sent = [None; STUDENTS];
        // A class of one is sent without its id.
        if let Some(score) = json["score"].as_f64() {
            sent[STUDENTS - 1] = Some(score);
            return Some(sent);
        }
        for (id, result) in json.as_object().unwrap() {
            let who = NAMES.iter().position(|name| name.eq_ignore_ascii_case(&id[..3])).expect(id);
            assert_eq!(sent[who].replace(result["score"].as_f64().unwrap()), None, "{id} twice");
        }
        Some(sent)
    }

    fn holds(&self) -> String {
        self.desk.run(&format!("holds {}", self.out())).stdout
    }
}

fn allows(grade: &Grade, waits: bool, sent: Option<f64>) -> bool {
    let must_stay = waits || !grade.doubts.is_empty();
    match sent {
        Some(score) => !must_stay && grade.score.map(f64::from) == Some(score),
        None => must_stay || grade.score.is_none() || !grade.excuses.is_empty(),
    }
}

/// Wrong answers differ from program to program, so that none casts doubt on a golden file.
fn program((points, number): (i32, usize)) -> String {
    let is_right = match points {
        0 => "false",
        10 => "[ $a = 1 ]",
        _ => "true",
    };
    format!("read a b; if {is_right}; then echo $((a + b)); else echo 9{points}{number}; fi\n")
}

fn action(who: usize, kind: Kind, value: i32) -> Value {
    let points = value.to_string();
    match kind {
        Kind::Style => json!({ "do": "score", "part": "Style", "points": points }),
        Kind::Deduction => json!({ "do": "deduct", "name": "Headers", "points": points }),
        Kind::Override => {
            json!({ "do": "override", "part": "Tests", "points": points, "reason": "Close" })
        }
        Kind::Patch => {
            json!({ "do": "patch", "file": "sum.sh", "text": program((value, 10 + who)), "reason": "A typo" })
        }
        Kind::Extension => json!({ "do": "extend", "days": points }),
    }
}
