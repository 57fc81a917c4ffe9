//! What the grader and a supervisor say to each other: length-prefixed postcard messages.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::path::PathBuf;

use bytes::Bytes;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::view::View;
use crate::model::{Execution, Layer, Limits, Tree};

/// The first message. Answered with the layers that took effect.
#[derive(Clone, Serialize, Deserialize)]
pub struct Setup {
    pub layers: Vec<Layer>,
    pub view: View,
    pub search_path: OsString,
    pub temp_folder: PathBuf,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Command {
    pub argv: Vec<String>,
    pub limits: Limits,
    pub merge_stderr: bool,
    pub env: BTreeMap<String, String>,
    pub has_report_channel: bool,
}

#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Answered with [`Ran`]. Without `files`, the scratch folder stays as it is.
    Run { files: Option<Tree>, command: Command, stdin: Bytes },
    /// Answered with the working folder, as a [`Tree`].
    Save,
}

#[derive(Serialize, Deserialize)]
pub struct Ran {
    pub run: Execution,
    pub files_changed: bool,
}

/// An error here is the sandbox's own, never the command's.
pub type Reply<T> = Result<T, String>;

pub fn send(pipe: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    const HEADER: usize = size_of::<usize>();
    let mut frame = postcard::to_extend(message, vec![0; HEADER]).map_err(io::Error::other)?;
    let length = frame.len() - HEADER;
    frame[..HEADER].copy_from_slice(&length.to_ne_bytes());
    pipe.write_all(&frame)
}

pub fn receive<T: DeserializeOwned>(pipe: &mut impl Read) -> io::Result<T> {
    let mut length = [0; size_of::<usize>()];
    pipe.read_exact(&mut length)?;
    let mut frame = vec![0; usize::from_ne_bytes(length)];
    pipe.read_exact(&mut frame)?;
    postcard::from_bytes(&frame).map_err(io::Error::other)
}
