//! OpenCL C's built-in functions. They are written in OpenCL C, in `cl/`, and compiled to IR when this crate is built.
//!
//! The front end checks calls against [`declarations`], and [`link`] then brings in the functions that were called.
//! Nothing else is ever decoded.

#![forbid(unsafe_code)]

mod link;
mod table;

pub use link::{UnknownBuiltin, link, signature};

use cranecl_clc::Builtins;

/// The declarations of all built-in functions, for the front end.
pub fn declarations() -> Builtins<'static> {
    Builtins::new(include_str!(concat!(env!("OUT_DIR"), "/declarations.txt")))
}
