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

void wait_group_events(int count, private event_t *events) { barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); }
