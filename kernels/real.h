// Lets one kernel source run in single or double precision. A kernel file that includes this header
// is built twice: with `real` as float, and with KS_DOUBLES defined and `real` as double.
//
// A value that outlasts a step, or comes from the host, has the type Wide, which is always stored
// as a double. So the precision can change between any two steps, and files have one format.
// narrow() converts a Wide to a real, and widen() converts it back. The float build must run on
// GPUs that have no doubles, so it converts with integer operations on the bits.
#ifndef REAL_H
#define REAL_H

#ifdef KS_DOUBLES

typedef double real, Wide;
#ifdef __OPENCL_VERSION__ // OpenCL's native functions take only floats.
#define quick_rsqrt rsqrt
#else
#define quick_rsqrt native_rsqrt
#endif

static inline real narrow(Wide value) {
    return value;
}

static inline Wide widen(real value) {
    return value;
}

#else

typedef float real;
typedef ulong Wide;
#define quick_rsqrt native_rsqrt

// A double has 29 more bits of fraction than a float, and its exponent is biased by 896 more.
#define EXTRA_BITS 29
#define EXTRA_BIAS ((ulong)896 << 52)
#define SIGN_BIT 0x80000000U
#define FLOAT_LEAST 0x00800000U // The smallest normal float. Smaller values become zero.
#define FLOAT_INFINITY 0x7F800000U
#define FLOAT_NAN 0x7FC00000U
#define DOUBLE_INFINITY ((ulong)0x7FF << 52)

// Rounds to the nearest float, with ties to even.
static inline real narrow(Wide value) {
    const ulong magnitude = value << 1 >> 1;
    const ulong rounding = (1 << (EXTRA_BITS - 1)) - 1 + (magnitude >> EXTRA_BITS & 1);
    const ulong rounded = (max(magnitude + rounding, EXTRA_BIAS) - EXTRA_BIAS) >> EXTRA_BITS;
    const uint bits = rounded < FLOAT_LEAST ? 0 : (uint)min(rounded, (ulong)FLOAT_INFINITY);
    return as_float(((uint)(value >> 32) & SIGN_BIT) |
                    (magnitude > DOUBLE_INFINITY ? FLOAT_NAN : bits));
}

static inline Wide widen(real value) {
    const uint magnitude = as_uint(value) & ~SIGN_BIT;
    const ulong shifted = (ulong)magnitude << EXTRA_BITS;
    const ulong bits =
        magnitude >= FLOAT_INFINITY ? shifted | DOUBLE_INFINITY : shifted + EXTRA_BIAS;
    return (ulong)(as_uint(value) & SIGN_BIT) << 32 | (magnitude < FLOAT_LEAST ? 0 : bits);
}

#endif

// Four reals, aligned so that a GPU loads them with one instruction.
typedef struct __attribute__((aligned(16))) {
    real x, y, z, w;
} Real4;

#endif
