int unused(int x) { return -x; }

kernel void k(global int *out) {
    int id = get_global_id(0);
    for (int i = 0; i < id; i++)
        switch (i) {
        case 1:
            out[id]++;
        }
}
