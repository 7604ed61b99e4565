int first(int x) {
    int y = x + 1
    int z = (y * 2;
    for (int i = 0; i < ; i++) { y += i; }
    return y + z + missing;
}

struct Broken { int a b; };

kernel void second(global int *out) {
    *out = first(1) “+” 2;
    *out = 1.0q + 09;
    if (*out) {
}
