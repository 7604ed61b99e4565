//! Collects what a launch prints.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

pub(crate) struct Output {
    text: Mutex<Vec<u8>>,
    /// Spares the many launches that print nothing the lock.
    is_used: AtomicBool,
    limit: u64,
}

thread_local! {
    /// That of the launch which this thread is running.
    static CURRENT: Cell<*const Output> = const { Cell::new(std::ptr::null()) };
}

impl Output {
    pub fn new(limit: u64) -> Self {
        Self { text: Mutex::default(), is_used: false.into(), limit }
    }

    /// Tells whether there was room.
    pub fn append(&self, more: &[u8]) -> bool {
        let mut text = self.text.lock().unwrap_or_else(PoisonError::into_inner);
        let fits = (text.len() + more.len()) as u64 <= self.limit && text.try_reserve(more.len()).is_ok();
        if fits {
            text.extend_from_slice(more);
            self.is_used.store(true, Ordering::Relaxed);
        }
        fits
    }

    #[inline]
    pub fn take(&self) -> Vec<u8> {
        if !self.is_used.load(Ordering::Relaxed) {
            return Vec::new();
        }
        std::mem::take(&mut self.text.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Makes [`print`] write here while `work` runs generated code.
    pub fn collecting<T>(&self, work: impl FnOnce() -> T) -> T {
        let outer = CURRENT.replace(self);
        let result = work();
        CURRENT.set(outer);
        result
    }
}

/// Generated code's `printf`.
///
/// # Safety
/// It runs within [`Output::collecting`], with the operands of an `Op::Printf`.
pub(crate) unsafe extern "C" fn print(format: u64, packed: u64) -> i32 {
    // SAFETY: the output is borrowed while it is current, and the front end made the operands.
    let print = || unsafe { cranecl_ir::print_packed(format, packed, &|text| (*CURRENT.get()).append(text)) };
    std::panic::catch_unwind(print).unwrap_or(-1)
}
