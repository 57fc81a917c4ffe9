//! Makes a suite from a folder of input files, output files and a solution.

use std::collections::BTreeMap;

use anyhow::{Result, bail, ensure};

use super::SuiteDraft;
use super::sentences::values_pattern;
use crate::suite::source::SuiteSource;
use model::text::{count, decode, list};
use model::{Language, Tree, extension, is_header, is_makefile, stem};

/// A file is an input or an output if one of these is a word in its path.
const INPUT_WORDS: [&str; 5] = ["in", "input", "inputs", "infile", "stdin"];
const OUTPUT_WORDS: [&str; 10] = [
    "out", "output", "outputs", "outfile", "stdout", "ans", "answer", "answers", "expected", "exp",
];
/// Words that an input and its output do not have to share.
const FILLER_WORDS: [&str; 5] = ["txt", "dat", "model", "correct", "golden"];

/// The files of one case.
#[derive(Default)]
struct Pair {
    inputs: Vec<String>,
    outputs: Vec<String>,
}

/// The suite for the files in `source`, a folder called `name`.
pub fn convert(source: &SuiteSource, name: &str) -> Result<SuiteDraft> {
    let mut solution = Tree::default();
    let mut pairs: BTreeMap<String, Pair> = BTreeMap::new();
    let mut unused = Vec::new();
    for path in source.matching("**")? {
        if Language::of(&path).is_some() || is_header(&path) || is_makefile(&path) {
            solution.insert(&path, source.read(&path)?);
            continue;
        }
        // The last such word decides, so that `inputs/1.out` is an output.
        let words = words(&path);
        let role = words.iter().rfind(|word| has_role(word)).filter(|_| extension(&path) != "md");
        match role {
            Some(word) if INPUT_WORDS.contains(&word.as_str()) => {
                pairs.entry(case_name(&words)).or_default().inputs.push(path)
            }
            Some(_) => pairs.entry(case_name(&words)).or_default().outputs.push(path),
            None => unused.push(path),
        }
    }
    let mut draft = SuiteDraft::default();
    let unanswered = add_cases(&mut draft, source, pairs, &mut unused)?;
    ensure!(
        !draft.files.is_empty(),
        "it has no assignment.toml or problem.yaml, and no input files with names such as 1.in or input1.txt"
    );
    let sources: Vec<_> = solution.paths().filter(|path| Language::of(path).is_some()).collect();
    draft.start(name, if let [only] = sources[..] { program_name(only, name) } else { name });
    draft.line("judge = \"tokens\"  # or \"exact\", where spaces and line breaks matter");
    if !sources.is_empty() {
        let folder = draft.add_example("right-solution", "right", &solution);
        draft.set("reference", folder);
    }
    draft.line("\n[[part]]\nname = \"Tests\"\npoints = 100\ncases = \"cases/*.in\"");
    let outputs = draft
        .files
        .files()
        .filter(|(path, _)| path.starts_with("cases/") && extension(path) == "out");
    let input_for = |path: &str| draft.files.get(&format!("cases/{}.in", stem(path)));
    let cases = outputs.filter_map(|(path, text)| Some((decode(input_for(path)?), decode(text))));
    if let Some(pattern) = values_pattern(&Vec::from_iter(cases)) {
        draft.line(&format!("# values = '{pattern}'   # right values in other words earn 90%"));
        draft.remarks.push(
            "The outputs are sentences, so a right answer in other words scores 0. To give it 90%, \
             remove the # before `values` in assignment.toml."
                .to_owned(),
        );
    }
    if unanswered > 0 {
        let inputs = count(unanswered, "input");
        draft.remarks.push(format!("No output file was found for {inputs}. `bless` writes those."));
    }
    if !unused.is_empty() {
        draft.remarks.push(format!("Not used: {}.", list(unused, 8)));
    }
    Ok(draft)
}

/// Returns how many inputs have no output.
fn add_cases(
    draft: &mut SuiteDraft,
    source: &SuiteSource,
    pairs: BTreeMap<String, Pair>,
    unused: &mut Vec<String>,
) -> Result<usize> {
    let mut unanswered = 0;
    for (name, Pair { inputs, outputs }) in pairs {
        let input = match (&inputs[..], &outputs[..]) {
            ([], _) => {
                unused.extend(outputs);
                continue;
            }
            ([input], [] | [_]) => input,
            _ => bail!(
                "{} seem to be of one case: rename or remove some",
                list([inputs, outputs].concat(), 4)
            ),
        };
        draft.files.insert(format!("cases/{name}.in"), source.read(input)?);
        match outputs.first() {
            Some(output) => draft.files.insert(format!("cases/{name}.out"), source.read(output)?),
            None => unanswered += 1,
        }
    }
    Ok(unanswered)
}

/// A file such as `solution.c` does not say what students call their program.
fn program_name<'a>(path: &'a str, folder_name: &'a str) -> &'a str {
    let is_general = ["solution", "sol", "reference", "ref", "main"]
        .contains(&stem(path).to_lowercase().as_str());
    if is_general { folder_name } else { stem(path) }
}

/// The runs of letters and of digits, in lower case.
fn words(path: &str) -> Vec<String> {
    let characters: Vec<_> = path.to_lowercase().chars().collect();
    let runs = characters.chunk_by(|a, b| {
        (a.is_alphabetic(), a.is_numeric()) == (b.is_alphabetic(), b.is_numeric())
    });
    runs.filter(|run| run[0].is_alphanumeric()).map(String::from_iter).collect()
}

fn has_role(word: &str) -> bool {
    INPUT_WORDS.contains(&word) || OUTPUT_WORDS.contains(&word)
}

/// The words that an input and its output share.
fn case_name(words: &[String]) -> String {
    let shared = words
        .iter()
        .map(String::as_str)
        .filter(|word| !has_role(word) && !FILLER_WORDS.contains(word));
    let name = shared.collect::<Vec<_>>().join("-");
    if name.is_empty() { "case".to_owned() } else { name }
}
