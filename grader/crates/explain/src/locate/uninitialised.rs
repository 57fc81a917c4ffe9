//! Finds the variables that are read before they have a value.
//!
//! In a traced build such a variable starts at 0. It matters if another first value changes what
//! the program does. It is named only if a line is then seen to read that first value.

use model::{Finding, FindingKind};
use source::syntax::sites::Role;
use source::syntax::variables::Access;

use crate::traced::sources::SiteId;
use crate::traced::{Change, Trace, Traced};

/// A read finds each of these in turn only if nothing has set the variable. Both fit in a `char`.
const MARKS: [i32; 2] = [77, 101];
/// One of these changes a sum, a count, a maximum or a minimum.
const ODD_VALUES: [i32; 2] = [12345, -12345];
const MOST_VARIABLES: usize = 40;
const MOST_FINDINGS: usize = 3;

/// A variable whose missing first value matters.
pub struct Unset {
    /// Its declaration.
    pub site: SiteId,
    pub finding: Finding,
    /// Whether no statement gives it a value without reading it, as with a sum or a count.
    pub is_never_set: bool,
}

/// The variables whose first value matters on the traced input.
pub fn find(traced: &Traced, trace: &Trace) -> Vec<Unset> {
    let mut declared = trace.reached.clone();
    declared.retain(|&id| {
        traced.sources.site(id).is_some_and(|(_, site)| matches!(site.role, Role::NoValue { .. }))
    });
    declared.truncate(MOST_VARIABLES);
    let behaviour = |change| traced.behaviour(&trace.case, change);
    if declared.is_empty() {
        return Vec::new();
    }
    let usual = behaviour(Change::None);
    // A program that prints the time differs from run to run whatever its variables hold.
    if usual.is_none() || usual != behaviour(Change::None) {
        return Vec::new();
    }
    let mut unset = Vec::new();
    for site in declared {
        let matters = ODD_VALUES.iter().any(|&value| {
            behaviour(Change::FirstValue { site, value }).is_some_and(|it| Some(it) != usual)
        });
        if matters && let Some(finding) = finding(traced, trace, site) {
            unset.push(Unset { site, finding, is_never_set: is_never_set(traced, site) });
        }
    }
    unset.truncate(MOST_FINDINGS);
    unset
}

fn is_never_set(traced: &Traced, declaration: SiteId) -> bool {
    let Some((file, declared)) = traced.sources.site(declaration) else { return false };
    let Role::NoValue { name, scope } = &declared.role else { return false };
    file.sites().filter(|(_, site)| scope.contains(&site.span.start)).all(|(_, site)| {
        let uses =
            Vec::from_iter(site.uses.iter().filter(|it| it.name == *name).map(|it| it.access));
        uses.contains(&Access::Reads) || uses.iter().all(|it| *it == Access::Changes)
    })
}

fn finding(traced: &Traced, trace: &Trace, declaration: SiteId) -> Option<Finding> {
    let (file, declared) = traced.sources.site(declaration)?;
    let Role::NoValue { name, scope } = &declared.role else { return None };
    let [one, other] = MARKS.map(|value| {
        traced.trace(&trace.case, Change::FirstValue { site: declaration, value }, traced.steps())
    });
    let (one, other) = (one?, other?);
    let (line, reached) =
        one.unset_read.filter(|it| Some(it.0) == other.unset_read.map(|it| it.0))?;
    let earlier = one.reached[..reached].iter().filter_map(|&id| traced.sources.site(id));
    let mut lenders = earlier.filter(|(own, site)| {
        let lends = site.uses.iter().any(|it| it.name == *name && it.access == Access::Lends);
        lends && own.path == file.path && scope.contains(&site.span.start) && site.line != line
    });
    let (at, message) = match lenders.next_back() {
        Some((_, site)) => (
            site.line,
            format!("On this input, this line gives `{name}` no value. Line {line} reads it."),
        ),
        None => {
            let declared = declared.line;
            (
                line,
                format!(
                    "Line {line} reads `{name}` before it has a value. It is declared on line {declared}."
                ),
            )
        }
    };
    Some(Finding::at(FindingKind::Uninitialised, message, file.at(at)))
}
