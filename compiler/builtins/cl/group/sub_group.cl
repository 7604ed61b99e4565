// Where a work-item is in its sub-group, which is a run of consecutive linear local ids, and the sub-group's barrier.

#define NEEDS_SUB_GROUPS PRAGMA(needs __opencl_c_subgroups|cl_khr_subgroups|cl_intel_subgroups)
#define END_NEEDS PRAGMA(needs end)

// Extensions add the narrow types to functions that have the wide ones.
#define EACH_WIDE_SCALAR(F) F(int) F(uint) F(long) F(ulong) F(half) F(float) F(double)
#define EACH_NARROW_SCALAR(F) F(char) F(uchar) F(short) F(ushort)
#define EACH_LANE_TYPE(F) EACH_NARROW_SCALAR(F) EACH_WIDE_SCALAR(F)

NEEDS_SUB_GROUPS

uint get_max_sub_group_size(void) { return __ir_sub_group_size(); }
uint get_sub_group_id(void) { return get_local_linear_id() / __ir_sub_group_size(); }
uint get_sub_group_local_id(void) { return get_local_linear_id() % __ir_sub_group_size(); }

static uint sub_groups_for(size_t items) { return (items + __ir_sub_group_size() - 1) / __ir_sub_group_size(); }

uint get_num_sub_groups(void) { return sub_groups_for(group_items()); }

uint get_enqueued_num_sub_groups(void) {
    return sub_groups_for(__ir_enqueued_local_size(0) * __ir_enqueued_local_size(1) * __ir_enqueued_local_size(2));
}

// It is a constant where the group divides into whole sub-groups.
uint get_sub_group_size(void) {
    uint size = __ir_sub_group_size(), items = group_items();
    return pick(items % size == 0, size, min(size, items - get_sub_group_id() * size));
}

void sub_group_barrier(cl_mem_fence_flags flags) { __ir_whole_barrier(flags); }

void sub_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
    if (SPANS_GROUPS(scope))
        __ir_fence(flags, memory_order_acq_rel, memory_scope_device);
    __ir_whole_barrier(flags);
}

END_NEEDS
