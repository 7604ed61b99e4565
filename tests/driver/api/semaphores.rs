//! Semaphores, and the hints that a queue can have.

use super::recording::*;

#[test]
fn a_wait_follows_its_signal_whichever_is_enqueued_first() {
    in_every_mode(|s| {
        let (kernel, data, other) = (s.kernel(APPEND), s.zeros::<i32>(1), new_queue(s, 0));
        let semaphore = Semaphore::new(s, &Semaphore::BINARY).unwrap();
        let produce = |digit| {
            append(other, kernel.handle, data.handle, digit, &[]);
            semaphore.signal(other, &[]).unwrap()
        };
        let consume = |digit| {
            let wait = semaphore.wait(s.queue, &[]).unwrap();
            append(s.queue, kernel.handle, data.handle, digit, &[]);
            wait
        };
        let events = [produce(1), consume(2)];
        assert_eq!(data.read(), [12]);
        assert_eq!(
            events.map(|event| finished(Ok(event))),
            [CL_COMMAND_SEMAPHORE_SIGNAL_KHR, CL_COMMAND_SEMAPHORE_WAIT_KHR]
        );
        assert_eq!(status(consume(4)), CL_QUEUED);
        produce(3);
        assert_eq!(data.read(), [1234]);
        assert_eq!(data.read(), [1234]);
    });
}

#[test]
fn the_payload_is_one_from_a_signals_end_to_its_waits() {
    let s = &Session::new();
    let (semaphore, gates) = (Semaphore::new(s, &Semaphore::BINARY).unwrap(), [user_event(s), user_event(s)]);
    let events = [semaphore.signal(s.queue, &gates[..1]), semaphore.wait(s.queue, &gates[1..])];
    assert_eq!(semaphore.payload(), 0);
    for (index, payload) in [1, 0].into_iter().enumerate() {
        ok(cl!(clSetUserEventStatus(gates[index], CL_COMPLETE)));
        finished(events[index]);
        assert_eq!(semaphore.payload(), payload);
    }
}

#[test]
fn a_wait_fails_if_its_signal_does_or_can_never_come() {
    let s = &Session::new();
    let (semaphore, gate) = (Semaphore::new(s, &Semaphore::BINARY).unwrap(), user_event(s));
    let fails = |event| assert_eq!(cl!(clWaitForEvents(1, &event)), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    let early = semaphore.wait(s.queue, &[]).unwrap();
    semaphore.signal(new_queue(s, 0), &[gate]).unwrap();
    ok(cl!(clSetUserEventStatus(gate, -1)));
    fails(early);
    assert_eq!(semaphore.signal(s.queue, &[gate]), Err(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST));
    let last = semaphore.wait(s.queue, &[]).unwrap();
    drop(semaphore);
    fails(last);
}

#[test]
fn bad_semaphores_are_refused() {
    let (s, [name, binary]) = (&Session::new(), Semaphore::BINARY);
    let (list, device) = (CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR.into(), s.device as u64);
    for (properties, code) in [
        (&[][..], CL_INVALID_VALUE),
        (&[name, 2], CL_INVALID_PROPERTY),
        (&[name, binary, name, binary], CL_INVALID_PROPERTY),
        (&[name, binary, list, 0], CL_INVALID_DEVICE),
        (&[name, binary, list, device, device, 0], CL_INVALID_DEVICE),
    ] {
        assert_eq!(Semaphore::new(s, properties).err(), Some(code), "{properties:?}");
    }
    let semaphore = Semaphore::new(s, &[list, device, 0, name, binary]).unwrap();
    assert_eq!(semaphore.wait(Session::new().queue, &[]), Err(CL_INVALID_CONTEXT));
}

fn hinted_queue(s: &Session, name: u64, value: u32) -> Result<cl_command_queue, cl_int> {
    create!(clCreateCommandQueueWithProperties(s.context, s.device, [name, value.into(), 0].as_ptr()))
}

#[test]
fn a_free_thread_serves_the_highest_priority() {
    success(in_own_process(&[("CRANECL_THREADS", "1")], || {
        let s = &Session::new();
        let (kernel, data, gate) = (s.kernel(APPEND), s.zeros::<i32>(1), user_event(s));
        // The one thread finishes this, and then finds the rest ready.
        let first = append(s.queue, kernel.handle, data.handle, 9, &[gate]);
        let priorities =
            [(3, CL_QUEUE_PRIORITY_LOW_KHR), (1, CL_QUEUE_PRIORITY_HIGH_KHR), (2, CL_QUEUE_PRIORITY_MED_KHR)];
        let events = priorities.map(|(digit, priority)| {
            let queue = hinted_queue(s, CL_QUEUE_PRIORITY_KHR, priority).unwrap();
            [(); 2].map(|()| append(queue, kernel.handle, data.handle, digit, &[first]))[1]
        });
        ok(cl!(clSetUserEventStatus(gate, CL_COMPLETE)));
        // A thread that waited would run commands itself.
        while events.map(status) != [CL_COMPLETE; 3] {
            std::thread::yield_now();
        }
        assert_eq!(data.read(), [9112233]);
        assert_eq!(hinted_queue(s, CL_QUEUE_PRIORITY_KHR, 3), Err(CL_INVALID_VALUE));
    }));
}

#[test]
fn a_low_throttle_halves_the_threads() {
    const OVERLAP: &str = "kernel void k(volatile global int *counts) {
        atomic_max(counts + 1, atomic_inc(counts) + 1);
        for (int i = 0; i < 100000; i++) counts[2];
        atomic_dec(counts);
    }";
    success(in_own_process(&[("CRANECL_THREADS", "2")], || {
        let s = &Session::new();
        let queue = hinted_queue(s, CL_QUEUE_THROTTLE_KHR, CL_QUEUE_THROTTLE_LOW_KHR).unwrap();
        let (kernel, counts) = (s.kernel(OVERLAP), s.zeros::<i32>(3));
        ok(counts.set(&kernel, 0));
        finished(enqueue!(clEnqueueNDRangeKernel(queue, kernel.handle, 1, null(), &500, &1)));
        assert_eq!(counts.read(), [0, 1, 0]);
    }));
}
