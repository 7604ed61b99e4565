//! OpenCL C or SPIR-V in, launchable kernels out. Nothing here knows of queues or of the C API.

mod arguments;
mod binary;
mod checked;
mod counters;
mod denormals;
pub mod enqueue;
mod executable;
mod generate;
pub mod host;
mod interpreted;
mod kernel;
mod launch;
mod listing;
mod output;
mod plan;
mod program;
mod variants;
mod workspace;

pub use arguments::Argument;
pub use binary::{Binary, BinaryKind, Header, SpirvModule};
pub use counters::{Counters, Registrar};
pub use cranecl_check as check;
pub use cranecl_ir as ir;
pub use cranecl_spirv as spirv;
pub use cranecl_x86::Extension;
pub use executable::{Backend, CodegenSettings, Executable};
pub use kernel::Kernel;
pub use launch::{Launch, LaunchError};
pub use listing::Listing;
pub use program::{BuildError, Compiler, Outcome, Product};
pub use workspace::Workspace;
