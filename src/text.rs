//! Writing messages. Names, paths and logs come from users' programs, and must not steer a terminal or a CI log.

use std::fmt::{self, Display, Write as _};
use std::io::Write;
use std::time::Duration;

/// The text on one line, with its control characters escaped.
pub fn plain(text: impl Display) -> impl Display {
    fmt::from_fn(move |f| {
        text.to_string().chars().try_for_each(|character| match character {
            _ if character.is_control() && character != '\t' => write!(f, "{}", character.escape_default()),
            _ => f.write_char(character),
        })
    })
}

/// The lines of the text, each behind a margin.
pub fn quoted_lines(text: &str) -> String {
    text.lines().map(|line| format!("  | {}\n", plain(line))).collect()
}

pub fn complain(message: impl Display) {
    // With standard error gone there is nobody left to tell.
    let _ = writeln!(std::io::stderr(), "cranecl: {}", plain(message));
}

pub fn count(number: u64, one: &str, many: &str) -> String {
    format!("{number} {}", if number == 1 { one } else { many })
}

pub fn time(duration: Duration) -> String {
    match duration.as_secs_f64() {
        seconds @ 1.0.. => format!("{seconds:.2} s"),
        seconds => format!("{:.3} ms", seconds * 1e3),
    }
}
