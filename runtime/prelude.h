// What nvcc declares at the top of every .cu file, for a whole program that clang builds without
// the CUDA Toolkit. It reuses the kernels' preludes, and adds the runtime's C++ functions.
//
// The built-in functions are for the device only, so that they overload the C library's. They come
// first, since <cmath> takes into namespace std only what has been declared by then.
#define KS_WHOLE_PROGRAM
#pragma clang attribute push(__attribute__((always_inline)), apply_to = function)
#pragma clang attribute push(__attribute__((nodebug)), apply_to = hasType(functionType))
#include "prelude/simt_cuda.h"
#pragma clang attribute push(__attribute__((device)), apply_to = function)
#include "prelude/simt_intrinsics.h"
#include "prelude/simt_math.h"
#include "prelude/simt_sync.h"

static inline void __assert_fail(const char *condition, const char *, unsigned, const char *) {
    __assertfail(condition, 0, 0, 0, 1);
}
static inline void *memcpy(void *to, const void *from, size_t size) {
    return __builtin_memcpy(to, from, size);
}
static inline void *memset(void *to, int byte, size_t size) {
    return __builtin_memset(to, byte, size);
}
#pragma clang attribute pop
#pragma clang attribute pop
#pragma clang attribute pop

// clang's <new> needs these to be declared. simt refuses a kernel that calls them.
extern "C" __device__ void *malloc(size_t size);
extern "C" __device__ void free(void *address);

#include <assert.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "cuda_runtime_api.h"

// CUDA has these on the host too.
#define KS_HOST_MIN_MAX(T)              \
    static inline T min(T a, T b) {     \
        return b < a || a != a ? b : a; \
    }                                   \
    static inline T max(T a, T b) {     \
        return a < b || a != a ? b : a; \
    }
KS_HOST_MIN_MAX(int)
KS_HOST_MIN_MAX(unsigned)
KS_HOST_MIN_MAX(long)
KS_HOST_MIN_MAX(unsigned long)
KS_HOST_MIN_MAX(long long)
KS_HOST_MIN_MAX(unsigned long long)
KS_HOST_MIN_MAX(float)
KS_HOST_MIN_MAX(double)
KS_MIXED(min)
KS_MIXED(max)
static inline float rsqrtf(float a) {
    return 1 / sqrtf(a);
}
static inline double rsqrt(double a) {
    return 1 / sqrt(a);
}

// The overloads that spare a program its casts.

#define KS_ANY_POINTER(name)                                   \
    template <typename T, typename... Rest>                    \
    cudaError_t name(T **address, size_t size, Rest... rest) { \
        return name((void **)address, size, rest...);          \
    }
KS_ANY_POINTER(cudaMalloc)
KS_ANY_POINTER(cudaMallocAsync)
KS_ANY_POINTER(cudaMallocManaged)
template <typename T> cudaError_t cudaHostAlloc(T **address, size_t size, unsigned flags) {
    return cudaHostAlloc((void **)address, size, flags);
}
template <typename T> cudaError_t cudaMallocHost(T **address, size_t size, unsigned flags = 0) {
    return cudaHostAlloc((void **)address, size, flags);
}
template <typename T>
cudaError_t cudaMallocPitch(T **address, size_t *pitch, size_t width, size_t height) {
    return cudaMallocPitch((void **)address, pitch, width, height);
}
template <typename T>
cudaError_t cudaHostGetDevicePointer(T **on_device, void *on_host, unsigned flags) {
    return cudaHostGetDevicePointer((void **)on_device, on_host, flags);
}
static inline cudaError_t cudaEventCreate(cudaEvent_t *event, unsigned flags) {
    return cudaEventCreateWithFlags(event, flags);
}
static inline cudaExtent make_cudaExtent(size_t width, size_t height, size_t depth) {
    return {width, height, depth};
}

template <typename T> cudaError_t cudaGetSymbolAddress(void **address, const T &symbol) {
    return cudaGetSymbolAddress(address, (const void *)&symbol);
}
template <typename T> cudaError_t cudaGetSymbolSize(size_t *size, const T &symbol) {
    return cudaGetSymbolSize(size, (const void *)&symbol);
}
template <typename T>
cudaError_t cudaMemcpyToSymbol(const T &symbol, const void *from, size_t size, size_t offset = 0,
                               cudaMemcpyKind kind = cudaMemcpyHostToDevice) {
    return cudaMemcpyToSymbol((const void *)&symbol, from, size, offset, kind);
}
template <typename T>
cudaError_t cudaMemcpyFromSymbol(void *to, const T &symbol, size_t size, size_t offset = 0,
                                 cudaMemcpyKind kind = cudaMemcpyDeviceToHost) {
    return cudaMemcpyFromSymbol(to, (const void *)&symbol, size, offset, kind);
}
template <typename T>
cudaError_t cudaMemcpyToSymbolAsync(const T &symbol, const void *from, size_t size,
                                    size_t offset = 0, cudaMemcpyKind kind = cudaMemcpyHostToDevice,
                                    cudaStream_t = 0) {
    return cudaMemcpyToSymbol(symbol, from, size, offset, kind);
}
template <typename T>
cudaError_t cudaMemcpyFromSymbolAsync(void *to, const T &symbol, size_t size, size_t offset = 0,
                                      cudaMemcpyKind kind = cudaMemcpyDeviceToHost,
                                      cudaStream_t = 0) {
    return cudaMemcpyFromSymbol(to, symbol, size, offset, kind);
}

template <typename T>
cudaError_t cudaLaunchKernel(T *kernel, dim3 grid, dim3 block, void **arguments,
                             size_t shared_bytes = 0, cudaStream_t stream = 0) {
    return cudaLaunchKernel((const void *)kernel, grid, block, arguments, shared_bytes, stream);
}
template <typename T> cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, T *kernel) {
    return cudaFuncGetAttributes(attributes, (const void *)kernel);
}
template <typename T>
cudaError_t cudaFuncSetAttribute(T *kernel, cudaFuncAttribute attribute, int value) {
    return cudaFuncSetAttribute((const void *)kernel, attribute, value);
}
template <typename T> cudaError_t cudaFuncSetCacheConfig(T *kernel, cudaFuncCache config) {
    return cudaFuncSetCacheConfig((const void *)kernel, config);
}
template <typename T>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, T kernel, int block_size,
                                                          size_t shared_bytes) {
    return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, (const void *)kernel,
                                                                  block_size, shared_bytes, 0);
}

// The largest block fills a simulated multiprocessor, as registers set no limit there.
template <typename T>
cudaError_t cudaOccupancyMaxPotentialBlockSize(int *min_grid_size, int *block_size, T kernel,
                                               size_t shared_bytes = 0, int limit = 0) {
    cudaFuncAttributes attributes = {};
    int blocks = 0;
    cudaFuncGetAttributes(&attributes, (const void *)kernel);
    cudaDeviceGetAttribute(min_grid_size, cudaDevAttrMultiProcessorCount, 0);
    *block_size = min(attributes.maxThreadsPerBlock, limit > 0 ? limit : INT_MAX);
    const cudaError_t error =
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, *block_size, shared_bytes);
    *min_grid_size *= blocks;
    return error;
}
