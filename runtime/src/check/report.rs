//! Prints findings, each place once, and fails the process at its end.

use super::call::{Call, Test};
use super::known;
use super::locate::in_users_file;
use crate::os::{self, StandardError};
use crate::process::{PerProcess, lock};
use crate::settings::Settings;
use crate::{log, records};
use cranecl_compiler::Kernel;
use cranecl_compiler::check::{Finding, Kind, Place};
use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Display, Write as _};
use std::io::Write;
use std::path::Path;
use std::sync::{Arc, LazyLock, Mutex, OnceLock};

/// What makes a finding a repeat. One with no place has only its words.
type Key = (Result<Place, String>, Kind, bool);

#[derive(Default)]
struct Reported {
    /// Each as it was first reported, with its count since.
    faults: BTreeMap<Key, (Finding, u64)>,
    suppressed: BTreeSet<Key>,
    /// A place that kernels share is recorded for each, as each needs an entry of its own to be suppressed.
    recorded: BTreeSet<(Key, Option<String>)>,
}

/// What a report says beside its finding.
#[derive(Default)]
pub(crate) struct Circumstances {
    pub test: Option<String>,
    /// For a fault in the use of the API, the latest first.
    pub calls: Vec<String>,
}

static REPORTED: PerProcess<Mutex<Reported>> = PerProcess::new();
static AT_EXIT: OnceLock<fn()> = OnceLock::new();

/// If anything is checked, has `last_checks` called at exit, and then a fault turns a status of 0 into 1.
pub fn watch_exit(last_checks: fn()) {
    if !Settings::get().checks.is_empty() && AT_EXIT.set(last_checks).is_ok() {
        LazyLock::force(&known::ENTRIES);
        os::fail_at_exit_if(|| std::panic::catch_unwind(conclude).unwrap_or(true));
    }
}

/// If anything is checked, fails the run for an error of the driver's own, which the application might overlook.
pub fn report_failure(reason: impl Display) {
    if !Settings::get().checks.is_empty() {
        report(Finding::of_failure(reason));
    }
}

/// Of the call that this thread is in.
pub fn report(finding: Finding) {
    let calls = (finding.kind == Kind::Api).then(Call::current).flatten();
    report_of_calls(finding, None, calls.iter());
}

pub(super) fn report_of_calls<'a>(
    finding: Finding,
    kernel: Option<&Kernel>,
    calls: impl Iterator<Item = &'a Arc<Call>>,
) {
    let mut calls = calls.peekable();
    let test = calls.peek().and_then(|call| call.test.clone());
    deliver(finding, kernel, test, || calls.map(ToString::to_string).collect());
}

pub(crate) fn report_of_launch(finding: Finding, kernel: &Kernel) {
    deliver(finding, Some(kernel), Test::of_launch(), Vec::new);
}

fn deliver(mut finding: Finding, kernel: Option<&Kernel>, test: Option<Test>, calls: impl FnOnce() -> Vec<String>) {
    if let Some(texts) = kernel.and_then(Kernel::texts) {
        let places = finding.place.iter_mut().chain(finding.note.as_mut().map(|(place, _)| place));
        places.for_each(|place| *place = in_users_file(place, texts));
    }
    let key = (finding.place.clone().ok_or_else(|| finding.message.clone()), finding.kind, finding.is_warning);
    let is_known = known::is_known(&finding);
    let reported = &mut *lock(REPORTED.get());
    if is_known {
        if reported.suppressed.insert(key) {
            records::suppressed(&finding);
        }
        return;
    }
    let is_new_here = reported.recorded.insert((key.clone(), finding.kernel.clone()));
    let circumstances =
        is_new_here.then(|| Circumstances { test: test.map(|test| test.0.to_string()), calls: calls() });
    if let Some(circumstances) = &circumstances {
        records::fault(&finding, circumstances, !finding.is_warning && !Settings::get().only_reports);
    }
    match reported.faults.entry(key) {
        Entry::Occupied(first) => first.into_mut().1 += finding.count,
        Entry::Vacant(room) => {
            // A closed standard error leaves the status and the records.
            _ = StandardError.write_all(in_full(&finding, &circumstances.unwrap_or_default()).to_string().as_bytes());
            room.insert((finding, 0));
        }
    }
}

/// Tells whether the process is to fail.
fn conclude() -> bool {
    AT_EXIT.get().into_iter().for_each(|last_checks| last_checks());
    let Reported { faults: reported, suppressed, .. } = &*lock(REPORTED.get());
    // `cranecl run` says it once for all its processes.
    if let (count @ 1.., None) = (suppressed.len(), &Settings::get().run_folder) {
        log::print(format_args!("{count} known fault{} suppressed", if count == 1 { " was" } else { "s were" }));
    }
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
    let (path, here) = (Path::new(&place.file), std::env::current_dir().unwrap_or_default());
    let file = path.strip_prefix(here).unwrap_or(path).to_string_lossy();
    fmt::from_fn(move |f| write!(f, "{}:{}:{}", plain(&file), place.line, place.column))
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

fn in_full<'a>(finding: &'a Finding, Circumstances { test, calls }: &'a Circumstances) -> impl Display {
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
        for (lead, call) in ["in", "after"].iter().zip(calls) {
            writeln!(f, "    {lead} {}", plain(call))?;
        }
        test.iter().try_for_each(|test| writeln!(f, "    in the test {}", plain(test)))?;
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
            Vec::from_iter(in_full(&finding, &Circumstances::default()).to_string().lines()),
            [
                "a\\n::b:7:7: error: api: wrong",
                "    7 | \t\\u{1b}é x = 1;",
                "      | \t         ^",
                "    in kernel 'k'; 1 time in this launch",
            ]
        );
    }
}
