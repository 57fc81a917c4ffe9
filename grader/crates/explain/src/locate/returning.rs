//! Finds a function that reaches its end without running a `return`.

use super::Locator;
use crate::Found;
use crate::traced::Trace;
use engine::calls::steps_of;
use model::text::decode;
use model::{Finding, FindingKind, Language, Value};
use source::call;
use source::definitions::definitions;

/// `trace` is of the failing call.
pub fn find(locator: &Locator, found: &Found, trace: &Trace) -> Option<Finding> {
    let [statement] = &call::parse(&decode(&found.case.run().stdin)).ok()?[..] else { return None };
    let name = &statement.call()?.name;
    let [own, right] =
        [&found.output, &found.case.golden].map(|text| steps_of(&decode(text))?.pop()?.value);
    if own != Some(Value::Nothing) || right? == Value::Nothing || trace.has_passed() {
        return None;
    }
    let mut ran = Vec::new();
    for file in locator.sources.files.iter().filter(|file| file.language == Language::Python) {
        let all = definitions(&file.path, file.text.as_bytes());
        for (id, site) in file.sites() {
            let around = all.iter().rfind(|it| it.line <= site.line && !it.is_local);
            if let Some(function) =
                around.filter(|it| it.name == *name && trace.reached.contains(&id))
            {
                ran.push((
                    file.at(function.line),
                    file.text[site.span.clone()].starts_with("return"),
                ));
            }
        }
        // A `return` that holds a lambda is not traced, so it may have run.
        let lines = (1..).zip(file.text.lines()).filter(|(_, line)| {
            model::text::has_word(line, "return") && !line.trim_start().starts_with('#')
        });
        let is_traced = |number| {
            file.sites().any(|(_, site)| {
                site.line == number && file.text[site.span.clone()].starts_with("return")
            })
        };
        if lines
            .filter(|(_, line)| {
                line.trim_start().starts_with("return") || line.contains(": return")
            })
            .any(|(number, _)| !is_traced(number))
        {
            return None;
        }
    }
    let (at, _) = ran.first().filter(|_| ran.iter().all(|(_, returns)| !returns))?;
    let message = format!(
        "On this call, `{name}` reaches its end without running a `return`, so it gives None."
    );
    Some(Finding::at(FindingKind::NoReturn, message, at.clone()))
}
