//! Reads `[[part.case]]`: cases with their own arguments, files and expectations.

use anyhow::{Context, Result, ensure};
use bytes::Bytes;
use model::keys::{about, bad, check_regex};
use model::text::{decode, quote};
use model::{
    Case, CaseSettings, Channel, Checking, Expect, Golden, Invocation, OUTPUT_FILE,
    OUTPUT_PLACEHOLDER, OrFile, Pattern, PatternKind, Tree,
};

use super::cases::{CaseReader, has_only_one_star};
use super::{inside_working_folder, text};
use crate::suite::source::SuiteSource;

/// The cases from each of the part's `[[part.case]]`.
pub fn read(reader: &CaseReader) -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    for (index, settings) in reader.part.whole_cases.iter().enumerate() {
        let Some(label) = settings.name.as_ref().or(settings.each.as_ref()) else {
            return Err(bad("case", "a [[part.case]] needs a `name`"));
        };
        let table = format!("part {:?}, case {label:?}", reader.part.name);
        let path = [("part", reader.index), ("case", index)];
        let placed = |error| text::in_table(&reader.suite.text, &path, table, error);
        cases.extend(read_table(reader, settings).map_err(placed)?);
    }
    Ok(cases)
}

fn read_table(reader: &CaseReader, settings: &CaseSettings) -> Result<Vec<Case>> {
    let Some(each) = &settings.each else {
        return Ok(vec![OneCase { reader, settings, star: None }.read()?]);
    };
    let mut cases = Vec::new();
    for star in starred_texts(reader.source, each).map_err(about("each"))? {
        cases.push(OneCase { reader, settings, star: Some(&star) }.read()?);
    }
    Ok(cases)
}

/// What the `*` stands for in each file or folder that `pattern` matches.
fn starred_texts(source: &SuiteSource, pattern: &str) -> Result<Vec<String>> {
    ensure!(has_only_one_star(pattern), "it needs one `*`, and no other wildcard");
    let (before, after) = pattern.split_once('*').unwrap_or_default();
    let is_folder = pattern.ends_with('/');
    let names = pattern.trim_end_matches('/').split('/').count();
    let mut texts = Vec::new();
    for path in source.matching(&format!("{pattern}{}", if is_folder { "**" } else { "" }))? {
        let matched = path.split('/').take(names).collect::<Vec<_>>().join("/");
        let end = matched.len() - after.trim_end_matches('/').len();
        texts.push(matched.get(before.len()..end).unwrap_or_default().to_owned());
    }
    texts.dedup();
    Ok(texts)
}

/// Reads one case from its table.
struct OneCase<'a> {
    reader: &'a CaseReader<'a>,
    settings: &'a CaseSettings,
    /// With `each`, the text that `*` stands for.
    star: Option<&'a str>,
}

impl OneCase<'_> {
    fn read(&self) -> Result<Case> {
        let name = self.settings.name.as_deref().unwrap_or("*");
        ensure!(!name.trim().is_empty(), bad("name", "the name is empty"));
        let run = self.invocation()?;
        let mut keys = self.settings.kept_keys();
        keys.checker_args = keys.checker_args.iter().map(|arg| self.fill(arg)).collect();
        let checking = Checking { args: keys.checker_args.clone(), ..Checking::default() };
        let expect = Expect { goldens: self.goldens(&run)?, patterns: self.patterns()?, checking };
        Ok(Case { name: self.fill(name), run, expect, keys })
    }

    fn fill(&self, text: &str) -> String {
        match self.star {
            Some(star) => text.replace('*', star),
            None => text.to_owned(),
        }
    }

    fn invocation(&self) -> Result<Invocation> {
        let mut run = Invocation::new(&self.reader.part.args, Bytes::new());
        run.args.extend(self.args().map_err(about("args"))?);
        if let Some(stdin) = &self.settings.stdin {
            run.stdin = self.contents(stdin).map_err(about("stdin"))?;
        }
        if let Some(folder) = &self.settings.folder {
            run.files =
                self.reader.source.read_folder(&self.fill(folder)).map_err(about("folder"))?;
        }
        run.files.graft("", &self.files().map_err(about("files"))?);
        Ok(run)
    }

    fn args(&self) -> Result<Vec<String>> {
        match &self.settings.args {
            None => Ok(Vec::new()),
            Some(OrFile::Value(args)) => Ok(args.iter().map(|arg| self.fill(arg)).collect()),
            Some(OrFile::File { file }) => {
                let path = self.fill(file);
                let line = decode(&self.reader.source.read(&path)?).replace("\r\n", "\n");
                shlex::split(&line)
                    .with_context(|| format!("{path} has a quote that is not closed"))
            }
        }
    }

    fn files(&self) -> Result<Tree> {
        let mut files = Tree::default();
        for (name, contents) in &self.settings.files {
            files.insert(inside_working_folder(&self.fill(name))?, self.contents(contents)?);
        }
        Ok(files)
    }

    fn contents(&self, setting: &OrFile<String>) -> Result<Bytes> {
        match setting {
            OrFile::Value(text) => Ok(text.clone().into()),
            OrFile::File { file } => self.reader.source.read(&self.fill(file)),
        }
    }

    fn goldens(&self, run: &Invocation) -> Result<Vec<Golden>> {
        let settings = self.settings;
        let mut goldens = Vec::new();
        if let Some(stdout) = &settings.stdout {
            goldens.push(self.golden(Channel::Stdout, stdout)?);
        }
        for (name, contents) in &settings.writes {
            let path = self.written_path(name, run).map_err(about("writes"))?;
            goldens.push(self.golden(Channel::File(path), contents)?);
        }
        if let Some(stderr) = &settings.stderr {
            goldens.push(self.golden(Channel::Stderr, stderr)?);
        }
        if let Some(exit) = &settings.exit {
            goldens.push(self.exit_status(exit).map_err(about("exit"))?);
        }
        Ok(goldens)
    }

    fn written_path(&self, name: &str, run: &Invocation) -> Result<String> {
        if name != OUTPUT_PLACEHOLDER {
            return inside_working_folder(&self.fill(name));
        }
        ensure!(run.answer_channel() != Channel::Stdout, "{name} must be in `args` too");
        Ok(OUTPUT_FILE.to_owned())
    }

    fn golden(&self, channel: Channel, setting: &OrFile<impl ToString>) -> Result<Golden> {
        match setting {
            OrFile::Value(value) => {
                Ok(Golden { channel, bytes: Some(value.to_string().into()), path: None })
            }
            OrFile::File { file } => self.reader.golden_from_file(channel, &self.fill(file)),
        }
    }

    fn exit_status(&self, setting: &OrFile<u8>) -> Result<Golden> {
        let mut golden = self.golden(Channel::ExitStatus, setting)?;
        if let Some(bytes) = &golden.bytes {
            let text = decode(bytes);
            let status: u8 = text
                .trim()
                .parse()
                .with_context(|| format!("{} is not a number from 0 to 255", quote(text.trim())))?;
            golden.bytes = Some(format!("{status}\n").into());
        }
        Ok(golden)
    }

    fn patterns(&self) -> Result<Vec<Pattern>> {
        let settings = self.settings;
        let ignores_case = self.reader.suite.settings.ignore_case;
        let mut patterns = Vec::new();
        for (key, channel, kind, text) in [
            ("stdout_contains", Channel::Stdout, PatternKind::Literal, &settings.stdout_contains),
            ("stdout_matches", Channel::Stdout, PatternKind::Regex, &settings.stdout_matches),
            ("stderr_contains", Channel::Stderr, PatternKind::Literal, &settings.stderr_contains),
            ("stderr_matches", Channel::Stderr, PatternKind::Regex, &settings.stderr_matches),
        ] {
            let Some(text) = text.clone() else { continue };
            if kind == PatternKind::Regex {
                check_regex(&text).map_err(about(key))?;
            }
            patterns.push(Pattern { channel, kind, text, ignores_case });
        }
        Ok(patterns)
    }
}
