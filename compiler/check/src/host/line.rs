//! What the race detector keeps for 64 bytes of memory: a short list of accesses, each with a bit for each byte.
//!
//! One access stands for all the work-items of a vector, whose elements follow one another. So a line costs the same
//! whether it holds bytes or words, and an access that meets no other costs no comparison.

use super::clock::Epoch;
use super::verdict::{Judge, Rival};
use crate::protocol::{Code, Hook};
use smallvec::SmallVec;

pub const LINE_BYTES: u64 = 64;
/// How far back an access looks for one to join.
const JOINABLE: usize = 8;
/// Until a line has this many accesses, reads that a release might order stay apart.
const MAX_APART: usize = 16;

/// The bits from `start` up to `end`, which is greater.
#[inline(always)]
pub fn byte_range(start: u64, end: u64) -> u64 {
    u64::MAX >> (LINE_BYTES - (end - start)) << start
}

/// Who made the other accesses that one stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Company {
    None,
    OtherLanes,
    OtherSubGroups,
    OtherGroups,
}

/// Which work-item accessed each byte: `(origin + byte) / stride`, or `origin` itself for a stride of 0.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Owners(i64);

impl Owners {
    fn new(origin: i64, stride: u64) -> Self {
        Self(origin << 16 | (stride as i64) << 8)
    }

    pub fn one(item: u32) -> Self {
        Self::new(item.into(), 0)
    }

    /// `item` has the element at `start`, which need not be in the line. The stride is at most a line.
    pub fn rising(item: u32, start: i64, stride: u64) -> Self {
        Self::new(i64::from(item) * stride as i64 - start, stride)
    }

    fn origin(self) -> i64 {
        self.0 >> 16
    }

    fn stride(self) -> u64 {
        (self.0 >> 8) as u8 as u64
    }

    pub fn company(self) -> Company {
        [Company::None, Company::OtherLanes, Company::OtherSubGroups, Company::OtherGroups][self.0 as usize & 3]
    }

    fn with(self, company: Company) -> Self {
        Self(self.0 & !3 | company as i64)
    }

    /// A byte's work-item, and the byte at which the next multiple of `unit` work-items, a power of two, starts.
    pub fn at(self, byte: u32, unit: u64) -> (u32, u64) {
        let distance = (self.origin() + i64::from(byte)) as u64;
        let item = match self.stride() {
            0 => return (self.origin() as u32, LINE_BYTES),
            stride if stride.is_power_of_two() => distance >> stride.trailing_zeros(),
            stride => distance / stride,
        };
        let next = ((item | (unit - 1)) + 1) * self.stride();
        (item as u32, next.wrapping_add_signed(-self.origin()).min(LINE_BYTES))
    }

    /// Whether the two name the same work-item for every byte, or for none.
    pub fn keep_in_step(self, other: Self) -> bool {
        self.stride() == other.stride() && !(1..self.stride()).contains(&self.origin().abs_diff(other.origin()))
    }

    /// Owners that serve for `bytes` and for `more`, whose are `other`. Scalar code makes its accesses one by one.
    #[inline(always)]
    fn joined(self, bytes: u64, other: Self, more: u64) -> Option<Self> {
        if self == other {
            return Some(self);
        }
        (other.stride() == 0 && self.company() == other.company()).then_some(())?;
        let gives = |owners: Self, bytes: u64, item: i64| {
            let start = item * owners.stride() as i64 - owners.origin();
            start <= bytes.trailing_zeros().into() && i64::from(bytes.ilog2()) < start + owners.stride() as i64
        };
        let (start, item) = (more.trailing_zeros(), other.origin());
        let owners = match self.stride() {
            0 => Some(Self::rising(item as u32, start.into(), start.checked_sub(bytes.trailing_zeros())?.into()))
                .filter(|&owners| self.origin() + 1 == item && gives(owners, bytes, item - 1))?
                .with(self.company()),
            _ => self,
        };
        gives(owners, more, item).then_some(owners)
    }
}

#[derive(Clone, Copy)]
pub struct Access {
    pub bytes: u64,
    pub code: Code,
    pub owners: Owners,
    pub group: u32,
    /// For an asynchronous copy, its own.
    pub epoch: Epoch,
}

impl Access {
    /// Takes in another, if one can stand for both.
    #[inline(always)]
    pub fn absorb(&mut self, new: Self) -> bool {
        if (self.code, self.epoch, self.group) == (new.code, new.epoch, new.group)
            && let Some(owners) = self.owners.joined(self.bytes, new.owners, new.bytes)
        {
            (self.owners, self.bytes) = (owners, self.bytes | new.bytes);
            return true;
        }
        false
    }
}

/// What was written to each byte, or part of a digest of that.
#[derive(Clone, Copy)]
pub struct Contents(pub [u8; LINE_BYTES as usize]);

impl Contents {
    pub const ZERO: Self = Self([0; LINE_BYTES as usize]);

    /// Visits each word that has some of `bytes`, with a mask of those.
    #[inline(always)]
    fn each_word(mut bytes: u64, mut visit: impl FnMut(usize, u64)) {
        while bytes != 0 {
            let index = bytes.trailing_zeros() / 8;
            let spread = (bytes >> (8 * index) & 0xff).wrapping_mul(0x0101_0101_0101_0101) & 0x8040_2010_0804_0201;
            visit(index as usize, ((spread + 0x7f7f_7f7f_7f7f_7f7f) >> 7 & 0x0101_0101_0101_0101) * 0xff);
            bytes &= !(0xff << (8 * index));
        }
    }

    fn word(&self, index: usize) -> u64 {
        u64::from_le_bytes(self.0.as_chunks().0[index])
    }

    #[inline(always)]
    pub fn take(&mut self, other: &Self, bytes: u64) {
        if bytes == u64::MAX {
            return *self = *other;
        }
        Self::each_word(bytes, |index, mask| self.blend(index, other.word(index), mask));
    }

    fn blend(&mut self, index: usize, word: u64, mask: u64) {
        self.0.as_chunks_mut().0[index] = (self.word(index) & !mask | word & mask).to_le_bytes();
    }

    /// Puts `word` at each multiple of 8, as far as it falls on these bytes.
    #[inline(always)]
    pub fn fill(&mut self, word: u64, bytes: u64) {
        Self::each_word(bytes, |index, mask| self.blend(index, word, mask));
    }

    pub fn agrees(&self, other: &Self, bytes: u64) -> bool {
        let mut differences = 0;
        Self::each_word(bytes, |index, mask| differences |= (self.word(index) ^ other.word(index)) & mask);
        differences == 0
    }
}

pub struct Line {
    pub touched: u64,
    pub accesses: SmallVec<[Access; 2]>,
    pub contents: Contents,
}

impl Default for Line {
    fn default() -> Self {
        Self { touched: 0, accesses: SmallVec::new(), contents: Contents::ZERO }
    }
}

impl Line {
    pub fn clear(&mut self) {
        self.accesses.clear();
        self.touched = 0;
    }

    pub fn retain(&mut self, is_kept: impl Fn(&Access) -> bool) {
        self.accesses.retain(|access| is_kept(access));
        self.touched = self.accesses.iter().fold(0, |all, access| all | access.bytes);
    }

    /// For an access that no later one can race with.
    pub fn compare(&self, new: &Access, judge: &mut Judge) {
        for old in
            self.accesses.iter().filter(|old| old.bytes & new.bytes != 0 && (old.code.writes() || new.code.writes()))
        {
            judge.compare(old, new, |_| false, |_, _| ());
        }
    }

    /// `contents` matter only for a plain write.
    #[inline(always)]
    pub fn enter(&mut self, new: Access, contents: &Contents, judge: &mut Judge) {
        if self.touched & new.bytes == 0 {
            self.add(new);
        } else {
            self.enter_among_others(new, contents, judge);
        }
        if new.code.hook() == Hook::Write {
            self.contents.take(contents, new.bytes);
        }
    }

    /// An access takes the place of one that is like it. If nothing orders the two, it stands for both.
    #[inline(never)]
    fn enter_among_others(&mut self, new: Access, contents: &Contents, judge: &mut Judge) {
        let (mut by_company, mut has_emptied) = ([new.bytes, 0, 0, 0], false);
        let stays_apart = judge.synchronises && new.code.hook() == Hook::Read && self.accesses.len() < MAX_APART;
        for old in self.accesses.iter_mut().filter(|old| old.bytes & new.bytes != 0) {
            let (is_alike, had, mut kept) = (old.code.is_like(new.code), old.owners.company(), 0);
            if !is_alike && !old.code.writes() && !new.code.writes() {
                continue;
            }
            let agrees = |bytes| self.contents.agrees(contents, bytes);
            judge.compare(old, &new, agrees, |bytes, rival| {
                let company = match rival {
                    _ if !is_alike => return,
                    _ if stays_apart => return kept |= bytes,
                    Rival::Lane => Company::OtherLanes,
                    Rival::Item | Rival::Copy => Company::OtherSubGroups,
                    Rival::Group | Rival::Parent | Rival::Child => Company::OtherGroups,
                };
                by_company[0] &= !bytes;
                if had >= company.max(Company::OtherSubGroups) {
                    kept |= bytes;
                } else {
                    by_company[company.max(had) as usize] |= bytes;
                }
            });
            if is_alike {
                old.bytes &= !new.bytes | kept;
                has_emptied |= old.bytes == 0;
            }
        }
        if has_emptied {
            self.accesses.retain(|old| old.bytes != 0);
        }
        for (company, bytes) in (0..).zip(by_company).filter(|&(_, bytes)| bytes != 0) {
            self.add(Access { bytes, owners: new.owners.with(Owners(company).company()), ..new });
        }
    }

    #[inline(always)]
    fn add(&mut self, new: Access) {
        self.touched |= new.bytes;
        if !self.accesses.iter_mut().rev().take(JOINABLE).any(|old| old.absorb(new)) {
            self.accesses.push(new);
        }
    }
}
