kernel void median(global float *out, global const float *in) {
    float window[9];
    int i = get_global_id(0);
    for (int k = 0; k < 9; k++) {
        float next = in[i + k];
        int at = k;
        for (; at > 0 && window[at - 1] > next; at--) window[at] = window[at - 1];
        window[at] = next;
    }
    out[i] = window[4];
}
