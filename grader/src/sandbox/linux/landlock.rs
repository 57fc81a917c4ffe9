//! Landlock: the view is readable, the scratch folder is writable, and everything else is denied.

use std::path::{Path, PathBuf};
use std::{fs, io};

use landlock::{
    ABI, Access, AccessFs, AccessNet, Ruleset, RulesetAttr, RulesetCreated, RulesetCreatedAttr,
    RulesetError, Scope, path_beneath_rules,
};

use super::mounts::DEVICES;
use crate::sandbox::scratch::Scratch;

/// The newest version that we ask for. An older kernel enforces the part that it knows.
const VERSION: ABI = ABI::V6;
const FIRST_VERSION_WITH_SIGNAL_SCOPE: libc::c_long = 6;

/// Rules that a supervisor builds once, and that each child applies to itself.
pub struct Rules {
    ruleset: RulesetCreated,
    /// Whether this kernel also keeps a command from signalling processes outside its run.
    pub scopes_signals: bool,
}

impl Rules {
    /// Allows reading `readable`, except for `hidden`. `None` if the kernel has no Landlock.
    pub fn new(
        readable: &[PathBuf],
        hidden: &[PathBuf],
        scratch: &Scratch,
    ) -> io::Result<Option<Rules>> {
        let version = kernel_version();
        if version < 1 {
            return Ok(None);
        }
        // valgrind and the JVM read /proc. Landlock still denies other processes' secrets there.
        let mut allowed = vec![PathBuf::from("/proc"), PathBuf::from("/sys/devices/system/cpu")];
        if let Some(folder) = scratch.stdin_file().parent() {
            allowed.push(folder.to_owned());
        }
        for folder in readable {
            allow_except_hidden(folder, hidden, &mut allowed);
        }
        let ruleset =
            build_ruleset(&allowed, &scratch.writable_folder()).map_err(io::Error::other)?;
        Ok(Some(Rules { ruleset, scopes_signals: version >= FIRST_VERSION_WITH_SIGNAL_SCOPE }))
    }

    /// Applies the rules to this process, and so to everything that it starts.
    pub fn enforce(&self) -> io::Result<()> {
        self.ruleset.try_clone()?.restrict_self().map_err(io::Error::other)?;
        Ok(())
    }
}

/// The version of Landlock that the kernel has, or -1.
fn kernel_version() -> libc::c_long {
    const ASK_VERSION: libc::c_uint = 1;
    // SAFETY: with this flag the call reads no memory.
    unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, 0usize, 0usize, ASK_VERSION) }
}

fn build_ruleset(readable: &[PathBuf], writable: &Path) -> Result<RulesetCreated, RulesetError> {
    Ruleset::default()
        .handle_access(AccessFs::from_all(VERSION))?
        .handle_access(AccessNet::from_all(VERSION))?
        .scope(Scope::from_all(VERSION))?
        .create()?
        .add_rules(path_beneath_rules(readable, AccessFs::from_read(VERSION)))?
        .add_rules(path_beneath_rules(DEVICES, AccessFs::from_file(VERSION)))?
        .add_rules(path_beneath_rules([writable], AccessFs::from_all(VERSION)))
}

/// Landlock can only allow, so a folder that holds something hidden is allowed entry by entry.
fn allow_except_hidden(path: &Path, hidden: &[PathBuf], allowed: &mut Vec<PathBuf>) {
    // A rule on a link would allow its target, which has its own rule if it is in the view.
    if path.is_symlink() || hidden.iter().any(|secret| secret == path) {
        return;
    }
    let holds_a_secret = hidden.iter().any(|secret| secret.starts_with(path));
    if !holds_a_secret {
        allowed.push(path.to_owned());
        return;
    }
    let Ok(entries) = fs::read_dir(path) else { return };
    for entry in entries.flatten() {
        allow_except_hidden(&entry.path(), hidden, allowed);
    }
}
