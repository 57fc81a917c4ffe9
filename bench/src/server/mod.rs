//! A course's server in its last minutes: how long students wait, and what a crash loses.

mod client;

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread::{self, sleep};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use pathgrade_bins::internal::random::seeded;
use rand::Rng;
use serde_json::Value;

use crate::workshop::Workshop;
use client::Client;

const STUDENTS: usize = 1000;
const RUSH: Duration = Duration::from_secs(300);
const KILLS: usize = 50;
/// How many students hand in one at a time, before the rush.
const ALONE: usize = 20;
const COURSE: &str = r#"format = 1
name = "The last minutes"
time_zone = "UTC"
roster = "roster.csv"
staff = ["ta@example.edu"]
assignment = [{ name = "lab", suite = "suite", due = "2099-01-01" }]
"#;
const HIDDEN: &str = "\n[[part]]\nname = 'Hidden'\npoints = 5\nhidden = true\n\
                      case = [{ name = 'ties', stdin = '3 9 9 1', stdout = '9' }]\n";

/// A running `grader serve`. Dropping it kills it.
struct Server {
    child: Child,
    host: String,
}

/// A course of the `hunts` recipe, in a folder of the workshop.
struct Course<'a> {
    workshop: &'a Workshop,
    folder: &'a str,
    /// Each student's own, and then the TA's.
    secrets: Vec<String>,
    programs: Vec<String>,
}

/// What happened in a rush.
#[derive(Default)]
struct Rush {
    /// Each with its student and the wait for it.
    receipts: Mutex<Vec<(usize, String, Duration)>>,
    results: Mutex<Vec<Duration>>,
    explanations: Mutex<Vec<Duration>>,
    /// The students from whom the TA has taken a point, and been told that it is saved.
    marked: Mutex<Vec<usize>>,
    is_over: AtomicBool,
}

impl Server {
    fn start(workshop: &Workshop, folder: &str, port: &str) -> Result<Server> {
        let mut command = Command::new(workshop.program("grader")?);
        command.arg("serve").arg(workshop.path(folder)).args(["--port", port]);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let mut address = String::new();
        BufReader::new(child.stdout.take().context("no stdout")?).read_line(&mut address)?;
        let host = address.trim().strip_prefix("http://").context("the server did not start")?;
        Ok(Server { host: host.to_owned(), child })
    }

    /// In MiB. Students' programs are other processes.
    fn peak_memory(&self) -> Result<u64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.child.id()))?;
        let line =
            status.lines().find_map(|line| line.strip_prefix("VmHWM:")).context("no VmHWM")?;
        Ok(line.trim().trim_end_matches(" kB").parse::<u64>()? >> 10)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

impl<'a> Course<'a> {
    /// A third of the programs are wrong, and no two are the same.
    fn write(workshop: &'a Workshop, folder: &'a str) -> Result<Course<'a>> {
        let rows = (0..STUDENTS + ALONE).map(|id| format!("s{id:04},s{id:04}@example.edu\n"));
        workshop.file(
            &format!("{folder}/roster.csv"),
            format!("id,email\n{}", String::from_iter(rows)),
        )?;
        workshop.file(&format!("{folder}/course.toml"), COURSE)?;
        workshop.sh(&format!(
            "bin/grader init hunts {folder}/suite && bin/grader init {folder}/suite {folder}-examples --examples
             echo \"{HIDDEN}\" >> {folder}/suite/assignment.toml
             bin/grader course links {folder} --url http://localhost > {folder}-links.csv"
        ))?;
        let read = |path: String| std::fs::read_to_string(workshop.path(&path));
        let mut programs = Vec::new();
        for id in 0..STUDENTS + ALONE {
            let wrong = ["wrong-skips-ties", "wrong-starts-at-zero"][id / 3 % 2];
            let example = if id % 3 == 0 { wrong } else { "right-scans" };
            programs.push(
                read(format!("{folder}-examples/{example}/second.c"))?
                    + &format!("int student = {id};\n"),
            );
        }
        let links = read(format!("{folder}-links.csv"))?;
        let secrets =
            links.lines().filter_map(|line| Some(line.split_once('#')?.1.to_owned())).collect();
        Ok(Course { workshop, folder, secrets, programs })
    }

    /// Hands in as `grader submit` does, and waits for the result and then for the failing input.
    fn hand_in(&self, host: &str, student: usize, rush: &Rush) -> Result<()> {
        let (client, began) = (Client::with_link(host, &self.secrets[student]), Instant::now());
        let receipt = client.hand_in(&student.to_string(), &self.programs[student])?;
        rush.receipts.lock().unwrap().push((student, receipt.clone(), began.elapsed()));
        let mut has_result = false;
        while !has_result || !rush.is_over.load(Relaxed) {
            let report = client.report(&receipt)?;
            if !report["result"].is_null() && !std::mem::replace(&mut has_result, true) {
                rush.results.lock().unwrap().push(began.elapsed());
            }
            if report["step"] == "done" {
                let is_explained = !report["result"]["explanation"].is_null();
                ensure!(
                    is_explained == student.is_multiple_of(3),
                    "student {student} got {report}"
                );
                rush.explanations.lock().unwrap().extend(is_explained.then(|| began.elapsed()));
                break;
            }
            ensure!(report["step"] != "failed", "student {student} got {report}");
            sleep(Duration::from_millis(
                (report["place"].as_u64().unwrap_or(0) * 50).clamp(150, 15_000),
            ));
        }
        Ok(())
    }

    /// Every student hands in at a random moment, while a TA marks, and while `meanwhile` runs.
    fn rush(&self, host: &str, meanwhile: impl FnOnce(&Rush) -> Result<()>) -> Result<Rush> {
        let (rush, mut random, began) = (Rush::default(), seeded(30), Instant::now());
        let ta = Client::signed_in(host, &self.secrets[STUDENTS + ALONE])?;
        thread::scope(|scope| {
            let rush = &rush;
            let students = Vec::from_iter((0..STUDENTS).map(|student| {
                let moment = RUSH.mul_f64(random.random());
                scope.spawn(move || {
                    sleep(moment.saturating_sub(began.elapsed()));
                    self.hand_in(host, student, rush)
                })
            }));
            let marker = scope.spawn(|| {
                while began.elapsed() < RUSH {
                    sleep(Duration::from_secs(3));
                    let latest = rush.receipts.lock().unwrap().last().map(|receipt| receipt.0);
                    if let Some(student) =
                        latest.filter(|it| !rush.marked.lock().unwrap().contains(it))
                    {
                        ta.take_a_point(&format!("s{student:04}@"))?;
                        rush.marked.lock().unwrap().push(student);
                    }
                }
                ta.get("/staff/gradebook.html").map(drop)
            });
            let outcome = meanwhile(rush).and(marker.join().expect("it does not panic"));
            rush.is_over.store(true, Relaxed);
            students
                .into_iter()
                .try_for_each(|it| it.join().expect("it does not panic"))
                .and(outcome)
        })?;
        Ok(rush)
    }

    /// Fails unless the course in `folder` has each receipt, and the grade from a batch less any mark.
    fn check(
        &self,
        host: &str,
        folder: &str,
        receipts: &[(usize, String, Duration)],
        marked: &[usize],
    ) -> Result<()> {
        for (student, receipt, _) in receipts {
            let client = Client::with_link(host, &self.secrets[*student]);
            while client.report(receipt)?["result"].is_null() {
                sleep(Duration::from_millis(100));
            }
        }
        let json = |path: &str| -> Result<Value> {
            Ok(serde_json::from_slice(&std::fs::read(self.workshop.path(path))?)?)
        };
        self.workshop.sh(&format!("bin/grader course gradebook {folder} --json > book.json"))?;
        let (book, batch) =
            (json("book.json")?, json(&format!("{}-batch/results.json", self.folder))?);
        let batch = batch["submissions"].as_array().context("the batch has no grades")?;
        for &(student, ..) in receipts {
            let (served, alone) = (
                book["students"][student]["scores"]["lab"].as_f64(),
                batch[student]["score"].as_f64(),
            );
            let lost = alone.zip(served).map(|(alone, served)| (100.0 * (alone - served)).round());
            // A backup may have a mark that was not yet known to be saved when it began.
            let may_be_marked = folder != self.folder && lost == Some(100.0);
            let expected = if marked.contains(&student) || may_be_marked { 100.0 } else { 0.0 };
            ensure!(
                lost == Some(expected),
                "student {student} has {served:?} in {folder}, and {alone:?} in a batch"
            );
        }
        Ok(())
    }
}

/// The median, the 99th percentile and the longest, in seconds.
fn spread(times: impl IntoIterator<Item = Duration>) -> String {
    let mut times = Vec::from_iter(times);
    times.sort();
    let at = |share: f64| {
        times
            .get((share * times.len() as f64).ceil() as usize - 1)
            .map_or(0.0, Duration::as_secs_f64)
    };
    format!("{} | {:.3} | {:.3} | {:.3}", times.len(), at(0.5), at(0.99), at(1.0))
}

pub fn rush(workshop: &Workshop) -> Result<String> {
    let course = Course::write(workshop, "rush")?;
    let (server, idle) = (Server::start(workshop, course.folder, "0")?, Rush::default());
    (STUDENTS..STUDENTS + ALONE)
        .try_for_each(|student| course.hand_in(&server.host, student, &idle))?;
    let busy = course.rush(&server.host, |_| Ok(()))?;
    let mut table =
        "| The wait for | Count | Median, s | 99%, s | Longest, s |\n|---|--:|--:|--:|--:|\n"
            .to_owned();
    for (when, rush) in [("with an idle queue", idle), ("in the rush", busy)] {
        let receipts = rush.receipts.into_inner()?.into_iter().map(|receipt| receipt.2);
        table += &format!("| a receipt, {when} | {} |\n", spread(receipts));
        table += &format!("| the result, {when} | {} |\n", spread(rush.results.into_inner()?));
        table += &format!(
            "| the failing input, {when} | {} |\n",
            spread(rush.explanations.into_inner()?)
        );
    }
    Ok(table + &format!("\nThe server's memory peaked at {} MiB.\n", server.peak_memory()?))
}

pub fn kills(workshop: &Workshop) -> Result<String> {
    let course = Course::write(workshop, "killed")?;
    let mut server = Server::start(workshop, course.folder, "0")?;
    let (host, mut random, began) = (server.host.clone(), seeded(50), Instant::now());
    let mut moments = Vec::from_iter((0..KILLS).map(|_| RUSH.mul_f64(random.random())));
    moments.sort();
    let mut backed_up = Default::default();
    let rush = course.rush(&host, |rush| {
        for (number, moment) in moments.into_iter().enumerate() {
            sleep(moment.saturating_sub(began.elapsed()));
            if number == KILLS / 2 {
                backed_up =
                    (rush.receipts.lock().unwrap().clone(), rush.marked.lock().unwrap().clone());
                workshop.sh("bin/grader course backup killed restored")?;
            }
            server.child.kill().and_then(|()| server.child.wait())?;
            server = Server::start(
                workshop,
                course.folder,
                host.rsplit(':').next().unwrap_or_default(),
            )?;
        }
        Ok(())
    })?;
    for (student, program) in course.programs.iter().enumerate().take(STUDENTS) {
        workshop.file(&format!("killed-class/s{student:04}/second.c"), program)?;
    }
    workshop.sh("bin/grader batch killed/suite killed-class --out killed-batch --no-explain")?;
    let (receipts, marked) = (rush.receipts.into_inner()?, rush.marked.into_inner()?);
    course.check(&host, course.folder, &receipts, &marked)?;
    let attempts = Client::signed_in(&host, &course.secrets[STUDENTS + ALONE])?.get("/staff/")?;
    ensure!(
        attempts.contains(&format!("in {STUDENTS} attempts")),
        "an upload that was sent again was taken twice"
    );
    drop(server);
    let restored = Server::start(workshop, "restored", "0")?;
    course.check(&restored.host, "restored", &backed_up.0, &backed_up.1)?;
    Ok(format!(
        "After {KILLS} kills, all {} receipts and {} marks are there, and each grade is that of a batch. So are the {} \
         and {} from before a backup, in the course that it restores.\n",
        receipts.len(),
        marked.len(),
        backed_up.0.len(),
        backed_up.1.len()
    ))
}
