//! OpenCL C source in, launchable kernels out. Nothing here knows of queues or of the C API.

mod binary;
mod executable;
pub mod host;
mod kernel;
mod launch;
mod program;

pub use binary::{Binary, BinaryKind, Header};
pub use cranecl_ir as ir;
pub use executable::{Backend, CodegenSettings, Executable};
pub use kernel::{Kernel, Listing};
pub use launch::{Argument, Launch, LaunchError, Workspace};
pub use program::{BuildError, Compiler, Outcome, Product};
