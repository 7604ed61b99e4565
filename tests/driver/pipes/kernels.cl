// Each `put_*` writes the numbers of its work-items to a pipe, and each `get_*` reads as many.
#pragma OPENCL EXTENSION cl_khr_subgroups : enable

typedef struct { char tag; long2 twice; int number; } Packet;

static Packet packet(int number) {
    Packet made;
    made.tag = 'p', made.twice = (long2)(2 * number, -number), made.number = number;
    return made;
}

static int number(Packet p) { return p.tag == 'p' && p.twice.x == 2 * p.number && p.twice.y == -p.number ? p.number : -2; }

kernel void put_each(write_only pipe Packet p, global int *out) {
    Packet own = packet(get_global_id(0));
    out[get_global_id(0)] = write_pipe(p, &own);
}

kernel void get_each(read_only pipe Packet p, global int *out) {
    Packet own;
    out[get_global_id(0)] = read_pipe(p, &own) == 0 ? number(own) : -1;
}

#define RESERVING(name, scope, count, index) \
    kernel void put_##name(write_only pipe Packet p, global int *out) { \
        Packet own = packet(get_global_id(0)); \
        reserve_id_t id = scope##reserve_write_pipe(p, count); \
        out[get_global_id(0)] = -1; \
        if (is_valid_reserve_id(id)) { \
            out[get_global_id(0)] = write_pipe(p, id, index, &own); \
            scope##commit_write_pipe(p, id); \
        } \
    } \
    kernel void get_##name(read_only pipe Packet p, global int *out) { \
        Packet own; \
        reserve_id_t id = scope##reserve_read_pipe(p, count); \
        out[get_global_id(0)] = -1; \
        if (is_valid_reserve_id(id)) { \
            if (read_pipe(p, id, index, &own) == 0) \
                out[get_global_id(0)] = number(own); \
            scope##commit_read_pipe(p, id); \
        } \
    }

RESERVING(item, , 1, 0)
RESERVING(group, work_group_, get_local_size(0), get_local_id(0))
RESERVING(lanes, sub_group_, get_sub_group_size(), get_sub_group_local_id())

// One work-item, and an empty pipe of four packets.
kernel void edges(write_only pipe int to, read_only pipe int from, global int *out) {
    int values[3] = {7, 8, 9}, got = 0;
    reserve_id_t first = reserve_write_pipe(to, 2), second = reserve_write_pipe(to, 1);
    *out++ = is_valid_reserve_id(reserve_write_pipe(to, 2)) + is_valid_reserve_id(reserve_write_pipe(to, 5));
    *out++ = write_pipe(to, first, 2, &got);
    *out++ = write_pipe(to, second, 0, values + 2) + write_pipe(to, first, 1, values + 1) + write_pipe(to, first, 0, &values[0]);
    // Packets keep the order of their reservations, whichever is committed first.
    commit_write_pipe(to, second);
    *out++ = read_pipe(from, &got);
    commit_write_pipe(to, first);
    *out++ = get_pipe_num_packets(from) * 10 + get_pipe_max_packets(to);
    while (read_pipe(from, &got) == 0)
        *out++ = got;
    *out++ = got + get_pipe_num_packets(to);
}

// What is written before a packet can be read after it.
kernel void hand_over(write_only pipe int to, read_only pipe int from, global int *data, global int *out) {
    int own = get_global_id(0), other;
    data[own] = 3 * own;
    write_pipe(to, &own);
    out[own] = read_pipe(from, &other) != 0 || data[other] == 3 * other;
}
