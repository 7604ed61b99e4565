#include "check.h"

float fused(float a, float b, float c) { return a * b + c; }
float fused_difference(float a, float b, float c) { c -= a * b; return c; }
float separate(float a, float b, float c) {
#pragma OPENCL FP_CONTRACT OFF
    return a * b + c;
}
float fused_again(float a, float b, float c) { return c + a * b; }
int bump(int *counter) { return ++*counter; }

TEST {
    int one = zero + 1, seven = zero + 7;
    CHECK(1 + 2 * 3 - 4 / 2 == 5 && (1 | 2 ^ 3 & 4) == 3 && 1 << 2 + 1 == 8 && 10 - 3 - 2 == 5);
    CHECK(one + 2 * seven << one == 30);
    CHECK(-seven / 2 == -3 && -seven % 2 == -1 && -seven >> 1 == -4);
    CHECK((uint)-seven / 2 == 2147483644 && (uint)-seven >> 28 == 15);
    CHECK(one << (seven + 26) == 2 && 1L << (seven + 26) == 0x200000000 && (char)one << 8 == 256);
    CHECK(-one > 0u && -one < 0L + 1u && (uchar)-one == 255 && (char)(seven + 121) == -128);
    CHECK(~seven == -8 && !seven == 0 && !!seven == 1 && -(uchar)one == -1);

    CHECK(__builtin_clz(seven) == 29 && __builtin_clzl(seven) == 61 && __builtin_popcount(-one) == 32);

    CHECK(HAS_TYPE(2147483648, long) && HAS_TYPE(0x80000000, uint) && HAS_TYPE(1ul, ulong) && HAS_TYPE(1.0, double));
    CHECK(HAS_TYPE((char)1 + (uchar)1, int) && HAS_TYPE(1u + 1l, long) && HAS_TYPE(1ul + 1.0f, float));
    CHECK(017 == 15 && 0b101 == 5 && 'a' == 97 && '\xff' == -1 && '\n' == 10 && '\0' == 0);
    CHECK(as_uint(0x1.fffffep127f) == 0x7f7fffff && as_uint(0x1p-149f) == 1 && as_uint(0x1.000001p0f) == 0x3f800000);
    CHECK(as_uint(0x1.000003p0f) == 0x3f800002 && as_uint(0x1.00000100000000000000001p0f) == 0x3f800001);
    CHECK(as_ulong(0x.8p-1073) == 1 && as_ulong(0.1) == 0x3fb999999999999a && 1.e2f == 100 && .5e+1 == 5);
    CHECK(as_uint(1.00000005960464477539062500001f) == 0x3f800001);
    CHECK(NAN != NAN && INFINITY > FLT_MAX && HUGE_VAL > DBL_MAX && as_uint(-0.0f) == 0x80000000);

    float half_of = seven / 2.0f;
    CHECK((int)half_of == 3 && (int)-half_of == -3 && (double)half_of == 3.5 && (float)(ulong)-one == 0x1p64f);
    CHECK((bool)(half_of - 3) == true && (bool)(seven << 8) == 1 && (float)(seven > 1) == 1.0f);
    bool flag = seven;
    flag++;
    CHECK(flag == 1 && sizeof flag == 1);
    flag -= 1;
    CHECK(!flag);

    uchar small = 250;
    small += seven;
    CHECK(small == 1 && small-- == 1 && --small == 255);
    int mixed = seven;
    mixed *= 1.5f;
    CHECK(mixed == 10 && (mixed <<= 2, mixed |= 1, mixed %= 7) == 6);
    int a, b;
    a = b = 3.9f;
    CHECK(a == 3 && b == 3);

    int calls = 0;
    CHECK(!(zero && bump(&calls)) && (one || bump(&calls)) && calls == 0);
    CHECK((one ? bump(&calls) : bump(&calls)) == 1 && (bump(&calls) ?: 9) == 2 && (zero ?: 9) == 9 && calls == 2);
    calls += bump(&calls);
    CHECK(calls == 6);
    CHECK(sizeof bump(&calls) == 4 && calls == 6 && sizeof(int) * 2 == 8);

    float near_one = one + 0x1p-12f, square = one + 0x1p-11f;
    CHECK(fused(near_one, near_one, -square) == 0x1p-24f && fused_again(near_one, near_one, -square) == 0x1p-24f);
    CHECK(fused_difference(near_one, near_one, square) == -0x1p-24f);
    CHECK(separate(near_one, near_one, -square) == 0);
}
