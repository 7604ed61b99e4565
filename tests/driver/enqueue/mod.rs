//! Blocks and device-side enqueue.

mod api;
mod failures;
mod races;
mod tools;

use crate::api::calls::*;
use crate::spirv;
use std::path::Path;

const SOURCE: &str = include_str!("kernels.cl");
const ON_DEVICE: cl_bitfield = CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
const DEFAULT: cl_bitfield = ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT;
/// What the tests' own sources start with, on their first line.
const PRELUDE: &str =
    "#define LATER(...) enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, __VA_ARGS__)";

/// `more` follows the flags.
fn device_queue(cl: &Session, flags: cl_bitfield, more: &[u64]) -> Result<cl_command_queue, cl_int> {
    let properties = [&[CL_QUEUE_PROPERTIES.into(), flags], more, &[0]].concat();
    create!(clCreateCommandQueueWithProperties(cl.context, cl.device, properties.as_ptr()))
}

fn with_default_queue<T>(cl: &Session, work: impl FnOnce(cl_command_queue) -> T) -> T {
    let queue = device_queue(cl, DEFAULT, &[]).unwrap();
    let result = work(queue);
    ok(cl!(clReleaseCommandQueue(queue)));
    result
}

#[track_caller]
fn kernel<'a>(cl: &'a Session, source: &str, options: &str) -> Kernel<'a> {
    cl.build(&format!("{PRELUDE}\n{source}"), &format!("-cl-std=CL2.0 {options}")).unwrap().kernel("k")
}

/// Runs one work-item with a buffer of eight zeros. Gives its final status, and the buffer.
fn outcome(cl: &Session, kernel: &Kernel) -> (cl_int, Vec<i32>) {
    let out = cl.zeros::<i32>(8);
    ok(set(kernel.handle, 0, out.handle));
    let event = launch(cl.queue, kernel.handle, 1, &[]).unwrap();
    assert_eq!(cl!(clFinish(cl.queue)), status(event));
    let status = status(event);
    ok(cl!(clReleaseEvent(event)));
    (status, out.read())
}

fn runs_the_samples(cl: &Session, program: &Program) {
    let expected = [
        ("calls", [11, 202, 9, 6, 0, 0, 0, 0]),
        ("captures", [1, -3, 3, 20, 11, 42, 1, 0]),
        ("ranges", [1000, 20, 480, 3, 0, 1, 64, 0]),
        ("local_memory", [103, 102, 101, 100, 107, 106, 105, 104]),
        ("tree", [1, 3, 9, 27, 81, 243, 243, 0]),
        ("events", [123, 123, 1, 1, 0, 0, 0, 0]),
    ];
    assert_eq!(query!(usize, clGetProgramInfo(program.handle, CL_PROGRAM_NUM_KERNELS)), [expected.len() + 1]);
    with_default_queue(cl, |_| {
        for (name, values) in expected {
            assert_eq!(outcome(cl, &program.kernel(name)), (CL_COMPLETE, values.into()), "{name}");
        }
    });

    let format = cl_image_format { image_channel_order: CL_R, image_channel_data_type: CL_SIGNED_INT32 };
    let image = create!(clCreateImage2D(
        cl.context,
        CL_MEM_COPY_HOST_PTR,
        &format as *const _ as _,
        2,
        1,
        0,
        to(&mut [30, 400])
    ));
    let sampler = create!(clCreateSampler(cl.context, CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST)).unwrap();
    let (queue, pipe) = (device_queue(cl, ON_DEVICE, &[]).unwrap(), crate::pipes::new_pipe(cl, 4, 2).unwrap());
    let (image, out) = (image.unwrap(), cl.zeros::<i32>(1));
    program.kernel("objects").run(1, &[&out, &queue, &image, &sampler, &pipe, &pipe]);
    assert_eq!(out.read(), [434]);
    let released = [cl!(clReleaseMemObject(image)), cl!(clReleaseMemObject(pipe)), cl!(clReleaseSampler(sampler))];
    released.into_iter().chain([cl!(clReleaseCommandQueue(queue))]).for_each(ok);
}

fn from_source(cl: &Session) -> Program<'_> {
    cl.build(SOURCE, "-cl-std=CL2.0").unwrap()
}

fn from_module<'a>(cl: &'a Session, level: &str) -> Program<'a> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/driver/enqueue/kernels.cl");
    spirv::build(cl, &spirv::compile(&path, &[level]))
}

#[test]
fn blocks_are_called_and_enqueued() {
    on_every_backend(|cl| runs_the_samples(cl, &from_source(cl)));
}

#[test]
fn modules_call_and_enqueue_blocks() {
    let cl = Session::new();
    ["-O0", "-O2"].into_iter().for_each(|level| runs_the_samples(&cl, &from_module(&cl, level)));
}

#[test]
fn arrays_are_captured_by_address_and_enqueued_by_value() {
    let source = "kernel void k(global int *out) {
        int numbers[2] = {1, 2};
        local int shared, many[2];
        const int length = 2;
        shared = many[1] = 5;
        int (^sum)(void) = ^{ int sized[length]; return numbers[1] + shared + many[1] + (int)sizeof(sized); };
        numbers[1] = 100, shared = 0, many[1] = 1000;
        out[0] = sum();
        LATER(ndrange_1D(1), ^{ out[1] = numbers[1]; });
        numbers[1] = 0;
    }";
    let cl = Session::new();
    assert_eq!(with_default_queue(&cl, |_| outcome(&cl, &kernel(&cl, source, ""))).1[..2], [1113, 100]);
}

#[test]
fn every_work_item_may_enqueue() {
    on_every_backend(|cl| {
        let source = "kernel void k(global int *out) {
            int own = get_global_id(0), sum = sub_group_reduce_add(1);
            if (own % 3)
                LATER(ndrange_1D(4), ^{ out[4 * own + get_global_id(0)] = own + sum; });
        }";
        let out = cl.zeros::<i32>(4 * 2048);
        with_default_queue(cl, |_| kernel(cl, source, "").run(Range::groups(32, 64), &[&out]));
        assert_eq!(out.read(), Vec::from_iter((0..4 * 2048).map(|at| if at / 4 % 3 == 0 { 0 } else { at / 4 + 16 })));
    });
}

#[test]
fn linked_units_and_binaries_keep_their_blocks() {
    let cl = Session::new();
    let unit = |source: &str| {
        let source = std::ffi::CString::new(format!("{PRELUDE}\n{source}")).unwrap();
        let unit = cl.adopt(create!(clCreateProgramWithSource(cl.context, 1, &mut source.as_ptr(), null())).unwrap());
        ok(cl!(clCompileProgram(
            unit.handle,
            0,
            null(),
            c"-cl-std=CL3.0".as_ptr(),
            0,
            null(),
            null_mut(),
            None,
            null_mut()
        )));
        unit
    };
    let units = [
        unit(
            "void more(global int *); kernel void k(global int *o) { LATER(ndrange_1D(1), ^{ o[0] = 1; more(o); }); }",
        ),
        unit(
            "global int *global kept; void (^again)(void) = ^{ if (++kept[1] < 9) LATER(ndrange_1D(1), again); };
              void more(global int *o) { kept = o; LATER(ndrange_1D(1), again); }",
        ),
    ];
    let handles = units.each_ref().map(|unit| unit.handle);
    let linked = create!(clLinkProgram(cl.context, 0, null(), null(), 2, handles.as_ptr(), None, null_mut())).unwrap();
    let mut binary = vec![0_u8; query!(usize, clGetProgramInfo(linked, CL_PROGRAM_BINARY_SIZES))[0]];
    ok(cl!(clGetProgramInfo(linked, CL_PROGRAM_BINARIES, 8, to(&mut [binary.as_mut_ptr()]), null_mut())));
    let loaded =
        create!(clCreateProgramWithBinary(cl.context, 1, &cl.device, &binary.len(), &mut binary.as_ptr(), null_mut()));
    ok(cl!(clBuildProgram(loaded.unwrap(), 0, null(), null(), None, null_mut())));
    for program in [linked, loaded.unwrap()].map(|handle| cl.adopt(handle)) {
        assert_eq!(with_default_queue(&cl, |_| outcome(&cl, &program.kernel("k"))).1[..2], [1, 9]);
    }
}
