//! The host's side of a checked launch.

mod barriers;
mod clock;
mod family;
mod faults;
mod footprint;
mod journal;
mod ledger;
mod line;
mod objects;
mod pointers;
mod races;
mod releases;
mod replay;
mod spans;
#[cfg(test)]
mod tests;
mod verdict;
#[expect(unsafe_code, reason = "generated code calls it, with addresses")]
mod worker;

pub use family::{Awaited, FamilyLedger, HeadStart, LaunchId, Member};
pub use footprint::Footprint;
pub(crate) use objects::Ones;
pub use worker::{Worker, head_start, host_function};

use crate::protocol::{Extent, ObjectId, PlaceId, Traits};
use crate::usage::Conduct;
use crate::{Catalogue, CheckedKernel, Finding, Kind, Place, Usage};
use clock::Space;
use cranecl_ir::{FunctionId, GlobalId, NdRange, SecondaryMap};
use ledger::{LedgerPage, Pages, SharedLines};
use objects::{Objects, Resident};
use releases::{Channels, MAX_NODES};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use worker::WorkerState;

/// What a buffer's flags let kernels do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum BufferAccess {
    #[default]
    ReadWrite,
    ReadOnly,
    WriteOnly,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Buffer {
    pub address: usize,
    pub bytes: u64,
    pub access: BufferAccess,
    /// The address of as many bytes again, with a one for each bit that has been written. Without it, all have.
    pub shadow: Option<usize>,
}

/// What a kernel's argument is.
#[derive(Clone, Copy, Debug)]
pub enum Binding {
    Buffer(Buffer),
    /// It may lead into one of the shared allocations. If not, it has this many bytes, or `u64::MAX` for any number.
    Pointer {
        address: usize,
        bytes: u64,
    },
    Local {
        bytes: u64,
    },
    Other,
    /// An image's pixels.
    Image(Buffer),
}

/// An argument that a twin takes after the original's.
#[derive(Clone, Copy, Debug)]
pub enum Extra {
    Word([u8; 8]),
    Buffer { address: usize, bytes: u64 },
    Local { bytes: u64 },
}

#[derive(Clone, Copy, Debug)]
pub struct OutOfMemory;

/// Why a check could not be done.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Failure {
    OutOfMemory,
    NoMemoryMap,
    TooManyEpochs,
    TooManyObjects,
}

impl Display for Failure {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::OutOfMemory => f.write_str("there is no memory for what the checks keep"),
            Self::NoMemoryMap => f.write_str("the system does not say which addresses are mapped"),
            Self::TooManyEpochs => f.write_str("a work-group has more than 2^32 barriers, copies and releases"),
            Self::TooManyObjects => write!(f, "the launch reaches more than 2^{} objects", ObjectId::BITS),
        }
    }
}

/// What a launch runs in, beside its arguments.
pub struct Setting<'a> {
    pub range: NdRange,
    pub sub_group_size: u8,
    /// The addresses of the program's variables.
    pub globals: &'a SecondaryMap<GlobalId, u64>,
    /// The memory that a kernel may reach by its address alone.
    pub allocations: Vec<Buffer>,
}

type FindingKey = (PlaceId, Kind, bool);

pub struct Checker {
    catalogue: Arc<Catalogue>,
    kernel: FunctionId,
    range: NdRange,
    sub_group_size: u64,
    extras: Vec<Extra>,
    objects: Objects,
    /// By parameter, and then by the address of its descriptor.
    pixels: Vec<(usize, Resident)>,
    images: FxHashMap<u64, Resident>,
    /// Which of the extras are the extents of buffers.
    extents: Vec<usize>,
    footprint: Option<Arc<OnceLock<Footprint>>>,
    /// Absent unless races are followed, and the launch has a family.
    member: Option<Arc<dyn Member>>,
    channels: Channels,
    ledger: Pages<LedgerPage>,
    shared_lines: Pages<SharedLines>,
    idle_workers: Mutex<Vec<WorkerState>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn grown<T: Clone + Default>(items: &mut Vec<T>, length: usize) -> &mut [T] {
    if items.len() < length {
        items.resize(length, T::default());
    }
    items
}

impl Checker {
    /// `kernel` is the original.
    pub fn new(
        catalogue: Arc<Catalogue>,
        kernel: FunctionId,
        bindings: &[Binding],
        Setting { range, sub_group_size, globals, allocations }: Setting,
    ) -> Result<Self, OutOfMemory> {
        let mut checker = Self {
            objects: Objects::new(catalogue.clone(), allocations),
            catalogue,
            kernel,
            range,
            sub_group_size: sub_group_size.into(),
            extras: Vec::new(),
            pixels: Vec::new(),
            images: FxHashMap::default(),
            extents: Vec::new(),
            footprint: None,
            member: None,
            channels: Channels::default(),
            ledger: Pages::default(),
            shared_lines: Pages::default(),
            idle_workers: Mutex::default(),
        };
        if checker.catalogue.kinds.follow_pointers() {
            checker.bind(bindings).map_err(|_| OutOfMemory)?;
            for &(id, extent, shadow) in &checker.catalogue.variables {
                let variable =
                    Resident { address: globals[id], extent, shadow: shadow.map_or(0, |shadow| globals[shadow]) };
                checker.objects.named.push(variable);
                let may_write = checker.kernel().written.as_ref().is_none_or(|written| written.contains(&id));
                let extent = if may_write { extent } else { Extent(extent.0 & !Traits::MAY_RACE.bits()) };
                checker.objects.watch(Resident { extent, ..variable }, Space::Global);
            }
        }
        Ok(checker)
    }

    fn bind(&mut self, bindings: &[Binding]) -> Result<(), Failure> {
        let (kernel, kinds) = (&self.catalogue.kernels[&self.kernel], self.catalogue.kinds);
        let buffers = Vec::from_iter(bindings.iter().map(|binding| match *binding {
            Binding::Buffer(buffer) | Binding::Image(buffer) => Some(buffer),
            Binding::Pointer { address, bytes } => match self.objects.allocations_around(address as u64).next() {
                Some(index) => Some(self.objects.allocation(index)),
                None => (bytes != u64::MAX).then_some(Buffer { address, bytes, ..Buffer::default() }),
            },
            Binding::Local { .. } | Binding::Other => None,
        }));
        let may_race = if kinds.follow_races() { may_race(kernel, &buffers) } else { vec![false; buffers.len()] };
        for (param, (binding, buffer)) in bindings.iter().zip(buffers).enumerate() {
            let (object, traits) =
                (kernel.objects[param], if may_race[param] { Traits::MAY_RACE } else { Traits::empty() });
            let (extent, offset, shadow) = match *binding {
                Binding::Buffer(Buffer { address, .. }) | Binding::Pointer { address, .. } => {
                    let address = address as u64;
                    let whole = match buffer {
                        Some(buffer) => self.objects.settle(buffer, object, traits)?,
                        None if address == 0 => self.objects.settle(Buffer::default(), object, traits)?,
                        None => Resident::unknown(address, ObjectId::HOST_MEMORY),
                    };
                    self.objects.named.extend((whole.extent.bytes() > 0).then_some(whole));
                    self.objects.watch(whole, Space::Global);
                    self.extents.push(self.extras.len());
                    let shadow =
                        Extra::Buffer { address: whole.shadow_of(address) as usize, bytes: whole.extent.bytes() };
                    (whole.extent, Some(whole.offset_of(address)), shadow)
                }
                Binding::Local { bytes } => {
                    let extent = Extent::new(object, bytes, Traits::MAY_RACE);
                    self.objects.watch(Resident { extent, ..Resident::default() }, Space::Local);
                    (extent, None, Extra::Local { bytes })
                }
                Binding::Image(buffer) => {
                    let Usage { reads, writes } = kernel.usage[param];
                    let access = if reads { BufferAccess::ReadWrite } else { BufferAccess::WriteOnly };
                    if writes && kernel.conduct.contains(Conduct::UNSEEN_PIXELS) {
                        worker::mark_written(buffer);
                    }
                    let pixels = self.objects.settle(Buffer { access, ..buffer }, object, traits)?;
                    self.objects.watch(pixels, Space::Image);
                    self.pixels.push((param, pixels));
                    (pixels.extent, None, Extra::Buffer { address: pixels.shadow as usize, bytes: buffer.bytes })
                }
                Binding::Other => continue,
            };
            self.extras.extend([extent.0].into_iter().chain(offset).map(|word| Extra::Word(word.to_le_bytes())));
            self.extras.extend(kinds.contains(Kind::Uninit).then_some(shadow));
        }
        Ok(())
    }

    /// How many the original kernel has.
    pub fn params(&self) -> usize {
        self.kernel().info.params.len()
    }

    pub fn extras(&self) -> &[Extra] {
        &self.extras
    }

    /// Says where the kernel will find each image's descriptor, by parameter.
    pub fn locate_images(&mut self, address_of: impl Fn(usize) -> usize) {
        let descriptor =
            |&(param, pixels): &(usize, Resident)| Resident { address: address_of(param) as u64, ..pixels };
        self.images = self.pixels.iter().map(descriptor).map(|image| (image.address, image)).collect();
    }

    /// Has the launch note which bytes of global buffers it accesses, for [`Self::take_findings`] to put here unless
    /// checking fails. It comes before [`Self::extras`].
    pub fn keep_footprint(&mut self, result: Arc<OnceLock<Footprint>>) {
        self.footprint = self.catalogue.kinds.contains(Kind::Api).then_some(result);
        for &index in &self.extents {
            if let Extra::Word(extent) = &mut self.extras[index] {
                *extent = Extent(u64::from_le_bytes(*extent)).with(Traits::MAY_RACE).0.to_le_bytes();
            }
        }
    }

    /// Has the launch's accesses compared with those of the rest of its family.
    pub fn join_family(&mut self, member: Arc<dyn Member>) {
        self.member = self.catalogue.kinds.follow_races().then_some(member);
    }

    /// One for each place and kind, in the order of the source. No worker may be left.
    pub fn take_findings(&self) -> Vec<Finding> {
        let mut merged = BTreeMap::<_, Finding>::new();
        let mut findings: Vec<_> = lock(&self.idle_workers)
            .iter_mut()
            .flat_map(|worker| worker.findings.drain())
            .map(|(_, finding)| finding)
            .collect();
        findings.sort_by_key(|finding| finding.work_item.map(|[x, y, z]| [z, y, x]));
        for finding in findings {
            // A race may have been seen from both its ends.
            let mut places = [finding.place.clone(), finding.note.clone().map(|(place, _)| place)];
            places.sort_by_key(|place| (place.is_none(), place.clone()));
            let (key, count) = ((places, finding.kind, finding.is_warning), finding.count);
            merged.entry(key).and_modify(|first| first.count += count).or_insert(finding);
        }
        let mut workers = lock(&self.idle_workers);
        let failure = workers.iter_mut().filter_map(|worker| worker.failure.take()).min();
        let failure = self.catalogue.failure.clone().or(failure).map(Finding::of_failure);
        if let (Some(result), None) = (&self.footprint, &failure) {
            _ = result.set(Footprint::of_all(workers.iter_mut().filter_map(|worker| worker.footprint.take())));
        }
        let is_loose = self.catalogue.kinds.contains(Kind::Races) && self.channels.is_full();
        let looseness = is_loose.then(|| {
            let message =
                format!("after {MAX_NODES} releases and acquires, all that atomics might order is taken as ordered");
            Finding { kind: Kind::Races, is_warning: true, ..Finding::of_api(message) }
        });
        let CheckedKernel { place, name, .. } = self.kernel();
        let of_kernel = |finding| Finding { place: Some(place.clone()), kernel: Some(name.clone()), ..finding };
        merged.into_values().chain(looseness.into_iter().chain(failure).map(of_kernel)).collect()
    }

    fn kernel(&self) -> &CheckedKernel {
        &self.catalogue.kernels[&self.kernel]
    }

    fn place(&self, id: PlaceId) -> Place {
        if id == PlaceId::UNKNOWN { &self.kernel().place } else { &self.catalogue.places[id.0 as usize] }.clone()
    }
}

/// For each argument, whether the launch or its family may write it or one that it overlaps.
fn may_race(kernel: &CheckedKernel, buffers: &[Option<Buffer>]) -> Vec<bool> {
    let span = |buffer: &Buffer| buffer.address as u64..buffer.address as u64 + buffer.bytes;
    let written = buffers.iter().zip(&kernel.may_write).filter_map(|(buffer, &may_write)| buffer.filter(|_| may_write));
    let written = Vec::from_iter(written.map(|buffer| span(&buffer)));
    let meets = |own: std::ops::Range<u64>| written.iter().any(|other| own.start < other.end && other.start < own.end);
    buffers
        .iter()
        .map(|buffer| buffer.as_ref().map(span).is_some_and(|own| kernel.has_family() || meets(own)))
        .collect()
}
