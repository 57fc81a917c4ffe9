//! Reads gzip and xz streams, in bounded memory.

use std::io::{self, BufRead, Read};

use flate2::bufread::GzDecoder;
use lzma_rust2::XzReader;

/// The most memory that an xz stream may ask for, in KiB. `xz -9` asks for 65 MiB.
const XZ_MEMORY: u32 = 128 << 10;

/// How a tar file, or a single file, is compressed.
#[derive(Clone, Copy, PartialEq)]
pub enum Compression {
    None,
    Gzip,
    Xz,
}

impl Compression {
    /// The bytes that `source` was made from.
    pub fn undo<'a>(self, source: impl BufRead + 'a) -> Box<dyn Read + 'a> {
        match self {
            Compression::None => Box::new(source),
            Compression::Gzip => Box::new(GzipMembers(Some(GzDecoder::new(source)))),
            Compression::Xz => Box::new(XzReader::new_mem_limit(source, true, XZ_MEMORY)),
        }
    }
}

/// Reads each member of a gzip file. Like `gzip`, it ignores padding after the last one.
struct GzipMembers<R>(Option<GzDecoder<R>>);

impl<R: BufRead> Read for GzipMembers<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.0 {
            let length = member.read(buffer)?;
            if length > 0 || buffer.is_empty() {
                return Ok(length);
            }
            // The buffer may end in the middle of the next member's magic number.
            let has_more = matches!(member.get_mut().fill_buf()?, [0x1f] | [0x1f, 0x8b, ..]);
            let finished = self.0.take().filter(|_| has_more);
            self.0 = finished.map(|member| GzDecoder::new(member.into_inner()));
        }
        Ok(0)
    }
}
