//! Images and samplers as the host sees them.

use super::calls::*;

const BYTES: (u32, u32) = (CL_R, CL_UNSIGNED_INT8);

pub fn format((image_channel_order, image_channel_data_type): (u32, u32)) -> cl_image_format {
    cl_image_format { image_channel_order, image_channel_data_type }
}

pub fn shape(image_type: u32, [image_width, image_height, layers]: [usize; 3]) -> cl_image_desc {
    cl_image_desc {
        image_type,
        image_width,
        image_height,
        image_depth: layers,
        image_array_size: layers,
        image_row_pitch: 0,
        image_slice_pitch: 0,
        num_mip_levels: 0,
        num_samples: 0,
        buffer: null_mut(),
    }
}

pub fn new_image(s: &Session, flags: u64, pair: (u32, u32), shape: cl_image_desc) -> Result<cl_mem, cl_int> {
    create!(clCreateImage(s.context, flags, &format(pair), &shape, null_mut()))
}

fn read(s: &Session, image: cl_mem, origin: [usize; 3], size: [usize; 3]) -> Result<Vec<u8>, cl_int> {
    let mut bytes = vec![0; 256];
    let pixels = to(&mut bytes);
    enqueue!(clEnqueueReadImage(s.queue, image, CL_TRUE, origin.as_ptr(), size.as_ptr(), 0, 0, pixels))?;
    bytes.truncate(size.iter().product::<usize>() * query!(usize, clGetImageInfo(image, CL_IMAGE_ELEMENT_SIZE))[0]);
    Ok(bytes)
}

#[test]
fn every_type_of_image_takes_the_hosts_pitches_and_gives_its_sizes() {
    let (s, mut host) = (Session::new(), (0..=255).collect::<Vec<u8>>());
    // The place of one pixel, its byte, and the height, depth, array size and slice pitch.
    for (image_type, origin, byte, sizes) in [
        (CL_MEM_OBJECT_IMAGE1D, [3, 0, 0], 3, [0, 0, 0, 0]),
        (CL_MEM_OBJECT_IMAGE1D_ARRAY, [3, 1, 0], 53, [0, 0, 2, 50]),
        (CL_MEM_OBJECT_IMAGE2D, [3, 2, 0], 23, [3, 0, 0, 0]),
        (CL_MEM_OBJECT_IMAGE2D_ARRAY, [3, 2, 1], 73, [3, 0, 2, 50]),
        (CL_MEM_OBJECT_IMAGE3D, [3, 2, 1], 73, [3, 2, 0, 50]),
    ] {
        for flags in [CL_MEM_USE_HOST_PTR, CL_MEM_COPY_HOST_PTR] {
            let shape = cl_image_desc { image_row_pitch: 10, image_slice_pitch: 50, ..shape(image_type, [4, 3, 2]) };
            let image = create!(clCreateImage(s.context, flags, &format(BYTES), &shape, to(&mut host))).unwrap();
            assert_eq!(read(&s, image, origin, [1; 3]), Ok(vec![byte]));
            for size in [[2, 1, 1], [1, 2, 1], [1, 1, 2], [0, 1, 1], [usize::MAX, 1, 1]] {
                assert_eq!(read(&s, image, origin, size), Err(CL_INVALID_VALUE));
            }
            let names = [CL_IMAGE_HEIGHT, CL_IMAGE_DEPTH, CL_IMAGE_ARRAY_SIZE, CL_IMAGE_SLICE_PITCH];
            assert_eq!(names.map(|name| query!(usize, clGetImageInfo(image, name))[0]), sizes);
        }
    }
}

#[test]
fn pixels_travel_through_every_image_command() {
    let s = Session::new();
    let plane = create!(clCreateImage2D(s.context, 0, &format(BYTES), 4, 4, 0, null_mut())).unwrap();
    let volume = create!(clCreateImage3D(s.context, 0, &format(BYTES), 4, 4, 4, 0, 0, null_mut())).unwrap();
    let (queue, buffer) = (s.queue, s.zeros::<u8>(5));
    let [zero, inner, deep, size] = [&[0, 0, 0], &[1, 1, 0], &[2, 1, 3], &[2, 2, 1]].map(|triple| triple.as_ptr());
    let commands = [
        enqueue!(clEnqueueFillImage(queue, plane, from(&[300, 0, 0, 0]), zero, [4, 4, 1].as_ptr())),
        enqueue!(clEnqueueWriteImage(queue, plane, CL_TRUE, inner, size, 3, 0, from(&[1_u8, 2, 0, 3, 4]))),
        enqueue!(clEnqueueCopyImage(queue, plane, volume, inner, deep, size)),
        enqueue!(clEnqueueCopyImageToBuffer(queue, volume, buffer.handle, deep, size, 1)),
        enqueue!(clEnqueueCopyBufferToImage(queue, buffer.handle, plane, 1, zero, [4, 1, 1].as_ptr())),
    ];
    let expected = [
        CL_COMMAND_FILL_IMAGE,
        CL_COMMAND_WRITE_IMAGE,
        CL_COMMAND_COPY_IMAGE,
        CL_COMMAND_COPY_IMAGE_TO_BUFFER,
        CL_COMMAND_COPY_BUFFER_TO_IMAGE,
    ];
    assert_eq!(commands.map(finished), expected);
    assert_eq!(read(&s, plane, [0; 3], [4, 2, 1]), Ok(vec![1, 2, 3, 4, 255, 1, 2, 255]));
    let (mut row, mut layer) = (0, 0);
    let mut map = |layer| {
        create!(clEnqueueMapImage(queue, volume, 1, CL_MAP_READ, deep, size, &mut row, layer, 0, null(), null_mut()))
    };
    assert_eq!(map(null_mut()), Err(CL_INVALID_VALUE));
    let mapped = map(&mut layer).unwrap();
    // SAFETY: the pixel is in the mapped region.
    assert_eq!((unsafe { *mapped.cast::<u8>().add(row + 1) }, row, layer), (4, 4, 16));
}

#[test]
fn an_image_can_share_the_bytes_of_a_buffer_or_of_another_image() {
    let s = Session::new();
    let buffer = s.buffer(&(0..32).collect::<Vec<u8>>());
    let over = |parent, pair, image_type, size, image_row_pitch| {
        new_image(
            &s,
            CL_MEM_READ_ONLY,
            pair,
            cl_image_desc { buffer: parent, image_row_pitch, ..shape(image_type, size) },
        )
    };
    let line = over(buffer.handle, BYTES, CL_MEM_OBJECT_IMAGE1D_BUFFER, [32, 1, 1], 0).unwrap();
    assert_eq!(read(&s, line, [30, 0, 0], [2, 1, 1]), Ok(vec![30, 31]));
    assert_eq!(query!(*mut c_void, clGetImageInfo(line, CL_IMAGE_BUFFER)), [buffer.handle]);
    assert_eq!(over(buffer.handle, BYTES, CL_MEM_OBJECT_IMAGE1D_BUFFER, [33, 1, 1], 0), Err(CL_INVALID_IMAGE_SIZE));
    let plane = over(buffer.handle, (CL_RGBA, CL_UNORM_INT8), CL_MEM_OBJECT_IMAGE2D, [2, 2, 1], 12).unwrap();
    let view = |order| over(plane, (order, CL_UNORM_INT8), CL_MEM_OBJECT_IMAGE2D, [2, 2, 1], 12);
    assert_eq!(read(&s, view(CL_sRGBA).unwrap(), [1, 1, 0], [1; 3]), Ok(vec![16, 17, 18, 19]));
    assert_eq!(view(CL_RG), Err(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR));
}

#[test]
fn bad_formats_shapes_and_copies_are_refused() {
    let s = Session::new();
    let square = shape(CL_MEM_OBJECT_IMAGE2D, [4, 4, 1]);
    for (pair, shape, code) in [
        ((CL_RGB, CL_FLOAT), square, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR),
        ((CL_RGB, CL_UNORM_SHORT_565), square, CL_IMAGE_FORMAT_NOT_SUPPORTED),
        (BYTES, cl_image_desc { image_width: 0, ..square }, CL_INVALID_IMAGE_SIZE),
        (BYTES, cl_image_desc { image_height: usize::MAX, ..square }, CL_INVALID_IMAGE_SIZE),
        (BYTES, cl_image_desc { image_row_pitch: 4, ..square }, CL_INVALID_IMAGE_DESCRIPTOR),
        (BYTES, cl_image_desc { num_mip_levels: 17, ..square }, CL_INVALID_IMAGE_DESCRIPTOR),
        (BYTES, cl_image_desc { image_type: CL_MEM_OBJECT_BUFFER, ..square }, CL_INVALID_IMAGE_DESCRIPTOR),
    ] {
        assert_eq!(new_image(&s, 0, pair, shape), Err(code));
    }
    let [bytes, floats] = [BYTES, (CL_R, CL_FLOAT)].map(|pair| new_image(&s, 0, pair, square).unwrap());
    let (origin, size, buffer) = ([0; 3].as_ptr(), [1; 3].as_ptr(), s.zeros::<u8>(16));
    let copy = |target| enqueue!(clEnqueueCopyImage(s.queue, bytes, target, origin, origin, size));
    let codes = [CL_IMAGE_FORMAT_MISMATCH, CL_MEM_COPY_OVERLAP, CL_INVALID_MEM_OBJECT];
    assert_eq!([floats, bytes, buffer.handle].map(copy), codes.map(Err));
}

#[test]
fn every_listed_format_can_be_made() {
    let s = Session::new();
    for flags in [CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY] {
        let (mut list, mut count) = ([format((0, 0)); 200], 0);
        ok(cl!(clGetSupportedImageFormats(
            s.context,
            flags,
            CL_MEM_OBJECT_IMAGE2D,
            200,
            list.as_mut_ptr(),
            &mut count
        )));
        let pairs =
            list[..count as usize].iter().map(|format| (format.image_channel_order, format.image_channel_data_type));
        assert_eq!(pairs.clone().filter(|pair| [CL_sRGBA, CL_sBGRA].contains(&pair.0)).count(), 2);
        for pair in pairs {
            ok(cl!(clReleaseMemObject(new_image(&s, flags, pair, shape(CL_MEM_OBJECT_IMAGE2D, [1; 3])).unwrap())));
        }
    }
}

#[test]
fn images_and_samplers_reach_kernels_that_they_suit() {
    let s = Session::new();
    let source = "kernel void k(global uint *o, read_only image2d_t i, sampler_t s) { *o = read_imageui(i, s, (int2)(9, 0)).x; }";
    let (kernel, output, mut pixels) = (s.kernel(source), s.zeros::<u32>(1), [5_u8, 6]);
    let image =
        create!(clCreateImage2D(s.context, CL_MEM_COPY_HOST_PTR, &format(BYTES), 2, 1, 0, to(&mut pixels))).unwrap();
    let sampler = create!(clCreateSampler(s.context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST)).unwrap();
    kernel.run(1, &[&output, &image, &sampler]);
    assert_eq!(output.read(), [6]);
    let write_only = new_image(&s, CL_MEM_WRITE_ONLY, BYTES, shape(CL_MEM_OBJECT_IMAGE2D, [1; 3])).unwrap();
    let line = new_image(&s, 0, BYTES, shape(CL_MEM_OBJECT_IMAGE1D, [1; 3])).unwrap();
    let codes = [(image, 0), (line, 1), (write_only, 1), (image, 2)].map(|(handle, at)| set(kernel.handle, at, handle));
    assert_eq!(codes, [CL_INVALID_MEM_OBJECT, CL_INVALID_MEM_OBJECT, CL_INVALID_ARG_VALUE, CL_INVALID_SAMPLER]);
}

#[test]
fn sampler_properties_have_defaults_and_are_checked() {
    let s = Session::new();
    let sampler = |list: &[u32]| {
        let list: Vec<_> = list.iter().map(|&word| u64::from(word)).collect();
        create!(clCreateSamplerWithProperties(s.context, list.as_ptr()))
    };
    let linear = sampler(&[CL_SAMPLER_FILTER_MODE, CL_FILTER_LINEAR, 0]).unwrap();
    let names = [CL_SAMPLER_NORMALIZED_COORDS, CL_SAMPLER_ADDRESSING_MODE, CL_SAMPLER_FILTER_MODE];
    assert_eq!(
        names.map(|name| query!(u32, clGetSamplerInfo(linear, name))[0]),
        [1, CL_ADDRESS_CLAMP, CL_FILTER_LINEAR]
    );
    assert_eq!(sampler(&[CL_SAMPLER_FILTER_MODE, CL_ADDRESS_CLAMP, 0]), Err(CL_INVALID_VALUE));
    assert_eq!(sampler(&[CL_SAMPLER_LOD_MIN, f32::NAN.to_bits(), 0]), Err(CL_INVALID_VALUE));
}
