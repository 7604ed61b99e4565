//! Loading a loader or a driver in a process of its own, since it may crash or hang.

use crate::driver::{FILENAMES_VARIABLE, VENDORS_VARIABLE};
use crate::opencl::Provider;
use crate::os;
use anyhow::Result;
use serde::{Deserialize, Serialize};
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

const PATIENCE: Duration = Duration::from_secs(20);

#[derive(Serialize, Deserialize)]
pub struct Found {
    /// Where the dynamic linker found the library.
    pub file: String,
    pub platforms: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub enum Failure {
    Refused(String),
    /// What it did, as in "it crashed".
    Died(String),
}

fn load(library: &Path) -> Result<Found> {
    let provider = Provider::load(library)?;
    let file = os::file_of_code(provider.code_address()).unwrap_or(library.into()).display().to_string();
    Ok(Found {
        file,
        platforms: provider.platforms()?.into_iter().map(|platform| platform.name()).collect::<Result<_>>()?,
    })
}

/// The child's side. Its answer is a line of JSON, among whatever the library prints.
pub fn probe(library: &Path, out: &mut impl Write) -> Result<()> {
    std::thread::spawn(|| {
        std::thread::sleep(PATIENCE);
        let _ = answer(&Err(Failure::Died(format!("gave no answer in {PATIENCE:?}"))), &mut std::io::stdout());
        std::process::abort();
    });
    answer(&load(library).map_err(|error| Failure::Refused(format!("{error:#}"))), out)
}

fn answer(outcome: &Result<Found, Failure>, out: &mut impl Write) -> Result<()> {
    Ok(writeln!(out, "\n{}", serde_json::to_string(outcome)?)?)
}

/// Whether the system has a loader that finds no platform if `OCL_ICD_VENDORS` has this value.
pub fn loader_finds_nothing_in(vendors: &Path) -> bool {
    let select = |child: &mut Command| _ = child.env(VENDORS_VARIABLE, vendors).env_remove(FILENAMES_VARIABLE);
    in_prepared_child(os::LOADER.as_ref(), select).is_ok_and(|found| found.platforms.is_empty())
}

pub fn in_child(library: &Path) -> Result<Found, Failure> {
    in_prepared_child(library, |_| ())
}

fn in_prepared_child(library: &Path, prepare: impl FnOnce(&mut Command)) -> Result<Found, Failure> {
    let run = |command| {
        let mut child = Command::new(command);
        prepare(&mut child);
        child.args(["probe", "--"]).arg(library).stdin(Stdio::null()).output()
    };
    let output =
        std::env::current_exe().and_then(run).map_err(|error| Failure::Died(format!("could not be tried: {error}")))?;
    let answer = output.stdout.split(|&byte| byte == b'\n').find_map(|line| serde_json::from_slice(line).ok());
    answer.unwrap_or_else(|| Err(Failure::Died(format!("crashed ({})", output.status))))
}
