//! Gathers the courses and their embedded suites into one [`Catalog`].

use std::sync::LazyLock;

use super::{Course, capabilities, readme_table};
use engine::problem::{BuiltIn, Catalog};
use model::Tree;

/// The rows of the handouts' table of timings.
const BENCH_SIZES: [u32; 7] = [10, 20, 50, 100, 200, 500, 1000];

/// The built-in assignments.
pub fn catalog() -> &'static Catalog {
    static CATALOG: LazyLock<Catalog> = LazyLock::new(|| Catalog {
        assignments: super::all().iter().copied().map(built_in).collect(),
        suites: embedded_suites(),
        find_readme_table: readme_table::find,
    });
    &CATALOG
}

fn built_in(course: &'static dyn Course) -> BuiltIn {
    BuiltIn {
        name: course.name(),
        programs: course.programs(),
        problem: capabilities::problem(course),
        bench_sizes: BENCH_SIZES.into_iter().filter(|&n| n <= course.largest_size()).collect(),
    }
}

#[cfg(feature = "suites")]
fn embedded_suites() -> Tree {
    static SUITES: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/testcases");
    let mut files = Tree::default();
    let mut folders = vec![&SUITES];
    while let Some(folder) = folders.pop() {
        folders.extend(folder.dirs());
        for file in folder.files() {
            files.insert(file.path().to_string_lossy(), file.contents());
        }
    }
    files
}

#[cfg(not(feature = "suites"))]
fn embedded_suites() -> Tree {
    Tree::default()
}
