//! The bytes of buffers and images.

use crate::{Error, Machine, Memory, os};
use std::alloc::Layout;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};

/// Kernels that are a little out of bounds do no harm on GPUs, and must not corrupt the host's heap here.
const PADDING_BEFORE: usize = 256;
const PADDING_AFTER: usize = 4096;
const PAGE: usize = 4096;
/// From this size on, `calloc` gives all blocks the same offset in a page.
const LARGE: usize = 128 << 10;

/// The bytes of all allocations.
static IN_USE: AtomicU64 = AtomicU64::new(0);

pub struct Allocation {
    block: usize,
    layout: Layout,
    address: usize,
    bytes: usize,
}

impl Allocation {
    /// The bytes are zero.
    pub fn new(bytes: usize) -> Result<Self, Error> {
        let before = PADDING_BEFORE + if bytes >= LARGE { stagger() } else { 0 };
        let padded = bytes.saturating_add(before + Memory::ALIGNMENT + PADDING_AFTER);
        // With no alignment asked for, the allocator can hand out fresh pages without touching them.
        let layout = Layout::array::<u8>(padded).map_err(|_| Error::Allocation)?;
        // The system promises more than it has, and would kill the process later.
        let take = |used: u64| used.checked_add(bytes as u64).filter(|&total| total <= Machine::memory_bytes());
        IN_USE.fetch_update(Ordering::Relaxed, Ordering::Relaxed, take).map_err(|_| Error::Allocation)?;
        // SAFETY: the padding makes the size more than zero.
        let block = unsafe { std::alloc::alloc_zeroed(layout) } as usize;
        if block == 0 {
            IN_USE.fetch_sub(bytes as u64, Ordering::Relaxed);
            return Err(Error::Allocation);
        }
        os::prefer_huge_pages(block, padded);
        Ok(Self { block, layout, address: (block + before).next_multiple_of(Memory::ALIGNMENT), bytes })
    }

    pub fn address(&self) -> usize {
        self.address
    }
}

/// A different offset each time, so that buffers that are walked in step don't fight for the same cache sets.
fn stagger() -> usize {
    static COUNT: AtomicUsize = AtomicUsize::new(0);
    COUNT.fetch_add(5 * Memory::ALIGNMENT, Ordering::Relaxed) % PAGE
}

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: the block was allocated with this layout.
        unsafe { std::alloc::dealloc(self.block as *mut u8, self.layout) };
        IN_USE.fetch_sub(self.bytes as u64, Ordering::Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn allocations_are_aligned_and_padded() {
        for bytes in [1, 1000, LARGE, LARGE + 1] {
            let allocation = Allocation::new(bytes).unwrap();
            assert_eq!(allocation.address % Memory::ALIGNMENT, 0);
            assert!(allocation.address >= allocation.block + PADDING_BEFORE);
            assert!(allocation.address + bytes + PADDING_AFTER <= allocation.block + allocation.layout.size());
        }
    }

    #[test]
    fn more_than_the_device_has_is_refused() {
        for bytes in [Machine::memory_bytes() as usize + 1, usize::MAX] {
            assert_eq!(Allocation::new(bytes).err(), Some(Error::Allocation));
        }
    }
}
