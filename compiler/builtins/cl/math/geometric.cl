// Geometric functions of up to four dimensions.

real dot(real a, real b) { return a * b; }
real dot(real2 a, real2 b) { return fused(a.y, b.y, a.x * b.x); }
real dot(real3 a, real3 b) { return fused(a.z, b.z, fused(a.y, b.y, a.x * b.x)); }
real dot(real4 a, real4 b) { return fused(a.w, b.w, fused(a.z, b.z, fused(a.y, b.y, a.x * b.x))); }

// Not fused, so that a vector's product with itself is zero.
real3 cross(real3 a, real3 b) { return a.yzx * b.zxy - a.zxy * b.yzx; }
real4 cross(real4 a, real4 b) { return (real4)(cross(a.xyz, b.xyz), (real)0); }

// Whether a sum of squares has overflowed, or may have lost bits to underflow.
static bool is_extreme(real squares) {
    return (squares < BY_PRECISION(0x1p-100f, 0x1p-900)) | (squares == (real)INFINITY);
}

// A factor for the vector that brings such a sum back into range.
static real moderator(real squares) {
    return choose(squares < 1, BY_PRECISION(0x1p100f, 0x1p700), BY_PRECISION(0x1p-66f, 0x1p-514));
}

real length(real p) { return magnitude(p); }
real distance(real p, real q) { return magnitude(p - q); }
real normalize(real p) { return choose(magnitude(p) > 0, times_sign_of(1, p), p); }

#define LENGTHS(V) \
    real length(V p) { \
        real squares = dot(p, p); \
        if (is_extreme(squares)) { \
            real factor = moderator(squares); \
            p *= factor; \
            return __ir_sqrt(dot(p, p)) / factor; \
        } \
        return __ir_sqrt(squares); \
    } \
    real distance(V p, V q) { return length(p - q); } \
    V normalize(V p) { \
        real squares = dot(p, p); \
        if (is_extreme(squares)) { \
            p *= moderator(squares); \
            p = pick(is_infinite(dot(p, p)), pick(is_infinite(p), sign(p), p * (real)0), p); \
            squares = dot(p, p); \
            squares = choose(squares == 0, 1, squares); \
        } \
        return p * rsqrt(squares); \
    }
LENGTHS(real2)
LENGTHS(real3)
LENGTHS(real4)

#if !IS_DOUBLE
#define FAST_LENGTHS(V) \
    float fast_length(V p) { return __ir_sqrt(dot(p, p)); } \
    float fast_distance(V p, V q) { return fast_length(p - q); } \
    V fast_normalize(V p) { \
        float squares = dot(p, p); \
        return p * choose(squares == 0, 1, rsqrt(squares)); \
    }
FAST_LENGTHS(float)
FAST_LENGTHS(float2)
FAST_LENGTHS(float3)
FAST_LENGTHS(float4)
#endif
