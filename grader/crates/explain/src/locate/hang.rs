//! Finds the loop that a program does not leave.

use model::{Finding, FindingKind};
use source::syntax::sites::Role;

use crate::Found;
use crate::traced::sources::{OwnSources, SiteId};
use crate::traced::{Change, Traced};

/// On a longer input, a right program may stay in one loop for a long time.
const LONGEST_HANGING_INPUT: usize = 4096;
/// The numbers of steps to watch for, in turn. A loop that prints or allocates passes a limit sooner.
const HANG_STEPS: [u32; 3] = [20_000_000, 500_000, 20_000];

/// The loop that a program does not leave. It runs for many steps, and is watched for as many more.
pub fn find(traced: &Traced, found: &Found) -> Option<Finding> {
    if found.case.run().stdin.len() > LONGEST_HANGING_INPUT {
        return None;
    }
    let skipped = usize::from(traced.is_interpreted());
    let (steps, reached) = HANG_STEPS[skipped..].iter().find_map(|&steps| {
        Some((steps, traced.trace(&found.case, Change::None, steps)?.reached_late?))
    })?;
    let at = traced.sources.place(stuck_loop(&traced.sources, &reached)?)?;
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
