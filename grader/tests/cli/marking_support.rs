//! Starts `grader mark`, and talks to it as its page does.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::support::*;

/// A running `grader mark`. Dropping it kills it.
pub struct Server {
    pub child: Child,
    pub address: String,
}

/// One marker's tab.
pub struct Tab<'a> {
    server: &'a Server,
    marker: &'a str,
    pub browser: &'a str,
    pub view: Value,
}

impl Server {
    pub fn start(desk: &Desk, folder: &str) -> Server {
        Server::of(desk.command(&format!("mark {folder} --no-open --as ada")))
    }

    pub fn of(mut command: Command) -> Server {
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut address = String::new();
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut address).unwrap();
        assert!(address.starts_with("http://127.0.0.1:"), "{address:?}");
        Server { child, address: address.trim().to_owned() }
    }

    /// Such as `127.0.0.1:8000`, and the token.
    pub fn host_and_token(&self) -> (&str, &str) {
        self.address["http://".len()..].trim_end_matches('/').split_once('/').unwrap()
    }

    /// The status and the whole response. The status is 0 if there is none.
    pub fn send(&self, head: &str, body: &str) -> (u16, String) {
        let mut response = Vec::new();
        if let Ok(mut stream) = TcpStream::connect(self.host_and_token().0) {
            let _ =
                stream.write_all(format!("{head}\r\nConnection: close\r\n\r\n{body}").as_bytes());
            let _ = stream.read_to_end(&mut response);
        }
        let response = String::from_utf8_lossy(&response).into_owned();
        (response.get(9..12).and_then(|status| status.parse().ok()).unwrap_or(0), response)
    }

    pub fn get(&self, path: &str) -> (u16, String) {
        self.get_with("", path)
    }

    /// `settings` are those of the page's cookie.
    pub fn get_with(&self, settings: &str, path: &str) -> (u16, String) {
        let (host, token) = self.host_and_token();
        let cookie = format!("Cookie: other=1; pathgrade={settings}");
        self.send(&format!("GET /{token}/{path} HTTP/1.1\r\nHost: {host}\r\n{cookie}"), "")
    }

    /// Sends a form as the marker `ada`.
    pub fn submit(&self, path: &str, fields: &[(&str, &str)]) -> Result<Value, String> {
        let mut body = String::new();
        for (name, value) in fields.iter().chain(&[("marker", "ada")]) {
            let file = if *name == "roster" { "; filename=\"../book.csv\"" } else { "" };
            let head = format!("Content-Disposition: form-data; name=\"{name}\"{file}");
            body += &format!("--edge\r\n{head}\r\n\r\n{value}\r\n");
        }
        self.post_as("multipart/form-data; boundary=edge", path, &(body + "--edge--\r\n"))
    }

    pub fn post(&self, path: &str, body: Value) -> Result<Value, String> {
        self.post_as("application/json", path, &body.to_string())
    }

    fn post_as(&self, kind: &str, path: &str, body: &str) -> Result<Value, String> {
        let (host, token) = self.host_and_token();
        let head = format!(
            "POST /{token}/{path} HTTP/1.1\r\nHost: {host}\r\nContent-Type: {kind}\r\n\
             Content-Length: {}",
            body.len()
        );
        let (_, response) = self.send(&head, body);
        let body = response.split_once("\r\n\r\n").unwrap_or_default().1;
        serde_json::from_str(body).map_err(|_| body.to_owned())
    }

    /// A tab that shows the group whose title has `name`.
    pub fn open<'a>(&'a self, marker: &'a str, name: &str) -> Tab<'a> {
        let list = self.post("list", json!({})).unwrap();
        let row = list.as_str().unwrap().split("<li ").find(|row| row.contains(name)).unwrap();
        let view = self.post("view", json!({ "student": attribute(row, "student") })).unwrap();
        Tab { server: self, marker, browser: "", view }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Tab<'_> {
    /// The action is for the group's first member, unless it names a `person`. Its
    /// `request` is the request's id.
    pub fn try_act(&mut self, mut action: Value) -> Result<(), String> {
        let Value::Object(view) = &self.view else { unreachable!() };
        if action["person"].is_null() {
            action["person"] = view["student"].clone();
        }
        let request = json!({
            "marker": self.marker, "browser": self.browser, "id": action["request"].as_str().unwrap_or_default(), "action": action,
            "student": view["student"], "seen": view["seen"], "versions": view["versions"],
        });
        let body = json!({ "student": view["student"], "request": request });
        self.view = self.server.post("view", body)?;
        Ok(())
    }

    #[track_caller]
    pub fn act(&mut self, action: Value) -> &mut Self {
        self.try_act(action).unwrap();
        self
    }

    #[track_caller]
    pub fn score(&mut self, part: &str, points: &str) -> &mut Self {
        self.act(json!({ "do": "score", "part": part, "points": points }))
    }

    /// Gives the first item whose row has `words`, or takes it back.
    #[track_caller]
    pub fn item(&mut self, words: &str, is_given: bool) -> &mut Self {
        let row =
            self.html("marks").split("<div class=\"item").skip(1).find(|it| it.contains(words));
        self.act(json!({ "do": "item", "item": attribute(row.expect(words), "item"), "is_given": is_given }))
    }

    pub fn html(&self, piece: &str) -> &str {
        self.view[piece].as_str().unwrap()
    }

    /// Presses the button that follows `words` in the panel.
    #[track_caller]
    pub fn press_after(&mut self, words: &str) -> &mut Self {
        let after = self.html("marks").split_once(words).expect(words).1;
        self.act(json!({ "do": attribute(after, "do"), "value": attribute(after, "value") }))
    }

    /// Lines of the first file.
    pub fn lines(&self, first: u32, last: u32) -> Value {
        let [person, file, hash] =
            ["person", "file", "hash"].map(|it| attribute(self.html("files"), it));
        json!({ "person": person, "file": file, "hash": hash, "first": first, "last": last })
    }
}

/// The first `data-NAME` in some HTML.
pub fn attribute<'a>(html: &'a str, name: &str) -> &'a str {
    html.split_once(&format!("data-{name}=\"")).expect(name).1.split('"').next().unwrap()
}

/// Whether a script in `tests/browser` can run here.
pub fn has_browser() -> bool {
    let is_installed = project("grader/tests/browser/node_modules/axe-core").is_dir();
    has_tool("chromium")
        && has_tool("node")
        && has(is_installed, "`npm install` in grader/tests/browser")
}

/// Runs a script in `tests/browser`, and returns what it prints.
#[track_caller]
pub fn in_browser(desk: &Desk, script: &str, arguments: &str) -> String {
    let script = project("grader/tests/browser").join(script);
    desk.sh(&format!("node '{}' \"$(command -v chromium)\" {arguments}", script.display()))
}
