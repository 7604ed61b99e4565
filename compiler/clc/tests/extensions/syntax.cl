#include "check.h"

#define SUM(first, ...) (first __VA_OPT__(+ (__VA_ARGS__)))
#define GLUE(a, ...) a##__VA_OPT__(0)##1
#define NOTHING

enum Small : uchar { SMALL = 255 };
typedef union { int bits; float real; } Word;
typedef unsigned Byte __attribute__((mode(QI)));
typedef struct { int x, y; } Pair;

constant int *constant primes = (constant int[]){2, 3, 5};
constant int row[4] = {0};
constant long distance_in_row = &row[3] - &row[1];

int old_style(factor, p, divisor) const int *p; float factor, divisor; { return *p * factor / divisor; }

TEST {
    int calls = zero, typeof = 12;
    CHECK(old_style(3, &typeof, 2) == 18);
    CHECK(SUM(1) == 1 && SUM(1, NOTHING) == 1 && SUM(1, 2) == 3 && GLUE(7) == 71 && GLUE(7, x) == 701);
    CHECK(sizeof(enum Small) == 1 && HAS_TYPE(SMALL, uchar) && (Byte)257 == 1);
    CHECK(((Word)1.0f).bits == 0x3f800000 && ((Word)(zero + 7)).bits == 7);
    CHECK(primes[zero + 2] == 5 && distance_in_row == 2);
    CHECK(L'é' == 0xe9 && L'\x1234' == 0x1234 && sizeof(L"a" "é") == 12 && L"aé"[zero + 1] == 0xe9);

    __auto_type vector = (float2)(++calls, 2);
    const __auto_type *pointer = report;
    CHECK(HAS_TYPE(vector, float2) && vector.x == 1 && calls == 1 && pointer == report);

    Pair pairs[3] = {[0 ... 1].x = ++calls, 9, [2] {y: 4}};
    CHECK(calls == 2 && pairs[0].x == 2 && pairs[1].x == 2 && pairs[0].y == 0 && pairs[1].y == 9 && pairs[2].y == 4);
    int grid[2][3] = {[0 ... 1][1 ... 2] = 5};
    CHECK(grid[1][0] == 0 && grid[1][2] == 5 && grid[0][1] == 5);

#define SKIPPING(x) ({ __label__ over; int kept = 1; if (x) goto over; kept = 2; over: ; kept; })
    CHECK(SKIPPING(zero) == 2 && SKIPPING(SKIPPING(zero)) == 1);

    int hidden;
    __asm__ volatile("" : "=r"(hidden), [same] "+r"(calls) : "0"(zero + 6) : "memory");
    CHECK(hidden == 6 && calls == 2);

    [[maybe_unused]] __attribute__((opencl_global)) int *_Nonnull same = report, __attribute__((aligned(64))) *aligned;
    CHECK(same == report && __alignof__(char) == 1);
    CHECK(__has_builtin(__builtin_bswap32) && __has_builtin(__builtin_astype) && __has_builtin(__sync_synchronize));
    CHECK(!__has_builtin(__builtin_absent) && !__has_builtin(sqrt) && __has_attribute(unused) && __has_extension(c_alignas));
    CHECK(__INCLUDE_LEVEL__ == 0 && __FILE_NAME__[0] == 't' && __builtin_LINE() == __LINE__);
}
