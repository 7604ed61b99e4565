//! Replaying a recording. To each of its queues a replay is one command: it starts once all of them allow, and they
//! all wait for its end.
//!
//! A replay of several parts lies between two commands on each queue. The parts keep only their own order there, even
//! on an in-order queue.

use super::{Appended, Ordering, Queue};
use crate::command::Part;
use crate::executor::Shuffled;
use crate::process::lock;
use crate::{Command, Error, Event, Recording};
use smallvec::SmallVec;
use std::sync::{Arc, OnceLock, Weak};

const START: &str = "start of command buffer";
const END: &str = "end of command buffer";

impl Recording {
    /// Steps run on the queue that has their number. Gives the event, which is on the first, unless `needs_event` is
    /// false and the replay has run already.
    pub fn replay(
        &self,
        queues: &[&Arc<Queue>],
        wait_list: &[&Arc<Event>],
        needs_event: bool,
    ) -> Result<Option<Arc<Event>>, Error> {
        if !self.is_complete() {
            return Err(Error::NotAllowed);
        }
        if let [queue] = queues
            && let Some(command) = self.as_one_command()
        {
            let command =
                if needs_event || !wait_list.is_empty() { Some(command) } else { queue.run_in_passing(command) };
            return Ok(command.map(|command| queue.enqueue(command, wait_list.iter().copied(), Ordering::default())));
        }
        Ok(Some(enqueue_parts(self.parts(queues)?, queues, wait_list)))
    }
}

fn borrowed(events: &[Arc<Event>]) -> SmallVec<[&Arc<Event>; 4]> {
    events.iter().collect()
}

fn enqueue_parts(parts: Vec<Part>, queues: &[&Arc<Queue>], wait_list: &[&Arc<Event>]) -> Arc<Event> {
    let mut distinct = queues.to_vec();
    distinct.sort_unstable_by_key(|queue| Arc::as_ptr(queue));
    distinct.dedup_by_key(|queue| Arc::as_ptr(queue));
    let others = || distinct.iter().copied().filter(|queue| !Arc::ptr_eq(queue, queues[0]));
    if let Some(shuffled) = Shuffled::get() {
        (0..parts.len() + 2 * distinct.len()).for_each(|_| shuffled.note_enqueued());
    }
    // No other thread's command can come in between.
    let mut states = Vec::from_iter(distinct.iter().map(|queue| lock(&queue.state)));
    let mut commands = Vec::<(&Arc<Queue>, Appended, SmallVec<[Arc<Event>; 2]>, bool)>::new();
    let mut append = |queue, title, command: Command, after: SmallVec<_>, is_part| {
        let state = &mut states[distinct.partition_point(|other| Arc::as_ptr(other) < Arc::as_ptr(queue))];
        let ordering = if is_part { Ordering::default() } else { state.ordering(Ordering::default()) };
        let is_brief = command.is_brief();
        let appended = Queue::append(queue, state, title, command, &borrowed(&after), ordering);
        let event = appended.event.clone();
        commands.push((queue, appended, after, is_brief));
        event
    };

    let mut before = SmallVec::from_iter(wait_list.iter().copied().cloned());
    before.extend(others().map(|queue| append(queue, START, Command::nothing(), SmallVec::new(), false)));
    let whole = Arc::new(OnceLock::<Weak<Event>>::new());
    let to_start = whole.clone();
    let start = move || to_start.get().and_then(Weak::upgrade).iter().for_each(|event| event.start_early());
    let start = append(queues[0], START, Command::call(start, Vec::new()), before, false);

    // Each part's event, and whether another part waits for it.
    let mut events = Vec::<(Arc<Event>, bool)>::with_capacity(parts.len());
    for Part { title, command, queue, after } in parts {
        after.iter().for_each(|&part| events[part].1 = true);
        let mut after = SmallVec::from_iter(after.iter().map(|&part| events[part].0.clone()));
        after.extend(after.is_empty().then(|| start.clone()));
        events.push((append(queues[queue], title, command, after, true), false));
    }
    let mut last = SmallVec::from_iter(events.into_iter().filter(|(_, is_followed)| !is_followed).map(|(it, _)| it));
    last.extend(last.is_empty().then_some(start));
    let end = append(queues[0], END, Command::nothing(), last, false);
    _ = whole.set(Arc::downgrade(&end));
    others().for_each(|queue| _ = append(queue, END, Command::nothing(), SmallVec::from_elem(end.clone(), 1), false));

    drop(states);
    for (queue, appended, after, is_brief) in commands {
        queue.link(appended, &borrowed(&after), is_brief, None::<fn()>);
    }
    end
}
