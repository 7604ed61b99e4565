// The `native_` and `half_` functions. They drop the handling of denormals and of huge angles, but use no estimate
// instruction, so their results are the same on every host.

LANEWISE float native_divide(float x, float y) { return x / y; }
LANEWISE float native_recip(float x) { return 1 / x; }
LANEWISE float native_sqrt(float x) { return __ir_sqrt(x); }
LANEWISE float native_rsqrt(float x) { return 1 / __ir_sqrt(x); }

// At the two limits, the scale's bits are those of zero and of infinity.
LANEWISE float native_exp2(float x) {
    x = clamped(x, -127.0f, 128.0f);
    float n = __ir_floor(x), r = x - n;
    return fused(r, native_exp2_quotient(r), 1) * from_bits(bits_of(n + (ROUNDER + EXPONENT_BIAS)) << MANTISSA_BITS);
}

LANEWISE float native_exp(float x) { return native_exp2(x * M_LOG2E_F); }
LANEWISE float native_exp10(float x) { return native_exp2(x * (float)(M_LN10 / M_LN2)); }

// The logarithm in the base in which 2 and e have these logarithms.
static float native_logarithm(float x, float of_2, float of_e) {
    float2 parts = split_normal(x, M_SQRT1_2_F, 0.0f);
    float ordinary = fused(parts.y, of_2, log_near_one(parts.x) * of_e);
    return choose(x >= LEAST_NORMAL, choose(x < INFINITY, ordinary, x), choose(x > -LEAST_NORMAL, -INFINITY, NAN));
}

LANEWISE float native_log(float x) { return native_logarithm(x, LN2, 1); }
LANEWISE float native_log2(float x) { return native_logarithm(x, 1, M_LOG2E_F); }
LANEWISE float native_log10(float x) { return native_logarithm(x, LOG10_2, M_LOG10E_F); }
LANEWISE float native_powr(float x, float y) { return native_exp2(y * native_log2(x)); }

LANEWISE float native_sin(float x) { return times_sign_of(reduced_sin(reduce_for_sin(magnitude(x))), x); }
LANEWISE float native_cos(float x) { return reduced_sin(reduce_for_cos(magnitude(x))); }
LANEWISE float native_tan(float x) { return times_sign_of(moderate_tan(magnitude(x)), x); }

#define HALF_AS_NATIVE(name) LANEWISE float half_##name(float x) { return native_##name(x); }
HALF_AS_NATIVE(recip)
HALF_AS_NATIVE(sqrt)
HALF_AS_NATIVE(rsqrt)
HALF_AS_NATIVE(exp)
HALF_AS_NATIVE(exp2)
HALF_AS_NATIVE(exp10)
HALF_AS_NATIVE(log)
HALF_AS_NATIVE(log2)
HALF_AS_NATIVE(log10)
HALF_AS_NATIVE(sin)
HALF_AS_NATIVE(cos)
HALF_AS_NATIVE(tan)
LANEWISE float half_divide(float x, float y) { return x / y; }
LANEWISE float half_powr(float x, float y) { return native_powr(x, y); }
