// The image functions, for each kind of image and each access qualifier.
//
// A kind has `axes`, a coordinate of N lanes, and a `layer` expression. Its pixels have the `lanes` of a colour.

#define DESCRIPTOR ((constant descriptor *)__ir_image_descriptor(image))
#define FORMAT __ir_image_format(image)

#define POSITION_1(T) ((T##3)(((T##2)(coord)).x))
#define POSITION_2(T) coord.xyy
#define POSITION_3(T) coord.xyz
#define LAYER(lane) layer_index(DESCRIPTOR, coord.lane)

#define NEAREST(suffix, sampler, axes, T, layer) \
    decode_##suffix(FORMAT, fetch_nearest(DESCRIPTOR, FORMAT, sampler, axes, POSITION_##axes(T), layer))

#define UNSAMPLED_ACCESS(suffix, Colour, Full, lanes, Image, axes, N, layer) \
    PRAGMA(needs CL1.2) \
    Colour read_image##suffix(read_only Image image, int##N coord) { \
        return NEAREST(suffix, (uint)CLK_ADDRESS_NONE, axes, int, layer).lanes; \
    } \
    PRAGMA(needs end) \
    Colour read_image##suffix(read_write Image image, int##N coord) { \
        return NEAREST(suffix, (uint)CLK_ADDRESS_NONE, axes, int, layer).lanes; \
    } \
    void write_image##suffix(write_only Image image, int##N coord, Colour colour) { \
        put(DESCRIPTOR, FORMAT, axes, POSITION_##axes(int), layer, encode(FORMAT, (Full)(colour))); \
    } \
    void write_image##suffix(read_write Image image, int##N coord, Colour colour) { \
        put(DESCRIPTOR, FORMAT, axes, POSITION_##axes(int), layer, encode(FORMAT, (Full)(colour))); \
    }

#define NEAREST_READ(suffix, Colour, lanes, T, Image, axes, N, layer) \
    Colour read_image##suffix(read_only Image image, sampler_t sampler, T##N coord) { \
        return NEAREST(suffix, __ir_sampler_bits(sampler), axes, T, layer).lanes; \
    }

#define FILTERED_READ(Colour, lanes, Image, axes, N, layer) \
    Colour read_imagef(read_only Image image, sampler_t sampler, float##N coord) { \
        uint bits = __ir_sampler_bits(sampler); \
        if (bits & CLK_FILTER_LINEAR) \
            return float_colour(FORMAT, filter_##axes(DESCRIPTOR, FORMAT, bits, POSITION_##axes(float), layer)).lanes; \
        return NEAREST(f, bits, axes, float, layer).lanes; \
    }

// Halves are converted as floats are, and rounded once more.
#define UNSAMPLED_HALF_ACCESS(Image, axes, N, layer) \
    half4 read_imageh(read_only Image image, int##N coord) { return convert_half4(read_imagef(image, coord)); } \
    half4 read_imageh(read_write Image image, int##N coord) { return convert_half4(read_imagef(image, coord)); } \
    void write_imageh(write_only Image image, int##N coord, half4 colour) { \
        write_imagef(image, coord, convert_float4(colour)); \
    } \
    void write_imageh(read_write Image image, int##N coord, half4 colour) { \
        write_imagef(image, coord, convert_float4(colour)); \
    }

#define HALF_READ(T, Image, axes, N, layer) \
    half4 read_imageh(read_only Image image, sampler_t sampler, T##N coord) { \
        return convert_half4(read_imagef(image, sampler, coord)); \
    }

#define UNSAMPLED_COLOUR_IMAGE(...) \
    UNSAMPLED_ACCESS(f, float4, float4, xyzw, __VA_ARGS__) \
    UNSAMPLED_HALF_ACCESS(__VA_ARGS__) \
    UNSAMPLED_ACCESS(i, int4, int4, xyzw, __VA_ARGS__) \
    UNSAMPLED_ACCESS(ui, uint4, uint4, xyzw, __VA_ARGS__)

#define COLOUR_IMAGE(...) \
    UNSAMPLED_COLOUR_IMAGE(__VA_ARGS__) \
    FILTERED_READ(float4, xyzw, __VA_ARGS__) \
    NEAREST_READ(f, float4, xyzw, int, __VA_ARGS__) \
    HALF_READ(int, __VA_ARGS__) \
    HALF_READ(float, __VA_ARGS__) \
    NEAREST_READ(i, int4, xyzw, int, __VA_ARGS__) \
    NEAREST_READ(i, int4, xyzw, float, __VA_ARGS__) \
    NEAREST_READ(ui, uint4, xyzw, int, __VA_ARGS__) \
    NEAREST_READ(ui, uint4, xyzw, float, __VA_ARGS__)

#define DEPTH_IMAGE(...) \
    UNSAMPLED_ACCESS(f, float, float4, x, __VA_ARGS__) \
    FILTERED_READ(float, x, __VA_ARGS__) \
    NEAREST_READ(f, float, x, int, __VA_ARGS__)

UNSAMPLED_COLOUR_IMAGE(image1d_buffer_t, 1, , 0)
COLOUR_IMAGE(image1d_t, 1, , 0)
COLOUR_IMAGE(image1d_array_t, 1, 2, LAYER(y))
COLOUR_IMAGE(image2d_t, 2, 2, 0)
COLOUR_IMAGE(image2d_array_t, 2, 4, LAYER(z))
COLOUR_IMAGE(image3d_t, 3, 4, 0)
#pragma needs cl_khr_depth_images
DEPTH_IMAGE(image2d_depth_t, 2, 2, 0)
DEPTH_IMAGE(image2d_array_depth_t, 2, 4, LAYER(z))
#pragma needs end

#define IMAGE_QUERY(Image, T, name, value) \
    T get_image_##name(read_only Image image) { return value; } \
    T get_image_##name(write_only Image image) { return value; } \
    T get_image_##name(read_write Image image) { return value; }

#define LINE_QUERIES(Image) \
    IMAGE_QUERY(Image, int, width, DESCRIPTOR->width) \
    IMAGE_QUERY(Image, int, channel_order, channel_order(FORMAT)) \
    IMAGE_QUERY(Image, int, channel_data_type, channel_type(FORMAT))

#define PLANE_QUERIES(Image) \
    LINE_QUERIES(Image) \
    IMAGE_QUERY(Image, int, height, DESCRIPTOR->height) \
    IMAGE_QUERY(Image, int2, dim, (int2)(DESCRIPTOR->width, DESCRIPTOR->height))

LINE_QUERIES(image1d_t)
LINE_QUERIES(image1d_buffer_t)
LINE_QUERIES(image1d_array_t)
PLANE_QUERIES(image2d_t)
PLANE_QUERIES(image2d_depth_t)
PLANE_QUERIES(image2d_array_t)
PLANE_QUERIES(image2d_array_depth_t)
IMAGE_QUERY(image1d_array_t, size_t, array_size, DESCRIPTOR->layers)
IMAGE_QUERY(image2d_array_t, size_t, array_size, DESCRIPTOR->layers)
IMAGE_QUERY(image2d_array_depth_t, size_t, array_size, DESCRIPTOR->layers)

LINE_QUERIES(image3d_t)
IMAGE_QUERY(image3d_t, int, height, DESCRIPTOR->height)
IMAGE_QUERY(image3d_t, int, depth, DESCRIPTOR->layers)
IMAGE_QUERY(image3d_t, int4, dim, (int4)(DESCRIPTOR->width, DESCRIPTOR->height, DESCRIPTOR->layers, 0))
