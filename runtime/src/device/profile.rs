//! What tells one device from another. Every query and every check of an argument reads it from here.

use crate::{ImageType, Memory};
use cranecl_compiler::ir::DeviceDescription;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Profile {
    pub name: String,
    pub vendor: String,
    pub vendor_id: u32,
    pub kind: DeviceKind,
    /// Whether a launch fails beyond the limits that the CPU could exceed.
    pub is_stand_in: bool,
    pub has_out_of_order_queues: bool,
    pub has_partitions: bool,
    pub has_native_kernels: bool,
    pub has_timers: bool,
    /// All that the compiler needs to know.
    pub description: DeviceDescription,
    pub extensions: Vec<ApiExtension>,
    pub memory_place: MemoryPlace,
    pub sharing: Sharing,
    /// Of all memory objects together. The machine may allow less.
    pub memory_bytes: u64,
    /// Of one memory object. The machine may allow less.
    pub allocation_bytes: u64,
    pub constant_buffer_bytes: u64,
    /// Of one program-scope variable.
    pub variable_bytes: u64,
    pub arguments: ArgumentLimits,
    /// Of a sub-buffer's offset, in bytes.
    pub sub_buffer_alignment: usize,
    pub images: ImageLimits,
    /// Of the rows of a 2D image over a buffer, in pixels.
    pub image_pitch_alignment: usize,
    pub cache_line_bytes: u32,
    pub vector_bytes: u32,
    /// Groups of such sizes fill the vector code's lanes.
    pub preferred_group_multiple: usize,
}

impl Profile {
    /// The host's CPU, with all that cranecl implements.
    pub fn cpu() -> Self {
        Self {
            name: format!("cranecl CPU ({})", std::env::consts::ARCH),
            vendor: "cranecl".into(),
            // Applications that know a vendor's id use that vendor's extensions. We have none of our own.
            vendor_id: 0,
            kind: DeviceKind::Cpu,
            is_stand_in: false,
            has_out_of_order_queues: true,
            has_partitions: true,
            has_native_kernels: true,
            has_timers: true,
            description: DeviceDescription::cpu(),
            extensions: ApiExtension::ALL.into(),
            memory_place: MemoryPlace::Host,
            sharing: Sharing::System,
            memory_bytes: u64::MAX,
            allocation_bytes: u64::MAX,
            constant_buffer_bytes: 64 << 20,
            variable_bytes: 64 << 20,
            arguments: ArgumentLimits {
                constants: 128,
                read_images: 128,
                write_images: 128,
                read_write_images: 128,
                samplers: 128,
            },
            sub_buffer_alignment: Memory::ALIGNMENT,
            images: ImageLimits::GREATEST,
            image_pitch_alignment: 1,
            cache_line_bytes: 64,
            vector_bytes: 16,
            preferred_group_multiple: 16,
        }
    }

    pub fn has(&self, extension: ApiExtension) -> bool {
        self.extensions.contains(&extension)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeviceKind {
    Cpu,
    Gpu,
    Accelerator,
}

/// Where a device finds the bytes of memory objects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemoryPlace {
    /// Where the host does, so nothing is ever copied between them.
    Host,
    /// In a copy that the host reaches only through commands.
    Own,
}

/// How many parameters of each kind a kernel may have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ArgumentLimits {
    pub constants: u32,
    pub read_images: u32,
    pub write_images: u32,
    pub read_write_images: u32,
    pub samplers: u32,
}

/// How far a device shares addresses with the host. Each level includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sharing {
    None,
    /// Of the driver's allocations, which the host maps to use them.
    Coarse,
    /// Of the driver's allocations, which both may use at once.
    Fine,
    /// Of all the process's memory.
    System,
}

/// In pixels along a side, or in layers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageLimits {
    pub line_of_buffer: usize,
    pub plane: usize,
    pub volume: usize,
    pub layers: usize,
}

impl ImageLimits {
    /// No device may have more.
    pub const GREATEST: Self = Self { line_of_buffer: 1 << 27, plane: 16384, volume: 2048, layers: 2048 };

    /// The greatest width, height and number of layers.
    pub fn of(self, image_type: ImageType) -> [usize; 3] {
        match image_type {
            ImageType::Line => [self.plane, 1, 1],
            ImageType::LineOfBuffer => [self.line_of_buffer, 1, 1],
            ImageType::LineArray => [self.plane, 1, self.layers],
            ImageType::Plane => [self.plane, self.plane, 1],
            ImageType::PlaneArray => [self.plane, self.plane, self.layers],
            ImageType::Volume => [self.volume; 3],
        }
    }
}

macro_rules! extensions {
    ($($variant:ident $name:literal)*) => {
        /// An extension that concerns the API alone.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum ApiExtension {
            $($variant,)*
        }

        impl ApiExtension {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

extensions! {
    CreateCommandQueue "cl_khr_create_command_queue"
    DeviceFission "cl_ext_device_fission"
    Icd "cl_khr_icd"
    DeviceUuid "cl_khr_device_uuid"
    SuggestedLocalWorkSize "cl_khr_suggested_local_work_size"
    BufferDeviceAddress "cl_ext_buffer_device_address"
    ImmutableMemoryObjects "cl_ext_immutable_memory_objects"
    ImageRequirementsInfo "cl_ext_image_requirements_info"
    ImageFromBuffer "cl_ext_image_from_buffer"
    UnifiedSharedMemory "cl_intel_unified_shared_memory"
    IlProgram "cl_khr_il_program"
    SpirvQueries "cl_khr_spirv_queries"
    SpirvLinkOnce "cl_khr_spirv_linkonce_odr"
    SpirvNoIntegerWrap "cl_khr_spirv_no_integer_wrap_decoration"
    SpirvIntelSubGroups "cl_intel_spirv_subgroups"
    CommandBuffer "cl_khr_command_buffer"
    MutableDispatch "cl_khr_command_buffer_mutable_dispatch"
    MultiDeviceBuffer "cl_khr_command_buffer_multi_device"
    Semaphore "cl_khr_semaphore"
    PriorityHints "cl_khr_priority_hints"
    ThrottleHints "cl_khr_throttle_hints"
}
