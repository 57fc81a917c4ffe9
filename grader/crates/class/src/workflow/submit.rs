//! `grader submit`: hands work in to a course's server, and waits for its results.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use ureq::Agent;
use ureq::http::Request;

use super::serve::{Received, Step};
use crate::http::{agent, check_address, parse_address};
use crate::marks::log::unique_id;
use engine::intake::upload::{ToSend, check_size, files_to_send};
use model::text::{clip, decode, list, one_line, quote};
use model::{SubmissionResult, Tree};

/// How long a server may be away, as it is for a restart.
const PATIENCE: Duration = Duration::from_secs(120);
const LARGEST_ANSWER: u64 = 64 << 20;

/// What a server says of the course, and of whoever has the link.
#[derive(Serialize, Deserialize)]
pub struct Greeting {
    pub course: String,
    pub account: String,
    pub assignments: Vec<Offered>,
}

/// An assignment that takes work.
#[derive(Serialize, Deserialize)]
pub struct Offered {
    pub name: String,
    /// Whether it is not released, and work would still earn something.
    pub is_current: bool,
}

/// What a server says of an attempt.
#[derive(Serialize, Deserialize)]
pub struct Report {
    #[serde(flatten)]
    pub step: Step,
    pub result: Option<SubmissionResult>,
}

/// Talks to a course's server, as the holder of one link.
pub struct Client {
    agent: Agent,
    origin: String,
    secret: String,
}

/// The server was not reached, or its answer was lost.
#[derive(Debug, thiserror::Error)]
#[error("{why}")]
struct Away {
    why: String,
    /// Whether its machine was reached. If not, the address or the certificate may be wrong.
    is_down: bool,
}

impl Client {
    pub fn new(link: &str) -> Result<Client> {
        let not_a_link =
            "that is not a sign-in link: copy the whole of yours, with what follows the #";
        let address =
            parse_address(link.trim().trim_matches(['<', '>'])).ok().context(not_a_link)?;
        let is_secret =
            |it: &&str| !it.is_empty() && it.bytes().all(|byte| byte.is_ascii_graphic());
        let secret = address.fragment().filter(is_secret).context(not_a_link)?.to_owned();
        check_address(&address).context("the link was not sent")?;
        Ok(Client {
            agent: agent(&address),
            origin: address.origin().ascii_serialization(),
            secret,
        })
    }

    /// It fails if the link is refused. It calls `on_wait` if it has to wait for the server.
    pub fn greet(&self, on_wait: impl FnOnce(&str)) -> Result<Greeting> {
        match self.send("course", None) {
            Err(error) if error.downcast_ref().is_some_and(|it: &Away| it.is_down) => {
                on_wait(&error.to_string());
                patiently(|| self.send("course", None))
            }
            answer => answer,
        }
    }

    /// Sends the files. Whatever is lost on the way, they become one attempt or none.
    pub fn hand_in(&self, assignment: &str, files: &Tree) -> Result<Received> {
        let form = Form::of(files)?;
        let received = patiently(|| self.send(&attempts_of(assignment), Some(&form)));
        received.context("there is no receipt")
    }

    /// Waits until the server has done all it will with an attempt. `tell` hears of each step.
    pub fn wait(
        &self,
        assignment: &str,
        receipt: &str,
        mut tell: impl FnMut(&Report),
    ) -> Result<Report> {
        let path = format!(
            "{}/{}",
            attempts_of(assignment),
            utf8_percent_encode(receipt, NON_ALPHANUMERIC)
        );
        loop {
            let report: Report = patiently(|| self.send(&path, None))
                .context("it is handed in, but its results did not come: see the course's page")?;
            let Some(pause) = report.step.pause() else { return Ok(report) };
            tell(&report);
            sleep(Duration::from_millis(pause));
        }
    }

    fn send<T: DeserializeOwned>(&self, path: &str, form: Option<&Form>) -> Result<T> {
        let request = Request::builder()
            .uri(format!("{}/api/{path}", self.origin))
            .header("Authorization", format!("Bearer {}", self.secret));
        let response = match form {
            None => self.agent.run(request.body(())?),
            Some(Form { boundary, body }) => {
                let kind = format!("multipart/form-data; boundary={boundary}");
                self.agent.run(request.method("POST").header("Content-Type", kind).body(&body[..])?)
            }
        };
        let away = |error| Away {
            is_down: matches!(&error, ureq::Error::Io(it) if it.kind() == ErrorKind::ConnectionRefused),
            why: format!("{} does not answer ({error})", self.origin),
        };
        let mut response = response.map_err(away)?;
        let body =
            response.body_mut().with_config().limit(LARGEST_ANSWER).read_to_vec().map_err(away)?;
        match response.status().as_u16() {
            200 => serde_json::from_slice(&body).map_err(|_| {
                anyhow!("{} is not a course's server, or has another release", self.origin)
            }),
            // It is a proxy that answers.
            502..=504 => {
                bail!(Away { why: format!("{} does not answer", self.origin), is_down: true })
            }
            _ => bail!("{}", one_line(&clip(decode(&body).trim(), 500))),
        }
    }
}

fn attempts_of(assignment: &str) -> String {
    format!("assignments/{}/attempts", utf8_percent_encode(assignment, NON_ALPHANUMERIC))
}

fn patiently<T>(send: impl Fn() -> Result<T>) -> Result<T> {
    let began = Instant::now();
    loop {
        match send() {
            Err(error) if error.is::<Away>() && began.elapsed() < PATIENCE => {
                sleep(Duration::from_millis(500))
            }
            answer => return answer,
        }
    }
}

/// The form that the course's page sends too.
struct Form {
    boundary: String,
    body: Vec<u8>,
}

impl Form {
    fn of(files: &Tree) -> Result<Form> {
        let (id, mut body) = (unique_id()?, Vec::new());
        let boundary = model::fingerprint(&(&id, files));
        let mut field = |name: &str, bytes: &[u8]| {
            write!(
                body,
                "--{boundary}\r\nContent-Disposition: form-data; name=\"{name}\"\r\n\r\n"
            )?;
            body.write_all(bytes).and_then(|()| body.write_all(b"\r\n"))
        };
        field("id", id.as_bytes())?;
        files.folders().try_for_each(|path| field("folder", path.as_bytes()))?;
        for (path, bytes) in files.files() {
            field("path", path.as_bytes()).and_then(|()| field("file", bytes))?;
        }
        write!(body, "--{boundary}--\r\n")?;
        Ok(Form { boundary, body })
    }
}

impl Greeting {
    /// The assignment called `name`. With no name, it is the only one that could be meant.
    pub fn choose(&self, name: Option<&str>) -> Result<&str> {
        let names = |all: &[&Offered]| list(all.iter().map(|it| quote(&it.name)), 20);
        let all = Vec::from_iter(&self.assignments);
        ensure!(!all.is_empty(), "{} has no assignment that is open", self.course);
        let Some(name) = name else {
            let current = Vec::from_iter(self.assignments.iter().filter(|it| it.is_current));
            return match (&current[..], &all[..]) {
                ([only], _) | ([], [only]) => Ok(&only.name),
                ([], _) => bail!("name the assignment: {} has {}", self.course, names(&all)),
                _ => {
                    bail!("name the assignment: {} takes work for {}", self.course, names(&current))
                }
            };
        };
        let found = all.iter().find(|it| it.name.to_lowercase() == name.to_lowercase());
        let missing =
            || format!("{} has no assignment {}; it has {}", self.course, quote(name), names(&all));
        Ok(&found.with_context(missing)?.name)
    }
}

/// What to send of the work at `paths`. A lone folder is the top, and each of several keeps its name.
pub fn read_work(paths: &[&Path]) -> Result<ToSend> {
    let mut all = ToSend { files: Tree::default(), left_out: Vec::new() };
    for path in paths {
        let ToSend { files, left_out } = read_one(path)?;
        let name = path.file_name().filter(|_| paths.len() > 1 && path.is_dir());
        let mut named = Tree::default();
        named.graft(&name.unwrap_or_default().to_string_lossy(), &files);
        if let Some(twice) = named.paths().find(|path| all.files.get(path).is_some()) {
            bail!("two of those files are called {twice}: name the folder that holds them");
        }
        all.files.graft("", &named);
        all.left_out.extend(left_out);
    }
    check_size(&all.files)?;
    Ok(all)
}

fn read_one(path: &Path) -> Result<ToSend> {
    let real = fs::canonicalize(path).with_context(|| format!("cannot read {}", path.display()))?;
    let home = std::env::home_dir().and_then(|home| fs::canonicalize(home).ok());
    ensure!(
        !home.is_some_and(|home| home.starts_with(&real)),
        "{} holds your whole home folder. Name the folder of your work",
        real.display()
    );
    // A link to a file is sent under its own name.
    Ok(files_to_send(if real.is_dir() { &real } else { path })?)
}

fn link_file() -> Option<PathBuf> {
    let own = std::env::var_os("XDG_CONFIG_HOME").filter(|it| !it.is_empty()).map(PathBuf::from);
    Some(own.or_else(|| Some(std::env::home_dir()?.join(".config")))?.join("pathgrade/link"))
}

/// The last link that a server accepted.
pub fn remembered_link() -> Option<String> {
    fs::read_to_string(link_file()?).ok()
}

/// Keeps a link where only its user can read it.
pub fn remember_link(link: &str) -> Result<()> {
    let path = link_file().context("there is no home folder")?;
    let folder = path.parent().context("it names no file")?;
    fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(link.trim().as_bytes())?;
    Ok(file.persist(path).map(drop)?)
}
