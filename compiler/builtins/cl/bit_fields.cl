// cl_khr_extended_bit_ops. T is the type, and S and U are the signed and the unsigned type of its size.

#pragma needs cl_khr_extended_bit_ops

// A shift can't move all the ones out.
#define LOW_ONES(U, count) pick(count, __ir_shr(GREATEST(U), BITS(U) - count), 0)

// These are not lanewise, since all lanes have the same offset and count.
#define BIT_FIELDS_OF_WIDTH(N, T, S, U) \
    T##N bitfield_insert(T##N base, T##N insert, uint offset, uint count) { \
        return bitselect(base, __ir_shl(insert, (T)offset), (T##N)(__ir_shl((T)LOW_ONES(U, count), offset))); \
    } \
    U##N bitfield_extract_unsigned(T##N base, uint offset, uint count) { \
        return __ir_and(__ir_shr(as_##U##N(base), (U)offset), LOW_ONES(U, count)); \
    } \
    S##N bitfield_extract_signed(T##N base, uint offset, uint count) { \
        S unused = BITS(T) - count; \
        return pick(count, __ir_shr(__ir_shl(as_##S##N(base), (S)(unused - offset)), unused), (S)0); \
    }

// Exchanges each group of this many bits with its neighbour.
#define SWAP_GROUPS(U, x, bits) \
    if (bits < BITS(U)) { \
        U lower = (U)(ULONG_MAX / ((1ul << bits) + 1)); \
        x = __ir_or(__ir_shl(__ir_and(x, lower), bits), __ir_and(__ir_shr(x, bits), lower)); \
    }

#define BIT_OPERATIONS(T, S, U) \
    EACH_WIDTH(BIT_FIELDS_OF_WIDTH, T, S, U) \
    LANEWISE T bit_reverse(T base) { \
        U x = base; \
        SWAP_GROUPS(U, x, 1) SWAP_GROUPS(U, x, 2) SWAP_GROUPS(U, x, 4) SWAP_GROUPS(U, x, 8) SWAP_GROUPS(U, x, 16) \
        SWAP_GROUPS(U, x, 32) \
        return x; \
    }
EACH_INTEGER(BIT_OPERATIONS)

#pragma needs end
