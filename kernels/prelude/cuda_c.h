// The prelude that precedes a sketch in CUDA C, and that cuda.h builds on. It supplies the types
// and constants that nvcc takes from the C library's headers, which NVRTC lacks.
#define KS_KERNEL_BUILD

typedef signed char int8_t;
typedef unsigned char uint8_t, uchar;
typedef short int16_t;
typedef unsigned short uint16_t, ushort;
typedef int int32_t;
typedef unsigned int uint32_t, uint;
typedef unsigned long ulong;
#ifdef KS_OPENCL_C
typedef long int64_t;
typedef ulong uint64_t;
#else // CUDA C gets the same types as the toolkit's headers declare.
typedef long long int64_t;
typedef unsigned long long uint64_t;
#endif

#define M_PI 3.14159265358979323846
#define M_E 2.7182818284590452354
#define INFINITY __int_as_float(0x7F800000)
#define NAN __int_as_float(0x7FC00000)
#define FLT_MAX 3.402823466e38F
#define FLT_MIN 1.175494351e-38F
#define FLT_EPSILON 1.192092896e-7F
#define INT_MAX 2147483647
#define INT_MIN (-INT_MAX - 1)
#define UINT_MAX 4294967295U

#ifndef KS_OPENCL_C
namespace std {
using ::abs, ::acos, ::asin, ::atan, ::atan2, ::cbrt, ::ceil, ::copysign, ::cos, ::cosh, ::erf,
    ::exp, ::exp2, ::fabs, ::floor, ::fma, ::fmax, ::fmin, ::fmod, ::hypot, ::isfinite, ::isinf,
    ::isnan, ::log, ::log10, ::log2, ::max, ::min, ::pow, ::round, ::sin, ::sinh, ::sqrt, ::tan,
    ::tanh, ::trunc;
using ::int16_t, ::int32_t, ::int64_t, ::int8_t, ::size_t, ::uint16_t, ::uint32_t, ::uint64_t,
    ::uint8_t;
} // namespace std
#endif

typedef uint3 KsIndex; // The type of threadIdx. In OpenCL C, uint3 is another.

// The host cuts a long launch into slices, and sets this to the current slice's first block index.
__constant__ uint ks_first_group[3];

#include "kernelscope/arguments.h"
