//! A program's SPIR-V, with the values that its specialisation constants have been given so far.

use crate::process::lock;
use cranecl_compiler::SpirvModule;
use cranecl_compiler::spirv::{self, Specialisation};
use std::collections::BTreeMap;
use std::sync::{Mutex, OnceLock};

pub struct Spirv {
    bytes: Vec<u8>,
    sizes: OnceLock<BTreeMap<u32, usize>>,
    specialisation: Mutex<Specialisation>,
}

impl Spirv {
    /// Only the header is looked at. A build finds the other faults, as it has a log to name them in.
    pub fn new(bytes: Vec<u8>) -> Option<Self> {
        spirv::has_header(&bytes).then(|| Self { bytes, sizes: OnceLock::new(), specialisation: Mutex::default() })
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// In bytes, of which there are at most 8 in a module that can be built.
    pub fn constant_size(&self, id: u32) -> Option<usize> {
        self.sizes.get_or_init(|| spirv::specialisation_sizes(&self.bytes)).get(&id).copied()
    }

    /// For the builds that come after.
    pub fn specialise(&self, id: u32, value: &[u8]) {
        lock(&self.specialisation).insert(id, value.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)));
    }

    pub(crate) fn module(&self) -> SpirvModule {
        SpirvModule { bytes: self.bytes.clone(), specialisation: lock(&self.specialisation).clone() }
    }
}
