// CUDA's runtime, for a user's program that runs on simt. It is built beside the program, with the
// same headers: ours, or the toolkit's. Memory and launches are left to Kernelscope (host.h).
//
// Every call finishes before it returns. That is one of the orders that streams allow, so a stream
// is only a name here, and an event is only a time.
#ifdef KS_HAS_TOOLKIT
#include <cuda_runtime_api.h>
#else
struct dim3 {
    unsigned x, y, z;
};
#include "cuda_runtime_api.h"
#endif

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "attributes.h"
#include "errors.h"
#include "host.h"

#define HOST ks_cuda_host()

// Errors.

static thread_local cudaError_t last_error;

static cudaError_t result(int code = KS_CUDA_SUCCESS) {
    code = HOST->sticky_error() != 0 ? HOST->sticky_error() : code;
    if (code != 0)
        last_error = (cudaError_t)code;
    return (cudaError_t)code;
}

// For a call that is refused here. A program may ignore the code, so the user is told too.
static cudaError_t refuse(cudaError_t error, const char *why = nullptr) {
    HOST->explain(why ? why : cudaGetErrorString(error), false);
    return result(error);
}

// Defines a function that has nothing to do here. Its parameters may differ between toolkits.
#define DOES_NOTHING(name)                         \
    extern "C" cudaError_t ks_##name() asm(#name); \
    cudaError_t ks_##name() {                      \
        return result();                           \
    }

cudaError_t cudaPeekAtLastError() {
    return last_error;
}

cudaError_t cudaGetLastError() {
    const cudaError_t error = last_error;
    if (error != HOST->sticky_error())
        last_error = cudaSuccess;
    return error;
}

const char *cudaGetErrorName(cudaError_t error) {
#define NAME(name, number, text) error == (number) ? #name:
    return KS_EACH_CUDA_ERROR(NAME) "unrecognized error code";
}

const char *cudaGetErrorString(cudaError_t error) {
#define TEXT(name, number, text) error == (number) ? (text):
    return KS_EACH_CUDA_ERROR(TEXT) "unrecognized error code";
}

// The device.

static cudaError_t refuse_device() {
    return refuse(cudaErrorInvalidDevice, "simt has only one device, and its number is 0");
}

#define CONSTANT(name, number, value) static const int simt_##name = (value);
KS_EACH_CUDA_ATTRIBUTE(CONSTANT)
#define SIMT(name) simt_cudaDevAttr##name

template <typename T> static cudaError_t give(T *to, T value) {
    if (to)
        *to = value;
    return to ? result() : refuse(cudaErrorInvalidValue);
}

cudaError_t cudaGetDeviceCount(int *count) {
    return give(count, 1);
}

cudaError_t cudaGetDevice(int *device) {
    return give(device, 0);
}

cudaError_t cudaSetDevice(int device) {
    return device == 0 ? result() : refuse_device();
}

cudaError_t cudaChooseDevice(int *device, const cudaDeviceProp *) {
    return give(device, 0);
}

// There is one device, which is not its own peer.
cudaError_t cudaDeviceCanAccessPeer(int *can, int device, int peer) {
    return device == 0 && peer == 0 ? give(can, 0) : refuse_device();
}

cudaError_t cudaDeviceEnablePeerAccess(int, unsigned) {
    return refuse_device();
}

cudaError_t cudaDeviceDisablePeerAccess(int) {
    return refuse_device();
}

static cudaFuncCache cache_config; // It is only a preference, and simt has no cache.

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache config) {
    cache_config = config;
    return result();
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache *config) {
    return give(config, cache_config);
}

// Banks have been four bytes wide since compute capability 5.0, whatever a program asks for.
cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig *config) {
    return give(config, cudaSharedMemBankSizeFourByte);
}

cudaError_t cudaDriverGetVersion(int *version) {
    return give(version, CUDART_VERSION);
}

cudaError_t cudaRuntimeGetVersion(int *version) {
    return give(version, CUDART_VERSION);
}

cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest) {
    if (least)
        *least = 0;
    return greatest ? give(greatest, 0) : result();
}

cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute, int device) {
#define VALUE(name, number, given) (int)attribute == (number) ? (given):
    return device != 0 ? refuse_device() : give(value, KS_EACH_CUDA_ATTRIBUTE(VALUE) 0);
}

cudaError_t cudaMemGetInfo(size_t *available, size_t *total) {
    HOST->memory_info(available, total);
    return result();
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp *to, int device) {
    if (device != 0 || !to)
        return to ? refuse_device() : refuse(cudaErrorInvalidValue);
    *to = {};
    strcpy(to->name, "Kernelscope simt");
    size_t available = 0;
    HOST->memory_info(&available, &to->totalGlobalMem);
    to->major = SIMT(ComputeCapabilityMajor);
    to->minor = SIMT(ComputeCapabilityMinor);
    to->multiProcessorCount = SIMT(MultiProcessorCount);
    to->warpSize = SIMT(WarpSize);
    to->maxThreadsPerBlock = SIMT(MaxThreadsPerBlock);
    to->maxThreadsDim[0] = SIMT(MaxBlockDimX);
    to->maxThreadsDim[1] = SIMT(MaxBlockDimY);
    to->maxThreadsDim[2] = SIMT(MaxBlockDimZ);
    to->maxGridSize[0] = SIMT(MaxGridDimX);
    to->maxGridSize[1] = SIMT(MaxGridDimY);
    to->maxGridSize[2] = SIMT(MaxGridDimZ);
    to->maxThreadsPerMultiProcessor = SIMT(MaxThreadsPerMultiProcessor);
    to->maxBlocksPerMultiProcessor = SIMT(MaxBlocksPerMultiprocessor);
    to->regsPerBlock = to->regsPerMultiprocessor = SIMT(MaxRegistersPerBlock);
    to->totalConstMem = SIMT(TotalConstantMemory);
    to->sharedMemPerBlock = SIMT(MaxSharedMemoryPerBlock);
    to->sharedMemPerBlockOptin = to->sharedMemPerMultiprocessor = KS_CUDA_MAX_SHARED;
    to->memPitch = SIMT(MaxGridDimX);
    to->memoryBusWidth = SIMT(GlobalMemoryBusWidth);
    to->l2CacheSize = SIMT(L2CacheSize);
    to->asyncEngineCount = to->concurrentKernels = to->canMapHostMemory = 1;
    to->unifiedAddressing = to->managedMemory = to->concurrentManagedAccess = 1;
#if CUDART_VERSION < 13000
    to->clockRate = SIMT(ClockRate);
    to->memoryClockRate = SIMT(MemoryClockRate);
    to->deviceOverlap = to->kernelExecTimeoutEnabled = 1;
#endif
    return result();
}

cudaError_t cudaDeviceReset() {
    HOST->reset();
    cache_config = cudaFuncCachePreferNone;
    return last_error = cudaSuccess;
}

extern "C" cudaError_t ks_thread_exit() asm("cudaThreadExit");
cudaError_t ks_thread_exit() {
    return cudaDeviceReset();
}

DOES_NOTHING(cudaDeviceSynchronize)
DOES_NOTHING(cudaThreadSynchronize)
DOES_NOTHING(cudaSetDeviceFlags)
DOES_NOTHING(cudaDeviceSetLimit)
DOES_NOTHING(cudaDeviceSetSharedMemConfig)
DOES_NOTHING(cudaProfilerStart)
DOES_NOTHING(cudaProfilerStop)

// Memory.

cudaError_t cudaMalloc(void **address, size_t size) {
    return result(HOST->allocate(address, size, KS_CUDA_DEVICE));
}

cudaError_t cudaMallocAsync(void **address, size_t size, cudaStream_t) {
    return cudaMalloc(address, size);
}

cudaError_t cudaMallocPitch(void **address, size_t *pitch, size_t width, size_t height) {
    const size_t alignment = 512;
    size_t size = 0;
    *pitch = (width + alignment - 1) / alignment * alignment;
    return __builtin_mul_overflow(*pitch, height, &size) ? refuse(cudaErrorMemoryAllocation)
                                                         : cudaMalloc(address, size);
}

cudaError_t cudaMalloc3D(cudaPitchedPtr *pointer, cudaExtent extent) {
    *pointer = {nullptr, 0, extent.width, extent.height};
    return cudaMallocPitch(&pointer->ptr, &pointer->pitch, extent.width,
                           extent.height * extent.depth);
}

cudaError_t cudaMallocManaged(void **address, size_t size, unsigned) {
    return result(HOST->allocate(address, size, KS_CUDA_MANAGED));
}

cudaError_t cudaHostAlloc(void **address, size_t size, unsigned) {
    return result(HOST->allocate(address, size, KS_CUDA_PINNED));
}

cudaError_t cudaMallocHost(void **address, size_t size) {
    return cudaHostAlloc(address, size, 0);
}

cudaError_t cudaHostRegister(void *address, size_t size, unsigned) {
    return result(HOST->pin(address, size));
}

cudaError_t cudaHostUnregister(void *address) {
    return cudaFreeHost(address);
}

cudaError_t cudaHostGetDevicePointer(void **on_device, void *on_host, unsigned) {
    *on_device = on_host;
    return HOST->place_of(on_host) == KS_CUDA_PINNED
               ? result()
               : refuse(cudaErrorInvalidValue, "the memory is not pinned");
}

cudaError_t cudaFree(void *address) {
    return result(HOST->release(address, false));
}

cudaError_t cudaFreeAsync(void *address, cudaStream_t) {
    return cudaFree(address);
}

cudaError_t cudaFreeHost(void *address) {
    return result(HOST->release(address, true));
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes *to, const void *address) {
    *to = {};
    to->type = (cudaMemoryType)HOST->place_of(address);
    to->devicePointer = to->type == cudaMemoryTypeUnregistered ? nullptr : (void *)address;
    to->hostPointer = to->type == cudaMemoryTypeDevice ? nullptr : (void *)address;
    return result();
}

DOES_NOTHING(cudaMemPrefetchAsync)
DOES_NOTHING(cudaMemAdvise)
DOES_NOTHING(cudaStreamAttachMemAsync)

cudaError_t cudaMemcpy(void *to, const void *from, size_t size, cudaMemcpyKind kind) {
    return result(HOST->copy(to, from, size, kind));
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t size, cudaMemcpyKind kind,
                            cudaStream_t) {
    return cudaMemcpy(to, from, size, kind);
}

cudaError_t cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                         size_t width, size_t height, cudaMemcpyKind kind) {
    if (width > to_pitch || width > from_pitch)
        return refuse(cudaErrorInvalidPitchValue, "a row is wider than its pitch");
    int code = cudaSuccess;
    for (size_t row = 0; code == 0 && row < height; row++)
        code = HOST->copy((char *)to + row * to_pitch, (const char *)from + row * from_pitch, width,
                          kind);
    return result(code);
}

cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                              size_t width, size_t height, cudaMemcpyKind kind, cudaStream_t) {
    return cudaMemcpy2D(to, to_pitch, from, from_pitch, width, height, kind);
}

cudaError_t cudaMemset(void *address, int byte, size_t size) {
    return result(HOST->fill(address, byte, size));
}

cudaError_t cudaMemsetAsync(void *address, int byte, size_t size, cudaStream_t) {
    return cudaMemset(address, byte, size);
}

cudaError_t cudaMemset2D(void *address, size_t pitch, int byte, size_t width, size_t height) {
    if (width > pitch)
        return refuse(cudaErrorInvalidValue, "a row is wider than its pitch");
    int code = cudaSuccess;
    for (size_t row = 0; code == 0 && row < height; row++)
        code = HOST->fill((char *)address + row * pitch, byte, width);
    return result(code);
}

// The linker sends the program's calls of the C and C++ allocators here, so that a copy can be
// checked against the size of its block on the host. _Znam is new[], and _Zd… are kinds of delete.

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names.
#define WRAP_ALLOCATOR(name, parameters, arguments, size) \
    extern "C" void *__real_##name parameters;            \
    extern "C" void *__wrap_##name parameters {           \
        void *start = __real_##name arguments;            \
        HOST->note_allocated(start, size);                \
        return start;                                     \
    }
#define WRAP_DEALLOCATOR(name, parameters, arguments) \
    extern "C" void __real_##name parameters;         \
    extern "C" void __wrap_##name parameters {        \
        HOST->note_freed(start);                      \
        __real_##name arguments;                      \
    }
WRAP_ALLOCATOR(malloc, (size_t size), (size), size)
WRAP_ALLOCATOR(calloc, (size_t count, size_t size), (count, size), (count * size))
WRAP_ALLOCATOR(_Znam, (size_t size), (size), size)
WRAP_DEALLOCATOR(free, (void *start), (start))
WRAP_DEALLOCATOR(_ZdaPv, (void *start), (start))
WRAP_DEALLOCATOR(_ZdlPv, (void *start), (start))
WRAP_DEALLOCATOR(_ZdaPvm, (void *start, size_t size), (start, size))
WRAP_DEALLOCATOR(_ZdlPvm, (void *start, size_t size), (start, size))

extern "C" void *__real_realloc(void *old, size_t size);
extern "C" void *__wrap_realloc(void *old, size_t size) {
    HOST->note_freed(old);
    void *start = __real_realloc(old, size);
    HOST->note_allocated(start, size);
    return start;
}
// NOLINTEND(bugprone-reserved-identifier)

// Before main() runs, the compiler's own code registers each kernel and each variable of the
// device. On the host, the program knows one by the address of a stand-in.

struct Symbol {
    const void *stand_in;
    const char *name;
    size_t max_dynamic_shared; // 0 unless the program has raised it.
    Symbol *next;
};

static Symbol *symbols;

static void add_symbol(const void *stand_in, const char *name) {
    Symbol *symbol = (Symbol *)malloc(sizeof *symbol);
    *symbol = {stand_in, name, 0, symbols};
    symbols = symbol;
}

static Symbol *symbol_of(const void *stand_in) {
    Symbol *symbol = symbols;
    while (symbol && symbol->stand_in != stand_in)
        symbol = symbol->next;
    return symbol;
}

// NOLINTBEGIN(bugprone-reserved-identifier): the compilers choose these names.
extern "C" {
void **__cudaRegisterFatBinary(void *) {
    return (void **)&symbols;
}

void __cudaRegisterFatBinaryEnd(void **) {
}

void __cudaUnregisterFatBinary(void **) {
}

char __cudaInitModule(void **) {
    return 1;
}

void __cudaRegisterFunction(void **, const void *stand_in, char *, const char *name) {
    add_symbol(stand_in, name);
}

void __cudaRegisterVar(void **, const void *stand_in, char *, const char *name) {
    add_symbol(stand_in, name);
}
}
// NOLINTEND(bugprone-reserved-identifier)

static int find_variable(const void *stand_in, void **address, size_t *size) {
    const Symbol *symbol = symbol_of(stand_in);
    if (symbol)
        return HOST->find_variable(symbol->name, address, size);
    HOST->explain("a call is given a symbol that is no __constant__ or __device__ variable; give "
                  "the variable itself, without & or quotes",
                  true);
    return cudaErrorInvalidSymbol;
}

cudaError_t cudaGetSymbolAddress(void **address, const void *symbol) {
    size_t size = 0;
    return result(find_variable(symbol, address, &size));
}

cudaError_t cudaGetSymbolSize(size_t *size, const void *symbol) {
    void *address = nullptr;
    return result(find_variable(symbol, &address, size));
}

cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *from, size_t size, size_t offset,
                               cudaMemcpyKind kind) {
    void *address = nullptr;
    const cudaError_t error = cudaGetSymbolAddress(&address, symbol);
    return error ? error : cudaMemcpy((char *)address + offset, from, size, kind);
}

cudaError_t cudaMemcpyFromSymbol(void *to, const void *symbol, size_t size, size_t offset,
                                 cudaMemcpyKind kind) {
    void *address = nullptr;
    const cudaError_t error = cudaGetSymbolAddress(&address, symbol);
    return error ? error : cudaMemcpy(to, (char *)address + offset, size, kind);
}

cudaError_t cudaMemcpyToSymbolAsync(const void *symbol, const void *from, size_t size,
                                    size_t offset, cudaMemcpyKind kind, cudaStream_t) {
    return cudaMemcpyToSymbol(symbol, from, size, offset, kind);
}

cudaError_t cudaMemcpyFromSymbolAsync(void *to, const void *symbol, size_t size, size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t) {
    return cudaMemcpyFromSymbol(to, symbol, size, offset, kind);
}

// Streams and events.

cudaError_t cudaStreamCreate(cudaStream_t *stream) {
    static size_t last = (size_t)cudaStreamPerThread;
    *stream = (cudaStream_t)__atomic_add_fetch(&last, 1, __ATOMIC_RELAXED);
    return result();
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned) {
    return cudaStreamCreate(stream);
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned, int) {
    return cudaStreamCreate(stream);
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void *data,
                                  unsigned) {
    callback(stream, result(), data);
    return result();
}

cudaError_t cudaLaunchHostFunc(cudaStream_t, cudaHostFn_t function, void *data) {
    if (result() == cudaSuccess)
        function(data);
    return result();
}

DOES_NOTHING(cudaStreamDestroy)
DOES_NOTHING(cudaStreamSynchronize)
DOES_NOTHING(cudaStreamQuery)
DOES_NOTHING(cudaStreamWaitEvent)
DOES_NOTHING(cudaEventSynchronize)
DOES_NOTHING(cudaEventQuery)

struct CUevent_st {
    bool takes_time, has_time;
    timespec time;
};

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) {
    *event = (cudaEvent_t)malloc(sizeof **event);
    **event = {!(flags & cudaEventDisableTiming), false, {}};
    return result();
}

cudaError_t cudaEventCreate(cudaEvent_t *event) {
    return cudaEventCreateWithFlags(event, cudaEventDefault);
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
    free(event);
    return event ? result() : refuse(cudaErrorInvalidResourceHandle);
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t) {
    if (!event)
        return refuse(cudaErrorInvalidResourceHandle);
    event->has_time = event->takes_time;
    clock_gettime(CLOCK_MONOTONIC, &event->time);
    return result();
}

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end) {
    if (!start || !end || !start->has_time || !end->has_time)
        return refuse(cudaErrorInvalidResourceHandle,
                      "both events must have been recorded, with timing");
    *milliseconds = (float)(1e3 * (double)(end->time.tv_sec - start->time.tv_sec) +
                            1e-6 * (double)(end->time.tv_nsec - start->time.tv_nsec));
    return result();
}

// Kernels.

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *to, const void *kernel) {
    const Symbol *symbol = symbol_of(kernel);
    *to = {};
    if (!symbol ||
        HOST->find_kernel(symbol->name, &to->sharedSizeBytes, &to->maxThreadsPerBlock) != 0)
        return refuse(cudaErrorInvalidDeviceFunction);
    to->maxDynamicSharedSizeBytes = symbol->max_dynamic_shared > 0
                                        ? (int)symbol->max_dynamic_shared
                                        : KS_CUDA_DEFAULT_SHARED - (int)to->sharedSizeBytes;
    to->ptxVersion = to->binaryVersion =
        10 * SIMT(ComputeCapabilityMajor) + SIMT(ComputeCapabilityMinor);
    return result();
}

cudaError_t cudaFuncSetAttribute(const void *kernel, cudaFuncAttribute attribute, int value) {
    cudaFuncAttributes attributes;
    if (cudaFuncGetAttributes(&attributes, kernel) != cudaSuccess)
        return last_error;
    if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize)
        return result();
    if (value < 0 || attributes.sharedSizeBytes + (size_t)value > KS_CUDA_MAX_SHARED)
        return refuse(cudaErrorInvalidValue);
    symbol_of(kernel)->max_dynamic_shared = (size_t)value;
    return result();
}

DOES_NOTHING(cudaFuncSetCacheConfig)

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, const void *kernel,
                                                                   int block_size,
                                                                   size_t shared_bytes, unsigned) {
    cudaFuncAttributes attributes;
    if (cudaFuncGetAttributes(&attributes, kernel) != cudaSuccess || block_size < 1)
        return block_size < 1 ? refuse(cudaErrorInvalidValue) : last_error;
    const int warps = (block_size - 1) / SIMT(WarpSize) + 1;
    *blocks = SIMT(MaxBlocksPerMultiprocessor);
    while (*blocks > 0 &&
           (*blocks * warps > SIMT(MaxThreadsPerMultiProcessor) / SIMT(WarpSize) ||
            (size_t)*blocks * (attributes.sharedSizeBytes + shared_bytes) > KS_CUDA_MAX_SHARED))
        --*blocks;
    return result();
}

// A fault in the kernel is not this call's error, but that of the calls after it.
cudaError_t cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                             size_t shared_bytes, cudaStream_t) {
    cudaFuncAttributes attributes;
    if (cudaFuncGetAttributes(&attributes, kernel) != cudaSuccess)
        return last_error;
    const KsCudaLaunch launch = {{grid.x, grid.y, grid.z},
                                 {block.x, block.y, block.z},
                                 shared_bytes,
                                 (size_t)attributes.maxDynamicSharedSizeBytes,
                                 arguments};
    int code = HOST->launch(symbol_of(kernel)->name, &launch);
    if (CUDART_VERSION >= 13000 && code == cudaErrorInvalidConfiguration)
        code = cudaErrorInvalidValue;
    return code == 0 ? cudaSuccess : result(code);
}

// <<<>>> pushes its values, and the kernel's stand-in pops them. An argument may itself launch.

struct Configuration {
    dim3 grid, block;
    size_t shared_bytes;
};

enum { MAX_NESTED_LAUNCHES = 16 };
static thread_local Configuration configurations[MAX_NESTED_LAUNCHES];
static thread_local unsigned pushed;

// NOLINTBEGIN(bugprone-reserved-identifier): the compilers choose these names.
extern "C" {
unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t) {
    configurations[pushed++ % MAX_NESTED_LAUNCHES] = {grid, block, shared_bytes};
    return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_bytes,
                                       void *stream) {
    const Configuration &configuration = configurations[--pushed % MAX_NESTED_LAUNCHES];
    *grid = configuration.grid;
    *block = configuration.block;
    *shared_bytes = configuration.shared_bytes;
    *(cudaStream_t *)stream = nullptr;
    return cudaSuccess;
}

// From CUDA 13 on, nvcc launches through these two.
cudaError_t __cudaGetKernel(const void **handle, const void *kernel) {
    *handle = kernel;
    return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(const void *handle, dim3 grid, dim3 block, void **arguments,
                               size_t shared_bytes, cudaStream_t stream) {
    return cudaLaunchKernel(handle, grid, block, arguments, shared_bytes, stream);
}
}
// NOLINTEND(bugprone-reserved-identifier)
