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

typedef struct { int *data; long length; } Span;
int last_of(Span span) { return span.data[span.length]; } // error: memory
int first_of(const Span *span) { return *span->data; }
Span span_of(int *data, long length) { Span span = {data, length}; return span; }

KERNEL(pointer_in_a_struct) { int own[4] = {0}; Span span = span_of(own, 4); out[ID] = last_of(span); }

KERNEL(correct_pointers_in_structs) {
    int own[4] = {1}, other[2] = {2};
    Span span = {own, 4}, spans[2] = {span, span_of(tile, 32)}, bytewise;
    union { Span span; ulong words[2]; } punned = {{other, 2}};
    for (int i = 0; i < sizeof span; i++) ((char *)&bytewise)[i] = ((char *)&span)[i];
    spans[1].data[ME] = 3;
    local Span shared[32];
    shared[ME] = spans[ME & 1];
    out[ID] = first_of(&bytewise) + *(int *)punned.words[0] + spans[ME & 1].data[ME & 1 ? ME : 3] + shared[ME].data[ME & 1 ? ME : 0];
}
