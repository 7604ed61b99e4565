// Pixels in memory. Every function takes the image's format, which is a constant by the time that code is made, so
// each switch here leaves one case behind.
//
// A pixel is read as up to four words, which are cut into channels in the order of memory. The channels are converted
// and filtered, and only then put in the order red, green, blue, alpha. Writing goes the other way.

static uint channel_order(uint format) { return format >> 16 & 0xf0ff; }
static uint channel_type(uint format) { return format & 0xffff; }
static int last_level(uint format) { return format >> 24 & 15; }
static bool is_srgb(uint format) { return channel_order(format) == CLK_sRGBA || channel_order(format) == CLK_sBGRA; }

static int channel_bytes(uint format) {
    switch (channel_type(format)) {
    case CLK_SNORM_INT8: case CLK_UNORM_INT8: case CLK_SIGNED_INT8: case CLK_UNSIGNED_INT8: return 1;
    case CLK_SIGNED_INT32: case CLK_UNSIGNED_INT32: case CLK_FLOAT: return 4;
    default: return 2;
    }
}

static int pixel_bytes(uint format) {
    switch (channel_order(format)) {
    case CLK_R: case CLK_A: case CLK_INTENSITY: case CLK_LUMINANCE: case CLK_DEPTH: return channel_bytes(format);
    case CLK_RG: case CLK_RA: return 2 * channel_bytes(format);
    default: return 4 * channel_bytes(format);
    }
}

// Whole words are moved where possible, since each access may be one for every lane.
static uint4 load_words(uint format, const global uchar *pixel) {
    switch (pixel_bytes(format)) {
    case 1: return (uint4)((uint)*pixel, 0u, 0u, 0u);
    case 2: return (uint4)((uint)*(const global ushort *)pixel, 0u, 0u, 0u);
    case 4: return (uint4)(*(const global uint *)pixel, 0u, 0u, 0u);
    case 8: return (uint4)(__ir_load((const global uint *)pixel, 2), 0u, 0u);
    default: return __ir_load((const global uint *)pixel, 4);
    }
}

static void store_words(uint format, global uchar *pixel, uint4 words) {
    switch (pixel_bytes(format)) {
    case 1: *pixel = words.x; break;
    case 2: *(global ushort *)pixel = words.x; break;
    case 4: *(global uint *)pixel = words.x; break;
    case 8: __ir_store((global uint *)pixel, words.xy); break;
    default: __ir_store((global uint *)pixel, words);
    }
}

static uint4 unsigned_channels(uint format, uint4 words) {
    switch (channel_bytes(format)) {
    case 1: return (uint4)(words.x & 0xff, words.x >> 8 & 0xff, words.x >> 16 & 0xff, words.x >> 24);
    case 2: return (uint4)(words.x & 0xffff, words.x >> 16, words.y & 0xffff, words.y >> 16);
    default: return words;
    }
}

static int4 signed_channels(uint format, uint4 words) {
    int unused = 32 - 8 * channel_bytes(format);
    return as_int4(unsigned_channels(format, words)) << unused >> unused;
}

// Of each channel, only the bits that fit are kept.
static uint4 packed_words(uint format, uint4 c) {
    switch (channel_bytes(format)) {
    case 1: return (uint4)((c.x & 0xff) | (c.y & 0xff) << 8 | (c.z & 0xff) << 16 | c.w << 24, 0u, 0u, 0u);
    case 2: return (uint4)((c.x & 0xffff) | c.y << 16, (c.z & 0xffff) | c.w << 16, 0u, 0u);
    default: return c;
    }
}

static uint greatest_unsigned(uint format) { return ~0u >> (32 - 8 * channel_bytes(format)); }
static int greatest_signed(uint format) { return greatest_unsigned(format) >> 1; }

// The curve's power of 2.4 is a square times a power of 0.8 of the square root.
LANEWISE float __linear_from_srgb(float encoded) {
    float base = fused(encoded - 1, (float)(1 / 1.055), 1);
    float excess = __ir_sqrt(base) - 1;
    return choose(encoded <= 0.04045f, encoded * (float)(1 / 12.92),
                  base * base * fused(excess, srgb_quotient(excess), 1));
}

LANEWISE float __srgb_from_linear(float linear) {
    float power = native_powr(choose(linear < 1, linear, 1), (float)(1 / 2.4));
    return choose(linear >= 0.0031308f, fused(power, 1.055f, -0.055f), linear * 12.92f);
}

static float4 float_channels(uint format, uint4 words) {
    uint4 bits = unsigned_channels(format, words);
    switch (channel_type(format)) {
    case CLK_UNORM_INT8:
    case CLK_UNORM_INT16: {
        float4 channels = convert_float4(as_int4(bits)) * (1.0f / greatest_unsigned(format));
        if (is_srgb(format))
            channels.xyz = __linear_from_srgb(channels.xyz);
        return channels;
    }
    case CLK_SNORM_INT8:
    case CLK_SNORM_INT16: {
        int most = greatest_signed(format);
        return convert_float4(__ir_max(signed_channels(format, words), (int4)(-most))) * (1.0f / most);
    }
    case CLK_HALF_FLOAT: return convert_float4(as_half4(convert_ushort4(bits)));
    default: return as_float4(bits);
    }
}

// x rounded to an integer within the limits, and NaN as zero.
LANEWISE uint __normalised_integer(float x, float least, float most) {
    return small_int(clamped(choose(x == x, x, 0), least, most));
}

static uint4 channels_from_floats(uint format, float4 values) {
    switch (channel_type(format)) {
    case CLK_UNORM_INT8:
    case CLK_UNORM_INT16: {
        float most = greatest_unsigned(format);
        if (is_srgb(format))
            values.xyz = __srgb_from_linear(values.xyz);
        return __normalised_integer(values * most, 0.0f, most);
    }
    case CLK_SNORM_INT8:
    case CLK_SNORM_INT16: {
        float most = greatest_signed(format);
        return __normalised_integer(values * most, -most - 1, most);
    }
    case CLK_HALF_FLOAT: return convert_uint4(as_ushort4(convert_half4(values)));
    default: return as_uint4(values);
    }
}

// `one` is the bits of an opaque alpha.
static uint4 in_colour_order(uint format, uint4 c, uint one) {
    switch (channel_order(format)) {
    case CLK_R: case CLK_DEPTH: return (uint4)(c.x, 0u, 0u, one);
    case CLK_A: return (uint4)(0u, 0u, 0u, c.x);
    case CLK_RG: return (uint4)(c.xy, 0u, one);
    case CLK_RA: return (uint4)(c.x, 0u, 0u, c.y);
    case CLK_INTENSITY: return c.xxxx;
    case CLK_LUMINANCE: return (uint4)(c.xxx, one);
    case CLK_BGRA: case CLK_sBGRA: return c.zyxw;
    case CLK_ARGB: return c.yzwx;
    case CLK_ABGR: return c.wzyx;
    default: return c;
    }
}

static uint4 in_memory_order(uint format, uint4 colour) {
    switch (channel_order(format)) {
    case CLK_A: return colour.wwww;
    case CLK_RA: return colour.xwww;
    case CLK_BGRA: case CLK_sBGRA: return colour.zyxw;
    case CLK_ARGB: return colour.wxyz;
    case CLK_ABGR: return colour.wzyx;
    default: return colour;
    }
}

static float4 float_colour(uint format, float4 channels) {
    return as_float4(in_colour_order(format, as_uint4(channels), as_uint(1.0f)));
}

// The colours that read_imagef, read_imagei and read_imageui make of a pixel.
static float4 decode_f(uint format, uint4 words) { return float_colour(format, float_channels(format, words)); }

static uint4 decode_ui(uint format, uint4 words) {
    return in_colour_order(format, unsigned_channels(format, words), 1);
}

static int4 decode_i(uint format, uint4 words) {
    return as_int4(in_colour_order(format, as_uint4(signed_channels(format, words)), 1));
}

static uint4 encode(uint format, float4 colour) {
    return packed_words(format, in_memory_order(format, channels_from_floats(format, colour)));
}

static uint4 encode(uint format, uint4 colour) {
    return packed_words(format, in_memory_order(format, min(colour, greatest_unsigned(format))));
}

static uint4 encode(uint format, int4 colour) {
    int most = greatest_signed(format);
    return packed_words(format, in_memory_order(format, as_uint4(clamp(colour, -most - 1, most))));
}
