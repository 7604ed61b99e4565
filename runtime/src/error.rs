//! Why the runtime could not do what was asked.

use cranecl_compiler::{BuildError, LaunchError};
use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    /// There is no room for a buffer or image.
    Allocation,
    /// There is no room for something that the driver needs: a stack, code, or a kernel's private memory.
    OutOfMemory,
    /// A launch needs more local memory than the device has.
    LocalMemory,
    /// A launch exceeds another limit of the device's.
    OverLimit,
    /// A kernel's argument is not set, or its memory object is gone.
    MissingArgument,
    /// The program has no executable for the device.
    NotBuilt,
    NoSuchKernel,
    /// A kernel is not declared alike for all of its program's devices.
    KernelsDiffer,
    /// The object's state or origin rules the call out.
    NotAllowed,
    Build(BuildError),
    /// The command was unfinished when the process forked, so it is the parent's.
    Forked,
    /// A command that the kernel enqueued failed, for this reason.
    Child(&'static str),
    /// A fault of the driver's.
    Internal(String),
}

impl From<LaunchError> for Error {
    fn from(error: LaunchError) -> Self {
        match error {
            LaunchError::OutOfMemory => Self::OutOfMemory,
            LaunchError::Internal(message) => Self::Internal(message),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Allocation => "there is no room for the memory object",
            Self::OutOfMemory | Self::Build(BuildError::OutOfMemory) => "out of memory",
            Self::LocalMemory => "the kernel needs more local memory than the device has",
            Self::OverLimit => "the launch exceeds a limit of the device's",
            Self::MissingArgument => "an argument is not set, or its memory object was released",
            Self::NotBuilt => "the program is not built for the device",
            Self::NoSuchKernel => "the program has no kernel of that name",
            Self::KernelsDiffer => "the kernel's parameters differ between devices",
            Self::NotAllowed => "the object's state does not allow this",
            Self::Build(BuildError::InvalidOptions) => "invalid options",
            Self::Build(BuildError::Failed) => "the build failed",
            Self::Forked => "the command was enqueued before the process forked",
            Self::Child(reason) => reason,
            Self::Internal(message) => return write!(formatter, "internal error: {message}"),
        })
    }
}

impl std::error::Error for Error {}
