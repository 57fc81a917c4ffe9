//! Reads the keys that say how an output is judged.

use anyhow::{Result, ensure};

use super::place::{about, bad};
use super::{SuiteReader, check_amount, check_regex};
use crate::judge::prompts;
use crate::suite::schema::{CheckerSettings, PromptSetting, Settings};
use crate::suite::source::SuiteSource;
use model::text::{as_utf8, list};
use model::{Channel, Checker, JudgeSpec, Leniency, PromptList, Prompts, Suite};

/// The suite's judge. A suite that compares no output does not have to name one.
pub fn read(reader: &SuiteReader) -> Result<JudgeSpec> {
    let SuiteReader { settings, source, catalog, .. } = reader;
    let name = settings.judge.as_deref().unwrap_or("exact").to_lowercase();
    if let Some(tolerance) = settings.tolerance {
        ensure!(name == "tokens", bad("tolerance", "`tolerance` needs `judge = \"tokens\"`"));
        check_amount("tolerance", tolerance)?;
    }
    if let Some(settings) = &settings.checker {
        ensure!(name == "checker", bad("judge", "a [checker] table needs `judge = \"checker\"`"));
        return Ok(JudgeSpec::Checker(checker(source, settings)?));
    }
    match name.as_str() {
        "exact" => Ok(JudgeSpec::Exact),
        "tokens" => Ok(JudgeSpec::Tokens { tolerance: settings.tolerance }),
        "checker" => Err(bad("judge", "`judge = \"checker\"` needs a [checker] table")),
        _ if catalog.find(&name).is_some() => Ok(JudgeSpec::Assignment(name)),
        _ => {
            let built_in = list(catalog.assignments.iter().map(|known| known.name()), usize::MAX);
            let judges = format!("the judges are exact, tokens, checker, {built_in}");
            Err(bad("judge", format!("there is no judge {name:?}; {judges}")))
        }
    }
}

/// A checker or an interactor.
pub fn checker(source: &SuiteSource, settings: &CheckerSettings) -> Result<Checker> {
    Ok(Checker {
        convention: settings.convention,
        program: source.read_program(&settings.program)?,
        args: settings.args.clone(),
    })
}

/// What the judge overlooks. `suite` must have its cases. `seen` are the reference's prompts.
pub fn leniency(
    settings: &Settings,
    suite: &Suite,
    seen: Option<&Vec<String>>,
) -> Result<Leniency> {
    let prompts = match &settings.ignore_prompts {
        None | Some(PromptSetting::Usual(false)) => None,
        Some(PromptSetting::Usual(true)) => Some(prompt_list(suite, seen)),
        Some(PromptSetting::Listed(texts)) => Some(prompt_list(suite, Some(texts))),
        Some(PromptSetting::Regex(pattern)) => {
            check_regex(pattern).map_err(about("ignore_prompts"))?;
            Some(Prompts::Matching(pattern.clone()))
        }
    };
    let is_plain = matches!(suite.judge, JudgeSpec::Exact | JudgeSpec::Tokens { .. });
    for (key, is_set) in [
        ("ignore_case", settings.ignore_case),
        ("ignore_prompts", prompts.is_some()),
        ("any_order", settings.any_order),
    ] {
        ensure!(is_plain || !is_set, bad(key, format!("`{key}` needs the judge exact or tokens")));
    }
    Ok(Leniency { ignores_case: settings.ignore_case, any_order: settings.any_order, prompts })
}

/// Only the visible golden files are used, so that a kit judges as the whole suite does.
fn prompt_list(suite: &Suite, listed: Option<&Vec<String>>) -> Prompts {
    let has_visible = suite.cases().any(|(part, _)| !part.hidden);
    let cases = suite.cases().filter(|(part, _)| !(has_visible && part.hidden));
    let goldens =
        cases.filter_map(|(_, case)| case.expect.golden(&Channel::Stdout)?.bytes.as_ref());
    let goldens: Vec<_> = goldens.map(|golden| as_utf8(golden)).collect();
    let goldens = || goldens.iter().map(|golden| &golden[..]);
    Prompts::BeforeReads(PromptList {
        texts: listed.cloned().unwrap_or_else(|| prompts::shared_by(goldens())),
        is_guessed: listed.is_none(),
        visible_lines: prompts::line_shapes(goldens()),
    })
}
