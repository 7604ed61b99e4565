//! What the race detector keeps for each word of memory, and for each byte that is accessed on its own.

use super::Failure;
use super::clock::Epoch;
use crate::protocol::PlaceId;
use memmap2::{MmapOptions, MmapRaw};
use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;

pub const WORD_BYTES: u64 = 4;
/// From this size on, fewer page faults are worth the memory.
#[cfg(target_os = "linux")]
const HUGE_TABLE_BYTES: usize = 32 << 20;

bitflags::bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub struct Marks: u64 {
        /// A read that starts a compare-and-swap loop, or an atomic that only reads.
        const MILD = 1 << 63;
        /// A write whose digest is not stored yet. No write is mild, so the two share a bit.
        const CLAIMED = 1 << 63;
    }
}

/// Who made the other accesses that a record stands for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Company {
    None,
    OtherLanes,
    OtherSubGroups,
    OtherGroups,
}

/// An access, which may stand for others that are not ordered with it. Zero is none.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Record(pub u64);

impl Record {
    const ITEM_BITS: u32 = 13;
    const COMPANY_SHIFT: u32 = Epoch::BITS + Self::ITEM_BITS + PlaceId::BITS;
    /// In place of a work-item.
    pub const COPY: u64 = (1 << Self::ITEM_BITS) - 1;

    pub fn new(epoch: Epoch, item: u64, place: PlaceId, marks: Marks) -> Self {
        const { assert!(Self::COMPANY_SHIFT + 2 <= Marks::all().bits().trailing_zeros()) };
        Self(u64::from(epoch.0) | (item | u64::from(place.0) << Self::ITEM_BITS) << Epoch::BITS | marks.bits())
    }

    pub fn epoch(self) -> Epoch {
        Epoch(self.0 as u32 & ((1 << Epoch::BITS) - 1))
    }

    pub fn item(self) -> u64 {
        self.0 >> Epoch::BITS & Self::COPY
    }

    pub fn place(self) -> PlaceId {
        PlaceId((self.0 >> (Epoch::BITS + Self::ITEM_BITS)) as u32 & ((1 << PlaceId::BITS) - 1))
    }

    pub fn company(self) -> Company {
        [Company::None, Company::OtherLanes, Company::OtherSubGroups, Company::OtherGroups]
            [(self.0 >> Self::COMPANY_SHIFT & 3) as usize]
    }

    pub fn joined_by(self, company: Company) -> Self {
        Self(self.0 & !(3 << Self::COMPANY_SHIFT) | (company.max(self.company()) as u64) << Self::COMPANY_SHIFT)
    }

    pub fn has(self, marks: Marks) -> bool {
        Marks::from_bits_truncate(self.0).contains(marks)
    }
}

/// Each is an array of its own, so that those which a kernel has no use for take no memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Column {
    Write,
    Read,
    Atomic,
    /// Of the value that was written.
    Digest,
}

const COLUMNS: usize = 4;

pub struct Table {
    memory: MmapRaw,
    length: usize,
}

impl Table {
    fn new(length: u64) -> Result<Self, Failure> {
        // Columns a multiple of the page size apart would compete for the same cache sets.
        let length = usize::try_from(length.next_multiple_of(512) + 72).map_err(|_| Failure::OutOfMemory)?;
        let bytes = length.checked_mul(COLUMNS * size_of::<AtomicU64>()).ok_or(Failure::OutOfMemory)?;
        let memory = MmapOptions::new().len(bytes).no_reserve_swap().map_anon().map_err(|_| Failure::OutOfMemory)?;
        #[cfg(target_os = "linux")]
        if bytes >= HUGE_TABLE_BYTES {
            _ = memory.advise(memmap2::Advice::HugePage);
        }
        Ok(Self { memory: memory.into(), length })
    }

    pub fn cell(&self, column: Column, index: u64) -> &AtomicU64 {
        assert!(index < self.length as u64);
        // SAFETY: the mapping is aligned, holds every column, and is only ever accessed atomically.
        unsafe { &*self.memory.as_ptr().cast::<AtomicU64>().add(column as usize * self.length + index as usize) }
    }
}

pub struct Cells {
    pub words: Table,
    bytes: OnceLock<Result<Table, Failure>>,
    size: u64,
}

impl Cells {
    pub fn new(size: u64) -> Result<Self, Failure> {
        Ok(Self { words: Table::new(size.div_ceil(WORD_BYTES))?, bytes: OnceLock::new(), size })
    }

    pub fn bytes_if_used(&self) -> Option<&Table> {
        self.bytes.get()?.as_ref().ok()
    }

    pub fn bytes(&self) -> Result<&Table, Failure> {
        self.bytes.get_or_init(|| Table::new(self.size)).as_ref().map_err(|&error| error)
    }
}
