#pragma OPENCL EXTENSION cl_khr_fp16 : enable
global int totals[8];
global int *global saved;

int get(const int *p, int i) { return p[i]; } // error: memory
int get_any(const int *p, int i) { return p[i]; }

KERNEL(shorter_private_array) { int own[4] = {0}; out[ID] = get(ID & 1 ? (int *)own : (int *)in, 5); }
KERNEL(generic_to_local) { int *p = n ? (int *)tile : (int *)out; p[ME + 1] = 0; } // error: memory
KERNEL(generic_to_read_only) { int *p = n ? (int *)in : (int *)tile; p[ID] = 0; } // error: memory
KERNEL(back_from_generic) { int *p = out; to_global(p)[ID + 1] = 0; } // error: memory
KERNEL(into_the_wrong_space) { int *p = out; to_local(p)[ME] = 0; } // error: memory
KERNEL(generic_in_memory) { int own[2] = {0}, *all[] = {own, tile, more}; out[ID] = all[ID % 3][2] & 0; } // error: memory
KERNEL(generic_second_result) { float own[1], *p = n ? own : (float *)(int *)out; fract(1.0f, p + (ID == 3)); } // error: memory
KERNEL(program_scope) { if (ID < 9) totals[ID] = 1; } // error: memory
KERNEL(pointer_at_program_scope) { if (ID == 0) { saved = totals; saved[8] = 1; } } // error: memory
KERNEL(halves) { ((global half *)out)[2 * ID + 2] = 1; } // error: memory
KERNEL(float_atomic) { atomic_fetch_add((global atomic_float *)out + ID + 1, 1.0f); } // error: memory
KERNEL(block_read) { out[ID] = intel_sub_group_block_read((global uint *)in + 52); } // error: memory

KERNEL(correct_generic_pointers) {
    int own[4] = {0}, *ends[] = {own + 4, tile + ME + 1, in + n};
    tile[ME] = 1;
    out[ID] = get_any(ends[ID % 3], -1) + get_any(&totals[7], 0);
}
