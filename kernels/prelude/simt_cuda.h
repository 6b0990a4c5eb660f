// What the CUDA Toolkit declares in every kernel file, for the simt device, which compiles with
// clang and needs no toolkit. This file has the keywords and the types. A whole program has the C
// library too, and runtime/prelude.h takes only the first part of this file for it.
#define __CUDACC__ 1
#define KS_SIMT

#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __grid_constant__
#define __forceinline__ inline
#define __noinline__
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))

typedef unsigned long size_t;
typedef long ptrdiff_t;
typedef long clock_t;

#pragma clang force_cuda_host_device begin

// Vectors of two and four components are aligned, so that one access moves a whole vector.
#define KS_VECTORS(name, Type)                                             \
    struct name##1 {                                                       \
        Type x;                                                            \
    };                                                                     \
    struct __align__(2 * sizeof(Type)) name##2 {                           \
        Type x, y;                                                         \
    };                                                                     \
    struct name##3 {                                                       \
        Type x, y, z;                                                      \
    };                                                                     \
    struct __align__(sizeof(Type) < 4 ? 4 * sizeof(Type) : 16) name##4 {   \
        Type x, y, z, w;                                                   \
    };                                                                     \
    static inline name##1 make_##name##1(Type x) {                         \
        return {x};                                                        \
    }                                                                      \
    static inline name##2 make_##name##2(Type x, Type y) {                 \
        return {x, y};                                                     \
    }                                                                      \
    static inline name##3 make_##name##3(Type x, Type y, Type z) {         \
        return {x, y, z};                                                  \
    }                                                                      \
    static inline name##4 make_##name##4(Type x, Type y, Type z, Type w) { \
        return {x, y, z, w};                                               \
    }
KS_VECTORS(char, signed char)
KS_VECTORS(uchar, unsigned char)
KS_VECTORS(short, short)
KS_VECTORS(ushort, unsigned short)
KS_VECTORS(int, int)
KS_VECTORS(uint, unsigned)
KS_VECTORS(long, long)
KS_VECTORS(ulong, unsigned long)
KS_VECTORS(longlong, long long)
KS_VECTORS(ulonglong, unsigned long long)
KS_VECTORS(float, float)
KS_VECTORS(double, double)

struct dim3 {
    unsigned x, y, z;
    constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {
    }
    constexpr dim3(uint3 from) : x(from.x), y(from.y), z(from.z) {
    }
    constexpr operator uint3() const {
        return {x, y, z};
    }
};

// threadIdx.x looks like a member, and reads one of the GPU's special registers.
#define KS_INDEX(name, special)                          \
    struct ks_##name {                                   \
        static unsigned read_x() {                       \
            return __nvvm_read_ptx_sreg_##special##_x(); \
        }                                                \
        static unsigned read_y() {                       \
            return __nvvm_read_ptx_sreg_##special##_y(); \
        }                                                \
        static unsigned read_z() {                       \
            return __nvvm_read_ptx_sreg_##special##_z(); \
        }                                                \
        __declspec(property(get = read_x)) unsigned x;   \
        __declspec(property(get = read_y)) unsigned y;   \
        __declspec(property(get = read_z)) unsigned z;   \
        operator uint3() const {                         \
            return {read_x(), read_y(), read_z()};       \
        }                                                \
        operator dim3() const {                          \
            return {read_x(), read_y(), read_z()};       \
        }                                                \
    };                                                   \
    static const __device__ ks_##name name = {};
KS_INDEX(threadIdx, tid)
KS_INDEX(blockIdx, ctaid)
KS_INDEX(blockDim, ntid)
KS_INDEX(gridDim, nctaid)
static constexpr int warpSize = 32;

#pragma clang force_cuda_host_device end

extern "C" __device__ int printf(const char *format, ...);
extern "C" __device__ void __assertfail(const char *condition, const char *file, unsigned line,
                                        const char *function, size_t character_size);

#ifndef KS_WHOLE_PROGRAM
#define __CUDACC_RTC__ 1
#define __managed__ __attribute__((device))
#define NULL __null
#ifdef NDEBUG
#define assert(condition) ((void)0)
#else
#define assert(condition) ((condition) ? (void)0 : __assertfail(#condition, 0, 0, 0, 1))
#endif

#define memcpy __builtin_memcpy
#define memset __builtin_memset
inline void *operator new(size_t, void *place) {
    return place;
}

#include "prelude/simt_intrinsics.h"
#include "prelude/simt_math.h"
#include "prelude/simt_sync.h"
#endif
