//! The small extensions of the API.

use super::calls::*;

const RGBA: cl_image_format = cl_image_format { image_channel_order: CL_RGBA, image_channel_data_type: CL_UNORM_INT8 };

fn shape(image_type: cl_mem_object_type, [image_width, image_height]: [usize; 2], buffer: cl_mem) -> cl_image_desc {
    // SAFETY: all its fields are numbers or pointers.
    cl_image_desc { image_type, image_width, image_height, buffer, ..unsafe { std::mem::zeroed() } }
}

#[test]
fn a_kernel_reaches_a_buffer_by_its_device_address() {
    let s = Session::new();
    let with = |value| {
        let properties = [CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT, value, 0];
        create!(clCreateBufferWithProperties(s.context, properties.as_ptr(), 0, 256, null_mut()))
    };
    let address_of = |buffer| query!(u64, clGetMemObjectInfo(buffer, CL_MEM_DEVICE_ADDRESS_EXT))[0];
    let (buffer, plain) = (with(1).unwrap(), with(0).unwrap());
    assert_eq!(with(2), Err(CL_INVALID_PROPERTY));
    assert_eq!(query_code!(clGetMemObjectInfo(plain, CL_MEM_DEVICE_ADDRESS_EXT)), CL_INVALID_OPERATION);
    let address = address_of(buffer);
    assert_eq!(address_of(sub_buffer(buffer, 0, 128, 4).unwrap()), address + 128);

    let kernel = s.kernel("kernel void k(global int *p, ulong other) { p[-1] = 5; *(global int *)other = 6; }");
    let set_pointer = |index| extension!(s, clSetKernelArgDevicePointerEXT_t(kernel.handle, index, address + 8));
    assert_eq!([0, 1].map(set_pointer), [CL_SUCCESS, CL_INVALID_ARG_INDEX]);
    ok(set(kernel.handle, 1, address));
    ok(cl!(clSetKernelExecInfo(kernel.handle, CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT, 8, from(&[address]))));
    kernel.run(1, &[]);
    let mut values = [0; 3];
    finished(enqueue!(clEnqueueReadBuffer(s.queue, buffer, CL_TRUE, 0, 12, to(&mut values))));
    assert_eq!(values, [6, 5, 0]);
}

#[test]
fn nothing_changes_an_immutable_object() {
    const IMMUTABLE: cl_mem_flags = CL_MEM_IMMUTABLE_EXT;
    let (s, mut values) = (Session::new(), [7_i32; 4]);
    let (queue, host, other) = (s.queue, to(&mut values), s.zeros::<i32>(4));
    let with = |flags| create!(clCreateBuffer(s.context, IMMUTABLE | CL_MEM_COPY_HOST_PTR | flags, 16, host));
    assert_eq!([CL_MEM_READ_WRITE, CL_MEM_WRITE_ONLY, CL_MEM_HOST_WRITE_ONLY].map(with), [Err(CL_INVALID_VALUE); 3]);
    assert_eq!(new_buffer(&s, IMMUTABLE, 16), Err(CL_INVALID_VALUE));
    let whole = with(0).unwrap();
    assert_eq!(sub_buffer(whole, CL_MEM_READ_WRITE, 0, 16), Err(CL_INVALID_VALUE));

    let kernel = s.kernel("kernel void k(constant int *a, global const int *b, global int *o) { *o = *a + *b; }");
    for buffer in [whole, sub_buffer(whole, CL_MEM_READ_ONLY, 0, 16).unwrap()] {
        let changes = [
            enqueue!(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, 4, host)),
            enqueue!(clEnqueueFillBuffer(queue, buffer, host, 4, 0, 4)),
            enqueue!(clEnqueueCopyBuffer(queue, other.handle, buffer, 0, 0, 4)),
            create!(clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, 4, 0, null(), null_mut())),
        ];
        assert_eq!(changes, [Err(CL_INVALID_OPERATION); 4]);
        assert_eq!(set(kernel.handle, 2, buffer), CL_INVALID_ARG_VALUE);
        kernel.run(1, &[&buffer, &buffer, &other]);
        assert_eq!(other.read()[0], 14);
    }

    let over = shape(CL_MEM_OBJECT_IMAGE2D, [2, 2], whole);
    let image = |flags| create!(clCreateImage(s.context, flags, &RGBA, &over, null_mut()));
    assert_eq!(image(CL_MEM_READ_ONLY), Err(CL_INVALID_VALUE));
    let (image, origin, size) = (image(IMMUTABLE).unwrap(), [0; 3], [1; 3]);
    let (start, pixel, absent) = (origin.as_ptr(), size.as_ptr(), null_mut());
    let changes = [
        create!(clEnqueueMapImage(
            queue,
            image,
            CL_TRUE,
            CL_MAP_WRITE,
            start,
            pixel,
            absent,
            absent,
            0,
            null(),
            null_mut()
        )),
        enqueue!(clEnqueueFillImage(queue, image, host, start, pixel)),
        enqueue!(clEnqueueCopyBufferToImage(queue, other.handle, image, 0, start, pixel)),
    ];
    assert_eq!(changes, [Err(CL_INVALID_OPERATION); 3]);
    assert_eq!(set(s.kernel("kernel void k(write_only image2d_t o) {}").handle, 0, image), CL_INVALID_ARG_VALUE);
}

#[test]
fn an_images_requirements_are_known_before_it_is_made() {
    let s = Session::new();
    let ask = |format: *const cl_image_format, shape: &cl_image_desc, name| {
        let mut answer = [0_u64];
        let answer_to = to(&mut answer);
        match extension!(
            s,
            clGetImageRequirementsInfoEXT_t(s.context, null(), 0, format, shape, name, 8, answer_to, null_mut())
        ) {
            CL_SUCCESS => Ok(answer[0]),
            code => Err(code),
        }
    };
    let (plane, any) = (shape(CL_MEM_OBJECT_IMAGE2D, [5, 3], null_mut()), shape(0, [0; 2], null_mut()));
    assert_eq!(ask(&RGBA, &plane, CL_IMAGE_REQUIREMENTS_SIZE_EXT), Ok(60));
    assert_eq!(ask(&RGBA, &cl_image_desc { image_row_pitch: 32, ..plane }, CL_IMAGE_REQUIREMENTS_SIZE_EXT), Ok(96));
    assert_eq!(ask(null(), &plane, CL_IMAGE_REQUIREMENTS_SIZE_EXT), Err(CL_INVALID_VALUE));
    assert_eq!(ask(&RGBA, &plane, CL_IMAGE_REQUIREMENTS_ROW_PITCH_ALIGNMENT_EXT), Ok(4));
    assert_eq!(ask(null(), &plane, CL_IMAGE_REQUIREMENTS_ROW_PITCH_ALIGNMENT_EXT), Ok(16));
    assert_eq!(ask(&RGBA, &plane, CL_IMAGE_REQUIREMENTS_MAX_HEIGHT_EXT), Ok(16384));
    assert_eq!(ask(&RGBA, &any, CL_IMAGE_REQUIREMENTS_MAX_HEIGHT_EXT), Ok(2048));
    assert_eq!(ask(&RGBA, &plane, CL_IMAGE_REQUIREMENTS_MAX_DEPTH_EXT), Err(CL_INVALID_IMAGE_DESCRIPTOR));
}

#[test]
fn an_image_of_any_type_can_be_made_over_a_buffer() {
    let s = Session::new();
    let pixels = s.buffer(&Vec::from_iter((0..=255).map(|number: u8| [number; 4])));
    let volume = |image_depth, image_slice_pitch| {
        let plane = shape(CL_MEM_OBJECT_IMAGE3D, [3, 2], pixels.handle);
        let over = cl_image_desc { image_depth, image_row_pitch: 16, image_slice_pitch, ..plane };
        create!(clCreateImage(s.context, 0, &RGBA, &over, null_mut()))
    };
    assert_eq!([volume(17, 64), volume(4, 65)], [Err(CL_INVALID_IMAGE_SIZE), Err(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR)]);
    let (kernel, output) = (
        s.kernel(
            "kernel void k(image3d_t in, global int *o) { *o = rint(255 * read_imagef(in, (int4)(2, 1, 3, 0)).x); }",
        ),
        s.zeros::<i32>(1),
    );
    kernel.run(1, &[&volume(16, 64).unwrap(), &output]);
    assert_eq!(output.read(), [3 * 16 + 4 + 2]);
}

#[test]
fn the_suggested_local_size_is_the_one_that_a_launch_gets() {
    let s = Session::new();
    let kernel = s.kernel("kernel void k(global ulong *o) { o[0] = get_local_size(0); o[1] = get_local_size(1); }");
    let suggest = |global: [usize; 2]| {
        let mut local = [0, 0, 99];
        let (global, to) = (global.as_ptr(), local.as_mut_ptr());
        (extension!(s, clGetKernelSuggestedLocalWorkSizeKHR_t(s.queue, kernel.handle, 2, null(), global, to)), local)
    };
    assert_eq!(suggest([8, 8]).0, CL_INVALID_KERNEL_ARGS);
    let sizes = s.zeros::<usize>(2);
    for global in [[1024, 4], [6, 30], [97, 1]] {
        kernel.run(Range::new(&global), &[&sizes]);
        assert_eq!(suggest(global), (CL_SUCCESS, [sizes.read()[0], sizes.read()[1], 99]));
    }
    assert_eq!(suggest([8, 0]).0, CL_INVALID_GLOBAL_WORK_SIZE);
}

#[test]
fn a_devices_uuid_is_the_same_in_every_process() {
    let uuids = || {
        let s = Session::new();
        [CL_DEVICE_UUID_KHR, CL_DRIVER_UUID_KHR].map(|name| query!([u8; 16], clGetDeviceInfo(s.device, name))[0])
    };
    let in_child = success(in_own_process(&[], || print!("{:?}", uuids())));
    assert_eq!(in_child, format!("{:?}", uuids()));
    assert_ne!(uuids()[0], uuids()[1]);
}
