//! A careful HTTP client for one Canvas server. The token goes to that server, and to no other.

use std::io::Read;
use std::thread::sleep;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde::de::DeserializeOwned;
use ureq::http::{HeaderMap, Method, Request, Response};
use ureq::{Agent, Body};
use url::Url;

use crate::http::{agent, check_address, is_loopback, parse_address};
use model::text::{clip, one_line};

const MOST_TRIES: u32 = 5;
/// Being throttled costs nothing, so it is waited out for longer.
const MOST_THROTTLED_TRIES: u32 = 12;
const LONGEST_WAIT: Duration = Duration::from_secs(60);
/// After this many students in a row get no answer, the server is taken to be down.
const MOST_UNANSWERED: u32 = 3;
const MOST_REDIRECTS: usize = 5;
const MOST_PAGES: usize = 10_000;
/// One byte more than a submission may have, so that intake refuses a larger file.
const LARGEST_BODY: u64 = (128 << 20) + 1;

/// Talks to one server.
pub struct Client {
    agent: Agent,
    home: Url,
    token: String,
}

/// A whole response.
pub struct Reply {
    address: Url,
    status: u16,
    headers: HeaderMap,
    pub body: Vec<u8>,
}

/// What a request sends.
pub enum Payload<'a> {
    None,
    /// Its media type and its bytes.
    Data(&'a str, &'a [u8]),
    /// The same for a place to upload to, which never gets the token.
    Upload(&'a str, &'a [u8]),
}

/// The request may or may not have been carried out.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct NoAnswer(String);

/// A request got no answer, however often it was tried.
#[derive(Debug, thiserror::Error)]
#[error("{0}. Run the command again to go on")]
struct GaveUp(String);

/// The server will not do this one thing. It may still do others.
#[derive(Debug, thiserror::Error)]
pub enum Refused {
    #[error("your Canvas account or token lacks the permission to grade this assignment")]
    Forbidden,
    #[error("{0} has no such course, assignment or file: check the address")]
    NotFound(String),
    #[error("{0}")]
    Other(String),
}

/// Tells one student's failure from one that everyone after them would share.
#[derive(Default)]
pub struct Triage {
    unanswered: u32,
}

impl Triage {
    /// The inner error is only this student's. The outer one must stop the command.
    pub fn sort<T>(&mut self, result: Result<T>) -> Result<Result<T>> {
        let is_unanswered = result.as_ref().is_err_and(|error| error.is::<GaveUp>());
        self.unanswered = if is_unanswered { self.unanswered + 1 } else { 0 };
        match result {
            Err(error) if is_unanswered && self.unanswered < MOST_UNANSWERED => Ok(Err(error)),
            Err(error) if !error.is::<Refused>() => Err(error),
            result => Ok(result),
        }
    }
}

impl Client {
    /// A client that gives `token` only to the server of `home`.
    pub fn new(home: Url, token: String) -> Client {
        Client { agent: agent(&home), home, token }
    }

    /// Fetches an address, and follows its redirects.
    pub fn get(&self, address: &str) -> Result<Reply> {
        let mut address = parse_address(address)?;
        for _ in 0..=MOST_REDIRECTS {
            let reply = with_retries(|| self.send(Method::GET, address.as_str(), &Payload::None))?;
            match reply.location().filter(|_| (300..=399).contains(&reply.status)) {
                Some(next) => address = next?,
                None => return Ok(reply),
            }
        }
        bail!("there are too many redirects")
    }

    /// Every item of a list, from all its pages.
    pub fn get_all<T: DeserializeOwned>(&self, address: &str) -> Result<Vec<T>> {
        let mut items = Vec::new();
        let mut address = address.to_owned();
        for _ in 0..MOST_PAGES {
            let reply = self.get(&address)?;
            items.extend(reply.json::<Vec<T>>()?);
            let Some(next) = reply.next_page() else { return Ok(items) };
            let next = reply.resolve(next)?;
            ensure!(
                self.is_home(&next),
                "Canvas's next page is on another server, which gets no token"
            );
            address = next.into();
        }
        bail!("Canvas's list does not end")
    }

    /// Sends one request. It waits and tries again only if it is throttled, and so was not carried out.
    pub fn send(&self, method: Method, address: &str, payload: &Payload) -> Result<Reply> {
        let address = &parse_address(address)?;
        check_address(address)?;
        ensure!(
            is_loopback(&self.home) || !is_loopback(address),
            "Canvas named an address on this machine"
        );
        for tries in 0..MOST_THROTTLED_TRIES {
            let reply = self.send_once(&method, address, payload)?;
            let is_throttled = reply.status == 429
                || (reply.status == 403 && reply.text().contains("Rate Limit Exceeded"));
            if !is_throttled {
                return self.check(reply);
            }
            let asked =
                reply.header("retry-after").and_then(|it| it.parse().ok()).map(Duration::from_secs);
            sleep(asked.unwrap_or(pause(tries)).min(LONGEST_WAIT));
        }
        bail!("Canvas keeps saying that there are too many requests: try again in a few minutes")
    }

    fn send_once(&self, method: &Method, address: &Url, payload: &Payload) -> Result<Reply> {
        let mut request = Request::builder().method(method).uri(address.as_str());
        if self.is_home(address) && !matches!(payload, Payload::Upload(..)) {
            request = request.header("Authorization", format!("Bearer {}", self.token));
        }
        let response = match *payload {
            Payload::None => self.agent.run(request.body(())?),
            Payload::Data(kind, bytes) | Payload::Upload(kind, bytes) => {
                self.agent.run(request.header("Content-Type", kind).body(bytes)?)
            }
        };
        let host = address.host_str().unwrap_or_default();
        let reply = response.and_then(|response| read_whole(address, response));
        Ok(reply.map_err(|error| NoAnswer(format!("there is no answer from {host}: {error}")))?)
    }

    fn is_home(&self, address: &Url) -> bool {
        address.origin() == self.home.origin()
    }

    /// Turns a refusal into a plain message.
    fn check(&self, reply: Reply) -> Result<Reply> {
        let Reply { status, .. } = reply;
        let said = clip(&one_line(&reply.text().replace(&self.token, "…")), 200);
        let host = reply.address.host_str().unwrap_or_default();
        match status {
            ..=399 => Ok(reply),
            500.. | 408 => Err(NoAnswer(format!("{host} failed, with status {status}")).into()),
            _ if !self.is_home(&reply.address) => {
                bail!(Refused::Other(format!(
                    "{host}, where Canvas keeps its files, refused with status {status}"
                )))
            }
            // Canvas also answers 401 to a good token that lacks a permission.
            401 if !said.contains("unauthorized") && !said.contains("Insufficient scopes") => {
                bail!(
                    "Canvas does not accept the token in CANVAS_TOKEN, which may have expired: make a \
                 new one under Account, Settings"
                )
            }
            401 | 403 => bail!(Refused::Forbidden),
            404 => bail!(Refused::NotFound(host.to_owned())),
            _ => bail!(Refused::Other(format!("Canvas refused with status {status}: {said}"))),
        }
    }
}

fn read_whole(address: &Url, response: Response<Body>) -> Result<Reply, ureq::Error> {
    let (head, reader) = response.into_parts();
    let mut body = Vec::new();
    reader.into_reader().take(LARGEST_BODY).read_to_end(&mut body)?;
    Ok(Reply {
        address: address.clone(),
        status: head.status.as_u16(),
        headers: head.headers,
        body,
    })
}

/// Runs `attempt` again after a pause, a few times, while it gets no answer. It must be safe to repeat.
pub fn with_retries<T>(mut attempt: impl FnMut() -> Result<T>) -> Result<T> {
    let mut tries = 0;
    loop {
        match attempt() {
            Err(error) if error.is::<NoAnswer>() && tries + 1 < MOST_TRIES => sleep(pause(tries)),
            // It is no longer a `NoAnswer`, so that a caller's own retries do not multiply these.
            Err(error) if error.is::<NoAnswer>() => {
                bail!(GaveUp(format!("{error:#}")));
            }
            other => return other,
        }
        tries += 1;
    }
}

fn pause(tries: u32) -> Duration {
    Duration::from_millis(250) * 2u32.pow(tries)
}

impl Reply {
    /// Its body, as JSON.
    pub fn json<T: DeserializeOwned>(&self) -> Result<T> {
        let parsed = serde_json::from_slice(&self.body).ok();
        parsed.context("the answer is not one of Canvas's: check the address")
    }

    /// Where it points, if it does.
    pub fn location(&self) -> Option<Result<Url>> {
        Some(self.resolve(self.header("location")?))
    }

    fn resolve(&self, target: &str) -> Result<Url> {
        self.address.join(target).ok().context("Canvas named something that is not a web address")
    }

    fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    fn text(&self) -> String {
        String::from_utf8_lossy(&self.body[..self.body.len().min(4096)]).into_owned()
    }

    fn next_page(&self) -> Option<&str> {
        let headers = self.headers.get_all("link").into_iter().filter_map(|it| it.to_str().ok());
        let mut links = headers.flat_map(|it| it.split('<')).filter_map(|it| it.split_once('>'));
        let next =
            links.find(|(_, rest)| rest.to_lowercase().replace('"', "").contains("rel=next"));
        next.map(|(address, _)| address)
    }
}
