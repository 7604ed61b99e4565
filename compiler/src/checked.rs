//! Launching a kernel's checked twin in its place.

use crate::{Argument, Header, Kernel, LaunchError};
use cranecl_check::{Binding, Buffer, CheckedKernel, Checker, Extra, Setting};
use cranecl_ir::{ImageDescriptor, NdRange};
use std::sync::Arc;

impl Kernel {
    /// Absent unless something is checked.
    pub fn checked(&self) -> Option<&CheckedKernel> {
        Some(&self.shared.catalogue.as_ref()?.kernels[&self.original])
    }

    /// Its program's sources and headers, under the names that findings give them. Absent unless something is checked.
    pub fn texts(&self) -> Option<&Arc<[Header]>> {
        self.shared.texts.get()
    }

    /// The kernel's own arguments may be followed by the buffers that it can reach by their addresses alone, and by
    /// the pixels of its images.
    pub(crate) fn checker(&self, range: NdRange, arguments: &[Argument]) -> Result<Option<Box<Checker>>, LaunchError> {
        let Some(catalogue) = &self.shared.catalogue else { return Ok(None) };
        let (own, others) = arguments.split_at(self.info.params.len());
        let allocation =
            |argument: &Argument| if let Argument::Watched(buffer) = *argument { Some(buffer) } else { None };
        let bindings = Vec::from_iter(own.iter().map(|argument| match *argument {
            Argument::Buffer { address, bytes } => Binding::Pointer { address, bytes },
            Argument::Watched(buffer) => Binding::Buffer(buffer),
            Argument::Local { bytes } => Binding::Local { bytes },
            Argument::Image(ImageDescriptor { pixels, height, layers, row_pitch, layer_pitch, .. }) => {
                let (address, bytes) =
                    (pixels as usize, (row_pitch * u64::from(height)).max(layer_pitch * u64::from(layers)));
                let watched = others.iter().filter_map(allocation).filter(|buffer| buffer.address == address);
                let watched = watched.max_by_key(|buffer| buffer.bytes);
                Binding::Image(watched.unwrap_or(Buffer { address, bytes, ..Buffer::default() }))
            }
            Argument::Bytes(_) | Argument::Sampler(_) => Binding::Other,
        }));
        let setting = Setting {
            range,
            sub_group_size: self.sub_group_size(),
            globals: self.shared.constants.addresses(),
            allocations: others.iter().filter_map(allocation).collect(),
        };
        let checker = Checker::new(catalogue.clone(), self.original, &bindings, setting);
        Ok(Some(Box::new(checker.map_err(|_| LaunchError::OutOfMemory)?)))
    }
}

/// All the twin's arguments.
pub(crate) fn with_extras<'a>(arguments: &[Argument<'a>], checker: &'a Checker) -> Vec<Argument<'a>> {
    let own = arguments[..checker.params()].iter().map(|&argument| match argument {
        // With a gap, a pointer just past one is not also one to the next.
        Argument::Local { bytes } => Argument::Local { bytes: bytes + 1 },
        _ => argument,
    });
    let extras = checker.extras().iter().map(|extra| match *extra {
        Extra::Word(ref bytes) => Argument::Bytes(bytes),
        Extra::Buffer { address, bytes } => Argument::Buffer { address, bytes },
        Extra::Local { bytes } => Argument::Local { bytes },
    });
    // What follows fills no parameter, but code is specialised on its size.
    own.chain(extras).chain(arguments[checker.params()..].iter().copied()).collect()
}
