//! The marking page: how long a marker waits.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::peers::SUM_SUITE;
use crate::workshop::Workshop;

/// How many students are marked in the browser.
const DRAWN: usize = 100;
/// With 3,000 students, this many for each makes 51,000.
const EARLIER_ACTIONS: usize = 17;
const STYLE: &str = "\n[[part]]\nname = 'Style'\npoints = 5\nmanual = true\n";
/// What each student's page has to colour.
const CODE: &str = "project/testcases/dijkstras/submissions/right-textbook/src/dijkstras.cpp";

/// From the first student to the last.
pub fn marking(workshop: &Workshop) -> Result<String> {
    workshop.file("marked/assignment.toml", format!("{SUM_SUITE}{STYLE}"))?;
    workshop.sh("cp -r project/testcases/custom/cases marked")?;
    let mut table =
        "| Students | Earlier actions | First student, ms | Save, ms | Next student, ms | Finish to drawn, ms |\n|--:|--:|--:|--:|--:|--:|\n"
            .to_owned();
    for students in [300, 3000] {
        // Scripts make the class quick to grade.
        workshop.sh(&format!(
            "for n in $(seq {students}); do mkdir -p m{students}/$n; cp {CODE} m{students}/$n/code.hpp
             echo \"echo $n\" > m{students}/$n/sum.sh; done
             bin/grader batch marked m{students} --out marks{students} --no-explain"
        ))?;
        let folder = workshop.path(&format!("marks{students}"));
        with_page(workshop, &folder, |address, _| fill_log(address, students))?;
        let drawn = with_page(workshop, &folder, |address, _| draw(workshop, address))?;
        let row =
            with_page(workshop, &folder, |address, began| mark_everyone(address, students, began))?;
        table += &format!("| {students} | {} | {row} | {drawn} |\n", students * EARLIER_ACTIONS);
    }
    Ok(table)
}

/// Serves the page while `work` runs. That gets the address, and the time of the start.
fn with_page<T>(
    workshop: &Workshop,
    folder: &Path,
    work: impl FnOnce(&str, Instant) -> Result<T>,
) -> Result<T> {
    let began = Instant::now();
    let mut server = Command::new(workshop.program("grader")?)
        .args(["mark", "--no-open"])
        .arg(folder)
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()?;
    let mut address = String::new();
    BufReader::new(server.stdout.take().context("no stdout")?).read_line(&mut address)?;
    let outcome = work(address.trim(), began);
    server.kill()?;
    server.wait()?;
    outcome
}

/// Gives each student comments, and a deduction that is changed many times.
fn fill_log(address: &str, students: usize) -> Result<()> {
    let mut view = post(address, json!({}))?;
    for student in 0..students {
        for number in 0..EARLIER_ACTIONS {
            let action = match number % 4 {
                0 => {
                    json!({ "do": "comment", "id": format!("{student}-{number}"), "text": "Name this" })
                }
                _ => {
                    json!({ "do": "deduct", "name": "Layout", "points": (number % 3).to_string() })
                }
            };
            view = act(address, &view, action)?;
        }
        view = post(address, json!({ "student": view["student"], "step": "next" }))?;
    }
    Ok(())
}

/// Marks some students in Chromium, and times each from the key that finishes the one before.
fn draw(workshop: &Workshop, address: &str) -> Result<String> {
    let scripts = "project/grader/tests/browser";
    if workshop.sh(&format!("command -v chromium && test -d {scripts}/node_modules")).is_err() {
        return Ok("needs Chromium, and `npm install` in grader/tests/browser".to_owned());
    }
    let script = format!("{scripts}/speed.mjs \"$(command -v chromium)\" {address} {DRAWN}");
    workshop.sh(&format!("node {script} > drawn.txt"))?;
    let times = std::fs::read_to_string(workshop.path("drawn.txt"))?;
    let times = times.lines().map(|it| Ok(Duration::from_secs_f64(it.parse::<f64>()? / 1000.0)));
    Ok(spread(times.collect::<Result<_>>()?))
}

/// Marks the whole class, and times each step.
fn mark_everyone(address: &str, students: usize, began: Instant) -> Result<String> {
    let mut view = post(address, json!({}))?;
    let first = began.elapsed();
    let mut saves = Vec::new();
    let mut steps = Vec::new();
    for _ in 0..students {
        let student = &view["student"];
        let began = Instant::now();
        act(
            address,
            &view,
            json!({ "do": "score", "person": student, "part": "Style", "points": "4" }),
        )?;
        saves.push(began.elapsed());
        let began = Instant::now();
        view = post(address, json!({ "student": student, "step": "next_unmarked" }))?;
        steps.push(began.elapsed());
    }
    ensure!(view["left"] == 0, "some students were not marked");
    Ok(format!("{} | {} | {}", first.as_millis(), spread(saves), spread(steps)))
}

/// Does what the page does when a marker acts on `view`.
fn act(address: &str, view: &Value, action: Value) -> Result<Value> {
    let student = &view["student"];
    let request = json!({
        "marker": "bench", "student": student, "seen": view["seen"], "versions": view["versions"],
        "action": action,
    });
    let kept = json!({ "files_key": view["files_key"], "parts": view["parts"], "items": [] });
    post(address, json!({ "student": student, "kept": kept, "request": request }))
}

/// The median, with the 99th percentile in brackets.
fn spread(mut times: Vec<Duration>) -> String {
    times.sort();
    let at = |percent: usize| times[times.len() * percent / 100].as_secs_f64() * 1000.0;
    format!("{:.1} ({:.1})", at(50), at(99))
}

fn post(address: &str, body: Value) -> Result<Value> {
    let (host, path) = address["http://".len()..].split_once('/').context("no address")?;
    let body = body.to_string();
    let head = format!(
        "Host: {host}\r\nConnection: close\r\nContent-Type: application/json\r\nContent-Length: {}",
        body.len()
    );
    let mut stream = TcpStream::connect(host)?;
    stream.write_all(format!("POST /{path}view HTTP/1.1\r\n{head}\r\n\r\n{body}").as_bytes())?;
    let mut response = String::new();
    stream.read_to_string(&mut response)?;
    let (_, json) = response.split_once("\r\n\r\n").context("no response")?;
    serde_json::from_str(json).with_context(|| json.to_owned())
}
