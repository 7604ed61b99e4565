//! Contexts. Every queue, memory object and program keeps its context alive.

use crate::SharedMemory;
use crate::log::Level;
use crate::process::lock;
use std::fmt::Display;
use std::sync::{Arc, Mutex};

type Observer = Box<dyn Fn(&str) + Send + Sync>;

pub struct Context {
    observer: Option<Observer>,
    shared: SharedMemory,
    destructors: Destructors,
}

impl Context {
    /// `observer` is told why a command failed, which no error code can say.
    pub fn new(observer: Option<Observer>) -> Arc<Self> {
        Arc::new(Self { observer, shared: SharedMemory::default(), destructors: Destructors::default() })
    }

    pub fn shared(&self) -> &SharedMemory {
        &self.shared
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
