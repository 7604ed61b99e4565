// Hyperbolic functions and their inverses.

// e^a / 2, which is finite a little further than e^a.
static real half_of_exp(real a) {
    a = at_most(a, EXP_MOST + 1);
    real rounded = fused(a, (real)M_LOG2E, SCALE_ROUNDER - 1);
    return scaled(reduced_expm1(minus_ln2_times(a, rounded - (SCALE_ROUNDER - 1))) + 1, rounded);
}

LANEWISE real cosh(real x) {
    real growing = half_of_exp(magnitude(x));
    return growing + 0.25f / growing;
}

LANEWISE real sinh(real x) {
    real a = magnitude(x), square = x * x;
    real growing = half_of_exp(a);
    return times_sign_of(choose(a < 1, fused(a * square, sinh_tail(square), a), growing - 0.25f / growing), x);
}

LANEWISE real tanh(real x) {
    real doubled = 2 * magnitude(x);
    doubled = at_most(doubled, 40);
    real rounder = ROUNDER + EXPONENT_BIAS;
    real rounded = fused(doubled, (real)M_LOG2E, rounder);
    real scale = from_bits(bits_of(rounded) << MANTISSA_BITS);
    real grown = fused(scale, reduced_expm1(minus_ln2_times(doubled, rounded - rounder)), scale - 1);
    return times_sign_of(grown / (grown + 2), x);
}

// log(1 + excess), which for a large a is log(2a): there the excess may have overflowed.
static real inverse_hyperbolic(real a, real excess) {
    bool large = a > 0x1p28f;
    return log1p(choose(large, a - 1, excess)) + choose(large, LN2, 0);
}

LANEWISE real asinh(real x) {
    real a = magnitude(x);
    return times_sign_of(inverse_hyperbolic(a, fused(a, a / (1 + __ir_sqrt(fused(a, a, 1))), a)), x);
}

LANEWISE real acosh(real x) {
    real above = x - 1;
    return choose(x < 1, NAN, inverse_hyperbolic(x, above + __ir_sqrt(fused(above, above, above + above))));
}

LANEWISE real atanh(real x) {
    real a = magnitude(x);
    return times_sign_of(0.5f * log1p((a + a) / (1 - a)), x);
}
