float reduce(local float *part, float value, bool greatest) {
    int me = get_local_id(0);
    part[me] = value;
    for (int step = get_local_size(0) / 2; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < step) part[me] = greatest ? fmax(part[me], part[me + step]) : part[me] + part[me + step];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    value = part[0];
    barrier(CLK_LOCAL_MEM_FENCE);
    return value;
}

kernel void softmax(global float *out, global const float *in, int n) {
    local float part[64];
    int start = get_group_id(0) * n, me = get_local_id(0);
    float top = -INFINITY, sum = 0.0f;
    for (int i = me; i < n; i += 64) top = fmax(top, in[start + i]);
    top = reduce(part, top, true);
    for (int i = me; i < n; i += 64) sum += exp(in[start + i] - top);
    sum = reduce(part, sum, false);
    for (int i = me; i < n; i += 64) out[start + i] = exp(in[start + i] - top) / sum;
}
