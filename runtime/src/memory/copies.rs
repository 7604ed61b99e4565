//! The separate copies that devices with memory of their own have of a buffer or image, and which are up to date.
//!
//! Each stretch of bytes has a set of *holders*: the places whose copy of it is current. Before a command runs, its
//! device fetches what it lacks from a holder, and one that writes becomes the only holder. Bytes that nobody holds are
//! fresh, and are poisoned in place of being fetched. So two devices can work on two sub-buffers at once.
//!
//! The host's copy is a place too, but nothing tells what the application does to it. So it is brought up to date
//! only by a map, or for a device that uses the host's memory, and is read only if no other place holds the bytes.

use super::allocation::Allocation;
use super::{Memory, Region};
use crate::device::Place;
use crate::process::lock;
use crate::{Device, Error};
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Mutex;

/// A NaN as `half`, `float` and `double`, and a large integer.
const POISON: [u8; 4] = 0x7ff8_feed_u32.to_ne_bytes();

/// What a command does with bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Use {
    Read,
    Change,
    /// It writes them all, and reads none.
    Replace,
}

/// A bit for each place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Holders(u32);

impl Holders {
    fn only(place: Place) -> Self {
        Self::default().with(place)
    }

    fn with(self, place: Place) -> Self {
        Self(self.0 | 1 << place.0)
    }

    fn has(self, place: Place) -> bool {
        self.with(place) == self
    }

    /// The host comes last.
    fn source(self) -> Option<Place> {
        self.0.checked_ilog2().map(|number| Place(number as u8))
    }
}

pub(super) struct Copies {
    /// Of the host's copy, by which all bytes are named.
    start: usize,
    on_devices: Vec<(Place, Allocation)>,
    /// By the first address of each stretch, which reaches to the next. Neighbours differ.
    stretches: Mutex<BTreeMap<usize, Holders>>,
}

impl Copies {
    /// All bytes are fresh. They take no pages until they are used.
    pub fn new(addresses: Range<usize>, places: &[Place]) -> Result<Self, Error> {
        let on_devices = places.iter().map(|&place| Ok((place, Allocation::new(addresses.len())?)));
        Ok(Self {
            start: addresses.start,
            on_devices: on_devices.collect::<Result<_, Error>>()?,
            stretches: Mutex::new([(addresses.start, Holders::default())].into()),
        })
    }

    /// Where a place has the byte that the host has at `address`.
    pub fn translate(&self, address: usize, place: Place) -> usize {
        let copy = self.on_devices.iter().find(|(own, _)| *own == place);
        copy.map_or(address, |(_, copy)| copy.address() + (address - self.start))
    }

    /// The addresses must lie within the object.
    pub fn bring(&self, addresses: Range<usize>, place: Place, usage: Use) {
        let Range { start, end } = addresses;
        if start == end {
            return;
        }
        let mut stretches = lock(&self.stretches);
        let holders_at = |stretches: &BTreeMap<_, Holders>, address| {
            stretches.range(..=address).next_back().map(|(_, holders)| *holders)
        };
        for address in [start, end] {
            let holders = holders_at(&stretches, address).expect("the first stretch starts the object");
            stretches.insert(address, holders);
        }
        let bounds = Vec::from_iter(stretches.range(start..=end).map(|(&address, &holders)| (address, holders)));
        let mut before = holders_at(&stretches, start - 1);
        for (index, &(address, mut holders)) in bounds.iter().enumerate() {
            if let Some(&(next, _)) = bounds.get(index + 1) {
                if usage != Use::Replace && !holders.has(place) {
                    self.fetch(address..next, place, holders.source());
                }
                holders = if usage == Use::Read { holders.with(place) } else { Holders::only(place) };
            }
            match before.replace(holders) == Some(holders) {
                true => stretches.remove(&address),
                false => stretches.insert(address, holders),
            };
        }
    }

    fn fetch(&self, addresses: Range<usize>, place: Place, source: Option<Place>) {
        let (target, bytes) = (self.translate(addresses.start, place), addresses.len());
        match source {
            // SAFETY: both copies have these bytes, and live as long as the object does.
            Some(source) => unsafe {
                (target as *mut u8).copy_from(self.translate(addresses.start, source) as *const u8, bytes)
            },
            // SAFETY: the copy has these bytes, and no command has used them yet.
            None => unsafe { poison(target..target + bytes) },
        }
    }
}

/// The pattern's phase follows the address.
///
/// # Safety
/// The bytes must be writable, and in no other use.
unsafe fn poison(addresses: Range<usize>) {
    // SAFETY: the caller's promise.
    let bytes = unsafe { std::slice::from_raw_parts_mut(addresses.start as *mut u8, addresses.len()) };
    let mut pattern = POISON;
    pattern.rotate_left(addresses.start % POISON.len());
    let (words, rest) = bytes.as_chunks_mut();
    words.fill(pattern);
    rest.copy_from_slice(&pattern[..rest.len()]);
}

impl Allocation {
    /// For memory that has no copies, and is not in use yet.
    pub(super) fn poison(&mut self) {
        // SAFETY: the allocation owns these bytes.
        unsafe { poison(self.addresses()) }
    }
}

impl Region {
    /// Makes the bytes current in a place. The gaps between rows are left alone, as they may be the application's.
    pub(crate) fn bring(&self, place: Place, usage: Use) {
        let Some(copies) = self.owner().and_then(|owner| owner.copies.as_ref()) else { return };
        let (rows, mut position) = (self.rows(), 0);
        while position < self.bytes() {
            let run = rows.run_at(position);
            position += run.len();
            copies.bring(run, place, usage);
        }
    }

    /// Gives a device what the host has in these bytes.
    pub(crate) fn upload(&self, place: Place) {
        self.bring(Place::HOST, Use::Replace);
        self.bring(place, Use::Change);
    }
}

impl Memory {
    /// For a kernel, which may do whatever the object's flags allow.
    pub(crate) fn bring_to(self: &std::sync::Arc<Self>, device: &Device) {
        if self.copies.is_some() {
            let only_reads = self.access == cranecl_compiler::check::BufferAccess::ReadOnly;
            self.whole().bring(device.place(), if only_reads { Use::Read } else { Use::Change });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_place_reads_what_was_last_written_anywhere() {
        const BYTES: usize = 61;
        let mut random = fastrand::Rng::with_seed(15);
        for _ in 0..50 {
            let host = Allocation::new(BYTES).unwrap();
            let copies = Copies::new(host.addresses(), &[Place(1), Place(16)]).unwrap();
            let mut model = Vec::from_iter(POISON.into_iter().cycle().take(BYTES));
            for step in 0..60 {
                let (place, start) = (Place([0, 1, 16][random.usize(..3)]), random.usize(..BYTES));
                let (end, usage) =
                    (random.usize(start..=BYTES), [Use::Read, Use::Change, Use::Replace][random.usize(..3)]);
                copies.bring(host.address() + start..host.address() + end, place, usage);
                let address = copies.translate(host.address() + start, place);
                // SAFETY: the copy has these bytes, and only this thread knows it.
                let seen = unsafe { std::slice::from_raw_parts_mut(address as *mut u8, end - start) };
                assert!(usage == Use::Replace || seen == &model[start..end]);
                if usage != Use::Read {
                    [seen, &mut model[start..end]].into_iter().for_each(|bytes| bytes.fill(step));
                }
            }
            copies.bring(host.addresses(), Place(1), Use::Change);
            assert_eq!(lock(&copies.stretches).len(), 2);
        }
    }
}
