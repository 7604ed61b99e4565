// Conversions with saturation or a rounding mode. Those with neither are casts, which the front end makes itself.

#define EACH_SOURCE_INTEGER(F, To) \
    F(To, char) F(To, uchar) F(To, short) F(To, ushort) F(To, int) F(To, uint) F(To, long) F(To, ulong)

#define INTEGER_FROM_INTEGER_IN_MODE(To, From, mode) \
    LANEWISE To convert_##To##mode(From x) { return (To)x; } \
    LANEWISE To convert_##To##_sat##mode(From x) { return convert_##To##_sat(x); }

// The limits are those of the values that both types hold.
#define INTEGER_FROM_INTEGER(To, From) \
    LANEWISE To convert_##To##_sat(From x) { \
        From least = (long)LEAST(To) > (long)LEAST(From) ? (From)LEAST(To) : LEAST(From); \
        From most = (ulong)GREATEST(To) < (ulong)GREATEST(From) ? (From)GREATEST(To) : GREATEST(From); \
        return (To)__ir_min(__ir_max(x, least), most); \
    } \
    INTEGER_FROM_INTEGER_IN_MODE(To, From, _rte) \
    INTEGER_FROM_INTEGER_IN_MODE(To, From, _rtz) \
    INTEGER_FROM_INTEGER_IN_MODE(To, From, _rtp) \
    INTEGER_FROM_INTEGER_IN_MODE(To, From, _rtn)

// The IR's conversion saturates and rounds towards zero.
#define INTEGER_FROM_REAL_IN_MODE(To, From, mode, rounding) \
    LANEWISE To convert_##To##mode(From x) { return (To)rounding(x); } \
    LANEWISE To convert_##To##_sat##mode(From x) { return (To)rounding(x); }

#define INTEGER_FROM_REAL(To, From) \
    LANEWISE To convert_##To##_sat(From x) { return (To)x; } \
    INTEGER_FROM_REAL_IN_MODE(To, From, _rte, __ir_rint) \
    INTEGER_FROM_REAL_IN_MODE(To, From, _rtz, ) \
    INTEGER_FROM_REAL_IN_MODE(To, From, _rtp, __ir_ceil) \
    INTEGER_FROM_REAL_IN_MODE(To, From, _rtn, __ir_floor)

#define TO_INTEGER(To, S, U) \
    EACH_SOURCE_INTEGER(INTEGER_FROM_INTEGER, To) \
    INTEGER_FROM_REAL(To, half) INTEGER_FROM_REAL(To, float) INTEGER_FROM_REAL(To, double)
EACH_INTEGER(TO_INTEGER)

// Directed rounding takes the nearest number, and steps to its neighbour if it is on the wrong side of x.
#define STEPS(R, S) \
    static R stepped(R nearest, bool wrong, int outwards) { \
        return as_##R(__ir_add(as_##S(nearest), pick(wrong, (S)outwards, 0))); \
    } \
    static R rounded_up(R nearest, bool below) { return stepped(nearest, below, pick(as_##S(nearest) < 0, -1, 1)); } \
    static R rounded_down(R nearest, bool above) { return stepped(nearest, above, pick(as_##S(nearest) < 0, 1, -1)); }
STEPS(half, short)
STEPS(float, int)
STEPS(double, long)

#define REAL_FROM(To, From, is_above, is_below) \
    LANEWISE To convert_##To##_rte(From x) { return (To)x; } \
    LANEWISE To convert_##To##_rtp(From x) { return rounded_up((To)x, is_below); } \
    LANEWISE To convert_##To##_rtn(From x) { return rounded_down((To)x, is_above); } \
    LANEWISE To convert_##To##_rtz(From x) { return stepped((To)x, pick(x < 0, (int)(is_below), is_above), -1); }

// Converting back saturates, which hides that the greatest integers round up to a power of two.
#define REAL_FROM_WIDE_INTEGER(To, From) \
    REAL_FROM(To, From, ((From)(To)x > x) | ((To)x == (To)GREATEST(From)), (From)(To)x < x)

#define REAL_FROM_WIDER_REAL(To, From) REAL_FROM(To, From, (From)(To)x > x, (From)(To)x < x)

#define EXACT_REAL_FROM(To, From) \
    LANEWISE To convert_##To##_rte(From x) { return (To)x; } \
    LANEWISE To convert_##To##_rtp(From x) { return (To)x; } \
    LANEWISE To convert_##To##_rtn(From x) { return (To)x; } \
    LANEWISE To convert_##To##_rtz(From x) { return (To)x; }

#define TO_REAL(To) \
    EXACT_REAL_FROM(To, char) EXACT_REAL_FROM(To, uchar) EXACT_REAL_FROM(To, short) EXACT_REAL_FROM(To, ushort) \
    EXACT_REAL_FROM(To, half) EXACT_REAL_FROM(To, float) \
    REAL_FROM_WIDE_INTEGER(To, long) REAL_FROM_WIDE_INTEGER(To, ulong)

TO_REAL(float)
REAL_FROM_WIDE_INTEGER(float, int)
REAL_FROM_WIDE_INTEGER(float, uint)
REAL_FROM_WIDER_REAL(float, double)

TO_REAL(double)
EXACT_REAL_FROM(double, int)
EXACT_REAL_FROM(double, uint)
EXACT_REAL_FROM(double, double)

EXACT_REAL_FROM(half, half)
REAL_FROM_WIDER_REAL(half, float)

#define HALF_THROUGH_FLOAT(From, to_float) \
    LANEWISE half convert_half_rte(From x) { return (half)x; } \
    LANEWISE half convert_half_rtp(From x) { return convert_half_rtp(to_float(x)); } \
    LANEWISE half convert_half_rtn(From x) { return convert_half_rtn(to_float(x)); } \
    LANEWISE half convert_half_rtz(From x) { return convert_half_rtz(to_float(x)); }

// The integers that a float can't hold are far beyond the greatest half.
#define HALF_FROM_INTEGER(From, S, U) HALF_THROUGH_FLOAT(From, (float))
EACH_INTEGER(HALF_FROM_INTEGER)

// A float that lies between the same two halves. It is made of the high word, whose last bit stands for the low one.
#define HIGH_WORD(exponent) ((1023u + (exponent)) << 20)
static float between_same_halves(double x) {
    uint high = (uint)(as_ulong(x) >> 32) | ((uint)as_ulong(x) != 0), size = high & 0x7fffffff;
    uint bounded = __ir_min(__ir_max(size, HIGH_WORD(-100)), HIGH_WORD(100)) - HIGH_WORD(-127);
    // For zero, infinity and NaN, the exponent's low bits are right as they are.
    uint word = pick(size - 1 < HIGH_WORD(1024) - 1, bounded, size);
    return as_float((word << 3 & 0x7fffffff) | (high ^ size));
}
HALF_THROUGH_FLOAT(double, between_same_halves)
