//! The platform, devices, sub-devices, contexts and queues.

use super::calls::*;

fn partition(device: cl_device_id, properties: &[isize]) -> Result<Vec<cl_device_id>, cl_int> {
    let (mut devices, mut count) = ([null_mut(); 8], 0);
    match cl!(clCreateSubDevices(device, properties.as_ptr(), 8, devices.as_mut_ptr(), &mut count)) {
        CL_SUCCESS => Ok(devices[..count as usize].into()),
        code => Err(code),
    }
}

fn units(device: cl_device_id) -> u32 {
    query!(u32, clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS))[0]
}

fn context_of(devices: &[cl_device_id]) -> cl_context {
    create!(clCreateContext(null(), devices.len() as u32, devices.as_ptr(), None, null_mut())).unwrap()
}

fn with_four_units(body: impl FnOnce(&Session)) {
    success(in_own_process(&[("CRANECL_THREADS", "4")], || body(&Session::new())));
}

#[test]
fn names_and_versions_fit_the_buffers_that_clients_give() {
    let s = Session::new();
    assert_eq!(query_text!(clGetPlatformInfo(s.platform, CL_PLATFORM_NAME)), "cranecl");
    assert!(query_text!(clGetDeviceInfo(s.device, CL_DEVICE_VERSION)).starts_with("OpenCL 3.1 "));
    for name in [CL_DEVICE_NAME, CL_DEVICE_VENDOR, CL_DRIVER_VERSION, CL_DEVICE_VERSION, CL_DEVICE_OPENCL_C_VERSION] {
        assert!((1..100).contains(&query_text!(clGetDeviceInfo(s.device, name)).len()), "{name:#x}");
    }
    let extensions = query_text!(clGetDeviceInfo(s.device, CL_DEVICE_EXTENSIONS));
    let versioned = query!(u8, clGetDeviceInfo(s.device, CL_DEVICE_EXTENSIONS_WITH_VERSION));
    assert!(extensions.len() < 4096);
    assert_eq!(extensions.split(' ').count(), versioned.len() / size_of::<cl_name_version>());
}

#[test]
fn the_platform_lists_the_extensions_of_its_device() {
    let s = Session::new();
    let extensions = query_text!(clGetPlatformInfo(s.platform, CL_PLATFORM_EXTENSIONS));
    assert_eq!(extensions, query_text!(clGetDeviceInfo(s.device, CL_DEVICE_EXTENSIONS)));
    assert!(["cl_khr_icd", "cl_khr_fp64"].iter().all(|name| extensions.split(' ').any(|listed| listed == *name)));
}

#[test]
fn vector_widths_are_ones_that_clients_have_kernels_for() {
    let s = Session::new();
    let preferred = CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR..=CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE;
    for name in preferred.chain(CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR..=CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE) {
        assert!([1, 4, 8, 16].contains(&query!(u32, clGetDeviceInfo(s.device, name))[0]), "{name:#x}");
    }
}

#[test]
fn unknown_queries_and_short_buffers_are_refused() {
    const ANOTHER_VENDORS_QUERY: u32 = 0x4000;
    let s = Session::new();
    assert_eq!(query_code!(clGetDeviceInfo(s.device, ANOTHER_VENDORS_QUERY)), CL_INVALID_VALUE);
    let mut name = [b'?'; 7];
    assert_eq!(cl!(clGetPlatformInfo(s.platform, CL_PLATFORM_NAME, 7, to(&mut name), null_mut())), CL_INVALID_VALUE);
    assert_eq!(name, [b'?'; 7]);
}

#[test]
fn devices_are_found_by_type() {
    let s = Session::new();
    for (device_type, code, count) in [
        (CL_DEVICE_TYPE_ALL, CL_SUCCESS, 1),
        (CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU, CL_SUCCESS, 1),
        (CL_DEVICE_TYPE_GPU, CL_DEVICE_NOT_FOUND, 0),
        (0, CL_INVALID_DEVICE_TYPE, 0),
        (1 << 20, CL_INVALID_DEVICE_TYPE, 0),
    ] {
        let mut found = 9;
        assert_eq!((cl!(clGetDeviceIDs(s.platform, device_type, 0, null_mut(), &mut found)), found), (code, count));
    }
}

#[test]
fn context_properties_are_checked_and_given_back() {
    let s = Session::new();
    let context = |list: &[isize], data| create!(clCreateContext(list.as_ptr(), 1, &s.device, None, data));
    let platform = s.platform as isize;
    let good = [CL_CONTEXT_PLATFORM, platform, 0];
    assert_eq!(query!(isize, clGetContextInfo(context(&good, null_mut()).unwrap(), CL_CONTEXT_PROPERTIES)), good);
    assert!(query!(isize, clGetContextInfo(s.context, CL_CONTEXT_PROPERTIES)).is_empty());
    let repeated = [CL_CONTEXT_PLATFORM, platform, CL_CONTEXT_PLATFORM, platform, 0];
    assert_eq!(context(&repeated, null_mut()), Err(CL_INVALID_PROPERTY));
    assert_eq!(context(&[0x7777, 1, 0], null_mut()), Err(CL_INVALID_PROPERTY));
    assert_eq!(context(&good, s.platform), Err(CL_INVALID_VALUE));
}

#[test]
fn queue_properties_are_checked_and_can_be_changed() {
    let s = Session::new();
    let queue = |list: &[u64]| create!(clCreateCommandQueueWithProperties(s.context, s.device, list.as_ptr()));
    let name = CL_QUEUE_PROPERTIES.into();
    assert_eq!(queue(&[name, 1 << 20, 0]), Err(CL_INVALID_VALUE));
    assert_eq!(queue(&[CL_QUEUE_SIZE.into(), 1024, 0]), Err(CL_INVALID_VALUE));
    let list = [name, CL_QUEUE_PROFILING_ENABLE, 0];
    let (queue, mut before) = (queue(&list).unwrap(), 0);
    assert_eq!(query!(u64, clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES_ARRAY)), list);
    ok(cl!(clSetCommandQueueProperty(queue, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, CL_TRUE, &mut before)));
    assert_eq!(before, CL_QUEUE_PROFILING_ENABLE);
    assert_eq!(query!(u64, clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES)), [3]);
}

#[test]
fn the_device_and_the_host_share_a_clock() {
    let (s, mut device, mut host, mut later) = (Session::new(), 0, 0, 0);
    ok(cl!(clGetDeviceAndHostTimer(s.device, &mut device, &mut host)));
    ok(cl!(clGetHostTimer(s.device, &mut later)));
    assert!(0 < device && device == host && host <= later);
    assert_eq!(cl!(clGetHostTimer(s.device, null_mut())), CL_INVALID_VALUE);
}

#[test]
fn devices_are_partitioned_equally_or_by_counts() {
    with_four_units(|s| {
        let sizes = |list: &[isize]| partition(s.device, list).map(|parts| parts.into_iter().map(units).collect());
        assert_eq!(sizes(&[CL_DEVICE_PARTITION_EQUALLY, 2, 0]), Ok(vec![2, 2]));
        assert_eq!(sizes(&[CL_DEVICE_PARTITION_EQUALLY, 3, 0]), Ok(vec![3]));
        assert_eq!(sizes(&[CL_DEVICE_PARTITION_EQUALLY, 4, 0]), Err(CL_DEVICE_PARTITION_FAILED));
        assert_eq!(sizes(&[CL_DEVICE_PARTITION_EQUALLY, 5, 0]), Err(CL_INVALID_DEVICE_PARTITION_COUNT));
        assert_eq!(sizes(&[CL_DEVICE_PARTITION_BY_COUNTS, 3, 2, 0, 0]), Err(CL_INVALID_DEVICE_PARTITION_COUNT));
        assert_eq!(sizes(&[CL_DEVICE_PARTITION_BY_COUNTS, -1, 0, 0]), Err(CL_INVALID_DEVICE_PARTITION_COUNT));
        assert_eq!(sizes(&[CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, 1, 0]), Err(CL_INVALID_VALUE));
        let list = [CL_DEVICE_PARTITION_BY_COUNTS, 3, 1, 0, 0];
        let part = partition(s.device, &list).unwrap()[0];
        assert_eq!(query!(isize, clGetDeviceInfo(part, CL_DEVICE_PARTITION_TYPE)), list);
        assert_eq!(query!(*mut c_void, clGetDeviceInfo(part, CL_DEVICE_PARENT_DEVICE)), [s.device]);
        assert_eq!(create!(clCreateCommandQueue(s.context, part, 0)), Err(CL_INVALID_DEVICE));
        ok(cl!(clReleaseDevice(part)));
        assert_eq!(cl!(clRetainDevice(part)), CL_INVALID_DEVICE);
    });
}

#[test]
fn a_device_of_one_unit_offers_no_partition() {
    with_four_units(|s| {
        let offer = |device| {
            let most = query!(u32, clGetDeviceInfo(device, CL_DEVICE_PARTITION_MAX_SUB_DEVICES))[0];
            let by_fission = query!(u64, clGetDeviceInfo(device, CL_DEVICE_PARTITION_TYPES_EXT)).len();
            (most, query!(isize, clGetDeviceInfo(device, CL_DEVICE_PARTITION_PROPERTIES)), by_fission)
        };
        assert_eq!(offer(s.device), (4, vec![CL_DEVICE_PARTITION_EQUALLY, CL_DEVICE_PARTITION_BY_COUNTS], 3));
        assert_eq!(offer(partition(s.device, &[CL_DEVICE_PARTITION_EQUALLY, 1, 0]).unwrap()[0]), (0, vec![0], 0));
    });
}

#[test]
fn a_part_made_by_fission_works_in_its_parents_context() {
    with_four_units(|s| {
        let address = cl!(clGetExtensionFunctionAddressForPlatform(s.platform, c"clCreateSubDevicesEXT".as_ptr()));
        // SAFETY: that is the function's type.
        let fission = unsafe { std::mem::transmute::<*mut c_void, clCreateSubDevicesEXT_t>(address) }.unwrap();
        let mut part = null_mut();
        let mut by_names = |last| {
            let list = [CL_DEVICE_PARTITION_BY_NAMES_EXT, 0, last, u64::MAX, 0];
            // SAFETY: the list is terminated, and there is room for one device.
            unsafe { fission(s.device, list.as_ptr(), 1, &mut part, null_mut()) }
        };
        assert_eq!([4, 0, 3].map(&mut by_names), [CL_INVALID_PARTITION_NAME_EXT, CL_INVALID_PARTITION_NAME_EXT, 0]);
        assert_eq!(units(part), 2);
        let (kernel, output) = (s.kernel("kernel void k(global int *o) { *o = 5; }"), s.zeros::<i32>(1));
        ok(set(kernel.handle, 0, output.handle));
        finished(launch(create!(clCreateCommandQueue(s.context, part, 0)).unwrap(), kernel.handle, 1, &[]));
        assert_eq!(output.read(), [5]);
    });
}

#[test]
fn each_device_of_a_context_has_its_own_build() {
    with_four_units(|s| {
        let parts = partition(s.device, &[CL_DEVICE_PARTITION_EQUALLY, 1, 0]).unwrap();
        let context = context_of(&parts);
        let mut source = c"kernel void k(global int *o) { o[N] = N; }".as_ptr();
        let program = create!(clCreateProgramWithSource(context, 1, &mut source, null())).unwrap();
        ok(cl!(clBuildProgram(program, 1, &parts[0], c"-DN=1".as_ptr(), None, null_mut())));
        ok(cl!(clBuildProgram(program, 2, parts[1..].as_ptr(), c"-DN=2".as_ptr(), None, null_mut())));
        assert_eq!(query!(i32, clGetProgramBuildInfo(program, parts[3], CL_PROGRAM_BUILD_STATUS)), [CL_BUILD_NONE]);
        let kernel = create!(clCreateKernel(program, c"k".as_ptr())).unwrap();
        assert_eq!(
            query_code!(clGetKernelWorkGroupInfo(kernel, null_mut(), CL_KERNEL_WORK_GROUP_SIZE)),
            CL_INVALID_DEVICE
        );
        let mut values = [0; 3];
        ok(set(kernel, 0, create!(clCreateBuffer(context, CL_MEM_USE_HOST_PTR, 12, to(&mut values))).unwrap()));
        let run = |part| launch(create!(clCreateCommandQueue(context, part, 0)).unwrap(), kernel, 1, &[]);
        finished(run(parts[0]));
        finished(run(parts[2]));
        assert_eq!((run(parts[3]), values), (Err(CL_INVALID_PROGRAM_EXECUTABLE), [0, 1, 2]));
    });
}

#[test]
fn a_sub_device_uses_what_was_built_for_its_parent() {
    with_four_units(|s| {
        let part = partition(s.device, &[CL_DEVICE_PARTITION_EQUALLY, 1, 0]).unwrap()[0];
        let (context, mut source) = (context_of(&[part, s.device]), c"kernel void k() {}".as_ptr());
        let program = create!(clCreateProgramWithSource(context, 1, &mut source, null())).unwrap();
        ok(cl!(clBuildProgram(program, 1, &s.device, null(), None, null_mut())));
        assert_eq!(query!(i32, clGetProgramBuildInfo(program, part, CL_PROGRAM_BUILD_STATUS)), [CL_BUILD_SUCCESS]);
        let kernel = create!(clCreateKernel(program, c"k".as_ptr())).unwrap();
        finished(launch(create!(clCreateCommandQueue(context, part, 0)).unwrap(), kernel, 1, &[]));
    });
}

#[test]
fn absent_features_give_the_errors_of_the_specification() {
    let s = Session::new();
    assert_eq!(create!(clCreateFromGLBuffer(s.context, 0, 1)), Err(CL_INVALID_CONTEXT));
    let built_in = create!(clCreateProgramWithBuiltInKernels(s.context, 1, &s.device, c"k".as_ptr()));
    assert_eq!(built_in, Err(CL_INVALID_VALUE));
}
