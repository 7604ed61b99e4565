//! Calling the driver through the system's loader, in this process or in new ones.

#[macro_use]
mod loader;
mod process;
mod session;

pub use loader::*;
pub use process::*;
pub use session::*;
