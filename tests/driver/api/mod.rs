//! The OpenCL API: its commands, its error codes, and how it behaves in a host process.

#[macro_use]
pub mod calls;

mod buffers;
mod devices;
mod events;
mod extensions;
mod features;
mod handles;
mod host;
mod images;
mod launches;
mod model;
mod programs;
mod settings;
mod svm;
mod usm;
mod versions;
