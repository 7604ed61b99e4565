// Intel's block reads and writes. A lane's elements lie a sub-group apart in a buffer, and a row apart in an image.

// Applies F to the index of each of N components.
#define COMPONENTS_(F) F(0)
#define COMPONENTS_2(F) F(0), F(1)
#define COMPONENTS_4(F) COMPONENTS_2(F), F(2), F(3)
#define COMPONENTS_8(F) COMPONENTS_4(F), F(4), F(5), F(6), F(7)
#define COMPONENTS_16(F) COMPONENTS_8(F), F(8), F(9), F(10), F(11), F(12), F(13), F(14), F(15)

#define IN_BUFFER(i) p[get_sub_group_local_id() + i * __ir_sub_group_size()]
#define TO_BUFFER(i) IN_BUFFER(i) = parts.each[i]
#define FROM_IMAGE(i) block_element(DESCRIPTOR, FORMAT, coord.x, coord.y + i, kind)
#define TO_IMAGE(i) put_block_element(DESCRIPTOR, FORMAT, coord.x, coord.y + i, parts.each[i])
#define PARTS(T, V) union { V whole; T each[sizeof(V) / sizeof(T)]; } parts = {data}

// Past an edge, a read repeats the edge's pixel and a write does nothing. `x` counts bytes.
#define IMAGE_ELEMENTS(T) \
    static T block_element(constant descriptor *image, uint format, int x, int y, T kind) { \
        global uchar *row = pixel_address(image, format, 0, clamped_index(y, image->height), 0); \
        int bytes = pixel_bytes(format); \
        x += get_sub_group_local_id() * (int)sizeof(T); \
        if (x >= 0 && x <= image->width * bytes - (int)sizeof(T)) \
            return *(global T *)(row + x); \
        T element = 0; \
        for (int i = 0; i < sizeof(T); i++) { \
            int within = (x + i) & (bytes - 1), pixel = clamped_index((x + i - within) / bytes, image->width); \
            element |= (T)row[pixel * bytes + within] << 8 * i; \
        } \
        return element; \
    } \
    static void put_block_element(constant descriptor *image, uint format, int x, int y, T element) { \
        global uchar *row = pixel_address(image, format, 0, y, 0); \
        int end = pick((uint)y < image->height, image->width * pixel_bytes(format), 0); \
        x += get_sub_group_local_id() * (int)sizeof(T); \
        if (x >= 0 && x <= end - (int)sizeof(T)) { \
            *(global T *)(row + x) = element; \
            return; \
        } \
        for (int i = 0; i < sizeof(T); i++) \
            if ((uint)(x + i) < end) \
                row[x + i] = element >> 8 * i; \
    }
IMAGE_ELEMENTS(uchar) IMAGE_ELEMENTS(ushort) IMAGE_ELEMENTS(uint) IMAGE_ELEMENTS(ulong)

#define BLOCK_IMAGE_READ(access, suffix, T, N) \
    T##N intel_sub_group_block_read##suffix##N(access image2d_t image, int2 coord) { \
        T kind = 0; \
        return (T##N)(COMPONENTS_##N(FROM_IMAGE)); \
    }
#define BLOCK_IMAGE_WRITE(access, suffix, T, N) \
    void intel_sub_group_block_write##suffix##N(access image2d_t image, int2 coord, T##N data) { \
        PARTS(T, T##N); \
        COMPONENTS_##N(TO_IMAGE); \
    }

#define BLOCK(suffix, T, N) \
    T##N intel_sub_group_block_read##suffix##N(const global T *p) { return (T##N)(COMPONENTS_##N(IN_BUFFER)); } \
    void intel_sub_group_block_write##suffix##N(global T *p, T##N data) { \
        PARTS(T, T##N); \
        COMPONENTS_##N(TO_BUFFER); \
    } \
    BLOCK_IMAGE_READ(read_only, suffix, T, N) BLOCK_IMAGE_READ(read_write, suffix, T, N) \
    BLOCK_IMAGE_WRITE(write_only, suffix, T, N) BLOCK_IMAGE_WRITE(read_write, suffix, T, N)
#define BLOCKS(suffix, T) BLOCK(suffix, T, ) BLOCK(suffix, T, 2) BLOCK(suffix, T, 4) BLOCK(suffix, T, 8)

#pragma needs cl_intel_subgroups
BLOCKS(, uint)
#pragma needs end

#pragma needs cl_intel_subgroups_char|cl_intel_subgroups_short|cl_intel_subgroups_long
BLOCKS(_ui, uint)
#pragma needs end

#pragma needs cl_intel_subgroups_char
BLOCKS(_uc, uchar) BLOCK(_uc, uchar, 16)
#pragma needs end

#pragma needs cl_intel_subgroups_short
BLOCKS(_us, ushort) BLOCK(_us, ushort, 16)
#pragma needs end

#pragma needs cl_intel_subgroups_long
BLOCKS(_ul, ulong)
#pragma needs end
