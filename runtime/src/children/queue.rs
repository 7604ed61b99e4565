//! Queues on the device. They are all out of order, so one is only an amount of room.

use crate::process::lock;
use crate::{Context, Device, Error};
use cranecl_compiler::enqueue::{QueueId, Refusal};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

pub(super) struct Entry {
    device: Arc<Device>,
    room: Arc<Room>,
    is_default: bool,
}

struct Room {
    id: QueueId,
    free_bytes: AtomicUsize,
}

/// Kernels that are enqueued while this lives can use the queue.
pub struct DeviceQueue {
    context: Arc<Context>,
    device: Arc<Device>,
    id: QueueId,
}

impl DeviceQueue {
    /// For one device in one context, beside its default one.
    pub const MAX_QUEUES: u32 = 64;
    pub const PREFERRED_BYTES: u32 = 16 << 20;
    pub const MAX_BYTES: u32 = 64 << 20;
    /// Those that are alive in one context.
    pub const MAX_EVENTS: u32 = 1 << 20;

    /// `id` is what kernels call it, and is not zero.
    pub fn new(context: Arc<Context>, device: Arc<Device>, id: QueueId, bytes: u32) -> Result<Self, Error> {
        let mut entries = lock(&context.device_side().queues);
        if entries.iter().filter(|entry| Arc::ptr_eq(&entry.device, &device) && !entry.is_default).count()
            >= Self::MAX_QUEUES as usize
        {
            return Err(Error::OverLimit);
        }
        let room = Arc::new(Room { id, free_bytes: (bytes as usize).into() });
        entries.push(Entry { device: device.clone(), room, is_default: false });
        drop(entries);
        Ok(Self { context, device, id })
    }

    pub fn make_default(&self) {
        let mut entries = lock(&self.context.device_side().queues);
        let of_device = entries.iter_mut().filter(|entry| Arc::ptr_eq(&entry.device, &self.device));
        of_device.for_each(|entry| entry.is_default = entry.room.id == self.id);
    }

    /// Zero if the device has none.
    pub fn default_of(context: &Context, device: &Arc<Device>) -> QueueId {
        Queues::of(context, device).default
    }
}

impl Drop for DeviceQueue {
    fn drop(&mut self) {
        lock(&self.context.device_side().queues).retain(|entry| entry.room.id != self.id);
    }
}

/// A device's queues as they were when a kernel was enqueued.
#[derive(Clone, Default)]
pub(crate) struct Queues {
    all: Vec<Arc<Room>>,
    pub(super) default: QueueId,
}

impl Queues {
    pub fn of(context: &Context, device: &Arc<Device>) -> Self {
        let mut queues = Self::default();
        for entry in lock(&context.device_side().queues).iter().filter(|entry| Arc::ptr_eq(&entry.device, device)) {
            queues.all.push(entry.room.clone());
            if entry.is_default {
                queues.default = entry.room.id;
            }
        }
        queues
    }

    pub(super) fn take_room(&self, id: QueueId, bytes: usize) -> Result<Seat, Refusal> {
        let room = self.all.iter().find(|room| room.id == id).ok_or(Refusal::InvalidQueue)?;
        let taken = room.free_bytes.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |free| free.checked_sub(bytes));
        taken.map(|_| Seat { room: room.clone(), bytes }).map_err(|_| Refusal::QueueFull)
    }
}

/// A command's room in its queue, which is given back when this is dropped.
pub(super) struct Seat {
    room: Arc<Room>,
    bytes: usize,
}

impl Drop for Seat {
    fn drop(&mut self) {
        self.room.free_bytes.fetch_add(self.bytes, Ordering::Relaxed);
    }
}
