//! `cranecl run` and `cranecl report`.

mod faults;
mod locate;
mod records;
mod sarif;
mod summary;

use crate::cli::{ReportArguments, RunArguments};
use crate::driver::{self, TemporaryDriver};
use crate::text::complain;
use crate::{install, os};
use anyhow::{Context, Result};
use clap::ValueEnum;
use records::Records;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use summary::Summary;

const RECORDS_VARIABLE: &str = "CRANECL_RECORDS";

/// The statuses that shells give.
const NOT_EXECUTABLE: u8 = 126;
const NOT_FOUND: u8 = 127;

pub fn run(arguments: RunArguments) -> Result<ExitCode> {
    let RunArguments { summary: wants_summary, strictness, command, .. } = &arguments;
    let driver = TemporaryDriver::new()?;
    let records_folder = records_folder(driver.folder())?;
    let mut child = Command::new(&command[0]);
    child.args(&command[1..]).env(RECORDS_VARIABLE, &records_folder);
    let (variable, value, other_variable) = driver::selection(&driver.library(), &driver.vendors());
    child.env(variable, value).env_remove(other_variable);
    if install::is_needed() {
        complain(install::WHY_NEEDED);
    }
    set_checking(&mut child, &arguments)?;
    let status = match os::run_in_foreground(&mut child) {
        Ok(status) => status,
        Err(error) => {
            complain(format_args!("can't run {}: {error}", command[0].display()));
            return Ok(if error.kind() == ErrorKind::NotFound { NOT_FOUND } else { NOT_EXECUTABLE }.into());
        }
    };

    let judge = || -> Result<bool> {
        let records = Records::read(&records_folder)?;
        let summary = Summary::new(&records, &strictness.allow_failed_build);
        if *wants_summary {
            summary.write(&mut std::io::stderr())?;
        } else if strictness.strict {
            summary.write_failed_builds(&mut std::io::stderr(), false)?;
        }
        if !status.success() {
            if status.code().is_none() {
                complain(format_args!("{} was ended by {status}", command[0].display()));
            }
            summary.interrupted_kernels().for_each(complain);
        }
        Ok(faults::judge(&records, strictness.sarif.as_deref())? & (!strictness.strict || summary.passes_strictly()))
    };
    let passes = judge().inspect_err(|error| complain(format_args!("{error:#}"))).unwrap_or(false);
    Ok(if status.success() { u8::from(!passes) } else { os::exit_code(status) }.into())
}

pub fn report(ReportArguments { folder, strictness }: ReportArguments, out: &mut impl Write) -> Result<ExitCode> {
    let records = Records::read(&folder)?;
    let summary = Summary::new(&records, &strictness.allow_failed_build);
    summary.write(out)?;
    let is_clean = faults::judge(&records, strictness.sarif.as_deref())?;
    Ok(u8::from((strictness.strict && !summary.passes_strictly()) || !is_clean).into())
}

fn set_checking(child: &mut Command, arguments: &RunArguments) -> Result<()> {
    let kinds = Vec::from_iter(arguments.check.iter().filter_map(ValueEnum::to_possible_value));
    if !kinds.is_empty() {
        child.env("CRANECL_CHECK", Vec::from_iter(kinds.iter().map(|kind| kind.get_name())).join(","));
    }
    if let Some(file) = &arguments.suppress {
        let found = std::fs::File::open(file).and_then(|_| std::path::absolute(file));
        child.env("CRANECL_SUPPRESS", found.with_context(|| format!("can't read {}", file.display()))?);
    }
    if arguments.no_fail {
        child.env("CRANECL_ON_FAULT", "report");
    }
    Ok(())
}

/// A new folder, so that only this run is counted. It is inside the user's own, and stays, if there is one.
fn records_folder(temporary: &Path) -> Result<PathBuf> {
    let chosen = std::env::var_os(RECORDS_VARIABLE).filter(|folder| !folder.is_empty());
    let parent = std::path::absolute(chosen.as_ref().map_or(temporary, Path::new))?;
    let folder =
        std::fs::create_dir_all(&parent).and_then(|()| tempfile::Builder::new().prefix("run-").tempdir_in(&parent));
    Ok(folder.with_context(|| format!("can't keep records in {}", parent.display()))?.keep())
}
