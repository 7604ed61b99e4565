#include "check.h"

typedef int Number;

int classify(int x) {
    switch (x) {
    case -5: return 1;
    case 0:
    case 1: x += 10;
    case 2: x += 10; break;
    default: return -1;
    case 10 ... 19: return 2;
    case 100: { case 101: return 3; }
    case 0x7fffffff: return 4;
    }
    return x;
}

int into_a_loop(int count) {
    int total = 0, rounds = (count + 2) / 3;
    switch (count % 3) {
    case 0: do { total++;
    case 2: total++;
    case 1: total++;
            } while (--rounds > 0);
    }
    return total;
}

int shadowed(int Number) { return Number * 2; }
Number after_shadowing(void) {
    Number total = 0;
    for (int Number = 0; Number < 3; Number++) total += Number;
    Number again = total;
    { typedef char total; again += sizeof(total); }
    total = again;
    return total;
}

__attribute__((overloadable)) int kind(int x) { return 1; }
__attribute__((overloadable)) int kind(double x) { return 2; }
__attribute__((overloadable)) int kind(global int *x) { return 3; }
__attribute__((overloadable)) int kind(const int *x) { return 4; }

typedef struct { int a, b; } Pair;
kernel void add_pair(global int *to, Pair pair) { pair.a += pair.b; *to = pair.a; }

TEST {
    CHECK(classify(-5) == 1 && classify(1) == 21 && classify(2) == 12 && classify(3) == -1 && classify(-6) == -1);
    CHECK(classify(10) == 2 && classify(19) == 2 && classify(20) == -1 && classify(101) == 3);
    CHECK(classify(INT_MAX) == 4 && into_a_loop(7) == 7 && into_a_loop(6) == 6);
    CHECK(shadowed(4) == 8 && after_shadowing() == 4);
    CHECK(kind((char)1) == 1 && kind(1.0f) == 2 && kind(report) == 3 && kind(&zero) == 4);

    int total = 0;
    for (int i = 0; i < 10; i++) {
        switch (i) { case 1: continue; case 2: break; }
        if (i == 5) break;
        total += i;
    }
    CHECK(total == 9);
    do { if (++total < 12) continue; total *= 2; } while (total < 20);
    CHECK(total == 24);
    if (zero) if (total) total = 1; else total = 2;
    CHECK(total == 24);

    goto inside;
    while (total < 30) {
        total += 2;
    inside:
        total++;
    }
    CHECK(total == 31);

    CHECK(({ int twice = total * 2; if (twice > 60) twice++; twice; }) == 63);
    for (;;) total += ({ if (total > 33) break; 1; });
    CHECK(total == 34);
    __typeof__(*report) *last = report + 63;
    add_pair(last, (Pair){3, 4});
    CHECK(*last == 7 && __func__[0] == 't');
}
