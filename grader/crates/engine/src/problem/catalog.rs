//! The built-in assignments, as `cli` hands them to the other stages.

use super::Problem;
use model::{EvidenceNotice, Tree};

/// Everything that is compiled into this grader for particular courses.
pub struct Catalog {
    pub assignments: Vec<BuiltIn>,
    /// The built-in suites, each in a folder with its name. The students' grader has none.
    pub suites: Tree,
    /// Looks in a submission's README for a table with these rows, for `table_rows`.
    pub find_readme_table: fn(&Tree, &[u32]) -> Option<EvidenceNotice>,
}

/// One built-in assignment.
pub struct BuiltIn {
    /// The name of its suite and of its judge.
    pub name: &'static str,
    /// Its reference programs, the solver first. Student code must not reach them.
    pub programs: &'static [&'static str],
    pub problem: Problem,
    /// The sizes of input that `grader bench` times.
    pub bench_sizes: Vec<u32>,
}

impl Catalog {
    /// The assignment with this name, in any letter case.
    pub fn find(&self, name: &str) -> Option<&BuiltIn> {
        self.assignments.iter().find(|assignment| assignment.name.eq_ignore_ascii_case(name))
    }

    /// The names of the built-in suites that this grader holds.
    pub fn suite_names(&self) -> Vec<&'static str> {
        if self.suites.is_empty() {
            return Vec::new();
        }
        self.assignments.iter().map(|assignment| assignment.name).collect()
    }

    /// The names of all the reference programs.
    pub fn programs(&self) -> Vec<&'static str> {
        self.assignments.iter().flat_map(|assignment| assignment.programs).copied().collect()
    }
}
