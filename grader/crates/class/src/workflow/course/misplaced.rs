//! Holds work that no longer has the student or the suite that its receipt names.
//!
//! Work follows its row of the roster and its assignment by their likeness, which an edit can mislead.

use std::collections::{BTreeSet, HashSet};

use crate::holds::Doubt;
use crate::roster::{Enrolment, OnServer};
use crate::workflow::batch::GradedClass;
use model::HoldKind;
use model::text::{list, quote};

pub fn doubts(graded: &GradedClass) -> impl Iterator<Item = Doubt> {
    let class = graded.enrolment();
    let suite = graded.suite().ok().and_then(|suite| of_another_suite(class, &suite.name));
    of_another_student(class).into_iter().chain(suite)
}

fn receipts(class: &Enrolment) -> impl Iterator<Item = &OnServer> {
    class.members.iter().flat_map(|member| &member.attempts).flat_map(|it| &it.on_server)
}

fn of_another_student(class: &Enrolment) -> Option<Doubt> {
    let present = class.members.iter().filter(|member| !member.has_left);
    let listed = HashSet::<_>::from_iter(present.map(|member| &member.student.name));
    let moved = receipts(class).filter_map(|OnServer { student, names, .. }| {
        let (now, name) = (&class.member(student)?.student, &names.name);
        let is_other = listed.contains(name) || !now.email.eq_ignore_ascii_case(&names.email);
        (now.name != *name && is_other)
            .then(|| format!("the work of {name} is now that of {}", now.name))
    });
    let moved = BTreeSet::from_iter(moved);
    let message = format!(
        "the roster has moved an id or an address, so {}. Correct the roster, or accept the grades",
        list(&moved, 3)
    );
    (!moved.is_empty()).then(|| Doubt::new(HoldKind::Roster, message).about(&moved))
}

fn of_another_suite(class: &Enrolment, suite: &str) -> Option<Doubt> {
    let others = receipts(class).map(|it| &it.names.suite).filter(|name| *name != suite);
    let others = BTreeSet::from_iter(others);
    let message = format!(
        "work that was handed in for the suite {} is now graded by {}. Correct the assignment's \
         `suite` or `was`, or accept the grades",
        list(others.iter().map(|name| quote(name)), 3),
        quote(suite)
    );
    (!others.is_empty()).then(|| Doubt::new(HoldKind::Suite, message).about(&(others, suite)))
}
