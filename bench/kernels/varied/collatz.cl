kernel void collatz(global int *steps) {
    uint n = get_global_id(0) % 100000 + 1;
    int count = 0;
    for (; n != 1; count++) n = n & 1 ? 3 * n + 1 : n / 2;
    steps[get_global_id(0)] = count;
}
