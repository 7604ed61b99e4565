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

typedef struct { int weights[3], bias; } Neuron;
typedef struct { int count, values[1]; } Table;
int neighbour(local int rows[][8], int me) { return rows[me / 8 % 3][me % 8 + 1]; } // error: memory

KERNEL(next_row) { int grid[4][4] = {{0}}; out[ID] = grid[1][ME % 5]; } // error: memory
KERNEL(previous_row) { local int grid[8][8]; grid[ME / 8 + 1][ME % 8 - 1] = 1; } // error: memory
KERNEL(row_of_a_parameter) { tile[ME] = 0; LOCAL_BARRIER; out[ID] = neighbour((local int (*)[8])tile, ME); }
KERNEL(next_member) { if (ID < 16) for (int i = 0; i <= 3; i++) ((global Neuron *)out)[ID].weights[i] = 1; } // error: memory
KERNEL(next_member_by_a_constant) { Neuron neuron = {{0}}; out[ID] = neuron.weights[3]; } // error: memory

KERNEL(correct_flat_rows) {
    int grid[4][4] = {{0}}, *flat = &grid[0][0], *end = &grid[3][4];
    out[ID] = flat[ME % 16] + end[-1] + (&grid[0][4])[-1] + ((global Table *)in)->values[ID % 63];
}

KERNEL(last_work_item) { local int row[32]; row[ME + 1] = 1; } // error: memory
KERNEL(last_pass) { local int row[64]; for (int i = 0; i <= 32; i++) { row[ME + i + 1] = 1; barrier(CLK_LOCAL_MEM_FENCE); } } // error: memory
KERNEL(last_halving) { local int row[32]; for (int step = 16; step > 0; step >>= 1) { if (ME <= step) row[ME + step] = 1; barrier(CLK_LOCAL_MEM_FENCE); } } // error: memory
KERNEL(first_doubling) { local int row[32]; for (uint gap = 1; gap < 32; gap <<= 1) { if (ME + 1 >= gap) row[ME - gap] = 1; barrier(CLK_LOCAL_MEM_FENCE); } } // error: memory
