//! What a column says about a student, by the headings that registrars, platforms and forms use.
//!
//! Rosters, groups files and tables of extensions all read their headings here.

use crate::table::{Sheet, plain_heading};

/// What a column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Field {
    /// A column called only `id`, which may hold any kind of id.
    Id,
    Email,
    Login,
    GitHubLogin,
    /// The institution's number for the student.
    StudentId,
    /// Any other id that the name of a submission may have.
    OtherId,
    Name,
    FirstName,
    LastName,
    /// When the work was submitted.
    Time,
}

/// The headings of each field, as [`heading_key`] writes them. Where a table has several, the one
/// that is listed first counts most.
const HEADINGS: [(Field, &str); 10] = [
    (Field::Id, "id"),
    (Field::Email, "email emailaddress emailid mail mailaddress"),
    (
        Field::Login,
        "sisloginid username login loginid loginname netid networkid computingid uniqname unikey \
         utorid andrewid sunetid onyen eid",
    ),
    (Field::GitHubLogin, "githubusername githublogin githubhandle githubuser githubaccount github"),
    (
        Field::StudentId,
        "sisuserid studentid sid idnumber studentnumber orgdefinedid studentno studentnum idno \
         sisid emplid bannerid campusid universityid matriculationnumber matricnumber matricno \
         rollnumber rollno perm permnumber uin uid pid puid",
    ),
    (Field::OtherId, "submissionid canvasuserid canvasid userid brightspaceid d2lid"),
    (Field::Name, "student fullname name sortablename displayname lastfirst lastnamefirstname"),
    (
        Field::FirstName,
        "firstname first givenname givennames given forename forenames firstnames fname firstmiddle",
    ),
    (Field::LastName, "lastname surname last familyname family lname"),
    (
        Field::Time,
        "lastmodifiedsubmission submissiontime submittedat submissiontimestamp submissiondatetime \
         timesubmitted submittedtime submittime submittedon datesubmitted submitteddate \
         submissiondate submitted handedin turnedin completiontime timestamp",
    ),
];

/// Words that may come before a heading. Others, as in `Advisor Email`, make it someone else's.
const QUALIFIERS: [&str; 10] = [
    "student",
    "students",
    "your",
    "legal",
    "official",
    "primary",
    "campus",
    "school",
    "university",
    "preferred",
];

/// Only the letters and digits of a heading, in lower case. `E-mail_Address` gives `emailaddress`.
pub fn heading_key(heading: &str) -> String {
    plain_heading(heading).chars().filter(|c| c.is_alphanumeric()).collect()
}

impl Field {
    /// What a column with this heading holds.
    pub fn of(heading: &str) -> Option<Field> {
        field_and_rank(&heading_key(heading)).map(|(field, _)| field)
    }

    /// Whether it helps to say who a student is.
    pub fn names_a_student(self) -> bool {
        self != Field::Time
    }
}

/// The field, and a number that is lower for a heading that counts more.
fn field_and_rank(key: &str) -> Option<(Field, usize)> {
    for (field, keys) in HEADINGS {
        if let Some(rank) = keys.split(' ').position(|known| known == key) {
            return Some((field, rank));
        }
    }
    QUALIFIERS.iter().enumerate().find_map(|(place, word)| {
        let (field, rank) = field_and_rank(key.strip_prefix(word)?)?;
        Some((field, rank + 100 * (place + 1)))
    })
}

/// The columns of a table that hold a [`Field`].
#[derive(Default)]
pub struct Columns(Vec<(Field, usize)>);

impl Columns {
    /// Reads a header row.
    pub fn new(headings: &[String]) -> Columns {
        let mut found = Vec::new();
        for (column, heading) in headings.iter().enumerate() {
            found.extend(field_and_rank(&heading_key(heading)).map(|ranked| (ranked, column)));
        }
        found.sort();
        Columns(found.into_iter().map(|((field, _), column)| (field, column)).collect())
    }

    /// The columns that hold `field`. The one that counts most is first.
    pub fn of(&self, field: Field) -> impl Iterator<Item = usize> {
        self.0.iter().filter(move |found| found.0 == field).map(|found| found.1)
    }

    pub fn has(&self, field: Field) -> bool {
        self.of(field).next().is_some()
    }

    /// Stops reading the columns that hold `field`.
    pub fn ignore(&mut self, field: Field) {
        self.0.retain(|found| found.0 != field);
    }

    /// The row's cells for `field`. Empty ones are left out, and so is a `-`.
    pub fn all(&self, cells: &[String], field: Field) -> impl Iterator<Item = String> {
        let cells = self.of(field).filter_map(|column| cells.get(column));
        let tidy = cells.map(|cell| cell.trim().replace('\u{a0}', " "));
        tidy.filter(|cell| !cell.is_empty() && cell != "-")
    }

    /// The first of [`Self::all`], or an empty string.
    pub fn first(&self, cells: &[String], field: Field) -> String {
        self.all(cells, field).next().unwrap_or_default()
    }

    /// The student's whole name, from one column or from two.
    pub fn name(&self, cells: &[String]) -> String {
        let [whole, first, last] =
            [Field::Name, Field::FirstName, Field::LastName].map(|field| self.first(cells, field));
        let is_half_a_name = !last.is_empty() && !whole.contains([' ', ',']);
        match (whole.is_empty(), first.is_empty()) {
            // Beside `Surname`, `Name` is the first name.
            (false, true) if is_half_a_name && whole != last => format!("{whole} {last}"),
            (false, false) if is_half_a_name && whole == first => format!("{first} {last}"),
            (false, _) => whole,
            (true, _) => format!("{first} {last}").trim().to_owned(),
        }
    }

    /// What a row says about who the student is, with the most reliable first. Each place holds
    /// the same kind of label in every row, and may be empty.
    pub fn labels(&self, cells: &[String]) -> Vec<String> {
        use Field::*;
        let ids = [Id, Email, Login, StudentId, OtherId, GitHubLogin];
        ids.map(|field| self.first(cells, field)).into_iter().chain([self.name(cells)]).collect()
    }

    /// The sheet's headings that hold no field.
    pub fn unused<'a>(&self, sheet: &'a Sheet) -> impl Iterator<Item = &'a str> {
        let headings = sheet.headings().iter().enumerate();
        let unused = headings.filter(|(column, _)| self.0.iter().all(|found| found.1 != *column));
        unused.map(|(_, heading)| heading.trim()).filter(|heading| !heading.is_empty())
    }
}

#[cfg(test)]
mod tests {
    use super::Field::{self, *};

    #[test]
    fn a_heading_is_read_however_it_is_spelled() {
        for (field, headings) in [
            (FirstName, "First Name|first_name|FIRST|Given name(s)|Student First Middle"),
            (LastName, "LastName|Family-Name|Surname:|Student Last|Legal Last Name"),
            (Name, "Name|Student Name|Your full name*|Last, First|Student's name"),
            (Email, "E-mail|E-Mail Address|email_address|Preferred Email|Campus e-mail"),
            (Login, "NetID|Net ID|User Name|SIS Login ID|Your NetID"),
            (StudentId, "Student ID|Student No.|EMPLID|Perm #|Org Defined ID|Student ID Number"),
            (Time, "Submitted At|Timestamp|Date submitted|submission_timestamp|Completion time"),
        ] {
            for heading in headings.split('|') {
                assert_eq!(Field::of(heading), Some(field), "{heading}");
            }
        }
    }

    #[test]
    fn another_persons_column_and_another_time_are_not_read() {
        for heading in [
            "Advisor Email",
            "Partner's name",
            "Group Name",
            "Last Access",
            "Last modified (grade)",
            "Date/Time",
            "Start time",
            "First (123)",
            "",
        ] {
            assert_eq!(Field::of(heading), None, "{heading}");
        }
    }
}
