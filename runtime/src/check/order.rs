//! Finds commands that touch the same bytes with nothing to order them, however they happen to run.

use super::Touch;
use super::call::Call;
use super::stamp::Stamp;

/// What the commands of one queue have come after.
#[derive(Default)]
pub struct QueueOrder {
    everything: Stamp,
    barrier: Stamp,
    /// How many more commands come before `everything` is next rid of what is past.
    until_pruned: usize,
}

impl QueueOrder {
    pub fn everything(&self) -> Stamp {
        self.everything.clone()
    }

    /// Checks a new command, and gives its stamp.
    pub fn admit<'a>(
        &mut self,
        touches: &[Touch],
        wait_list: impl Iterator<Item = &'a Stamp>,
        crate::Ordering { follows_all, precedes_all }: crate::Ordering,
    ) -> Stamp {
        let mut earlier = vec![if follows_all { &self.everything } else { &self.barrier }];
        wait_list.for_each(|prerequisite| earlier.push(prerequisite));
        let (stamp, step) = Stamp::after(&earlier);
        // Whoever sets a user event may first wait for anything, so what waits for one can't be judged yet.
        if !stamp.waits_for_user() && !touches.is_empty() {
            let call = Call::current();
            for (touch, memory) in touches.iter().filter_map(|touch| Some((touch, touch.region.owner()?))) {
                if touch.argument.is_some() && memory.is_mapped_against(touch) {
                    touch.report("is still mapped", call.iter());
                }
                memory.history().enter(&stamp, &step, touch, call.as_ref());
            }
        }
        self.everything = if follows_all { stamp.clone() } else { self.everything.joined(&stamp) };
        self.until_pruned = self.until_pruned.checked_sub(1).unwrap_or_else(|| self.everything.prune() + 4);
        if precedes_all {
            self.barrier = stamp.clone();
        }
        stamp
    }
}
