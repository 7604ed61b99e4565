// The error function and its complement.

LANEWISE real erf(real x) {
    real a = magnitude(x);
    // Beyond this limit the result rounds to 1.
    real exponent = log2_erfc(at_most(a, BY_PRECISION(4, 6)) - 1);
    real rounder = ROUNDER + EXPONENT_BIAS;
    real rounded = exponent + rounder;
    real r = exponent - (rounded - rounder);
    real outer = fused(-fused(r, exp2_quotient(r), 1), from_bits(bits_of(rounded) << MANTISSA_BITS), 1);
    return times_sign_of(choose(a < 1, a * erf_quotient(a * a), outer), x);
}

// erfc(a) is e^(-a^2) times a factor that varies slowly.
LANEWISE real erfc(real x) {
    // Beyond this limit the result rounds to 0.
    real a = at_most(magnitude(x), BY_PRECISION(10.1f, 27.3));
    real reciprocal = 1 / (a + 2);
    real factor = scaled_erfc(a * reciprocal) * reciprocal;

    real rounded = fused(a * a, -(real)M_LOG2E, SCALE_ROUNDER);
    real n = rounded - SCALE_ROUNDER;
    // The square is not rounded before most of it has cancelled.
    real r = fused(n, -SHORT_LN2_LOW, fused(-a, a, n * -SHORT_LN2));
    real tail = scaled(fused(r, exp_quotient(r), 1) * factor, rounded);
    return choose(x < 0, 2 - tail, tail);
}
