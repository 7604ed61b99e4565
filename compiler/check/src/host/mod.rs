//! The host's side of a checked launch.

mod barriers;
mod cells;
mod clock;
mod faults;
mod pointers;
mod races;
mod worker;

pub use worker::{Worker, host_function};

use crate::protocol::{Extent, ObjectId, PlaceId};
use crate::{Catalogue, CheckedKernel, Finding, Kind, Place};
use cells::Cells;
use clock::SharedClock;
use cranecl_ir::{FunctionId, GlobalId, NdRange, ParamKind, SecondaryMap};
use memmap2::MmapMut;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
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
    Local { bytes: u64 },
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

/// An object that stays at one address throughout a launch.
#[derive(Clone, Copy)]
struct Resident {
    address: u64,
    extent: Extent,
    shadow: u64,
}

type FindingKey = (PlaceId, Kind, bool);

pub struct Checker {
    catalogue: Arc<Catalogue>,
    kernel: FunctionId,
    range: NdRange,
    extras: Vec<Extra>,
    residents: Vec<Resident>,
    /// By the address of its descriptor.
    images: FxHashMap<u64, ObjectId>,
    /// For each stretch of memory that may be written. Arguments that overlap share one.
    cells: Vec<Cells>,
    /// By parameter, which of those it is in, and at what offset.
    cells_of: Vec<Option<(usize, u64)>>,
    clock: SharedClock,
    _own_shadows: Vec<MmapMut>,
    idle_workers: Mutex<Vec<WorkerState>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Checker {
    /// `kernel` is the original, and `globals` has the addresses of the program's constants.
    pub fn new(
        catalogue: Arc<Catalogue>,
        kernel: FunctionId,
        range: NdRange,
        bindings: &[Binding],
        globals: &SecondaryMap<GlobalId, u64>,
    ) -> Result<Self, OutOfMemory> {
        let (kinds, checked) = (catalogue.kinds, &catalogue.kernels[&kernel]);
        let (stretches, cells_of) = match kinds.contains(Kind::Races) {
            true => written_stretches(checked, bindings),
            false => (Vec::new(), vec![None; bindings.len()]),
        };
        let (mut extras, mut residents, mut own_shadows) = (Vec::new(), Vec::new(), Vec::new());
        for (index, binding) in bindings.iter().enumerate().filter(|_| kinds.follow_pointers()) {
            let object = checked.objects[index];
            let (extent, shadow) = match *binding {
                Binding::Buffer(Buffer { address, bytes, access, shadow }) => {
                    let flags = [0, Extent::NO_WRITES, Extent::NO_READS][access as usize];
                    let extent = Extent::new(object, bytes, flags | cells_of[index].map_or(0, |_| Extent::MAY_RACE));
                    let shadow = match shadow {
                        None if kinds.contains(Kind::Uninit) && bytes > 0 => {
                            let mut ones = MmapMut::map_anon(bytes as usize).map_err(|_| OutOfMemory)?;
                            ones.fill(u8::MAX);
                            own_shadows.push_mut(ones).as_mut_ptr() as usize
                        }
                        _ => shadow.unwrap_or(0),
                    };
                    residents.push(Resident { address: address as u64, extent, shadow: shadow as u64 });
                    (extent, Extra::Buffer { address: shadow, bytes })
                }
                Binding::Local { bytes } => (Extent::new(object, bytes, Extent::MAY_RACE), Extra::Local { bytes }),
                Binding::Other => continue,
            };
            extras.push(Extra::Word(extent.0.to_le_bytes()));
            extras.extend(kinds.contains(Kind::Uninit).then_some(shadow));
        }
        let shadow = catalogue.written.map_or(0, |written| globals[written]);
        residents.extend(catalogue.constants.iter().map(|&(id, extent)| Resident {
            address: globals[id],
            extent,
            shadow,
        }));
        let cells = stretches.into_iter().map(Cells::new).collect::<Result<_, _>>()?;
        let (clock, idle_workers) = Default::default();
        Ok(Self {
            catalogue,
            kernel,
            range,
            extras,
            residents,
            cells,
            cells_of,
            clock,
            _own_shadows: own_shadows,
            idle_workers,
            images: FxHashMap::default(),
        })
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
        merged.into_values().collect()
    }

    fn kernel(&self) -> &CheckedKernel {
        &self.catalogue.kernels[&self.kernel]
    }

    fn place(&self, id: PlaceId) -> Place {
        if id == PlaceId::UNKNOWN { &self.kernel().place } else { &self.catalogue.places[id.0 as usize] }.clone()
    }

    fn group_size(&self) -> u64 {
        self.range.local.iter().product()
    }
}

/// The sizes of the stretches of memory that the launch may write, and where in them each argument is.
fn written_stretches(kernel: &CheckedKernel, bindings: &[Binding]) -> (Vec<u64>, Vec<Option<(usize, u64)>>) {
    let mut buffers = Vec::from_iter(bindings.iter().enumerate().filter_map(|(index, binding)| match binding {
        Binding::Buffer(buffer) if buffer.bytes > 0 => {
            Some((buffer.address as u64, buffer.address as u64 + buffer.bytes, index))
        }
        _ => None,
    }));
    buffers.sort_unstable();
    let (mut stretches, mut places, mut rest) = (Vec::new(), vec![None; bindings.len()], &buffers[..]);
    while let Some(&(start, mut end, _)) = rest.first() {
        let overlaps = |&&(from, to, _): &&(u64, u64, usize)| (from < end).then(|| end = end.max(to)).is_some();
        let (together, later) = rest.split_at(rest.iter().take_while(overlaps).count());
        if together.iter().any(|&(.., index)| kernel.usage[index].writes) {
            together.iter().for_each(|&(from, _, index)| places[index] = Some((stretches.len(), from - start)));
            stretches.push(end - start);
        }
        rest = later;
    }
    (stretches, places)
}
