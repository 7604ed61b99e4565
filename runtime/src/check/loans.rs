//! The application's memory that a command has the use of, until the application learns that it has finished.
//!
//! The host's accesses can't be seen, but its writes leave a trace: a digest of the memory changes though no command
//! has written it.

use super::Touch;
use super::call::Call;
use super::stamp::Step;
use crate::process::{PerProcess, lock};
use crate::{Memory, Region, os};
use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hasher};
use std::ops::Range;
use std::sync::{Arc, Mutex, Weak};

/// Beyond this many, the oldest is forgotten.
const MAX_LOANS: usize = 256;
/// Of more memory than these pieces cover, they are spread evenly.
const PIECES: usize = 256;
const PIECE_BYTES: usize = 256;

struct Loan {
    touch: Touch,
    /// The buffer that uses the memory, if one does. The application has it back when that goes.
    owner: Option<Weak<Memory>>,
    step: Step,
    call: Option<Arc<Call>>,
    /// Absent while a command writes the memory, and where the system doesn't let it be read.
    digest: Option<u64>,
}

#[derive(Default)]
struct Loans {
    all: VecDeque<Loan>,
    /// What the running commands may write.
    changing: Vec<Range<usize>>,
}

static LOANS: PerProcess<Mutex<Loans>> = PerProcess::new();

fn meets(spans: &[Range<usize>], region: &Region) -> bool {
    spans.iter().any(|span| span.start < region.span().end && region.span().start < span.end)
}

/// Memory that has been unmapped has a digest too.
fn digest(region: &Region) -> Option<u64> {
    let (rows, bytes) = (region.rows(), region.bytes());
    let (piece, step) = match bytes.checked_sub(PIECES * PIECE_BYTES) {
        None if rows.bytes * PIECES >= bytes => (rows.bytes, rows.bytes),
        _ => (PIECE_BYTES.min(rows.bytes), (bytes - PIECE_BYTES.min(rows.bytes)).div_ceil(PIECES - 1).max(1)),
    };
    let starts = (0..bytes).step_by(step).take(PIECES - 1).chain([bytes - piece]);
    let pieces =
        Vec::from_iter(starts.map(|start| rows.run_at(start)).map(|run| run.start..run.end.min(run.start + piece)));
    let mut hasher = DefaultHasher::new();
    hasher.write(&os::read_if_mapped(&pieces)?);
    Some(hasher.finish())
}

impl Loan {
    /// Reports it if the host has written the memory, and leaves it with no digest.
    fn verify(&mut self) {
        let has_changed =
            self.digest.take().is_some_and(|before| digest(&self.touch.region).is_some_and(|now| now != before));
        if has_changed && self.owner.as_ref().is_none_or(|owner| owner.strong_count() > 0) {
            let calls = Call::current().into_iter().chain(self.call.clone()).collect::<Vec<_>>();
            self.touch.report("the host changed or freed before it had seen the command finish", calls.iter());
        }
    }
}

/// Does nothing for the driver's own memory.
pub(super) fn lend(touch: &Touch, step: &Step, call: Option<&Arc<Call>>) {
    let Touch { region, .. } = touch;
    if region.bytes() == 0 || region.owner().is_some_and(|owner| !owner.is_the_applications()) {
        return;
    }
    let Loans { all, changing } = &mut *lock(LOANS.get());
    if let Some(mut earlier) = all
        .iter()
        .position(|loan| loan.touch.region.rows() == region.rows())
        .or((all.len() == MAX_LOANS).then_some(0))
        .and_then(|index| all.remove(index))
    {
        earlier.verify();
    }
    let digest = if meets(changing, region) { None } else { digest(region) };
    let (touch, owner) = (touch.without_owner(), region.owner().map(Arc::downgrade));
    all.push_back(Loan {
        touch: Touch { tracks: None, ..touch },
        owner,
        step: step.clone(),
        call: call.cloned(),
        digest,
    });
}

/// For whenever the application is about to learn that a command has finished.
pub(super) fn settle() {
    lock(LOANS.get()).all.retain_mut(|loan| {
        let is_over = loan.step.is_past();
        if is_over {
            loan.verify();
        }
        !is_over
    });
}

/// A running command's leave to write some addresses.
pub struct Changing(Vec<Range<usize>>);

impl Changing {
    /// That of code which may write or free anything.
    pub const ANYTHING: Range<usize> = 0..usize::MAX;

    pub fn start(spans: Vec<Range<usize>>) -> Self {
        let Loans { all, changing } = &mut *lock(LOANS.get());
        all.iter_mut().filter(|loan| meets(&spans, &loan.touch.region)).for_each(Loan::verify);
        changing.extend_from_slice(&spans);
        Self(spans)
    }
}

impl Drop for Changing {
    fn drop(&mut self) {
        let Loans { all, changing } = &mut *lock(LOANS.get());
        for span in &self.0 {
            changing.iter().position(|other| other == span).map(|index| changing.swap_remove(index));
        }
        if self.0.contains(&Self::ANYTHING) {
            all.clear();
        }
        for loan in
            all.iter_mut().filter(|loan| meets(&self.0, &loan.touch.region) && !meets(changing, &loan.touch.region))
        {
            loan.digest = digest(&loan.touch.region);
        }
    }
}
