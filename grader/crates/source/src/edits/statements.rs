//! Edits of whole statements: a missing or misplaced `else`, brace, indent, reset or `return`.

use super::donors::{HOLE, is_number};
use super::layout::{is_block, statements_in, unindented};
use super::{EditKind, Editor, Place};
use crate::syntax::node::Source;
use model::Language;
use model::text::has_word;

const LOOPS: [&str; 5] = [
    "for_statement",
    "while_statement",
    "do_statement",
    "for_range_loop",
    "enhanced_for_statement",
];

impl Editor<'_> {
    pub(super) fn statement(&mut self, node: Source) {
        match node.kind() {
            "if_statement" => self.choice(node),
            "function_definition" | "method_declaration" => self.function(node),
            "case_statement" | "switch_block_statement_group" => {
                if let Some(&last) = node.children().last().filter(|it| it.text().ends_with(';')) {
                    self.insert_after(last, "break;", EditKind::Layout);
                }
            }
            kind if LOOPS.contains(&kind) => self.repetition(node),
            _ if is_block(node) => self.neighbours(&node.children()),
            _ => {}
        }
    }

    /// The edits that need the statements on each side of one.
    fn neighbours(&mut self, statements: &[Source]) {
        for (place, pair) in statements.windows(2).enumerate() {
            let [first, second] = [pair[0], pair[1]];
            if [first, second].iter().all(|it| it.kind() == "expression_statement") {
                self.move_beside(second, Place::Before, first);
            }
            if let Some(body) = bodies(first).pop() {
                // A stray `;` is the whole body.
                if let (";", true) = (body.text(), self.language != Language::Python) {
                    let splices = vec![(first.span(), first.text().trim_end_matches(';').into())];
                    self.add_splices(first, splices, EditKind::Layout);
                } else if let Some(&last) = statements_in(body).last()
                    // A loop that always returns would run only once.
                    && !(LOOPS.contains(&first.kind()) && second.kind() == "return_statement")
                {
                    self.move_beside(second, Place::After, last);
                }
            }
            if let Some(&start) =
                bodies(second).first().map(|it| statements_in(*it)).unwrap_or_default().first()
                && first.kind() == "expression_statement"
            {
                self.move_beside(first, Place::Before, start);
            }
            if is_open_choice(first) {
                self.missing_else(&statements[place + 1..]);
            }
        }
    }

    /// `rest` follows an `if` that has no `else`.
    fn missing_else(&mut self, rest: &[Source]) {
        let next = rest[0];
        let word = match (self.language, next.kind()) {
            (Language::Python, "if_statement") => "el",
            (Language::Python, "expression_statement") => "else: ",
            (_, "if_statement" | "expression_statement" | "compound_statement") => "else ",
            _ => return,
        };
        let joined = |it: &Source| {
            let head = it.field("condition").map_or(it.span().end, |test| test.span().end);
            (it.span().start..head, format!("{word}{}", &it.file[it.span().start..head]))
        };
        self.add_splices(next, vec![joined(&next)], EditKind::Layout);
        let open = rest.iter().take_while(|it| is_open_choice(**it)).count();
        let chain = rest.iter().take(open + 1).take_while(|it| it.kind() == "if_statement");
        self.add_splices(next, chain.map(joined).collect(), EditKind::Layout);
    }

    fn choice(&mut self, choice: Source) {
        self.leave_bodies(choice);
        for alternative in choice.fields("alternative") {
            self.needless_else(choice, alternative);
        }
        let is_inner = choice.is_field("alternative")
            || choice.parent().is_some_and(|parent| parent.kind() == "else_clause");
        if !is_inner && is_open_choice(choice) {
            for statement in self.lent_statements(choice) {
                let joint = if self.language == Language::Python { "else:" } else { "else" };
                self.insert_after(choice, &format!("{joint} {statement}"), EditKind::Addition);
            }
        }
        let around = std::iter::successors(choice.parent(), |it| it.parent());
        let in_loop = around.into_iter().find(|it| LOOPS.contains(&it.kind()));
        for last in bodies(choice).into_iter().filter_map(|body| statements_in(body).pop()) {
            if last.kind() == "expression_statement" && in_loop.is_some() {
                self.insert_after(last, &format!("break{}", self.words().end), EditKind::Addition);
            }
        }
        // The other case is known only when the loop has ended.
        if let (Some(repetition), Some(other)) = (in_loop, choice.fields("alternative").pop())
            && let [only] = other.children().pop().map(statements_in).unwrap_or_default()[..]
            && other.kind() == "else_clause"
        {
            self.move_as(other, &unindented(only), Place::After, repetition);
        }
    }

    /// `else if` where both tests must be made.
    fn needless_else(&mut self, choice: Source, alternative: Source) {
        let before = &choice.file[choice.span().start..alternative.span().start];
        let start = match alternative.kind() {
            "if_statement" => choice.span().start + before.rfind("else").unwrap_or(before.len()),
            _ => alternative.span().start,
        };
        let inner =
            alternative.children().first().copied().filter(|it| it.kind() == "if_statement");
        let Some(test) = inner.unwrap_or(alternative).field("condition") else { return };
        let head = &choice.file[start..test.span().end];
        let word = if alternative.kind() == "elif_clause" { "el" } else { "else" };
        let head = head.strip_prefix(word).unwrap_or(head).trim_start();
        self.add_splices(test, vec![(start..test.span().end, head.to_owned())], EditKind::Layout);
    }

    /// Moves the first or the last statement of each body out of it.
    fn leave_bodies(&mut self, compound: Source) {
        for statements in bodies(compound).into_iter().map(statements_in) {
            if let [first, .., last] = statements[..] {
                self.move_beside(first, Place::Before, compound);
                self.move_beside(last, Place::After, compound);
            }
        }
    }

    fn repetition(&mut self, repetition: Source) {
        self.leave_bodies(repetition);
        let statements = repetition.field("body").map(statements_in).unwrap_or_default();
        let (Some(&first), Some(&last)) = (statements.first(), statements.last()) else { return };
        let end = self.words().end;
        for name in self.names_at(first) {
            let is_changed = repetition.descendants().into_iter().any(|it| changes(it, name));
            let is_tested =
                repetition.field("condition").is_some_and(|it| has_word(it.text(), name));
            if is_changed {
                let reset =
                    format!("{name} = {}{end}", first_value(repetition, name).unwrap_or("0"));
                self.insert_before(repetition, &reset, EditKind::Addition);
                let inner = statements.iter().filter(|it| it.kind() == "if_statement");
                for end in inner.flat_map(|it| bodies(*it)).filter_map(|it| statements_in(it).pop())
                {
                    self.insert_after(end, &reset, EditKind::Guess);
                }
                self.insert_after(last, &reset, EditKind::Guess);
            }
            if is_tested && repetition.kind() != "for_statement" {
                for step in ["+= 1", "-= 1", "/= 10"] {
                    self.insert_after(last, &format!("{name} {step}{end}"), EditKind::Addition);
                }
            }
        }
    }

    /// The answer is not printed or returned at the end.
    fn function(&mut self, function: Source) {
        let Some(mut statements) = function.field("body").map(statements_in) else { return };
        let mut additions = Vec::new();
        if self.language == Language::Python {
            self.python_function(function);
            if let Some(end) = statements.last().and_then(|last| last.descendants().pop()) {
                additions.extend(self.answers_at(end).iter().map(|it| format!("return {it}")));
            }
        }
        let Some(last) = statements.pop() else { return };
        additions.extend(self.lent_statements(last));
        for addition in additions {
            match last.kind() {
                "return_statement" => self.insert_before(last, &addition, EditKind::Addition),
                _ => self.insert_after(last, &addition, EditKind::Addition),
            }
        }
    }

    /// The donors' statements, with the variables that are known at `place`.
    fn lent_statements(&self, place: Source) -> Vec<String> {
        let is_native = |language| matches!(language, Language::C | Language::Cpp);
        let mut lent = Vec::new();
        for (language, text) in &self.donors.statements {
            if *language != self.language && !(*language == Language::C && is_native(self.language))
            {
                continue;
            }
            match text.contains(HOLE) {
                true => lent.extend(self.names_at(place).iter().map(|it| text.replace(HOLE, it))),
                false => lent.push(text.clone()),
            }
        }
        lent
    }
}

/// The bodies of a loop, or of each arm of an `if`.
fn bodies(statement: Source) -> Vec<Source> {
    if LOOPS.contains(&statement.kind()) {
        return statement.fields("body");
    }
    let mut bodies = Vec::new();
    let mut arms = Vec::from_iter((statement.kind() == "if_statement").then_some(statement));
    while let Some(arm) = arms.pop() {
        match arm.kind() {
            "if_statement" | "elif_clause" => {
                bodies.extend(arm.field("consequence"));
                arms.extend(arm.fields("alternative").into_iter().rev());
            }
            "else_clause" => arms.extend(arm.children().pop()),
            _ => bodies.push(arm),
        }
    }
    bodies
}

/// Whether it is an `if` whose last arm has a condition.
fn is_open_choice(statement: Source) -> bool {
    statement.kind() == "if_statement"
        && bodies(statement).last().is_some_and(|last| last.is_field("consequence"))
}

fn changes(node: Source, name: &str) -> bool {
    (node.kind().contains("assignment") || node.kind() == "update_expression")
        && node.children().first().is_some_and(|target| target.text() == name)
}

/// The number that `name` is last given before `place`.
fn first_value<'a>(place: Source<'a>, name: &str) -> Option<&'a str> {
    let function = crate::syntax::variables::function_around(place)?;
    let earlier =
        function.descendants().into_iter().filter(|it| it.span().end < place.span().start);
    let mut values = earlier.filter_map(|it| match it.children()[..] {
        [target, value] if target.text() == name && it.text().contains('=') => {
            let sets = it.kind().contains("assignment") || it.kind().ends_with("declarator");
            (sets && (is_number(value) || value.span().len() <= 5)).then(|| value.text())
        }
        _ => None,
    });
    values.next_back()
}
