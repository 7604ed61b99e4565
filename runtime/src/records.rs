//! What each process built and ran, as JSON Lines in the folder that `CRANECL_RECORDS` names.
//!
//! Nothing is buffered and nothing waits for an exit handler, so the file is right however the process ends. A
//! kernel's counts are fields of fixed width, changed in place through a shared mapping, which costs no system call.

mod format;

use crate::check::Circumstances;
use crate::os::FILE_WINDOW_BYTES;
use crate::process::{PerProcess, lock};
use crate::settings::Settings;
use cranecl_compiler::check::{Finding, Kind};
use cranecl_reports::coverage::data::LOST_FILE;
use format::{FIELD_WIDTH, FORMAT, Record};
use memmap2::{MmapMut, MmapOptions};
use std::collections::HashMap;
use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

const SOURCE_BYTES: usize = 64 << 10;
/// `cranecl run` leaves this file, since renaming it takes neither space nor a file descriptor.
const SPARE_FILE: &str = ".spare";

/// Tells readers that the folder's records are incomplete.
pub fn note_loss(folder: &Path) {
    let lost = folder.join(LOST_FILE);
    _ = fs::rename(folder.join(SPARE_FILE), &lost).or_else(|_| File::create_new(&lost).map(drop));
}

/// An empty file that is named after this process.
pub fn create_own_file(folder: &Path, extension: &str) -> io::Result<PathBuf> {
    fs::create_dir_all(folder)?;
    // Process ids are used again, and survive `exec`.
    let mut attempt = 0_u64;
    loop {
        let path = folder.join(format!("{}-{attempt}.{extension}", std::process::id()));
        match File::create_new(&path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => attempt += 1,
            result => return result.map(|_| path),
        }
    }
}

/// Calls `write` if records are wanted. After an error, which is reported once, there are no more.
fn with_journal<T>(write: impl FnOnce(&mut Journal) -> io::Result<T>) -> Option<T> {
    static JOURNAL: PerProcess<OnceLock<Mutex<Option<Journal>>>> = PerProcess::new();
    let folder = Settings::get().records.as_deref()?;
    let complain = |error: &io::Error| {
        crate::log::print(format_args!("cannot write records in {folder:?}: {error}"));
        note_loss(folder);
    };
    let mut journal =
        lock(JOURNAL.get().get_or_init(|| Mutex::new(Journal::create(folder).inspect_err(complain).ok())));
    let result = write(journal.as_mut()?).inspect_err(complain).ok();
    if result.is_none() {
        *journal = None;
    }
    result
}

#[derive(Clone, Copy)]
pub struct BuildRecord<'a> {
    pub step: &'static str,
    pub ok: bool,
    pub time: Duration,
    pub options: &'a str,
    pub log: &'a str,
    pub source: &'a [u8],
    pub unportable: u32,
}

impl BuildRecord<'_> {
    pub fn write(self) {
        with_journal(|journal| journal.append(&self.line()?));
    }

    fn line(self) -> io::Result<Vec<u8>> {
        let Self { step, ok, time, options, log, source, unportable } = self;
        let source = (!ok).then(|| String::from_utf8_lossy(&source[..source.len().min(SOURCE_BYTES)]));
        let (nanoseconds, unportable) = (time.as_nanos(), (unportable > 0).then_some(unportable));
        Record::Build { step, ok, nanoseconds, options, log, unportable, source: source.as_deref() }.line()
    }
}

pub fn timeout(kernel: &str, limit: Duration) {
    with_journal(|journal| journal.append(&Record::Timeout { kernel, seconds: limit.as_secs_f64() }.line()?));
}

pub fn fault(finding: &Finding, circumstances: &Circumstances, fails: bool) {
    let record = Record::Fault {
        kind: finding.kind.name(),
        level: if finding.is_warning { "warning" } else { "error" },
        fails,
        count: finding.count,
        message: &finding.message,
        kernel: finding.kernel.as_deref(),
        work_item: finding.work_item,
        place: finding.place.as_ref().map(Into::into),
        note: finding.note.as_ref().map(|(_, text)| text.as_str()),
        other_place: finding.note.as_ref().map(|(place, _)| place.into()),
        test: circumstances.test.as_deref(),
        calls: &circumstances.calls,
    };
    with_journal(|journal| journal.append(&record.line()?));
}

pub fn suppressed(finding: &Finding) {
    let (kind, place) = (finding.kind.name(), finding.place.as_ref().map(Into::into));
    with_journal(|journal| journal.append(&Record::Suppressed { kind, message: &finding.message, place }.line()?));
}

pub fn entry_used(text: &str) {
    with_journal(|journal| journal.append(&Record::Entry { text }.line()?));
}

/// Marks a kernel as running for as long as this lives.
pub struct Running {
    kernel: usize,
    since: u64,
}

impl Running {
    pub fn start(name: &str) -> Option<Self> {
        let kernel = with_journal(|journal| journal.start(name))?;
        Some(Self { kernel, since: crate::clock_nanoseconds() })
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let nanoseconds = crate::clock_nanoseconds() - self.since;
        with_journal(|journal| {
            journal.end(self.kernel, nanoseconds);
            Ok(())
        });
    }
}

/// One process's file. It is opened for each new line, so the host never sees a descriptor of ours.
struct Journal {
    path: PathBuf,
    length: usize,
    /// Mappings of the file, each with its offset. They may reach past its end.
    windows: Vec<(usize, MmapMut)>,
    kernels: Vec<KernelCounts>,
    kernels_by_name: HashMap<String, usize>,
}

struct KernelCounts {
    launches: Field,
    nanoseconds: Field,
    running: Field,
}

struct Field {
    window: usize,
    offset: usize,
    value: u64,
}

impl Field {
    fn set(&mut self, value: u64, windows: &mut [(usize, MmapMut)]) {
        let (mut rest, mut old_rest) = (value, std::mem::replace(&mut self.value, value));
        // From the right, so that the field is a number at every moment.
        for (place, byte) in windows[self.window].1[self.offset..][..FIELD_WIDTH].iter_mut().rev().enumerate() {
            if rest == old_rest {
                break;
            }
            *byte = if rest > 0 || place == 0 { b'0' + (rest % 10) as u8 } else { b' ' };
            (rest, old_rest) = (rest / 10, old_rest / 10);
        }
    }
}

impl Journal {
    fn create(folder: &Path) -> io::Result<Self> {
        let (path, pid) = (create_own_file(folder, "jsonl")?, std::process::id());
        let mut journal =
            Self { path, length: 0, windows: Vec::new(), kernels: Vec::new(), kernels_by_name: HashMap::new() };
        let program = std::env::current_exe().unwrap_or_default();
        let command = program.file_name().unwrap_or_default().to_string_lossy();
        let checks =
            Vec::from_iter(Kind::CHOICES.into_iter().filter(|&kind| crate::check::is_on(kind)).map(Kind::name));
        journal.append(&Record::Process { format: FORMAT, pid, command: &command, checks: &checks }.line()?)?;
        Ok(journal)
    }

    fn append(&mut self, line: &[u8]) -> io::Result<()> {
        let mut file = OpenOptions::new().read(true).append(true).open(&self.path)?;
        file.write_all(line)?;
        self.length = file.metadata()?.len() as usize;
        Ok(())
    }

    fn add_kernel(&mut self, name: &str) -> io::Result<usize> {
        let line = Record::Kernel { launches: 0, nanoseconds: 0, running: 0, name }.line()?;
        let places = format::kernel_fields(&line);
        let fields_bytes = places[2] + FIELD_WIDTH;
        self.append(&line)?;
        let start = self.length - line.len();
        if self.windows.last().is_none_or(|(offset, window)| start + fields_bytes > offset + window.len()) {
            let file = OpenOptions::new().read(true).write(true).open(&self.path)?;
            let bytes = fields_bytes.max(FILE_WINDOW_BYTES);
            // SAFETY: only this process writes the file, and only bytes that it has appended are touched.
            let window = unsafe { MmapOptions::new().offset(start as u64).len(bytes).map_mut(&file)? };
            self.windows.push((start, window));
        }
        let window = self.windows.len() - 1;
        let [launches, nanoseconds, running] =
            places.map(|place| Field { window, offset: start + place - self.windows[window].0, value: 0 });
        self.kernels_by_name.insert(name.into(), self.kernels.len());
        self.kernels.push(KernelCounts { launches, nanoseconds, running });
        Ok(self.kernels.len() - 1)
    }

    fn start(&mut self, name: &str) -> io::Result<usize> {
        let kernel = match self.kernels_by_name.get(name) {
            Some(&kernel) => kernel,
            None => self.add_kernel(name)?,
        };
        let KernelCounts { launches, running, .. } = &mut self.kernels[kernel];
        launches.set(launches.value + 1, &mut self.windows);
        running.set(running.value + 1, &mut self.windows);
        Ok(kernel)
    }

    fn end(&mut self, kernel: usize, elapsed: u64) {
        let KernelCounts { nanoseconds, running, .. } = &mut self.kernels[kernel];
        nanoseconds.set(nanoseconds.value + elapsed, &mut self.windows);
        running.set(running.value - 1, &mut self.windows);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_builds_text_is_escaped() {
        let record = BuildRecord {
            unportable: 0,
            step: "build",
            ok: false,
            time: Duration::from_nanos(5),
            options: r#"-I "a\b""#,
            log: "one\n\x1b[0m",
            source: b"\xff",
        };
        assert_eq!(
            String::from_utf8(record.line().unwrap()).unwrap().trim_end(),
            r#"{"record":"build","step":"build","ok":false,"nanoseconds":5,"options":"-I \"a\\b\"","log":"one\n\u001b[0m","source":"�"}"#
        );
    }

    #[test]
    fn counts_reach_the_file_at_once_however_long_it_is() {
        let folder = std::env::temp_dir().join(format!("cranecl-records-{}", std::process::id()));
        let mut journal = Journal::create(&folder).unwrap();
        let first = journal.start("first").unwrap();
        journal.append(&[&vec![b' '; FILE_WINDOW_BYTES][..], b"\n"].concat()).unwrap();
        for _ in 0..12 {
            journal.start("second").unwrap();
        }
        for _ in 0..11 {
            journal.end(first + 1, 100);
        }
        journal.end(first, 7);
        let text = std::fs::read_to_string(&journal.path).unwrap().replace(' ', "");
        std::fs::remove_dir_all(folder).unwrap();
        assert_eq!(
            text.lines().skip(1).collect::<Vec<_>>(),
            [
                r#"{"record":"kernel","launches":1,"nanoseconds":7,"running":0,"name":"first"}"#,
                "",
                r#"{"record":"kernel","launches":12,"nanoseconds":1100,"running":1,"name":"second"}"#,
            ]
        );
    }
}
