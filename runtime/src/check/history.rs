//! The unfinished accesses to one allocation, which later commands may have to follow.

use super::call::Call;
use super::report::report_of_calls;
use super::stamp::{Stamp, Step};
use super::tracks::{Suspicion, Tracks};
use crate::Region;
use crate::process::lock;
use cranecl_compiler::Kernel;
use cranecl_compiler::check::Finding;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Mutex};

/// A command's use of some bytes of a memory object.
#[derive(Clone)]
pub struct Touch {
    pub region: Region,
    pub writes: bool,
    /// A kernel and the number of its parameter, if this is no transfer.
    pub argument: Option<(Arc<Kernel>, usize)>,
    /// Absent if all the bytes count as touched.
    pub tracks: Option<Arc<Tracks>>,
}

/// How many launches on one buffer are remembered for their tracks, and how many a new command is compared with.
const MAX_TRACKED: usize = 256;

impl Touch {
    /// For keeping, without keeping its object alive.
    pub(super) fn without_owner(&self) -> Self {
        Self { region: self.region.without_owner(), ..self.clone() }
    }

    pub(super) fn verb(&self) -> &'static str {
        if self.writes { "writes" } else { "reads" }
    }

    pub(super) fn subject(&self) -> String {
        self.argument.as_ref().map_or("a transfer".into(), |(kernel, param)| {
            format!("kernel '{}' (argument '{}')", kernel.name, kernel.info.params[*param].name)
        })
    }

    pub(super) fn report<'a>(&self, problem: &str, calls: impl Iterator<Item = &'a Arc<Call>>) {
        let kernel = self.argument.as_ref().map(|(kernel, _)| &**kernel);
        let finding = Finding {
            place: kernel.and_then(|kernel| Some(kernel.checked()?.place.clone())),
            kernel: kernel.map(|kernel| kernel.name.clone()),
            ..Finding::of_api(format!("{} {} memory that {problem}", self.subject(), self.verb()))
        };
        report_of_calls(finding, kernel, calls);
    }
}

/// Sorted so that those which may overlap a span are a few runs.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    writes: bool,
    /// The span is shorter than 2 to this power.
    magnitude: u32,
    start: usize,
    /// Tells accesses apart, the latest last.
    number: u64,
}

/// With the call that enqueued it.
type Access = (Step, Touch, Option<Arc<Call>>);

#[derive(Default)]
struct Accesses {
    all: BTreeMap<Key, Access>,
    entered: u64,
    /// The access that comes after all the others, if there is one. In-order queues then need no search.
    last: Option<Step>,
    /// The size at which what is past is next removed.
    prune_at: usize,
}

#[derive(Default)]
pub struct History(Mutex<Accesses>);

impl History {
    pub(super) fn enter(&self, stamp: &Stamp, step: &Step, touch: &Touch, call: Option<&Arc<Call>>) {
        let (accesses, span) = (&mut *lock(&self.0), touch.region.span());
        let follows_all = accesses.all.is_empty() || accesses.last.as_ref().is_some_and(|last| stamp.follows(last));
        accesses.last = follows_all.then(|| step.clone());
        if !follows_all {
            accesses.search(stamp, touch, call);
        }
        accesses.entered += 1;
        let magnitude = usize::BITS - span.len().leading_zeros();
        let key = Key { writes: touch.writes, magnitude, start: span.start, number: accesses.entered };
        let mut alike = accesses.all.range(Key { number: 0, ..key }..key).rev();
        let replaced = alike.next().filter(|(_, earlier)| is_replaced(earlier, stamp, touch));
        let too_old = || alike.nth(MAX_TRACKED - 2).filter(|(_, (_, earlier, _))| earlier.tracks.is_some());
        if let Some((&like, _)) = replaced.or_else(too_old) {
            accesses.all.remove(&like);
        }
        if accesses.all.len() >= accesses.prune_at {
            accesses.all.retain(|_, (step, ..)| !step.is_past());
            accesses.prune_at = 2 * accesses.all.len() + 4;
        }
        accesses.all.insert(key, (step.clone(), touch.without_owner(), call.cloned()));
    }
}

/// Whether whatever clashes with an earlier access must clash with this one too.
fn is_replaced((step, earlier, _): &Access, stamp: &Stamp, touch: &Touch) -> bool {
    step.is_past()
        || (stamp.follows(step)
            && touch.tracks.is_none()
            && touch.writes >= earlier.writes
            && touch.region.rows() == earlier.region.rows())
}

impl Accesses {
    fn near(&self, writes: bool, span: Range<usize>) -> impl Iterator<Item = (&Key, &Access)> {
        let key = move |magnitude, start| Key { writes, magnitude, start, number: 0 };
        let magnitude_from = move |least| {
            let (next, _) = self.all.range(key(least, 0)..).next().filter(|(next, _)| next.writes == writes)?;
            Some(next.magnitude)
        };
        std::iter::successors(magnitude_from(0), move |magnitude| magnitude_from(magnitude + 1)).flat_map(
            move |magnitude| {
                let reach = 1usize.checked_shl(magnitude).unwrap_or(usize::MAX);
                self.all.range(key(magnitude, span.start.saturating_sub(reach))..key(magnitude, span.end))
            },
        )
    }

    /// Looks into the accesses that this one may clash with, up to the first that it surely does.
    fn search(&mut self, stamp: &Stamp, touch: &Touch, call: Option<&Arc<Call>>) {
        let (mut replaced, mut room) = (Vec::new(), MAX_TRACKED);
        let kinds = if touch.writes { &[true, false][..] } else { &[true] };
        for (&key, entry @ (before, other, earlier_call)) in
            kinds.iter().flat_map(|&writes| self.near(writes, touch.region.span()))
        {
            if is_replaced(entry, stamp, touch) {
                replaced.push(key);
            } else if !stamp.follows(before) && touch.region.overlaps(&other.region) {
                Suspicion([(touch.without_owner(), call.cloned()), (other.clone(), earlier_call.clone())]).decide();
                room -= 1;
                if room == 0 || (touch.tracks.is_none() && other.tracks.is_none()) {
                    break;
                }
            }
        }
        replaced.iter().for_each(|key| _ = self.all.remove(key));
    }
}
