#include "check.h"

bool same(constant char *a, constant char *b) {
    while (*a && *a == *b) a++, b++;
    return *a == *b;
}

#define QUOTE(...) #__VA_ARGS__
#define EXPANDED(...) QUOTE(__VA_ARGS__)
#define GIVES(text, ...) CHECK(same(EXPANDED(__VA_ARGS__), text))

#define SELF SELF + 1
#define PING(n) PONG(n)
#define PONG(n) PING(n + 1)
#define TIMES(n) n * NEXT
#define NEXT(n) TIMES(n)
#define JOIN(a, b) a##b
#define JOIN3(a, b, c) a ## b ## c
#define JOIN_EXPANDED(a, b) JOIN(a, b)
#define NOTHING
#define ID(x) x
#define APPLY ID
#define CALL(f, ...) f(0, ## __VA_ARGS__)
#define NAMED(rest...) [rest]
#define TWO 2
#define HAS_TWO defined(TWO)

#if -1 > 0u && -1 < 0 && (2 || 1 / 0) && (0 ? 1 / 0 : 'a' == 97) && !UNKNOWN && 1 << 40 > 1 && defined TWO && HAS_TWO
#define CHOSEN 1
#elif 1 / 0
#else
#endif
#if 0
#if nonsense(
#else
don't
mind /* #endif
#endif */
#endif
#elif TWO == 2
#define OTHER 2
#endif

TEST {
    GIVES("SELF + 1", ID(SELF));
    GIVES("PING(1 + 1)", PING(1));
    GIVES("2 * 9 * NEXT", TIMES(2)(9));
    GIVES("TWO1 21 2", JOIN(TWO, 1) JOIN_EXPANDED(TWO, 1) JOIN(T, WO));
    GIVES("ac b <<= 1e+3", JOIN3(a, , c) JOIN3(, b, ) JOIN3(<, <, =) JOIN3(1e, +, 3));
    GIVES("5 ID", APPLY(5) APPLY);
    GIVES("g(0)", CALL(g));
    GIVES("[1, (2, 3)]", NAMED(1, (2, 3)));
    CHECK(same(QUOTE( a  /* */ "b\n" '"'
                      c ), "a \"b\\n\" '\"' c"));
    CHECK(CHOSEN == 1 && OTHER == 2 && __COUNTER__ + 1 == __COUNTER__);
    int chosen = ID(
#ifdef TWO
        3
#else
        4
#endif
    );
    CHECK(chosen == 3);
#pragma push_macro("TWO")
#undef TWO
#define TWO 22
    CHECK(TWO == 22);
#pragma pop_macro("TWO")
    CHECK(TW\
O == 2);
    int list<:2:> = <%1, 2%>;
    CHECK(list[1] == 2);
#if !__has_include("check.h") || __has_include(<absent.h>)
#error __has_include is wrong
#endif
#line 500 "elsewhere.cl"
    CHECK(__LINE__ == 500 && same(__FILE__, "elsewhere.cl"));
}
