//! A suite that is being made from a course's own files.

use toml::Value;

use model::{Tree, join};

/// The files of a new suite, and what its instructor should know.
#[derive(Clone, Default)]
pub struct Draft {
    pub files: Tree,
    pub remarks: Vec<String>,
}

impl Draft {
    /// Adds a line to one of its files.
    pub fn add_line(&mut self, path: &str, line: &str) {
        let before = self.files.remove(path).unwrap_or_default();
        self.files.insert(path, [&before, line.as_bytes(), b"\n"].concat());
    }

    /// Adds a line to `assignment.toml`.
    pub fn line(&mut self, line: &str) {
        self.add_line(super::SETTINGS_FILE, line);
    }

    /// Adds `key = value` to `assignment.toml`.
    pub fn set(&mut self, key: &str, value: impl Into<Value>) {
        self.line(&format!("{key} = {}", value.into()));
    }

    /// Adds the first keys of `assignment.toml`.
    pub fn start(&mut self, name: &str, program: &str) {
        self.line("format = 1");
        self.set("name", name);
        let program = program.trim_start_matches(['-', '.']);
        self.set("program", if program.is_empty() { "main" } else { program });
    }

    /// Adds an example, and returns its folder. `expect` is `right` or `wrong`.
    pub fn add_example(&mut self, name: &str, expect: &str, files: &Tree) -> String {
        let folder = join("submissions", name);
        self.files.graft(&folder, files);
        let table = format!("[[example]]\nname = {}\nexpect = \"{expect}\"\n", Value::from(name));
        self.add_line("examples.toml", &table);
        folder
    }
}
