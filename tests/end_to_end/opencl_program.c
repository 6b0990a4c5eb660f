// An ordinary OpenCL program, for `capture` to record. It prints a checksum of its results. With an
// argument it then does something unusual: "crash", "event" for a launch that waits for the host,
// or "dimensions" for one row of threads as a grid of one, two and three dimensions.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WIDTH = 32, HEIGHT = 16, COUNT = WIDTH * HEIGHT, GROUP = 64, PASSES = 3 };

static const char *source =
    "#include <scale.h>\n"
    "typedef float real;\n"
    "kernel void grow(global const real *in, global real *out, int width) {\n"
    "    const int i = get_global_id(1) * width + get_global_id(0);\n"
    "    out[i] = SCALE * in[i] + ADDED;\n"
    "}\n"
    "kernel void reverse(global real *from, global real *to, local real *tile) {\n"
    "    tile[get_local_id(0)] = from[get_global_id(0)];\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    to[get_global_id(0)] = tile[get_local_size(0) - 1 - get_local_id(0)];\n"
    "}\n";

static const char *dimensions_source =
    "kernel void count(global uint *out) { out[get_global_id(0)] = get_work_dim(); }\n";

static void set_buffers(cl_kernel kernel, cl_mem first, cl_mem second) {
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &first);
    clSetKernelArg(kernel, 1, sizeof(cl_mem), &second);
}

static void launch_in_each_dimension(cl_context context, cl_command_queue queue, cl_mem out) {
    cl_program program = clCreateProgramWithSource(context, 1, &dimensions_source, NULL, NULL);
    clBuildProgram(program, 0, NULL, "", NULL, NULL);
    cl_kernel count = clCreateKernel(program, "count", NULL);
    clSetKernelArg(count, 0, sizeof(cl_mem), &out);
    for (cl_uint dimensions = 1; dimensions <= 3; dimensions++)
        clEnqueueNDRangeKernel(queue, count, dimensions, NULL, (size_t[]){COUNT, 1, 1}, NULL, 0,
                               NULL, NULL);
    clFinish(queue);
}

int main(int argc, char **argv) {
    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    clGetPlatformIDs(1, &platform, NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    if (clBuildProgram(program, 1, &device, "-D ADDED=1 -I headers", NULL, NULL) != CL_SUCCESS)
        return EXIT_FAILURE;
    cl_kernel grow = clCreateKernel(program, "grow", NULL);
    cl_kernel reverse = clCreateKernel(program, "reverse", NULL);

    float values[COUNT];
    for (int i = 0; i < COUNT; i++)
        values[i] = (float)i;
    cl_mem buffers[] = {clCreateBuffer(context, CL_MEM_COPY_HOST_PTR | CL_MEM_HOST_NO_ACCESS,
                                       sizeof values, values, NULL),
                        clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, NULL)};
    clSetKernelArg(grow, 2, sizeof(int), &(int){WIDTH});
    for (int pass = 0; pass < PASSES; pass++) {
        set_buffers(grow, buffers[pass % 2], buffers[1 - pass % 2]);
        clEnqueueNDRangeKernel(queue, grow, 2, NULL, (size_t[]){WIDTH, HEIGHT}, NULL, 0, NULL,
                               NULL);
    }
    // It has no arguments yet, so OpenCL rejects this launch.
    const cl_int rejected =
        clEnqueueNDRangeKernel(queue, reverse, 1, NULL, &(size_t){COUNT}, NULL, 0, NULL, NULL);
    set_buffers(reverse, buffers[1], buffers[1]);
    clSetKernelArg(reverse, 2, GROUP * sizeof(float), NULL);
    cl_event gate =
        argc > 1 && strcmp(argv[1], "event") == 0 ? clCreateUserEvent(context, NULL) : NULL;
    clEnqueueNDRangeKernel(queue, reverse, 1, NULL, &(size_t){COUNT}, &(size_t){GROUP},
                           gate != NULL, gate ? &gate : NULL, NULL);
    if (gate)
        clSetUserEventStatus(gate, CL_COMPLETE);
    clEnqueueReadBuffer(queue, buffers[1], CL_TRUE, 0, sizeof values, values, 0, NULL, NULL);
    double checksum = 0;
    for (int i = 0; i < COUNT; i++)
        checksum += i * (double)values[i];
    printf("%g %.0f %d\n", values[0], checksum, rejected);
    fflush(stdout);
    if (argc > 1 && strcmp(argv[1], "crash") == 0) {
        set_buffers(grow, buffers[0], NULL);
        clEnqueueNDRangeKernel(queue, grow, 1, NULL, &(size_t){1}, NULL, 0, NULL, NULL);
        clFinish(queue);
    }
    if (argc > 1 && strcmp(argv[1], "dimensions") == 0)
        launch_in_each_dimension(context, queue, buffers[0]);
    _Exit(EXIT_SUCCESS);
}
