// seed 1010930, dimensions 1, global [6, 1, 1], local [6, 1, 1], offset [0, 0, 0]
uint fold_float(float v) { return v == v ? as_uint(v) : 7; }
uint fold_float2(float2 v) { return fold_float(v.lo) * 3 + fold_float(v.hi); }
uint fold_float4(float4 v) { return fold_float2(v.lo) * 5 + fold_float2(v.hi); }
float4 f5(global const long8 *in1, global const long8 *in2, local uint *tile2, long8 a6) {
    int count = get_global_size(0);
    uint h = 1;
    if (count) return (float4)((float)h);
    barrier(CLK_GLOBAL_MEM_FENCE);
    return (float4)((float)(uint)(a6).s7) + (float)h;
}
kernel void k(global uint *results, global const long8 *in1, global const long8 *in2, local uint *tile2_memory, float argument3) {
    size_t gs = get_global_id(0) - get_global_offset(0);
    int gi = gs;
    int count = get_global_size(0);
    uint lid = get_local_id(0);
    uint h = 1;
    local uint *tile2 = tile2_memory; tile2[lid] = (uint)(gi * 3); barrier(CLK_LOCAL_MEM_FENCE);
    { uint i14 = 0; do {
            h = h * 31 + fold_float4(f5(in1, in2, tile2, in2[4 * count - 1 - gi]));
        } while (++i14 < (uint)((uint)argument3 % 5)); }
    results[gi] = h;
}
