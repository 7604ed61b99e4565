//! Commands that may touch the same bytes, and whether they did. A kernel tells only when it has run.

use super::Touch;
use super::call::Call;
use crate::process::lock;
use cranecl_compiler::check::Footprint;
use std::sync::{Arc, Mutex, OnceLock};

/// What one launch really touched.
pub struct Tracks {
    /// The launch fills it, unless it fails.
    pub footprint: Arc<OnceLock<Footprint>>,
    /// By parameter, what the device adds to the host's addresses. Absent until the launch is over, and empty if it
    /// never ran.
    shifts: OnceLock<Vec<usize>>,
    undecided: Mutex<Vec<Suspicion>>,
}

/// Two unordered uses of some bytes, one of which may write, with the calls that enqueued them. The later is first.
pub(super) struct Suspicion(pub [(Touch, Option<Arc<Call>>); 2]);

impl Tracks {
    pub fn new() -> Arc<Self> {
        Arc::new(Self { footprint: Arc::default(), shifts: OnceLock::new(), undecided: Mutex::default() })
    }

    pub fn end(&self, shifts: Vec<usize>) {
        _ = self.shifts.set(shifts);
        let undecided = std::mem::take(&mut *lock(&self.undecided));
        undecided.into_iter().for_each(Suspicion::decide);
    }
}

/// How much of its region a command touched.
enum Part<'a> {
    Nothing,
    All,
    /// With what its addresses are shifted by.
    Some(&'a Footprint, usize),
}

impl Touch {
    fn part(&self) -> Part<'_> {
        let (Some(tracks), Some((_, param))) = (&self.tracks, &self.argument) else { return Part::All };
        match (tracks.shifts.get().and_then(|shifts| shifts.get(*param)), tracks.footprint.get()) {
            (None, _) => Part::Nothing,
            (Some(&shift), Some(footprint)) => Part::Some(footprint, shift),
            (Some(_), None) => Part::All,
        }
    }
}

impl Suspicion {
    /// Reports the two if they met. That waits for the kernels among them.
    pub fn decide(self) {
        for tracks in self.0.each_ref().map(|(touch, _)| touch.tracks.clone()).into_iter().flatten() {
            let mut undecided = lock(&tracks.undecided);
            if tracks.shifts.get().is_none() {
                return undecided.push(self);
            }
        }
        let [(later, later_call), (earlier, earlier_call)] = &self.0;
        if have_met(later, earlier) {
            // A kernel has a place in the source to show.
            let [first, second] = if later.argument.is_some() || earlier.argument.is_none() {
                [later, earlier]
            } else {
                [earlier, later]
            };
            let problem = format!("{} {}, with no event between them", second.subject(), second.verb());
            first.report(&problem, later_call.iter().chain(earlier_call));
        }
    }
}

fn have_met(a: &Touch, b: &Touch) -> bool {
    let (one, other) = (a.region.span(), b.region.span());
    let shifted = |run: std::ops::Range<usize>, shift: usize| {
        let [start, end] = [run.start.max(one.start).max(other.start), run.end.min(one.end).min(other.end)];
        start.wrapping_add(shift) as u64..end.max(start).wrapping_add(shift) as u64
    };
    match (a.part(), b.part()) {
        (Part::Nothing, _) | (_, Part::Nothing) => false,
        (Part::Some(own, shift), Part::Some(theirs, same)) if shift == same => {
            own.clashes_with(theirs, shifted(0..usize::MAX, shift))
        }
        (Part::Some(footprint, shift), Part::All) => {
            let rows = b.region.rows();
            let mut runs = (0..b.region.bytes()).step_by(rows.bytes).map(|position| rows.run_at(position));
            runs.any(|run| footprint.reaches(shifted(run, shift), b.writes))
        }
        (Part::All, Part::Some(..)) => have_met(b, a),
        // Devices with memories of their own can't share a buffer, even by parts.
        _ => true,
    }
}
