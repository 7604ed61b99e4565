//! The global memory that a launch can reach: its arguments, the program's variables, the context's shared
//! allocations, and whatever else the application has mapped.

use super::clock::Space;
use super::{Buffer, BufferAccess, Failure, lock};
use crate::protocol::{Extent, ObjectId, Traits};
use crate::{Catalogue, Kind};
use cranecl_ir::AddressSpace;
use memmap2::{MmapMut, MmapRaw};
use region::Protection;
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::sync::{Arc, Mutex};

/// For the race detector, the host's memory is cut into objects of this size.
const PIECE_BYTES: u64 = 1 << 20;

/// An object at its address.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Resident {
    pub address: u64,
    pub extent: Extent,
    pub shadow: u64,
}

impl Resident {
    /// Stands for the object of a pointer that leads to none that is known.
    pub fn unknown(address: u64, object: ObjectId) -> Self {
        Self { address, extent: Extent::new(object, 0, Traits::LOOSE | Traits::MAY_RACE), shadow: 0 }
    }

    pub fn offset_of(self, address: u64) -> u64 {
        address.wrapping_sub(self.address)
    }

    pub fn shadow_of(self, address: u64) -> u64 {
        self.shadow.wrapping_add(self.offset_of(address))
    }

    pub fn holds(self, address: u64, bytes: u64) -> bool {
        self.extent.holds(self.offset_of(address), bytes)
    }

    /// Whether it allows every access that the other does.
    pub fn subsumes(self, other: Self) -> bool {
        let forbidden = self.extent.traits() & (Traits::NO_READS | Traits::NO_WRITES);
        self.holds(other.address, other.extent.bytes()) && other.extent.traits().contains(forbidden)
    }
}

/// An object whose accesses the host may hear of.
#[derive(Clone, Copy)]
pub(super) struct Watched {
    pub address: u64,
    pub bytes: u64,
    pub space: Space,
    /// If not, they only count for the footprint.
    pub may_race: bool,
}

/// The shadow of all memory that has none of its own. Stores to global memory leave only ones in a shadow.
#[derive(Default)]
pub(crate) struct Ones(Mutex<Option<Arc<MmapRaw>>>);

impl Ones {
    fn at_least(&self, bytes: u64) -> Result<Arc<MmapRaw>, Failure> {
        let mut largest = lock(&self.0);
        if let Some(ones) = largest.as_ref().filter(|ones| ones.len() as u64 >= bytes) {
            return Ok(ones.clone());
        }
        let mut ones = MmapMut::map_anon(bytes.next_multiple_of(4096) as usize).map_err(|_| Failure::OutOfMemory)?;
        ones.fill(u8::MAX);
        Ok(largest.insert(Arc::new(ones.into())).clone())
    }
}

/// What a launch has come upon so far.
#[derive(Default)]
struct Found {
    /// By their numbers, which follow the catalogue's.
    objects: Vec<Stranger>,
    allocations: FxHashMap<usize, Resident>,
    pieces: FxHashMap<u64, Resident>,
    mappings: Vec<(Range<usize>, Protection)>,
    ones: Option<Arc<MmapRaw>>,
    /// Code that is running may still use these.
    smaller_ones: Vec<Arc<MmapRaw>>,
}

/// An object that the program does not name.
#[derive(Clone, Copy)]
enum Stranger {
    Allocation { address: u64, bytes: u64 },
    Piece { address: u64 },
}

pub(super) struct Objects {
    catalogue: Arc<Catalogue>,
    /// The arguments and the program's variables.
    pub named: Vec<Resident>,
    /// Those, and local memory and images.
    watched: FxHashMap<ObjectId, Watched>,
    /// In the order of their addresses. None is inside another.
    allocations: Vec<Buffer>,
    found: Mutex<Found>,
}

impl Objects {
    pub fn new(catalogue: Arc<Catalogue>, mut allocations: Vec<Buffer>) -> Self {
        let end = |buffer: &Buffer| buffer.address as u64 + buffer.bytes;
        allocations.sort_by_key(|buffer| (buffer.address, std::cmp::Reverse(buffer.bytes)));
        allocations.dedup_by(|part, whole| end(part) <= end(whole));
        Self { catalogue, named: Vec::new(), watched: FxHashMap::default(), allocations, found: Mutex::default() }
    }

    /// The numbers of the allocations that an address is in or just past, the likelier first.
    pub fn allocations_around(&self, address: u64) -> impl Iterator<Item = usize> {
        let after = self.allocations.partition_point(|allocation| allocation.address as u64 <= address);
        let reaches = move |buffer: &Buffer| address - buffer.address as u64 <= buffer.bytes;
        (0..after).rev().take_while(move |&index| reaches(&self.allocations[index]))
    }

    pub fn allocation(&self, index: usize) -> Buffer {
        self.allocations[index]
    }

    pub fn settle(&self, buffer: Buffer, object: ObjectId, traits: Traits) -> Result<Resident, Failure> {
        let Buffer { address, bytes, access, shadow } = buffer;
        let forbidden = match access {
            BufferAccess::ReadOnly if self.catalogue.kinds.contains(Kind::Memory) => Traits::NO_WRITES,
            BufferAccess::WriteOnly if self.catalogue.kinds.contains(Kind::Memory) => Traits::NO_READS,
            _ => Traits::empty(),
        };
        let shadow = shadow.map_or_else(|| self.all_written(bytes), |shadow| Ok(shadow as u64))?;
        Ok(Resident { address: address as u64, extent: Extent::new(object, bytes, traits | forbidden), shadow })
    }

    /// The address of a shadow of this size in which all is written, if shadows are kept.
    pub fn all_written(&self, bytes: u64) -> Result<u64, Failure> {
        if !self.catalogue.kinds.contains(Kind::Uninit) || bytes == 0 {
            return Ok(0);
        }
        let found = &mut *lock(&self.found);
        if found.ones.as_ref().is_none_or(|ones| (ones.len() as u64) < bytes) {
            found.smaller_ones.extend(found.ones.replace(self.catalogue.ones.at_least(bytes)?));
        }
        Ok(found.ones.as_ref().map_or(0, |ones| ones.as_mut_ptr() as u64))
    }

    fn number(&self, objects: &mut Vec<Stranger>, object: Stranger) -> Result<ObjectId, Failure> {
        let number = self.catalogue.objects.len() + objects.len();
        if number >> ObjectId::BITS != 0 {
            return Err(Failure::TooManyObjects);
        }
        objects.push(object);
        Ok(ObjectId(number as u32))
    }

    pub fn settle_allocation(&self, index: usize) -> Result<Resident, Failure> {
        let unnumbered = self.settle(self.allocations[index], ObjectId::NONE, Traits::MAY_RACE)?;
        let Found { objects, allocations, .. } = &mut *lock(&self.found);
        if let Some(&known) = allocations.get(&index) {
            return Ok(known);
        }
        let object = self
            .number(objects, Stranger::Allocation { address: unnumbered.address, bytes: unnumbered.extent.bytes() })?;
        let extent = Extent::new(object, unnumbered.extent.bytes(), unnumbered.extent.traits());
        Ok(*allocations.entry(index).or_insert(Resident { extent, ..unnumbered }))
    }

    /// The piece of the host's memory that an address is in, with the traits of its page. Absent if it can't be read.
    pub fn host_memory(&self, address: u64) -> Result<Option<Resident>, Failure> {
        let Found { objects, pieces, mappings, .. } = &mut *lock(&self.found);
        let protection = match mappings.iter().find(|(range, _)| range.contains(&(address as usize))) {
            Some(&(_, protection)) => protection,
            None => match region::query(address as *const u8) {
                Ok(mapping) => mappings.push_mut((mapping.as_range(), mapping.protection())).1,
                Err(region::Error::UnmappedRegion | region::Error::InvalidParameter(_)) => Protection::NONE,
                Err(_) => return Err(Failure::NoMemoryMap),
            },
        };
        if !protection.contains(Protection::READ) {
            return Ok(None);
        }
        let address = address - address % PIECE_BYTES;
        if let std::collections::hash_map::Entry::Vacant(entry) = pieces.entry(address) {
            let extent = Extent::new(self.number(objects, Stranger::Piece { address })?, PIECE_BYTES, Traits::MAY_RACE);
            entry.insert(Resident { address, extent, shadow: 0 });
        }
        let forbidden = if protection.contains(Protection::WRITE) { Traits::empty() } else { Traits::NO_WRITES };
        Ok(pieces.get(&address).map(|&piece| Resident { extent: piece.extent.with(forbidden), ..piece }))
    }

    pub fn watch(&mut self, Resident { address, extent, .. }: Resident, space: Space) {
        let may_race = self.catalogue.kinds.follow_races() && extent.traits().contains(Traits::MAY_RACE);
        self.watched.insert(extent.object(), Watched { address, bytes: extent.bytes(), space, may_race });
    }

    pub fn watched(&self, object: ObjectId) -> Option<Watched> {
        let (address, bytes, space) = match self.catalogue.objects.get(object.0 as usize) {
            _ if let Some(&known) = self.watched.get(&object) => return Some(known),
            Some(variable) => (0, variable.local_bytes?, Space::Local),
            None => match self.stranger(object)? {
                Stranger::Allocation { address, bytes } => (address, bytes, Space::Global),
                Stranger::Piece { address } => (address, PIECE_BYTES, Space::Global),
            },
        };
        Some(Watched { address, bytes, space, may_race: self.catalogue.kinds.follow_races() })
    }

    pub fn space(&self, ObjectId(number): ObjectId) -> AddressSpace {
        self.catalogue.objects.get(number as usize).map_or(AddressSpace::Global, |object| object.space)
    }

    fn stranger(&self, ObjectId(number): ObjectId) -> Option<Stranger> {
        lock(&self.found).objects.get((number as usize).checked_sub(self.catalogue.objects.len())?).copied()
    }

    /// How reports name an object.
    pub fn title(&self, object: ObjectId) -> String {
        match self.stranger(object) {
            Some(Stranger::Allocation { address, .. }) => format!("the allocation at {address:#x}"),
            Some(Stranger::Piece { .. }) => self.title(ObjectId::HOST_MEMORY),
            None => self.catalogue.objects[object.0 as usize].title.clone(),
        }
    }

    /// How reports say where an access is.
    pub fn position(&self, offset: u64, extent: Extent) -> String {
        let title = self.title(extent.object());
        match self.stranger(extent.object()) {
            Some(Stranger::Piece { address }) => format!("at address {:#x} in {title}", address + offset),
            _ => format!("at offset {} of {title}, which has {}", offset as i64, super::faults::bytes(extent.bytes())),
        }
    }
}
