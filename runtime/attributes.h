// The attributes of the simulated GPU, each with its name, its number and its value. The limits are
// those of compute capability 7.5, which kernels are compiled for. Programs divide by the clocks
// and the bus width, so those have round values, which say nothing about the simulation's speed.
#ifndef RUNTIME_ATTRIBUTES_H
#define RUNTIME_ATTRIBUTES_H

#define KS_EACH_CUDA_ATTRIBUTE(DO)                                          \
    DO(cudaDevAttrMaxThreadsPerBlock, 1, 1024)                              \
    DO(cudaDevAttrMaxBlockDimX, 2, 1024)                                    \
    DO(cudaDevAttrMaxBlockDimY, 3, 1024)                                    \
    DO(cudaDevAttrMaxBlockDimZ, 4, 64)                                      \
    DO(cudaDevAttrMaxGridDimX, 5, 2147483647)                               \
    DO(cudaDevAttrMaxGridDimY, 6, 65535)                                    \
    DO(cudaDevAttrMaxGridDimZ, 7, 65535)                                    \
    DO(cudaDevAttrMaxSharedMemoryPerBlock, 8, KS_CUDA_DEFAULT_SHARED)       \
    DO(cudaDevAttrTotalConstantMemory, 9, 65536)                            \
    DO(cudaDevAttrWarpSize, 10, 32)                                         \
    DO(cudaDevAttrMaxRegistersPerBlock, 12, 65536)                          \
    DO(cudaDevAttrClockRate, 13, 1000000)                                   \
    DO(cudaDevAttrGpuOverlap, 15, 1)                                        \
    DO(cudaDevAttrMultiProcessorCount, 16, 4)                               \
    DO(cudaDevAttrKernelExecTimeout, 17, 1)                                 \
    DO(cudaDevAttrIntegrated, 18, 0)                                        \
    DO(cudaDevAttrCanMapHostMemory, 19, 1)                                  \
    DO(cudaDevAttrComputeMode, 20, 0)                                       \
    DO(cudaDevAttrConcurrentKernels, 31, 1)                                 \
    DO(cudaDevAttrMemoryClockRate, 36, 1000000)                             \
    DO(cudaDevAttrGlobalMemoryBusWidth, 37, 256)                            \
    DO(cudaDevAttrL2CacheSize, 38, 1 << 20)                                 \
    DO(cudaDevAttrMaxThreadsPerMultiProcessor, 39, 1024)                    \
    DO(cudaDevAttrAsyncEngineCount, 40, 1)                                  \
    DO(cudaDevAttrUnifiedAddressing, 41, 1)                                 \
    DO(cudaDevAttrComputeCapabilityMajor, 75, 7)                            \
    DO(cudaDevAttrComputeCapabilityMinor, 76, 5)                            \
    DO(cudaDevAttrMaxSharedMemoryPerMultiprocessor, 81, KS_CUDA_MAX_SHARED) \
    DO(cudaDevAttrMaxRegistersPerMultiprocessor, 82, 65536)                 \
    DO(cudaDevAttrManagedMemory, 83, 1)                                     \
    DO(cudaDevAttrPageableMemoryAccess, 88, 0)                              \
    DO(cudaDevAttrConcurrentManagedAccess, 89, 1)                           \
    DO(cudaDevAttrCooperativeLaunch, 95, 0)                                 \
    DO(cudaDevAttrMaxSharedMemoryPerBlockOptin, 97, KS_CUDA_MAX_SHARED)     \
    DO(cudaDevAttrMaxBlocksPerMultiprocessor, 106, 16)                      \
    DO(cudaDevAttrMemoryPoolsSupported, 115, 0)

#endif
