//! Reports for a terminal. Colour only repeats what the words say, and is dropped in a pipe.

mod audit;
mod class;
mod course;
mod mutants;
pub mod picture;
mod run;
mod screen;
mod submission;

use anstyle::{AnsiColor, Style};
pub use audit::{audit, class_audit};
pub use class::{class, holds, in_course, moves};
pub use course::{moved_totals, next_in_term, term};
pub use mutants::mutant_audit;
pub use run::whole_run;
pub use screen::Screen;
pub use submission::{StaffNotes, explanations, submission};

/// The style of a failure.
pub const BAD: Style = AnsiColor::Red.on_default().bold();
/// The style of a success.
pub const GOOD: Style = AnsiColor::Green.on_default();
/// The style of a warning, or of something that is pending.
pub const WAITING: Style = AnsiColor::Yellow.on_default();
/// The style of a heading.
pub const HEADING: Style = Style::new().bold();
/// The style of a minor detail.
pub const QUIET: Style = Style::new().dimmed();
/// The style of ordinary text.
pub const PLAIN: Style = Style::new();

/// How much a report shows.
#[derive(Clone, Copy, PartialEq)]
pub enum Verbosity {
    /// Long lists and long texts are cut.
    Normal,
    /// Nothing is cut.
    Verbose,
}

impl Verbosity {
    /// The verbosity that a `--verbose` flag asks for.
    pub fn from_flag(verbose: bool) -> Verbosity {
        if verbose { Verbosity::Verbose } else { Verbosity::Normal }
    }

    /// How many items or characters to show: `normal`, or all of them when verbose.
    fn limit(self, normal: usize) -> usize {
        match self {
            Verbosity::Normal => normal,
            Verbosity::Verbose => usize::MAX,
        }
    }
}
