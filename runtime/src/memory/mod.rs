//! Buffers, sub-buffers, images and shared allocations.

#[allow(unsafe_code, reason = "it owns device memory")]
mod allocation;
#[allow(unsafe_code, reason = "it moves device memory")]
mod copies;
mod format;
mod image;
mod pipe;
#[allow(unsafe_code, reason = "it takes the application's word for its memory")]
mod region;
mod shared;
#[allow(unsafe_code, reason = "kernels write to shadows too")]
mod watch;

pub(crate) use copies::Use;
pub use format::{ChannelOrder, ChannelType, ImageFormat};
pub use image::{Image, ImageType, Mipmap};
pub use pipe::Pipe;
pub(crate) use region::Rows;
pub use region::{Extent, Pitches, Region};
pub use shared::{SharedAllocation, SharedKind, SharedMemory};

use crate::context::Destructors;
use crate::device::Charge;
use crate::process::lock;
use crate::{Context, Device, Error};
use allocation::Allocation;
use copies::Copies;
use cranecl_compiler::check::BufferAccess;
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock};
use watch::Watch;

/// Where a new memory object's bytes are.
pub enum Contents {
    /// In new memory, which is zero, or poisoned in a context that has a device with memory of its own.
    Fresh,
    /// In the application's memory, which the region was made to stand for. That may be a shared allocation.
    Host(Region),
    /// In another memory object, from an offset on.
    Part(Arc<Memory>, usize),
}

/// Keeps the bytes alive.
#[expect(dead_code, reason = "the fields are held only to be dropped")]
enum Owner {
    Driver(Allocation),
    Application,
    Parent(Arc<Memory>),
}

/// What an object has on stand-in devices.
#[derive(Default)]
struct Residence {
    copies: Option<Arc<Copies>>,
    charge: Option<Charge>,
}

impl Residence {
    fn new(context: &Context, addresses: Range<usize>, owner: &Owner) -> Result<Self, Error> {
        let (places, bytes) = (context.places(), addresses.len());
        Ok(match owner {
            Owner::Parent(parent) => Self { copies: parent.copies.clone(), charge: None },
            Owner::Application if places.is_empty() => Self::default(),
            _ => Self {
                charge: context.charge(bytes)?,
                copies: (!places.is_empty()).then(|| Copies::new(addresses, places).map(Arc::new)).transpose()?,
            },
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MapIntent {
    Read,
    Write,
}

struct Mapping {
    /// It does not keep the object alive.
    region: Region,
    intent: MapIntent,
}

pub struct Memory {
    // Fields are dropped in this order: callbacks come before the bytes go, and before the context's callbacks.
    destructors: Destructors,
    owner: Owner,
    /// Absent in a shared allocation, which its context owns.
    context: Option<Arc<Context>>,
    address: usize,
    bytes: usize,
    image: Option<Mipmap>,
    pipe: OnceLock<Pipe>,
    mappings: Mutex<Vec<Mapping>>,
    access: BufferAccess,
    /// Absent unless it is checked. An object shares it with those made from it.
    watch: Option<Arc<Watch>>,
    /// Absent unless a device has memory of its own. It is shared in the same way.
    copies: Option<Arc<Copies>>,
    _charge: Option<Charge>,
}

impl Memory {
    /// Of the address of every buffer that the driver allocates.
    pub const ALIGNMENT: usize = 128;

    /// Fails with [`Error::NotAllowed`] if the contents are too small.
    pub fn buffer(
        context: Arc<Context>,
        bytes: usize,
        contents: Contents,
        access: BufferAccess,
    ) -> Result<Arc<Self>, Error> {
        Self::new(context, bytes, None, contents, access)
    }

    /// Fails with [`Error::NotAllowed`] if the contents are too small.
    pub fn image(context: Arc<Context>, image: Image, contents: Contents) -> Result<Arc<Self>, Error> {
        Self::mipmap(context, image.into(), contents)
    }

    /// The same, with any number of levels.
    pub fn mipmap(context: Arc<Context>, image: Mipmap, contents: Contents) -> Result<Arc<Self>, Error> {
        Self::new(context, image.bytes().ok_or(Error::Allocation)?, Some(image), contents, BufferAccess::ReadWrite)
    }

    fn new(
        context: Arc<Context>,
        bytes: usize,
        image: Option<Mipmap>,
        contents: Contents,
        access: BufferAccess,
    ) -> Result<Arc<Self>, Error> {
        let (address, owner) = match contents {
            Contents::Fresh => {
                let allocation = Allocation::new(bytes)?;
                (allocation.address(), Owner::Driver(allocation))
            }
            Contents::Host(region) if region.span().len() >= bytes => {
                (region.address(), region.owner().cloned().map_or(Owner::Application, Owner::Parent))
            }
            Contents::Part(parent, offset) if parent.span(offset, bytes).is_some() => {
                (parent.address + offset, Owner::Parent(parent))
            }
            _ => return Err(Error::NotAllowed),
        };
        let residence = Residence::new(&context, address..address + bytes, &owner)?;
        let first_place = context.places().first().copied().filter(|_| matches!(owner, Owner::Application));
        let memory = Self::over(Some(context), address..address + bytes, owner, residence, image, access)?;
        // What the application writes there from now on is not the object's.
        first_place.into_iter().for_each(|place| memory.whole().upload(place));
        Ok(memory)
    }

    fn over(
        context: Option<Arc<Context>>,
        addresses: Range<usize>,
        owner: Owner,
        residence: Residence,
        image: Option<Mipmap>,
        access: BufferAccess,
    ) -> Result<Arc<Self>, Error> {
        let (address, bytes) = (addresses.start, addresses.len());
        let watch = match &owner {
            Owner::Parent(parent) => parent.watch.clone(),
            _ => Watch::new(address, bytes)?,
        };
        let is_filled = matches!(owner, Owner::Application);
        let memory = Arc::new(Self {
            destructors: Destructors::default(),
            owner,
            context,
            address,
            bytes,
            image,
            pipe: OnceLock::new(),
            mappings: Mutex::default(),
            access,
            watch,
            copies: residence.copies,
            _charge: residence.charge,
        });
        if is_filled && let Some(watch) = &memory.watch {
            watch.mark_written(addresses);
        }
        Ok(memory)
    }

    /// Whether some device of its context has a memory of its own.
    pub(crate) fn has_copies(&self) -> bool {
        self.copies.is_some()
    }

    /// Whether its bytes are in memory that the application gave.
    pub(crate) fn is_the_applications(&self) -> bool {
        matches!(&self.owner, Owner::Parent(parent) if parent.is_the_applications())
            || matches!(self.owner, Owner::Application)
    }

    /// Where the host finds the bytes. Regions are described and compared by these addresses.
    pub fn address(&self) -> usize {
        self.address
    }

    /// Where a device finds the bytes. A command asks when it runs.
    pub fn address_on(&self, device: &Device) -> usize {
        self.copies.as_ref().map_or(self.address, |copies| copies.translate(self.address, device.place()))
    }

    /// For the host.
    pub(crate) fn addresses(&self) -> Range<usize> {
        self.address..self.address + self.bytes
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// From the start of the object that this one was made from, if any.
    pub fn offset(&self) -> usize {
        match &self.owner {
            Owner::Parent(parent) if parent.context.is_some() => self.address - parent.address,
            _ => 0,
        }
    }

    /// Its first level.
    pub fn as_image(&self) -> Option<&Image> {
        self.as_mipmap().map(Mipmap::first)
    }

    /// Any image is one, if only of one level.
    pub fn as_mipmap(&self) -> Option<&Mipmap> {
        self.image.as_ref()
    }

    /// All of a buffer's bytes, or all of an image's pixels.
    pub fn whole(self: &Arc<Self>) -> Region {
        let region = match self.image.filter(|image| !image.has_several_levels()).map(|image| *image.first()) {
            Some(image) => self.region([0; 3], Image::extent(image.format, image.size), image.pitches),
            None => self.span(0, self.bytes),
        };
        region.expect("an object is within its own bounds")
    }

    /// `None` if it is out of bounds.
    pub fn span(self: &Arc<Self>, offset: usize, bytes: usize) -> Option<Region> {
        let extent = Extent::line(bytes);
        self.region([offset, 0, 0], extent, extent.packed()?)
    }

    /// `origin` is in bytes, rows and layers. `None` if the region is out of bounds.
    pub fn region(self: &Arc<Self>, origin: [usize; 3], extent: Extent, pitches: Pitches) -> Option<Region> {
        let region = Region::new(Some(self.clone()), self.address, origin, extent, pitches)?;
        (region.span().end <= self.address + self.bytes).then_some(region)
    }

    /// Some pixels of an image. `None` if there are none or they are out of bounds.
    pub fn pixels(self: &Arc<Self>, origin: [usize; 3], size: [usize; 3]) -> Option<Region> {
        self.pixels_of_level(0, origin, size)
    }

    pub fn pixels_of_level(self: &Arc<Self>, level: usize, origin: [usize; 3], size: [usize; 3]) -> Option<Region> {
        let (image, offset) = self.image?.level(level)?;
        let (limits, pitches) = image.grid();
        let fits = |axis: usize| size[axis] > 0 && size[axis] <= limits[axis].saturating_sub(origin[axis]);
        if !(0..3).all(fits) {
            return None;
        }
        let pixel = image.format.pixel_bytes();
        let extent = Extent { bytes: size[0] * pixel, rows: size[1], layers: size[2] };
        self.region([offset + origin[0] * pixel, origin[1], origin[2]], extent, pitches)
    }

    pub fn on_drop(&self, callback: impl FnOnce() + Send + 'static) {
        self.destructors.add(callback);
    }

    /// Notes that the application is given this region's address. Two regions that are to be written can't overlap.
    pub fn map(self: &Arc<Self>, region: &Region, intent: MapIntent) -> Result<(), Error> {
        let mut mappings = lock(&self.mappings);
        let clashes = |other: &Mapping| other.intent == MapIntent::Write && other.region.overlaps(region);
        if intent == MapIntent::Write && mappings.iter().any(clashes) {
            return Err(Error::NotAllowed);
        }
        mappings.push(Mapping { region: region.without_owner(), intent });
        self.watch.iter().for_each(|watch| watch.map(self, region, intent));
        Ok(())
    }

    /// `None` if `address` is not mapped.
    pub fn unmap(self: &Arc<Self>, address: usize) -> Option<MapIntent> {
        self.take_mapping(address).map(|(_, intent)| intent)
    }

    /// [`Self::unmap`], which also gives the region.
    pub fn take_mapping(self: &Arc<Self>, address: usize) -> Option<(Region, MapIntent)> {
        let mut mappings = lock(&self.mappings);
        let index = mappings.iter().rposition(|mapping| mapping.region.address() == address)?;
        self.watch.iter().for_each(|watch| watch.unmap(self, address));
        let Mapping { region, intent } = mappings.remove(index);
        Some((region.within(self.clone())?, intent))
    }

    pub fn map_count(&self) -> usize {
        lock(&self.mappings).len()
    }
}
