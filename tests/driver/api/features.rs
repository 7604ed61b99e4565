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

#[test]
fn sub_group_queries_foretell_what_a_launch_finds() {
    let s = Session::new();
    for (attribute, size, required) in [("", 16, 0), ("__attribute__((intel_reqd_sub_group_size(8)))", 8, 8)] {
        let body = "{ o[0] = get_max_sub_group_size(); o[1] = get_num_sub_groups(); }";
        let kernel = s
            .build(&format!("{attribute} kernel void k(global ulong *o) {body}"), "-cl-std=CL3.0")
            .unwrap()
            .kernel("k");
        let ask = |name, input: &[usize]| {
            query!(usize, clGetKernelSubGroupInfo(kernel.handle, s.device, name, size_of_val(input), from(input)))
        };
        let found = s.zeros::<usize>(2);
        for local in [[3, 1], [10, 5], [64, 2]] {
            kernel.run(Range::new(&local).local(&local), &[&found]);
            let names = [CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE];
            assert_eq!(names.map(|name| ask(name, &local)).concat(), found.read());
        }
        assert_eq!(ask(CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, &[5]), [5 * size, 1, 1]);
        assert_eq!(ask(CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, &[usize::MAX]), [0; 3]);
        assert_eq!(ask(CL_KERNEL_MAX_NUM_SUB_GROUPS, &[]), [4096 / size]);
        assert_eq!(ask(CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL, &[]), [required]);
        let name = CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE;
        assert_eq!(query_code!(clGetKernelSubGroupInfo(kernel.handle, s.device, name, 8, null())), CL_INVALID_VALUE);
        assert!(query!(u64, clGetKernelWorkGroupInfo(kernel.handle, s.device, CL_KERNEL_SPILL_MEM_SIZE_INTEL))[0] > 0);
    }
}

#[test]
fn only_the_newer_languages_allow_uneven_groups() {
    let s = Session::new();
    let outcome = |options| {
        let kernel = s.build("kernel void k() {}", options).unwrap().kernel("k");
        let event = enqueue!(clEnqueueNDRangeKernel(s.queue, kernel.handle, 1, null(), &10, &4));
        event.map(|event| finished(Ok(event)))
    };
    assert_eq!(["-cl-std=CL2.0", "-cl-std=CL3.0"].map(outcome), [Ok(CL_COMMAND_NDRANGE_KERNEL); 2]);
    assert_eq!(["", "-cl-std=CL3.0 -cl-uniform-work-group-size"].map(outcome), [Err(CL_INVALID_WORK_GROUP_SIZE); 2]);
}

#[test]
fn each_program_and_each_device_has_its_own_variables() {
    success(in_own_process(&[("CRANECL_THREADS", "2")], || {
        let (s, mut parts) = (Session::new(), [null_mut(); 2]);
        ok(cl!(clCreateSubDevices(
            s.device,
            [CL_DEVICE_PARTITION_EQUALLY, 1, 0].as_ptr(),
            2,
            parts.as_mut_ptr(),
            null_mut()
        )));
        let context = create!(clCreateContext(null(), 2, parts.as_ptr(), None, null_mut())).unwrap();
        let queues = parts.map(|part| create!(clCreateCommandQueue(context, part, 0)).unwrap());
        let mut count = [0];
        let output = create!(clCreateBuffer(context, CL_MEM_USE_HOST_PTR, 4, to(&mut count))).unwrap();
        for _ in 0..2 {
            let mut source = c"global int count[3] = {5}; kernel void k(global int *o) { *o = ++*count; }".as_ptr();
            let program = create!(clCreateProgramWithSource(context, 1, &mut source, null())).unwrap();
            ok(cl!(clBuildProgram(program, 0, null(), c"-cl-std=CL2.0".as_ptr(), None, null_mut())));
            let name = CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE;
            assert_eq!(query!(usize, clGetProgramBuildInfo(program, parts[1], name)), [12]);
            let kernel = create!(clCreateKernel(program, c"k".as_ptr())).unwrap();
            ok(set(kernel, 0, output));
            let run = |part: usize| {
                finished(launch(queues[part], kernel, 1, &[]));
                count[0]
            };
            assert_eq!([0, 0, 1, 0].map(run), [6, 7, 6, 8]);
        }
    }));
}
