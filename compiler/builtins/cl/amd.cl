// cl_amd_media_ops, cl_amd_media_ops2 and cl_amd_popcnt.

#define POPCNT(T, S, U) LANEWISE T popcnt(T x) { return __ir_popcount(x); }
#pragma needs cl_amd_popcnt
EACH_INTEGER(POPCNT)
#pragma needs end

#pragma needs cl_amd_media_ops

uint amd_pack(float4 lanes) {
    uint4 bytes = convert_uint4(lanes) & 0xffu;
    return bytes.x | bytes.y << 8 | bytes.z << 16 | bytes.w << 24;
}

LANEWISE float amd_unpack0(uint word) { return unsigned_byte(word, 0); }
LANEWISE float amd_unpack1(uint word) { return unsigned_byte(word, 1); }
LANEWISE float amd_unpack2(uint word) { return unsigned_byte(word, 2); }
LANEWISE float amd_unpack3(uint word) { return unsigned_byte(word, 3); }

// The high word moves in two steps, since one shift can't move it out altogether.
LANEWISE uint amd_bitalign(uint high, uint low, uint count) { return low >> count | high << 1 << ~count; }
LANEWISE uint amd_bytealign(uint high, uint low, uint count) { return amd_bitalign(high, low, count * 8); }

LANEWISE uint amd_lerp(uint a, uint b, uint round_up) {
    return (a & b) + ((a ^ b) >> 1 & 0x7f7f7f7f) + ((a ^ b) & round_up & 0x01010101);
}

static uint byte_difference(uint a, uint b, int index) {
    return abs_diff(unsigned_byte(a, index), unsigned_byte(b, index));
}

LANEWISE uint amd_sad(uint a, uint b, uint sum) { return sum + SUM_OF_FOUR(byte_difference, a, b); }
LANEWISE uint amd_sadhi(uint a, uint b, uint sum) { return sum + (amd_sad(a, b, 0u) << 16); }

uint amd_sad4(uint4 a, uint4 b, uint sum) {
    return amd_sad(a.x, b.x, amd_sad(a.y, b.y, amd_sad(a.z, b.z, amd_sad(a.w, b.w, sum))));
}

#pragma needs end
#pragma needs cl_amd_media_ops2

static uint masked_byte_difference(uint a, uint b, int index) {
    return pick(unsigned_byte(b, index), byte_difference(a, b, index), 0);
}

LANEWISE uint amd_msad(uint a, uint b, uint sum) { return sum + SUM_OF_FOUR(masked_byte_difference, a, b); }
LANEWISE uint amd_sadd(uint a, uint b, uint sum) { return sum + abs_diff(a, b); }

LANEWISE uint amd_sadw(uint a, uint b, uint sum) {
    return sum + abs_diff(a & 0xffff, b & 0xffff) + abs_diff(a >> 16, b >> 16);
}

// The 16-bit sum for the window of `a` that starts at this byte, in its place in the result.
#define WINDOW_SUM(sad, index) ((ulong)(ushort)sad((uint)(a >> 8 * index), b, (uint)(sums >> 16 * index)) << 16 * index)

LANEWISE ulong amd_qsad(ulong a, uint b, ulong sums) { return SUM_OF_FOUR(WINDOW_SUM, amd_sad); }
LANEWISE ulong amd_mqsad(ulong a, uint b, ulong sums) { return SUM_OF_FOUR(WINDOW_SUM, amd_msad); }

LANEWISE uint amd_bfm(uint width, uint offset) { return ((1u << width) - 1) << offset; }

#define BIT_FIELD_EXTRACT(T) \
    LANEWISE T amd_bfe(T word, uint offset, uint width) { \
        uint unused = 32 - (width & 31); \
        return pick(width & 31, word >> offset << unused >> unused, 0); \
    }
BIT_FIELD_EXTRACT(int)
BIT_FIELD_EXTRACT(uint)

#define ORDER_OF_THREE(T) \
    LANEWISE T amd_min3(T a, T b, T c) { return min(min(a, b), c); } \
    LANEWISE T amd_max3(T a, T b, T c) { return max(max(a, b), c); } \
    LANEWISE T amd_median3(T a, T b, T c) { return max(min(a, b), min(max(a, b), c)); }
ORDER_OF_THREE(int)
ORDER_OF_THREE(uint)
ORDER_OF_THREE(float)

#pragma needs end
