//! Sends random nested values through each language and back.
//!
//! The oracle is this file's own spelling of each value, which shares no code with the grader.

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;

const FUNCTIONS: usize = 12;
const CALLS_EACH: usize = 3;

#[derive(Clone, Copy, PartialEq)]
enum Language {
    Python,
    Java,
    C,
    Cpp,
}

enum Shape {
    Int,
    Long,
    Float,
    Bool,
    Text,
    List(Box<Shape>),
    Set,
    Map(Box<Shape>),
    Pair(Box<Shape>, Box<Shape>),
    Maybe,
    /// In C: its name, and its fields. An array is a field of two items.
    Struct(String, Vec<Shape>),
}

struct Maker {
    language: Language,
    random: ChaCha8Rng,
    structs: String,
}

impl Maker {
    fn shape(&mut self, depth: u32) -> Shape {
        let inner = |maker: &mut Maker| Box::new(maker.shape(depth - 1));
        match (self.random.random_range(if depth == 0 { 0..5 } else { 3..12 }), self.language) {
            (0, _) => Shape::Int,
            (1, _) => Shape::Long,
            (2, _) => Shape::Bool,
            (3, _) => Shape::Float,
            (4, _) => Shape::Text,
            (_, Language::C) => {
                let fields = vec![*inner(self), Shape::List(inner(self))];
                let name = format!("S{}", self.structs.lines().count());
                let [one, other] = [0, 1].map(|place| self.name(&fields[place]));
                self.structs += &format!("typedef struct {{ {one} f0; {other} f1[2]; }} {name};\n");
                Shape::Struct(name, fields)
            }
            (5, _) => Shape::Set,
            (6, _) => Shape::Maybe,
            (7 | 8, _) => Shape::Map(inner(self)),
            (9, Language::Python | Language::Cpp) => Shape::Pair(inner(self), inner(self)),
            _ => Shape::List(inner(self)),
        }
    }

    fn name(&self, shape: &Shape) -> String {
        let by_language = |java: &str, c: &str, cpp: &str| match self.language {
            Language::Java => java.to_owned(),
            Language::C => c.to_owned(),
            _ => cpp.to_owned(),
        };
        match shape {
            Shape::Int => by_language("Integer", "int", "int"),
            Shape::Long => by_language("Long", "long long", "long"),
            Shape::Float => by_language("Double", "double", "double"),
            Shape::Bool => by_language("Boolean", "_Bool", "bool"),
            Shape::Text => by_language("String", "char *", "string"),
            Shape::Set => by_language("Set<Integer>", "", "unordered_set<int>"),
            Shape::Maybe => by_language("Integer", "", "optional<int>"),
            Shape::List(item) => {
                let item = self.name(item);
                let java =
                    if item.ends_with('>') { format!("List<{item}>") } else { format!("{item}[]") };
                by_language(&java, &item, &format!("vector<{item}>"))
            }
            Shape::Map(item) => {
                let item = self.name(item);
                by_language(&format!("Map<String, {item}>"), "", &format!("map<string, {item}>"))
            }
            Shape::Pair(one, other) => format!("pair<{}, {}>", self.name(one), self.name(other)),
            Shape::Struct(name, _) => name.clone(),
        }
    }

    /// A value as a call gives it, and as an answer has it.
    fn value(&mut self, shape: &Shape) -> [String; 2] {
        let count = if self.language == Language::C { 2 } else { self.random.random_range(0..4) };
        let same = |text: String| [text.clone(), text];
        let joined = |open: &str, items: Vec<[String; 2]>, close: &str| {
            [0, 1].map(|form| {
                format!(
                    "{open}{}{close}",
                    Vec::from_iter(items.iter().map(|it| &*it[form])).join(", ")
                )
            })
        };
        // A call lists a set's items in another order than its answer does.
        let unordered = |items: Vec<[String; 2]>| {
            let [given, _] = joined("{", items.iter().rev().cloned().collect(), "}");
            let [_, answer] = joined("{", items, "}");
            [given, answer]
        };
        let random = &mut self.random;
        match shape {
            Shape::Int => {
                same([0, i32::MIN, i32::MAX, random.random()].choose(random).unwrap().to_string())
            }
            Shape::Long => {
                same([i64::MIN, i64::MAX, random.random()].choose(random).unwrap().to_string())
            }
            Shape::Float => {
                let number =
                    [0.1, -0.0, 5e-324, f64::MAX, f64::INFINITY, random.random::<f64>() * 1e9];
                same(
                    format!("{:?}", number.choose(random).unwrap())
                        .replace("inf", "float(\"inf\")"),
                )
            }
            Shape::Bool => same(["False", "True"].choose(random).unwrap().to_string()),
            Shape::Text => {
                let pieces = [
                    "a",
                    " ",
                    ",",
                    "'",
                    "\\\"",
                    "\\\\",
                    "\\n",
                    "\\r",
                    "é",
                    "😀",
                    "%s",
                    "\\x1dpathgrade end \\n",
                ];
                same(format!(
                    "\"{}\"",
                    String::from_iter((0..count).map(|_| *pieces.choose(random).unwrap()))
                ))
            }
            Shape::Maybe => same(["None", "7"].choose(random).unwrap().to_string()),
            Shape::Set if count == 0 => same("set()".to_owned()),
            Shape::Set => unordered((0..count).map(|n| same((n * 9 - 8).to_string())).collect()),
            Shape::Map(item) => unordered(
                (0..count).map(|n| self.value(item).map(|it| format!("\"k{n}\": {it}"))).collect(),
            ),
            Shape::List(item) => joined("[", (0..count).map(|_| self.value(item)).collect(), "]"),
            Shape::Pair(one, other) => joined("(", vec![self.value(one), self.value(other)], ")"),
            Shape::Struct(name, fields) => {
                let field = |(place, it): (usize, &Shape)| {
                    self.value(it).map(|it| format!("f{place}={it}"))
                };
                joined(&format!("{name}("), fields.iter().enumerate().map(field).collect(), ")")
            }
        }
    }
}

fn round_trip(language: Language, file: &str, seed: u64) {
    let mut maker =
        Maker { language, random: ChaCha8Rng::seed_from_u64(seed), structs: String::new() };
    let (mut functions, mut calls, mut answers) = (String::new(), Vec::new(), Vec::new());
    for number in 0..FUNCTIONS {
        let shape = maker.shape(number as u32 % 4);
        let of = maker.name(&shape);
        for call in 0..CALLS_EACH {
            let name = format!("echo_{number:02}_{call}");
            functions += &match language {
                Language::Python => format!("def {name}(value): return value\n"),
                _ => format!("static {of} {name}({of} value) {{ return value; }}\n"),
            };
            let [given, answer] = maker.value(&shape);
            calls.push(format!("{name}({given})"));
            answers.push(answer);
        }
    }
    let reference = match language {
        Language::Java => format!("import java.util.*;\nclass Echo {{\n{functions}}}\n"),
        Language::Cpp => {
            let headers = ["map", "optional", "string", "unordered_set", "vector"];
            String::from_iter(headers.map(|it| format!("#include <{it}>\n")))
                + "using namespace std;\n"
                + &functions
        }
        _ => maker.structs + &functions,
    };
    let lab =
        Lab::new(file, &reference, &parts(&[&Vec::from_iter(calls.iter().map(String::as_str))]));
    assert_eq!(lab.answers(), answers, "seed {seed}");
    lab.grades(&[(file, &reference)], &[""; FUNCTIONS * CALLS_EACH]);
}

#[test]
fn values_come_back_from_c_and_python() {
    round_trip(Language::C, "echo.c", 0);
    if has_tool("python3") {
        round_trip(Language::Python, "echo.py", 0);
    }
}

#[test]
#[ignore = "slow"]
fn values_come_back_from_every_language() {
    for seed in 1..3 {
        round_trip(Language::C, "echo.c", seed);
        round_trip(Language::Cpp, "echo.cpp", seed);
        if has_tool("python3") && has_tool("javac") {
            round_trip(Language::Python, "echo.py", seed);
            round_trip(Language::Java, "Echo.java", seed);
        }
    }
}
