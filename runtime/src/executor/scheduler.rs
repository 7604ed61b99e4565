//! Finds threads for ready commands.
//!
//! Waking a thread takes longer than a small kernel runs, and the application's next call is usually a wait, which
//! runs the commands itself. So enqueuing wakes nobody. Runners start on the pool when there is a flush, when a
//! waiter can't help, or when a timer finds commands that were left lying. The timer stops when the queues are idle.

use super::{ReadyList, pool};
use crate::process::{PerProcess, lock, unpoisoned};
use crate::{Event, Machine, os};
use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

const TICK: Duration = Duration::from_micros(500);

static SCHEDULER: PerProcess<Scheduler> = PerProcess::new();

#[derive(Default)]
struct Scheduler {
    state: Mutex<State>,
    wake_timer: Condvar,
}

#[derive(Default)]
struct State {
    /// Every list that is not empty, and some that lately were not, by falling priority.
    lists: VecDeque<Arc<ReadyList>>,
    runners: usize,
    /// A runner is on its way. It will start the next if there is work for one.
    runner_starting: bool,
    timer: Timer,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Timer {
    #[default]
    Absent,
    Ticking,
    Asleep,
}

pub(super) fn list(list: Arc<ReadyList>) {
    let scheduler = SCHEDULER.get();
    let mut state = lock(&scheduler.state);
    state.add(list);
    let timer = std::mem::replace(&mut state.timer, Timer::Ticking);
    drop(state);
    match timer {
        Timer::Ticking => {}
        Timer::Asleep => scheduler.wake_timer.notify_one(),
        Timer::Absent => {
            if os::spawn("cranecl-timer", || scheduler.tick()).is_err() {
                lock(&scheduler.state).timer = Timer::Absent;
                start_now();
            }
        }
    }
}

/// Sees that the commands that are ready get a thread without delay.
pub fn start_now() {
    let scheduler = SCHEDULER.get();
    let mut state = lock(&scheduler.state);
    if !state.wants_runner() {
        return;
    }
    state.runners += 1;
    state.runner_starting = true;
    drop(state);
    match pool::get() {
        Some(pool) => pool.spawn(|| scheduler.run()),
        None => scheduler.run(),
    }
}

impl State {
    fn wants_runner(&self) -> bool {
        !self.runner_starting && self.lists.iter().any(|list| !list.is_empty()) && self.runners < Machine::threads()
    }

    fn add(&mut self, list: Arc<ReadyList>) {
        self.lists.insert(self.lists.partition_point(|other| other.priority >= list.priority), list);
    }

    /// Takes a command from each list of the highest priority in turn.
    fn take(&mut self) -> Option<Arc<Event>> {
        while let Some(list) = self.lists.pop_front() {
            let event = list.take();
            if event.is_some() || list.stays_listed() {
                self.add(list);
            }
            if event.is_some() {
                return event;
            }
        }
        None
    }
}

impl Scheduler {
    fn run(&self) {
        let mut state = lock(&self.state);
        state.runner_starting = false;
        while let Some(event) = state.take() {
            let wants_company = state.wants_runner();
            drop(state);
            if wants_company && pool::get().is_some() {
                start_now();
            }
            event.run();
            drop(event);
            state = lock(&self.state);
        }
        state.runners -= 1;
    }

    fn tick(&self) {
        loop {
            std::thread::sleep(TICK);
            let mut state = lock(&self.state);
            if state.lists.is_empty() {
                state.timer = Timer::Asleep;
                drop(unpoisoned(self.wake_timer.wait_while(state, |state| state.timer == Timer::Asleep)));
                continue;
            }
            state.lists.retain(|list| list.stays_listed());
            let is_neglected = state.lists.iter().any(|list| list.is_neglected());
            drop(state);
            if is_neglected {
                start_now();
            }
        }
    }
}
