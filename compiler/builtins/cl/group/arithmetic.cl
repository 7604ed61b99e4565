// Reductions and scans over a sub-group.
//
// The IR combines integers in every way, and adds and multiplies floats. So each function passes its operand through
// `in`, and the result through `out`.

#define WHOLE_SUB_GROUP 64

#define KEPT(x) (x)
#define AS_FLOAT(x) ((float)(x))
#define AS_TRUTH(x) ((x) != 0)

// A float's rank is an integer that orders as it does. A NaN gets the rank that loses, as in `fmin` and `fmax`, and so
// does the IR's neutral operand.
#define RANKS(T, S, U) \
    static S rank(S bits) { return bits ^ (S)((U)(bits >> (8 * sizeof(S) - 1)) >> 1); } \
    static S rank_for_min(T x) { return rank(reinterpret(S, pick(x == x, x, INFINITY))); } \
    static S rank_for_max(T x) { return rank(reinterpret(S, pick(x == x, x, -INFINITY))); } \
    static T ranked_least(S least) { return reinterpret(T, rank(min(least, rank_for_min((T)INFINITY)))); } \
    static T ranked_greatest(S most) { return reinterpret(T, rank(max(most, rank_for_max((T)-INFINITY)))); }
RANKS(float, int, uint)
RANKS(double, long, ulong)
#define HALF_RANK_FOR_MIN(x) rank_for_min((float)(x))
#define HALF_RANK_FOR_MAX(x) rank_for_max((float)(x))

// Each family of functions takes its name's ending, the IR's operation, the type, `in` and `out`.
#define REDUCE_AND_SCAN(prefix, attendance, name, op, T, in, out) \
    T prefix##reduce_##name(T x) { return out(__ir_##attendance##_reduce_##op(in(x), WHOLE_SUB_GROUP)); } \
    T prefix##scan_inclusive_##name(T x) { return out(__ir_##attendance##_inclusive_scan_##op(in(x))); } \
    T prefix##scan_exclusive_##name(T x) { return out(__ir_##attendance##_exclusive_scan_##op(in(x))); }
#define UNIFORM(...) REDUCE_AND_SCAN(sub_group_, whole, __VA_ARGS__)
#define INTEL(...) REDUCE_AND_SCAN(intel_sub_group_, whole, __VA_ARGS__)
#define NON_UNIFORM(...) REDUCE_AND_SCAN(sub_group_non_uniform_, any, __VA_ARGS__)
#define CLUSTERED(name, op, T, in, out) \
    T sub_group_clustered_reduce_##name(T x, uint cluster) { return out(__ir_any_reduce_##op(in(x), cluster)); }

#define INTEGER_BASICS(F, T) F(add, add, T, KEPT, KEPT) F(min, min, T, KEPT, KEPT) F(max, max, T, KEPT, KEPT)
#define FLOAT_BASICS(F, T, in, for_min, for_max) \
    F(add, add, T, in, KEPT) F(min, min, T, for_min, ranked_least) F(max, max, T, for_max, ranked_greatest)
#define CHAR_BASICS(F) INTEGER_BASICS(F, char) INTEGER_BASICS(F, uchar)
#define SHORT_BASICS(F) INTEGER_BASICS(F, short) INTEGER_BASICS(F, ushort)
#define WIDE_BASICS(F) \
    INTEGER_BASICS(F, int) INTEGER_BASICS(F, uint) INTEGER_BASICS(F, long) INTEGER_BASICS(F, ulong) \
    FLOAT_BASICS(F, half, AS_FLOAT, HALF_RANK_FOR_MIN, HALF_RANK_FOR_MAX) \
    FLOAT_BASICS(F, float, KEPT, rank_for_min, rank_for_max) FLOAT_BASICS(F, double, KEPT, rank_for_min, rank_for_max)

#define INTEGER_EXTRAS(F, T) \
    F(mul, mul, T, KEPT, KEPT) F(and, and, T, KEPT, KEPT) F(or, or, T, KEPT, KEPT) F(xor, xor, T, KEPT, KEPT)
#define ALL_OPERATIONS(F) \
    CHAR_BASICS(F) SHORT_BASICS(F) WIDE_BASICS(F) \
    INTEGER_EXTRAS(F, char) INTEGER_EXTRAS(F, uchar) INTEGER_EXTRAS(F, short) INTEGER_EXTRAS(F, ushort) \
    INTEGER_EXTRAS(F, int) INTEGER_EXTRAS(F, uint) INTEGER_EXTRAS(F, long) INTEGER_EXTRAS(F, ulong) \
    F(mul, mul, half, AS_FLOAT, KEPT) F(mul, mul, float, KEPT, KEPT) F(mul, mul, double, KEPT, KEPT) \
    F(logical_and, and, int, AS_TRUTH, AS_TRUTH) F(logical_or, or, int, AS_TRUTH, KEPT) \
    F(logical_xor, xor, int, AS_TRUTH, KEPT)

NEEDS_SUB_GROUPS
WIDE_BASICS(UNIFORM)
END_NEEDS

#pragma needs cl_khr_subgroup_extended_types
CHAR_BASICS(UNIFORM) SHORT_BASICS(UNIFORM)
#pragma needs end

#pragma needs cl_khr_subgroup_non_uniform_arithmetic
ALL_OPERATIONS(NON_UNIFORM)
#pragma needs end

#pragma needs cl_khr_subgroup_clustered_reduce
ALL_OPERATIONS(CLUSTERED)
#pragma needs end

#pragma needs cl_intel_subgroups_char
CHAR_BASICS(INTEL)
#pragma needs end

#pragma needs cl_intel_subgroups_short
SHORT_BASICS(INTEL)
#pragma needs end
