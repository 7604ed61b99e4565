//! The `CRANECL_*` variables of a run. They are also written beside the library, where the driver finds those that a
//! test runner has dropped from the environment.

use super::coverage::{Coverage, start_file};
use super::known;
use crate::cli::{CoverageArguments, RunArguments};
use crate::device::{self, DEVICE_VARIABLE};
use crate::driver::{PEDANTIC_VARIABLE, TemporaryDriver};
use crate::os;
use crate::text::complain;
use anyhow::{Context, Result};
use clap::ValueEnum;
use cranecl_reports::coverage::IN_RECORDS;
use cranecl_reports::{suppressions, trace};
use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf, absolute};

pub const RECORDS_VARIABLE: &str = "CRANECL_RECORDS";
const COVERAGE_VARIABLE: &str = "CRANECL_COVERAGE";
const SOURCES_VARIABLE: &str = "CRANECL_SOURCES";
const TRACE_VARIABLE: &str = "CRANECL_TRACE";
/// Tells the driver where to look for kernel files, though a child may work in another folder.
const RUN_FOLDER_KEY: &str = "CRANECL_RUN_FOLDER";
const CHECK_VARIABLE: &str = "CRANECL_CHECK";
const SUPPRESS_VARIABLE: &str = "CRANECL_SUPPRESS";
const SHUFFLE_VARIABLE: &str = "CRANECL_SHUFFLE";
const ON_FAULT_VARIABLE: &str = "CRANECL_ON_FAULT";

fn new_seed() -> u64 {
    let seed = RandomState::new().hash_one(()) % 1_000_000;
    complain(format_args!("to repeat this run's order, use --shuffle={seed}"));
    seed
}

pub struct Settings(BTreeMap<String, OsString>);

impl Settings {
    /// A flag wins over this process's own variable.
    pub fn new(arguments: &RunArguments) -> Result<Self> {
        let named = std::env::vars_os().filter_map(|(name, value)| Some((name.into_string().ok()?, value)));
        let mut settings =
            Self(named.filter(|(name, value)| name.starts_with("CRANECL_") && !value.is_empty()).collect());
        let kinds = Vec::from_iter(arguments.check.iter().filter_map(ValueEnum::to_possible_value));
        if !kinds.is_empty() {
            settings.set(CHECK_VARIABLE, Vec::from_iter(kinds.iter().map(|kind| kind.get_name())).join(","));
        } else if (arguments.strictness.wants_faults() || arguments.write_suppressions.is_some())
            && !settings.turn_checking_on()
        {
            settings.set(CHECK_VARIABLE, "all");
        }
        let inherited = settings.suppression_files().into_iter().filter(|_| arguments.suppress.is_empty());
        let mut files = Vec::from_iter(inherited.map(|file| known::full_name(&file)));
        let named = arguments.suppress.iter().chain(arguments.write_suppressions.iter().filter(|file| file.exists()));
        for file in named {
            suppressions::read(file).with_context(|| format!("can't read {}", file.display()))?;
            files.extend(Some(known::full_name(file)).filter(|file| !files.contains(file)));
        }
        match &files[..] {
            [] => {}
            [only] => settings.set(SUPPRESS_VARIABLE, only),
            _ => settings.set(SUPPRESS_VARIABLE, std::env::join_paths(&files)?),
        }
        if arguments.no_fail || arguments.write_suppressions.is_some() {
            settings.set(ON_FAULT_VARIABLE, "report");
        }
        if arguments.pedantic {
            settings.set(PEDANTIC_VARIABLE, "1");
        }
        if !arguments.device.is_empty() {
            settings.set(DEVICE_VARIABLE, arguments.device.join(","));
        }
        if let Some(seed) = arguments.shuffle {
            settings.set(SHUFFLE_VARIABLE, seed.unwrap_or_else(new_seed).to_string());
        }
        Ok(settings)
    }

    /// Starts the files that flags or variables name. The driver then only counts, and this process makes the report.
    pub fn start_files(&mut self, arguments: &RunArguments) -> Result<Option<Coverage>> {
        if let Some(file) = arguments.trace.clone().or_else(|| Some(self.0.get(TRACE_VARIABLE)?.into())) {
            // One that only the variable names may be shared with other processes, so it is added to.
            arguments.trace.iter().try_for_each(|file| start_file(file, trace::start))?;
            self.set(TRACE_VARIABLE, absolute(file)?);
        }
        let folders = source_folders(&arguments.coverage)?;
        if !folders.is_empty() {
            self.set(SOURCES_VARIABLE, std::env::join_paths(&folders)?);
        }
        let named = self.0.get(COVERAGE_VARIABLE).filter(|&value| value != IN_RECORDS).map(PathBuf::from);
        let coverage =
            Coverage::start(arguments.coverage.file.clone().or(named), &folders, arguments.coverage.fail_under)?;
        if coverage.is_some() {
            self.set(COVERAGE_VARIABLE, IN_RECORDS);
        }
        Ok(coverage)
    }

    pub fn settle_devices(&mut self, driver: &TemporaryDriver) -> Result<()> {
        if let Some(list) = self.0.get_mut(DEVICE_VARIABLE) {
            *list = device::settle(&list.to_string_lossy(), driver)?.into();
        }
        Ok(())
    }

    pub fn set(&mut self, name: &str, value: impl Into<OsString>) {
        self.0.insert(name.into(), value.into());
    }

    fn is(&self, name: &str, word: &str) -> bool {
        self.0.get(name).is_some_and(|value| value == word)
    }

    pub fn turn_checking_on(&self) -> bool {
        self.0.contains_key(CHECK_VARIABLE) && !["off", "0"].iter().any(|word| self.is(CHECK_VARIABLE, word))
    }

    pub fn check(&self, kind: &str) -> bool {
        let list = self.0.get(CHECK_VARIABLE).map(|list| list.to_string_lossy()).unwrap_or_default();
        list.split(',').any(|word| ["all", kind].contains(&word.trim()))
    }

    pub fn suppression_files(&self) -> Vec<PathBuf> {
        self.0.get(SUPPRESS_VARIABLE).map_or_else(Vec::new, |list| suppressions::listed_in(list))
    }

    pub fn only_report(&self) -> bool {
        self.is(ON_FAULT_VARIABLE, "report")
    }

    pub fn variables(&self) -> impl Iterator<Item = (&String, &OsStr)> {
        self.0.iter().map(|(name, value)| (name, value.as_os_str()))
    }

    pub fn write_beside(&self, library: &Path) -> Result<()> {
        let file = library.with_extension("settings");
        let mut stored = self.0.clone();
        stored.insert(RUN_FOLDER_KEY.into(), std::env::current_dir().unwrap_or_default().into());
        let written = fs::write(&file, serde_json::to_vec(&stored)?).and_then(|()| os::make_public(&file));
        written.with_context(|| format!("can't write {}", file.display()))
    }
}

/// Those that the flags name, or else the variable.
pub fn source_folders(arguments: &CoverageArguments) -> Result<Vec<PathBuf>> {
    let list = std::env::var_os(SOURCES_VARIABLE).filter(|_| arguments.sources.is_empty()).unwrap_or_default();
    let listed = std::env::split_paths(&list).filter(|folder| !folder.as_os_str().is_empty());
    let resolve =
        |folder: PathBuf| fs::canonicalize(&folder).with_context(|| format!("can't search {}", folder.display()));
    arguments.sources.iter().cloned().chain(listed).map(resolve).collect()
}
