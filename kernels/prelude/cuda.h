// The prelude that precedes every kernel file on CUDA. It defines OpenCL C's built-ins in terms of
// CUDA's. Macros cannot translate keywords or vector literals, so app/compile/dialect.c does that.
#define KS_OPENCL_C
#include "prelude/cuda_c.h"

#define KS_AXIS(vector, axis) ((axis) == 0 ? (vector).x : (axis) == 1 ? (vector).y : (vector).z)
#define get_local_id(axis) ((size_t)KS_AXIS(threadIdx, axis))
#define get_local_size(axis) ((size_t)KS_AXIS(blockDim, axis))
#define get_group_id(axis) ((size_t)(KS_AXIS(blockIdx, axis) + ks_first_group[axis]))
#define get_num_groups(axis) ((size_t)KS_AXIS(gridDim, axis))
#define get_global_id(axis) (get_group_id(axis) * get_local_size(axis) + get_local_id(axis))
#define get_global_size(axis) (get_num_groups(axis) * get_local_size(axis))
#define get_work_dim() (get_global_size(2) > 1 ? 3U : get_global_size(1) > 1 ? 2U : 1U)

// KS_SIDE_BY_SIDE goes before a short loop whose iterations are independent. A GPU unrolls the
// loop, and a CPU vectorises it.
#define KS_SIDE_BY_SIDE _Pragma("unroll")

#define CLK_LOCAL_MEM_FENCE 1
#define CLK_GLOBAL_MEM_FENCE 2
#define barrier(fences) __syncthreads()

// A kernel begins with this for each of its arguments in local memory. A GPU passes one as an
// offset into the dynamic shared memory, but a calling kernel passes a pointer. simt passes a
// pointer to an array of its own, to check its bounds.
#ifdef KS_SIMT
#define KS_BIND_LOCAL(pointer)
#else
#define KS_BIND_LOCAL(pointer)                                            \
    if (!__isShared((const void *)pointer)) {                             \
        extern __shared__ __align__(16) char ks_local_memory[];           \
        pointer = (decltype(pointer))(ks_local_memory + (size_t)pointer); \
    }
#endif

// OpenCL pads a vector of three components to four, and aligns every vector to its size. These are
// the types that CUDA lays out otherwise.
template <typename T> struct alignas(4 * sizeof(T)) KsVector3 { T x, y, z; };
template <typename T> struct alignas(4 * sizeof(T)) KsVector4 { T x, y, z, w; };
template <typename T> static inline KsVector3<T> ks_vector3(T x, T y, T z) {
    return {x, y, z};
}
template <typename T> static inline KsVector4<T> ks_vector4(T x, T y, T z, T w) {
    return {x, y, z, w};
}
#define char3 KsVector3<char>
#define make_char3 ks_vector3<char>
#define uchar3 KsVector3<uchar>
#define make_uchar3 ks_vector3<uchar>
#define short3 KsVector3<short>
#define make_short3 ks_vector3<short>
#define ushort3 KsVector3<ushort>
#define make_ushort3 ks_vector3<ushort>
#define int3 KsVector3<int>
#define make_int3 ks_vector3<int>
#define uint3 KsVector3<uint>
#define make_uint3 ks_vector3<uint>
#define long3 KsVector3<long>
#define make_long3 ks_vector3<long>
#define ulong3 KsVector3<ulong>
#define make_ulong3 ks_vector3<ulong>
#define float3 KsVector3<float>
#define make_float3 ks_vector3<float>
#define double3 KsVector3<double>
#define make_double3 ks_vector3<double>
#define long4 KsVector4<long>
#define make_long4 ks_vector4<long>
#define ulong4 KsVector4<ulong>
#define make_ulong4 ks_vector4<ulong>
#define double4 KsVector4<double>
#define make_double4 ks_vector4<double>

#define reqd_work_group_size(x, y, z) launch_bounds((x) * (y) * (z))

#define as_float __uint_as_float
#define as_uint __float_as_uint

#define atomic_add atomicAdd
#define atomic_sub atomicSub
#define atomic_and atomicAnd
#define atomic_or atomicOr
#define atomic_xor atomicXor
#define atomic_xchg atomicExch
#define atomic_min atomicMin
#define atomic_max atomicMax
#define atomic_inc(address) atomicAdd(address, 1)

static inline uint popcount(uint bits) {
    return __popc(bits);
}
static inline uint clz(uint bits) {
    return __clz(bits);
}
static inline uint mul_hi(uint a, uint b) {
    return __umulhi(a, b);
}
static inline ulong clz(ulong bits) {
    return __clzll(bits);
}
static inline ulong mul_hi(ulong a, ulong b) {
    return __umul64hi(a, b);
}
static inline uint rotate(uint bits, uint by) {
    return __funnelshift_l(bits, bits, by);
}
static inline uint bitselect(uint if_clear, uint if_set, uint mask) {
    return (if_clear & ~mask) | (if_set & mask);
}
// This version is one instruction. rsqrtf() spends three more on denormal numbers.
static inline float native_rsqrt(float value) {
    asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(value));
    return value;
}
static inline float native_recip(float value) {
    asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(value));
    return value;
}
// The hardware gives an estimate of 20 bits, and one third-order iteration triples them. rsqrt()
// does the same behind a branch for special cases, and a branch keeps the compiler from overlapping
// one call with the next.
static inline double native_rsqrt(double value) {
    double guess;
    asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(value));
    const double error = 1 - value * guess * guess;
    return guess + guess * error * (0.5 + 0.375 * error);
}
template <typename Number> static inline Number clamp(Number value, Number low, Number high) {
    return min(max(value, low), high);
}

// Only sketches and edited kernels may use the names below, as the `cpu` backend lacks them.
#define M_PI_F 3.14159265F
#define atomic_cmpxchg atomicCAS
#define atomic_dec(address) atomicSub(address, 1)
#define native_sqrt sqrtf
#define native_exp __expf
#define native_log __logf
#define native_sin __sinf
#define native_cos __cosf
static inline float mad(float a, float b, float c) {
    return a * b + c;
}
static inline float mix(float from, float to, float fraction) {
    return from + (to - from) * fraction;
}
