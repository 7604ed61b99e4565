//! What the API says of the language's optional features agrees with what kernels find.

use super::calls::*;

#[test]
fn each_query_agrees_with_its_macro() {
    let s = Session::new();
    let bits = |name| match query_code!(clGetDeviceInfo(s.device, name)) {
        CL_SUCCESS => {
            query!(u8, clGetDeviceInfo(s.device, name)).iter().rfold(0, |all, &byte| all << 8 | u64::from(byte))
        }
        _ => 0,
    };
    let (half_config, float_atomics) = (0x1033, 0x4231);
    let pairs = [
        ("cl_khr_fp16", bits(half_config)),
        ("cl_khr_fp16", bits(CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF)),
        ("cl_intel_required_subgroup_size", bits(CL_DEVICE_SUB_GROUP_SIZES_INTEL)),
        ("__opencl_c_subgroups", bits(CL_DEVICE_MAX_NUM_SUB_GROUPS)),
        ("__opencl_c_generic_address_space", bits(CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT)),
        ("__opencl_c_program_scope_global_variables", bits(CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE)),
        ("__opencl_c_work_group_collective_functions", bits(CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT)),
        ("__opencl_c_atomic_scope_all_devices", bits(CL_DEVICE_SVM_CAPABILITIES) & CL_DEVICE_SVM_ATOMICS),
        ("__opencl_c_ext_fp32_local_atomic_add", bits(float_atomics) & 1 << 17),
        ("__opencl_c_integer_dot_product_input_4x8bit", bits(CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES) & 2),
        ("__opencl_c_kernel_clock_scope_sub_group", bits(CL_DEVICE_KERNEL_CLOCK_CAPABILITIES_KHR) & 4),
    ];
    let check = |(name, bits): (&str, u64)| format!("#if defined({name}) != {}\n#error {name}\n#endif\n", bits.min(1));
    assert_eq!(s.build(&pairs.map(check).concat(), "-cl-std=CL3.0").err().map(|failure| failure.log), None);
}
