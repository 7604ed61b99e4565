//! Devices with memory of their own, alone and together.

use super::*;

const GPU: (&str, &str) = ("CRANECL_DEVICE", "gpu");
const POISON: u32 = 0x7ff8_feed;
const DOUBLE: &str = "kernel void k(global uint *o) { o[get_global_id(0)] *= 2; }";

fn map(
    queue: cl_command_queue,
    buffer: cl_mem,
    flags: cl_map_flags,
    words: std::ops::Range<usize>,
) -> &'static mut [u32] {
    let (offset, bytes) = (4 * words.start, 4 * words.len());
    let mapped = create!(clEnqueueMapBuffer(queue, buffer, CL_TRUE, flags, offset, bytes, 0, null(), null_mut()));
    // SAFETY: that many words were mapped, and the tests keep their buffers.
    unsafe { std::slice::from_raw_parts_mut(mapped.unwrap().cast(), words.len()) }
}

fn unmap(queue: cl_command_queue, buffer: cl_mem, mapped: &mut [u32]) {
    finished(enqueue!(clEnqueueUnmapMemObject(queue, buffer, to(mapped))));
}

#[test]
fn a_forgotten_map_gives_stale_data() {
    passes_only_on_cpu(GPU, "left: [1, 2]", |s| {
        let mut values = [1_u32, 2];
        s.kernel(DOUBLE).run(2, &[&s.buffer_over(&mut values)]);
        assert_eq!(values, [2, 4]);
    });
    passes_only_on_cpu(GPU, "left: [2]", |s| {
        let mut value = [1_u32];
        let address = value.as_mut_ptr();
        let buffer = s.buffer_over(&mut value);
        // SAFETY: the array is alive, and no command is running.
        unsafe { address.write_volatile(5) };
        s.kernel(DOUBLE).run(1, &[&buffer]);
        assert_eq!(buffer.read(), [10]);
    });
}

#[test]
fn a_forgotten_unmap_or_a_write_to_a_map_for_reading_is_lost() {
    for flags in [CL_MAP_WRITE, CL_MAP_READ] {
        passes_only_on_cpu(GPU, "left: [2]", |s| {
            let buffer = s.buffer(&[1_u32]);
            let mapped = map(s.queue, buffer.handle, flags, 0..1);
            mapped[0] = 5;
            if flags == CL_MAP_READ {
                unmap(s.queue, buffer.handle, mapped);
            }
            s.kernel(DOUBLE).run(1, &[&buffer]);
            assert_eq!(buffer.read(), [10]);
        });
    }
}

#[test]
fn maps_carry_data_both_ways_under_checking_too() {
    for checks in ["off", "all"] {
        with(&[GPU, ("CRANECL_CHECK", checks)], |s| {
            let mut values = [1_u32, 2, 3, 4];
            let (address, buffer, kernel) = (values.as_ptr(), s.buffer_over(&mut values), s.kernel(DOUBLE));
            kernel.run(4, &[&buffer]);
            let mapped = map(s.queue, buffer.handle, CL_MAP_READ | CL_MAP_WRITE, 1..3);
            assert_eq!((mapped.as_ptr(), &*mapped), (address.wrapping_add(1), &[4, 6][..]));
            mapped[1] = 50;
            unmap(s.queue, buffer.handle, mapped);
            let mapped = map(s.queue, buffer.handle, CL_MAP_WRITE_INVALIDATE_REGION, 3..4);
            mapped[0] = 100;
            unmap(s.queue, buffer.handle, mapped);
            kernel.run(4, &[&buffer]);
            assert_eq!(buffer.read(), [4, 8, 100, 200]);
        });
    }
}

#[test]
fn fresh_memory_is_poisoned_and_only_coarse_memory_is_shared() {
    on("gpu", |s| {
        let buffer = new_buffer(s, 0, 16).unwrap();
        finished(enqueue!(clEnqueueWriteBuffer(s.queue, buffer, CL_TRUE, 4, 4, from(&[7_u32]))));
        s.kernel(DOUBLE).run(2, &[&buffer]);
        assert_eq!(map(s.queue, buffer, CL_MAP_READ, 0..4), [2 * POISON, 14, POISON, POISON]);
        assert_eq!(read_at(s, cl!(clSVMAlloc(s.context, 0, 8, 0)).cast::<u32>(), 2), [POISON; 2]);
        assert!(cl!(clSVMAlloc(s.context, CL_MEM_SVM_FINE_GRAIN_BUFFER, 8, 0)).is_null());
    });
}

#[test]
fn a_map_of_an_image_leaves_the_gaps_between_its_rows() {
    on("gpu", |s| {
        let mut pixels = [1_u32, 2, 0, 3, 4, 0];
        let format = cl_image_format { image_channel_order: CL_R, image_channel_data_type: CL_UNSIGNED_INT32 };
        let image =
            create!(clCreateImage2D(s.context, CL_MEM_USE_HOST_PTR, &format, 2, 2, 12, to(&mut pixels))).unwrap();
        pixels[2] = 77;
        s.kernel("kernel void k(write_only image2d_t i) { write_imageui(i, (int2)(1, 1), 9); }").run(1, &[&image]);
        assert_eq!(std::hint::black_box(&mut pixels)[4], 4);
        let (origin, size) = ([0; 3].as_ptr(), [2, 2, 1].as_ptr());
        create!(clEnqueueMapImage(
            s.queue,
            image,
            CL_TRUE,
            CL_MAP_READ,
            origin,
            size,
            &mut 0,
            null_mut(),
            0,
            null(),
            null_mut()
        ))
        .unwrap();
        assert_eq!(*std::hint::black_box(&mut pixels), [1, 2, 77, 3, 9, 0]);
    });
}

/// A context with both of the platform's devices, and a queue on each.
pub fn open_both(s: &Session) -> (cl_context, [cl_command_queue; 2]) {
    let context = create!(clCreateContextFromType(null(), CL_DEVICE_TYPE_ALL, None, null_mut())).unwrap();
    let devices: [cl_device_id; 2] =
        query!(cl_device_id, clGetContextInfo(context, CL_CONTEXT_DEVICES)).try_into().unwrap();
    assert_eq!(devices[0], s.device);
    (context, devices.map(|device| create!(clCreateCommandQueue(context, device, 0)).unwrap()))
}

pub fn kernel_in(context: cl_context, source: &str) -> cl_kernel {
    let program = create!(clCreateProgramWithSource(context, 1, &mut source.as_ptr().cast(), &source.len())).unwrap();
    ok(cl!(clBuildProgram(program, 0, null(), null(), None, null_mut())));
    create!(clCreateKernel(program, c"k".as_ptr())).unwrap()
}

#[test]
fn one_context_splits_a_job_over_two_devices() {
    const HALF: usize = 1 << 14;
    const SOURCE: &str = "kernel void k(global uint *o, global const uint *factor) { o[get_global_id(0)] *= *factor; }";
    for devices in ["gpu,gpu", "cpu,gpu", "mobile-gpu,cpu", "minimal,gpu"] {
        on(devices, |s| {
            let (context, queues) = open_both(s);
            let (kernel, mut values) = (kernel_in(context, SOURCE), Vec::from_iter(0..2 * HALF as u32));
            let whole = create!(clCreateBuffer(context, CL_MEM_USE_HOST_PTR, 8 * HALF, to(&mut values))).unwrap();
            let factor = create!(clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 4, to(&mut [3]))).unwrap();
            ok(set(kernel, 1, factor));
            let halves = [0, 1].map(|half| {
                ok(set(kernel, 0, sub_buffer(whole, 0, 4 * HALF * half, 4 * HALF).unwrap()));
                launch(queues[half], kernel, HALF, &[]).unwrap()
            });
            // Each device then takes all of it in turn.
            ok(set(kernel, 0, whole));
            let second = launch(queues[1], kernel, 2 * HALF, &halves).unwrap();
            finished(launch(queues[0], kernel, 2 * HALF, &[second]));
            let mapped = map(queues[1], whole, CL_MAP_READ | CL_MAP_WRITE, 0..2 * HALF);
            assert!(mapped.iter().copied().eq((0..2 * HALF as u32).map(|value| 27 * value)));
            mapped[5] = 1;
            unmap(queues[0], whole, mapped);
            finished(launch(queues[1], kernel, 2 * HALF, &[]));
            assert_eq!(map(queues[0], whole, CL_MAP_READ, 4..6), [4 * 81, 3]);
        });
    }
}

#[test]
fn each_device_of_a_context_keeps_to_its_own_limits() {
    on("cpu,gpu", |s| {
        let (context, [cpu, gpu]) = open_both(s);
        let part = sub_buffer(create!(clCreateBuffer(context, 0, 1024, null_mut())).unwrap(), 0, 128, 128).unwrap();
        let kernel = kernel_in(context, DOUBLE);
        ok(set(kernel, 0, part));
        finished(launch(cpu, kernel, 1, &[]));
        assert_eq!(launch(gpu, kernel, 1, &[]), Err(CL_MISALIGNED_SUB_BUFFER_OFFSET));
        assert_eq!(
            enqueue!(clEnqueueReadBuffer(gpu, part, CL_TRUE, 0, 4, to(&mut [0]))),
            Err(CL_MISALIGNED_SUB_BUFFER_OFFSET)
        );
    });
}
