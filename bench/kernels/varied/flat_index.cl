kernel void flat_index(global float *out, global const float *in, global const float *bias, int w, int pitch) {
    int i = get_global_id(0), y = i / w, x = i % w;
    out[i] = fmax(in[y * pitch + x] + bias[x], 0.0f);
}
