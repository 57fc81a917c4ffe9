//! The code with which a traced file in C, C++ or Java reports its variables.

use model::Language;
use model::text::pattern;
use source::syntax::sites::Site;
use source::syntax::variables::Access;
use source::syntax::watch::{Shape, Watched, watched};

use super::sources::OwnFile;

/// How many variables are reported at one step, the latest declared first.
const MOST_SHOWN: usize = 16;

/// The variables of one file.
pub struct Watcher<'a> {
    file: &'a OwnFile,
    variables: Vec<Watched>,
    /// The `int`s that hold a character.
    characters: Vec<&'a str>,
}

impl<'a> Watcher<'a> {
    pub fn of(file: &'a OwnFile) -> Watcher<'a> {
        let reads = pattern(r"(\w+)\s*=\s*(?:getchar|f?getc)\b");
        let characters = reads.captures_iter(&file.text).filter_map(|it| Some(it.get(1)?.as_str()));
        Watcher {
            file,
            variables: watched(file.language, &file.text),
            characters: characters.collect(),
        }
    }

    /// `step`, inside calls of `show` for the variables that `site` can name.
    pub fn around(&self, site: &Site, show: &str, mut step: String) -> String {
        let mut visible: Vec<&Watched> = Vec::new();
        for variable in self.variables.iter().rev().filter(|it| it.scope.contains(&site.span.start))
        {
            if visible.len() < MOST_SHOWN && visible.iter().all(|other| other.name != variable.name)
            {
                visible.push(variable);
            }
        }
        for variable @ Watched { name, .. } in visible.into_iter().rev() {
            if self.file.language != Language::Java {
                step = format!(
                    "{show}({step}, \"{name}\", {}, '{}')",
                    place(variable),
                    self.kind(variable)
                );
            } else if !variable.starts_unset || is_only_read(site, name) {
                step = format!("{show}({step}, \"{name}\", {name})");
            }
        }
        step
    }

    /// The end of each declaration that gives no value, with code that marks its variable as unset.
    pub fn unset_marks(&self) -> Vec<(usize, String)> {
        let text = &self.file.text;
        let unset = self.variables.iter().filter(|it| {
            // A `for` has no room for another statement.
            let line = text[..it.scope.start].rsplit('\n').next().unwrap_or_default();
            it.starts_unset
                && self.file.language != Language::Java
                && !line.trim_start().starts_with("for")
        });
        unset
            .map(|it| (it.scope.start, format!(" pathgrade_clear(&{0}, sizeof {0});", it.name)))
            .collect()
    }

    /// The letter for its type in `runtime_watch.h`.
    fn kind(&self, variable: &Watched) -> char {
        let has = |word| variable.item.contains(word);
        match () {
            () if has("float") || has("double") => 'f',
            () if has("bool") => 'b',
            () if has("unsigned") || has("size_t") || has("uint") => 'u',
            () if has("char") || self.characters.contains(&variable.name.as_str()) => 'c',
            () => 'i',
        }
    }
}

/// Its address, the size of an item, and how many items it has.
fn place(Watched { name, shape, .. }: &Watched) -> String {
    match shape {
        Shape::One => format!("&{name}, sizeof {name}, -1"),
        Shape::Array => format!("{name}, sizeof {name}[0], sizeof {name} / sizeof {name}[0]"),
        Shape::Container => format!("{name}.data(), sizeof {name}[0], {name}.size()"),
    }
}

/// Java refuses to read a variable that may have no value, unless the student's code does so here.
fn is_only_read(site: &Site, name: &str) -> bool {
    let mut uses = site.uses.iter().filter(|it| it.name == name).peekable();
    uses.peek().is_some() && uses.all(|it| it.access != Access::Assigns)
}
