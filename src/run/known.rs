//! Files of known faults: adding today's, and naming the entries that are no longer needed.

use super::records::{Fault, Place, Records};
use super::settings::Settings;
use crate::cli::Check;
use crate::text::{complain, count};
use anyhow::{Context, Result};
use clap::ValueEnum;
use cranecl_reports::suppressions::{self, ACCESS, Entry, is_built_in};
use std::collections::BTreeSet;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

const HEADING: &str = "# Known faults, for `cranecl run --suppress`: KIND KERNEL [FILE] [| CODE]\n";
/// How the messages end for access that a buffer's flags forbid.
const FORBIDDEN: [&str; 2] = ["and is read-only", "and is write-only"];

/// What finds the file from any folder.
pub fn full_name(file: &Path) -> PathBuf {
    std::path::absolute(file).ok().filter(|_| !is_built_in(file)).unwrap_or(file.into())
}

fn entries_for(fault: &Fault, working_folder: &Path) -> Vec<String> {
    let (kind, kernel) = (&fault.kind, fault.kernel.as_deref().unwrap_or_default());
    // Such an access must be performed, as the application counts on it.
    if kind == "memory" && FORBIDDEN.iter().any(|ending| fault.message.ends_with(ending)) {
        return vec![suppressions::Fault { kind: ACCESS, kernel, file: "", text: "" }.entry()];
    }
    let entry = |place: Option<&Place>| {
        // A file elsewhere may have another path on another machine, and `program.cl` is no file.
        let path = place.map(|place| Path::new(&place.file)).filter(|path| path.is_absolute());
        let path = path.and_then(|path| path.strip_prefix(working_folder).ok().or(path.file_name().map(Path::new)));
        let (file, text) =
            (&path.unwrap_or(Path::new("")).to_string_lossy(), place.map_or(&fault.message, |it| &it.text));
        suppressions::Fault { kind, kernel, file, text }.entry()
    };
    // Either side of a race may be the one that is reported next time.
    let other_side = fault.other_place.as_ref().filter(|_| kind == "races");
    [fault.place.as_ref()].into_iter().chain(other_side.map(Some)).map(entry).collect()
}

/// Makes the file if it is missing, and keeps all that it has.
pub fn add(file: &Path, faults: &[Fault]) -> Result<usize> {
    let working_folder = std::env::current_dir().and_then(std::fs::canonicalize)?;
    let errors = faults.iter().filter(|fault| fault.level == "error" && fault.kind != "unchecked");
    let mut entries = BTreeSet::from_iter(errors.flat_map(|fault| entries_for(fault, &working_folder)));
    let mut append = || {
        let mut out = File::options().append(true).create(true).open(file)?;
        let before = suppressions::read(file)?;
        before.lines().for_each(|line| _ = entries.remove(line.trim()));
        let start = match before.chars().last() {
            None => HEADING,
            Some(last) if last != '\n' && !entries.is_empty() => "\n",
            Some(_) => "",
        };
        out.write_all(entries.iter().fold(start.to_owned(), |text, entry| text + entry + "\n").as_bytes())
    };
    append().with_context(|| format!("can't write {}", file.display()))?;
    Ok(entries.len())
}

pub fn count_suppressed(records: &Records) {
    if let faults @ 1.. = records.suppressed.len() as u64 {
        complain(format_args!("{} suppressed", count(faults, "known fault was", "known faults were")));
    }
}

/// Those for kinds that were not checked are left out, and so are the built-in files.
pub fn name_unused_entries(records: &Records, settings: &Settings) {
    let values = Vec::from_iter(Check::value_variants().iter().filter_map(ValueEnum::to_possible_value));
    let kinds = Vec::from_iter(values.iter().map(|value| value.get_name()).filter(|&name| name != "all"));
    let was_checked = |entry: &Entry| {
        let has_kind = |kind: &str| entry.has_kind(kind) || (kind == "memory" && entry.has_kind(ACCESS));
        kinds.iter().any(|kind| has_kind(kind)) && kinds.iter().all(|kind| !has_kind(kind) || settings.check(kind))
    };
    for file in settings.suppression_files().iter().filter(|file| !is_built_in(file)) {
        let (entries, _) = suppressions::parse(&suppressions::read(file).unwrap_or_default(), &kinds);
        let name = file.strip_prefix(std::env::current_dir().unwrap_or_default()).unwrap_or(file).display();
        for entry in entries.iter().filter(|entry| was_checked(entry) && !records.used_entries.contains(&entry.text)) {
            complain(format_args!("warning: {name}:{}: this entry suppressed nothing: {}", entry.line, entry.text));
        }
    }
}
