//! A linked program: its constant data and its kernels.

use crate::Kernel;
use cranecl_ir::{DeviceDescription, Module};
use std::sync::Arc;

/// What runs a kernel. All give the same results.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Backend {
    /// Quickly made code for small launches, vector code for the rest.
    #[default]
    Best,
    Interpreter,
    Scalar,
    /// Vector code for every launch.
    Cranelift,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct CodegenSettings {
    pub backend: Backend,
    /// Gets a line for each choice made and each stage timed.
    pub log: Option<fn(&str)>,
}

pub struct Executable {
    kernels: Vec<Arc<Kernel>>,
}

impl Executable {
    /// Takes a module in which everything that a kernel reaches is defined, with no recursion. Machine code is made
    /// later, at launch. The error is text for the build log.
    pub fn new(_module: Module, _device: &DeviceDescription, _settings: CodegenSettings) -> Result<Self, String> {
        Err("error: code generation is not written yet".into())
    }

    pub fn kernels(&self) -> &[Arc<Kernel>] {
        &self.kernels
    }
}
