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
    /// Builds, and the compiler's choices and timings.
    Info,
    /// Every launch.
    Debug,
}

impl Level {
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
