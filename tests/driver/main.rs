//! The driver as applications see it: through the system's OpenCL loader, and through the `cranecl` command.

#[macro_use]
pub mod harness;

#[macro_use]
pub mod api;
mod checks;
mod clients;
mod command;
mod kernels;
