//! The messages between the grader and a supervisor: postcard data, each after its length.

use std::io::{self, Read, Write};
use std::path::PathBuf;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Job;
use super::launch::Variables;
use super::peer::PeerDescriptors;
use super::view::View;
use model::{Execution, Layer};

/// The size of the length that starts each message.
const HEADER_SIZE: usize = size_of::<usize>();

/// The first message. The reply is a [`Protection`].
#[derive(Clone, Serialize, Deserialize)]
pub struct Setup {
    /// The layers to try.
    pub layers: Vec<Layer>,
    pub view: View,
    /// `PATH`, and the other variables that the tools need.
    pub tool_variables: Variables,
    /// Where the scratch folder goes when there are no namespaces.
    pub temp_folder: PathBuf,
    /// For a supervisor that runs one side of a dialogue, and nothing after that.
    pub peer: Option<PeerDescriptors>,
}

impl Setup {
    /// Whether the supervisor should try to turn `layer` on.
    pub fn wants(&self, layer: Layer) -> bool {
        self.layers.contains(&layer)
    }
}

/// What took effect in a supervisor.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Protection {
    pub layers: Vec<Layer>,
    /// What `grader doctor` should say about them.
    pub remarks: Vec<String>,
}

/// Every message from the grader after [`Setup`].
#[derive(Serialize, Deserialize)]
pub enum Request {
    /// The reply is a [`RunReply`]. `argv[0]` is a path. If the scratch folder `has_files` already,
    /// the job has none.
    Run { job: Job, has_files: bool },
    /// The reply is the working folder, as a [`Tree`](model::Tree).
    ReadFiles,
}

/// The reply to [`Request::Run`].
#[derive(Serialize, Deserialize)]
pub struct RunReply {
    pub execution: Execution,
    /// If so, the next request has to send its files.
    pub files_changed: bool,
    /// Whether the command changed a folder that cannot be restored. If so, no other may run here.
    pub is_spoiled: bool,
}

/// Every message from a supervisor. An error here is the sandbox's own, never the command's.
pub type Reply<T> = Result<T, String>;

pub fn send(pipe: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    let mut frame = postcard::to_extend(message, vec![0; HEADER_SIZE]).map_err(io::Error::other)?;
    let length = frame.len() - HEADER_SIZE;
    frame[..HEADER_SIZE].copy_from_slice(&length.to_ne_bytes());
    pipe.write_all(&frame)
}

/// Waits for one message, and reads it.
pub fn receive<T: DeserializeOwned>(pipe: &mut impl Read) -> io::Result<T> {
    let mut header = [0; HEADER_SIZE];
    pipe.read_exact(&mut header)?;
    let mut body = vec![0; usize::from_ne_bytes(header)];
    pipe.read_exact(&mut body)?;
    postcard::from_bytes(&body).map_err(io::Error::other)
}
