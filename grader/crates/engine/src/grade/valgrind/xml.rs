//! Reads valgrind's XML reports.

use roxmltree::{Document, Node};

use model::text::{clip, decode, is_shallow_xml, one_line};
use model::{Failure, FailureKind, SourceSpan, Tree, file_name};

/// `%p` is the process id. Processes that shared one file would mix their elements.
pub const FILE_PATTERN: &str = "valgrind.%p.xml";

/// The text of each process's report, in the order of their ids.
pub struct Reports(Vec<String>);

impl Reports {
    /// The reports in the working folder after a run.
    pub fn read(files: &Tree) -> Reports {
        let mut reports: Vec<_> = files.files().filter(|(path, _)| is_report(path)).collect();
        reports.sort_by_key(|(path, _)| process_id(path));
        Reports(reports.into_iter().map(|(_, bytes)| decode(bytes)).collect())
    }

    /// Whether valgrind ran a process to its end. One that calls `exec` leaves its report open.
    pub fn is_complete(&self) -> bool {
        self.0.iter().any(|report| report.contains("</valgrindoutput>"))
    }

    pub fn has_errors(&self) -> bool {
        self.0.iter().any(|report| error_element(report).is_some())
    }

    /// The place of the first error, if that error is the use of a value that was never set.
    pub fn uninitialised_use(&self, sources: &Tree) -> Option<SourceSpan> {
        let element = self.0.iter().find_map(|report| error_element(report))?;
        if !element.contains("<kind>Uninit") {
            return None;
        }
        describe(element, Some(sources))?.findings.swap_remove(0).at
    }

    /// The first error, at the first place in its stack that is in the student's `sources`.
    pub fn first_error(&self, sources: Option<&Tree>) -> Failure {
        let element = self.0.iter().find_map(|report| error_element(report));
        let failure = element.and_then(|element| describe(element, sources));
        failure.unwrap_or(Failure::new(FailureKind::MemoryError, "valgrind reports an error"))
    }
}

/// Removes reports that came with a submission, so that they are not read as this run's.
pub fn remove_reports(files: &mut Tree) {
    let paths: Vec<_> = files.paths().filter(|path| is_report(path)).map(String::from).collect();
    for path in paths {
        files.remove(&path);
    }
}

fn is_report(path: &str) -> bool {
    process_id(path).is_some()
}

fn process_id(path: &str) -> Option<u32> {
    path.strip_prefix("valgrind.")?.strip_suffix(".xml")?.parse().ok()
}

/// The first `<error>`. It is parsed alone, because a report that was left open is not valid XML.
fn error_element(report: &str) -> Option<&str> {
    const END: &str = "</error>";
    let rest = &report[report.find("<error>")?..];
    Some(&rest[..rest.find(END)? + END.len()])
}

fn describe(element: &str, sources: Option<&Tree>) -> Option<Failure> {
    if !is_shallow_xml(element) {
        return None;
    }
    let document = Document::parse(element).ok()?;
    let error = document.root_element();
    let headline = match child(error, "xwhat") {
        Some(details) => text_of(details, "text")?,
        None => text_of(error, "what")?,
    };
    let what = lower_first(headline.split(" in loss record").next()?);
    let is_leak = text_of(error, "kind")?.starts_with("Leak_");
    let frames = child(error, "stack")?.children();
    let place = frames.filter_map(place).find(|at| is_own(&at.file, sources));
    let message = match &place {
        Some(at) if is_leak => format!("leak: {what}, allocated at {}:{}", at.file, at.line),
        Some(at) => format!("{what} at {}:{}", at.file, at.line),
        None if is_leak => format!("leak: {what}"),
        None => what,
    };
    Some(Failure::new(FailureKind::MemoryError, one_line(&clip(&message, 300))).at(place))
}

fn child<'a>(parent: Node<'a, 'a>, name: &str) -> Option<Node<'a, 'a>> {
    parent.children().find(|node| node.has_tag_name(name))
}

fn text_of<'a>(parent: Node<'a, 'a>, name: &str) -> Option<&'a str> {
    child(parent, name)?.text()
}

fn place(frame: Node) -> Option<SourceSpan> {
    let file = file_name(text_of(frame, "file")?).to_owned();
    Some(SourceSpan { file, line: text_of(frame, "line")?.parse().ok()? })
}

/// Whether a tool's frame in the file `name` is in the submission.
pub fn is_own(name: &str, sources: Option<&Tree>) -> bool {
    match sources {
        Some(files) => files.paths().any(|path| file_name(path) == name),
        None => !name.starts_with("vg_") && name.contains(".c"),
    }
}

fn lower_first(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_lowercase).chain(letters).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_is_placed_at_the_students_own_line() {
        let report = "<valgrindoutput><error><kind>Leak_DefinitelyLost</kind><xwhat><text>\
            8 bytes in 1 blocks are definitely lost in loss record 1 of 1</text></xwhat><stack>\
            <frame><file>vg_replace_malloc.c</file><line>381</line></frame>\
            <frame><file>sum.c</file><line>4</line></frame></stack></error>";
        let reports = Reports(vec![report.to_owned()]);
        let failure = reports.first_error(Some(&Tree::from_iter([("src/sum.c", "")])));
        assert_eq!(
            failure.message(),
            "leak: 8 bytes in 1 blocks are definitely lost, allocated at sum.c:4"
        );
        assert_eq!(failure.findings[0].at, Some(SourceSpan { file: "sum.c".into(), line: 4 }));
    }

    #[test]
    fn a_deeply_nested_report_is_an_error_without_details() {
        let reports = Reports(vec![format!("<error>{}</error>", "<a>".repeat(100_000))]);
        assert_eq!(reports.first_error(None).message(), "valgrind reports an error");
    }
}
