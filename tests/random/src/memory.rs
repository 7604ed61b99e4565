//! A kernel's arguments, filled from the seed.

use crate::case::{Case, ELEMENTS_PER_ITEM};
use crate::image;
use crate::types::{Type, UINT};
use cranecl_compiler::Argument;
use cranecl_compiler::ir::{AddressSpace, ImageDescriptor, KernelParam, ParamKind};
use fastrand::Rng;
use half::f16;
use region::Protection;
use std::mem::ManuallyDrop;

/// No page is larger.
const FENCE_BYTES: usize = 1 << 16;
/// The buffer of this name starts as zeros, so that sums of small whole numbers in it are exact in any order.
pub const SUMS: &str = "sums";

/// The memory of one argument. One of its ends touches a page that faults, and it lasts until the process ends.
pub struct Memory {
    pub name: String,
    kind: ParamKind,
    element: Type,
    image: Option<ImageDescriptor>,
    /// The argument's bytes, and the slack between them and the other fence.
    pages: &'static mut [u8],
    used: std::ops::Range<usize>,
}

fn fenced_pages(bytes: usize) -> &'static mut [u8] {
    let bytes = bytes.next_multiple_of(region::page::size());
    let pages = region::alloc(bytes + 2 * FENCE_BYTES, Protection::READ_WRITE).expect("there is memory");
    // SAFETY: the pages are new and never freed, and only the accessible ones are handed out.
    unsafe {
        region::protect(pages.as_ptr::<u8>(), pages.len(), Protection::NONE).expect("there is memory");
        let start = ManuallyDrop::new(pages).as_mut_ptr::<u8>().add(FENCE_BYTES);
        region::protect(start, bytes, Protection::READ_WRITE).expect("there is memory");
        std::slice::from_raw_parts_mut(start, bytes)
    }
}

fn random_lane(random: &mut Rng, ty: Type) -> u64 {
    let moderate = f64::from(random.i32(-2000..2000)) / 7.0;
    match random.u8(..8) {
        0..6 if ty.is_float() && ty.lane_bytes == 2 => f16::from_f64(moderate).to_bits().into(),
        0..6 if ty.is_float() && ty.lane_bytes == 4 => (moderate as f32).to_bits().into(),
        0..6 if ty.is_float() => moderate.to_bits(),
        0..3 => random.u64(..16),
        3 => random.i64(-2..2) as u64,
        4 => (1u64 << (8 * ty.lane_bytes - 1)) - random.u64(..2),
        _ => random.u64(..),
    }
}

impl Memory {
    pub fn new(case: &Case, param: &KernelParam) -> Self {
        // By name, so that one argument keeps its values when shrinking drops another.
        let mut random =
            Rng::with_seed(param.name.bytes().fold(case.seed, |seed, byte| seed.wrapping_mul(257) ^ u64::from(byte)));
        let mut element = Type::named(param.type_name.trim_end_matches('*')).unwrap_or(UINT);
        let buffer_bytes =
            |sizes: [u64; 3]| (sizes.iter().product::<u64>() * ELEMENTS_PER_ITEM) as usize * element.bytes();
        let mut image = None;
        let bytes = match param.kind {
            ParamKind::Value { bytes } | ParamKind::Aggregate { bytes, .. } => bytes as usize,
            ParamKind::Pointer(AddressSpace::Local) => buffer_bytes(case.range.local),
            ParamKind::Pointer(_) => buffer_bytes(case.range.global),
            ParamKind::Sampler => size_of::<u32>(),
            ParamKind::Image(kind, access) => {
                let (descriptor, channel) = image::choose(&mut random, &param.name, kind, access, &case.range);
                (image, element) = (Some(descriptor), channel);
                descriptor.layer_pitch as usize * descriptor.layers as usize
            }
        };
        let pages = fenced_pages(bytes);
        let start = if random.bool() { 0 } else { pages.len() - bytes };
        if param.name != SUMS {
            for lane in pages[start..][..bytes].chunks_mut(element.lane_bytes) {
                lane.copy_from_slice(&random_lane(&mut random, element).to_le_bytes()[..lane.len()]);
            }
        }
        Self { name: param.name.clone(), kind: param.kind, element, image, pages, used: start..start + bytes }
    }

    pub fn argument(&mut self) -> Argument<'_> {
        let used = &mut self.pages[self.used.clone()];
        let (address, bytes) = (used.as_mut_ptr().expose_provenance(), used.len() as u64);
        match (self.kind, self.image) {
            (_, Some(image)) => Argument::Image(ImageDescriptor { pixels: address as u64, ..image }),
            (ParamKind::Pointer(AddressSpace::Local), _) => Argument::Local { bytes },
            (ParamKind::Pointer(_), _) => Argument::Buffer { address, bytes },
            (ParamKind::Sampler, _) => Argument::Sampler(image::sampler(used[0])),
            _ => Argument::Bytes(used),
        }
    }

    /// The bits of each lane, the slack's too. All NaNs are alike.
    pub fn lanes(&self) -> impl Iterator<Item = u64> {
        let Self { element, pages, .. } = self;
        pages.chunks(element.lane_bytes).map(|lane| {
            let bits = lane.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
            let is_nan = match lane.len() {
                2 => f16::from_bits(bits as u16).is_nan(),
                4 => f32::from_bits(bits as u32).is_nan(),
                _ => f64::from_bits(bits).is_nan(),
            };
            if element.is_float() && is_nan { u64::MAX } else { bits }
        })
    }

    /// Describes the first lane that differs.
    pub fn difference(&self, expected: &Self) -> Option<String> {
        if self.pages == expected.pages {
            return None;
        }
        let first = -((self.used.start / self.element.lane_bytes) as isize);
        let (lane, (found, expected)) = (first..).zip(self.lanes().zip(expected.lanes())).find(|(_, (a, b))| a != b)?;
        Some(format!("lane {lane} of {} is {found:#x}, not {expected:#x}", self.name))
    }
}
