//! Adds up the counts of all programs and processes by the user's files and lines.

pub mod data;
mod lcov;
mod places;
mod saved;
mod unbuilt;

use crate::sources::{Position, SourceFile, Sources, is_kernel_file};
use data::{Data, Function, Point, Program, Unit, naming};
use places::Places;
use saved::Saved;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// The value of `CRANECL_COVERAGE` that keeps the counts among the records, and leaves the report to the command.
pub const IN_RECORDS: &str = "records";

/// What makes a branch the same in two programs.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct BranchKey {
    at: Position,
    /// One use of a macro may make several functions, and several branches in each.
    function: usize,
    number: usize,
    outcomes: usize,
}

#[derive(Default)]
pub struct FileCoverage {
    lines: BTreeMap<u32, u64>,
    /// The calls, by line and name.
    functions: BTreeMap<(u32, String), u64>,
    branches: BTreeMap<BranchKey, Vec<u64>>,
    pub was_never_built: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Ratio {
    pub hit: u64,
    pub found: u64,
}

impl Ratio {
    fn of<'a>(counts: impl Iterator<Item = &'a u64>) -> Self {
        counts.fold(Self::default(), |sum, &count| sum.plus(Self { hit: (count > 0).into(), found: 1 }))
    }

    fn plus(self, other: Self) -> Self {
        Self { hit: self.hit + other.hit, found: self.found + other.found }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Totals {
    pub lines: Ratio,
    pub branches: Ratio,
    pub functions: Ratio,
}

impl std::iter::Sum for Totals {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |a, b| Self {
            lines: a.lines.plus(b.lines),
            branches: a.branches.plus(b.branches),
            functions: a.functions.plus(b.functions),
        })
    }
}

impl FileCoverage {
    pub fn totals(&self) -> Totals {
        Totals {
            lines: Ratio::of(self.lines.values()),
            branches: Ratio::of(self.branches.values().flatten()),
            functions: Ratio::of(self.functions.values()),
        }
    }
}

pub struct Report {
    pub files: BTreeMap<PathBuf, FileCoverage>,
    /// These have no counts.
    pub spirv_modules: u64,
    pub are_some_lost: bool,
    path: PathBuf,
    saved: Saved,
}

fn add(total: &mut u64, count: u64) {
    *total = total.saturating_add(count);
}

impl Report {
    /// From the data in a folder and those inside it, for writing to `path`.
    pub fn new(path: &Path, folder: &Path, sources: &Sources) -> io::Result<Self> {
        let Data { programs, counts, are_some_lost } = Data::read(folder)?;
        let are_some_lost = are_some_lost || counts.keys().any(|id| !programs.contains_key(id));
        let (path, saved) = (path.into(), Saved::beside(path)?);
        let mut report = Self { files: BTreeMap::new(), spirv_modules: 0, are_some_lost, path, saved };
        for (id, file) in programs {
            let program = Program::read(&file).map_err(naming(&file))?;
            let counts = counts.get(&id).map_or(&[][..], Vec::as_slice);
            if ![0, program.counters].contains(&counts.len()) {
                return Err(naming(&file)(data::damaged()));
            }
            add(&mut report.spirv_modules, program.spirv_modules);
            for unit in &program.units {
                report.add_unit(unit, counts, Places::new(unit, &program.folder, sources));
            }
        }
        if sources.are_named() {
            report.add_unbuilt_files(sources);
        }
        Ok(report)
    }

    fn add_unit(&mut self, unit: &Unit, counts: &[u64], mut places: Places) {
        let mut names = BTreeMap::<Point, BTreeSet<&str>>::new();
        unit.functions.iter().for_each(|function| _ = names.entry(function.at).or_default().insert(&function.name));
        for function in &unit.functions {
            let ordinal = names[&function.at].range(..function.name.as_str()).count();
            self.add_function(function, ordinal, &function.tallies(counts), &mut places);
        }
    }

    fn add_function(&mut self, function: &Function, ordinal: usize, tallies: &[u64], places: &mut Places) {
        // A line ran as often as the most frequent thing on it.
        let mut lines = BTreeMap::<(usize, PathBuf, u32), u64>::new();
        let mut reach = |point: Point, count: u64| {
            let (path, at) = places.find(point, &mut self.saved);
            let most = lines.entry((point.0, path.clone(), at.line)).or_default();
            *most = count.max(*most);
            (path, at)
        };
        let (path, at) = reach(function.at, tallies[function.calls]);
        let calls = self.files.entry(path).or_default().functions.entry((at.line, function.name.clone())).or_default();
        add(calls, tallies[function.calls]);
        function.statements.iter().for_each(|&(point, tally)| _ = reach(point, tallies[tally]));

        let mut numbers = BTreeMap::<Point, usize>::new();
        for (point, outcomes) in &function.branches {
            let counts = || outcomes.iter().map(|&tally| tallies[tally]);
            let (path, at) = reach(*point, counts().fold(0, u64::saturating_add));
            let number = *numbers.entry(*point).and_modify(|number| *number += 1).or_default();
            let key = BranchKey { at, function: ordinal, number, outcomes: outcomes.len() };
            let totals = self.files.entry(path).or_default().branches.entry(key).or_insert(vec![0; outcomes.len()]);
            totals.iter_mut().zip(counts()).for_each(|(total, count)| add(total, count));
        }
        for ((_, path, line), count) in lines {
            add(self.files.entry(path).or_default().lines.entry(line).or_default(), count);
        }
    }

    /// A copy of a file that is in the report, as in a build folder, is left out.
    fn add_unbuilt_files(&mut self, sources: &Sources) {
        let built = sources.files().filter(|file| self.files.contains_key(&file.path));
        let mut known = HashSet::<&str>::from_iter(built.map(SourceFile::code));
        for file in sources.files().filter(|file| is_kernel_file(&file.path) && known.insert(file.code())) {
            let lines = BTreeMap::from_iter(unbuilt::lines_with_code(&file.text).into_iter().map(|line| (line, 0)));
            if !lines.is_empty() {
                self.files
                    .insert(file.path.clone(), FileCoverage { lines, was_never_built: true, ..Default::default() });
            }
        }
    }

    /// Where source that is in no file goes.
    pub fn saved_folder(&self) -> &Path {
        &self.saved.folder
    }

    pub fn write(&self) -> io::Result<()> {
        self.saved.write()?;
        let write = || {
            let mut out = io::BufWriter::new(std::fs::File::create(&self.path)?);
            self.files.iter().try_for_each(|(path, file)| lcov::write_file(&mut out, path, file))?;
            out.flush()
        };
        write().map_err(naming(&self.path))
    }
}
