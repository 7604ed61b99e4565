#include "prelude.h"

constant sampler_t smooth = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_LINEAR;

kernel void k(global uint *out, read_only image2d_array_t layers, read_write image2d_t ints, read_write image3d_t uints) {
    FOUR(read_imagef(layers, smooth, (float4)(1.3f, 0.4f, 1, 0))) REAL(read_imageh(layers, (int4)(1, 2, 1, 0)).y)
    FOUR(read_imagei(ints, (int2)(1, 0))) FOUR(read_imageui(uints, (int4)(1, 2, 1, 0)))
    write_imagei(ints, (int2)(2, 1), (int4)(-300, -5, 5, 300));
    write_imageui(uints, (int4)(3, 0, 1, 0), (uint4)(1, 200, 300, -1));
    atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_item);
    FOUR(read_imagei(ints, (int2)(2, 1))) FOUR(read_imageui(uints, (int4)(3, 0, 1, 0)))
    PUT(get_image_width(ints)) PUT(get_image_height(layers)) PUT(get_image_array_size(layers)) FOUR(get_image_dim(uints))
    PUT(get_image_channel_order(ints)) PUT(get_image_channel_data_type(uints))
}
