//! Names the kernels that run for longer than `CRANECL_TIMEOUT`. It does not stop them.

use crate::process::{PerProcess, lock, unpoisoned};
use crate::settings::Settings;
use crate::{log, os, records};
use std::collections::BTreeMap;
use std::sync::{Condvar, Mutex};
use std::time::{Duration, Instant};

static WATCHDOG: PerProcess<Watchdog> = PerProcess::new();

#[derive(Default)]
struct Watchdog {
    state: Mutex<State>,
    wake: Condvar,
}

#[derive(Default)]
struct State {
    /// The running kernels that have not been reported, the oldest first.
    running: BTreeMap<u64, (String, Instant)>,
    launches: u64,
    has_thread: bool,
    is_asleep: bool,
}

/// A kernel is watched for as long as this lives.
pub struct Watch(u64);

impl Watch {
    pub fn start(kernel: &str) -> Option<Self> {
        let limit = Settings::get().timeout?;
        let watchdog = WATCHDOG.get();
        let mut state = lock(&watchdog.state);
        state.launches += 1;
        let launch = state.launches;
        state.running.insert(launch, (kernel.into(), Instant::now()));
        state.has_thread = state.has_thread || os::spawn("cranecl-watch", move || watchdog.watch(limit)).is_ok();
        if std::mem::take(&mut state.is_asleep) {
            watchdog.wake.notify_one();
        }
        Some(Self(launch))
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        lock(&WATCHDOG.get().state).running.remove(&self.0);
    }
}

impl Watchdog {
    fn watch(&self, limit: Duration) {
        loop {
            let mut state = lock(&self.state);
            let Some(oldest) = state.running.first_entry() else {
                state.is_asleep = true;
                drop(unpoisoned(self.wake.wait_while(state, |state| state.is_asleep)));
                continue;
            };
            if let Some(remaining) = limit.checked_sub(oldest.get().1.elapsed()) {
                drop(state);
                std::thread::sleep(remaining);
                continue;
            }
            let (kernel, _) = oldest.remove();
            drop(state);
            let seconds = limit.as_secs_f64();
            log::print(format_args!("kernel {kernel:?} has run for more than {seconds} s (CRANECL_TIMEOUT)"));
            records::timeout(&kernel, limit);
        }
    }
}
