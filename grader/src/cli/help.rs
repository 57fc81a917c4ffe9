//! `grader --help`, with the commands grouped by who uses them.

use clap::Command;

/// The end of the help.
pub const EXAMPLES: &str = "\
Examples:
  grader test dijkstras                        grade the work in this folder
  grader batch dijkstras class/ --out grades   grade a whole class
  grader export canvas grades > upload.csv     hand its grades back
  grader init custom my-suite                  start a suite of your own

Exit status: 0 all is well, 1 the work under test is wrong, 2 the command could not do its job.";

const GROUPS: [(&str, &[&str]); 4] = [
    ("For students", &["test", "hunt", "run", "check", "show", "generate", "bench"]),
    ("For TAs", &["batch", "mark", "similar", "export", "canvas", "replay", "merge"]),
    ("For instructors", &["init", "bless", "audit", "bundle", "schema"]),
    ("For anyone", &["list", "doctor", "completions", "man"]),
];

/// clap lists all subcommands under one heading, so the list is written into its template.
pub fn grouped(grader: Command) -> Command {
    let heading = *grader.get_styles().get_header();
    let mut template = "{about}\n\n{usage-heading} {usage}\n".to_owned();
    for (users, names) in GROUPS {
        template += &format!("\n{heading}{users}:{heading:#}\n");
        for command in names.iter().filter_map(|name| grader.find_subcommand(name)) {
            let about = command.get_about().unwrap_or_default();
            template += &format!("  {:<12} {about}\n", command.get_name());
        }
    }
    template += &format!("\n{heading}Options:{heading:#}\n{{options}}{{after-help}}");
    grader.help_template(template)
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn every_command_is_listed_once() {
        let grader = super::super::Cli::command();
        let help = grouped(grader.clone()).render_help().to_string();
        for command in grader.get_subcommands().filter(|command| !command.is_hide_set()) {
            let line = format!("\n  {} ", command.get_name());
            assert_eq!(help.matches(&line).count(), 1, "{line} in {help}");
        }
    }
}
