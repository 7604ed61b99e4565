// Mipmaps. A level is an image like any other, whose descriptor is worked out from the first level's.
//
// A kind's gradients have G lanes. The bits of a sampler are as in `SamplerBits` in the IR's crate.

#define SPACE private
#include "pixels.cl"
#undef SPACE

#define MIP_FILTER_LINEAR 0x40

// The level must exist. Only a 3D image loses layers.
static descriptor level_of(constant descriptor *image, uint format, int axes, int level) {
    descriptor own = {format, image->width, image->height, image->layers, image->row_pitch, image->layer_pitch};
    ulong offset = 0;
    for (int passed = 0; passed < last_level(format) && passed < level; passed++) {
        offset += own.layer_pitch * own.layers;
        own.width = __ir_max(own.width >> 1, 1);
        own.height = __ir_max(own.height >> 1, 1);
        own.layers = axes > 2 ? __ir_max(own.layers >> 1, 1) : own.layers;
        own.row_pitch = own.width * pixel_bytes(format);
        own.layer_pitch = own.row_pitch * own.height;
    }
    own.pixels = image->pixels + offset;
    return own;
}

static float limited_detail(uint format, uint sampler, float lod) {
    float least = (sampler >> 8 & 0xfff) / 256.0f, most = (0xfff - (sampler >> 20)) / 256.0f;
    return within(lod, least, fmin(most, last_level(format)));
}

// Halfway, it is the finer one, as in OpenGL.
static int nearest_level(float lod) { return small_int(__ir_ceil(lod - 0.5f)); }

// The logarithm of the longer gradient's length in pixels.
static float detail(constant descriptor *image, float3 across, float3 down) {
    float3 size = convert_float3((int3)(image->width, image->height, image->layers));
    float3 a = across * size, b = down * size;
    return 0.5f * native_log2(fmax(a.x * a.x + a.y * a.y + a.z * a.z, b.x * b.x + b.y * b.y + b.z * b.z));
}

static uint4 fetch_at_detail(constant descriptor *image, uint format, uint sampler, int axes, float3 at, int layer,
                             float lod) {
    descriptor level = level_of(image, format, axes, nearest_level(limited_detail(format, sampler, lod)));
    return fetch_nearest(&level, format, sampler, axes, at, layer);
}

static float4 filter_level(constant descriptor *image, uint format, uint sampler, int axes, float3 at, int layer,
                           int number) {
    descriptor level = level_of(image, format, axes, number);
    if (!(sampler & CLK_FILTER_LINEAR))
        return float_channels(format, fetch_nearest(&level, format, sampler, axes, at, layer));
    switch (axes) {
    case 1: return filter_1(&level, format, sampler, at, layer);
    case 2: return filter_2(&level, format, sampler, at, layer);
    default: return filter_3(&level, format, sampler, at, layer);
    }
}

static float4 filter_levels(constant descriptor *image, uint format, uint sampler, int axes, float3 at, int layer,
                            float lod) {
    lod = limited_detail(format, sampler, lod);
    bool blends = sampler & MIP_FILTER_LINEAR;
    int first = blends ? small_int(__ir_floor(lod)) : nearest_level(lod);
    float4 channels = filter_level(image, format, sampler, axes, at, layer, first);
    if (blends && lod > first) {
        float4 coarser = filter_level(image, format, sampler, axes, at, layer, first + 1);
        channels = blend(channels, coarser, (int3)(0, 0, as_int(lod - first)));
    }
    return float_colour(format, channels);
}

static void put_in_level(constant descriptor *image, uint format, int axes, int3 at, int layer, int number, uint4 words) {
    descriptor level = level_of(image, format, axes, number);
    if ((uint)number <= last_level(format))
        put(&level, format, axes, at, layer, words);
}

#define AT_DETAIL(axes, layer) DESCRIPTOR, FORMAT, __ir_sampler_bits(sampler), axes, POSITION_##axes(float), layer, lod
#define SAMPLE_f(...) filter_levels(AT_DETAIL(__VA_ARGS__))
#define SAMPLE_i(...) decode_i(FORMAT, fetch_at_detail(AT_DETAIL(__VA_ARGS__)))
#define SAMPLE_ui(...) decode_ui(FORMAT, fetch_at_detail(AT_DETAIL(__VA_ARGS__)))

#define GRADIENT_1(g) (float3)(g, 0, 0)
#define GRADIENT_2(g) (float3)(g, 0)
#define GRADIENT_3(g) g.xyz

#define LEVEL_WRITE(access, suffix, Colour, Full, Image, axes, N, layer) \
    void write_image##suffix(access Image image, int##N coord, int lod, Colour colour) { \
        put_in_level(DESCRIPTOR, FORMAT, axes, POSITION_##axes(int), layer, lod, encode(FORMAT, (Full)(colour))); \
    }

#define LEVEL_ACCESS(suffix, Colour, Full, lanes, Image, axes, N, G, layer) \
    Colour read_image##suffix(read_only Image image, sampler_t sampler, float##N coord, float lod) { \
        return SAMPLE_##suffix(axes, layer).lanes; \
    } \
    Colour read_image##suffix(read_only Image image, sampler_t sampler, float##N coord, float##G x, float##G y) { \
        return read_image##suffix(image, sampler, coord, detail(DESCRIPTOR, GRADIENT_##axes(x), GRADIENT_##axes(y))); \
    } \
    PRAGMA(needs cl_khr_mipmap_image_writes) \
    LEVEL_WRITE(write_only, suffix, Colour, Full, Image, axes, N, layer) \
    LEVEL_WRITE(read_write, suffix, Colour, Full, Image, axes, N, layer) \
    PRAGMA(needs end)

#define COLOUR_LEVELS(Image, ...) \
    LEVEL_ACCESS(f, float4, float4, xyzw, Image, __VA_ARGS__) \
    LEVEL_ACCESS(i, int4, int4, xyzw, Image, __VA_ARGS__) \
    LEVEL_ACCESS(ui, uint4, uint4, xyzw, Image, __VA_ARGS__) \
    IMAGE_QUERY(Image, int, num_mip_levels, last_level(FORMAT) + 1)

#define DEPTH_LEVELS(Image, ...) \
    LEVEL_ACCESS(f, float, float4, x, Image, __VA_ARGS__) \
    IMAGE_QUERY(Image, int, num_mip_levels, last_level(FORMAT) + 1)

#pragma needs cl_khr_mipmap_image
COLOUR_LEVELS(image1d_t, 1, , , 0)
COLOUR_LEVELS(image1d_array_t, 1, 2, , LAYER(y))
COLOUR_LEVELS(image2d_t, 2, 2, 2, 0)
COLOUR_LEVELS(image2d_array_t, 2, 4, 2, LAYER(z))
COLOUR_LEVELS(image3d_t, 3, 4, 4, 0)
DEPTH_LEVELS(image2d_depth_t, 2, 2, 2, 0)
DEPTH_LEVELS(image2d_array_depth_t, 2, 4, 2, LAYER(z))
#pragma needs end
