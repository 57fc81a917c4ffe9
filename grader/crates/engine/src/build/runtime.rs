//! Tells a language's runtime the limits of a run, where it would go by the machine's size.

use model::text::decode;
use model::{Limits, MIB, extension, file_name};
use sandbox::{JAVA_OPTIONS_VARIABLE, Job};

/// The starts of the options with which a command sizes Java's heap itself.
const HEAP_OPTIONS: [&str; 6] =
    ["-Xmx", "-Xms", "-Xmn", "-XX:MaxHeapSize", "-XX:InitialHeapSize", "-XX:MaxRAM"];
const STACK_OPTIONS: [&str; 2] = ["-Xss", "-XX:ThreadStackSize"];

/// Gives the job's limits to the JVM, if the job starts one. The command's own options win.
pub fn pass_limits(job: &mut Job) {
    let Some(program) = job.argv.first() else { return };
    let is_java = file_name(program) == "java";
    let command = if is_java { job.argv.join(" ") } else { launcher_text(job) };
    // With `2>&1`, the JVM's line about the variable would become part of the answer.
    let is_launcher = command.contains("java ") && !command.contains("2>&1") && has_classes(job);
    if !is_java && (!is_launcher || job.env.contains_key(JAVA_OPTIONS_VARIABLE)) {
        return;
    }
    let options = java_options(&command, job.limits);
    job.heap_follows_limit = options.iter().any(|option| option.starts_with("-Xmx"));
    if is_java {
        job.argv.splice(1..1, options);
    } else if !options.is_empty() {
        job.env.insert(JAVA_OPTIONS_VARIABLE.to_owned(), options.join(" "));
    }
}

/// The options that give the JVM those of the `limits` that `command` does not set itself.
pub fn java_options(command: &str, limits: Limits) -> Vec<String> {
    let mut options = Vec::new();
    if !HEAP_OPTIONS.iter().any(|option| command.contains(option)) {
        options.push(format!("-Xmx{}m", heap_size(limits) / MIB));
        // One array has to fit in the old generation, which by default is only 2/3 of the heap.
        options.push("-XX:NewRatio=8".to_owned());
    }
    if !STACK_OPTIONS.iter().any(|option| command.contains(option)) {
        // The JVM refuses to start with a stack outside this range.
        options.push(format!("-Xss{}m", (limits.stack / MIB).clamp(1, 1024)));
    }
    options
}

/// The memory limit, less what the JVM needs for itself.
fn heap_size(limits: Limits) -> u64 {
    let overhead = 48 * MIB + limits.memory / 32;
    limits.memory.saturating_sub(overhead).max(16 * MIB)
}

/// The job's command, and the text of the shell scripts that it names.
fn launcher_text(job: &Job) -> String {
    let mut text = job.argv.join(" ");
    for word in &job.argv {
        if let Some(bytes) = job.files.get(word.trim_start_matches("./"))
            && (bytes.starts_with(b"#!") || extension(word) == "sh")
        {
            text += &decode(bytes);
        }
    }
    text
}

fn has_classes(job: &Job) -> bool {
    job.files.paths().any(|path| matches!(extension(path).as_str(), "class" | "jar" | "java"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use model::Tree;

    fn with_limits(command: &str) -> String {
        let limits = Limits { memory: 512 * MIB, stack: 8 * MIB, ..Limits::CASE };
        let mut job = Job::new(&Tree::default(), command.split(' '), limits);
        pass_limits(&mut job);
        job.argv.join(" ")
    }

    #[test]
    fn java_is_told_only_the_limits_that_its_command_does_not_set() {
        assert_eq!(with_limits("java Sum"), "java -Xmx448m -XX:NewRatio=8 -Xss8m Sum");
        assert_eq!(with_limits("java -Xmx1g Sum"), "java -Xss8m -Xmx1g Sum");
        assert_eq!(with_limits("java -Xms1g -Xss1m Sum"), "java -Xms1g -Xss1m Sum");
        assert_eq!(with_limits("./sum java"), "./sum java");
    }
}
