//! The OpenCL C front end: source in, IR and a build log out.
//!
//! The preprocessor makes a list of tokens. The parser hands each top-level declaration to the checker, which builds
//! a typed program. The functions that are in use are then lowered to IR.

#![forbid(unsafe_code)]

/// Defines a typed index.
macro_rules! entity {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(u32);
        cranelift_entity::entity_impl!($name);
    };
}

mod builtins;
mod check;
mod diagnostics;
mod dialect;
mod lexer;
mod limits;
mod literals;
mod lower;
mod options;
mod preprocess;
mod source;
mod symbols;
mod syntax;
mod token;
mod typed;
mod types;

pub use builtins::Builtins;
pub use options::{InvalidOption, Options, Stage};

use check::Checker;
use cranecl_ir::{DeviceDescription, Module};
use diagnostics::Diagnostics;
use dialect::Dialect;
use preprocess::Unit;
use serde::{Deserialize, Serialize};
use typed::Program;

/// The stack that [`compile`] needs for the most deeply nested source that it accepts.
pub const STACK_BYTES: usize = 64 << 20;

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
    /// How many warnings [`Options::pedantic`] would make errors.
    pub unportable: u32,
    /// The headers that were read from [`Input::files`].
    pub files: Vec<SourceFile>,
    /// From [`compile_library`]: the text for [`Builtins::new`].
    pub declarations: String,
}

/// Compiles a program's source. The calling thread needs a stack of [`STACK_BYTES`].
pub fn compile(input: &Input) -> Output {
    run(input, Mode::Program)
}

/// Compiles the built-in library, in which IR operations can be called and all functions are overloadable.
pub fn compile_library(input: &Input) -> Output {
    run(input, Mode::Library)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Program,
    Library,
}

fn run(input: &Input, mode: Mode) -> Output {
    let dialect = Dialect::new(input, mode);
    if !dialect.is_supported() {
        let (version, newest) = (dialect.version, options::Version::newest_in(input.device.version));
        let log = format!("error: this device has no OpenCL C {version}; its newest is -cl-std=CL{newest}\n");
        return Output { log, ..Output::default() };
    }
    let mut diagnostics = Diagnostics::new(input.options);
    let (unit, files) = preprocess::preprocess(input, dialect, &mut diagnostics);
    let mut output = Output { files, ..Output::default() };
    if !unit.tokens.is_empty() {
        let program = check(&unit, input, dialect, &mut diagnostics);
        if !diagnostics.has_errors() {
            let module = lower::lower(&program, &unit, input, mode, &mut diagnostics);
            output.module = (!diagnostics.has_errors()).then_some(module);
            if mode == Mode::Library {
                output.declarations = lower::declarations(&program);
            }
        }
    }
    Output { unportable: diagnostics.unportable, log: diagnostics.into_log(&unit.sources), ..output }
}

/// A source that fails is read again as other drivers would read its pointers. If that mends it, the first errors
/// become warnings. If not, the reading with the fewest errors is likely the one that was meant.
fn check(unit: &Unit, input: &Input, dialect: Dialect, diagnostics: &mut Diagnostics) -> Program {
    let attempt = |dialect| {
        let mut found = diagnostics.clone();
        let checker = syntax::parse(unit, Checker::new(unit, input, dialect, &mut found));
        let depends_on_pointers = checker.depends_on_plain_pointers;
        (checker.program, found, depends_on_pointers)
    };
    let (mut program, mut best, depends_on_pointers) = attempt(dialect);
    if best.has_errors() && depends_on_pointers && !input.options.pedantic {
        let first = best.clone();
        for (fallback, description) in dialect.fallbacks() {
            let (other, found, _) = attempt(fallback);
            if found.errors() < best.errors() {
                (program, best) = (other, found);
            }
            if !best.has_errors() {
                best.excuse(first, &format!("the program is built as if {description}"));
                break;
            }
        }
    }
    *diagnostics = best;
    program
}
