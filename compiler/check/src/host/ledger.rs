//! What all the threads of a launch know of its accesses to global memory.
//!
//! A group keeps its own lines while it runs. Unless the kernel can release, nothing orders two groups, so when one has
//! ended it no longer matters who made an access, or when. The ledger has only a bit for each byte and place in the
//! source, and what was written.

use super::line::{Access, Contents, LINE_BYTES, Line};
use super::lock;
use super::verdict::{Conflicts, Rival};
use crate::protocol::{Code, Context, Hook};
use rustc_hash::FxHashMap;
use std::sync::{Mutex, MutexGuard};

const PAGE_LINES: usize = 64;
const SHARDS: usize = 32;

/// Pages by number, under several locks.
pub struct Pages<T>([Mutex<FxHashMap<u64, T>>; SHARDS]);

impl<T> Default for Pages<T> {
    fn default() -> Self {
        Self(std::array::from_fn(|_| Mutex::default()))
    }
}

/// The number of a line's page, and the line's index there.
pub fn page_of(line: u64) -> (u64, usize) {
    let number = line / LINE_BYTES;
    (number / PAGE_LINES as u64, number as usize % PAGE_LINES)
}

impl<T> Pages<T> {
    pub fn lock(&self, page: u64) -> MutexGuard<'_, FxHashMap<u64, T>> {
        // Threads often work a large power of two apart.
        lock(&self.0[(page.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as usize % SHARDS])
    }
}

/// A bit for each byte of a page.
pub type PageBits = [u64; PAGE_LINES];

/// For kernels that can release, whose groups share their lines.
pub struct SharedLines(pub Box<[Line; PAGE_LINES]>);

impl Default for SharedLines {
    fn default() -> Self {
        Self(Box::new(std::array::from_fn(|_| Line::default())))
    }
}

#[derive(Default)]
pub struct LedgerPage {
    uses: Vec<(Code, Box<PageBits>)>,
    contents: Option<Box<[Contents; PAGE_LINES]>>,
}

impl LedgerPage {
    /// Compares the accesses of a group that has ended with those of all before it, and adds them.
    #[inline(always)]
    pub fn settle(&mut self, index: usize, line: &Line, mut report: impl FnMut(Conflicts, &Access)) {
        if self.uses.iter().any(|(_, bits)| bits[index] & line.touched != 0) {
            let agrees = |bytes| self.contents.as_ref().is_some_and(|all| all[index].agrees(&line.contents, bytes));
            for new in &line.accesses {
                let mut conflicts = Conflicts::default();
                for &(other, ref bits) in self.uses.iter().filter(|(_, bits)| bits[index] & new.bytes != 0) {
                    conflicts.note_waiting(other, new.code, bits[index] & new.bytes);
                    conflicts.weigh([other, new.code], Rival::Group, bits[index] & new.bytes, agrees);
                }
                if !conflicts.is_empty() {
                    report(conflicts, new);
                }
            }
        }
        let bytes_of =
            |hook| line.accesses.iter().filter(|each| each.code.hook() == hook).fold(0, |all, each| all | each.bytes);
        let [read, written] = [Hook::Read, Hook::Write].map(bytes_of);
        // A write conflicts with all that a read does, so it can stand for both.
        for &Access { code, bytes, .. } in &line.accesses {
            match code.hook() {
                Hook::Read => self.add(code, index, bytes & !written),
                Hook::Write => {
                    self.add(code, index, bytes & !read);
                    self.add(code.with(Context::ALSO_READ), index, bytes & read);
                }
                _ => self.add(code, index, bytes),
            }
        }
        if written != 0 {
            self.contents.get_or_insert_with(|| Box::new([Contents::ZERO; PAGE_LINES]))[index]
                .take(&line.contents, written);
        }
    }

    #[inline(always)]
    fn add(&mut self, code: Code, index: usize, bytes: u64) {
        match self.uses.iter_mut().find(|(known, _)| *known == code) {
            _ if bytes == 0 => {}
            Some((_, bits)) => bits[index] |= bytes,
            None => self.uses.push_mut((code, Box::new([0; PAGE_LINES]))).1[index] = bytes,
        }
    }
}
