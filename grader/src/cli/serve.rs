//! `grader serve`.

use std::io;
use std::net::{IpAddr, Ipv4Addr};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;

use super::Exit;
use super::args::Jobs;
use super::streams::{emit, tell};
use class::workflow::serve::{LiveCourse, slurm};
use courses::catalog;
use web::course::{self, Listener};

/// Serve a course: students hand in and see why a test fails, and the staff mark and release
///
/// It prints its address, and serves until it is stopped. It is safe to stop at any moment.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  grader serve term
  grader course links term --url http://127.0.0.1:8080 > links.csv")]
pub struct Serve {
    /// The folder with the course.toml
    dir: PathBuf,
    /// The port to listen on [default: 8080, or any that is free]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// The address to listen on. Other machines can sign in only through TLS
    #[arg(long, value_name = "IP", default_value_t = Ipv4Addr::LOCALHOST.into())]
    listen: IpAddr,
    /// A PEM file with a certificate chain and its key, to serve HTTPS with no proxy
    #[arg(long, value_name = "FILE")]
    tls: Option<PathBuf>,
    #[command(flatten)]
    jobs: Jobs,
    /// Hand up to this many attempts at once to Slurm, when this machine is busy
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    slurm: Option<u16>,
}

impl Serve {
    pub fn run(self) -> Result<Exit> {
        self.jobs.apply()?;
        self.slurm.map_or(Ok(()), |_| slurm::check())?;
        let listener = Listener::bind(self.listen, self.port, self.tls.as_deref())?;
        let course = Arc::new(LiveCourse::open(catalog(), &self.dir, self.tls.as_slice())?);
        let address = listener.address()?;
        course.log.note(format!("serving at {address}"));
        course.start(self.slurm.unwrap_or(0).into());
        emit(format!("{address}\n"))?;
        let dir = self.dir.to_string_lossy();
        let dir = shlex::try_quote(&dir)?;
        tell(format!(
            "`grader course links {dir} --url URL` makes the sign-in links. Ctrl-C stops the server."
        ));
        tell(format!("The log is {}.", course.log.path().display()));
        if !self.listen.is_loopback() && self.tls.is_none() {
            tell(
                "note: other machines can sign in only with --tls, or through a proxy on this one",
            );
        }
        course::serve(course, listener).map(|()| Exit::Ok)
    }
}

/// What a server runs through `srun`.
pub fn grade_on_node() -> Result<Exit> {
    emit(serde_json::to_vec(&slurm::on_node(catalog(), io::stdin())?)?).map(|()| Exit::Ok)
}
