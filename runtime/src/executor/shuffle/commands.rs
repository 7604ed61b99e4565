//! Holds back the ready commands of all queues, so that there are several to choose from, and runs the one with the
//! least lot whenever the application waits.
//!
//! An application may also wait in ways that the driver can't see. So a thread of the driver's runs the commands that
//! are left lying.

use super::Lot;
use crate::process::{PerProcess, lock, unpoisoned};
use crate::settings::Settings;
use crate::{Event, os};
use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::{Arc, Condvar, Mutex};
use std::time::{Duration, Instant};

/// How long commands lie after the last was enqueued.
const PATIENCE: Duration = Duration::from_secs(1);
/// The same, while there is an [`Urgency`].
const URGENT_PATIENCE: Duration = Duration::from_millis(10);
/// With more unfinished commands than this, enqueuing one runs another, as they all hold memory.
const MAX_BACKLOG: usize = 1024;

thread_local! {
    /// A native kernel or a destructor's callback may wait for commands in its turn.
    static HAS_TURN: Cell<bool> = const { Cell::new(false) };
}

#[derive(Default)]
pub struct Commands {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    ready: BTreeMap<Lot, Arc<Event>>,
    backlog: usize,
    is_running: bool,
    last_enqueued: Option<Instant>,
    urgencies: usize,
    has_thread: bool,
}

impl Commands {
    /// Absent unless the order is shuffled.
    pub fn get() -> Option<&'static Self> {
        static COMMANDS: PerProcess<Commands> = PerProcess::new();
        Settings::get().shuffle.map(|_| COMMANDS.get())
    }

    pub fn push(&'static self, lot: Lot, event: Arc<Event>) {
        let mut state = lock(&self.state);
        state.ready.insert(lot, event);
        state.has_thread = state.has_thread || os::spawn("cranecl-shuffle", || self.sweep()).is_ok();
        self.changed.notify_all();
    }

    /// Comes before the command can be ready.
    pub fn note_enqueued(&self) {
        let mut state = lock(&self.state);
        state.backlog += 1;
        state.last_enqueued = Some(Instant::now());
        if state.backlog > MAX_BACKLOG {
            drop(state);
            self.run_one();
        }
    }

    /// Runs a command, unless none is ready or one is running.
    pub fn run_one(&self) {
        let mut state = lock(&self.state);
        let is_nested = HAS_TURN.get();
        if state.is_running && !is_nested {
            return;
        }
        let Some((_, event)) = state.ready.pop_first() else { return };
        state.is_running = true;
        state.backlog = state.backlog.saturating_sub(1);
        drop(state);
        let _turn = (!is_nested).then(|| Turn::begin(self));
        event.run();
    }

    /// Runs commands until the event has finished, or none is ready or running.
    pub fn run_for(&self, event: &Event) {
        while !event.is_finished() {
            let state = lock(&self.state);
            if state.is_running && !HAS_TURN.get() {
                drop(self.changed.wait(state));
            } else if state.ready.is_empty() {
                return;
            } else {
                drop(state);
                self.run_one();
            }
        }
    }

    fn sweep(&self) {
        let mut state = lock(&self.state);
        loop {
            state = unpoisoned(self.changed.wait_while(state, |state| state.ready.is_empty()));
            let patience = if state.urgencies > 0 { URGENT_PATIENCE } else { PATIENCE };
            let left = state.last_enqueued.map_or(Duration::ZERO, |time| patience.saturating_sub(time.elapsed()));
            state = if state.is_running {
                unpoisoned(self.changed.wait(state))
            } else if left.is_zero() {
                drop(state);
                self.run_one();
                lock(&self.state)
            } else {
                unpoisoned(self.changed.wait_timeout(state, left)).0
            };
        }
    }
}

/// Ends a thread's turn, even after a panic.
struct Turn<'a>(&'a Commands);

impl<'a> Turn<'a> {
    fn begin(commands: &'a Commands) -> Self {
        HAS_TURN.set(true);
        Self(commands)
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        HAS_TURN.set(false);
        lock(&self.0.state).is_running = false;
        self.0.changed.notify_all();
    }
}

/// While this lives, somebody waits for a command and runs none: a callback, or a thread that sleeps.
pub struct Urgency(&'static Commands);

impl Urgency {
    /// Absent unless the order is shuffled.
    pub fn new() -> Option<Self> {
        let commands = Commands::get()?;
        lock(&commands.state).urgencies += 1;
        commands.changed.notify_all();
        Some(Self(commands))
    }
}

impl Drop for Urgency {
    fn drop(&mut self) {
        lock(&self.0.state).urgencies -= 1;
    }
}
