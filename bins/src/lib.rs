//! Reference solutions to path-finding course assignments.
//!
//! Each assignment has a module with its input type, which reads and prints the course's format,
//! and a `solve` function whose answer prints as the course expects.

#![warn(missing_docs)]

pub mod dijkstras;
mod error;
mod grid;
pub mod hexastar;
pub mod micromouse;
pub mod pathfinder;
pub mod prog5;
mod program;
mod random;
mod reader;
mod text;

pub use error::InputError;

/// What pathgrade's own programs share. It may change in any release.
#[doc(hidden)]
pub mod internal {
    /// Each program's command line, for its man page and completions.
    pub fn commands() -> [clap::Command; 6] {
        use clap::CommandFactory;
        [
            prog5::Prog5::command(),
            dijkstras::Dijkstras::command(),
            dijkstras::GenerateMap::command(),
            hexastar::Hexastar::command(),
            micromouse::Micromouse::command(),
            pathfinder::Pathfinder::command(),
        ]
    }

    pub mod dijkstras {
        pub use crate::dijkstras::cli::{Dijkstras, GenerateMap};
        pub use crate::dijkstras::map::{handout_tiles, random_map};
    }

    pub mod hexastar {
        pub use crate::hexastar::cli::Hexastar;
        pub use crate::hexastar::map::{COURSE_COSTS, random_map};
        pub use crate::hexastar::search::answer;
    }

    pub mod micromouse {
        pub use crate::micromouse::cli::Micromouse;
        pub use crate::micromouse::formats::Format;
        pub use crate::micromouse::maze::random_maze;
        pub use crate::micromouse::parse::maze as read_with_format;
        pub use crate::micromouse::walls::{Hand, follow};
    }

    pub mod pathfinder {
        pub use crate::pathfinder::cli::Pathfinder;
        pub use crate::pathfinder::map::{lab_objection, random_map};
        pub use crate::pathfinder::paint::{Colour, stream};
    }

    pub mod prog5 {
        pub use crate::prog5::cli::Prog5;
        pub use crate::prog5::drawing::from_drawing;
    }

    pub mod program {
        pub use crate::program::Program;
    }

    pub mod random {
        pub use crate::random::{Random, below, passages, seeded, shuffle};
    }
}
