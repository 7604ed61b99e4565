//! What processes leave in a folder, as `docs/coverage.md` describes it: a file for each program that says what its
//! counters mean, and a file for each process with the counts.

use serde::Deserialize;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

pub const FORMAT: u32 = 1;
pub const PROGRAM_EXTENSION: &str = "program";
pub const COUNTS_EXTENSION: &str = "counts";
/// A process that can't write its data leaves a file of this name.
pub const LOST_FILE: &str = "records-lost";

pub fn program_file(folder: &Path, id: u64) -> PathBuf {
    folder.join(format!("{id:016x}.{PROGRAM_EXTENSION}"))
}

#[derive(Deserialize)]
pub struct Program {
    /// The working folder at its build.
    pub folder: PathBuf,
    pub counters: usize,
    pub units: Vec<Unit>,
    pub spirv_modules: u64,
}

#[derive(Deserialize)]
pub struct Unit {
    pub texts: Vec<String>,
    pub inclusions: Vec<Inclusion>,
    pub functions: Vec<Function>,
}

#[derive(Deserialize)]
pub struct Inclusion {
    pub text: usize,
    /// The first has the text's own name. The others come from `#line`.
    pub numberings: Vec<Numbering>,
}

#[derive(Deserialize)]
pub struct Numbering {
    pub from: u32,
    pub line: u32,
    pub file: String,
}

/// An inclusion, and a line and a column in its text.
#[derive(Clone, Copy, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
pub struct Point(pub usize, pub u32, pub u32);

/// One of a function's counters, or after those one of its sums.
pub type Tally = usize;

#[derive(Deserialize)]
pub struct Function {
    pub name: String,
    pub is_kernel: bool,
    pub at: Point,
    first_counter: usize,
    counters: usize,
    sums: usize,
    additions: Vec<(Tally, Tally)>,
    pub calls: Tally,
    pub statements: Vec<(Point, Tally)>,
    pub branches: Vec<(Point, Vec<Tally>)>,
}

impl Function {
    /// From its program's counts, which are empty if nothing ran.
    pub fn tallies(&self, counts: &[u64]) -> Vec<u64> {
        let mut tallies = Vec::from_iter(counts.iter().copied().skip(self.first_counter).take(self.counters));
        tallies.resize(self.counters + self.sums, 0);
        for &(from, to) in &self.additions {
            tallies[to] = tallies[to].saturating_add(tallies[from]);
        }
        tallies
    }

    fn is_sound(&self, inclusions: usize) -> bool {
        let points = self.statements.iter().map(|(at, _)| at).chain(self.branches.iter().map(|(at, _)| at));
        let tallies = (self.additions.iter().flat_map(|(from, to)| [from, to]))
            .chain(self.statements.iter().map(|(_, tally)| tally))
            .chain(self.branches.iter().flat_map(|(_, outcomes)| outcomes));
        // Each counter is added to a sum, but for one. Only sums in a loop that never ends go unmentioned.
        self.counters <= self.additions.len() + 1
            && self.sums < 1 << 28
            && points.chain([&self.at]).all(|at| at.0 < inclusions)
            && tallies.chain([&self.calls]).all(|&tally| tally < self.counters + self.sums)
    }
}

impl Unit {
    fn is_sound(&self) -> bool {
        let is_sound = |Inclusion { text, numberings }: &Inclusion| {
            *text < self.texts.len()
                && numberings.first().is_some_and(|first| first.from == 1)
                && numberings.is_sorted_by_key(|numbering| numbering.from)
        };
        self.inclusions.iter().all(is_sound) && self.functions.iter().all(|each| each.is_sound(self.inclusions.len()))
    }
}

impl Program {
    pub fn read(path: &Path) -> io::Result<Self> {
        #[derive(Deserialize)]
        struct Header {
            format: u32,
        }
        let bytes = fs::read(path)?;
        let Header { format } = serde_json::from_slice(&bytes)?;
        if format > FORMAT {
            return Err(io::Error::other(format!("its format, {format}, is a later release's")));
        }
        let program: Self = serde_json::from_slice(&bytes)?;
        if program.units.iter().all(Unit::is_sound) { Ok(program) } else { Err(damaged()) }
    }
}

pub fn damaged() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "it is damaged")
}

pub fn naming(path: &Path) -> impl Fn(io::Error) -> io::Error {
    move |error| io::Error::new(error.kind(), format!("{}: {error}", path.display()))
}

/// The contents of a folder and of those inside it. Programs are read one at a time, as each has all its source.
#[derive(Default)]
pub struct Data {
    pub programs: BTreeMap<u64, PathBuf>,
    pub counts: BTreeMap<u64, Vec<u64>>,
    pub are_some_lost: bool,
}

impl Data {
    pub fn read(folder: &Path) -> io::Result<Self> {
        let (mut data, mut folders) = (Self::default(), vec![folder.to_owned()]);
        while let Some(folder) = folders.pop() {
            for entry in fs::read_dir(&folder).map_err(naming(&folder))? {
                let (path, kind) = entry.and_then(|entry| Ok((entry.path(), entry.file_type()?)))?;
                let id = path.file_stem().and_then(|stem| u64::from_str_radix(stem.to_str()?, 16).ok());
                match (path.extension().and_then(|extension| extension.to_str()), id) {
                    _ if kind.is_dir() => folders.push(path),
                    (Some(PROGRAM_EXTENSION), Some(id)) => _ = data.programs.insert(id, path),
                    (Some(COUNTS_EXTENSION), _) => data.add_counts(&path).map_err(naming(&path))?,
                    _ => data.are_some_lost |= path.ends_with(LOST_FILE),
                }
            }
        }
        Ok(data)
    }

    /// A set is its length, its program's id and its counts, in 64-bit words. Zeros lie between sets.
    fn add_counts(&mut self, path: &Path) -> io::Result<()> {
        let words = Vec::from_iter(fs::read(path)?.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word)));
        let mut rest = &words[..];
        while let Some(start) = rest.iter().position(|&word| word != 0) {
            let &[length, id, ref after @ ..] = &rest[start..] else { return Err(damaged()) };
            let counts;
            (counts, rest) = after.split_at_checked(length as usize).ok_or_else(damaged)?;
            // A process that was killed may have left a set without its id.
            if counts.iter().any(|&count| count > 0) {
                // A process that is still running may have built the program since its folder was listed.
                let program = path.parent().map(|folder| program_file(folder, id)).filter(|program| program.exists());
                self.programs.extend(program.map(|program| (id, program)));
                let totals = self.counts.entry(id).or_default();
                totals.resize(totals.len().max(counts.len()), 0);
                totals.iter_mut().zip(counts).for_each(|(total, count)| *total = total.saturating_add(*count));
            }
        }
        Ok(())
    }
}
