// The vocabulary of code that is written over `real`. It follows that macro, which is `half`, `float` or `double`.

#define BY_FORMAT(...) JOIN(IN_FORMAT_, real)(__VA_ARGS__)
#define IN_FORMAT_half(for_half, for_float, for_double) for_half
#define IN_FORMAT_float(for_half, for_float, for_double) for_float
#define IN_FORMAT_double(for_half, for_float, for_double) for_double
// For code that halves don't have.
#define BY_PRECISION(for_float, for_double) (BY_FORMAT(, for_float, for_double))

#define IS_DOUBLE BY_PRECISION(0, 1)
#define real_int BY_FORMAT(short, int, long)
#define real_bits BY_FORMAT(ushort, uint, ulong)
#define real2 JOIN(real, 2)
#define real3 JOIN(real, 3)
#define real4 JOIN(real, 4)

#define MANTISSA_BITS BY_FORMAT(10, 23, 52)
#define EXPONENT_BIAS BY_FORMAT(15, 127, 1023)
#define SIGN_MASK BY_FORMAT(0x8000u, 0x80000000u, 0x8000000000000000ul)
#define EXPONENT_MASK BY_FORMAT(0x7c00u, 0x7f800000u, 0x7ff0000000000000ul)
#define MANTISSA_MASK BY_FORMAT(0x03ffu, 0x007fffffu, 0x000ffffffffffffful)
#define LEAST_NORMAL BY_FORMAT(0x1p-14h, 0x1p-126f, 0x1p-1022)
#define ALMOST_ONE BY_FORMAT(0x1.ffcp-1h, 0x1.fffffep-1f, 0x1.fffffffffffffp-1)
// 2^MANTISSA_BITS: from here on, all numbers are whole.
#define WHOLE BY_PRECISION(0x1p23f, 0x1p52)
// Adding this to a small number rounds it to an integer, which is then in the low bits of the sum. That is much
// cheaper than a conversion.
#define ROUNDER BY_PRECISION(0x1.8p23f, 0x1.8p52)

// Constants, and what they lack of their true values.
#define PI ((real)M_PI)
#define PI_LOW BY_PRECISION(-0x1.777a5cp-24f, 0x1.1a62633145c07p-53)
#define LN2 ((real)M_LN2)
#define LN2_LOW BY_PRECISION(-0x1.05c61p-29f, 0x1.abc9e3b39803fp-56)
// This one is so short that its product with any exponent is exact.
#define SHORT_LN2 BY_PRECISION(0x1.62e4p-1f, 0x1.62e42fefa38p-1)
#define SHORT_LN2_LOW BY_PRECISION(0x1.7f7d1cp-20f, 0x1.ef35793c7673p-45)
#define LOG10_2 BY_PRECISION(0x1.344136p-2f, 0x1.34413509f79ffp-2)
#define LOG10_2_LOW BY_PRECISION(-0x1.ec10cp-27f, -0x1.9dc1da994fd21p-59)

#define bits_of(x) reinterpret(real_bits, (real)(x))
#define from_bits(bits) reinterpret(real, (real_bits)(bits))
#define fused(a, b, c) __ir_fma((real)(a), b, c)
#define choose(condition, if_true, if_false) pick(condition, (real)(if_true), if_false)
#define magnitude(x) __ir_fabs(x)
#define is_finite(x) (magnitude(x) < (real)INFINITY)
#define is_infinite(x) (magnitude(x) == (real)INFINITY)
// These keep a NaN in x. Each is one instruction on x86.
#define at_most(x, limit) choose((real)(limit) < (x), limit, x)
#define at_least(x, limit) choose((x) < (real)(limit), limit, x)
// x, negated if y's sign bit is set.
#define times_sign_of(x, y) from_bits(bits_of(x) ^ (bits_of(y) & SIGN_MASK))
