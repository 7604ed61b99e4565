// Functions of a whole work-group. Each has local memory of its own, where the first work-item combines the values in
// the order of their ids. Their barriers order none of the caller's memory.

// `DeviceDescription::max_group_size` is never more.
#define MAX_GROUP_ITEMS 4096
#define MEET() __ir_barrier(0, memory_scope_work_group)

#pragma needs CL2.0 __opencl_c_work_group_collective_functions

#define SCAN(name, T, Total, combine, neutral, result) \
    T work_group_scan_##name(T x) { \
        local T values[MAX_GROUP_ITEMS]; \
        values[get_local_linear_id()] = x; \
        MEET(); \
        if (get_local_linear_id() == 0) { \
            Total before = neutral; \
            for (size_t i = 0; i < group_items(); i++) { \
                Total after = combine(before, (Total)values[i]); \
                values[i] = result; \
                before = after; \
            } \
        } \
        MEET(); \
        return values[get_local_linear_id()]; \
    }

#define COLLECTIVE(op, T, Total, combine, neutral) \
    T work_group_reduce_##op(T x) { \
        local T values[MAX_GROUP_ITEMS], result; \
        values[get_local_linear_id()] = x; \
        MEET(); \
        if (get_local_linear_id() == 0) { \
            Total total = values[0]; \
            for (size_t i = 1; i < group_items(); i++) \
                total = combine(total, (Total)values[i]); \
            result = total; \
        } \
        MEET(); \
        return result; \
    } \
    SCAN(inclusive_##op, T, Total, combine, neutral, after) \
    SCAN(exclusive_##op, T, Total, combine, neutral, before)

#define COLLECTIVES(T, Total, lesser, greater, least, greatest) \
    COLLECTIVE(add, T, Total, __ir_add, 0) \
    COLLECTIVE(min, T, Total, lesser, greatest) \
    COLLECTIVE(max, T, Total, greater, least) \
    T work_group_broadcast(T value, size_t x, size_t y, size_t z) { \
        local T shared; \
        if ((__ir_local_id(0) == x) & (__ir_local_id(1) == y) & (__ir_local_id(2) == z)) \
            shared = value; \
        MEET(); \
        value = shared; \
        MEET(); \
        return value; \
    } \
    T work_group_broadcast(T value, size_t x, size_t y) { return work_group_broadcast(value, x, y, (size_t)0); } \
    T work_group_broadcast(T value, size_t x) { return work_group_broadcast(value, x, (size_t)0, (size_t)0); }

COLLECTIVES(int, int, min, max, INT_MIN, INT_MAX)
COLLECTIVES(uint, uint, min, max, 0, UINT_MAX)
COLLECTIVES(long, long, min, max, LONG_MIN, LONG_MAX)
COLLECTIVES(ulong, ulong, min, max, 0, ULONG_MAX)
COLLECTIVES(half, float, fmin, fmax, -INFINITY, INFINITY)
COLLECTIVES(float, float, fmin, fmax, -INFINITY, INFINITY)
COLLECTIVES(double, double, fmin, fmax, -INFINITY, INFINITY)

int work_group_all(int predicate) { return work_group_reduce_min(predicate != 0); }
int work_group_any(int predicate) { return work_group_reduce_max(predicate != 0); }

#pragma needs end
