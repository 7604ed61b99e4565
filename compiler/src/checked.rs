//! Launching a kernel's checked twin in its place.

use crate::{Argument, Kernel, LaunchError};
use cranecl_check::{Binding, Buffer, CheckedKernel, Checker, Extra};
use cranecl_ir::NdRange;

impl Kernel {
    /// Absent unless something is checked.
    pub fn checked(&self) -> Option<&CheckedKernel> {
        Some(&self.shared.catalogue.as_ref()?.kernels[&self.original])
    }

    pub(crate) fn checker(&self, range: NdRange, arguments: &[Argument]) -> Result<Option<Box<Checker>>, LaunchError> {
        let Some(catalogue) = &self.shared.catalogue else { return Ok(None) };
        let bindings = Vec::from_iter(arguments.iter().map(|argument| match *argument {
            Argument::Buffer { address, bytes } => Binding::Buffer(Buffer { address, bytes, ..Buffer::default() }),
            Argument::Watched(buffer) => Binding::Buffer(buffer),
            Argument::Local { bytes } => Binding::Local { bytes },
            Argument::Bytes(_) | Argument::Image(_) | Argument::Sampler(_) => Binding::Other,
        }));
        let checker =
            Checker::new(catalogue.clone(), self.original, range, &bindings, self.shared.constants.addresses());
        Ok(Some(Box::new(checker.map_err(|_| LaunchError::OutOfMemory)?)))
    }
}

/// All the twin's arguments.
pub(crate) fn with_extras<'a>(arguments: &[Argument<'a>], checker: &'a Checker) -> Vec<Argument<'a>> {
    let extras = checker.extras().iter().map(|extra| match *extra {
        Extra::Word(ref bytes) => Argument::Bytes(bytes),
        Extra::Buffer { address, bytes } => Argument::Buffer { address, bytes },
        Extra::Local { bytes } => Argument::Local { bytes },
    });
    arguments.iter().copied().chain(extras).collect()
}
