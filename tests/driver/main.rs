//! The driver as applications see it: through the system's OpenCL loader, and through the `cranecl` command.

#[macro_use]
pub mod harness;

#[cfg(unix)]
#[macro_use]
mod api;
#[cfg(unix)]
mod checks;
#[cfg(unix)]
mod clients;
#[cfg(unix)]
mod command;
#[cfg(unix)]
mod enqueue;
mod kernels;
#[cfg(unix)]
mod pipes;
#[cfg(unix)]
mod spirv;
#[cfg(unix)]
mod stand_ins;
#[cfg(windows)]
mod windows;
