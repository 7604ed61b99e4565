//! Mipmaps and writes to sRGB images, from the host and from kernels.

use super::calls::*;
use super::images::{format, new_image, shape};

const SIZE: [usize; 3] = [13, 6, 5];
const LEVELS: usize = 4;

/// An image type, its name, how many coordinates it has, and how many of those shrink.
type Kind = (u32, &'static str, usize, usize);

const KINDS: [Kind; 5] = [
    (CL_MEM_OBJECT_IMAGE1D, "image1d_t", 1, 1),
    (CL_MEM_OBJECT_IMAGE1D_ARRAY, "image1d_array_t", 2, 1),
    (CL_MEM_OBJECT_IMAGE2D, "image2d_t", 2, 2),
    (CL_MEM_OBJECT_IMAGE2D_ARRAY, "image2d_array_t", 3, 2),
    (CL_MEM_OBJECT_IMAGE3D, "image3d_t", 3, 3),
];
pub const PLANE: Kind = KINDS[2];

pub struct Mipmap<'a> {
    s: &'a Session,
    kind: Kind,
    pub handle: cl_mem,
}

impl<'a> Mipmap<'a> {
    /// Of one channel of four bytes.
    pub fn new(s: &'a Session, kind: Kind, channel_type: u32) -> Self {
        let size = if kind.0 == CL_MEM_OBJECT_IMAGE1D_ARRAY { [SIZE[0], 1, SIZE[1]] } else { SIZE };
        let shape = cl_image_desc { num_mip_levels: LEVELS as u32, ..shape(kind.0, size) };
        Self { s, kind, handle: new_image(s, 0, (CL_R, channel_type), shape).unwrap() }
    }

    /// A plane in which each pixel is ten times its level.
    pub fn graded(s: &'a Session) -> Self {
        let image = Self::new(s, PLANE, CL_FLOAT);
        for level in 0..LEVELS {
            let (origin, size, colour) = (image.origin(level), image.size(level), [10.0 * level as f32; 4]);
            finished(enqueue!(clEnqueueFillImage(
                s.queue,
                image.handle,
                from(&colour),
                origin.as_ptr(),
                size.as_ptr()
            )));
        }
        image
    }

    fn size(&self, level: usize) -> [usize; 3] {
        let (.., coordinates, axes) = self.kind;
        [0, 1, 2].map(
            |axis| if axis >= coordinates { 1 } else { (SIZE[axis] >> if axis < axes { level } else { 0 }).max(1) },
        )
    }

    fn origin(&self, level: usize) -> [usize; 4] {
        std::array::from_fn(|index| if index == self.kind.2 { level } else { 0 })
    }

    /// Each pixel of a level has a number of its own.
    fn numbers(&self, level: usize) -> Vec<u32> {
        (0..self.size(level).iter().product()).map(|index| (1000 * level + index) as u32).collect()
    }

    pub fn read(&self, level: usize) -> Result<Vec<u32>, cl_int> {
        let (origin, size, mut pixels) = (self.origin(level), self.size(level), self.numbers(level));
        pixels.fill(u32::MAX);
        enqueue!(clEnqueueReadImage(
            self.s.queue,
            self.handle,
            CL_TRUE,
            origin.as_ptr(),
            size.as_ptr(),
            0,
            0,
            to(&mut pixels)
        ))?;
        Ok(pixels)
    }

    fn write_numbers(&self) {
        for level in 0..LEVELS {
            let (origin, size, pixels) = (self.origin(level), self.size(level), self.numbers(level));
            finished(enqueue!(clEnqueueWriteImage(
                self.s.queue,
                self.handle,
                CL_TRUE,
                origin.as_ptr(),
                size.as_ptr(),
                0,
                0,
                from(&pixels)
            )));
        }
    }
}

/// Copies each level of each kind with a kernel, once by its number and once by gradients, and adds the two.
fn copy_every_level(s: &Session) {
    for kind @ (_, name, coordinates, axes) in KINDS {
        let lanes = |count: usize| ["x", "xy", "xyzw"][count - 1];
        let source = format!(
            "kernel void k(read_only {name} from, write_only {name} to, int level) {{
                const sampler_t plain = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
                int4 at = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0);
                float4 size = (float4)(get_global_size(0), get_global_size(1), get_global_size(2), 1);
                float4 middle = select(convert_float4(at), (convert_float4(at) + 0.5f) / size, (int4)(0, 1, 2, 3) < {axes});
                float4 step = (float4)((1 << level) / (float)get_image_width(from), 0, 0, 0), none = 0;
                uint4 sum = read_imageui(from, plain, middle.{0}, level) + read_imageui(from, plain, middle.{0}, none.{1}, step.{1});
                write_imageui(to, at.{0}, level, sum + get_image_num_mip_levels(to));
            }}",
            lanes(coordinates),
            lanes(axes)
        );
        let (kernel, [from, to]) = (s.kernel(&source), [(); 2].map(|()| Mipmap::new(s, kind, CL_UNSIGNED_INT32)));
        from.write_numbers();
        (0..LEVELS)
            .for_each(|level| kernel.run(Range::new(&to.size(level)), &[&from.handle, &to.handle, &(level as i32)]));
        for level in 0..LEVELS {
            let expected = from.numbers(level).iter().map(|number| 2 * number + LEVELS as u32).collect();
            assert_eq!(to.read(level), Ok(expected), "level {level} of {name}");
        }
    }
}

#[test]
fn kernels_and_the_host_agree_on_every_level_of_every_kind() {
    on_every_backend(copy_every_level);
}

#[test]
fn levels_work_when_checked_and_in_a_devices_own_memory() {
    let profile = tempfile::Builder::new().suffix(".toml").tempfile().unwrap();
    std::fs::write(&profile, r#"add = ["cl_khr_mipmap_image", "cl_khr_mipmap_image_writes"]"#).unwrap();
    for variable in [("CRANECL_CHECK", "all"), ("CRANECL_DEVICE", profile.path().to_str().unwrap())] {
        success(in_own_process(&[variable], || copy_every_level(&Session::new())));
    }
    success(in_own_process(&[("CRANECL_DEVICE", "gpu")], || {
        let (s, square) = (&Session::new(), shape(CL_MEM_OBJECT_IMAGE2D, [4, 4, 1]));
        assert_eq!(
            new_image(s, 0, (CL_R, CL_FLOAT), cl_image_desc { num_mip_levels: 2, ..square }),
            Err(CL_INVALID_IMAGE_DESCRIPTOR)
        );
        assert_eq!(new_image(s, 0, (CL_sRGBA, CL_UNORM_INT8), square), Err(CL_IMAGE_FORMAT_NOT_SUPPORTED));
        let failure = s.build("kernel void k(write_only image1d_t i) { write_imagef(i, 0, 1, (float4)0); }", "");
        assert!(failure.err().unwrap().log.contains("cl_khr_mipmap_image"));
    }));
}

#[test]
fn a_sampler_limits_and_blends_levels() {
    const DETAILS: [f32; 8] = [-1.0, 0.25, 0.5, 0.75, 2.0, 2.5, 9.0, f32::NAN];
    const SOURCE: &str = "kernel void k(global float *p, read_only image2d_t image, sampler_t sampler) {
        size_t i = get_global_id(0);
        p[i] = read_imagef(image, sampler, (float2)(0.3f, 0.6f), p[i]).x;
    }";
    on_every_backend(|s| {
        let (image, kernel) = (Mipmap::graded(s), s.kernel(SOURCE));
        let blending = [CL_SAMPLER_MIP_FILTER_MODE, CL_FILTER_LINEAR, CL_SAMPLER_FILTER_MODE, CL_FILTER_LINEAR];
        let limits = [CL_SAMPLER_LOD_MIN, 0.625_f32.to_bits(), CL_SAMPLER_LOD_MAX, 2];
        for (properties, expected) in [
            (vec![], [0.0, 0.0, 0.0, 10.0, 20.0, 20.0, 30.0, 0.0]),
            (blending.into(), [0.0, 2.5, 5.0, 7.5, 20.0, 25.0, 30.0, 0.0]),
            ([blending, limits].concat(), [6.25, 6.25, 6.25, 7.5, 20.0, 20.0, 20.0, 6.25]),
        ] {
            let list = properties.into_iter().chain([CL_SAMPLER_ADDRESSING_MODE, CL_ADDRESS_REPEAT, 0]).map(u64::from);
            let sampler = create!(clCreateSamplerWithProperties(s.context, Vec::from_iter(list).as_ptr())).unwrap();
            let values = s.buffer(&DETAILS.repeat(8));
            kernel.run(64, &[&values, &image.handle, &sampler]);
            let found = values.read();
            assert!(found.iter().zip(expected.iter().cycle()).all(|(a, b)| (a - b).abs() < 1e-5), "{found:?}");
        }
    });
}

#[test]
fn levels_are_mapped_and_copied_with_their_own_sizes() {
    let s = &Session::new();
    let image = Mipmap::new(s, KINDS[4], CL_UNSIGNED_INT32);
    image.write_numbers();
    let (at, one, mut pitches) = ([2, 1, 1, 1], [1; 3], [0; 2]);
    let [row, layer] = &mut pitches;
    let mapped = create!(clEnqueueMapImage(
        s.queue,
        image.handle,
        CL_TRUE,
        CL_MAP_READ,
        at.as_ptr(),
        one.as_ptr(),
        row,
        layer,
        0,
        null(),
        null_mut()
    ));
    // SAFETY: a pixel is mapped there.
    assert_eq!((unsafe { *mapped.unwrap().cast::<u32>() }, pitches), (1026, [24, 72]));
    finished(enqueue!(clEnqueueUnmapMemObject(s.queue, image.handle, mapped.unwrap())));
    let copy = |to: [usize; 4]| {
        enqueue!(clEnqueueCopyImage(s.queue, image.handle, image.handle, at.as_ptr(), to.as_ptr(), one.as_ptr()))
    };
    finished(copy([0, 0, 0, 3]));
    assert_eq!(image.read(3), Ok(vec![1026]));
    assert_eq!(
        [[1, 0, 0, 3], [0, 0, 0, 4], at].map(copy),
        [CL_INVALID_VALUE, CL_INVALID_MIP_LEVEL, CL_MEM_COPY_OVERLAP].map(Err)
    );
    assert_eq!(query!(u32, clGetImageInfo(image.handle, CL_IMAGE_NUM_MIP_LEVELS)), [4]);
    let (shape, floats) = (cl_image_desc { num_mip_levels: 2, ..shape(PLANE.0, [2, 2, 1]) }, (CL_R, CL_FLOAT));
    let copied = create!(clCreateImage(s.context, CL_MEM_COPY_HOST_PTR, &format(floats), &shape, to(&mut [0; 5])));
    let over_buffer = new_image(s, 0, floats, cl_image_desc { buffer: new_buffer(s, 0, 20).unwrap(), ..shape });
    assert_eq!([copied, over_buffer], [Err(CL_INVALID_IMAGE_DESCRIPTOR); 2]);
}

#[test]
fn srgb_writes_are_within_the_specifications_error() {
    const SOURCE: &str = "kernel void k(global float *p, write_only image1d_t image) {
        int i = get_global_id(0);
        write_imagef(image, i, (float4)(p[i], 0, 1, p[i]));
    }";
    on_every_backend(|s| {
        let steps = (0..4000).map(|step| (step as f32 / 3990.0).powi(2));
        let values = Vec::from_iter(steps.chain([-1.0, f32::NAN, f32::INFINITY, f32::NEG_INFINITY]));
        for (order, red) in [(CL_sRGBA, 0), (CL_sBGRA, 2)] {
            let (pixels, line) = (s.zeros::<[u8; 4]>(values.len()), [values.len(), 1, 1]);
            let image = new_image(s, 0, (order, CL_UNORM_INT8), shape(CL_MEM_OBJECT_IMAGE1D, line)).unwrap();
            s.kernel(SOURCE).run(values.len(), &[&s.buffer(&values), &image]);
            finished(enqueue!(clEnqueueCopyImageToBuffer(
                s.queue,
                image,
                pixels.handle,
                [0; 3].as_ptr(),
                line.as_ptr(),
                0
            )));
            for (&value, pixel) in values.iter().zip(pixels.read()) {
                let linear = if value.is_nan() { 0.0 } else { f64::from(value).clamp(0.0, 1.0) };
                let curved = if linear < 0.0031308 { 12.92 * linear } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 };
                let is_near = |byte: u8, exact: f64| (f64::from(byte) - 255.0 * exact).abs() < 0.51;
                assert!(is_near(pixel[red], curved) && is_near(pixel[3], linear), "{value}: {pixel:?}");
                assert_eq!([pixel[1], pixel[2 - red]], [0, 255]);
            }
        }
    });
}

#[test]
fn depths_have_levels_even_beyond_the_first_of_one_pixel() {
    const WRITE: &str = "kernel void k(write_only image2d_depth_t i) {
        int level = get_global_id(0);
        write_imagef(i, (int2)0, level, level + 0.5f);
    }";
    const READ: &str = "kernel void k(global float *p, read_only image2d_depth_t i) {
        int level = get_global_id(0);
        p[level] = read_imagef(i, CLK_NORMALIZED_COORDS_TRUE | CLK_FILTER_NEAREST, (float2)0, level);
    }";
    let (s, shape) = (&Session::new(), cl_image_desc { num_mip_levels: 16, ..shape(PLANE.0, [2, 3, 1]) });
    let (image, depths) = (new_image(s, 0, (CL_DEPTH, CL_FLOAT), shape).unwrap(), s.zeros::<f32>(16));
    s.kernel(WRITE).run(16, &[&image]);
    s.kernel(READ).run(16, &[&depths, &image]);
    assert_eq!(depths.read(), Vec::from_iter((0..16).map(|level| level as f32 + 0.5)));
}
