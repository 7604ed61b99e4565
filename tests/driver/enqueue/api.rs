//! Queues on the device, as the host sees them.

use super::*;

fn default_of(queue: cl_command_queue) -> cl_command_queue {
    query!(cl_command_queue, clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE_DEFAULT))[0]
}

#[test]
fn a_device_has_one_default_queue() {
    let cl = Session::new();
    let source = "kernel void k(global int *out, queue_t q) { out[0] = get_default_queue() == q; out[1] = get_default_queue() == CLK_NULL_QUEUE; }";
    let (kernel, other) =
        (kernel(&cl, source, ""), device_queue(&cl, ON_DEVICE, &[CL_QUEUE_SIZE.into(), 4096]).unwrap());
    assert_eq!([cl.queue, null_mut()].map(|queue| set(kernel.handle, 1, queue)), [CL_INVALID_DEVICE_QUEUE; 2]);
    ok(set(kernel.handle, 1, other));
    assert_eq!((default_of(cl.queue), &outcome(&cl, &kernel).1[..2]), (null_mut(), &[0, 1][..]));

    let first = device_queue(&cl, DEFAULT, &[]).unwrap();
    assert_eq!([device_queue(&cl, DEFAULT, &[]).unwrap(), default_of(cl.queue), default_of(other)], [first; 3]);
    assert_eq!(query!(u32, clGetCommandQueueInfo(first, CL_QUEUE_REFERENCE_COUNT)), [2]);
    assert_eq!(outcome(&cl, &kernel).1[..2], [0, 0]);

    assert_eq!(cl!(clSetDefaultDeviceCommandQueue(cl.context, cl.device, cl.queue)), CL_INVALID_COMMAND_QUEUE);
    ok(cl!(clSetDefaultDeviceCommandQueue(cl.context, cl.device, other)));
    assert_eq!(outcome(&cl, &kernel).1[..2], [1, 0]);
    assert_eq!(query!(u32, clGetCommandQueueInfo(other, CL_QUEUE_SIZE)), [4096]);
    assert_eq!(launch(other, kernel.handle, 1, &[]), Err(CL_INVALID_COMMAND_QUEUE));
    assert_eq!(cl!(clFinish(other)), CL_INVALID_COMMAND_QUEUE);
    ok(cl!(clReleaseCommandQueue(other)));
    assert_eq!(default_of(first), null_mut());
}

#[test]
fn queues_keep_to_the_limits() {
    let cl = Session::new();
    let [bytes, count] = [CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE, CL_DEVICE_MAX_ON_DEVICE_QUEUES]
        .map(|limit| query!(u32, clGetDeviceInfo(cl.device, limit))[0]);
    assert_eq!(device_queue(&cl, CL_QUEUE_ON_DEVICE, &[]), Err(CL_INVALID_VALUE));
    assert_eq!(device_queue(&cl, DEFAULT & !CL_QUEUE_ON_DEVICE, &[]), Err(CL_INVALID_VALUE));
    assert_eq!(device_queue(&cl, ON_DEVICE, &[CL_QUEUE_SIZE.into(), u64::from(bytes) + 1]), Err(CL_INVALID_VALUE));
    let queues = Vec::from_iter((0..count).map(|_| device_queue(&cl, ON_DEVICE, &[]).unwrap()));
    assert_eq!(device_queue(&cl, ON_DEVICE, &[]), Err(CL_OUT_OF_RESOURCES));
    ok(cl!(clReleaseCommandQueue(queues[0])));
    assert!(device_queue(&cl, ON_DEVICE, &[]).is_ok());
}

#[test]
fn a_launch_keeps_its_queues_and_ends_before_it_completes() {
    let cl = Session::new();
    let source = "kernel void k(global int *out) { LATER(ndrange_1D(100), ^{ atomic_inc(out); }); }";
    let (kernel, out, gate) = (kernel(&cl, source, ""), cl.zeros::<i32>(1), user_event(&cl));
    ok(set(kernel.handle, 0, out.handle));
    let queue = new_queue(&cl, CL_QUEUE_PROFILING_ENABLE);
    let event = with_default_queue(&cl, |_| launch(queue, kernel.handle, 1, &[gate]).unwrap());
    ok(cl!(clSetUserEventStatus(gate, CL_COMPLETE)));
    ok(cl!(clWaitForEvents(1, &event)));
    assert_eq!(out.read(), [100]);
    let [started, ended, completed] =
        [CL_PROFILING_COMMAND_START, CL_PROFILING_COMMAND_END, CL_PROFILING_COMMAND_COMPLETE]
            .map(|time| query!(u64, clGetEventProfilingInfo(event, time))[0]);
    assert!(started <= ended && ended < completed);
}

#[test]
fn a_replay_uses_the_queues_of_its_own_time() {
    let cl = Session::new();
    let source = "kernel void k(global int *out, int digit) { LATER(ndrange_1D(1), ^{ *out = 10 * *out + digit; }); }";
    let (kernel, out) = (kernel(&cl, source, ""), cl.zeros::<i32>(1));
    let recording = crate::api::recording::Recording::new(&cl, &[cl.queue], 0).unwrap();
    (1..=2).for_each(|digit| _ = recording.append(null_mut(), kernel.handle, out.handle, digit, &[]));
    ok(recording.finalise());
    (0..2).for_each(|_| _ = with_default_queue(&cl, |_| finished(recording.replay(&[], &[]))));
    assert_eq!(out.read(), [1212]);
}
