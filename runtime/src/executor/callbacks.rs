//! The thread that calls the application's event callbacks, in order.
//!
//! A callback may take a lock that the waiting thread holds, so it must not run on that thread, and no wait may
//! depend on it. Yet applications expect it to have run when their wait returns. So a wait gives it a moment.

use crate::os;
use crate::process::{PerProcess, lock, unpoisoned};
use std::cell::Cell;
use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard};
use std::time::{Duration, Instant};

/// How long a callback can hold up blocking calls.
const GRACE: Duration = Duration::from_millis(50);

static CALLBACKS: PerProcess<Callbacks> = PerProcess::new();

thread_local! {
    static IS_DELIVERING: Cell<bool> = const { Cell::new(false) };
}

#[derive(Default)]
struct Callbacks {
    state: Mutex<State>,
    changed: Condvar,
    /// These change under the lock, and are read without it.
    posted: AtomicU64,
    delivered: AtomicU64,
}

#[derive(Default)]
struct State {
    pending: VecDeque<Box<dyn FnOnce() + Send>>,
    /// When the callback that is running began.
    busy_since: Option<Instant>,
    has_thread: bool,
}

/// Queues a callback. The caller may hold locks; once it holds none, it calls [`ensure_delivery`] or [`settle`].
pub fn post(callback: impl FnOnce() + Send + 'static) {
    let callbacks = CALLBACKS.get();
    let mut state = lock(&callbacks.state);
    state.pending.push_back(Box::new(callback));
    callbacks.posted.fetch_add(1, Ordering::Release);
}

pub fn ensure_delivery() {
    let callbacks = CALLBACKS.get();
    let mut state = lock(&callbacks.state);
    if state.pending.is_empty() {
        return;
    }
    state.has_thread = state.has_thread || os::spawn("cranecl-notify", || callbacks.serve()).is_ok();
    if state.has_thread {
        drop(state);
        callbacks.changed.notify_all();
    } else if state.busy_since.is_none() {
        drop(callbacks.deliver(state));
    }
}

/// Gives the callbacks posted so far a moment to run.
pub fn settle() {
    let callbacks = CALLBACKS.get();
    let posted = callbacks.posted.load(Ordering::Acquire);
    let is_behind = || callbacks.delivered.load(Ordering::Acquire) < posted;
    if !is_behind() {
        return;
    }
    ensure_delivery();
    if !IS_DELIVERING.get() {
        let state = lock(&callbacks.state);
        let grace = GRACE.saturating_sub(state.busy_since.map_or(Duration::ZERO, |since| since.elapsed()));
        drop(callbacks.changed.wait_timeout_while(state, grace, |_| is_behind()));
    }
}

impl Callbacks {
    fn serve(&self) {
        let mut state = lock(&self.state);
        loop {
            state = unpoisoned(self.changed.wait_while(self.deliver(state), |state| state.pending.is_empty()));
        }
    }

    fn deliver<'a>(&'a self, mut state: MutexGuard<'a, State>) -> MutexGuard<'a, State> {
        IS_DELIVERING.set(true);
        while let Some(callback) = state.pending.pop_front() {
            state.busy_since = Some(Instant::now());
            drop(state);
            callback();
            state = lock(&self.state);
            self.delivered.fetch_add(1, Ordering::Release);
            self.changed.notify_all();
        }
        state.busy_since = None;
        IS_DELIVERING.set(false);
        state
    }
}
