// Exponentials: base^x = 2^n base^r, with r small enough for a polynomial.

// Beyond these, e^x is zero or infinite.
#define EXP_LEAST BY_PRECISION(-105, -746)
#define EXP_MOST BY_PRECISION(89, 710)

static real clamped(real x, real least, real most) {
    x = at_least(x, least);
    return at_most(x, most);
}

static real minus_ln2_times(real x, real n) { return fused(n, -LN2_LOW, fused(n, -LN2, x)); }

// e^r - 1 for a reduced r. It is more accurate than `exp_quotient`.
static real reduced_expm1(real r) { return fused(r * r, expm1_tail(r), r); }

LANEWISE real exp(real x) {
    x = clamped(x, (real)EXP_LEAST, (real)EXP_MOST);
    real rounded = fused(x, (real)M_LOG2E, SCALE_ROUNDER);
    real r = minus_ln2_times(x, rounded - SCALE_ROUNDER);
    return scaled(fused(r, exp_quotient(r), 1), rounded);
}

LANEWISE real exp2(real x) {
    x = clamped(x, (real)BY_PRECISION(-151, -1076), (real)(EXPONENT_BIAS + 1));
    real rounded = x + SCALE_ROUNDER;
    real r = x - (rounded - SCALE_ROUNDER);
    return scaled(fused(r, exp2_quotient(r), 1), rounded);
}

LANEWISE real exp10(real x) {
    x = clamped(x, (real)BY_PRECISION(-46, -324), (real)BY_PRECISION(39, 309));
    real rounded = fused(x, (real)(M_LN10 / M_LN2), SCALE_ROUNDER);
    real n = rounded - SCALE_ROUNDER;
    real r = fused(n, -LOG10_2_LOW, fused(n, -LOG10_2, x));
    return scaled(fused(r, exp10_quotient(r), 1), rounded);
}

LANEWISE real expm1(real x) {
    real limited = clamped(x, (real)-40, (real)EXP_MOST);
    // Half of the result is computed, because 2^n itself may overflow.
    real rounder = ROUNDER + (EXPONENT_BIAS - 1);
    real rounded = fused(limited, (real)M_LOG2E, rounder);
    real half_scale = from_bits(bits_of(rounded) << MANTISSA_BITS);
    real half_result = fused(half_scale, reduced_expm1(minus_ln2_times(limited, rounded - rounder)), half_scale - 0.5f);
    return choose(magnitude(x) < 0x1p-60f, x, half_result + half_result);
}
