//! The report that `CRANECL_COVERAGE` names. Each process writes it anew when it exits, from the data of all.

use super::Destination;
use crate::log;
use crate::settings::Settings;
use cranecl_reports::Lock;
use cranecl_reports::coverage::Report;
use cranecl_reports::coverage::data::{COUNTS_EXTENSION, LOST_FILE, PROGRAM_EXTENSION};
use cranecl_reports::sources::Sources;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{fs, io};

const LOCK_FILE: &str = "lock";

/// As it was at the first build.
static WORKING_FOLDER: OnceLock<PathBuf> = OnceLock::new();

/// Without a report, any data is from before the user removed it, and goes too.
pub fn prepare(Destination { data, report }: &Destination) -> io::Result<()> {
    let Some(report) = report else { return Ok(()) };
    if fs::metadata(report).is_ok_and(|metadata| !metadata.is_file()) {
        return Err(io::Error::other("the report must be a regular file"));
    }
    fs::create_dir_all(data)?;
    let _turn = Lock::new(&data.join(LOCK_FILE))?;
    if !report.exists() {
        let has_extension = |path: &Path, wanted| path.extension().is_some_and(|extension| extension == wanted);
        for entry in fs::read_dir(data)? {
            let path = entry?.path();
            if has_extension(&path, COUNTS_EXTENSION)
                || has_extension(&path, PROGRAM_EXTENSION)
                || path.ends_with(LOST_FILE)
            {
                fs::remove_file(path)?;
            }
        }
        fs::write(report, "")?;
    }
    if WORKING_FOLDER.set(std::env::current_dir().unwrap_or_default()).is_ok() {
        // SAFETY: the library is never unloaded, so the handler stays callable.
        unsafe { libc::atexit(at_exit) };
    }
    Ok(())
}

extern "C" fn at_exit() {
    let Some(Destination { data, report: Some(report) }) = &Settings::get().coverage else { return };
    let outcome = std::panic::catch_unwind(|| write(data, report));
    if let Err(error) = outcome.unwrap_or_else(|_| Err(io::Error::other("internal error in cranecl"))) {
        log::print(format_args!("cannot write the coverage report: {}", error.to_string().escape_debug()));
    }
}

fn write(data: &Path, path: &Path) -> io::Result<()> {
    let sources = Sources::new(&Settings::get().sources, WORKING_FOLDER.get_or_init(PathBuf::new))?;
    let _turn = Lock::new(&data.join(LOCK_FILE))?;
    let report = Report::new(path, data, &sources)?;
    if report.are_some_lost {
        log::print("the coverage report lacks some counts, which a process could not write");
    }
    if report.spirv_modules > 0 {
        log::print("the coverage report leaves out what was built from SPIR-V");
    }
    report.write()
}
