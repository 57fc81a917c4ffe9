//! What every HTTP client here shares: TLS, time limits, and where a secret may be sent.

use std::sync::Arc;
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use rustls::crypto::CryptoProvider;
use ureq::Agent;
use ureq::tls::{PemItem, RootCerts, TlsConfig, parse_pem};
use url::Url;

const CONNECT_TIME: Duration = Duration::from_secs(20);
const ANSWER_TIME: Duration = Duration::from_secs(60);
const BODY_TIME: Duration = Duration::from_secs(600);

/// A client for the server at `home`. It follows no redirect.
pub fn agent(home: &Url) -> Agent {
    let tls = TlsConfig::builder().unversioned_rustls_crypto_provider(crypto()).root_certs(roots());
    let mut config = Agent::config_builder()
        .tls_config(tls.build())
        .max_redirects(0)
        .http_status_as_error(false)
        .user_agent(concat!("pathgrade/", env!("CARGO_PKG_VERSION")))
        .timeout_resolve(Some(CONNECT_TIME))
        .timeout_connect(Some(CONNECT_TIME))
        .timeout_send_body(Some(BODY_TIME))
        .timeout_recv_response(Some(ANSWER_TIME))
        .timeout_recv_body(Some(BODY_TIME));
    // A proxy could read a request that is not encrypted.
    if is_loopback(home) {
        config = config.proxy(None);
    }
    config.build().into()
}

/// The ciphers of every TLS connection.
#[allow(deprecated, reason = "ring lacks only post-quantum key exchange, and builds far faster")]
pub fn crypto() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

/// `SSL_CERT_FILE` names a university's own authority, as it does for curl.
fn roots() -> RootCerts {
    let Some(pem) = env::var_os("SSL_CERT_FILE").and_then(|path| fs::read(path).ok()) else {
        return RootCerts::WebPki;
    };
    let certificates = parse_pem(&pem).filter_map(|item| match item {
        Ok(PemItem::Certificate(certificate)) => Some(certificate),
        _ => None,
    });
    certificates.into()
}

/// Fails unless a secret, or a student's work, may go to this address.
pub fn check_address(address: &Url) -> Result<()> {
    let host = address.host_str().filter(|_| ["http", "https"].contains(&address.scheme()));
    let host = host.context("the address should start with https://")?;
    ensure!(!address.authority().contains('@'), "the address has a user name in it");
    ensure!(
        address.scheme() == "https" || is_loopback(address),
        "the address of {host} should start with https://"
    );
    Ok(())
}

/// Reads a whole address.
pub fn parse_address(address: &str) -> Result<Url> {
    Url::parse(address).ok().context("it is not a web address, which starts with https://")
}

/// The names by which a machine knows itself.
pub const LOOPBACK_NAMES: [&str; 3] = ["127.0.0.1", "localhost", "[::1]"];

/// Whether the address is on this machine.
pub fn is_loopback(address: &Url) -> bool {
    address.host_str().is_some_and(|host| LOOPBACK_NAMES.contains(&host))
}
