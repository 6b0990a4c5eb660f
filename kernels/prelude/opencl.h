// The prelude that precedes every kernel file on OpenCL. Kernels are written in OpenCL C, so there
// is little to add. If you know CUDA, read them with this table:
//
//     work item, work group        thread, block
//     kernel, local                __global__, __shared__
//     get_local_id(0)              threadIdx.x
//     get_group_id(0)              blockIdx.x
//     get_local_size(0)            blockDim.x
//     get_global_id(0)             blockIdx.x * blockDim.x + threadIdx.x
//     barrier()                    __syncthreads()
#define KS_KERNEL_BUILD

typedef char int8_t;
typedef uchar uint8_t;
typedef short int16_t;
typedef ushort uint16_t;
typedef int int32_t;
typedef uint uint32_t;
typedef long int64_t;
typedef ulong uint64_t;

// The host cuts a long launch into slices by giving each a global offset. OpenCL leaves that offset
// out of get_group_id(), so this macro adds it.
#define get_group_id(axis) \
    (get_group_id(axis) + (uint)get_global_offset(axis) / (uint)get_local_size(axis))

// KS_SIDE_BY_SIDE goes before a short loop whose iterations are independent. A GPU unrolls the
// loop, and a CPU vectorises it, provided that it contains no calls.
#if defined(__x86_64__) || defined(__aarch64__)
#define KS_SIDE_BY_SIDE _Pragma("clang loop vectorize(enable) unroll(disable)")
#define native_rsqrt(value) (1 / __builtin_sqrtf(value))
#define native_recip(value) (1 / (value))
// Inlining removes the calls. It also avoids a bug in PoCL 3.1, which miscompiles calls that pass
// structs of doubles.
#define inline inline __attribute__((always_inline))
#else
#define KS_SIDE_BY_SIDE _Pragma("unroll")
#endif

// NVIDIA's native_rsqrt() spends three more instructions on denormal numbers than this one does.
#ifdef __NV_CL_C_VERSION
static inline float ks_native_rsqrt(float value) {
    asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(value));
    return value;
}
#define native_rsqrt ks_native_rsqrt
#endif

#include "kernelscope/arguments.h"
