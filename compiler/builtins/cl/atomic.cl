// The atomic functions of OpenCL C 1.x, and their older `atom_` names, which also have 64-bit forms.

#define LEGACY_UPDATE(name, primitive, T, space, scope) \
    T name(volatile space T *p, T value) { return primitive(p, value, memory_order_relaxed, scope); }

#define LEGACY_ATOMICS_IN(prefix, T, space, scope) \
    LEGACY_UPDATE(prefix##add, __ir_atomic_add, T, space, scope) \
    LEGACY_UPDATE(prefix##sub, __ir_atomic_sub, T, space, scope) \
    LEGACY_UPDATE(prefix##and, __ir_atomic_and, T, space, scope) \
    LEGACY_UPDATE(prefix##or, __ir_atomic_or, T, space, scope) \
    LEGACY_UPDATE(prefix##xor, __ir_atomic_xor, T, space, scope) \
    LEGACY_UPDATE(prefix##min, __ir_atomic_min, T, space, scope) \
    LEGACY_UPDATE(prefix##max, __ir_atomic_max, T, space, scope) \
    LEGACY_UPDATE(prefix##xchg, __ir_atomic_exchange, T, space, scope) \
    T prefix##inc(volatile space T *p) { return __ir_atomic_add(p, (T)1, memory_order_relaxed, scope); } \
    T prefix##dec(volatile space T *p) { return __ir_atomic_sub(p, (T)1, memory_order_relaxed, scope); } \
    T prefix##cmpxchg(volatile space T *p, T expected, T desired) { \
        return __ir_atomic_compare_exchange(p, expected, desired, memory_order_relaxed, scope); \
    }

#define LEGACY_ATOMICS(prefix, T) \
    LEGACY_ATOMICS_IN(prefix, T, global, memory_scope_device) \
    LEGACY_ATOMICS_IN(prefix, T, local, memory_scope_work_group)

LEGACY_ATOMICS(atomic_, int)
LEGACY_ATOMICS(atomic_, uint)
LEGACY_ATOMICS(atom_, int)
LEGACY_ATOMICS(atom_, uint)
LEGACY_ATOMICS(atom_, long)
LEGACY_ATOMICS(atom_, ulong)
LEGACY_UPDATE(atomic_xchg, __ir_atomic_exchange, float, global, memory_scope_device)
LEGACY_UPDATE(atomic_xchg, __ir_atomic_exchange, float, local, memory_scope_work_group)
