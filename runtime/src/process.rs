//! State that belongs to one process. The child of a `fork` has none of its parent's threads and may have inherited
//! their locks, so it starts afresh.

use std::marker::PhantomData;
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Tells a process from its ancestors. It is never zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Generation(pub u32);

impl Generation {
    pub fn current() -> Self {
        static CURRENT: AtomicU32 = AtomicU32::new(1);
        static WATCHING: AtomicBool = AtomicBool::new(false);
        extern "C" fn advance() {
            CURRENT.fetch_add(1, Ordering::Relaxed);
        }
        if !WATCHING.load(Ordering::Relaxed) && !WATCHING.swap(true, Ordering::Relaxed) {
            crate::os::after_fork(advance);
        }
        Self(CURRENT.load(Ordering::Relaxed))
    }
}

/// A static that is made at its first use in each process.
pub struct PerProcess<T>(AtomicPtr<(Generation, T)>, PhantomData<T>);

impl<T: Default + 'static> PerProcess<T> {
    #[expect(clippy::new_without_default, reason = "it is only for statics")]
    pub const fn new() -> Self {
        Self(AtomicPtr::new(std::ptr::null_mut()), PhantomData)
    }

    pub fn get(&self) -> &T {
        let generation = Generation::current();
        loop {
            let old = self.0.load(Ordering::Acquire);
            // SAFETY: what has been stored is never freed.
            if let Some((made_in, value)) = unsafe { old.as_ref() }
                && *made_in == generation
            {
                return value;
            }
            let new = Box::into_raw(Box::new((generation, T::default())));
            if self.0.compare_exchange(old, new, Ordering::AcqRel, Ordering::Acquire).is_err() {
                // SAFETY: another thread was first, so nobody else has seen `new`.
                drop(unsafe { Box::from_raw(new) });
            }
        }
    }
}

/// Locks a mutex even after a panic: that call has reported its error, and later ones should still work.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    unpoisoned(mutex.lock())
}

pub fn unpoisoned<T>(result: Result<T, PoisonError<T>>) -> T {
    result.unwrap_or_else(PoisonError::into_inner)
}
