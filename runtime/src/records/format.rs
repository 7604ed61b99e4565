//! The lines of a records file, as `docs/settings.md` describes them.

use cranecl_compiler::check;
use serde::Serialize;
use serde_json::ser::Formatter;
use std::io::{self, Write};

pub const FORMAT: u32 = 1;
/// The digits of `u64::MAX`.
pub const FIELD_WIDTH: usize = 20;

#[derive(Serialize)]
#[serde(tag = "record", rename_all = "lowercase")]
pub enum Record<'a> {
    Process {
        format: u32,
        pid: u32,
        command: &'a str,
        checks: &'a [&'a str],
    },
    Build {
        step: &'a str,
        ok: bool,
        nanoseconds: u128,
        options: &'a str,
        log: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        unportable: Option<u32>,
        #[serde(skip_serializing_if = "Option::is_none")]
        source: Option<&'a str>,
    },
    /// Its numbers are padded to [`FIELD_WIDTH`].
    Kernel {
        launches: u64,
        nanoseconds: u64,
        running: u64,
        name: &'a str,
    },
    Timeout {
        kernel: &'a str,
        seconds: f64,
    },
    Fault {
        kind: &'a str,
        level: &'a str,
        fails: bool,
        count: u64,
        message: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        kernel: Option<&'a str>,
        #[serde(skip_serializing_if = "Option::is_none")]
        work_item: Option<[u64; 3]>,
        #[serde(skip_serializing_if = "Option::is_none")]
        place: Option<Place<'a>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        note: Option<&'a str>,
        #[serde(skip_serializing_if = "Option::is_none")]
        other_place: Option<Place<'a>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        test: Option<&'a str>,
        #[serde(skip_serializing_if = "<[_]>::is_empty")]
        calls: &'a [String],
    },
    Suppressed {
        kind: &'a str,
        message: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        place: Option<Place<'a>>,
    },
    Entry {
        text: &'a str,
    },
}

#[derive(Serialize)]
pub struct Place<'a> {
    file: &'a str,
    line: u32,
    column: u32,
    text: &'a str,
}

impl<'a> From<&'a check::Place> for Place<'a> {
    fn from(place: &'a check::Place) -> Self {
        Self { file: &place.file, line: place.line, column: place.column, text: &place.text }
    }
}

impl Record<'_> {
    /// With its newline.
    pub fn line(&self) -> io::Result<Vec<u8>> {
        let mut line = Vec::new();
        let layout = Layout { pads_numbers: matches!(self, Self::Kernel { .. }) };
        self.serialize(&mut serde_json::Serializer::with_formatter(&mut line, layout))?;
        line.push(b'\n');
        Ok(line)
    }
}

/// Where the three numbers of a kernel's line start. No user's text comes before them.
pub fn kernel_fields(line: &[u8]) -> [usize; 3] {
    let mut values = (1..).zip(line).filter(|&(_, &byte)| byte == b':').map(|(after, _)| after).skip(1);
    [(); 3].map(|()| values.next().expect("a kernel's line has three numbers"))
}

struct Layout {
    pads_numbers: bool,
}

impl Formatter for Layout {
    fn write_u64<W: ?Sized + Write>(&mut self, writer: &mut W, value: u64) -> io::Result<()> {
        write!(writer, "{value:width$}", width = if self.pads_numbers { FIELD_WIDTH } else { 0 })
    }

    /// A whole number has no fraction.
    fn write_f64<W: ?Sized + Write>(&mut self, writer: &mut W, value: f64) -> io::Result<()> {
        write!(writer, "{value}")
    }

    /// JSON allows these raw, but some readers of lines break at them.
    fn write_string_fragment<W: ?Sized + Write>(&mut self, writer: &mut W, fragment: &str) -> io::Result<()> {
        fragment.chars().try_for_each(|character| match character {
            '\u{7f}'..'\u{a0}' | '\u{2028}' | '\u{2029}' => write!(writer, "\\u{:04x}", character as u32),
            _ => writer.write_all(character.encode_utf8(&mut [0; 4]).as_bytes()),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_is_one_line_for_every_reader() {
        let line = Record::Timeout { kernel: "\"a\\\n\x1b\u{85}\u{2028}é", seconds: 30.0 }.line().unwrap();
        let expected = r#"{"record":"timeout","kernel":"\"a\\\n\u001b\u0085\u2028é","seconds":30}"#;
        assert_eq!(String::from_utf8(line).unwrap(), format!("{expected}\n"));
    }
}
