//! Building without a Makefile.

use super::{Builder, launch, sources};
use crate::build::Program;
use crate::model::{Language, Pending, Tree, stem};
use crate::text::decode;

/// A last try for code that compiled on the student's machine: another standard library
/// includes these headers unasked, and another compiler has a newer default dialect.
const LENIENT_CPP: &str = "g++ -g -std=gnu++2a -include algorithm -include climits -include cstdint \
    -include cstring -include functional -include limits -include string -include tuple \
    -o {program} {sources}";

/// Compilers before GCC 10 merged a global that several files define, and before 14 let more pass.
const LENIENT_C: &str = "cc -g -std=gnu11 -fcommon -fpermissive -o {program} {sources} -lm";

/// One core and a deep stack, like the other languages.
const JAVA: &str = "java -XX:+UseSerialGC -XX:-UsePerfData -XX:TieredStopAtLevel=1 -Xss256m -cp .";

/// The line for a suite that gives none, and the line to try when the first has failed.
fn standard_lines(language: Language) -> (Option<&'static str>, Option<&'static str>) {
    match language {
        Language::C => (Some("cc -g -O2 -Wall -o {program} {sources} -lm"), Some(LENIENT_C)),
        Language::Cpp => (Some("g++ -g -O2 -Wall -o {program} {sources}"), Some(LENIENT_CPP)),
        Language::Java => {
            (Some("javac -J-XX:TieredStopAtLevel=1 -encoding UTF-8 -d . {sources}"), None)
        }
        Language::Rust => {
            (Some("rustc -O --edition 2021 --crate-name main -o {program} {sources}"), None)
        }
        Language::Python | Language::Shell | Language::Assembly => (None, None),
    }
}

fn words(line: &str) -> Vec<String> {
    line.split_whitespace().map(String::from).collect()
}

impl Builder<'_> {
    /// Builds the program that starts in `main`, and says how.
    pub fn compile(
        &mut self,
        tree: &Tree,
        main: &str,
    ) -> Result<Option<(Program, String)>, Pending> {
        let Some(language) = Language::of(main) else {
            self.problem = Some(format!("the language of {main} is not known"));
            return Ok(None);
        };
        let (standard, lenient) = standard_lines(language);
        let lines = self.settings.compile.get(&language).cloned();
        let lines = lines.unwrap_or_else(|| standard.map(words).into_iter().collect());
        if lines.is_empty() {
            return Ok(Some((launch(tree, main), format!("ran {main} as a script"))));
        }
        // A folder or a stale file may hold the program's own name.
        let taken = |name: &str| tree.get(name).is_some() || tree.folders().any(|f| f == name);
        let name = &self.settings.program;
        let output = if taken(name) { format!("{name}.built") } else { name.clone() };
        let attempts = lines.iter().cloned().chain(lenient.map(words)).enumerate();
        for (attempt, line) in attempts {
            for sources in sources::source_sets(tree, main) {
                let argv = fill(&line, &output, &sources, tree, language);
                let mut files = tree.clone();
                match self.step(&mut files, &argv)? {
                    Some(0) => {}
                    Some(_) => continue,
                    None => return Ok(None),
                }
                let mut how = format!("built with `{}`", argv.join(" "));
                if attempt >= lines.len() {
                    let problem = self.problem.take().unwrap_or_default();
                    self.note(format!("it compiles only with lenient settings ({problem})"));
                    how = format!("compiled {main} directly");
                }
                let argv = match (&self.settings.run, language) {
                    (Some(argv), _) => argv.clone(),
                    (None, Language::Java) => [words(JAVA), vec![java_class(tree, main)]].concat(),
                    (None, _) => vec![format!("./{output}")],
                };
                return Ok(Some((Program::new(files, argv), how)));
            }
        }
        Ok(None)
    }
}

fn fill(
    line: &[String],
    output: &str,
    sources: &[&str],
    tree: &Tree,
    language: Language,
) -> Vec<String> {
    let mut argv = Vec::new();
    for word in line {
        if word != "{sources}" {
            argv.push(word.replace("{program}", output));
            continue;
        }
        if matches!(language, Language::C | Language::Cpp) {
            argv.extend(sources::include_flags(tree));
        }
        argv.extend(sources.iter().map(|path| sources::as_argument(path)));
    }
    argv
}

fn java_class(tree: &Tree, main: &str) -> String {
    let text = tree.get(main).map(|bytes| decode(bytes)).unwrap_or_default();
    let package =
        text.lines().find_map(|line| line.trim().strip_prefix("package ")?.split(';').next());
    let class = stem(main).trim_start_matches(['-', '@']);
    package.map_or(class.to_owned(), |package| format!("{}.{class}", package.trim()))
}
