//! Reads a part's `calls` and `doctest`, and the signatures that they need.

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use bytes::Bytes;
use model::keys::{about, bad};
use model::text::{clip, decode, has_word, one_line, quote};
use model::{
    Case, Channel, Check, Checking, Comparing, Expect, GeneratedInput, Invocation, Language, Part,
    Reference, Signatures, Suite, Tree, extension, is_header, stem,
};
use source::call::docstrings;
use source::signatures::{imports, printers, routines};

use super::cases::CaseReader;
use super::{SuiteReader, text};
use crate::calls::doctest::Example;
use crate::calls::{self, doctest};
use crate::intake::with_notebooks_read;
use crate::suite::hash;

const LANGUAGES: [Language; 4] = [Language::Python, Language::Java, Language::Cpp, Language::C];
const CPP_WORDS: [&str; 5] = ["class", "template", "namespace", "std", "public"];
const LONGEST_NAME: usize = 60;

/// Everything that the reference offers. `None` if no part calls functions.
pub fn all_signatures(reader: &SuiteReader, suite: &Suite) -> Result<Option<Signatures>> {
    let has = |is_set: fn(&Part) -> bool| suite.parts.iter().any(is_set);
    let has_calls = has(|part| part.calls.is_some());
    if !has_calls && !has(|part| part.doctest.is_some()) {
        return Ok(None);
    }
    ensure!(
        suite.assignment().is_none(),
        bad("judge", "`calls` and `doctest` cannot be used with a built-in judge")
    );
    if let Some(path) = &suite.signatures_path {
        return reader.source.read_json(path).map(Some).map_err(about("signatures"));
    }
    let mut signatures = Signatures {
        language: Language::Python,
        file: suite.name.clone(),
        routines: Vec::new(),
        doctest_names: Vec::new(),
        printers: None,
    };
    let Some(reference) = &suite.reference else {
        ensure!(
            !has_calls,
            "`calls` needs `reference = \"FILE\"` at the top, naming a right solution"
        );
        return Ok(Some(signatures));
    };
    let files = with_notebooks_read(reference.files());
    let is_in =
        |language: &Language| files.paths().any(|path| Language::of(path) == Some(*language));
    let only_headers = || {
        let mut headers = files.files().filter(|(path, _)| is_header(path)).peekable();
        headers.peek()?;
        let is_cpp = headers.any(|(path, text)| {
            let code = source::code::Code::of(path, text);
            extension(path) != "h" || CPP_WORDS.iter().any(|word| has_word(&code.bare, word))
        });
        Some(if is_cpp { Language::Cpp } else { Language::C })
    };
    signatures.language = LANGUAGES
        .into_iter()
        .find(is_in)
        .or_else(only_headers)
        .ok_or_else(|| bad("reference", "calls need a reference in Python, Java, C or C++"))?;
    let first = files.paths().find(|path| Language::of(path) == Some(signatures.language));
    signatures.file = match reference {
        Reference::File(program) => stem(&program.main).to_owned(),
        Reference::Folder(_) => first.map_or(&*suite.name, stem).to_owned(),
    };
    signatures.routines = routines(signatures.language, &files);
    signatures.printers = Some(Vec::from_iter(printers(&python_in(&files))));
    Ok(Some(signatures))
}

fn python_in(files: &Tree) -> String {
    let own = files.files().filter(|(path, _)| extension(path) == "py");
    own.map(|(_, text)| decode(text) + "\n").collect()
}

/// Examples that import what `examples` use, and only the reference imports. A student's need not.
fn imports_for(examples: &[Example], reference: &Tree) -> Vec<Example> {
    let code = Vec::from_iter(examples.iter().map(|it| it.source.as_str())).join("\n");
    let needed = doctest::names_needed(&code);
    let mut lines = imports(&python_in(reference));
    lines.retain(|(name, module, _)| {
        let is_own = |path: &str| path.split(['/', '.']).any(|it| it == module);
        needed.contains(name) && !module.is_empty() && !reference.paths().any(is_own)
    });
    let text = String::from_iter(lines.iter().map(|(.., line)| format!(">>> {line}\n\n")));
    doctest::examples(&text).unwrap_or_default()
}

/// The cases of a part with `calls` or a `doctest`. It notes in `part` where they came from.
pub fn cases(
    reader: &CaseReader,
    signatures: &Signatures,
    reference: Option<&Reference>,
    part: &mut Part,
    generated: &mut Vec<GeneratedInput>,
) -> Result<Vec<Case>> {
    if let Some(path) = &reader.part.doctest {
        let reference = reference.map(|it| with_notebooks_read(it.files())).unwrap_or_default();
        return doctest_cases(reader, signatures, part, path, &reference).map_err(about("doctest"));
    }
    let listed = reader.part.calls.iter().flatten().map(|text| calls::tidy(text));
    let lines = text::item_lines(&reader.suite.text, &[("part", reader.index)], "calls");
    let made =
        reader.generated(generated)?.into_iter().map(|case| calls::tidy(&decode(&case.run.stdin)));
    let mut names = HashSet::new();
    let mut cases = Vec::new();
    for (place, text) in listed.chain(made).enumerate() {
        let line = lines.get(place).copied();
        calls::routines_used(signatures, &text).map_err(|why| match line {
            Some(line) => text::at_line(line, format!("the call {}", quote(&text)), anyhow!(why)),
            None => bad("generate", format!("the generator made the call {}: {why}", quote(&text))),
        })?;
        let name = new_name(&text, &mut names);
        part.call_lines.extend(line.map(|line| (name.clone(), line)));
        let golden =
            reader.golden_from_file(Channel::Stdout, &hash::answer_path(text.as_bytes()))?;
        let expect = Expect { goldens: vec![golden], ..Expect::default() };
        cases.push(Case { expect, ..Case::new(name, Invocation::new(&[], text), None) });
    }
    Ok(cases)
}

/// A case is named by its text, so that adding one before it moves no weight and no voided case.
fn new_name(text: &str, taken: &mut HashSet<String>) -> String {
    let whole = Vec::from_iter(text.lines().map(str::trim)).join("; ");
    let mut name = one_line(&clip(&whole, LONGEST_NAME));
    if name.ends_with('…') {
        name += &format!(" {}", &model::fingerprint(&text)[..4]);
    }
    let mut names =
        std::iter::once(name.clone()).chain((2..).map(|number| format!("{name} #{number}")));
    names.find(|name| taken.insert(name.clone())).unwrap_or_default()
}

fn doctest_cases(
    reader: &CaseReader,
    signatures: &Signatures,
    part: &mut Part,
    path: &str,
    reference: &Tree,
) -> Result<Vec<Case>> {
    ensure!(
        signatures.language == Language::Python,
        "it is for Python, and the reference is in {}",
        signatures.language.name()
    );
    let text = decode(&reader.source.read(path)?);
    let text = if extension(path) == "py" { docstrings(&text) } else { text };
    let examples =
        doctest::examples(&text).map_err(|(line, why)| anyhow!("{path}, line {line}: {why}"))?;
    for example in &examples {
        source::call::parse(&example.source)
            .map_err(anyhow::Error::msg)
            .with_context(|| format!("{path}, line {}", example.line))?;
    }
    let examples = [imports_for(&examples, reference), examples].concat();
    part.doctest_examples = doctest::written(&examples);
    let whole = Bytes::from(doctest::input_of(&examples));
    let mut names = HashSet::new();
    let mut cases = Vec::new();
    let printing = doctest::printing(&examples, signatures);
    for block in doctest::blocks(&examples, &printing) {
        let mut case = Case::new(
            new_name(&block.title, &mut names),
            Invocation::new(&[], block.input),
            Some(block.golden.into()),
        );
        case.expect.checking = Checking {
            comparing: Comparing::Doctest {
                whole: whole.clone(),
                end: block.end,
                printing: printing.clone(),
            },
            ..Checking::default()
        };
        cases.push(case);
    }
    if cases.is_empty() {
        bail!("{path} has no `>>>` example with an answer");
    }
    Ok(cases)
}

/// Gives the suite the signatures that its cases use, and each call what its functions are like.
pub fn finish(suite: &mut Suite, all: &Signatures) {
    let calls = |suite: &Suite, is_wanted: &dyn Fn(&Part) -> bool| {
        let parts = suite.parts.iter().filter(|part| part.calls_functions() && is_wanted(part));
        Vec::from_iter(parts.flat_map(Part::cases).cloned())
    };
    let signatures = calls::signatures_for(all, calls(suite, &|_| true).iter());
    let visible =
        calls::habits(&signatures, calls(suite, &|part| !part.hidden).iter(), suite.tolerance);
    for place in 0..suite.parts.len() {
        let Part { name, hidden, .. } = &suite.parts[place];
        // A kit must judge a visible part as the whole suite does.
        let habits = match hidden {
            true => calls::habits(
                &signatures,
                calls(suite, &|it| !it.hidden || it.name == *name).iter(),
                suite.tolerance,
            ),
            false => visible.clone(),
        };
        let part = &mut suite.parts[place];
        let templates = suite
            .hunt
            .generators
            .iter_mut()
            .filter(|it| it.part == part.name)
            .map(|it| &mut it.template);
        if part.calls_functions()
            && let Check::Output { cases, .. } = &mut part.check
        {
            for case in cases.iter_mut().chain(templates).filter(|case| !case.is_doctest()) {
                case.expect.checking.comparing = Comparing::Call(habits.clone());
            }
        }
    }
    suite.build.reads_notebooks = signatures.language == Language::Python;
    suite.signatures = Some(Arc::new(signatures));
}
