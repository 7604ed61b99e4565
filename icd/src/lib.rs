//! The OpenCL C API of cranecl, as an installable client driver.
//!
//! [`dispatch`] lists the entry points. Each is a short safe function that checks its arguments, converts them and
//! calls the runtime; [`boundary`] turns it into a C function.

#![allow(clippy::too_many_arguments, reason = "entry points have the parameters that the specification gives them")]

mod boundary;
mod context;
mod device;
mod dispatch;
mod enqueue;
mod event;
mod kernel;
mod memory;
mod platform;
mod program;
mod queue;
mod sampler;
mod unsupported;
