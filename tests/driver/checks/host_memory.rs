//! A host that changes its memory while a command has the use of it.

use super::api::errors;
use crate::api::calls::*;

const CHANGED: &str = "memory that the host changed or freed before it had seen the command finish";

fn write(cl: &Session, buffer: cl_mem, numbers: &[i32]) {
    enqueue!(clEnqueueWriteBuffer(cl.queue, buffer, CL_FALSE, 0, size_of_val(numbers), from(numbers))).unwrap();
}

#[test]
fn the_source_of_a_write_must_stay_as_it_is() {
    for length in [4, 1 << 20] {
        let found = errors(|cl| {
            let (data, mut staging) = (cl.zeros::<i32>(length), vec![1; length]);
            write(cl, data.handle, &staging);
            std::hint::black_box(&mut staging)[length - 1] = 2;
            ok(cl!(clFinish(cl.queue)));
        });
        assert!(is_own_process() || found == [format!("a transfer reads {CHANGED}")], "{found:?}");
    }
}

#[test]
fn so_must_the_memory_of_a_kernels_buffer() {
    let found = errors(|cl| {
        let (mut memory, out) = ([1; 4], cl.zeros::<i32>(4));
        let (address, data) = (memory.as_mut_ptr(), cl.buffer_over(&mut memory));
        let kernel = cl.kernel("kernel void k(global int *to, global int *from) { to[0] = from[0]; }");
        [&out.handle, &data.handle]
            .iter()
            .zip(0..)
            .for_each(|(&handle, index)| ok(cl!(clSetKernelArg(kernel.handle, index, 8, from(&[*handle])))));
        enqueue!(clEnqueueNDRangeKernel(cl.queue, kernel.handle, 1, null(), &1, null())).unwrap();
        // SAFETY: the kernel does not read this element.
        unsafe { address.add(3).write_volatile(2) };
        ok(cl!(clFinish(cl.queue)));
    });
    assert_eq!(found, [format!("kernel 'k' (argument 'from') reads {CHANGED}")]);
}

#[test]
fn commands_may_change_it_and_so_may_a_host_that_has_waited() {
    let found = errors(|cl| {
        let (data, mut numbers) = (cl.zeros::<i32>(4), vec![1; 4]);
        let kernel = cl.kernel("kernel void k(global int *p) { p[get_global_id(0)]++; }");
        for _ in 0..3 {
            write(cl, data.handle, &numbers);
            kernel.run(4, &[&data]);
            enqueue!(clEnqueueReadBuffer(cl.queue, data.handle, CL_TRUE, 0, 16, to(&mut numbers))).unwrap();
            numbers[0] *= 2;
        }
        let gate = create!(clCreateUserEvent(cl.context)).unwrap();
        enqueue!(clEnqueueMarkerWithWaitList(cl.queue), after[gate]).unwrap();
        write(cl, data.handle, &numbers);
        std::hint::black_box(&mut numbers)[1] = 9;
        ok(cl!(clSetUserEventStatus(gate, CL_COMPLETE)));
        assert_eq!(data.read(), [22, 9, 4, 4]);
    });
    assert_eq!(found, [""; 0]);
}
