//! What the records add up to, and whether `--strict` accepts it.

use super::records::{Build, Kernel, Process, Records};
use crate::os;
use crate::text::{complain, count, plain, quoted_lines, time};
use regex_lite::Regex;
use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};
use std::time::Duration;

/// Failed builds that read the same.
struct Failure<'a> {
    process: &'a Process,
    build: &'a Build,
    is_excused: bool,
    times: u64,
}

pub struct Summary<'a> {
    records: &'a Records,
    failures: Vec<Failure<'a>>,
}

impl<'a> Summary<'a> {
    pub fn new(records: &'a Records, excuses: &[Regex]) -> Self {
        let mut failures = Vec::new();
        let mut indices = HashMap::new();
        for (process, build) in records.builds.iter().filter(|(_, build)| !build.ok) {
            let texts = [&build.log, &build.options, &build.source];
            let is_excused = excuses.iter().any(|excuse| texts.iter().any(|text| excuse.is_match(text)));
            let index = *indices.entry((&build.step, &build.options, &build.log, is_excused)).or_insert_with(|| {
                failures.push(Failure { process, build, is_excused, times: 0 });
                failures.len() - 1
            });
            failures[index].times += 1;
        }
        Self { records, failures }
    }

    fn failed_builds(&self, is_excused: bool) -> u64 {
        self.failures.iter().filter(|failure| failure.is_excused == is_excused).map(|failure| failure.times).sum()
    }

    fn launches(&self) -> u64 {
        self.records.kernels.iter().map(|(_, kernel)| kernel.launches).fold(0, u64::saturating_add)
    }

    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let built = || self.records.builds.iter().map(|(_, build)| build).filter(|build| build.ok);
        let programs = count(built().filter(|build| build.step != "compile").count() as u64, "program", "programs");
        let build_time = time(built().map(|build| Duration::from_nanos(build.nanoseconds)).sum());
        let excused = self.failed_builds(true);
        let failed = count(self.failed_builds(false) + excused, "build", "builds");
        let excused = if excused == 0 { String::new() } else { format!(" ({excused} excused)") };
        self.write_failed_builds(out, true)?;
        writeln!(
            out,
            "cranecl: {programs} built in {build_time}, {failed} failed{excused}, {}, {}",
            count(self.launches(), "launch", "launches"),
            count(self.records.processes, "process", "processes"),
        )?;
        let unportable = || built().map(|build| build.unportable).filter(|&warnings| warnings > 0);
        if let builds @ 1.. = unportable().count() as u64 {
            let warnings = count(unportable().fold(0, u64::saturating_add), "warning", "warnings");
            writeln!(out, "cranecl: {warnings} in {} would fail with --pedantic", count(builds, "build", "builds"))?;
        }
        self.write_kernels(out)
    }

    pub fn write_failed_builds(&self, out: &mut impl Write, with_excused: bool) -> io::Result<()> {
        for Failure { process, build, is_excused, times } in &self.failures {
            if *is_excused && !with_excused {
                continue;
            }
            write!(out, "cranecl: a {} failed in {}", plain(&build.step), plain(&process.command))?;
            if !build.options.is_empty() {
                write!(out, " with the options {:?}", build.options)?;
            }
            if *times > 1 {
                write!(out, ", {times} times")?;
            }
            write!(out, "{}:\n{}", if *is_excused { " (excused)" } else { "" }, quoted_lines(&build.log))?;
        }
        Ok(())
    }

    /// Longest first.
    fn write_kernels(&self, out: &mut impl Write) -> io::Result<()> {
        let mut totals = BTreeMap::<&str, (Duration, u64)>::new();
        for (_, Kernel { name, launches, nanoseconds, .. }) in &self.records.kernels {
            let total = totals.entry(name).or_default();
            *total = (total.0 + Duration::from_nanos(*nanoseconds), total.1.saturating_add(*launches));
        }
        let mut rows = Vec::from_iter(totals);
        rows.sort_by_key(|&(_, total)| std::cmp::Reverse(total));
        if !rows.is_empty() {
            writeln!(out, "{:>10} {:>12}  kernel", "launches", "time")?;
        }
        rows.into_iter().try_for_each(|(name, (duration, launches))| {
            writeln!(out, "{launches:>10} {:>12}  {}", time(duration), plain(name))
        })
    }

    /// A message for each kernel that was running when its process ended.
    pub fn interrupted_kernels(&self) -> impl Iterator<Item = String> {
        let kernels = self.records.kernels.iter();
        kernels.filter(|(process, kernel)| kernel.running > 0 && !os::is_running(process.pid)).map(
            |(process, kernel)| {
                format!("kernel {:?} was running when {} (process {}) ended", kernel.name, process.command, process.pid)
            },
        )
    }

    /// Says why not, if it does not.
    pub fn passes_strictly(&self) -> bool {
        let failed = self.failed_builds(false);
        let objections = [
            (
                failed > 0,
                format!(
                    "{} failed; --allow-failed-build excuses one that is meant to",
                    count(failed, "build", "builds")
                ),
            ),
            (self.launches() == 0, "no kernel ran".into()),
        ];
        let raised = || objections.iter().filter(|(holds, _)| *holds);
        raised().for_each(|(_, objection)| complain(format_args!("--strict: {objection}")));
        raised().next().is_none()
    }
}
