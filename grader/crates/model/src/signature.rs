//! The functions and classes that a suite calls, as its reference declares them.

use serde::{Deserialize, Serialize};

use crate::Language;

/// What a submission must define. A kit has it in a file, since it has no reference.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Signatures {
    pub language: Language,
    /// The name of the reference's file, without its ending. A student's file may have any name.
    pub file: String,
    pub routines: Vec<Routine>,
    /// The names that doctests use, and do not define.
    pub doctest_names: Vec<String>,
    /// Those of the doctests' names that may print in the reference. `None` if there is none.
    pub printers: Option<Vec<String>>,
}

impl Signatures {
    /// The names to look for in a submission's files.
    pub fn top_level_names(&self) -> Vec<&str> {
        let mut names: Vec<_> = self.routines.iter().map(Routine::top_level_name).collect();
        names.extend(self.doctest_names.iter().map(String::as_str));
        names.sort_unstable();
        names.dedup();
        names
    }
}

/// One thing that a call can use.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Routine {
    pub kind: RoutineKind,
    /// A constructor has its class's name.
    pub name: String,
    /// The class that it is in. Empty if there is none.
    pub class: String,
    /// What C++ needs before the name, such as `lab::`.
    pub scope: String,
    /// Its declaration, for messages.
    pub header: String,
    /// The first of a method or a field is its object. A Python routine lists none.
    pub parameters: Vec<Parameter>,
    pub result: Type,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RoutineKind {
    /// A function or a static method.
    Function,
    Constructor,
    Method,
    /// A public field, or a variable at the top of a Python file.
    Field,
}

impl Routine {
    /// The name that shows which file has it. A static method in Java may be in any class.
    pub fn top_level_name(&self) -> &str {
        if self.class.is_empty() || self.kind == RoutineKind::Function {
            &self.name
        } else {
            &self.class
        }
    }

    /// Whether its first parameter is its object.
    pub fn has_receiver(&self) -> bool {
        matches!(self.kind, RoutineKind::Method | RoutineKind::Field)
    }

    /// The parameters that a call gives in brackets.
    pub fn listed_parameters(&self) -> &[Parameter] {
        self.parameters.get(usize::from(self.has_receiver())..).unwrap_or_default()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parameter {
    pub name: String,
    pub of: Type,
    /// Whether it is `const`, so that a string needs no room to grow.
    pub is_constant: bool,
}

/// A type in Java, C or C++.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Type {
    /// How the language spells it, in a form that can stand before a variable's name.
    pub name: String,
    pub kind: TypeKind,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TypeKind {
    /// `void`, or a Python function that has no `return` with a value.
    Nothing,
    /// Anything in Python, and `Object` or a type parameter in Java.
    Any,
    Bool,
    Char,
    Int {
        bits: u32,
        is_signed: bool,
    },
    Float {
        bits: u32,
    },
    /// `String`, `std::string`, or a Java enum.
    Text,
    /// `char *`, or an array of so many `char`.
    CString(Option<usize>),
    /// A Java array or list, or a C++ container that has `push_back`.
    List(Box<Type>),
    /// An array of a fixed length.
    Array(Box<Type>, usize),
    /// A C pointer to any number of items.
    Pointer(Box<Type>),
    /// `T grid[rows][columns]`, where the sizes are parameters.
    Grid(Box<Type>),
    Set(Box<Type>),
    Map(Box<Type>, Box<Type>),
    Tuple(Vec<Type>),
    Optional(Box<Type>),
    /// A plain struct, or a Java record.
    Record(Vec<(String, Type)>),
    /// Something that a call can only make, keep in a variable and pass on. The name is its class.
    Object(Held),
    /// A call cannot use it.
    Unknown,
}

/// How a parameter or a result holds an object.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Held {
    Value,
    Reference,
    Pointer,
}

impl Type {
    pub fn new(name: impl Into<String>, kind: TypeKind) -> Type {
        Type { name: name.into(), kind }
    }

    /// The name that a call gives a struct or a class: `Point`, for `struct Point`.
    pub fn class_name(&self) -> &str {
        let outer = self.name.split('<').next().unwrap_or_default();
        outer.rsplit([' ', ':']).next().unwrap_or_default()
    }

    /// The types directly inside it.
    pub fn inside(&self) -> Vec<&Type> {
        use TypeKind::*;
        match &self.kind {
            List(item)
            | Array(item, _)
            | Pointer(item)
            | Grid(item)
            | Set(item)
            | Optional(item) => vec![item],
            Map(key, value) => vec![key, value],
            Tuple(items) => items.iter().collect(),
            Record(fields) => fields.iter().map(|(_, field)| field).collect(),
            _ => Vec::new(),
        }
    }

    /// Whether `is_wanted` holds for it, or for a type inside it.
    pub fn any(&self, is_wanted: &impl Fn(&Type) -> bool) -> bool {
        is_wanted(self) || self.inside().into_iter().any(|inner| inner.any(is_wanted))
    }

    /// Whether its values can be written down.
    pub fn is_plain(&self) -> bool {
        !self.any(&|it| matches!(it.kind, TypeKind::Object(_) | TypeKind::Unknown))
    }

    /// Whether it is a number, a boolean or a character.
    pub fn is_scalar(&self) -> bool {
        use TypeKind::*;
        matches!(self.kind, Bool | Char | Int { .. } | Float { .. })
    }
}
