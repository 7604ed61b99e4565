//! The OpenCL C API of cranecl, as an installable client driver.
//!
//! [`dispatch`] lists the entry points. Each is a short safe function that checks its arguments, converts them and
//! calls the runtime; [`boundary`] turns it into a C function.

#![deny(unsafe_code)]
#![allow(clippy::too_many_arguments, reason = "entry points have the parameters that the specification gives them")]

#[allow(unsafe_code, reason = "it takes the application's pointers")]
mod boundary;
mod command_buffer;
mod context;
mod device;
mod device_queue;
#[allow(unsafe_code, reason = "it defines the C functions")]
mod dispatch;
mod enqueue;
mod event;
mod kernel;
mod memory;
mod platform;
mod program;
mod queue;
mod sampler;
mod semaphore;
mod unsupported;
