//! Memory for a module's globals.

use crate::{AddressSpace, Global, GlobalId, Module, SecondaryMap};
use std::alloc::Layout;
use std::ptr::NonNull;

/// Zeroed memory at a fixed address, which kernels reach by that address.
pub(crate) struct Allocation {
    start: NonNull<u8>,
    layout: Layout,
    address: u64,
}

// SAFETY: it owns plain bytes, and hands out no reference to them.
unsafe impl Send for Allocation {}
// SAFETY: as for `Send`.
unsafe impl Sync for Allocation {}

impl Allocation {
    /// Absent if the memory can't be had.
    pub fn new(extent: Extent) -> Option<Self> {
        // Aligning by hand lets the allocator hand out untouched pages instead of clearing them.
        let layout = Layout::array::<u8>(extent.bytes.checked_add(extent.align)?.try_into().ok()?).ok()?;
        // SAFETY: the layout is not empty, as an alignment is at least 1.
        let start = NonNull::new(unsafe { std::alloc::alloc_zeroed(layout) })?;
        Some(Self {
            start,
            layout,
            address: (start.as_ptr().expose_provenance() as u64).next_multiple_of(extent.align),
        })
    }

    pub fn address(&self) -> u64 {
        self.address
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: `new` allocated it with this layout.
        unsafe { std::alloc::dealloc(self.start.as_ptr(), self.layout) }
    }
}

/// The room that some objects need, one after another. A size too large to count stays too large to allocate.
#[derive(Clone, Copy)]
pub(crate) struct Extent {
    pub bytes: u64,
    align: u64,
}

impl Extent {
    pub const EMPTY: Self = Self { bytes: 0, align: 1 };

    /// Makes room for an object, and gives its offset.
    pub fn add(&mut self, bytes: u64, align: u32) -> u64 {
        let align = align.max(1).into();
        let offset = self.bytes.checked_next_multiple_of(align).unwrap_or(u64::MAX);
        *self = Self { bytes: offset.saturating_add(bytes), align: self.align.max(align) };
        offset
    }
}

/// The globals of a module that are not local, initialised. Their addresses hold for as long as this lives.
pub struct ConstantData {
    _memory: Allocation,
    addresses: SecondaryMap<GlobalId, u64>,
}

impl ConstantData {
    /// Absent if the memory can't be had.
    pub fn new(module: &Module) -> Option<Self> {
        let is_stored = |global: &Global| global.space != AddressSpace::Local && global.initialiser.is_some();
        let stored = || module.globals.iter().filter(|(_, global)| is_stored(global));
        let mut extent = Extent::EMPTY;
        let offsets: Vec<u64> = stored().map(|(_, global)| extent.add(global.bytes, global.align)).collect();
        let memory = Allocation::new(extent)?;
        let mut addresses = SecondaryMap::new();
        for ((id, _), offset) in stored().zip(offsets) {
            addresses[id] = memory.address() + offset;
        }
        for (id, global) in stored() {
            // SAFETY: this is the global's own part of the new allocation, which nothing else refers to yet.
            let bytes = unsafe { std::slice::from_raw_parts_mut(addresses[id] as *mut u8, global.bytes as usize) };
            let initialiser = global.initialiser.as_ref()?;
            bytes[..initialiser.bytes.len()].copy_from_slice(&initialiser.bytes);
            for &(offset, target) in &initialiser.addresses {
                let word = bytes[offset as usize..].first_chunk_mut()?;
                *word = u64::from_le_bytes(*word).wrapping_add(addresses[target]).to_le_bytes();
            }
        }
        Some(Self { _memory: memory, addresses })
    }

    /// Local and undefined globals have the address 0.
    pub fn addresses(&self) -> &SecondaryMap<GlobalId, u64> {
        &self.addresses
    }
}
