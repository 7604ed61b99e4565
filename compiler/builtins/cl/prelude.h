// What all parts of the library share.
//
// Every function here is overloadable. The `__ir_*` primitives are single IR operations, typed by their first operand.

// Exact error terms depend on each rounding, so a multiply-add is fused only where it is written as one.
#pragma OPENCL FP_CONTRACT OFF

// The scalar function serves every vector width too.
#define LANEWISE __attribute__((lanewise))
// For rare paths, which should not grow each call site.
#define OUT_OF_LINE static __attribute__((noinline))

// `#pragma needs` gates the functions up to `#pragma needs end` by version and feature. This writes one in a macro.
// A function that takes or gives a `half` needs cl_khr_fp16 without being told.
#define PRAGMA(text) _Pragma(#text)

// Unlike `?:`, this is never a branch. It has the type of `if_true`.
#define pick(condition, if_true, if_false) __ir_select(condition, if_true, if_false)
#define reinterpret(T, x) __builtin_astype(x, T)

// Joins two tokens after expanding them: JOIN(real, 4) may be float4.
#define JOIN(a, b) JOIN_EXPANDED(a, b)
#define JOIN_EXPANDED(a, b) a##b

// Each of these applies F to a list of things, passing on its other arguments. A scalar's width is empty.
#define EACH_VECTOR_WIDTH(F, ...) \
    F(2, __VA_ARGS__) F(3, __VA_ARGS__) F(4, __VA_ARGS__) F(8, __VA_ARGS__) F(16, __VA_ARGS__)
#define EACH_WIDTH(F, ...) F(, __VA_ARGS__) EACH_VECTOR_WIDTH(F, __VA_ARGS__)
#define EACH_NAMED_SPACE(F, ...) F(private, __VA_ARGS__) F(global, __VA_ARGS__) F(local, __VA_ARGS__)
#define GENERIC_SPACE(F, ...) \
    PRAGMA(needs __opencl_c_generic_address_space) F(generic, __VA_ARGS__) PRAGMA(needs end)
#define EACH_WRITABLE_SPACE(F, ...) EACH_NAMED_SPACE(F, __VA_ARGS__) GENERIC_SPACE(F, __VA_ARGS__)
#define EACH_SPACE(F, ...) F(constant, __VA_ARGS__) EACH_WRITABLE_SPACE(F, __VA_ARGS__)

// F gets a scalar type, then the signed and the unsigned integer type of its size.
#define EACH_INTEGER(F) \
    F(char, char, uchar) F(uchar, char, uchar) F(short, short, ushort) F(ushort, short, ushort) \
    F(int, int, uint) F(uint, int, uint) F(long, long, ulong) F(ulong, long, ulong)
#define EACH_SCALAR(F) EACH_INTEGER(F) F(half, short, ushort) F(float, int, uint) F(double, long, ulong)
