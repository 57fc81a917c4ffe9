//! Finds the files beside a source file that it imports or includes.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use model::text::{decode, pattern};
use model::{extension, file_name};

static INCLUDE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?m)^\s*#\s*include\s*["<](?<path>[^">\n]+)[">]"#));

/// `import a, b as c`, `from a import b`, or a call that is given a module's name.
static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?x)
          (?: ^ | [;:] ) \s* import \s+ (?<list> [^;]+ )
        | (?: ^ | [;:] ) \s* from \s+ (?<from> \w+ ) [\w.]* \s+ import \b
        | (?: import_module | __import__ ) \( \s* ["'] (?<call> \w+ )"#,
    )
});

/// The names of the Python modules or C headers that the file at `path` asks for, with endings.
pub fn imported_files(path: &str, bytes: &[u8]) -> BTreeSet<String> {
    let text = decode(bytes);
    if extension(path) == "py" {
        return python_modules(&text);
    }
    INCLUDE.captures_iter(&text).map(|found| file_name(&found["path"]).to_owned()).collect()
}

fn python_modules(text: &str) -> BTreeSet<String> {
    let mut files = BTreeSet::new();
    let joined = text.replace("\r\n", "\n").replace("\\\n", " ");
    for line in joined.lines() {
        let code = line.split('#').next().unwrap_or_default();
        for found in IMPORT.captures_iter(code) {
            let Some(modules) = found.iter().skip(1).flatten().next() else { continue };
            for module in modules.as_str().split(',') {
                let name = module.trim().split(['.', ' ', '\t']).next().unwrap_or_default();
                files.insert(format!("{name}.py"));
            }
        }
    }
    files
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(path: &str, text: &str) -> String {
        Vec::from_iter(imported_files(path, text.as_bytes())).join(" ")
    }

    #[test]
    fn every_form_of_import_is_found_and_a_comment_is_not() {
        let python = "import a, b as x, \\\n c.y\nfrom d import z\ntry: import e; import f\n\
                      # import no\nm = __import__('g')\nsolution = 1\n";
        assert_eq!(names("check.py", python), "a.py b.py c.py d.py e.py f.py g.py");
        let c = "#include \"./a.h\"\n # include <b.hpp>\n// #include \"no.h\"\n";
        assert_eq!(names("check.c", c), "a.h b.hpp");
    }
}
