//! Writes the coverage report, shows its table, and judges it.

use crate::text::{complain, count, plain};
use anyhow::{Context, Result, bail, ensure};
use cranecl_reports::coverage::{FileCoverage, Ratio, Report, Totals};
use cranecl_reports::sources::Sources;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

/// Only so many files get a row: those with the most lines missed.
const MAX_ROWS: usize = 20;

pub struct Coverage {
    file: PathBuf,
    folders: Vec<PathBuf>,
    least_percent: Option<f64>,
}

/// Shows at once whether the file can be written, and keeps an earlier run's from passing for this one's.
pub fn start_file(file: &Path, start: impl FnOnce(&Path) -> io::Result<()>) -> Result<()> {
    let is_special = fs::metadata(file).is_ok_and(|metadata| !metadata.is_file());
    ensure!(!is_special, "can't write {}: it is not a regular file", file.display());
    start(file).with_context(|| format!("can't write {}", file.display()))
}

impl Coverage {
    pub fn start(file: Option<PathBuf>, folders: &[PathBuf], least_percent: Option<f64>) -> Result<Option<Self>> {
        let Some(file) = file else {
            ensure!(least_percent.is_none(), "--fail-under needs --coverage FILE");
            return Ok(None);
        };
        start_file(&file, |file| fs::write(file, ""))?;
        Ok(Some(Self { file, folders: folders.into(), least_percent }))
    }

    /// Says why not, if the coverage does not pass.
    pub fn finish(&self, data: &Path, out: &mut impl Write) -> Result<bool> {
        let working_folder = env::current_dir().and_then(fs::canonicalize)?;
        let sources = Sources::new(&self.folders, &working_folder)?;
        let report = Report::new(&self.file, data, &sources).context("can't read the coverage data")?;
        report.write().context("can't write the coverage report")?;

        let is_judged =
            |path: &Path| !sources.are_named() || (sources.include(path) && !path.starts_with(report.saved_folder()));
        let (judged, others): (Vec<_>, Vec<_>) = report.files.iter().partition(|(path, _)| is_judged(path));
        let lines = total(&judged).lines;
        writeln!(out, "cranecl: kernel coverage is in {}", plain(self.file.display()))?;
        write_table(out, judged, &others, &working_folder)?;
        if report.spirv_modules > 0 {
            let modules = count(report.spirv_modules, "SPIR-V module", "SPIR-V modules");
            complain(format_args!("warning: coverage leaves out {modules}: only OpenCL C source is covered"));
        }
        if report.are_some_lost {
            bail!("the coverage is incomplete: a process could not write its counts, or they were removed");
        }
        let Some(least) = self.least_percent else { return Ok(true) };
        let passes = lines.found > 0 && lines.hit as f64 * 100.0 >= least * lines.found as f64;
        match lines.found {
            _ if passes => {}
            0 => complain("--fail-under: there is no kernel source to judge"),
            _ => complain(format_args!("--fail-under: {} of lines ran, which is under {least}%", percent(lines))),
        }
        Ok(passes)
    }
}

type Entry<'a> = (&'a PathBuf, &'a FileCoverage);

fn total(files: &[Entry]) -> Totals {
    files.iter().map(|(_, file)| file.totals()).sum()
}

/// Rounded down, so that only all is 100%.
fn percent(Ratio { hit, found }: Ratio) -> String {
    (hit * 1000).checked_div(found).map_or("-".into(), |tenths| format!("{}.{}%", tenths / 10, tenths % 10))
}

fn write_table(
    out: &mut impl Write,
    mut judged: Vec<Entry>,
    others: &[Entry],
    working_folder: &Path,
) -> io::Result<()> {
    writeln!(out, "{:>18} {:>18} {:>18}  file", "lines", "branches", "functions")?;
    let mut row = |Totals { lines, branches, functions }, title: &str| {
        let [lines, branches, functions] =
            [lines, branches, functions].map(|ratio| format!("{}/{} {:>6}", ratio.hit, ratio.found, percent(ratio)));
        writeln!(out, "{lines:>18} {branches:>18} {functions:>18}  {}", plain(title))
    };
    judged.sort_by_cached_key(|(_, file)| {
        let Ratio { hit, found } = file.totals().lines;
        std::cmp::Reverse(found - hit)
    });
    let (shown, rest) = judged.split_at(judged.len().min(MAX_ROWS));
    for (path, file) in shown {
        let remark = if file.was_never_built { " (in no program)" } else { "" };
        row(file.totals(), &format!("{}{remark}", path.strip_prefix(working_folder).unwrap_or(path).display()))?;
    }
    if !rest.is_empty() {
        row(total(rest), &count(rest.len() as u64, "more file", "more files"))?;
    }
    row(total(&judged), "total")?;
    if !others.is_empty() {
        row(
            total(others),
            &format!("{}, not in the total", count(others.len() as u64, "other source", "other sources")),
        )?;
    }
    Ok(())
}
