//! The places in a source file that a run can be traced at.

use std::ops::Range;

use super::node::{Scope, Source};
use super::variables::{self, Use};
use model::Language;
use model::text::has_word;

/// A larger file is not a student's own work, or is too large to try edits in.
pub(crate) const LARGEST_FILE: usize = 200 << 10;
/// A longer statement is left alone, because each edit makes a copy of it.
const LONGEST_SITE: usize = 2000;
/// A statement that has one of these words may print.
const PRINTING_WORDS: [&str; 13] = [
    "printf", "puts", "putchar", "fprintf", "fputs", "fputc", "putc", "fwrite", "cout", "print",
    "println", "stdout", "input",
];

/// One statement or expression. Only a loop has other sites inside it.
#[derive(Clone)]
pub struct Site {
    /// Where it is, in bytes.
    pub span: Range<usize>,
    pub line: u32,
    pub role: Role,
    /// The variables that it names.
    pub uses: Vec<Use>,
}

/// What a site is to the code around it.
#[derive(Clone, Debug, PartialEq)]
pub enum Role {
    Statement,
    /// A statement that may print.
    Print,
    Condition,
    /// The first or the last clause of a `for`, whose value is not used.
    Clause,
    /// A variable's first value, or what a Python loop goes through.
    Value,
    /// The empty place after a C or C++ number that is declared without a value.
    NoValue {
        name: String,
        scope: Range<usize>,
    },
    Loop,
}

/// The sites of `source`, in the order of the text. Empty if it cannot be parsed.
pub fn sites(language: Language, source: &str) -> Vec<Site> {
    if source.len() > LARGEST_FILE {
        return Vec::new();
    }
    let Some(tree) = super::parse(language, source) else { return Vec::new() };
    let site = |(node, role): (Source, Role)| {
        let Range { start, end } = node.span();
        let (span, uses) = match role {
            Role::NoValue { .. } => (end..end, Vec::new()),
            Role::Loop => (start..end, Vec::new()),
            _ => (start..end, variables::uses_in(language, node)),
        };
        Site { span, line: node.line(), role, uses }
    };
    nodes(language, Source::root(&tree, source)).into_iter().map(site).collect()
}

/// The node of each site, in the order of the text.
pub(crate) fn nodes(language: Language, root: Source) -> Vec<(Source, Role)> {
    let mut finder = Finder { language, sites: Vec::new() };
    let mut unvisited = vec![root];
    while let Some(node) = unvisited.pop() {
        let inside = finder.visit(node);
        unvisited.extend(inside.into_iter().rev());
    }
    finder.sites.sort_by_key(|(node, _)| node.span().start);
    finder.sites
}

struct Finder<'a> {
    language: Language,
    sites: Vec<(Source<'a>, Role)>,
}

impl<'a> Finder<'a> {
    /// Adds the sites that `node` itself has, and returns the nodes to visit next.
    fn visit(&mut self, node: Source<'a>) -> Vec<Source<'a>> {
        let can_run = node.scope == Scope::Function || self.language == Language::Python;
        match node.kind() {
            // The compiler may have to work these out by itself.
            "function_definition" if is_constant_function(node) => return Vec::new(),
            "ERROR" => return Vec::new(),
            "function_definition" | "method_declaration" | "constructor_declaration" => {
                let body = node.field("body");
                return Vec::from_iter(body.map(|body| Source { scope: Scope::Function, ..body }));
            }
            _ if !can_run => return node.children(),
            "expression_statement"
            | "return_statement"
            | "break_statement"
            | "continue_statement"
            | "pass_statement" => return self.statement(node),
            "declaration" | "local_variable_declaration" => self.declaration(node),
            "if_statement" | "elif_clause" => self.condition(node),
            "for_statement"
            | "while_statement"
            | "do_statement"
            | "for_range_loop"
            | "enhanced_for_statement" => self.repetition(node),
            _ => {}
        }
        node.children()
    }

    fn statement(&mut self, node: Source<'a>) -> Vec<Source<'a>> {
        if has_inner_statements(node) {
            return node.children();
        }
        let is_docstring = node.children().first().is_some_and(|first| first.kind() == "string")
            && node.kind() == "expression_statement";
        // After `case 1 ->`, a statement may be the value of the whole switch.
        let is_value = node.parent().is_some_and(|parent| parent.kind() == "switch_rule");
        if !is_docstring && !is_value {
            let may_print = node.kind() == "expression_statement"
                && PRINTING_WORDS.iter().any(|word| has_word(node.text(), word));
            self.add(node, if may_print { Role::Print } else { Role::Statement });
        }
        Vec::new()
    }

    fn condition(&mut self, statement: Source<'a>) {
        let Some(mut condition) = statement.field("condition") else { return };
        if condition.kind() == "condition_clause" {
            let Some(value) = condition.field("value") else { return };
            condition = value;
        } else if condition.kind() == "parenthesized_expression" {
            let Some(&inner) = condition.children().first() else { return };
            condition = inner;
        }
        // Java's compiler reasons from `while (true)`, and from the names that a pattern declares.
        let is_needed_as_it_is = matches!(condition.kind(), "true" | "declaration")
            || has_word(condition.text(), "instanceof");
        if !is_needed_as_it_is {
            self.add(condition, Role::Condition);
        }
    }

    fn repetition(&mut self, node: Source<'a>) {
        // A label has to stay on its loop.
        let is_labelled = node.parent().is_some_and(|parent| parent.kind() == "labeled_statement");
        if !is_labelled && !node.node.has_error() {
            self.sites.push((node, Role::Loop));
        }
        self.condition(node);
        if self.language == Language::Python {
            return self.add_each(node.fields("right"), &Role::Value);
        }
        let mut clauses = ["initializer", "init", "update"].map(|name| node.fields(name)).concat();
        clauses.retain(|clause| {
            matches!(
                clause.kind(),
                "assignment_expression" | "update_expression" | "comma_expression"
            )
        });
        self.add_each(clauses, &Role::Clause);
    }

    fn declaration(&mut self, node: Source<'a>) {
        let head = node.text().split(['=', '(', '{']).next().unwrap_or_default();
        let has = |word| has_word(head, word);
        // In C++ it is an error to jump past a first value.
        let can_be_skipped = node.parent().is_some_and(|parent| parent.kind() == "case_statement")
            || has_word(node.file, "goto");
        // The parser ends the value of `new int*[n]` too early.
        if has("static") || has("extern") || has("constexpr") || node.node.has_error() {
            return;
        }
        for declarator in node.fields("declarator") {
            if let Some(value) = declarator.field("value") {
                let is_literal = value.descendants().iter().all(|it| it.kind() != "identifier");
                let is_constant = (has("const") || has("final")) && is_literal;
                let name = declarator.field("declarator");
                let is_reference = name.is_some_and(|name| name.kind() == "reference_declarator");
                if !is_constant && !is_reference {
                    self.first_value(value);
                }
            } else if declarator.kind() == "identifier"
                && node.field("type").is_some_and(variables::is_number_type)
                && !can_be_skipped
            {
                let end = declarator.span().end;
                let scope = end..node.parent().map_or(end, |block| block.span().end);
                let role = Role::NoValue { name: declarator.text().to_owned(), scope };
                self.sites.push((declarator, role));
            }
        }
    }

    /// A list in braces or brackets is not an expression, but its items are.
    fn first_value(&mut self, value: Source<'a>) {
        let mut unvisited = vec![value];
        while let Some(item) = unvisited.pop() {
            match item.kind() {
                "argument_list" | "initializer_list" | "array_initializer" => {
                    unvisited.extend(item.children());
                }
                "initializer_pair" | "string_literal" | "concatenated_string" | "null" => {}
                _ => self.add(item, Role::Value),
            }
        }
    }

    fn add_each(&mut self, nodes: Vec<Source<'a>>, role: &Role) {
        for node in nodes {
            self.add(node, role.clone());
        }
    }

    fn add(&mut self, node: Source<'a>, role: Role) {
        let is_whole = !node.node.has_error() && node.span().len() <= LONGEST_SITE;
        if is_whole && !has_inner_statements(node) {
            self.sites.push((node, role));
        }
    }
}

fn is_constant_function(function: Source) -> bool {
    let head = function.text().split('(').next().unwrap_or_default();
    has_word(head, "constexpr") || has_word(head, "consteval")
}

fn has_inner_statements(node: Source) -> bool {
    let kinds = ["lambda_expression", "compound_statement", "block", "class_body", "switch_block"];
    node.descendants().iter().any(|inner| kinds.contains(&inner.kind()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_loop_holds_other_sites() {
        let source = "int g = 1; int main() { int a, b = 2; vector<int> v(b, 0);
            sort(v.begin(), v.end(), [&](int x, int y) { return x < y; });
            do { if (a) continue; else cout << a; } while (b--); }";
        let all = sites(Language::Cpp, source);
        let plain: Vec<_> = all.iter().filter(|site| site.role != Role::Loop).collect();
        let texts: Vec<_> = plain.iter().map(|site| &source[site.span.clone()]).collect();
        let wanted = ["", "2", "b", "0", "return x < y;", "a", "continue;", "cout << a;", "b--"];
        assert_eq!(texts, wanted);
        assert!(matches!(&plain[0].role, Role::NoValue { name, .. } if name == "a"));
        assert_eq!(plain[7].role, Role::Print);
    }
}
