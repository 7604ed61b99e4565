KERNEL(sum_overflows) { out[ID] = in[ID] + (INT_MAX - 62); } // warning: portable
KERNEL(index_overflows) { out[ID] = ID * 0x4000000 / n; } // warning: portable
KERNEL(negation_overflows) { int least = INT_MIN + in[ID]; out[ID] = -least; } // warning: portable
KERNEL(long_overflows) { long big = LONG_MAX - 63 + in[ID]; out[ID] = ++big; } // warning: portable
KERNEL(long_product_overflows) { out[ID] = (1l << 58) * in[ID] >> 32; } // warning: portable
KERNEL(cast_out_of_range) { out[ID] = (uchar)(in[ID] * 4.1f); } // warning: portable
KERNEL(negative_to_unsigned) { out[ID] = convert_uint2_rte((float2)(0, in[ID] - 1.0f)).y; } // warning: portable
KERNEL(nan_to_integer) { out[ID] = sqrt(in[ID] - 1.0f); } // warning: portable

KERNEL(correct_arithmetic) {
    uint hash = in[ID] * 0x9e3779b9u + 0x80000000u;
    int4 wrapped = (int4)INT_MAX + ID;
    short narrow = SHRT_MAX;
    narrow += ID;
    out[ID] = hash ^ wrapped.x ^ narrow ^ in[ID] + (INT_MAX - 63) ^ convert_uchar_sat(in[ID] * 9.0f) ^ (uint)(-0.9f * (ID & 1));
}

KERNEL(waits_for_the_group_before) {
    if (ID == 0) atomic_xchg(out, 1);
    if (ID == 32) while (atomic_add(out, 0) == 0); // warning: portable
}

KERNEL(correct_retries) {
    for (int old = 0, seen; (seen = atomic_cmpxchg(out, old, old + 1)) != old;) old = seen;
    while (atomic_inc(more) < 200);
    for (int slot = ID / 2; atomic_cmpxchg(sink == none ? out : out + 1 + slot, 0, 1) && ++slot < 63;);
}
