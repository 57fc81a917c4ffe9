//! Who is who: the roster, groups, deadlines and extensions.

pub mod columns;
mod directory;
mod enrol;
mod enrolment;
mod groups;
mod lateness;
mod table;

use std::path::Path;

use anyhow::{Result, bail};

pub use directory::Ids;
use engine::files::read_table;
pub use enrol::enrol;
pub use enrolment::{Enrolment, Member, Shard};
pub use groups::Groups;
pub use table::{Listed, Roster};

/// Reads a roster file. It must list at least one student.
pub fn read_roster(path: &Path) -> Result<Roster> {
    let (name, bytes) = read_table(path)?;
    match Roster::parse(&name, &bytes)? {
        Some(roster) if !roster.people.is_empty() => Ok(roster),
        _ => bail!("{name} lists no students"),
    }
}

/// Reads a groups file.
pub fn read_groups(path: &Path) -> Result<Groups> {
    let (name, bytes) = read_table(path)?;
    Groups::parse(&name, &bytes)
}
