//! Finds accesses that conflict and are not ordered, whichever ran first.

use super::clock::Space;
use super::family::meet_family;
use super::grown;
use super::journal::{Entry, Run, each_bit};
use super::ledger::page_of;
use super::line::{Access, Contents, LINE_BYTES, Line, Owners, byte_range};
use super::objects::Watched;
use super::spans::{contents_of, each_line};
use super::verdict::{Conflicts, Judge};
use super::worker::Worker;
use crate::protocol::{Context, Extent, ObjectId};
use cranecl_ir::journal::Repeats;
use rustc_hash::FxHashMap;

const KEPT_INDICES: usize = 1 << 16;

/// The running group's lines.
#[derive(Default)]
pub(super) struct Lines {
    /// By number. A local object's address is where its lines start.
    objects: Vec<Option<Watched>>,
    local: Vec<Line>,
    /// The local lines that have been entered since the last barrier.
    busy: Vec<usize>,
    /// In the order in which they were met, by address.
    global: Vec<(u64, Line)>,
    indices: FxHashMap<u64, u32>,
}

impl Lines {
    pub fn has_busy_local(&self) -> bool {
        !self.busy.is_empty()
    }

    #[inline(always)]
    fn global_line(&mut self, address: u64) -> &mut Line {
        let index = *self.indices.entry(address / LINE_BYTES).or_insert_with(|| {
            self.global.push((address, Line::default()));
            self.global.len() as u32 - 1
        });
        &mut self.global[index as usize].1
    }
}

/// What to do with an access to local memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Treatment {
    Enter,
    /// All that it can race with has been entered.
    Compare,
}

impl Worker<'_> {
    /// The object that a position is in, or near.
    #[inline(always)]
    pub(super) fn object_at(&mut self, position: u64) -> Option<(ObjectId, Watched)> {
        let number = (position.wrapping_add(Extent::BYTES / 2) >> Extent::OBJECT_SHIFT) as u32;
        match self.state.lines.objects.get(number as usize) {
            Some(&Some(object)) => Some((ObjectId(number), object)),
            _ => Some((ObjectId(number), self.meet_object(ObjectId(number))?)),
        }
    }

    #[cold]
    fn meet_object(&mut self, id: ObjectId) -> Option<Watched> {
        let (mut object, lines) = (self.checker.objects.watched(id)?, &mut self.state.lines);
        if object.space == Space::Local {
            object.address = lines.local.len() as u64 * LINE_BYTES;
            lines.local.resize_with(lines.local.len() + object.bytes.div_ceil(LINE_BYTES) as usize, Line::default);
        }
        Some(*grown(&mut lines.objects, id.0 as usize + 1)[id.0 as usize].insert(object))
    }

    /// How reports say where an address is.
    pub(super) fn position(&self, space: Space, address: u64) -> String {
        let objects =
            (0..).zip(&self.state.lines.objects).filter_map(|(number, object)| Some((ObjectId(number), (*object)?)));
        let mut objects = objects.filter(|(_, object)| (object.space == Space::Local) == (space == Space::Local));
        let found = objects.find(|(_, object)| address.wrapping_sub(object.address) < object.bytes);
        let (id, object) = found.expect("the address came from an object");
        self.checker.objects.position(address - object.address, Extent::new(id, object.bytes, Default::default()))
    }

    /// False only if a local access is to no line that has been entered.
    #[inline(always)]
    pub(super) fn may_meet_others(&mut self, entry: &Entry) -> bool {
        let lines = entry.span().and_then(|[low, high]| {
            let (id, object) = self.object_at(low)?;
            let [low, high] =
                [low, high].map(|position| position.wrapping_sub(u64::from(id.0) << Extent::OBJECT_SHIFT));
            let is_near =
                object.space == Space::Local && low < high && high <= object.bytes && high - low < 64 * LINE_BYTES;
            is_near.then(|| {
                ((object.address + low) / LINE_BYTES) as usize..(object.address + high).div_ceil(LINE_BYTES) as usize
            })
        });
        lines.is_none_or(|lines| self.state.lines.local[lines].iter().any(|line| line.touched != 0))
    }

    #[inline(never)]
    pub(super) fn access(&mut self, entry: Entry, treatment: Treatment) {
        let Repeats { more, step } = entry.repeats();
        entry.each_run(|run| {
            for repeat in 0..=u64::from(more) {
                let run = Run { position: run.position.wrapping_add(repeat * u64::from(step)), ..run };
                match run.lanes & (run.lanes - 1) {
                    0 => self.access_one(&entry, run, run.lanes.trailing_zeros(), treatment, 1),
                    _ => self.access_run(&entry, run, treatment),
                }
            }
        });
    }

    /// The object that these two lanes are in, with what makes their positions addresses.
    #[inline(always)]
    fn place(&mut self, run: Run, lanes: [u32; 2], size: u64) -> Option<(Watched, u64)> {
        let (id, object) = self.object_at(run.at(lanes[0]))?;
        let (start, room) = (u64::from(id.0) << Extent::OBJECT_SHIFT, object.bytes.checked_sub(size)?);
        lanes
            .iter()
            .all(|&lane| run.at(lane).wrapping_sub(start) <= room)
            .then_some((object, object.address.wrapping_sub(start)))
    }

    /// An access that is out of bounds is not performed, and races with nothing.
    #[inline(always)]
    fn access_one(&mut self, entry: &Entry, run: Run, lane: u32, treatment: Treatment, weight: u64) {
        let size = entry.code.bytes();
        let Some((object, shift)) = self.place(run, [lane; 2], size).filter(|_| size > 0) else { return };
        let address = run.at(lane).wrapping_add(shift);
        let (first, owners) = (address % LINE_BYTES, Owners::one(run.item.wrapping_add(lane)));
        if first + size > LINE_BYTES {
            return self.access_lines(entry, run.only(lane), (object, shift), treatment);
        }
        let contents = contents_of(entry, lane, address);
        let access = self.begin(entry, object, byte_range(first, first + size), owners);
        self.meet(access, (object, address - first), &contents, treatment, weight);
    }

    #[inline(never)]
    fn access_run(&mut self, entry: &Entry, run: Run, treatment: Treatment) {
        let (ends @ [first, last], size) = (run.ends(), entry.code.bytes());
        let mut lanes = run.lanes;
        match self.place(run, ends, size) {
            Some((object, _)) if !object.may_race && self.state.footprint.is_none() => return,
            Some(placed) if (size.max(1)..=LINE_BYTES).contains(&(run.stride as u64)) => {
                return self.access_lines(entry, run, placed, treatment);
            }
            // Whatever differs from a lane in between differs from one of these two.
            _ if run.stride == 0 && entry.listed_data().is_none() => lanes = 1 << first | 1 << last,
            _ => {}
        }
        let left_out = u64::from((run.lanes ^ lanes).count_ones());
        each_bit(lanes)
            .for_each(|lane| self.access_one(entry, run, lane, treatment, 1 + u64::from(lane == last) * left_out));
    }

    #[inline(never)]
    fn access_lines(&mut self, entry: &Entry, run: Run, (object, shift): (Watched, u64), treatment: Treatment) {
        let (run, [first, last]) = (Run { position: run.position.wrapping_add(shift), ..run }, run.ends());
        let item = run.item.wrapping_add(first);
        each_line(entry, run, |line, bytes, contents| {
            let start = run.at(first).wrapping_sub(line) as i64;
            let owners = if first == last { Owners::one(item) } else { Owners::rising(item, start, run.stride as u64) };
            let access = self.begin(entry, object, bytes, owners);
            self.meet(access, (object, line), contents, treatment, 1);
        });
    }

    #[inline(always)]
    fn begin(&mut self, entry: &Entry, object: Watched, bytes: u64, owners: Owners) -> Access {
        let (code, clock) = (entry.code, &mut self.state.clock);
        if self.synchronises && !code.is_atomic() && object.may_race {
            clock.note_plain_access(object.space);
        }
        let epoch = if code.has(Context::ASYNCHRONOUS) { clock.running_copy } else { clock.now };
        Access { bytes, code, owners, group: clock.group, epoch }
    }

    #[inline(always)]
    fn meet(
        &mut self,
        new: Access,
        (object, address): (Watched, u64),
        contents: &Contents,
        treatment: Treatment,
        weight: u64,
    ) {
        let (lines, space) = (&mut self.state.lines, object.space);
        if space != Space::Local {
            return self.meet_global(new, (object, address), contents, weight);
        }
        let index = (address / LINE_BYTES) as usize;
        let line = &mut lines.local[index];
        if line.touched == 0 && treatment == Treatment::Enter {
            lines.busy.push(index);
        }
        let mut conflicts = Conflicts::default();
        let judge = &mut Judge {
            clock: &mut self.state.clock,
            channels: &self.checker.channels,
            space,
            synchronises: self.synchronises,
            conflicts: &mut conflicts,
        };
        match treatment {
            Treatment::Enter => line.enter(new, contents, judge),
            Treatment::Compare if line.touched & new.bytes != 0 => line.compare(&new, judge),
            Treatment::Compare => {}
        }
        if !conflicts.is_empty() {
            self.report(conflicts, &new, (space, address), weight);
        }
    }

    #[inline(never)]
    fn meet_global(
        &mut self,
        new: Access,
        (Watched { space, may_race, .. }, address): (Watched, u64),
        contents: &Contents,
        weight: u64,
    ) {
        self.state.footprint.iter_mut().for_each(|footprint| footprint.add(address, new.bytes, new.code.writes()));
        if let Some(member) = &self.checker.member {
            self.report(meet_family(&**member, new, (space, address), contents), &new, (space, address), weight);
        }
        let (checker, lines, mut shard) = (self.checker, &mut self.state.lines, None);
        let line = if !may_race {
            return;
        } else if self.synchronises {
            let (page, index) = page_of(address);
            &mut shard.insert(checker.shared_lines.lock(page)).entry(page).or_default().0[index]
        } else {
            lines.global_line(address)
        };
        let mut conflicts = Conflicts::default();
        let judge = &mut Judge {
            clock: &mut self.state.clock,
            channels: &checker.channels,
            space,
            synchronises: self.synchronises,
            conflicts: &mut conflicts,
        };
        line.enter(new, contents, judge);
        drop(shard);
        if !conflicts.is_empty() {
            self.report(conflicts, &new, (space, address), weight);
        }
    }

    /// After a barrier that fences local memory, only the copies that are under way can race with what follows.
    pub(super) fn forget_local_accesses(&mut self) {
        let (Lines { local, busy, .. }, clock) = (&mut self.state.lines, &self.state.clock);
        busy.retain(|&index| {
            match clock.has_unfinished_copies() {
                true => local[index].retain(|access| clock.is_unfinished_copy(access)),
                false => local[index].clear(),
            }
            local[index].touched != 0
        });
    }

    /// Compares the accesses of the group that has ended with those of the others.
    pub(super) fn settle_global_accesses(&mut self) {
        let (checker, mut lines) = (self.checker, std::mem::take(&mut self.state.lines.global));
        // A group that touched much gives some memory back before the ledger grows.
        self.state.lines.indices.clear();
        self.state.lines.indices.shrink_to(KEPT_INDICES);
        for together in lines.chunk_by(|(a, _), (b, _)| page_of(*a).0 == page_of(*b).0) {
            let (number, _) = page_of(together[0].0);
            let mut shard = checker.ledger.lock(number);
            let page = shard.entry(number).or_default();
            for &(address, ref line) in together {
                page.settle(page_of(address).1, line, |conflicts, new| {
                    self.report(conflicts, new, (Space::Global, address), 1)
                });
            }
        }
        lines.clear();
        self.state.lines.global = lines;
    }
}
