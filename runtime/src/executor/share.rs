//! Shares the tasks of one command among threads.
//!
//! Tasks are claimed in rising order from one counter, since a work-group may wait for an earlier one. Each thread
//! sizes its claims by how long its last one took, and they shrink towards the end so that all threads end together.

use super::pool;
use crate::process::{lock, unpoisoned};
use crate::{Device, Error, clock_nanoseconds};
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Condvar, Mutex};

/// For less work than this, even getting ready to share it is too dear.
const TINY_NANOSECONDS: u64 = 5_000;
/// Less work than this is over before another thread has woken.
const WORTH_SHARING_NANOSECONDS: u64 = 25_000;
/// Long enough to hide the cost of a claim, and to keep the prefetchers busy.
const CLAIM_NANOSECONDS: u64 = 100_000;
/// A claim is at most this fraction of a thread's share of the remaining tasks.
const CLAIMS_PER_SHARE: u64 = 4;
/// How long the first thread looks out for the last one before it sleeps.
const SPIN_NANOSECONDS: u64 = 50_000;

pub trait Work: Send + Sync + 'static {
    fn tasks(&self) -> u64;

    /// A guess at one thread's time for all tasks.
    fn nanoseconds(&self) -> u64;

    fn run(&self, tasks: Range<u64>) -> Result<(), Error>;

    /// Called when no task is running any more.
    fn finish(&self) {}
}

/// Returns when all tasks have run, or after an error when none is running.
pub fn share(work: impl Work, device: &Device) -> Result<(), Error> {
    match run_alone(&work, device) {
        Ok(done) if done < work.tasks() => run_together(work, done, device),
        result => {
            work.finish();
            result.map(drop)
        }
    }
}

/// For work that is known to be too brief even to be timed.
pub fn run_whole(work: impl Work) -> Result<(), Error> {
    let result = work.run(0..work.tasks());
    work.finish();
    result
}

/// Runs the tasks that are not worth sharing, and gives their number.
fn run_alone(work: &impl Work, device: &Device) -> Result<u64, Error> {
    let (tasks, mut done) = (work.tasks(), 0);
    if tasks > 1 && device.compute_units() > 1 {
        if work.nanoseconds() > TINY_NANOSECONDS {
            return Ok(0);
        }
        // The guess knows nothing of how long loops are, so the first task is timed.
        let start = clock_nanoseconds();
        work.run(0..1)?;
        done = 1;
        if (clock_nanoseconds() - start).saturating_mul(tasks - done) > WORTH_SHARING_NANOSECONDS {
            return Ok(done);
        }
    }
    work.run(done..tasks).map(|()| tasks)
}

fn run_together(work: impl Work, done: u64, device: &Device) -> Result<(), Error> {
    let tasks = work.tasks();
    // Tasks that have run already showed the guess to be too low.
    let nanoseconds = if done > 0 { u64::MAX } else { work.nanoseconds().max(1) };
    let first_claim = u128::from(tasks) * u128::from(WORTH_SHARING_NANOSECONDS) / u128::from(nanoseconds);
    let job = Arc::new(Job {
        work,
        tasks,
        threads: (device.compute_units() as u64).min(tasks),
        first_claim: first_claim.clamp(1, tasks.into()) as u64,
        next: AtomicU64::new(done),
        unfinished: AtomicU64::new(tasks - done),
        ending: Mutex::default(),
        ended: Condvar::new(),
    });
    let patience = if nanoseconds > WORTH_SHARING_NANOSECONDS { 0 } else { WORTH_SHARING_NANOSECONDS };
    job.take_part(Some(patience));
    let result = job.wait();
    job.work.finish();
    result
}

struct Job<W> {
    work: W,
    tasks: u64,
    threads: u64,
    first_claim: u64,
    next: AtomicU64,
    unfinished: AtomicU64,
    ending: Mutex<Ending>,
    ended: Condvar,
}

#[derive(Default)]
struct Ending {
    error: Option<Error>,
    has_sleeper: bool,
}

impl<W: Work> Job<W> {
    /// Runs tasks until none is left to claim. After `patience` nanoseconds it calls in the other threads.
    fn take_part(self: &Arc<Self>, mut patience: Option<u64>) {
        let start = clock_nanoseconds();
        let (mut wanted, mut now) = (self.first_claim, start);
        while let Some(tasks) = self.claim(wanted) {
            if patience.take_if(|patience| now - start >= *patience).is_some() {
                self.call_helpers(self.tasks - tasks.end);
                now = clock_nanoseconds();
            }
            let mut count = tasks.end - tasks.start;
            if let Err(error) = self.work.run(tasks) {
                lock(&self.ending).error.get_or_insert(error);
                count += self.tasks - self.next.swap(self.tasks, Ordering::Relaxed);
            }
            if self.unfinished.fetch_sub(count, Ordering::AcqRel) == count && lock(&self.ending).has_sleeper {
                self.ended.notify_one();
            }
            let before = std::mem::replace(&mut now, clock_nanoseconds());
            wanted = (count.saturating_mul(CLAIM_NANOSECONDS) / (now - before).max(1)).min(count.saturating_mul(4));
        }
    }

    fn claim(&self, wanted: u64) -> Option<Range<u64>> {
        let end = |start: u64| start + wanted.min((self.tasks - start) / (self.threads * CLAIMS_PER_SHARE)).max(1);
        let advance = |start| (start < self.tasks).then(|| end(start));
        let start = self.next.fetch_update(Ordering::Relaxed, Ordering::Relaxed, advance).ok()?;
        Some(start..end(start))
    }

    fn call_helpers(self: &Arc<Self>, unclaimed: u64) {
        let helpers = (self.threads - 1).min(unclaimed);
        if helpers > 0
            && let Some(pool) = pool::get()
        {
            for _ in 0..helpers {
                let job = self.clone();
                pool.spawn(move || job.take_part(None));
            }
        }
    }

    /// Waits for the tasks that others have claimed. A helper that has not started by now is not waited for.
    fn wait(&self) -> Result<(), Error> {
        let is_running = || self.unfinished.load(Ordering::Acquire) > 0;
        let start = clock_nanoseconds();
        while is_running() && clock_nanoseconds() - start < SPIN_NANOSECONDS {
            std::hint::spin_loop();
        }
        let mut ending = lock(&self.ending);
        ending.has_sleeper = is_running();
        unpoisoned(self.ended.wait_while(ending, |_| is_running())).error.take().map_or(Ok(()), Err)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Probe<F> {
        tasks: u64,
        nanoseconds: u64,
        run: F,
    }

    impl<F: Fn(Range<u64>) -> Result<(), Error> + Send + Sync + 'static> Work for Probe<F> {
        fn tasks(&self) -> u64 {
            self.tasks
        }

        fn nanoseconds(&self) -> u64 {
            self.nanoseconds
        }

        fn run(&self, tasks: Range<u64>) -> Result<(), Error> {
            (self.run)(tasks)
        }
    }

    #[test]
    fn every_task_runs_once_and_may_wait_for_all_earlier_ones() {
        for (tasks, nanoseconds) in [(1, 0), (2, u64::MAX), (1000, 0), (1000, 10_000), (1000, u64::MAX)] {
            let done = Arc::new(AtomicU64::new(0));
            let counter = done.clone();
            let run = move |tasks: Range<u64>| {
                while counter.compare_exchange(tasks.start, tasks.end, Ordering::AcqRel, Ordering::Acquire).is_err() {
                    std::thread::yield_now();
                }
                Ok(())
            };
            assert_eq!(share(Probe { tasks, nanoseconds, run }, &Device::cpu().part(3)), Ok(()));
            assert_eq!(done.load(Ordering::Acquire), tasks);
        }
    }

    #[test]
    fn an_error_stops_the_tasks_that_have_not_started() {
        let run = |_| Err(Error::OutOfMemory);
        let work = Probe { tasks: u64::MAX, nanoseconds: u64::MAX, run };
        assert_eq!(share(work, &Device::cpu().part(3)), Err(Error::OutOfMemory));
    }
}
