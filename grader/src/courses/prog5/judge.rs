//! A right line has the least length, the steps of some shortest path, and a count that a
//! correct search could report.

use pathgrade_bins::prog5::{Algorithm, Answer, Query};

use super::Searches;
use super::survey::Survey;
use crate::courses::numbers::Numbers;
use crate::model::Outcome;
use crate::text::count;

/// What one line of an output says.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Claim {
    pub explored: i128,
    pub length: i128,
    /// Left, right, up, down.
    pub steps: [i128; 4],
}

impl Claim {
    pub fn read_all(output: &[u8]) -> Option<Vec<Claim>> {
        Claim::all(&Numbers::read(output).ok()?)
    }

    fn all(numbers: &Numbers) -> Option<Vec<Claim>> {
        let (lines, []) = numbers.values.as_chunks::<6>() else { return None };
        let claim = |&[explored, length, ref steps @ ..]: &[i128; 6]| Claim {
            explored,
            length,
            steps: *steps,
        };
        Some(lines.iter().map(claim).collect())
    }

    pub fn of(answer: &Answer) -> Claim {
        let steps = answer.steps.map(|s| [s.left, s.right, s.up, s.down].map(|n| n as i128));
        let length = steps.map_or(-1, |steps| steps.iter().sum());
        Claim { explored: answer.explored as i128, length, steps: steps.unwrap_or_default() }
    }

    /// What is wrong with its length and steps, given a line that is known to be right.
    pub fn path_fault(&self, searches: &Searches, query: Query, right: &Claim) -> Option<String> {
        let (length, least) = (self.length, right.length);
        if (length, self.steps) == (least, right.steps) {
            return None;
        }
        if least < 0 {
            return Some("there is no path, so the count should be followed by -1 0 0 0 0".into());
        }
        if length != least {
            return Some(format!("path_length is {length}, but the shortest path has {least}"));
        }
        let say = |[left, right, up, down]: [i128; 4]| {
            format!("{left} left, {right} right, {up} up and {down} down")
        };
        let net = |[left, right, up, down]: [i128; 4]| (right - left, down - up);
        let is_in_range = self.steps.iter().all(|steps| (0..=length).contains(steps));
        let fault = if !is_in_range || self.steps.iter().sum::<i128>() != length {
            "do not add up to the length"
        } else if net(self.steps) != net(right.steps) {
            "do not lead from the start to the target"
        } else if !Survey::new(&searches.maze, query).allows_lefts(self.steps[0] as usize) {
            "are not the steps of any shortest path"
        } else {
            return None;
        };
        Some(format!("{} {fault}; one shortest path goes {}", say(self.steps), say(right.steps)))
    }

    pub fn count_fault(&self, searches: &Searches, query: Query, golden: i128) -> Option<String> {
        let explored = self.explored;
        // The course's own tester passes a count within 20% of the golden one.
        if explored.abs_diff(golden) <= golden.unsigned_abs() / 5 {
            return None;
        }
        let allowed = Survey::new(&searches.maze, query).explored(searches.algorithm);
        if usize::try_from(explored).is_ok_and(|explored| allowed.contains(&explored)) {
            return None;
        }
        let name = if searches.algorithm == Algorithm::Bfs { "BFS" } else { "A*" };
        let (least, most) = allowed.into_inner();
        Some(format!(
            "the path is right, but number_explored is {explored}, \
             and a correct {name} explores {least} to {most}"
        ))
    }
}

pub fn judge(searches: &Searches, output: &[u8], golden: Option<&[u8]>) -> Outcome {
    let queries = searches.maze.queries();
    if queries.is_empty() && output.trim_ascii().is_empty() {
        return Outcome::passed();
    }
    let numbers = match Numbers::read(output) {
        Ok(numbers) => numbers,
        Err(fault) => return Outcome::wrong(fault),
    };
    let Some(claims) = Claim::all(&numbers).filter(|claims| claims.len() == queries.len()) else {
        return Outcome::wrong(numbers.odd_line(|_| (6, "six numbers")).unwrap_or_else(|| {
            let (printed, asked) = (numbers.values.len() / 6, queries.len());
            format!("{} printed for {} to find", count(printed, "line"), count(asked, "path"))
        }));
    };
    let ours: Vec<_> = searches.answers().iter().map(Claim::of).collect();
    let golden = golden.and_then(Claim::read_all).filter(|golden| golden.len() == queries.len());
    let golden = golden.as_ref().unwrap_or(&ours);
    let first = |fault: &dyn Fn(usize, Query) -> Option<String>| {
        queries.iter().enumerate().find_map(|(index, &query)| {
            let Query { start, end } = query;
            Some(format!("query {} (node {start} to {end}): {}", index + 1, fault(index, query)?))
        })
    };
    if let Some(fault) = first(&|i, query| claims[i].path_fault(searches, query, &ours[i])) {
        return Outcome::wrong(fault);
    }
    if let Some(fault) =
        first(&|i, query| claims[i].count_fault(searches, query, golden[i].explored))
    {
        // The count is the only evidence that A* was used, so there it decides everything.
        let credit = if searches.algorithm == Algorithm::Bfs { 0.5 } else { 0.0 };
        return Outcome::wrong(fault).with_credit(credit);
    }
    Outcome::passed().noting(if claims.iter().zip(golden).any(|(a, b)| a.steps != b.steps) {
        "another path of equal length"
    } else if claims != *golden {
        "another count that a correct search can report"
    } else {
        ""
    })
}
