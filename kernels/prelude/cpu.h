// The prelude that precedes every kernel file on the `cpu` backend. It defines OpenCL C's built-ins
// in plain C. Macros cannot translate keywords or vector literals, so app/device/dialect.c does
// that.
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <tgmath.h>

#include "kernelscope/program.h"

#undef I // tgmath.h defines I as the imaginary unit.

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;

#define KS_VECTORS(type)                                                   \
    typedef struct __attribute__((aligned(2 * sizeof(type)))) {            \
        type x, y;                                                         \
    } type##2;                                                             \
    typedef struct __attribute__((aligned(4 * sizeof(type)))) {            \
        type x, y, z, w;                                                   \
    } type##4;                                                             \
    static inline type##2 make_##type##2(type x, type y) {                 \
        return (type##2){x, y};                                            \
    }                                                                      \
    static inline type##4 make_##type##4(type x, type y, type z, type w) { \
        return (type##4){x, y, z, w};                                      \
    }
KS_VECTORS(uchar)
KS_VECTORS(int)
KS_VECTORS(uint)
KS_VECTORS(float)

// The indices of the work item that this CPU thread is running. A GPU keeps them in special
// registers.
static _Thread_local struct { size_t id[3], group[3], groups[3]; } ks_item __attribute__((unused));

#define get_global_id(axis) (ks_item.id[axis])
#define get_local_size(axis) (ks_item.group[axis])
#define get_num_groups(axis) (ks_item.groups[axis])
#define get_local_id(axis) (get_global_id(axis) % get_local_size(axis))
#define get_group_id(axis) (get_global_id(axis) / get_local_size(axis))
#define get_global_size(axis) (get_num_groups(axis) * get_local_size(axis))

// The body of a kernel's wrapper. Three loops run, one by one, the work items that a GPU would run
// in parallel.
#define KS_FOR_EACH_ITEM(items, call)                                             \
    const KsItems ks_range = *(items);                                            \
    for (int ks_axis = 0; ks_axis < 3; ks_axis++) {                               \
        ks_item.group[ks_axis] = ks_range.group[ks_axis];                         \
        ks_item.groups[ks_axis] = ks_range.groups[ks_axis];                       \
    }                                                                             \
    for (uint ks_z = ks_range.first[2]; ks_z < ks_range.end[2]; ks_z++)           \
        for (uint ks_y = ks_range.first[1]; ks_y < ks_range.end[1]; ks_y++)       \
            for (uint ks_x = ks_range.first[0]; ks_x < ks_range.end[0]; ks_x++) { \
                ks_item.id[0] = ks_x;                                             \
                ks_item.id[1] = ks_y;                                             \
                ks_item.id[2] = ks_z;                                             \
                call;                                                             \
            }

// Kernels are compiled once for each KsCpuLevel, and each build names its list of kernels by level.
#define KS_PASTE(symbol, level) symbol##_##level
#define KS_AT_LEVEL(symbol, level) KS_PASTE(symbol, level)

// KS_SIDE_BY_SIDE goes before a short loop whose iterations are independent. A GPU unrolls the
// loop, and a CPU vectorises it. GCC must not unroll it first, or the vectoriser would find no
// loop.
#define KS_SIDE_BY_SIDE _Pragma("GCC unroll 1")

#define atomic_add(address, value) __atomic_fetch_add(address, value, __ATOMIC_RELAXED)
#define atomic_sub(address, value) __atomic_fetch_sub(address, value, __ATOMIC_RELAXED)
#define atomic_and(address, value) __atomic_fetch_and(address, value, __ATOMIC_RELAXED)
#define atomic_or(address, value) __atomic_fetch_or(address, value, __ATOMIC_RELAXED)
#define atomic_xor(address, value) __atomic_fetch_xor(address, value, __ATOMIC_RELAXED)
#define atomic_xchg(address, value) __atomic_exchange_n(address, value, __ATOMIC_RELAXED)
#define atomic_inc(address) atomic_add(address, 1)
#define atomic_min(address, value) KS_ATOMIC_PICK(address, <, value)
#define atomic_max(address, value) KS_ATOMIC_PICK(address, >, value)
#define KS_ATOMIC_PICK(address, comparison, value)                                            \
    ({                                                                                        \
        const __typeof__(*(address)) ks_new = (value);                                        \
        __auto_type ks_old = __atomic_load_n(address, __ATOMIC_RELAXED);                      \
        while (ks_new comparison ks_old &&                                                    \
               !__atomic_compare_exchange_n(address, &ks_old, ks_new, true, __ATOMIC_RELAXED, \
                                            __ATOMIC_RELAXED))                                \
            ;                                                                                 \
        ks_old;                                                                               \
    })

#define KS_PICK(a, comparison, b)                                                            \
    ({                                                                                       \
        const __auto_type ks_pair = (struct { __typeof__((a) + (b)) first, second; }){a, b}; \
        ks_pair.first comparison ks_pair.second ? ks_pair.first : ks_pair.second;            \
    })
#define min(a, b) KS_PICK(a, <, b)
#define max(a, b) KS_PICK(a, >, b)
#define clamp(value, low, high) min(max(value, low), high)
#define rsqrt(x) (1 / sqrt(x))
#define native_rsqrt rsqrt
#define native_recip(x) (1 / (x))

typedef union {
    float number;
    uint bits;
} KsPun;
#define as_float(value) ((KsPun){.bits = (value)}.number)
#define as_uint(value) ((KsPun){.number = (value)}.bits)

static inline uint popcount(uint bits) {
    return (uint)__builtin_popcount(bits);
}
static inline uint ks_clz(uint bits) {
    return bits == 0 ? 32 : (uint)__builtin_clz(bits);
}
static inline ulong ks_long_clz(ulong bits) {
    return bits == 0 ? 64 : (ulong)__builtin_clzl(bits);
}
static inline uint ks_mul_hi(uint a, uint b) {
    return (uint)((ulong)a * b >> 32);
}
static inline ulong ks_long_mul_hi(ulong a, ulong b) {
    return (ulong)((unsigned __int128)a * b >> 64);
}
#define clz(bits) _Generic((bits), uint : ks_clz, ulong : ks_long_clz)(bits)
#define mul_hi(a, b) _Generic((a), uint : ks_mul_hi, ulong : ks_long_mul_hi)(a, b)
static inline uint rotate(uint bits, uint by) {
    return bits << (by & 31) | bits >> (-by & 31);
}
static inline uint bitselect(uint if_clear, uint if_set, uint mask) {
    return (if_clear & ~mask) | (if_set & mask);
}
