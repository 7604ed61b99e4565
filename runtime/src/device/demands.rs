//! The limits on a launch that a stand-in enforces and `cpu`, which has no need of them, only reports.

use super::Profile;
use crate::argument::Value;
use crate::{Memory, Pipe};
use cranecl_compiler::ir::{AddressSpace, HandleKind, ImageAccess, KernelParam, ParamKind};
use std::sync::Arc;

impl Profile {
    /// What a launch needs more of than the device has.
    pub(crate) fn shortage(&self, params: &[KernelParam], arguments: &[Value<Arc<Memory>>]) -> Option<String> {
        const CONSTANT: ParamKind = ParamKind::Pointer(AddressSpace::Constant);
        let kinds = || params.iter().map(|param| param.kind);
        let count = |wanted| kinds().filter(|&kind| kind == wanted).count() as u64;
        let images = |wanted| kinds().filter(|&kind| matches!(kind, ParamKind::Image(_, own) if own == wanted)).count();
        let bytes = kinds().map(|kind| match kind {
            ParamKind::Value { bytes } | ParamKind::Aggregate { bytes, .. } => u64::from(bytes),
            ParamKind::Pointer(_) | ParamKind::Image(..) => size_of::<usize>() as u64,
            ParamKind::Sampler => size_of::<u32>() as u64,
        });
        let constants = kinds().zip(arguments).filter_map(|(kind, value)| match value {
            Value::Memory(memory) if kind == CONSTANT => Some(memory.bytes() as u64),
            _ => None,
        });
        let objects = arguments.iter().filter_map(Value::memory).map(|memory| memory.bytes() as u64);
        let pipes = params.iter().filter(|param| matches!(param.handle, Some(HandleKind::Pipe(_)))).count();
        let most = self.arguments;
        let demands = [
            (bytes.sum(), self.description.parameter_bytes, "bytes of parameters"),
            (constants.max().unwrap_or(0), self.constant_buffer_bytes, "bytes in a constant buffer"),
            (objects.max().unwrap_or(0), self.allocation_bytes, "bytes in a memory object"),
            (count(CONSTANT), most.constants.into(), "constant arguments"),
            (count(ParamKind::Sampler), most.samplers.into(), "sampler arguments"),
            (pipes as u64, Pipe::MAX_ARGUMENTS.into(), "pipe arguments"),
            (images(ImageAccess::ReadOnly) as u64, most.read_images.into(), "read_only images"),
            (images(ImageAccess::WriteOnly) as u64, most.write_images.into(), "write_only images"),
            (images(ImageAccess::ReadWrite) as u64, most.read_write_images.into(), "read_write images"),
        ];
        let (needed, limit, what) = demands.into_iter().find(|(needed, limit, _)| needed > limit)?;
        Some(format!("{needed} {what}; the limit is {limit}"))
    }
}
