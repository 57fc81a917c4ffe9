//! The whole terminal, borrowed for a while and always given back.

use std::io::{self, IsTerminal, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crossterm::event::{
    self, DisableMouseCapture, EnableMouseCapture, Event, KeyCode, KeyModifiers,
};
use crossterm::style::{
    Attribute, Color, Print, SetAttribute, SetBackgroundColor, SetForegroundColor,
};
use crossterm::terminal::{self, Clear, ClearType, EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{cursor, execute, queue};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

use super::paint::Colour;
use crate::program::Failure;

/// How many characters wide a cell is, which makes it about square.
pub const CELL_WIDTH: usize = 2;
/// The longest that a signal can go unnoticed.
const GLANCE: Duration = Duration::from_millis(100);

/// What to show: a map at the top left, with text below it.
pub struct View {
    pub cols: usize,
    pub colours: Vec<Colour>,
    pub cursor: Option<usize>,
    pub below: Vec<String>,
}

pub struct Screen {
    is_signalled: Arc<AtomicBool>,
}

impl Screen {
    pub fn open(wants_mouse: bool) -> Result<Screen, Failure> {
        if !io::stdout().is_terminal() {
            return Err(Failure::Refused("this needs a terminal".to_owned()));
        }
        let screen = Screen { is_signalled: Arc::default() };
        let enter = || {
            for signal in [SIGINT, SIGTERM, SIGHUP, SIGQUIT] {
                signal_hook::flag::register(signal, screen.is_signalled.clone())?;
            }
            terminal::enable_raw_mode()?;
            execute!(io::stdout(), EnterAlternateScreen, cursor::Hide, terminal::DisableLineWrap)?;
            if wants_mouse { execute!(io::stdout(), EnableMouseCapture) } else { Ok(()) }
        };
        enter().map_err(Failure::Output)?;
        Ok(screen)
    }

    /// The next event, or `None` if there was none in time. Ctrl-C and signals are errors.
    pub fn wait(&self, time: Option<Duration>) -> Result<Option<Event>, Failure> {
        let mut left = time.unwrap_or(Duration::MAX);
        while !self.is_signalled.load(Ordering::Relaxed) {
            if event::poll(left.min(GLANCE)).map_err(Failure::Output)? {
                return match event::read().map_err(Failure::Output)? {
                    Event::Key(key)
                        if (key.code, key.modifiers)
                            == (KeyCode::Char('c'), KeyModifiers::CONTROL) =>
                    {
                        break;
                    }
                    other => Ok(Some(other)),
                };
            }
            left = left.saturating_sub(GLANCE);
            if left.is_zero() {
                return Ok(None);
            }
        }
        Err(Failure::Interrupted)
    }

    /// Returns whether the window has room for it.
    pub fn draw(&self, view: &View) -> Result<bool, Failure> {
        let draw = || {
            let (width, height) = terminal::size()
                .map(|(width, height)| (usize::from(width), usize::from(height)))?;
            let (rows, mut frame) = (view.colours.len() / view.cols, Vec::new());
            let needed = (view.cols * CELL_WIDTH, rows + view.below.len());
            let fits = needed.0 <= width && needed.1 <= height;
            let warning = [
                "The window is too small:".to_owned(),
                format!("{width}x{height}, of {}x{} needed.", needed.0, needed.1),
                "Enlarge it, or press q.".to_owned(),
            ];
            let (rows, below) = if fits { (rows, &view.below[..]) } else { (0, &warning[..]) };
            for line in 0..height {
                queue!(frame, cursor::MoveTo(0, line as u16), Clear(ClearType::UntilNewLine))?;
                if line < rows {
                    (line * view.cols..(line + 1) * view.cols)
                        .try_for_each(|cell| paint(&mut frame, view, cell))?;
                } else if let Some(text) = below.get(line - rows) {
                    queue!(frame, Print(text.chars().take(width).collect::<String>()))?;
                }
            }
            // One write, bracketed, so that the terminal never shows half a frame.
            let mut stdout = io::stdout().lock();
            queue!(stdout, terminal::BeginSynchronizedUpdate)?;
            stdout.write_all(&frame)?;
            execute!(stdout, terminal::EndSynchronizedUpdate).map(|()| fits)
        };
        draw().map_err(Failure::Output)
    }
}

/// The characters say what the colour says, for a screen or an eye without it.
fn paint(frame: &mut Vec<u8>, view: &View, cell: usize) -> io::Result<()> {
    let colour = view.colours[cell];
    let (first, second) = match colour {
        Colour::Green => ('.', ' '),
        Colour::Blue => ('~', '~'),
        Colour::Red => ('S', ' '),
        Colour::Yellow => ('G', ' '),
        Colour::Grey => ('x', ' '),
        Colour::Purple => ('*', ' '),
    };
    queue!(
        frame,
        SetBackgroundColor(Color::AnsiValue(colour as u8)),
        SetForegroundColor(Color::AnsiValue(0))
    )?;
    if view.cursor == Some(cell) {
        queue!(frame, SetAttribute(Attribute::Reverse), Print(first), Print('<'))?;
    } else {
        queue!(frame, Print(first), Print(second))?;
    }
    queue!(frame, SetAttribute(Attribute::Reset))
}

impl Drop for Screen {
    fn drop(&mut self) {
        let _ = execute!(
            io::stdout(),
            DisableMouseCapture,
            terminal::EnableLineWrap,
            cursor::Show,
            LeaveAlternateScreen
        );
        let _ = terminal::disable_raw_mode();
    }
}
