// seed 1008588, dimensions 1, global [595, 1, 1], local [85, 1, 1], offset [0, 0, 0]
uint fold_int(int v) { return v; }
kernel void k(global uint *results, global const int *in2, global int *out2) {
    size_t gs = get_global_id(0);
    int gi = gs;
    uint gu = gs;
    int count = get_global_size(0);
    uint h = 1;
    if (in2[(int)(((uint)1) % 4) * count + gi]) {
        out2[(int)(0) * count + gu] += (get_local_id(0) > (int)(((uint)1) % 5));
    } else {
        h = h * 31 + fold_int(in2[(gu >> 7) + (gu & 127) + 63 % 2]);
    }
    results[gi] = h;
}
