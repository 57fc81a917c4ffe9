//! Writes a call in the student's own language, with what it should give in comments.

use std::collections::{BTreeMap, HashSet};

use super::answer::{Step, steps_of};
use super::compare::shown;
use super::doctest;
use super::typed::{self, Operation, java_class, natural_type};
use crate::judge::PreparedCase;
use model::text::decode;
use model::{
    Comparing, Held, Language, Paste, Routine, RoutineKind, Signatures, Type, TypeKind, Value,
};
use source::call::{self, Expression, Statement};

/// `None` if the case is not a call that the signatures allow. `message` is its failure's,
/// and `file` is the student's, as a shell needs it.
pub fn paste(
    signatures: &Signatures,
    case: &PreparedCase,
    message: &str,
    file: &str,
) -> Option<Paste> {
    let (text, golden) = (decode(&case.run().stdin), decode(&case.golden));
    let paste = |place: &str, lines| Some(Paste { place: place.to_owned(), lines });
    if let Comparing::Doctest { whole, end, .. } = &case.expect.checking.comparing {
        let needs_all = message.contains(doctest::ONLY_AFTER_OTHERS);
        let lines = doctest::sources(&if needs_all { decode(whole) } else { text })
            .into_iter()
            .take(*end)
            .map(|it| format!("{it}\n{}", if it.contains('\n') { "\n" } else { "" }));
        return paste(&format!("into `python3 -i {file}`"), lines.collect());
    }
    let (statements, steps) = (call::parse(&text).ok()?, steps_of(&golden)?);
    if signatures.language == Language::Python {
        let lines =
            statements.iter().zip(&steps).map(|(statement, step)| python(&text, statement, step));
        return paste("at the end of your file", lines.collect());
    }
    let bound = typed::bind(signatures, &text, &statements).ok()?;
    let mut writer = Writer {
        language: signatures.language,
        lines: String::new(),
        slots: BTreeMap::new(),
        names: HashSet::new(),
    };
    let mut steps = steps.iter();
    let mut step = &Step::default();
    for operation in &bound.operations {
        match operation {
            Operation::Start(_) => step = steps.next()?,
            Operation::Make { slot, routine, parameter, value, variable } => {
                let parameter = &signatures.routines[*routine].parameters[*parameter];
                writer.make(
                    *slot,
                    variable.as_ref().unwrap_or(&parameter.name),
                    &parameter.of,
                    value,
                    variable.is_some() || !step.changed.is_empty(),
                );
            }
            Operation::Call { routine, arguments, result, is_shown, watched } => {
                writer.call(
                    &signatures.routines[*routine],
                    arguments,
                    *result,
                    bound.variables.get(result),
                    step,
                    *is_shown,
                );
                for (place, slot) in watched {
                    step.changed
                        .get(place)
                        .into_iter()
                        .for_each(|value| writer.print(*slot, value));
                }
            }
            Operation::Show(slot) => step.value.iter().for_each(|value| writer.print(*slot, value)),
            Operation::Address { slot, of } => {
                let (code, of) = writer.slots[of].clone();
                writer.slots.insert(*slot, (format!("&{code}"), of));
            }
            Operation::Forget(_) => {}
        }
    }
    paste("into your main", writer.lines)
}

/// What a statement should do, apart from its value.
fn should(step: &Step) -> Option<String> {
    match step.raised.first() {
        Some(kind) => Some(format!("should raise {kind}")),
        None => (!step.printed.is_empty())
            .then(|| format!("should print {}", shown(&Value::Text(step.printed.clone())))),
    }
}

fn python(text: &str, statement: &Statement, step: &Step) -> String {
    let mut code = text[statement.span.clone()].to_owned();
    let (mut before, mut after) = (String::new(), String::new());
    for (place, value) in step.changed.iter().rev() {
        let name = match statement.call().and_then(|call| call.arguments.get(*place)) {
            Some((_, Expression::Name(name))) => name.clone(),
            Some((_, Expression::Literal(_, span))) => {
                let name = format!("argument_{}", place + 1);
                before.insert_str(0, &format!("{name} = {}\n", &text[span.clone()]));
                code.replace_range(
                    span.start - statement.span.start..span.end - statement.span.start,
                    &name,
                );
                name
            }
            _ => continue,
        };
        after.insert_str(0, &format!("print({name})  # should be {}\n", shown(value)));
    }
    let line = match (&step.value, should(step)) {
        (Some(value), _) => format!("print(repr({code}))  # should be {}", shown(value)),
        (None, Some(should)) => format!("{code}  # {should}"),
        (None, None) => code,
    };
    format!("{before}{line}\n{after}")
}

/// A string literal for C, C++ or Java.
pub fn c_string(text: &str) -> String {
    format!("\"{}\"", String::from_iter(text.chars().map(escaped)))
}

fn escaped(character: char) -> String {
    match character {
        '"' | '\'' | '\\' | '\n' | '\t' | '\r' => character.escape_default().to_string(),
        _ if character.is_ascii_control() => format!("\\{:03o}", u32::from(character)),
        _ => character.to_string(),
    }
}

struct Writer {
    language: Language,
    lines: String,
    /// The expression for each slot, and its type.
    slots: BTreeMap<usize, (String, Type)>,
    names: HashSet<String>,
}

impl Writer {
    fn new_name(&mut self, wanted: &str) -> String {
        let wanted = if wanted.is_empty() { "argument" } else { wanted };
        let mut names = std::iter::once(wanted.to_owned())
            .chain((2..).map(|number| format!("{wanted}{number}")));
        names.find(|name| self.names.insert(name.clone())).unwrap_or_default()
    }

    fn make(&mut self, slot: usize, name: &str, of: &Type, value: &Value, needs_name: bool) {
        let literal = self.literal(value, of);
        let is_simple =
            of.is_scalar() || *value == Value::Nothing || self.language == Language::Java;
        if is_simple && !needs_name {
            self.slots.insert(slot, (literal, of.clone()));
            return;
        }
        let name = self.new_name(name);
        let declared = match (&of.kind, value) {
            (TypeKind::CString(_), Value::Text(text)) => {
                format!("char {name}[{}]", text.len() + 100)
            }
            (TypeKind::Pointer(item), Value::List(items)) => {
                declaration(item, &format!("{name}[{}]", items.len().max(1)))
            }
            (TypeKind::Grid(item), Value::List(rows)) => declaration(
                item,
                &format!(
                    "{name}[{}][{}]",
                    rows.len(),
                    rows.first().and_then(Value::length).unwrap_or(1)
                ),
            ),
            _ => declaration(of, &name),
        };
        self.lines += &format!("{declared} = {literal};\n");
        self.slots.insert(slot, (name, of.clone()));
    }

    fn call(
        &mut self,
        routine: &Routine,
        arguments: &[usize],
        result: usize,
        variable: Option<&String>,
        step: &Step,
        is_shown: bool,
    ) {
        let mut arguments = Vec::from_iter(arguments.iter().map(|slot| self.slots[slot].clone()));
        let is_pointer = |of: &Type| of.kind == TypeKind::Object(Held::Pointer);
        for ((code, of), wanted) in arguments.iter_mut().zip(&routine.parameters) {
            match (is_pointer(of), is_pointer(&wanted.of)) {
                (true, false) => *code = format!("(*{code})"),
                (false, true) => code.insert(0, '&'),
                _ => {}
            }
        }
        let mut arguments = Vec::from_iter(arguments.into_iter().map(|(code, _)| code));
        let Routine { name, class, scope, .. } = routine;
        let is_java = self.language == Language::Java;
        let code = match routine.kind {
            RoutineKind::Field => format!("{}.{name}", arguments[0]),
            RoutineKind::Method => {
                format!("{}.{name}({})", arguments.remove(0), arguments.join(", "))
            }
            RoutineKind::Constructor if self.language == Language::C => "{0}".to_owned(),
            RoutineKind::Constructor => format!(
                "{}{}({})",
                if is_java { "new " } else { "" },
                routine.result.name,
                arguments.join(", ")
            ),
            RoutineKind::Function if is_java || class.is_empty() => {
                format!("{scope}{name}({})", arguments.join(", "))
            }
            RoutineKind::Function => format!("{scope}{class}::{name}({})", arguments.join(", ")),
        };
        self.slots.insert(result, (code.clone(), routine.result.clone()));
        let value = step.value.as_ref().filter(|_| is_shown);
        let is_one_line =
            is_java || routine.result.is_scalar() || routine.result.kind == TypeKind::Text;
        if let Some(name) =
            variable.map(String::as_str).or(value.filter(|_| !is_one_line).map(|_| "result"))
        {
            let name = self.new_name(name);
            let declared =
                if is_java { format!("var {name}") } else { declaration(&routine.result, &name) };
            let remark = should(step).filter(|_| variable.is_some()).map(|it| format!("  // {it}"));
            self.lines += &format!("{declared} = {code};{}\n", remark.unwrap_or_default());
            self.slots.insert(result, (name, routine.result.clone()));
        } else if value.is_none()
            && (routine.result.is_plain() || routine.kind == RoutineKind::Method)
            && (is_shown || routine.result.kind == TypeKind::Nothing || !routine.result.is_plain())
        {
            self.lines += &format!(
                "{code};{}\n",
                should(step).map(|it| format!("  // {it}")).unwrap_or_default()
            );
        }
        value.into_iter().for_each(|value| self.print(result, value));
    }

    fn print(&mut self, slot: usize, value: &Value) {
        let (code, of) = &self.slots[&slot];
        let line = match self.language {
            Language::Java if of.name.ends_with("[][]") => {
                format!("System.out.println(java.util.Arrays.deepToString({code}));")
            }
            Language::Java if of.name.ends_with("[]") => {
                format!("System.out.println(java.util.Arrays.toString({code}));")
            }
            Language::Java => format!("System.out.println({code});"),
            Language::C => format!("{} puts(\"\");", self.printing(code, of, Some(value), 0)),
            _ => format!("{} std::cout << '\\n';", self.printing(code, of, Some(value), 0)),
        };
        let line = line.replace(" << ' '; std::cout << '\\n';", " << '\\n';");
        let line = match line.strip_suffix(" puts(\"\");") {
            Some(only) if of.inside().is_empty() => only.replacen(" \",", "\\n\",", 1),
            _ => line,
        };
        let right = match value {
            Value::Bool(_) => self.literal(value, of),
            _ => shown(value),
        };
        self.lines += &format!("{line}  // should be {right}\n");
    }

    /// Statements in C or C++ that print `code`, with a space after each item. `like` is its right value.
    fn printing(&self, code: &str, of: &Type, like: Option<&Value>, depth: u8) -> String {
        let inside = like.map(Value::inside).unwrap_or_default();
        let inner = |code: String, of: &Type, place: usize| {
            self.printing(&code, of, inside.get(place).copied(), depth + 1)
        };
        let name = char::from(b'i' + depth % 8);
        let indexed = |body: String| {
            format!("for (int {name} = 0; {name} < {}; {name}++) {{ {body} }}", inside.len())
        };
        let each = |body: String| format!("for (auto &{name} : {code}) {{ {body} }}");
        match &of.kind {
            TypeKind::Pointer(item) if matches!(like, Some(Value::Object { .. })) => {
                self.printing(&format!("(*{code})"), item, like, depth)
            }
            TypeKind::Pointer(item) | TypeKind::Array(item, _) => {
                indexed(inner(format!("{code}[{name}]"), item, 0))
            }
            TypeKind::Grid(item) => indexed(inner(
                format!("{code}[{name}]"),
                &Type::new("", TypeKind::Pointer(item.clone())),
                0,
            )),
            TypeKind::List(item) | TypeKind::Set(item) => each(inner(name.to_string(), item, 0)),
            TypeKind::Map(key, item) => each(format!(
                "{} {}",
                inner(format!("{name}.first"), key, 0),
                inner(format!("{name}.second"), item, 1)
            )),
            TypeKind::Optional(item) => format!(
                "if ({code}) {{ {} }}",
                self.printing(&format!("(*{code})"), item, like, depth)
            ),
            TypeKind::Tuple(items) => Vec::from_iter(
                (0..).zip(items).map(|(at, of)| inner(format!("std::get<{at}>({code})"), of, at)),
            )
            .join(" "),
            TypeKind::Record(fields) => Vec::from_iter(
                (0..).zip(fields).map(|(at, (name, of))| inner(format!("{code}.{name}"), of, at)),
            )
            .join(" "),
            TypeKind::Bool if self.language == Language::Cpp => {
                format!("std::cout << std::boolalpha << {code} << ' ';")
            }
            _ if self.language == Language::Cpp => format!("std::cout << {code} << ' ';"),
            TypeKind::Int { bits: 64, is_signed: true } => {
                format!("printf(\"%lld \", (long long){code});")
            }
            TypeKind::Int { is_signed: false, .. } => {
                format!("printf(\"%llu \", (unsigned long long){code});")
            }
            TypeKind::Float { .. } => format!("printf(\"%.9g \", (double){code});"),
            TypeKind::Char => format!("printf(\"%c \", {code});"),
            TypeKind::CString(_) => format!("printf(\"%s \", {code});"),
            _ => format!("printf(\"%d \", {code});"),
        }
    }

    fn literal(&self, value: &Value, of: &Type) -> String {
        let is_java = self.language == Language::Java;
        let inside = value.inside().into_iter().zip(of.inside().into_iter().cycle());
        let items =
            || Vec::from_iter(inside.clone().map(|(item, of)| self.inner_literal(item, of)));
        match (&of.kind, value) {
            (TypeKind::Optional(item), _) if is_java => {
                format!("java.util.Optional.ofNullable({})", self.literal(value, item))
            }
            (TypeKind::Optional(_), Value::Nothing) => "std::nullopt".to_owned(),
            (TypeKind::Optional(item), _) => self.literal(value, item),
            (_, Value::Nothing) => if is_java { "null" } else { "NULL" }.to_owned(),
            (TypeKind::Any, _) => self.literal(value, &natural_type(value)),
            (_, Value::Bool(truth)) if self.language == Language::C => u8::from(*truth).to_string(),
            (_, Value::Bool(truth)) => truth.to_string(),
            (TypeKind::Char, Value::Text(text)) => {
                format!("'{}'", String::from_iter(text.chars().map(escaped)))
            }
            (_, Value::Text(text)) if is_java && !java_class(of, false).starts_with("java.") => {
                format!("{}.{text}", of.name)
            }
            // Java shares equal literals, which would hide a `==`.
            (_, Value::Text(text)) if is_java => format!("new String({})", c_string(text)),
            (_, Value::Text(text)) => c_string(text),
            (TypeKind::Int { bits: 128, .. }, _) => {
                format!("new java.math.BigInteger(\"{value}\")")
            }
            (TypeKind::Int { bits: 64, .. }, _) if is_java => format!("{value}L"),
            (TypeKind::Int { bits: 8 | 16, .. }, _) if is_java => {
                format!("({}) {value}", of.name.to_lowercase())
            }
            (_, Value::Float(number)) if !number.is_finite() => {
                format!("{}.0 / 0", if number.is_nan() { 0.0 } else { number.signum() })
            }
            (TypeKind::Float { bits: 32 }, _) => format!("{value}f"),
            (_, Value::Int(_) | Value::Float(_)) => value.to_string(),
            (TypeKind::Record(_), _) if is_java => {
                format!("new {}({})", of.name, items().join(", "))
            }
            (TypeKind::Map(..), _) => {
                let pair = |it: &[String]| {
                    if is_java {
                        format!("java.util.Map.entry({})", it.join(", "))
                    } else {
                        format!("{{{}}}", it.join(", "))
                    }
                };
                let pairs = Vec::from_iter(items().chunks(2).map(pair)).join(", ");
                if is_java {
                    format!("new {}<>(java.util.Map.ofEntries({pairs}))", java_class(of, true))
                } else {
                    format!("{{{pairs}}}")
                }
            }
            _ if is_java && of.name.ends_with("[]") => format!(
                "new {} {{{}}}",
                java_class(of, false).replace("java.lang.", ""),
                items().join(", ")
            ),
            _ if is_java => format!(
                "new {}<>(java.util.Arrays.asList({}))",
                java_class(of, true),
                items().join(", ")
            ),
            (TypeKind::Grid(item), _) => self.literal(
                value,
                &Type::new("", TypeKind::List(Type::new("", TypeKind::List(item.clone())).into())),
            ),
            _ if self.language == Language::C && value.length() == Some(0) => "{0}".to_owned(),
            _ => format!("{{{}}}", items().join(", ")),
        }
    }

    /// Inside another value, a C array that is pointed to needs a compound literal.
    fn inner_literal(&self, value: &Value, of: &Type) -> String {
        match &of.kind {
            TypeKind::Pointer(item) if *value != Value::Nothing => {
                format!("({}){}", declaration(item, "[]"), self.literal(value, of))
            }
            _ => self.literal(value, of),
        }
    }
}

/// Declares `name`, in the way that a person would.
fn declaration(of: &Type, name: &str) -> String {
    match &of.kind {
        TypeKind::Array(item, length) if of.name.starts_with("__") => {
            declaration(item, &format!("{name}[{length}]"))
        }
        TypeKind::CString(Some(length)) => format!("char {name}[{length}]"),
        TypeKind::Object(Held::Pointer) => format!("{} *{name}", of.name),
        _ if of.name.ends_with('*') => format!("{}{name}", of.name),
        _ => format!("{} {name}", of.name),
    }
}
