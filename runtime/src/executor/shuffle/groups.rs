//! Runs a launch's work-groups in a random order.
//!
//! A group that spins until an earlier one has run would never end. OpenCL does not promise that it will, but GPUs
//! start groups in order and single-pass scans count on it. So if a group of a kernel that could be waiting takes very
//! long, a second thread runs all groups that have not started, in rising order. That ends whenever rising order
//! would have: the least unfinished group is always running on one of the two threads.

use super::{Lot, mix};
use crate::executor::Work;
use crate::process::{lock, unpoisoned};
use crate::{Error, os};
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

/// A group that takes less than this is not taken to be waiting. One that takes twice as long is.
const PATIENCE: Duration = Duration::from_secs(2);
const ROUNDS: u64 = 8;

/// A permutation of `0..length` that takes no memory: a Feistel network over the next power of four, applied until
/// the result is in range.
#[derive(Clone, Copy)]
struct Permutation {
    length: u64,
    key: u64,
}

impl Permutation {
    fn at(self, mut position: u64) -> u64 {
        // Networks over very few bits reach only some of the orders.
        let half = (u64::BITS - (self.length - 1).leading_zeros()).div_ceil(2).max(3);
        let mask = (1 << half) - 1;
        loop {
            position = (0..ROUNDS).fold(position, |number, round| {
                let (high, low) = (number >> half, number & mask);
                low << half | high ^ mix(self.key ^ round << 32 ^ low) & mask
            });
            if position < self.length {
                return position;
            }
        }
    }
}

#[derive(Default)]
struct Progress {
    /// How many groups have started in shuffled order.
    started: u64,
    is_over: bool,
    is_rescued: bool,
    rescue: Option<Result<(), Error>>,
}

struct Job<W> {
    work: W,
    order: Permutation,
    progress: Mutex<Progress>,
    changed: Condvar,
}

/// `on_stall` is given for a kernel that could be waiting, and is called if the shuffled order is given up.
pub fn run_shuffled(work: impl Work, lot: Lot, on_stall: Option<impl FnOnce() + Send + 'static>) -> Result<(), Error> {
    let order = Permutation { length: work.tasks(), key: lot.0 };
    let job = Arc::new(Job { work, order, progress: Mutex::default(), changed: Condvar::new() });
    if let Some(on_stall) = on_stall.filter(|_| order.length > 1) {
        let job = job.clone();
        os::spawn("cranecl-rescue", move || job.watch(on_stall)).map_err(|_| Error::OutOfMemory)?;
    }
    let result = std::iter::from_fn(|| job.next()).try_for_each(|task| job.work.run(task..task + 1));
    let mut progress = lock(&job.progress);
    progress.is_over = true;
    job.changed.notify_all();
    let is_rescuing = |progress: &mut Progress| progress.is_rescued && progress.rescue.is_none();
    let rescue = unpoisoned(job.changed.wait_while(progress, is_rescuing)).rescue.take();
    job.work.finish();
    result.and(rescue.unwrap_or(Ok(())))
}

impl<W: Work> Job<W> {
    fn next(&self) -> Option<u64> {
        let mut progress = lock(&self.progress);
        (!progress.is_rescued && progress.started < self.order.length).then(|| {
            progress.started += 1;
            self.order.at(progress.started - 1)
        })
    }

    fn watch(&self, on_stall: impl FnOnce()) {
        let (mut progress, mut seen) = (lock(&self.progress), 0);
        loop {
            progress = unpoisoned(self.changed.wait_timeout_while(progress, PATIENCE, |progress| !progress.is_over)).0;
            if progress.is_over || progress.started == self.order.length {
                return;
            }
            if std::mem::replace(&mut seen, progress.started) == seen && seen > 0 {
                break;
            }
        }
        progress.is_rescued = true;
        drop(progress);
        on_stall();
        let mut started = Vec::from_iter((0..seen).map(|position| self.order.at(position)));
        started.sort_unstable();
        let mut left = (0..self.order.length).filter(|task| started.binary_search(task).is_err());
        let result = left.try_for_each(|task| self.work.run(task..task + 1));
        lock(&self.progress).rescue = Some(result);
        self.changed.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeSet;

    fn order(length: u64, seed: u64) -> Vec<u64> {
        (0..length).map(|position| Permutation { length, key: mix(seed) }.at(position)).collect()
    }

    #[test]
    fn every_group_comes_once() {
        for length in (1..70).chain([255, 256, 257, 5000]) {
            assert!(BTreeSet::from_iter(order(length, length)).into_iter().eq(0..length));
        }
        assert_ne!(Permutation { length: u64::MAX, key: 1 }.at(0), 0);
    }

    #[test]
    fn few_groups_come_in_every_order() {
        for (length, orders) in [(2, 2), (3, 6), (4, 24)] {
            assert_eq!(BTreeSet::from_iter((0..300).map(|seed| order(length, seed))).len(), orders);
        }
    }
}
