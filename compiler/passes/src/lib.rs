//! Analyses and transforms that turn a kernel into a function that runs many work-items, in vector code.
//!
//! [`Program::lower`] is the whole pipeline; `pipeline` gives the order of its passes.

#![forbid(unsafe_code)]

pub mod abi;
mod analysis;
mod checked;
mod copier;
mod counters;
mod emitter;
mod fold;
mod group;
mod pipeline;
mod program;
mod report;
mod scalar;
mod summary;
mod vector;
mod verify;

pub use pipeline::{Effort, Lowered, Specialisation, Traversal, row_dimension, widest_for_row};
pub use program::Program;
pub use report::{Counts, Note, Report};
pub use scalar::loop_exits::anchor_loop_exits;
pub use scalar::tables::share_tables;
pub use summary::Summary;

/// The most work-items that run together.
pub const MAX_LANES: u8 = 64;
/// The most rows of them that do.
pub const MAX_ROWS: u8 = 8;

#[cfg(test)]
mod tests;
