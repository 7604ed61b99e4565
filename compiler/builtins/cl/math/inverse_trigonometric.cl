// Inverse sine, cosine and tangent.

// asin(a) for a up to a half; above that, asin(sqrt((1 - a) / 2)), which is half of acos(a).
static real folded_asin(real a) {
    bool steep = a > 0.5f;
    real square = choose(steep, fused(a, -0.5f, 0.5f), a * a);
    real sine = choose(steep, __ir_sqrt(square), a);
    return fused(sine * square, asin_tail(square), sine);
}

LANEWISE real asin(real x) {
    real angle = folded_asin(magnitude(x));
    return times_sign_of(choose(magnitude(x) > 0.5f, fused(angle, -2, PI / 2), angle), x);
}

LANEWISE real acos(real x) {
    real angle = times_sign_of(folded_asin(magnitude(x)), x);
    return choose(magnitude(x) > 0.5f, fused(angle, 2, choose(x < 0, PI, 0)), PI / 2 - angle);
}

// For a slope in [0, 1].
static real gentle_atan(real slope) {
    real square = slope * slope;
    return fused(slope * square, atan_tail(square), slope);
}

LANEWISE real atan(real x) {
    real slope = magnitude(x);
    bool steep = slope > 1;
    real angle = gentle_atan(choose(steep, 1 / slope, slope));
    // The product of the two floats is pi / 2 to 44 bits.
    real rest = BY_PRECISION(fused(0x1.1c2f3p0f, 0x1.6a3e24p0f, -angle), PI / 2 - angle);
    return times_sign_of(choose(steep, rest, angle), x);
}

LANEWISE real atan2(real y, real x) {
    real rise = magnitude(y), run = magnitude(x);
    bool steep = rise > run;
    // Two zeros and two infinities have a slope too.
    real slope = choose(rise == run, choose(run == 0, 0, 1), choose(steep, run, rise) / choose(steep, rise, run));
    real angle = gentle_atan(slope);
    angle = choose(steep, PI / 2 - angle, angle);
    return times_sign_of(choose((real_int)bits_of(x) < 0, PI - angle, angle), y);
}

LANEWISE real asinpi(real x) { return asin(x) * (real)M_1_PI; }
LANEWISE real acospi(real x) { return acos(x) * (real)M_1_PI; }
LANEWISE real atanpi(real x) { return atan(x) * (real)M_1_PI; }
LANEWISE real atan2pi(real y, real x) { return atan2(y, x) * (real)M_1_PI; }
