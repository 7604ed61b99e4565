// seed 1006352, dimensions 1, global [2, 1, 1], local [2, 1, 1], offset [0, 0, 0]
uint fold_int(int v) { return v; }
__attribute__((intel_reqd_sub_group_size(32)))
kernel void k(global uint *results, float argument3) {
    int gi = (int)get_global_id(0);
    uint lid = get_local_id(0);
    uint h = 1;
    local float tile1[2]; tile1[lid] = (float)(gi * 3); barrier(CLK_LOCAL_MEM_FENCE);
    local float cells[2]; cells[lid] = (float)gi;
    int v2 = ((int)1);
    { uint lane = get_sub_group_local_id(), lanes = get_max_sub_group_size(), by = 2, from = (lane - by) % lanes; int sent = ((int)1), got = intel_sub_group_shuffle_up(-sent, sent, by); uint4 active = sub_group_ballot(1); if (from < lanes && sub_group_ballot_bit_extract(active, from)) h = h * 31 + fold_int(got); }
    cells[lid] = ((float)1);
    for (long i3 = 0; i3 < (long)((uint)argument3 % 5); i3++) {
    }
    { int i4 = 0; int last_i4; do { last_i4 = (int)(uint)(to_private((void *)&v2) != 0); {
            } } while (++i4 < 4 && ((int)1)); h = h * 31 + fold_int(last_i4); }
    h = h * 31 + fold_int(v2);
    results[gi] = h;
}
