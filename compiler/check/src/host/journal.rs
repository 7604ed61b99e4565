//! A thread's [journal](cranecl_ir::journal), and its entries as the host reads them.

use super::Failure;
use crate::protocol::{Code, Hook};
use cranecl_ir::journal::{Cursor, Data, HEAD_WORDS, Layout, MAX_ENTRY_WORDS, Repeats};
use memmap2::MmapMut;
use std::cell::Cell;
use std::mem::offset_of;
use std::ops::Range;

const WORD: usize = size_of::<u64>();
/// The cursor has the first cache line.
const START: usize = 64;
/// What is written between two drains. It stays in the nearest cache.
const BATCH: usize = 24 << 10;
/// The most that a drain may leave behind.
pub const MAX_KEPT: usize = 1 << 20;

thread_local! {
    static SPARE: Cell<Option<Journal>> = const { Cell::new(None) };
}

pub struct Journal {
    memory: MmapMut,
    /// Where the entries start that no drain has seen.
    pub unread: usize,
}

#[inline(always)]
fn word(bytes: &[u8], index: usize) -> u64 {
    u64::from_le_bytes(*bytes[index * WORD..].first_chunk().expect("the entry has this word"))
}

impl Journal {
    pub fn for_this_thread() -> Result<Self, Failure> {
        let new = || MmapMut::map_anon(START + MAX_KEPT + BATCH + MAX_ENTRY_WORDS * WORD);
        let memory = SPARE.try_with(Cell::take).ok().flatten().map_or_else(new, |spare| Ok(spare.memory));
        let mut journal = Self { memory: memory.map_err(|_| Failure::OutOfMemory)?, unread: START };
        journal.resume_at(START);
        Ok(journal)
    }

    pub fn give_back(self) {
        _ = SPARE.try_with(|spare| spare.set(Some(self)));
    }

    pub fn cursor(&mut self) -> *mut Cursor {
        self.memory.as_mut_ptr().cast()
    }

    fn field(&self, field: usize) -> usize {
        word(&self.memory, field / WORD) as usize - self.memory.as_ptr() as usize
    }

    fn set_field(&mut self, field: usize, offset: usize) {
        let address = self.memory.as_mut_ptr().wrapping_add(offset).expose_provenance() as u64;
        self.memory[field..][..WORD].copy_from_slice(&address.to_le_bytes());
    }

    pub fn end(&self) -> usize {
        self.field(offset_of!(Cursor, next))
    }

    fn resume_at(&mut self, end: usize) {
        self.unread = end;
        self.set_field(offset_of!(Cursor, next), end);
        self.set_field(offset_of!(Cursor, limit), end + BATCH);
    }

    /// Forgets the entries before `start`, and says where that is now.
    pub fn keep_from(&mut self, start: usize) -> usize {
        let end = self.end();
        if start > START {
            self.memory.copy_within(start..end, START);
        }
        self.resume_at(START + end - start);
        START
    }

    /// Does what optimised code would. Tells whether a drain is due.
    pub fn push(&mut self, code: Code, item: u64, position: u64, datum: u64) -> bool {
        self.append(&[Layout::of_one_lane(Data::Shared).pack() | u64::from(item as u32), code.0, position, 1, datum])
    }

    #[inline(always)]
    pub fn append(&mut self, words: &[u64]) -> bool {
        let (start, end) = (self.end(), self.end() + size_of_val(words));
        self.memory[start..end]
            .as_chunks_mut()
            .0
            .iter_mut()
            .zip(words)
            .for_each(|(bytes, word)| *bytes = word.to_le_bytes());
        self.set_field(offset_of!(Cursor, next), end);
        end > self.field(offset_of!(Cursor, limit))
    }

    pub fn entries(&self, offsets: Range<usize>) -> Entries<'_> {
        Entries { end: offsets.end, rest: &self.memory[offsets] }
    }
}

pub struct Entries<'a> {
    rest: &'a [u8],
    end: usize,
}

impl<'a> Iterator for Entries<'a> {
    /// With its offset.
    type Item = (usize, Entry<'a>);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let offset = self.end - self.rest.len();
        let (head, rest) = self.rest.split_first_chunk::<{ HEAD_WORDS * WORD }>()?;
        let first = word(head, 0);
        let tail;
        (tail, self.rest) = match first & Layout::TAIL_BITS {
            0 => (&rest[..0], rest),
            _ => rest.split_at(Layout::unpack(first).tail_words().iter().sum::<usize>() * WORD),
        };
        Some((offset, Entry { first, code: Code(word(head, 1)), position: word(head, 2), lanes: word(head, 3), tail }))
    }
}

/// One call, by some work-items that ran together.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    first: u64,
    pub code: Code,
    position: u64,
    pub lanes: u64,
    tail: &'a [u8],
}

/// Lanes whose work-items rise by one, and whose positions by `stride`. The other fields are lane 0's, active or not.
#[derive(Clone, Copy)]
pub struct Run {
    pub lanes: u64,
    pub item: u32,
    pub position: u64,
    pub stride: i64,
}

pub fn each_bit(mut bits: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros())?;
        bits &= bits - 1;
        Some(lowest)
    })
}

impl Run {
    pub fn at(self, lane: u32) -> u64 {
        self.position.wrapping_add_signed(self.stride * i64::from(lane))
    }

    pub fn only(self, lane: u32) -> Self {
        Self { lanes: 1 << lane, ..self }
    }

    pub fn ends(self) -> [u32; 2] {
        [self.lanes.trailing_zeros(), self.lanes.ilog2()]
    }
}

impl<'a> Entry<'a> {
    #[inline(always)]
    fn layout(&self) -> Layout {
        Layout::unpack(self.first)
    }

    #[inline(always)]
    pub fn item(&self, lane: u32) -> u32 {
        match self.layout().lists_items {
            true => (word(self.tail, lane as usize / 2) >> (lane % 2 * 32)) as u32,
            false => (self.first as u32).wrapping_add(lane),
        }
    }

    #[inline(always)]
    pub fn position(&self, lane: u32) -> u64 {
        match self.layout().stride {
            Some(stride) => self.position.wrapping_add_signed(i64::from(stride) * i64::from(lane)),
            None => word(self.tail, self.layout().tail_words()[0] + lane as usize),
        }
    }

    /// Lane 0's if that is known, and else the first active lane's.
    #[inline(always)]
    pub fn some_position(&self) -> u64 {
        if self.layout().stride.is_some() { self.position } else { self.position(self.first_lane()) }
    }

    /// The positions that all its accesses lie between, unless they are listed.
    #[inline(always)]
    pub fn span(&self) -> Option<[u64; 2]> {
        let stride = self.layout().stride?;
        let [first, last] = [self.first_lane(), self.lanes.ilog2()].map(|lane| self.position(lane));
        let (Repeats { more, step }, [low, high]) =
            (self.repeats(), if stride < 0 { [last, first] } else { [first, last] });
        Some([low, high.wrapping_add(u64::from(more) * u64::from(step) + self.code.bytes())])
    }

    #[inline(always)]
    pub fn repeats(&self) -> Repeats {
        if self.code.hook() == Hook::Read { Repeats::unpack(self.datum(0)) } else { Repeats::default() }
    }

    #[inline(always)]
    pub fn first_lane(&self) -> u32 {
        self.lanes.trailing_zeros()
    }

    /// Each lane's datum in turn, with their width, unless they all have the same.
    #[inline(always)]
    pub fn listed_data(&self) -> Option<(&'a [u8], usize)> {
        let Data::Listed(width) = self.layout().data else { return None };
        let [items, positions, _] = self.layout().tail_words();
        Some((&self.tail[(items + positions) * WORD..], width.into()))
    }

    #[inline(always)]
    pub fn datum(&self, lane: u32) -> u64 {
        match self.listed_data() {
            Some((data, width)) => {
                let start = lane as usize * width;
                word(data, start / WORD) >> (start % WORD * 8) & u64::MAX >> (64 - 8 * width)
            }
            None if self.layout().data == Data::Zero => 0,
            None => word(self.tail, self.tail.len() / WORD - 1),
        }
    }

    /// Visits the stretches of lanes that have one position: the first lane of each, and how many there are.
    #[inline(always)]
    pub fn each_position(&self, mut visit: impl FnMut(u32, u64)) {
        let mut left = self.lanes;
        while left != 0 {
            let (first, mut rest) = (left.trailing_zeros(), 0);
            if self.layout().stride != Some(0) {
                let other = each_bit(left).find(|&lane| self.position(lane) != self.position(first));
                rest = other.map_or(0, |other| left >> other << other);
            }
            // Not every x86-64 processor counts bits, and most often they are the lowest.
            let lanes = left ^ rest;
            visit(
                first,
                if lanes & lanes.wrapping_add(1) == 0 { lanes.trailing_ones() } else { lanes.count_ones() }.into(),
            );
            left = rest;
        }
    }

    /// What is listed is often in order all the same, and is then taken together.
    #[inline(always)]
    pub fn each_run(&self, mut visit: impl FnMut(Run)) {
        let layout @ Layout { lists_items, stride, .. } = self.layout();
        let (items, positions) = self.tail.split_at(layout.tail_words()[0] * WORD);
        let (is_listed, stride) = (stride.is_none(), stride.map_or(self.code.bytes() as i64, i64::from));
        let start = |lane: u32| {
            let item = if lists_items {
                u32::from_le_bytes(items.as_chunks().0[lane as usize]).wrapping_sub(lane)
            } else {
                self.first as u32
            };
            let position = if is_listed {
                word(positions, lane as usize).wrapping_add_signed(-stride * i64::from(lane))
            } else {
                self.position
            };
            (item, position)
        };
        let mut left = self.lanes;
        while left != 0 {
            let (first @ (item, position), mut rest) = (start(left.trailing_zeros()), 0);
            if lists_items || is_listed {
                rest = left & (left - 1);
                while rest != 0 && start(rest.trailing_zeros()) == first {
                    rest &= rest - 1;
                }
            }
            visit(Run { lanes: left ^ rest, item, position, stride });
            left = rest;
        }
    }
}
