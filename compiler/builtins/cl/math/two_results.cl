// Functions that give a second result through a pointer, for each width and address space.

#define TWO_RESULTS(space, R, I) \
    R fract(R x, space R *whole) { *whole = __ir_floor(x); return __fract_fraction(x); } \
    R modf(R x, space R *whole) { *whole = __ir_trunc(x); return __modf_fraction(x); } \
    R frexp(R x, space I *exponent) { *exponent = __frexp_exponent(x); return __frexp_fraction(x); } \
    R sincos(R x, space R *cosine) { *cosine = cos(x); return sin(x); } \
    R lgamma_r(R x, space I *sign) { *sign = __gamma_sign(x); return lgamma(x); } \
    R remquo(R x, R y, space I *quotient) { *quotient = __remquo_quotient(x, y); return remainder(x, y); }
#define TWO_RESULTS_OF_WIDTH(N, T) EACH_WRITABLE_SPACE(TWO_RESULTS, JOIN(T, N), int##N)

EACH_WIDTH(TWO_RESULTS_OF_WIDTH, real)
