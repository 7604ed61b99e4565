// Powers, as e^(y log(x)) in wider arithmetic. They are close enough to correctly rounded that exact cases are exact.
// Where the exponent is the constant 2, all but a multiplication folds away.

LANEWISE real powr(real x, real y) { return wide_exp(wide_times(wide_log(x), (double)y)); }

LANEWISE real pow(real x, real y) {
    real power = choose((y == 0) | ((magnitude(x) == 1) & (y == y)) | (x == 1), 1, powr(magnitude(x), y));
    bool whole = __ir_trunc(y) == y;
    bool odd = whole & (__ir_trunc(y * 0.5f) != y * 0.5f);
    power = choose(odd, times_sign_of(power, x), power);
    power = choose(!whole & (x < 0) & is_finite(x), NAN, power);
    return choose(y == 2, x * x, power);
}

LANEWISE real pown(real x, int n) {
    real power = choose(n == 0, 1, wide_exp(wide_times(wide_log(magnitude(x)), (double)n)));
    return choose(n == 2, x * x, choose(n & 1, times_sign_of(power, x), power));
}

LANEWISE real rootn(real x, int n) {
    real root = wide_exp(wide_over(wide_log(magnitude(x)), (double)n));
    return choose(n & 1, times_sign_of(root, x), choose((x < 0) | (n == 0), NAN, root));
}
