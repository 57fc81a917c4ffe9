//! The staff's pages about similar work: the list, and each group with its evidence.

use askama::Template;

use super::listing::{self, Line, Listing};
use super::{Head, Site, Tab, filters};
use crate::report::similar as words;
use crate::roster::Enrolment;
use model::text::{clip, list};
use model::{
    GroupEvidence, LeftOut, Pair, PassageLines, RareFeature, SimilarGroup, SimilarityReport,
};

/// How many of a group's members its heading names.
const MOST_IN_A_TITLE: usize = 8;
const LONGEST_FEATURE: usize = 90;

/// The pages of one report.
pub struct Pages<'a> {
    pub site: &'a Site,
    pub enrolment: &'a Enrolment,
    pub report: &'a SimilarityReport,
}

#[derive(Template)]
#[template(path = "similar_none.html")]
struct NotCompared;

/// The index of a class that has not been compared.
pub fn none(site: &Site) -> askama::Result<String> {
    site.page(head("similar work"), &NotCompared)
}

#[derive(Template)]
#[template(path = "similar.html")]
struct Index<'a> {
    pages: &'a Pages<'a>,
    left_out: &'a [LeftOut],
    /// The ids of those who have handed in code since the comparison.
    newer: &'a [String],
    /// Each step's lowest score, its number of pairs, and its bar's length in percent.
    bars: Vec<(f64, u64, u64)>,
}

#[derive(Template)]
#[template(path = "similar_group.html")]
struct GroupPage<'a> {
    pages: &'a Pages<'a>,
    group: &'a SimilarGroup,
    /// `None` if its file was deleted.
    shared: Option<&'a [RareFeature]>,
    matches: Vec<(&'a Pair, Vec<Passage<'a>>)>,
    works: &'a [MarkedWork<'a>],
}

/// One member's files, each with its path. The lines of each passage are marked.
struct MarkedWork<'a> {
    id: &'a str,
    files: Vec<(&'a str, Vec<Line>)>,
}

struct Passage<'a> {
    /// Counted through the whole page.
    number: usize,
    /// The id, the path and the lines on each side.
    sides: [(&'a str, &'a str, &'a [Line]); 2],
}

impl Pages<'_> {
    /// The list of groups.
    pub fn index(&self, left_out: &[LeftOut], newer: &[String]) -> askama::Result<String> {
        let histogram = &self.report.histogram;
        let tallest = histogram.iter().copied().fold(1, u64::max);
        let mut bars = Vec::new();
        for (step, &count) in histogram.iter().enumerate().rev().skip_while(|it| *it.1 == 0) {
            let lowest = step as f64 / histogram.len() as f64;
            bars.push((lowest, count, (count * 100).div_ceil(tallest)));
        }
        self.site.page(head("similar work"), &Index { pages: self, left_out, newer, bars })
    }

    /// One group, with its matching passages opposite each other.
    pub fn group(
        &self,
        group: &SimilarGroup,
        evidence: Option<&GroupEvidence>,
    ) -> askama::Result<String> {
        let works = evidence.map(|it| self.marked_works(group, it)).unwrap_or_default();
        let page = GroupPage {
            pages: self,
            group,
            shared: evidence.map(|it| &it.shared[..]),
            matches: evidence.map(|it| matches(it, &works)).unwrap_or_default(),
            works: &works,
        };
        self.site.page(head(&self.title(group)), &page)
    }

    fn marked_works<'a>(
        &self,
        group: &'a SimilarGroup,
        evidence: &'a GroupEvidence,
    ) -> Vec<MarkedWork<'a>> {
        let mut works = Vec::new();
        for id in &group.members {
            let Some(files) = evidence.files.get(id) else { continue };
            let mut files = Vec::from_iter(
                files
                    .iter()
                    .map(|it| (&*it.path, listing::lines(&it.path, &it.text, &self.site.mask))),
            );
            for (number, _, sides) in numbered_passages(evidence) {
                for (_, lines) in sides.into_iter().filter(|side| side.0 == id) {
                    let marked =
                        files.get_mut(lines.file).and_then(|it| it.1.get_mut(range(lines)));
                    for line in marked.unwrap_or_default() {
                        line.is_marked = true;
                        line.passage = line.passage.or(Some(number));
                    }
                }
            }
            works.push(MarkedWork { id, files });
        }
        works
    }

    fn name(&self, id: &str) -> String {
        match self.enrolment.member(id) {
            Some(member) => self.site.name(id, member.name()),
            // The mask does not know the names in another class.
            None if self.site.mask.is_on() => "Work from outside the class".to_owned(),
            None => id.to_owned(),
        }
    }

    fn names(&self, ids: &[impl AsRef<str>], most: usize) -> String {
        list(ids.iter().map(|id| self.name(id.as_ref())), most)
    }

    fn title(&self, group: &SimilarGroup) -> String {
        match group.members.split_last() {
            Some((last, rest)) if rest.len() < MOST_IN_A_TITLE => {
                format!("{} and {}", self.names(rest, rest.len()), self.name(last))
            }
            _ => self.names(&group.members, MOST_IN_A_TITLE),
        }
    }

    /// The address of a student's own page. Work from outside the class has none.
    fn address(&self, id: &str) -> Option<String> {
        self.enrolment.member(id).map(|_| format!("../feedback/{}.html", self.site.stem(id)))
    }

    fn marking_address(&self, id: &str) -> Option<String> {
        self.enrolment.member(id).and_then(|_| self.site.marking_address(id))
    }

    /// It is masked first, because the mask would not know a name that was cut.
    fn clipped(&self, text: &str) -> String {
        clip(&self.site.mask.apply(text), LONGEST_FEATURE)
    }
}

impl GroupPage<'_> {
    /// Each member, with the one whom they are most like, and that pair's score.
    fn closest(&self) -> Vec<(&str, &str, f64)> {
        let mut rows: Vec<(&str, &str, f64)> = Vec::new();
        for Pair { a, b, score } in &self.group.links {
            for (own, other) in [(a, b), (b, a)] {
                if rows.iter().all(|row| row.0 != own) {
                    rows.push((own, other, *score));
                }
            }
        }
        rows
    }
}

fn head(title: &str) -> Head<'_> {
    let style = include_str!("../../../templates/similar.css");
    Head { title, tab: Some(Tab::Similar), root: "../", style, script: "" }
}

/// Each passage's number, the place of its match, and the id and the lines on each side.
fn numbered_passages(
    evidence: &GroupEvidence,
) -> impl Iterator<Item = (usize, usize, [(&String, PassageLines); 2])> {
    let all = evidence.matches.iter().enumerate().flat_map(|(place, it)| {
        it.passages.iter().map(move |&[a, b]| (place, [(&it.pair.a, a), (&it.pair.b, b)]))
    });
    (1..).zip(all).map(|(number, (place, sides))| (number, place, sides))
}

fn matches<'a>(
    evidence: &'a GroupEvidence,
    works: &'a [MarkedWork],
) -> Vec<(&'a Pair, Vec<Passage<'a>>)> {
    let side = |(id, lines): (&String, PassageLines)| {
        let work = works.iter().find(|work| work.id == id)?;
        let (path, all) = work.files.get(lines.file)?;
        Some((work.id, *path, all.get(range(lines))?))
    };
    let mut matches = Vec::from_iter(evidence.matches.iter().map(|it| (&it.pair, Vec::new())));
    for (number, place, sides) in numbered_passages(evidence) {
        if let [Some(a), Some(b)] = sides.map(side) {
            matches[place].1.push(Passage { number, sides: [a, b] });
        }
    }
    matches
}

fn range(lines: PassageLines) -> std::ops::Range<usize> {
    (lines.first as usize).saturating_sub(1)..lines.last as usize
}
