// Device-side enqueue. The host does the work: `compiler/src/enqueue/calls.rs` has the other side of each call.
//
// The front ends make `enqueue_kernel` and the queries about blocks of the `__builtin_*` functions.

enum Service {
    DEFAULT_QUEUE, ENQUEUE, QUERY_KERNEL, CREATE_USER_EVENT, IS_VALID_EVENT, RETAIN_EVENT, RELEASE_EVENT,
    SET_USER_EVENT_STATUS, CAPTURE_PROFILE
};

// It takes no pointer, so the checks call it as it is.
static long ask_host(enum Service service, ulong a, ulong b, ulong c) { return __ir_enqueue_call(service, a, b, c); }

// All that the host reads is here, or is known to be readable. A marker has no block.
typedef struct {
    ulong queue, flags, range, waits, wait_list, wants_event, block, captures, local_sizes, item;
} Request;

static int submit(Request request, const generic clk_event_t *wait_list, generic clk_event_t *made) {
    // With checks on, what lies beyond the list reads as zero, and the host must not go there.
    request.wait_list = (ulong)wait_list;
    for (uint index = 0; request.wait_list != 0 && index < request.waits; index++)
        request.wait_list = pick((ulong)wait_list[index] != 0, request.wait_list, 0);
    request.wants_event = made != 0;
    request.item = get_global_linear_id();
    long answer = ask_host(ENQUEUE, (ulong)&request, 0, 0);
    if (answer > 0)
        *made = (clk_event_t)answer;
    return min(answer, 0L);
}

#pragma needs CL2.0 __opencl_c_device_enqueue

int __builtin_enqueue_kernel(queue_t queue, kernel_enqueue_flags_t flags, ndrange_t range, uint waits,
                             const generic clk_event_t *wait_list, generic clk_event_t *made, constant void *block,
                             private void *captures, private void *local_sizes) {
    return submit((Request){.queue = (ulong)queue, .flags = flags, .range = (ulong)&range, .waits = waits,
                            .block = (ulong)block, .captures = (ulong)captures, .local_sizes = (ulong)local_sizes},
                  wait_list, made);
}

int enqueue_marker(queue_t queue, uint waits, const generic clk_event_t *wait_list, generic clk_event_t *made) {
    return submit((Request){.queue = (ulong)queue, .waits = waits}, wait_list, made);
}

#define KERNEL_QUERY(name, number) \
    uint __builtin_get_kernel_##name(constant void *block) { return ask_host(QUERY_KERNEL, number, (ulong)block, 0); }
#define RANGE_QUERY(name, number) \
    uint __builtin_get_kernel_##name(ndrange_t range, constant void *block) { \
        return ask_host(QUERY_KERNEL, number, (ulong)block, (ulong)&range); \
    }
KERNEL_QUERY(work_group_size, 0)
KERNEL_QUERY(preferred_work_group_size_multiple, 1)
NEEDS_SUB_GROUPS
RANGE_QUERY(sub_group_count_for_ndrange, 2)
RANGE_QUERY(max_sub_group_size_for_ndrange, 3)
END_NEEDS

queue_t get_default_queue(void) { return (queue_t)ask_host(DEFAULT_QUEUE, 0, 0, 0); }
clk_event_t create_user_event(void) { return (clk_event_t)ask_host(CREATE_USER_EVENT, 0, 0, 0); }
bool is_valid_event(clk_event_t event) { return ask_host(IS_VALID_EVENT, (ulong)event, 0, 0); }
void retain_event(clk_event_t event) { ask_host(RETAIN_EVENT, (ulong)event, 0, 0); }
void release_event(clk_event_t event) { ask_host(RELEASE_EVENT, (ulong)event, 0, 0); }
void set_user_event_status(clk_event_t event, int status) { ask_host(SET_USER_EVENT_STATUS, (ulong)event, status, 0); }

void capture_event_profiling_info(clk_event_t event, clk_profiling_info name, global void *value) {
    if (name != CLK_PROFILING_COMMAND_EXEC_TIME)
        return;
    // The checks see these stores, and not the host's.
    global ulong *times = value;
    times[0] = times[1] = 0;
    ask_host(CAPTURE_PROFILE, (ulong)event, (ulong)value, 0);
}

// A local size of zero leaves the choice to the driver.
ndrange_t ndrange_1D(size_t offset, size_t size, size_t group) { return (ndrange_t){1, {offset}, {size}, {group}}; }
ndrange_t ndrange_1D(size_t size, size_t group) { return ndrange_1D((size_t)0, size, group); }
ndrange_t ndrange_1D(size_t size) { return ndrange_1D(size, (size_t)0); }

#define TWO(sizes) {sizes[0], sizes[1]}
#define THREE(sizes) {sizes[0], sizes[1], sizes[2]}
#define NDRANGE(n, ALL) \
    ndrange_t ndrange_##n##D(const size_t *offset, const size_t *size, const size_t *group) { \
        return (ndrange_t){n, ALL(offset), ALL(size), ALL(group)}; \
    } \
    ndrange_t ndrange_##n##D(const size_t *size, const size_t *group) { \
        return (ndrange_t){n, {0}, ALL(size), ALL(group)}; \
    } \
    ndrange_t ndrange_##n##D(const size_t *size) { return (ndrange_t){n, {0}, ALL(size)}; }
NDRANGE(2, TWO)
NDRANGE(3, THREE)

#pragma needs end
