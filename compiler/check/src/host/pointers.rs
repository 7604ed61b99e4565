//! Finds the object of a pointer that has been in memory, or in an integer.

use super::Resident;
use super::worker::Worker;
use crate::protocol::{Extent, TAG_SHIFT};
use cranecl_ir::AddressSpace;
use rustc_hash::FxHashMap;

/// No tag is 0 or all ones, which a null pointer or one just below it has.
const TAGS: u64 = (1 << (64 - TAG_SHIFT)) - 2;
const ADDRESS: u64 = (1 << TAG_SHIFT) - 1;

/// By tag, and for a private object by work-item.
pub(super) type Remembered = FxHashMap<(u64, Option<u64>), Resident>;

impl Worker<'_> {
    pub(super) fn remember(&mut self, item: u64, address: u64, offset: u64, extent: Extent, shadow: u64) -> u64 {
        if extent.bytes() == 0 || address > ADDRESS {
            return address;
        }
        let tag = u64::from(extent.object().0) % TAGS + 1;
        let is_private = self.checker.catalogue.object(extent.object()).space == AddressSpace::Private;
        let object = Resident { address: address.wrapping_sub(offset), extent, shadow: shadow.wrapping_sub(offset) };
        self.state.remembered.insert((tag, is_private.then_some(item)), object);
        address | tag << TAG_SHIFT
    }

    /// The pointer's offset, extent and shadow.
    pub(super) fn recall(&self, item: u64, word: u64) -> (u64, Extent, u64) {
        let (tag, address) = (word >> TAG_SHIFT, word & ADDRESS);
        let tagged = [Some(item), None].into_iter().find_map(|owner| self.state.remembered.get(&(tag, owner)));
        // A pointer may be just past its object's end, but is more likely at the start of the next one.
        let around = |slack: u64| {
            let holds = |object: &&Resident| address.wrapping_sub(object.address) < object.extent.bytes() + slack;
            self.checker
                .residents
                .iter()
                .filter(|object| object.address != 0)
                .filter(holds)
                .max_by_key(|object| object.extent.bytes())
        };
        tagged.or_else(|| around(0)).or_else(|| around(1)).map_or((0, Extent::default(), 0), |object| {
            let offset = address.wrapping_sub(object.address);
            (offset, object.extent, object.shadow.wrapping_add(offset))
        })
    }
}
