//! Handles, reference counts and the lives of objects.

use super::calls::*;

#[test]
fn a_handle_of_the_wrong_kind_gets_its_parameters_error() {
    let s = Session::new();
    let (wrong, also_wrong) = (s.queue, s.context);
    assert_eq!(cl!(clRetainDevice(wrong)), CL_INVALID_DEVICE);
    assert_eq!(cl!(clRetainContext(wrong)), CL_INVALID_CONTEXT);
    assert_eq!(cl!(clFinish(also_wrong)), CL_INVALID_COMMAND_QUEUE);
    assert_eq!(cl!(clReleaseMemObject(wrong)), CL_INVALID_MEM_OBJECT);
    assert_eq!(cl!(clRetainSampler(wrong)), CL_INVALID_SAMPLER);
    assert_eq!(cl!(clRetainProgram(wrong)), CL_INVALID_PROGRAM);
    assert_eq!(cl!(clRetainKernel(wrong)), CL_INVALID_KERNEL);
    assert_eq!(cl!(clWaitForEvents(1, &wrong)), CL_INVALID_EVENT);
    assert_eq!(query_code!(clGetPlatformInfo(wrong, CL_PLATFORM_NAME)), CL_INVALID_PLATFORM);
}

#[test]
fn released_and_made_up_handles_are_refused_without_being_read() {
    let s = Session::new();
    let released = new_buffer(&s, 0, 4).unwrap();
    ok(cl!(clReleaseMemObject(released)));
    assert_eq!(cl!(clReleaseMemObject(released)), CL_INVALID_MEM_OBJECT);
    for bad in [null_mut(), released, 8 as cl_mem, s.queue.wrapping_byte_add(8), usize::MAX as cl_mem] {
        assert_eq!(enqueue!(clEnqueueFillBuffer(s.queue, bad, from(&[0]), 4, 0, 4)), Err(CL_INVALID_MEM_OBJECT));
        assert_eq!(enqueue!(clEnqueueMarkerWithWaitList(s.queue), after[bad]), Err(CL_INVALID_EVENT_WAIT_LIST));
    }
}

#[test]
fn objects_of_another_context_are_refused() {
    let (s, other) = (Session::new(), Session::new());
    let (buffer, event) = (other.zeros::<i32>(1), user_event(&other));
    assert_eq!(enqueue!(clEnqueueFillBuffer(s.queue, buffer.handle, from(&[0]), 4, 0, 4)), Err(CL_INVALID_CONTEXT));
    assert_eq!(enqueue!(clEnqueueMarkerWithWaitList(s.queue), after[event]), Err(CL_INVALID_CONTEXT));
    assert_eq!(cl!(clWaitForEvents(2, [event, user_event(&s)].as_ptr())), CL_INVALID_CONTEXT);
    let kernel = s.kernel("kernel void k(global int *o) {}");
    assert_eq!(set(kernel.handle, 0, buffer.handle), CL_INVALID_CONTEXT);
    assert_eq!(launch(other.queue, kernel.handle, 1, &[]), Err(CL_INVALID_CONTEXT));
}

#[test]
fn a_released_program_can_be_retained_again_through_its_kernel() {
    let s = Session::new();
    let kernel = s.kernel("kernel void k() {}");
    let program = query!(*mut c_void, clGetKernelInfo(kernel.handle, CL_KERNEL_PROGRAM))[0];
    assert_eq!(cl!(clReleaseProgram(program)), CL_INVALID_PROGRAM);
    ok(cl!(clRetainProgram(program)));
    drop(kernel);
    assert_eq!(query!(u32, clGetProgramInfo(program, CL_PROGRAM_REFERENCE_COUNT)), [1]);
    ok(cl!(clReleaseProgram(program)));
}

#[test]
fn destructors_run_last_first_once_nothing_needs_the_object() {
    let (s, witness) = (Session::new(), Witness::new());
    let parent = new_buffer(&s, 0, 256).unwrap();
    let (part, gate) = (sub_buffer(parent, 0, 128, 4).unwrap(), user_event(&s));
    ok(cl!(clSetContextDestructorCallback(s.context, Some(Witness::on_object), witness.data(4))));
    for (memory, label) in [(parent, 3), (parent, 2), (part, 1)] {
        ok(cl!(clSetMemObjectDestructorCallback(memory, Some(Witness::on_object), witness.data(label))));
    }
    let fill = enqueue!(clEnqueueFillBuffer(s.queue, part, from(&[7]), 4, 0, 4), after[gate]);
    ok(cl!(clReleaseMemObject(parent)));
    ok(cl!(clReleaseMemObject(part)));
    drop(s);
    assert!(witness.so_far().is_empty());
    ok(cl!(clSetUserEventStatus(gate, CL_COMPLETE)));
    finished(fill);
    assert_eq!(witness.so_far(), [1, 2, 3]);
    ok(cl!(clReleaseEvent(gate)));
    assert_eq!(witness.next(), 4);
}

#[test]
fn a_launch_outlives_its_kernel_program_buffer_queue_and_context() {
    let (s, mut value) = (Session::new(), [0]);
    let (kernel, gate) = (s.kernel("kernel void k(global int *o, int n) { *o = n; }"), user_event(&s));
    let buffer = s.buffer_over(&mut value);
    ok(set(kernel.handle, 0, buffer.handle));
    ok(set(kernel.handle, 1, 41));
    let event = launch(s.queue, kernel.handle, 1, &[gate]);
    ok(set(kernel.handle, 1, 99));
    drop((buffer, kernel));
    drop(s);
    ok(cl!(clSetUserEventStatus(gate, CL_COMPLETE)));
    finished(event);
    assert_eq!(value, [41]);
}
