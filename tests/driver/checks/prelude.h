// Each kernel runs once, in two groups of 32, on buffers of 64 elements. `in` is read-only and holds 0 to 63, `out` and
// `more` hold zeros, `fresh` was never written, `sink` is write-only, `none` is null and `n` is 64.
// A comment that names a level and a kind marks a line that must be reported. No other may be.
#define KERNEL(name) \
    kernel void name(global int *out, global int *in, global int *more, global int *fresh, global int *sink, \
                     global int *none, local int *tile, int n)
#define ID ((int)get_global_id(0))
#define ME ((int)get_local_id(0))
#define LOCAL_BARRIER barrier(CLK_LOCAL_MEM_FENCE)
