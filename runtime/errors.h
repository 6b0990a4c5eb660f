// CUDA's error codes that a course is likely to meet, each with its name, its number and the text
// that cudaGetErrorString() gives.
#ifndef RUNTIME_ERRORS_H
#define RUNTIME_ERRORS_H

#define KS_EACH_CUDA_ERROR(DO)                                                        \
    DO(cudaSuccess, 0, "no error")                                                    \
    DO(cudaErrorInvalidValue, 1, "invalid argument")                                  \
    DO(cudaErrorMemoryAllocation, 2, "out of memory")                                 \
    DO(cudaErrorInitializationError, 3, "initialization error")                       \
    DO(cudaErrorInvalidConfiguration, 9, "invalid configuration argument")            \
    DO(cudaErrorInvalidPitchValue, 12, "invalid pitch argument")                      \
    DO(cudaErrorInvalidSymbol, 13, "invalid device symbol")                           \
    DO(cudaErrorInvalidDevicePointer, 17, "invalid device pointer")                   \
    DO(cudaErrorInvalidMemcpyDirection, 21, "invalid copy direction for memcpy")      \
    DO(cudaErrorInsufficientDriver, 35,                                               \
       "CUDA driver version is insufficient for CUDA runtime version")                \
    DO(cudaErrorInvalidDeviceFunction, 98, "invalid device function")                 \
    DO(cudaErrorNoDevice, 100, "no CUDA-capable device is detected")                  \
    DO(cudaErrorInvalidDevice, 101, "invalid device ordinal")                         \
    DO(cudaErrorInvalidResourceHandle, 400, "invalid resource handle")                \
    DO(cudaErrorNotReady, 600, "device not ready")                                    \
    DO(cudaErrorIllegalAddress, 700, "an illegal memory access was encountered")      \
    DO(cudaErrorLaunchOutOfResources, 701, "too many resources requested for launch") \
    DO(cudaErrorLaunchTimeout, 702, "the launch timed out and was terminated")        \
    DO(cudaErrorAssert, 710, "device-side assert triggered")                          \
    DO(cudaErrorMisalignedAddress, 716, "misaligned address")                         \
    DO(cudaErrorLaunchFailure, 719, "unspecified launch failure")                     \
    DO(cudaErrorNotSupported, 801, "operation not supported")                         \
    DO(cudaErrorUnknown, 999, "unknown error")

#endif
