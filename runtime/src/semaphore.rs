//! Binary semaphores. The nth wait that is enqueued is for the nth signal, so a semaphore only adds edges to the graph of
//! events, which checks and the timeline see like any others.

use crate::process::lock;
use crate::{Command, Event, Ordering, Queue, Stage, check};
use cranecl_compiler::check::{Finding, Kind};
use std::collections::VecDeque;
use std::sync::{Arc, Mutex, OnceLock, Weak};

/// A signal's event, once that is enqueued. It lives until its wait has finished.
type Signal = OnceLock<Arc<Event>>;

#[derive(Default)]
pub struct Semaphore(Mutex<State>);

/// One of the two queues is always empty.
#[derive(Default)]
struct State {
    /// Those that have no wait yet.
    signals: VecDeque<Arc<Signal>>,
    /// The waits that have no signal yet, each with the event that holds it back. They fail if that is dropped.
    waits: VecDeque<(Weak<Signal>, Arc<Event>)>,
    /// Those that have a wait, which may be unfinished.
    awaited: VecDeque<Weak<Signal>>,
}

impl Semaphore {
    pub fn is_signalled(&self) -> bool {
        let state = lock(&self.0);
        let signals = Vec::from_iter(state.awaited.iter().filter_map(Weak::upgrade).chain(state.signals.clone()));
        drop(state);
        signals.iter().filter_map(|signal| signal.get()).any(|event| event.poll() == Ok(Stage::Complete))
    }

    pub fn signal_all(semaphores: &[&Self], queue: &Arc<Queue>, wait_list: &[&Arc<Event>]) -> Arc<Event> {
        let (wait_list, ordering) = (wait_list.iter().copied(), Ordering::default());
        let event = queue.enqueue_as("signal semaphores", Command::nothing(), wait_list, ordering);
        for gate in semaphores.iter().filter_map(|semaphore| semaphore.add_signal(&event)) {
            let signal = event.clone();
            let open = move || {
                // To the checker, the gate is a user event that is set by one who saw the signal finish.
                _ = signal.poll();
                _ = gate.set(Ok(()));
            };
            queue.enqueue_as("end early wait", Command::call(open, Vec::new()), [&event], ordering);
        }
        event
    }

    pub fn wait_for_all(semaphores: &[&Self], queue: &Arc<Queue>, wait_list: &[&Arc<Event>]) -> Arc<Event> {
        let (signals, events): (Vec<_>, Vec<_>) = semaphores.iter().map(|semaphore| semaphore.add_wait()).unzip();
        let (command, wait_list) = (Command::call(|| drop(signals), Vec::new()), wait_list.iter().copied());
        queue.enqueue_as("wait for semaphores", command, wait_list.chain(&events), Ordering::default())
    }

    /// Gives the gate of its wait, if that came first.
    fn add_signal(&self, event: &Arc<Event>) -> Option<Arc<Event>> {
        let mut state = lock(&self.0);
        let Some((signal, gate)) = state.waits.pop_front() else {
            state.signals.push_back(Arc::new(event.clone().into()));
            let is_repeated = state.signals.len() > 1;
            drop(state);
            report_if(is_repeated, "a semaphore is signalled twice with no wait in between");
            return None;
        };
        signal.upgrade().inspect(|signal| _ = signal.set(event.clone()));
        Some(gate)
    }

    /// Gives its signal, and the event to wait for.
    fn add_wait(&self) -> (Arc<Signal>, Arc<Event>) {
        let mut state = lock(&self.0);
        let signal = state.signals.pop_front().unwrap_or_default();
        let event = signal.get().cloned().unwrap_or_else(|| {
            let gate = Event::gate("early wait for a semaphore");
            state.waits.push_back((Arc::downgrade(&signal), gate.clone()));
            gate
        });
        while state.awaited.pop_front_if(|signal| signal.strong_count() == 0).is_some() {}
        state.awaited.push_back(Arc::downgrade(&signal));
        let is_repeated = state.waits.len() > 1;
        drop(state);
        report_if(is_repeated, "a semaphore is waited for twice with no signal in between");
        (signal, event)
    }
}

fn report_if(is_at_fault: bool, fault: &str) {
    if is_at_fault && check::is_on(Kind::Api) {
        check::report(Finding::of_api(fault.into()));
    }
}
