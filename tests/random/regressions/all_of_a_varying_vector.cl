// seed 2, dimensions 1, global [4, 1, 1], local [4, 1, 1], offset [0, 0, 0]
uint fold_short(short v) { return v; }
uint fold_short2(short2 v) { return fold_short(v.lo) * 3 + fold_short(v.hi); }
uint fold_short4(short4 v) { return fold_short2(v.lo) * 5 + fold_short2(v.hi); }
kernel void k(global uint *results, global const int *in2) {
    size_t gs = get_global_id(0) - get_global_offset(0);
    int gi = gs;
    int count = get_global_size(0);
    uint h = 1;
    short4 v2[2] = {((short4)1)};
    if (((int)1)) {
        switch ((uint)(v2[(uint)(v2[1]).s0 % 2]).s2 % 7) {
            case 0: {
                { int i6 = 0; while (i6++ < 4 && all((short4)((short)in2[(uint)(v2[1]).s3 % (4u * count)]))) {
                        h = h * 31 + fold_short4(((short4)1));
                    } }
            } break;
        }
    }
    results[gi] = h;
}
