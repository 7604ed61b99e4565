// Fetching, filtering and storing pixels. It is included for each SPACE that a descriptor can be in.

static global uchar *pixel_address(SPACE descriptor *image, uint format, int x, int y, int z) {
    return image->pixels + (long)z * image->layer_pitch + (long)y * image->row_pitch + (long)x * pixel_bytes(format);
}

static bool is_inside(SPACE descriptor *image, int axes, int x, int y, int z) {
    return ((uint)x < image->width) & (axes < 2 || (uint)y < image->height) & (axes < 3 || (uint)z < image->layers);
}

// Outside, all channels are zero. That is the border colour, since a missing alpha is supplied later.
static uint4 fetch(SPACE descriptor *image, uint format, bool may_be_outside, int axes, int x, int y, int z) {
    if (may_be_outside && !is_inside(image, axes, x, y, z))
        return 0;
    return load_words(format, pixel_address(image, format, x, y, z));
}

static uint4 fetch_nearest(SPACE descriptor *image, uint format, uint sampler, int axes, float3 at, int layer) {
    int x = nearest_index(sampler, at.x, image->width);
    int y = axes > 1 ? nearest_index(sampler, at.y, image->height) : 0;
    int z = axes > 2 ? nearest_index(sampler, at.z, image->layers) : layer;
    return fetch(image, format, has_border(sampler), axes, x, y, z);
}

// Without an addressing mode, a test is better than clamping: it leaves neighbouring work-items' addresses in a row.
static uint4 fetch_nearest(SPACE descriptor *image, uint format, uint sampler, int axes, int3 at, int layer) {
    bool clamps = !has_border(sampler) && addressing(sampler) != CLK_ADDRESS_NONE;
    if (clamps)
        at = __ir_min(__ir_max(at, (int3)0), (int3)(image->width, image->height, image->layers) - 1);
    return fetch(image, format, !clamps, axes, at.x, axes > 1 ? at.y : 0, axes > 2 ? at.z : layer);
}

static float4 filter_row(SPACE descriptor *image, uint format, bool border, int axes, int3 x, int y, int z) {
    return blend(float_channels(format, fetch(image, format, border, axes, x.s0, y, z)),
                 float_channels(format, fetch(image, format, border, axes, x.s1, y, z)), x);
}

static float4 filter_layer(SPACE descriptor *image, uint format, bool border, int axes, int3 x, int3 y, int z) {
    return blend(filter_row(image, format, border, axes, x, y.s0, z),
                 filter_row(image, format, border, axes, x, y.s1, z), y);
}

static float4 filter_1(SPACE descriptor *image, uint format, uint sampler, float3 at, int layer) {
    return filter_row(image, format, has_border(sampler), 1, neighbours(sampler, at.x, image->width), 0, layer);
}

static float4 filter_2(SPACE descriptor *image, uint format, uint sampler, float3 at, int layer) {
    int3 x = neighbours(sampler, at.x, image->width), y = neighbours(sampler, at.y, image->height);
    return filter_layer(image, format, has_border(sampler), 2, x, y, layer);
}

static float4 filter_3(SPACE descriptor *image, uint format, uint sampler, float3 at, int layer) {
    int3 x = neighbours(sampler, at.x, image->width), y = neighbours(sampler, at.y, image->height);
    int3 z = neighbours(sampler, at.z, image->layers);
    return blend(filter_layer(image, format, has_border(sampler), 3, x, y, z.s0),
                 filter_layer(image, format, has_border(sampler), 3, x, y, z.s1), z);
}

// A write outside the image is dropped, as on GPUs.
static void put(SPACE descriptor *image, uint format, int axes, int3 at, int layer, uint4 words) {
    if (is_inside(image, axes, at.x, at.y, at.z))
        store_words(format, pixel_address(image, format, at.x, axes > 1 ? at.y : 0, axes > 2 ? at.z : layer), words);
}
