// Taking numbers apart and scaling them, exactly or with one rounding.

// A whole number of small magnitude, as an int.
static int small_int(real whole) { return (int)(bits_of(whole + ROUNDER) - bits_of(ROUNDER)); }

// Gives (m, e) with x = m 2^(e + shift) and least <= m < 2 least, for a positive normal x and a least in [0.5, 1].
static real2 split_normal(real x, real least, real shift) {
    real_bits moved = bits_of(x) + (bits_of(1) - bits_of(least));
    real exponent = from_bits(moved >> MANTISSA_BITS | bits_of(WHOLE)) - (WHOLE + EXPONENT_BIAS + shift);
    return (real2)(from_bits((moved & MANTISSA_MASK) + bits_of(least)), exponent);
}

// Gives (m, e) with x = m 2^e and least <= m < 2 least, for any positive finite x.
static real2 split(real x, real least) {
    bool denormal = x < LEAST_NORMAL;
    return split_normal(choose(denormal, x * WHOLE, x), least, choose(denormal, MANTISSA_BITS, 0));
}

// n + SCALE_ROUNDER is how `scaled` takes its exponent.
#define SCALE_ROUNDER (ROUNDER + 2 * EXPONENT_BIAS)

// x 2^n, for x near 1 and |n| below twice the bias. Two factors reach denormals and infinity with one rounding.
static real scaled(real x, real rounded_n) {
    real_bits half_n = bits_of(rounded_n) << (MANTISSA_BITS - 1);
    real_bits first = half_n & EXPONENT_MASK;
    return x * from_bits(first) * from_bits(half_n + half_n - first);
}

static bool has_exponent(real x) { return (x != 0) & is_finite(x); }

LANEWISE real ldexp(real x, int n) {
    real2 parts = split(magnitude(x), (real)1);
    real exponent = parts.y + (real)n;
    exponent = at_least(exponent, -(EXPONENT_BIAS + MANTISSA_BITS + 2));
    exponent = at_most(exponent, EXPONENT_BIAS + 1);
    return choose(has_exponent(x), times_sign_of(scaled(parts.x, exponent + SCALE_ROUNDER), x), x);
}

LANEWISE real logb(real x) {
    return choose(is_finite(x), choose(x == 0, -INFINITY, split(magnitude(x), (real)1).y), magnitude(x));
}

LANEWISE int ilogb(real x) {
    int special = pick(x == 0, FP_ILOGB0, pick(x != x, FP_ILOGBNAN, INT_MAX));
    return pick(has_exponent(x), small_int(split(magnitude(x), (real)1).y), special);
}

LANEWISE real __frexp_fraction(real x) {
    return choose(has_exponent(x), times_sign_of(split(magnitude(x), (real)0.5f).x, x), x);
}

LANEWISE int __frexp_exponent(real x) {
    return pick(has_exponent(x), small_int(split(magnitude(x), (real)0.5f).y), 0);
}
