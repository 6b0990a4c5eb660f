// What comes before every kernel file on OpenCL. The dialect is OpenCL C, so it is very little.
#define KS_KERNEL_BUILD

typedef char int8_t;
typedef uchar uint8_t;
typedef short int16_t;
typedef ushort uint16_t;
typedef int int32_t;
typedef uint uint32_t;
typedef long int64_t;
typedef ulong uint64_t;

// The host cuts long launches into slices by an offset, which OpenCL leaves out of a group's
// number.
#define get_group_id(axis) \
    (get_group_id(axis) + (uint)get_global_offset(axis) / (uint)get_local_size(axis))

// KS_SIDE_BY_SIDE goes before a short loop whose turns are independent. A GPU unrolls it, and a CPU
// vectorises it, if it has no calls in it.
#if defined(__x86_64__) || defined(__aarch64__)
#define KS_SIDE_BY_SIDE _Pragma("clang loop vectorize(enable) unroll(disable)")
#define native_rsqrt(value) (1 / __builtin_sqrtf(value))
#define native_recip(value) (1 / (value))
// PoCL 3.1 also gets a call wrong that passes structs of doubles.
#define inline inline __attribute__((always_inline))
#else
#define KS_SIDE_BY_SIDE _Pragma("unroll")
#endif

// NVIDIA's own spends three more instructions on denormal numbers.
#ifdef __NV_CL_C_VERSION
static inline float ks_native_rsqrt(float value) {
    asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(value));
    return value;
}
#define native_rsqrt ks_native_rsqrt
#endif

#include "kernelscope/arguments.h"
