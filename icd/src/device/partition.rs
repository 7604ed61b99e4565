//! Sub-devices, through OpenCL 1.2's call and through `cl_ext_device_fission`. A sub-device limits how many threads
//! a command uses; it does not pin them to cores.

use super::Device;
use crate::boundary::*;
use opencl_sys::*;

const EQUALLY: u64 = CL_DEVICE_PARTITION_EQUALLY as u64;
const BY_COUNTS: u64 = CL_DEVICE_PARTITION_BY_COUNTS as u64;
pub const SCHEMES: [u64; 2] = [EQUALLY, BY_COUNTS];
pub const FISSION_SCHEMES: [u64; 3] =
    [CL_DEVICE_PARTITION_EQUALLY_EXT, CL_DEVICE_PARTITION_BY_COUNTS_EXT, CL_DEVICE_PARTITION_BY_NAMES_EXT];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Api {
    Core,
    Fission,
}

pub struct Parentage {
    pub parent: Ref<Device>,
    pub api: Api,
    /// The list that made the device, with its terminator.
    pub properties: Vec<u64>,
}

impl Parentage {
    /// The extension lets a sub-device be used in the contexts of its ancestors.
    pub fn stands_in_for(&self) -> Option<&Ref<Device>> {
        (self.api == Api::Fission).then_some(&self.parent)
    }
}

pub fn create(device: Handle<Device>, properties: Properties<u64>, devices: Room<RawHandle>) -> Result<()> {
    partition(Api::Core, device.get()?, properties, devices)
}

pub fn create_by_fission(device: Handle<Device>, properties: Properties<u64>, devices: Room<RawHandle>) -> Result<()> {
    let device = device.get()?;
    ensure(devices.asks_for_something(), CL_INVALID_VALUE)?;
    partition(Api::Fission, device, properties, devices)
}

#[expect(unsafe_code, reason = "only it knows how far a pointer reaches")]
fn partition(api: Api, parent: Ref<Device>, properties: Properties<u64>, devices: Room<RawHandle>) -> Result<()> {
    ensure(parent.profile().has_partitions, CL_INVALID_VALUE)?;
    let mut read = Vec::new();
    // SAFETY: `sizes` stops at the end of one scheme, which the terminator follows.
    let mut words = unsafe { properties.words() }.inspect(|word| read.push(*word));
    let sizes = sizes(api, parent.core.compute_units() as u64, &mut words)?;
    ensure(words.next() == Some(0), CL_INVALID_VALUE)?;
    drop(words);
    ensure(api == Api::Fission || devices.holds(sizes.len()), CL_INVALID_VALUE)?;
    devices.fill(sizes.iter().map(|&units| {
        let parentage = Some(Parentage { parent: parent.clone(), api, properties: read.clone() });
        Object::new(Device { core: parent.core.part(units as usize), parentage }).handle()
    }));
    Ok(())
}

/// Reads one scheme, and gives the compute units of each sub-device.
fn sizes(api: Api, units: u64, words: &mut impl Iterator<Item = u64>) -> Result<Vec<u64>> {
    let (bad_count, failed) = match api {
        Api::Core => (CL_INVALID_DEVICE_PARTITION_COUNT, CL_DEVICE_PARTITION_FAILED),
        Api::Fission => (CL_INVALID_PARTITION_COUNT_EXT, CL_DEVICE_PARTITION_FAILED_EXT),
    };
    // One entry more than there are units shows a list to be wrong, so no more is read.
    let most = units as usize + 1;
    match (api, words.next().ok_or(CL_INVALID_VALUE)?) {
        (Api::Core, EQUALLY) | (Api::Fission, CL_DEVICE_PARTITION_EQUALLY_EXT) => {
            let each = words.next().unwrap_or(0);
            ensure(each > 0, if api == Api::Core { CL_INVALID_VALUE } else { bad_count })?;
            ensure(each <= units, bad_count)?;
            ensure(each < units, failed)?;
            Ok(vec![each; (units / each) as usize])
        }
        (Api::Core, BY_COUNTS) | (Api::Fission, CL_DEVICE_PARTITION_BY_COUNTS_EXT) => {
            let counts: Vec<_> = words.take_while(|&count| count != 0).take(most).collect();
            ensure((1..=units).contains(&counts.iter().copied().fold(0, u64::saturating_add)), bad_count)?;
            Ok(counts)
        }
        (Api::Fission, CL_DEVICE_PARTITION_BY_NAMES_EXT) => {
            // The terminator is -1, which not every header extends to 64 bits.
            let names: Vec<_> = words.take_while(|&name| name as i32 != -1).take(most).collect();
            let is_valid = |(index, name): (usize, &u64)| *name < units && !names[..index].contains(name);
            ensure(names.iter().enumerate().all(is_valid), CL_INVALID_PARTITION_NAME_EXT)?;
            ensure(!names.is_empty(), bad_count)?;
            Ok(vec![names.len() as u64])
        }
        _ => Err(Error(CL_INVALID_VALUE)),
    }
}
