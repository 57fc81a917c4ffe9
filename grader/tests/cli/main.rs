//! Drives the `grader` program as its users do.

mod batch;
mod commands;
mod endings;
mod hand_ins;
mod hunt;
mod marks;
mod pages;
#[cfg(target_os = "linux")]
mod sandbox;
mod suites;
mod support;
