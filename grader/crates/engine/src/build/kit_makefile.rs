//! Recognises the Makefile that a kit gave the student, whose failure says nothing about them.
//!
//! It leaves the build to make's own rules, which know only one C or C++ file with the program's
//! name. Students change its flags and add targets, so it is recognised by what `make` would do.

use model::KIT;
use model::text::decode;

/// The first line of the Makefile that a kit writes.
const FIRST_LINE: &str = "VPATH = src";
/// The start of the `test` target that a kit adds to any Makefile.
const TEST_TARGET: &str = "# Builds and tests the work in this folder";

/// One rule of a Makefile.
struct Rule<'t> {
    targets: Vec<&'t str>,
    prerequisites: &'t str,
    has_recipe: bool,
}

/// Whether it is from a kit, and nobody has since given it a rule that builds `program`.
pub fn is_kits(makefile: &[u8], program: &str) -> bool {
    let text = decode(makefile);
    let is_from_kit = text.contains(KIT) || text.starts_with(FIRST_LINE);
    if !is_from_kit || text.lines().any(|line| line.starts_with("include ")) {
        return false;
    }
    let rules = rules(&text);
    let could_build = |target: &&str| *target == program || target.contains(['$', '%']);
    let Some((goal, rest)) = rules.split_first() else { return true };
    let is_kits_goal = match goal.targets[..] {
        ["all"] => goal.prerequisites == program && !goal.has_recipe,
        ["test"] => text.contains(TEST_TARGET),
        _ => false,
    };
    is_kits_goal && !rest.iter().flat_map(|rule| &rule.targets).any(could_build)
}

/// The Makefile without the `test` target that a kit added at its end.
pub fn without_test_target(makefile: &[u8]) -> &[u8] {
    let start = memchr::memmem::find(makefile, TEST_TARGET.as_bytes());
    &makefile[..start.unwrap_or(makefile.len())]
}

/// The rules in order, so the first is the one that plain `make` runs.
fn rules(text: &str) -> Vec<Rule<'_>> {
    let mut rules: Vec<Rule> = Vec::new();
    for line in text.lines() {
        if line.starts_with('\t') {
            if let Some(rule) = rules.last_mut() {
                rule.has_recipe = true;
            }
            continue;
        }
        let code = line.split('#').next().unwrap_or_default();
        if let Some((targets, prerequisites)) = code.split_once(':')
            && !code.contains('=')
            && targets != ".PHONY"
        {
            let targets = targets.split_whitespace().collect();
            rules.push(Rule { targets, prerequisites: prerequisites.trim(), has_recipe: false });
        }
    }
    rules
}

#[cfg(test)]
mod tests {
    use super::*;

    const RULES: &str =
        "VPATH = src\nCFLAGS = -g\nCXXFLAGS = -g\nLDLIBS = -lm\n\n.PHONY: all\nall: sum\n";
    const TEST: &str = include_str!("../../templates/kit/test.mk");

    #[test]
    fn it_is_the_kits_until_it_has_a_rule_for_the_program() {
        let kit = format!("{RULES}{TEST}");
        for same in [
            kit.clone(),
            TEST.to_owned(),
            RULES.to_owned(),
            kit.replace('\n', "\r\n"),
            kit.replace("-lm", "-lm -lpthread"),
            format!("{kit}run:\n\tpython3 sum.py\n"),
        ] {
            assert!(is_kits(same.as_bytes(), "sum"), "{same}");
        }
        for own in [
            "all: sum\n".to_owned(),
            format!("{kit}sum: sum.o list.o\n"),
            format!("{kit}%: %.py\n\tcp $< $@\n"),
            format!("build:\n\tjavac Sum.java\n{kit}"),
            kit.replace("all: sum\n", "all: sum\n\tstrip sum\n"),
        ] {
            assert!(!is_kits(own.as_bytes(), "sum"), "{own}");
        }
        assert_eq!(without_test_target(kit.as_bytes()).trim_ascii(), RULES.trim().as_bytes());
    }
}
