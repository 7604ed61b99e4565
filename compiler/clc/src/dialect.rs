//! Which language a source is read as, and what a built-in needs of it.

use crate::options::Version;
use crate::{Input, Mode};
use cranecl_ir::{AddressSpace, DeviceDescription, Feature};
use std::fmt;

/// What a pointer with no address space points to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PlainPointers {
    Private,
    /// As Clang has it: a parameter that is written as an array points to private memory.
    GenericButArrays,
    Generic,
}

#[derive(Clone, Copy)]
pub struct Dialect<'a> {
    pub version: Version,
    pub mode: Mode,
    pub pointers: PlainPointers,
    /// With no `-cl-std`, some drivers take parts of their newest language.
    pub is_version_chosen: bool,
    device: &'a DeviceDescription,
}

impl<'a> Dialect<'a> {
    pub fn new(input: &Input<'a>, mode: Mode) -> Self {
        let chosen = if mode == Mode::Library { Some(Version::V3_0) } else { input.options.version };
        let version = chosen.unwrap_or(Version::V1_2);
        let is_generic =
            mode == Mode::Program && version >= Version::V2_0 && input.device.supports(Feature::GenericAddressSpace);
        let pointers = if is_generic { PlainPointers::GenericButArrays } else { PlainPointers::Private };
        Self { version, mode, pointers, is_version_chosen: chosen.is_some(), device: input.device }
    }

    pub fn is_supported(self) -> bool {
        let is_implemented = matches!(self.version.0, 100 | 110 | 120 | 300 | 310)
            || (self.version == Version::V2_0 && self.has_generic());
        is_implemented && self.version <= Version::newest_in(self.device.version)
    }

    /// The library is the same for every device.
    pub fn has(self, feature: Feature) -> bool {
        self.mode == Mode::Library || self.device.supports(feature)
    }

    pub fn has_generic(self) -> bool {
        self.mode == Mode::Library || self.pointers != PlainPointers::Private
    }

    pub fn pointee_space(self) -> AddressSpace {
        if self.pointers == PlainPointers::Private { AddressSpace::Private } else { AddressSpace::Generic }
    }

    pub fn array_parameter_space(self) -> AddressSpace {
        if self.pointers == PlainPointers::Generic { AddressSpace::Generic } else { AddressSpace::Private }
    }

    /// Other drivers' readings of plain pointers, for a source that fails in this one, each with its description.
    pub fn fallbacks(self) -> impl Iterator<Item = (Self, &'static str)> {
        let readings: &[_] = match self.pointers {
            PlainPointers::GenericButArrays => &[
                (PlainPointers::Generic, "array parameters point to generic memory, which Clang does not allow"),
                (PlainPointers::Private, "pointers without an address space are private, as in OpenCL C 1.2"),
            ],
            _ if !self.is_version_chosen && self.has(Feature::GenericAddressSpace) => &[
                (PlainPointers::GenericButArrays, "pointers without an address space are generic; add -cl-std=CL3.0"),
                (PlainPointers::Generic, "pointers without an address space are generic, array parameters too"),
            ],
            _ => &[],
        };
        readings.iter().map(move |&(pointers, description)| (Self { pointers, ..self }, description))
    }

    fn meets(self, need: Need) -> bool {
        match need {
            Need::Version(version) => self.version >= version,
            Need::Feature(feature) => self.has(feature),
        }
    }

    /// What keeps a program from a built-in: a feature if one does, since no option can mend that.
    pub fn lack(self, gate: &Gate) -> Option<Need> {
        let unmet = gate.0.iter().filter(|either| !either.iter().any(|&need| self.meets(need)));
        unmet.filter_map(|either| either.iter().copied().min_by_key(Need::is_feature)).max_by_key(Need::is_feature)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Need {
    /// Or a later one.
    Version(Version),
    Feature(Feature),
}

impl Need {
    fn is_feature(&self) -> bool {
        matches!(self, Self::Feature(_))
    }
}

/// What a built-in needs: one of each list. As text it is words such as `cl_khr_fp16 CL2.0|cl_intel_subgroups`.
#[derive(Clone, Default)]
pub struct Gate(Vec<Vec<Need>>);

impl Gate {
    pub fn parse(text: &str) -> Option<Self> {
        let need = |name| Feature::named(name).map(Need::Feature).or_else(|| Version::named(name).map(Need::Version));
        text.split_whitespace().map(|word| word.split('|').map(need).collect()).collect::<Option<_>>().map(Self)
    }

    pub fn and(&self, other: &Self) -> Self {
        Self([&self.0[..], &other.0[..]].concat())
    }

    pub fn names_feature(&self) -> bool {
        self.0.iter().flatten().any(Need::is_feature)
    }
}

impl From<Need> for Gate {
    fn from(need: Need) -> Self {
        Self(vec![vec![need]])
    }
}

impl fmt::Display for Gate {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let name = |need: &Need| match need {
            Need::Version(version) => format!("CL{version}"),
            Need::Feature(feature) => feature.name().into(),
        };
        let words = self.0.iter().map(|either| Vec::from_iter(either.iter().map(name)).join("|"));
        f.write_str(&Vec::from_iter(words).join(" "))
    }
}
