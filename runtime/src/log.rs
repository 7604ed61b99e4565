//! Messages on standard error, as far as `CRANECL_LOG` asks for them.

use crate::os::StandardError;
use crate::settings::Settings;
use std::fmt::Display;
use std::io::Write;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    #[default]
    Off,
    /// Calls, builds and commands that fail.
    Error,
    /// No more messages, but a map from machine code to kernels' names, for Linux's `perf`.
    Perf,
    /// Builds, and the compiler's choices and timings.
    Info,
    /// Every launch.
    Debug,
}

impl Level {
    #[inline]
    pub fn is_on(self) -> bool {
        self <= Settings::get().log
    }

    pub fn write(self, message: impl Display) {
        if self.is_on() {
            print(message);
        }
    }
}

/// Writes a line at any level, in one piece so that threads don't mix theirs.
pub(crate) fn print(message: impl Display) {
    // A closed standard error is no reason to fail a call.
    let _ = StandardError.write_all(format!("cranecl: {message}\n").as_bytes());
}

pub(crate) fn add_to_perf_map(kernel: &str, code: &[u8]) {
    let path = format!("/tmp/perf-{}.map", std::process::id());
    let line = format!("{:x} {:x} {}\n", code.as_ptr() as usize, code.len(), kernel.escape_debug());
    let written = std::fs::File::options()
        .append(true)
        .create(true)
        .open(&path)
        .and_then(|mut map| map.write_all(line.as_bytes()));
    if let Err(error) = written {
        print(format_args!("can't write {path}: {error}"));
    }
}
