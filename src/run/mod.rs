//! `cranecl run` and `cranecl report`.

mod coverage;
mod faults;
mod gaps;
mod junit;
mod known;
mod locate;
mod records;
mod sarif;
mod settings;
mod summary;
mod wheels;

use crate::cli::{Check, ReportArguments, RunArguments, Strictness};
use crate::driver::{self, TemporaryDriver};
use crate::text::{complain, count};
use crate::{install, os};
use anyhow::Result;
use clap::ValueEnum;
use coverage::Coverage;
use gaps::{Demands, Gap, Severity};
use locate::Locator;
use records::{Records, RunFolder};
use settings::{RECORDS_VARIABLE, Settings};
use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::process::{Command, ExitCode};
use summary::Summary;

/// The statuses that shells give.
const NOT_EXECUTABLE: u8 = 126;
const NOT_FOUND: u8 = 127;

pub fn run(arguments: RunArguments) -> Result<ExitCode> {
    let RunArguments { summary: wants_summary, strictness, command, .. } = &arguments;
    write_unfinished(strictness)?;
    install::examine_ignored_variables()?;
    arguments.write_suppressions.as_deref().map(|file| known::add(file, &[])).transpose()?;
    let mut settings = Settings::new(&arguments)?;
    let coverage = settings.start_files(&arguments)?;
    let driver = TemporaryDriver::new()?;
    settings.settle_devices(&driver)?;
    let folder = RunFolder::new(driver.folder())?;
    settings.set(RECORDS_VARIABLE, folder.path());
    settings.write_beside(&driver.library())?;

    let (variable, value, other_variable) = driver::selection(&driver.library(), &driver.vendors());
    let file = if cfg!(windows) { None } else { wheels::file_that_hides_them(command[0].as_ref(), &driver) };
    let mut child = Command::new(&command[0]);
    child.args(&command[1..]).envs(settings.variables());
    child.env(variable, file.unwrap_or(value)).env_remove(other_variable);
    let status = os::run_in_foreground(&mut child);
    let records = folder.read();
    let status = match status {
        Ok(status) => status,
        Err(error) => return Ok(explain_failed_start(&arguments, &error).into()),
    };

    let judge = || -> Result<bool> {
        let records = records?;
        let summary = Summary::new(&records, &strictness.allow_failed_build);
        if *wants_summary {
            summary.write(&mut io::stderr())?;
        } else if strictness.strict {
            summary.write_failed_builds(&mut io::stderr(), false)?;
        }
        if !status.success() {
            if status.code().is_none() {
                complain(format_args!("{} was ended by {status}", command[0].display()));
            }
            summary.interrupted_kernels().for_each(complain);
        }
        known::name_unused_entries(&records, &settings);
        if let Some(file) = &arguments.write_suppressions {
            let entries = count(known::add(file, &records.faults)? as u64, "entry", "entries");
            complain(format_args!("added {entries} to {}", file.display()));
        }
        passes(&records, &summary, strictness, demands(strictness, &settings))
    };
    let verdict =
        |outcome: Result<bool>| outcome.inspect_err(|error| complain(format_args!("{error:#}"))).unwrap_or(false);
    let is_covered = coverage.is_none_or(|coverage| verdict(coverage.finish(folder.path(), &mut io::stderr())));
    let passes = verdict(judge()) && is_covered;
    Ok(if status.success() { u8::from(!passes) } else { os::exit_code(status) }.into())
}

pub fn report(
    ReportArguments { folder, strictness, coverage }: ReportArguments,
    out: &mut impl Write,
) -> Result<ExitCode> {
    write_unfinished(&strictness)?;
    let coverage = Coverage::start(coverage.file.clone(), &settings::source_folders(&coverage)?, coverage.fail_under)?;
    let records = Records::read(&folder)?;
    let summary = Summary::new(&records, &strictness.allow_failed_build);
    // A folder of coverage data alone has nothing to summarise.
    if coverage.is_none() || records.processes > 0 {
        summary.write(out)?;
    }
    let is_covered = coverage.map_or(Ok(true), |coverage| coverage.finish(&folder, out))?;
    let wants_faults = strictness.wants_faults();
    let demands = Demands {
        are_judged: strictness.strict || wants_faults,
        if_all_unchecked: wants_faults.then_some(Severity::Failure),
    };
    Ok(u8::from(!passes(&records, &summary, &strictness, demands)? || !is_covered).into())
}

fn demands(strictness: &Strictness, settings: &Settings) -> Demands {
    let severity = if settings.only_report() { Severity::Tolerated } else { Severity::Failure };
    Demands {
        are_judged: strictness.strict || settings.turn_checking_on(),
        if_all_unchecked: settings.turn_checking_on().then_some(severity),
    }
}

/// Says why not, if it does not, and writes the files of faults.
fn passes(records: &Records, summary: &Summary, strictness: &Strictness, demands: Demands) -> Result<bool> {
    let (faults, gaps) = (faults::distinct(records), gaps::find(records, demands));
    let working_folder = std::env::current_dir().unwrap_or_default();
    let shown = faults.iter().map(|&(fault, _)| fault).filter(|fault| fault.fails || strictness.wants_faults());
    let locator = Locator::new(&working_folder, shown);
    known::count_suppressed(records);
    let is_clean = faults::judge(&faults, &locator);
    for gap in &gaps {
        complain(format_args!("{}: {}", if gap.severity == Severity::Failure { "error" } else { "warning" }, gap.text));
    }
    let is_strict_enough = !strictness.strict || summary.passes_strictly();
    strictness.sarif.as_deref().map(|file| sarif::write(file, &faults, &gaps, &locator)).transpose()?;
    strictness.junit.as_deref().map(|file| junit::write(file, records, &faults, &gaps, &locator)).transpose()?;
    Ok(is_clean && is_strict_enough && gaps.iter().all(|gap| gap.severity != Severity::Failure))
}

/// Shows at once whether the files can be written, and keeps an earlier run's from passing for this one's.
fn write_unfinished(Strictness { sarif, junit, .. }: &Strictness) -> Result<()> {
    // A pipe or a terminal must get only one report.
    let is_file = |file: &&Path| !std::fs::metadata(file).is_ok_and(|it| !it.is_file() && !it.is_dir());
    let gaps = &[Gap { severity: Severity::Failure, text: "the run did not finish".into() }];
    let locator = &Locator::new(Path::new(""), std::iter::empty());
    sarif.as_deref().filter(is_file).map(|file| sarif::write(file, &[], gaps, locator)).transpose()?;
    junit
        .as_deref()
        .filter(is_file)
        .map(|file| junit::write(file, &Records::default(), &[], gaps, locator))
        .transpose()?;
    Ok(())
}

/// Gives the status.
fn explain_failed_start(arguments: &RunArguments, error: &io::Error) -> u8 {
    let program = arguments.command[0].to_string_lossy();
    complain(format_args!("can't run {program}: {error}"));
    if !arguments.check.is_empty() && program.split(',').all(|word| Check::from_str(word, false).is_ok()) {
        complain(format_args!("to choose what is checked, write --check={program}"));
    }
    if arguments.shuffle == Some(None) && program.parse::<u64>().is_ok() {
        complain(format_args!("to choose the seed, write --shuffle={program}"));
    }
    if error.kind() == ErrorKind::NotFound { NOT_FOUND } else { NOT_EXECUTABLE }
}
