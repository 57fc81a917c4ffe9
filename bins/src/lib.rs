//! Reference solutions to path-finding course assignments.
//!
//! Each assignment has a module with its input type, which reads and prints the course's format,
//! and a `solve` function whose answer prints as the course expects.

#![warn(missing_docs)]

pub mod dijkstras;
mod error;
pub mod prog5;
mod program;
mod random;
mod reader;
mod text;

pub use error::InputError;

/// What pathgrade's own programs share. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub mod dijkstras {
        pub use crate::dijkstras::cli::{Dijkstras, GenerateMap};
        pub use crate::dijkstras::generate::{handout_tiles, random_map};
    }

    pub mod prog5 {
        pub use crate::prog5::cli::Prog5;
        pub use crate::prog5::drawing::from_drawing;
    }

    pub mod program {
        pub use crate::program::{Failure, Input, Program, print};
    }

    pub mod random {
        pub use crate::random::{Random, seeded};
    }

    pub mod text {
        pub use crate::text::{decode, decoding, quote};
    }
}
