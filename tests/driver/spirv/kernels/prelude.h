// Compilers may fuse different operations.
#pragma OPENCL FP_CONTRACT OFF
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define WORDS_PER_ITEM 96
#define KERNEL(name) kernel void name(global uint *out, global const uint *in)
// Gives a work-item its own part of the buffers, and three numbers.
#define START \
    size_t id = get_global_id(0); \
    global uint *whole_output = out; \
    out += id * WORDS_PER_ITEM; \
    uint a = in[id * 16], b = in[id * 16 + 1]; \
    float x = (int)a / 1e9f;
#define PUT(value) *out++ = (value);
#define REAL(value) PUT(as_uint((float)(value)))
#define WIDE(value) { ulong wide = (value); PUT(wide ^ wide >> 32) }
#define FOUR(value) { uint4 four = as_uint4(value); PUT(four.x + 3 * four.y + 5 * four.z + 7 * four.w) }
