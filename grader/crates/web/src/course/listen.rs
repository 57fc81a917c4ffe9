//! Takes connections. None can hold the server up by being slow, or by being one of too many.

use std::net::{IpAddr, SocketAddr, TcpListener};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use axum::Router;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt, copy, sink};
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::ServerConfig;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};

const USUAL_PORT: u16 = 8080;
const MOST_CONNECTIONS: u64 = 2048;
/// For a handshake, and for the head of each request.
const HEAD_TIME: Duration = Duration::from_secs(15);
const LARGEST_HEAD: usize = 64 << 10;
const LINGERING_TIME: Duration = Duration::from_secs(10);
/// How many requests can wait for the disk at once.
const THREADS: usize = 32;

/// A socket that is open, but does not answer yet.
pub struct Listener {
    socket: TcpListener,
    tls: Option<TlsAcceptor>,
}

/// How a request came.
#[derive(Clone, Copy)]
pub struct Connection {
    /// Whether it is from this machine.
    pub is_local: bool,
    pub is_tls: bool,
}

impl Listener {
    /// With no `port`, it takes the usual one or any. `tls` has a certificate chain and its key.
    pub fn bind(host: IpAddr, port: Option<u16>, tls: Option<&Path>) -> Result<Listener> {
        let tls = tls
            .map(|path| acceptor(path).with_context(|| format!("cannot use {}", path.display())));
        let bind = |port| TcpListener::bind((host, port));
        let socket = port.map_or_else(|| bind(USUAL_PORT).or_else(|_| bind(0)), bind);
        let address = SocketAddr::new(host, port.unwrap_or(USUAL_PORT));
        Ok(Listener {
            tls: tls.transpose()?,
            socket: socket.with_context(|| format!("cannot listen on {address}"))?,
        })
    }

    pub fn address(&self) -> Result<String> {
        Ok(format!(
            "http{}://{}",
            if self.tls.is_some() { "s" } else { "" },
            self.socket.local_addr()?
        ))
    }

    pub(super) fn run(self, router: Router) -> Result<()> {
        self.socket.set_nonblocking(true)?;
        rustix::net::listen(&self.socket, MOST_CONNECTIONS as i32)?;
        let mut runtime = tokio::runtime::Builder::new_current_thread();
        runtime.enable_all().max_blocking_threads(THREADS).build()?.block_on(async {
            let socket = tokio::net::TcpListener::from_std(self.socket)?;
            let places = Arc::new(Semaphore::new(most_connections()));
            loop {
                let place = places.clone().acquire_owned().await?;
                let Ok((stream, peer)) = socket.accept().await else {
                    sleep(Duration::from_millis(50)).await;
                    continue;
                };
                let _ = stream.set_nodelay(true);
                let is_local = peer.ip().to_canonical().is_loopback()
                    || stream.local_addr().is_ok_and(|own| own.ip() == peer.ip());
                let tls = self.tls.clone();
                let connection = Connection { is_local, is_tls: tls.is_some() };
                let router = router.clone();
                tokio::spawn(async move {
                    match tls {
                        None => answer(stream, router, connection).await,
                        Some(tls) => {
                            if let Ok(Ok(stream)) = timeout(HEAD_TIME, tls.accept(stream)).await {
                                answer(stream, router, connection).await;
                            }
                        }
                    }
                    drop(place);
                });
            }
        })
    }
}

fn acceptor(path: &Path) -> Result<TlsAcceptor> {
    let chain = CertificateDer::pem_file_iter(path)?.collect::<Result<_, _>>()?;
    let key =
        PrivateKeyDer::from_pem_file(path).context("it needs the certificates and their key")?;
    let config = ServerConfig::builder_with_provider(class::http::crypto())
        .with_safe_default_protocol_versions()?;
    Ok(Arc::new(config.with_no_client_auth().with_single_cert(chain, key)?).into())
}

/// Each may need a file for its upload, and grading must never run out of them.
fn most_connections() -> usize {
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    let wanted = Some(maximum.unwrap_or(u64::MAX).min(4 * MOST_CONNECTIONS)).max(current);
    let files = setrlimit(Resource::Nofile, Rlimit { current: wanted, maximum })
        .map_or(current, |()| wanted);
    files.map_or(MOST_CONNECTIONS, |files| (files / 4).min(MOST_CONNECTIONS)) as usize
}

async fn answer(
    mut stream: impl AsyncRead + AsyncWrite + Unpin + Send,
    router: Router,
    connection: Connection,
) {
    let router = TowerToHyperService::new(router);
    let service = service_fn(move |mut request| {
        request.extensions_mut().insert(connection);
        router.call(request)
    });
    let _ = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(HEAD_TIME)
        .max_buf_size(LARGEST_HEAD)
        .serve_connection(TokioIo::new(&mut stream), service)
        .await;
    // Closing it on an upload that is still coming would lose the refusal that says why.
    let linger = async { stream.shutdown().await.and(copy(&mut stream, &mut sink()).await) };
    let _ = timeout(LINGERING_TIME, linger).await;
}
