//! Finds the variables that are read before they have a value.
//!
//! In a traced build such a variable starts at 0. It is shown to matter when another first value
//! changes what the program does.

use super::Locator;
use super::sources::SiteId;
use super::traced::{Change, Trace, Traced};
use model::{Finding, FindingKind};
use source::syntax::sites::{Access, Role};

/// One of these changes a sum, a count, a maximum or a minimum.
const ODD_VALUES: [i32; 2] = [12345, -12345];
const MOST_VARIABLES: usize = 40;
const MOST_FINDINGS: usize = 3;

/// A variable whose missing first value matters.
pub struct Unset {
    /// Its declaration.
    pub site: SiteId,
    pub finding: Finding,
}

/// The variables whose first value matters on the traced input.
pub fn find(locator: &Locator, traced: &Traced, trace: &Trace) -> Vec<Unset> {
    let mut declared = trace.reached.clone();
    declared.retain(|&id| {
        locator.sources.site(id).is_some_and(|(_, site)| matches!(site.role, Role::NoValue { .. }))
    });
    declared.truncate(MOST_VARIABLES);
    let behaviour = |change| traced.behaviour(locator, &trace.case, change);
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
        if matters && let Some(finding) = finding(locator, trace, site) {
            unset.push(Unset { site, finding });
        }
    }
    unset.truncate(MOST_FINDINGS);
    unset
}

/// Follows the run from the declaration to the first statement that reads the variable.
fn finding(locator: &Locator, trace: &Trace, declaration: SiteId) -> Option<Finding> {
    let (file, declared) = locator.sources.site(declaration)?;
    let Role::NoValue { name, scope } = &declared.role else { return None };
    let at_line =
        |line, message| Some(Finding::at(FindingKind::Uninitialised, message, file.at(line)));
    let mut lent_at = None;
    for &id in &trace.reached {
        let Some((other_file, site)) = locator.sources.site(id) else { continue };
        if other_file.path != file.path || !scope.contains(&site.span.start) {
            continue;
        }
        let uses = site.uses.iter().filter(|it| it.name == *name);
        let accesses: Vec<_> = uses.map(|it| it.access).collect();
        let line = site.line;
        if accesses.contains(&Access::Lends) {
            lent_at = Some(line);
        } else if accesses.contains(&Access::Reads) {
            if let Some(lent_at) = lent_at {
                let message = format!(
                    "On this input, this line gives `{name}` no value. Line {line} reads it."
                );
                return at_line(lent_at, message);
            }
            let message = format!(
                "Line {line} reads `{name}` before it has a value. It is declared on line {}.",
                declared.line
            );
            return at_line(line, message);
        } else if accesses.contains(&Access::Assigns) {
            break;
        }
    }
    at_line(declared.line, format!("On this input, `{name}` is read before it has a value."))
}
