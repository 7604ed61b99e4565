//! The faults that `CRANECL_SUPPRESS` lists, and which of its entries are used.

use crate::process::{PerProcess, lock};
use crate::settings::Settings;
use crate::{log, records};
use cranecl_compiler::check::{Finding, Kind, Place};
use cranecl_reports::suppressions::{self, Entry, Fault};
use std::collections::HashSet;
use std::sync::{LazyLock, Mutex};

pub static ENTRIES: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    let read = |path: &std::path::PathBuf| {
        let (entries, complaints) = match suppressions::read(path) {
            Ok(text) => suppressions::parse(&text, &Kind::CHOICES.map(Kind::name)),
            Err(error) => (Vec::new(), vec![format!("it can't be read: {error}")]),
        };
        complaints
            .iter()
            .for_each(|complaint| log::print(format_args!("CRANECL_SUPPRESS is {path:?}, and {complaint}")));
        entries
    };
    Settings::get().suppressions.iter().flat_map(read).collect()
});

/// Tells whether there are any.
fn note_use<'a>(entries: impl Iterator<Item = &'a Entry>) -> bool {
    static USED: PerProcess<Mutex<HashSet<String>>> = PerProcess::new();
    let note = |entry: &&Entry| {
        if lock(USED.get()).insert(entry.text.clone()) {
            records::entry_used(&entry.text);
        }
    };
    entries.inspect(note).count() > 0
}

/// For a launch that has read-only or write-only buffers.
pub fn allows_access(kernel: &str) -> bool {
    note_use(ENTRIES.iter().filter(|entry| entry.allows_access(kernel)))
}

pub fn is_known(finding: &Finding) -> bool {
    let is_covered = |place: Option<&Place>| {
        let (file, text) = place.map_or(("", &finding.message), |place| (&place.file, &place.text));
        let fault =
            Fault { kind: finding.kind.name(), kernel: finding.kernel.as_deref().unwrap_or_default(), file, text };
        note_use(ENTRIES.iter().filter(|entry| entry.covers(fault)))
    };
    let is_known = finding.kind != Kind::Unchecked && is_covered(finding.place.as_ref());
    // Either side of a race may be the one that is reported, so the entry for the other is not idle.
    if let Some((other, _)) = finding.note.as_ref().filter(|_| is_known && finding.kind == Kind::Races) {
        is_covered(Some(other));
    }
    is_known
}
