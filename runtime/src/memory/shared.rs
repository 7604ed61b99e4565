//! Memory that is known by its address rather than by a handle: a context's shared allocations, and those of its
//! buffers whose addresses the application may have. Any other address is taken to be the application's own memory.

use super::{Allocation, Memory, Owner, Region, Residence};
use crate::process::lock;
use crate::{Context, Device, Error, Event};
use cranecl_compiler::check::BufferAccess;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, Weak};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SharedKind {
    /// Shared virtual memory that the host maps to use it.
    Coarse,
    /// Shared virtual memory that the host may use at any time.
    Fine,
    /// Unified memory that lives with the host.
    Host,
    /// Unified memory that the host may not use.
    Device,
    /// Unified memory that moves to whichever uses it.
    Migrating,
}

impl SharedKind {
    pub fn is_unified(self) -> bool {
        !matches!(self, Self::Coarse | Self::Fine)
    }

    /// Whether the host may use it with no command to say so.
    fn is_open_to_host(self) -> bool {
        !matches!(self, Self::Coarse | Self::Device)
    }
}

#[derive(Clone)]
pub struct SharedAllocation {
    pub memory: Arc<Memory>,
    pub kind: SharedKind,
    /// The device that it was made for, if any.
    pub device: Option<Arc<Device>>,
    /// What else the application asked for. It is only given back.
    pub hints: u64,
}

impl SharedAllocation {
    /// `alignment` is a power of two. The bytes are zero.
    pub fn new(kind: SharedKind, bytes: usize, alignment: usize, access: BufferAccess) -> Result<Self, Error> {
        Self::new_in(&Context::new(None), kind, bytes, alignment, access)
    }

    /// It counts towards the memory of the context's devices, and is poisoned if any has memory of its own. It never
    /// has copies, as its address must be the same everywhere.
    pub fn new_in(
        context: &Context,
        kind: SharedKind,
        bytes: usize,
        alignment: usize,
        access: BufferAccess,
    ) -> Result<Self, Error> {
        let residence = Residence { copies: None, charge: context.charge(bytes)? };
        let mut allocation = Allocation::new(bytes.saturating_add(alignment.saturating_sub(Memory::ALIGNMENT)))?;
        if !context.places().is_empty() {
            allocation.poison();
        }
        let address = allocation.address().next_multiple_of(alignment);
        let memory = Memory::over(None, address..address + bytes, Owner::Driver(allocation), residence, None, access)?;
        if kind.is_open_to_host() {
            // The host's own writes can't be seen.
            memory.whole().note_written(None);
        }
        Ok(Self { memory, kind, device: None, hints: 0 })
    }
}

#[derive(Default)]
pub struct SharedMemory {
    /// The size of the largest object that there has been. While it is zero, nothing here costs a lock.
    largest: AtomicUsize,
    objects: Mutex<Objects>,
    commands: Mutex<Commands>,
}

/// By address. No two overlap. None may be dropped under the lock, as a buffer takes it to remove itself.
#[derive(Default)]
struct Objects {
    allocations: BTreeMap<usize, SharedAllocation>,
    /// With their sizes.
    buffers: BTreeMap<usize, (usize, Weak<Memory>)>,
}

/// All of the context's commands that may be unfinished.
#[derive(Default)]
struct Commands {
    events: Vec<Weak<Event>>,
    prune_at: usize,
}

impl SharedMemory {
    /// No object that is known by its address is larger.
    pub(crate) fn largest_bytes(&self) -> usize {
        self.largest.load(Ordering::Relaxed)
    }

    fn is_unused(&self) -> bool {
        self.largest_bytes() == 0
    }

    /// It lives until it is removed or the context is gone. Gives its address.
    pub fn add(&self, allocation: SharedAllocation) -> usize {
        let address = allocation.memory.address();
        self.largest.fetch_max(allocation.memory.bytes(), Ordering::Relaxed);
        lock(&self.objects).allocations.insert(address, allocation);
        address
    }

    /// Takes the allocation that starts at `address`, if there is one of a `wanted` kind. Commands that were given it
    /// keep its bytes.
    pub fn remove(&self, address: usize, wanted: impl Fn(SharedKind) -> bool) -> Option<SharedAllocation> {
        let allocations = &mut lock(&self.objects).allocations;
        wanted(allocations.get(&address)?.kind).then(|| allocations.remove(&address))?
    }

    /// The allocation that has this byte.
    pub fn allocation_at(&self, address: usize) -> Option<SharedAllocation> {
        if self.is_unused() {
            return None;
        }
        let objects = lock(&self.objects);
        let (_, allocation) = objects.allocations.range(..=address).next_back()?;
        allocation.memory.addresses().contains(&address).then(|| allocation.clone())
    }

    /// The object that a kernel's pointer leads into or just past, and its kind if it is no buffer.
    pub(crate) fn object_at(&self, address: usize) -> Option<(Arc<Memory>, Option<SharedKind>)> {
        if self.is_unused() {
            return None;
        }
        let objects = lock(&self.objects);
        if let Some((_, allocation)) = objects.allocations.range(..=address).next_back()
            && address <= allocation.memory.addresses().end
        {
            return Some((allocation.memory.clone(), Some(allocation.kind)));
        }
        let (start, (bytes, buffer)) = objects.buffers.range(..=address).next_back()?;
        (address - start <= *bytes).then(|| Some((buffer.upgrade()?, None)))?
    }

    pub(crate) fn objects(&self) -> Vec<Arc<Memory>> {
        let objects = lock(&self.objects);
        let allocations = objects.allocations.values().map(|allocation| allocation.memory.clone());
        allocations.chain(objects.buffers.values().filter_map(|(_, buffer)| buffer.upgrade())).collect()
    }

    /// Makes a region of the application's a part of the allocation that it starts in, if any. `None` if it runs past
    /// that one's end.
    pub fn adopt(&self, region: Region) -> Option<Region> {
        match self.allocation_at(region.address()) {
            Some(allocation) => region.within(allocation.memory),
            None => Some(region),
        }
    }

    pub(crate) fn note_command(&self, event: &Arc<Event>) {
        if self.is_unused() {
            return;
        }
        let mut commands = lock(&self.commands);
        if commands.events.len() >= commands.prune_at {
            // Whoever keeps a finished event keeps more than this does.
            commands.events.retain(|event| event.strong_count() > 0);
            commands.prune_at = 2 * commands.events.len() + 16;
        }
        commands.events.push(Arc::downgrade(event));
    }

    /// Blocks until the commands so far that may use the allocation have finished.
    pub fn wait_for_users(&self, allocation: &SharedAllocation) {
        let events = lock(&self.commands).events.clone();
        for event in events.iter().filter_map(Weak::upgrade).filter(|event| event.may_use(allocation)) {
            // A command that failed is finished too.
            _ = event.wait();
        }
    }
}

impl Context {
    /// Lets kernels reach a buffer by its address, for as long as it lives.
    pub fn expose(self: &Arc<Self>, buffer: &Arc<Memory>) {
        // Any other buffer lies in a shared allocation or in the application's memory, and is reached as those are.
        if !matches!(buffer.owner, Owner::Driver(_)) {
            return;
        }
        let (context, address) = (self.clone(), buffer.address);
        self.shared().largest.fetch_max(buffer.bytes, Ordering::Relaxed);
        lock(&self.shared().objects).buffers.insert(address, (buffer.bytes, Arc::downgrade(buffer)));
        buffer.on_drop(move || _ = lock(&context.shared().objects).buffers.remove(&address));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Contents;

    #[test]
    fn a_pointer_finds_its_object_up_to_just_past_the_end_and_only_while_that_lives() {
        let (context, access) = (Context::new(None), BufferAccess::ReadWrite);
        let shared = context.shared();
        let allocation = shared.add(SharedAllocation::new(SharedKind::Fine, 100, 4096, access).unwrap());
        assert_eq!(allocation % 4096, 0);
        let buffer = Memory::buffer(context.clone(), 100, Contents::Fresh, access).unwrap();
        context.expose(&buffer);
        let starts = [allocation, buffer.address()];
        let found = |address| shared.object_at(address).map(|(memory, _)| memory.address());
        for start in starts {
            assert_eq!([start - 1, start, start + 100, start + 101].map(found), [None, Some(start), Some(start), None]);
        }
        assert!(shared.remove(allocation, SharedKind::is_unified).is_none());
        drop((buffer, shared.remove(allocation, |_| true)));
        assert_eq!(starts.map(found), [None; 2]);
        assert!(lock(&shared.objects).buffers.is_empty());
    }
}
