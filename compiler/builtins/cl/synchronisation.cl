// Barriers and fences.

#define SPANS_GROUPS(scope) (((scope) == memory_scope_device) | ((scope) == memory_scope_all_devices))

// The IR takes a constant order and scope. These apply a primitive with the caller's, or with stronger ones.
#define WITH_SCOPE(scope, primitive, ...) \
    (SPANS_GROUPS(scope) ? primitive(__VA_ARGS__, memory_scope_device) \
                         : primitive(__VA_ARGS__, memory_scope_work_group))
#define WITH_ORDER(order, scope, primitive, ...) \
    ((order) == memory_order_relaxed ? WITH_SCOPE(scope, primitive, __VA_ARGS__, memory_order_relaxed) \
                                     : WITH_SCOPE(scope, primitive, __VA_ARGS__, memory_order_seq_cst))

void barrier(cl_mem_fence_flags flags) { __ir_barrier(flags, memory_scope_work_group); }

#pragma needs CL2.0

void work_group_barrier(cl_mem_fence_flags flags) { __ir_barrier(flags, memory_scope_work_group); }

// One barrier whatever the scope, since the compiler cuts the kernel at each that it sees.
void work_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
    if (SPANS_GROUPS(scope))
        __ir_fence(flags, memory_order_acq_rel, memory_scope_device);
    __ir_barrier(flags, memory_scope_work_group);
}

void atomic_work_item_fence(cl_mem_fence_flags flags, memory_order order, memory_scope scope) {
    if (order != memory_order_relaxed)
        WITH_SCOPE(scope, __ir_fence, flags, memory_order_seq_cst);
}

#pragma needs end

// The specification gives these the work-group's scope, but programs use them to pass data between groups.
#define LEGACY_FENCE(name, order) \
    void name(cl_mem_fence_flags flags) { \
        WITH_SCOPE(flags & CLK_GLOBAL_MEM_FENCE ? memory_scope_device : memory_scope_work_group, __ir_fence, flags, \
                   order); \
    }
LEGACY_FENCE(mem_fence, memory_order_acq_rel)
LEGACY_FENCE(read_mem_fence, memory_order_acquire)
LEGACY_FENCE(write_mem_fence, memory_order_release)
