// Where a work-item is in its launch.

// The IR takes a constant dimension. Nearly every caller has one, and then these choices fold away.
#define QUERY(name, primitive, beyond) \
    size_t name(uint dimension) { \
        return pick(dimension == 0, primitive(0), \
                    pick(dimension == 1, primitive(1), pick(dimension == 2, primitive(2), beyond))); \
    }

QUERY(get_global_id, __ir_global_id, 0)
QUERY(get_local_id, __ir_local_id, 0)
QUERY(get_group_id, __ir_group_id, 0)
QUERY(get_global_offset, __ir_global_offset, 0)
QUERY(get_global_size, __ir_global_size, 1)
QUERY(get_local_size, __ir_local_size, 1)
QUERY(get_num_groups, __ir_group_count, 1)

uint get_work_dim(void) { return __ir_work_dim(); }

#pragma needs CL2.0

QUERY(get_enqueued_local_size, __ir_enqueued_local_size, 1)

size_t get_local_linear_id(void) {
    return (__ir_local_id(2) * __ir_local_size(1) + __ir_local_id(1)) * __ir_local_size(0) + __ir_local_id(0);
}

size_t get_global_linear_id(void) {
    size_t x = __ir_global_id(0) - __ir_global_offset(0);
    size_t y = __ir_global_id(1) - __ir_global_offset(1);
    size_t z = __ir_global_id(2) - __ir_global_offset(2);
    return (z * __ir_global_size(1) + y) * __ir_global_size(0) + x;
}

#pragma needs end
