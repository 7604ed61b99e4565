//! Limits and features are enforced, not only reported.

use super::*;

const GPU: (&str, &str) = ("CRANECL_DEVICE", "gpu");
const NOTHING: &str = "kernel void k(global int *o) { o[get_global_id(0)] = 1; }";

fn launch_groups(s: &Session, kernel: &Kernel, global: [usize; 3], local: [usize; 3]) -> Option<cl_int> {
    enqueue!(clEnqueueNDRangeKernel(s.queue, kernel.handle, 3, null(), global.as_ptr(), local.as_ptr())).err()
}

#[test]
fn too_much_local_memory_fails() {
    passes_only_on_cpu(GPU, "needs 65536 bytes of local memory; the limit is 49152", |s| {
        let source = "kernel void k(global int *o) { local int t[16384]; t[*o] = 1; *o = t[*o]; }";
        s.kernel(source).run(1, &[&s.zeros::<i32>(1)]);
    });
    passes_only_on_cpu(GPU, "needs 49153 bytes of local memory; the limit is 49152", |s| {
        let kernel = s.kernel("kernel void k(local int *t) { *t = 1; }");
        [49152, 49153].into_iter().for_each(|bytes| kernel.run(1, &[&Local(bytes)]));
    });
}

#[test]
fn too_large_a_work_group_fails() {
    for (device, side) in [("gpu", 64), ("mobile-gpu", 32), ("minimal", 16)] {
        passes_only_on_cpu(("CRANECL_DEVICE", device), "CL_INVALID_WORK_GROUP_SIZE", |s| {
            s.kernel(NOTHING).run(Range::new(&[side; 2]).local(&[side; 2]), &[&s.zeros::<i32>(side)]);
        });
    }
    passes_only_on_cpu(GPU, "CL_INVALID_WORK_ITEM_SIZE", |s| {
        s.kernel(NOTHING).run(Range::new(&[1, 1, 128]).local(&[1, 1, 128]), &[&s.zeros::<i32>(1)]);
    });
}

#[test]
fn a_size_other_than_the_required_one_is_the_first_fault() {
    on("minimal", |s| {
        let kernel = s.kernel("__attribute__((reqd_work_group_size(64, 1, 1))) kernel void k() {}");
        assert_eq!(launch_groups(s, &kernel, [65, 1, 1], [65, 1, 1]), Some(CL_INVALID_WORK_GROUP_SIZE));
    });
}

#[test]
fn the_default_local_size_keeps_to_the_limits() {
    let file = profile("work_group_size = 24\nwork_item_sizes = [24, 24, 2]");
    on(file.to_str().unwrap(), |s| {
        let kernel = s.kernel("kernel void k(global int *o) { for (int d = 0; d < 3; d++) o[d] = get_local_size(d); }");
        for (global, local) in [([4096, 1, 1], [16, 1, 1]), ([1, 1, 4096], [1, 1, 2])] {
            let sizes = s.zeros::<i32>(3);
            kernel.run(Range::new(&global), &[&sizes]);
            assert_eq!(sizes.read(), local);
        }
    });
}

#[test]
fn double_fails_where_it_is_missing() {
    passes_only_on_cpu(("CRANECL_DEVICE", "mobile-gpu"), "'double' needs cl_khr_fp64", |s| {
        s.kernel("kernel void k(global float *o) { double x = *o; *o = x * x; }").run(1, &[&s.zeros::<f32>(1)]);
    });
}

#[test]
fn what_clang_refuses_fails() {
    passes_only_on_cpu(GPU, "'ctz' is new in OpenCL C 2.0", |s| {
        s.kernel("kernel void k(global int *p) { *p = ctz(*p); }");
    });
}

#[test]
fn the_minimal_device_has_no_optional_feature() {
    on("minimal", |s| {
        assert_works(s, 3);
        for (source, lacking) in [
            ("kernel void k(image2d_t i) {}", "__opencl_c_images"),
            ("kernel void k(global int *o) { *o = sub_group_reduce_add(1); }", "subgroups"),
            ("kernel void k(global int *o) { *o = work_group_reduce_add(1); }", "collective"),
            ("kernel void k(global int *o) { generic int *p = o; }", "generic_address_space"),
            ("kernel void k(global long *o) { atom_add(o, 1L); }", "cl_khr_int64_base_atomics"),
            ("kernel void k(global atomic_int *o) { atomic_store(o, 1); }", "__opencl_c_atomic_"),
            ("kernel void k(global half *o) { *o *= *o; }", "cl_khr_fp16"),
            ("kernel void k(global uint *o) { *o = amd_bitalign(*o, *o, *o); }", "cl_amd_media_ops"),
            ("int counter;", "program_scope_global_variables"),
        ] {
            let log = s.build(source, "-cl-std=CL3.0").err().expect(source).log;
            assert!(log.contains(lacking), "{log}");
        }
        for options in ["-cl-std=CL2.0", "-cl-std=CL3.1", "-cl-fp32-correctly-rounded-divide-sqrt"] {
            assert!(s.build(NOTHING, options).is_err(), "{options}");
        }
        let (kernel, output) = (s.build(NOTHING, "-cl-std=CL3.0").unwrap().kernel("k"), s.zeros::<i32>(10));
        ok(output.set(&kernel, 0));
        assert_eq!(launch_groups(s, &kernel, [10, 1, 1], [4, 1, 1]), Some(CL_INVALID_WORK_GROUP_SIZE));
        let out_of_order = create!(clCreateCommandQueue(s.context, s.device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE));
        assert_eq!(out_of_order, Err(CL_INVALID_QUEUE_PROPERTIES));
        assert!(cl!(clSVMAlloc(s.context, 0, 64, 0)).is_null());
        assert_eq!(create!(clCreateProgramWithIL(s.context, from(&[0; 5]), 20)), Err(CL_INVALID_OPERATION));
        assert_eq!(cl!(clGetHostTimer(s.device, &mut 0)), CL_INVALID_OPERATION);
        let halves = [CL_DEVICE_PARTITION_EQUALLY, 1, 0];
        assert_eq!(cl!(clCreateSubDevices(s.device, halves.as_ptr(), 0, null_mut(), &mut 0)), CL_INVALID_VALUE);
    });
}

#[test]
fn memory_runs_out_and_comes_back() {
    on("minimal", |s| {
        assert_eq!(new_buffer(s, 0, (256 << 20) + 1), Err(CL_INVALID_BUFFER_SIZE));
        let buffers = [(); 4].map(|()| new_buffer(s, 0, 64 << 20).unwrap());
        assert_eq!(new_buffer(s, 0, 1), Err(CL_MEM_OBJECT_ALLOCATION_FAILURE));
        ok(cl!(clReleaseMemObject(buffers[0])));
        new_buffer(s, 0, 64 << 20).unwrap();
    });
}

#[test]
fn a_launch_keeps_to_the_limits_on_its_arguments() {
    passes_only_on_cpu(GPU, "needs 65540 bytes in a constant buffer; the limit is 65536", |s| {
        let kernel = s.kernel("kernel void k(constant int *c) {}");
        [16384, 16385].into_iter().for_each(|length| kernel.run(1, &[&s.zeros::<i32>(length)]));
    });
    passes_only_on_cpu(GPU, "needs 9 constant arguments; the limit is 8", |s| {
        let params = Vec::from_iter((0..9).map(|number| format!("constant int *c{number}"))).join(", ");
        s.kernel(&format!("kernel void k({params}) {{}}")).run(1, &[&s.zeros::<i32>(1) as &dyn Argument; 9]);
    });
    passes_only_on_cpu(("CRANECL_DEVICE", "minimal"), "needs 1028 bytes of parameters; the limit is 1024", |s| {
        s.kernel("typedef struct { int a[256]; } S; kernel void k(S s, int i) {}").run(1, &[&[[0; 16]; 16], &0]);
    });
    passes_only_on_cpu(GPU, "the constant 'table' has 80000 bytes; the limit is 65536", |s| {
        s.kernel("constant int table[20000] = {1}; kernel void k(global int *o) { *o = table[*o]; }");
    });
    passes_only_on_cpu(GPU, "CL_MISALIGNED_SUB_BUFFER_OFFSET", |s| {
        sub_buffer(s.zeros::<u8>(1024).handle, 0, 128, 128).unwrap();
    });
}

#[test]
fn the_sub_group_size_is_the_profiles() {
    for (device, size) in [("gpu", 32), ("mobile-gpu", 16)] {
        on(device, |s| {
            let source = "kernel void k(global int *o) { o[get_global_id(0)] = sub_group_reduce_add(1); }";
            let output = s.zeros::<i32>(128);
            s.build(source, "-cl-std=CL3.0").unwrap().kernel("k").run(Range::groups(1, 128), &[&output]);
            assert_eq!(output.read(), [size; 128]);
        });
    }
}

#[test]
fn a_device_without_denormals_flushes_floats_in_every_tier_and_moves_their_bits() {
    const SOURCE: &str = "kernel void k(global float *all, global double *wide) {
        global float *o = all + 8 * get_global_id(0);
        float tiny = o[0], least = o[1];
        o[1] = least * -0.5f;
        o[2] = tiny * 0x1p30f;
        o[3] = tiny > 0;
        o[4] = ldexp(least, -2);
        float known = 0x1p-100f;
        o[5] = known * 0x1p-40f;
        o[6] = vload2(0, o).x;
        o[7] = (least * (float2)(0.5f, 2.0f)).y;
        wide[get_global_id(0)] /= 2;
    }";
    let file = profile("denormals = false");
    for backend in BACKENDS.into_iter().chain(wide_backends()).chain([""]) {
        with(&[("CRANECL_DEVICE", file.to_str().unwrap()), ("CRANECL_BACKEND", backend)], |s| {
            let (tiny, least) = (1234, f32::MIN_POSITIVE.to_bits());
            let (floats, doubles) = (s.buffer(&[[tiny, least, 1, 1, 1, 1, 1, 1]; 64]), s.buffer(&[6_u64; 64]));
            s.kernel(SOURCE).run(64, &[&floats, &doubles]);
            assert_eq!(floats.read(), [[tiny, 1 << 31, 0, 0, 0, 0, tiny, 2 * least]; 64]);
            assert_eq!(doubles.read(), [3; 64]);
        });
    }
    passes_only_on_cpu(("CRANECL_DEVICE", "mobile-gpu"), "left: [0]", |s| {
        let value = s.buffer(&[4_u32]);
        s.kernel("kernel void k(global float *o) { *o *= 2; }").run(1, &[&value]);
        assert_eq!(value.read(), [8]);
    });
}

#[test]
fn only_a_user_gives_a_device_a_vendors_name() {
    let file = profile("name = 'Acme 9000'\nvendor = 'Acme'\nvendor_id = 0xac3e\nversion = '1.2'");
    on(file.to_str().unwrap(), |s| {
        let texts = [CL_DEVICE_NAME, CL_DEVICE_VENDOR].map(|query| query_text!(clGetDeviceInfo(s.device, query)));
        assert_eq!(texts, ["Acme 9000", "Acme"]);
        assert_eq!(query!(u32, clGetDeviceInfo(s.device, CL_DEVICE_VENDOR_ID)), [0xac3e]);
        assert!(s.build(NOTHING, "-cl-std=CL3.0").is_err() && cl!(clSVMAlloc(s.context, 0, 64, 0)).is_null());
    });
}

#[test]
fn a_bad_choice_gives_no_device() {
    let output = in_own_process(&[("CRANECL_DEVICE", "cpu,gup")], || {
        let mut platform = null_mut();
        // Some loaders hide a platform that has no device.
        let code = match cl!(clGetPlatformIDs(1, &mut platform, null_mut())) {
            CL_SUCCESS => cl!(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, null_mut(), &mut 0)),
            code => code,
        };
        assert!([CL_PLATFORM_NOT_FOUND_KHR, CL_DEVICE_NOT_FOUND].contains(&code));
    });
    assert!(text(&output.stderr).contains(r#"CRANECL_DEVICE is bad: "gup": it must be cpu, gpu,"#));
    success(output);
}
