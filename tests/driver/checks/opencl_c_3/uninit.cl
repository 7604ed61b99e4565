#pragma OPENCL EXTENSION cl_khr_fp16 : enable
global int zero;

void put(int *p, int x) { *p = x; } // error: uninit
void put_any(int *p, int x) { *p = x; }

KERNEL(from_an_inactive_lane) {
    if (ID & 1) return;
    int theirs = sub_group_shuffle_xor(ID, 1); // error: uninit
    out[ID] = theirs + 1;
}

KERNEL(from_below_the_first_lane) { out[ID] = sub_group_shuffle_up(ID, 1); } // error: uninit
KERNEL(from_past_the_last_lane) { if (sub_group_shuffle(ID, ME + 1) > n) out[ID] = 1; } // error: uninit
KERNEL(from_another_lane) { int x; if (ID & 1) x = 1; int y = sub_group_shuffle_xor(x, 1); if (ID & 1) out[ID] = y; } // error: uninit
KERNEL(in_a_sub_groups_sum) { int x; if (ID != 5) x = 1; int sum = sub_group_reduce_add(x); if (ID == 0) *out = sum; } // error: uninit
KERNEL(in_a_groups_sum) { int x; if (ID != 5) x = 1; int sum = work_group_reduce_add(x); if (ID == 0) *out = sum; } // error: uninit
KERNEL(through_a_generic_pointer) { int x, y; put(n ? (int *)(out + ID) : &y, x); }
KERNEL(generic_to_local) { int *p = n ? (int *)tile : (int *)in; out[ID] = p[ME]; } // error: uninit
KERNEL(halves) { half2 v; v.x = 1; ((global half2 *)out)[ID] = v + v; } // error: uninit

KERNEL(correct_scan) {
    int sum = ID;
    for (uint step = 1; step < get_sub_group_size(); step *= 2) {
        int below = sub_group_shuffle_up(sum, step);
        if (get_sub_group_local_id() >= step) sum += below;
    }
    out[ID] = sum + zero;
}

KERNEL(correct_broadcasts) {
    int x, y, unused;
    if (get_sub_group_local_id() == 0) x = 1;
    if (ME == 3) y = 1;
    out[ID] = sub_group_broadcast(x, 0) + sub_group_broadcast_first(x) + work_group_broadcast(y, 3);
    put_any(n ? &x : (int *)out, unused);
}
