//! The bytes of buffers and images.
//!
//! Kernels that are a little out of bounds do no harm on GPUs, and must not corrupt the host's heap here. So each
//! allocation has a padded block of its own, until there are so many small ones that the padding would outweigh them.
//! Further small ones share blocks.

use crate::process::{PerProcess, lock};
use crate::{Error, Machine, Memory, os};
use cranecl_compiler::host::address_room;
use std::alloc::Layout;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

const PADDING_BEFORE: usize = 256;
const PADDING_AFTER: usize = 4096;
const PAGE: usize = 4096;
/// From this size on, `calloc` gives all blocks the same offset in a page.
const LARGE: usize = 128 << 10;
const SMALL: usize = 2 << 10;
/// While there are more blocks than this, small allocations share them.
const MANY_BLOCKS: usize = 2048;
/// One allocation that outlives its neighbours keeps this much.
const SHARED_BLOCK_BYTES: usize = 16 << 10;
/// The least that lies between two allocations in a block.
const GAP: usize = 128;
/// Under a limit on address space, this much is left for the driver's own heap: running out of that is fatal.
const HEAP_RESERVE: u64 = 16 << 20;

/// The bytes of all allocations.
static IN_USE: AtomicU64 = AtomicU64::new(0);
static BLOCKS: AtomicUsize = AtomicUsize::new(0);
static FILLING: PerProcess<Mutex<Option<Filling>>> = PerProcess::new();

/// The shared block that is being filled.
struct Filling {
    block: Arc<Block>,
    taken: usize,
}

struct Block {
    start: usize,
    layout: Layout,
    /// Of the first usable byte.
    address: usize,
}

impl Block {
    fn new(bytes: usize) -> Option<Arc<Self>> {
        let before = PADDING_BEFORE + if bytes >= LARGE { stagger() } else { 0 };
        let padded = bytes.saturating_add(before + Memory::ALIGNMENT + PADDING_AFTER);
        // With no alignment asked for, the allocator can hand out fresh pages without touching them.
        let layout = Layout::array::<u8>(padded).ok()?;
        if bytes > SMALL && address_room().is_some_and(|room| room < padded as u64 + HEAP_RESERVE) {
            return None;
        }
        // SAFETY: the padding makes the size more than zero.
        let start = std::ptr::NonNull::new(unsafe { std::alloc::alloc_zeroed(layout) })?.as_ptr() as usize;
        os::prefer_huge_pages(start, padded);
        BLOCKS.fetch_add(1, Ordering::Relaxed);
        Some(Arc::new(Self { start, layout, address: (start + before).next_multiple_of(Memory::ALIGNMENT) }))
    }

    /// A part of a shared block, and its address.
    fn share(bytes: usize) -> Option<(Arc<Self>, usize)> {
        let mut filling = lock(FILLING.get());
        filling.take_if(|filling| filling.taken + bytes > SHARED_BLOCK_BYTES);
        let Filling { block, taken } = match &mut *filling {
            Some(filling) => filling,
            none => none.insert(Filling { block: Self::new(SHARED_BLOCK_BYTES)?, taken: 0 }),
        };
        let address = block.address + *taken;
        *taken += (bytes + GAP).next_multiple_of(Memory::ALIGNMENT);
        // SAFETY: the bytes are in the block, and nobody has them yet. A neighbour's kernel may have strayed there.
        unsafe { (address as *mut u8).write_bytes(0, bytes) };
        Some((block.clone(), address))
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        // SAFETY: the block was allocated with this layout.
        unsafe { std::alloc::dealloc(self.start as *mut u8, self.layout) };
        BLOCKS.fetch_sub(1, Ordering::Relaxed);
    }
}

/// A different offset each time, so that buffers that are walked in step don't fight for the same cache sets.
fn stagger() -> usize {
    static COUNT: AtomicUsize = AtomicUsize::new(0);
    COUNT.fetch_add(5 * Memory::ALIGNMENT, Ordering::Relaxed) % PAGE
}

pub struct Allocation {
    _block: Arc<Block>,
    address: usize,
    bytes: usize,
}

impl Allocation {
    /// The bytes are zero.
    pub fn new(bytes: usize) -> Result<Self, Error> {
        // The system promises more than it has, and would kill the process later.
        let take = |used: u64| used.checked_add(bytes as u64).filter(|&total| total <= Machine::memory_bytes());
        IN_USE.fetch_update(Ordering::Relaxed, Ordering::Relaxed, take).map_err(|_| Error::Allocation)?;
        let place = match bytes <= SMALL && BLOCKS.load(Ordering::Relaxed) > MANY_BLOCKS {
            true => Block::share(bytes),
            false => Block::new(bytes).map(|block| (block.clone(), block.address)),
        };
        let Some((block, address)) = place else {
            IN_USE.fetch_sub(bytes as u64, Ordering::Relaxed);
            return Err(Error::Allocation);
        };
        Ok(Self { _block: block, address, bytes })
    }

    pub fn address(&self) -> usize {
        self.address
    }

    pub fn addresses(&self) -> std::ops::Range<usize> {
        self.address..self.address + self.bytes
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        IN_USE.fetch_sub(self.bytes as u64, Ordering::Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn allocations_are_aligned_padded_and_apart_even_if_they_share_blocks() {
        let small = (0..3 * MANY_BLOCKS).map(|number| 1 + number * 37 % SMALL);
        let mut all = Vec::from_iter(small.chain([LARGE, LARGE + 1]).map(|bytes| Allocation::new(bytes).unwrap()));
        for Allocation { _block: block, address, bytes } in &all {
            assert_eq!(address % Memory::ALIGNMENT, 0);
            assert!(*address >= block.start + PADDING_BEFORE);
            assert!(address + bytes + PADDING_AFTER <= block.start + block.layout.size());
        }
        all.sort_by_key(Allocation::address);
        assert!(all.windows(2).all(|pair| pair[0].address + pair[0].bytes + GAP <= pair[1].address));
        assert!(all.windows(2).any(|pair| Arc::ptr_eq(&pair[0]._block, &pair[1]._block)));
    }

    #[test]
    fn more_than_the_device_has_is_refused() {
        for bytes in [Machine::memory_bytes() as usize + 1, usize::MAX] {
            assert_eq!(Allocation::new(bytes).err(), Some(Error::Allocation));
        }
    }
}
