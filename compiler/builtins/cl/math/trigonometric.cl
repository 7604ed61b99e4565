// Sine, cosine and tangent. Angles are reduced by multiples of pi, so that one polynomial serves sine and cosine.

// Up to here, three terms of pi are enough for the reduction.
#define HUGE_ANGLE BY_PRECISION(0x1p20f, 0x1p30)
#define PI_LOWEST BY_PRECISION(-0x1.ee59dap-49f, -0x1.f1976b7ed8fbcp-109)

static real minus_pi_times(real x, real n) { return fused(n, -PI_LOWEST, fused(n, -PI_LOW, fused(n, -PI, x))); }

// x, negated if the integer in `rounded` is odd.
static real alternated(real x, real rounded) {
    return from_bits(bits_of(x) ^ bits_of(rounded) << (8 * sizeof(real) - 1));
}

// These two give r in about [-pi / 2, pi / 2] whose sine is the angle's sine, or its cosine.
static real reduce_for_sin(real angle) {
    real rounded = fused(angle, (real)M_1_PI, ROUNDER);
    return alternated(minus_pi_times(angle, rounded - ROUNDER), rounded);
}

static real reduce_for_cos(real angle) {
    real rounded = fused(angle, (real)M_1_PI, 0.5f) + ROUNDER;
    return alternated(minus_pi_times(angle, (rounded - ROUNDER) - 0.5f), rounded);
}

OUT_OF_LINE real reduce_huge_for_sin(real angle, uint quarters) {
    double2 reduced = reduce_huge_angle(angle, quarters, 1);
    return (real)pick(reduced.y != 0, -reduced.x, reduced.x);
}

// Rounding must not carry it past 1: callers go on to take acos or sqrt(1 - s^2).
static real reduced_sin(real r) {
    real square = r * r;
    return clamped(fused(r * square, sin_tail(square), r), (real)-1, (real)1);
}

LANEWISE real sin(real x) {
    real angle = magnitude(x);
    real r = reduce_for_sin(angle);
    if (angle > HUGE_ANGLE)
        r = reduce_huge_for_sin(angle, 0u);
    return times_sign_of(reduced_sin(r), x);
}

LANEWISE real cos(real x) {
    real angle = magnitude(x);
    real r = reduce_for_cos(angle);
    if (angle > HUGE_ANGLE)
        r = reduce_huge_for_sin(angle, 1u);
    return reduced_sin(r);
}

// The tangent of r, or of r + pi / 2.
static real reduced_tan(real r, bool shifted) {
    real square = r * r;
    real tangent = fused(r * square, tan_tail(square), r);
    return choose(shifted, -1 / tangent, tangent);
}

static real moderate_tan(real angle) {
    real rounded = fused(angle, (real)M_2_PI, ROUNDER);
    return reduced_tan(minus_pi_times(angle, (rounded - ROUNDER) * 0.5f), (bits_of(rounded) & 1) != 0);
}

OUT_OF_LINE real huge_tan(real angle) {
    double2 reduced = reduce_huge_angle(angle, 0, 2);
    return reduced_tan((real)reduced.x, reduced.y != 0);
}

LANEWISE real tan(real x) {
    real angle = magnitude(x);
    real tangent = moderate_tan(angle);
    if (angle > HUGE_ANGLE)
        tangent = huge_tan(angle);
    return times_sign_of(tangent, x);
}

// x less the nearest even integer, exactly.
static real half_turns(real x) { return fused(__ir_rint(x * 0.5f), -2, x); }

LANEWISE real sinpi(real x) {
    real turned = half_turns(magnitude(x));
    real near = magnitude(turned), far = 1 - near;
    // Adding zero leaves a zero result with x's sign alone.
    return times_sign_of(times_sign_of(reduced_sin(at_most(near, far) * PI), turned) + 0, x);
}

LANEWISE real cospi(real x) { return reduced_sin((0.5f - magnitude(half_turns(x))) * PI); }

// In float, the quotient would add up the errors of both its parts.
LANEWISE real tanpi(real x) { return (real)(sinpi((double)x) / cospi((double)x)); }
