// seed 1022857, dimensions 3, global [4, 1, 1], local [4, 1, 1], offset [0, 0, 0]
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
uint fold_half(half v) { return v == v ? as_ushort(v) : 7; }
kernel void k(global uint *results) {
    size_t gs = ((get_global_id(2)) * get_global_size(1) + get_global_id(1)) * get_global_size(0) + get_global_id(0);
    int gi = gs;
    uint h = 1;
    {
        int n3 = ((uint)1) % 4;
        if (((int)0)) goto middle_n3;
        top_n3: {
            {
                int n5 = (uint)gi % 4;
                top_n5: {
                    {
                        int n6 = ((uint)1) % 4;
                        top_n6: {
                            switch (((uint)1) % 7) {
                                default: {
                                    { uint lane = get_sub_group_local_id(), lanes = get_max_sub_group_size(), by = 2, from = lane / 4 * 4 + (lane + by) % 4; half sent = ((half)1), got = sub_group_clustered_rotate(sent, by, 4); uint4 active = sub_group_ballot(1); if (from < lanes && sub_group_ballot_bit_extract(active, from)) h = h * 31 + fold_half(got); }
                                } break;
                            }
                        }
                        middle_n6: {
                        }
                        if (n6-- > 0) goto top_n6;
                    }
                }
                middle_n5: {
                }
                if (n5-- > 0) goto top_n5;
            }
        }
        middle_n3: {
        }
        if (n3-- > 0) goto top_n3;
    }
    results[gi] = h;
}
