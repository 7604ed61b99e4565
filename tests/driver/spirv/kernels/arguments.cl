typedef struct { int values[4]; } Four;

// Each work-item changes its own copy of the structure.
__attribute__((reqd_work_group_size(2, 1, 1))) kernel void k(Four four, char small, float2 pair, local int *shared) {
    size_t id = get_local_id(0);
    four.values[1] += four.values[id * 3];
    shared[id] = four.values[1];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id == 0)
        printf("%s %d %d %d %.2v2hlf %lx\n", "text", shared[0], shared[1], small, pair, small & 0xffffffffffl);
}
