//! Command buffers and semaphores on stand-ins, on several devices, and in shuffled order.

use super::memory::{kernel_in, open_both};
use super::*;
use crate::api::recording::*;

const ALL: &str = r#"add = ["cl_khr_command_buffer", "cl_khr_command_buffer_mutable_dispatch", "cl_khr_command_buffer_multi_device"]"#;

#[test]
fn a_device_has_only_the_extensions_that_its_profile_adds() {
    on("gpu", |s| {
        assert_eq!(Recording::new(s, &[s.queue], 0).err(), Some(CL_INVALID_OPERATION));
        assert_eq!(Semaphore::new(s, &Semaphore::BINARY).err(), Some(CL_INVALID_OPERATION));
        assert_eq!(query_code!(clGetDeviceInfo(s.device, CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR)), CL_INVALID_VALUE);
        let hint = [CL_QUEUE_PRIORITY_KHR, CL_QUEUE_PRIORITY_LOW_KHR.into(), 0];
        assert_eq!(
            create!(clCreateCommandQueueWithProperties(s.context, s.device, hint.as_ptr())),
            Err(CL_INVALID_VALUE)
        );
    });
    on(profile(r#"add = ["cl_khr_command_buffer"]"#).to_str().unwrap(), |s| {
        assert_eq!(Recording::new(s, &[s.queue], MUTABLE).err(), Some(CL_INVALID_PROPERTY));
        assert_eq!(Recording::new(s, &[s.queue, new_queue(s, 0)], 0).err(), Some(CL_INVALID_VALUE));
        let (recording, data) = (Recording::new(s, &[s.queue], 0).unwrap(), s.zeros::<i32>(1));
        assert_eq!(recording.fill(s.queue, data.handle, 1, &[]), Err(CL_INVALID_COMMAND_QUEUE));
        recording.fill(null_mut(), data.handle, 2, &[]).unwrap();
        recording.run();
        assert_eq!(data.read(), [2]);
    });
}

#[test]
fn a_buffer_spans_devices_and_is_remapped_within_their_limits() {
    let card = profile(ALL);
    on(&format!("cpu,{}", card.display()), |s| {
        let (context, [cpu, gpu]) = open_both(s);
        let (kernel, whole) =
            (kernel_in(context, APPEND), create!(clCreateBuffer(context, 0, 256, null_mut())).unwrap());
        let read = |buffer| {
            let mut word = [0];
            finished(enqueue!(clEnqueueReadBuffer(cpu, buffer, CL_TRUE, 0, 4, to(&mut word))));
            word[0]
        };
        let recording = Recording::new(s, &[cpu, gpu], MUTABLE).unwrap();
        let filled = recording.fill(gpu, whole, 1, &[]).unwrap();
        let second = recording.append(cpu, kernel, whole, 2, &[filled]);
        let mut commands = [recording.launch(gpu, kernel, 1, &[second]).unwrap().1];
        recording.run();
        assert_eq!((read(whole), recording.replay(&[gpu, cpu], &[])), (122, Err(CL_INVALID_DEVICE)));
        for (automatic, queues, owner) in [(CL_FALSE, &[gpu, cpu][..], cpu), (CL_TRUE, &[gpu], gpu)] {
            finished(enqueue!(clEnqueueFillBuffer(cpu, whole, from(&[0]), 4, 0, 4)));
            let mut commands = commands;
            let copy = recording.remap(automatic, queues, &mut commands).unwrap();
            finished(copy.replay(&[], &[]));
            let queue = info::<cl_command_queue>(|size, to, size_out| {
                extension!(
                    s,
                    clGetMutableCommandInfoKHR_t(commands[0], CL_MUTABLE_COMMAND_COMMAND_QUEUE_KHR, size, to, size_out)
                )
            });
            assert_eq!((read(whole), queue[0]), (122, owner));
        }

        let (misaligned, picky) = (sub_buffer(whole, 0, 128, 4).unwrap(), Recording::new(s, &[cpu], 0).unwrap());
        picky.fill(cpu, misaligned, 5, &[]).unwrap();
        assert_eq!(picky.remap(CL_FALSE, &[cpu], &mut commands).err(), Some(CL_INVALID_VALUE));
        assert_eq!(picky.remap(CL_FALSE, &[gpu], &mut []).err(), Some(CL_MISALIGNED_SUB_BUFFER_OFFSET));
        picky.remap(CL_TRUE, &[gpu, cpu], &mut []).unwrap().run();
        assert_eq!((read(misaligned), picky.state()), (5, CL_COMMAND_BUFFER_STATE_RECORDING_KHR));
    });
}

#[test]
fn a_buffer_spans_sub_devices() {
    with(&[("CRANECL_THREADS", "2")], |s| {
        let (mut parts, equally) = ([null_mut(); 2], [CL_DEVICE_PARTITION_EQUALLY, 1, 0]);
        ok(cl!(clCreateSubDevices(s.device, equally.as_ptr(), 2, parts.as_mut_ptr(), null_mut())));
        let context = create!(clCreateContext(null(), 2, parts.as_ptr(), None, null_mut())).unwrap();
        let queues = parts.map(|part| create!(clCreateCommandQueue(context, part, 0)).unwrap());
        let (kernel, mut word) = (kernel_in(context, APPEND), [0]);
        let buffer = create!(clCreateBuffer(context, CL_MEM_USE_HOST_PTR, 4, to(&mut word))).unwrap();
        let recording = Recording::new(s, &queues, CL_COMMAND_BUFFER_DEVICE_SIDE_SYNC_KHR).unwrap();
        recording.append(queues[0], kernel, buffer, 2, &[recording.append(queues[1], kernel, buffer, 1, &[])]);
        recording.run();
        assert_eq!(word, [12]);
    });
}

#[test]
fn a_missing_sync_point_shows_when_shuffled() {
    passes_only_on_cpu(("CRANECL_SHUFFLE", "7"), "right: [12345678]", |s| {
        let (kernel, data) = (s.kernel(APPEND), s.zeros::<i32>(1));
        // The driver now knows it to be brief, and so runs the commands one after another.
        kernel.run(1, &[&data, &0]);
        let recording = Recording::new(s, &[new_queue(s, UNORDERED)], 0).unwrap();
        (1..=8).for_each(|digit| _ = recording.append(null_mut(), kernel.handle, data.handle, digit, &[]));
        recording.run();
        assert_eq!(data.read(), [12345678]);
    });
}
