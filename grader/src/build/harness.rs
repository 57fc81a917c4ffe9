//! Building a hand-in that is no whole program, with the suite's harness around it.

use super::Builder;
use crate::build::{Program, REMARK};
use crate::model::{Harness, Pending, Tree, file_name, parent};
use crate::text::{list, same_words};

impl Builder<'_> {
    /// `path` is the file that the harness is for.
    pub(super) fn with_harness(
        &mut self,
        harness: &Harness,
        hand_in: &Tree,
        path: &str,
    ) -> Result<Option<Program>, Pending> {
        if !harness.missing.is_empty() {
            return Err(Pending::missing_tool(harness.missing.join("; ")));
        }
        self.sandbox.tools().find(&harness.run[0])?;
        let mut own =
            if parent(path).is_empty() { hand_in.clone() } else { hand_in.subtree(parent(path)) };
        let work = own.remove(file_name(path)).unwrap_or_default();
        own.insert(&harness.file, work);
        let differs = |&(name, ours): &(&str, &bytes::Bytes)| {
            own.get(name).is_some_and(|theirs| !same_words(theirs, ours))
        };
        let changed = list(harness.supplied.files().filter(differs).map(|(name, _)| name), 5);
        if let Some(program) = self.assemble(harness, [&own, &harness.supplied])? {
            self.notes.extend(
                (!changed.is_empty())
                    .then(|| format!("the instructor's copy replaced the changed {changed}")),
            );
            return Ok(Some(program));
        }
        // The student may have been given another year's files than the suite's stand-ins.
        let problem = self.problem.clone();
        if harness.is_stand_in
            && !changed.is_empty()
            && let Some(program) = self.assemble(harness, [&harness.supplied, &own])?
        {
            self.note(format!("it builds only with its own {changed}"));
            return Ok(Some(program));
        }
        self.problem = problem;
        Ok(None)
    }

    fn assemble(
        &mut self,
        harness: &Harness,
        layers: [&Tree; 2],
    ) -> Result<Option<Program>, Pending> {
        let (mut files, logged) = (Tree::default(), self.log.len());
        layers.into_iter().chain([&harness.files]).for_each(|layer| files.graft("", layer));
        for argv in &harness.build {
            if self.step(&mut files, argv)? != Some(0) {
                return Ok(None);
            }
        }
        let notes = self.log[logged..]
            .lines()
            .filter_map(|line| line.strip_prefix(REMARK)?.strip_prefix("note: "));
        notes.map(String::from).collect::<Vec<_>>().into_iter().for_each(|note| self.note(note));
        Ok(Some(Program { files, argv: harness.run.clone(), harness_pace: Some(harness.pace) }))
    }
}
