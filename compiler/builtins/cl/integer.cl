// Integer functions. T is the type, and S and U are the signed and the unsigned type of its size.

#define BITS(T) (8 * (int)sizeof(T))
#define IS_SIGNED(T) ((T)-1 < (T)0)
#define LEAST(T) ((T)(IS_SIGNED(T) ? 1ul << (BITS(T) - 1) : 0))
#define GREATEST(T) ((T)~LEAST(T))
// All ones if x is negative, else zero.
#define sign_fill(x) __ir_shr(x, BITS(x) - 1)

#define INTEGER_FUNCTIONS(T, S, U) \
    LANEWISE T min(T a, T b) { return __ir_min(a, b); } \
    LANEWISE T max(T a, T b) { return __ir_max(a, b); } \
    LANEWISE T clamp(T x, T least, T most) { return __ir_min(__ir_max(x, least), most); } \
    LANEWISE U abs_diff(T a, T b) { return __ir_sub(__ir_max(a, b), __ir_min(a, b)); } \
    LANEWISE T hadd(T a, T b) { return __ir_add(__ir_and(a, b), __ir_shr(__ir_xor(a, b), 1)); } \
    LANEWISE T rhadd(T a, T b) { return __ir_sub(__ir_or(a, b), __ir_shr(__ir_xor(a, b), 1)); } \
    LANEWISE T clz(T x) { return __ir_clz(x); } \
    PRAGMA(needs CL2.0) LANEWISE T ctz(T x) { return __ir_ctz(x); } PRAGMA(needs end) \
    PRAGMA(needs CL1.2) LANEWISE T popcount(T x) { return __ir_popcount(x); } PRAGMA(needs end) \
    LANEWISE T rotate(T x, T count) { return __ir_rotl(x, count); } \
    LANEWISE T mul_hi(T a, T b) { return __ir_mul_hi(a, b); } \
    LANEWISE T mad_hi(T a, T b, T c) { return __ir_add(__ir_mul_hi(a, b), c); }
EACH_INTEGER(INTEGER_FUNCTIONS)

#define BY_SIGNEDNESS(S, U) \
    LANEWISE U abs(U x) { return x; } \
    LANEWISE U abs(S x) { return __ir_max(x, __ir_sub((S)0, x)); } \
    LANEWISE U add_sat(U a, U b) { return __ir_add(a, __ir_min(b, ~a)); } \
    LANEWISE U sub_sat(U a, U b) { return __ir_sub(__ir_max(a, b), b); } \
    LANEWISE U mad_sat(U a, U b, U c) { return pick(__ir_mul_hi(a, b), GREATEST(U), add_sat(__ir_mul(a, b), c)); } \
    static S limit_towards(S x) { return __ir_xor(sign_fill(x), GREATEST(S)); } \
    LANEWISE S add_sat(S a, S b) { \
        S sum = __ir_add(a, b); \
        return pick(__ir_and(__ir_xor(sum, a), __ir_xor(sum, b)) < 0, limit_towards(a), sum); \
    } \
    LANEWISE S sub_sat(S a, S b) { \
        S difference = __ir_sub(a, b); \
        return pick(__ir_and(__ir_xor(difference, a), __ir_xor(a, b)) < 0, limit_towards(a), difference); \
    } \
    LANEWISE S mad_sat(S a, S b, S c) { \
        S low = __ir_add(__ir_mul(a, b), c); \
        S high = __ir_mul_hi(a, b) + sign_fill(c) + ((U)low < (U)c); \
        return pick(high == sign_fill(low), low, limit_towards(high)); \
    }
BY_SIGNEDNESS(char, uchar)
BY_SIGNEDNESS(short, ushort)
BY_SIGNEDNESS(int, uint)
BY_SIGNEDNESS(long, ulong)

#define UPSAMPLE(Wide, High, Low) \
    LANEWISE Wide upsample(High high, Low low) { return __ir_or(__ir_shl((Wide)high, BITS(Low)), low); }
UPSAMPLE(short, char, uchar)
UPSAMPLE(ushort, uchar, uchar)
UPSAMPLE(int, short, ushort)
UPSAMPLE(uint, ushort, ushort)
UPSAMPLE(long, int, uint)
UPSAMPLE(ulong, uint, uint)

// Operands beyond 24 bits are used whole.
LANEWISE int mul24(int a, int b) { return a * b; }
LANEWISE uint mul24(uint a, uint b) { return a * b; }
LANEWISE int mad24(int a, int b, int c) { return a * b + c; }
LANEWISE uint mad24(uint a, uint b, uint c) { return a * b + c; }
