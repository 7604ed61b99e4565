//! Kernel objects, their arguments and their ranges.

use super::calls::*;

#[test]
fn arguments_are_checked_against_their_parameters() {
    let s = Session::new();
    let kernel = s.kernel("kernel void k(global int *o, long n, local int *t) { if (o) *o = n; }");
    let (k, value) = (kernel.handle, from(&[0_i64; 2]));
    for (index, size, value, code) in [
        (3, 8, value, CL_INVALID_ARG_INDEX),
        (0, 4, value, CL_INVALID_ARG_SIZE),
        (0, 8, from(&[8_usize]), CL_INVALID_MEM_OBJECT),
        (1, 4, value, CL_INVALID_ARG_SIZE),
        (1, 8, null(), CL_INVALID_ARG_VALUE),
        (2, 8, value, CL_INVALID_ARG_VALUE),
        (0, 8, null(), CL_SUCCESS),
        (1, 8, value, CL_SUCCESS),
    ] {
        assert_eq!(cl!(clSetKernelArg(k, index, size, value)), code, "argument {index} of {size} bytes");
    }
    assert_eq!(launch(s.queue, k, 1, &[]), Err(CL_INVALID_KERNEL_ARGS));
    ok(cl!(clSetKernelArg(k, 2, usize::MAX, null())));
    assert_eq!(launch(s.queue, k, 1, &[]), Err(CL_OUT_OF_RESOURCES));
    ok(cl!(clSetKernelArg(k, 2, 100, null())));
    assert_eq!(query!(u64, clGetKernelWorkGroupInfo(k, s.device, CL_KERNEL_LOCAL_MEM_SIZE)), [100]);
    finished(launch(s.queue, k, 1, &[]));
    ok(set(k, 0, s.zeros::<i32>(1).handle));
    assert_eq!(launch(s.queue, k, 1, &[]), Err(CL_INVALID_KERNEL_ARGS), "the buffer is released");
}

#[test]
fn ranges_are_checked() {
    let s = Session::new();
    let kernel = s.kernel("kernel void k() {}");
    for (dimensions, offset, global, local, code) in [
        (0, [0; 3], [1; 3], [1; 3], Some(CL_INVALID_WORK_DIMENSION)),
        (4, [0; 3], [1; 3], [1; 3], Some(CL_INVALID_WORK_DIMENSION)),
        (1, [usize::MAX - 1; 3], [4; 3], [2; 3], Some(CL_INVALID_GLOBAL_OFFSET)),
        (3, [0; 3], [1 << 30; 3], [1; 3], Some(CL_INVALID_GLOBAL_WORK_SIZE)),
        (1, [0; 3], [1 << 20; 3], [1 << 20; 3], Some(CL_INVALID_WORK_ITEM_SIZE)),
        (2, [0; 3], [1024; 3], [1024; 3], Some(CL_INVALID_WORK_GROUP_SIZE)),
        (1, [0; 3], [10; 3], [4; 3], Some(CL_INVALID_WORK_GROUP_SIZE)),
        (1, [0; 3], [10; 3], [0; 3], Some(CL_INVALID_WORK_GROUP_SIZE)),
        (2, [0; 3], [4, 0, 0], [2; 3], None),
    ] {
        let (offset, global, local) = (offset.as_ptr(), global.as_ptr(), local.as_ptr());
        assert_eq!(
            enqueue!(clEnqueueNDRangeKernel(s.queue, kernel.handle, dimensions, offset, global, local)).err(),
            code
        );
    }
}

#[test]
fn a_required_group_size_is_the_default_and_the_only_one() {
    let s = Session::new();
    let source =
        "kernel __attribute__((reqd_work_group_size(3, 1, 1))) void k(global int *o) { *o = get_local_size(0); }";
    let (kernel, output) = (s.kernel(source), s.zeros::<i32>(1));
    kernel.run(6, &[&output]);
    assert_eq!(output.read(), [3]);
    assert_eq!(
        query!(usize, clGetKernelWorkGroupInfo(kernel.handle, null_mut(), CL_KERNEL_COMPILE_WORK_GROUP_SIZE)),
        [3, 1, 1]
    );
    assert_eq!(launch(s.queue, kernel.handle, 4, &[]), Err(CL_INVALID_WORK_GROUP_SIZE));
    assert_eq!(enqueue!(clEnqueueTask(s.queue, kernel.handle)), Err(CL_INVALID_WORK_GROUP_SIZE));
}

#[test]
fn a_clone_starts_with_the_arguments_and_then_has_its_own() {
    let s = Session::new();
    let (kernel, sum) = (s.kernel("kernel void k(global int *o, int n) { *o += n; }"), s.zeros::<i32>(1));
    kernel.run(1, &[&sum, &1]);
    let clone = create!(clCloneKernel(kernel.handle)).unwrap();
    ok(set(kernel.handle, 1, 10));
    assert_eq!([clone, kernel.handle].map(|k| finished(enqueue!(clEnqueueTask(s.queue, k)))), [CL_COMMAND_TASK; 2]);
    assert_eq!(sum.read(), [12]);
}

#[test]
fn parameters_can_be_asked_about() {
    let s = Session::new();
    let kernel = s.kernel("kernel void k(global const float4 *restrict in, unsigned n) {}");
    let k = kernel.handle;
    let texts = |name| [0, 1].map(|index| query_text!(clGetKernelArgInfo(k, index, name)));
    assert_eq!([CL_KERNEL_ARG_NAME, CL_KERNEL_ARG_TYPE_NAME].map(texts), [["in", "n"], ["float4*", "uint"]]);
    assert_eq!(query!(u32, clGetKernelArgInfo(k, 0, CL_KERNEL_ARG_ADDRESS_QUALIFIER)), [CL_KERNEL_ARG_ADDRESS_GLOBAL]);
    let qualifiers = CL_KERNEL_ARG_TYPE_CONST | CL_KERNEL_ARG_TYPE_RESTRICT;
    assert_eq!(query!(u64, clGetKernelArgInfo(k, 0, CL_KERNEL_ARG_TYPE_QUALIFIER)), [u64::from(qualifiers)]);
    assert_eq!(query_code!(clGetKernelArgInfo(k, 2, CL_KERNEL_ARG_NAME)), CL_INVALID_ARG_INDEX);
}

#[test]
fn a_work_group_may_wait_for_the_one_before_it() {
    let s = Session::new();
    let source = "kernel void k(global volatile int *turn) {
        while (atomic_add(turn, 0) != get_group_id(0)) {}
        atomic_inc(turn);
    }";
    let turn = s.zeros::<i32>(1);
    s.kernel(source).run(Range::groups(300, 1), &[&turn]);
    assert_eq!(turn.read(), [300]);
}

#[test]
fn a_brief_launch_runs_as_it_is_enqueued_but_keeps_its_place() {
    let s = Session::new();
    let (kernel, data) = (s.kernel("kernel void k(global int *p) { *p = 2 * *p + 1; }"), s.zeros::<i32>(1));
    kernel.run(1, &[&data]);
    assert_eq!(data.read(), [1]);
    assert_eq!(status(launch(s.queue, kernel.handle, 1, &[]).unwrap()), CL_COMPLETE);
    let gate = user_event(&s);
    enqueue!(clEnqueueFillBuffer(s.queue, data.handle, from(&[10]), 4, 0, 4), after[gate]).unwrap();
    assert_eq!(status(launch(s.queue, kernel.handle, 1, &[]).unwrap()), CL_QUEUED);
    ok(cl!(clSetUserEventStatus(gate, CL_COMPLETE)));
    assert_eq!(data.read(), [21]);
}

#[test]
fn brief_launches_without_events_keep_their_places_and_never_overlap() {
    let s = Session::new();
    let (kernel, data) = (s.kernel("kernel void k(global int *p) { *p += 1; }"), s.zeros::<i32>(1));
    kernel.run(1, &[&data]);
    let (queue, kernel) = (s.queue as usize, kernel.handle as usize);
    let add_one = move || {
        ok(cl!(clEnqueueNDRangeKernel(queue as _, kernel as _, 1, null(), &1, null(), 0, null(), null_mut())));
    };
    let gate = user_event(&s);
    enqueue!(clEnqueueFillBuffer(s.queue, data.handle, from(&[10]), 4, 0, 4), after[gate]).unwrap();
    add_one();
    ok(cl!(clSetUserEventStatus(gate, CL_COMPLETE)));
    assert_eq!(data.read(), [11]);
    std::thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(|| (0..25_000).for_each(|_| add_one())))));
    assert_eq!(data.read(), [100_011]);
}

#[test]
fn a_kernel_that_was_once_short_can_still_wait_for_the_host() {
    let (s, mut flag) = (Session::new(), [1_i32]);
    let address = flag.as_mut_ptr();
    let (kernel, buffer) =
        (s.kernel("kernel void k(volatile global int *p) { while (!*p); }"), s.buffer_over(&mut flag));
    kernel.run(1, &[&buffer]);
    ok(cl!(clFinish(s.queue)));
    // SAFETY: the word is alive, and the kernel reads it afresh each time.
    let set_flag = |value| unsafe { address.write_volatile(value) };
    set_flag(0);
    let event = launch(s.queue, kernel.handle, 1, &[]);
    set_flag(1);
    finished(event);
}
