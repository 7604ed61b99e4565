//! Which launches of a family come after which, for finding races between them, and what they have touched in all.

use super::stamp::Stamp;
use crate::process::lock;
use cranecl_compiler::check::{CheckedKernel, FamilyLedger, Footprint, HeadStart, LaunchId, Member};
use std::sync::{Arc, Mutex, OnceLock};

pub struct Lineage {
    ledger: FamilyLedger,
    /// Follows each launch that has started and can release. One with atomics is taken to have acquired from them all.
    released: Mutex<Stamp>,
    /// Absent unless it is wanted, and once a launch has failed to give its own.
    footprint: Mutex<Option<Footprint>>,
}

impl Lineage {
    pub fn new(wants_footprint: bool) -> Arc<Self> {
        let footprint = Mutex::new(wants_footprint.then(Footprint::default));
        Arc::new(Self { ledger: FamilyLedger::default(), released: Mutex::default(), footprint })
    }

    /// For a launch that is about to start, and comes after `past`.
    pub fn admit(
        self: &Arc<Self>,
        kernel: &CheckedKernel,
        past: &Stamp,
        head_start: Option<HeadStart>,
    ) -> Arc<Standing> {
        let (stamp, step) = Stamp::after(&[past]);
        if kernel.may_release() {
            let released = &mut *lock(&self.released);
            *released = released.joined(&stamp);
        }
        let (may_acquire, footprint) = (kernel.may_acquire(), lock(&self.footprint).is_some().then(Arc::default));
        Arc::new(Standing { lineage: self.clone(), id: step.id(), stamp, head_start, may_acquire, footprint })
    }

    pub fn take_footprint(&self) -> Option<Footprint> {
        lock(&self.footprint).take()
    }
}

/// Where one launch stands in its family.
pub struct Standing {
    lineage: Arc<Lineage>,
    id: LaunchId,
    stamp: Stamp,
    head_start: Option<HeadStart>,
    may_acquire: bool,
    /// For the launch to fill.
    pub footprint: Option<Arc<OnceLock<Footprint>>>,
}

impl Standing {
    /// What comes before whatever waits for this launch, or for an event that it sets.
    pub fn stamp(&self) -> Stamp {
        if self.may_acquire { lock(&self.lineage.released).joined(&self.stamp) } else { self.stamp.clone() }
    }

    /// Its work-items have ended. Gives its stamp.
    pub fn end(&self) -> Stamp {
        let all = &mut *lock(&self.lineage.footprint);
        match all.as_mut().zip(self.footprint.as_ref().and_then(|own| own.get())) {
            Some((all, own)) => all.merge(own),
            None => *all = None,
        }
        self.stamp()
    }
}

impl Member for Standing {
    fn id(&self) -> LaunchId {
        self.id
    }

    fn follows(&self, other: LaunchId) -> bool {
        (self.stamp.reaches(other) && self.head_start.is_none_or(|start| start.parent != other))
            || (self.may_acquire && lock(&self.lineage.released).reaches(other))
    }

    fn head_start(&self) -> Option<&HeadStart> {
        self.head_start.as_ref()
    }

    fn ledger(&self) -> &FamilyLedger {
        &self.lineage.ledger
    }
}
