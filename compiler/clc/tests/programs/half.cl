#include "check.h"
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

constant half2 table[] = {(half2)(1.5h, -2), {HALF_MAX, 0.1f}};

half mean(half a, half b) { return (a + b) / 2; }

TEST {
    half one = zero + 1;
    CHECK(HAS_TYPE(1.0h, half) && HAS_TYPE(one + 1L, half) && HAS_TYPE(one * 1.0f, float) && HAS_TYPE(-one, half));
    CHECK(HAS_TYPE(one < 2, int) && HAS_TYPE((half4)1 < one, short4) && HAS_TYPE((float2)1 * one, float2));
    CHECK(sizeof(half3) == 8);
    CHECK(as_ushort(1.0h) == 0x3c00 && as_ushort(M_PI_H) == 0x4248 && as_half((short)0x4000) == 2);
    CHECK(as_ushort(HALF_MAX) == 0x7bff && as_ushort(HALF_MIN) == 0x400 && as_ushort(0x1p-24h) == 1);
    CHECK(as_ushort(65520.0h) == 0x7c00 && as_ushort(65519.99999999999999999999h) == 0x7bff);
    CHECK(as_ushort(1.00048828125h) == 0x3c00 && as_ushort(1.00048828125000000000000001h) == 0x3c01);
    CHECK(one * 2048 + one == 2048 && 2048.0h + 1 == 2048 && one * 2048 + 3 == 2052);
    CHECK(mean(one, 4) == 2.5f && (int)(one * -2.75h) == -2 && (bool)one && !(one - 1));
    CHECK(table[zero].x == 1.5f && table[zero + 1].x == 65504 && table[1].y == 0.1h);
    half4 v = convert_half4((int4)(1, 2, 3, 4) + zero) * 0.5h;
    v.zw += one++;
    CHECK4(v, 0.5, 1, 2.5, 3);
    CHECK4(v > 1 ? v : -v, -0.5, -1, 2.5, 3);
    CHECK(one == 2);
    half near = 1.0009765625h * (zero + 1);
    CHECK(near * near - 1.001953125h == 0x1p-20h);
}
