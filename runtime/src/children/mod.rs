//! Device-side enqueue. The commands that a launch enqueues, and those that they enqueue, are its *family*. They are
//! part of its own command, whose thread runs them once their parents have ended.

mod family;
#[allow(unsafe_code, reason = "it writes profiles to device memory")]
mod graph;
mod queue;

pub(crate) use family::{Family, Inheritance};
pub use queue::DeviceQueue;
pub(crate) use queue::Queues;

use std::sync::{Condvar, Mutex};

/// What a context has once one of its kernels may enqueue. Events outlive the launch that made them.
#[derive(Default)]
pub(crate) struct DeviceSide {
    queues: Mutex<Vec<queue::Entry>>,
    graph: Mutex<graph::Graph>,
    /// For families that wait for another's events.
    changed: Condvar,
}
