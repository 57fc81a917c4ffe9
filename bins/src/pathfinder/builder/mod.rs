//! The map builder: keys and mouse in, a file that the lab can read out.

#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use crossterm::event::{Event, KeyCode, MouseButton, MouseEvent, MouseEventKind};

use super::map::{SIDES, lab_objection};
use super::paint::{Colour, first_map};
use super::screen::{CELL_WIDTH, Screen, View};
use super::{Map, solve};
use crate::program::Failure;
use crate::text::quote;

pub fn build(file: Option<PathBuf>) -> Result<(), Failure> {
    let mut builder = Builder::new(file)?;
    let screen = Screen::open(true)?;
    while builder.mode != Mode::Done {
        screen.draw(&builder.view())?;
        screen.wait(None)?.into_iter().for_each(|event| builder.handle(event));
    }
    Ok(())
}

struct Builder {
    history: History,
    cursor: Spot,
    file: Option<PathBuf>,
    /// What the file holds.
    saved: EditedMap,
    mode: Mode,
    message: String,
}

#[derive(Clone, Debug, PartialEq)]
enum Mode {
    Editing,
    Dragging { brush: Brush, has_changed: bool },
    Naming { saves: bool, name: String },
    ConfirmingOverwrite(PathBuf),
    ConfirmingQuit,
    Done,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Brush {
    Start,
    Goal,
    Water,
    Grass,
}

fn load(path: &Path) -> Result<EditedMap, Failure> {
    let file = File::open(path).map_err(|error| Failure::Open(path.to_owned(), error))?;
    Ok(EditedMap::of(&Map::read(file)?))
}

impl Builder {
    fn new(file: Option<PathBuf>) -> Result<Builder, Failure> {
        let saved =
            file.as_deref().filter(|path| path.exists()).map_or(Ok(EditedMap::blank()), load)?;
        Ok(Builder {
            history: History::new(saved.clone()),
            cursor: (0, 0),
            file,
            saved,
            mode: Mode::Editing,
            message: String::new(),
        })
    }

    fn handle(&mut self, event: Event) {
        match (event, self.mode.clone()) {
            (Event::Mouse(mouse), Mode::Editing | Mode::Dragging { .. }) => self.point(mouse),
            (Event::Key(key), mode) => {
                (self.mode, self.message) = (Mode::Editing, String::new());
                match (mode, key.code) {
                    (Mode::Naming { saves, name }, key) => self.type_name(saves, name, key),
                    (Mode::ConfirmingOverwrite(path), KeyCode::Char('y')) => self.save(path),
                    (Mode::ConfirmingQuit, KeyCode::Char('y' | 'q')) => self.mode = Mode::Done,
                    (Mode::ConfirmingOverwrite(_) | Mode::ConfirmingQuit, _) => {}
                    (_, key) => self.press(key),
                }
            }
            _ => {}
        }
        self.cursor = self.history.now.nearest(self.cursor);
    }

    fn press(&mut self, key: KeyCode) {
        let (row, col) = self.cursor;
        let mut resize =
            |rows, cols| _ = self.history.edit(false, |draft| draft.resize(rows, cols));
        match key {
            KeyCode::Char('+' | '=') => resize(1, 0),
            KeyCode::Char('-') => resize(-1, 0),
            KeyCode::Char(']') => resize(0, 1),
            KeyCode::Char('[') => resize(0, -1),
            KeyCode::Up | KeyCode::Char('k') => self.cursor.0 = row.saturating_sub(1),
            KeyCode::Down | KeyCode::Char('j') => self.cursor.0 = row + 1,
            KeyCode::Left | KeyCode::Char('h') => self.cursor.1 = col.saturating_sub(1),
            KeyCode::Right | KeyCode::Char('l') => self.cursor.1 = col + 1,
            KeyCode::Char(' ') => _ = self.apply(self.opposite(), false),
            KeyCode::Char('s') => _ = self.apply(Brush::Start, false),
            KeyCode::Char('g') => _ = self.apply(Brush::Goal, false),
            KeyCode::Char('u') => self.history.undo(),
            KeyCode::Char('r') => self.history.redo(),
            KeyCode::Char('w') if self.file.is_some() => {
                self.save(self.file.clone().unwrap_or_default())
            }
            KeyCode::Char('w' | 'W') => {
                self.mode = Mode::Naming { saves: true, name: String::new() }
            }
            KeyCode::Char('o') => self.mode = Mode::Naming { saves: false, name: String::new() },
            KeyCode::Char('q') | KeyCode::Esc if self.history.now == self.saved => {
                self.mode = Mode::Done
            }
            KeyCode::Char('q') | KeyCode::Esc => self.mode = Mode::ConfirmingQuit,
            _ => {}
        }
    }

    /// The brush that would turn the cell under the cursor from grass to water, or back.
    fn opposite(&self) -> Brush {
        if self.history.now.water.contains(&self.cursor) { Brush::Grass } else { Brush::Water }
    }

    fn apply(&mut self, brush: Brush, continues: bool) -> bool {
        let spot = self.cursor;
        self.history.edit(continues, |draft| match brush {
            Brush::Start => draft.set_ends(spot, draft.goal),
            Brush::Goal => draft.set_ends(draft.start, spot),
            Brush::Water | Brush::Grass => draft.set_water(spot, brush == Brush::Water),
        })
    }

    /// A drag paints water or grass, or carries the end on which it began.
    fn point(&mut self, mouse: MouseEvent) {
        let spot = (usize::from(mouse.row), usize::from(mouse.column) / CELL_WIDTH);
        let EditedMap { start, goal, .. } = self.history.now;
        let is_on_map = self.history.now.nearest(spot) == spot;
        let (brush, has_changed) = match (mouse.kind, &self.mode) {
            (MouseEventKind::Up(_), _) => return self.mode = Mode::Editing,
            (MouseEventKind::Down(MouseButton::Left), _) if is_on_map => {
                self.cursor = spot;
                let brush = match spot {
                    _ if spot == start => Brush::Start,
                    _ if spot == goal => Brush::Goal,
                    _ => self.opposite(),
                };
                (brush, false)
            }
            (MouseEventKind::Drag(_), &Mode::Dragging { brush, has_changed }) if is_on_map => {
                (brush, has_changed)
            }
            _ => return,
        };
        (self.cursor, self.message) = (spot, String::new());
        self.mode =
            Mode::Dragging { brush, has_changed: self.apply(brush, has_changed) || has_changed };
    }

    fn type_name(&mut self, saves: bool, mut name: String, key: KeyCode) {
        match key {
            KeyCode::Esc => return,
            KeyCode::Enter if name.is_empty() => return,
            KeyCode::Enter if !saves => return self.open(name.into()),
            KeyCode::Enter if Path::new(&name).exists() => {
                return self.mode = Mode::ConfirmingOverwrite(name.into());
            }
            KeyCode::Enter => return self.save(name.into()),
            KeyCode::Backspace => _ = name.pop(),
            KeyCode::Char(c) => name.push(c),
            _ => {}
        }
        self.mode = Mode::Naming { saves, name };
    }

    /// Loading is an edit like any other, so it can be undone.
    fn open(&mut self, path: PathBuf) {
        match load(&path) {
            Ok(loaded) => {
                self.history.edit(false, |draft| draft.clone_from(&loaded));
                (self.saved, self.file) = (loaded, Some(path));
            }
            Err(failure) => self.message = failure.to_string(),
        }
    }

    fn save(&mut self, path: PathBuf) {
        let map = self.history.now.map();
        let refusal = lab_objection(&map)
            .or_else(|| fs::write(&path, map.to_string()).err().map(|error| error.to_string()));
        self.message = match refusal {
            Some(why) => format!("Not saved: {why}"),
            None => {
                (self.saved, self.file) = (self.history.now.clone(), Some(path));
                "Saved.".to_owned()
            }
        };
    }

    fn view(&self) -> View {
        let (draft, map) = (&self.history.now, self.history.now.map());
        let path = solve(&map).path;
        let is_on_path = |cell| path.iter().flatten().any(|&on| on == cell);
        let colours = first_map(&map).map(|(cell, colour)| {
            if colour == Colour::Green && is_on_path(cell) { Colour::Purple } else { colour }
        });
        let name = self.file.as_ref().map_or("no file".to_owned(), |path| {
            quote(&path.file_name().unwrap_or_default().to_string_lossy())
        });
        let status = format!(
            "{}x{}, cell {}, {}; {name}{}",
            map.rows(),
            map.cols(),
            draft.number(self.cursor),
            path.as_ref()
                .map_or("no path".to_owned(), |path| format!("distance {}", path.len() - 1)),
            if *draft == self.saved { "" } else { " (not saved)" }
        );
        let prompt = match &self.mode {
            Mode::Naming { saves, name } => {
                format!("{}: {name}_", if *saves { "Save as" } else { "Open" })
            }
            Mode::ConfirmingOverwrite(_) => "That file exists. Replace it? y/n".to_owned(),
            Mode::ConfirmingQuit => "Quit without saving? y/n".to_owned(),
            _ if self.message.is_empty() => lab_objection(&map).unwrap_or_default(),
            _ => self.message.clone(),
        };
        let keys = [
            "arrows or mouse  space water  s start  g goal  +/- rows  [/] columns",
            "u undo  r redo  w save  W save as  o open  q quit",
        ];
        let below = [status, prompt].into_iter().chain(keys.map(String::from)).collect();
        let cursor = Some(draft.number(self.cursor));
        View { cols: map.cols(), colours: colours.collect(), cursor, below }
    }
}

/// A row and a column, which a change of size leaves in place.
type Spot = (usize, usize);

#[derive(Clone, Debug, PartialEq)]
struct EditedMap {
    size: Spot,
    start: Spot,
    goal: Spot,
    water: BTreeSet<Spot>,
}

impl EditedMap {
    fn blank() -> EditedMap {
        EditedMap { size: (10, 10), start: (0, 0), goal: (9, 9), water: BTreeSet::new() }
    }

    fn of(map: &Map) -> EditedMap {
        let spot = |cell: usize| (cell / map.cols(), cell % map.cols());
        let water = map.water().iter().copied().map(spot).collect();
        let size = (map.rows(), map.cols());
        EditedMap { size, start: spot(map.start()), goal: spot(map.goal()), water }
    }

    fn number(&self, (row, col): Spot) -> usize {
        row * self.size.1 + col
    }

    fn map(&self) -> Map {
        let water = self.water.iter().map(|&spot| self.number(spot)).collect();
        Map::new(self.size.0, self.size.1, self.number(self.start), self.number(self.goal), water)
            .expect("every edit keeps a draft valid")
    }

    fn nearest(&self, (row, col): Spot) -> Spot {
        (row.min(self.size.0 - 1), col.min(self.size.1 - 1))
    }

    fn set_water(&mut self, spot: Spot, is_water: bool) {
        if is_water && spot != self.start && spot != self.goal {
            self.water.insert(spot);
        } else {
            self.water.remove(&spot);
        }
    }

    /// The ends never share a cell, which the lab would refuse.
    fn set_ends(&mut self, start: Spot, goal: Spot) {
        if start != goal {
            (self.start, self.goal) = (start, goal);
            self.water.retain(|&spot| spot != start && spot != goal);
        }
    }

    fn resize(&mut self, more_rows: isize, more_cols: isize) {
        let side = |side: usize, more| {
            side.saturating_add_signed(more).clamp(*SIDES.start(), *SIDES.end())
        };
        let size @ (rows, cols) = (side(self.size.0, more_rows), side(self.size.1, more_cols));
        self.size = size;
        self.water.retain(|&(row, col)| row < rows && col < cols);
        let start = self.nearest(self.start);
        let goal =
            [self.nearest(self.goal), (0, 0), (0, 1)].into_iter().find(|&goal| goal != start);
        self.set_ends(start, goal.expect("two cells cannot both be the start"));
    }
}

struct History {
    now: EditedMap,
    past: Vec<EditedMap>,
    undone: Vec<EditedMap>,
}

impl History {
    fn new(now: EditedMap) -> History {
        History { now, past: Vec::new(), undone: Vec::new() }
    }

    /// Returns whether anything changed. A change that `continues` the last is undone with it.
    fn edit(&mut self, continues: bool, change: impl FnOnce(&mut EditedMap)) -> bool {
        let before = self.now.clone();
        change(&mut self.now);
        let has_changed = self.now != before;
        if has_changed && !continues {
            self.past.push(before);
            self.undone.clear();
        }
        has_changed
    }

    fn undo(&mut self) {
        self.undone
            .extend(self.past.pop().map(|earlier| std::mem::replace(&mut self.now, earlier)));
    }

    fn redo(&mut self) {
        self.past.extend(self.undone.pop().map(|later| std::mem::replace(&mut self.now, later)));
    }
}
