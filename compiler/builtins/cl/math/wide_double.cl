// Arithmetic wider than double, for powers: a number is the sum of a high part, x, and a much smaller low part, y.
// Where the high part is not finite, the low part means nothing.

static double2 wide_times(double2 a, double b) {
    double high = a.x * b;
    return (double2)(high, fused(a.y, b, fused(a.x, b, -high)));
}

static double2 wide_over(double2 a, double b) {
    double high = a.x / b;
    return (double2)(high, (fused(-high, b, a.x) + a.y) / b);
}

// For an a that is zero or the larger.
static double2 exact_sum(double a, double b) {
    double high = a + b;
    return (double2)(high, (a - high) + b);
}

// log(m) = 2s + s^3 (2/3 + ...), with s = (m - 1) / (m + 1).
static double2 wide_log(double x) {
    double2 parts = split_near_one(x);
    double2 divisor = exact_sum(1, parts.x);
    double f = parts.x - 1, reciprocal = 1 / divisor.x;
    double s = f * reciprocal;
    double s_low = fused(-s, divisor.y, fused(-s, divisor.x, f)) * reciprocal;

    double square = s * s;
    double2 cube = wide_times((double2)(square, fused(s, s, -square)), s);
    double tail = fine_log_tail(square);
    double factor = fused(square, tail, 2.0 / 3);
    double factor_low = fused(square, tail, 2.0 / 3 - factor) + 0x1.5555555555555p-55;
    double2 odd_terms = wide_times(cube, factor);

    double2 leading = exact_sum(parts.y * SHORT_LN2, s + s);
    double2 total = exact_sum(leading.x, odd_terms.x);
    double slope = fused(fused(square, 2, 2), square, 2);
    double low = fused(s_low, slope, fused(cube.x, factor_low, odd_terms.y));
    return (double2)(with_log_edges(x, total.x), fused(parts.y, SHORT_LN2_LOW, low + leading.y + total.y));
}

static double wide_exp(double2 x) {
    double high = clamped(x.x, (double)EXP_LEAST, (double)EXP_MOST);
    double rounded = fused(high, M_LOG2E, SCALE_ROUNDER);
    double n = rounded - SCALE_ROUNDER;
    double2 r = exact_sum(fused(n, -LN2, high), fused(n, -LN2_LOW, choose(high == x.x, x.y, 0)));
    double2 linear = exact_sum(1, r.x);
    return scaled(linear.x + fused(r.x * r.x, expm1_tail(r.x), fused(r.y, linear.x, linear.y)), rounded);
}
