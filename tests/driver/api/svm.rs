//! Shared virtual memory.

use super::calls::*;
use std::sync::atomic::{AtomicI32, Ordering::SeqCst};

const FINE: cl_svm_mem_flags = CL_MEM_SVM_FINE_GRAIN_BUFFER;

fn allocate<T>(s: &Session, flags: cl_svm_mem_flags, length: usize) -> *mut T {
    cl!(clSVMAlloc(s.context, flags, length * size_of::<T>(), 0)).cast()
}

#[test]
fn allocations_are_aligned_and_bad_requests_get_null() {
    let s = Session::new();
    for alignment in [0, 1, 128, 4096] {
        let pointer = cl!(clSVMAlloc(s.context, FINE, 10, alignment));
        assert!(!pointer.is_null() && (pointer as usize).is_multiple_of(alignment.max(128) as usize));
        cl!(clSVMFree(s.context, pointer));
    }
    let bad_flags =
        [CL_MEM_SVM_ATOMICS, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, CL_MEM_USE_HOST_PTR, CL_MEM_IMMUTABLE_EXT];
    let bad = bad_flags.map(|flags| (flags, 16, 0)).into_iter().chain([(0, 0, 0), (0, usize::MAX, 0), (0, 16, 24)]);
    for (flags, bytes, alignment) in bad {
        assert!(cl!(clSVMAlloc(s.context, flags, bytes, alignment)).is_null(), "{flags:#x}, {bytes}, {alignment}");
    }
}

#[test]
fn a_kernel_follows_pointers_through_every_kind_of_memory() {
    on_every_backend(|s| {
        let kernel = s.kernel(
            "kernel void k(global const ulong *rows, global int *middle) {
                 int i = get_global_id(0);
                 middle[i - 8] = ((global int *)rows[i % 3])[i];
             }",
        );
        let mut system = [0; 16];
        let rows = [allocate::<i32>(s, 0, 16), allocate(s, FINE, 16), system.as_mut_ptr()];
        for (row, first) in rows.into_iter().zip([100, 200, 300]) {
            write_at(s, row, &Vec::from_iter(first..first + 16));
        }
        let (mut table, output) = (rows.map(|row| row as u64), allocate::<i32>(s, 0, 16));
        ok(cl!(clSetKernelExecInfo(kernel.handle, CL_KERNEL_EXEC_INFO_SVM_PTRS, 16, from(&rows))));
        kernel.run(16, &[&Pointer(table.as_mut_ptr()), &Pointer(output.wrapping_add(8))]);
        assert_eq!(read_at(s, output, 16), Vec::from_iter((0..16).map(|i| 100 * (i % 3 + 1) + i)));
    });
}

#[test]
fn an_index_may_wrap_around_in_memory_that_is_no_argument() {
    success(in_own_process(&[("CRANECL_BACKEND", "cranelift")], || {
        let s = Session::new();
        let mut ring = memmap2::MmapOptions::new().len(1 << 32).no_reserve_swap().map_anon().unwrap();
        ring[..61].fill(1);
        ring[(1 << 32) - 3..].fill(2);
        let kernel = s.kernel(
            "kernel void k(ulong ring, uint start, global uchar *o) {
                 uint i = get_global_id(0);
                 o[i] = ((global uchar *)ring)[start + i];
             }",
        );
        ok(cl!(clSetKernelExecInfo(kernel.handle, CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM, 4, from(&[CL_TRUE]))));
        let output = s.zeros::<u8>(4096);
        kernel.run(4096, &[&(ring.as_ptr() as u64), &(u32::MAX - 2), &output]);
        assert_eq!(output.read()[..64], [&[2; 3][..], &[1; 61]].concat());
    }));
}

#[test]
fn the_host_and_a_running_kernel_see_each_others_atomics() {
    let s = Session::new();
    let kernel = s.kernel("kernel void k(global int *p) { atomic_xchg(p, 1); while (atomic_cmpxchg(p, 2, 3) != 2); }");
    let pointer = allocate::<i32>(&s, FINE, 1);
    // SAFETY: the allocation lives as long as the context, and the kernel uses only atomics on it.
    let turn = unsafe { AtomicI32::from_ptr(pointer) };
    ok(Pointer(pointer).set(&kernel, 0));
    // By the second launch the driver knows the kernel, and must still not run it as it is enqueued.
    for _ in 0..2 {
        let event = launch(s.queue, kernel.handle, 1, &[]);
        while turn.compare_exchange(1, 2, SeqCst, SeqCst).is_err() {
            std::thread::yield_now();
        }
        finished(event);
        assert_eq!(turn.load(SeqCst), 3);
    }
}

#[test]
fn commands_have_their_types_and_stay_inside_an_allocation() {
    let s = Session::new();
    let (queue, pointer) = (s.queue, allocate::<c_void>(&s, 0, 64));
    let at = |offset| pointer.wrapping_byte_add(offset);
    let fill = |offset, bytes| enqueue!(clEnqueueSVMMemFill(queue, at(offset), from(&[7_u32]), 4, bytes));
    let copy = |to, from, bytes| enqueue!(clEnqueueSVMMemcpy(queue, CL_FALSE, at(to), at(from), bytes));
    let map = |flags, bytes| enqueue!(clEnqueueSVMMap(queue, CL_TRUE, flags, pointer, bytes));
    let migrate = |bytes: usize| enqueue!(clEnqueueSVMMigrateMem(queue, 1, &mut at(8).cast_const(), &bytes, 0));
    assert_eq!(finished(fill(4, 8)), CL_COMMAND_SVM_MEMFILL);
    assert_eq!(finished(copy(16, 0, 8)), CL_COMMAND_SVM_MEMCPY);
    assert_eq!(finished(map(CL_MAP_WRITE, 64)), CL_COMMAND_SVM_MAP);
    assert_eq!(finished(enqueue!(clEnqueueSVMUnmap(queue, pointer))), CL_COMMAND_SVM_UNMAP);
    assert_eq!(finished(migrate(56)), CL_COMMAND_SVM_MIGRATE_MEM);
    assert_eq!(copy(4, 0, 8), Err(CL_MEM_COPY_OVERLAP));
    let refused = [fill(2, 4), fill(0, 6), fill(60, 8), copy(60, 0, 8), map(0, 0), map(0, 65), map(8, 1), migrate(57)];
    assert_eq!(refused, [Err(CL_INVALID_VALUE); 8]);
    assert_eq!(read_at(&s, pointer.cast::<u32>(), 7), [0, 7, 7, 0, 0, 7, 0]);
}

#[test]
fn an_enqueued_free_waits_its_turn() {
    extern "C" fn free(queue: cl_command_queue, count: cl_uint, _: *mut *mut c_void, data: *mut c_void) {
        Witness::on_event(queue, count as cl_int, data);
    }
    let (s, witness) = (Session::new(), Witness::new());
    let (gate, mut pointers) = (user_event(&s), [allocate::<c_void>(&s, 0, 64), null_mut()]);
    let overruns = |pointer| create!(clCreateBuffer(s.context, CL_MEM_USE_HOST_PTR, 65, pointer)).is_err();
    let list = pointers.as_mut_ptr();
    let by_callback = enqueue!(clEnqueueSVMFree(s.queue, 2, list, Some(free), witness.data(10)), after[gate]);
    let by_driver = enqueue!(clEnqueueSVMFree(s.queue, 2, list, None, null_mut()));
    assert!(witness.so_far().is_empty() && overruns(pointers[0]));
    ok(cl!(clSetUserEventStatus(gate, CL_COMPLETE)));
    assert_eq!([by_callback, by_driver].map(finished), [CL_COMMAND_SVM_FREE; 2]);
    assert!(witness.so_far() == [12] && !overruns(pointers[0]));
}

#[test]
fn a_buffer_can_be_made_over_an_allocation() {
    let s = Session::new();
    let pointer = allocate::<i32>(&s, 0, 64);
    let buffer = create!(clCreateBuffer(s.context, CL_MEM_USE_HOST_PTR, 256, pointer.cast())).unwrap();
    let uses_pointer = |buffer| query!(u32, clGetMemObjectInfo(buffer, CL_MEM_USES_SVM_POINTER))[0];
    let part = sub_buffer(buffer, 0, 128, 4).unwrap();
    assert_eq!([buffer, part, s.zeros::<i32>(1).handle].map(uses_pointer), [CL_TRUE, CL_TRUE, CL_FALSE]);
    s.kernel("kernel void k(global int *o) { *o = 5; }").run(1, &[&part]);
    assert_eq!(read_at(&s, pointer.wrapping_add(32), 1), [5]);
}

#[test]
fn only_global_and_constant_parameters_take_a_pointer() {
    let s = Session::new();
    let kernel = s.kernel("kernel void k(global int *a, constant int *b, local int *c, ulong d) {}");
    let codes = [0, 1, 2, 3, 4].map(|index| Pointer(null_mut::<i32>()).set(&kernel, index));
    assert_eq!(codes, [CL_SUCCESS, CL_SUCCESS, CL_INVALID_ARG_VALUE, CL_INVALID_ARG_VALUE, CL_INVALID_ARG_INDEX]);
    let say = |name, size, value| cl!(clSetKernelExecInfo(kernel.handle, name, size, value));
    let (system, list) = (CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM, CL_KERNEL_EXEC_INFO_SVM_PTRS);
    assert_eq!([say(system, 4, from(&[CL_FALSE])), say(list, 0, null())], [CL_SUCCESS; 2]);
    let refused = [say(system, 1, from(&[0])), say(list, 8, null()), say(list, 4, from(&[0])), say(0, 4, from(&[0]))];
    assert_eq!(refused, [CL_INVALID_VALUE; 4]);
}
