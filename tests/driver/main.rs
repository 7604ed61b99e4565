//! The driver as applications see it: through the system's OpenCL loader, and through the `cranecl` command.

#[macro_use]
pub mod harness;

mod api;
mod clients;
mod command;
mod kernels;
