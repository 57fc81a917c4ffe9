//! Fits a call to the signatures of a reference in Java, C or C++.
//!
//! The result is a list of operations on numbered *slots*, each of which holds one value.

mod conform;
mod wire;

use std::collections::{BTreeSet, HashMap};

use conform::conform;
pub use conform::{java_class, natural_type};
use model::text::{clip, count, quote};
use model::{Held, Language, Routine, RoutineKind, Signatures, Type, TypeKind, Value};
use source::call::{Call, Expression, Statement};
pub use wire::wire;

use super::unusable::not_in_reference;

/// As in pathgrade_calls.c.
const MOST_SLOTS: usize = 100_000;
const MOST_ARGUMENTS: usize = 64;
/// A template has at most this many instances to choose from.
const MOST_READINGS: usize = 9;
/// A C function with one of these in its name frees its first argument.
const FREEING_WORDS: [&str; 4] = ["free", "destroy", "dispose", "release"];

pub enum Operation {
    /// The next statement begins. If it takes an item or a slice, it needs so many items.
    Start(Option<usize>),
    /// Makes an argument. `variable` is its name in the call, if it has one.
    Make {
        slot: usize,
        routine: usize,
        parameter: usize,
        value: Value,
        variable: Option<String>,
    },
    /// `watched` has the place and the slot of each argument whose changes are reported.
    Call {
        routine: usize,
        arguments: Vec<usize>,
        result: usize,
        is_shown: bool,
        watched: Vec<(usize, usize)>,
    },
    Show(usize),
    /// Makes a pointer to the value in another slot.
    Address {
        slot: usize,
        of: usize,
    },
    /// The driver no longer holds the object, so valgrind sees it if it was not freed.
    Forget(usize),
}

pub struct Bound {
    pub operations: Vec<Operation>,
    /// The variable that each slot of a result is.
    pub variables: HashMap<usize, String>,
}

impl Bound {
    /// The places of the routines that it calls.
    pub fn routines(&self) -> BTreeSet<usize> {
        let called = self.operations.iter().filter_map(|operation| match operation {
            Operation::Call { routine, .. } => Some(*routine),
            _ => None,
        });
        called.collect()
    }
}

#[derive(Clone)]
enum Operand {
    /// It gets its type from the first parameter that it is given to.
    Literal(Value, Option<String>),
    Slot(usize, Type),
}

struct Binder<'a> {
    signatures: &'a Signatures,
    /// Which of the routines that fit is taken, where there are several.
    reading: usize,
    has_choice: bool,
    variables: HashMap<String, Operand>,
    slots: usize,
    bound: Bound,
}

/// The error says why the reference cannot take the call.
pub fn bind(
    signatures: &Signatures,
    text: &str,
    statements: &[Statement],
) -> Result<Bound, String> {
    let mut furthest = (0, String::new());
    // Only a later statement may show that `Stack()` is a stack of strings.
    for reading in 0..MOST_READINGS {
        let bound = Bound { operations: Vec::new(), variables: HashMap::new() };
        let mut binder = Binder {
            signatures,
            reading,
            has_choice: false,
            variables: HashMap::new(),
            slots: 0,
            bound,
        };
        let mut numbered = (1..).zip(statements);
        let error = numbered.find_map(|(number, statement)| {
            let why = binder.statement(statement, number == statements.len()).err()?;
            let place = format!("in {}, ", quote(&text[statement.span.clone()]));
            Some((number, if statements.len() == 1 { why } else { place + &why }))
        });
        match error {
            None if binder.bound.routines().is_empty() => {
                return Err(not_in_reference(signatures, ""));
            }
            None => return Ok(binder.bound),
            Some(error) if error.0 > furthest.0 => furthest = error,
            Some(_) => {}
        }
        if !binder.has_choice {
            break;
        }
    }
    Err(furthest.1)
}

impl Binder<'_> {
    fn statement(&mut self, statement: &Statement, is_last: bool) -> Result<(), String> {
        let (mut expression, mut asked) = (&statement.expression, None);
        while statement.is_shown
            && let Expression::Item(of, _) | Expression::Slice(of, ..) = expression
        {
            asked = match expression {
                Expression::Item(_, place @ 0..) => usize::try_from(place.saturating_add(1)).ok(),
                Expression::Slice(_, _, Some(end)) => usize::try_from(*end).ok(),
                _ => None,
            };
            expression = of;
        }
        self.bound.operations.push(Operation::Start(asked));
        let operand = match expression {
            _ if !statement.is_shown && statement.target.is_none() => return Err(self.only_python()),
            Expression::Call(call) if statement.is_shown || self.record(call).is_none() => {
                self.call(call, false, Some((statement.is_shown, is_last)))?
            }
            Expression::Field(of, name) if statement.is_shown => {
                let call = Call { receiver: Some(of.clone()), name: name.clone(), arguments: Vec::new() };
                self.call(&call, true, Some((true, is_last)))?
            }
            other => match self.operand(other)? {
                Operand::Slot(slot, of) if statement.is_shown && of.is_plain() => {
                    self.bound.operations.push(Operation::Show(slot));
                    return Ok(());
                }
                _ if statement.is_shown => return Err("it is an object, or was never given to a function, so there is nothing to compare".to_owned()),
                operand => operand,
            },
        };
        if let Some(target) = &statement.target {
            let operand = match operand {
                Operand::Literal(value, _) => Operand::Literal(value, Some(target.clone())),
                Operand::Slot(_, of) if of.kind == TypeKind::Nothing => {
                    return Err("the function returns nothing".to_owned());
                }
                Operand::Slot(slot, of) => {
                    self.bound.variables.entry(slot).or_insert(target.clone());
                    Operand::Slot(slot, of)
                }
            };
            self.variables.insert(target.clone(), operand);
        }
        Ok(())
    }

    fn only_python(&self) -> String {
        format!(
            "a call for {} can have only values, variables, calls and fields, and only values in a list",
            self.signatures.language.name()
        )
    }

    fn operand(&mut self, expression: &Expression) -> Result<Operand, String> {
        match expression {
            Expression::Literal(value, _) => Ok(Operand::Literal(value.clone(), None)),
            Expression::Name(name) => {
                self.variables.get(name).cloned().ok_or_else(|| match name.as_str() {
                    "true" | "false" | "null" | "NULL" | "nullptr" => {
                        format!("write True, False or None in place of `{name}`")
                    }
                    _ => format!("`{name}` has no value"),
                })
            }
            Expression::Call(call) => match self.record(call) {
                Some(value) => Ok(Operand::Literal(value, None)),
                None => self.call(call, false, None),
            },
            _ => Err(self.only_python()),
        }
    }

    /// The value of a call such as `Point(1, 2)`, if that is a struct with no such constructor.
    fn record(&self, call: &Call) -> Option<Value> {
        let routines = &self.signatures.routines;
        let is_it =
            |of: &Type| matches!(of.kind, TypeKind::Record(_)) && of.class_name() == call.name;
        let is_record = routines.iter().flat_map(|it| &it.parameters).any(|it| it.of.any(&is_it));
        let is_routine = routines
            .iter()
            .any(|it| it.name == call.name && it.parameters.len() == call.arguments.len());
        let field = |(name, argument): &(String, Expression)| match argument {
            Expression::Literal(value, _) => Some((name.clone(), value.clone())),
            Expression::Call(inner) => Some((name.clone(), self.record(inner)?)),
            _ => None,
        };
        let fields = call
            .arguments
            .iter()
            .map(field)
            .collect::<Option<_>>()
            .filter(|_| is_record && !is_routine)?;
        Some(Value::Object { class: call.name.clone(), fields })
    }

    /// For the statement's own call, `outer` says whether its value is shown, and whether it is last.
    fn call(
        &mut self,
        call: &Call,
        is_field: bool,
        outer: Option<(bool, bool)>,
    ) -> Result<Operand, String> {
        let routines = &self.signatures.routines;
        let mut operands = Vec::new();
        let class = match call.receiver.as_deref() {
            Some(Expression::Name(name))
                if !self.variables.contains_key(name)
                    && routines.iter().any(|it| it.class == *name) =>
            {
                Some(name)
            }
            Some(receiver) => {
                operands.push(self.operand(receiver)?);
                None
            }
            None => None,
        };
        let has_receiver = !operands.is_empty();
        let mut named = Vec::from_iter(routines.iter().enumerate());
        named.retain(|(_, it)| {
            it.name == call.name
                && it.has_receiver() == has_receiver
                && (it.kind == RoutineKind::Field) == is_field
                && class.is_none_or(|class| it.class == *class)
        });
        for (keyword, argument) in &call.arguments {
            if !keyword.is_empty() {
                return Err(format!("give `{keyword}` by its place, without its name"));
            }
            operands.push(self.operand(argument)?);
        }
        let mut fitting = Vec::new();
        let mut errors = Vec::new();
        for (place, routine) in named {
            match self
                .fit(routine, &operands)
                .and_then(|cost| can_be_shown(routine, outer).map(|()| cost))
            {
                Ok(cost) => fitting.push((cost, place)),
                Err(why) => errors.push((routine.parameters.len() == operands.len(), why)),
            }
        }
        fitting.sort_unstable();
        self.has_choice |= fitting.len() > 1;
        let Some(&(_, place)) = fitting.get(self.reading).or(fitting.last()) else {
            return Err(errors
                .into_iter()
                .max_by_key(|it| it.0)
                .map_or_else(|| not_in_reference(self.signatures, &call.name), |it| it.1));
        };
        self.emit(place, operands, outer)
    }

    /// How many operands have to be converted to fit.
    fn fit(&self, routine: &Routine, operands: &[Operand]) -> Result<usize, String> {
        let header = clip(&routine.header, 120);
        if operands.len() != routine.parameters.len() || operands.len() > MOST_ARGUMENTS {
            return Err(format!(
                "`{header}` takes {}",
                count(routine.listed_parameters().len(), "argument")
            ));
        }
        let language = self.signatures.language;
        if routine.result.any(&|it| it.kind == TypeKind::Unknown) {
            return Err(format!("a call cannot use the type that `{header}` returns"));
        }
        let mut cost = 0;
        for (operand, parameter) in operands.iter().zip(&routine.parameters) {
            let wanted = &parameter.of;
            let about = |why| format!("for `{}` of `{header}`, {why}", parameter.name);
            let is_loose = |of: &Type| matches!(of.kind, TypeKind::Object(_) | TypeKind::Any);
            cost += match operand {
                Operand::Literal(value, _) => {
                    usize::from(conform(value, wanted, language).map_err(about)? != *value)
                }
                Operand::Slot(_, of)
                    if of.name == wanted.name && of.is_plain() == wanted.is_plain() =>
                {
                    0
                }
                Operand::Slot(_, of) if is_pointer_to(wanted, of) => 1,
                Operand::Slot(_, of)
                    if language == Language::Java
                        && parameter.name != "this"
                        && (is_loose(of)
                            || is_loose(wanted)
                            || std::mem::discriminant(&of.kind)
                                == std::mem::discriminant(&wanted.kind)) =>
                {
                    1
                }
                Operand::Slot(_, of) => return Err(about(format!("it has a `{}`", of.name))),
            };
        }
        Ok(cost)
    }

    fn new_slot(&mut self) -> Result<usize, String> {
        self.slots += 1;
        (self.slots < MOST_SLOTS)
            .then_some(self.slots)
            .ok_or_else(|| format!("it makes over {MOST_SLOTS} values"))
    }

    fn emit(
        &mut self,
        place: usize,
        operands: Vec<Operand>,
        outer: Option<(bool, bool)>,
    ) -> Result<Operand, String> {
        let (routine, language) = (&self.signatures.routines[place], self.signatures.language);
        let frees = language == Language::C
            && routine.result.kind == TypeKind::Nothing
            && FREEING_WORDS.iter().any(|word| routine.name.to_lowercase().contains(word));
        let (mut arguments, mut watched) = (Vec::new(), Vec::new());
        for (parameter, (operand, wanted)) in
            operands.into_iter().zip(&routine.parameters).enumerate()
        {
            // The same variable may have been made for an earlier parameter of this call.
            let operand = match operand {
                Operand::Literal(_, Some(name)) => self.variables[&name].clone(),
                other => other,
            };
            let (slot, of) = match operand {
                Operand::Slot(slot, of) => (slot, of),
                Operand::Literal(value, variable) => {
                    let (slot, value) = (self.new_slot()?, conform(&value, &wanted.of, language)?);
                    if let Some(name) = &variable {
                        self.variables.insert(name.clone(), Operand::Slot(slot, wanted.of.clone()));
                    }
                    self.bound.operations.push(Operation::Make {
                        slot,
                        routine: place,
                        parameter,
                        value,
                        variable,
                    });
                    (slot, wanted.of.clone())
                }
            };
            if is_pointer_to(&wanted.of, &of) {
                let pointer = self.new_slot()?;
                self.bound.operations.push(Operation::Address { slot: pointer, of: slot });
                arguments.push(pointer);
            } else if of.name == wanted.of.name || language == Language::Java {
                arguments.push(slot);
            } else {
                return Err(format!(
                    "one variable cannot be a `{}` and a `{}`",
                    of.name, wanted.of.name
                ));
            }
            if let Some(listed) = parameter.checked_sub(usize::from(routine.has_receiver()))
                && outer.is_some()
                && of.is_plain()
                && !frees
            {
                watched.push((listed, slot));
            }
        }
        let result = self.new_slot()?;
        let has_value = routine.result.is_plain() && routine.result.kind != TypeKind::Nothing;
        let is_shown = outer.is_some_and(|(is_shown, _)| is_shown)
            && has_value
            && routine.kind != RoutineKind::Constructor;
        let freed = arguments.first().copied().filter(|_| frees);
        self.bound.operations.push(Operation::Call {
            routine: place,
            arguments,
            result,
            is_shown,
            watched,
        });
        self.bound.operations.extend(freed.map(Operation::Forget));
        Ok(Operand::Slot(result, routine.result.clone()))
    }
}

fn is_pointer_to(pointer: &Type, of: &Type) -> bool {
    matches!(&pointer.kind, TypeKind::Pointer(item) if **item == *of)
}

/// A statement that gives an object would pass whatever the object held.
fn can_be_shown(routine: &Routine, outer: Option<(bool, bool)>) -> Result<(), String> {
    let Some((true, is_last)) = outer else { return Ok(()) };
    let is_own =
        routine.kind == RoutineKind::Method && routine.result.name == routine.parameters[0].of.name;
    let is_chained =
        is_own && (!is_last || routine.result.kind == TypeKind::Object(Held::Reference));
    if routine.result.is_plain() || routine.kind == RoutineKind::Constructor || is_chained {
        return Ok(());
    }
    Err(format!(
        "`{}` gives a `{}`, and right programs may give that other fields: keep it in a variable, and use that",
        routine.name, routine.result.name
    ))
}
