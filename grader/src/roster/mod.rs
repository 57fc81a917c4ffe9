//! Who is who: the roster, groups, deadlines and extensions.

mod enrol;
mod groups;
mod ids;
mod table;

use std::path::Path;

use anyhow::{Context, Result};

use crate::files::read_table;
pub use enrol::enrol;
pub use groups::Groups;
pub use ids::{Directory, Ids};
pub use table::Roster;

/// Reads a roster file.
pub fn read_roster(path: &Path) -> Result<Roster> {
    let (name, bytes) = read_table(path)?;
    Roster::parse(&name, &bytes)?
        .filter(|it| !it.people.is_empty())
        .with_context(|| format!("{name} lists nobody"))
}

/// Reads a groups file.
pub fn read_groups(path: &Path) -> Result<Groups> {
    let (name, bytes) = read_table(path)?;
    Groups::parse(&name, &bytes)
}
