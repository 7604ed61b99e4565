//! Each kernel gives the same bits through Clang's SPIR-V as from its source.

use super::*;

const ITEMS: usize = 64;
/// As in `prelude.h`.
const WORDS_PER_ITEM: usize = 96;

fn run(cl: &Session, program: &Program, name: &str) -> Vec<u32> {
    let mut random = fastrand::Rng::with_seed(1);
    let input = cl.buffer(&Vec::from_iter((0..ITEMS * 16).map(|_| random.u32(..))));
    let output = cl.zeros::<u32>(ITEMS * WORDS_PER_ITEM);
    program.kernel(name).run(Range::groups(2, ITEMS / 2), &[&output, &input]);
    output.read()
}

fn both_forms<'a>(cl: &'a Session, file: &str, level: &str) -> [Program<'a>; 2] {
    let options = format!("-cl-std=CL3.0 -I \"{}\"", sample("").display());
    let from_source = cl.build(&std::fs::read_to_string(sample(file)).unwrap(), &options).unwrap();
    [from_source, build(cl, &compile(&sample(file), &[level]))]
}

fn agrees_with_its_source(file: &str) {
    let cl = Session::new();
    for level in ["-O0", "-O2"] {
        let programs = both_forms(&cl, file, level);
        for name in query_text!(clGetProgramInfo(programs[0].handle, CL_PROGRAM_KERNEL_NAMES)).split(';') {
            let [expected, found] = programs.each_ref().map(|program| run(&cl, program, name));
            assert!(expected.iter().any(|&word| word != 0), "{name} writes nothing");
            for (index, (found, expected)) in found.iter().zip(&expected).enumerate() {
                let (item, word) = (index / WORDS_PER_ITEM, index % WORDS_PER_ITEM);
                assert_eq!(found, expected, "{name} at {level}: word {word} of work-item {item}");
            }
        }
    }
}

#[test]
fn the_language() {
    agrees_with_its_source("language.cl");
}

#[test]
fn the_library() {
    agrees_with_its_source("library.cl");
}

#[test]
fn groups_and_atomics() {
    agrees_with_its_source("groups.cl");
}

#[test]
fn images_of_every_texel_type() {
    let cl = Session::new();
    let image = |image_type, image_channel_data_type| {
        let format = cl_image_format { image_channel_order: CL_RGBA, image_channel_data_type };
        // SAFETY: zero is valid for each of its fields.
        let blank = unsafe { std::mem::zeroed() };
        let shape =
            cl_image_desc { image_type, image_width: 4, image_height: 3, image_depth: 2, image_array_size: 2, ..blank };
        let mut pixels = Vec::from_iter((0..96).map(|index: u8| index.wrapping_mul(37)));
        create!(clCreateImage(cl.context, CL_MEM_COPY_HOST_PTR, &format, &shape, to(&mut pixels))).unwrap()
    };
    for level in ["-O0", "-O2"] {
        let [expected, found] = both_forms(&cl, "images.cl", level).map(|program| {
            let (out, layers) = (cl.zeros::<u32>(WORDS_PER_ITEM), image(CL_MEM_OBJECT_IMAGE2D_ARRAY, CL_UNORM_INT8));
            let (signed, unsigned) =
                (image(CL_MEM_OBJECT_IMAGE2D, CL_SIGNED_INT8), image(CL_MEM_OBJECT_IMAGE3D, CL_UNSIGNED_INT8));
            program.kernel("k").run(1, &[&out, &layers, &signed, &unsigned]);
            out.read()
        });
        assert_eq!(found, expected, "{level}");
    }
}

#[test]
fn values_and_structures_reach_a_kernel_that_prints_them() {
    let output = in_own_process(&[], || {
        let cl = Session::new();
        for level in ["-O0", "-O2"] {
            let program = build(&cl, &compile(&sample("arguments.cl"), &[level]));
            program
                .kernel("k")
                .run(Range::groups(1, 2), &[&[1_i32, 20, 300, 4000], &-5_i8, &[0.5_f32, 1.5], &Local(8)]);
        }
    });
    assert_eq!(success(output), "text 21 4020 -5 0.50,1.50 fffffffffb\n".repeat(2));
}
