kernel void kmeans(global int *nearest, global const float *points, global const float *centres, int n, int k, int dims) {
    int i = get_global_id(0), best = 0;
    if (i >= n) return;
    float least = FLT_MAX;
    for (int c = 0; c < k; c++) {
        float sum = 0.0f;
        for (int d = 0; d < dims; d++) {
            float gap = points[d * n + i] - centres[c * dims + d];
            sum += gap * gap;
        }
        if (sum < least) least = sum, best = c;
    }
    nearest[i] = best;
}
