//! Checks that a value fits a type, and puts it in the one form that the type has.

use crate::calls::compare::shown;
use model::{Held, Language, Type, TypeKind, Value};

/// `value` as a value of `of`. The error says why it cannot be one.
pub fn conform(value: &Value, of: &Type, language: Language) -> Result<Value, String> {
    let each = |items: &[Value], item: &Type| {
        items.iter().map(|it| conform(it, item, language)).collect::<Result<Vec<_>, _>>()
    };
    let is_java = language == Language::Java;
    let wrong = || Err(format!("{} is not a `{}`", shown(value), of.name));
    Ok(match (&of.kind, value) {
        (TypeKind::Unknown, _) => return Err(format!("a call cannot give a `{}`", of.name)),
        (
            TypeKind::Pointer(_)
            | TypeKind::CString(None)
            | TypeKind::Optional(_)
            | TypeKind::Object(Held::Pointer),
            Value::Nothing,
        ) => Value::Nothing,
        (_, Value::Nothing)
            if is_java && (!of.is_scalar() || of.name.starts_with(char::is_uppercase)) =>
        {
            Value::Nothing
        }
        (TypeKind::Any, _) => conform(value, &natural_type(value), language)?,
        (TypeKind::Bool, Value::Bool(_))
        | (TypeKind::Float { .. }, Value::Float(_))
        | (TypeKind::Text, Value::Text(_)) => value.clone(),
        (TypeKind::Bool, &Value::Int(number @ 0..=1)) if !is_java => Value::Bool(number == 1),
        (TypeKind::Int { .. }, &Value::Bool(truth)) if !is_java => Value::Int(truth.into()),
        (TypeKind::Int { bits: 128, .. }, Value::Int(_) | Value::Huge(_)) => value.clone(),
        (&TypeKind::Int { bits, is_signed }, &Value::Int(number)) => {
            let least = if is_signed { -(1i128 << (bits - 1)) } else { 0 };
            if !(least..least + (1 << bits)).contains(&number) {
                return Err(format!("{number} does not fit in a `{}`", of.name));
            }
            value.clone()
        }
        (TypeKind::Float { .. }, &Value::Int(number)) => Value::Float(number as f64),
        (TypeKind::Char, Value::Text(text))
            if text.len() == 1 || (is_java && text.encode_utf16().count() == 1) =>
        {
            value.clone()
        }
        (TypeKind::CString(room), Value::Text(text))
            if room.is_none_or(|room| text.len() < room) =>
        {
            value.clone()
        }
        (TypeKind::CString(_), Value::List(letters)) => {
            let letters = each(letters, &Type::new("char", TypeKind::Char))?;
            let text =
                letters.iter().map(|it| if let Value::Text(letter) = it { letter } else { "" });
            conform(&Value::Text(text.collect()), of, language)?
        }
        (TypeKind::List(item), Value::Text(text)) if item.kind == TypeKind::Char => {
            Value::List(each(&Vec::from_iter(text.chars().map(|it| Value::Text(it.into()))), item)?)
        }
        (TypeKind::List(item) | TypeKind::Pointer(item), Value::List(items)) => {
            Value::List(each(items, item)?)
        }
        (TypeKind::Pointer(item), Value::Tuple(_)) if matches!(item.kind, TypeKind::Record(_)) => {
            Value::List(vec![conform(value, item, language)?])
        }
        (TypeKind::List(item) | TypeKind::Pointer(item), Value::Tuple(items)) => {
            Value::List(each(items, item)?)
        }
        (TypeKind::Pointer(item), _)
            if item.is_scalar()
                && !matches!(value, Value::Int(_) | Value::Float(_) | Value::Bool(_)) =>
        {
            return wrong();
        }
        (TypeKind::Pointer(item), _) => Value::List(vec![conform(value, item, language)?]),
        (TypeKind::Array(item, most), Value::List(items) | Value::Tuple(items))
            if items.len() <= *most =>
        {
            Value::List(each(items, item)?)
        }
        (TypeKind::Grid(item), Value::List(rows))
            if rows.iter().all(|row| row.items().is_some() && row.length() == rows[0].length()) =>
        {
            let rows =
                rows.iter().map(|row| each(row.items().unwrap_or_default(), item).map(Value::List));
            Value::List(rows.collect::<Result<_, _>>()?)
        }
        (TypeKind::Set(item), Value::Set(items) | Value::List(items)) => {
            Value::Set(each(items, item)?)
        }
        (TypeKind::Set(_), Value::Map(pairs)) if pairs.is_empty() => Value::Set(Vec::new()),
        (TypeKind::Map(key, item), Value::Map(pairs)) => {
            let pairs = pairs
                .iter()
                .map(|it| Ok((conform(&it.0, key, language)?, conform(&it.1, item, language)?)));
            Value::Map(pairs.collect::<Result<_, String>>()?)
        }
        (TypeKind::Tuple(types), Value::Tuple(items) | Value::List(items))
            if types.len() == items.len() =>
        {
            Value::Tuple(
                items
                    .iter()
                    .zip(types)
                    .map(|(it, of)| conform(it, of, language))
                    .collect::<Result<_, _>>()?,
            )
        }
        (TypeKind::Optional(item), _) => conform(value, item, language)?,
        (TypeKind::Record(fields), _) => {
            let Some(given) = fields_given(value, of).filter(|given| given.len() == fields.len())
            else {
                return wrong();
            };
            let mut conformed = Vec::new();
            for (place, (name, field)) in fields.iter().enumerate() {
                let found = given
                    .iter()
                    .find(|it| it.0 == name)
                    .or(given.get(place).filter(|it| it.0.is_empty()));
                let (_, value) = found.ok_or_else(|| format!("{} lacks `{name}`", shown(value)))?;
                conformed.push((name.clone(), conform(value, field, language)?));
            }
            Value::Object { class: of.class_name().to_owned(), fields: conformed }
        }
        (TypeKind::Object(_), Value::Object { .. }) => {
            return Err("an object cannot be inside a list or another value".to_owned());
        }
        _ => return wrong(),
    })
}

/// A struct may be written as `Point(1, y=2)`, `(1, 2)` or `{"x": 1, "y": 2}`.
fn fields_given<'a>(value: &'a Value, of: &Type) -> Option<Vec<(&'a str, &'a Value)>> {
    match value {
        Value::Object { class, fields } if class == of.class_name() => {
            Some(fields.iter().map(|(name, it)| (name.as_str(), it)).collect())
        }
        Value::Tuple(items) => Some(items.iter().map(|it| ("", it)).collect()),
        Value::Map(pairs) => pairs
            .iter()
            .map(
                |(key, it)| {
                    if let Value::Text(name) = key { Some((name.as_str(), it)) } else { None }
                },
            )
            .collect(),
        _ => None,
    }
}

/// The Java type of a value that is given for an `Object` or a type parameter.
pub fn natural_type(value: &Value) -> Type {
    let any = || Box::new(Type::new("Object", TypeKind::Any));
    let int = |name, bits| Type::new(name, TypeKind::Int { bits, is_signed: true });
    match value {
        Value::Bool(_) => Type::new("Boolean", TypeKind::Bool),
        Value::Int(number) if i32::try_from(*number).is_ok() => int("Integer", 32),
        Value::Int(_) | Value::Huge(_) => int("Long", 64),
        Value::Float(_) => Type::new("Double", TypeKind::Float { bits: 64 }),
        Value::List(_) | Value::Tuple(_) => Type::new("List", TypeKind::List(any())),
        Value::Set(_) => Type::new("Set", TypeKind::Set(any())),
        Value::Map(_) => Type::new("Map", TypeKind::Map(any(), any())),
        Value::Text(_) | Value::Nothing | Value::Object { .. } => {
            Type::new("String", TypeKind::Text)
        }
    }
}

/// The full name of a Java type, with no type arguments. A class of the student's has no package.
/// With `is_made`, it is a class that a value of the type can be made of.
pub fn java_class(of: &Type, is_made: bool) -> String {
    let name = of.name.split(['<', '[']).next().unwrap_or_default();
    match &of.kind {
        TypeKind::List(item) if of.name.ends_with("[]") => java_class(item, false) + "[]",
        TypeKind::List(_) | TypeKind::Set(_) | TypeKind::Map(..) | TypeKind::Optional(_) => {
            let made = match name {
                "List" | "Collection" | "Iterable" => "ArrayList",
                "Queue" | "Deque" => "LinkedList",
                "Set" => "LinkedHashSet",
                "Map" => "LinkedHashMap",
                "SortedSet" => "TreeSet",
                "SortedMap" => "TreeMap",
                other => other,
            };
            format!("java.util.{}", if is_made { made } else { name })
        }
        TypeKind::Int { bits: 128, .. } => "java.math.BigInteger".to_owned(),
        _ if ["String", "CharSequence"].contains(&name)
            || of.kind == TypeKind::Any
            || (of.is_scalar() && name.starts_with(char::is_uppercase)) =>
        {
            format!("java.lang.{name}")
        }
        _ => name.to_owned(),
    }
}
