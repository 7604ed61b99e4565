// Each program's kernel counts its checks in the first word, and writes the lines of those that fail after it.
#define TEST kernel void test(global int *report, int zero)
#define CHECK(...) (report[0]++, (__VA_ARGS__) ? 0 : (report[++report[1] + 1] = __LINE__))
#define CHECK4(v, a, b, c, d) CHECK((v).x == (a) && (v).y == (b) && (v).z == (c) && (v).w == (d))
#define HAS_TYPE(value, type) _Generic((value), type: 1, default: 0)
