//! Plays the handout's animation, forwards and backwards.

use std::time::Duration;

use crossterm::event::{Event, KeyCode};

use super::paint::{Stroke, animation, first_map};
use super::screen::{Screen, View};
use super::{AStar, Map, Visit, solve};
use crate::program::Failure;

const FASTEST: u32 = 1000;

struct Player<'a> {
    map: &'a Map,
    strokes: Vec<Stroke>,
    /// How many strokes are on show.
    shown: usize,
    /// In strokes a second.
    speed: u32,
    is_paused: bool,
    shows_lists: bool,
}

/// Unless it is paused or was begun step by step, it ends by itself a moment after the last stroke.
pub fn play(map: &Map, speed: u32, is_stepped: bool) -> Result<(), Failure> {
    let screen = Screen::open(false)?;
    let strokes = animation(map, &solve(map));
    let mut player =
        Player { map, strokes, shown: 0, speed, is_paused: is_stepped, shows_lists: true };
    loop {
        let is_running = screen.draw(&player.view())? && !player.is_paused;
        let delay = match (is_running, player.shown == player.strokes.len()) {
            (true, false) => Some(Duration::from_secs(1) / player.speed),
            (true, true) if !is_stepped => Some(Duration::from_secs(2)),
            _ => None,
        };
        match screen.wait(delay)? {
            None if player.shown == player.strokes.len() => return Ok(()),
            None => player.shown += 1,
            Some(Event::Key(key))
                if matches!(key.code, KeyCode::Char('q') | KeyCode::Esc | KeyCode::Enter) =>
            {
                return Ok(());
            }
            Some(Event::Key(key)) => player.press(key.code),
            Some(_) => {}
        }
    }
}

impl Player<'_> {
    fn press(&mut self, key: KeyCode) {
        match key {
            KeyCode::Char(' ' | 'p') => self.is_paused = !self.is_paused,
            KeyCode::Right | KeyCode::Char('n' | '.') => {
                (self.is_paused, self.shown) = (true, self.strokes.len().min(self.shown + 1))
            }
            KeyCode::Left | KeyCode::Char('b' | ',') => {
                (self.is_paused, self.shown) = (true, self.shown.saturating_sub(1))
            }
            KeyCode::Up | KeyCode::Char('+' | '=') => self.speed = FASTEST.min(self.speed * 2),
            KeyCode::Down | KeyCode::Char('-') => self.speed = self.speed.div_ceil(2),
            KeyCode::Home | KeyCode::Char('r') => self.shown = 0,
            KeyCode::End | KeyCode::Char('e') => {
                (self.is_paused, self.shown) = (true, self.strokes.len())
            }
            KeyCode::Char('l') => self.shows_lists = !self.shows_lists,
            _ => {}
        }
    }

    fn view(&self) -> View {
        let mut colours: Vec<_> = first_map(self.map).map(|(_, colour)| colour).collect();
        self.strokes[..self.shown].iter().for_each(|&(cell, colour)| colours[cell] = colour);
        let mut search = AStar::new(self.map);
        let is_over = (0..self.shown).any(|_| search.step().is_none());
        let state = match search.answer().path {
            Some(path) => format!("found a path of distance {}", path.len() - 1),
            None if is_over => "there is no path".to_owned(),
            None => "searching".to_owned(),
        };
        let pace =
            if self.is_paused { "paused".to_owned() } else { format!("{} a second", self.speed) };
        let mut below = vec![
            format!("{} expanded, {state} ({pace})", search.expanded.len()),
            "space pause  ←/→ step  +/- speed  l lists  r restart  q quit".to_owned(),
        ];
        if self.shows_lists {
            below.extend(lists(&search));
        }
        View { cols: self.map.cols(), colours, cursor: None, below }
    }
}

/// The open list in heap order, and the closed list's entries that the last expansion wrote.
fn lists(search: &AStar) -> [String; 2] {
    let visit = |cell: usize| Some((cell, search.closed[cell]?));
    let mut open = format!("open, {}:", search.open.len());
    for (cell, Visit { g, h, .. }) in search.open.iter().copied().filter_map(visit) {
        open += &format!("  {cell}:f={}", g + h);
    }
    let visited: Vec<_> = (0..search.closed.len()).filter_map(visit).collect();
    let mut closed = format!("closed, {}; newest (parent,g,h):", visited.len());
    for (cell, Visit { parent, g, h }) in visited {
        if search.expanded.last().is_none_or(|&last| parent == last) {
            closed += &format!("  {cell}:({parent},{g},{h})");
        }
    }
    [open, closed]
}
