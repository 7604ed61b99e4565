//! How the host calls a lowered kernel: `fn(launch: *const Header, tile: *const Tile, arena: *mut u8)`.
//!
//! The arguments follow the header. The arena is the calling thread's local and private memory.

use cranecl_ir::{KernelInfo, NdRange, ParamKind};

#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Header {
    pub global_size: [u64; 3],
    /// As enqueued.
    pub local_size: [u64; 3],
    pub group_count: [u64; 3],
    pub global_offset: [u64; 3],
    pub dimensions: u64,
    /// [`item_stride`] of the local size.
    pub item_stride: u64,
}

impl Header {
    #[inline]
    pub fn new(range: &NdRange) -> Self {
        Self {
            global_size: range.global,
            local_size: range.local,
            group_count: range.group_counts(),
            global_offset: range.offset,
            dimensions: range.dimensions.into(),
            item_stride: item_stride(range.local),
        }
    }
}

/// The work of one call: a box of global ids, or one work-group, whose id is `start` and whose size is `end`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Tile {
    pub start: [u64; 3],
    pub end: [u64; 3],
}

/// The length of the arrays that hold something for each work-item of a group.
#[inline]
pub fn item_stride(local_size: [u64; 3]) -> u64 {
    let items = local_size.iter().product::<u64>().next_multiple_of(16);
    // Arrays a large power of two apart would all compete for the same cache sets.
    if items.is_multiple_of(128) { items + 16 } else { items }
}

/// Where each argument is, in bytes from the start of the header. A local pointer is given as an offset into the
/// arena; an aggregate or an image descriptor is there in person.
#[derive(Clone, Debug)]
pub struct ArgumentLayout {
    pub offsets: Vec<usize>,
    pub bytes: usize,
    pub align: usize,
}

impl ArgumentLayout {
    pub fn new(info: &KernelInfo) -> Self {
        let mut layout = Self { offsets: Vec::new(), bytes: size_of::<Header>(), align: 8 };
        for param in &info.params {
            let (bytes, align) = match param.kind {
                ParamKind::Value { bytes } => (bytes as usize, 8),
                ParamKind::Aggregate { bytes, align } => (bytes as usize, (align as usize).max(8)),
                ParamKind::Pointer(_) | ParamKind::Sampler => (8, 8),
                ParamKind::Image(..) => (size_of::<cranecl_ir::ImageDescriptor>(), 8),
            };
            layout.offsets.push(layout.bytes.next_multiple_of(align));
            layout.bytes = layout.bytes.next_multiple_of(align) + bytes;
            layout.align = layout.align.max(align);
        }
        layout
    }
}

/// Left unused at each end of an arena, as vector code may read and write back a whole vector around an element.
pub const ARENA_MARGIN: u64 = 8192;

/// What the host writes at the start of an arena, by which generic pointers are told apart. Local memory comes first,
/// and private memory takes the rest.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct ArenaBounds {
    /// The address of the local arguments, which lie before the arena.
    pub start: u64,
    pub end: u64,
}

/// Where in an arena the host writes the address of the thread's counters, if the kernel counts.
pub const COUNTERS_FIELD: usize = size_of::<ArenaBounds>();
/// And the address of its journal's cursor, if the kernel is checked.
pub const JOURNAL_FIELD: usize = COUNTERS_FIELD + size_of::<u64>();

/// What a lowered kernel keeps at the start of its arena, margin included. Local arguments come after it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ArenaSize {
    pub fixed_bytes: u64,
    /// To be multiplied by the [`item_stride`].
    pub bytes_per_item: u64,
    pub align: u64,
}
