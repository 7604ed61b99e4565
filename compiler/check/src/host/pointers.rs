//! Finds the object of a pointer that has been in memory, or in an integer.
//!
//! Its bits are just its address. That may belong to any object that it is in or just past, and to any object from
//! which a pointer that had strayed there was stored. If that leaves one, it is checked like any pointer. Otherwise it
//! is *loose*, and an access through it is allowed wherever some object allows it.

use super::Failure;
use super::objects::Resident;
use super::worker::Worker;
use crate::protocol::{Extent, ObjectId, Traits};
use cranecl_ir::AddressSpace;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::collections::BTreeMap;
use std::hash::BuildHasher;

/// No page is smaller.
const PAGE_BYTES: u64 = 4096;

/// Enough for a few pointers in each lane of the widest vector.
const KEPT_ANSWERS: usize = 512;

/// All that decides which object a pointer is recalled to.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Question {
    /// Of what is remembered.
    version: u64,
    item: u64,
    address: u64,
    may_be_the_hosts: bool,
}

/// What the running group has stored.
#[derive(Default)]
pub(super) struct Remembered {
    /// The objects that the launch does not know already, by address, each with its work-item if it is private.
    objects: BTreeMap<u64, (Resident, Option<u64>)>,
    /// For each address outside its object, the starts of those that it was made from.
    strays: FxHashMap<u64, Vec<u64>>,
    /// It rises with each change to those.
    version: u64,
    /// By the question's hash. Each part of a pointer is asked for on its own, and often in a loop.
    answers: Vec<(Question, Resident)>,
}

impl Remembered {
    pub fn clear(&mut self) {
        self.objects.clear();
        self.strays.clear();
        self.version += 1;
    }

    /// Those that an address is in or just past.
    fn around(&self, item: u64, address: u64) -> impl Iterator<Item = Resident> {
        let before = self.objects.range(..=address).rev().map(|(_, &entry)| entry);
        let near = before.take_while(move |(object, _)| object.holds(address, 0));
        near.filter(move |(_, owner)| owner.is_none_or(|owner| owner == item)).map(|(object, _)| object)
    }

    /// Private memory is used again and again, so whatever the object overlaps has ended.
    fn add(&mut self, object: Resident, owner: Option<u64>) {
        while let Some((&start, &(other, _))) = self.objects.range(..object.address + object.extent.bytes()).next_back()
            && start + other.extent.bytes() > object.address
        {
            self.objects.remove(&start);
        }
        self.objects.insert(object.address, (object, owner));
    }
}

/// One thread's copy of what the launch has found, so that it seldom takes the lock.
#[derive(Default)]
pub(super) struct Met {
    allocations: FxHashMap<usize, Resident>,
    pages: FxHashMap<u64, Option<Resident>>,
}

impl Worker<'_> {
    pub(super) fn remember(&mut self, item: u64, address: u64, offset: u64, extent: Extent, shadow: u64) {
        if extent.bytes() == 0 || self.checker.images.contains_key(&address) {
            return;
        }
        let (objects, remembered) = (&self.checker.objects, &mut self.state.remembered);
        remembered.version += 1;
        let extent = Extent::new(extent.object(), extent.bytes(), extent.traits() - Traits::LOOSE);
        let object = Resident { address: address.wrapping_sub(offset), extent, shadow: shadow.wrapping_sub(offset) };
        match objects.space(extent.object()) {
            AddressSpace::Private => remembered.add(object, Some(item)),
            AddressSpace::Local => remembered.add(object, None),
            AddressSpace::Constant if !objects.named.contains(&object) => remembered.add(object, None),
            _ => {}
        }
        if !object.holds(address, 0) {
            let starts = remembered.strays.entry(address).or_default();
            starts.extend((!starts.contains(&object.address)).then_some(object.address));
        }
    }

    /// Visits the objects that an address is in or just past.
    fn each_around(&mut self, item: u64, address: u64, mut visit: impl FnMut(Resident)) -> Result<(), Failure> {
        let objects = &self.checker.objects;
        self.state.remembered.around(item, address).for_each(&mut visit);
        objects.named.iter().copied().filter(|object| object.holds(address, 0)).for_each(&mut visit);
        for index in objects.allocations_around(address) {
            visit(match self.state.met.allocations.get(&index) {
                Some(&known) => known,
                None => *self.state.met.allocations.entry(index).or_insert(objects.settle_allocation(index)?),
            });
        }
        Ok(())
    }

    pub(super) fn recall(&mut self, item: u64, address: u64, may_be_the_hosts: bool) -> Result<Resident, Failure> {
        let Remembered { version, ref mut answers, .. } = self.state.remembered;
        let question = Question { version, item, address, may_be_the_hosts };
        let slot = FxBuildHasher.hash_one(question) as usize % KEPT_ANSWERS;
        answers.resize_with(KEPT_ANSWERS, Default::default);
        if answers[slot].0 != question {
            self.state.remembered.answers[slot] = (question, self.find_object(question)?);
        }
        Ok(self.state.remembered.answers[slot].1)
    }

    fn find_object(&mut self, Question { item, address, may_be_the_hosts, .. }: Question) -> Result<Resident, Failure> {
        if let Some(&image) = self.checker.images.get(&address) {
            return Ok(image);
        }
        let (mut likeliest, mut is_sure) = (None::<Resident>, true);
        let mut weigh = |object: Resident| match likeliest {
            Some(best) if best.subsumes(object) => {}
            Some(best) if !object.subsumes(best) => {
                is_sure = false;
                likeliest = Some(if best.holds(address, 1) { best } else { object });
            }
            _ => likeliest = Some(object),
        };
        self.each_around(item, address, &mut weigh)?;
        for start in self.state.remembered.strays.get(&address).cloned().unwrap_or_default() {
            self.each_around(item, start, |object| _ = (object.address == start).then(|| weigh(object)))?;
        }
        Ok(match likeliest {
            Some(object) if is_sure => object,
            Some(object) => Resident { extent: object.extent.with(Traits::LOOSE | Traits::MAY_RACE), ..object },
            None if address == 0 => Resident::default(),
            None if may_be_the_hosts => Resident::unknown(address, ObjectId::HOST_MEMORY),
            None => Resident::unknown(address, ObjectId::NONE),
        })
    }

    /// The object that an access through a loose pointer is in: if there is a choice, one that allows it.
    pub(super) fn locate(
        &mut self,
        item: u64,
        (address, bytes): (u64, u64),
        loose: Extent,
        forbidden_by: Traits,
    ) -> Result<Option<Resident>, Failure> {
        let (mut found, mut is_in_object) = (None::<Resident>, false);
        self.each_around(item, address, |object| {
            is_in_object |= object.holds(address, 1);
            if object.holds(address, bytes) && found.is_none_or(|first| first.extent.traits().intersects(forbidden_by))
            {
                found = Some(object);
            }
        })?;
        if is_in_object || loose.object() != ObjectId::HOST_MEMORY {
            return Ok(found);
        }
        let last = self.page(address.saturating_add(bytes.max(1) - 1))?;
        let first = self.page(address)?;
        Ok(first.zip(last).map(|(first, last)| Resident { extent: first.extent.with(last.extent.traits()), ..first }))
    }

    fn page(&mut self, address: u64) -> Result<Option<Resident>, Failure> {
        let (pages, number) = (&mut self.state.met.pages, address / PAGE_BYTES);
        Ok(match pages.get(&number) {
            Some(&known) => known,
            None => *pages.entry(number).or_insert(self.checker.objects.host_memory(address)?),
        })
    }
}
