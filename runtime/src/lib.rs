//! Contexts, queues, events, memory, programs and the executor. Nothing here knows of handles or C types.

#![deny(unsafe_code)]

mod argument;
pub mod check;
mod children;
mod command;
mod context;
mod coverage;
mod device;
mod error;
mod event;
mod executor;
mod kernel;
pub mod log;
mod memory;
#[allow(unsafe_code, reason = "it calls the system")]
mod os;
mod process;
mod program;
mod queue;
#[allow(unsafe_code, reason = "it writes through a mapping")]
mod records;
mod semaphore;
mod settings;
mod spirv;
mod trace;

pub use argument::ArgumentValue;
pub use children::DeviceQueue;
pub use command::{Command, Recordable, Recording};
pub use context::Context;
pub use cranecl_compiler as compiler;
pub use device::{
    ApiExtension, ArgumentLimits, Device, DeviceKind, ImageLimits, Machine, MemoryPlace, Profile, Sharing,
};
pub use error::Error;
pub use event::{Event, Failure, Stage, Status, Times};
pub use kernel::{Kernel, PointerSet};
pub use memory::{
    ChannelOrder, ChannelType, Contents, Extent, Image, ImageFormat, ImageType, MapIntent, Memory, Mipmap, Pipe,
    Pitches, Region, SharedAllocation, SharedKind, SharedMemory,
};
pub use os::clock_nanoseconds;
pub use process::{PerProcess, lock};
pub use program::{Build, BuildStatus, Origin, Program};
pub use queue::{Hint, Ordering, Queue, QueueHints, QueueMode};
pub use semaphore::Semaphore;
pub use spirv::Spirv;
