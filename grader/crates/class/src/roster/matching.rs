//! Decides which row of a roster each submission belongs to. It never guesses.
//!
//! An id or an address is sure. A name counts only if one row is left that could have it.

use std::collections::{HashMap, HashSet};

use super::directory::{mailbox, normal_form};
use super::{Listed, Roster};
use crate::platform::Platform;
use model::Student;

/// A shorter number after a name is more likely a copy's, as in `Ada Example (2)`.
const MIN_ID_IN_A_NAME: usize = 3;

/// Whom a submission belongs to.
pub enum Match<'a> {
    Row(&'a Listed),
    /// It could be any of these people.
    Namesakes(Vec<&'a Listed>),
    /// The submissions with the ids `others` match this person too.
    Shared {
        listed: &'a Listed,
        others: Vec<String>,
    },
    Nobody,
}

/// The people whom one submission could belong to, as positions in the roster.
struct Candidates {
    people: Vec<usize>,
    /// Whether they were found by an id, and not by a name.
    is_by_id: bool,
}

impl Candidates {
    fn sure(&self) -> Option<usize> {
        self.people.first().copied().filter(|_| self.is_by_id && self.people.len() == 1)
    }
}

impl Roster {
    /// Matches a whole class, in which each submission has an id and a student. `platform` is the
    /// one that issued the students' `platform_id`s.
    pub fn match_class(
        &self,
        class: &[(&str, &Student)],
        platform: Option<Platform>,
    ) -> Vec<Match<'_>> {
        let mut found: Vec<_> =
            class.iter().map(|&(id, student)| self.candidates(id, student, platform)).collect();
        self.rule_out(&mut found, class, platform);
        let mut claims: HashMap<usize, Vec<usize>> = HashMap::new();
        for (index, candidates) in found.iter().enumerate() {
            if let [only] = candidates.people[..] {
                claims.entry(only).or_default().push(index);
            }
        }
        let matches = found.iter().enumerate().map(|(index, it)| match it.people[..] {
            [] => Match::Nobody,
            [only] if claims[&only].len() == 1 => Match::Row(&self.people[only]),
            [only] => {
                let others = claims[&only].iter().filter(|&&other| other != index);
                let others = others.map(|&other| class[other].0.to_owned()).collect();
                Match::Shared { listed: &self.people[only], others }
            }
            _ => Match::Namesakes(it.people.iter().map(|&at| &self.people[at]).collect()),
        });
        matches.collect()
    }

    /// Takes away each namesake who is surely someone else.
    fn rule_out(
        &self,
        found: &mut [Candidates],
        class: &[(&str, &Student)],
        platform: Option<Platform>,
    ) {
        let taken: HashSet<usize> = found.iter().filter_map(Candidates::sure).collect();
        // Two lists may number their students differently. One number in common shows that they do not.
        let numbers: HashSet<_> =
            self.people.iter().map(|it| normal_form(&it.student.student_id)).collect();
        let has_same_numbers = class.iter().any(|(_, student)| {
            let number = normal_form(&student.student_id);
            !number.is_empty() && numbers.contains(&number)
        });
        for (candidates, (_, student)) in found.iter_mut().zip(class) {
            if candidates.sure().is_some() {
                continue;
            }
            if !candidates.is_by_id {
                candidates.people.retain(|&position| {
                    let listed = &self.people[position].student;
                    let numbers_differ = differ(&student.student_id, &listed.student_id);
                    !((has_same_numbers && numbers_differ) || addresses_differ(student, listed))
                });
            }
            // A platform has one submission for each account, but a folder may have a student's twice.
            let is_another_account = platform.is_some() && !candidates.is_by_id;
            if is_another_account || candidates.people.iter().any(|it| !taken.contains(it)) {
                candidates.people.retain(|position| !taken.contains(position));
            }
        }
    }

    fn candidates(&self, id: &str, student: &Student, platform: Option<Platform>) -> Candidates {
        let Student { name, platform_id, student_id, login, email, .. } = student;
        let directory = &self.directory;
        let adapter = platform.map(Platform::adapter);
        if let Some(adapter) = adapter
            && platform == self.platform
            && !platform_id.is_empty()
        {
            let own = directory.find_platform_id(platform_id);
            let own = own.filter(|&at| !adapter.is_a_team(&self.sheet, &self.people[at], student));
            // Another assignment's worksheet has the same numbers for other people.
            let named = directory.with_name(name);
            let own = own.filter(|at| named.is_empty() || named.contains(at));
            return Candidates { people: Vec::from_iter(own), is_by_id: true };
        }
        let is_own_number = adapter.is_some_and(|adapter| !adapter.ids_match_other_rosters());
        let (usable_id, unusable_id) =
            if is_own_number { ("", platform_id.as_str()) } else { (platform_id.as_str(), "") };
        let by_id = [email, student_id, login, id, usable_id].map(|label| self.with_id(label));
        let by_name = [name, id].map(|label| directory.find(label));
        let by_both = [name, id].map(|label| self.with_name_and_id(label, unusable_id));
        let sure = narrow(by_id.into_iter().chain(by_both));
        if !sure.is_empty() {
            return Candidates {
                people: narrow([sure].into_iter().chain(by_name)),
                is_by_id: true,
            };
        }
        // `ada@example.edu` is likely the user `ada`, unless the name is someone else's.
        let (by_name, by_mailbox) = (narrow(by_name), directory.find(mailbox(email)));
        let mut people = narrow([by_name, by_mailbox.clone()]);
        if people.iter().all(|position| !by_mailbox.contains(position)) {
            people.extend(by_mailbox);
            people.sort();
        }
        match self.owner_of_repository(id).filter(|_| people.len() != 1) {
            Some(owner) => Candidates { people: vec![owner], is_by_id: true },
            None => Candidates { people, is_by_id: false },
        }
    }

    /// Those who have this id. The numbers that a platform gives out can equal an institution's
    /// by chance, so they count only if it is nobody's other id.
    fn with_id(&self, id: &str) -> Vec<usize> {
        let mut people = self.directory.with_id(id);
        if people.len() > 1 && self.platform != Some(Platform::Blackboard) {
            let by_chance = self.directory.find_platform_id(id);
            people.retain(|&position| Some(position) != by_chance);
        }
        people
    }

    /// Those who have both halves of a label such as `Ada Example (aexample2)` or `1001_ada_example`.
    /// The id may be the start of their address. It may not be `ignored`.
    fn with_name_and_id(&self, label: &str, ignored: &str) -> Vec<usize> {
        let is_punctuation = |c: char| !c.is_alphanumeric();
        let mut people = Vec::new();
        for (at, _) in label.match_indices(is_punctuation) {
            let [head, tail] =
                [&label[..at], &label[at..]].map(|it| it.trim_matches(is_punctuation));
            for (name, id) in [(head, tail), (tail, head)] {
                if id.len() >= MIN_ID_IN_A_NAME && id != ignored {
                    let (named, with_id) = (self.directory.with_name(name), self.with_id(id));
                    people.extend(named.into_iter().filter(|position| {
                        let email = &self.people[*position].student.email;
                        with_id.contains(position) || mailbox(email).eq_ignore_ascii_case(id)
                    }));
                }
            }
        }
        people.sort();
        people.dedup();
        // `Ada Example` is only a name, though one of its words is the user `ada`'s id.
        if self.directory.with_name(label).is_empty() { people } else { Vec::new() }
    }

    /// GitHub Classroom calls a repository `ASSIGNMENT-USERNAME`. The longest user name that fits wins.
    fn owner_of_repository(&self, name: &str) -> Option<usize> {
        let name = name.to_lowercase();
        let mut endings = name.match_indices('-').map(|(dash, _)| &name[dash + 1..]);
        endings.find_map(|login| self.by_github_login.get(login).copied())
    }
}

/// The first list that is not empty, cut down by each later one that shares someone with it.
/// Each list is in order.
fn narrow(lists: impl IntoIterator<Item = Vec<usize>>) -> Vec<usize> {
    let mut people: Vec<usize> = Vec::new();
    for list in lists {
        if people.is_empty() {
            people = list;
        } else if people.iter().any(|position| list.binary_search(position).is_ok()) {
            people.retain(|position| list.binary_search(position).is_ok());
        }
    }
    people
}

fn differ(one: &str, other: &str) -> bool {
    !one.is_empty() && !other.is_empty() && normal_form(one) != normal_form(other)
}

/// Whether they have different addresses at one institution. Anyone may have another one elsewhere.
fn addresses_differ(one: &Student, other: &Student) -> bool {
    match (one.email.split_once('@'), other.email.split_once('@')) {
        (Some(one), Some(other)) => differ(one.0, other.0) && !differ(one.1, other.1),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    /// For each submission: its row counted from 1, or else the kind of doubt.
    fn rows(roster: &str, class: &[(&str, &Student)], platform: Option<Platform>) -> Vec<String> {
        let roster = Roster::parse("roster.csv", roster.as_bytes()).unwrap().unwrap();
        let describe = |found| match found {
            Match::Row(listed) => (listed.row + 1).to_string(),
            Match::Namesakes(_) => "namesakes".to_owned(),
            Match::Shared { .. } => "shared".to_owned(),
            Match::Nobody => "nobody".to_owned(),
        };
        roster.match_class(class, platform).into_iter().map(describe).collect()
    }

    fn rows_of_folders(roster: &str, folders: &[&str]) -> Vec<String> {
        let unknown = Student::default();
        rows(roster, &Vec::from_iter(folders.iter().map(|&id| (id, &unknown))), None)
    }

    #[test]
    fn namesakes_are_told_apart_by_whatever_a_folders_name_holds() {
        let roster = "Name,NetID,Email,EMPLID,Submission ID\n\
                      Ben Standin,ben,b.s@example.edu,2,\n\
                      Ben Standin,bs2,other@example.edu,7002,his folder\n";
        for (folders, expected) in [
            (&["Ben Standin"][..], &["namesakes"][..]),
            (&["Ben Standin (2)"], &["nobody"]),
            (&["Ben Standin (bs2)"], &["3"]),
            (&["standin_ben_7002"], &["3"]),
            (&["other-Ben-Standin"], &["3"]),
            (&["Ben Standin - b.s@example.edu"], &["2"]),
            (&["his folder", "Standin, Ben"], &["3", "2"]),
            (&["Ben Standin", "Standin, Ben"], &["namesakes", "namesakes"]),
            (&["ben", "bs2", "Ben Standin"], &["2", "3", "namesakes"]),
            (&["bs2", "7002"], &["shared", "shared"]),
        ] {
            assert_eq!(rows_of_folders(roster, folders), expected, "{folders:?}");
        }
    }

    #[test]
    fn a_namesake_from_another_section_does_not_get_the_row() {
        let roster = "name,email,sid\nBen Standin,ben@example.edu,1\nAnn Placeholder,,2\n";
        let student = |name: &str, email: &str, number: &str| Student {
            name: name.into(),
            email: email.into(),
            student_id: number.into(),
            ..Student::default()
        };
        let ann = student("Ann Placeholder", "", "2");
        for (email, number, expected) in
            [("ben2@example.edu", "", "nobody"), ("", "9", "nobody"), ("ben2@example.org", "", "2")]
        {
            let class = [("x", &student("Ben Standin", email, number)), ("y", &ann)];
            assert_eq!(rows(roster, &class, None), [expected, "3"], "{email}{number}");
        }
    }

    #[test]
    fn a_moodle_number_is_not_taken_for_a_students() {
        let roster = "name,id\nBen Standin,101\nBen Standin,102\n";
        let ben =
            Student { name: "Ben Standin".into(), platform_id: "102".into(), ..Student::default() };
        let class = [("Ben Standin_102", &ben)];
        assert_eq!(rows(roster, &class, Some(Platform::Moodle)), ["namesakes"]);
        assert_eq!(rows(roster, &class, Some(Platform::Canvas)), ["3"]);
    }

    #[test]
    fn rows_are_one_student_only_if_an_id_shows_it() {
        for (roster, expected) in [
            ("name,email\nBen Standin,b@example.edu\nB. Standin,B@example.edu", "2"),
            ("name,id\nBen Standin,7\nBen Standin,7", "2"),
            ("name,id\nAnn Placeholder,N/A\nBen Standin,N/A", "3"),
            ("name\nBen Standin\nBen Standin", "namesakes"),
            (
                "name,email,id\nBen Standin,b@example.edu,1\nBen Standin,b@example.edu,2",
                "namesakes",
            ),
        ] {
            assert_eq!(rows_of_folders(roster, &["Ben Standin"]), [expected], "{roster}");
        }
    }

    proptest! {
        #![proptest_config(Config {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..Config::default()
        })]

        /// Each student has one of three names, and names their folder in one of five ways.
        #[test]
        fn a_submission_gets_its_own_row_or_none(
            people in prop::collection::vec((0..3usize, 0..6usize), 1..8)
        ) {
            let names = ["Ann Placeholder", "Ben Standin", "Ann Standin"];
            let mut roster = "name,login,email\n".to_owned();
            let (mut folders, mut expected) = (Vec::new(), Vec::new());
            for (index, &(name, way)) in people.iter().enumerate() {
                let (login, email) = (format!("user{index}"), format!("m{index}@example.edu"));
                roster += &format!("{},{login},{email}\n", names[name]);
                let unsure = people.iter().filter(|it| it.0 == name && it.1 >= 4).count();
                let name = names[name];
                let ways = [format!("{name} ({login})"), format!("{email}_{name}"), login, email, name.into()];
                // The sixth way is to hand in nothing.
                let Some(folder) = ways.into_iter().nth(way) else { continue };
                folders.push(folder);
                let is_known = way < 4 || unsure == 1;
                expected.push(if is_known { (index + 2).to_string() } else { "namesakes".into() });
            }
            let folders = Vec::from_iter(folders.iter().map(String::as_str));
            prop_assert_eq!(rows_of_folders(&roster, &folders), expected);
        }
    }
}
