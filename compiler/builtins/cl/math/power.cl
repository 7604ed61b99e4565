// Powers, as e^(y log(x)) in wider arithmetic. They are close enough to correctly rounded that exact cases are exact.
// Small multiples of a half are products and a root instead, and where the exponent is a constant all else folds away.

// The product of more doubles would lose too much, and its reciprocal would miss denormal results.
static bool is_small_exponent(real y) { return IS_DOUBLE ? (y > 0) & (y <= 3) : magnitude(y) < 8; }

static real power_by_halves(real x, int halves) {
    int count = __ir_max(halves, -halves);
    double base = x, square = base * base, power = pick(count & 1, (double)__ir_sqrt(x), 1);
    power = pick(count & 2, power * base, power);
    power = pick(count & 4, power * square, power);
    power = pick(count & 8, power * (square * square), power);
    return (real)pick(halves < 0, 1 / power, power);
}

LANEWISE real powr(real x, real y) { return wide_exp(wide_times(wide_log(x), (double)y)); }

LANEWISE real pow(real x, real y) {
    real power;
    if (is_small_exponent(y) & (__ir_trunc(2 * y) == 2 * y))
        power = power_by_halves(magnitude(x), (int)(2 * y));
    else
        power = choose((y == 0) | ((magnitude(x) == 1) & (y == y)) | (x == 1), 1, powr(magnitude(x), y));
    bool whole = __ir_trunc(y) == y;
    bool odd = whole & (__ir_trunc(y * 0.5f) != y * 0.5f);
    power = choose(odd, times_sign_of(power, x), power);
    power = choose(!whole & (x < 0) & is_finite(x), NAN, power);
    return choose(y == 2, x * x, power);
}

LANEWISE real pown(real x, int n) {
    real power;
    if (is_small_exponent((real)n))
        power = power_by_halves(magnitude(x), 2 * n);
    else
        power = choose(n == 0, 1, wide_exp(wide_times(wide_log(magnitude(x)), (double)n)));
    return choose(n == 2, x * x, choose(n & 1, times_sign_of(power, x), power));
}

LANEWISE real rootn(real x, int n) {
    real root = wide_exp(wide_over(wide_log(magnitude(x)), (double)n));
    return choose(n & 1, times_sign_of(root, x), choose((x < 0) | (n == 0), NAN, root));
}
