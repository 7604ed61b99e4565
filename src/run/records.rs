//! Reading what the driver records: a file of JSON lines for each process.

use super::settings::RECORDS_VARIABLE;
use crate::os;
use anyhow::{Context, Result};
use serde::Deserialize;
use std::collections::BTreeSet;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::{fs, io};

const FORMAT: u32 = 1;
/// A process that can't write its records leaves a file of this name.
const LOST_FILE: &str = "records-lost";
/// An empty file that it can rename to that one, which takes neither space nor a file descriptor.
const SPARE_FILE: &str = ".spare";

#[derive(Clone, Default, Deserialize)]
pub struct Process {
    #[serde(default)]
    format: u32,
    pub pid: u32,
    pub command: String,
    /// Absent in the records of an earlier release.
    checks: Option<Vec<String>>,
}

impl Process {
    pub fn shows_checking(&self) -> bool {
        self.checks.as_ref().is_some_and(|kinds| !kinds.is_empty())
    }

    pub fn may_be_checked(&self) -> bool {
        self.checks.is_none() || self.shows_checking()
    }
}

#[derive(Deserialize)]
pub struct Build {
    /// `build`, `compile`, `link`, or `launch` for code that could not be made or run.
    pub step: String,
    pub ok: bool,
    #[serde(default)]
    pub nanoseconds: u64,
    #[serde(default)]
    pub options: String,
    #[serde(default)]
    pub log: String,
    #[serde(default)]
    pub source: String,
    /// The warnings that pedantry makes errors.
    #[serde(default)]
    pub unportable: u64,
}

#[derive(Deserialize)]
pub struct Kernel {
    pub name: String,
    pub launches: u64,
    pub nanoseconds: u64,
    /// The launches that had begun and not ended.
    pub running: u64,
}

#[derive(Deserialize, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub file: String,
    pub line: u64,
    /// In bytes.
    pub column: u64,
    pub text: String,
}

#[derive(Deserialize)]
pub struct Fault {
    pub kind: String,
    /// `error` or `warning`.
    pub level: String,
    pub fails: bool,
    pub count: u64,
    pub message: String,
    pub kernel: Option<String>,
    pub place: Option<Place>,
    pub note: Option<String>,
    pub other_place: Option<Place>,
    pub work_item: Option<[u64; 3]>,
    pub test: Option<String>,
    /// The latest first.
    #[serde(default)]
    pub calls: Vec<String>,
    /// The program that had it.
    #[serde(skip)]
    pub command: String,
}

#[derive(Deserialize)]
#[serde(tag = "record", rename_all = "lowercase")]
enum Record {
    Process(Process),
    Build(Build),
    Kernel(Kernel),
    Fault(Box<Fault>),
    Suppressed {
        kind: String,
        message: String,
        place: Option<Place>,
    },
    Entry {
        text: String,
    },
    #[serde(other)]
    Other,
}

#[derive(Default)]
pub struct Records {
    pub processes: u64,
    pub builds: Vec<(Process, Build)>,
    pub kernels: Vec<(Process, Kernel)>,
    pub faults: Vec<Fault>,
    /// Each by its kind, and its place or else its message.
    pub suppressed: BTreeSet<(String, Result<Place, String>)>,
    /// The entries for known faults that were used, as they are written.
    pub used_entries: BTreeSet<String>,
    /// Whole lines that could not be understood.
    pub damaged_lines: u64,
    pub are_some_lost: bool,
    /// Whether any process had checking on.
    pub show_checking: bool,
}

/// A new folder, so that only one run is counted. It is inside the user's own, and stays, if there is one.
pub struct RunFolder(PathBuf);

impl RunFolder {
    pub fn new(temporary: &Path) -> Result<Self> {
        let chosen = std::env::var_os(RECORDS_VARIABLE).filter(|folder| !folder.is_empty());
        let parent = std::path::absolute(chosen.as_ref().map_or(temporary, Path::new))?;
        let make = || -> io::Result<Self> {
            fs::create_dir_all(&parent)?;
            let folder = tempfile::Builder::new().prefix("run-").tempdir_in(&parent)?;
            fs::write(folder.path().join(SPARE_FILE), "")?;
            // Not every file system has permissions, and a child that then can't write says so.
            _ = os::open_to_children(folder.path());
            Ok(Self(folder.keep()))
        };
        make().with_context(|| format!("can't keep records in {}", parent.display()))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn read(&self) -> Result<Records> {
        let is_intact = fs::remove_file(self.0.join(SPARE_FILE)).is_ok();
        let mut records = Records::read(&self.0)?;
        records.are_some_lost |= !is_intact;
        Ok(records)
    }
}

impl Records {
    /// Reads the folder and those inside it.
    pub fn read(folder: &Path) -> Result<Self> {
        let mut records = Self::default();
        let mut folders = vec![folder.to_owned()];
        while let Some(folder) = folders.pop() {
            let mut entries: Vec<_> = fs::read_dir(&folder)
                .and_then(Iterator::collect)
                .with_context(|| format!("can't read the records in {}", folder.display()))?;
            entries.sort_by_key(fs::DirEntry::file_name);
            for entry in entries {
                let path = entry.path();
                if entry.file_type()?.is_dir() {
                    folders.push(path);
                } else if entry.file_name() == LOST_FILE {
                    records.are_some_lost = true;
                } else if path.extension().is_some_and(|extension| extension == "jsonl") {
                    records.read_file(&path).with_context(|| format!("can't read {}", path.display()))?;
                }
            }
        }
        Ok(records)
    }

    fn read_file(&mut self, path: &Path) -> io::Result<()> {
        let mut file = BufReader::new(fs::File::open(path)?);
        let mut process = Process::default();
        let mut line = Vec::new();
        // A process that was killed may have left half a line.
        while file.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
            match serde_json::from_slice(&line) {
                Ok(Record::Process(header)) if header.format > FORMAT => {
                    return Err(io::Error::other(format!("its format, {}, is a later release's", header.format)));
                }
                Ok(Record::Process(header)) => {
                    self.show_checking |= header.shows_checking();
                    (process, self.processes) = (header, self.processes + 1);
                }
                Ok(Record::Build(build)) => self.builds.push((process.clone(), build)),
                Ok(Record::Kernel(kernel)) => self.kernels.push((process.clone(), kernel)),
                Ok(Record::Fault(fault)) => self.faults.push(Fault { command: process.command.clone(), ..*fault }),
                Ok(Record::Suppressed { kind, message, place }) => {
                    _ = self.suppressed.insert((kind, place.ok_or(message)))
                }
                Ok(Record::Entry { text }) => _ = self.used_entries.insert(text),
                Ok(Record::Other) => {}
                Err(_) => self.damaged_lines += 1,
            }
            line.clear();
        }
        Ok(())
    }
}
