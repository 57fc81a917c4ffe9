//! Writes a part's cases.

use anyhow::{Context, Result, ensure};
use bytes::Bytes;
use toml::Spanned;

use super::SuiteWriter;
use crate::suite::schema::{CaseSettings, OrFile, PartSettings, Strings};
use model::{Case, Channel, Expect, Golden, Invocation, Pattern, PatternKind, Tree, join};

/// The folder, in a part's own, that has a folder for each whole case.
pub const FOLDER: &str = "whole-cases";

impl SuiteWriter {
    /// Writes pairs of `.in` and `.out` files if those can hold the cases, and else a table for each.
    pub(super) fn add_cases(
        &mut self,
        settings: &mut PartSettings,
        folder: &str,
        cases: &[Case],
    ) -> Result<()> {
        let args = cases.first().map(|case| case.run.args.clone()).unwrap_or_default();
        if !cases.iter().all(|case| case.is_plain() && case.run.args == args && is_path(&case.name))
        {
            for (index, case) in cases.iter().enumerate() {
                let written = self.whole_case(&format!("{folder}/{FOLDER}/{}", index + 1), case);
                settings.whole_cases.push(written?);
            }
            return Ok(());
        }
        settings.cases = Strings::One(format!("{folder}/**/*.in"));
        settings.args = args;
        for case in cases {
            self.files.insert(format!("{folder}/{}.in", case.name), case.run.stdin.clone());
            let golden = golden_bytes(case, &case.expect.goldens[0])?;
            self.files.insert(format!("{folder}/{}.out", case.name), golden);
        }
        Ok(())
    }

    fn whole_case(&mut self, folder: &str, case: &Case) -> Result<CaseSettings> {
        let Case { name, run, expect: Expect { goldens, patterns, checking } } = case;
        let Invocation { args, stdin, files, env } = run;
        ensure!(
            env.is_empty(),
            "the case {name:?} sets environment variables, and there is no key for them"
        );
        let mut own = Tree::default();
        let mut settings = CaseSettings {
            name: Some(Spanned::new(0..0, name.clone())),
            args: Some(OrFile::Value(args.clone())),
            checker_args: checking.args.clone(),
            stdin: Some(add_file(&mut own, folder, "stdin", stdin.clone())),
            ..CaseSettings::default()
        };
        for (path, bytes) in files.files() {
            let file = add_file(&mut own, folder, &join("files", path), bytes.clone());
            settings.files.insert(path.to_owned(), file);
        }
        for golden in goldens {
            let bytes = golden_bytes(case, golden)?;
            match &golden.channel {
                Channel::Stdout => {
                    settings.stdout = Some(add_file(&mut own, folder, "stdout", bytes))
                }
                Channel::Stderr => {
                    settings.stderr = Some(add_file(&mut own, folder, "stderr", bytes))
                }
                Channel::ExitStatus => {
                    settings.exit = Some(add_file(&mut own, folder, "exit", bytes))
                }
                Channel::File(path) => {
                    let file = add_file(&mut own, folder, &join("writes", path), bytes);
                    settings.writes.insert(path.clone(), file);
                }
            }
        }
        for Pattern { channel, kind, text, ignores_case: _ } in patterns {
            let setting = match (channel, kind) {
                (Channel::Stderr, PatternKind::Literal) => &mut settings.stderr_contains,
                (Channel::Stderr, PatternKind::Regex) => &mut settings.stderr_matches,
                (_, PatternKind::Literal) => &mut settings.stdout_contains,
                (_, PatternKind::Regex) => &mut settings.stdout_matches,
            };
            *setting = Some(text.clone());
        }
        self.files.graft(folder, &own);
        Ok(settings)
    }
}

/// Adds a file to `files`, which will be written in `folder`, and returns the setting for it.
fn add_file<T>(files: &mut Tree, folder: &str, path: &str, bytes: Bytes) -> OrFile<T> {
    files.insert(path, bytes);
    OrFile::File { file: join(folder, path) }
}

fn golden_bytes(case: &Case, golden: &Golden) -> Result<Bytes> {
    golden.bytes.clone().with_context(|| format!("the case {:?} has no golden file", case.name))
}

/// Whether a pattern would find a file with this name again. A name in a table can be any text.
fn is_path(name: &str) -> bool {
    name.len() < 200
        && !name.contains(char::is_control)
        && name.split('/').all(|part| !part.is_empty() && !part.starts_with('.'))
}
