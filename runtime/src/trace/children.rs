//! The kernels that kernels enqueue. They lie within the slice of the host's launch.

use super::{Slice, Track, is_on, record};
use crate::{Device, Error, clock_nanoseconds};
use cranecl_compiler::enqueue::Child;
use serde_json::json;

/// Of one that has just ended. `origin` is the kernel that the host launched.
pub fn child(child: &Child, (origin, depth): (&str, u32), device: &Device, started: u64, failure: Option<&Error>) {
    if !is_on() {
        return;
    }
    let (range, used) = (child.range, child.range.dimensions as usize);
    let mut details = json!({
        "command": "enqueue_kernel", "device": device.profile().name, "launched_from": origin, "depth": depth,
        "global_size": range.global[..used], "local_size": range.local[..used],
    });
    if let Some(failure) = failure {
        details["failure"] = failure.to_string().into();
    }
    let (name, time) = (&child.kernel.name, started..clock_nanoseconds());
    record(Slice { track: Track::DeviceQueues, category: "kernel", name, time, details, prerequisites: &[] });
}
