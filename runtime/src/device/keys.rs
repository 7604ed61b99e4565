//! The keys of a profile's file, by the type of their values. Reading, writing and importing all go by these tables.

use super::{DeviceKind, MemoryPlace, Profile, Sharing};
use cranecl_compiler::ir::{ApiVersion, SUB_GROUP_SIZES};

pub const TYPES: [(&str, DeviceKind); 3] =
    [("cpu", DeviceKind::Cpu), ("gpu", DeviceKind::Gpu), ("accelerator", DeviceKind::Accelerator)];
pub const MEMORIES: [(&str, MemoryPlace); 2] = [("host", MemoryPlace::Host), ("own", MemoryPlace::Own)];
pub const SHARINGS: [(&str, Sharing); 4] =
    [("none", Sharing::None), ("coarse", Sharing::Coarse), ("fine", Sharing::Fine), ("system", Sharing::System)];
/// Each with the one that stands for it. OpenCL 3.0 is 2.x with its features made optional.
pub const VERSIONS: [(&str, ApiVersion); 8] = [
    ("1.2", ApiVersion::V1_2),
    ("3.0", ApiVersion::V3_0),
    ("3.1", ApiVersion::V3_1),
    ("1.0", ApiVersion::V1_2),
    ("1.1", ApiVersion::V1_2),
    ("2.0", ApiVersion::V3_0),
    ("2.1", ApiVersion::V3_0),
    ("2.2", ApiVersion::V3_0),
];

pub fn word_for<T: PartialEq>(words: &[(&'static str, T)], value: T) -> &'static str {
    words.iter().find(|(_, own)| *own == value).expect("every value has a word").0
}

pub struct Switch {
    pub key: &'static str,
    pub field: fn(&mut Profile) -> &mut bool,
}

pub const SWITCHES: [Switch; 8] = [
    Switch { key: "pedantic", field: |profile| &mut profile.description.is_pedantic },
    Switch { key: "denormals", field: |profile| &mut profile.description.has_denormals },
    Switch { key: "exact_division", field: |profile| &mut profile.description.has_exact_division },
    Switch { key: "non_uniform_groups", field: |profile| &mut profile.description.has_non_uniform_groups },
    Switch { key: "out_of_order_queues", field: |profile| &mut profile.has_out_of_order_queues },
    Switch { key: "partitions", field: |profile| &mut profile.has_partitions },
    Switch { key: "native_kernels", field: |profile| &mut profile.has_native_kernels },
    Switch { key: "timers", field: |profile| &mut profile.has_timers },
];

#[derive(Clone, Copy, PartialEq)]
pub enum Measure {
    /// At most what `cpu` has.
    Bytes,
    /// Likewise.
    Count,
    /// Between these.
    PowerOfTwo(u64, u64),
}

pub struct Limit {
    pub key: &'static str,
    pub measure: Measure,
    /// Those of `clGetDeviceInfo`, of which the least answer counts.
    pub queries: &'static [&'static str],
    pub get: fn(&Profile) -> u64,
    pub set: fn(&mut Profile, u64),
}

impl Limit {
    /// The nearest that cranecl implements.
    pub fn nearest(&self, value: u64) -> u64 {
        match self.measure {
            Measure::Bytes | Measure::Count => value.min((self.get)(&Profile::cpu())),
            Measure::PowerOfTwo(least, most) => value.clamp(least, most).next_power_of_two(),
        }
    }
}

macro_rules! limits {
    ($($key:literal, $measure:expr, $($field:ident).+, [$($query:literal),*];)*) => {
        #[allow(clippy::unnecessary_cast, reason = "the fields' types differ")]
        pub const LIMITS: &[Limit] = {
            use Measure::*;
            &[$(Limit {
                key: $key,
                measure: $measure,
                queries: &[$(concat!("CL_DEVICE_", $query)),*],
                get: |profile| profile.$($field).+ as u64,
                set: |profile, value| profile.$($field).+ = value as _,
            },)*]
        };
    };
}

const SUB_GROUPS: Measure = Measure::PowerOfTwo(SUB_GROUP_SIZES[0] as u64, SUB_GROUP_SIZES[4] as u64);

limits! {
    "global_memory", Bytes, memory_bytes, ["GLOBAL_MEM_SIZE"];
    "allocation", Bytes, allocation_bytes, ["MAX_MEM_ALLOC_SIZE"];
    "local_memory", Bytes, description.local_memory_bytes, ["LOCAL_MEM_SIZE"];
    "private_memory", Bytes, description.private_memory_bytes, [];
    "constant_buffer", Bytes, constant_buffer_bytes, ["MAX_CONSTANT_BUFFER_SIZE"];
    "program_variable", Bytes, variable_bytes, ["MAX_GLOBAL_VARIABLE_SIZE"];
    "parameters", Bytes, description.parameter_bytes, ["MAX_PARAMETER_SIZE"];
    "printf_buffer", Bytes, description.printf_buffer_bytes, ["PRINTF_BUFFER_SIZE"];
    "sub_buffer_alignment", PowerOfTwo(128, 1 << 16), sub_buffer_alignment, [];
    "work_group_size", Count, description.max_group_size, ["MAX_WORK_GROUP_SIZE"];
    "sub_group_size", SUB_GROUPS, description.sub_group_size, [];
    "constant_arguments", Count, arguments.constants, ["MAX_CONSTANT_ARGS"];
    "read_images", Count, arguments.read_images, ["MAX_READ_IMAGE_ARGS"];
    "write_images", Count, arguments.write_images, ["MAX_WRITE_IMAGE_ARGS"];
    "read_write_images", Count, arguments.read_write_images, ["MAX_READ_WRITE_IMAGE_ARGS"];
    "samplers", Count, arguments.samplers, ["MAX_SAMPLERS"];
    "image_2d_size", Count, images.plane, ["IMAGE2D_MAX_WIDTH", "IMAGE2D_MAX_HEIGHT"];
    "image_3d_size", Count, images.volume, ["IMAGE3D_MAX_WIDTH", "IMAGE3D_MAX_HEIGHT", "IMAGE3D_MAX_DEPTH"];
    "image_array_size", Count, images.layers, ["IMAGE_MAX_ARRAY_SIZE"];
    "image_buffer_size", Count, images.line_of_buffer, ["IMAGE_MAX_BUFFER_SIZE"];
    "image_pitch_alignment", PowerOfTwo(1, 4096), image_pitch_alignment, ["IMAGE_PITCH_ALIGNMENT"];
}
