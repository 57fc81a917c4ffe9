//! Takes the best of several programs that a submission could mean.
//!
//! Each is built only when the chooser first asks for it. So if the likeliest passes every case,
//! the others cost nothing.

use std::cell::OnceCell;

use super::{Artifact, CannotRun, Program};
use model::{BuildNotice, Pending};

/// At most this many candidates are tried.
const MOST_CANDIDATES: usize = 32;

/// Picks one of several candidates, and returns its place. The likeliest by name is first.
pub type Chooser<'a> = &'a dyn Fn(&[Candidate]) -> Result<usize, Pending>;

/// The chooser for a plan that can have only one entry point.
pub const FIRST: Chooser = &|_| Ok(0);

/// A file that could be the program, or could build it.
pub struct Candidate<'a> {
    pub file: String,
    /// False for a file that seems to have another job, such as a test. It is still tried, but the
    /// student is not told that it lost.
    pub is_plausible: bool,
    build: Box<dyn Fn() -> Artifact + 'a>,
    built: OnceCell<Artifact>,
}

impl<'a> Candidate<'a> {
    pub(super) fn new(file: &str, build: impl Fn() -> Artifact + 'a) -> Candidate<'a> {
        let (build, built) = (Box::new(build), OnceCell::new());
        Candidate { file: file.to_owned(), is_plausible: true, build, built }
    }

    pub(super) fn plausible_if(self, is_plausible: bool) -> Candidate<'a> {
        Candidate { is_plausible, ..self }
    }

    /// Its program, which the first call builds.
    pub fn program(&self) -> Result<&Program, &CannotRun> {
        self.artifact().program.as_ref()
    }

    /// Why it did not build. `None` if it did, or was never needed.
    pub(super) fn error(&self) -> Option<&CannotRun> {
        self.built.get()?.program.as_ref().err()
    }

    fn artifact(&self) -> &Artifact {
        self.built.get_or_init(&self.build)
    }
}

/// The build of the candidate that `choose` picks, with a notice of the choice. There must be one.
pub fn best(candidates: &[Candidate], choose: Chooser) -> Artifact {
    let tried = &candidates[..candidates.len().min(MOST_CANDIDATES)];
    let winner = match if tried.len() == 1 { Ok(0) } else { choose(tried) } {
        Ok(place) => &tried[place],
        Err(pending) => return Artifact::without_building(Err(pending.into())),
    };
    let mut artifact = winner.artifact().clone();
    let chosen = artifact.entry_point.clone().unwrap_or_else(|| winner.file.clone());
    let plausible = candidates.iter().filter(|candidate| candidate.is_plausible);
    let mut others: Vec<_> = plausible.map(|candidate| candidate.file.clone()).collect();
    // The winner may have had a choice of its own, and one notice tells of both.
    artifact.notices.retain(|notice| match notice {
        BuildNotice::ChoseEntryPoint { others: more, .. } => {
            others.extend(more.iter().cloned());
            false
        }
        _ => true,
    });
    others.sort();
    others.dedup();
    others.retain(|path| *path != chosen);
    if !others.is_empty() {
        artifact.notices.push(BuildNotice::ChoseEntryPoint { chosen, others });
    }
    artifact
}
