//! The page that splits the class among its markers, and shows how far each has got.

use std::collections::BTreeMap;

use askama::Template;
use axum::response::Response;

use crate::app::Visit;
use crate::form::{self, Form};
use crate::reply;
use class::marks::log::Share;
use class::report::html::{Tab, filters, handle};
use class::workflow::marking::{Progress, Scope};

/// The form has this many rows more than the split, for more markers.
const EMPTY_ROWS: usize = 4;

#[derive(Template)]
#[template(path = "team.html")]
struct Page<'a> {
    left: usize,
    total: usize,
    progress: Vec<Progress<'a>>,
    /// Each marker who is here, with the name and the handle of the student whom they have open.
    here: Vec<(String, String, String)>,
    rows: Vec<Share>,
    key: String,
    /// With how many groups each has.
    sections: BTreeMap<String, usize>,
    parts: Vec<String>,
}

pub async fn page(visit: Visit) -> Response {
    visit
        .answer(|visit| {
            let snapshot = visit.snapshot()?;
            let site = visit.site(&snapshot, &[])?;
            let (left, total) = snapshot.route("", &Scope::default()).left_and_total();
            let mut page = Page {
                left,
                total,
                progress: snapshot.team.progress(&snapshot.queue),
                here: Vec::new(),
                rows: snapshot.team.shares.clone(),
                key: snapshot.team.key(),
                sections: BTreeMap::new(),
                parts: snapshot
                    .class
                    .rubric()
                    .manual_parts(None)
                    .map(|it| it.name.clone())
                    .collect(),
            };
            page.rows.resize(page.rows.len() + EMPTY_ROWS, Share::default());
            for section in snapshot.queue.groups.iter().filter_map(|it| snapshot.section_of(it)) {
                *page.sections.entry(section.to_owned()).or_default() += 1;
            }
            for (marker, seat) in visit.app.presence.seats().iter() {
                if let Ok(member) = snapshot.class.member(&seat.student) {
                    let name = site.name(&member.id, member.name());
                    page.here.push((marker.name.clone(), name, handle(&member.id)));
                }
            }
            page.here.sort();
            reply::form_page(&site, Tab::Team, "the team", &page)
        })
        .await
}

pub async fn split(visit: Visit, form: Form) -> Response {
    visit
        .answer(move |visit| {
            let mut shares = Vec::new();
            for (row, names) in form.all("names").enumerate() {
                let ticked =
                    |kind| Vec::from_iter(form.all(&format!("{kind}-{row}")).map(String::from));
                let share = Share {
                    marker: String::new(),
                    sections: ticked("section"),
                    parts: ticked("part"),
                };
                let names = names.split([',', ';']).map(str::trim).filter(|name| !name.is_empty());
                let before = shares.len();
                shares.extend(names.map(|name| Share { marker: name.to_owned(), ..share.clone() }));
                // Ticks with no name are refused, and not dropped.
                shares
                    .extend((shares.len() == before && share != Share::default()).then_some(share));
            }
            visit.app.marking.split(
                &form.sender(visit),
                shares,
                form.get("seen").unwrap_or_default(),
            )?;
            Ok(form::saved())
        })
        .await
}
