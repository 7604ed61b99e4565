#include "check.h"

typedef float pair __attribute__((ext_vector_type(2)));
constant int4 doubled = (int4)((int2)(1, 2), 3, 4) * 2;
constant float3 points[] = {(float3)(1, 2, 3), {4, 5, 6}, 7};
int4 counting(int from) { return (int4)(0, 1, 2, 3) + from; }

TEST {
    int4 v = counting(zero + 1);
    CHECK4(v.wzyx, 4, 3, 2, 1);
    CHECK4((int4)(v.hi, v.even), 3, 4, 1, 3);
    CHECK4(v.s0031 << (int4)(1, 33, 0, 2), 2, 2, 4, 8);
    CHECK4(v > 2, 0, 0, -1, -1);
    CHECK4(!(v - 2), 0, -1, 0, 0);
    CHECK4((v - 1) && (v - 4), 0, -1, -1, 0);
    CHECK4(v - 3 ? v : -v, 1, 2, -3, -4);
    CHECK4((int4)true, -1, -1, -1, -1);
    CHECK4(doubled, 2, 4, 6, 8);
    CHECK((int4)(5, 6, 7, 8).z == 7 && counting(5).y == 6 && counting(5)[zero + 2] == 7);
    CHECK(points[1].z == 6 && points[2].y == 7 && sizeof points == 48 && vec_step(float3) == 4);
    CHECK(HAS_TYPE((double2)1 < 2, long2) && HAS_TYPE((uchar8)1 == (uchar)1, char8) && HAS_TYPE((pair)1, float2));

    v.xw = v.wx;
    v.yz += 10;
    v.lo.y++;
    v[zero + 2] = -1;
    CHECK4(v, 4, 13, -1, 1);

    int4 stored[2] = {v, 9};
    int4 *p = stored + 1;
    p->odd = (int2)(1, 2);
    (*p)[zero] -= 3;
    CHECK4(stored[1], 6, 1, 9, 2);

    int3 three = (int3)(1, 2, 3);
    three.hi = (int2)(8, 9);
    CHECK(three.z == 8 && three.y == 2 && as_int4(three).z == 8 && as_int3(v).y == 13);

    uchar4 bytes = as_uchar4(0x04030201 + zero);
    CHECK4(bytes * (uchar)100, 100, 200, 44, 144);
    CHECK4(convert_float4(bytes) / 2, 0.5f, 1, 1.5f, 2);
    CHECK4(convert_int4((float4)(-1.5f, 2.9f, zero, 1e9f)), -1, 2, 0, 1000000000);
    int16 wide = (int16)(v, v.wzyx, (int8)(7));
    CHECK(wide.s4 == 1 && wide.sF == 7 && wide.lo.hi.s2 == 13 && as_long((int2)(1, 2)) == 0x200000001);
}
