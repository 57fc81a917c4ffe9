//! What a traced run reports among its output.
//!
//! An event is the byte 0x1e, a letter, a number and the byte 0x1f. The number is a site's.
//!
//! | Letter | Meaning |
//! |---|---|
//! | `r` | The site is reached for the first time. |
//! | `p` | The site starts to print. With the number 0, the last one that started has ended. |
//! | `t`, `f` | The condition is true, or false. Only the first few hundred are reported. |
//! | `u` | The chosen variable is read, and still has its first value. The number is the line. |
//! | `s` | The site is about to run. Only a build with variables reports this. |
//! | `v` | A variable before that step, as `name=value` in place of a number. |
//! | `w` | The steps are used up. From here, every site counts as new. |
//! | `x` | As many steps again are used up. |

use std::sync::{Arc, LazyLock};

use engine::judge::PreparedCase;
use model::text::decode;
use model::{Outcome, Wait};
use regex::bytes::Regex;

use super::sources::SiteId;

static EVENT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)\x1e([rptfuswxv])([^\x1e\x1f]{1,400})\x1f").expect("the pattern is valid")
});

/// What the program did on one input.
pub struct Trace {
    pub case: Arc<PreparedCase>,
    /// Each site that ran, in the order of their first runs.
    pub reached: Vec<SiteId>,
    /// The sites that ran after the steps were used up. `None` if it did not go on for as long again.
    pub reached_late: Option<Vec<SiteId>>,
    /// Each condition that was tested, in order, with what it gave.
    pub tests: Vec<(SiteId, bool)>,
    /// The line that first read the chosen variable unset, and how many sites had run by then.
    pub unset_read: Option<(u32, usize)>,
    pub steps: Vec<Step>,
    /// Its stdout, by the statement that printed it.
    pub pieces: Vec<Piece>,
    /// `None` if it used up its steps.
    pub outcome: Option<Outcome>,
    /// Where it read in its stdout, if the suite's judge needed to know.
    pub waits: Option<Vec<Wait>>,
}

/// One run of one site.
pub struct Step {
    pub site: SiteId,
    /// Each variable's name and value, just before it.
    pub values: Vec<(String, String)>,
    /// What a condition gave.
    pub test: Option<bool>,
}

/// Some of a program's stdout.
pub struct Piece {
    /// The statement that printed it, if that is known.
    pub site: Option<SiteId>,
    /// That statement's place in [`Trace::steps`], if it is there.
    pub step: Option<usize>,
    pub text: String,
}

impl Trace {
    /// Whether the traced program gave a right answer.
    pub fn has_passed(&self) -> bool {
        self.outcome.as_ref().is_some_and(Outcome::is_passed)
    }

    /// All of its stdout.
    pub fn output(&self) -> String {
        self.pieces.iter().map(|piece| piece.text.as_str()).collect()
    }
}

/// Separates the events from the output, which is returned with them. Nothing is judged yet.
pub fn read(case: Arc<PreparedCase>, stdout: &[u8]) -> (Trace, Vec<u8>) {
    let (mut reached, mut reached_late, mut late) = (Vec::new(), None, None);
    let (mut tests, mut unset_read, mut steps) = (Vec::new(), None, Vec::<Step>::new());
    let (mut pieces, mut output) = (Vec::new(), Vec::new());
    let mut add_output = |by: Option<&(SiteId, Option<usize>)>, bytes: &[u8]| {
        if !bytes.is_empty() {
            output.extend_from_slice(bytes);
            let (site, step) = (by.map(|it| it.0), by.and_then(|it| it.1));
            pieces.push(Piece { site, step, text: decode(bytes) });
        }
    };
    let mut printing = Vec::new();
    // The last step, until it starts to print. Steps past the runtime's limit are not reported.
    let mut open_step = None;
    let mut position = 0;
    for event in EVENT.captures_iter(stdout) {
        let whole = event.get(0).expect("a match has a whole");
        add_output(printing.last(), &stdout[position..whole.start()]);
        position = whole.end();
        let text = decode(&event[2]);
        let site: SiteId = text.parse().unwrap_or_default();
        match event[1][0] {
            b'r' => late.as_mut().unwrap_or(&mut reached).push(site),
            b'p' if site == 0 => drop(printing.pop()),
            b'p' => printing.push((site, open_step.take())),
            letter @ (b't' | b'f') => {
                tests.push((site, letter == b't'));
                if let Some(step) =
                    steps.iter_mut().rfind(|it| it.site == site && it.test.is_none())
                {
                    step.test = Some(letter == b't');
                }
            }
            b'u' => unset_read = unset_read.or(Some((site as u32, reached.len()))),
            b's' => {
                open_step = Some(steps.len());
                steps.push(Step { site, values: Vec::new(), test: None });
            }
            b'v' => {
                if let (Some(step), Some((name, value))) = (steps.last_mut(), text.split_once('='))
                {
                    step.values.push((name.to_owned(), value.to_owned()));
                }
            }
            b'w' => late = Some(Vec::new()),
            _ => reached_late = late.take(),
        }
    }
    add_output(printing.last(), &stdout[position..]);
    let (outcome, waits) = (None, None);
    (
        Trace { case, reached, reached_late, tests, unset_read, steps, pieces, outcome, waits },
        output,
    )
}
