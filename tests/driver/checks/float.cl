#define NUMBER ((float)in[ID])

KERNEL(division_by_zero) { out[ID] = as_int(1 / NUMBER); } // error: float
KERNEL(overflow) { out[ID] = as_int(NUMBER * 1e37f); } // error: float
KERNEL(outside_the_domain) { out[ID] = as_int(log((float2)(1, NUMBER - 1)).y); } // error: float
KERNEL(too_large_for_a_float) { out[ID] = as_int((float)(in[ID] * 1e37)); } // error: float

KERNEL(only_the_first) {
    float bad = sqrt(-NUMBER); // error: float
    out[ID] = as_int(exp(bad) * 2 + bad);
}

KERNEL(correct_given_values) {
    float2 pair = shuffle((float2)(INFINITY, NUMBER), (uint2)(1, 0));
    out[ID] = as_int(fmin(pair.x, pair.y) + nan(0u) + as_float(0x7f800000 + ID) - INFINITY * NUMBER);
}
