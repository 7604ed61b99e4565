//! All that depends on the operating system.

#[cfg(not(windows))]
mod callers;
mod library_path;
#[cfg_attr(windows, path = "windows.rs")]
#[cfg_attr(not(windows), path = "linux.rs")]
mod system;

#[cfg(not(windows))]
pub use callers::Callers;
pub use library_path::library_path;
pub use system::*;
