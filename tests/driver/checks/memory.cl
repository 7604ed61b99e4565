constant int table[4] = {1, 2, 3, 4};
constant int *constant tables[2] = {table, table + 2};
typedef struct { global int *data; int length; } Span;
typedef struct { int first[4]; int last; } Record;
#define AT(p, i) p[i]

int get(global int *p, int i) { return p[i]; } // error: memory
global int *advanced(global int *p, int by) { return p + by; }
void put(int *p, int i) { p[i] = 1; } // error: memory

KERNEL(past_the_end) { out[ID + 1] = 1; } // error: memory
KERNEL(before_the_start) { out[ID] = in[ID - 1]; } // error: memory
KERNEL(unsigned_wrap) { out[ID] = in[(uint)ID - 1u]; } // error: memory
KERNEL(backwards) { out[ID] = in[n - ID]; } // error: memory
KERNEL(gathered) { out[ID] = in[in[ID] * in[ID] % 67]; } // error: memory
KERNEL(into_another_buffer) { out[more - out + ID] = 1; } // error: memory
KERNEL(in_a_helper) { out[ID] = get(in, 2 * ID); }
KERNEL(from_a_helper) { *advanced(out, ID + 9) = 0; } // error: memory
KERNEL(in_a_macro) { AT(out, ID + n) = 0; } // error: memory
KERNEL(either_buffer) { (ID & 1 ? out : more + 2)[ID] = 0; } // error: memory
KERNEL(null) { if (ID == 40) out[0] = none[3]; } // error: memory
KERNEL(null_constant) { global int *p = 0; if (n) p[ID] = 1; } // error: memory
KERNEL(read_only_buffer) { in[ID] = 0; } // error: memory
KERNEL(write_only_buffer) { out[ID] = sink[ID]; } // error: memory
KERNEL(atomic_on_write_only) { atomic_inc(sink + ID); } // error: memory
KERNEL(misaligned) { if (ID < 8) out[ID] = ((global int2 *)(in + 1))[ID].x + (int)((global long *)(in + 1))[ID]; } // error: memory
KERNEL(constant_table) { out[ID] = table[ID % 5]; } // error: memory
KERNEL(table_of_tables) { out[ID] = tables[1][ID % 3]; } // error: memory
KERNEL(local_argument) { tile[ME + 1] = 0; } // error: memory
KERNEL(private_array) { int a[4]; put(a, ID % 5); }
KERNEL(private_constant_index) { int a[2] = {1, 2}, i = 2; out[ID] = a[i]; } // error: memory
KERNEL(struct_copy) { Record r = ((global Record *)in)[ID]; out[ID] = r.last; } // error: memory
KERNEL(atomic) { atomic_add(out + ID + 1, 1); } // error: memory
KERNEL(vector_store) { if (ID < 22) vstore3((int3)1, ID, out); } // error: memory
KERNEL(second_result) { float f[1]; out[ID] = sincos(1.0f, f + (ID == 7)); } // error: memory

KERNEL(pointer_in_a_struct) {
    Span spans[2] = {{out, n}, {in + n, 0}}, copy = spans[ID == 5];
    more[ID] = copy.data[ID]; // error: memory
}

KERNEL(pointer_through_an_integer) {
    size_t address = (size_t)in + 4 * ID;
    out[ID] = ((global int *)address)[1]; // error: memory
}

KERNEL(correct_pointers) {
    int own[4] = {0}, *ends[2] = {own, own + 4};
    global int *end = in + n, *before = in - 1;
    local int *local shared;
    if (ME == 0) shared = tile;
    LOCAL_BARRIER;
    shared[ME] = end[-1 - ID] + before[1 + ID] + ends[1][-1 - ID % 4] + tables[ID & 1][1];
    size_t rounded = ((size_t)own + 7) & ~(size_t)3;
    sink[ID] = *(int *)rounded + tile[ME] + (ID > 0 ? in[(uint)ID - 1u] : 0) + (none ? *none : 0);
}

KERNEL(pointer_through_a_union) {
    int own[4] = {0};
    union { int *pointer; size_t bits; } both = {own};
    both.bits += 4 * (ID % 5);
    out[ID] = *both.pointer; // error: memory
}

KERNEL(correct_neighbours_through_integers) {
    int first[2] = {1, 2}, second[2] = {3, 4};
    size_t ends[] = {(size_t)(first + 2), (size_t)(second + 2), (size_t)first, (size_t)second};
    out[ID] = ((int *)ends[ID & 1])[-1] + *(int *)ends[2 + (ID & 1)] + *(global int *)(((size_t)in | 1ul << 60) << 4 >> 4);
}
