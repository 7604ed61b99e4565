//! Contexts. Every queue, memory object and program keeps its context alive.

use crate::children::DeviceSide;
use crate::device::{Charge, Place};
use crate::log::Level;
use crate::process::lock;
use crate::{Device, Error, SharedMemory};
use std::fmt::Display;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

type Observer = Box<dyn Fn(&str) + Send + Sync>;

pub struct Context {
    observer: Option<Observer>,
    devices: Vec<Arc<Device>>,
    /// Of the devices that have memory of their own.
    places: Vec<Place>,
    shared: SharedMemory,
    device_side: OnceLock<Box<DeviceSide>>,
    /// How many have been made.
    queues: AtomicU64,
    destructors: Destructors,
}

impl Context {
    /// `observer` is told why a command failed, which no error code can say.
    pub fn new(observer: Option<Observer>) -> Arc<Self> {
        Self::with_devices(Vec::new(), observer)
    }

    /// Its memory objects keep to the devices' sizes, and have copies on those with memory of their own.
    pub fn with_devices(devices: Vec<Arc<Device>>, observer: Option<Observer>) -> Arc<Self> {
        let mut places =
            Vec::from_iter(devices.iter().map(|device| device.place()).filter(|&place| place != Place::HOST));
        places.sort();
        places.dedup();
        Arc::new(Self {
            observer,
            devices,
            places,
            shared: SharedMemory::default(),
            device_side: OnceLock::new(),
            queues: AtomicU64::new(0),
            destructors: Destructors::default(),
        })
    }

    pub(crate) fn places(&self) -> &[Place] {
        &self.places
    }

    /// Takes room from the first device that has it. Only the machine limits a context that has `cpu`.
    pub(crate) fn charge(&self, bytes: usize) -> Result<Option<Charge>, Error> {
        if self.devices.is_empty() || self.devices.iter().any(|device| !device.profile().is_stand_in) {
            return Ok(None);
        }
        self.devices.iter().find_map(|device| device.charge(bytes as u64)).map(Some).ok_or(Error::Allocation)
    }

    pub(crate) fn note_queue(&self) {
        self.queues.fetch_add(1, Ordering::Relaxed);
    }

    pub(crate) fn has_several_queues(&self) -> bool {
        self.queues.load(Ordering::Relaxed) > 1
    }

    pub fn shared(&self) -> &SharedMemory {
        &self.shared
    }

    pub(crate) fn device_side(&self) -> &DeviceSide {
        self.device_side.get_or_init(Box::default)
    }

    pub fn on_drop(&self, callback: impl FnOnce() + Send + 'static) {
        self.destructors.add(callback);
    }

    pub(crate) fn report(&self, message: impl Display) {
        Level::Error.write(&message);
        if let Some(observer) = &self.observer {
            observer(&message.to_string());
        }
    }
}

/// Callbacks that run when this is dropped, the last one first.
#[derive(Default)]
pub(crate) struct Destructors(Mutex<Vec<Box<dyn FnOnce() + Send>>>);

impl Destructors {
    pub fn add(&self, callback: impl FnOnce() + Send + 'static) {
        lock(&self.0).push(Box::new(callback));
    }
}

impl Drop for Destructors {
    fn drop(&mut self) {
        let callbacks = std::mem::take(&mut *lock(&self.0));
        callbacks.into_iter().rev().for_each(|callback| callback());
    }
}
