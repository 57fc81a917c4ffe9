//! Finds the files beside a source file that it imports or includes.

use std::collections::BTreeSet;

use crate::code::Code;
use crate::syntax::tokens::language_of;
use model::text::decode;
use model::{Language, file_name};

/// The names of the Python modules or C headers that the file at `path` asks for, with endings.
pub fn imported_files(path: &str, bytes: &[u8]) -> BTreeSet<String> {
    let language = language_of(path);
    if language == Some(Language::Python) {
        let code = Code::of(path, bytes);
        let modules = code.imports.iter().filter_map(|import| import.name.split('.').next());
        return modules.filter(|name| !name.is_empty()).map(|name| format!("{name}.py")).collect();
    }
    // A file with any ending can be included, and can include others. Most are only data.
    if !decode(bytes).lines().any(|line| line.contains('#') && line.contains("include")) {
        return BTreeSet::new();
    }
    let language = language.filter(|it| it.spec().has_headers).unwrap_or(Language::Cpp);
    let code = Code::in_language(language, bytes);
    code.imports.iter().map(|import| file_name(&import.name).to_owned()).collect()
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
        assert_eq!(names("check.py", &format!("print 'a' (\n{python}")), names("check.py", python));
        let c = "#include \"./a.h\"\n # include <b.hpp>\n// #include \"no.h\"\n";
        assert_eq!(names("check.c", c), "a.h b.hpp");
    }
}
