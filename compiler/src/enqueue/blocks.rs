//! The kernels that a program's blocks have become, and their launches while they wait.

use super::Refusal;
use crate::{Argument, Kernel};
use cranecl_check::HeadStart;
use cranecl_ir::{BlockInfo, DeviceDescription, ImageDescriptor, NdRange, ParamKind, SamplerBits};
use std::collections::HashMap;
use std::sync::Arc;

/// What each kernel that enqueues has. The blocks' own kernels don't, since they are in it.
pub struct Blocks {
    /// By the address of their tag.
    kernels: HashMap<u64, Arc<Kernel>>,
    pub(super) device: DeviceDescription,
    /// Whether a refusal's own code is given.
    pub(super) explains_refusals: bool,
}

/// An `ndrange_t`.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct AskedRange {
    dimensions: u32,
    offset: [u64; 3],
    global: [u64; 3],
    local: [u64; 3],
}

impl Blocks {
    pub(crate) fn new(kernels: Vec<Kernel>, device: &DeviceDescription, explains_refusals: bool) -> Self {
        let by_tag = |kernel: Kernel| (kernel.shared.constants.addresses()[info(&kernel).tag], Arc::new(kernel));
        Self { kernels: kernels.into_iter().map(by_tag).collect(), device: device.clone(), explains_refusals }
    }

    pub(super) fn kernel(&self, tag: u64) -> Option<&Arc<Kernel>> {
        self.kernels.get(&tag)
    }

    /// Absent if it has no work-items.
    pub(super) fn range(&self, kernel: &Kernel, asked: AskedRange) -> Result<Option<NdRange>, Refusal> {
        let (dimensions, device) = (asked.dimensions, &self.device);
        if !(1..=3).contains(&dimensions) {
            return Err(Refusal::InvalidRange);
        }
        let used = |sizes: [u64; 3], unused| {
            [0, 1, 2].map(|axis| if axis < dimensions as usize { sizes[axis] } else { unused })
        };
        let (offset, global) = (used(asked.offset, 0), used(asked.global, 1));
        if global.contains(&0) {
            return Ok(None);
        }
        let local =
            if used(asked.local, 0) == [0; 3] { kernel.default_local_size(global) } else { used(asked.local, 1) };
        let range = NdRange { dimensions, offset, global, local };
        let fits = |axis: usize| {
            offset[axis].checked_add(global[axis]).is_some() && (1..=device.max_item_sizes[axis]).contains(&local[axis])
        };
        let is_valid = (0..3).all(fits)
            && global.into_iter().try_fold(1, u64::checked_mul).is_some()
            && local.iter().product::<u64>() <= device.max_group_size
            && (device.has_non_uniform_groups && kernel.info.allows_non_uniform_groups || range.is_uniform());
        if is_valid { Ok(Some(range)) } else { Err(Refusal::InvalidRange) }
    }
}

fn info(kernel: &Kernel) -> &BlockInfo {
    kernel.info.block.as_ref().expect("it is a block's kernel")
}

/// A launch of a block, with all that it has captured.
pub struct Child {
    pub kernel: Arc<Kernel>,
    pub range: NdRange,
    /// Absent unless races are checked, and it need not wait for its parent.
    pub head_start: Option<Box<HeadStart>>,
    /// The captures but images, and then the sizes of local memory, with no gaps.
    bytes: Vec<u8>,
    images: Vec<ImageDescriptor>,
}

fn size_of_value(kind: ParamKind) -> usize {
    match kind {
        ParamKind::Value { bytes } | ParamKind::Aggregate { bytes, .. } => bytes as usize,
        ParamKind::Pointer(_) => size_of::<u64>(),
        ParamKind::Sampler => size_of::<u32>(),
        ParamKind::Image(..) => 0,
    }
}

fn word(bytes: &[u8]) -> u64 {
    bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte))
}

impl Child {
    /// # Safety
    /// The captures lie as the kernel's [`BlockInfo`] says, and each of its other parameters has a size.
    pub(super) unsafe fn new(
        blocks: &Blocks,
        kernel: &Arc<Kernel>,
        range: NdRange,
        captures: *const u8,
        local_sizes: *const u64,
    ) -> Result<Self, Refusal> {
        let (params, offsets) = (&kernel.info.params, &info(kernel).offsets);
        let bytes = Vec::with_capacity(params.iter().map(|param| size_of_value(param.kind)).sum());
        let mut child = Self { kernel: kernel.clone(), range, head_start: None, bytes, images: Vec::new() };
        for (param, &offset) in params.iter().zip(offsets) {
            // SAFETY: the caller's promise. An image is the address of its descriptor, in the running kernel's arguments.
            unsafe {
                let capture = captures.add(offset as usize);
                child.bytes.extend(std::slice::from_raw_parts(capture, size_of_value(param.kind)));
                if let ParamKind::Image(..) = param.kind {
                    child.images.push(capture.cast::<*const ImageDescriptor>().read_unaligned().read_unaligned());
                }
            }
        }
        let mut local_bytes = kernel.local_bytes;
        for index in 0..params.len() - offsets.len() {
            // SAFETY: the caller's promise.
            let size = Some(unsafe { local_sizes.add(index).read_unaligned() }).filter(|&size| size > 0);
            let size = size.ok_or(Refusal::EmptyLocalArgument)?;
            child.bytes.extend(size.to_le_bytes());
            local_bytes = local_bytes.saturating_add(size);
        }
        if local_bytes <= blocks.device.local_memory_bytes { Ok(child) } else { Err(Refusal::TooMuchLocalMemory) }
    }

    /// Of its arguments.
    pub fn bytes(&self) -> usize {
        self.bytes.len() + size_of_val(&self.images[..])
    }

    /// `bytes_at` gives the size of the memory that an address leads to, or more.
    pub fn arguments(&self, bytes_at: impl Fn(usize) -> u64) -> impl Iterator<Item = Argument<'_>> {
        let (mut rest, mut images, captures) = (&self.bytes[..], self.images.iter(), info(&self.kernel).offsets.len());
        self.kernel.info.params.iter().enumerate().map(move |(index, param)| {
            let own = rest.split_off(..size_of_value(param.kind)).expect("each has its bytes");
            match param.kind {
                ParamKind::Value { .. } | ParamKind::Aggregate { .. } => Argument::Bytes(own),
                ParamKind::Pointer(_) if index >= captures => Argument::Local { bytes: word(own) },
                ParamKind::Pointer(_) => match word(own) as usize {
                    0 => Argument::Buffer { address: 0, bytes: 0 },
                    address => Argument::Buffer { address, bytes: bytes_at(address) },
                },
                ParamKind::Sampler => Argument::Sampler(SamplerBits(word(own) as u32)),
                ParamKind::Image(..) => Argument::Image(*images.next().expect("each has its descriptor")),
            }
        })
    }
}
