//! One process's file of counts. Kernels add to them through a shared mapping, so they are right however it ends.

use crate::records;
use cranecl_reports::coverage::data::COUNTS_EXTENSION;
use memmap2::MmapOptions;
use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{Ordering, fence};

/// A set's length and its program's id.
const HEADER_WORDS: usize = 2;
/// Two cache lines, so that threads never share one.
const ALIGN_WORDS: usize = 16;
/// The file doubles, within these bounds.
const GROWTH_BYTES: (usize, usize) = (8 << 10, 4 << 20);

/// A program's counters for one thread at a time.
pub type Set = &'static mut [u64];

pub struct CountsFile {
    path: PathBuf,
    bytes: usize,
    /// What no set has yet of the latest mapping.
    unused: &'static mut [u64],
    /// By program, the sets that no thread is using.
    idle: HashMap<u64, Vec<Set>>,
}

impl CountsFile {
    pub fn create(folder: &Path) -> io::Result<Self> {
        let path = records::create_own_file(folder, COUNTS_EXTENSION)?;
        Ok(Self { path, bytes: 0, unused: &mut [], idle: HashMap::new() })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn take(&mut self, program: u64, counters: usize) -> io::Result<Set> {
        if let Some(set) = self.idle.get_mut(&program).and_then(|sets| sets.pop_if(|set| set.len() == counters)) {
            return Ok(set);
        }
        let words = (HEADER_WORDS + counters).next_multiple_of(ALIGN_WORDS);
        if self.unused.len() < words {
            self.grow(words)?;
        }
        let room = self.unused.split_off_mut(..words).expect("there is room");
        // A reader steps over a set by its length, so that comes first.
        room[0] = counters as u64;
        fence(Ordering::Release);
        room[1] = program;
        Ok(&mut room[HEADER_WORDS..][..counters])
    }

    pub fn give_back(&mut self, program: u64, set: Set) {
        self.idle.entry(program).or_default().push(set);
    }

    fn grow(&mut self, words: usize) -> io::Result<()> {
        let bytes = self.bytes.clamp(GROWTH_BYTES.0, GROWTH_BYTES.1).max(words * size_of::<u64>());
        let mut file = File::options().read(true).append(true).open(&self.path)?;
        // Were it only lengthened, a full disk would be a signal in the middle of a kernel.
        file.write_all(&vec![0; bytes])?;
        // SAFETY: only this process writes the file, and no other mapping of its own has these bytes.
        let mapping = unsafe { MmapOptions::new().offset(self.bytes as u64).len(bytes).map_mut(&file)? };
        // SAFETY: any bytes are valid words. The offset is a multiple of their size, so all are aligned.
        (_, self.unused, _) = unsafe { Box::leak(Box::new(mapping)).align_to_mut() };
        self.bytes += bytes;
        Ok(())
    }
}
