//! Command buffers: what a replay does, changing one, and error codes.

use super::recording::*;

const OWN: cl_command_queue = null_mut();

fn no_change(command: cl_mutable_command_khr) -> cl_mutable_dispatch_config_khr {
    // SAFETY: it has only numbers and pointers.
    cl_mutable_dispatch_config_khr { command, ..unsafe { std::mem::zeroed() } }
}

fn argument<T>(arg_index: u32, value: &T) -> cl_mutable_dispatch_arg_khr {
    cl_mutable_dispatch_arg_khr { arg_index, arg_size: size_of::<T>(), arg_value: std::ptr::from_ref(value).cast() }
}

fn with_arguments(
    command: cl_mutable_command_khr,
    list: &[cl_mutable_dispatch_arg_khr],
) -> cl_mutable_dispatch_config_khr {
    cl_mutable_dispatch_config_khr { num_args: list.len() as u32, arg_list: list.as_ptr(), ..no_change(command) }
}

#[test]
fn a_replay_keeps_the_recorded_arguments_and_its_place_in_the_queue() {
    in_every_mode(|s| {
        let (kernel, data) = (s.kernel(APPEND), s.zeros::<i32>(1));
        let recording = Recording::new(s, &[s.queue], 0).unwrap();
        (1..=2).for_each(|digit| _ = recording.append(OWN, kernel.handle, data.handle, digit, &[]));
        ok(recording.finalise());
        let gate = user_event(s);
        append(s.queue, kernel.handle, data.handle, 7, &[gate]);
        let replay = recording.replay(&[], &[]).unwrap();
        append(s.queue, kernel.handle, data.handle, 8, &[]);
        assert_eq!(status(replay), CL_QUEUED);
        ok(cl!(clSetUserEventStatus(gate, CL_COMPLETE)));
        assert_eq!(data.read(), [7128]);
        // By now it is known to be brief, and needs no event.
        ok(extension!(s, clEnqueueCommandBufferKHR_t(0, null_mut(), recording.handle, 0, null(), null_mut())));
        recording.replay(&[], &[]).unwrap();
        drop((recording, kernel));
        assert_eq!(data.read(), [71281212]);
    });
}

/// Each command adds to its own word those of the commands that it must follow.
#[test]
fn random_graphs_keep_their_order() {
    const STEPS: usize = 24;
    const SOURCE: &str = "kernel void k(global uint *own, global uint *a, global uint *b, int rounds) {
        uint sum = *a + 3 * *b;
        for (int i = 0; i < ROUNDS; i++) sum += i;
        *own = *own + sum + 1;
    }";
    in_every_mode(|s| {
        // One of them is brief, so that it is joined to its neighbours.
        let sources =
            [SOURCE.replace("for (int i = 0; i < ROUNDS; i++) sum += i;", ""), SOURCE.replace("ROUNDS", "rounds")];
        let kernels = sources.map(|source| s.kernel(&source));
        for seed in 0..12 {
            let mut random = fastrand::Rng::with_seed(seed);
            let modes = Vec::from_iter((0..random.u8(1..4)).map(|_| random.choice([0, UNORDERED, UNORDERED]).unwrap()));
            let queues = Vec::from_iter(modes.iter().map(|&mode| new_queue(s, mode)));
            let (recording, words) =
                (Recording::new(s, &queues, 0).unwrap(), [(); STEPS + 1].map(|()| s.zeros::<u32>(1)));
            let (mut points, mut inputs, mut last) = (vec![0], Vec::new(), vec![0; queues.len()]);
            for step in 1..=STEPS {
                let (queue, kernel) = (random.usize(..queues.len()), kernels[random.usize(..2)].handle);
                let named = [random.usize(..step), random.choice([0, step - 1]).unwrap()];
                let sources = if modes[queue] == 0 { [named[0], last[queue]] } else { named };
                (0..)
                    .zip([step, sources[0], sources[1]])
                    .for_each(|(index, word)| ok(set(kernel, index, words[word].handle)));
                ok(set(kernel, 3, 1));
                let after = Vec::from_iter(named.iter().filter(|&&step| step > 0).map(|&step| points[step]));
                points.push(recording.launch(queues[queue], kernel, 1, &after).unwrap().0);
                inputs.push(sources);
                last[queue] = step;
            }
            ok(recording.finalise());
            let mut expected = [0_u32; STEPS + 1];
            for _ in 0..3 {
                finished(recording.replay(&[], &[]));
                for (step, [a, b]) in (1..).zip(&inputs) {
                    let sum = expected[*b].wrapping_mul(3).wrapping_add(expected[*a]);
                    expected[step] = expected[step].wrapping_add(sum).wrapping_add(1);
                }
            }
            assert_eq!(words.each_ref().map(|word| word.read()[0]), expected, "seed {seed}");
        }
    });
}

#[test]
fn barriers_order_a_buffer_and_an_in_order_queue_holds_all_its_parts() {
    in_every_mode(|s| {
        let (kernel, [a, b]) = (s.kernel(APPEND), [(); 2].map(|()| s.zeros::<i32>(1)));
        let recording = Recording::new(s, &[new_queue(s, UNORDERED)], 0).unwrap();
        let add = |buffer: &Buffer<i32>, digit| recording.append(OWN, kernel.handle, buffer.handle, digit, &[]);
        _ = (add(&a, 1), add(&b, 1), recording.barrier(&[]).unwrap(), add(&b, 2));
        _ = (recording.barrier(&[add(&a, 2)]).unwrap(), add(&a, 3));
        ok(recording.finalise());
        let queue = new_queue(s, CL_QUEUE_PROFILING_ENABLE);
        let before = append(queue, kernel.handle, b.handle, 7, &[]);
        let replays = [(); 2].map(|()| recording.replay(&[queue], &[]).unwrap());
        let after = append(queue, kernel.handle, b.handle, 8, &[]);
        ok(cl!(clFinish(queue)));
        assert_eq!([a.read(), b.read()], [[123123], [712128]]);
        let stages = [CL_PROFILING_COMMAND_SUBMIT, CL_PROFILING_COMMAND_START, CL_PROFILING_COMMAND_END];
        let times = |event| stages.map(|stage| query!(u64, clGetEventProfilingInfo(event, stage))[0]);
        assert!([before, replays[0], replays[1], after].map(times).as_flattened().is_sorted());
    });
}

#[test]
fn a_replay_of_several_parts_is_running_once_the_first_is() {
    const WAIT: &str = "kernel void k(volatile global int *flag) { while (!*flag) {} }";
    let s = &Session::new();
    let flag = cl!(clSVMAlloc(s.context, CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS, 4, 0)).cast::<i32>();
    let (kernel, recording) = (s.kernel(WAIT), Recording::new(s, &[new_queue(s, UNORDERED)], 0).unwrap());
    ok(Pointer(flag).set(&kernel, 0));
    (0..2).for_each(|_| _ = recording.launch(OWN, kernel.handle, 1, &[]).unwrap());
    ok(recording.finalise());
    let event = recording.replay(&[], &[]).unwrap();
    while status(event) > CL_RUNNING {}
    assert_eq!(status(event), CL_RUNNING);
    // SAFETY: the memory is fine-grained.
    unsafe { flag.write_volatile(1) };
    finished(Ok(event));
}

#[test]
fn a_failed_wait_list_stops_every_command() {
    in_every_mode(|s| {
        let (queues, data) = ([s.queue, new_queue(s, 0)], s.zeros::<i32>(1));
        let (recording, gate) = (Recording::new(s, &queues, 0).unwrap(), user_event(s));
        recording.fill(queues[1], data.handle, 5, &[]).unwrap();
        ok(recording.finalise());
        let event = recording.replay(&[], &[gate]).unwrap();
        ok(cl!(clSetUserEventStatus(gate, -1)));
        assert_eq!(cl!(clWaitForEvents(1, &event)), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        assert_eq!(data.read(), [0]);
    });
}

#[test]
fn shared_memory_is_filled_copied_and_printed_in_each_replay() {
    let printed = success(in_own_process(&[], || {
        let s = &Session::new();
        let (memory, kernel) = (
            cl!(clSVMAlloc(s.context, 0, 8, 0)),
            s.kernel(r#"kernel void k(global int *p) { printf("%d;", ++p[1]); }"#),
        );
        let (recording, second) = (Recording::new(s, &[s.queue], 0).unwrap(), memory.wrapping_byte_add(4));
        let (buffer, none) = (recording.handle, null_mut());
        ok(extension!(
            s,
            clCommandSVMMemFillKHR_t(buffer, OWN, null(), memory, from(&[6]), 4, 4, 0, null(), none, null_mut())
        ));
        ok(extension!(s, clCommandSVMMemcpyKHR_t(buffer, OWN, null(), second, memory, 4, 0, null(), none, null_mut())));
        ok(Pointer(memory).set(&kernel, 0));
        (0..2).for_each(|_| _ = recording.launch(OWN, kernel.handle, 1, &[]).unwrap());
        recording.run();
        finished(recording.replay(&[], &[]));
    }));
    assert_eq!(printed, "7;8;7;8;");
}

#[test]
fn an_update_changes_only_later_replays_and_an_error_changes_nothing() {
    in_every_mode(|s| {
        let (kernel, data) = (s.kernel(APPEND), s.zeros::<i32>(3));
        let recording = Recording::new(s, &[s.queue], MUTABLE | CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR).unwrap();
        ok(data.set(&kernel, 0));
        let (_, command) = recording.launch(OWN, kernel.handle, 1, &[]).unwrap();
        assert_eq!(recording.update(&[no_change(command)]), CL_INVALID_OPERATION);
        ok(recording.finalise());
        assert_eq!(
            (recording.state(), recording.replay(&[], &[])),
            (CL_COMMAND_BUFFER_STATE_FINALIZED_KHR, Err(CL_INVALID_OPERATION))
        );
        ok(recording.update(&[with_arguments(command, &[argument(1, &1)])]));
        assert_eq!(recording.state(), CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR);
        assert_eq!(launch(s.queue, kernel.handle, 1, &[]), Err(CL_INVALID_KERNEL_ARGS));

        let gate = user_event(s);
        recording.replay(&[], &[gate]).unwrap();
        let moved =
            cl_mutable_dispatch_config_khr { global_work_offset: &1, global_work_size: &2, ..no_change(command) };
        ok(recording.update(&[moved, with_arguments(command, &[argument(1, &2)])]));
        let (nine, too_long) = ([argument(1, &9)], [argument(1, &9_i64)]);
        for (config, code) in [
            (with_arguments(command, &too_long), CL_INVALID_ARG_SIZE),
            (cl_mutable_dispatch_config_khr { work_dim: 2, ..no_change(command) }, CL_INVALID_OPERATION),
            (cl_mutable_dispatch_config_khr { num_args: 1, ..no_change(command) }, CL_INVALID_VALUE),
            (cl_mutable_dispatch_config_khr { local_work_size: &3, ..no_change(command) }, CL_INVALID_WORK_GROUP_SIZE),
            (no_change(kernel.handle), CL_INVALID_MUTABLE_COMMAND_KHR),
        ] {
            assert_eq!(recording.update(&[with_arguments(command, &nine), config]), code);
        }
        recording.replay(&[], &[]).unwrap();
        ok(cl!(clSetUserEventStatus(gate, CL_COMPLETE)));
        assert_eq!(data.read(), [1, 2, 2]);
        let sizes = [
            CL_MUTABLE_DISPATCH_GLOBAL_WORK_OFFSET_KHR,
            CL_MUTABLE_DISPATCH_GLOBAL_WORK_SIZE_KHR,
            CL_MUTABLE_DISPATCH_LOCAL_WORK_SIZE_KHR,
        ];
        let ask = |query| {
            info::<usize>(|size, to, size_out| {
                extension!(s, clGetMutableCommandInfoKHR_t(command, query, size, to, size_out))
            })
        };
        assert_eq!(sizes.map(ask), [[1], [2], [0]]);
    });
}

#[test]
fn only_the_named_fields_change_and_uniformity_stays() {
    let s = &Session::new();
    let (kernel, recording) = (
        s.build("kernel void k() {}", "-cl-std=CL3.0").unwrap().kernel("k"),
        Recording::new(s, &[s.queue], MUTABLE).unwrap(),
    );
    let mut command = null_mut();
    let mut record = |properties: &[u64], local: *const usize| {
        extension!(
            s,
            clCommandNDRangeKernelKHR_t(
                recording.handle,
                OWN,
                properties.as_ptr(),
                kernel.handle,
                1,
                null(),
                &8,
                local,
                0,
                null(),
                null_mut(),
                &mut command
            )
        )
    };
    assert_eq!(record(&[CL_MUTABLE_DISPATCH_ASSERTS_KHR, 1, 0], null()), CL_INVALID_VALUE);
    assert_eq!(record(&[CL_MUTABLE_DISPATCH_UPDATABLE_FIELDS_KHR, 1 << 20, 0], &4), CL_INVALID_VALUE);
    ok(record(&[CL_MUTABLE_DISPATCH_UPDATABLE_FIELDS_KHR, CL_MUTABLE_DISPATCH_GLOBAL_SIZE_KHR, 0], &4));
    ok(recording.finalise());
    let configs = [
        cl_mutable_dispatch_config_khr { global_work_size: &12, ..no_change(command) },
        cl_mutable_dispatch_config_khr { global_work_size: &13, ..no_change(command) },
        cl_mutable_dispatch_config_khr { local_work_size: &2, ..no_change(command) },
    ];
    assert_eq!(
        configs.map(|config| recording.update(&[config])),
        [CL_SUCCESS, CL_INVALID_OPERATION, CL_INVALID_OPERATION]
    );
}

#[test]
fn a_replaced_argument_and_a_released_buffer_keep_nothing_alive() {
    let (s, witness) = (&Session::new(), Witness::new());
    let (kernel, recording) = (s.kernel(APPEND), Recording::new(s, &[s.queue], MUTABLE).unwrap());
    let [first, second] = [1, 2].map(|label| {
        let buffer = s.zeros::<i32>(1);
        ok(cl!(clSetMemObjectDestructorCallback(buffer.handle, Some(Witness::on_object), witness.data(label))));
        buffer
    });
    assert_eq!([first.set(&kernel, 0), 1.set(&kernel, 1)], [CL_SUCCESS; 2]);
    let (_, command) = recording.launch(OWN, kernel.handle, 1, &[]).unwrap();
    drop(first);
    recording.run();
    assert_eq!(witness.so_far(), [0; 0]);
    ok(recording.update(&[with_arguments(command, &[argument(0, &second.handle)])]));
    drop(second);
    assert_eq!(witness.so_far(), [1]);
    drop(recording);
    assert_eq!(witness.so_far(), [2]);
}

#[test]
fn bad_recordings_and_replays_are_refused() {
    let (s, other) = (&Session::new(), &Session::new());
    let (kernel, data, queues) = (s.kernel(APPEND), s.zeros::<i32>(1), [s.queue, new_queue(s, 0)]);
    let refusal = |queues: &[_], flags| Recording::new(s, queues, flags).err().unwrap();
    let refusals =
        [refusal(&[], 0), refusal(&queues, 1 << 9), refusal(&[s.queue, other.queue], 0), refusal(&[data.handle], 0)];
    assert_eq!(refusals, [CL_INVALID_VALUE, CL_INVALID_VALUE, CL_INVALID_CONTEXT, CL_INVALID_COMMAND_QUEUE]);
    let recording = Recording::new(s, &queues, 0).unwrap();
    let point = recording.fill(s.queue, data.handle, 1, &[]).unwrap();
    for (outcome, code) in [
        (recording.fill(OWN, data.handle, 2, &[]), CL_INVALID_COMMAND_QUEUE),
        (recording.fill(new_queue(s, 0), data.handle, 2, &[]), CL_INVALID_COMMAND_QUEUE),
        (recording.fill(other.queue, data.handle, 2, &[]), CL_INVALID_CONTEXT),
        (recording.fill(s.queue, other.zeros::<i32>(1).handle, 2, &[]), CL_INVALID_CONTEXT),
        (recording.fill(s.queue, s.zeros::<u8>(1).handle, 2, &[]), CL_INVALID_VALUE),
        (recording.fill(s.queue, data.handle, 2, &[point + 1]), CL_INVALID_SYNC_POINT_WAIT_LIST_KHR),
        (recording.launch(s.queue, kernel.handle, 1, &[]).map(|_| 0), CL_INVALID_KERNEL_ARGS),
    ] {
        assert_eq!(outcome, Err(code));
    }
    assert_eq!(recording.replay(&[], &[]), Err(CL_INVALID_OPERATION));
    recording.run();
    assert_eq!([recording.finalise(), recording.update(&[])], [CL_INVALID_OPERATION; 2]);
    assert_eq!(recording.fill(s.queue, data.handle, 2, &[]), Err(CL_INVALID_OPERATION));
    assert_eq!(recording.replay(&[s.queue], &[]), Err(CL_INVALID_VALUE));
    assert_eq!(recording.replay(&[s.queue, other.queue], &[]), Err(CL_INVALID_CONTEXT));
    finished(recording.replay(&[s.queue; 2], &[]));
    assert_eq!(data.read(), [1]);
}
