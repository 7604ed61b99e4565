// From coordinates to pixels. Like the format, the sampler's bits are constant by the time that code is made.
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
    return sampler & ~(CLK_NORMALIZED_COORDS_TRUE | CLK_FILTER_NEAREST | CLK_FILTER_LINEAR);
}

static bool has_border(uint sampler) { return addressing(sampler) == CLK_ADDRESS_CLAMP; }

static global uchar *pixel_address(constant descriptor *image, uint format, int x, int y, int z) {
    return image->pixels + (long)z * image->layer_pitch + (long)y * image->row_pitch + (long)x * pixel_bytes(format);
}

static bool is_inside(constant descriptor *image, int axes, int x, int y, int z) {
    return ((uint)x < image->width) & (axes < 2 || (uint)y < image->height) & (axes < 3 || (uint)z < image->layers);
}

// Outside, all channels are zero. That is the border colour, since a missing alpha is supplied later.
static uint4 fetch(constant descriptor *image, uint format, bool may_be_outside, int axes, int x, int y, int z) {
    if (may_be_outside && !is_inside(image, axes, x, y, z))
        return 0;
    return load_words(format, pixel_address(image, format, x, y, z));
}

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

static uint4 fetch_nearest(constant descriptor *image, uint format, uint sampler, int axes, float3 at, int layer) {
    int x = nearest_index(sampler, at.x, image->width);
    int y = axes > 1 ? nearest_index(sampler, at.y, image->height) : 0;
    int z = axes > 2 ? nearest_index(sampler, at.z, image->layers) : layer;
    return fetch(image, format, has_border(sampler), axes, x, y, z);
}

// Without an addressing mode, a test is better than clamping: it leaves neighbouring work-items' addresses in a row.
static uint4 fetch_nearest(constant descriptor *image, uint format, uint sampler, int axes, int3 at, int layer) {
    bool clamps = !has_border(sampler) && addressing(sampler) != CLK_ADDRESS_NONE;
    if (clamps)
        at = __ir_min(__ir_max(at, (int3)0), (int3)(image->width, image->height, image->layers) - 1);
    return fetch(image, format, !clamps, axes, at.x, axes > 1 ? at.y : 0, axes > 2 ? at.z : layer);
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

static float4 filter_row(constant descriptor *image, uint format, bool border, int axes, int3 x, int y, int z) {
    return blend(float_channels(format, fetch(image, format, border, axes, x.s0, y, z)),
                 float_channels(format, fetch(image, format, border, axes, x.s1, y, z)), x);
}

static float4 filter_layer(constant descriptor *image, uint format, bool border, int axes, int3 x, int3 y, int z) {
    return blend(filter_row(image, format, border, axes, x, y.s0, z),
                 filter_row(image, format, border, axes, x, y.s1, z), y);
}

static float4 filter_1(constant descriptor *image, uint format, uint sampler, float3 at, int layer) {
    return filter_row(image, format, has_border(sampler), 1, neighbours(sampler, at.x, image->width), 0, layer);
}

static float4 filter_2(constant descriptor *image, uint format, uint sampler, float3 at, int layer) {
    int3 x = neighbours(sampler, at.x, image->width), y = neighbours(sampler, at.y, image->height);
    return filter_layer(image, format, has_border(sampler), 2, x, y, layer);
}

static float4 filter_3(constant descriptor *image, uint format, uint sampler, float3 at, int layer) {
    int3 x = neighbours(sampler, at.x, image->width), y = neighbours(sampler, at.y, image->height);
    int3 z = neighbours(sampler, at.z, image->layers);
    return blend(filter_layer(image, format, has_border(sampler), 3, x, y, z.s0),
                 filter_layer(image, format, has_border(sampler), 3, x, y, z.s1), z);
}

// A write outside the image is dropped, as on GPUs.
static void put(constant descriptor *image, uint format, int axes, int3 at, int layer, uint4 words) {
    if (is_inside(image, axes, at.x, at.y, at.z))
        store_words(format, pixel_address(image, format, at.x, axes > 1 ? at.y : 0, axes > 2 ? at.z : layer), words);
}
