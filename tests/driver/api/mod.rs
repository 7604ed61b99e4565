//! The OpenCL API: its commands, its error codes, and how it behaves in a host process.

#[macro_use]
pub mod calls;

mod buffers;
mod command_buffers;
mod devices;
mod events;
mod extensions;
mod features;
mod handles;
mod host;
pub mod images;
mod launches;
pub mod mipmaps;
mod model;
mod programs;
pub mod recording;
mod semaphores;
mod settings;
mod svm;
mod usm;
mod versions;
