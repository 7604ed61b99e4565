/* Spreads heat over a plate whose rows are split among MPI ranks, each with its own OpenCL context. The checksum does
 * not depend on the number of ranks.
 *
 *     mpicc mpi_stencil.c -lOpenCL -o mpi_stencil && cranecl run -- mpirun -n 4 ./mpi_stencil
 */
#define CL_TARGET_OPENCL_VERSION 120
#include "check.h"
#include <inttypes.h>
#include <mpi.h>
#include <string.h>

enum { WIDTH = 256, HEIGHT = 250, STEPS = 50, ROW_BYTES = WIDTH * sizeof(float) };

/* A strip has one more row above and below, which is a copy of a neighbour's or the plate's cold edge. */
static const char source[] = "kernel void spread(global const float *old, global float *next, int width) {\n"
                             "    int i = get_global_id(1) * width + get_global_id(0);\n"
                             "    next[i] = 0.2f * (old[i] + old[i - 1] + old[i + 1] + old[i - width] + old[i + width]);\n"
                             "}\n";

/* Sends one row of the strip to a rank, and receives another from a rank. */
static void pass_row(cl_command_queue queue, cl_mem strip, size_t sent_row, int to, size_t received_row, int from) {
    float sent[WIDTH], received[WIDTH] = {0};
    CHECK(clEnqueueReadBuffer(queue, strip, CL_TRUE, sent_row * ROW_BYTES, ROW_BYTES, sent, 0, NULL, NULL));
    MPI_Sendrecv(sent, WIDTH, MPI_FLOAT, to, 0, received, WIDTH, MPI_FLOAT, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    CHECK(clEnqueueWriteBuffer(queue, strip, CL_TRUE, received_row * ROW_BYTES, ROW_BYTES, received, 0, NULL, NULL));
}

int main(int argc, char **argv) {
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (ranks > HEIGHT) {
        fprintf(stderr, "the plate has rows for at most %d ranks\n", HEIGHT);
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
    const size_t first_row = HEIGHT * rank / ranks, rows = HEIGHT * (rank + 1) / ranks - first_row;
    const int above = rank > 0 ? rank - 1 : MPI_PROC_NULL, below = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL;

    static float heat[HEIGHT + 2][WIDTH];
    for (size_t row = 0; row < rows; row++)
        for (size_t column = 1; column + 1 < WIDTH; column++)
            heat[row + 1][column] = ((first_row + row) * 31 + column * 17) % 101;

    cl_int error;
    cl_platform_id platform;
    cl_device_id device;
    CHECK(clGetPlatformIDs(1, &platform, NULL));
    CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &device, NULL));
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &error);
    CHECK(error);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &error);
    CHECK(error);
    cl_kernel kernel = build_kernel(context, device, source, "spread");
    cl_mem strips[2];
    for (int i = 0; i < 2; i++) {
        strips[i] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, (rows + 2) * ROW_BYTES, heat, &error);
        CHECK(error);
    }

    const cl_int width = WIDTH;
    const size_t offset[] = {1, 1}, size[] = {WIDTH - 2, rows};
    CHECK(clSetKernelArg(kernel, 2, sizeof width, &width));
    for (int step = 0; step < STEPS; step++) {
        cl_mem old = strips[step % 2], next = strips[1 - step % 2];
        pass_row(queue, old, 1, above, rows + 1, below);
        pass_row(queue, old, rows, below, 0, above);
        CHECK(clSetKernelArg(kernel, 0, sizeof old, &old));
        CHECK(clSetKernelArg(kernel, 1, sizeof next, &next));
        CHECK(clEnqueueNDRangeKernel(queue, kernel, 2, offset, size, NULL, 0, NULL, NULL));
    }
    CHECK(clEnqueueReadBuffer(queue, strips[STEPS % 2], CL_TRUE, 0, (rows + 2) * ROW_BYTES, heat, 0, NULL, NULL));

    uint64_t own = 0, checksum;
    for (size_t row = 0; row < rows; row++)
        for (size_t column = 0; column < WIDTH; column++) {
            uint32_t bits;
            memcpy(&bits, &heat[row + 1][column], sizeof bits);
            own += (uint64_t)bits * ((first_row + row) * WIDTH + column + 1);
        }
    MPI_Reduce(&own, &checksum, 1, MPI_UINT64_T, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("checksum %" PRIu64 "\n", checksum);

    for (int i = 0; i < 2; i++)
        CHECK(clReleaseMemObject(strips[i]));
    CHECK(clReleaseKernel(kernel));
    CHECK(clReleaseCommandQueue(queue));
    CHECK(clReleaseContext(context));
    MPI_Finalize();
    return 0;
}
