float next(ulong *state) {
    *state = *state * 6364136223846793005ul + 1442695040888963407ul;
    return (uint)(*state >> 40) * 0x1p-24f;
}

kernel void monte_carlo(global int *hits, int draws) {
    ulong state = get_global_id(0);
    int inside = 0;
    for (int i = 0; i < draws; i++) {
        float x = next(&state), y = next(&state);
        if (x * x + y * y < 1.0f) inside++;
    }
    hits[get_global_id(0)] = inside;
}
