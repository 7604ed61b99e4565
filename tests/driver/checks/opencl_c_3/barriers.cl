KERNEL(collective_in_a_branch) { if (ME < 20) out[ID] = work_group_all(n) & 0; } // error: barriers
KERNEL(collective_after_a_return) { if (ID == 50) return; work_group_reduce_add(ID); } // error: barriers
KERNEL(broadcast_in_a_branch) { if (ME == 0) out[ID] = work_group_broadcast(ID, 0); } // error: barriers
KERNEL(reduction_in_a_branch) { if (ME & 1) out[ID] = sub_group_reduce_add(ID); } // error: barriers
KERNEL(vote_after_a_return) { if (ID == 50) return; out[ID] = sub_group_any(ID); } // error: barriers
KERNEL(uneven_loop) { for (int i = 0; i < ME % 3; i++) out[ID] += sub_group_scan_inclusive_max(i); } // error: barriers
KERNEL(sub_group_barrier_in_a_branch) { if (ME < 20) sub_group_barrier(CLK_LOCAL_MEM_FENCE); } // error: barriers
KERNEL(block_read_in_a_branch) { if (ME < 4) out[ID] = intel_sub_group_block_read((global uint *)in); } // error: barriers

KERNEL(correct_whole_sub_groups) {
    if (get_sub_group_id() == 1) out[ID] = sub_group_reduce_add(ID);
    if (get_group_id(0) == 1) more[ID] = work_group_reduce_add(ID);
}

KERNEL(correct_parts_of_sub_groups) {
    if (ME % 3) out[ID] = sub_group_non_uniform_reduce_add(ID) + sub_group_ballot(1).x + sub_group_elect();
    if (ME & 2) more[ID] = sub_group_shuffle_xor(ID, 1);
}
