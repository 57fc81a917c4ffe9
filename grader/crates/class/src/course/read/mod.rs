//! Reads and checks `course.toml`. Each error names its line.

mod assignment;
mod place;

use std::collections::BTreeMap;
use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::keys::CourseKeys;
use super::people::people_on;
use super::{COURSE_FILE, Category, Course, SignIn};
use crate::http::{check_address, parse_address};
use crate::platform::Platform;
use crate::roster::read_roster;
use assignment::AssignmentReader;
use engine::date::zone;
use engine::files::read_bounded;
use model::Student;
use model::text::{decode, points, quote};
use place::Place;

const FORMAT: i64 = 1;
const MAX_BYTES: u64 = 1 << 20;
const MAX_ASSIGNMENTS: usize = 200;
const USUAL_LETTERS: &str = "A+ A A- B+ B B- C+ C C- D+ D D- E F";
/// Three categories of 33.33 add up.
const WEIGHT_TOLERANCE: f64 = 0.02;

impl Course {
    /// The file of the course in `folder`.
    pub fn text(folder: &Path) -> Result<String> {
        let path = folder.join(COURSE_FILE);
        Ok(decode(&read_bounded(File::open(&path), &path, MAX_BYTES)?))
    }

    /// Reads that file, and its roster. An extension or an excuse may still name a `former` student.
    pub fn parse(folder: &Path, text: &str, former: &[Student]) -> Result<Course> {
        let path = folder.join(COURSE_FILE);
        let in_file = || path.display().to_string();
        let root = DeTable::parse(text).with_context(in_file)?;
        let root = Spanned::new(root.span(), DeValue::Table(root.into_inner()));
        let top = Place::top(&path, text, &root);
        // A later format may have keys that this one lacks.
        let table: toml::Table = text.parse()?;
        let needs_newer =
            format!("this grader reads only `format = {FORMAT}`; a later one needs a newer grader");
        let format = table.get("format").and_then(toml::Value::as_integer);
        ensure!(format.is_none_or(|it| it == FORMAT), top.key("format").error(needs_newer));
        let keys: CourseKeys = toml::from_str(text).with_context(in_file)?;

        let roster_path = folder.join(&keys.roster);
        let roster = read_roster(&roster_path).map_err(|error| top.key("roster").error(error))?;
        ensure!(
            roster.platform != Some(Platform::Moodle),
            top.key("roster").error(
                "a grading worksheet is one assignment's: make it that one's `times`, and give the \
                 list of participants here"
            )
        );
        if let Some(at) = keys.staff.iter().position(|address| !address.contains('@')) {
            let message = format!("{} is not an email address", quote(&keys.staff[at]));
            return Err(top.key("staff").item(at).error(message));
        }
        let mut course = Course {
            name: keys.name.clone(),
            folder: folder.to_owned(),
            text: text.to_owned(),
            staff: keys.staff.iter().map(|address| address.trim().to_owned()).collect(),
            sign_in: sign_in(keys.sign_in.as_ref(), top.key("sign_in"))?,
            zone: zone(&keys.time_zone).map_err(|error| top.key("time_zone").error(error))?,
            people: people_on(&roster, &keys.staff)?,
            roster_path,
            roster,
            slip_days: keys.late.slip_days.unwrap_or(0),
            letters: letters(&keys.letters, top.key("letters"))?,
            categories: categories(&keys.category, top.key("category"))?,
            assignments: Vec::new(),
        };
        let tables = top.key("assignment");
        let too_many = format!("a course can have at most {MAX_ASSIGNMENTS} assignments");
        ensure!(
            keys.assignment.len() <= MAX_ASSIGNMENTS,
            tables.item(MAX_ASSIGNMENTS).error(too_many)
        );
        check_names(keys.assignment.iter().map(|it| &it.name), tables)?;
        let reader = AssignmentReader { course: &course, keys: &keys, former, top };
        let late = reader.course_late()?;
        let each = (0..keys.assignment.len()).map(|index| reader.read(index, &late));
        let mut assignments = each.collect::<Result<Vec<_>>>()?;
        assignments.sort_by(|a, b| (&a.due, a.name()).cmp(&(&b.due, b.name())));
        course.assignments = assignments;
        Ok(course)
    }
}

/// `tables` is the list of the tables that have these names.
fn check_names<'a>(names: impl Iterator<Item = &'a String>, tables: Place) -> Result<()> {
    let mut lines = BTreeMap::new();
    for (index, name) in names.enumerate() {
        let place = tables.item(index).key("name");
        ensure!(!name.trim().is_empty(), place.error("the name is empty"));
        if let Some(line) = lines.insert(name.trim().to_lowercase(), place.line()) {
            return Err(place.error(format!("the name {} is used at line {line} too", quote(name))));
        }
    }
    Ok(())
}

fn sign_in(given: Option<&SignIn>, table: Place) -> Result<Option<SignIn>> {
    if let Some(SignIn { issuer, .. }) = given {
        let checked = parse_address(issuer).and_then(|address| check_address(&address));
        checked.map_err(|error| table.key("issuer").error(error))?;
    }
    Ok(given.cloned())
}

fn categories(given: &[Category], tables: Place) -> Result<Vec<Category>> {
    if given.is_empty() {
        return Ok(vec![Category { weight: 100.0, ..Category::default() }]);
    }
    check_names(given.iter().map(|it| &it.name), tables)?;
    let weight_of = |index| tables.item(index).key("weight");
    if let Some(index) = given.iter().position(|it| !(0.0..=100.0).contains(&it.weight)) {
        return Err(weight_of(index).error("a weight is a percentage, from 0 to 100"));
    }
    let counted = given.iter().filter(|it| !it.extra_credit);
    let sum: f64 = counted.clone().map(|it| it.weight).sum();
    let each = Vec::from_iter(counted.map(|it| format!("{} {}", it.name, points(it.weight))));
    let last = given.iter().rposition(|it| !it.extra_credit).unwrap_or(0);
    ensure!(
        (sum - 100.0).abs() <= WEIGHT_TOLERANCE + 1e-9,
        weight_of(last).error(format!(
            "the weights add up to {}, and should add up to 100: {}",
            points(sum),
            each.join(", ")
        ))
    );
    Ok(given.to_vec())
}

fn letters(given: &BTreeMap<String, f64>, table: Place) -> Result<Vec<(String, f64)>> {
    let mut letters = Vec::from_iter(given.clone());
    letters.sort_by(|a, b| b.1.total_cmp(&a.1));
    if let Some((letter, _)) = letters.iter().find(|it| !(0.0..=200.0).contains(&it.1)) {
        return Err(table.key(letter).error("a letter starts at a percentage, such as 90"));
    }
    if let Some([one, other]) = letters.windows(2).find(|pair| pair[0].1 == pair[1].1) {
        let message = format!("{} and {} both start at {}", one.0, other.0, points(one.1));
        return Err(table.key(&other.0).error(message));
    }
    if let Some((letter, from)) = letters.last().filter(|lowest| lowest.1 > 0.0) {
        let message =
            format!("a total under {} has no letter: add one, such as F = 0", points(*from));
        return Err(table.key(letter).error(message));
    }
    // Other schemes have their own order: D may be a distinction.
    let places = letters.iter().map(|it| USUAL_LETTERS.split(' ').position(|usual| usual == it.0));
    let places: Vec<_> = places.collect::<Option<_>>().unwrap_or_default();
    if let Some(at) = places.windows(2).position(|pair| pair[0] > pair[1]) {
        let (higher, lower) = (&letters[at].0, &letters[at + 1].0);
        return Err(table.key(higher).error(format!("{higher} starts above {lower}")));
    }
    if let [(letter, from), _, ..] = &letters[..] {
        ensure!(*from > 1.0, table.key(letter).error("write percentages, such as 90 for 0.9"));
    }
    Ok(letters)
}
