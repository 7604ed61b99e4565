kernel void k(global int *out, local int *shared, pipe int numbers) {
    int count = 0;
    int (^one)(void) = ^{ return 1; };
    ^{ count = one(); }();
    ^{ if (*out) return 1; return 0.5f; }();
    one = one;
    write_pipe(numbers, out);
    read_pipe(numbers, (global float *)out);
    enqueue_kernel(get_default_queue(), 0, ndrange_1D(1), ^{ *out = *shared; });
    enqueue_kernel(get_default_queue(), 0, ndrange_1D(1), ^(local void *p) {});
    enqueue_kernel(get_default_queue(), 0, 64, ^{});
    reserve_write_pipe(numbers, 1);
    (count ? one : one)();
    ^{ if (*out) return 1; }();
    struct { pipe int member; } holder;
    int (^empty)(void) = {};
}
