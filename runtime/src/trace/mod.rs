//! The timeline: builds, commands and their dependencies, added to the file that `CRANECL_TRACE` names as each ends.

mod children;
mod commands;

pub(crate) use children::child;
pub(crate) use commands::{QueueTrace, Span};

use crate::process::{PerProcess, lock};
use crate::records::BuildRecord;
use crate::settings::Settings;
use crate::{clock_nanoseconds, log};
use serde_json::{Value, json};
use std::collections::HashMap;
use std::ops::Range;
use std::sync::{LazyLock, Mutex};
use std::time::{Duration, SystemTime};

/// Flows need numbers that differ between processes, and that a `double` holds.
const FLOW_BITS: u32 = 30;

pub fn is_on() -> bool {
    Settings::get().trace.is_some()
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Track {
    Compiler,
    UserEvents,
    DeviceQueues,
    Queue(u32),
}

/// A row of the timeline, whose slices never overlap. A track has as many as it needs.
struct Row {
    number: u32,
    busy_until: u64,
}

/// Where an arrow can start or end.
#[derive(Clone, Copy)]
struct Anchor {
    pid: u32,
    row: u32,
    time: u64,
}

struct Slice<'a> {
    track: Track,
    category: &'a str,
    name: &'a str,
    /// By [`clock_nanoseconds`].
    time: Range<u64>,
    details: Value,
    prerequisites: &'a [Anchor],
}

#[derive(Default)]
struct Timeline {
    tracks: HashMap<Track, Vec<Row>>,
    rows: u32,
    flows: u64,
    has_failed: bool,
}

/// On Windows each process's clock starts at zero, so the time of day puts them in line.
fn microseconds(time: u64) -> f64 {
    static START: LazyLock<u64> = LazyLock::new(|| {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos() as u64;
        if cfg!(windows) { now.saturating_sub(clock_nanoseconds()) } else { 0 }
    });
    (*START + time) as f64 / 1e3
}

impl Timeline {
    /// Slices come roughly in the order of their ends.
    fn row_for(&mut self, track: Track, time: &Range<u64>, events: &mut Vec<Value>) -> u32 {
        let (pid, rows) = (std::process::id(), self.tracks.entry(track).or_default());
        if let Some(row) = rows.iter_mut().find(|row| row.busy_until <= time.start) {
            row.busy_until = time.end;
            return row.number;
        }
        if self.rows == 0 {
            let program = std::env::current_exe().unwrap_or_default();
            let name = program.file_name().unwrap_or_default().to_string_lossy();
            events.push(json!({ "ph": "M", "name": "process_name", "pid": pid, "args": { "name": name } }));
        }
        self.rows += 1;
        // Viewers take the thread whose number is the process's for its main one, and no process has a number this high.
        let number = (1 << 30) + self.rows;
        rows.push(Row { number, busy_until: time.end });
        let name = match track {
            Track::Compiler => "compiler".into(),
            Track::UserEvents => "user events".into(),
            Track::DeviceQueues => "device queues".into(),
            Track::Queue(number) => format!("queue {number}"),
        };
        let name = if rows.len() > 1 { format!("{name} ({})", rows.len()) } else { name };
        events.push(json!({ "ph": "M", "name": "thread_name", "pid": pid, "tid": number, "args": { "name": name } }));
        number
    }
}

fn record(Slice { track, category, name, time, details, prerequisites }: Slice) -> Option<Anchor> {
    static TIMELINE: PerProcess<Mutex<Timeline>> = PerProcess::new();
    let (path, pid) = (Settings::get().trace.as_deref()?, std::process::id());
    let mut timeline = Some(lock(TIMELINE.get())).filter(|timeline| !timeline.has_failed)?;
    // An arrow belongs to the slice that its ends lie in, so none may be too short for that.
    let (time, mut events) = (time.start..time.end.max(time.start + 4), Vec::new());
    let row = timeline.row_for(track, &time, &mut events);
    events.push(json!({
        "ph": "X", "cat": category, "name": name, "pid": pid, "tid": row,
        "ts": microseconds(time.start), "dur": (time.end - time.start) as f64 / 1e3, "args": details,
    }));
    for &from in prerequisites {
        timeline.flows += 1;
        let id = u64::from(pid) << FLOW_BITS | timeline.flows;
        for (phase, Anchor { pid, row, time }) in [("s", from), ("f", Anchor { pid, row, time: time.start + 2 })] {
            events.push(json!({
                "ph": phase, "cat": "dependency", "name": "waits for", "id": id, "bp": "e",
                "pid": pid, "tid": row, "ts": microseconds(time),
            }));
        }
    }
    if let Err(error) = cranecl_reports::trace::append(path, &Vec::from_iter(events.iter().map(Value::to_string))) {
        log::print(format_args!("cannot write the trace {path:?}: {error}"));
        timeline.has_failed = true;
    }
    Some(Anchor { pid, row, time: time.end - 2 })
}

/// Of something that has just ended.
fn record_compilation(name: &str, time: Duration, details: Value) {
    let end = clock_nanoseconds();
    let time = end.saturating_sub(time.as_nanos() as u64)..end;
    record(Slice { track: Track::Compiler, category: "build", name, time, details, prerequisites: &[] });
}

pub fn build(&BuildRecord { step, ok, time, options, .. }: &BuildRecord, kernels: impl FnOnce() -> Vec<String>) {
    if is_on() {
        record_compilation(step, time, json!({ "ok": ok, "options": options, "kernels": kernels() }));
    }
}

pub fn machine_code(kernel: &str, tier: &str, time: Duration) {
    record_compilation(&format!("{tier} code for {kernel}"), time, json!({ "kernel": kernel }));
}
