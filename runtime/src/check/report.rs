//! Prints findings, each place once, and fails the process at its end.

use super::suppressions::Suppressions;
use crate::os::{self, StandardError};
use crate::process::{PerProcess, lock};
use crate::settings::Settings;
use crate::{log, records};
use cranecl_compiler::check::{Finding, Kind, Place};
use std::collections::BTreeMap;
use std::fmt::{self, Display, Write as _};
use std::io::Write;
use std::sync::{LazyLock, Mutex, OnceLock};

/// What makes a finding a repeat. One with no place has only its words.
type Key = (Result<Place, String>, Kind, bool);

/// Each as it was first reported, with its count since.
static REPORTED: PerProcess<Mutex<BTreeMap<Key, (Finding, u64)>>> = PerProcess::new();
static AT_EXIT: OnceLock<fn()> = OnceLock::new();

static SUPPRESSIONS: LazyLock<Suppressions> = LazyLock::new(|| {
    let Some(path) = &Settings::get().suppressions else { return Suppressions::default() };
    let (suppressions, complaints) = match std::fs::read(path) {
        Ok(bytes) => Suppressions::parse(&String::from_utf8_lossy(&bytes)),
        Err(error) => (Suppressions::default(), vec![format!("it can't be read: {error}")]),
    };
    complaints.iter().for_each(|complaint| log::print(format_args!("CRANECL_SUPPRESS is {path:?}, and {complaint}")));
    suppressions
});

/// If anything is checked, has `last_checks` called at exit, and then a fault turns a status of 0 into 1.
pub fn watch_exit(last_checks: fn()) {
    if !Settings::get().checks.is_empty() && AT_EXIT.set(last_checks).is_ok() {
        LazyLock::force(&SUPPRESSIONS);
        os::fail_at_exit_if(|| std::panic::catch_unwind(conclude).unwrap_or(true));
    }
}

pub fn is_suppressed(kind: Kind, kernel: &str) -> bool {
    SUPPRESSIONS.cover(kind, kernel)
}

/// If anything is checked, fails the run for an error of the driver's own, which the application might overlook.
pub fn report_failure(reason: impl Display) {
    if !Settings::get().checks.is_empty() {
        report(Finding::of_failure(reason));
    }
}

pub fn report(finding: Finding) {
    if finding.kind != Kind::Unchecked && is_suppressed(finding.kind, finding.kernel.as_deref().unwrap_or_default()) {
        return;
    }
    let key = (finding.place.clone().ok_or_else(|| finding.message.clone()), finding.kind, finding.is_warning);
    let mut reported = lock(REPORTED.get());
    if let Some((_, repeats)) = reported.get_mut(&key) {
        *repeats += finding.count;
        return;
    }
    // A closed standard error leaves the status and the records.
    _ = StandardError.write_all(in_full(&finding).to_string().as_bytes());
    records::fault(&finding, !finding.is_warning && !Settings::get().only_reports);
    reported.insert(key, (finding, 0));
}

/// Tells whether the process is to fail.
fn conclude() -> bool {
    AT_EXIT.get().into_iter().for_each(|last_checks| last_checks());
    let reported = lock(REPORTED.get());
    for (finding, repeats) in reported.values().filter(|(_, repeats)| *repeats > 0) {
        let place = finding.place.as_ref().map_or_else(|| finding.message.clone(), |place| position(place).to_string());
        log::print(format_args!(
            "{} times in all: {}: {}",
            finding.count + repeats,
            finding.kind.name(),
            plain(&place)
        ));
    }
    let errors = reported.values().filter(|(finding, _)| !finding.is_warning).count();
    if errors > 0 {
        log::print(format_args!("checking found {errors} fault{}", if errors == 1 { "" } else { "s" }));
    }
    errors > 0 && !Settings::get().only_reports
}

/// Users' text, which must not steer a terminal or start a line of its own.
fn plain(text: &str) -> impl Display {
    fmt::from_fn(move |f| {
        text.chars().try_for_each(|character| match character {
            _ if character.is_control() && character != '\t' => write!(f, "{}", character.escape_default()),
            _ => f.write_char(character),
        })
    })
}

fn position(place: &Place) -> impl Display {
    fmt::from_fn(move |f| write!(f, "{}:{}:{}", plain(&place.file), place.line, place.column))
}

fn quotation(place: &Place) -> impl Display {
    fmt::from_fn(move |f| {
        // A SPIR-V module gives a line's number without its text.
        if place.text.is_empty() {
            return Ok(());
        }
        writeln!(f, "{:>5} | {}", place.line, plain(&place.text))?;
        let Some(before) = place.text.get(..place.column.saturating_sub(1) as usize) else { return Ok(()) };
        let indent = plain(before).to_string().replace(|character| character != '\t', " ");
        writeln!(f, "{:width$} | {indent}^", "", width = place.line.to_string().len().max(5))
    })
}

fn in_full(finding: &Finding) -> impl Display {
    fmt::from_fn(move |f| {
        let Finding { kind, is_warning, message, place, kernel, work_item, count, note } = finding;
        let start = place.as_ref().map_or("cranecl".into(), |place| position(place).to_string());
        writeln!(f, "{start}: {}: {}: {}", if *is_warning { "warning" } else { "error" }, kind.name(), plain(message))?;
        place.iter().try_for_each(|place| quotation(place).fmt(f))?;
        if let Some(kernel) = kernel {
            write!(f, "    in kernel '{}'", plain(kernel))?;
            work_item.iter().try_for_each(|[x, y, z]| write!(f, ", work-item ({x}, {y}, {z})"))?;
            writeln!(f, "; {count} time{} in this launch", if *count == 1 { "" } else { "s" })?;
        }
        note.iter()
            .try_for_each(|(place, text)| write!(f, "{}: note: {}\n{}", position(place), plain(text), quotation(place)))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_users_text_stays_on_its_line_and_the_caret_under_it() {
        let place = Place { file: "a\n::b".into(), line: 7, column: 7, text: "\t\x1bé x = 1;".into() };
        let finding = Finding { place: Some(place), kernel: Some("k".into()), ..Finding::of_api("wrong".into()) };
        assert_eq!(
            Vec::from_iter(in_full(&finding).to_string().lines()),
            [
                "a\\n::b:7:7: error: api: wrong",
                "    7 | \t\\u{1b}é x = 1;",
                "      | \t         ^",
                "    in kernel 'k'; 1 time in this launch",
            ]
        );
    }
}
