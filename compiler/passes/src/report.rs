//! What the pipeline chose and why, for logs, for kernels' authors and for tests.

use cranecl_ir::Location;
use std::time::{Duration, Instant};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    pub location: Option<Location>,
    pub text: String,
}

/// The slow things in a lowered kernel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// Loads and stores done one lane at a time.
    pub gathers: usize,
    pub scatters: usize,
    /// Loads and stores that some lanes may skip.
    pub masked: usize,
    /// Arrays by work-item for values that cross barriers, and values that cross as one copy.
    pub kept_per_item: usize,
    pub kept_per_group: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Report {
    /// The work-items that run together in each stretch between barriers.
    pub widths: Vec<u8>,
    pub counts: Counts,
    pub notes: Vec<Note>,
    pub stages: Vec<(&'static str, Duration)>,
}

impl Report {
    pub(crate) fn note(&mut self, location: Option<Location>, text: impl Into<String>) {
        let note = Note { location, text: text.into() };
        if self.notes.last() != Some(&note) {
            self.notes.push(note);
        }
    }

    pub(crate) fn absorb(&mut self, other: Self) {
        self.counts.gathers += other.counts.gathers;
        self.counts.scatters += other.counts.scatters;
        self.counts.masked += other.counts.masked;
        self.notes.extend(other.notes);
    }

    /// Runs a stage and records its time.
    pub fn timed<T>(&mut self, stage: &'static str, run: impl FnOnce(&mut Self) -> T) -> T {
        let start = Instant::now();
        let result = run(self);
        self.stages.push((stage, start.elapsed()));
        result
    }
}
