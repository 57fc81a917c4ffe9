//! Decides what a name in the student's source stands for: their own function or variable, or a
//! library's.

use super::SourceFile;
use model::{Language, file_name, stem};
use source::syntax::{Binding, Call, Function, Reach};

/// The header that includes all of GCC's C++ library.
const WHOLE_LIBRARY: &str = "bits/stdc++.h";

/// `sort`, for `std::sort` or `Arrays.sort`.
pub fn last_part(name: &str) -> &str {
    name.rsplit(['.', ':']).next().unwrap_or(name)
}

/// Whether `call` is a use of the library's function that a rule calls `forbidden`.
pub fn is_call_of(forbidden: &str, call: &Call, file: &SourceFile, files: &[SourceFile]) -> bool {
    let ending = format!(".{}", forbidden.replace("::", "."));
    let is_named = full_names(call, file).iter().any(|name| format!(".{name}").ends_with(&ending));
    is_named && !is_no_function(forbidden, call, file) && !is_students_own(call, file, files)
}

/// Whether a name that Python does not call is a module, or a value such as `sys.float_info.max`.
fn is_no_function(forbidden: &str, call: &Call, file: &SourceFile) -> bool {
    if file.language != Language::Python || call.arguments.is_some() {
        return false;
    }
    let Some(owner) = call.receiver.as_ref().map(|owner| expand(owner, file)) else {
        return file.outline.aliases.get(&call.name).is_some_and(|full| !full.contains('.'));
    };
    !forbidden.contains('.') && owner.contains('.') && is_library_name(&owner, file)
}

/// The full names that a call can have, given the file's imports and declarations.
fn full_names(call: &Call, file: &SourceFile) -> Vec<String> {
    let outline = &file.outline;
    let mut names = vec![expand(&written_name(call), file)];
    match &call.receiver {
        Some(receiver) => {
            let type_name = outline.variables.get(last_part(receiver));
            names.extend(type_name.map(|name| expand(&format!("{name}.{}", call.name), file)));
        }
        None if file.language == Language::Cpp => names.push(format!("std.{}", call.name)),
        None => {}
    }
    for module in &outline.wildcards {
        names.push(format!("{module}.{}", written_name(call)));
    }
    names
}

fn written_name(call: &Call) -> String {
    match &call.receiver {
        Some(receiver) => format!("{receiver}.{}", call.name),
        None => call.name.clone(),
    }
}

/// `os.system`, for `o.system` after `import os as o`.
fn expand(name: &str, file: &SourceFile) -> String {
    let first = name.split('.').next().unwrap_or(name);
    match file.outline.aliases.get(first) {
        Some(full) => format!("{full}{}", &name[first.len()..]),
        None => name.to_owned(),
    }
}

/// Whether the call is of a function that the student wrote. Where that may be so, it is.
pub fn is_students_own(call: &Call, file: &SourceFile, files: &[SourceFile]) -> bool {
    if is_variable(call, file, files) {
        return true;
    }
    let full_name = expand(&written_name(call), file);
    let (owner, name) = match full_name.rsplit_once('.') {
        Some((owner, name)) => (Some(owner), name),
        None => (None, full_name.as_str()),
    };
    let all = files.iter().flat_map(SourceFile::definitions);
    let own: Vec<_> =
        all.filter(|function| function.name == name && accepts(function, call, files)).collect();
    let Some(owner) = owner else {
        // Python's own functions are variables, which a file has only if it defines or imports them.
        if file.language == Language::Python {
            return file.outline.wildcards.iter().any(|module| exports(module, name, files));
        }
        return !own.is_empty() || is_own_type(name, files);
    };
    // C has no methods, so this is a pointer in one of the student's own structs.
    if file.language == Language::C || is_own_type(last_part(owner), files) {
        return true;
    }
    if exports(owner, name, files) {
        return true;
    }
    let declared = [file]
        .into_iter()
        .chain(files)
        .find_map(|file| file.outline.variables.get(last_part(owner)));
    let is_library = match declared.map(String::as_str) {
        Some("auto" | "var") | None => is_library_name(owner, file),
        // A type of one letter is a template's parameter.
        Some(type_name) => !is_own_type(last_part(type_name), files) && type_name.len() > 1,
    };
    // `rows.sort()` stays a list's, even if some class has a variable called `sort`.
    let may_be_variable = call.arguments.is_none()
        || matches!(owner, "self" | "this")
        || declared.is_some_and(|type_name| is_own_type(last_part(type_name), files));
    let is_member = own.iter().any(|function| function.is_method)
        || (may_be_variable && is_member_variable(name, files));
    !is_library && is_member
}

/// Whether a receiver that is not a variable is a namespace, a class or a module.
fn is_library_name(owner: &str, file: &SourceFile) -> bool {
    let first = owner.split('.').next().unwrap_or(owner);
    let is_imported = file.outline.includes.iter().any(|include| include.name == first);
    let is_class = !owner.contains('(') && last_part(owner).starts_with(char::is_uppercase);
    first == "std" || is_imported || is_class
}

/// An overload with another number of arguments is another function.
fn accepts(function: &Function, call: &Call, files: &[SourceFile]) -> bool {
    let (Some(arity), Some(count)) = (&function.arity, call.arguments) else { return true };
    let has_defaults =
        files.iter().any(|file| file.outline.with_default_arguments.contains(&function.name));
    arity.contains(&count) || (has_defaults && count <= *arity.end())
}

fn is_own_type(name: &str, files: &[SourceFile]) -> bool {
    files.iter().any(|file| file.outline.types.iter().any(|own| own == name))
}

/// Whether one of the student's Python files is `module`, and defines `name`.
fn exports(module: &str, name: &str, files: &[SourceFile]) -> bool {
    let mut modules = files.iter().filter(|file| is_own_module(module, std::slice::from_ref(file)));
    modules.any(|file| is_global(name, file))
}

fn is_own_module(name: &str, files: &[SourceFile]) -> bool {
    files
        .iter()
        .any(|file| file.language == Language::Python && stem(&file.path) == last_part(name))
}

/// The first line on which the file uses what a rule calls `forbidden`, and what it does there.
pub fn first_include_of(
    forbidden: &str,
    file: &SourceFile,
    files: &[SourceFile],
) -> Option<(u32, String)> {
    let forbidden = forbidden.trim_matches(['<', '>', '"']).trim_end_matches(".*");
    let outline = &file.outline;
    if matches!(file.language, Language::C | Language::Cpp) {
        let found = outline.includes.iter().find(|include| {
            let is_own = files.iter().any(|own| file_name(&own.path) == file_name(&include.name));
            (include.name == forbidden && !is_own)
                || (include.name == WHOLE_LIBRARY && !forbidden.contains('.'))
        })?;
        return Some((found.line, format!("includes {}", found.name)));
    }
    if is_own_module(forbidden, files) {
        return None;
    }
    let possible = outline
        .possible_includes
        .iter()
        .filter(|include| !is_own_type(last_part(&include.name), files));
    let mut all = outline.includes.iter().chain(possible);
    let found = all.find(|include| {
        include.name == forbidden || include.name.starts_with(&format!("{forbidden}."))
    })?;
    Some((found.line, format!("imports {}", found.name)))
}

/// Whether a name with no owner is a variable there. In Python, that includes a function.
fn is_variable(call: &Call, file: &SourceFile, files: &[SourceFile]) -> bool {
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
fn is_global(name: &str, file: &SourceFile) -> bool {
    named(name, file).any(|binding| binding.reach == Reach::Global)
}

/// Whether one of the student's classes or objects has a variable called `name`.
fn is_member_variable(name: &str, files: &[SourceFile]) -> bool {
    files.iter().any(|file| {
        file.outline.attributes.contains(name)
            || named(name, file).any(|binding| binding.reach == Reach::Member)
    })
}

fn named<'a>(name: &'a str, file: &'a SourceFile) -> impl Iterator<Item = &'a Binding> {
    file.outline.bindings.iter().filter(move |binding| binding.name == name)
}
