// Choosing bits and lanes. T is the type, and S and U are the signed and the unsigned integer type of its size.

#define ANY_AND_ALL_OF_WIDTH(N, S) \
    int any(S##N x) { return __ir_mask_bits(x < (S)0) != 0; } \
    int all(S##N x) { return __ir_mask_bits(x >= (S)0) == 0; }
#define ANY_AND_ALL(S) \
    int any(S x) { return x < 0; } \
    int all(S x) { return x < 0; } \
    EACH_VECTOR_WIDTH(ANY_AND_ALL_OF_WIDTH, S)
ANY_AND_ALL(char)
ANY_AND_ALL(short)
ANY_AND_ALL(int)
ANY_AND_ALL(long)

// A scalar condition holds if it is not zero, and a vector's lane if its top bit is set.
#define VECTOR_SELECTS(N, T, S, U) \
    T##N select(T##N a, T##N b, S##N condition) { return pick(condition < (S)0, b, a); } \
    T##N select(T##N a, T##N b, U##N condition) { return pick(as_##S##N(condition) < (S)0, b, a); }
#define SELECTS(T, S, U) \
    T select(T a, T b, S condition) { return pick(condition, b, a); } \
    T select(T a, T b, U condition) { return pick(condition, b, a); } \
    EACH_VECTOR_WIDTH(VECTOR_SELECTS, T, S, U) \
    LANEWISE T bitselect(T a, T b, T mask) { \
        return as_##T(__ir_xor(as_##U(a), __ir_and(__ir_xor(as_##U(a), as_##U(b)), as_##U(mask)))); \
    }
EACH_SCALAR(SELECTS)

// A shuffle is a tree of choices, one level for each bit of the mask, so that a constant mask leaves nothing behind.
#define SHUFFLES_OF_HALVES(M, N, T, U) \
    T##N shuffle(T##M x, U##N mask) { return shuffle2(x.lo, x.hi, mask); } \
    T##N shuffle2(T##M x, T##M y, U##N mask) { return pick(mask & (U)M, shuffle(y, mask), shuffle(x, mask)); }
#define SHUFFLES_TO_WIDTH(N, T, U) \
    T##N shuffle(T##2 x, U##N mask) { return pick(mask & (U)1, (T##N)(x.y), (T##N)(x.x)); } \
    T##N shuffle2(T##2 x, T##2 y, U##N mask) { return pick(mask & (U)2, shuffle(y, mask), shuffle(x, mask)); } \
    SHUFFLES_OF_HALVES(4, N, T, U) \
    SHUFFLES_OF_HALVES(8, N, T, U) \
    SHUFFLES_OF_HALVES(16, N, T, U)
#define SHUFFLES(T, S, U) \
    SHUFFLES_TO_WIDTH(2, T, U) SHUFFLES_TO_WIDTH(4, T, U) SHUFFLES_TO_WIDTH(8, T, U) SHUFFLES_TO_WIDTH(16, T, U)
EACH_SCALAR(SHUFFLES)
