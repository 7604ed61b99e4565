// The atomic functions that OpenCL C takes from C11.
//
// They may use a stronger order or a wider scope than they are given. The checker reads those from the program's call.

#pragma needs CL2.0

#define UNPACK(...) __VA_ARGS__
#define NEEDS_DEVICE_SCOPE PRAGMA(needs __opencl_c_atomic_scope_device)
#define NEEDS_SEQ_CST PRAGMA(needs __opencl_c_atomic_order_seq_cst)

// The forms of a function that leave out the scope, or the order too. `result` is `return`, or empty for void.
#define DEFAULTS(R, result, name, params, args) \
    NEEDS_DEVICE_SCOPE \
    R name##_explicit(UNPACK params, memory_order order) { \
        result name##_explicit(UNPACK args, order, memory_scope_device); \
    } \
    NEEDS_SEQ_CST \
    R name(UNPACK params) { result name##_explicit(UNPACK args, memory_order_seq_cst, memory_scope_device); } \
    PRAGMA(needs end) PRAGMA(needs end)

#define UPDATE(name, primitive, space, T) \
    T name##_explicit(volatile space atomic_##T *p, T value, memory_order order, memory_scope scope) { \
        return WITH_ORDER(order, scope, primitive, p, value); \
    } \
    DEFAULTS(T, return, name, (volatile space atomic_##T *p, T value), (p, value))

// Values are compared by their bits. The order on failure is never stronger than the one on success.
#define COMPARE_EXCHANGE(expected_space, name, space, T, Bits) \
    bool name##_explicit(volatile space atomic_##T *p, expected_space T *expected, T desired, memory_order success, \
                         memory_order failure, memory_scope scope) { \
        T wanted = *expected; \
        T found = exchange_if_equal(p, wanted, desired, success, scope); \
        if (as_##Bits(found) == as_##Bits(wanted)) \
            return true; \
        *expected = found; \
        return false; \
    } \
    NEEDS_DEVICE_SCOPE \
    bool name##_explicit(volatile space atomic_##T *p, expected_space T *expected, T desired, memory_order success, \
                         memory_order failure) { \
        return name##_explicit(p, expected, desired, success, failure, memory_scope_device); \
    } \
    NEEDS_SEQ_CST \
    bool name(volatile space atomic_##T *p, expected_space T *expected, T desired) { \
        return name##_explicit(p, expected, desired, memory_order_seq_cst, memory_order_seq_cst, memory_scope_device); \
    } \
    PRAGMA(needs end) PRAGMA(needs end)

// A call whose pointers are of both kinds gets the generic form.
#define EACH_EXPECTED_SPACE_global EACH_NAMED_SPACE
#define EACH_EXPECTED_SPACE_local EACH_NAMED_SPACE
#define EACH_EXPECTED_SPACE_generic(F, ...) F(generic, __VA_ARGS__)

#define ATOMIC_ACCESS(space, T) \
    void atomic_init(volatile space atomic_##T *p, T value) { *(space T *)p = value; } \
    T atomic_load_explicit(volatile space atomic_##T *p, memory_order order, memory_scope scope) { \
        return WITH_ORDER(order, scope, __ir_atomic_load, p); \
    } \
    DEFAULTS(T, return, atomic_load, (volatile space atomic_##T *p), (p)) \
    void atomic_store_explicit(volatile space atomic_##T *p, T value, memory_order order, memory_scope scope) { \
        WITH_ORDER(order, scope, __ir_atomic_store, p, value); \
    } \
    DEFAULTS(void, , atomic_store, (volatile space atomic_##T *p, T value), (p, value)) \
    UPDATE(atomic_exchange, __ir_atomic_exchange, space, T)

#define ATOMIC_OBJECT(space, T, Bits) \
    ATOMIC_ACCESS(space, T) \
    static T exchange_if_equal(volatile space atomic_##T *p, T expected, T desired, memory_order order, \
                               memory_scope scope) { \
        return WITH_ORDER(order, scope, __ir_atomic_compare_exchange, p, expected, desired); \
    } \
    EACH_EXPECTED_SPACE_##space(COMPARE_EXCHANGE, atomic_compare_exchange_strong, space, T, Bits) \
    EACH_EXPECTED_SPACE_##space(COMPARE_EXCHANGE, atomic_compare_exchange_weak, space, T, Bits)

#define ATOMIC_INTEGER(space, T) \
    ATOMIC_OBJECT(space, T, T) \
    UPDATE(atomic_fetch_add, __ir_atomic_add, space, T) \
    UPDATE(atomic_fetch_sub, __ir_atomic_sub, space, T) \
    UPDATE(atomic_fetch_and, __ir_atomic_and, space, T) \
    UPDATE(atomic_fetch_or, __ir_atomic_or, space, T) \
    UPDATE(atomic_fetch_xor, __ir_atomic_xor, space, T) \
    UPDATE(atomic_fetch_min, __ir_atomic_min, space, T) \
    UPDATE(atomic_fetch_max, __ir_atomic_max, space, T)

#define ATOMIC_FLAG(space) \
    bool atomic_flag_test_and_set_explicit(volatile space atomic_flag *p, memory_order order, memory_scope scope) { \
        return atomic_exchange_explicit((volatile space atomic_int *)p, 1, order, scope) != 0; \
    } \
    DEFAULTS(bool, return, atomic_flag_test_and_set, (volatile space atomic_flag *p), (p)) \
    void atomic_flag_clear_explicit(volatile space atomic_flag *p, memory_order order, memory_scope scope) { \
        atomic_store_explicit((volatile space atomic_int *)p, 0, order, scope); \
    } \
    DEFAULTS(void, , atomic_flag_clear, (volatile space atomic_flag *p), (p))

#define C11_ATOMICS(space) \
    ATOMIC_INTEGER(space, int) \
    ATOMIC_INTEGER(space, uint) \
    ATOMIC_INTEGER(space, long) \
    ATOMIC_INTEGER(space, ulong) \
    ATOMIC_OBJECT(space, float, uint) \
    ATOMIC_OBJECT(space, double, ulong) \
    ATOMIC_FLAG(space)

C11_ATOMICS(global)
C11_ATOMICS(local)
#pragma needs __opencl_c_generic_address_space
C11_ATOMICS(generic)
#pragma needs end

#pragma needs end
