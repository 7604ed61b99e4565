// Logarithms: log(x) = e log(2) + log(m), with x = m 2^e and m near 1.

static real2 split_near_one(real x) { return split(x, (real)M_SQRT1_2); }

// log(1 + f) - f is the product of these two, by way of log(1 + f) = log((1 + s) / (1 - s)) and 2s = f - s f.
static real2 log_excess_factors(real f) {
    real s = f / (f + 2);
    real square = s * s;
    return (real2)(s, fused(square, log_tail(square), -f));
}

static real log_near_one(real m) {
    real f = m - 1;
    real2 excess = log_excess_factors(f);
    return fused(excess.x, excess.y, f);
}

// The logarithm of x, given what it is if x is positive and finite.
static real with_log_edges(real x, real ordinary) {
    return choose(x > 0, choose(x < (real)INFINITY, ordinary, x), choose(x == 0, -INFINITY, NAN));
}

LANEWISE real log(real x) {
    real2 parts = split_near_one(x);
    return with_log_edges(x, fused(parts.y, LN2, log_near_one(parts.x)));
}

LANEWISE real log2(real x) {
    real2 parts = split_near_one(x);
    return with_log_edges(x, fused(log_near_one(parts.x), (real)M_LOG2E, parts.y));
}

// The small terms are summed first, so that powers of ten give whole numbers.
LANEWISE real log10(real x) {
    real2 parts = split_near_one(x);
    real f = parts.x - 1;
    real2 excess = log_excess_factors(f);
    real small = fused(excess.x * excess.y, (real)M_LOG10E, parts.y * LOG10_2_LOW);
    return with_log_edges(x, fused(parts.y, LOG10_2, fused(f, (real)M_LOG10E, small)));
}

LANEWISE real log1p(real x) {
    real sum = x + 1;
    real lost = (x - (sum - 1)) / sum;
    real2 parts = split_normal(sum, (real)M_SQRT1_2, (real)0);
    real f = parts.x - 1;
    real2 excess = log_excess_factors(f);
    real small = fused(excess.x, excess.y, fused(parts.y, LN2_LOW, lost));
    return choose(x == 0, x, with_log_edges(sum, fused(parts.y, LN2, f + small)));
}
