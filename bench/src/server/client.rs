//! Talks to a course's server as its users do. A request that gets no answer is sent again.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

const PATIENCE: Duration = Duration::from_secs(120);
const FORM: &str = "multipart/form-data; boundary=edge";
const ATTEMPTS: &str = "/api/assignments/lab/attempts";

pub struct Client {
    host: String,
    /// The line that says who it is.
    header: String,
}

fn form(fields: &[(&str, &str)]) -> String {
    let field = |(name, value): &(&str, &str)| {
        format!("--edge\r\nContent-Disposition: form-data; name=\"{name}\"\r\n\r\n{value}\r\n")
    };
    String::from_iter(fields.iter().map(field)) + "--edge--\r\n"
}

/// The text between the first `start` and the next `end`.
fn between<'a>(text: &'a str, start: &str, end: &str) -> Option<&'a str> {
    Some(text.split_once(start)?.1.split_once(end)?.0)
}

impl Client {
    pub fn with_link(host: &str, secret: &str) -> Client {
        Client { host: host.to_owned(), header: format!("Authorization: Bearer {secret}") }
    }

    pub fn signed_in(host: &str, secret: &str) -> Result<Client> {
        let (head, _) =
            Client::with_link(host, "").send("POST /sign-in", FORM, &form(&[("link", secret)]))?;
        let cookie = between(&head, "set-cookie: ", ";").context("there is no cookie")?;
        Ok(Client { host: host.to_owned(), header: format!("Cookie: {cookie}") })
    }

    /// The head and the body of the answer.
    fn send(&self, request: &str, kind: &str, body: &str) -> Result<(String, String)> {
        let Client { host, header } = self;
        let message = format!(
            "{request} HTTP/1.1\r\nHost: {host}\r\nOrigin: http://{host}\r\n{header}\r\nContent-Type: {kind}\r\n\
             Content-Length: {}\r\nConnection: close\r\n\r\n{body}",
            body.len()
        );
        let try_once = || {
            let (mut stream, mut answer) = (TcpStream::connect(host).ok()?, String::new());
            stream
                .write_all(message.as_bytes())
                .and_then(|()| stream.read_to_string(&mut answer))
                .ok()?;
            let (head, body) = answer.split_once("\r\n\r\n")?;
            let length: usize =
                between(&format!("{head}\r\n"), "content-length: ", "\r\n")?.parse().ok()?;
            (body.len() == length).then(|| (head.to_owned(), body.to_owned()))
        };
        let began = Instant::now();
        loop {
            if let Some((head, body)) = try_once() {
                ensure!(head.starts_with("HTTP/1.1 200"), "{request}: {body}");
                return Ok((head, body));
            }
            ensure!(began.elapsed() < PATIENCE, "{request} got no answer");
            sleep(Duration::from_millis(200));
        }
    }

    pub fn get(&self, path: &str) -> Result<String> {
        Ok(self.send(&format!("GET {path}"), "text/plain", "")?.1)
    }

    /// Returns the receipt.
    pub fn hand_in(&self, id: &str, program: &str) -> Result<String> {
        self.get("/api/course")?;
        let fields = form(&[("id", id), ("path", "second.c"), ("file", program)]);
        let answer: Value =
            serde_json::from_str(&self.send(&format!("POST {ATTEMPTS}"), FORM, &fields)?.1)?;
        Ok(answer["receipt"].as_str().context("there is no receipt")?.to_owned())
    }

    pub fn report(&self, receipt: &str) -> Result<Value> {
        Ok(serde_json::from_str(&self.get(&format!("{ATTEMPTS}/{receipt}"))?)?)
    }

    /// On the marking page, from the student whose row has `name`.
    pub fn take_a_point(&self, name: &str) -> Result<()> {
        let post = |path: &str, body: Value| -> Result<Value> {
            let (_, answer) = self.send(
                &format!("POST /staff/lab/{path}"),
                "application/json",
                &body.to_string(),
            )?;
            Ok(serde_json::from_str(&answer)?)
        };
        let list = post("list", json!({}))?;
        let row = list.as_str().and_then(|list| list.split("<li ").find(|row| row.contains(name)));
        let student = row
            .and_then(|row| between(row, "data-student=\"", "\""))
            .context("they are not listed")?;
        let view = post("view", json!({ "student": student }))?;
        let request = json!({
            "marker": "", "id": name, "student": student, "seen": view["seen"], "versions": view["versions"],
            "action": { "do": "deduct", "name": "Layout", "points": "1" },
        });
        post("view", json!({ "student": student, "request": request })).map(drop)
    }
}
