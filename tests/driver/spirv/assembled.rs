//! Instructions that Clang and `llvm-spirv` don't write.

use super::*;

#[track_caller]
fn assert_gives(module: &[u8], expected: &[i32]) {
    let cl = Session::new();
    assert_eq!(results(&cl, &build(&cl, module), expected.len()), expected);
}

#[test]
fn remainders_and_extended_arithmetic() {
    let declarations = "%pair = OpTypeStruct %int %int
        %dividend = OpConstant %float -7\n %divisor = OpConstant %float 3";
    let mut body = "%a = OpSMod %int %minus7 %c3\n PUT %a\n %b = OpSRem %int %minus7 %c3\n PUT %b
        %c = OpFMod %float %dividend %divisor\n %d = OpConvertFToS %int %c\n PUT %d\n"
        .to_owned();
    for op in ["IAddCarry", "ISubBorrow", "UMulExtended", "SMulExtended"] {
        body += &format!(
            "%{op} = Op{op} %pair %c7 %minus7\n %low{op} = OpCompositeExtract %int %{op} 0\n PUT %low{op}
             %high{op} = OpCompositeExtract %int %{op} 1\n PUT %high{op}\n"
        );
    }
    assert_gives(&framed("", declarations, &body), &[2, -1, 2, 0, 1, 14, 1, -49, 6, -49, -1]);
}

#[test]
fn odd_widths_wrap_keep_their_sign_and_store_only_their_bytes() {
    let declarations = "%i24 = OpTypeInt 24 0\n %i3 = OpTypeInt 3 0\n %p_i24 = OpTypePointer CrossWorkgroup %i24";
    let body = "%a = OpUConvert %i3 %c7\n %b = OpIAdd %i3 %a %a\n %c = OpSConvert %int %b\n PUT %c
        %d = OpUConvert %int %b\n PUT %d\n %e = OpShiftRightArithmetic %i3 %b %c1\n %f = OpUConvert %int %e\n PUT %f
        %last = OpLoad %p_global %cursor\n PUT %minus7\n %narrow = OpBitcast %p_i24 %last
        %g = OpLoad %i24 %narrow\n %h = OpSNegate %i24 %g\n OpStore %narrow %h";
    assert_gives(&framed("", declarations, body), &[-2, 6, 7, 0xff00_0007_u32 as i32]);
}

#[test]
fn a_vector_of_one_component_is_a_scalar() {
    let declarations =
        "%int1 = OpTypeVector %int 1\n %int2 = OpTypeVector %int 2\n %three = OpConstantComposite %int1 %c3";
    let body = "%a = OpCompositeInsert %int1 %c7 %three 0\n %b = OpVectorShuffle %int2 %a %three 1 0
        %c = OpVectorShuffle %int1 %b %b 2\n %d = OpIAdd %int1 %c %a\n %e = OpCompositeExtract %int %d 0\n PUT %e";
    assert_gives(&framed("", declarations, body), &[10]);
}

#[test]
fn a_constant_may_be_cast_to_lanes_of_another_size() {
    let declarations = "%char4 = OpTypeVector %char 4
        %bytes = OpSpecConstantOp %char4 Bitcast %minus7\n %zero = OpConstantNull %char4
        %moved = OpSpecConstantOp %char4 VectorShuffle %bytes %zero 1 0 4 4\n %word = OpSpecConstantOp %int Bitcast %moved";
    assert_gives(&framed("", declarations, "PUT %word"), &[0xf9ff]);
}

#[test]
fn three_lanes_and_an_integer_of_their_width_can_be_cast_to_each_other() {
    let declarations = "%i24 = OpTypeInt 24 0\n %char3 = OpTypeVector %char 3";
    let body = "%a = OpUConvert %i24 %minus7\n %b = OpBitcast %char3 %a\n %c = OpVectorShuffle %char3 %b %b 1 2 0
        %d = OpBitcast %i24 %c\n %e = OpUConvert %int %d\n PUT %e";
    assert_gives(&framed("", declarations, body), &[0xf9_ffff]);
}

#[test]
fn aggregates_swap_round_a_loop_whose_blocks_are_out_of_order() {
    let declarations = "%row = OpTypeArray %int %c2\n %record = OpTypeStruct %bool %row\n %yes = OpConstantTrue %bool
        %numbers = OpConstantComposite %row %c3 %c7\n %full = OpConstantComposite %record %yes %numbers
        %empty = OpConstantNull %record";
    let body = "OpBranch %loop
        %after = OpLabel
        %flag = OpCompositeExtract %bool %a 0\n %chosen = OpSelect %record %flag %a %b
        %x = OpCompositeExtract %int %chosen 1 0\n PUT %x\n %y = OpCompositeExtract %int %chosen 1 1\n PUT %y
        %z = OpCompositeExtract %int %a 1 0\n PUT %z
        OpBranch %end
        %loop = OpLabel
        %a = OpPhi %record %full %start %b %loop\n %b = OpPhi %record %empty %start %changed %loop
        %i = OpPhi %int %c0 %start %next %loop\n %next = OpIAdd %int %i %c1
        %changed = OpCompositeInsert %record %next %a 1 0
        %more = OpULessThan %bool %i %c3\n OpBranchConditional %more %loop %after
        %end = OpLabel";
    let module = framed("", declarations, body);
    on_every_backend(|cl| assert_eq!(results(cl, &build(cl, &module), 3), [3, 7, 2]));
}

#[test]
fn a_copy_may_have_a_size_that_is_no_constant() {
    let body = "PUT %minus7\n %to = OpLoad %p_global %cursor\n %first = OpLoad %int %out
        %size = OpBitwiseAnd %int %first %c3\n OpCopyMemorySized %to %out %size";
    assert_gives(&framed("", "", body), &[-7, 0xf9]);
}

#[test]
fn bit_fields_dot_products_and_hints() {
    let head = r#"OpCapability BitInstructions
        OpCapability DotProduct
        OpCapability ExpectAssumeKHR
        OpExtension "SPV_KHR_integer_dot_product""#;
    let body = "%a = OpBitFieldInsert %int %c0 %c7 %c2 %c2\n PUT %a\n %b = OpBitFieldSExtract %int %c7 %c1 %c2\n PUT %b
        %c = OpBitFieldUExtract %int %minus7 %c2 %c3\n PUT %c\n %d = OpBitReverse %int %c2\n PUT %d
        %e = OpSDot %int %minus7 %c3 PackedVectorFormat4x8Bit\n PUT %e\n %bytes = OpBitcast %char4 %minus7
        %f = OpUDot %int %bytes %bytes\n PUT %f\n %g = OpSUDotAccSat %int %bytes %bytes %c1\n PUT %g
        %h = OpExpectKHR %int %c7 %c0\n PUT %h";
    let expected = [12, -1, 6, 1 << 30, -21, 249 * 249 + 3 * 255 * 255, -7 * 249 - 3 * 255 + 1, 7];
    assert_gives(&framed(head, "%char4 = OpTypeVector %char 4", body), &expected);
}

#[test]
fn float_atomics_and_the_clock() {
    let declarations = "%p_float = OpTypePointer CrossWorkgroup %float\n %half = OpConstant %float 0.5
        %two = OpConstant %float 2";
    let body = "%p = OpBitcast %p_float %out\n %a = OpAtomicFMaxEXT %float %p %c1 %c0 %two
        %b = OpAtomicFAddEXT %float %p %c1 %c0 %two\n %c = OpAtomicFMinEXT %float %p %c1 %c0 %half
        %d = OpLoad %float %p\n %e = OpFAdd %float %c %d\n %f = OpBitcast %int %e\n PUT %f
        %before = OpReadClockKHR %long %c1\n %later = OpReadClockKHR %long %c1
        %rises = OpULessThanEqual %bool %before %later\n %g = OpSelect %int %rises %c1 %c0\n PUT %g";
    assert_gives(&framed("OpCapability ShaderClockKHR", declarations, body), &[4.5_f32.to_bits() as i32, 1]);
}

#[test]
fn lanes_rotate() {
    let head = "OpCapability GroupNonUniformRotateKHR\n OpDecorate %lane BuiltIn SubgroupLocalInvocationId";
    let declarations = "%p_input = OpTypePointer Input %int\n %lane = OpVariable %p_input Input";
    let body = "%own = OpLoad %int %lane\n %far = OpGroupNonUniformRotateKHR %int %c3 %own %c7
        %near = OpGroupNonUniformRotateKHR %int %c3 %far %c1 %c2
        %at = OpPtrAccessChain %p_global %out %own\n OpStore %at %near";
    let cl = Session::new();
    let out = cl.zeros::<i32>(16);
    build(&cl, &framed(head, declarations, body)).kernel("k").run(Range::groups(1, 16), &[&out]);
    assert_eq!(out.read(), Vec::from_iter((0..16).map(|lane| ((lane ^ 1) + 7) % 16)));
}

#[test]
fn either_byte_order_is_read() {
    let mut module = framed("", "", "PUT %c7");
    module.chunks_mut(4).for_each(<[u8]>::reverse);
    assert_gives(&module, &[7]);
}
