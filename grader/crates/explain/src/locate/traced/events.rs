//! Reads the events that a traced program writes among its output.
//!
//! An event is the byte 0x1e, a letter, a site's number and the byte 0x1f:
//!
//! | Letter | Meaning |
//! |---|---|
//! | `r` | The site is reached for the first time. |
//! | `p` | The site starts to print. With the number 0, the last one that started has ended. |
//! | `w` | The steps are used up. From here, every site counts as new. |
//! | `x` | As many steps again are used up. |

use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::locate::sources::SiteId;
use model::text::decode;

static EVENT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u)\x1e([rpwx])(\d{1,9})\x1f").expect("the pattern is valid"));

/// Some of a program's stdout.
pub struct Piece {
    /// The statement that printed it, if that is known.
    pub site: Option<SiteId>,
    pub text: String,
}

/// What a traced program's stdout holds. The fields are those of [`super::Trace`].
#[derive(Default)]
pub struct Events {
    pub reached: Vec<SiteId>,
    pub reached_late: Option<Vec<SiteId>>,
    pub pieces: Vec<Piece>,
    /// The stdout without the events.
    pub output: Vec<u8>,
}

/// Separates the events from the output.
pub fn read(stdout: &[u8]) -> Events {
    let mut events = Events::default();
    let mut printing = Vec::new();
    let mut late = None;
    let mut position = 0;
    for event in EVENT.captures_iter(stdout) {
        let whole = event.get(0).expect("a match has a whole");
        events.add_output(printing.last().copied(), &stdout[position..whole.start()]);
        position = whole.end();
        let site: SiteId = decode(&event[2]).parse().unwrap_or_default();
        match event[1][0] {
            b'r' => late.as_mut().unwrap_or(&mut events.reached).push(site),
            b'p' if site == 0 => drop(printing.pop()),
            b'p' => printing.push(site),
            b'w' => late = Some(Vec::new()),
            _ => events.reached_late = late.take(),
        }
    }
    events.add_output(printing.last().copied(), &stdout[position..]);
    events
}

impl Events {
    fn add_output(&mut self, site: Option<SiteId>, bytes: &[u8]) {
        if !bytes.is_empty() {
            self.output.extend_from_slice(bytes);
            self.pieces.push(Piece { site, text: decode(bytes) });
        }
    }
}
