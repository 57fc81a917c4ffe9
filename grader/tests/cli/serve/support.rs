//! Starts `grader serve`, and talks to it as its pages do.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use pathgrade::SubmissionResult;
use serde_json::{Value, json};

use crate::marking_support::attribute;
use crate::support::*;

/// A running server. Dropping it kills it.
pub struct Served<'a> {
    pub desk: &'a Desk,
    pub child: Child,
    /// Such as `http://127.0.0.1:8000`.
    pub address: String,
    /// By the start of each address, such as `ta`.
    pub links: HashMap<String, String>,
}

/// Someone at a browser.
#[derive(Clone)]
pub struct Browser {
    pub host: String,
    /// Whole lines, such as their cookie's.
    pub headers: String,
}

/// The status is 0 if there was no answer.
#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub head: String,
    pub body: String,
}

impl<'a> Served<'a> {
    /// Serves the desk's own folder.
    pub fn start(desk: &'a Desk) -> Served<'a> {
        Served::of(desk, desk.command("serve . --port 0"), ".")
    }

    pub fn of(desk: &'a Desk, command: Command, folder: &str) -> Served<'a> {
        let (child, address) = spawn(command);
        let mut served = Served { desk, child, address, links: HashMap::new() };
        served.make_links(folder);
        served
    }

    pub fn make_links(&mut self, folder_and_flags: &str) {
        let table = self
            .desk
            .run(&format!("course links {folder_and_flags} --url {}", self.address))
            .exits(0)
            .stdout;
        let rows = table.lines().skip(1).map(|row| row.split_once(',').unwrap());
        self.links.extend(
            rows.map(|(email, link)| (email.split('@').next().unwrap().into(), link.into())),
        );
    }

    /// Kills it, and starts it again on its port.
    pub fn restart(&mut self) {
        self.kill();
        let port = self.address.rsplit(':').next().unwrap();
        (self.child, _) = spawn(self.desk.command(&format!("serve . --port {port}")));
    }

    pub fn kill(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }

    pub fn secret(&self, who: &str) -> &str {
        self.links[who].split_once('#').unwrap().1
    }

    pub fn stranger(&self) -> Browser {
        Browser {
            host: self.address.split_once("//").unwrap().1.to_owned(),
            headers: String::new(),
        }
    }

    #[track_caller]
    pub fn sign_in(&self, who: &str) -> Browser {
        let reply = self.stranger().post("/sign-in", &[("link", &self.links[who])]).is(200);
        let cookie = reply.header("set-cookie").split(';').next().unwrap();
        Browser { headers: format!("Cookie: {cookie}\r\n"), ..self.stranger() }
    }

    /// As `grader submit` is.
    pub fn with_link(&self, who: &str) -> Browser {
        Browser {
            headers: format!("Authorization: Bearer {}\r\n", self.secret(who)),
            ..self.stranger()
        }
    }

    /// Runs `grader submit`, with a home of its own.
    pub fn run_submit(&self, arguments: &str) -> Ran {
        let mut command = self.desk.command(&format!("submit {arguments}"));
        command.env("XDG_CONFIG_HOME", self.desk.path(".config")).stdin(Stdio::null());
        command.output().unwrap().into()
    }

    /// Hands in a line of letters.
    pub fn try_submit(&self, who: &str, lab: &str, letters: &str) -> Ran {
        self.desk.write(&format!(".work/{who}/main.letters"), letters);
        self.run_submit(&format!("{lab} .work/{who} --json --link {}", self.links[who]))
    }

    #[track_caller]
    pub fn submit(&self, who: &str, lab: &str, letters: &str) -> SubmissionResult {
        self.try_submit(who, lab, letters).json()
    }

    pub fn log(&self) -> String {
        self.desk.read("grades/server.log")
    }
}

fn spawn(mut command: Command) -> (Child, String) {
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let (mut address, mut stderr) = (String::new(), child.stderr.take().unwrap());
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut address).unwrap();
    assert!(address.starts_with("http"), "{}", std::io::read_to_string(stderr).unwrap());
    std::thread::spawn(move || std::io::copy(&mut stderr, &mut std::io::sink()));
    (child, address.trim().to_owned())
}

impl Drop for Served<'_> {
    fn drop(&mut self) {
        self.kill();
    }
}

/// The body of a form, with the boundary `edge`.
pub fn form(fields: &[(&str, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut body = Vec::new();
    for (name, value) in fields {
        write!(body, "--edge\r\nContent-Disposition: form-data; name=\"{name}\"\r\n\r\n").unwrap();
        body.extend([value.as_ref(), b"\r\n"].concat());
    }
    [&body, &b"--edge--\r\n"[..]].concat()
}

pub const FORM: &str = "Content-Type: multipart/form-data; boundary=edge\r\n";

impl Browser {
    /// `headers` are whole lines, and all that the request has besides the browser's own.
    pub fn send(&self, request: &str, headers: &str, body: &[u8]) -> Reply {
        let Browser { host, headers: own } = self;
        let host_line =
            if headers.contains("Host:") { String::new() } else { format!("Host: {host}\r\n") };
        let head =
            format!("{request} HTTP/1.1\r\n{host_line}{own}{headers}Connection: close\r\n\r\n");
        let mut response = Vec::new();
        if let Ok(mut stream) = TcpStream::connect(host) {
            let _ = stream.write_all(&[head.as_bytes(), body].concat());
            let _ = stream.read_to_end(&mut response);
        }
        let response = String::from_utf8_lossy(&response);
        let (head, body) = response.split_once("\r\n\r\n").unwrap_or_default();
        let status = head.get(9..12).and_then(|status| status.parse().ok()).unwrap_or(0);
        Reply { status, head: head.to_owned(), body: body.to_owned() }
    }

    pub fn get(&self, path: &str) -> Reply {
        self.send(&format!("GET {path}"), "", b"")
    }

    /// The text of a page, without its markup.
    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        let page = self.get(path).is(200).body;
        let main = page.split_once("<main>").unwrap().1.split("</main>").next().unwrap();
        let text = regex::Regex::new("<[^>]*>").unwrap().replace_all(main, " ");
        Vec::from_iter(text.split_whitespace()).join(" ").replace(" .", ".").replace("&#39;", "'")
    }

    pub fn post_as(&self, kind: &str, path: &str, body: &[u8]) -> Reply {
        let headers =
            format!("{kind}Origin: http://{}\r\nContent-Length: {}\r\n", self.host, body.len());
        self.send(&format!("POST {path}"), &headers, body)
    }

    pub fn post(&self, path: &str, fields: &[(&str, &str)]) -> Reply {
        self.post_as(FORM, path, &form(fields))
    }

    /// Hands in a line of letters on the page at `work`, with any `more` fields.
    pub fn hand_in(&self, work: &str, letters: &str, more: &[(&str, &str)]) -> Reply {
        self.post(
            &format!("{work}/attempts"),
            &[&[("path", "main.letters"), ("file", letters)], more].concat(),
        )
    }

    /// The page, once every attempt on it is graded and the one that it shows is explained.
    #[track_caller]
    pub fn read_when_done(&self, path: &str) -> String {
        let is_done = |text: &str| {
            !["not graded yet", "in the queue", "Looking for", "being graded"]
                .iter()
                .any(|it| text.contains(it))
        };
        wait_until(|| is_done(&self.read(path)));
        self.read(path)
    }

    /// Does something on the marking page, to the group whose title has `name`.
    pub fn mark(&self, lab: &str, name: &str, mut action: Value) -> Option<()> {
        let post = |path: &str, body: Value| {
            let reply = self.post_as(
                "Content-Type: application/json\r\n",
                &format!("/staff/{lab}/{path}"),
                body.to_string().as_bytes(),
            );
            assert!([0, 200].contains(&reply.status), "{reply:?}");
            serde_json::from_str::<Value>(&reply.body).ok()
        };
        let list = post("list", json!({}))?;
        let row = list.as_str()?.split("<li ").find(|row| row.contains(name))?;
        let view = post("view", json!({ "student": attribute(row, "student") }))?;
        action["person"] = view["student"].clone();
        let request = json!({
            "marker": "someone else", "action": action, "student": view["student"], "seen": view["seen"], "versions": view["versions"],
        });
        post("view", json!({ "student": view["student"], "request": request })).map(drop)
    }
}

impl Reply {
    #[track_caller]
    pub fn is(self, status: u16) -> Reply {
        assert_eq!(self.status, status, "{}", self.body);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Reply {
        assert!(self.body.contains(text), "no {text:?} in: {}", self.body);
        self
    }

    /// It is empty if there is none. `name` is in lower case.
    pub fn header(&self, name: &str) -> &str {
        self.head
            .lines()
            .find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
            .unwrap_or_default()
    }

    /// That of the attempt which the page has just handed in.
    #[track_caller]
    pub fn receipt(self) -> String {
        self.is(200).body.split_once("attempt=").unwrap().1[..12].to_owned()
    }
}

#[track_caller]
pub fn assert_has(text: &str, wanted: &[&str]) {
    wanted.iter().for_each(|wanted| assert!(text.contains(wanted), "no {wanted:?} in: {text}"));
}
