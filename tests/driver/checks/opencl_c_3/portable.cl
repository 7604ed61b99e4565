#define CELL(index) ((global atomic_int *)out + (index))

KERNEL(expects_the_group_before_to_be_done) {
    int before = ID == 32 ? atomic_load(CELL(0)) : 0; // warning: portable
    if (ME == 0) atomic_store(CELL(ID), before + 1);
}

KERNEL(looks_back) {
    if (ID == 32) while (!atomic_load_explicit(CELL(0), memory_order_acquire)); // warning: portable
    if (ME == 0) atomic_store_explicit(CELL(ID), 1, memory_order_release);
}

KERNEL(locks) {
    for (int expected = 0; ME == 0; expected = 0)
        if (atomic_compare_exchange_strong(CELL(0), &expected, 1)) { // warning: portable
            atomic_store(CELL(0), 0);
            break;
        }
}

KERNEL(correct_best_so_far) { if (atomic_load(CELL(0)) < ID) atomic_fetch_max(CELL(0), ID); }
KERNEL(correct_retries) { for (int old = atomic_load(CELL(0)); !atomic_compare_exchange_weak(CELL(0), &old, old + 1);); }
KERNEL(correct_last_group) { if (ME == 0) { atomic_store(CELL(ID + 1), 1); if (atomic_fetch_add(CELL(0), 1)) *more = atomic_load(CELL((ID ^ 32) + 1)); } }
