typedef struct { int a, b; } Pair;

KERNEL(missing_barrier) { tile[ME] = ID; out[ID] = tile[31 - ME]; } // error: races
KERNEL(reader_runs_first) { out[ID] = more[min(ID + 1, 63)]; more[ID] = 1; } // error: races
KERNEL(between_groups) { if (ME == 0) *out = ID; } // error: races
KERNEL(read_and_write_between_groups) { if (ID == 63) *out = 1; if (ID == 0) *more = *out; } // error: races
KERNEL(fence_is_no_barrier) { tile[ME] = 1; mem_fence(CLK_LOCAL_MEM_FENCE); out[ID] = tile[ME ^ 1]; } // error: races
KERNEL(wrong_fence) { tile[ME] = 1; barrier(CLK_GLOBAL_MEM_FENCE); out[ID] = tile[ME ^ 1]; } // error: races
KERNEL(local_fence_for_global_data) { more[ID] = 1; LOCAL_BARRIER; if (ME == 0) out[ID] = more[ID + 31]; } // error: races
KERNEL(byte_in_a_word) { if (ID == 0) *out = 5; if (ID == 9) ((global char *)out)[2] = 1; } // error: races
KERNEL(overlapping_vectors) { if (ID < 8) vstore4((int4)ID, 0, out + 3 * ID); } // error: races
KERNEL(struct_copy) { Pair p = {ID, 0}; *(global Pair *)out = p; } // error: races
KERNEL(plain_read_of_a_counter) { atomic_inc(out); more[ID] = *out; } // error: races
KERNEL(reset_in_one_group) { if (ID == 0) *out = 0; barrier(CLK_GLOBAL_MEM_FENCE); atomic_inc(out); } // error: races
KERNEL(one_updates_what_all_read) { more[ID] = *out; if (ID == 0) *out = n; } // error: races
KERNEL(same_value) { if (in[ID] & 1) *out = 1; } // warning: races

KERNEL(missing_second_barrier) {
    for (int i = 0; i < 2; i++) {
        tile[ME] = i; LOCAL_BARRIER; out[ID] += tile[ME ^ 1]; // error: races
    }
}

KERNEL(float_addition) {
    union { int bits; float number; } old, sum;
    do { old.number = *(volatile global float *)out; sum.number = old.number + 1; } while (atomic_cmpxchg(out, old.bits, sum.bits) != old.bits); // warning: races
}

KERNEL(copy_without_a_barrier) {
    tile[ME] = ID; event_t e = async_work_group_copy(out + ID - ME, tile, 32, 0); // error: races
    wait_group_events(1, &e);
}

KERNEL(wrong_event) {
    event_t first = async_work_group_copy(tile, in, 16, 0);
    event_t second = async_work_group_copy(tile + 16, in, 16, 0); wait_group_events(1, &first); out[ID] = tile[ME]; // error: races
    wait_group_events(1, &second);
}

KERNEL(waiting_is_no_barrier) {
    local int other[32];
    event_t e = async_work_group_copy(tile, in, 32, 0);
    other[ME] = ID; wait_group_events(1, &e); out[ID] = other[31 - ME]; // error: races
}

KERNEL(correct_double_buffering) {
    event_t events[2];
    events[0] = async_work_group_copy(tile, in, 16, 0);
    for (int i = 0; i < 4; i++) {
        if (i < 3) events[~i & 1] = async_work_group_copy(tile + 16 * (~i & 1), in + 16 * (i + 1), 16, 0);
        wait_group_events(1, events + (i & 1));
        out[ID] += tile[16 * (i & 1) + ME % 16];
        LOCAL_BARRIER;
    }
}

KERNEL(correct_neighbours) {
    ((global char *)out)[ID] = *in;
    ((global int4 *)more)[ID / 4][ID % 4] = 1;
    sink[ID] = 1;
    barrier(CLK_GLOBAL_MEM_FENCE);
    sink[ID ^ 1] = more[ID ^ 3];
}

KERNEL(correct_last_group) {
    local int is_last;
    more[ID] = ID;
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (ME == 0) {
        mem_fence(CLK_GLOBAL_MEM_FENCE);
        is_last = atomic_inc(out) == 1;
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (is_last) sink[ME] = more[ME] + more[ME + 32];
}

KERNEL(correct_lock) {
    for (bool done = false; !done;)
        if (atomic_cmpxchg(out, 0, 1) == 0) { // warning: portable
            *more += ID;
            mem_fence(CLK_GLOBAL_MEM_FENCE);
            atomic_xchg(out, 0);
            done = true;
        }
}

KERNEL(ticket_before_the_group_is_done) {
    more[ID] = ID; mem_fence(CLK_GLOBAL_MEM_FENCE); if (ME == 0 && atomic_inc(out) == 1) *sink = more[(ID ^ 32) + 31]; // error: races
}

KERNEL(written_after_the_fence) {
    if (ME == 0) { mem_fence(CLK_GLOBAL_MEM_FENCE); more[ID] = 1; if (atomic_inc(out)) *sink = more[ID ^ 32]; } // error: races
}

KERNEL(correct_fences_before_a_local_barrier) {
    more[ID] = ID;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    LOCAL_BARRIER;
    if (ME == 0 && atomic_inc(out) == 1) { *sink = more[(ID ^ 32) + 31]; *out = 0; }
}

KERNEL(read_beside_atomics) { tile[ME] = 0; LOCAL_BARRIER; atomic_inc(tile + ME / 2); out[ID] = tile[ME]; } // error: races
KERNEL(halves_of_a_tile) { tile[ME] = 0; LOCAL_BARRIER; out[ID] = tile[(ME + 1) % 17]; if (ME >= 16) tile[ME] = 1; } // error: races
KERNEL(correct_halves_of_a_tile) { tile[ME] = 0; LOCAL_BARRIER; out[ID] = tile[ME % 16]; if (ME >= 16) tile[ME] = 1; }
KERNEL(same_vector) { *(global int4 *)out = (int4)(n, 1, 2, 3); } // warning: races
KERNEL(same_struct) { Pair p = {n, 0}; *(global Pair *)out = p; } // warning: races
KERNEL(same_but_read_too) { if (ME == 0) *out = min(*out + 1, 1); } // error: races

KERNEL(last_of_an_unrolled_loop) { tile[ME] = 0; LOCAL_BARRIER; for (int i = 0; i < 8; i++) out[ID] += tile[2 * i + ME % 2]; if (ME == 15) tile[15] = 1; } // error: races
KERNEL(correct_beside_an_unrolled_loop) { tile[ME] = 0; LOCAL_BARRIER; for (int i = 0; i < 8; i++) out[ID] += tile[2 * i]; if (ME & 1) tile[ME] = 1; }
