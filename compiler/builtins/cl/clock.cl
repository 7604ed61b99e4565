// cl_khr_kernel_clock. One clock serves every scope.

#define CLOCK(scope) \
    PRAGMA(needs __opencl_c_kernel_clock_scope_##scope) \
    ulong clock_read_##scope(void) { return __ir_clock(); } \
    uint2 clock_read_hilo_##scope(void) { return as_uint2(__ir_clock()); } \
    PRAGMA(needs end)

CLOCK(device)
CLOCK(work_group)
CLOCK(sub_group)
