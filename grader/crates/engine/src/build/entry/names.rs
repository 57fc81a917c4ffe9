//! What a file's name suggests about it. Names only break ties.

use model::{EntryPoint, Language, depth, parent, stem};

/// Reasons to think that a file is not the program. The first field matters most.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Unlikeness {
    is_helper_script: bool,
    is_in_spare_folder: bool,
    has_another_name: bool,
    is_like_another_program: bool,
    is_test: bool,
    is_draft: bool,
    is_script: bool,
    is_not_called_main: bool,
    has_unlike_name: bool,
    depth: usize,
}

impl Unlikeness {
    /// How unlike `program` the file is. `others` are the submission's other programs.
    pub fn of(path: &str, program: &str, others: &[String]) -> Unlikeness {
        let entry_point = Language::of(path).map(|language| language.spec().entry_point);
        Unlikeness {
            is_helper_script: is_helper_script(path, program),
            is_in_spare_folder: is_spare(parent(path)),
            has_another_name: !is_named(path, program),
            is_like_another_program: others.iter().any(|other| resembles(path, other)),
            is_test: is_test(path),
            is_draft: is_draft(path),
            is_script: matches!(entry_point, Some(EntryPoint::AnyFile | EntryPoint::PythonScript)),
            is_not_called_main: !is_named(path, "main"),
            has_unlike_name: !resembles(path, program),
            depth: depth(path),
        }
    }
}

/// Whether the file has this name. `Word-Count.c` has the name `word_count`.
pub fn is_named(path: &str, name: &str) -> bool {
    normalised(stem(path)) == normalised(name)
}

/// Whether a word in the file's name starts a word in the program's, or the other way round.
/// `gen.py` and `mapGen.c` resemble `map_generator`, and `eugene.c` does not.
pub fn resembles(path: &str, program: &str) -> bool {
    const SHARED_LETTERS: usize = 3;
    let wanted = words(program);
    words(stem(path)).iter().any(|word| {
        let start = word.get(..SHARED_LETTERS);
        let is_like = |other: &String| word.starts_with(other) || other.starts_with(word);
        start.is_some()
            && wanted.iter().any(|other| other.len() >= SHARED_LETTERS && is_like(other))
    })
}

/// Whether the path has the word "test" in it. `SumTest.java` does, and `fastest.c` does not.
pub fn is_test(path: &str) -> bool {
    has_word(path, &["test", "tests", "tester", "unittest", "conftest"])
}

/// Whether the path suggests a test or an earlier version.
pub fn is_spare(path: &str) -> bool {
    is_test(path) || is_draft(path)
}

/// Whether it is a shell script under another name. Most are there to build or test the program.
pub fn is_helper_script(path: &str, program: &str) -> bool {
    Language::of(path) == Some(Language::Shell) && !is_named(path, program)
}

fn is_draft(path: &str) -> bool {
    has_word(path, &["old", "backup", "bak", "copy", "draft", "scratch"])
}

fn has_word(path: &str, wanted: &[&str]) -> bool {
    words(path).iter().any(|word| wanted.contains(&word.as_str()))
}

fn normalised(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The runs of letters, in lower case. A capital after a small letter starts a new word.
fn words(text: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut follows_small_letter = false;
    for c in text.chars() {
        if !c.is_alphabetic() || (c.is_uppercase() && follows_small_letter) {
            spaced.push(' ');
        }
        if c.is_alphabetic() {
            spaced.extend(c.to_lowercase());
        }
        follows_small_letter = c.is_lowercase();
    }
    spaced.split_whitespace().map(String::from).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_words_count() {
        for path in ["gen.py", "mapGen.cpp", "src/make-map.c", "generatorMap2.cpp"] {
            assert!(resembles(path, "map_generator"), "{path}");
        }
        for path in ["eugene.c", "imogen.c", "genevieve.c", "measure.cpp"] {
            assert!(!resembles(path, "map_generator"), "{path}");
        }
        assert!(is_test("src/test/java/A.java") && is_test("SumTest.java") && is_test("test_2.py"));
        assert!(!is_test("fastest.c") && !is_test("celeste.py"));
    }
}
