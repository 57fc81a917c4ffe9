//! Splits a doctest into cases, and finds the earlier examples that each one needs.

use std::collections::{BTreeSet, HashMap};

use super::Example;
use model::text::has_word;
use source::call::NameUses;

/// One case.
pub struct Block {
    /// The source of its first example that has an answer.
    pub title: String,
    pub input: String,
    pub golden: String,
    /// How many examples the doctest has, up to this block's last.
    pub end: usize,
}

/// For each example, the earlier ones that it cannot do without.
///
/// Any use of a variable may change it, and two variables that meet in an example may share their
/// value from then on. So those have one *history*. An import or a `def` has none. A call with no
/// variable and no answer is there for what it does to a global, so all later examples need it.
fn needs(examples: &[Example], printing: &BTreeSet<String>) -> Vec<BTreeSet<usize>> {
    let mut needs: Vec<BTreeSet<usize>> = Vec::new();
    // For each variable, the last example in its history.
    let mut variables: HashMap<String, usize> = HashMap::new();
    let mut definitions: Vec<(String, usize)> = Vec::new();
    let all: Vec<_> = examples.iter().map(|example| NameUses::of(&example.source)).collect();
    for (place, uses) in all.iter().enumerate() {
        let defining = |used: &BTreeSet<String>| {
            let found = definitions.iter().filter(|(name, _)| name == "*" || used.contains(name));
            BTreeSet::from_iter(found.map(|(_, at)| *at))
        };
        let mut own = defining(&uses.used);
        // A function that the doctest defines reads its variables when it is called.
        let used = own.iter().flat_map(|&at| &all[at].used).chain(&uses.used);
        let histories = BTreeSet::from_iter(used.filter_map(|name| variables.get(name).copied()));
        own.extend(&histories);
        own.extend(Vec::from_iter(own.iter().flat_map(|&at| needs[at].iter().copied())));
        needs.push(own);
        variables
            .values_mut()
            .filter(|last| histories.contains(last))
            .for_each(|last| *last = place);
        variables.extend(uses.assigned.iter().map(|name| (name.clone(), place)));
        let example = &examples[place];
        let only_acts = example.want.is_empty() && !example.wants_silence(printing);
        if only_acts && histories.is_empty() && example.called().is_some() {
            definitions.push(("*".to_owned(), place));
        }
        definitions.extend(uses.defined.iter().map(|name| (name.clone(), place)));
    }
    needs
}

/// The cases. A block that expects nothing is only the set-up of those that need it.
pub fn blocks(examples: &[Example], printing: &BTreeSet<String>) -> Vec<Block> {
    let needs = needs(examples, printing);
    // Where such a function shows nothing, None is its answer.
    let answered = examples.iter().filter(|it| it.wants_output());
    let answering = &BTreeSet::from_iter(answered.filter_map(Example::called)) | printing;
    let mut blocks = Vec::new();
    let mut start = 0;
    for own in examples.chunk_by(|_, next| !next.starts_block) {
        let end = start + own.len();
        let checks = |it: &&Example| {
            !it.want.is_empty() || has_word(&it.source, "assert") || it.wants_silence(&answering)
        };
        let is_needed = needs[end..].iter().any(|needed| needed.range(start..end).next().is_some());
        let only_defines = own.iter().all(|it| !NameUses::of(&it.source).defined.is_empty());
        if let Some(first) =
            own.iter().find(checks).or(own.first().filter(|_| !is_needed && !only_defines))
        {
            let mut run = BTreeSet::from_iter(needs[start..end].iter().flatten().copied());
            run.extend(start..end);
            blocks.push(Block {
                title: first.source.clone(),
                input: run.into_iter().map(|at| examples[at].prompted()).collect(),
                golden: own.iter().map(Example::with_answer).collect(),
                end,
            });
        }
        start = end;
    }
    blocks
}

#[cfg(test)]
mod tests {
    use super::super::{examples, sources};
    use super::*;

    #[test]
    fn a_block_runs_after_the_examples_that_its_names_come_from() {
        let text = ">>> import math\n\n>>> s = Stack()\n>>> t = s\n>>> f(1)\n2\n\n>>> t.push(math.pi)\n\n\
                    >>> s.pop()\n3\n\n>>> s = Stack()\n>>> len(s)\n0\n";
        let blocks = blocks(&examples(text).unwrap(), &BTreeSet::new());
        assert_eq!(
            Vec::from_iter(blocks.iter().map(|block| sources(&block.input).join("; "))),
            [
                "s = Stack(); t = s; f(1)",
                "import math; s = Stack(); t = s; t.push(math.pi); s.pop()",
                "s = Stack(); len(s)"
            ]
        );
    }
}
