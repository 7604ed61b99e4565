// Tests of floating-point numbers. Like the operators, they give 1 for a scalar and -1 in a vector's lanes.

#define RELATIONS(Truth, R, Signed) \
    Truth isequal(R x, R y) { return x == y; } \
    Truth isnotequal(R x, R y) { return x != y; } \
    Truth isgreater(R x, R y) { return x > y; } \
    Truth isgreaterequal(R x, R y) { return x >= y; } \
    Truth isless(R x, R y) { return x < y; } \
    Truth islessequal(R x, R y) { return x <= y; } \
    Truth islessgreater(R x, R y) { return (x < y) | (x > y); } \
    Truth isordered(R x, R y) { return (x == x) & (y == y); } \
    Truth isunordered(R x, R y) { return (x != x) | (y != y); } \
    Truth isnan(R x) { return x != x; } \
    Truth isinf(R x) { return is_infinite(x); } \
    Truth isfinite(R x) { return is_finite(x); } \
    Truth isnormal(R x) { return is_finite(x) & (magnitude(x) >= LEAST_NORMAL); } \
    Truth signbit(R x) { return reinterpret(Signed, x) < (real_int)0; }
#define VECTOR_RELATIONS(N, T) RELATIONS(JOIN(real_int, N), JOIN(T, N), JOIN(real_int, N))

RELATIONS(int, real, real_int)
EACH_VECTOR_WIDTH(VECTOR_RELATIONS, real)
