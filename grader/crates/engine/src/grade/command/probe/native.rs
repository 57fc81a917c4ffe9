//! Adds the probes to the suite's C and C++ files. Each line keeps its number.

use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};

use super::FOLDER;
use crate::build::sources::{code, includes, is_preprocessed};
use model::text::{as_utf8, pattern};
use model::{Language, Tree, depth, file_name, stem};
use source::code::Code;

/// The headers of the standard library and of POSIX. Any other library may print the report itself.
const STANDARD_HEADERS: &str = "assert complex ctype dirent errno execinfo fcntl fenv float getopt \
    inttypes iso646 limits locale malloc math memory poll pthread regex semaphore setjmp signal \
    stdalign stdarg stdatomic stdbool stddef stdint stdio stdlib stdnoreturn string strings tgmath \
    threads time unistd wchar wctype stdc++";

static FRAMEWORK: LazyLock<regex::Regex> =
    LazyLock::new(|| pattern(r"\b(?:gtest|gmock|doctest|catch\w*)\.h(?:pp)?$"));
/// A way of printing that [`TO_ROUTE`] does not cover.
static OTHER_PRINTING: LazyLock<regex::Regex> = LazyLock::new(|| {
    pattern(
        r"[(,=]\s*&?(?:std::)?c(?:out|err|log)\s*[,);]|\b(?:wcout|wprintf|dprintf|println|system)\b|std::print\b|ostream\s+\w+\s*[({][\w:]+\.rdbuf|cout\.(?:put|write)",
    )
});
/// Comments and literals come first, so that nothing inside them is matched.
static TO_ROUTE: LazyLock<Regex> = LazyLock::new(|| {
    let text = r#"(?xs-u) /\*.*?\*/ | //[^\n]* | R"\(.*?\)" | "(?:\\.|[^"\\\n])*" | '(?:\\.|[^'\\\n])*'
        | (?:\.|->|\b(?:int|void|ssize_t|pid_t)\s+)\w+\b\s*\( (?:[^(){};]*\)\s*\{)?
        | (?:\bstd\s*::|::)? \b(?<call>v?f?printf|f?puts|f?putc|putchar|f?write|_?exit|_Exit|fork)
          (?:_unlocked)? (?<open>\s*\()
        | (?<stream>(?:\bstd\s*::|::)? \bc(?:out|err|log)) (?<insertion>\s*<<)
        | \w+(?:::\w+)*"#;
    Regex::new(text).expect("the pattern is valid")
});
static MAIN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)\bint\s+main\s*\([^(){};]*\)\s*\{").expect("the pattern is valid")
});

/// Whether the suite's files use GoogleTest, Catch2 or doctest.
pub fn has_framework(suites: &Tree) -> bool {
    includes(suites).iter().any(|(_, header, _)| FRAMEWORK.is_match(header))
}

/// Whether the suite's own code only ever exits with a failure. A child's status of 0 can then come
/// only from the student's code, so that is what the tests ask of it.
pub fn expects_children_to_exit(suites: &Tree) -> bool {
    let sources = suites.paths().filter(|path| is_preprocessed(path));
    let code: String = sources.map(|path| code(suites, path).bare.clone()).collect();
    let exit = pattern(r"\b_?[eE]xit\s*\((?<failure>\s*(?:-?[1-9]\d*|EXIT_FAILURE)\s*\))?");
    let exits: Vec<_> = exit.captures_iter(&code).collect();
    !exits.is_empty() && exits.iter().all(|exit| exit.name("failure").is_some())
}

/// Rewrites the `suites` files in `folder`. Returns whether all of their printing is routed
/// through the probe.
pub fn add_probes(folder: &mut Tree, suites: &Tree) -> bool {
    let has_framework = has_framework(suites);
    let mut is_all_routed = !has_framework;
    for (path, bytes) in suites.files().filter(|(path, _)| is_preprocessed(path)) {
        let include = |header| {
            format!("#include \"{}{FOLDER}/native/{header}\"\n", "../".repeat(depth(path)))
        };
        let text = as_utf8(bytes);
        let (start, text, end) = if !has_framework {
            is_all_routed &= can_be_routed(&code(suites, path), folder);
            (include("program.h"), routed(&text), String::new())
        } else if Language::of(path) == Some(Language::Cpp) && !is_frameworks_own(path) {
            let listeners = "#ifndef CATCH_CONFIG_EXTERNAL_INTERFACES\n\
                             #define CATCH_CONFIG_EXTERNAL_INTERFACES\n#endif\n";
            (listeners.to_owned(), text.to_vec(), format!("\n\n{}", include("frameworks.hpp")))
        } else {
            continue;
        };
        folder.insert(path, [start.as_bytes(), b"#line 1\n", &text, end.as_bytes()].concat());
    }
    is_all_routed
}

fn is_frameworks_own(path: &str) -> bool {
    path.contains("googletest/") || matches!(stem(path), "catch_amalgamated" | "gtest-all")
}

fn can_be_routed(code: &Code, folder: &Tree) -> bool {
    let is_known = |header: &str| {
        header.starts_with("sys/")
            || STANDARD_HEADERS.split(' ').any(|name| name == stem(header))
            || folder.find(file_name(header)).is_some()
    };
    // A header with no ending is one of C++'s own.
    let mut libraries = code.imports.iter().filter(|it| !it.is_quoted && it.name.contains(".h"));
    libraries.all(|it| is_known(&it.name)) && !OTHER_PRINTING.is_match(&code.bare)
}

fn routed(source: &[u8]) -> Vec<u8> {
    let routed = TO_ROUTE.replace_all(source, |found: &Captures| {
        if let Some(call) = found.name("call") {
            [b"pathgrade_", call.as_bytes(), &found["open"]].concat()
        } else if let Some(stream) = found.name("stream") {
            [b"PathgradeStream(", stream.as_bytes(), b")", &found["insertion"]].concat()
        } else if MAIN.is_match(&found[0]) && found[0].starts_with(b"int") {
            [&found[0], b" PATHGRADE_MAIN "].concat()
        } else {
            found[0].to_vec()
        }
    });
    routed.into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_real_calls_of_the_library_are_routed() {
        for (source, expected) in [
            ("std::printf(\"puts(\"); // exit(", "pathgrade_printf(\"puts(\"); // exit("),
            ("file.write(a); my_printf(b); Log::exit(c); int puts(char *);", ""),
            ("using std::cout; cout << 1;", "using std::cout; PathgradeStream(cout) << 1;"),
            (
                "int main(void)\n{ return puts(a); }",
                "int main(void)\n{ PATHGRADE_MAIN  return pathgrade_puts(a); }",
            ),
        ] {
            let expected = if expected.is_empty() { source } else { expected };
            assert_eq!(model::text::decode(&routed(source.as_bytes())), expected);
        }
    }
}
