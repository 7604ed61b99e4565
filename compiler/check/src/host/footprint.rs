//! The bytes that a launch has read and written, by which `api` tells whether two commands really meet.

use super::ledger::{PageBits, page_of};
use super::line::{LINE_BYTES, byte_range};
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;
use std::sync::Arc;

const PAGE_BYTES: u64 = size_of::<PageBits>() as u64 * 8;

#[derive(Clone, Default)]
pub struct Footprint {
    /// For each page, what was accessed at all, and what was written.
    pages: FxHashMap<u64, Arc<[PageBits; 2]>>,
}

impl Footprint {
    fn page(&mut self, number: u64) -> &mut [PageBits; 2] {
        Arc::make_mut(self.pages.entry(number).or_insert_with(|| Arc::new([[0; _]; 2])))
    }

    pub(super) fn add(&mut self, line: u64, bytes: u64, writes: bool) {
        let (number, index) = page_of(line);
        self.page(number)[..=usize::from(writes)].iter_mut().for_each(|bits| bits[index] |= bytes);
    }

    pub fn merge(&mut self, other: &Self) {
        for (&number, bits) in &other.pages {
            let own = self.page(number).as_flattened_mut();
            own.iter_mut().zip(bits.as_flattened()).for_each(|(own, more)| *own |= more);
        }
    }

    /// It may be kept for long, so pages that are alike are kept once.
    pub(super) fn of_all(mut parts: impl Iterator<Item = Self>) -> Self {
        let (mut all, mut known) = (parts.next().unwrap_or_default(), FxHashSet::default());
        parts.for_each(|part| all.merge(&part));
        for bits in all.pages.values_mut() {
            match known.get(bits) {
                Some(alike) => *bits = Arc::clone(alike),
                None => _ = known.insert(bits.clone()),
            }
        }
        all
    }

    /// Whether some of these addresses were written, or with `counts_reads` accessed at all.
    pub fn reaches(&self, addresses: Range<u64>, counts_reads: bool) -> bool {
        self.any_line(addresses, |_, index, bits| bits[usize::from(!counts_reads)][index])
    }

    /// Whether one of the two wrote what the other accessed, among these addresses.
    pub fn clashes_with(&self, other: &Self, addresses: Range<u64>) -> bool {
        self.any_line(addresses, |number, index, [accessed, written]| {
            other
                .pages
                .get(&number)
                .map_or(0, |theirs| accessed[index] & theirs[1][index] | written[index] & theirs[0][index])
        })
    }

    fn any_line(&self, Range { start, end }: Range<u64>, bytes: impl Fn(u64, usize, &[PageBits; 2]) -> u64) -> bool {
        let has_any = |(&number, bits): (&u64, &Arc<[PageBits; 2]>)| {
            let (from, to) = (start.max(number * PAGE_BYTES), end.min((number + 1) * PAGE_BYTES));
            let mut lines = (from - from % LINE_BYTES..to).step_by(LINE_BYTES as usize).filter(|_| from < to);
            lines.any(|line| {
                bytes(number, page_of(line).1, bits) & byte_range(from.max(line) - line, LINE_BYTES.min(to - line)) != 0
            })
        };
        let numbers = start / PAGE_BYTES..end.div_ceil(PAGE_BYTES);
        match numbers.clone().nth(self.pages.len()) {
            Some(_) => self.pages.iter().any(has_any),
            None => numbers.filter_map(|number| self.pages.get_key_value(&number)).any(has_any),
        }
    }
}
