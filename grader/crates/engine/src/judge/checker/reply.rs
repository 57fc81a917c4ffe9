//! Reads a checker's answer, in each convention.

use model::text::{clip, decode, one_line};
use model::{Checking, Convention, Failure, FailureKind, Outcome, Pending, Tree};

/// The files in which a Kattis validator may reply.
pub const KATTIS_FILES: [&str; 4] =
    ["teammessage.txt", "judgemessage.txt", "score_multiplier.txt", "score.txt"];

const KATTIS_ACCEPTED: i32 = 42;
const KATTIS_WRONG: i32 = 43;

/// A score this near to the full one is the full one, printed with only six digits.
const ROUNDING: f64 = 1e-5;

const TESTLIB_ACCEPTED: i32 = 0;
const TESTLIB_WRONG: [i32; 4] = [1, 2, 4, 8];
const TESTLIB_POINTS: i32 = 7;
/// `_pc(N)` exits with N plus one of these, depending on how testlib was compiled.
const TESTLIB_PARTIAL_BASES: [i32; 2] = [0, 50];
const TESTLIB_PARTIAL: &str = "partially correct (";
/// How testlib's line with the verdict can start.
const TESTLIB_VERDICTS: [&str; 6] =
    ["ok ", "wrong ", "unexpected eof ", "FAIL ", "points ", TESTLIB_PARTIAL];

/// What a checker said of one output.
#[derive(Clone)]
pub struct Reply {
    pub score: Score,
    message: String,
    staff_message: String,
}

/// What a checker gave an output.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Score {
    Rejected,
    /// A share of the case, from 0 to 1.
    Share(f64),
    /// A number on the checker's own scale.
    Points(f64),
}

impl Reply {
    fn new(score: Score, message: &str) -> Reply {
        Reply { score, message: sentence(message), staff_message: String::new() }
    }

    /// The reply with its score as a share, if the case says what a full score is.
    pub fn scaled(
        self,
        role: &str,
        convention: Convention,
        checking: &Checking,
    ) -> Result<Reply, Pending> {
        let score = match (self.score, checking.full_score) {
            (Score::Points(points), Some(full)) if points / full > 1.0 + ROUNDING => {
                return Err(Pending::fault(format!(
                    "the suite's {role} gave a score of {points}, and the `full_score` is {full}"
                )));
            }
            (Score::Points(points), Some(full)) => {
                Score::Share(if points / full < 1.0 - ROUNDING { points / full } else { 1.0 })
            }
            // In a package, a sample or a case of a pass-fail group has no score.
            (Score::Points(_) | Score::Share(_), None)
                if matches!(convention, Convention::KattisPackage) =>
            {
                Score::Share(1.0)
            }
            (score, _) => score,
        };
        Ok(Reply { score, ..self })
    }

    /// The outcome, given the `share` of the case that the score is worth.
    pub fn outcome(&self, share: f64) -> Outcome {
        if share == 1.0 {
            return Outcome::passed().noting(&self.message);
        }
        let mut failure = Failure::new(FailureKind::WrongAnswer, &self.message);
        failure.credit = share;
        failure.staff_message.clone_from(&self.staff_message);
        if self.score != Score::Rejected {
            failure = failure.noting(&format!("it earns {share} of the case"));
        }
        failure.into()
    }
}

/// A Kattis output validator's reply. `None` if it is not valid.
pub fn kattis(role: &str, status: i32, feedback: &Tree) -> Option<Reply> {
    let message = text_of(feedback, "teammessage.txt");
    let reply = match status {
        KATTIS_ACCEPTED => Reply::new(kattis_score(feedback)?, &message.unwrap_or_default()),
        KATTIS_WRONG => {
            Reply::new(Score::Rejected, &message.unwrap_or(format!("the {role} rejected it")))
        }
        _ => return None,
    };
    let staff_message = sentence(&text_of(feedback, "judgemessage.txt").unwrap_or_default());
    Some(Reply { staff_message, ..reply })
}

fn kattis_score(feedback: &Tree) -> Option<Score> {
    if let Some(text) = text_of(feedback, "score_multiplier.txt") {
        return share(text.trim().parse().ok()?);
    }
    let Some(text) = text_of(feedback, "score.txt") else { return Some(Score::Share(1.0)) };
    let points: f64 = text.trim().parse().ok()?;
    if points.is_finite() && points >= 0.0 { Some(Score::Points(points)) } else { None }
}

fn text_of(feedback: &Tree, name: &str) -> Option<String> {
    feedback.get(name).map(|bytes| decode(bytes))
}

/// A testlib checker's reply about `output`. `None` if it is not valid.
pub fn testlib(status: i32, stderr: &str, output: &[u8]) -> Option<Reply> {
    let is_wrong = TESTLIB_WRONG.contains(&status);
    if let Some(percent) = testlib_percent(status, stderr) {
        // The checker may have rejected the output, and be quoting it.
        let may_be_forged = is_wrong && decode(output).contains("partially");
        if !may_be_forged {
            return Some(Reply::new(share(f64::from(percent) / 100.0)?, stderr));
        }
    }
    match status {
        TESTLIB_ACCEPTED => Some(Reply::new(Score::Share(1.0), "")),
        TESTLIB_POINTS => {
            let number = stderr.trim_start_matches("points").split_whitespace().next()?;
            Some(Reply::new(share(number.parse().ok()?)?, stderr))
        }
        _ if is_wrong => {
            Some(Reply::new(Score::Rejected, stderr.trim_start_matches("wrong answer")))
        }
        _ => None,
    }
}

/// The N of `_pc(N)`. Other verdicts have the same statuses, so the text must agree with the status.
fn testlib_percent(status: i32, stderr: &str) -> Option<u8> {
    let verdict = stderr.lines().find(|line| is_testlib_verdict(line))?;
    let (number, _) = verdict.strip_prefix(TESTLIB_PARTIAL)?.split_once(')')?;
    let percent: u8 = number.parse().ok()?;
    let base = status - i32::from(percent);
    if TESTLIB_PARTIAL_BASES.contains(&base) { Some(percent) } else { None }
}

fn is_testlib_verdict(line: &str) -> bool {
    TESTLIB_VERDICTS.iter().any(|start| line.starts_with(start))
}

/// `None` unless `number` is from 0 to 1.
fn share(number: f64) -> Option<Score> {
    if (0.0..=1.0).contains(&number) { Some(Score::Share(number)) } else { None }
}

/// A checker's text, as one line of bounded length.
pub fn sentence(text: &str) -> String {
    one_line(&clip(text.trim(), 300))
}
