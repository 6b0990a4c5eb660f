#include "device/cuda_driver.h"

bool cuda_check(const Driver *api, CUresult result, const char *call, GError **error) {
    if (result == CUDA_SUCCESS)
        return true;
    const char *reason = "unknown error";
    api->cuGetErrorString(result, &reason);
    if (result == CUDA_ERROR_OUT_OF_MEMORY)
        return refusal(error, "the GPU is out of memory; choose a smaller size");
    if (result == CUDA_ERROR_ILLEGAL_ADDRESS || result == CUDA_ERROR_INVALID_ADDRESS_SPACE ||
        result == CUDA_ERROR_MISALIGNED_ADDRESS)
        return failure(error, "%s (%d); look for an index out of range", reason, result);
    return failure(error, "%s: %s (%d)", call, reason ? reason : "unknown error", result);
}

bool cuda_load_driver(Driver *api, GError **error) {
    GModule *module = library_open("libcuda.so.1");
    if (!module)
        return failure(error, "there is no NVIDIA driver (libcuda.so.1); if this machine has an "
                              "NVIDIA GPU, install its driver");
    if (!(true DRIVER_FUNCTIONS(LIBRARY_LOAD)))
        return failure(error, "the NVIDIA driver is too old; install one for CUDA 11.7 or later");
    g_module_symbol(module, "cuFuncGetParamInfo", (void **)&api->cuFuncGetParamInfo);
    api->has_interop = true INTEROP_FUNCTIONS(LIBRARY_LOAD);
    if (TRY(cuInit, 0) && TRY(cuDriverGetVersion, &api->version))
        return true;
    g_prefix_error(error, "the NVIDIA driver found no working GPU; if there is one, restart the "
                          "machine or reload nvidia_uvm. ");
    return false;
}
