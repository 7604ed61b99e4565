// From coordinates to the indices of pixels. Like the format, the sampler's bits are constant by the time that code is made.
//
// Every image is treated as having columns, rows and layers. `axes` says how many of those the caller's coordinates
// range over; the layer of an array is chosen beforehand. No coordinate, however wild, reaches outside the image.

// `ImageDescriptor` in the IR's crate.
typedef struct {
    uint format;
    int width, height, layers;
    ulong row_pitch, layer_pitch;
    global uchar *pixels;
} descriptor;

static uint addressing(uint sampler) {
    return sampler & (CLK_ADDRESS_REPEAT | CLK_ADDRESS_MIRRORED_REPEAT);
}

static bool has_border(uint sampler) { return addressing(sampler) == CLK_ADDRESS_CLAMP; }

static int clamped_index(int index, int size) { return __ir_min(__ir_max(index, 0), size - 1); }

// A NaN gives the lower limit.
static float within(float x, float least, float most) { return fmin(fmax(x, least), most); }

static int layer_index(constant descriptor *image, int layer) { return clamped_index(layer, image->layers); }

static int layer_index(constant descriptor *image, float layer) {
    return small_int(within(layer, 0, image->layers - 1));
}

// A coordinate in pixels, brought back into the image if that repeats.
static float unnormalised(uint sampler, float s, int size) {
    if (addressing(sampler) == CLK_ADDRESS_REPEAT)
        s -= __ir_floor(s);
    else if (addressing(sampler) == CLK_ADDRESS_MIRRORED_REPEAT)
        s = magnitude(half_turns(s));
    return sampler & CLK_NORMALIZED_COORDS_TRUE ? s * size : s;
}

static int nearest_index(uint sampler, float s, int size) {
    float u = __ir_floor(unnormalised(sampler, s, size));
    if (has_border(sampler))
        return small_int(within(u, -1, size));
    if (addressing(sampler) == CLK_ADDRESS_REPEAT)
        u = choose(u == size, 0, u);
    return small_int(within(u, 0, size - 1));
}

// The two pixels around a coordinate, and the bits of the second one's weight.
static int3 neighbours(uint sampler, float s, int size) {
    bool repeats = addressing(sampler) == CLK_ADDRESS_REPEAT;
    bool clamps = !repeats && !has_border(sampler);
    float u = within(unnormalised(sampler, s, size) - 0.5f, clamps ? 0 : -1, has_border(sampler) ? size : size - 0.5f);
    float below = __ir_floor(u);
    int first = small_int(below), second = first + 1;
    if (repeats) {
        first = pick(first < 0, size - 1, first);
        second = pick(second == size, 0, second);
    } else if (clamps) {
        second = __ir_min(second, size - 1);
    }
    return (int3)(first, second, as_int(u - below));
}

static float4 blend(float4 first, float4 second, int3 around) {
    float weight = as_float(around.z);
    return __ir_fma(second, (float4)weight, first * (1 - weight));
}

#define SPACE constant
#include "pixels.cl"
#undef SPACE
