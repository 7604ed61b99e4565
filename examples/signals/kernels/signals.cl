// The mean of each sample and the next. The last sample has no next, and stays.
kernel void smooth(global float *out, global const float *in, int count) {
    int i = get_global_id(0);
    float next = in[i + 1];
    out[i] = i + 1 < count ? (in[i] + next) / 2 : in[i];
}

kernel void clip(global float *samples) {
    int i = get_global_id(0);
    if (samples[i] > LIMIT)
        samples[i] = LIMIT;
    else if (samples[i] < -LIMIT)
        samples[i] = -LIMIT;
}
