// cl_ext_float_atomics.

#pragma needs CL2.0

#define NEEDS_IN_global(bits, group) PRAGMA(needs __opencl_c_ext_fp##bits##_global_atomic_##group)
#define NEEDS_IN_local(bits, group) PRAGMA(needs __opencl_c_ext_fp##bits##_local_atomic_##group)
#define NEEDS_IN_generic(bits, group) \
    PRAGMA(needs __opencl_c_generic_address_space __opencl_c_ext_fp##bits##_global_atomic_##group \
           __opencl_c_ext_fp##bits##_local_atomic_##group)

// For what the IR has no atomic operation. Bits are compared, since a NaN equals nothing.
#define RETRIED_UPDATE(name, combine, space, T, Bits) \
    T name##_explicit(volatile space atomic_##T *p, T value, memory_order order, memory_scope scope) { \
        T expected, found = __ir_atomic_load(p, memory_order_relaxed, memory_scope_device); \
        do { \
            expected = found; \
            found = WITH_ORDER(order, scope, __ir_atomic_compare_exchange, p, expected, combine(expected, value)); \
        } while (as_##Bits(found) != as_##Bits(expected)); \
        return found; \
    } \
    DEFAULTS(T, return, name, (volatile space atomic_##T *p, T value), (p, value))

// A NaN keeps its payload, as in the wider types. Other arithmetic on halves doesn't pay for that.
static half half_sum(half a, half b) {
    ushort quietened = as_ushort(pick(isnan(a), a, b)) | 0x200;
    return as_half(pick(isunordered(a, b), quietened, as_ushort(a + b)));
}

#define FLOAT_UPDATES(space, T, Bits, bits, addition) \
    NEEDS_IN_##space(bits, add) \
    addition \
    T atomic_fetch_sub_explicit(volatile space atomic_##T *p, T value, memory_order order, memory_scope scope) { \
        return atomic_fetch_add_explicit(p, -value, order, scope); \
    } \
    DEFAULTS(T, return, atomic_fetch_sub, (volatile space atomic_##T *p, T value), (p, value)) \
    PRAGMA(needs end) \
    NEEDS_IN_##space(bits, min_max) \
    RETRIED_UPDATE(atomic_fetch_min, fmin, space, T, Bits) \
    RETRIED_UPDATE(atomic_fetch_max, fmax, space, T, Bits) \
    PRAGMA(needs end)

#define FLOAT_ATOMICS(space) \
    NEEDS_IN_##space(16, load_store) ATOMIC_ACCESS(space, half) PRAGMA(needs end) \
    FLOAT_UPDATES(space, half, ushort, 16, RETRIED_UPDATE(atomic_fetch_add, half_sum, space, half, ushort)) \
    FLOAT_UPDATES(space, float, uint, 32, UPDATE(atomic_fetch_add, __ir_atomic_add, space, float)) \
    FLOAT_UPDATES(space, double, ulong, 64, UPDATE(atomic_fetch_add, __ir_atomic_add, space, double))

FLOAT_ATOMICS(global)
FLOAT_ATOMICS(local)
FLOAT_ATOMICS(generic)

#pragma needs end
