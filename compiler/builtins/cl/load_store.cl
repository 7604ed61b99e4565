// Vectors from and to memory that is aligned only for their elements.

#define VLOAD(space, N, T) \
    T##N vload##N(size_t offset, const space T *p) { return __ir_load(p + offset * N, N); }
#define VSTORE(space, N, T) \
    void vstore##N(T##N data, size_t offset, space T *p) { __ir_store(p + offset * N, data); }
#define VLOAD_AND_VSTORE_OF_WIDTH(N, T) EACH_SPACE(VLOAD, N, T) EACH_WRITABLE_SPACE(VSTORE, N, T)
#define VLOAD_AND_VSTORE(T, S, U) EACH_VECTOR_WIDTH(VLOAD_AND_VSTORE_OF_WIDTH, T)
EACH_SCALAR(VLOAD_AND_VSTORE)

#define VLOAD_HALF(space, name, N, lanes, stride) \
    float##N name(size_t offset, const space half *p) { \
        return convert_float##N(__ir_load(p + offset * stride, lanes)); \
    }

#define VSTORE_HALF_IN_MODE(mode, space, name, R, N, stride) \
    void name##mode(R##N data, size_t offset, space half *p) { \
        __ir_store(p + offset * stride, convert_half##N##mode(data)); \
    }
#define VSTORE_HALF(...) \
    VSTORE_HALF_IN_MODE(, __VA_ARGS__) VSTORE_HALF_IN_MODE(_rte, __VA_ARGS__) VSTORE_HALF_IN_MODE(_rtz, __VA_ARGS__) \
    VSTORE_HALF_IN_MODE(_rtp, __VA_ARGS__) VSTORE_HALF_IN_MODE(_rtn, __VA_ARGS__)

#define HALF_ACCESS(load, store, N, lanes, stride) \
    EACH_SPACE(VLOAD_HALF, load##N, N, lanes, stride) \
    EACH_WRITABLE_SPACE(VSTORE_HALF, store##N, float, N, stride) \
    EACH_WRITABLE_SPACE(VSTORE_HALF, store##N, double, N, stride)

// In the aligned forms, three halves take the room of four.
#define HALF_VECTOR_ACCESS(N, unused) \
    HALF_ACCESS(vload_half, vstore_half, N, N, N) \
    HALF_ACCESS(vloada_half, vstorea_half, N, N, (N == 3 ? 4 : N))

HALF_ACCESS(vload_half, vstore_half, , 1, 1)
// The specification has no aligned scalar forms, but programs that were written for older compilers call them.
HALF_ACCESS(vloada_half, vstorea_half, , 1, 1)
EACH_VECTOR_WIDTH(HALF_VECTOR_ACCESS, )
