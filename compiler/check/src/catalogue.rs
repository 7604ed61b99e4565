//! What the numbers in a program's checked code stand for.

use crate::host::Ones;
use crate::protocol::{Extent, ObjectId, PlaceId};
use crate::usage::Conduct;
use crate::{Kinds, Place, Usage};
use cranecl_ir::{AddressSpace, FunctionId, GlobalId, KernelInfo};
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;

/// A variable, a kernel's argument, or another source of values that were never written.
pub(crate) struct Object {
    /// How reports name it.
    pub title: String,
    pub space: AddressSpace,
    /// Of a local variable whose accesses are followed.
    pub local_bytes: Option<u64>,
    /// For what a shuffle gives if its lane is inactive: where that shuffle is.
    pub shuffle: Option<PlaceId>,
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
    /// For each parameter, whether anything might write through it.
    pub(crate) may_write: Vec<bool>,
    /// Of the program's variables, those that it may write. Absent if it writes through pointers that may lead to any.
    pub(crate) written: Option<FxHashSet<GlobalId>>,
    pub(crate) conduct: Conduct,
}

impl CheckedKernel {
    /// Whether it makes no difference to the checks which work-items share a group.
    pub fn is_independent(&self) -> bool {
        self.conduct.is_independent()
    }

    /// Whether its atomics may put it after another launch that has released.
    pub fn may_acquire(&self) -> bool {
        self.conduct.contains(Conduct::ATOMICS)
    }

    pub fn may_release(&self) -> bool {
        self.conduct.synchronises()
    }

    pub(crate) fn has_family(&self) -> bool {
        self.info.block.is_some() || self.conduct.contains(Conduct::ENQUEUES)
    }
}

pub struct Catalogue {
    pub kinds: Kinds,
    /// By the original kernel.
    pub kernels: FxHashMap<FunctionId, CheckedKernel>,
    pub(crate) places: Vec<Place>,
    pub(crate) objects: Vec<Object>,
    /// The program's variables that are not local, with their shadows.
    pub(crate) variables: Vec<(GlobalId, Extent, Option<GlobalId>)>,
    /// The shadow of every constant: all ones.
    pub(crate) written: Option<GlobalId>,
    pub(crate) data_ranges: Vec<Vec<Range<u32>>>,
    pub(crate) ones: Ones,
    /// Why the program's kernels run unchecked, if they do.
    pub(crate) failure: Option<String>,
}

impl Catalogue {
    pub(crate) fn new(kinds: Kinds) -> Self {
        // As `ObjectId` numbers them.
        let titles = ["an unnamed object", "the host's memory"];
        Self {
            kinds,
            kernels: FxHashMap::default(),
            places: vec![Place::default()],
            objects: titles
                .map(|title| Object {
                    title: title.into(),
                    space: AddressSpace::Global,
                    local_bytes: None,
                    shuffle: None,
                })
                .into(),
            variables: Vec::new(),
            written: None,
            data_ranges: Vec::new(),
            ones: Ones::default(),
            failure: None,
        }
    }

    pub(crate) fn add_place(&mut self, place: Place) -> PlaceId {
        if self.places.len() == 1 << PlaceId::BITS {
            self.failure = Some(format!("the program has more than {} places to check", self.places.len()));
            return PlaceId::UNKNOWN;
        }
        self.places.push(place);
        PlaceId(self.places.len() as u32 - 1)
    }

    pub(crate) fn add_object(&mut self, title: String, space: AddressSpace) -> ObjectId {
        self.add(Object { title, space, local_bytes: None, shuffle: None })
    }

    pub(crate) fn add_shuffle(&mut self, place: PlaceId) -> ObjectId {
        self.add(Object {
            title: "a shuffle".into(),
            space: AddressSpace::Private,
            local_bytes: None,
            shuffle: Some(place),
        })
    }

    fn add(&mut self, object: Object) -> ObjectId {
        if self.objects.len() == 1 << ObjectId::BITS {
            self.failure = Some(format!("the program has more than {} variables", self.objects.len()));
            return ObjectId::NONE;
        }
        self.objects.push(object);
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
}
