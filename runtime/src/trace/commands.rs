//! What the timeline keeps of a command until it ends.

use super::{Anchor, Slice, Track, is_on, record};
use crate::process::lock;
use crate::{Command, Device, Event, Failure, Ordering, Stage, Status, Times, clock_nanoseconds};
use serde_json::{Value, json};
use std::sync::atomic::{self, AtomicU32};
use std::sync::{Arc, Mutex, OnceLock};

/// Filled in when an event has finished.
type End = Arc<OnceLock<Anchor>>;

pub(crate) struct Span {
    track: Track,
    category: &'static str,
    name: String,
    details: Value,
    prerequisites: Vec<End>,
    end: End,
    times: Mutex<Times>,
}

/// A queue forgets its finished commands, but the timeline shows what a barrier waited for however long ago they ran.
pub(crate) struct QueueTrace {
    number: u32,
    /// When these have finished, all commands have.
    frontier: Vec<End>,
    /// The last command that precedes all later ones.
    barrier: Option<End>,
}

impl QueueTrace {
    pub fn new() -> Option<Box<Self>> {
        static QUEUES: AtomicU32 = AtomicU32::new(1);
        let number = || QUEUES.fetch_add(1, atomic::Ordering::Relaxed);
        is_on().then(|| Box::new(Self { number: number(), frontier: Vec::new(), barrier: None }))
    }

    /// `ordering` is as the command asks for it. An in-order queue's own order needs no arrows.
    pub fn admit<'a>(
        &mut self,
        (title, command): (&'static str, &Command),
        device: &Device,
        wait_list: impl Iterator<Item = &'a Arc<Event>>,
        ordering: Option<Ordering>,
    ) -> Box<Span> {
        let mut prerequisites = Vec::from_iter(wait_list.filter_map(|event| Some(event.span()?.end.clone())));
        let end = End::default();
        let Ordering { follows_all, precedes_all } =
            ordering.unwrap_or(Ordering { follows_all: true, precedes_all: true });
        let earlier =
            if follows_all { std::mem::take(&mut self.frontier) } else { Vec::from_iter(self.barrier.clone()) };
        prerequisites.extend(earlier.into_iter().filter(|_| ordering.is_some()));
        prerequisites.sort_by_key(Arc::as_ptr);
        prerequisites.dedup_by_key(|end| Arc::as_ptr(end));
        self.frontier.push(end.clone());
        if precedes_all {
            self.barrier = Some(end.clone());
        }

        let mut details = json!({ "command": title, "device": device.profile().name });
        if let Some(bytes) = command.bytes() {
            details["bytes"] = bytes.into();
        }
        let (category, name) = command.as_launch().map_or(("command", title), |launch| {
            let (range, used) = (launch.range, launch.range.dimensions as usize);
            (details["global_size"], details["local_size"]) = (range.global[..used].into(), range.local[..used].into());
            ("kernel", &launch.code.name)
        });
        let times = Mutex::new(Times { queued: clock_nanoseconds(), ..Times::default() });
        Box::new(Span {
            track: Track::Queue(self.number),
            category,
            name: name.into(),
            details,
            prerequisites,
            end,
            times,
        })
    }
}

impl Span {
    /// It lasts from its making until it is set.
    pub fn of_user_event(title: &str) -> Option<Box<Self>> {
        let now = is_on().then(clock_nanoseconds)?;
        Some(Box::new(Self {
            track: Track::UserEvents,
            category: "event",
            name: title.into(),
            details: json!({}),
            prerequisites: Vec::new(),
            end: End::default(),
            times: Mutex::new(Times { queued: now, submitted: now, started: now, ended: 0 }),
        }))
    }

    /// It must be called before anyone can see the status, as the process may end then.
    pub fn advance(&self, status: &Status) {
        let (now, mut times) = (clock_nanoseconds(), lock(&self.times));
        let failure = match status {
            Ok(Stage::Queued) => return,
            Ok(Stage::Submitted) => return times.submitted = now,
            Ok(Stage::Running) => return times.started = now,
            Ok(Stage::Complete) => None,
            Err(Failure::User(code)) => Some(format!("the application set the status {code}")),
            Err(Failure::Prerequisite) => Some("an event that it waited for failed".into()),
            Err(Failure::Command(error)) => Some(error.to_string()),
        };
        let start = if times.started == 0 { now } else { times.started };
        let mut details = self.details.clone();
        for (key, time) in [("queued_for_us", times.queued), ("ready_for_us", times.submitted)] {
            details[key] = (start.saturating_sub(time) as f64 / 1e3).into();
        }
        if let Some(failure) = failure {
            details["failure"] = failure.into();
        }
        let prerequisites = &Vec::from_iter(self.prerequisites.iter().filter_map(|end| end.get().copied()));
        let Self { track, category, ref name, .. } = *self;
        if let Some(anchor) = record(Slice { track, category, name, time: start..now, details, prerequisites }) {
            _ = self.end.set(anchor);
        }
    }
}
