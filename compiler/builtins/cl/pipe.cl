// A pipe is a ring of packets. Each end hands out tickets in order, and ticket `t` is for the packet `t % capacity` in
// the lap `t / capacity`. A packet's turn is twice its lap while it is free, and one more once it is written. Nothing
// waits: a reservation whose packets are not all at its turn fails.
//
// The front ends make `read_pipe` and `write_pipe` of the `__builtin_pipe_*` functions and a copy.

enum End { WRITING, READING };

// The runtime's `memory/pipe.rs` sets it up. Each end has a cache line.
typedef struct {
    uint capacity, packet_bytes;
    ulong packets_offset, unused[6];
    struct { ulong ticket, unused[7]; } ends[2];
    uint turns[];
} Ring;

// Its high half is one more than the first packet's number, and its low half the number of packets.
typedef ulong Reservation;
#define NO_RESERVATION ULONG_MAX

#define RING(pipe) ((global Ring *)pipe)
#define PEEK(word) __ir_atomic_load(word, memory_order_relaxed, memory_scope_device)

OUT_OF_LINE Reservation reserve_packets(global Ring *ring, enum End end, uint count) {
    global ulong *ticket = &ring->ends[end].ticket;
    uint capacity = ring->capacity;
    for (ulong first = PEEK(ticket), seen; count <= capacity; first = seen) {
        uint start = first % capacity, packet = start, turn = 2 * (first / capacity) + end, ready = 0;
        while (ready < count &&
               __ir_atomic_load(&ring->turns[packet], memory_order_acquire, memory_scope_device) == turn) {
            ready++;
            if (++packet == capacity)
                packet = 0, turn += 2;
        }
        if (ready == count)
            seen = __ir_atomic_compare_exchange(ticket, first, first + count, memory_order_relaxed, memory_scope_device);
        else
            seen = PEEK(ticket);
        if (seen == first)
            return ready == count ? (start + 1UL) << 32 | count : NO_RESERVATION;
    }
    return NO_RESERVATION;
}

static uint reserved_count(global Ring *ring, Reservation id) { return pick((uint)id <= ring->capacity, (uint)id, 0); }
static uint reserved_packet(global Ring *ring, Reservation id, uint index) {
    return ((id >> 32) - 1 + index) % ring->capacity;
}

// The first packet comes last, so that the other end gets all of them at once.
OUT_OF_LINE void commit_packets(global Ring *ring, enum End end, Reservation id) {
    for (uint index = reserved_count(ring, id); index > 0; index--) {
        global uint *turn = &ring->turns[reserved_packet(ring, id, index - 1)];
        __ir_atomic_store(turn, (PEEK(turn) | 1) + end, memory_order_release, memory_scope_device);
    }
}

#pragma needs CL2.0 __opencl_c_pipes

// SPIR-V's null is zero.
bool is_valid_reserve_id(reserve_id_t id) { return ((Reservation)id != NO_RESERVATION) & ((Reservation)id != 0); }

#define PIPE_END(verb, Pipe, end) \
    reserve_id_t reserve_##verb##_pipe(Pipe p, uint count) { \
        return (reserve_id_t)reserve_packets(RING(p), end, count); \
    } \
    void commit_##verb##_pipe(Pipe p, reserve_id_t id) { commit_packets(RING(p), end, (Reservation)id); } \
    /* One packet, if a value of this size fits in it. */ \
    reserve_id_t __builtin_pipe_reserve(Pipe p, uint bytes) { \
        return (reserve_id_t)(bytes <= RING(p)->packet_bytes ? reserve_packets(RING(p), end, 1) : NO_RESERVATION); \
    } \
    /* Null if the reservation has no such packet, or the value does not fit. */ \
    global void *__builtin_pipe_packet(Pipe p, reserve_id_t id, uint index, uint bytes) { \
        global Ring *ring = RING(p); \
        ulong offset = ring->packets_offset + (ulong)reserved_packet(ring, (Reservation)id, index) * ring->packet_bytes; \
        bool is_there = (index < reserved_count(ring, (Reservation)id)) & (bytes <= ring->packet_bytes); \
        return is_there ? (global uchar *)ring + offset : 0; \
    } \
    uint get_pipe_max_packets(Pipe p) { return RING(p)->capacity; } \
    uint get_pipe_num_packets(Pipe p) { \
        ulong taken = __ir_atomic_load(&RING(p)->ends[READING].ticket, memory_order_acquire, memory_scope_device); \
        return min(PEEK(&RING(p)->ends[WRITING].ticket) - taken, (ulong)RING(p)->capacity); \
    } \
    reserve_id_t work_group_reserve_##verb##_pipe(Pipe p, uint count) { \
        local Reservation shared; \
        if (get_local_linear_id() == 0) \
            shared = reserve_packets(RING(p), end, count); \
        barrier(CLK_GLOBAL_MEM_FENCE); \
        Reservation id = shared; \
        MEET(); \
        return (reserve_id_t)id; \
    } \
    void work_group_commit_##verb##_pipe(Pipe p, reserve_id_t id) { \
        barrier(CLK_GLOBAL_MEM_FENCE); \
        if (get_local_linear_id() == 0) \
            commit_##verb##_pipe(p, id); \
        barrier(CLK_GLOBAL_MEM_FENCE); \
    } \
    NEEDS_SUB_GROUPS \
    reserve_id_t sub_group_reserve_##verb##_pipe(Pipe p, uint count) { \
        Reservation id = get_sub_group_local_id() == 0 ? reserve_packets(RING(p), end, count) : NO_RESERVATION; \
        sub_group_barrier(CLK_GLOBAL_MEM_FENCE); \
        return (reserve_id_t)__ir_whole_shuffle(id, 0); \
    } \
    void sub_group_commit_##verb##_pipe(Pipe p, reserve_id_t id) { \
        sub_group_barrier(CLK_GLOBAL_MEM_FENCE); \
        if (get_sub_group_local_id() == 0) \
            commit_##verb##_pipe(p, id); \
        sub_group_barrier(CLK_GLOBAL_MEM_FENCE); \
    } \
    END_NEEDS

PIPE_END(read, read_only pipe void, READING)
PIPE_END(write, write_only pipe void, WRITING)

#pragma needs end
