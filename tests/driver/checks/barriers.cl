void wait(void) { LOCAL_BARRIER; } // error: barriers
void wait_together(void) { LOCAL_BARRIER; }

KERNEL(in_a_branch) { if (ME < 20) LOCAL_BARRIER; } // error: barriers
KERNEL(in_one_group) { if (ID == 50) return; LOCAL_BARRIER; } // error: barriers
KERNEL(uneven_loop) { for (int i = ME; i < 40; i += 32) LOCAL_BARRIER; } // error: barriers
KERNEL(one_helper_from_two_arms) { if (ME & 1) wait(); else wait(); }

KERNEL(copy_in_a_branch) {
    event_t e = 0;
    if (ME == 0) e = async_work_group_copy(tile, in, 32, 0); // error: barriers
    wait_group_events(1, &e);
}

KERNEL(copy_with_other_arguments) {
    event_t e = async_work_group_copy(tile + ME, in + ME, 1, 0); // error: barriers
    wait_group_events(1, &e);
}

KERNEL(copy_never_waited_for) { async_work_group_copy(tile, in, 32, 0); } // error: barriers

KERNEL(correct_uniform_conditions) {
    if (get_group_id(0) == 1) LOCAL_BARRIER;
    for (int i = 0; i < in[ID] / 32 + 2; i++) wait_together();
    if (in[ID] >= 32) return;
    LOCAL_BARRIER;
}

KERNEL(different_passes) { for (int pass = 0; pass < 2; pass++) if (pass == ME % 2) LOCAL_BARRIER; } // error: barriers
void wait_in_a_pass(void) { LOCAL_BARRIER; } // error: barriers
KERNEL(different_passes_of_the_caller) { int pass = 0; do if (pass == ME / 16) wait_in_a_pass(); while (++pass < 2); }

KERNEL(correct_after_uneven_loops) {
    for (int pass = 0; pass < 3; pass++) {
        for (int i = 0; i < (pass == 1 ? 2 : ME); i++) if (pass == 1) LOCAL_BARRIER;
        for (int i = ME; i < 64; i += 32) LOCAL_BARRIER;
    }
}
