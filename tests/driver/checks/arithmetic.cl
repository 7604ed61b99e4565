KERNEL(by_zero) { out[ID] = n / in[ID]; } // error: arithmetic
KERNEL(remainder_by_zero) { out[ID] = (ulong)n % (ID - 9); } // error: arithmetic
KERNEL(one_lane_by_zero) { out[ID] = ((int4)n / (int4)(1, 2, ID, 4)).z; } // error: arithmetic
KERNEL(overflow) { out[ID] = (INT_MIN + ID) / (n - 65); } // error: arithmetic
KERNEL(wide_factor) { out[ID] = mul24(3, ID << 18); } // error: arithmetic
KERNEL(wide_lane) { out[ID] = mad24((uint2)(1, ID << 19), (uint2)2, (uint2)0).y; } // error: arithmetic

KERNEL(correct_limits) {
    out[ID] = (ID ? n / ID : 0) + INT_MIN / -2 + (int)(1.0f / ID) + mad24(-(1 << 23), (1 << 23) - 1, INT_MAX); // warning: portable
    more[ID] = mul24(0xffffffu, (uint)ID);
}
