// All functions of `half`. Those that are not exact compute in float, and are rounded once more.

#include "basic.cl"

#define UNARY_AS(name, in_float) LANEWISE half name(half x) { return (half)in_float((float)x); }
#define UNARY(name) UNARY_AS(name, name)
#define BINARY(name) LANEWISE half name(half x, half y) { return (half)name((float)x, (float)y); }
#define TERNARY(name) LANEWISE half name(half x, half y, half z) { return (half)name((float)x, (float)y, (float)z); }
#define WITH_INT(name) LANEWISE half name(half x, int n) { return (half)name((float)x, n); }

// No half is a float's denormal or a huge angle, which are all that the native functions leave out.
#define NATIVE(name) UNARY_AS(name, native_##name)
NATIVE(exp) NATIVE(exp2) NATIVE(exp10) NATIVE(log) NATIVE(log2) NATIVE(log10) NATIVE(sin) NATIVE(cos) NATIVE(tan)

UNARY(acos) UNARY(acosh) UNARY(acospi) UNARY(asin) UNARY(asinh) UNARY(asinpi) UNARY(atan) UNARY(atanh) UNARY(atanpi)
UNARY(cbrt) UNARY(cosh) UNARY(cospi) UNARY(degrees) UNARY(erf) UNARY(erfc) UNARY(expm1) UNARY(lgamma) UNARY(log1p)
UNARY(logb) UNARY(radians) UNARY(rsqrt) UNARY(sinh) UNARY(sinpi) UNARY(tanh) UNARY(tanpi) UNARY(tgamma)
UNARY(__frexp_fraction)
BINARY(atan2) BINARY(atan2pi) BINARY(fmod) BINARY(hypot) BINARY(pow) BINARY(powr) BINARY(remainder)
TERNARY(mad) TERNARY(mix) TERNARY(smoothstep)
WITH_INT(ldexp) WITH_INT(pown) WITH_INT(rootn)

LANEWISE int ilogb(half x) { return ilogb((float)x); }
LANEWISE int __frexp_exponent(half x) { return __frexp_exponent((float)x); }
LANEWISE int __gamma_sign(half x) { return __gamma_sign((float)x); }
LANEWISE int __remquo_quotient(half x, half y) { return __remquo_quotient((float)x, (float)y); }

// Squares of halves neither overflow nor underflow a float.
#define HALF_GEOMETRY(N) \
    half dot(half##N a, half##N b) { return (half)dot(convert_float##N(a), convert_float##N(b)); } \
    half length(half##N p) { return (half)fast_length(convert_float##N(p)); } \
    half distance(half##N p, half##N q) { return (half)fast_distance(convert_float##N(p), convert_float##N(q)); } \
    half##N normalize(half##N p) { return convert_half##N(normalize(convert_float##N(p))); }
HALF_GEOMETRY()
HALF_GEOMETRY(2)
HALF_GEOMETRY(3)
HALF_GEOMETRY(4)

half3 cross(half3 a, half3 b) { return convert_half3(cross(convert_float3(a), convert_float3(b))); }
half4 cross(half4 a, half4 b) { return convert_half4(cross(convert_float4(a), convert_float4(b))); }

#include "two_results.cl"
#include "relational.cl"
