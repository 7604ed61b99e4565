// cl_khr_integer_dot_product. Four bytes are kept in a word, so that vector code across work-items needs no shuffle.

static int unsigned_byte(uint word, int index) { return word >> 8 * index & 0xff; }
static int signed_byte(uint word, int index) { return (int)word << (24 - 8 * index) >> 24; }

#define SUM_OF_FOUR(F, ...) (F(__VA_ARGS__, 0) + F(__VA_ARGS__, 1) + F(__VA_ARGS__, 2) + F(__VA_ARGS__, 3))
#define BYTE_PRODUCT(a_byte, b_byte, index) a_byte(a, index) * b_byte(b, index)

#define DOT_PRODUCTS(signs, R, A, a_byte, B, b_byte) \
    PRAGMA(needs __opencl_c_integer_dot_product_input_4x8bit_packed) \
    R dot_4x8packed_##signs##_##R(uint a, uint b) { return SUM_OF_FOUR(BYTE_PRODUCT, a_byte, b_byte); } \
    R dot_acc_sat_4x8packed_##signs##_##R(uint a, uint b, R sum) { \
        return add_sat(dot_4x8packed_##signs##_##R(a, b), sum); \
    } \
    PRAGMA(needs end) \
    PRAGMA(needs __opencl_c_integer_dot_product_input_4x8bit) \
    R dot(A a, B b) { return dot_4x8packed_##signs##_##R(as_uint(a), as_uint(b)); } \
    R dot_acc_sat(A a, B b, R sum) { return add_sat(dot(a, b), sum); } \
    PRAGMA(needs end)

DOT_PRODUCTS(uu, uint, uchar4, unsigned_byte, uchar4, unsigned_byte)
DOT_PRODUCTS(ss, int, char4, signed_byte, char4, signed_byte)
DOT_PRODUCTS(us, int, uchar4, unsigned_byte, char4, signed_byte)
DOT_PRODUCTS(su, int, char4, signed_byte, uchar4, unsigned_byte)
