// The gamma function and its logarithm. Both are stepped to an argument near 2, by gamma(x + 1) = x gamma(x).

// The sign of gamma(x), or 0 at a pole.
LANEWISE int __gamma_sign(real x) {
    real below = __ir_floor(x);
    return pick(x > 0, 1, pick(below < x, pick(__ir_floor(below * 0.5f) == below * 0.5f, 1, -1), 0));
}

#if IS_DOUBLE

// `scale` times the steps between gamma(n + r) and gamma(2 + r): a factor if n is above 2, else a divisor.
static double gamma_steps(double n, double r, double scale) {
    double2 product = (double2)(scale, 0.0);
    for (double k = at_most(n, 2); k < at_least(n, 2); k += 1)
        product = wide_times(product, r + k);
    return product.x + product.y;
}

LANEWISE double tgamma(double x) {
    // Beyond these limits the result is zero or infinite.
    double limited = clamped(x, -190.5, 172.0);
    double n = __ir_rint(limited), r = limited - n;
    double scale = choose(magnitude(n) > 100, 0x1p-200, 1);
    double steps = magnitude(gamma_steps(n, r, scale));
    double near_two = exp(r * lgamma_quotient(r));
    double size = choose(n > 2, near_two * steps / scale, near_two / steps * scale);
    int sign = __gamma_sign(x);
    return choose(sign != 0, size * sign, choose(x == 0, 1 / x, NAN));
}

LANEWISE double lgamma(double x) {
    double a = magnitude(x);
    if (a < 12) {
        double n = __ir_rint(x), r = x - n;
        double steps = log(magnitude(gamma_steps(n, r, 1)));
        return fused(r, lgamma_quotient(r), choose(n < 2, 0 - steps, steps));
    }
    // Stirling's series, and for a negative x the reflection formula.
    double reciprocal = 1 / a;
    double small = fused(reciprocal, stirling_tail(reciprocal * reciprocal), 0.41893853320467274);
    double result = fused(a - 0.5, log(a) - 1, small);
    if (x < 0)
        result = choose(__ir_floor(x) == x, INFINITY, log(PI / magnitude(a * sinpi(a))) - result);
    return choose(is_infinite(x), INFINITY, result);
}

#else

LANEWISE float tgamma(float x) { return (float)tgamma((double)x); }
LANEWISE float lgamma(float x) { return (float)lgamma((double)x); }

#endif
