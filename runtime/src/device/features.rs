//! Chooses a profile's extensions and language features, so that each is implemented and has all that it needs.

use super::file::Reading;
use super::{MemoryPlace, Profile};
use cranecl_compiler::ir::ApiVersion;
use std::collections::BTreeSet;

pub type Names<'a> = BTreeSet<&'a str>;

/// The full profile demands them.
const ALWAYS: [&str; 7] = [
    "cl_khr_icd",
    "cl_khr_byte_addressable_store",
    "cl_khr_global_int32_base_atomics",
    "cl_khr_global_int32_extended_atomics",
    "cl_khr_local_int32_base_atomics",
    "cl_khr_local_int32_extended_atomics",
    "__opencl_c_int64",
];
/// Two names for one thing.
const TWINS: [[&str; 2]; 2] =
    [["cl_khr_fp64", "__opencl_c_fp64"], ["cl_khr_3d_image_writes", "__opencl_c_3d_image_writes"]];
/// The first brings the others with it, unless they are removed.
const BRINGS: [(&str, &str); 5] = [
    ("cl_khr_subgroups", "__opencl_c_subgroups"),
    ("cl_intel_subgroups", "__opencl_c_subgroups"),
    ("cl_khr_integer_dot_product", "__opencl_c_integer_dot_product_input_4x8bit_packed"),
    ("cl_khr_kernel_clock", "__opencl_c_kernel_clock_scope_device"),
    ("cl_khr_int64_extended_atomics", "cl_khr_int64_base_atomics"),
];
/// What the names that contain the first part need.
const NEEDS: &[(&str, &str)] = &[
    ("__opencl_c_pipes", "__opencl_c_generic_address_space"),
    ("__opencl_c_device_enqueue", "__opencl_c_generic_address_space"),
    ("__opencl_c_device_enqueue", "__opencl_c_program_scope_global_variables"),
    ("image", "__opencl_c_images"),
    ("cl_khr_command_buffer_", "cl_khr_command_buffer"),
    ("mipmap_image_writes", "cl_khr_mipmap_image"),
    ("fp64", "cl_khr_fp64"),
    ("fp16", "cl_khr_fp16"),
    ("cl_khr_subgroup_", "__opencl_c_subgroups"),
    ("scope_sub_group", "__opencl_c_subgroups"),
    ("cl_intel_subgroups_", "cl_intel_subgroups"),
    ("cl_intel_spirv_subgroups", "cl_intel_subgroups"),
    ("spirv", "cl_khr_il_program"),
    ("__opencl_c_ext_fp", "cl_ext_float_atomics"),
    ("integer_dot_product", "cl_khr_integer_dot_product"),
    ("integer_dot_product", "__opencl_c_integer_dot_product_input_4x8bit_packed"),
    ("kernel_clock", "cl_khr_kernel_clock"),
    ("cl_ext_image_from_buffer", "cl_ext_image_requirements_info"),
    ("atomic_scope_all_devices", "__opencl_c_atomic_scope_device"),
    ("cl_khr_int64_extended_atomics", "cl_khr_int64_base_atomics"),
];
/// Parts of OpenCL C 2.0, which a device of OpenCL 1.2 can't build even by leniency.
const SINCE_2_0: [&str; 5] = [
    "__opencl_c_generic_address_space",
    "__opencl_c_program_scope_global_variables",
    "__opencl_c_work_group_collective_functions",
    "__opencl_c_read_write_images",
    "__opencl_c_atomic_",
];
const DEMANDED_BY_3_1: [&str; 11] = [
    "__opencl_c_subgroups",
    "cl_khr_device_uuid",
    "cl_khr_extended_bit_ops",
    "cl_khr_il_program",
    "cl_khr_integer_dot_product",
    "cl_khr_spirv_queries",
    "cl_khr_subgroup_extended_types",
    "cl_khr_subgroup_rotate",
    "cl_khr_subgroup_shuffle",
    "cl_khr_subgroup_shuffle_relative",
    "cl_khr_suggested_local_work_size",
];

pub fn names(profile: &Profile) -> Names<'static> {
    let of_language = profile.description.features.iter().map(|feature| feature.name());
    of_language.chain(profile.extensions.iter().map(|extension| extension.name())).collect()
}

fn with_twins(mut names: Names<'_>) -> Names<'_> {
    for twins in TWINS {
        if twins.iter().any(|name| names.contains(name)) {
            names.extend(twins);
        }
    }
    names
}

/// Why the device can't have a feature, whatever others it has.
fn obstacle(name: &str, profile: &Profile, implemented: &Names) -> Option<&'static str> {
    let is_too_new =
        profile.description.version == ApiVersion::V1_2 && SINCE_2_0.iter().any(|new| name.starts_with(new));
    match name {
        _ if !implemented.contains(name) => Some("what cranecl does not implement"),
        _ if is_too_new => Some("what OpenCL 1.2 lacks"),
        "cl_ext_buffer_device_address" if profile.memory_place == MemoryPlace::Own => {
            Some("what needs memory = \"host\"")
        }
        "cl_ext_device_fission" if !profile.has_partitions => Some("what needs partitions = true"),
        _ => None,
    }
}

/// `all` stands in place of the base's features.
pub fn choose(reading: &mut Reading, all: Option<Names>, added: Names, removed: Names) -> Result<(), String> {
    let Reading { profile, notes } = reading;
    let cpu = Profile::cpu();
    let implemented = names(&cpu);
    // A misspelling must not leave a feature on.
    if let Some(name) = removed.iter().find(|name| !implemented.contains(*name) || ALWAYS.contains(name)) {
        return Err(format!("remove has {name:?}, which is no optional feature of cranecl's"));
    }
    let inherited = if all.is_some() { Names::new() } else { names(profile) };
    let asked = &all.unwrap_or_default() | &added;
    let brought = BRINGS.iter().filter(|(name, _)| asked.contains(name)).map(|(_, other)| *other);
    let wanted = with_twins(asked.iter().copied().chain(inherited).chain(brought).chain(ALWAYS).collect());
    let mut chosen = &wanted - &with_twins(removed);

    let mut dropped = std::collections::BTreeMap::<String, Vec<String>>::new();
    loop {
        let lack = |name: &str| NEEDS.iter().find(|(part, needed)| name.contains(part) && !chosen.contains(needed));
        let reason = |name| {
            let obstacle = obstacle(name, profile, &implemented).map(String::from);
            obstacle.or_else(|| Some(format!("what needs {}", lack(name)?.1)))
        };
        let Some((name, reason)) = chosen.iter().find_map(|&name| Some((name, reason(name)?))) else { break };
        chosen.remove(name);
        if asked.contains(name) {
            dropped.entry(reason).or_default().push(name.escape_debug().to_string());
        }
    }
    notes.extend(dropped.iter().map(|(reason, names)| format!("dropped {reason}: {}", names.join(" "))));

    profile.extensions = cpu.extensions.into_iter().filter(|extension| chosen.contains(extension.name())).collect();
    let description = &mut profile.description;
    description.features = cpu.description.features.into_iter().filter(|own| chosen.contains(own.name())).collect();
    if let Some(lacking) = DEMANDED_BY_3_1.iter().find(|name| !chosen.contains(*name))
        && description.version == ApiVersion::V3_1
    {
        description.version = ApiVersion::V3_0;
        notes.push(format!("version is \"3.0\", not \"3.1\", which demands {lacking}"));
    }
    Ok(())
}
