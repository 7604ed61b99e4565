//! The one description of what kernels may use. Device queries, predefined macros and build checks all read it.

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeviceDescription {
    /// Extensions of the language. Each is also a predefined macro.
    pub extensions: Vec<&'static str>,
    /// OpenCL C 3.0's `__opencl_c_*` features.
    pub features: Vec<&'static str>,
    /// Work-items in a group, and along each of its dimensions.
    pub max_group_size: u64,
    pub local_memory_bytes: u64,
    /// For each work-item.
    pub private_memory_bytes: u64,
    /// Of all of a kernel's arguments together.
    pub parameter_bytes: u64,
    pub printf_buffer_bytes: u64,
}

impl DeviceDescription {
    /// The host's CPU as a device. It is the same on every host.
    pub fn cpu() -> Self {
        Self {
            extensions: vec![
                "cl_khr_byte_addressable_store",
                "cl_khr_fp64",
                "cl_khr_global_int32_base_atomics",
                "cl_khr_global_int32_extended_atomics",
                "cl_khr_local_int32_base_atomics",
                "cl_khr_local_int32_extended_atomics",
                "cl_khr_int64_base_atomics",
                "cl_khr_int64_extended_atomics",
                "cl_khr_3d_image_writes",
                "cl_khr_depth_images",
                "cl_khr_image2d_from_buffer",
                "cl_amd_media_ops",
                "cl_amd_media_ops2",
                "cl_amd_popcnt",
                "cl_amd_printf",
                "cl_amd_vec3",
                "cl_amd_fp64",
            ],
            features: vec![
                "__opencl_c_fp64",
                "__opencl_c_int64",
                "__opencl_c_atomic_order_acq_rel",
                "__opencl_c_atomic_order_seq_cst",
                "__opencl_c_atomic_scope_device",
                "__opencl_c_images",
                "__opencl_c_3d_image_writes",
                "__opencl_c_read_write_images",
            ],
            max_group_size: 4096,
            local_memory_bytes: 256 << 10,
            private_memory_bytes: 16 << 20,
            parameter_bytes: 4096,
            printf_buffer_bytes: 16 << 20,
        }
    }

    /// Whether this extension or feature is present.
    pub fn has(&self, name: &str) -> bool {
        self.extensions.contains(&name) || self.features.contains(&name)
    }
}
