void fill(int *to, float4 value);

kernel void mismatched(global int *out, constant int *in, float4 v, int4 w) {
    fill(out, v);
    fill(0);
    *in = 1;
    v = v + w;
    v = (float4)(1, 2, 3);
    if (v > 0) return;
    *out = twice(1L) + twice(out);
    switch (*out) { case 1: case 2 - 1: break; }
}
