kernel void bitonic(global int *out, global const int *in) {
    local int keys[256];
    uint me = get_local_id(0);
    keys[me] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint run = 2; run <= 256; run <<= 1)
        for (uint gap = run >> 1; gap > 0; gap >>= 1) {
            uint other = me ^ gap;
            if (other > me) {
                int a = keys[me], b = keys[other];
                if ((a > b) == ((me & run) == 0)) keys[me] = b, keys[other] = a;
            }
            barrier(CLK_LOCAL_MEM_FENCE);
        }
    out[get_global_id(0)] = keys[me];
}
