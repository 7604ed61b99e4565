//! The SPIR-V front end: a module of the OpenCL environment in, verified IR out.
//!
//! One pass reads the declarations and notes where each function lies. The functions that are in use are then
//! translated. A module is untrusted: every operand is checked as it is read.

#![forbid(unsafe_code)]

#[macro_use]
mod error;

mod constants;
mod debug;
mod decorations;
mod evaluate;
mod function;
mod kernels;
mod mangling;
mod specialisation;
pub mod support;
mod symbols;
mod types;
mod unit;
mod words;

pub use specialisation::{Specialisation, specialisation_sizes};
pub use words::has_header;

use cranecl_ir::{DeviceDescription, Module, Signature};

#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub bytes: &'a [u8],
    pub specialisation: &'a Specialisation,
    /// Whether other units may use what it exports. If not, only what its kernels reach is kept.
    pub may_be_linked: bool,
    /// Whether its kernels need a local size that divides the global size.
    pub uniform_groups: bool,
    /// Whether bodies get [`cranecl_ir::SourceNotes`].
    pub wants_notes: bool,
    pub device: &'a DeviceDescription,
    /// The signature of the built-in function with this symbol.
    pub builtins: fn(&str) -> Option<Signature>,
}

/// The error is a line for the build log.
pub fn translate(input: &Input) -> Result<Module, String> {
    let run = || unit::Unit::read(&words::decode(input.bytes)?, input)?.translate();
    run().map_err(|error| format!("error: {error}\n"))
}
