//! Keeps the counts of coverage in files, and without `cranecl run` makes the report of them at exit.

#[allow(unsafe_code, reason = "kernels count in a mapping")]
mod counts;
#[allow(unsafe_code, reason = "it asks the C library for a call at exit")]
mod report;

use crate::process::{PerProcess, lock};
use crate::settings::Settings;
use crate::{log, records};
use counts::CountsFile;
use cranecl_compiler::Counters;
use cranecl_compiler::ir::coverage::Coverage;
use cranecl_reports::coverage::data::{FORMAT, program_file};
use serde::Serialize;
use std::cell::Cell;
use std::hash::{DefaultHasher, Hasher};
use std::path::PathBuf;
use std::sync::{Mutex, OnceLock};
use std::{fs, io};

/// Where coverage is to go.
#[derive(Debug, PartialEq)]
pub struct Destination {
    pub data: PathBuf,
    /// Absent if the command makes it.
    pub report: Option<PathBuf>,
}

impl Destination {
    pub fn of_report(report: PathBuf) -> Self {
        Self { data: report.with_added_extension("data"), report: Some(report) }
    }
}

/// Calls `write` if coverage is wanted. After an error, which is reported once, nothing more is written.
fn with_file<T>(write: impl FnOnce(&mut CountsFile, &Destination) -> io::Result<T>) -> Option<T> {
    static FILE: PerProcess<OnceLock<Mutex<Option<CountsFile>>>> = PerProcess::new();
    let destination = Settings::get().coverage.as_ref()?;
    let complain = |error: &io::Error| {
        log::print(format_args!("cannot write coverage data in {:?}: {error}", destination.data));
        records::note_loss(&destination.data);
    };
    let create = || report::prepare(destination).and_then(|()| CountsFile::create(&destination.data));
    let mut file = lock(FILE.get().get_or_init(|| Mutex::new(create().inspect_err(complain).ok())));
    let result = write(file.as_mut()?, destination).inspect_err(complain).ok();
    if result.is_none() {
        *file = None;
    }
    result
}

/// Builds of the same text with the same counters, in any process, are one program.
struct Program {
    id: u64,
    counters: usize,
}

pub fn register(coverage: &Coverage) -> Box<dyn Counters> {
    #[derive(Serialize)]
    struct Description<'a> {
        format: u32,
        folder: &'a str,
        #[serde(flatten)]
        coverage: &'a Coverage,
    }
    let id = with_file(|file, destination| {
        let folder = std::env::current_dir().unwrap_or_default();
        let text = serde_json::to_vec(&Description { format: FORMAT, folder: &folder.to_string_lossy(), coverage })?;
        let mut hasher = DefaultHasher::new();
        hasher.write(&text);
        let (id, unfinished) = (hasher.finish(), file.path().with_extension("unfinished"));
        let path = program_file(&destination.data, id);
        if !path.exists() {
            fs::write(&unfinished, text)?;
            // Another user's process may have been quicker.
            fs::rename(&unfinished, &path).or_else(|error| if path.exists() { Ok(()) } else { Err(error) })?;
        }
        Ok(id)
    });
    Box::new(Program { id: id.unwrap_or_default(), counters: coverage.counters as usize })
}

impl Counters for Program {
    fn lend(&self, work: &mut dyn FnMut(&[Cell<u64>])) {
        let set = (self.counters > 0).then(|| with_file(|file, _| file.take(self.id, self.counters))).flatten();
        let Some(set) = set else { return work(&vec![Cell::new(0); self.counters]) };
        work(Cell::from_mut(set).as_slice_of_cells());
        with_file(|file, _| {
            file.give_back(self.id, set);
            Ok(())
        });
    }
}
