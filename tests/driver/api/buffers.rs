//! Buffers, sub-buffers and their commands.

use super::calls::*;

fn counting(bytes: usize) -> Vec<u8> {
    (0..bytes).map(|index| (index % 251) as u8).collect()
}

fn map(s: &Session, buffer: cl_mem, flags: cl_map_flags, offset: usize, bytes: usize) -> Result<*mut c_void, cl_int> {
    create!(clEnqueueMapBuffer(s.queue, buffer, CL_TRUE, flags, offset, bytes, 0, null(), null_mut()))
}

#[test]
fn bad_sizes_flags_and_host_pointers_are_refused() {
    let s = Session::new();
    let largest = query!(u64, clGetDeviceInfo(s.device, CL_DEVICE_MAX_MEM_ALLOC_SIZE))[0] as usize;
    for bytes in [0, largest + 1, usize::MAX] {
        assert_eq!(new_buffer(&s, 0, bytes), Err(CL_INVALID_BUFFER_SIZE));
    }
    for flags in [
        CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY,
        CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS,
        CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR,
        1 << 40,
    ] {
        assert_eq!(new_buffer(&s, flags, 4), Err(CL_INVALID_VALUE), "{flags:#x}");
    }
    assert_eq!(new_buffer(&s, CL_MEM_COPY_HOST_PTR, 4), Err(CL_INVALID_HOST_PTR));
    assert_eq!(create!(clCreateBuffer(s.context, 0, 4, to(&mut [0]))), Err(CL_INVALID_HOST_PTR));
    let with_property = create!(clCreateBufferWithProperties(s.context, [1, 1, 0].as_ptr(), 0, 4, null_mut()));
    assert_eq!(with_property, Err(CL_INVALID_PROPERTY));
}

#[test]
fn writes_copies_and_fills_change_only_their_bytes() {
    // Large enough to be shared among threads.
    const BYTES: usize = 3 << 20;
    let (s, mut model) = (Session::new(), counting(BYTES));
    let (buffer, pattern) = (s.buffer(&model), counting(16));
    let (queue, memory) = (s.queue, buffer.handle);
    let write = enqueue!(clEnqueueWriteBuffer(queue, memory, CL_FALSE, 5, 16, from(&pattern)));
    model[5..21].copy_from_slice(&pattern);
    let copy = enqueue!(clEnqueueCopyBuffer(queue, memory, memory, 1, 1_000_003, 1_000_001));
    model.copy_within(1..1_000_002, 1_000_003);
    let fill = enqueue!(clEnqueueFillBuffer(queue, memory, from(&pattern), 16, 2_000_016, 1_000_016));
    model[2_000_016..3_000_032].copy_from_slice(&pattern.repeat(62_501));
    let migrate = enqueue!(clEnqueueMigrateMemObjects(queue, 1, &memory, CL_MIGRATE_MEM_OBJECT_HOST));
    assert!(buffer.read() == model);
    assert_eq!(
        [write, copy, fill, migrate].map(finished),
        [CL_COMMAND_WRITE_BUFFER, CL_COMMAND_COPY_BUFFER, CL_COMMAND_FILL_BUFFER, CL_COMMAND_MIGRATE_MEM_OBJECTS]
    );
}

#[test]
fn rectangles_follow_their_origins_and_pitches() {
    let (s, source) = (Session::new(), counting(200));
    let (first, second, mut back) = (s.zeros::<u8>(400), s.zeros::<u8>(100), [0_u8; 12]);
    let (queue, size, zero) = (s.queue, [3, 2, 2], [0; 3]);
    let (size, zero, there) = (size.as_ptr(), zero.as_ptr(), [1, 2, 1].as_ptr());
    let (host, host_origin) = (from(&source), [2, 1, 1].as_ptr());
    finished(enqueue!(clEnqueueWriteBufferRect(
        queue,
        first.handle,
        0,
        there,
        host_origin,
        size,
        10,
        100,
        9,
        45,
        host
    )));
    finished(enqueue!(clEnqueueCopyBufferRect(queue, first.handle, second.handle, there, there, size, 10, 100, 5, 20)));
    finished(enqueue!(clEnqueueReadBufferRect(queue, second.handle, 0, there, zero, size, 5, 20, 0, 0, to(&mut back))));
    assert_eq!(back, [56, 57, 58, 65, 66, 67, 101, 102, 103, 110, 111, 112]);
    let written: Vec<_> =
        first.read().into_iter().enumerate().filter(|&(_, byte)| byte != 0).map(|(at, _)| at).collect();
    assert_eq!(written, [121, 122, 123, 131, 132, 133, 221, 222, 223, 231, 232, 233]);
}

#[test]
fn regions_out_of_bounds_are_refused_even_if_they_wrap_around() {
    let (s, mut host) = (Session::new(), [0_u8; 256]);
    let (buffer, host) = (s.zeros::<u8>(256), to(&mut host));
    let (queue, memory) = (s.queue, buffer.handle);
    for (offset, bytes) in [(128, 132), (usize::MAX - 127, 256), (128, usize::MAX - 127)] {
        assert_eq!(enqueue!(clEnqueueReadBuffer(queue, memory, CL_TRUE, offset, bytes, host)), Err(CL_INVALID_VALUE));
        assert_eq!(enqueue!(clEnqueueCopyBuffer(queue, memory, memory, 0, offset, bytes)), Err(CL_INVALID_VALUE));
        assert_eq!(enqueue!(clEnqueueFillBuffer(queue, memory, host, 4, offset, bytes)), Err(CL_INVALID_VALUE));
        assert_eq!(map(&s, memory, CL_MAP_READ, offset, bytes), Err(CL_INVALID_VALUE));
        assert_eq!(sub_buffer(memory, 0, offset, bytes), Err(CL_INVALID_VALUE));
    }
    for (origin, size, row, layer) in [
        ([0, 1 << 60, 0], [4, 1, 1], 16, 0),
        ([0; 3], [4, 1 << 62, 4], 0, 0),
        ([0; 3], [4, 0, 1], 0, 0),
        ([0; 3], [4, 2, 1], 3, 0),
        ([0; 3], [4, 2, 2], 4, 10),
    ] {
        let (origin, zero, size) = (origin.as_ptr(), [0; 3].as_ptr(), size.as_ptr());
        let read =
            enqueue!(clEnqueueReadBufferRect(queue, memory, CL_TRUE, origin, zero, size, row, layer, 0, 0, host));
        assert_eq!(read, Err(CL_INVALID_VALUE));
    }
    for (pattern_bytes, offset) in [(0, 0), (3, 0), (256, 0), (4, 2)] {
        assert_eq!(enqueue!(clEnqueueFillBuffer(queue, memory, host, pattern_bytes, offset, 0)), Err(CL_INVALID_VALUE));
    }
}

#[test]
fn copies_may_interleave_but_not_overlap() {
    let s = Session::new();
    let buffer = s.zeros::<u8>(512);
    let (queue, memory, part) = (s.queue, buffer.handle, sub_buffer(buffer.handle, 0, 128, 128).unwrap());
    assert_eq!(enqueue!(clEnqueueCopyBuffer(queue, memory, memory, 0, 9, 10)), Err(CL_MEM_COPY_OVERLAP));
    assert_eq!(enqueue!(clEnqueueCopyBuffer(queue, memory, part, 120, 0, 10)), Err(CL_MEM_COPY_OVERLAP));
    let columns = |target: usize| {
        let (origin, target, size) = ([0; 3].as_ptr(), [target, 0, 0], [4, 8, 1].as_ptr());
        enqueue!(clEnqueueCopyBufferRect(queue, memory, memory, origin, target.as_ptr(), size, 10, 0, 10, 0)).err()
    };
    assert_eq!([3, 4, 6, 7].map(columns), [Some(CL_MEM_COPY_OVERLAP), None, None, Some(CL_MEM_COPY_OVERLAP)]);
}

#[test]
fn a_sub_buffer_is_a_view_with_no_more_rights_than_its_parent() {
    let (s, mut host) = (Session::new(), counting(512));
    let flags = CL_MEM_READ_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_USE_HOST_PTR;
    let parent = create!(clCreateBuffer(s.context, flags, 512, to(&mut host))).unwrap();
    for flags in [CL_MEM_READ_WRITE, CL_MEM_HOST_WRITE_ONLY, CL_MEM_ALLOC_HOST_PTR] {
        assert_eq!(sub_buffer(parent, flags, 0, 4), Err(CL_INVALID_VALUE));
    }
    assert_eq!(sub_buffer(parent, 0, 4, 4), Err(CL_MISALIGNED_SUB_BUFFER_OFFSET));
    assert_eq!(sub_buffer(parent, 0, 0, 0), Err(CL_INVALID_BUFFER_SIZE));
    let (part, mut byte) = (sub_buffer(parent, 0, 128, 4).unwrap(), [0_u8]);
    assert_eq!(sub_buffer(part, 0, 0, 4), Err(CL_INVALID_MEM_OBJECT));
    let numbers =
        [CL_MEM_FLAGS, CL_MEM_OFFSET, CL_MEM_HOST_PTR].map(|name| query!(u64, clGetMemObjectInfo(part, name))[0]);
    assert_eq!(numbers, [flags, 128, host.as_ptr() as u64 + 128]);
    finished(enqueue!(clEnqueueReadBuffer(s.queue, part, CL_TRUE, 3, 1, to(&mut byte))));
    assert_eq!(byte, [131]);
    assert_eq!(enqueue!(clEnqueueWriteBuffer(s.queue, part, CL_TRUE, 0, 1, from(&byte))), Err(CL_INVALID_OPERATION));
    assert_eq!(map(&s, part, CL_MAP_WRITE, 0, 1), Err(CL_INVALID_OPERATION));
}

#[test]
fn maps_are_counted_and_writes_through_them_arrive() {
    let s = Session::new();
    let buffer = s.buffer(&[1_u8, 2, 3, 4]);
    let count = || query!(u32, clGetMemObjectInfo(buffer.handle, CL_MEM_MAP_COUNT))[0];
    let mapped = map(&s, buffer.handle, CL_MAP_READ | CL_MAP_WRITE, 2, 2).unwrap();
    // SAFETY: the byte is mapped.
    unsafe { *mapped.cast::<u8>() *= 10 };
    assert_eq!(map(&s, buffer.handle, CL_MAP_WRITE, 0, 3), Err(CL_INVALID_OPERATION));
    assert_eq!(map(&s, buffer.handle, CL_MAP_READ | CL_MAP_WRITE_INVALIDATE_REGION, 0, 1), Err(CL_INVALID_VALUE));
    assert_eq!(count(), 1);
    let unmap = || enqueue!(clEnqueueUnmapMemObject(s.queue, buffer.handle, mapped));
    assert_eq!((finished(unmap()), unmap(), count()), (CL_COMMAND_UNMAP_MEM_OBJECT, Err(CL_INVALID_VALUE), 0));
    assert_eq!(buffer.read(), [1, 2, 30, 4]);
}

#[test]
fn a_native_kernel_gets_a_copy_of_its_arguments_with_addresses_for_handles() {
    extern "C" fn store(arguments: *mut c_void) {
        // SAFETY: these are the arguments below, with the buffer's address in the first.
        unsafe {
            let [address, value] = *arguments.cast::<[usize; 2]>();
            *(address as *mut usize) = value;
        }
    }
    let s = Session::new();
    let (buffer, gate, mut arguments) = (s.zeros::<usize>(1), user_event(&s), [0, 77_usize]);
    let (block, mut place) = (to(&mut arguments), from(&arguments));
    let mut native = |function, count| {
        enqueue!(clEnqueueNativeKernel(s.queue, function, block, 16, count, &buffer.handle, &mut place), after[gate])
    };
    assert_eq!([native(None, 1), native(Some(store), 0)], [Err(CL_INVALID_VALUE); 2]);
    let event = native(Some(store), 1);
    arguments.fill(0);
    ok(cl!(clSetUserEventStatus(gate, CL_COMPLETE)));
    assert_eq!((finished(event), buffer.read()), (CL_COMMAND_NATIVE_KERNEL, vec![77]));
}
