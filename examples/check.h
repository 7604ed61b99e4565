/* Error handling for the examples: any failure ends the program with a message. */
#pragma once
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(code) check(code, __FILE__, __LINE__)

static inline void check(cl_int code, const char *file, int line) {
    if (code != CL_SUCCESS) {
        fprintf(stderr, "%s:%d: OpenCL error %d\n", file, line, code);
        exit(EXIT_FAILURE);
    }
}

/* Builds the source and gives one of its kernels, or prints the build log. */
static inline cl_kernel build_kernel(cl_context context, cl_device_id device, const char *source, const char *name) {
    cl_int error;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &error);
    CHECK(error);
    if (clBuildProgram(program, 1, &device, "", NULL, NULL) != CL_SUCCESS) {
        static char log[1 << 16];
        CHECK(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL));
        fputs(log, stderr);
        exit(EXIT_FAILURE);
    }
    cl_kernel kernel = clCreateKernel(program, name, &error);
    CHECK(error);
    CHECK(clReleaseProgram(program));
    return kernel;
}
