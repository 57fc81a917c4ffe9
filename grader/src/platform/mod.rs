//! Course platforms. Each has a folder with its download, its roster and its upload.

pub mod blackboard;
pub mod canvas;
pub mod download;
mod feedback;
mod gradebook;
pub mod gradescope;
mod junit;
pub mod moodle;
pub mod upload;
