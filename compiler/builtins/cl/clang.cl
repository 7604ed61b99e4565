// Clang's own functions that are ordinary code. The front end has the rest, and prepares the arguments of some.

// It ends the process, or is reported by the checker, as any store through a null pointer.
void __builtin_trap(void) { *(volatile global int *)0 = 0; }

void __builtin_debugtrap(void) { __builtin_trap(); }

#pragma needs cl_khr_kernel_clock
ulong __builtin_readcyclecounter(void) { return __ir_clock(); }
#pragma needs end

#define CLANG_CLASSES(R) \
    int __builtin_isinf_sign(R x) { return pick(isinf(x), pick(x < 0, -1, 1), 0); } \
    int __builtin_fpclassify(int not_a_number, int infinite, int normal, int denormal, int zero, R x) { \
        return pick(isnan(x), not_a_number, \
                    pick(isinf(x), infinite, pick(isnormal(x), normal, pick(x == 0, zero, denormal)))); \
    }
CLANG_CLASSES(float)
CLANG_CLASSES(double)

// Exact results, as the low and the high word of a signed number. Each operand is its bits and whether it is signed.
static long high_word(long bits, bool is_signed) { return pick(is_signed, bits >> 63, 0); }

static long2 exact_add(long a, bool a_signed, long b, bool b_signed) {
    return (long2)(a + b, high_word(a, a_signed) + high_word(b, b_signed) + ((ulong)(a + b) < (ulong)a));
}

static long2 exact_sub(long a, bool a_signed, long b, bool b_signed) {
    return (long2)(a - b, high_word(a, a_signed) - high_word(b, b_signed) - ((ulong)a < (ulong)b));
}

// The high word of two unsigned factors may wrap, but never to 0 or -1.
static long2 exact_mul(long a, bool a_signed, long b, bool b_signed) {
    return (long2)(a * b, __ir_mul_hi((ulong)a, b) + high_word(a, a_signed) * b + high_word(b, b_signed) * a);
}

#define CLANG_OVERFLOW(space, T, operation) \
    bool __builtin_##operation##_overflow(long a, bool a_signed, long b, bool b_signed, space T *result) { \
        long2 exact = exact_##operation(a, a_signed, b, b_signed); \
        long kept = *result = exact.lo; \
        return (kept != exact.lo) | (high_word(kept, (T)-1 < 0) != exact.hi); \
    }
#define CLANG_OVERFLOWS(T, S, U) \
    EACH_WRITABLE_SPACE(CLANG_OVERFLOW, T, add) \
    EACH_WRITABLE_SPACE(CLANG_OVERFLOW, T, sub) \
    EACH_WRITABLE_SPACE(CLANG_OVERFLOW, T, mul)
EACH_INTEGER(CLANG_OVERFLOWS)

#define CLANG_CARRIES(space, suffix, U) \
    U __builtin_addc##suffix(U a, U b, U carry, space U *carry_out) { \
        U sum = a + b, total = sum + carry; \
        *carry_out = (sum < a) | (total < sum); \
        return total; \
    } \
    U __builtin_subc##suffix(U a, U b, U borrow, space U *borrow_out) { \
        U difference = a - b; \
        *borrow_out = (a < b) | (difference < borrow); \
        return difference - borrow; \
    }
EACH_WRITABLE_SPACE(CLANG_CARRIES, b, uchar)
EACH_WRITABLE_SPACE(CLANG_CARRIES, s, ushort)
EACH_WRITABLE_SPACE(CLANG_CARRIES, , uint)
EACH_WRITABLE_SPACE(CLANG_CARRIES, l, ulong)
EACH_WRITABLE_SPACE(CLANG_CARRIES, ll, ulong)

#define CLANG_HALF_STORAGE(space, suffix, R) \
    R __builtin_load_half##suffix(const space half *p) { return vload_half(0, p); } \
    void __builtin_store_half##suffix(R x, space half *p) { vstore_half(x, 0, p); }
EACH_WRITABLE_SPACE(CLANG_HALF_STORAGE, f, float)
EACH_WRITABLE_SPACE(CLANG_HALF_STORAGE, , double)

// The preprocessor cannot nest EACH_SPACE in itself.
#define CLANG_WITH_EACH_SOURCE(space, F) \
    F(space, private) F(space, global) F(space, local) F(space, constant) F(space, generic)

#define CLANG_MEMMOVE(to_space, from_space) \
    to_space void *__builtin_memmove(to_space uchar *to, const from_space uchar *from, size_t bytes) { \
        bool backwards = (size_t)to - (size_t)from < bytes; \
        for (size_t done = 0; done < bytes; done++) { \
            size_t index = pick(backwards, bytes - 1 - done, done); \
            to[index] = from[index]; \
        } \
        return to; \
    }
EACH_WRITABLE_SPACE(CLANG_WITH_EACH_SOURCE, CLANG_MEMMOVE)

#define CLANG_MEMCMP(a_space, b_space) \
    int __builtin_memcmp(const a_space uchar *a, const b_space uchar *b, size_t bytes) { \
        for (size_t index = 0; index < bytes; index++) \
            if (a[index] != b[index]) \
                return a[index] - b[index]; \
        return 0; \
    }
EACH_SPACE(CLANG_WITH_EACH_SOURCE, CLANG_MEMCMP)

#define CLANG_MEMSET(space, ...) \
    space void *__builtin_memset(space uchar *to, int value, size_t bytes) { \
        for (size_t index = 0; index < bytes; index++) \
            to[index] = value; \
        return to; \
    }
EACH_WRITABLE_SPACE(CLANG_MEMSET)

#define CLANG_STRLEN(space, ...) \
    size_t __builtin_strlen(const space uchar *text) { \
        size_t length = 0; \
        while (text[length]) \
            length++; \
        return length; \
    }
EACH_SPACE(CLANG_STRLEN)

// GCC's atomics. Each is as strong as any order that it may be given.
#define STRONGEST memory_order_seq_cst, memory_scope_device

#define GCC_UPDATE(name, T, space) \
    T __sync_fetch_and_##name(volatile space T *p, T x) { return __ir_atomic_##name(p, x, STRONGEST); } \
    T __sync_##name##_and_fetch(volatile space T *p, T x) { return __ir_##name(__sync_fetch_and_##name(p, x), x); } \
    T __atomic_fetch_##name(volatile space T *p, T x, int order) { return __sync_fetch_and_##name(p, x); } \
    T __atomic_##name##_fetch(volatile space T *p, T x, int order) { return __sync_##name##_and_fetch(p, x); }

#define GCC_COMPARE_EXCHANGE(T, space) \
    bool __atomic_compare_exchange_n(volatile space T *p, T *expected, T desired, bool is_weak, \
                                     int success_order, int failure_order) { \
        T wanted = *expected, found = __ir_atomic_compare_exchange(p, wanted, desired, STRONGEST); \
        if (found != wanted) \
            *expected = found; \
        return found == wanted; \
    }

#define GCC_ATOMICS_IN(T, space) \
    GCC_UPDATE(add, T, space) GCC_UPDATE(sub, T, space) \
    GCC_UPDATE(and, T, space) GCC_UPDATE(or, T, space) GCC_UPDATE(xor, T, space) \
    GCC_COMPARE_EXCHANGE(T, space) \
    T __sync_val_compare_and_swap(volatile space T *p, T expected, T desired) { \
        return __ir_atomic_compare_exchange(p, expected, desired, STRONGEST); \
    } \
    bool __sync_bool_compare_and_swap(volatile space T *p, T expected, T desired) { \
        return __sync_val_compare_and_swap(p, expected, desired) == expected; \
    } \
    T __sync_lock_test_and_set(volatile space T *p, T x) { return __ir_atomic_exchange(p, x, STRONGEST); } \
    T __sync_swap(volatile space T *p, T x) { return __ir_atomic_exchange(p, x, STRONGEST); } \
    void __sync_lock_release(volatile space T *p) { __ir_atomic_store(p, 0, STRONGEST); } \
    T __atomic_load_n(const volatile space T *p, int order) { return __ir_atomic_load(p, STRONGEST); } \
    void __atomic_store_n(volatile space T *p, T x, int order) { __ir_atomic_store(p, x, STRONGEST); } \
    T __atomic_exchange_n(volatile space T *p, T x, int order) { return __ir_atomic_exchange(p, x, STRONGEST); } \
    T __atomic_fetch_min(volatile space T *p, T x, int order) { return __ir_atomic_min(p, x, STRONGEST); } \
    T __atomic_fetch_max(volatile space T *p, T x, int order) { return __ir_atomic_max(p, x, STRONGEST); }

#define GCC_ATOMICS(T) GCC_ATOMICS_IN(T, global) GCC_ATOMICS_IN(T, local) GCC_ATOMICS_IN(T, generic)
GCC_ATOMICS(int)
GCC_ATOMICS(uint)
GCC_ATOMICS(long)
GCC_ATOMICS(ulong)

void __sync_synchronize(void) { __ir_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE, STRONGEST); }
void __atomic_thread_fence(int order) { __sync_synchronize(); }
