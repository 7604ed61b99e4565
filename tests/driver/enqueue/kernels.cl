// Each kernel runs as one work-item, and leaves its results in `out`, which starts as zeros.
#pragma OPENCL EXTENSION cl_khr_subgroups : enable

#define QUEUE get_default_queue()
#define AFTER CLK_ENQUEUE_FLAGS_WAIT_KERNEL
#define ONE ndrange_1D(1)

typedef struct { char small; global int *place; float4 wide; } Mixed;
constant int table[3] = {10, 20, 30};
global int total;
int (^twice)(int) = ^(int x) { return 2 * x; };

kernel void calls(global int *out) {
    int n = 3;
    Mixed mixed = {5, out, 1.5f};
    int (^scale)(int) = ^(int x) { return x * n + mixed.small; };
    n = mixed.small = 100;
    out[0] = scale(2);
    out[1] = ^{ return ^(int y) { return twice(n + y); }(1); }();
    out[2] = ^Mixed(int x) { Mixed made = mixed; made.small = x; return made; }(9).small;
    for (int i = 0; i < 3; i++)
        ^{ out[3] += i + 1; }();
}

kernel void captures(global int *out) {
    bool truth = true;
    char small = -3;
    long3 odd = (long3)(1, 2, 3);
    Mixed mixed = {7, out + 4, (float4)(1, 2, 3, 4)};
    constant int *entry = table + 1;
    global int *last = out + 7;
    int *anywhere = out + 5;
    total = 0;
    enqueue_kernel(QUEUE, AFTER, ONE, ^{
        out[0] = truth, out[1] = small, out[2] = odd.z, out[3] = *entry;
        *mixed.place = mixed.small + mixed.wide.w;
        *anywhere = total;
        last[-1] = 1;
    });
    small = 0, total = 42;
}

kernel void ranges(global int *out) {
    size_t offset[3] = {5, 6, 7}, size[3] = {5, 4, 3}, group[3] = {2, 4, 1}, plane[2] = {5, 4};
    void (^count)(void) = ^{
        atomic_add(out + get_work_dim() - 1, 1 + get_global_offset(get_work_dim() - 1));
        atomic_max(out + 3, (int)(get_work_dim() == 3) * (int)get_num_groups(0));
    };
    out[4] = enqueue_kernel(QUEUE, AFTER, ndrange_1D(1000), count) | enqueue_kernel(QUEUE, AFTER, ndrange_2D(plane), count) |
             enqueue_kernel(QUEUE, AFTER, ndrange_3D(offset, size, group), count);
    out[5] = get_kernel_work_group_size(count) >= 64 && get_kernel_preferred_work_group_size_multiple(count) > 1;
    ndrange_t wide = ndrange_1D(128, 64);
    out[6] = get_kernel_sub_group_count_for_ndrange(wide, count) * get_kernel_max_sub_group_size_for_ndrange(wide, count);
}

kernel void local_memory(global int *out) {
    enqueue_kernel(QUEUE, CLK_ENQUEUE_FLAGS_WAIT_WORK_GROUP, ndrange_1D(8, 4), ^(local void *first, local void *second) {
        local int *ints = first;
        local short *shorts = second;
        size_t own = get_local_id(0);
        ints[own] = get_global_id(0), shorts[own] = 100;
        barrier(CLK_LOCAL_MEM_FENCE);
        out[get_global_id(0)] = ints[3 - own] + shorts[3 - own];
    }, 16u, 8u);
}

static void descend(global int *out, int depth) {
    atomic_inc(out + depth);
    for (int i = 0; i < 3 && depth < 5; i++)
        enqueue_kernel(QUEUE, CLK_ENQUEUE_FLAGS_NO_WAIT, ONE, ^{ descend(out, depth + 1); });
}

// A command is complete only when all its descendants are.
static void grow(global int *out) {
    clk_event_t grown;
    enqueue_kernel(QUEUE, AFTER, ONE, 0, 0, &grown, ^{ descend(out, 0); });
    enqueue_kernel(QUEUE, AFTER, ONE, 1, &grown, 0, ^{ out[6] = out[5]; });
    release_event(grown);
}

kernel void tree(global int *out) { grow(out); }

kernel void events(global int *out) {
    clk_event_t user = create_user_event(), steps[2], both;
    enqueue_kernel(QUEUE, AFTER, ONE, 1, &user, &steps[0], ^{ out[0] = 10 * out[0] + 2; });
    enqueue_kernel(QUEUE, AFTER, ONE, 1, steps, steps + 1, ^{ out[0] = 10 * out[0] + 3; });
    enqueue_marker(QUEUE, 2, steps, &both);
    capture_event_profiling_info(steps[1], CLK_PROFILING_COMMAND_EXEC_TIME, out + 4);
    enqueue_kernel(QUEUE, AFTER, ONE, 1, &both, 0, ^{
        global ulong *times = (global ulong *)(out + 4);
        out[1] = out[0];
        out[2] = times[0] > 0 && times[1] >= times[0];
        times[0] = times[1] = 0;
    });
    retain_event(user);
    release_event(user);
    enqueue_kernel(QUEUE, AFTER, ONE, ^{
        out[0] = 1;
        set_user_event_status(user, CL_COMPLETE);
        release_event(user);
    });
    out[3] = is_valid_event(both);
    release_event(steps[0]), release_event(steps[1]), release_event(both);
    out[3] += 2 * is_valid_event(both);
}

kernel void objects(global int *out, queue_t queue, read_only image2d_t image, sampler_t sampler, write_only pipe int to,
                    read_only pipe int from) {
    enqueue_kernel(queue, AFTER, ndrange_1D(2), ^{
        int pixel = read_imagei(image, sampler, (int2)(get_global_id(0), 0)).x + get_image_width(image);
        write_pipe(to, &pixel);
        enqueue_kernel(queue, AFTER, ONE, ^{
            int got = 0;
            read_pipe(from, &got);
            atomic_add(out, got);
        });
    });
}
