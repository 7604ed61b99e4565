// Arithmetic wider than float, for powers: double, with polynomials of about 35 bits.

static double wide_times(double a, double b) { return a * b; }
static double wide_over(double a, double b) { return a / b; }

static double wide_log(float x) {
    float2 parts = split_near_one(x);
    double f = parts.x - 1;
    double s = f / (f + 2);
    double square = s * s;
    return __ir_fma((double)with_log_edges(x, parts.y), M_LN2, s * __ir_fma(square, coarse_log_tail(square), 2));
}

static float wide_exp(double x) {
    x = clamped(x, (double)EXP_LEAST, (double)EXP_MOST);
    double rounder = 0x1.8p52 + 1023;
    double rounded = __ir_fma(x, M_LOG2E, rounder);
    double r = __ir_fma(rounded - rounder, -M_LN2, x);
    return (float)(__ir_fma(r, coarse_exp_quotient(r), 1) * as_double(as_ulong(rounded) << 52));
}
