//! Writes the C or C++ that makes one routine's arguments, calls it, and spells what it gives.
//!
//! It has the reference's types, so the compiler decides whether the student's function fits.
//! Every name in it starts with `pathgrade_`, because the student's macros are still defined.

use std::collections::BTreeSet;
use std::fmt::Write;

use model::{Held, Language, Parameter, Routine, RoutineKind, Type, TypeKind};

/// Each argument has a line of its own, so that an error shows whether it is about one.
pub const ARGUMENT_INDENT: &str = "    ";
/// A parameter with one of these words in its name gives the length of a returned array.
const LENGTH_WORDS: [&str; 5] = ["size", "len", "count", "num", "total"];

/// The `#include` lines for the standard types that the routines use.
pub fn includes<'a>(routines: impl Iterator<Item = &'a Routine>) -> String {
    let mut headers = BTreeSet::new();
    for routine in routines {
        for of in routine.parameters.iter().map(|it| &it.of).chain([&routine.result]) {
            let names = of.name.split("std::").skip(1);
            headers.extend(names.filter_map(|rest| rest.split(['<', '>', ',', ' ', '[']).next()));
        }
    }
    let header = |name| format!("#include <{}>\n", if name == "pair" { "utility" } else { name });
    headers.into_iter().map(header).collect()
}

/// What stands between the student's file and the thunks.
pub fn start(language: Language) -> String {
    let ignored = [
        "pragmas",
        "unknown-warning-option",
        "cast-qual",
        "conversion",
        "shadow",
        "old-style-cast",
        "unused-parameter",
        "unused-local-typedefs",
        "unused-but-set-variable",
        "discarded-qualifiers",
        "pedantic",
        "delete-non-virtual-dtor",
        "mismatched-new-delete",
    ];
    let mut text = "\n#undef int\n".to_owned();
    for warning in ignored {
        let _ = writeln!(text, "#pragma GCC diagnostic ignored \"-W{warning}\"");
    }
    for warning in ["incompatible-pointer-types", "int-conversion", "implicit-function-declaration"]
    {
        if language == Language::C {
            let _ = writeln!(text, "#pragma GCC diagnostic error \"-W{warning}\"");
        }
    }
    text
}

/// The thunk `pathgrade_NUMBER`. `is_void` if the student's function returns nothing.
pub fn thunk(language: Language, number: usize, routine: &Routine, is_void: bool) -> String {
    let is_cpp = language == Language::Cpp;
    let mut text = String::new();
    let mut cases = String::new();
    let mut speller = |suffix: &str, of: &Type| {
        if !of.is_plain() || of.kind == TypeKind::Nothing {
            return "0".to_owned();
        }
        let name = format!("pathgrade_spell_{number}_{suffix}");
        let body = spell(of, &format!("(*({} *)pathgrade_value)", of.name), 0);
        let _ = writeln!(text, "static void {name}(void *pathgrade_value) {{ {body} }}");
        name
    };
    for (place, parameter) in routine.parameters.iter().enumerate() {
        let of = &parameter.of;
        let make = match of.is_plain() {
            true => keep_new(
                is_cpp,
                of,
                matches!(of.kind, TypeKind::Record(_) if is_cpp).then(|| zero(of)).as_deref(),
                &read(of, "(*pathgrade_new)", 0),
                &speller(&place.to_string(), of),
            ),
            false => "pathgrade_keep(pathgrade_slot, 0, 0, 0);".to_owned(),
        };
        let _ = writeln!(cases, "if (pathgrade_place == {place}) {{ {make} return; }}");
    }
    let call = call(is_cpp, routine);
    let result = &routine.result;
    let body = match &result.kind {
        _ if routine.kind == RoutineKind::Constructor && is_cpp => {
            let drop = format!("pathgrade_delete<{} >", result.name);
            let name = &result.name;
            let made = match routine.parameters.len() {
                0 => format!(
                    "__is_aggregate({name}) ? new {call} : ::new (pathgrade_unset()) {name}"
                ),
                _ => format!("::new (pathgrade_unset()) {call}"),
            };
            format!(
                "pathgrade_keep(pathgrade_slot, {made}, {}, {drop});",
                speller("result", result)
            )
        }
        _ if routine.kind == RoutineKind::Constructor => {
            keep_new(false, result, None, "", &speller("result", result))
        }
        TypeKind::Nothing => format!("(void){call};"),
        _ if is_void => format!("{call}; pathgrade_put(\"None\");"),
        TypeKind::Object(Held::Pointer) => {
            format!(
                "const {} *pathgrade_result = {call}; pathgrade_keep(pathgrade_slot, pathgrade_result, 0, 0);",
                result.name
            )
        }
        TypeKind::Object(Held::Reference) => {
            format!(
                "const {} *pathgrade_result = &{call}; pathgrade_keep(pathgrade_slot, pathgrade_result, 0, 0);",
                result.name
            )
        }
        TypeKind::Array(..) | TypeKind::CString(Some(_)) if routine.kind == RoutineKind::Field => {
            spell(result, &call, 0)
        }
        _ => keep_result(is_cpp, routine, &call, &speller("result", result)),
    };
    let _ = writeln!(
        text,
        "pathgrade_routine pathgrade_{number};\n\
         void pathgrade_{number}(int pathgrade_place, int pathgrade_slot, void **pathgrade_arguments) {{\n\
         {cases}{{ {body} }}\n}}"
    );
    text
}

/// Puts a new value in the slot. It starts as `first`, or as zero, and then `fill` runs.
fn keep_new(is_cpp: bool, of: &Type, first: Option<&str>, fill: &str, speller: &str) -> String {
    let (make, drop) = match (is_cpp, first) {
        (true, _) => (
            format!("new pathgrade_type({});", first.unwrap_or_default()),
            "pathgrade_delete<pathgrade_type>",
        ),
        (false, None) => ("pathgrade_block(1, sizeof(pathgrade_type));".to_owned(), "0"),
        (false, Some(first)) => {
            (format!("pathgrade_block(1, sizeof(pathgrade_type)); *pathgrade_new = {first};"), "0")
        }
    };
    format!(
        "{{ typedef {} pathgrade_type; pathgrade_type *pathgrade_new = {make} {fill} \
         pathgrade_keep(pathgrade_slot, pathgrade_new, {speller}, {drop}); }}",
        of.name
    )
}

fn keep_result(is_cpp: bool, routine: &Routine, call: &str, speller: &str) -> String {
    let of = &routine.result;
    let name = &of.name;
    let converted = format!("({name})pathgrade_result");
    let (declared, first) = match &of.kind {
        // In its own type, 2.5 is not taken for 2.
        _ if of.is_scalar() => {
            (format!("__typeof__({call}) pathgrade_result = {call};"), &*converted)
        }
        TypeKind::CString(_) => (format!("const char *pathgrade_result = {call};"), &*converted),
        TypeKind::Pointer(item) if item.is_scalar() || matches!(item.kind, TypeKind::Record(_)) => {
            (format!("const {name}pathgrade_result = {call};"), &*converted)
        }
        TypeKind::Pointer(_) => (format!("const void *pathgrade_result = {call};"), &*converted),
        TypeKind::Object(_) if is_cpp => return keep_new(true, of, Some(call), "", "0"),
        _ => (format!("{name} pathgrade_result = {call};"), "pathgrade_result"),
    };
    let shown = match &of.kind {
        TypeKind::Object(_) => String::new(),
        TypeKind::Pointer(item) => {
            let whole = spell(of, &format!("({converted})"), 0);
            match length_given(routine) {
                // No items are no items, with or without a block for them.
                Some(length) => format!(
                    "pathgrade_note_block(pathgrade_result, {length}, sizeof({}), 0); \
                     if (pathgrade_is_shown && {length} == 0) pathgrade_put(\"[]\"); \
                     else if (pathgrade_is_shown) {{ {whole} }}",
                    item.name
                ),
                None => format!("if (pathgrade_is_shown) {{ {whole} }}"),
            }
        }
        _ => format!("if (pathgrade_is_shown) {{ {} }}", spell(of, "pathgrade_result", 0)),
    };
    format!("{declared}\n{shown} {}", keep_new(is_cpp, of, Some(first), "", speller))
}

/// The length of a returned array, if the function puts it in an `int *`. A plain `n` proves nothing.
fn length_given(routine: &Routine) -> Option<String> {
    let is_length = |(place, it): &(usize, &Parameter)| {
        let name = it.name.to_lowercase();
        matches!(&it.of.kind, TypeKind::Pointer(of) if matches!(of.kind, TypeKind::Int { .. }))
            && (name == "n" || LENGTH_WORDS.iter().any(|word| name.contains(word)))
            && !(name.ends_with('s') || it.is_constant)
            && (*place > 0 || routine.parameters.len() == 1)
    };
    let (place, parameter) = routine.parameters.iter().enumerate().rfind(is_length)?;
    Some(format!("*{}", argument(place, &parameter.of)))
}

fn argument(place: usize, of: &Type) -> String {
    let pointer = format!("({} *)pathgrade_arguments[{place}]", of.name);
    match &of.kind {
        TypeKind::Object(Held::Pointer) => pointer,
        TypeKind::Grid(_) => format!("pathgrade_pointer(*{pointer})"),
        TypeKind::Pointer(item)
            if !item.is_scalar() && !matches!(item.kind, TypeKind::Record(_)) =>
        {
            format!("pathgrade_pointer(*{pointer})")
        }
        _ => format!("(*{pointer})"),
    }
}

fn call(is_cpp: bool, routine: &Routine) -> String {
    let mut arguments =
        Vec::from_iter((0..).zip(&routine.parameters).map(|(at, it)| argument(at, &it.of)));
    let Routine { name, class, scope, .. } = routine;
    let callee = match routine.kind {
        RoutineKind::Field => return format!("{}.{name}", arguments[0]),
        RoutineKind::Method => format!("{}.{name}", arguments.remove(0)),
        RoutineKind::Constructor => routine.result.name.clone(),
        RoutineKind::Function if !is_cpp => name.clone(),
        // Without `::`, the arguments' own namespace would offer `std::max` too.
        RoutineKind::Function if class.is_empty() => format!("::{scope}{name}"),
        RoutineKind::Function => format!("::{scope}{class}::{name}"),
    };
    let lines = Vec::from_iter(arguments.iter().map(|it| format!("\n{ARGUMENT_INDENT}{it}")));
    format!("{callee}({}\n)", lines.join(","))
}

/// C++ for a value of zeros.
fn zero(of: &Type) -> String {
    let TypeKind::Record(fields) = &of.kind else { return "{}".to_owned() };
    let field = |(_, of): &(String, Type)| match of.kind {
        TypeKind::Record(_) => format!(", {}", zero(of)),
        TypeKind::CString(_) => ", \"\"".to_owned(),
        _ if of.name.starts_with("__typeof__") => String::new(),
        _ => format!(", pathgrade_zero<{} >(0)", of.name),
    };
    format!("pathgrade_zero<{} >(0{})", of.name, String::from_iter(fields.iter().map(field)))
}

/// A loop whose `body` runs for `pathgrade_iDEPTH` from 0 to `count`. `before` can use the count.
fn repeat(depth: usize, count: &str, before: &str, body: &str) -> String {
    format!(
        "{{ long long pathgrade_n{depth} = {count}, pathgrade_i{depth}; {before} for (pathgrade_i{depth} = 0; \
         pathgrade_i{depth} < pathgrade_n{depth}; pathgrade_i{depth}++) {{ {body} }} }}"
    )
}

/// Statements that read a value into `place`, which is zero.
fn read(of: &Type, place: &str, depth: usize) -> String {
    let (name, next) = (&of.name, "pathgrade_integer()");
    let indexed = format!("{place}[pathgrade_i{depth}]");
    let inner = |of: &Type, place: &str| read(of, place, depth + 1);
    let temporary = |of: &Type, letter: char| {
        let own = format!("pathgrade_{letter}{depth}");
        (format!("__typeof__({}) {own} = {}; {}", of.name, zero(of), inner(of, &own)), own)
    };
    let block = |item: &Type| {
        format!("{place} = ({name})pathgrade_block(pathgrade_n{depth}, sizeof({}));", item.name)
    };
    match &of.kind {
        TypeKind::Float { .. } => format!("{place} = ({name})pathgrade_real();"),
        TypeKind::Text => repeat(depth, next, "", &format!("{place} += (char){next};")),
        TypeKind::CString(_) => format!("pathgrade_string(&{place}, {place}, sizeof {place});"),
        TypeKind::Array(item, length) if name.starts_with("__") => {
            format!("pathgrade_room(&{place}, {place}, {length} * sizeof {place}[0]);")
                + &repeat(depth, next, "", &inner(item, &indexed))
        }
        TypeKind::Array(item, _) => repeat(depth, next, "", &inner(item, &indexed)),
        TypeKind::Pointer(item) => repeat(depth, next, &block(item), &inner(item, &indexed)),
        TypeKind::Grid(item) => {
            let note = format!(
                "pathgrade_note_block({place}, pathgrade_n{depth}, sizeof({}), {next});",
                item.name
            );
            repeat(depth, next, &(block(item) + &note), &inner(item, &indexed))
        }
        TypeKind::List(item) | TypeKind::Set(item) => {
            let (make, own) = temporary(item, 'v');
            repeat(depth, next, "", &format!("{make} {place}.insert({place}.end(), {own});"))
        }
        TypeKind::Map(key, value) => {
            let ((make_key, key), (make_value, value)) =
                (temporary(key, 'k'), temporary(value, 'v'));
            repeat(
                depth,
                next,
                "",
                &format!("{make_key} {make_value} {place}.emplace({key}, {value});"),
            )
        }
        TypeKind::Optional(item) => {
            let (make, own) = temporary(item, 'v');
            repeat(depth, next, "", &format!("{make} {place} = {own};"))
        }
        TypeKind::Tuple(items) => (0..)
            .zip(items)
            .map(|(at, it): (usize, _)| inner(it, &format!("std::get<{at}>({place})")))
            .collect(),
        TypeKind::Record(fields) => {
            fields.iter().map(|(field, it)| inner(it, &format!("{place}.{field}"))).collect()
        }
        _ => format!("{place} = ({name}){next};"),
    }
}

/// Statements that spell the value at `place`.
fn spell(of: &Type, place: &str, depth: usize) -> String {
    let put = |text: &str| format!("pathgrade_put(\"{text}\");");
    let comma = "if (!pathgrade_put(\",\")) break;";
    let inner = |of: &Type, place: &str| spell(of, place, depth + 1);
    let indexed = |item: &Type| inner(item, &format!("{place}[pathgrade_i{depth}]")) + comma;
    let list = |count: &str, body: &str| put("[") + &repeat(depth, count, "", body) + &put("]");
    let own = format!("pathgrade_v{depth}");
    let each = |open, body: String, close| {
        format!(
            "{} for (const auto &{own} : {place}) {{ {body} {comma} }} {}",
            put(open),
            put(close)
        )
    };
    let unknown = if depth == 0 { "pathgrade_asked" } else { "-1" };
    let length =
        |item: &Type| format!("pathgrade_length({place}, sizeof({}), {unknown})", item.name);
    match &of.kind {
        TypeKind::Bool => format!("pathgrade_put({place} ? \"True\" : \"False\");"),
        TypeKind::Char => format!("{{ char {own} = {place}; pathgrade_text(&{own}, 1, 0); }}"),
        TypeKind::Text => format!("pathgrade_text({place}.data(), (long long){place}.size(), 0);"),
        TypeKind::CString(Some(most)) => format!("pathgrade_text({place}, {most}, 1);"),
        TypeKind::CString(None) => format!("pathgrade_text({place}, -1, 1);"),
        TypeKind::Array(item, count) => list(&count.to_string(), &indexed(item)),
        TypeKind::Pointer(item) => {
            let lone = match item.kind {
                TypeKind::Record(_) => inner(item, &format!("(*{place})")),
                _ => "pathgrade_unreadable(\"is an array of unknown length: end the line with a slice, as in [:3]\");".to_owned(),
            };
            let (none, length) = (put("None"), length(item));
            format!(
                "if (!{place}) {{ {none} }} else if ({length} < 0) {{ {lone} }} else {{ {} }}",
                list(&length, &indexed(item))
            )
        }
        TypeKind::Grid(item) => {
            let columns = format!("pathgrade_columns({place})");
            let edge = |offset, text| {
                format!("if ((pathgrade_i{depth} + {offset}) % {columns} == 0) {}", put(text))
            };
            let cell = inner(item, &format!("{place}[pathgrade_i{depth}]"));
            list(&length(item), &format!("{} {cell} {} {comma}", edge(0, "["), edge(1, "]")))
        }
        TypeKind::List(item) => each("[", inner(item, &own), "]"),
        TypeKind::Set(item) => {
            format!(
                "if ({place}.empty()) {{ {} }} else {{ {} }}",
                put("set()"),
                each("{", inner(item, &own), "}")
            )
        }
        TypeKind::Map(key, value) => each(
            "{",
            inner(key, &format!("{own}.first"))
                + &put(":")
                + &inner(value, &format!("{own}.second")),
            "}",
        ),
        TypeKind::Optional(item) => {
            format!(
                "if ({place}) {{ {} }} else {{ {} }}",
                inner(item, &format!("(*{place})")),
                put("None")
            )
        }
        TypeKind::Tuple(items) => {
            let item =
                |(at, it): (usize, _)| inner(it, &format!("std::get<{at}>({place})")) + &put(",");
            put("(") + &String::from_iter((0..).zip(items).map(item)) + &put(")")
        }
        TypeKind::Record(fields) => {
            let field = |(name, it): &(String, Type)| {
                put(&format!("{name}=")) + &inner(it, &format!("{place}.{name}")) + &put(",")
            };
            put(&format!("{}(", of.class_name()))
                + &String::from_iter(fields.iter().map(field))
                + &put(")")
        }
        _ => format!("pathgrade_number({place});"),
    }
}
