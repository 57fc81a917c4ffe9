//! A package's files, and what its `problem.yaml` says about all of them.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use anyhow::{Context, Result, bail, ensure};
use bytes::Bytes;
use regex::bytes::{Captures, Regex};

use super::SETTINGS;
use super::keys::{ProblemKeys, Words, parse, scalar};
use crate::suite::source::SuiteSource;
use model::text::{decode, list};
use model::{Language, Tree};

const LEGACY_VERSIONS: [&str; 2] = ["legacy", "legacy-icpc"];
const LATER_VERSIONS: [&str; 5] = ["2025-09", "2025-09-draft", "2023-07", "2023-07-draft", "draft"];

/// The format's codes for the languages that the grader can build.
const BUILT_IN_LANGUAGES: [(&str, Language); 6] = [
    ("c", Language::C),
    ("cpp", Language::Cpp),
    ("java", Language::Java),
    ("python3", Language::Python),
    ("rust", Language::Rust),
    ("bash", Language::Shell),
];
const OTHER_LANGUAGES: &str = "ada algol68 apl cgmp cobol cppgmp crystal csharp d dart elixir \
    erlang forth fortran fsharp gerbil go haskell javaalgs4 javascript julia kotlin lisp lua \
    modula2 nim objectivec ocaml octave odin pascal perl php prolog python2 python3numpy racket \
    ruby scala simula smalltalk snobol swift typescript visualbasic zig";

static CONSTANT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u)\{\{([\w.]+)\}\}").expect("the pattern is valid"));

/// A Kattis problem package.
pub struct Package<'a> {
    pub source: &'a SuiteSource,
    pub problem: ProblemKeys,
    /// Every file but the hidden ones, sorted.
    paths: Vec<String>,
    /// The same paths, by their spelling in lower case.
    spellings: BTreeMap<String, String>,
    /// By `name` or `name.variant`.
    constants: BTreeMap<String, String>,
}

impl<'a> Package<'a> {
    /// Lists the files, and reads `problem.yaml`.
    pub fn open(source: &'a SuiteSource) -> Result<Package<'a>> {
        let mut paths = source.matching("**")?;
        paths.retain(|path| !path.split('/').any(|name| name.starts_with(['.', '-'])));
        paths.sort();
        let mut package = Package {
            source,
            problem: ProblemKeys::default(),
            spellings: paths.iter().map(|path| (path.to_lowercase(), path.clone())).collect(),
            paths,
            constants: BTreeMap::new(),
        };
        ensure!(package.find("problem.yml").is_none(), "problem.yml should be called {SETTINGS}");
        if let Some(path) = package.find(SETTINGS) {
            package.problem = parse(path, &source.read(path)?)?;
        }
        let ProblemKeys { kind, validation, languages, .. } = &mut package.problem;
        for Words(words) in [kind, validation, languages] {
            words.iter_mut().for_each(|word| word.make_ascii_lowercase());
        }
        check_kind(&package.problem).context(SETTINGS)?;
        package.constants = constants(&package.problem).context(SETTINGS)?;
        Ok(package)
    }

    /// Whether it is in the format that came before versions had numbers.
    pub fn is_legacy(&self) -> bool {
        let version = self.problem.problem_format_version.as_deref();
        version.is_none_or(|version| LEGACY_VERSIONS.contains(&version))
    }

    /// Whether its `type`, or the legacy format's `validation`, has this word.
    pub fn is(&self, kind: &str) -> bool {
        self.problem.kind.has(kind) || self.problem.validation.has(kind)
    }

    /// The file at `path`, in that letter case or else in any.
    pub fn find(&self, path: &str) -> Option<&str> {
        let exact = self.paths.binary_search_by(|own| own.as_str().cmp(path)).ok();
        let exact = exact.map(|place| &self.paths[place]);
        exact.or(self.spellings.get(&path.to_lowercase())).map(String::as_str)
    }

    /// The paths of the files under `folder`, from that folder.
    pub fn paths_in(&self, folder: &str) -> Vec<&str> {
        let prefix = format!("{folder}/");
        let start = self.paths.partition_point(|path| *path < prefix);
        self.paths[start..].iter().map_while(|path| path.strip_prefix(&prefix)).collect()
    }

    /// A file, with the value of each constant in place of its `{{name}}`.
    pub fn read_with_constants(&self, path: &str) -> Result<Bytes> {
        let value = |found: &Captures| match self.constants.get(&decode(&found[1])) {
            Some(value) => value.as_bytes().to_vec(),
            None => found[0].to_vec(),
        };
        Ok(CONSTANT.replace_all(&self.source.read(path)?, value).into_owned().into())
    }

    /// The programs under `folder`, with their constants filled in.
    pub fn programs_in(&self, folder: &str) -> Result<Tree> {
        let mut files = Tree::default();
        for path in self.paths_in(folder) {
            files.insert(path, self.read_with_constants(&format!("{folder}/{path}"))?);
        }
        Ok(files)
    }

    /// The built-in languages that a submission may be in. Empty for all of them.
    pub fn languages(&self) -> Result<Vec<Language>> {
        let Words(codes) = &self.problem.languages;
        let mut languages = Vec::new();
        if codes.is_empty() || *codes == ["all"] {
            return Ok(languages);
        }
        for code in codes {
            languages.extend(language(code).with_context(|| format!("{SETTINGS}: `languages`"))?);
        }
        ensure!(
            !languages.is_empty(),
            "{SETTINGS}: `languages` has none that the grader can build: remove the key, and add \
             a [[language]] to the suite"
        );
        Ok(languages)
    }
}

/// The language that has this code. `None` if the grader cannot build it.
pub fn language(code: &str) -> Result<Option<Language>> {
    let built_in = BUILT_IN_LANGUAGES.iter().find(|(own, _)| *own == code);
    ensure!(
        built_in.is_some() || OTHER_LANGUAGES.split(' ').any(|other| other == code),
        "{code:?} is not the code of a language, such as cpp or python3"
    );
    Ok(built_in.map(|&(_, language)| language))
}

fn check_kind(problem: &ProblemKeys) -> Result<()> {
    let versions = [&LATER_VERSIONS[..], &LEGACY_VERSIONS].concat();
    if let Some(version) = problem.problem_format_version.as_deref() {
        ensure!(
            versions.contains(&version),
            "`problem_format_version` is {version:?}, and the grader knows {}",
            list(versions, usize::MAX)
        );
    }
    for (key, Words(words), known) in [
        ("type", &problem.kind, &["pass-fail", "scoring", "interactive"][..]),
        ("validation", &problem.validation, &["default", "custom", "score", "interactive"]),
    ] {
        if let Some(word) = words.iter().find(|word| !known.contains(&word.as_str())) {
            bail!("`{key}` has {word:?}, and the grader can run only {}", list(known, 4));
        }
    }
    ensure!(
        !problem.kind.has("pass-fail") || !problem.kind.has("scoring"),
        "`type` cannot be both pass-fail and scoring"
    );
    let objective = problem.grading.as_ref().and_then(|grading| grading.objective.as_deref());
    ensure!(
        objective.is_none_or(|objective| objective == "max"),
        "`objective` must be max, because more points are always better in a suite"
    );
    Ok(())
}

fn constants(problem: &ProblemKeys) -> Result<BTreeMap<String, String>> {
    let mut constants = BTreeMap::new();
    for (name, constant) in problem.constants.iter().flatten() {
        let value = scalar(constant).or_else(|| scalar(&constant["value"]));
        let value = value.with_context(|| format!("`constants`: {name} has no value"))?;
        for (variant, spelling) in constant.as_object().into_iter().flatten() {
            constants.insert(format!("{name}.{variant}"), scalar(spelling).unwrap_or_default());
        }
        constants.insert(format!("{name}.value"), value.clone());
        constants.insert(name.clone(), value);
    }
    Ok(constants)
}
