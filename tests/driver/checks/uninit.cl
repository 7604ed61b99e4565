typedef struct { char tag; int value; } Padded;

int sometimes(int x) { int y; if (x & 1) y = x; return y; }
void sometimes_sets(int *p, int x) { if (x & 1) *p = x; }
Padded half_made(void) { Padded p; p.tag = 1; return p; }

KERNEL(branch) { int x; if (ID) x = 1; if (x) out[ID] = 1; } // error: uninit
KERNEL(address) { int x; if (ID) x = 1; out[ID] = in[x & 7]; } // error: uninit
KERNEL(accumulator) { float sum; for (int i = 0; i < n; i++) sum += in[i]; out[ID] = sqrt(sum); } // error: uninit
KERNEL(from_a_function) { out[ID] = sometimes(ID); } // error: uninit
KERNEL(through_a_pointer) { int x; sometimes_sets(&x, ID); out[ID] = x; } // error: uninit
KERNEL(private_array) { int a[4]; a[ID & 3] = 1; out[ID] = a[0]; } // error: uninit
KERNEL(one_lane) { int2 v; v.x = 1; if (ID < 32) vstore2(v, ID, out); } // error: uninit
KERNEL(one_byte) { int x; *(char *)&x = 1; out[ID] = x; } // error: uninit
KERNEL(struct_member) { if (ID < 32) ((global Padded *)out)[ID] = half_made(); } // error: uninit
KERNEL(buffer) { out[ID] += fresh[ID]; } // error: uninit
KERNEL(buffer_in_a_branch) { if (fresh[ID] - in[ID] > n) out[ID] = 1; } // error: uninit
KERNEL(counter) { atomic_inc(fresh); } // error: uninit
KERNEL(local_counter) { atomic_inc(tile); LOCAL_BARRIER; out[ID] = *tile; } // error: uninit
KERNEL(left_by_another_group) { if (ID < 32) tile[ME] = 1; out[ID] = tile[ME]; } // error: uninit
KERNEL(flags_past_the_tail) { if (ID < 50) tile[ME] = 0; LOCAL_BARRIER; if (tile[ME]) out[ID] = 1; } // error: uninit
KERNEL(loop_count) { int count; for (int i = 0; i < (count & 1); i++) out[ID] = 1; } // error: uninit
KERNEL(chosen_by_it) { int x; out[ID] = select(1, 2, x); } // error: uninit

KERNEL(left_by_the_last_pass) {
    for (int i = 0; i < 2; i++) {
        int a[2];
        a[i] = 1;
        out[ID] = a[0]; // error: uninit
    }
}

KERNEL(correct_masks) {
    int x, low = (x & ~0xff) | 7;
    float4 v;
    v.xyz = (float3)ID;
    float cosine, sine = sincos(v.x, &cosine);
    out[ID] = (low & 0xff) + (uchar)low + (x << 16 & 0xffff) + x * (n - 64) + bitselect(x, 1, -1) + (low == 6);
    more[ID] = (sqrt(v) + 1).z + cross(v, (float4)1).x + shuffle(v, (uint2)(2, 0)).x + sine + cosine + dot(v.xy, v.yz);
    sink[ID] = any((int2)(-1, x)) + ((int2)(4, 4) / (int2)(2, x)).x;
}

KERNEL(correct_copies) {
    Padded p = half_made(), q = p, zeros[100] = {0};
    q.value = zeros[ID].value;
    if (ID < 32) ((global Padded *)fresh)[ID] = q;
    tile[ME] = p.value;
    union { int word; char bytes[4]; } u;
    u.bytes[0] = 1;
    out[ID] = u.word & 1;
}
