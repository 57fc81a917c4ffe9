//! Builds the probe for Java with this machine's own compiler.

use std::io::{Cursor, Write};
use std::sync::{LazyLock, Mutex, PoisonError};

use regex::Regex;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::grade::command::files::code_of;
use model::text::{clip, decode, one_line, pattern};
use model::{Ending, Limits, Pending, Tree};
use sandbox::{Job, Sandbox};

/// Only the command knows where JUnit is, so the probe is compiled against these outlines of the
/// types that it uses. They are left out of the jar.
const JUNIT_OUTLINES: [(&str, &str); 13] = [
    (
        "jupiter.api.extension",
        "class ConditionEvaluationResult { \
         public static native ConditionEvaluationResult enabled(String why); \
         public static native ConditionEvaluationResult disabled(String why); }",
    ),
    (
        "jupiter.api.extension",
        "interface ExecutionCondition { \
         ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext test); }",
    ),
    ("jupiter.api.extension", "interface ExtensionContext { String getUniqueId(); }"),
    (
        "platform.engine",
        "class FilterResult { public static native FilterResult includedIf(boolean is); }",
    ),
    ("platform.engine", "interface Filter<T> { FilterResult apply(T test); }"),
    ("platform.engine", "interface TestDescriptor { UniqueId getUniqueId(); }"),
    (
        "platform.launcher",
        "interface PostDiscoveryFilter extends \
         org.junit.platform.engine.Filter<org.junit.platform.engine.TestDescriptor> {}",
    ),
    (
        "platform.engine",
        "class TestExecutionResult { public enum Status { SUCCESSFUL, FAILED } \
         public native Status getStatus(); \
         public native java.util.Optional<Throwable> getThrowable(); }",
    ),
    ("platform.engine", "class UniqueId {}"),
    (
        "platform.engine.support.descriptor",
        "class MethodSource { public native String getClassName(); }",
    ),
    (
        "platform.launcher",
        "class TestIdentifier { public native boolean isTest(); \
         public native String getUniqueId(); public native String getDisplayName(); \
         public native String getLegacyReportingName(); \
         public native java.util.Optional<Object> getSource(); }",
    ),
    (
        "platform.launcher",
        "interface TestExecutionListener { void testPlanExecutionStarted(TestPlan plan); \
         void testPlanExecutionFinished(TestPlan plan); \
         void dynamicTestRegistered(TestIdentifier test); \
         void executionStarted(TestIdentifier test); \
         void executionSkipped(TestIdentifier test, String why); \
         void executionFinished(TestIdentifier test, \
         org.junit.platform.engine.TestExecutionResult result); }",
    ),
    (
        "platform.launcher",
        "class TestPlan { public native java.util.Set<TestIdentifier> getRoots(); \
         public native java.util.Set<TestIdentifier> getDescendants(TestIdentifier test); \
         public native java.util.Optional<TestIdentifier> getParent(TestIdentifier test); }",
    ),
];

/// Through these files, JUnit finds our classes.
const SERVICES: [(&str, &str); 3] = [
    ("org.junit.platform.launcher.TestExecutionListener", "pathgrade.JUnit"),
    ("org.junit.platform.launcher.PostDiscoveryFilter", "pathgrade.JUnit$Methods"),
    ("org.junit.jupiter.api.extension.Extension", "pathgrade.JUnit$Runs"),
];

static PACKAGE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^\s*package\s+([\w.]+)\s*;"));
static TYPE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\b(?:class|interface|enum|record)\s+(\w+)"));

/// The probe's jars. They are built once. There are none on a machine that has no Java compiler.
pub fn agent(sandbox: &Sandbox) -> Result<Tree, Pending> {
    static BUILT: Mutex<Option<Tree>> = Mutex::new(None);
    if sandbox.tools().find("javac").is_err() {
        return Ok(Tree::default());
    }
    let mut built = BUILT.lock().unwrap_or_else(PoisonError::into_inner);
    if built.is_none() {
        *built = Some(build(sandbox)?);
    }
    Ok(built.clone().unwrap_or_default())
}

fn build(sandbox: &Sandbox) -> Result<Tree, Pending> {
    let mut sources = Tree::from_iter([
        ("Agent.java", include_str!("java/Agent.java")),
        ("JUnit.java", include_str!("java/JUnit.java")),
    ]);
    for (package, outline) in JUNIT_OUTLINES {
        let name = outline.split([' ', '<']).nth(1).unwrap_or_default();
        sources.insert(
            format!("{name}.java"),
            format!("package org.junit.{package}; public {outline}"),
        );
    }
    let mut argv = vec!["javac", "-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-d", "."];
    // By default, the first `+` of two strings costs each run a tenth of a second.
    argv.extend(["-proc:none", "-g:none", "-J-XX:-UsePerfData", "-XDstringConcat=inline"]);
    argv.extend(sources.paths());
    let (execution, after) = sandbox.run_and_keep(&Job::new(&sources, argv, Limits::BUILD))?;
    if execution.ending != Ending::Exited(0) {
        let said = one_line(&clip(&decode(&execution.stderr), 200));
        return Err(Pending::fault(format!("javac cannot build the grader's own code: {said}")));
    }
    let mut agent = Tree::from_iter([("META-INF/MANIFEST.MF", "Premain-Class: pathgrade.Agent\n")]);
    agent.graft("pathgrade", &after.subtree("pathgrade"));
    let services = SERVICES.map(|(service, class)| (format!("META-INF/services/{service}"), class));
    let [agent, services] = [agent, Tree::from_iter(services)].map(|files| jar(&files));
    let [agent, services] = [agent, services].map(|jar| jar.map_err(Pending::fault));
    Ok(Tree::from_iter([("agent.jar", agent?), ("services.jar", services?)]))
}

fn jar(files: &Tree) -> zip::result::ZipResult<Vec<u8>> {
    let mut jar = ZipWriter::new(Cursor::new(Vec::new()));
    let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    for (path, bytes) in files.files() {
        jar.start_file(path, stored)?;
        jar.write_all(bytes)?;
    }
    Ok(jar.finish()?.into_inner())
}

/// The full name of each type that a source file declares, as if none were nested.
pub fn classes_in(source: &[u8]) -> Vec<String> {
    let text = code_of(source);
    let package = PACKAGE.captures(&text).map_or(String::new(), |found| format!("{}.", &found[1]));
    TYPE.captures_iter(&text).map(|found| format!("{package}{}", &found[1])).collect()
}
