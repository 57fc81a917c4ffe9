//! The marking page: how long a marker waits, from the first student to the last.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::peers::SUM_SUITE;
use crate::workshop::Workshop;

const STYLE: &str = "\n[[part]]\nname = 'Style'\npoints = 5\nmanual = true\n";
/// What each student's page has to colour.
const CODE: &str = "project/testcases/dijkstras/submissions/right-textbook/src/dijkstras.cpp";

pub fn run(workshop: &Workshop) -> Result<String> {
    workshop.file("marked/assignment.toml", format!("{SUM_SUITE}{STYLE}"))?;
    workshop.sh("cp -r project/testcases/custom/cases marked")?;
    let mut table =
        "| Students | First student, ms | Save, ms | Next student, ms |\n|--:|--:|--:|--:|\n"
            .to_owned();
    for students in [300, 3000] {
        // Scripts make the class quick to grade.
        workshop.sh(&format!(
            "for n in $(seq {students}); do mkdir -p m{students}/$n; cp {CODE} m{students}/$n/code.hpp
             echo \"echo $n\" > m{students}/$n/sum.sh; done
             bin/grader batch marked m{students} --out marks{students} --no-explain"
        ))?;
        let began = Instant::now();
        let mut server = Command::new(workshop.program("grader")?)
            .args(["mark", "--no-open"])
            .arg(workshop.path(&format!("marks{students}")))
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let mut address = String::new();
        BufReader::new(server.stdout.take().context("no stdout")?).read_line(&mut address)?;
        let row = mark_everyone(address.trim(), students, began);
        server.kill()?;
        server.wait()?;
        table += &format!("| {students} | {} |\n", row?);
    }
    Ok(table)
}

/// Marks the whole class, so that the log grows as it does in use.
fn mark_everyone(address: &str, students: usize, began: Instant) -> Result<String> {
    let mut view = post(address, json!({}))?;
    let first = began.elapsed();
    let mut saves = Vec::new();
    let mut steps = Vec::new();
    for _ in 0..students {
        let student = &view["student"];
        let request = json!({
            "marker": "bench", "student": student, "seen": view["seen"], "versions": view["versions"],
            "action": { "do": "score", "person": student, "part": "Style", "points": "4" },
        });
        let settings = json!({ "files_key": view["files_key"] });
        let began = Instant::now();
        post(address, json!({ "student": student, "settings": settings, "request": request }))?;
        saves.push(began.elapsed());
        let began = Instant::now();
        view = post(address, json!({ "student": student, "step": "next_unmarked" }))?;
        steps.push(began.elapsed());
    }
    ensure!(view["left"] == 0, "some students were not marked");
    Ok(format!("{} | {} | {}", first.as_millis(), spread(saves), spread(steps)))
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
    let head = format!("Host: {host}\r\nConnection: close\r\nContent-Length: {}", body.len());
    let mut stream = TcpStream::connect(host)?;
    stream.write_all(format!("POST /{path}view HTTP/1.1\r\n{head}\r\n\r\n{body}").as_bytes())?;
    let mut response = String::new();
    stream.read_to_string(&mut response)?;
    let (_, json) = response.split_once("\r\n\r\n").context("no response")?;
    serde_json::from_str(json).with_context(|| json.to_owned())
}
