//! One kernel of an executable.

use crate::{Argument, Launch, LaunchError};
use cranecl_ir::{KernelInfo, NdRange};
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Listing {
    /// The front end's IR.
    Ir,
    /// The IR that the back end gets.
    OptimisedIr,
    MachineCode,
    /// By source line, what was vectorised and what was not.
    Explanation,
}

pub struct Kernel {
    pub name: String,
    pub info: KernelInfo,
    /// Of the kernel's own variables, without its arguments.
    pub local_bytes: u64,
    /// For each work-item.
    pub private_bytes: u64,
}

impl Kernel {
    /// The local size for a launch that names none. It does not depend on the host.
    pub fn default_local_size(&self, _global: [u64; 3]) -> [u64; 3] {
        unimplemented!()
    }

    pub fn listing(&self, _listing: Listing) -> Result<String, LaunchError> {
        unimplemented!()
    }

    /// Makes machine code if there is none for such a launch yet. The arguments match `info.params`.
    pub fn prepare(self: &Arc<Self>, _range: NdRange, _arguments: &[Argument<'_>]) -> Result<Launch, LaunchError> {
        unimplemented!()
    }
}
