// Exact remainders. While a quotient is small enough to be a whole `real`, one fused multiply-add gives its remainder.

// Gives the remainder and the quotient of a / b, rounded down, for magnitudes whose quotient is below WHOLE / 2.
static real2 short_division(real a, real b) {
    real quotient = __ir_trunc(a / b);
    // The division may have rounded up to a whole number. The sign bit tells, even of a rest that was flushed to zero.
    quotient = choose((real_int)bits_of(fused(-quotient, b, a)) < 0, quotient - 1, quotient);
    return (real2)(choose(a < b, a, fused(-quotient, b, a)), choose(a < b, 0, quotient));
}

static bool needs_long_division(real a, real b) { return a / b >= WHOLE / 2; }

// Takes multiples of 128 b off a, which keeps the bits of the quotient that remquo reports, until the rest is short.
OUT_OF_LINE real shorten_dividend(real a, real b) {
    if (!is_finite(a) | (b == 0))
        return NAN;
    while (needs_long_division(a, b))
        a = short_division(a, ldexp(b, ilogb(a) - ilogb(b) - (MANTISSA_BITS - 10))).x;
    return a;
}

static real2 floored_division(real a, real b) {
    if (needs_long_division(a, b))
        a = shorten_dividend(a, b);
    return short_division(a, b);
}

// As `floored_division`, with the quotient rounded to nearest even.
static real2 nearest_division(real a, real b) {
    real2 floored = floored_division(a, b);
    real rest = floored.x, quotient = floored.y;
    bool up = (rest > b - rest) | ((rest == b - rest) & (__ir_trunc(quotient * 0.5f) != quotient * 0.5f));
    return (real2)(choose(up, rest - b, rest), choose(up, quotient + 1, quotient));
}

LANEWISE real fmod(real x, real y) { return times_sign_of(floored_division(magnitude(x), magnitude(y)).x, x); }
LANEWISE real remainder(real x, real y) { return times_sign_of(nearest_division(magnitude(x), magnitude(y)).x, x); }

LANEWISE int __remquo_quotient(real x, real y) {
    real quotient = nearest_division(magnitude(x), magnitude(y)).y;
    int low_bits = (int)bits_of(quotient + WHOLE) & 127;
    return pick(quotient == quotient, pick((x < 0) != (y < 0), -low_bits, low_bits), 0);
}
