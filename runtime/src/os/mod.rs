//! All that depends on the operating system.

mod library_path;
#[cfg_attr(windows, path = "windows.rs")]
#[cfg_attr(not(windows), path = "linux.rs")]
mod system;

pub use library_path::library_path;
pub use system::*;
