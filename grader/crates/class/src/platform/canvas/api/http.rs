//! A careful HTTP client for one Canvas server. The token goes to that server, and to no other.

use std::sync::Arc;
use std::thread::sleep;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::de::DeserializeOwned;
use ureq::http::{HeaderMap, Method, Request, Response, Uri};
use ureq::tls::TlsConfig;
use ureq::{Agent, Body};

use model::text::{clip, one_line};

const CONNECT_TIME: Duration = Duration::from_secs(20);
const ANSWER_TIME: Duration = Duration::from_secs(60);
const BODY_TIME: Duration = Duration::from_secs(600);
const MOST_TRIES: u32 = 5;
/// Being throttled costs nothing, so it is waited out for longer.
const MOST_THROTTLED_TRIES: u32 = 12;
const LONGEST_WAIT: Duration = Duration::from_secs(60);
const MOST_REDIRECTS: usize = 5;
const MOST_PAGES: usize = 10_000;
/// One byte more than a submission may have, so that intake refuses a larger file.
const LARGEST_BODY: u64 = (128 << 20) + 1;

/// The scheme, host and port of a server.
#[derive(Clone, PartialEq)]
pub struct Origin {
    is_https: bool,
    host: String,
    port: u16,
}

/// Talks to one server.
pub struct Client {
    agent: Agent,
    home: Origin,
    token: String,
}

/// A whole response.
pub struct Reply {
    pub status: u16,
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

impl Origin {
    /// The origin of an address. It must use HTTPS, unless it is on this machine.
    pub fn of(address: &str) -> Result<Origin> {
        let uri: Uri = address.parse().ok().context("it is not a web address")?;
        let (Some(scheme @ ("http" | "https")), Some(host)) = (uri.scheme_str(), uri.host()) else {
            bail!("the address should start with https://");
        };
        ensure!(
            uri.authority().is_some_and(|it| !it.as_str().contains('@')),
            "the address has a user name in it"
        );
        let is_https = scheme == "https";
        let port = uri.port_u16().unwrap_or(if is_https { 443 } else { 80 });
        let origin = Origin { is_https, host: host.to_lowercase(), port };
        ensure!(
            is_https || origin.is_loopback(),
            "the address of {host} should start with https://"
        );
        Ok(origin)
    }

    fn is_loopback(&self) -> bool {
        ["localhost", "127.0.0.1", "[::1]"].contains(&self.host.as_str())
    }

    /// The start of an address.
    pub fn address(&self) -> String {
        match (self.is_https, self.port) {
            (true, 443) => format!("https://{}", self.host),
            (true, port) => format!("https://{}:{port}", self.host),
            (false, port) => format!("http://{}:{port}", self.host),
        }
    }
}

impl Client {
    /// A client that gives `token` only to `home`.
    pub fn new(home: Origin, token: String) -> Client {
        #[allow(
            deprecated,
            reason = "ring lacks only post-quantum key exchange, and builds far faster"
        )]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let mut config = Agent::config_builder()
            .tls_config(TlsConfig::builder().unversioned_rustls_crypto_provider(provider).build())
            .max_redirects(0)
            .http_status_as_error(false)
            .user_agent(concat!("pathgrade/", env!("CARGO_PKG_VERSION")))
            .timeout_resolve(Some(CONNECT_TIME))
            .timeout_connect(Some(CONNECT_TIME))
            .timeout_send_body(Some(BODY_TIME))
            .timeout_recv_response(Some(ANSWER_TIME))
            .timeout_recv_body(Some(BODY_TIME));
        // A proxy could read a request that is not encrypted.
        if home.is_loopback() {
            config = config.proxy(None);
        }
        Client { agent: config.build().into(), home, token }
    }

    /// Fetches an address, and follows its redirects.
    pub fn get(&self, address: &str) -> Result<Reply> {
        let mut address = address.to_owned();
        for _ in 0..=MOST_REDIRECTS {
            let reply = with_retries(|| self.send(Method::GET, &address, &Payload::None))?;
            match reply.location(&address).filter(|_| reply.is_redirect()) {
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
            address = resolve(&address, next)?;
            ensure!(
                Origin::of(&address)? == self.home,
                "Canvas's next page is on another server, which gets no token"
            );
        }
        bail!("Canvas's list does not end")
    }

    /// Sends one request. It waits and tries again only if it is throttled, and so was not carried out.
    pub fn send(&self, method: Method, address: &str, payload: &Payload) -> Result<Reply> {
        let origin = Origin::of(address)?;
        ensure!(
            self.home.is_loopback() || !origin.is_loopback(),
            "Canvas named an address on this machine"
        );
        for tries in 0..MOST_THROTTLED_TRIES {
            let reply = self.send_once(&method, address, &origin, payload)?;
            let is_throttled = reply.status == 429
                || (reply.status == 403 && reply.text().contains("Rate Limit Exceeded"));
            if !is_throttled {
                return self.check(reply, &origin);
            }
            let asked =
                reply.header("retry-after").and_then(|it| it.parse().ok()).map(Duration::from_secs);
            sleep(asked.unwrap_or(pause(tries)).min(LONGEST_WAIT));
        }
        bail!("Canvas keeps saying that there are too many requests: try again in a few minutes")
    }

    fn send_once(
        &self,
        method: &Method,
        address: &str,
        origin: &Origin,
        payload: &Payload,
    ) -> Result<Reply> {
        let mut request = Request::builder().method(method).uri(address);
        if *origin == self.home && !matches!(payload, Payload::Upload(..)) {
            request = request.header("Authorization", format!("Bearer {}", self.token));
        }
        let response = match *payload {
            Payload::None => self.agent.run(request.body(())?),
            Payload::Data(kind, bytes) | Payload::Upload(kind, bytes) => {
                self.agent.run(request.header("Content-Type", kind).body(bytes)?)
            }
        };
        let reply = response.and_then(read_whole);
        reply.map_err(|error| {
            NoAnswer(format!("there is no answer from {}: {error}", origin.host)).into()
        })
    }

    /// Turns a refusal into a plain message.
    fn check(&self, reply: Reply, origin: &Origin) -> Result<Reply> {
        let Reply { status, .. } = reply;
        let said = clip(&one_line(&reply.text().replace(&self.token, "…")), 200);
        let host = &origin.host;
        match status {
            ..=399 => Ok(reply),
            500.. | 408 => Err(NoAnswer(format!("{host} failed, with status {status}")).into()),
            _ if *origin != self.home => {
                bail!("{host}, where Canvas keeps its files, refused with status {status}")
            }
            // Canvas also answers 401 to a good token that lacks a permission.
            401 if !said.contains("unauthorized") && !said.contains("Insufficient scopes") => {
                bail!(
                    "Canvas does not accept the token in CANVAS_TOKEN, which may have expired: make a \
                 new one under Account, Settings"
                )
            }
            401 | 403 => {
                bail!("your Canvas account or token lacks the permission to grade this assignment")
            }
            404 => bail!("{host} has no such course, assignment or file: check the address"),
            _ => bail!("Canvas refused with status {status}: {said}"),
        }
    }
}

fn read_whole(response: Response<Body>) -> Result<Reply, ureq::Error> {
    use std::io::Read;

    let (head, body) = response.into_parts();
    let mut bytes = Vec::new();
    body.into_reader().take(LARGEST_BODY).read_to_end(&mut bytes)?;
    Ok(Reply { status: head.status.as_u16(), headers: head.headers, body: bytes })
}

/// Runs `attempt` again after a pause, a few times, while it gets no answer. It must be safe to repeat.
pub fn with_retries<T>(mut attempt: impl FnMut() -> Result<T>) -> Result<T> {
    let mut tries = 0;
    loop {
        match attempt() {
            Err(error) if error.is::<NoAnswer>() && tries + 1 < MOST_TRIES => sleep(pause(tries)),
            // It is no longer a `NoAnswer`, so that a caller's own retries do not multiply these.
            Err(error) if error.is::<NoAnswer>() => {
                return Err(anyhow!("{error:#}. Run the command again to go on"));
            }
            other => return other,
        }
        tries += 1;
    }
}

fn pause(tries: u32) -> Duration {
    Duration::from_millis(250) * 2u32.pow(tries)
}

/// `target` as a whole address, where the address `from` gave it.
fn resolve(from: &str, target: &str) -> Result<String> {
    if target.starts_with('/') && !target.starts_with("//") {
        return Ok(format!("{}{target}", Origin::of(from)?.address()));
    }
    Ok(target.to_owned())
}

impl Reply {
    /// Its body, as JSON.
    pub fn json<T: DeserializeOwned>(&self) -> Result<T> {
        let parsed = serde_json::from_slice(&self.body).ok();
        parsed.context("the answer is not one of Canvas's: check the address")
    }

    /// Whether it only points elsewhere.
    pub fn is_redirect(&self) -> bool {
        (300..=399).contains(&self.status)
    }

    /// Where it points. `from` is the address that it came from.
    pub fn location(&self, from: &str) -> Option<Result<String>> {
        Some(resolve(from, self.header("location")?))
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
