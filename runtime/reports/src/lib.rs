//! The files that both the driver and the command read or write, and the way from a program's text back to the user's files.

#![forbid(unsafe_code)]

pub mod coverage;
mod lock;
pub mod sources;
pub mod suppressions;
pub mod trace;

pub use lock::Lock;
