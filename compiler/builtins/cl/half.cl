// Conversions to and from the bits of a half-precision number.

LANEWISE float __from_half(ushort bits) {
    int shifted = (bits & 0x7fff) << 13;
    int rebiased = shifted + pick(shifted >= 0x1f << 23, (255 - 31) << 23, (127 - 15) << 23);
    // A denormal is what a number with the least exponent has beyond its leading 1.
    float size = pick(shifted < 1 << 23, as_float(rebiased + (1 << 23)) - 0x1p-14f, as_float(rebiased));
    return as_float(as_uint(size) | (uint)(bits & 0x8000) << 16);
}

// x is scaled so that halves near it are whole numbers, and rounded. A carry out of the mantissa moves into the
// exponent by itself, up to infinity.
#define TO_HALF_IN_MODE(mode, rounding, R, U, mantissa_bits, bias) \
    LANEWISE ushort __to_half##mode(R x) { \
        R size = __ir_fabs(x); \
        R finite = pick(size < 65535, size, 65535); \
        U exponent = as_##U(pick(finite < 0x1p-14f, (R)0x1p-14f, finite)) >> mantissa_bits; \
        R steps = __ir_fabs(rounding(copysign(finite, x) * as_##R((2 * bias + 10 - exponent) << mantissa_bits))); \
        U bits = ((exponent - (bias - 14)) << 10) + (as_##U(steps + (R)(1ul << mantissa_bits)) & 0xfff); \
        bits = pick(size < INFINITY, bits, pick(size == INFINITY, 0x7c00, 0x7e00)); \
        return bits | (as_##U(x) >> (BITS(U) - 16) & 0x8000); \
    }

#define TO_HALF(...) \
    TO_HALF_IN_MODE(_rte, __ir_rint, __VA_ARGS__) \
    TO_HALF_IN_MODE(_rtz, __ir_trunc, __VA_ARGS__) \
    TO_HALF_IN_MODE(_rtp, __ir_ceil, __VA_ARGS__) \
    TO_HALF_IN_MODE(_rtn, __ir_floor, __VA_ARGS__)
TO_HALF(float, uint, 23, 127)
TO_HALF(double, ulong, 52, 1023)
