//! Builds the probe for Java with this machine's own compiler.

use std::io::{Cursor, Write};
use std::sync::{Mutex, PoisonError};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use model::text::{clip, decode, one_line};
use model::{Ending, Limits, Pending, Tree};
use sandbox::{Job, Sandbox};
use source::code::Code;

/// Only the command knows where JUnit is, so the probe is compiled against these outlines of the
/// types that it uses. They are left out of the jar.
const JUNIT_OUTLINES: &str = include_str!("java/junit_outlines.txt");

/// Through these files, JUnit finds our classes.
const SERVICES: [(&str, &str); 3] = [
    ("org.junit.platform.launcher.TestExecutionListener", "pathgrade.JUnit"),
    ("org.junit.platform.launcher.PostDiscoveryFilter", "pathgrade.JUnit$Methods"),
    ("org.junit.jupiter.api.extension.Extension", "pathgrade.JUnit$Runs"),
];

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
    for outline in JUNIT_OUTLINES.split("\npackage ").skip(1).map(|rest| format!("package {rest}"))
    {
        let class = classes_in(outline.as_bytes()).remove(0);
        sources.insert(format!("{}.java", class.rsplit('.').next().unwrap_or_default()), outline);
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
    let code = Code::of("Any.java", source);
    code.classes.iter().map(|class| code.in_package(&class.name)).collect()
}
