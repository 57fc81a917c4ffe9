//! Finds the loop that a program does not leave.

use super::sources::SiteId;
use super::traced::Traced;
use super::{Locator, sources::OwnSources};
use crate::Found;
use model::{FailureKind, Finding, FindingKind};
use source::syntax::sites::Role;

/// On a longer input, a right program may stay in one loop for a long time.
const LONGEST_INPUT: usize = 4096;
/// The numbers of steps to watch for, in turn. A loop that prints or allocates passes a limit sooner.
const STEPS: [u32; 3] = [20_000_000, 500_000, 20_000];

/// Whether an endless loop can fail in this way.
pub fn may_be_a_loop(kind: FailureKind) -> bool {
    matches!(kind, FailureKind::TimeLimit | FailureKind::MemoryLimit | FailureKind::OutputLimit)
}

/// Lets the program run for many steps, and then watches as many more.
pub fn find(locator: &Locator, traced: &Traced, found: &Found) -> Option<Finding> {
    if found.case.run().stdin.len() > LONGEST_INPUT {
        return None;
    }
    let skipped = usize::from(traced.is_interpreted());
    let (steps, reached) = STEPS[skipped..].iter().find_map(|&steps| {
        Some((steps, traced.trace_for(locator, &found.case, steps)?.reached_late?))
    })?;
    let at = locator.sources.place(stuck_loop(&locator.sources, &reached)?)?;
    let message = format!(
        "It is stuck in this loop, which it did not leave in {steps} steps. The cause may be \
         before the loop."
    );
    Some(Finding::at(FindingKind::Hang, message, at))
}

/// The innermost loop that the program was in, and did not start again.
fn stuck_loop(sources: &OwnSources, reached: &[SiteId]) -> Option<SiteId> {
    let mut stuck = Vec::new();
    for file in &sources.files {
        let inside: Vec<_> = file.sites().filter(|(id, _)| reached.contains(id)).collect();
        for (id, site) in file.sites().filter(|(_, site)| site.role == Role::Loop) {
            let is_running = inside.iter().any(|(_, other)| site.span.contains(&other.span.start));
            if is_running && !reached.contains(&id) {
                stuck.push((site.span.len(), id));
            }
        }
    }
    stuck.into_iter().min().map(|(_, id)| id)
}
