//! Decides whether a name, where it is used, is one of the student's own variables.

use super::SourceFile;
use model::Language;
use source::syntax::{Binding, Call, Reach};

/// Whether a name with no owner is a variable there. In Python, that includes a function.
pub fn is_variable(call: &Call, file: &SourceFile, files: &[SourceFile]) -> bool {
    if call.receiver.is_some() {
        return false;
    }
    let is_around = |span: &std::ops::Range<usize>| span.contains(&call.offset);
    let function = file.outline.functions.iter().rfind(|function| is_around(&function.span));
    let is_called = call.arguments.is_some();
    if file.language == Language::Python {
        return named(&call.name, file).any(|binding| match (binding.reach, function) {
            // In `def top(): return max(a)` and `max = top()`, the call comes first.
            (Reach::Global, Some(_)) => binding.is_function || !is_called,
            (Reach::Member, Some(function)) if function.is_method => false,
            _ => is_around(&binding.span),
        });
    }
    if named(&call.name, file).any(|binding| is_around(&binding.span)) {
        return true;
    }
    // A header may declare it, and a macro has the variables of the place where it is used.
    let is_in_macro = file.outline.macros.iter().any(|it| is_around(&it.span));
    let mut anywhere = files.iter().flat_map(|file| named(&call.name, file));
    !is_called
        && anywhere.any(|binding| match binding.reach {
            Reach::Global => true,
            Reach::Member => is_in_macro || function.is_some_and(|it| it.is_method),
            Reach::Local => is_in_macro,
        })
}

/// Whether the name is a parameter, or a variable of its function.
pub fn is_local(call: &Call, file: &SourceFile) -> bool {
    let is_here = |it: &Binding| it.reach == Reach::Local && it.span.contains(&call.offset);
    call.receiver.is_none() && named(&call.name, file).any(|it| is_here(it) && !it.is_function)
}

/// Whether the file defines `name` outside its functions and classes.
pub fn is_global(name: &str, file: &SourceFile) -> bool {
    named(name, file).any(|binding| binding.reach == Reach::Global)
}

/// Whether one of the student's classes or objects has a variable called `name`.
pub fn is_member(name: &str, files: &[SourceFile]) -> bool {
    files.iter().any(|file| {
        file.outline.attributes.contains(name)
            || named(name, file).any(|binding| binding.reach == Reach::Member)
    })
}

fn named<'a>(name: &'a str, file: &'a SourceFile) -> impl Iterator<Item = &'a Binding> {
    file.outline.bindings.iter().filter(move |binding| binding.name == name)
}
