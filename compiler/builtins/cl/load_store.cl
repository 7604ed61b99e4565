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
        return __from_half(__ir_load((const space ushort *)p + offset * stride, lanes)); \
    }

#define VSTORE_HALF_IN_MODE(name, mode, space, V, stride) \
    void name(V data, size_t offset, space half *p) { \
        __ir_store((space ushort *)p + offset * stride, __to_half##mode(data)); \
    }
#define VSTORE_HALF(space, name, V, stride) \
    VSTORE_HALF_IN_MODE(name, _rte, space, V, stride) \
    VSTORE_HALF_IN_MODE(name##_rte, _rte, space, V, stride) \
    VSTORE_HALF_IN_MODE(name##_rtz, _rtz, space, V, stride) \
    VSTORE_HALF_IN_MODE(name##_rtp, _rtp, space, V, stride) \
    VSTORE_HALF_IN_MODE(name##_rtn, _rtn, space, V, stride)

#define HALF_ACCESS(load, store, N, lanes, stride) \
    EACH_SPACE(VLOAD_HALF, load##N, N, lanes, stride) \
    EACH_WRITABLE_SPACE(VSTORE_HALF, store##N, float##N, stride) \
    EACH_WRITABLE_SPACE(VSTORE_HALF, store##N, double##N, stride)

// In the aligned forms, three halves take the room of four.
#define HALF_VECTOR_ACCESS(N, unused) \
    HALF_ACCESS(vload_half, vstore_half, N, N, N) \
    HALF_ACCESS(vloada_half, vstorea_half, N, N, (N == 3 ? 4 : N))

HALF_ACCESS(vload_half, vstore_half, , 1, 1)
// The specification has no aligned scalar forms, but programs that were written for older compilers call them.
HALF_ACCESS(vloada_half, vstorea_half, , 1, 1)
EACH_VECTOR_WIDTH(HALF_VECTOR_ACCESS, )
