//! A file in Chrome's trace format to which many processes add. It is valid JSON after each addition.

use crate::Lock;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

const HEAD: &str = r#"{"traceEvents":["#;
const TAIL: &str = "\n]}\n";

/// Replaces the file with a trace of nothing.
pub fn start(path: &Path) -> io::Result<()> {
    std::fs::write(path, [HEAD, TAIL].concat())
}

/// Each event is a JSON object. A file that is missing or empty becomes a trace, and any other must be one of ours.
pub fn append(path: &Path, events: &[String]) -> io::Result<()> {
    let mut lock = Lock::new(path)?;
    let file = &mut lock.0;
    if file.seek(SeekFrom::End(0))? == 0 {
        file.write_all([HEAD, TAIL].concat().as_bytes())?;
    }
    let (length, mut end) = (file.stream_position()?, [0; TAIL.len() + 1]);
    if length >= end.len() as u64 {
        file.seek(SeekFrom::Start(length - end.len() as u64))?;
        file.read_exact(&mut end)?;
    }
    let separator = match end.strip_suffix(TAIL.as_bytes()) {
        Some(b"[") => "\n",
        Some(b"}") => ",\n",
        _ => return Err(io::Error::other("it holds something other than a trace of cranecl's")),
    };
    let mut end_with = |text: &str| {
        file.seek(SeekFrom::Start(length - TAIL.len() as u64))?;
        file.write_all(text.as_bytes())
    };
    let written = end_with(&[separator, &events.join(",\n"), TAIL].concat());
    if written.is_err() {
        // The disk may be full, and what is there already should still open.
        _ = end_with(TAIL).and_then(|()| file.set_len(length));
    }
    written
}
