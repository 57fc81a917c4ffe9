//! Reads a part that runs the course's own tests with a command.

use anyhow::{Result, ensure};

use super::place::{about, bad};
use super::{check_regex, inside_working_folder};
use crate::suite::hash;
use crate::suite::schema::PartSettings;
use crate::suite::source::SuiteSource;
use model::text::decode;
use model::{CommandTests, ReportFormat, Tree, join};

/// The tests that `command` runs.
pub fn read(source: &SuiteSource, settings: &PartSettings, command: &str) -> Result<CommandTests> {
    ensure!(!command.trim().is_empty(), bad("command", "the command is empty"));
    let mut tests = CommandTests {
        files: files(source, settings).map_err(about("files"))?,
        command: command.to_owned(),
        report: report(settings.report.as_deref()).map_err(about("report"))?,
        tests: settings.tests.clone().unwrap_or_default(),
        list_path: None,
    };
    if tests.report == ReportFormat::Exit {
        let message = "`tests` needs a `report` that names them, such as \"tap\" or \"junit\"";
        ensure!(settings.tests.is_none(), bad("tests", message));
    } else if settings.tests.is_none() {
        // The name changes with the tests, so a stale list is never used.
        let path = format!("generated/tests-{}.txt", hash::tests_version(&tests));
        let list = decode(&source.read_optional(&path)?.unwrap_or_default());
        tests.tests = list.lines().filter(|line| !line.is_empty()).map(String::from).collect();
        tests.list_path = source.on_disk(&path);
    }
    Ok(tests)
}

fn files(source: &SuiteSource, settings: &PartSettings) -> Result<Tree> {
    let root = settings.files_from.as_deref().unwrap_or_default().trim_end_matches('/');
    let mut files = Tree::default();
    for pattern in settings.files.as_slice() {
        let pattern = inside_working_folder(pattern)?;
        for path in source.matching(&join(root, &pattern))? {
            files.insert(path[root.len()..].trim_start_matches('/'), source.read(&path)?);
        }
    }
    Ok(files)
}

fn report(setting: Option<&str>) -> Result<ReportFormat> {
    let report = setting.map_or(ReportFormat::Exit, ReportFormat::from_setting);
    if let ReportFormat::Pattern(pattern) = &report {
        ensure!(
            check_regex(pattern)?.captures_len() > 1,
            "it should be exit, tap, junit, unittest, or a regex with a group for the test's \
             name, such as 'Test (.+): PASSED'"
        );
    }
    Ok(report)
}
