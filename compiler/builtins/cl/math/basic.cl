// Functions that round, compare or choose. They are exact or correctly rounded, and the same in all three formats.

LANEWISE real fabs(real x) { return __ir_fabs(x); }
LANEWISE real floor(real x) { return __ir_floor(x); }
LANEWISE real ceil(real x) { return __ir_ceil(x); }
LANEWISE real trunc(real x) { return __ir_trunc(x); }
LANEWISE real rint(real x) { return __ir_rint(x); }
LANEWISE real sqrt(real x) { return __ir_sqrt(x); }
LANEWISE real fma(real a, real b, real c) { return fused(a, b, c); }
LANEWISE real copysign(real x, real y) { return from_bits(bits_of(magnitude(x)) | (bits_of(y) & SIGN_MASK)); }
LANEWISE real fdim(real x, real y) { return choose(x <= y, 0, x - y); }
LANEWISE real nan(real_bits code) { return from_bits(code | EXPONENT_MASK | (MANTISSA_MASK + 1) / 2); }

LANEWISE real round(real x) {
    // A whole half would carry the number just below a half up to 1.
    real almost_half = ALMOST_ONE / 2;
    return __ir_trunc(x + times_sign_of(almost_half, x));
}

// The second operand is often a constant, and then the test for NaN folds away.
LANEWISE real fmax(real x, real y) { return choose(y != y, x, choose(y < x, x, y)); }
LANEWISE real fmin(real x, real y) { return choose(y != y, x, choose(x < y, x, y)); }

LANEWISE real maxmag(real x, real y) {
    return choose(magnitude(x) > magnitude(y), x, choose(magnitude(y) > magnitude(x), y, fmax(x, y)));
}

LANEWISE real minmag(real x, real y) {
    return choose(magnitude(x) < magnitude(y), x, choose(magnitude(y) < magnitude(x), y, fmin(x, y)));
}

LANEWISE real nextafter(real x, real y) {
    real next = from_bits(bits_of(x) + pick((x < y) == (x > 0), (real_bits)1, -1));
    next = choose(x == 0, times_sign_of(from_bits(1), y), next);
    return choose((x < y) | (x > y), next, choose(x == y, y, x + y));
}

// These are undefined for NaN, but programs that were written on GPUs rely on them to drop it.
LANEWISE real max(real x, real y) { return fmax(x, y); }
LANEWISE real min(real x, real y) { return fmin(x, y); }
LANEWISE real clamp(real x, real least, real most) { return fmin(fmax(x, least), most); }

LANEWISE real step(real edge, real x) { return choose(x < edge, 0, 1); }
LANEWISE real sign(real x) { return choose(x == x, times_sign_of(choose(x == 0, 0, 1), x), 0); }

LANEWISE real __modf_fraction(real x) { return copysign(choose(is_infinite(x), 0, x - __ir_trunc(x)), x); }

LANEWISE real __fract_fraction(real x) {
    real fraction = x - __ir_floor(x);
    fraction = at_most(fraction, ALMOST_ONE);
    return choose((x == 0) | is_infinite(x), times_sign_of(0, x), fraction);
}
