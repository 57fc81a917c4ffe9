//! The site's secret address, and how an open page finds it again after a restart.
//!
//! While the server is away, any user of the machine can listen on its port, and read the token from
//! a page's requests. So each run has a new token: the HMAC of a public, random name for the run,
//! under a key that pages hold and never send. The key is for one folder and one port.

use std::fs;
use std::net::{Ipv4Addr, TcpListener};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use model::fingerprint;

/// The file in a batch's folder that has the [`LastRun`].
const LAST_RUN: &str = ".last-mark.json";
/// A run that starts later than this after the last one lets no old page in.
const AN_EVENING_AND_MORE: Duration = Duration::from_secs(24 * 60 * 60);

/// What lets a request in.
pub struct Address {
    /// The secret that starts every path.
    pub token: String,
    /// The public name of this run.
    pub run: String,
    /// What makes the token from `run`.
    pub key: String,
}

#[derive(Serialize, Deserialize)]
struct LastRun {
    secret: String,
    port: u16,
}

impl Address {
    /// Listens on loopback, for the site of `folder`.
    pub fn listen(folder: &Path, port: Option<u16>) -> Result<(TcpListener, Address)> {
        let last = LastRun::read(folder);
        let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
        let listener = match port {
            Some(port) => bind(port).with_context(|| format!("cannot listen on port {port}"))?,
            None => bind(last.as_ref().map_or(0, |last| last.port)).or_else(|_| bind(0))?,
        };
        let secret = last.map_or_else(random_name, |last| Ok(last.secret))?;
        let this = LastRun { secret, port: listener.local_addr()?.port() };
        // A folder that cannot be written has no marks to wait for.
        let _ = this.write(folder);
        let key =
            fingerprint(&(&this.secret, this.port, fs::canonicalize(folder)?.to_string_lossy()));
        let run = random_name()?;
        let hmac = hmac_sha256::HMAC::mac(&run, &key);
        let token = hmac[..16].iter().map(|byte| format!("{byte:02x}")).collect();
        Ok((listener, Address { token, run, key }))
    }
}

impl LastRun {
    fn read(folder: &Path) -> Option<LastRun> {
        let path = folder.join(LAST_RUN);
        let facts = fs::metadata(&path).ok()?;
        let is_private = facts.permissions().mode() & 0o077 == 0;
        let is_recent = facts.modified().ok()?.elapsed().unwrap_or_default() < AN_EVENING_AND_MORE;
        serde_json::from_slice(&fs::read(path).ok()?).ok().filter(|_| is_private && is_recent)
    }

    /// Only its owner can read a temporary file.
    fn write(&self, folder: &Path) -> Result<()> {
        let file = tempfile::NamedTempFile::new_in(folder)?;
        serde_json::to_writer(&file, self)?;
        file.persist(folder.join(LAST_RUN))?;
        Ok(())
    }
}

/// 128 random bits.
pub fn random_name() -> Result<String> {
    Ok(format!("{:016x}{:016x}", getrandom::u64()?, getrandom::u64()?))
}
