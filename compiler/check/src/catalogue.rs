//! What the numbers in a program's checked code stand for.

use crate::protocol::{Extent, ObjectId, PlaceId};
use crate::{Kinds, Place, Usage};
use cranecl_ir::{AddressSpace, FunctionId, GlobalId, KernelInfo};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// A variable or a kernel's argument.
pub(crate) struct Object {
    /// How reports name it.
    pub title: String,
    pub space: AddressSpace,
}

pub struct CheckedKernel {
    /// The kernel to run. It takes the original's arguments, and then [`crate::Checker::extras`].
    pub twin: FunctionId,
    pub place: Place,
    /// For each parameter.
    pub usage: Vec<Usage>,
    pub(crate) name: String,
    pub(crate) info: KernelInfo,
    pub(crate) objects: Vec<ObjectId>,
    pub(crate) has_atomics: bool,
}

pub struct Catalogue {
    pub kinds: Kinds,
    /// By the original kernel.
    pub kernels: FxHashMap<FunctionId, CheckedKernel>,
    pub(crate) places: Vec<Place>,
    pub(crate) objects: Vec<Object>,
    /// The program's constants.
    pub(crate) constants: Vec<(GlobalId, Extent)>,
    /// The shadow of every constant: all ones.
    pub(crate) written: Option<GlobalId>,
    pub(crate) data_ranges: Vec<Vec<Range<u32>>>,
}

impl Catalogue {
    pub(crate) fn new(kinds: Kinds) -> Self {
        Self {
            kinds,
            kernels: FxHashMap::default(),
            places: vec![Place::default()],
            objects: vec![Object { title: "an unnamed object".into(), space: AddressSpace::Private }],
            constants: Vec::new(),
            written: None,
            data_ranges: Vec::new(),
        }
    }

    pub(crate) fn add_place(&mut self, place: Place) -> PlaceId {
        if self.places.len() == 1 << PlaceId::BITS {
            return PlaceId::UNKNOWN;
        }
        self.places.push(place);
        PlaceId(self.places.len() as u32 - 1)
    }

    pub(crate) fn add_object(&mut self, title: String, space: AddressSpace) -> ObjectId {
        if self.objects.len() == 1 << ObjectId::BITS {
            return ObjectId::NONE;
        }
        self.objects.push(Object { title, space });
        ObjectId(self.objects.len() as u32 - 1)
    }

    pub(crate) fn add_variable(&mut self, name: &str, space: AddressSpace) -> ObjectId {
        let adjective = match space {
            AddressSpace::Private => "private",
            AddressSpace::Local => "local",
            AddressSpace::Global | AddressSpace::Generic => "global",
            AddressSpace::Constant => "constant",
        };
        let title = match name {
            "" => format!("an unnamed {adjective} object"),
            _ => format!("the {adjective} variable '{name}'"),
        };
        self.add_object(title, space)
    }

    pub(crate) fn object(&self, id: ObjectId) -> &Object {
        self.objects.get(id.0 as usize).unwrap_or(&self.objects[0])
    }
}
