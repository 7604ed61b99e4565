//! The host's side of a checked launch.

mod barriers;
#[expect(unsafe_code, reason = "its tables are mapped memory")]
mod cells;
mod clock;
mod faults;
mod objects;
mod pointers;
mod races;
#[expect(unsafe_code, reason = "generated code calls it, with addresses")]
mod worker;

pub(crate) use objects::Ones;
pub use worker::{Worker, host_function};

use crate::protocol::{Extent, ObjectId, PlaceId, Traits};
use crate::{Catalogue, CheckedKernel, Finding, Kind, Place};
use cells::{Cells, Record};
use clock::{Epoch, SharedClock};
use cranecl_ir::{FunctionId, GlobalId, NdRange, ParamKind, SecondaryMap};
use objects::{Objects, Resident, Track};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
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
            Self::TooManyEpochs => {
                write!(f, "the launch has more than 2^{} groups, barriers, copies and releases", Epoch::BITS)
            }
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
    /// By the address of its descriptor.
    images: FxHashMap<u64, ObjectId>,
    clock: SharedClock,
    idle_workers: Mutex<Vec<WorkerState>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Checker {
    /// `kernel` is the original.
    pub fn new(
        catalogue: Arc<Catalogue>,
        kernel: FunctionId,
        bindings: &[Binding],
        Setting { range, sub_group_size, globals, allocations }: Setting,
    ) -> Result<Self, OutOfMemory> {
        assert!(range.local.iter().product::<u64>() <= Record::COPY, "a record has room for any work-item");
        let mut checker = Self {
            objects: Objects::new(catalogue.clone(), allocations),
            catalogue,
            kernel,
            range,
            sub_group_size: sub_group_size.into(),
            extras: Vec::new(),
            images: FxHashMap::default(),
            clock: SharedClock::default(),
            idle_workers: Mutex::default(),
        };
        if checker.catalogue.kinds.follow_pointers() {
            checker.bind(bindings).map_err(|_| OutOfMemory)?;
            checker.objects.named.extend(checker.catalogue.variables.iter().map(|&(id, extent, shadow)| Resident {
                address: globals[id],
                extent,
                shadow: shadow.map_or(0, |shadow| globals[shadow]),
            }));
        }
        Ok(checker)
    }

    fn bind(&mut self, bindings: &[Binding]) -> Result<(), Failure> {
        let (kernel, kinds) = (&self.catalogue.kernels[&self.kernel], self.catalogue.kinds);
        let buffers = Vec::from_iter(bindings.iter().map(|binding| match *binding {
            Binding::Buffer(buffer) => Some(buffer),
            Binding::Pointer { address, bytes } => match self.objects.allocations_around(address as u64).next() {
                Some(index) => Some(self.objects.allocation(index)),
                None => (bytes != u64::MAX).then_some(Buffer { address, bytes, ..Buffer::default() }),
            },
            Binding::Local { .. } | Binding::Other => None,
        }));
        let tracks = if kinds.contains(Kind::Races) { tracks(kernel, &buffers)? } else { vec![None; buffers.len()] };
        for (((binding, buffer), track), &object) in bindings.iter().zip(buffers).zip(tracks).zip(&kernel.objects) {
            let (extent, offset, shadow) = match *binding {
                Binding::Buffer(Buffer { address, .. }) | Binding::Pointer { address, .. } => {
                    let (address, mut traits) = (address as u64, Traits::empty());
                    if let Some(track) = track {
                        self.objects.share_track(object, track);
                        traits |= Traits::MAY_RACE;
                    }
                    let whole = match buffer {
                        Some(buffer) => self.objects.settle(buffer, object, traits)?,
                        None if address == 0 => self.objects.settle(Buffer::default(), object, traits)?,
                        None => Resident::unknown(address, ObjectId::HOST_MEMORY),
                    };
                    self.objects.named.extend((whole.extent.bytes() > 0).then_some(whole));
                    let shadow =
                        Extra::Buffer { address: whole.shadow_of(address) as usize, bytes: whole.extent.bytes() };
                    (whole.extent, Some(whole.offset_of(address)), shadow)
                }
                Binding::Local { bytes } => {
                    (Extent::new(object, bytes, Traits::MAY_RACE), None, Extra::Local { bytes })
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
        let kernel = &self.catalogue.kernels[&self.kernel];
        let images =
            kernel.info.params.iter().enumerate().filter(|(_, param)| matches!(param.kind, ParamKind::Image(..)));
        self.images = images.map(|(index, _)| (address_of(index) as u64, kernel.objects[index])).collect();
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
        let failure = self.catalogue.failure.clone().or(failure).map(|reason| Finding {
            place: Some(self.kernel().place.clone()),
            kernel: Some(self.kernel().name.clone()),
            ..Finding::of_failure(reason)
        });
        merged.into_values().chain(failure).collect()
    }

    fn kernel(&self) -> &CheckedKernel {
        &self.catalogue.kernels[&self.kernel]
    }

    fn place(&self, id: PlaceId) -> Place {
        if id == PlaceId::UNKNOWN { &self.kernel().place } else { &self.catalogue.places[id.0 as usize] }.clone()
    }
}

/// For each argument that the launch may write, or that overlaps one. Arguments that overlap share their cells.
fn tracks(kernel: &CheckedKernel, buffers: &[Option<Buffer>]) -> Result<Vec<Option<Track>>, Failure> {
    let mut spans = Vec::from_iter(buffers.iter().enumerate().filter_map(|(index, buffer)| {
        let buffer = buffer.filter(|buffer| buffer.bytes > 0)?;
        Some((buffer.address as u64, buffer.address as u64 + buffer.bytes, index))
    }));
    spans.sort_unstable();
    let (mut tracks, mut rest) = (vec![None; buffers.len()], &spans[..]);
    while let Some(&(start, mut end, _)) = rest.first() {
        let overlaps = |&&(from, to, _): &&(u64, u64, usize)| (from < end).then(|| end = end.max(to)).is_some();
        let (together, later) = rest.split_at(rest.iter().take_while(overlaps).count());
        if together.iter().any(|&(.., index)| kernel.may_write[index]) {
            let cells = Arc::new(Cells::new(end - start)?);
            for &(from, _, index) in together {
                tracks[index] = Some(Track { cells: cells.clone(), start: from - start, is_local: false });
            }
        }
        rest = later;
    }
    Ok(tracks)
}
