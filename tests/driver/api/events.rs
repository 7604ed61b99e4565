//! Events, wait lists, markers, barriers, callbacks and profiling.

use super::calls::*;

#[test]
fn a_failed_user_event_terminates_what_waits_for_it() {
    let (s, witness) = (Session::new(), Witness::new());
    let (buffer, gate) = (s.zeros::<i32>(1), user_event(&s));
    let fill =
        |after| enqueue!(clEnqueueFillBuffer(s.queue, buffer.handle, from(&[1]), 4, 0, 4), after[after]).unwrap();
    let last = fill(fill(gate));
    ok(cl!(clSetEventCallback(last, CL_COMPLETE, Some(Witness::on_event), witness.data(0))));
    ok(cl!(clSetUserEventStatus(gate, -1234)));
    let error = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    assert_eq!(cl!(clWaitForEvents(1, &last)), error);
    assert_eq!((status(gate), status(last), witness.next()), (-1234, error, error.into()));
    let read = enqueue!(clEnqueueReadBuffer(s.queue, buffer.handle, CL_TRUE, 0, 4, to(&mut [0])), after[last]);
    assert_eq!((read, buffer.read()), (Err(error), vec![0]));
}

#[test]
fn user_events_and_wait_lists_are_checked() {
    let s = Session::new();
    let (user, marker) = (user_event(&s), enqueue!(clEnqueueMarkerWithWaitList(s.queue)).unwrap());
    assert_eq!(status(user), CL_SUBMITTED);
    assert_eq!(cl!(clSetUserEventStatus(marker, CL_COMPLETE)), CL_INVALID_EVENT);
    assert_eq!(cl!(clSetUserEventStatus(user, CL_RUNNING)), CL_INVALID_VALUE);
    assert_eq!([0, 0].map(|_| cl!(clSetUserEventStatus(user, CL_COMPLETE))), [CL_SUCCESS, CL_INVALID_OPERATION]);
    assert_eq!(cl!(clSetEventCallback(user, CL_QUEUED, Some(Witness::on_event), null_mut())), CL_INVALID_VALUE);
    assert_eq!(cl!(clEnqueueBarrierWithWaitList(s.queue, 1, null(), null_mut())), CL_INVALID_EVENT_WAIT_LIST);
    assert_eq!(cl!(clEnqueueBarrierWithWaitList(s.queue, 0, &user, null_mut())), CL_INVALID_EVENT_WAIT_LIST);
    assert_eq!(cl!(clEnqueueMarker(s.queue, null_mut())), CL_INVALID_VALUE);
    assert_eq!(cl!(clEnqueueWaitForEvents(s.queue, 1, &s.queue)), CL_INVALID_EVENT);
}

#[test]
fn each_callback_is_called_once_with_the_status_that_it_asked_for() {
    let (s, witness) = (Session::new(), Witness::new());
    let gate = user_event(&s);
    let marker = enqueue!(clEnqueueMarkerWithWaitList(s.queue), after[gate]).unwrap();
    let register = |status| ok(cl!(clSetEventCallback(marker, status, Some(Witness::on_event), witness.data(10))));
    [CL_COMPLETE, CL_RUNNING, CL_SUBMITTED].into_iter().for_each(register);
    assert!(witness.so_far().is_empty());
    ok(cl!(clSetUserEventStatus(gate, CL_COMPLETE)));
    assert_eq!([0; 3].map(|_| witness.next()), [12, 11, 10]);
    register(CL_RUNNING);
    assert_eq!((witness.next(), witness.so_far()), (11, vec![]));
}

#[test]
fn a_callback_may_release_its_event_and_enqueue_more() {
    struct Relay {
        queue: cl_command_queue,
        remaining: u32,
        done: cl_event,
    }
    extern "C" fn step(event: cl_event, _: cl_int, data: *mut c_void) {
        // SAFETY: the relay outlives the steps, which come one at a time.
        let relay = unsafe { &mut *data.cast::<Relay>() };
        ok(cl!(clReleaseEvent(event)));
        relay.remaining -= 1;
        if relay.remaining == 0 {
            return ok(cl!(clSetUserEventStatus(relay.done, CL_COMPLETE)));
        }
        let queue = relay.queue;
        ok(cl!(clSetEventCallback(
            enqueue!(clEnqueueMarkerWithWaitList(queue)).unwrap(),
            CL_COMPLETE,
            Some(step),
            data
        )));
        ok(cl!(clFlush(queue)));
    }
    let s = Session::new();
    let done = user_event(&s);
    let mut relay = Relay { queue: s.queue, remaining: 500, done };
    step(user_event(&s), CL_COMPLETE, (&raw mut relay).cast());
    ok(cl!(clWaitForEvents(1, &done)));
    assert_eq!(relay.remaining, 0);
}

#[test]
fn barriers_old_and_new_hold_back_an_out_of_order_queue() {
    let s = Session::new();
    let barriers: [fn(cl_command_queue, cl_event) -> cl_int; 3] = [
        |queue, _| cl!(clEnqueueBarrier(queue)),
        |queue, gate| cl!(clEnqueueWaitForEvents(queue, 1, &gate)),
        |queue, gate| cl!(clEnqueueBarrierWithWaitList(queue, 1, &gate, null_mut())),
    ];
    for barrier in barriers {
        let (queue, gate) = (new_queue(&s, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE), user_event(&s));
        let buffer = s.zeros::<i32>(1);
        let fill = |value| enqueue!(clEnqueueFillBuffer(queue, buffer.handle, from(&[value]), 4, 0, 4));
        enqueue!(clEnqueueMarkerWithWaitList(queue), after[gate]).unwrap();
        finished(fill(1));
        ok(barrier(queue, gate));
        let held = fill(2).unwrap();
        ok(cl!(clFlush(queue)));
        assert_eq!((buffer.read(), status(held)), (vec![1], CL_QUEUED));
        ok(cl!(clSetUserEventStatus(gate, CL_COMPLETE)));
        ok(cl!(clFinish(queue)));
        assert_eq!(buffer.read(), [2]);
    }
}

#[test]
fn a_long_chain_of_launches_runs_in_order() {
    let s = Session::new();
    let (queue, gate) = (new_queue(&s, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE), user_event(&s));
    let (kernel, hash) = (s.kernel("kernel void k(global uint *o, uint n) { *o = *o * 31 + n; }"), s.zeros::<u32>(1));
    ok(set(kernel.handle, 0, hash.handle));
    let last = (0..20_000_u32).fold(gate, |previous, number| {
        ok(set(kernel.handle, 1, number));
        launch(queue, kernel.handle, 1, &[previous]).unwrap()
    });
    ok(cl!(clSetUserEventStatus(gate, CL_COMPLETE)));
    finished(Ok(last));
    assert_eq!(hash.read(), [(0..20_000).fold(0_u32, |hash, number| hash.wrapping_mul(31).wrapping_add(number))]);
}

#[test]
fn profiled_times_rise_and_exist_only_for_completed_commands() {
    let s = Session::new();
    let (gate, mut before, mut after) = (user_event(&s), 0, 0);
    ok(cl!(clGetHostTimer(s.device, &mut before)));
    let [plain, profiled] = [s.queue, new_queue(&s, CL_QUEUE_PROFILING_ENABLE)]
        .map(|queue| enqueue!(clEnqueueMarkerWithWaitList(queue), after[gate]).unwrap());
    let code = |event| query_code!(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END));
    assert_eq!(code(profiled), CL_PROFILING_INFO_NOT_AVAILABLE);
    ok(cl!(clSetUserEventStatus(gate, CL_COMPLETE)));
    ok(cl!(clWaitForEvents(2, [plain, profiled].as_ptr())));
    ok(cl!(clGetHostTimer(s.device, &mut after)));
    assert_eq!([gate, plain].map(code), [CL_PROFILING_INFO_NOT_AVAILABLE; 2]);
    let names = CL_PROFILING_COMMAND_QUEUED..=CL_PROFILING_COMMAND_COMPLETE;
    let times = names.map(|name| query!(u64, clGetEventProfilingInfo(profiled, name))[0]);
    assert!([before].into_iter().chain(times).chain([after]).is_sorted());
}
