//! `grader serve` and `grader submit`. As in `term`, a program is a line of letters: each of a, b and c
//! passes a visible case, and d a hidden one.

mod bad_input;
mod changes;
mod crashes;
mod files;
mod handing_in;
mod hidden;
mod partners;
mod peers;
mod regrades;
mod renames;
mod routes;
mod safety;
mod signing_in;
pub mod support;

use jiff::{Timestamp, ToSpan};

use crate::support::*;
use crate::term::{each, suite};
use support::*;

const STYLE: &str = "[[part]]\nname = \"Style\"\npoints = 10\nmanual = true";

/// So many hours from now, as a course in UTC writes it.
fn in_hours(hours: i64) -> String {
    (Timestamp::now() + hours.hours()).strftime("%F %T").to_string()
}

/// A course of the students one, two and three, and one TA. Each of its labs is out of 100, and is due
/// in so many hours. `keys` follow the head of its file.
fn course(keys: &str, labs: &[i64]) -> Desk {
    let desk = Desk::new();
    let rows = ["one", "two", "three"].map(|id| format!("{id},Student {id},{id}@example.edu\n"));
    desk.write("roster.csv", format!("id,name,email\n{}", rows.concat()));
    let mut text = format!(
        "format = 1\nname = \"Letters\"\ntime_zone = \"UTC\"\nroster = \"roster.csv\"\n\
         staff = [\"ta@example.edu\", \"other-ta@example.edu\"]\n{keys}\n"
    );
    for (number, hours) in (1..).zip(labs) {
        let (name, due) = (format!("lab{number}"), in_hours(*hours));
        desk.write(&format!("{name}/assignment.toml"), suite(&name, 100, ""));
        text += &format!(
            "[[assignment]]\nname = \"{name}\"\nsuite = \"{name}\"\ndue = \"{due}\"\n# {name}\n"
        );
    }
    desk.write("course.toml", text);
    desk
}

/// The address of a student's page for a lab.
fn work(student: &str, lab: &str) -> String {
    format!("/students/{student}/assignments/{lab}")
}
