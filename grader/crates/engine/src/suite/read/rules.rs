//! Reads `[[rule]]`.

use anyhow::{Result, ensure};
use globset::Glob;

use super::check_amount;
use super::place::{about, bad};
use crate::suite::schema::RuleSettings;
use model::Rule;

/// One rule.
pub fn read(settings: &RuleSettings) -> Result<Rule> {
    let rule = Rule {
        name: settings.name.get_ref().clone(),
        forbid_calls: settings.forbid_calls.as_slice().to_vec(),
        forbid_includes: settings.forbid_includes.as_slice().to_vec(),
        require_functions: settings.require_functions.as_slice().to_vec(),
        files: settings.files.as_slice().to_vec(),
        within: settings.within.as_slice().to_vec(),
        deduct: settings.deduct,
    };
    ensure!(
        rule.forbid_calls.len() + rule.forbid_includes.len() + rule.require_functions.len() > 0,
        "it needs `forbid_calls`, `forbid_includes` or `require_functions`"
    );
    ensure!(
        rule.within.is_empty() || !rule.forbid_calls.is_empty(),
        bad("within", "`within` needs `forbid_calls`")
    );
    for (key, names) in [
        ("forbid_calls", &rule.forbid_calls),
        ("require_functions", &rule.require_functions),
        ("within", &rule.within),
    ] {
        if let Some(name) = names.iter().find(|name| !is_function_name(name)) {
            return Err(bad(key, format!("{name:?} is not the name of a function")));
        }
    }
    for pattern in &rule.files {
        Glob::new(pattern).map_err(|error| about("files")(error.into()))?;
    }
    check_amount("it", rule.deduct.unwrap_or_default()).map_err(about("deduct"))?;
    Ok(rule)
}

fn is_function_name(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_.:$".contains(c))
}
