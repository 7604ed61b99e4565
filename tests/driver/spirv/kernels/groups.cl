#include "prelude.h"

#ifdef __SPIR__
// Clang has these only in a header that is slow to read.
#define DECLARE __attribute__((overloadable, convergent))
DECLARE uint4 intel_sub_group_shuffle(uint4, uint), intel_sub_group_block_read4(const global uint *);
DECLARE uint intel_sub_group_shuffle_down(uint, uint, uint), intel_sub_group_shuffle_up(uint, uint, uint);
DECLARE uint intel_sub_group_shuffle_xor(uint, uint);
DECLARE void intel_sub_group_block_write2(global uint *, uint2);
#endif

KERNEL(work_groups) {
    START
    local uint copied[32];
    event_t event = async_work_group_strided_copy(copied, in, 32, 3, 0);
    wait_group_events(1, &event);
    PUT(copied[a % 32]) PUT(work_group_reduce_add(a)) PUT(work_group_scan_exclusive_min((int)a))
    REAL(work_group_scan_inclusive_max(x)) PUT(work_group_broadcast(a, 5)) PUT(work_group_broadcast(b, 7, 0))
    PUT(work_group_all(a > 9) + 2 * work_group_any(a < 9))
}

KERNEL(sub_groups) {
    START
    PUT(get_sub_group_size() + get_max_sub_group_size() * get_sub_group_id() + get_num_sub_groups())
    PUT(get_sub_group_local_id() + get_enqueued_num_sub_groups()) FOUR(get_sub_group_lt_mask() + get_sub_group_ge_mask())
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    PUT(sub_group_reduce_max(a)) REAL(sub_group_scan_inclusive_add(x)) PUT(sub_group_broadcast(a, 3))
    PUT(sub_group_all(a > 9) + 2 * sub_group_any(a < 9)) PUT(sub_group_shuffle(a, b % 16)) PUT(sub_group_shuffle_xor(a, 5))
    uint lane = get_sub_group_local_id(), below = sub_group_shuffle_up(a, 1), above = sub_group_shuffle_down(a, 2);
    PUT(lane > 0 ? below : 0) PUT(lane < 14 ? above : 0) PUT(sub_group_clustered_reduce_xor(a, 4))
    uint4 ballot = sub_group_ballot(a & 1 || lane == 4);
    FOUR(ballot) PUT(sub_group_ballot_bit_count(ballot)) PUT(sub_group_ballot_exclusive_scan(ballot))
    PUT(sub_group_ballot_find_msb(ballot) + 16 * sub_group_ballot_find_lsb(ballot))
    PUT(sub_group_inverse_ballot(ballot) + 2 * sub_group_ballot_bit_extract(ballot, 3))
    PUT(sub_group_non_uniform_broadcast(a, 2))
    if (b & 2) {
        PUT(sub_group_elect()) PUT(sub_group_broadcast_first(a)) PUT(sub_group_non_uniform_reduce_min((int)a))
        PUT(sub_group_non_uniform_scan_exclusive_mul(a)) PUT(sub_group_non_uniform_reduce_logical_xor(a & 1))
        PUT(sub_group_non_uniform_all_equal(b & 2) + 2 * sub_group_non_uniform_any(a & 1))
    }
}

__attribute__((intel_reqd_sub_group_size(8))) KERNEL(intel_sub_groups) {
    START
    PUT(get_sub_group_size()) PUT(intel_sub_group_shuffle_down(a, b, 3)) PUT(intel_sub_group_shuffle_up(a, b, 3))
    FOUR(intel_sub_group_shuffle(vload4(id, in), b % 8)) PUT(intel_sub_group_shuffle_xor(a, 1))
    FOUR(intel_sub_group_block_read4(in))
    intel_sub_group_block_write2(whole_output + id / 8 * 8 * WORDS_PER_ITEM + 32, (uint2)(a, b));
}

KERNEL(atomics) {
    START
    local int legacy[3];
    local atomic_uint modern;
    legacy[0] = legacy[1] = legacy[2] = 0;
    atomic_init(&modern, 0);
    work_group_barrier(CLK_LOCAL_MEM_FENCE, memory_scope_device);
    atomic_inc(&legacy[0]), atomic_min(&legacy[1], (int)a), atomic_xor(&legacy[2], (int)b);
    atomic_fetch_max_explicit(&modern, a, memory_order_acq_rel, memory_scope_work_group);
    mem_fence(CLK_LOCAL_MEM_FENCE);
    barrier(CLK_LOCAL_MEM_FENCE);
    PUT(legacy[0]) PUT(legacy[1]) PUT(legacy[2]) PUT(atomic_load(&modern))
    global atomic_uint *own = (global atomic_uint *)(out + 20);
    atomic_store_explicit(own, a, memory_order_release, memory_scope_device);
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_seq_cst, memory_scope_device);
    uint expected = b & 1 ? a : 0;
    PUT(atomic_compare_exchange_strong(own, &expected, b)) PUT(expected) PUT(atomic_exchange(own, 7))
    PUT(atomic_fetch_sub_explicit(own, 2, b & 4 ? memory_order_relaxed : memory_order_seq_cst))
    PUT(atomic_cmpxchg((global uint *)own, 5, a)) PUT(atomic_dec((global uint *)own))
    global atomic_flag *flag = (global atomic_flag *)(own + 1);
    PUT(atomic_flag_test_and_set(flag)) PUT(atomic_flag_test_and_set(flag))
    atomic_flag_clear(flag);
}

#ifdef __SPIR__
// This stays an import, as llvm-spirv does not know it.
DECLARE float atomic_fetch_sub_explicit(volatile global atomic_float *, float, memory_order);
#endif

KERNEL(float_atomics) {
    START
    atomic_fetch_sub_explicit((global atomic_float *)out, x, memory_order_relaxed);
}
