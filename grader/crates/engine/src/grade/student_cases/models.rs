//! What the suite's own cases say about how a student's case is run.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use bytes::Bytes;
use model::text::decode;
use model::{Case, Channel, Check, Invocation, Part, StudentCases};
use source::call::Need;
use source::edits::spread;

use super::fault::Fault;
use super::vocabulary::{Vocabulary, needs_of};
use crate::grade::{Grader, ReferenceSolution, Runner};
use crate::judge::PreparedCase;

/// With how many lists of arguments a student's input is run.
const MOST_WAYS: usize = 6;
/// How many of the suite's cases are known inputs, and how long each may be.
const MOST_KNOWN: usize = 40;
const LONGEST_KNOWN: usize = 4096;

pub struct Models {
    /// A case for each list of arguments and each validator's, or for each function. Never empty.
    templates: Vec<(Part, Case)>,
    /// For calls: the names in each template.
    needs: Vec<BTreeSet<Need>>,
    /// For calls: what they may use.
    pub vocabulary: Option<Vocabulary>,
    /// The name and the input of each visible case.
    visible: Vec<(String, Bytes)>,
    /// The suite's own cases that are like a student's. No file's name decides their order.
    pub known: Vec<Known>,
}

pub struct Known {
    pub case: Arc<PreparedCase>,
    pub is_hidden: bool,
}

impl Models {
    pub fn of(grader: &Grader, part: &Part, spec: &StudentCases) -> Result<Models, Fault> {
        let mut all = Vec::new();
        for task in grader.tasks() {
            let other = grader.part_of(task);
            let is_alike =
                if spec.are_calls { other.lists_calls() } else { other.program.is_none() };
            let case =
                task.case_in(other).filter(|it| it.answer().is_some() && it.run.files.is_empty());
            all.extend(
                case.filter(|_| is_alike && other.interactor.is_none()).map(|it| (other, it, task)),
            );
        }
        // A usage message says nothing about inputs, and an advisory case may not be allowed.
        keep_if_any(&mut all, |(_, case, _)| !case.run.stdin.trim_ascii().is_empty());
        keep_if_any(&mut all, |(part, ..)| !part.advisory);
        all.sort_by_key(|(part, it, _)| {
            (ends_in_error(it), it.run.stdin.len(), &it.run.stdin, &it.run.args, &part.name)
        });

        let mut shown = all.clone();
        keep_if_any(&mut shown, |(part, case, _)| !part.hides(&case.name));
        keep_if_any(&mut shown, |(_, case, _)| !ends_in_error(case));
        let calls = Vec::from_iter(shown.iter().map(|it| it.1));
        let signatures = grader.suite.signatures.as_ref().filter(|_| spec.are_calls);
        let vocabulary = signatures.map(|it| Vocabulary::of(it, &calls));

        let way = |case: &Case| {
            let names = spec.are_calls.then(|| needs_of(&case.run.stdin));
            (case.run.args.clone(), names)
        };
        let mut ways = HashSet::new();
        for (_, case, _) in &shown {
            if spec.are_calls || ways.len() < MOST_WAYS {
                ways.insert(way(case));
            }
        }
        // The handout allows what any scored part does, and a hidden one may allow more.
        shown.extend(all.iter().filter(|(_, case, _)| !ends_in_error(case)));
        let mut seen = HashSet::new();
        shown.retain(|(part, case, _)| {
            let way = way(case);
            ways.contains(&way) && seen.insert((way, &part.validator_args))
        });
        let mut templates =
            Vec::from_iter(shown.iter().map(|(part, case, _)| ((*part).clone(), (*case).clone())));
        if templates.is_empty() {
            if grader.suite.cases().any(|(other, _)| other.program.is_none()) {
                return Err(Fault::of_suite(
                    "a student's case is one input with a whole answer, and none of its own is",
                ));
            }
            let check = Check::Output { cases: Vec::new(), valgrind: None };
            let case = Case::new(String::new(), Invocation::new(&[], ""), Some(Bytes::new()));
            templates.push((Part { check, ..part.clone() }, case));
        }
        let visible = grader.suite.cases().filter(|(part, case)| !part.hides(&case.name));
        let visible = visible
            .map(|(_, it)| (model::file_name(&it.name).to_owned(), it.run.stdin.clone()))
            .collect();
        let needs = templates
            .iter()
            .filter(|_| spec.are_calls)
            .map(|it| needs_of(&it.1.run.stdin))
            .collect();
        let mut models = Models { templates, needs, vocabulary, visible, known: Vec::new() };

        all.retain(|(_, case, _)| {
            let has_way = models.templates.iter().any(|(_, it)| it.run.args == case.run.args);
            has_way
                && case.run.stdin.len() <= LONGEST_KNOWN
                && models.vocabulary.as_ref().is_none_or(|it| it.allows(&decode(&case.run.stdin)))
        });
        for (part, case, task) in spread(all, MOST_KNOWN) {
            let Some(prepared) = grader.case_of(task).transpose()? else { continue };
            if !ends_in_error(case) && grader.objection_to_case(part, case)?.is_some() {
                return Err(Fault::of_suite("its validator rejects one of its own cases"));
            }
            models.known.push(Known { case: prepared, is_hidden: part.hides(&case.name) });
        }
        Ok(models)
    }

    /// A part that runs the program that is tested.
    pub fn part(&self) -> &Part {
        &self.templates[0].0
    }

    /// The reference, which builds.
    pub fn reference<'a>(&self, grader: &'a Grader) -> Result<Runner<'a>, Fault> {
        let reference =
            ReferenceSolution::of(grader).ok_or_else(|| Fault::of_suite("it has no reference"))?;
        let runner = reference.runner(self.part())?;
        runner.program()?;
        Ok(runner)
    }

    /// Each part and case that give a new input its arguments, its validator's and its judge's.
    pub fn ways(&self, input: &[u8]) -> Vec<&(Part, Case)> {
        if self.vocabulary.is_none() {
            return self.templates.iter().collect();
        }
        let own = needs_of(input);
        let best = self.needs.iter().rev().max_by_key(|it| it.intersection(&own).count());
        let each = self.templates.iter().zip(&self.needs);
        each.filter(|(_, needs)| Some(*needs) == best).map(|it| it.0).collect()
    }

    /// Whether a visible case has this name and input.
    pub fn is_visible_case(&self, name: &str, input: &[u8]) -> bool {
        self.visible.iter().any(|(own, stdin)| own == name && words(stdin) == words(input))
    }
}

fn words(input: &[u8]) -> Vec<String> {
    decode(input).split_whitespace().map(String::from).collect()
}

/// Keeps only the items that are `wanted`, unless none is.
fn keep_if_any<T>(items: &mut Vec<T>, wanted: impl Fn(&T) -> bool) {
    if items.iter().any(&wanted) {
        items.retain(wanted);
    }
}

fn ends_in_error(case: &Case) -> bool {
    let status = case.expect.golden(&Channel::ExitStatus).and_then(|it| it.bytes.as_ref());
    status.is_some_and(|status| status.trim_ascii() != b"0")
}
