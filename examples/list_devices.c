/* Lists every OpenCL platform and its devices.
 *
 *     cc list_devices.c -lOpenCL -o list_devices && cranecl run -- ./list_devices
 */
#define CL_TARGET_OPENCL_VERSION 300
#include "check.h"

enum { MOST = 16, TEXT_BYTES = 100 };

static void show_device(cl_device_id device) {
    char name[TEXT_BYTES], version[TEXT_BYTES], driver[TEXT_BYTES], language[TEXT_BYTES];
    cl_uint units;
    CHECK(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL));
    CHECK(clGetDeviceInfo(device, CL_DEVICE_VERSION, sizeof version, version, NULL));
    CHECK(clGetDeviceInfo(device, CL_DRIVER_VERSION, sizeof driver, driver, NULL));
    CHECK(clGetDeviceInfo(device, CL_DEVICE_OPENCL_C_VERSION, sizeof language, language, NULL));
    CHECK(clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL));
    printf("  Device: %s\n    Version: %s\n    Driver: %s\n    Language: %s\n    Compute units: %u\n", name, version,
           driver, language, units);
}

static void show_platform(cl_platform_id platform) {
    char name[TEXT_BYTES], vendor[TEXT_BYTES], version[TEXT_BYTES];
    CHECK(clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, NULL));
    CHECK(clGetPlatformInfo(platform, CL_PLATFORM_VENDOR, sizeof vendor, vendor, NULL));
    CHECK(clGetPlatformInfo(platform, CL_PLATFORM_VERSION, sizeof version, version, NULL));
    printf("Platform: %s\n  Vendor: %s\n  Version: %s\n", name, vendor, version);

    cl_device_id devices[MOST];
    cl_uint count = 0;
    cl_int error = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MOST, devices, &count);
    if (error == CL_DEVICE_NOT_FOUND)
        return;
    CHECK(error);
    for (cl_uint i = 0; i < count && i < MOST; i++)
        show_device(devices[i]);
}

int main(void) {
    cl_platform_id platforms[MOST];
    cl_uint count;
    CHECK(clGetPlatformIDs(MOST, platforms, &count));
    for (cl_uint i = 0; i < count && i < MOST; i++)
        show_platform(platforms[i]);
    return 0;
}
