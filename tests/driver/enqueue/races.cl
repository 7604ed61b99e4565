/* Each kernel runs as two groups of 32. A line that must be reported ends with the words that its report has. */
#define KERNEL(name) kernel void name(global int *out, global int *more)
#define ENQUEUE(flag, ...) enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_##flag, __VA_ARGS__)
#define CHILD(...) ENQUEUE(WAIT_KERNEL, ndrange_1D(1), __VA_ARGS__)
#define ME get_global_id(0)
#define ONLY_FIRST if (ME != 0) return

KERNEL(siblings) {
    ONLY_FIRST;
    CHILD(^{ out[0] = 1; }); CHILD(^{ more[0] = out[0]; }); // error: another child kernel
    CHILD(^{ out[1] = 1; }); CHILD(^{ out[1] = 1; }); // warning: the same value
    CHILD(^{ atomic_inc(out + 2); }); CHILD(^{ out[2] = 0; }); // error: another child kernel
}

KERNEL(one_for_each_work_item) {
    size_t me = ME;
    CHILD(^{ out[me / 2] += 1; }); // error: another child kernel
}

global int shared;
KERNEL(cousins_and_a_variable) {
    ONLY_FIRST;
    CHILD(^{ CHILD(^{ shared = 1; }); }); CHILD(^{ CHILD(^{ out[0] = shared; }); }); // error: another child kernel
}

KERNEL(siblings_apart) {
    size_t me = ME;
    CHILD(^{ ((global uchar *)out)[me] = more[0]; atomic_inc(more + 1); });
}

KERNEL(an_event_covers_descendants) {
    ONLY_FIRST;
    clk_event_t first, marker;
    CHILD(0, 0, &first, ^{ out[0] = 1; CHILD(^{ CHILD(^{ out[0] += 1; }); }); });
    enqueue_marker(get_default_queue(), 1, &first, &marker);
    CHILD(1, &marker, 0, ^{ CHILD(^{ out[0] += 1; }); });
    release_event(first), release_event(marker);
}

KERNEL(an_event_covers_no_sibling) {
    ONLY_FIRST;
    clk_event_t first;
    CHILD(0, 0, &first, ^{ out[0] = 1; });
    CHILD(^{ out[1] = 1; }); CHILD(1, &first, 0, ^{ more[0] = out[0] + out[1]; }); // error: another child kernel
    release_event(first);
}

KERNEL(a_flag_orders_siblings) {
    ONLY_FIRST;
    global atomic_int *ticket = (global atomic_int *)more;
    for (int i = 0; i < 2; i++)
        CHILD(^{
            out[i] = 1;
            if (atomic_fetch_add(ticket, 1) == 1)
                CHILD(^{ out[2] = out[0] + out[1]; });
        });
}

KERNEL(flags_and_other_groups) {
    out[ME] = 1;
    ONLY_FIRST;
    ENQUEUE(WAIT_KERNEL, ndrange_1D(64), ^{ more[ME] = out[ME]; });
    ENQUEUE(WAIT_WORK_GROUP, ndrange_1D(32), ^{ more[64 + ME] = out[ME]; });
    ENQUEUE(WAIT_WORK_GROUP, ndrange_1D(1), ^{ more[96] = out[32]; }); // error: the parent kernel
    ENQUEUE(NO_WAIT, ndrange_1D(1), ^{ more[97] = out[0]; });
    ENQUEUE(NO_WAIT, ndrange_1D(1), ^{ more[98] = out[1]; }); // error: the parent kernel
}

KERNEL(each_passes_on_its_own) {
    size_t me = ME;
    out[me] = 1;
    ENQUEUE(NO_WAIT, ndrange_1D(1), ^{ out[me] += 1; });
    ENQUEUE(NO_WAIT, ndrange_1D(1), ^{ more[me] = out[64 + me]; }); // error: the parent kernel
    out[64 + me] = 1;
}

KERNEL(a_barrier_comes_first) {
    size_t me = ME;
    out[me] = out[64 + me] = 1;
    sub_group_barrier(CLK_GLOBAL_MEM_FENCE);
    ENQUEUE(NO_WAIT, ndrange_1D(1), ^{ more[me] = out[me ^ 1]; });
    ENQUEUE(NO_WAIT, ndrange_1D(1), ^{ more[64 + me] = out[me ^ 16]; }); // error: the parent kernel
    barrier(CLK_GLOBAL_MEM_FENCE);
    ENQUEUE(NO_WAIT, ndrange_1D(1), ^{ out[64 + (me ^ 16)] += 1; });
}

KERNEL(the_last_work_item_enqueues) {
    out[ME] = 1;
    if (atomic_fetch_add((global atomic_int *)more, 1) == 63)
        ENQUEUE(NO_WAIT, ndrange_1D(64), ^{ out[ME] += 1; });
}
