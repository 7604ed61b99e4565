//! A launch's arguments, laid out as generated code reads them.

use cranecl_ir::{ImageDescriptor, NdRange, SamplerBits};
use cranecl_passes::abi::{ArgumentLayout, Header};

/// That of the widest vector.
const LOCAL_ALIGN: u64 = 128;

#[derive(Clone, Copy, Debug)]
pub enum Argument<'a> {
    /// A scalar, vector, struct or union.
    Bytes(&'a [u8]),
    /// A buffer's bytes; both are zero for a null pointer.
    Buffer {
        address: usize,
        bytes: u64,
    },
    /// A buffer, with what the checking mode needs to know of it.
    Watched(cranecl_check::Buffer),
    Local {
        bytes: u64,
    },
    Image(ImageDescriptor),
    Sampler(SamplerBits),
}

impl Argument<'_> {
    /// The size of the memory that it leads to, or more.
    pub(crate) fn object_bytes(&self) -> u64 {
        match self {
            Self::Buffer { bytes, .. } | Self::Local { bytes } => *bytes,
            Self::Watched(buffer) => buffer.bytes,
            Self::Image(image) => image
                .layer_pitch
                .max(image.row_pitch.saturating_mul(image.height.into()))
                .saturating_mul(image.layers.into())
                .saturating_mul(image.levels().into()),
            Self::Bytes(_) | Self::Sampler(_) => 0,
        }
    }
}

pub(crate) struct ArgumentBlock {
    storage: Vec<u8>,
    /// Where the storage is aligned.
    start: usize,
    /// Local arguments lie before the arena, so that their offsets are the same for every variant.
    pub local_bytes: u64,
    pub item_stride: u64,
}

impl ArgumentBlock {
    pub fn new(layout: &ArgumentLayout, range: &NdRange, arguments: &[Argument]) -> Self {
        // Hidden from the optimiser, which would make it a `calloc`. In glibc that misses the thread's cache.
        let mut storage = std::hint::black_box(Vec::<u8>::with_capacity(layout.bytes + layout.align));
        storage.resize(layout.bytes + layout.align, 0);
        let (start, header) = (storage.as_ptr().align_offset(layout.align), Header::new(range));
        let mut block = Self { storage, start, local_bytes: 0, item_stride: header.item_stride };
        block.put(0, header);
        for (argument, &offset) in arguments.iter().zip(&layout.offsets) {
            match *argument {
                Argument::Bytes(bytes) => block.storage[start + offset..][..bytes.len()].copy_from_slice(bytes),
                Argument::Buffer { address, .. } => block.put(offset, address),
                Argument::Watched(buffer) => block.put(offset, buffer.address),
                Argument::Local { bytes } => {
                    block.local_bytes += bytes.next_multiple_of(LOCAL_ALIGN);
                    block.put(offset, block.local_bytes.wrapping_neg());
                }
                Argument::Image(image) => block.put(offset, image),
                Argument::Sampler(bits) => block.put(offset, bits.0),
            }
        }
        block
    }

    /// `T` has no padding.
    fn put<T: Copy>(&mut self, offset: usize, value: T) {
        let place = &mut self.storage[self.start + offset..][..size_of::<T>()];
        // SAFETY: the place has room for one `T`.
        unsafe { place.as_mut_ptr().cast::<T>().write_unaligned(value) }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.storage[self.start..]
    }
}
