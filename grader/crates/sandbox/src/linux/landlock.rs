//! Landlock: the view is readable, the scratch folder is writable, and everything else is denied.

use std::path::{Path, PathBuf};
use std::{fs, io};

use landlock::{
    ABI, Access, AccessFs, AccessNet, Ruleset, RulesetAttr, RulesetCreated, RulesetCreatedAttr,
    RulesetError, Scope, path_beneath_rules,
};
use rustix::process::{getpid, test_kill_process};

use super::in_child;
use super::namespaces::DEVICES;
use crate::scratch::Scratch;

/// The versions that we ask for, newest first.
const VERSIONS: [ABI; 6] = [ABI::V6, ABI::V5, ABI::V4, ABI::V3, ABI::V2, ABI::V1];

/// Rules that a supervisor builds once, and that each child applies to itself.
pub struct Rules {
    ruleset: RulesetCreated,
    pub version: ABI,
    /// Whether they also keep a command from signalling processes outside its run.
    pub scopes_signals: bool,
}

impl Rules {
    /// Allows reading `readable`, except for `hidden`. `None` if the kernel takes no such rules.
    ///
    /// Each version is tried in a child, because a kernel may report one and refuse its rules.
    /// RHEL 9.7 does.
    pub fn new(readable: &[PathBuf], hidden: &[PathBuf], scratch: &Scratch) -> Option<Rules> {
        // valgrind and the JVM read /proc. Landlock still denies other processes' secrets there.
        let mut allowed = vec![PathBuf::from("/proc"), PathBuf::from("/sys/devices/system/cpu")];
        if let Some(folder) = scratch.stdin_file().parent() {
            allowed.push(folder.to_owned());
        }
        for folder in readable {
            allow_except_hidden(folder, hidden, &mut allowed);
        }
        let reported = reported_version();
        VERSIONS.into_iter().filter(|&version| version <= reported).find_map(|version| {
            let ruleset = build_ruleset(version, &allowed, &scratch.writable_folder()).ok()?;
            let mut rules = Rules { ruleset, version, scopes_signals: false };
            let supervisor = getpid();
            let scopes = || rules.enforce().is_ok() && test_kill_process(supervisor).is_err();
            rules.scopes_signals = version >= ABI::V6 && in_child(scopes);
            (rules.scopes_signals || in_child(|| rules.enforce().is_ok())).then_some(rules)
        })
    }

    /// Applies the rules to this process, and so to everything that it starts.
    pub fn enforce(&self) -> io::Result<()> {
        self.ruleset.try_clone()?.restrict_self().map_err(io::Error::other)?;
        Ok(())
    }

    /// Says so if the kernel refused the rules of the version that it reports.
    pub fn remark(&self) -> Option<String> {
        let reported = reported_version();
        (self.version < reported.min(VERSIONS[0])).then(|| {
            format!(
                "this kernel reports Landlock version {reported}, but takes only the rules of \
                 version {}; those are used",
                self.version
            )
        })
    }
}

fn reported_version() -> ABI {
    const ASK_VERSION: libc::c_uint = 1;
    // SAFETY: with this flag the call reads no memory.
    let version =
        unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, 0usize, 0usize, ASK_VERSION) };
    ABI::from(version as i32)
}

fn build_ruleset(
    version: ABI,
    readable: &[PathBuf],
    writable: &Path,
) -> Result<RulesetCreated, RulesetError> {
    let mut ruleset = Ruleset::default().handle_access(AccessFs::from_all(version))?;
    if version >= ABI::V4 {
        ruleset = ruleset.handle_access(AccessNet::from_all(version))?;
    }
    if version >= ABI::V6 {
        ruleset = ruleset.scope(Scope::from_all(version))?;
    }
    ruleset
        .create()?
        .add_rules(path_beneath_rules(readable, AccessFs::from_read(version)))?
        .add_rules(path_beneath_rules(DEVICES, AccessFs::from_file(version)))?
        .add_rules(path_beneath_rules([writable], AccessFs::from_all(version)))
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
