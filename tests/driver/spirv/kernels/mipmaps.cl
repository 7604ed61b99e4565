kernel void k(global float *out, read_only image2d_t in, write_only image2d_t target, int level) {
    const sampler_t plain = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_NEAREST;
    out[0] = read_imagef(in, plain, (float2)0.5f, level).x;
    out[1] = read_imagef(in, plain, (float2)0.5f, (float2)(0, 2 / 6.0f), (float2)0).x;
    out[2] = read_imagef(in, plain, (float2)0.5f).x;
    out[3] = get_image_num_mip_levels(in);
    write_imagef(target, (int2)(1, 0), level, (float4)7);
}
