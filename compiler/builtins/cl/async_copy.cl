// Copies between global and local memory. Each work-item copies its share at once, and waiting is a barrier.

static size_t group_items(void) { return __ir_local_size(0) * __ir_local_size(1) * __ir_local_size(2); }

// An element of type V is moved as a Whole, since three lanes are copied as four.
#define COPIES_BETWEEN(V, Whole, to_space, from_space, to_step, from_step) \
    event_t async_work_group_strided_copy(to_space V *to, const from_space V *from, size_t count, size_t stride, \
                                          event_t event) { \
        for (size_t i = get_local_linear_id(); i < count; i += group_items()) \
            ((to_space Whole *)to)[i * to_step] = ((const from_space Whole *)from)[i * from_step]; \
        return event; \
    } \
    event_t async_work_group_copy(to_space V *to, const from_space V *from, size_t count, event_t event) { \
        return async_work_group_strided_copy(to, from, count, (size_t)1, event); \
    }

// The processor's own prefetching is left to do the work.
#define COPIES_OF(V, Whole) \
    COPIES_BETWEEN(V, Whole, local, global, 1, stride) \
    COPIES_BETWEEN(V, Whole, global, local, stride, 1) \
    void prefetch(const global V *p, size_t count) {}

#define COPIES(T, S, U) \
    COPIES_OF(T, T) COPIES_OF(T##2, T##2) COPIES_OF(T##3, T##4) COPIES_OF(T##4, T##4) COPIES_OF(T##8, T##8) \
    COPIES_OF(T##16, T##16)
EACH_SCALAR(COPIES)

#define WAIT(space, unused) \
    void wait_group_events(int count, space event_t *events) { barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); }
WAIT(private, )
GENERIC_SPACE(WAIT, )

// A later copy may be shared out differently.
#pragma needs cl_khr_async_work_group_copy_fence
void async_work_group_copy_fence(cl_mem_fence_flags flags) { barrier(flags); }
#pragma needs end

// A work-item's share is whole lines. Offsets, lengths and areas count elements.
#define BLOCK_COPIES(to_space, from_space) \
    static void copy_line(to_space uchar *to, const from_space uchar *from, size_t bytes) { \
        for (size_t i = 0; i < bytes / 16; i++) \
            vstore16(vload16(i, from), i, to); \
        for (size_t i = bytes / 16 * 16; i < bytes; i++) \
            to[i] = from[i]; \
    } \
    event_t async_work_group_copy_2D2D(to_space void *to, size_t to_offset, const from_space void *from, \
                                       size_t from_offset, size_t element_bytes, size_t width, size_t lines, \
                                       size_t from_length, size_t to_length, event_t event) { \
        for (size_t line = get_local_linear_id(); line < lines; line += group_items()) \
            copy_line((to_space uchar *)to + (to_offset + line * to_length) * element_bytes, \
                      (const from_space uchar *)from + (from_offset + line * from_length) * element_bytes, \
                      width * element_bytes); \
        return event; \
    } \
    event_t async_work_group_copy_3D3D(to_space void *to, size_t to_offset, const from_space void *from, \
                                       size_t from_offset, size_t element_bytes, size_t width, size_t lines, \
                                       size_t planes, size_t from_length, size_t from_area, size_t to_length, \
                                       size_t to_area, event_t event) { \
        for (size_t plane = 0; plane < planes; plane++) \
            async_work_group_copy_2D2D(to, to_offset + plane * to_area, from, from_offset + plane * from_area, \
                                       element_bytes, width, lines, from_length, to_length, event); \
        return event; \
    }

#pragma needs cl_khr_extended_async_copies
BLOCK_COPIES(local, global)
BLOCK_COPIES(global, local)
#pragma needs end
