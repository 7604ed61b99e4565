//! Levels of detail, as Clang writes them and in the forms that OpenCL C lacks.

use super::*;
use crate::api::mipmaps::Mipmap;

#[test]
fn levels_are_sampled_counted_and_written() {
    let cl = &Session::new();
    for level in ["-O0", "-O2"] {
        let (out, [input, target]) = (cl.zeros::<f32>(4), [(); 2].map(|()| Mipmap::graded(cl)));
        let program = build(cl, &compile(&sample("mipmaps.cl"), &[level]));
        program.kernel("k").run(1, &[&out, &input.handle, &target.handle, &2]);
        assert_eq!(out.read(), [20.0, 10.0, 0.0, 4.0]);
        assert_eq!(target.read(2), Ok([20.0, 7.0, 20.0].map(f32::to_bits).into()));
    }
}

#[test]
fn a_level_is_measured_and_accessed_in_halves_without_a_sampler() {
    let module = assemble(
        r#"OpCapability Addresses
        OpCapability Kernel
        OpCapability Float16
        OpCapability ImageBasic
        OpCapability ImageReadWrite
        OpCapability ImageMipmap
        OpMemoryModel Physical64 OpenCL
        OpEntryPoint Kernel %k "k"
        %void = OpTypeVoid
        %int = OpTypeInt 32 0
        %half = OpTypeFloat 16
        %int2 = OpTypeVector %int 2
        %half4 = OpTypeVector %half 4
        %one = OpConstant %int 1
        %two = OpConstant %int 2
        %ones = OpConstantComposite %int2 %one %one
        %corner = OpConstantNull %int2
        %plane = OpTypeImage %void 2D 0 0 0 0 Unknown ReadWrite
        %signature = OpTypeFunction %void %plane
        %k = OpFunction %void None %signature
        %image = OpFunctionParameter %plane
        %start = OpLabel
        %size = OpImageQuerySizeLod %int2 %image %two
        %last = OpISub %int2 %size %ones
        %colour = OpImageRead %half4 %image %corner Lod %one
        OpImageWrite %image %last %colour Lod %two
        OpReturn
        OpFunctionEnd"#,
    );
    let cl = &Session::new();
    let image = Mipmap::graded(cl);
    build(cl, &module).kernel("k").run(1, &[&image.handle]);
    assert_eq!(image.read(2), Ok([20.0, 20.0, 10.0].map(f32::to_bits).into()));
}
