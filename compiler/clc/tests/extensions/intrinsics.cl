#include "check.h"

// Each is checked as a constant and at run time.
#define BOTH(function, x, result) \
    { _Static_assert(function(x) == result, ""); int uses = 0; CHECK(function(x + zero + uses++) == result && uses == 1); }

constant float specials[] = {__builtin_inff(), __builtin_nanf("3"), __builtin_fabsf(-2)};

TEST {
    BOTH(__builtin_clz, 1, 31) BOTH(__builtin_clzs, 1, 15) BOTH(__builtin_ctzl, (1L << 40), 40)
    BOTH(__builtin_ffs, 8, 4) BOTH(__builtin_ffs, 0, 0) BOTH(__builtin_parity, 7, 1)
    BOTH(__builtin_clrsb, -2, 30) BOTH(__builtin_clrsbl, 0, 63) BOTH(__builtin_abs, -5, 5)
    BOTH(__builtin_bswap16, 0x1234, 0x3412) BOTH(__builtin_bswap32, 0x12345678, 0x78563412)
    BOTH(__builtin_bswap64, 0x0102030405060708, 0x0807060504030201)
    BOTH(__builtin_bitreverse8, 0x31, 0x8c) BOTH(__builtin_bitreverse32, 6, 0x60000000)
    CHECK(__builtin_rotateleft8(0x81 + zero, 9) == 3 && __builtin_rotateright32(1 + zero, 1) == 0x80000000);

    int i; uchar c; ulong u; long l; uint carry;
    CHECK(!__builtin_add_overflow(INT_MAX, zero, &i) && __builtin_sadd_overflow(INT_MAX, 1, &i) && i == INT_MIN);
    CHECK(!__builtin_add_overflow(-1, 256UL, &c) && c == 255 && __builtin_sub_overflow(0u, 1, &u) && u == ULONG_MAX);
    CHECK(!__builtin_sub_overflow(0UL, 1UL << 63, &l) && l == LONG_MIN && __builtin_mul_overflow(l, -1, &l));
    CHECK(!__builtin_mul_overflow(LONG_MIN, -1, &u) && u == 1UL << 63 && __builtin_mul_overflow(~0UL, ~0UL, &l));
    CHECK(!__builtin_mul_overflow(-3, 4u, report + 63) && report[63] == -12);
    CHECK(__builtin_addc(~0u, 0, 1, &carry) == 0 && carry && __builtin_subc(5, 3, 1, &carry) == 1 && !carry);

    CHECK(specials[zero] == INFINITY && as_int(specials[zero + 1]) == 0x7fc00003 && specials[2] == 2);
    CHECK(HAS_TYPE(__builtin_sqrtf(4), float) && __builtin_sqrt(4.0f) == 2 && __builtin_powif(2, 3) == 8);
    CHECK(__builtin_lroundf(-2.5f) == -3 && __builtin_frexp(8, &i) == 0.5 && i == 4 && __builtin_fmaf(2, 3, 4) == 10);
    CHECK(__builtin_isless(1, 1.5f) && __builtin_isinf_sign(-INFINITY) == -1 && __builtin_fpclassify(0, 1, 2, 3, 4, 1e-40f) == 3);

    int words[4] = {1, 2, 3, 4};
    float real;
    __builtin_memcpy(&real, &specials[2], sizeof real);
    CHECK(real == 2 && __builtin_memmove(words + 1, words, 12 + zero) == words + 1 && words[3] == 3 && words[1] == 1);
    __builtin_memcpy(report + 60, words + 2, 8 + zero);
    __builtin_memset(words, 0xff, 4);
    CHECK(report[61] == 3 && words[0] == -1 && __builtin_memcmp(words, report + 60, 4) > 0);
    char text[] = "four";
    CHECK(__builtin_strlen(text) == 4 && sizeof(char[__builtin_strlen("ab")]) == 2);
    __builtin_nontemporal_store(8, words + 1);
    CHECK(__builtin_nontemporal_load(__builtin_addressof(words[1])) == 8);
    CHECK(__builtin_align_up(5 + zero, 4) == 8 && __builtin_align_down(words + 1, 1) == words + 1 && !__builtin_is_aligned(6, 4));

    int4 v = (int4)(1, -2, 3, 4) + zero;
    CHECK4(__builtin_shufflevector(v, v * 10, 7, 0, 5, 2), 40, 1, -20, 3);
    CHECK4(__builtin_elementwise_max(__builtin_elementwise_abs(v), (int4)2), 2, 2, 3, 4);
    CHECK(__builtin_reduce_mul(v) == -24 && __builtin_reduce_min(v) == -2 && __builtin_reduce_max((float3)(1, 5, 2)) == 5);

    CHECK(__builtin_types_compatible_p(const int[], int[2]) && !__builtin_types_compatible_p(int, uint));
    CHECK(__builtin_constant_p(1 + 2) && !__builtin_constant_p(zero) && __builtin_bit_cast(int, 1.0f) == 0x3f800000);
    __builtin_choose_expr(0, (void)0, i) = 9;
    CHECK(i == 9 && __builtin_vectorelements(int3) == 3);
    CHECK(__builtin_offsetof(struct { char c; int a[4]; }, a[zero + 2]) == 12 && __builtin_classify_type(1.0f) == 8);
    CHECK(__builtin_object_size(words, 0) >= sizeof words && __builtin_object_size(words, 2) <= sizeof words);

    global int *shared = report + 62;
    CHECK(__sync_fetch_and_add(shared, 5) == 0 && __sync_sub_and_fetch(shared, 1) == 4);
    CHECK(!__atomic_compare_exchange_n(shared, &i, 1, false, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED) && i == 4);
    CHECK(__sync_bool_compare_and_swap(shared, 4, 7) && __atomic_load_n(shared, __ATOMIC_ACQUIRE) == 7);
}
