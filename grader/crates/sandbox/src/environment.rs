//! The environment variables that every command gets.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;

/// Environment variables, by name.
pub type Variables = BTreeMap<String, OsString>;

const FIXED: [(&str, &str); 6] = [
    ("PATHGRADE_SANDBOX", "1"),
    ("LANG", "C.UTF-8"),
    ("TZ", "UTC"),
    ("PYTHONDONTWRITEBYTECODE", "1"),
    // Without these, the order of a set or a hash table differs from run to run.
    ("PYTHONHASHSEED", "0"),
    ("PERL_HASH_SEED", "0"),
];

/// The environment is padded to a multiple of this many bytes.
const PADDED_SIZE: usize = 4096;

/// The tools' variables, and the sandbox's own. `home` is the command's temporary folder.
pub fn for_commands(tool_variables: Variables, home: &Path) -> Variables {
    let mut variables = tool_variables;
    for name in ["HOME", "TMPDIR"] {
        variables.insert(name.to_owned(), home.into());
    }
    for (name, value) in FIXED {
        variables.insert(name.to_owned(), value.into());
    }
    // The stack starts below the environment, so a longer PATH would move every local variable.
    let size: usize = variables.iter().map(|(name, value)| name.len() + value.len()).sum();
    let padding = "x".repeat(PADDED_SIZE - size % PADDED_SIZE);
    variables.insert("PATHGRADE_PADDING".to_owned(), padding.into());
    variables
}
