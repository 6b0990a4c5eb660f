// The functions of NVIDIA's driver that the `cuda` backend calls, which are loaded at run time.
#ifndef DEVICE_CUDA_DRIVER_H
#define DEVICE_CUDA_DRIVER_H

#include <cuda.h>

#include "base/dynamic_loading.h"
#include "base/error.h"

// From cudaGL.h, which would bring in all of OpenGL's header.
CUresult cuGraphicsGLRegisterBuffer(CUgraphicsResource *resource, unsigned buffer, unsigned flags);
CUresult cuGLGetDevices_v2(unsigned *count, CUdevice *devices, unsigned capacity, int which);

// New headers map these names to versions that older drivers lack. The old versions read only the
// first fields of the struct.
#undef cuEventElapsedTime
#undef cuGraphAddKernelNode
#undef cuGraphExecKernelNodeSetParams
CUresult cuEventElapsedTime(float *milliseconds, CUevent from, CUevent to);
CUresult cuGraphAddKernelNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *dependencies,
                              size_t count, const CUDA_KERNEL_NODE_PARAMS *params);
CUresult cuGraphExecKernelNodeSetParams(CUgraphExec graph, CUgraphNode node,
                                        const CUDA_KERNEL_NODE_PARAMS *params);

// clang-format off
#define DRIVER_FUNCTIONS(X) \
    X(cuInit) X(cuDriverGetVersion) X(cuGetErrorString) X(cuDeviceGetCount) X(cuDeviceGet) \
    X(cuDeviceGetName) X(cuDeviceTotalMem) X(cuDeviceGetAttribute) X(cuDevicePrimaryCtxRetain) \
    X(cuDevicePrimaryCtxRelease) X(cuCtxSetCurrent) X(cuStreamCreate) X(cuStreamDestroy) \
    X(cuStreamSynchronize) X(cuEventCreate) X(cuEventDestroy) X(cuEventRecord) \
    X(cuEventSynchronize) X(cuEventElapsedTime) X(cuMemAlloc) X(cuMemFree) X(cuMemsetD8Async) \
    X(cuMemcpyHtoDAsync) X(cuMemcpyDtoHAsync) X(cuMemcpyDtoDAsync) X(cuModuleLoadData) \
    X(cuModuleUnload) X(cuModuleGetFunction) X(cuModuleGetGlobal) X(cuFuncGetAttribute) \
    X(cuFuncSetAttribute) \
    X(cuLaunchKernel) X(cuGraphicsMapResources) X(cuGraphicsUnmapResources) \
    X(cuGraphicsUnregisterResource) X(cuGraphicsResourceGetMappedPointer) X(cuMemHostAlloc) \
    X(cuMemFreeHost) X(cuOccupancyMaxActiveBlocksPerMultiprocessor) X(cuGraphCreate) \
    X(cuGraphDestroy) X(cuGraphAddKernelNode) X(cuGraphAddMemsetNode) X(cuGraphAddMemcpyNode) \
    X(cuGraphAddEventRecordNode) X(cuGraphInstantiateWithFlags) X(cuGraphExecDestroy) \
    X(cuGraphExecKernelNodeSetParams) X(cuGraphLaunch)
#define INTEROP_FUNCTIONS(X) X(cuGLGetDevices_v2) X(cuGraphicsGLRegisterBuffer)
// clang-format on

typedef struct {
    DRIVER_FUNCTIONS(LIBRARY_MEMBER)
    INTEROP_FUNCTIONS(LIBRARY_MEMBER)
    CUresult (*cuFuncGetParamInfo)(CUfunction, size_t, size_t *, size_t *); // NULL before 12.4.
    bool has_interop;
    int version; // 12040 is 12.4.
} Driver;

// Loads and initialises the driver. If there is none, the error says what to install.
bool cuda_load_driver(Driver *api, GError **error);

// Returns true for CUDA_SUCCESS. Otherwise it sets an error for the result that `call` returned.
bool cuda_check(const Driver *api, CUresult result, const char *call, GError **error);

// Calls the driver through `api`. Evaluates to false, with `error` set, if the call fails.
#define TRY(function, ...) cuda_check(api, api->function(__VA_ARGS__), #function, error)

#endif
