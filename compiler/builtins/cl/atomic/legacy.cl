// The atomic functions of OpenCL C 1.x, and their older `atom_` names, which also have 64-bit forms.

#define LEGACY_UPDATE(name, primitive, T, space, scope) \
    T name(volatile space T *p, T value) { return primitive(p, value, memory_order_relaxed, scope); }

#define BASE_ATOMICS(prefix, T, space, scope) \
    LEGACY_UPDATE(prefix##add, __ir_atomic_add, T, space, scope) \
    LEGACY_UPDATE(prefix##sub, __ir_atomic_sub, T, space, scope) \
    LEGACY_UPDATE(prefix##xchg, __ir_atomic_exchange, T, space, scope) \
    T prefix##inc(volatile space T *p) { return __ir_atomic_add(p, (T)1, memory_order_relaxed, scope); } \
    T prefix##dec(volatile space T *p) { return __ir_atomic_sub(p, (T)1, memory_order_relaxed, scope); } \
    T prefix##cmpxchg(volatile space T *p, T expected, T desired) { \
        return __ir_atomic_compare_exchange(p, expected, desired, memory_order_relaxed, scope); \
    }

#define EXTENDED_ATOMICS(prefix, T, space, scope) \
    LEGACY_UPDATE(prefix##and, __ir_atomic_and, T, space, scope) \
    LEGACY_UPDATE(prefix##or, __ir_atomic_or, T, space, scope) \
    LEGACY_UPDATE(prefix##xor, __ir_atomic_xor, T, space, scope) \
    LEGACY_UPDATE(prefix##min, __ir_atomic_min, T, space, scope) \
    LEGACY_UPDATE(prefix##max, __ir_atomic_max, T, space, scope)

#define LEGACY_GROUP(ATOMICS, group, space, scope) \
    ATOMICS(atomic_, int, space, scope) ATOMICS(atomic_, uint, space, scope) \
    PRAGMA(needs cl_khr_##space##_int32_##group##_atomics) \
    ATOMICS(atom_, int, space, scope) ATOMICS(atom_, uint, space, scope) \
    PRAGMA(needs end) \
    PRAGMA(needs cl_khr_int64_##group##_atomics) \
    ATOMICS(atom_, long, space, scope) ATOMICS(atom_, ulong, space, scope) \
    PRAGMA(needs end)

#define LEGACY_ATOMICS(space, scope) \
    LEGACY_GROUP(BASE_ATOMICS, base, space, scope) \
    LEGACY_GROUP(EXTENDED_ATOMICS, extended, space, scope) \
    LEGACY_UPDATE(atomic_xchg, __ir_atomic_exchange, float, space, scope)

LEGACY_ATOMICS(global, memory_scope_device)
LEGACY_ATOMICS(local, memory_scope_work_group)
