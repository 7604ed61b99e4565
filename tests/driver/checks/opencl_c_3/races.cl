#pragma OPENCL EXTENSION cl_khr_fp16 : enable
global int total, flags[64];
global int *global alias = flags;

#define LANE ((int)get_sub_group_local_id())
#define SUB_GROUP_BARRIER sub_group_barrier(CLK_LOCAL_MEM_FENCE)
#define TICKET(order, scope) atomic_fetch_add_explicit((global atomic_int *)out, 1, memory_order_##order, memory_scope_##scope)

KERNEL(program_scope) { total += ID; } // error: races
KERNEL(program_scope_by_two_names) { if (ID == 0) alias[1] = 1; if (ID == 40) flags[1] = 2; } // error: races
KERNEL(generic) { int *p = n ? (int *)tile : (int *)out; p[ME / 2] = ID; } // error: races
KERNEL(halves) { ((global half *)out)[ID / 2] = ID; } // error: races
KERNEL(lanes_need_a_barrier) { tile[ME] = ID; out[ID] = tile[ME ^ 1]; } // error: races
KERNEL(between_sub_groups) { tile[ME] = ID; SUB_GROUP_BARRIER; out[ID] = tile[ME ^ 16]; } // error: races
KERNEL(read_by_all_sub_groups) { out[ID] = *more; sub_group_barrier(CLK_GLOBAL_MEM_FENCE); if (ID == 0) *more = 1; } // error: races
KERNEL(wrong_sub_group_fence) { more[ID] = 1; SUB_GROUP_BARRIER; out[ID] = more[ID ^ 1]; } // error: races
KERNEL(barrier_of_another_sub_group) { tile[ME] = ID; if (ME < 16) SUB_GROUP_BARRIER; out[ID] = tile[ME ^ 1]; } // error: races
KERNEL(shuffle_is_no_barrier) { tile[ME] = ID; out[ID] = tile[sub_group_shuffle_xor(ME, 1)]; } // error: races
KERNEL(collective_is_no_barrier) { tile[ME] = ID; out[ID] = tile[work_group_reduce_max(ME)]; } // error: races
KERNEL(relaxed_ticket) { if (ME == 0) { more[ID] = 1; if (TICKET(relaxed, device)) *sink = more[ID ^ 32]; } } // error: races
KERNEL(written_after_release) { if (ME == 0) { int last = TICKET(acq_rel, device); more[ID] = 1; if (last) *sink = more[ID ^ 32]; } } // error: races
KERNEL(scope_too_narrow) { TICKET(relaxed, work_group); } // error: races
KERNEL(one_scope_too_narrow) { if (ID == 0 || ID == 32) atomic_fetch_add_explicit((global atomic_int *)out, 1, memory_order_relaxed, ID ? memory_scope_work_group : memory_scope_device); } // error: races

KERNEL(correct_ticket) { if (ME == 0) { more[ID] = 1; if (TICKET(acq_rel, device)) *sink = more[ID ^ 32]; } }
KERNEL(correct_unequal_scopes_in_a_group) { if (ID == 0) TICKET(relaxed, work_group); if (ID == 20) TICKET(relaxed, device); }
KERNEL(correct_unequal_scopes_between_groups) { if (ID == 0) TICKET(relaxed, all_devices); if (ID == 32) TICKET(relaxed, device); }
KERNEL(correct_program_scope) { atomic_inc(&total); alias[ID] = flags[ID] + 1; }
KERNEL(correct_float_atomics) { atomic_fetch_add((global atomic_float *)out, 1.0f); atomic_fetch_max((global atomic_half *)more, (half)ID); }
KERNEL(correct_neighbouring_halves) { if (ID & 1) ((global half *)out)[ID] = 1; else atomic_fetch_add((global atomic_half *)out + ID, 1.0h); }
KERNEL(correct_collectives) { for (int i = 0; i < 3; i++) out[ID] += work_group_scan_inclusive_add(ID) + work_group_broadcast(ID, i); }

KERNEL(correct_reduction) {
    tile[ME] = ID;
    for (int step = 8; step > 0; step /= 2) {
        SUB_GROUP_BARRIER;
        if (LANE < step) tile[ME] += tile[ME + step];
    }
    LOCAL_BARRIER;
    out[ID] = tile[0] + tile[16];
}

#define FLAG(p) ((global atomic_int *)out + (p))
#define FENCE(order, scope) atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_##order, memory_scope_##scope)

KERNEL(acquires_another_location) { if (ME == 0) { more[ID] = 1; atomic_fetch_add(FLAG(ID), 1); if (ID) *sink = more[0]; } } // error: races
KERNEL(released_by_another_work_item) { if (ID == 1) *more = 1; if (ME == 0 && TICKET(acq_rel, device) >= 0 && ID) *sink = *more; } // error: races
KERNEL(acquired_by_another_work_item) { if (ID == 0) *more = 1; if (ME == 0) TICKET(acq_rel, device); if (ID == 33) *sink = *more; } // error: races
KERNEL(only_releases) { if (ME == 0) { more[ID] = 1; if (TICKET(release, device)) *sink = more[ID ^ 32]; } } // error: races
KERNEL(fence_too_narrow) { if (ME == 0) { more[ID] = 1; FENCE(release, work_group); if (TICKET(acquire, device)) *sink = more[ID ^ 32]; } } // error: races
KERNEL(scope_of_a_sub_group) { if (ID < 32) TICKET(relaxed, sub_group); } // error: races

KERNEL(correct_scope_of_a_sub_group) { if (ID < 16) TICKET(relaxed, sub_group); }
KERNEL(correct_fences) { if (ME == 0) { more[ID] = 1; FENCE(release, device); if (TICKET(relaxed, device)) { FENCE(acquire, device); *sink = more[ID ^ 32]; } } }

KERNEL(correct_tickets_at_two_levels) {
    local atomic_int done;
    if (ME == 0) atomic_init(&done, 0);
    LOCAL_BARRIER;
    more[ID] = tile[ME] = ID;
    if (atomic_fetch_add_explicit(&done, 1, memory_order_acq_rel, memory_scope_work_group) < 31) return;
    for (int i = 0; i < 32; i++) more[ID] += tile[i];
    if (TICKET(acq_rel, device)) for (int i = 0; i < 64; i++) sink[i] = more[i];
}
