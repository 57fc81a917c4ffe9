//! Puts the report of AddressSanitizer or UBSan into a plain sentence.

use std::collections::BTreeMap;

use model::text::{clip, decode, one_line, pattern};
use model::{Execution, SourceSpan};

/// Leaks and a `delete` without `[]` do no harm to the answer, and would hide what does.
const OPTIONS: &str = "detect_leaks=0 alloc_dealloc_mismatch=0 new_delete_type_mismatch=0 \
    handle_abort=1 handle_sigill=1 print_stacktrace=1 print_legend=0 color=never allow_addr2line=1 \
    stack_trace_format='frame %s:%l'";
const ADDRESS_ERROR: &str = "ERROR: AddressSanitizer: ";
const UNDEFINED_BEHAVIOUR: &str = ": runtime error: ";

/// Each sign in a report, with what the line does. The first sign that is found counts.
/// `{uses}` stands for "reads" or "writes", and `{array}` for the array.
const MEANINGS: [(&str, &str); 25] = [
    ("stack-overflow", "fills the stack, as a recursion that never ends does"),
    ("heap-buffer-overflow", "{uses} outside a block of memory from malloc or new"),
    ("-buffer-overflow", "{uses} outside {array}"),
    ("-buffer-underflow", "{uses} before the start of {array}"),
    ("heap-use-after-free", "{uses} memory that was already freed"),
    ("stack-use-after-", "{uses} a local variable that no longer exists"),
    ("double-free", "frees memory that was already freed"),
    ("which was not malloc()-ed", "frees something that malloc or new did not give"),
    ("requested allocation size", "asks for an impossible amount of memory"),
    ("out of bounds for type", "uses an index that is outside its array"),
    ("variable length array bound", "makes an array whose size is not positive"),
    ("null pointer", "uses a null pointer"),
    ("signed integer overflow", "computes a number that is too large for its type"),
    ("division by zero", "divides by zero"),
    ("without returning a value", "starts a function that ends without returning its value"),
    ("which is not a valid value for type", "reads a value that was never set, or was overwritten"),
    ("this->size()' failed", "uses an index that is outside a vector or a string"),
    ("size()' failed", "uses an index that is outside a string"),
    ("empty()' failed", "takes an element from an empty container"),
    ("'std::out_of_range'", "asks for an index, a key or a number that is out of range"),
    ("terminate called", "throws an exception that nothing catches"),
    // The C++ library quotes its own checks in this way, and `assert` does not.
    ("Assertion '", "uses a container or an iterator in a way that is not allowed"),
    ("Assertion", "fails an assertion"),
    ("address points to the zero page", "{uses} through a null pointer"),
    ("SEGV", "{uses} at an address that the program does not own"),
];

/// The environment for a sanitized program.
pub fn options() -> BTreeMap<String, String> {
    ["ASAN_OPTIONS", "UBSAN_OPTIONS"].map(|name| (name.to_owned(), OPTIONS.to_owned())).into()
}

/// What a sanitizer said about a run.
pub struct Report {
    /// What the faulty line does, as in "uses a null pointer".
    pub meaning: String,
    /// The calls that led there, the innermost first.
    pub frames: Vec<SourceSpan>,
}

impl Report {
    /// `None` if no sanitizer stopped the run.
    pub fn of(execution: &Execution) -> Option<Report> {
        let stderr = decode(&execution.stderr);
        let start = stderr.find(ADDRESS_ERROR).or(stderr.find(UNDEFINED_BEHAVIOUR))?;
        let frames = stderr[start..].lines().filter_map(frame).collect();
        Some(Report { meaning: meaning(&stderr, start), frames })
    }
}

fn frame(line: &str) -> Option<SourceSpan> {
    let (path, number) = line.strip_prefix("frame ")?.rsplit_once(':')?;
    // The runtime's own sources are in GCC's folder.
    if path.contains("/libsanitizer/") || path.contains("/libstdc++") {
        return None;
    }
    Some(SourceSpan { file: path.to_owned(), line: number.parse().ok()? })
}

/// What the line does, from the report that starts at `start`.
fn meaning(stderr: &str, start: usize) -> String {
    let headline = stderr[start..].lines().next().unwrap_or_default();
    // The library says why it aborts just before the report.
    let is_abort = headline.contains("ABRT");
    let before = stderr[..start].lines().rev().take(if is_abort { 6 } else { 0 });
    let report = before.chain(stderr[start..].lines().take(4)).collect::<Vec<_>>().join("\n");
    let Some((_, meaning)) = MEANINGS.iter().find(|(sign, _)| report.contains(sign)) else {
        return match headline.strip_prefix(UNDEFINED_BEHAVIOUR) {
            Some(error) => format!("has undefined behaviour ({})", without_addresses(error)),
            None if is_abort => "stops the program".to_owned(),
            None => "uses memory in a way that is not allowed".to_owned(),
        };
    };
    let uses = if report.contains("WRITE") { "writes" } else { "reads" };
    let named =
        pattern(r"'(\w+)'[^\n]* <== Memory access|global variable '(\w+)'").captures(stderr);
    let array = match named.and_then(|found| found.get(1).or(found.get(2))) {
        Some(name) => format!("`{}`", name.as_str()),
        None => "an array".to_owned(),
    };
    meaning.replace("{uses}", uses).replace("{array}", &array)
}

fn without_addresses(error: &str) -> String {
    one_line(&clip(&pattern(r" 0x[0-9a-f]+").replace_all(error, ""), 120))
}
