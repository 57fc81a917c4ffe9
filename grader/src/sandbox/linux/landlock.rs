//! Landlock: the view is readable, the scratch folder writable, and the rest closed.

use std::path::{Path, PathBuf};
use std::{fs, io};

use landlock::{
    ABI, Access, AccessFs, AccessNet, Ruleset, RulesetAttr, RulesetCreated, RulesetCreatedAttr,
    RulesetError, Scope, path_beneath_rules,
};

use super::namespaces::DEVICES;
use crate::sandbox::scratch::Scratch;
use crate::sandbox::view::View;

/// The newest version that we ask for. An older kernel enforces what it knows of it.
const VERSION: ABI = ABI::V6;

pub struct Rules {
    ruleset: RulesetCreated,
    /// Whether this kernel also keeps a command from signalling processes outside its run.
    pub scopes_signals: bool,
}

impl Rules {
    /// `None` where the kernel has no Landlock. With `masked`, mounts already cover what is hidden.
    pub fn new(view: &View, scratch: &Scratch, masked: bool) -> io::Result<Option<Rules>> {
        const ASK_VERSION: libc::c_uint = 1;
        // SAFETY: with this flag the call reads no memory.
        let version = unsafe {
            libc::syscall(libc::SYS_landlock_create_ruleset, 0usize, 0usize, ASK_VERSION)
        };
        if version < 1 {
            return Ok(None);
        }
        // valgrind and the JVM read /proc. Landlock keeps other processes' secrets there closed.
        let mut readable = vec![PathBuf::from("/proc"), "/sys/devices/system/cpu".into()];
        readable.extend(scratch.input().parent().map(Path::to_owned));
        for folder in &view.readable {
            allow_around(folder, if masked { &[] } else { &view.hidden }, &mut readable);
        }
        let ruleset = ruleset(&readable, &scratch.writable()).map_err(io::Error::other)?;
        Ok(Some(Rules { ruleset, scopes_signals: version >= 6 }))
    }

    pub fn enforce(&self) -> io::Result<()> {
        self.ruleset.try_clone()?.restrict_self().map(drop).map_err(io::Error::other)
    }
}

fn ruleset(readable: &[PathBuf], writable: &Path) -> Result<RulesetCreated, RulesetError> {
    Ruleset::default()
        .handle_access(AccessFs::from_all(VERSION))?
        .handle_access(AccessNet::from_all(VERSION))?
        .scope(Scope::from_all(VERSION))?
        .create()?
        .add_rules(path_beneath_rules(readable, AccessFs::from_read(VERSION)))?
        .add_rules(path_beneath_rules(DEVICES, AccessFs::from_file(VERSION)))?
        .add_rules(path_beneath_rules([writable], AccessFs::from_all(VERSION)))
}

/// Landlock can only allow, so a folder that holds something hidden is allowed piece by piece.
fn allow_around(path: &Path, hidden: &[PathBuf], allowed: &mut Vec<PathBuf>) {
    // A rule on a link would open its target, which has its own rule if it is in the view.
    if path.is_symlink() || hidden.iter().any(|secret| secret == path) {
        return;
    }
    if !hidden.iter().any(|secret| secret.starts_with(path)) {
        return allowed.push(path.to_owned());
    }
    for entry in fs::read_dir(path).into_iter().flatten().flatten() {
        allow_around(&entry.path(), hidden, allowed);
    }
}
