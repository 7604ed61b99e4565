// Values passed between lanes. A lane's number is taken modulo the sub-group's greatest size.

#define LANE get_sub_group_local_id()

// Each of these defines `name` for the vectors of T, by halves. It has one value to pass, or two.
#define ON_PARTS(name, V, low, high) \
    V name(V x, uint index) { return (V)(name(x.low, index), name(x.high, index)); }
#define ON_PARTS_OF_TWO(name, V, low, high) \
    V name(V x, V y, uint index) { return (V)(name(x.low, y.low, index), name(x.high, y.high, index)); }
#define FOR_VECTORS(F, name, T) \
    F(name, T##2, lo, hi) F(name, T##3, lo, z) F(name, T##4, lo, hi) F(name, T##8, lo, hi) \
    F(name, T##16, lo, hi)

#define BROADCAST(T) T sub_group_broadcast(T x, uint lane) { return __ir_whole_shuffle(x, lane); }
#define VECTOR_BROADCASTS(T) FOR_VECTORS(ON_PARTS, sub_group_broadcast, T)

NEEDS_SUB_GROUPS
EACH_WIDE_SCALAR(BROADCAST)
END_NEEDS

#pragma needs cl_khr_subgroup_extended_types
EACH_NARROW_SCALAR(BROADCAST)
EACH_LANE_TYPE(VECTOR_BROADCASTS)
#pragma needs end

#pragma needs cl_khr_subgroup_ballot
#define PARTIAL_BROADCASTS(T) \
    T sub_group_broadcast_first(T x) { return __ir_any_shuffle(x, first_active_lane()); } \
    T sub_group_non_uniform_broadcast(T x, uint lane) { return __ir_any_shuffle(x, lane); } \
    FOR_VECTORS(ON_PARTS, sub_group_non_uniform_broadcast, T)
EACH_LANE_TYPE(PARTIAL_BROADCASTS)
#pragma needs end

#pragma needs cl_khr_subgroup_shuffle
#define PLAIN_SHUFFLES(T) \
    T sub_group_shuffle(T x, uint lane) { return __ir_any_shuffle(x, lane); } \
    T sub_group_shuffle_xor(T x, uint mask) { return __ir_any_shuffle(x, LANE ^ mask); }
EACH_LANE_TYPE(PLAIN_SHUFFLES)
#pragma needs end

#pragma needs cl_khr_subgroup_shuffle_relative
#define RELATIVE_SHUFFLES(T) \
    T sub_group_shuffle_up(T x, uint delta) { return __ir_any_shuffle(x, LANE - delta); } \
    T sub_group_shuffle_down(T x, uint delta) { return __ir_any_shuffle(x, LANE + delta); }
EACH_LANE_TYPE(RELATIVE_SHUFFLES)
#pragma needs end

#pragma needs cl_khr_subgroup_rotate
#define ROTATIONS(T) \
    T sub_group_rotate(T x, int delta) { return __ir_any_shuffle(x, LANE + delta); } \
    T sub_group_clustered_rotate(T x, int delta, uint cluster) { \
        return __ir_any_shuffle(x, (LANE & -cluster) | ((LANE + delta) & (cluster - 1))); \
    }
EACH_LANE_TYPE(ROTATIONS)
#pragma needs end

#define INTEL_SHUFFLES(T) \
    T intel_sub_group_shuffle(T x, uint lane) { return __ir_any_shuffle(x, lane); } \
    T intel_sub_group_shuffle_xor(T x, uint mask) { return __ir_any_shuffle(x, LANE ^ mask); } \
    T intel_sub_group_shuffle_down(T current, T next, uint delta) { \
        uint from = LANE + delta; \
        return pick(from < get_max_sub_group_size(), __ir_any_shuffle(current, from), __ir_any_shuffle(next, from)); \
    } \
    T intel_sub_group_shuffle_up(T previous, T current, uint delta) { \
        int from = LANE - delta; \
        return pick(from < 0, __ir_any_shuffle(previous, from), __ir_any_shuffle(current, from)); \
    }
#define INTEL_VECTOR_SHUFFLES(T) \
    FOR_VECTORS(ON_PARTS, intel_sub_group_shuffle, T) \
    FOR_VECTORS(ON_PARTS, intel_sub_group_shuffle_xor, T) \
    FOR_VECTORS(ON_PARTS_OF_TWO, intel_sub_group_shuffle_down, T) \
    FOR_VECTORS(ON_PARTS_OF_TWO, intel_sub_group_shuffle_up, T)
#define INTEL_NARROW_SHUFFLES(T) \
    T intel_sub_group_broadcast(T x, uint lane) { return __ir_whole_shuffle(x, lane); } \
    INTEL_SHUFFLES(T) INTEL_VECTOR_SHUFFLES(T)

#pragma needs cl_intel_subgroups
EACH_WIDE_SCALAR(INTEL_SHUFFLES)
INTEL_VECTOR_SHUFFLES(int) INTEL_VECTOR_SHUFFLES(uint) INTEL_VECTOR_SHUFFLES(float)
#pragma needs end

#pragma needs cl_intel_subgroups_char
INTEL_NARROW_SHUFFLES(char) INTEL_NARROW_SHUFFLES(uchar)
#pragma needs end

#pragma needs cl_intel_subgroups_short
INTEL_NARROW_SHUFFLES(short) INTEL_NARROW_SHUFFLES(ushort)
#pragma needs end

#undef LANE
