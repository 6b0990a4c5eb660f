// Records the launches of a CUDA program that runs on a real GPU. The linker's --wrap sends the
// program's calls of NAME to __wrap_NAME, and gives NVIDIA's own function the name __real_NAME.
//
// This asks the driver directly, so that the program's cudaGetLastError() sees nothing of it.
#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <stdio.h>

#include "capture_cuda.h"

// Calls a function of the driver, and returns whether it exists and has succeeded.
template <typename... Arguments> static bool driver(const char *name, Arguments... arguments) {
    static void *library = dlopen("libcuda.so.1", RTLD_LAZY);
    auto function = (int (*)(Arguments...))(library ? dlsym(library, name) : nullptr);
    return function && function(arguments...) == 0;
}

static KsAllocation find_allocation(const void *, uint64_t address) {
    enum { RANGE_START = 11, RANGE_SIZE = 12 }; // Of CUpointer_attribute.
    KsAllocation found = {0, 0};
    if (!driver("cuPointerGetAttribute", &found.address, (int)RANGE_START, address) ||
        !driver("cuPointerGetAttribute", &found.size, (int)RANGE_SIZE, address))
        found.size = 0;
    return found;
}

static bool read_allocation(const void *, KsAllocation allocation, void *bytes) {
    return driver("cuMemcpy", bytes, allocation.address, allocation.size);
}

struct Variable {
    const void *stand_in;
    const char *symbol;
    Variable *next;
};

static Variable *variables;

static void send_variables(KsCudaCapture *launch) {
    for (const Variable *variable = variables; variable; variable = variable->next) {
        void *address = nullptr;
        size_t size = 0;
        if (cudaGetSymbolAddress(&address, variable->stand_in) == cudaSuccess &&
            cudaGetSymbolSize(&size, variable->stand_in) == cudaSuccess)
            ks_send_cuda_variable(launch, variable->symbol, {(uint64_t)address, size});
    }
}

// Returns the kernel's symbol, or NULL if the launch is not to be recorded. A stream that is being
// captured into a graph runs nothing.
static const char *symbol_of(void *function, cudaStream_t stream) {
    const char *symbol = nullptr;
    int is_capturing = 0;
    static bool has_warned = false;
    if (!function || !driver("cuStreamIsCapturing", stream, &is_capturing) || is_capturing)
        return nullptr;
    if (!driver("cuFuncGetName", &symbol, function) && !has_warned) {
        fputs("kernelscope: recording on a GPU needs a driver for CUDA 12.4; use --device simt\n",
              stderr);
        has_warned = true;
    }
    return symbol;
}

template <typename Launch>
static cudaError_t record(void *function, dim3 grid, dim3 block, void **arguments,
                          size_t shared_bytes, cudaStream_t stream, Launch launch_kernel) {
    KsCudaCapture launch = {ks_capture_open(symbol_of(function, stream)), find_allocation,
                            read_allocation};
    if (launch.capture < 0 || !driver("cuCtxSynchronize")) {
        ks_capture_close(&launch.capture);
        return launch_kernel();
    }
    int device = 0;
    char name[128] = "";
    driver("cuCtxGetDevice", &device);
    driver("cuDeviceGetName", name, (int)sizeof name, device);
    ks_capture_send_text(&launch.capture, KS_FIELD_DEVICE, name);
    const unsigned sizes[2][3] = {{grid.x, grid.y, grid.z}, {block.x, block.y, block.z}};
    ks_send_cuda_grid(&launch, sizes[0], sizes[1], shared_bytes);
    send_variables(&launch);
    for (size_t i = 0, offset = 0, size = 0;
         driver("cuFuncGetParamInfo", function, i, &offset, &size); i++)
        ks_send_cuda_argument(&launch, arguments[i], size);
    ks_capture_send(&launch.capture, KS_FIELD_STARTED, nullptr, 0);
    const cudaError_t error = launch_kernel();
    if (error != cudaSuccess)
        ks_capture_send(&launch.capture, KS_FIELD_REJECTED, nullptr, 0);
    ks_send_cuda_results(&launch, error == cudaSuccess && driver("cuCtxSynchronize"));
    return error;
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names.
extern "C" {
void __real___cudaRegisterVar(void **, char *, char *, const char *, int, size_t, int, int);
void __wrap___cudaRegisterVar(void **module, char *stand_in, char *address, const char *symbol,
                              int is_extern, size_t size, int is_constant, int is_global) {
    variables = new Variable{stand_in, symbol, variables};
    __real___cudaRegisterVar(module, stand_in, address, symbol, is_extern, size, is_constant,
                             is_global);
}

cudaError_t __real_cudaLaunchKernel(const void *, dim3, dim3, void **, size_t, cudaStream_t);
cudaError_t __wrap_cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                                    size_t shared_bytes, cudaStream_t stream) {
    cudaFunction_t function = nullptr;
    if (getenv(KS_CAPTURE_VARIABLE))
        cudaGetFuncBySymbol(&function, kernel);
    return record(function, grid, block, arguments, shared_bytes, stream, [&] {
        return __real_cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
    });
}

#if CUDART_VERSION >= 13000
// From CUDA 13 on, <<<>>> launches through this.
cudaError_t __real___cudaLaunchKernel(void *, dim3, dim3, void **, size_t, cudaStream_t);
cudaError_t __wrap___cudaLaunchKernel(void *kernel, dim3 grid, dim3 block, void **arguments,
                                      size_t shared_bytes, cudaStream_t stream) {
    void *function = nullptr;
    if (getenv(KS_CAPTURE_VARIABLE) && cudaFree(nullptr) == cudaSuccess) // That makes a context.
        driver("cuKernelGetFunction", &function, kernel);
    return record(function, grid, block, arguments, shared_bytes, stream, [&] {
        return __real___cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
    });
}
#endif
}
// NOLINTEND(bugprone-reserved-identifier)
