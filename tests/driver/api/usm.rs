//! `cl_intel_unified_shared_memory`.

use super::calls::*;

fn on_host(s: &Session, flags: u64, bytes: usize, alignment: u32) -> Result<*mut c_void, cl_int> {
    let options = [CL_MEM_ALLOC_FLAGS_INTEL, flags, 0];
    created(|error| extension!(s, clHostMemAllocINTEL_t(s.context, options.as_ptr(), bytes, alignment, error)))
}

fn on_device(s: &Session, device: cl_device_id) -> Result<*mut c_void, cl_int> {
    created(|error| extension!(s, clDeviceMemAllocINTEL_t(s.context, device, null(), 64, 0, error)))
}

fn shared(s: &Session, device: cl_device_id, flags: u64) -> Result<*mut c_void, cl_int> {
    let options = [CL_MEM_ALLOC_FLAGS_INTEL, flags, 0];
    created(|error| extension!(s, clSharedMemAllocINTEL_t(s.context, device, options.as_ptr(), 64, 0, error)))
}

fn ask<T: Plain>(s: &Session, pointer: *mut c_void, name: cl_uint) -> T {
    info(|size, to, size_out| extension!(s, clGetMemAllocInfoINTEL_t(s.context, pointer, name, size, to, size_out)))[0]
}

#[test]
fn any_pointer_into_an_allocation_tells_what_it_is_until_that_is_freed() {
    let s = Session::new();
    let describe = |pointer| {
        let [base, device] =
            [CL_MEM_ALLOC_BASE_PTR_INTEL, CL_MEM_ALLOC_DEVICE_INTEL].map(|name| ask(&s, pointer, name));
        let [bytes, flags] =
            [CL_MEM_ALLOC_SIZE_INTEL, CL_MEM_ALLOC_FLAGS_INTEL as u32].map(|name| ask(&s, pointer, name));
        (ask::<u32>(&s, pointer, CL_MEM_ALLOC_TYPE_INTEL), base, bytes, device, flags)
    };
    let (unknown, first) = ((CL_MEM_TYPE_UNKNOWN_INTEL, null_mut(), 0, null_mut(), 0), 1 << 1);
    for (pointer, kind, device, flags) in [
        (on_host(&s, 1, 64, 16), CL_MEM_TYPE_HOST_INTEL, null_mut(), 1_u64),
        (on_device(&s, s.device), CL_MEM_TYPE_DEVICE_INTEL, s.device, 0),
        (shared(&s, s.device, first), CL_MEM_TYPE_SHARED_INTEL, s.device, first),
        (shared(&s, null_mut(), 0), CL_MEM_TYPE_SHARED_INTEL, null_mut(), 0),
    ] {
        let pointer = pointer.unwrap();
        assert_eq!(describe(pointer.wrapping_byte_add(63)), (kind, pointer, 64, device, flags));
        assert_eq!(describe(pointer.wrapping_byte_add(64)), unknown);
        let free = |offset| extension!(s, clMemFreeINTEL_t(s.context, pointer.wrapping_byte_add(offset)));
        assert_eq!([1, 0, 0].map(free), [CL_INVALID_VALUE, CL_SUCCESS, CL_INVALID_VALUE]);
        assert_eq!(describe(pointer), unknown);
    }
    assert_eq!(describe(cl!(clSVMAlloc(s.context, 0, 64, 0))), unknown);
}

#[test]
fn bad_requests_get_their_errors() {
    let s = Session::new();
    assert_eq!([on_host(&s, 0, 8, 3), on_host(&s, 0, 8, 256)], [Err(CL_INVALID_VALUE); 2]);
    assert_eq!([on_host(&s, 0, 0, 0), on_host(&s, 0, usize::MAX, 0)], [Err(CL_INVALID_BUFFER_SIZE); 2]);
    let placed = [on_host(&s, 2, 8, 0), on_host(&s, 8, 8, 0), shared(&s, s.device, 2 | 4)];
    assert_eq!(placed, [Err(CL_INVALID_PROPERTY); 3]);
    assert_eq!([on_device(&s, null_mut()), shared(&s, s.queue, 0)], [Err(CL_INVALID_DEVICE); 2]);
}

#[test]
fn commands_and_kernels_work_on_it() {
    let s = Session::new();
    let (queue, pointer, mut values) = (s.queue, on_device(&s, s.device).unwrap(), [0_i32; 4]);
    let run = |enqueue: &dyn Fn(*mut cl_event) -> cl_int| {
        let mut event = null_mut();
        ok(enqueue(&mut event));
        finished(Ok(event))
    };
    let fill = run(&|made| extension!(s, clEnqueueMemFillINTEL_t(queue, pointer, from(&[20]), 4, 64, 0, null(), made)));
    let set = run(&|made| extension!(s, clEnqueueMemsetINTEL_t(queue, pointer, 0xff, 4, 0, null(), made)));
    let migrate = run(&|made| extension!(s, clEnqueueMigrateMemINTEL_t(queue, pointer, 64, 0, 0, null(), made)));
    let advise = run(&|made| extension!(s, clEnqueueMemAdviseINTEL_t(queue, pointer, 64, 0, 0, null(), made)));
    let kernel = s.kernel("kernel void k(global int *p) { p[get_global_id(0)] += 1; }");
    ok(extension!(s, clSetKernelArgMemPointerINTEL_t(kernel.handle, 0, pointer.wrapping_byte_add(4))));
    kernel.run(2, &[]);
    let target = to(&mut values);
    let copy = run(&|made| extension!(s, clEnqueueMemcpyINTEL_t(queue, CL_TRUE, target, pointer, 16, 0, null(), made)));
    assert_eq!(values, [-1, 21, 21, 20]);
    assert_eq!([fill, set, copy], [CL_COMMAND_MEMFILL_INTEL, CL_COMMAND_MEMFILL_INTEL, CL_COMMAND_MEMCPY_INTEL]);
    assert_eq!([migrate, advise], [CL_COMMAND_MIGRATEMEM_INTEL, CL_COMMAND_MEMADVISE_INTEL]);
}

#[test]
fn a_blocking_free_waits_for_the_commands_that_may_use_the_memory_and_for_no_other() {
    let s = Session::new();
    let (free, gate) = (|pointer| ok(extension!(s, clMemBlockingFreeINTEL_t(s.context, pointer))), user_event(&s));
    let (unused, hidden) = (on_host(&s, 0, 4, 0).unwrap(), on_device(&s, s.device).unwrap());
    let kernel = s.kernel("kernel void k(ulong address) { *(global int *)address = 1; }");
    ok(set(kernel.handle, 0, hidden as u64));
    ok(cl!(clSetKernelExecInfo(kernel.handle, CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL, 4, from(&[CL_TRUE]))));
    let event = launch(s.queue, kernel.handle, 1, &[gate]).unwrap();
    free(unused);
    let gate = gate as usize;
    std::thread::scope(|scope| {
        scope.spawn(|| {
            std::thread::sleep(std::time::Duration::from_millis(20));
            ok(cl!(clSetUserEventStatus(gate as cl_event, CL_COMPLETE)));
        });
        free(hidden);
        assert_eq!(status(event), CL_COMPLETE);
    });
}
