//! The OpenCL C front end: source in, IR and a build log out.

#![allow(dead_code)]
mod options;

pub use options::{InvalidOption, Options, Stage};

use cranecl_ir::{DeviceDescription, Module};
use serde::{Deserialize, Serialize};

/// The stack that [`compile`] needs for the most deeply nested source that it accepts.
pub const STACK_BYTES: usize = 256 << 20;

/// A header, under the name that `#include` finds it by.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourceFile {
    pub name: String,
    pub text: Vec<u8>,
}

/// Where `#include` looks for what is not an embedded header.
#[derive(Clone, Copy, Debug)]
pub enum Files<'a> {
    Disk,
    /// The [`Output::files`] of an earlier compilation of the same input.
    Recorded(&'a [SourceFile]),
}

/// The declarations of the built-in functions: the [`Output::declarations`] of the library.
#[derive(Clone, Copy, Debug)]
pub struct Builtins<'a>(&'a str);

impl<'a> Builtins<'a> {
    pub const fn new(declarations: &'a str) -> Self {
        Self(declarations)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Input<'a> {
    /// The source's name in diagnostics. If it is a path, its folder is searched for headers.
    pub name: &'a str,
    pub source: &'a [u8],
    pub options: &'a Options,
    /// The embedded headers of `clCompileProgram`.
    pub headers: &'a [SourceFile],
    pub files: Files<'a>,
    pub device: &'a DeviceDescription,
    pub builtins: Builtins<'a>,
}

#[derive(Clone, Debug, Default)]
pub struct Output {
    /// Absent if there were errors.
    pub module: Option<Module>,
    pub log: String,
    /// The headers that were read from [`Input::files`].
    pub files: Vec<SourceFile>,
    /// From [`compile_library`]: the text for [`Builtins::new`].
    pub declarations: String,
}

/// Compiles a program's source. The calling thread needs a stack of [`STACK_BYTES`].
pub fn compile(_input: &Input) -> Output {
    Output { log: "error: the front end is not written yet\n".into(), ..Output::default() }
}

/// Compiles the built-in library, in which IR operations can be called and all functions are overloadable.
pub fn compile_library(input: &Input) -> Output {
    compile(input)
}
