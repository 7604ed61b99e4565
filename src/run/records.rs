//! Reading what the driver records: a file of JSON lines for each process.

use anyhow::{Context, Result};
use serde::Deserialize;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::{fs, io};

#[derive(Clone, Default, Deserialize)]
pub struct Process {
    pub pid: u32,
    pub command: String,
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
}

#[derive(Deserialize)]
#[serde(tag = "record", rename_all = "lowercase")]
enum Record {
    Process(Process),
    Build(Build),
    Kernel(Kernel),
    Fault(Box<Fault>),
    #[serde(other)]
    Other,
}

#[derive(Default)]
pub struct Records {
    pub processes: u64,
    pub builds: Vec<(Process, Build)>,
    pub kernels: Vec<(Process, Kernel)>,
    pub faults: Vec<Fault>,
    /// Whole lines that could not be understood.
    pub damaged_lines: u64,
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
                Ok(Record::Process(header)) => (process, self.processes) = (header, self.processes + 1),
                Ok(Record::Build(build)) => self.builds.push((process.clone(), build)),
                Ok(Record::Kernel(kernel)) => self.kernels.push((process.clone(), kernel)),
                Ok(Record::Fault(fault)) => self.faults.push(*fault),
                Ok(Record::Other) => {}
                Err(_) => self.damaged_lines += 1,
            }
            line.clear();
        }
        Ok(())
    }
}
