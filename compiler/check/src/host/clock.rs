//! Which accesses of a launch are ordered.
//!
//! A group's time is cut into *epochs*: at each barrier, its own or a sub-group's, after each release, and where a
//! child gets a head start. An asynchronous copy has an epoch to itself.
//!
//! A barrier leaves a mark for each space that it fences, and what was done before the mark comes before what its
//! work-items do next. Nothing else orders two work-items, or two groups, except what `releases` follows.

use super::line::{Access, Company, byte_range};
use super::releases::{Channels, Deed, Location, Releases};
use super::verdict::Rival;
use super::{Failure, grown};
use crate::protocol::{Context, Fences};
use rustc_hash::FxHashSet;

/// A group's first is 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Epoch(pub u32);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Space {
    Local,
    #[default]
    Global,
    Image,
}

/// An epoch for each space.
#[derive(Clone, Copy, Default)]
struct Marks([Epoch; 3]);

impl Marks {
    /// Before OpenCL 2.0, the global fence was also that of images.
    fn set(&mut self, fences: Fences, epoch: Epoch) {
        for (mark, fence) in self.0.iter_mut().zip([Fences::LOCAL, Fences::GLOBAL, Fences::GLOBAL | Fences::IMAGE]) {
            if fences.intersects(fence) {
                *mark = epoch;
            }
        }
    }

    #[inline(always)]
    fn of(self, space: Space) -> Epoch {
        self.0[space as usize]
    }
}

/// A point in one work-item's run.
#[derive(Clone, Copy)]
pub struct Moment {
    pub group: u32,
    item: u32,
    sub_group_size: u32,
    /// The first epoch after it.
    next: Epoch,
    marks: Marks,
    sub_group_marks: Marks,
}

impl Moment {
    /// Whether an access of its own group came before it, on this byte. A copy is taken to have.
    pub fn follows(&self, access: &Access, byte: u32, space: Space) -> bool {
        let (owner, _) = access.owners.at(byte, 1);
        access.code.has(Context::ASYNCHRONOUS)
            || access.epoch < self.marks.of(space)
            || (owner ^ self.item < self.sub_group_size && access.epoch < self.sub_group_marks.of(space))
            || (owner == self.item && access.epoch < self.next)
    }
}

#[derive(Default)]
pub struct Clock {
    /// The running group's number in the launch.
    pub group: u32,
    pub now: Epoch,
    /// The copy whose accesses come next.
    pub running_copy: Epoch,
    latest: Epoch,
    sub_group_size: u32,
    /// The first epochs after the last barriers.
    marks: Marks,
    sub_group_marks: Vec<Marks>,
    /// Those of the last accesses that were not atomic.
    last_plain: Marks,
    unfinished_copies: FxHashSet<Epoch>,
    /// Copies up to this one come before later ones.
    last_ordered_copy: Epoch,
    releases: Releases,
}

impl Clock {
    pub fn start_group(&mut self, group: u32, sub_group_size: u32) {
        (self.group, self.sub_group_size, self.now, self.latest) = (group, sub_group_size, Epoch(1), Epoch(1));
        (self.marks, self.last_plain, self.last_ordered_copy) = Default::default();
        self.sub_group_marks.clear();
        self.releases.start_group();
    }

    fn next_epoch(&mut self) -> Result<Epoch, Failure> {
        self.latest.0 = self.latest.0.checked_add(1).ok_or(Failure::TooManyEpochs)?;
        Ok(self.latest)
    }

    #[inline(always)]
    pub fn note_plain_access(&mut self, space: Space) {
        self.last_plain.0[space as usize] = self.now;
    }

    pub fn pass_barrier(&mut self, fences: Fences, channels: &Channels) -> Result<(), Failure> {
        self.now = self.next_epoch()?;
        self.marks.set(fences, self.now);
        self.releases.pass_barrier(channels);
        Ok(())
    }

    pub fn pass_sub_group_barrier(&mut self, item: u32, fences: Fences, channels: &Channels) -> Result<(), Failure> {
        let (number, size) = ((item / self.sub_group_size) as usize, self.sub_group_size as usize);
        self.now = self.next_epoch()?;
        grown(&mut self.sub_group_marks, number + 1)[number].set(fences, self.now);
        self.releases.pass_sub_group_barrier(number * size..(number + 1) * size, channels);
        Ok(())
    }

    fn sub_group_marks(&self, item: u32) -> Marks {
        self.sub_group_marks.get((item >> self.sub_group_size.trailing_zeros()) as usize).copied().unwrap_or_default()
    }

    pub fn take_moment(&mut self, item: u32) -> Result<Moment, Failure> {
        self.now = self.next_epoch()?;
        let &mut Self { group, sub_group_size, now, marks, .. } = self;
        Ok(Moment { group, item, sub_group_size, next: now, marks, sub_group_marks: self.sub_group_marks(item) })
    }

    pub fn start_copy(&mut self) -> Result<Epoch, Failure> {
        let epoch = self.next_epoch()?;
        self.unfinished_copies.insert(epoch);
        Ok(epoch)
    }

    pub fn order_copies(&mut self) {
        self.last_ordered_copy = self.latest;
    }

    pub fn finish_copy(&mut self, epoch: Epoch) {
        self.unfinished_copies.remove(&epoch);
    }

    pub fn has_unfinished_copies(&self) -> bool {
        !self.unfinished_copies.is_empty()
    }

    pub fn is_unfinished_copy(&self, access: &Access) -> bool {
        access.code.has(Context::ASYNCHRONOUS) && self.unfinished_copies.contains(&access.epoch)
    }

    /// For a fence, which has no location, and for each atomic write.
    pub fn release(
        &mut self,
        item: u32,
        location: Option<Location>,
        context: Context,
        channels: &Channels,
    ) -> Result<(), Failure> {
        // What a barrier has put behind the whole group is news only to other groups.
        let is_wide = !context.contains(Context::NARROW) && location.is_none_or(|location| !location.is_local);
        let is_news =
            |&space: &Space| (is_wide && space != Space::Local) || self.last_plain.of(space) >= self.marks.of(space);
        let spaces = [Space::Local, Space::Global, Space::Image].into_iter().filter(is_news);
        let last_news = spaces.map(|space| self.last_plain.of(space)).max().unwrap_or_default();
        let mut deed = None;
        if context.contains(Context::RELEASES)
            && last_news > Epoch::default()
            && last_news >= self.releases.covered(item)
        {
            self.now = self.next_epoch()?;
            let sub_group = self.sub_group_marks(item).0.into_iter().max().unwrap_or_default();
            deed = Some(Deed { group: self.group, item, before: [self.now, sub_group, self.marks.of(Space::Image)] });
        }
        self.releases.release(item, deed, location, context, channels);
        Ok(())
    }

    /// For a fence, which has no location, and after each atomic read.
    pub fn acquire(&mut self, item: u32, location: Option<Location>, context: Context, channels: &Channels) {
        self.releases.acquire(item, location, context, channels);
    }

    /// Visits the bytes of both accesses on which nothing puts the old one before the new.
    #[inline(always)]
    pub fn each_rival(
        &mut self,
        channels: &Channels,
        space: Space,
        [old, new]: [&Access; 2],
        mut visit: impl FnMut(u64, Rival),
    ) {
        let (mut bytes, company, is_copy) =
            (old.bytes & new.bytes, old.owners.company(), new.code.has(Context::ASYNCHRONOUS));
        let for_all = if old.group != new.group || company == Company::OtherGroups {
            Some(Rival::Group)
        } else if old.code.has(Context::ASYNCHRONOUS) {
            let follows = new.epoch == old.epoch || (old.epoch..new.epoch).contains(&self.last_ordered_copy);
            if !self.is_unfinished_copy(old) || (is_copy && follows) {
                return;
            }
            Some(Rival::Copy)
        } else if old.epoch < self.marks.of(space) || (!is_copy && company == Company::None && old.owners == new.owners)
        {
            return;
        } else {
            (is_copy || company == Company::OtherSubGroups).then_some(Rival::Item)
        };
        let may_know = self.releases.has_acquired() && for_all != Some(Rival::Copy);
        let unit = if may_know || !old.owners.keep_in_step(new.owners) { 1 } else { self.sub_group_size.into() };
        while bytes != 0 {
            let (mut part, mut rival) = (bytes, for_all);
            if for_all.is_none() || may_know {
                let [(theirs, end), (own, own_end)] =
                    [old, new].map(|each| each.owners.at(bytes.trailing_zeros(), unit));
                part &= byte_range(0, end.min(own_end));
                let is_near = theirs ^ own < self.sub_group_size;
                let is_parted = is_near && old.epoch < self.sub_group_marks(own).of(space);
                let is_own = theirs == own && company == Company::None;
                rival = rival.or((!is_own && !is_parted).then_some(if is_near { Rival::Lane } else { Rival::Item }));
                if may_know && rival.is_some() {
                    // Of an access that stands for several, only the first can be followed.
                    let is_here = old.group == new.group;
                    let follows_first = is_here
                        && company != Company::None
                        && (theirs == own || is_parted || old.epoch < self.marks.of(space));
                    let is_known = match old.code.is_atomic() || follows_first {
                        true => self.releases.has_item_acquired(own),
                        false => self.releases.knows(own, old, (is_here, theirs, self.sub_group_size), channels),
                    };
                    rival = rival.filter(|_| !is_known);
                }
            }
            bytes ^= part;
            rival.into_iter().for_each(|rival| visit(part, rival));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn running_out_of_epochs_is_a_failure() {
        let (mut clock, channels) = (Clock { latest: Epoch(u32::MAX - 1), ..Clock::default() }, Channels::default());
        assert_eq!(clock.pass_barrier(Fences::LOCAL, &channels), Ok(()));
        assert_eq!(clock.pass_barrier(Fences::LOCAL, &channels), Err(Failure::TooManyEpochs));
    }
}
