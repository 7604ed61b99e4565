kernel void sparse_store(global float *out, global const float *in, global const float *gate) {
    size_t i = get_global_id(0);
    if (gate[i] > 0.5f) out[i] = tanh(in[i]) * pow(gate[i], 1.5f);
}
