//! Drives the `grader` program as its users do.

#[cfg(target_os = "linux")]
mod attempts;
mod autograder;
mod batch;
mod bless;
mod browser;
mod calls;
#[cfg(feature = "canvas")]
mod canvas;
mod causes;
mod class_audit;
mod classes;
mod command_parts;
mod commands;
mod conformance;
mod cookbook;
mod course_files;
mod docs;
mod endings;
mod engine;
mod entry_points;
mod exports;
mod findings;
mod format_1;
mod format_2;
mod frameworks;
mod fuzzed;
mod hand_ins;
mod harnesses;
mod holds;
mod hunt;
mod imports;
mod inputs;
mod interactive;
mod invariance;
mod kit;
mod laptop;
mod late_work;
mod leaks;
#[cfg(target_os = "linux")]
mod lesser_machines;
#[cfg(target_os = "linux")]
mod machine;
mod markers;
mod marking;
mod marking_support;
mod marks;
mod messages;
mod mutants;
mod own_hunts;
mod pages;
mod platform_quirks;
mod platforms;
#[cfg(target_os = "linux")]
mod prompts;
mod proportion;
mod reference;
mod regrades;
mod rosters;
mod rules;
mod runs;
#[cfg(target_os = "linux")]
mod sandbox;
mod secrets;
#[cfg(all(target_os = "linux", feature = "serve"))]
mod serve;
mod setup;
mod shards;
mod similar;
mod snapshots;
mod stale_exports;
mod state_machine;
mod store;
mod student_calls;
mod student_cases;
mod student_page;
mod suites;
mod support;
mod term;
mod typed_marks;
mod whole_cases;
mod wording;
