#define SIZE 1
#define SIZE 2
#warning check the size
#pragma OPENCL EXTENSION cl_khr_mipmap_video : enable

int sign_of(int x) {
    if (x > 0) return 1;
}

kernel void doubtful(global int *out, global const int *in) {
    global float *reals = out;
    global int *writable = in;
    int pair[2] = {1, 2, 3};
    if (*out = 1) *out == 2;
    printf("%d %s\n", 1.0f, *out / 0, 3);
}
