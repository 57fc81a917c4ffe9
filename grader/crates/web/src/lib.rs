//! The marking page, its routes, and the server that shows it on loopback.
//!
//! It never decides a mark or a score, or writes to a batch folder: it asks `class` to.

mod guard;
mod page;
mod reply;
mod routes;

use std::convert::Infallible;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use http_body_util::{BodyExt, Limited};
use hyper::body::{Body, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use reply::Reply;
use routes::Site;

use class::workflow::marking::Marking;
use model::text::size;

/// The largest body of a request.
const LARGEST_BODY: usize = 1 << 20;

/// A server that is listening, but does not answer yet.
pub struct Server {
    listener: TcpListener,
    token: String,
    site: Site,
}

impl Server {
    /// Listens on `port`, or on any free one for 0. `marker` is the name that the page starts with.
    pub fn bind(marking: Marking, marker: String, port: u16) -> Result<Server> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
            .with_context(|| format!("cannot listen on port {port}"))?;
        listener.set_nonblocking(true)?;
        Ok(Server { listener, token: guard::new_token()?, site: Site { marking, marker } })
    }

    /// The page's address, with its secret token.
    pub fn address(&self) -> Result<String> {
        Ok(format!("http://{}/{}/", self.listener.local_addr()?, self.token))
    }

    /// Answers requests until the process ends.
    pub fn run(self) -> Result<Infallible> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        runtime.block_on(accept(Arc::new(self)))
    }
}

async fn accept(server: Arc<Server>) -> Result<Infallible> {
    let listener = tokio::net::TcpListener::from_std(server.listener.try_clone()?)?;
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            // It may have run out of file descriptors, until some connection ends.
            tokio::time::sleep(Duration::from_millis(100)).await;
            continue;
        };
        let _ = stream.set_nodelay(true);
        let server = server.clone();
        let service = service_fn(move |request| answer(server.clone(), request));
        let mut http = http1::Builder::new();
        // The timer ends a connection that is slow to send its headers.
        tokio::spawn(http.timer(TokioTimer::new()).serve_connection(TokioIo::new(stream), service));
    }
}

async fn answer(server: Arc<Server>, request: Request<Incoming>) -> Result<Reply, Infallible> {
    let (head, body) = request.into_parts();
    let path = match guard::admit(&head, &server.token) {
        Ok(path) => path,
        Err(why) => return Ok(reply::error(StatusCode::FORBIDDEN, why)),
    };
    let mut bytes = None;
    if body.size_hint().lower() <= LARGEST_BODY as u64 {
        bytes = Limited::new(body, LARGEST_BODY).collect().await.ok().map(|it| it.to_bytes());
    }
    let Some(body) = bytes else {
        let why = format!("the request is over the limit of {}", size(LARGEST_BODY as u64));
        return Ok(reply::error(StatusCode::PAYLOAD_TOO_LARGE, &why));
    };
    let work = tokio::task::spawn_blocking(move || server.site.answer(&head.method, &path, &body));
    let failed = |_| reply::error(StatusCode::INTERNAL_SERVER_ERROR, "the grader itself failed");
    Ok(work.await.unwrap_or_else(failed))
}
