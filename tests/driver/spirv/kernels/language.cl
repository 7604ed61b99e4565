#include "prelude.h"

typedef struct { char tag; float3 place; ushort counts[3]; } Record;
typedef struct __attribute__((packed)) { char tag; uint value; } Packed;
typedef struct Node { constant struct Node *next; int value; } Node;

constant Record records[2] = {{1, (float3)(1, 2, 3), {4, 5, 6}}, {-7, (float3)(8), {9}}};
constant Node last = {0, 5}, first = {&last, 6};
constant int table[5] = {3, 1, 4, 1, 5};
constant int *constant middle = &table[2];
global int counter = 40;

__attribute__((noinline)) Record changed(Record record, uint by) {
    record.counts[by % 3] += by;
    record.place.y *= 2;
    return record;
}

__attribute__((noinline)) uint sum(const uint *values, int count) {
    uint total = 0;
    while (count--)
        total += *values++;
    return total + (to_local(values) != 0);
}

KERNEL(numbers) {
    START
    PUT(a * b - a / (b | 1) + a % (b | 1)) PUT((int)a / (int)(b >> 20 | 1) ^ (int)a % 7)
    PUT(a << b ^ a >> b ^ (int)a >> b) PUT((char)a * (ushort)b) WIDE((long)(int)a * b) PUT(-a & ~b)
    WIDE((int)as_ulong((double)x * x))
    PUT((a < b) + 2 * ((int)a >= (int)b) + 4 * (a > 99 && b != 5) + 8 * !(a & 1))
    float y = a & 1 ? NAN : (int)b / 1e9f;
    PUT((x < y) + 2 * (x >= y) + 4 * (x != y) + 8 * !(x > y) + 16 * !(x <= y) + 32 * !(x < y) + 64 * !(x >= y))
    REAL(x * x - x / 3 + -x) PUT((int)(x * 1000)) REAL(a) WIDE(as_ulong((double)x / 7)) REAL((half)x * 3.0h)
    uint4 v = vload4(id * 4, in);
    FOUR(v.wzyx + (uint4)(v.xy, 1, a)) FOUR(v < b ? v : v >> 3) FOUR((float4)(x, 1, 2, 3) * x) PUT(as_uchar16(v).sb)
    v[a & 3] = b;
    PUT(v[b & 3]) PUT(any(v > a) + 2 * all(v > 9))
}

KERNEL(flow) {
    START
    uint total = 0, p = a, q = b;
    for (uint i = 0; i < a % 9; i++) {
        uint swap = p;
        p = q, q = swap;
        switch ((b >> i) % 12) {
        case 0: total += p;
        case 1: total ^= 5; break;
        case 2: continue;
        case 3: case 7: total *= 3; break;
        case 9: goto done;
        case 11: total -= q; break;
        default: total++;
        }
    }
    // A loop with two ways in.
    if (a & 16)
        goto inside;
    while (p % 5) {
        p /= 3;
    inside:
        total += p >>= 1;
    }
done:
    PUT(total) PUT(p)
    // The closed form of this sum needs 33 bits.
    total = 0;
    for (uint i = 0; i < a % 1000; i++)
        total += i;
    PUT(total)
    switch (a & 3) {
    case 0: PUT(b) break;
    case 1: out[1] = a; break;
    case 2: out[2] = 9; break;
    default: out[3] = 1;
    }
}

KERNEL(memory) {
    START
    Record record = records[a & 1], other = changed(record, b);
    PUT(record.counts[b % 3]) PUT(other.counts[b % 3] + other.tag) REAL(other.place.y + other.place.z)
    Packed packed[3] = {{1, a}, {2, b}};
    PUT(packed[a % 3].value + ((uchar *)packed)[b % 15]) PUT(first.next->value + middle[(int)(a % 5) - 2] + counter)
    uint own[9] = {0};
    own[a % 9] = b;
    local uint shared[32];
    shared[get_local_id(0)] = a;
    barrier(CLK_LOCAL_MEM_FENCE);
    PUT(sum(own, 9)) PUT(sum(shared, 5)) PUT(sum(in + 3, 4)) PUT(&in[a % 64] - in) PUT((uintptr_t)out % 4)
    for (uint i = 0; i < b % 8; i++)
        own[i] = in[i];
    PUT(own[a % 8])
    PUT(get_work_dim() + get_global_size(a % 3) + get_local_size(0) * get_group_id(0) + get_num_groups(0))
    PUT(get_global_linear_id() + get_local_linear_id() + get_enqueued_local_size(0) + get_global_offset(0))
}
