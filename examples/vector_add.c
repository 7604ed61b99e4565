/* Adds two vectors on the default device of every platform, and checks the sums.
 *
 *     cc vector_add.c -lOpenCL -o vector_add && cranecl run -- ./vector_add
 */
#define CL_TARGET_OPENCL_VERSION 120
#include "check.h"

enum { MOST_PLATFORMS = 16, LENGTH = 100003, GROUP = 64 };

static const char source[] = "kernel void add(global const float *a, global const float *b, global float *sum, int n) {\n"
                             "    int i = get_global_id(0);\n"
                             "    if (i < n)\n"
                             "        sum[i] = a[i] + b[i];\n"
                             "}\n";

static float vectors[3][LENGTH];

/* Gives the number of wrong sums. */
static int add_on(cl_device_id device) {
    const cl_int length = LENGTH;
    for (int i = 0; i < length; i++) {
        vectors[0][i] = i;
        vectors[1][i] = 0.5f * i;
        vectors[2][i] = -1;
    }

    cl_int error;
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &error);
    CHECK(error);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &error);
    CHECK(error);
    cl_kernel kernel = build_kernel(context, device, source, "add");
    cl_mem buffers[3];
    for (int i = 0; i < 3; i++) {
        buffers[i] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof vectors[i], vectors[i], &error);
        CHECK(error);
        CHECK(clSetKernelArg(kernel, i, sizeof buffers[i], &buffers[i]));
    }
    CHECK(clSetKernelArg(kernel, 3, sizeof length, &length));

    const size_t local = GROUP, global = (LENGTH + GROUP - 1) / GROUP * GROUP;
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL));
    CHECK(clEnqueueReadBuffer(queue, buffers[2], CL_TRUE, 0, sizeof vectors[2], vectors[2], 0, NULL, NULL));

    for (int i = 0; i < 3; i++)
        CHECK(clReleaseMemObject(buffers[i]));
    CHECK(clReleaseKernel(kernel));
    CHECK(clReleaseCommandQueue(queue));
    CHECK(clReleaseContext(context));

    int wrong = 0;
    for (int i = 0; i < length; i++)
        wrong += vectors[2][i] != 1.5f * i;
    return wrong;
}

int main(void) {
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint count;
    CHECK(clGetPlatformIDs(MOST_PLATFORMS, platforms, &count));
    int status = EXIT_SUCCESS;
    for (cl_uint i = 0; i < count && i < MOST_PLATFORMS; i++) {
        char name[100];
        cl_device_id device;
        CHECK(clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL));
        CHECK(clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_DEFAULT, 1, &device, NULL));
        int wrong = add_on(device);
        printf("%s: %d of %d sums are right\n", name, LENGTH - wrong, LENGTH);
        if (wrong)
            status = EXIT_FAILURE;
    }
    return status;
}
