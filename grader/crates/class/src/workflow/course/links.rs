//! Who may sign in to a course's server, and their links and sessions.
//!
//! The store has only a hash of each secret, so a copy of the course lets nobody in.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::course::Course;
use crate::http::{check_address, parse_address};
use crate::store::{Facts, Kind, Store};
use model::text::quote;

/// The page that a link opens. The secret follows a `#`, so no server or proxy can log it.
pub const SIGN_IN_PAGE: &str = "/sign-in";

/// How long a session lasts, in seconds.
pub const SESSION_LENGTH: i64 = 14 * 24 * 60 * 60;

/// Someone who can sign in.
#[derive(Clone, PartialEq)]
pub struct Account {
    /// Their email address or, if the roster has none, their login or id. It is in lower case.
    pub name: String,
    /// The same, as it was written.
    pub address: String,
    /// Their place among the course's people. `None` for the staff.
    pub student: Option<usize>,
}

/// The accounts that a course has now, by name.
pub struct Accounts(HashMap<String, Option<Account>>);

/// What a secret is for. One kind is never taken for the other.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Credential {
    Link,
    Session,
}

/// The store holds it.
#[derive(Serialize, Deserialize)]
struct Granted {
    account: String,
    kind: Credential,
    /// In seconds since 1970.
    ends: Option<i64>,
}

impl Accounts {
    pub fn of(course: &Course) -> Accounts {
        let mut accounts = HashMap::new();
        for (place, person) in course.people.iter().enumerate() {
            let address = person.student.label().to_owned();
            let name = address.to_lowercase();
            let account = Account { name: name.clone(), address, student: Some(place) };
            // An address on two rows does not say whose work it hands in.
            accounts.entry(name).and_modify(|it| *it = None).or_insert(Some(account));
        }
        for address in course.staff.iter().cloned() {
            let name = address.to_lowercase();
            accounts.insert(name.clone(), Some(Account { name, address, student: None }));
        }
        Accounts(accounts)
    }

    /// The account with this name, in any letter case.
    pub fn get(&self, name: &str) -> Option<&Account> {
        self.0.get(&name.trim().to_lowercase())?.as_ref()
    }

    /// The account of whomever the staff call `label`: an address, an id or a name.
    pub fn find(&self, course: &Course, label: &str) -> Result<&Account> {
        if let Some(account) = self.get(label) {
            return Ok(account);
        }
        let name = course.person(label)?.student.label();
        self.get(name).with_context(|| format!("two rows of the roster have {}", quote(name)))
    }

    /// The students, and then the staff.
    pub fn all(&self) -> Vec<&Account> {
        let mut all = Vec::from_iter(self.0.values().flatten());
        all.sort_by_key(|account| (account.student.is_none(), account.student, &account.name));
        all
    }

    /// The names that several rows of the roster have.
    pub fn shared(&self) -> impl Iterator<Item = &String> {
        self.0.iter().filter(|(_, account)| account.is_none()).map(|(name, _)| name)
    }
}

impl Credential {
    /// Makes a secret for `account`. Earlier ones go on working.
    pub fn grant(self, facts: &Facts, account: &Account) -> Result<String> {
        let mut bytes = [0; 20];
        getrandom::fill(&mut bytes)?;
        let secret = String::from_iter(bytes.map(|byte| format!("{byte:02x}")));
        let ends =
            (self == Credential::Session).then(|| Timestamp::now().as_second() + SESSION_LENGTH);
        let granted = Granted { account: account.name.clone(), kind: self, ends };
        facts.add(Kind::Credential, &key_of(&secret), &granted).map(|()| secret)
    }

    /// The name of the account that `secret` lets in, unless it has ended or was revoked.
    pub fn holder(self, store: &Store, secret: &str) -> Result<Option<String>> {
        store.read(|facts| {
            let Some(row) = facts.row(Kind::Credential, &key_of(secret))? else { return Ok(None) };
            let Granted { account, kind, ends } = row.parse()?;
            let revoked = facts.row(Kind::Credential, &revocation_key(&account))?;
            let is_good = kind == self
                && ends.is_none_or(|ends| Timestamp::now().as_second() < ends)
                && revoked.is_none_or(|revoked| revoked.number < row.number);
            Ok(is_good.then_some(account))
        })
    }
}

/// Ends one session.
pub fn sign_out(facts: &Facts, secret: &str) -> Result<()> {
    let ended = Granted { account: String::new(), kind: Credential::Session, ends: Some(0) };
    facts.add(Kind::Credential, &key_of(secret), &ended)
}

/// Ends every link and session that the account has now.
pub fn revoke(facts: &Facts, account: &Account, by: &str) -> Result<()> {
    facts.add(Kind::Credential, &revocation_key(&account.name), &(by, Timestamp::now().to_string()))
}

/// The start of every link to the server at `url`.
pub fn origin(url: &str) -> Result<String> {
    let address = parse_address(url.trim())?;
    check_address(&address)?;
    ensure!(
        address.path() == "/" && address.query().is_none() && address.fragment().is_none(),
        "the server needs a host name or a port of its own, with no path after it"
    );
    Ok(address.origin().ascii_serialization())
}

/// The link that has this secret.
pub fn link(origin: &str, secret: &str) -> String {
    format!("{origin}{SIGN_IN_PAGE}#{secret}")
}

fn key_of(secret: &str) -> String {
    blake3::hash(secret.as_bytes()).to_hex().to_string()
}

fn revocation_key(account: &str) -> String {
    format!("revoked/{account}")
}
