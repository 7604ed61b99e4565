#include "prelude.h"

#ifdef __SPIR__
// These stay imports, as llvm-spirv does not know them.
__attribute__((overloadable)) int dot_acc_sat(char4, char4, int), dot_4x8packed_us_int(uint, uint);
#endif

KERNEL(reals) {
    START
    float4 v = convert_float4(as_int4(vload4(id * 4, in))) / 1e9f, whole;
    int4 exponent;
    REAL(sin(x)) REAL(pown(x, 3)) REAL(native_exp(x)) REAL(fma(x, x, 1)) REAL(fmod(x, 0.3f)) REAL(tanh((double)x))
    FOUR(exp(v)) FOUR(fmax(v, x)) FOUR(clamp(v, -1.0f, 1.0f)) FOUR(mix(v, v.yzwx, 0.25f)) FOUR(ldexp(v, 3))
    FOUR(fract(v, &whole)) FOUR(whole) FOUR(frexp(v, &exponent)) FOUR(exponent) FOUR(max(v, v.wzyx))
    REAL(dot(v, v.yxwz)) FOUR(cross(v, v.wzyx)) REAL(length(v.xyz)) FOUR(normalize(v)) REAL(sqrt(fabs((half)x)))
    float odd = a & 1 ? nan(b) : a & 2 ? INFINITY : x;
    PUT(isnan(odd) + 2 * isinf(odd) + 4 * isfinite(odd) + 8 * isnormal(odd) + 16 * signbit(x))
    PUT(isordered(odd, x) + 2 * isunordered(odd, x) + 4 * islessgreater(odd, x)) FOUR(signbit(v))
    PUT(convert_int_rtp(x * 99)) PUT(convert_uchar_sat_rte(x * 300)) REAL(convert_float_rtz(a))
    REAL(convert_float_rtn((double)x / 3)) FOUR(convert_int4_sat(v * 2e9f))
    vstore_half4_rtp(v, 0, (global half *)out);
    FOUR(vload_half4(0, (global half *)out))
    vstore3(v.zyx, 1, (global float *)out);
}

KERNEL(integers) {
    START
    int4 v = as_int4(vload4(id * 4, in));
    PUT(abs((int)a)) PUT(abs_diff(a, b)) PUT(add_sat((int)a, (int)b)) PUT(sub_sat(a, b)) PUT(rhadd((char)a, (char)b))
    PUT(clz(a) + ctz(b) + popcount(a)) PUT(rotate(a, b)) PUT(mul_hi((int)a, (int)b)) PUT(mad24(a >> 9, b >> 9, a))
    PUT(min((int)a, (int)b) ^ max(a, b)) WIDE(upsample((int)a, b)) PUT(upsample((uchar)a, (uchar)b))
    PUT(dot_acc_sat(as_char4(a), as_char4(b), v.z)) PUT(dot_4x8packed_us_int(a, b))
    PUT(convert_char_sat((int)a >> 23)) PUT(convert_uchar_sat((int)a >> 23)) PUT(convert_char_sat(a >> 24))
    PUT(convert_ushort_sat(a >> 15)) FOUR(clamp(v, -9999999, 99999999)) FOUR(select(v, v.wzyx, v.yzwx))
    FOUR(bitselect(v, ~v, v.yzwx)) FOUR(shuffle(v, as_uint4(v))) FOUR(shuffle2(v.lo, v.hi, as_uint4(v)))
}
