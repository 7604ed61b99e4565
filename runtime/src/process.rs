//! State that belongs to one process. The child of a `fork` has none of its parent's threads and may have inherited
//! their locks, so it starts afresh.

use once_cell::race::OnceBox;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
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

/// A static that is made at its first use in each process. Making it takes no lock, which a `fork` could leave held.
pub struct PerProcess<T>(OnceBox<Made<T>>);

struct Made<T> {
    generation: Generation,
    value: T,
    in_children: PerProcess<T>,
}

impl<T: Default + 'static> PerProcess<T> {
    #[expect(clippy::new_without_default, reason = "it is only for statics")]
    pub const fn new() -> Self {
        Self(OnceBox::new())
    }

    pub fn get(&self) -> &T {
        let (generation, mut link) = (Generation::current(), self);
        loop {
            let made =
                link.0.get_or_init(|| Box::new(Made { generation, value: T::default(), in_children: Self::new() }));
            if made.generation == generation {
                return &made.value;
            }
            link = &made.in_children;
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
